"""Work the dashboard as a person does."""

import re

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from aspectlens.study import library
from benchmarks.serving import serve as serve
from pages.shared.menu import STEPS

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


def route(page, folder):
    """The address of a page on a saved study, after the server's own."""
    library.remember(folder)
    return f"{page}?study={library.key_of(folder)}"


def _heading(page):
    return "AspectLens" if page == "Home" else page


class Dashboard:
    def __init__(self, page, address, start=""):
        self.page = page
        self.address = address
        self.sidebar = page.get_by_test_id("stSidebar")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{address}/{start}")

    def settle(self):
        """Wait until the script has run and nothing of the previous run is left."""
        self.page.wait_for_timeout(300)
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        expect(self.page.locator("[data-stale=true], [data-testid=stSkeleton]")).to_have_count(0)
        assert self.page.get_by_test_id("stException").count() == 0
        assert self.page.get_by_text("Something went wrong").count() == 0

    def see(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def go(self, name):
        """By the sidebar to the page's step, unless the heading already offers the page."""
        tab = self.page.locator(".st-key-heading").get_by_role("link", name=name)
        step, (first, *_) = next((s, pages) for s, (_, pages) in STEPS.items() if name in pages)
        if not tab.count():
            self.sidebar.get_by_role("link", name=step, exact=True).click()
            self._arrive(first)
        if self.page.locator("h1").inner_text() != _heading(name):
            tab.click()
            self._arrive(name)

    def _arrive(self, name):
        expect(self.page.locator("h1")).to_have_text(_heading(name))
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        choice = self.page.get_by_role("option", name=option).first
        # A list closes again if the page scrolls or shifts just as it opens.
        for attempts_left in reversed(range(5)):
            box.click()
            try:
                choice.click(timeout=4_000)
                break
            except PlaywrightTimeoutError:
                if not attempts_left:
                    raise
                box.blur()
        self.settle()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label)
        field.fill(text)
        field.blur()
        self.settle()

    def upload(self, *paths):
        self.page.set_input_files("input[type=file]", paths)
        self.page.wait_for_selector("[data-testid=stMetric], .al-notice.error")
        self.settle()

    def start(self, button):
        """Press a button that leads to the Read page, and wait for the highlights."""
        self.page.get_by_role("button", name=button).first.click()
        self.page.wait_for_selector(".al-reader")
        self.settle()

    def download(self, choice, menu=0):
        self.page.get_by_role("button", name="Download").nth(menu).click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=choice).click()
        self.page.keyboard.press("Escape")
        expect(self.page.get_by_role("button", name=choice)).to_be_hidden()
        return download.value.path().read_bytes()

    def count(self):
        """How many texts pass the filters."""
        line = self.sidebar.get_by_text(re.compile(r"of [\d,]+ texts")).inner_text()
        return int(line.split()[0].replace(",", ""))

    def lasso_left_half(self):
        area = self.page.locator(".nsewdrag").bounding_box()
        corners = [(0.01, 0.06), (0.5, 0.06), (0.5, 0.99), (0.01, 0.99), (0.01, 0.1)]
        points = [
            (area["x"] + x * area["width"], area["y"] + y * area["height"]) for x, y in corners
        ]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=4)
        self.page.mouse.up()
        expect(self.sidebar.get_by_text("Selected:")).to_be_visible()
        self.settle()

    def wait_for_maps(self):
        # UMAP's first run on a machine compiles for minutes.
        expect(self.page.get_by_text("PCA preview")).to_have_count(0, timeout=600_000)
        self.page.wait_for_selector(".nsewdrag")
        self.settle()
