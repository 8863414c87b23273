"""How long a new process takes: the command on the demos, and the dashboard's first highlight.

python -m benchmarks.startup [--only PART...] [--repeats 3] [--data FOLDER]

Only the part `reviews` needs the data. Everything runs once before it is timed, so that the models
are downloaded and Python has compiled its modules.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from benchmarks import common
from benchmarks.serving import serve

_DEMOS = Path(__file__).resolve().parents[1] / "assets" / "demo"
_LENSES = {"trials": "pico", "reviews": "restaurant"}
_FIRST_PAGE = {"trials": ".al-reader", "reviews": ".al-overview"}
_PEER = "import sentence_transformers"
_REVIEWS = 3_000

Timed = Callable[[], float]  # returns its own seconds, which leave out its preparation


def measure_command(_data: Path, repeats: int) -> None:
    runs = {lens: partial(_time_analysis, _demo(kind), lens) for kind, lens in _LENSES.items()}
    _print_beside_peer("`aspectlens analyze` on the demos", runs, repeats)


def measure_reviews(data: Path, repeats: int) -> None:
    texts = common.load_texts(data, "amazon-instruments/reviews")[:_REVIEWS]
    with _new_home() as home:
        pd.DataFrame({"text": texts}).to_csv(file := home / "reviews.csv", index=False)
        runs = {"product": partial(_time_analysis, file, "product")}
        _print_beside_peer(f"`aspectlens analyze` on {_REVIEWS:,} reviews", runs, repeats)


def measure_dashboard(_data: Path, repeats: int) -> None:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        _new_home() as saved,
    ):
        runs = {
            "trials, by --demo": partial(_time_visit, browser, "trials", "--demo"),
            "reviews, by their button": partial(_time_visit, browser, "reviews", button="Reviews"),
        }
        for kind, lens in _LENSES.items():
            _analyze(_demo(kind), lens, saved / kind)
            runs[f"{kind}, by open"] = partial(_time_opening, browser, kind, saved / kind)
        rows = {name: {"seconds": own} for name, own in _medians(runs, repeats).items()}
    common.print_table("From the command to the first highlight, or to the overview", rows)


def _time_visit(browser: Browser, kind: str, *arguments: str, button: str = "") -> float:
    """The browser is running already, with nothing in its cache."""
    with _new_home(), browser.new_page() as page:
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        with serve(*arguments) as address:
            page.goto(address, wait_until="commit")
            if button:
                page.get_by_role("button", name=button).click()
            # Waiting for a selector would look only twice a second.
            shown = "selector => Boolean(document.querySelector(selector))"
            page.wait_for_function(shown, arg=_FIRST_PAGE[kind], polling=20)
            return time.perf_counter() - started


def _time_opening(browser: Browser, kind: str, study: Path) -> float:
    """On a copy, since the dashboard adds maps and themes to a study."""
    with _new_home() as home:
        return _time_visit(browser, kind, "open", str(shutil.copytree(study, home / "copy")))


def _time_analysis(file: Path, lens: str) -> float:
    with _new_home() as home:
        return common.timed(lambda: _analyze(file, lens, home / "study"))["seconds"]


def _analyze(file: Path, lens: str, out: Path) -> None:
    _python("-m", "aspectlens.cli", "analyze", str(file), "--lens", lens, "--out", str(out))


def _python(*arguments: str) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(done.stderr)


def _print_beside_peer(title: str, runs: Mapping[str, Timed], repeats: int) -> None:
    peer = {_PEER: lambda: common.timed(lambda: _python("-c", _PEER))["seconds"]}
    seconds = _medians({**runs, **peer}, repeats)
    rows = {
        name: {"seconds": own, "share of the peer's time": own / seconds[_PEER]}
        for name, own in seconds.items()
    }
    common.print_table(title, rows)


def _medians(runs: Mapping[str, Timed], repeats: int) -> dict[str, float]:
    """Each is run in turn, so that a change in the machine's load falls on all alike."""
    _, *rounds = ({name: run() for name, run in runs.items()} for _ in range(1 + repeats))
    return {name: statistics.median(one[name] for one in rounds) for name in runs}


def _demo(kind: str) -> Path:
    return _DEMOS / f"fictional-{kind}.csv"


@contextmanager
def _new_home() -> Iterator[Path]:
    """An empty folder for the list of studies, so that no run finds another's."""
    with (
        tempfile.TemporaryDirectory(prefix="aspectlens-") as name,
        patch.dict(os.environ, ASPECTLENS_HOME=name),
    ):
        yield Path(name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parts: common.Parts = {
        "command": measure_command,
        "dashboard": measure_dashboard,
        "reviews": measure_reviews,
    }
    common.run_parts(parser, parts)
