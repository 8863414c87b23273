"""One tour of every page and view, for what must hold on all of them."""

import socket
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import aspectlens as al
from pages.shared.menu import STEPS
from tests.correcting.reviews import LENS
from tests.dashboard.driver import Dashboard, route

FAINT_TEXTS = Path(__file__).with_name("contrast.js").read_text()
PAGES = [name for step in STEPS.values() for name in step.pages]


@dataclass
class Tour:
    blocked: list[str] = field(default_factory=list)
    faint: dict[str, list[str]] = field(default_factory=dict)  # by page, view and theme


@pytest.fixture(scope="module")
def elsewhere():
    """Another address on this computer, which nothing may reach."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def folder(elsewhere, tmp_path_factory):
    """Reviews whose words and columns would fetch a picture if taken for HTML or Markdown."""
    bait = f'<img src="{elsewhere[1]}/a"> ![b]({elsewhere[1]}/b)'
    verdicts = ["Good pizza, but the waiter was awful.", "Bad soup and bread. Great staff."]
    reviews = {
        "title": [f"Visit {n} {bait}" for n in range(10)],
        "text": [f"{verdicts[n % 2]} We had {n} pizzas {bait}" for n in range(10)],
        "date": [f"2025-0{1 + n % 2}-01" for n in range(10)],
        bait: [f"{n % 2} {bait}" for n in range(10)],
    }
    study = al.analyze(pd.DataFrame(reviews), LENS)
    study.draw_maps()  # so few texts need no UMAP
    study.save(saved := tmp_path_factory.mktemp("bait"))
    return saved


@pytest.fixture(scope="module")
def tour(browser, address, folder, elsewhere):
    found = Tour()

    def block(interception):
        found.blocked.append(interception.request.url)
        interception.abort()

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.route(lambda url: not url.startswith(f"{address}/"), block)
        context.route_web_socket(
            lambda url: not url.startswith(f"ws{address[4:]}/"),
            lambda socket: found.blocked.append(socket.url),
        )
        page = context.new_page()
        dashboard = Dashboard(page, address, route("", folder))
        dashboard.see("Bring your texts")
        for name in PAGES:
            dashboard.go(name)
            views = page.get_by_role("main").get_by_role("radiogroup").first.get_by_role("radio")
            for view in views.all_inner_texts() or [""]:
                look_at(dashboard, name, view, found)
        page.evaluate("url => fetch(url).catch(() => {})", f"{elsewhere[1]}/on-purpose")
    return found


def look_at(dashboard, name, view, found):
    page = dashboard.page
    if view and not page.get_by_role("radio", name=view).first.is_checked():
        dashboard.click(view, role="radio")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert page.get_by_role("alert").count() == 0
    assert page.locator(".al-question").inner_text()
    themes = ["light", "dark"]
    if page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches"):
        themes.reverse()  # a change of theme is slow, so each view makes only one
    for theme in themes:
        page.emulate_media(color_scheme=theme)
        expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
        dashboard.settle()
        found.faint[f"{name}, {view}, {theme}"] = page.evaluate(FAINT_TEXTS)


def test_no_page_requests_anything_but_the_dashboards_own_address(tour, elsewhere):
    listener, url = elsewhere

    assert tour.blocked == [f"{url}/on-purpose"]  # which shows that others would be caught
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_every_text_has_readable_contrast_in_light_and_dark(tour):
    assert len(tour.faint) > 2 * len(PAGES)
    assert {place: texts for place, texts in tour.faint.items() if texts} == {}


def test_the_menu_leads_to_every_page_file():
    root = Path(__file__).parents[2]
    files = {root / file for step in STEPS.values() for file in step.pages.values()}

    assert files == {root / "app.py", *root.glob("pages/*.py")}
