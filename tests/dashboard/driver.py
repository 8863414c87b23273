"""Work the dashboard as a person does.

While Streamlit reruns a page, the old elements stand beside the new ones. So the methods here
wait for the page to settle, and a test puts any other action that reruns the page inside `rerun`.
"""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks.serving import serve as serve
from pages.shared.menu import STEPS
from tests.dashboard.script_runs import ScriptRuns

PATIENCE_MS = 120_000
JOB_PATIENCE_MS = 600_000  # UMAP's first run on a machine compiles for minutes
expect.set_options(timeout=PATIENCE_MS)

_JOB = "[data-testid=stProgress]"
_UNFINISHED = ", ".join(
    [
        _JOB,
        "[data-test-script-state]:not([data-test-script-state=notRunning])",
        "[data-stale=true]",
        "[data-testid=stSkeleton]",
        "[data-testid=stPlotlyChart]:not(:has(.main-svg))",
        ":is([data-testid=stBidiComponentRegular], .al-actions, .al-corrector, .al-tally):empty",
    ]
)
# A task of the lowest priority runs after React has drawn the messages that have arrived.
_LOOK_WHEN_IDLE = """async ([unfinished, job]) => {
  await scheduler.postTask(() => {}, { priority: "background" });
  return {
    unfinished: Boolean(document.querySelector(unfinished)),
    job: Boolean(document.querySelector(job)),
    failed: Boolean(document.querySelector("[data-testid=stException]"))
      || document.body.textContent.includes("Something went wrong"),
  };
}"""
_IS_GONE = "selector => !document.querySelector(selector)"


def _heading(page):
    return "AspectLens" if page == "Home" else page


class Dashboard:
    def __init__(self, page, address, start=""):
        self.page = page
        self.address = address
        self.sidebar = page.get_by_test_id("stSidebar")
        self._runs = ScriptRuns(page)
        page.set_default_timeout(PATIENCE_MS)
        self._load(lambda: page.goto(f"{address}/{start}"))

    def reload(self):
        """Reload at once, as a user may, even while the page is still at work."""
        self._load(self.page.reload)

    def back(self):
        with self.rerun():
            self.page.evaluate("history.back()")

    def forward(self):
        with self.rerun():
            self.page.evaluate("history.forward()")

    def _load(self, navigate):
        with self.page.expect_websocket():
            navigate()
        self.settle()

    def settle(self):
        """Wait until the script and the page's jobs have ended, and all is drawn without error."""
        while True:
            self._runs.wait()
            requests = self._runs.requests
            state = self.page.evaluate(_LOOK_WHEN_IDLE, [_UNFINISHED, _JOB])
            if state["unfinished"]:
                patience = JOB_PATIENCE_MS if state["job"] else PATIENCE_MS
                self.page.wait_for_function(_IS_GONE, arg=_UNFINISHED, polling=50, timeout=patience)
            elif requests == self._runs.requests and not self._runs.busy:
                break
        assert not state["failed"], self.page.get_by_role("main").inner_text()

    @contextmanager
    def rerun(self):
        """Wait for the run that the enclosed action asks for, however late the request is sent."""
        self.settle()
        requests = self._runs.requests
        yield
        self._runs.wait(requests + 1)
        self.settle()

    def see(self, text):
        self.settle()
        expect(self.page.get_by_text(text).first).to_be_visible()
        self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def click(self, target, role="button"):
        """Click a control that reruns the page. `target` is its name or its locator."""
        if isinstance(target, str):
            target = self.page.get_by_role(role, name=target).first
        self.settle()
        target.wait_for()  # or the run that brings it could be taken for the click's own
        with self.rerun():
            target.click()

    def press(self, key):
        """Press a key that reruns the page."""
        with self.rerun():
            self.page.keyboard.press(key)

    def go(self, name):
        """By the sidebar to the page's step, unless the heading already offers the page."""
        heading = self.page.locator("h1")
        step, pages = next((step, pages) for step, (_, pages) in STEPS.items() if name in pages)
        self.settle()
        if heading.inner_text() not in map(_heading, pages):
            self.click(self.sidebar.get_by_role("link", name=step, exact=True))
        if heading.inner_text() != _heading(name):
            self.click(self.page.locator(".st-key-heading").get_by_role("link", name=name))
        expect(heading).to_have_text(_heading(name))

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        choice = self.page.get_by_role("option", name=option).first
        with self.rerun():
            # A list closes again if the page scrolls just as it opens.
            box.scroll_into_view_if_needed()
            box.click()
            choice.click()

    def type(self, label, text, role="textbox"):
        field = self.page.get_by_role(role, name=label)
        with self.rerun():
            field.fill(text)
            field.blur()

    def upload(self, *paths):
        with self.rerun():
            self.page.set_input_files("input[type=file]", paths)

    def start(self, target):
        """Click a control that leads to the Read page, and wait for the highlights."""
        self.click(target)
        expect(self.page.locator(".al-reader")).to_be_visible()

    def start_reviews(self, target):
        """As `start`, for a study with praise and blame, which opens on its overview."""
        self.click(target)
        expect(self.page.locator(".al-overview")).to_be_visible()
        self.go("Read")
        expect(self.page.locator(".al-reader")).to_be_visible()

    def save(self, name):
        """Click a download button, and return the file's content."""
        with self.page.expect_download() as download:
            self.button(name).click()
        return download.value.path().read_bytes()

    def download(self, choice, menu="Download", position=0):
        self.page.get_by_role("button", name=menu).nth(position).click()
        content = self.save(choice)
        self.page.keyboard.press("Escape")
        expect(self.button(choice)).to_be_hidden()
        return content

    def count(self):
        """How many texts pass the filters."""
        self.settle()
        line = self.sidebar.get_by_text(re.compile(r"of [\d,]+ texts")).inner_text()
        return int(line.split()[0].replace(",", ""))

    @property
    def chips(self):
        return self.sidebar.locator(".al-filter-chip span")

    def lasso_left_half(self):
        self.lasso(0.01, 0.5)

    def lasso(self, left, right, top=0.06, bottom=0.99):
        """Draw round a rectangle, whose sides are given as shares of the map's width and height."""
        area = self.page.locator(".nsewdrag").bounding_box()
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top + 0.01)]
        points = [
            (area["x"] + x * area["width"], area["y"] + y * area["height"]) for x, y in corners
        ]
        with self.rerun():
            self.page.mouse.move(*points[0])
            self.page.mouse.down()
            for point in points[1:]:
                self.page.mouse.move(*point, steps=4)
            self.page.mouse.up()
