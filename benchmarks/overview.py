"""How long the overview of a saved study of reviews takes, once its themes exist.

python -m benchmarks.overview FOLDER

It works on a copy, and first finds the themes and draws the maps if the study lacks them.
`python -m benchmarks.scale --only reviews --keep FOLDER` makes a study of 50,000 reviews.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import aspectlens as al
from benchmarks import common
from benchmarks.dashboard import Visit, opened

_REPEATS = 3
_WHOLE = ".al-overview [data-action=theme]"


def prepare(folder: Path) -> int:
    """Returns the number of texts."""
    study = al.load(folder)
    study.theme_counts()
    if not study.has_maps:  # The dashboard would draw them while it is being timed.
        study.draw_maps()
    return len(study.filter())


def time_python(folder: Path) -> dict[str, dict[str, float]]:
    """Medians over new processes, in which nothing is cached."""
    runs = [common.in_new_process(_time_once, folder) for _ in range(_REPEATS)]
    return {
        step: {name: statistics.median(run[step][name] for run in runs) for name in figures}
        for step, figures in runs[0].items()
    }


def _time_once(folder: Path) -> dict[str, dict[str, float]]:
    loaded: list[al.Study] = []
    return {
        "load the study": common.timed(lambda: loaded.append(al.load(folder))),
        "first overview": common.timed(loaded[0].overview),
        "of half the texts": common.timed(partial(loaded[0].overview, ids=loaded[0].filter()[::2])),
    }


def time_dashboard(browser: Browser) -> Visit:
    """In a new dashboard, whose home lists only the study."""
    with opened(browser) as visit:
        page = visit.page
        page.get_by_text("Models run on").wait_for()
        open_study = page.get_by_role("button", name="Open", exact=True).click
        visit.time("open the study on it", _WHOLE, open_study)
        visit.go("Read", "", ".al-reader", "go to Read")
        visit.go("Summaries", "", _WHOLE, "go to it from Read")
        search = page.get_by_role("textbox", name="Search")
        search.fill("the")
        visit.time("search", _WHOLE, partial(search.press, "Enter"))
        visit.time("open a number", ".al-counted", page.locator("table .number").first.click)
    return visit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, metavar="FOLDER")
    source = parser.parse_args().study
    waits: dict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as home,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        os.environ["ASPECTLENS_HOME"] = home
        texts = prepare(folder := shutil.copytree(source, Path(home) / "studies" / "copy"))
        common.print_table(f"The overview of {texts:,} texts in Python", time_python(folder))
        for _ in range(_REPEATS):
            for (_, what), times in time_dashboard(browser).waits.items():
                waits[what] += times
    table = {
        what: {"median": statistics.median(times), "slowest": max(times)}
        for what, times in waits.items()
    }
    common.print_table("Seconds of waiting in Chromium", table)


if __name__ == "__main__":
    main()
