"""How long a user waits in Chromium: for a study to open, and for each click.

python -m benchmarks.dashboard FILE             upload it, with an empty numba cache
python -m benchmarks.dashboard --study FOLDER   open a copy of a saved study

A study needs a year or a rating to filter by, and a date if its lens is of keywords.
A wait runs from the last press of a key or button until the page has run and stopped changing.
"""

import argparse
import os
import re
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks import common
from benchmarks.serving import serve

_WATCH = """
const at = (window.at = { pressed: 0, ran: -1, changed: 0 });
for (const kind of ["pointerdown", "keydown"])
  addEventListener(kind, () => (at.pressed = performance.now()), true);
new MutationObserver((changes) => {
  at.changed = performance.now();
  if (changes.some((change) => change.oldValue === "running")) at.ran = at.changed;
}).observe(document, {
  subtree: true, childList: true, characterData: true,
  attributeFilter: ["data-test-script-state"], attributeOldValue: true,
});
"""
_ANSWERED = """([selector, isNew]) => (isNew || at.ran > at.pressed)
  && performance.now() - at.changed > 300
  && document.querySelector("[data-test-script-state=notRunning]")
  && document.querySelector(selector) && at.changed - at.pressed"""
_READER, _CARDS, _MATRIX, _CELL = ".al-reader", ".al-card", ".al-matrix", ".al-cell-texts"
_OVERVIEW = ".al-overview"
_FIRST_PAGE = f"{_READER}, {_OVERVIEW}"  # Reviews open on the overview.
_QUERY = ".al-phrases h3"  # A short text may lack an aspect, and so have no cards.
_SEARCHES = ("s", "the", '"of the"')  # The commonest words are the slowest to find.
_REPEATS = 4


