"""A click opens exactly the texts counted, and the filter outlasts links, reloads and Back."""

import json
import re

from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route


def listed_ids(dashboard, scope, count):
    """The ids in a list of texts, from all its pages."""
    links, ids = scope.locator("[data-action=read]"), []
    for first in range(1, count + 1, 30):
        if first > 1:
            wanted = f"{first} to {min(first + 29, count)} of"
            # The page scrolls to an opened cell after a moment, which would close the list again.
            dashboard.page.wait_for_timeout(1000)
            with dashboard.rerun():
                scope.get_by_role("combobox").scroll_into_view_if_needed()
                scope.get_by_role("combobox").click()
                dashboard.page.get_by_role("option", name=wanted).click()
        ids += links.evaluate_all("links => links.map((link) => link.dataset.value)")
    return ids


def test_a_cell_lists_every_text_and_a_term_opens_only_its_sentiment(open_tab, reviews):
    opinions = al.load(reviews).opinions()
    dashboard = open_tab(route("matrix", reviews))
    page = dashboard.page

    dashboard.click(page.locator("[data-action=cell]").first)
    praised = opinions.query("aspect == 'food' and sentiment == 'positive'")["id"].unique()
    assert len(praised) > 30
    assert listed_ids(dashboard, page.locator(".st-key-cell"), len(praised)) == list(praised)

    dashboard.go("Words")
    dashboard.click("Praise and blame", role="radio")
    terms = page.locator("[data-action=term]")
    for at, value in enumerate(terms.evaluate_all("terms => terms.map((t) => t.dataset.value)")):
        sentiment, aspect, term = json.loads(value)
        has_term = opinions["text"].str.contains(rf"\b{term}\b", case=False)
        clauses = opinions[has_term & (opinions["aspect"] == aspect)]
        blaming = clauses.loc[clauses["sentiment"] == "negative", "id"].nunique()
        if sentiment == "negative" and 0 < blaming < clauses["id"].nunique():
            dashboard.click(terms.nth(at))
            break
    expect(dashboard.chips).to_have_text([f"selected: “{term}” in a negative clause on {aspect}"])
    assert dashboard.count() == blaming

    # The link still holds the address from before this search.
    page.get_by_role("textbox", name="Search").fill(term)
    dashboard.click(dashboard.sidebar.get_by_role("link", name="Export"))
    expect(page.locator("h1")).to_have_text("Export")
    expect(page.get_by_role("radio", name=f"The {blaming} filtered texts")).to_be_checked()
    expect(dashboard.chips).to_have_count(2)


def test_back_drops_a_selection_and_the_overview_lists_every_text(open_tab, reviews):
    dashboard = open_tab(route("overview", reviews))
    page = dashboard.page

    dashboard.click(page.locator("[data-action=number]", has_text="150").first)
    assert len(set(listed_ids(dashboard, page.get_by_role("dialog"), 150))) == 150
    dashboard.press("Escape")

    dashboard.go("Summaries")
    cards = page.locator(".al-summary").all_inner_texts()
    count = page.locator(".al-summary li > .al-button").first
    stated = int(re.search(r"\d+", count.inner_text())[0])
    dashboard.start(count)
    assert dashboard.count() == stated
    dashboard.click("Next text")

    dashboard.back()
    assert dashboard.count() == 150
    assert page.locator(".al-summary").all_inner_texts() == cards


def test_a_lasso_takes_neither_empty_space_nor_hidden_points(open_tab, reviews):
    dashboard = open_tab(route("maps", reviews))
    page = dashboard.page

    dashboard.lasso(0.003, 0.025, top=0.3, bottom=0.6)
    dashboard.see("nothing has changed")
    expect(page.locator(".selectionlayer path")).to_have_count(0)
    assert dashboard.count() == 150

    dashboard.choose("Colour by", re.compile("^branch$"))
    page.locator(".legend .traces", has_text="Station").locator(".legendtoggle").click()
    expect(page.locator(".scatterlayer .trace")).to_have_count(2)
    visible = page.locator(".scatterlayer .point").count()
    dashboard.lasso(0.005, 0.995, top=0.01)
    assert 0 < dashboard.count() == visible < page.locator(".scatterlayer .point").count()


def test_neighbors_start_from_any_text_and_keep_a_pasted_one(open_tab, reviews):
    study = al.load(reviews)
    soups = study.filter("soup")
    unlisted = next(id for id in reversed(study.filter()) if id not in soups)
    dashboard = open_tab(route("neighbors", reviews) + "&search=soup")
    page = dashboard.page

    dashboard.type("Find any text", unlisted)
    start = page.get_by_role("combobox", name="Start from")
    expect(start).to_have_value(re.compile(f"^{unlisted}:"))
    assert dashboard.count() == len(soups)

    # The text beside becomes the text to start from.
    other = page.locator("[data-action=compare]").first.get_attribute("data-value")
    dashboard.click(page.locator("[data-action=compare]").first)
    with dashboard.rerun():
        page.get_by_role("textbox", name="Find any text").first.fill(other)
        page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="This text")).to_have_value(re.compile(f"^{other}:"))
    assert len(set(page.locator(".al-text").all_inner_texts())) == 2

    dashboard.click("Alike, per aspect", role="radio")
    dashboard.click(page.get_by_text("Paste a text"))
    dashboard.type("Your text", "The soup was cold.")
    page.set_viewport_size({"width": 390, "height": 800})
    dashboard.reload()
    expect(page.get_by_role("textbox", name="Your text")).to_have_value("The soup was cold.")
    assert "search=soup" in page.url

    if page.get_by_test_id("stSidebar").get_attribute("aria-expanded") == "true":
        page.get_by_test_id("stSidebarCollapseButton").locator("button").dispatch_event("click")
    logo = page.get_by_test_id("stHeaderLogo").bounding_box()
    assert logo["y"] + logo["height"] <= page.locator(".st-key-heading").bounding_box()["y"]