class Visit:
    """One tab, and its waits by page and by what was done."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.waits: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.title = ""

    def time(self, what: str, selector: str, act: Callable[[], object]) -> None:
        # A quick run may end before the page shows it as running, but then it brings something new.
        asked = [selector, not self.page.locator(selector).count()]
        act()
        waited = self.page.wait_for_function(_ANSWERED, arg=asked, polling=100).json_value()
        if errors := self.page.locator(".al-notice.error").all_inner_texts():
            sys.exit(f"{self.title}, {what}: {errors[0]}")
        self.waits[self.title, what].append(waited / 1e3)

    def go(self, link: str, title: str, selector: str, what: str = "first visit") -> None:
        self.title = title
        self.time(what, selector, self.page.get_by_role("link", name=link).first.click)

    def go_on_to_read(self) -> None:
        if self.page.locator(_OVERVIEW).count():
            self.go("Read", "Read", _READER)

    def choose(
        self, what: str, selector: str, box: str, option: int | str | re.Pattern[str]
    ) -> None:
        field = self.page.get_by_role("combobox", name=box)
        field.scroll_into_view_if_needed()
        self.page.wait_for_timeout(500)  # A list closes again if the page scrolls as it opens.
        field.click()
        options = self.page.get_by_role("option")
        found = options.nth(option) if isinstance(option, int) else options.filter(has_text=option)
        self.time(what, selector, found.first.click)
        if options.count():  # With its list closed, Escape would clear the choice.
            self.page.keyboard.press("Escape")

    def click_each(self, what: str, selector: str, buttons: Locator) -> None:
        for number in range(1, _REPEATS + 1):
            self.time(what, selector, buttons.nth(number).click)

    def filter(self, selector: str) -> None:
        field = self.page.get_by_role("textbox", name="Search")
        for query in _SEARCHES:
            field.fill(query)
            self.time("search", selector, partial(field.press, "Enter"))
        self.choose("search", selector, "Search within", 0)
        self.time("search", selector, self.page.get_by_role("button", name="Show all texts").click)
        self.choose("filter", selector, "Filter by", re.compile("^(year|rating)$"))
        slider = self.page.locator(".st-key-filters").get_by_role("slider").first
        self.time("filter", selector, partial(slider.press, "PageUp"))
        self.time("filter", selector, self.page.get_by_role("button", name="Show all texts").click)

    def correct(self, key: str) -> None:
        self.page.locator(f"{_READER} .al-text, {_READER} .al-title").last.select_text()
        self.time("correct", "[data-verb=discard]", partial(self.page.keyboard.press, key))


def click_around(visit: Visit) -> None:
    page = visit.page
    visit.go_on_to_read()
    visit.click_each("choose a text", _READER, page.locator(".al-item"))
    visit.filter(_READER)

    visit.go("Neighbours", "Neighbours", _CARDS)
    visit.click_each("choose a text", _CARDS, page.locator("[data-action=start]"))
    visit.filter(_CARDS)
    visit.time("change aspect", _QUERY, page.get_by_text("Alike and different").click)
    visit.choose("change aspect", _QUERY, "Alike in", 1)

    visit.go("Explore", "Matrix", _MATRIX)
    visit.click_each("open a cell", _CELL, page.locator("[data-action=cell]"))
    visit.filter(_MATRIX)
    if page.get_by_role("combobox", name="Split by").count():
        visit.choose("split by", _MATRIX, "Split by", "date")
    else:
        visit.choose("change aspect", _MATRIX, "Rows", 2)

    visit.go("Read", "Read", _READER, "return")
    for number in range(_REPEATS):
        # A click on the open text would change nothing, and so never be answered.
        other = page.locator(".al-item[aria-current=false]").nth(10 + 2 * number)
        visit.time("choose a text", _READER, other.click)
        visit.correct(str(2 + number % 2))
    visit.go("Neighbours", "Neighbours", _QUERY, "visit after corrections")
    visit.go("Explore", "Matrix", _MATRIX, "visit after corrections")


@contextmanager
def opened(browser: Browser, *arguments: str) -> Iterator[Visit]:
    with serve(*arguments) as address, browser.new_context() as context:
        page = context.new_page()
        page.set_viewport_size({"width": 1280, "height": 900})
        page.set_default_timeout(90_000)
        page.add_init_script(_WATCH)
        page.goto(address, wait_until="commit")
        yield Visit(page)


def time_upload(browser: Browser, file: Path) -> Visit:
    with opened(browser) as visit:
        page, visit.title = visit.page, "Read"
        page.wait_for_selector("input[type=file]", state="attached")
        started = time.perf_counter()
        page.set_input_files("input[type=file]", file)
        page.get_by_role("button", name="Analyse", exact=True).click()
        page.wait_for_selector(_FIRST_PAGE)
        visit.waits["Read", "upload to first highlights"] = [time.perf_counter() - started]
        page.get_by_text("Reading the texts").wait_for(state="detached")
        visit.waits["Read", "upload to all highlights"] = [time.perf_counter() - started]
        click_around(visit)
    return visit


def time_study(browser: Browser, folder: Path) -> Visit:
    """`folder` must be the only study in the dashboard's home."""
    with opened(browser) as visit:
        page, visit.title = visit.page, "Read"
        page.get_by_text("Models run on").wait_for()
        visit.time(
            "open the study", _FIRST_PAGE, page.get_by_role("button", name="Open", exact=True).click
        )
        click_around(visit)
        visit.go("Read", "Read", _READER, "return")
        for _ in range(_REPEATS):
            visit.time("undo", _READER, page.locator("[data-verb=undo]").click)
    # A large study now has its phrase terms, which it makes only once.
    with opened(browser, "open", str(folder)) as later:
        later.waits, later.title = visit.waits, "Read"
        later.time("open it in a new dashboard and tab", _FIRST_PAGE, lambda: None)
        later.go("Explore", "Matrix", _MATRIX, "first visit after a restart")
    return visit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, nargs="?")
    source.add_argument("--study", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        os.environ.update(ASPECTLENS_HOME=home, NUMBA_CACHE_DIR=f"{home}/numba")
        if options.study:
            visit = time_study(
                browser, shutil.copytree(options.study, Path(home) / "studies" / "copy")
            )
        else:
            visit = time_upload(browser, options.file)
        # The dashboard has ended and the browser has not, so this is the dashboard's alone.
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    table = {
        f"{page}: {what}": {"median": statistics.median(times), "slowest": max(times)}
        for (page, what), times in sorted(visit.waits.items(), key=lambda item: item[0][0])
    }
    common.print_table(f"Seconds of waiting, {(options.study or options.file).name}", table)
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"Peak memory of the dashboard's process: {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
