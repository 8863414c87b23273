"""A systematic reviewer's job, in a real browser."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.dashboard.driver import Dashboard, serve


@pytest.fixture
def demo(dashboard):
    dashboard.start("Trial abstracts")
    return dashboard


def test_from_upload_through_every_page_to_downloads(dashboard, demo_file):
    page = dashboard.page
    dashboard.upload(demo_file)
    dashboard.start("Analyse")
    expect(page.locator(".al-phrases")).to_contain_text("adults with asthma")
    dashboard.see("pico lens, run on the")
    assert b"asthma" in dashboard.download("Figure as SVG")

    dashboard.go("Neighbours")
    expect(page.locator(".al-card")).to_have_count(30)
    expect(page.locator(".al-card b", has_text="asthma").first).to_be_visible()
    assert dashboard.download("Table as CSV").count(b"demo-") == 30

    dashboard.go("Maps")
    dashboard.wait_for_maps()
    dashboard.choose("Colour by", "area")
    dashboard.see("type 2 diabetes")
    assert dashboard.download("Figure as PNG").startswith(b"\x89PNG")

    dashboard.go("Words")
    assert dashboard.download("Figure as PDF").startswith(b"%PDF")

    dashboard.go("Matrix")
    expect(page.locator("[data-action=cell]").first).to_be_visible()

    dashboard.go("Export")
    page.get_by_role("button", name="Make the bundle").click()
    with page.expect_download() as bundle:
        page.get_by_role("button", name="Download the bundle").click()
    names = zipfile.ZipFile(io.BytesIO(bundle.value.path().read_bytes())).namelist()
    assert any(name.endswith("report.html") for name in names)


def test_fast_keys_all_count_and_the_text_survives_a_reload(demo):
    page = demo.page
    for key in ["ArrowRight"] * 5 + ["k"]:
        page.keyboard.press(key)
    demo.see("id: demo-05")
    demo.settle()

    page.reload()
    demo.see("id: demo-05")
    demo.click("Side by side", role="radio")
    expect(page.locator(".al-text")).to_have_count(3)


def test_a_search_held_to_an_aspect_follows_from_page_to_page_and_a_word_starts_one(demo):
    demo.type("Search", "pain")
    anywhere = demo.count()
    demo.choose("Search within", "population")
    held = demo.count()
    assert 0 < held < anywhere

    demo.go("Words")
    assert demo.count() == held
    demo.type("Search", "xyzzy")
    demo.see("No text passes")
    demo.click("Show all texts")
    assert demo.count() == 60

    demo.start("asthma")
    expect(demo.page.get_by_role("textbox", name="Search")).to_have_value('"asthma"')
    assert 0 < demo.count() < 20


def test_a_lasso_shows_on_the_other_maps_and_filters_the_other_pages(demo):
    demo.go("Maps")
    demo.wait_for_maps()

    demo.lasso_left_half()

    selected = demo.count()
    assert 0 < selected < 60
    assert demo.page.locator("path.selected").first.get_attribute("d").count("M") == selected
    demo.click("Map of outcome")
    expect(demo.page.get_by_role("combobox", name="Map of")).to_have_value("outcome")
    demo.go("Read")
    expect(demo.page.locator(".al-item")).to_have_count(selected)


def test_neighbors_by_contrast_comparison_and_pasted_text(demo):
    page = demo.page
    demo.go("Neighbours")
    demo.click("Alike and different", role="radio")
    demo.choose("Alike in", "intervention")
    expect(page.locator(".al-card").first).to_contain_text("essag")

    page.locator("[data-action=compare]").first.click()
    expect(page.locator(".al-meter")).to_have_count(3)
    expect(page.locator(".al-text")).to_have_count(2)

    demo.click("Alike, per aspect", role="radio")
    neighbor = page.locator("[data-action=start]").first.get_attribute("data-value")
    demo.click("Its neighbours")
    expect(page.get_by_role("combobox", name="Start from")).to_have_value(re.compile(neighbor))

    page.get_by_text("Paste a text").click()
    demo.type("Your text", "Tai chi for older adults with knee osteoarthritis")
    expect(page.locator(".al-card").first).to_contain_text("osteoarthritis")


def test_a_pubmed_search_is_analysed_even_if_the_tab_closes(dashboard):
    dashboard.click("Search PubMed", role="tab")
    dashboard.type("PubMed query", "closing tabs")
    dashboard.page.get_by_role("button", name="Search", exact=True).click()
    dashboard.page.get_by_role("button", name="Analyse").click()
    expect(dashboard.page.locator("h1")).to_have_text("Read")

    later = Dashboard(dashboard.page.context.new_page(), dashboard.address)
    dashboard.page.close()
    later.see("pubmed-closing-tabs")
    later.page.locator("[data-testid=stHorizontalBlock] [data-testid=stHorizontalBlock]").filter(
        has_text="pubmed-closing-tabs"
    ).get_by_role("button", name="Open").click()

    later.see("30 of 30 texts")


def test_the_open_command_starts_on_that_study(browser, demo_study, tmp_path):
    demo_study.add(["Zinc for 60 students with colds."]).save(tmp_path / "mine")

    with serve("open", str(tmp_path / "mine")) as address, browser.new_page() as page:
        dashboard = Dashboard(page, address)

        dashboard.see("61 of 61 texts")
        expect(page.locator(".al-item").last).to_contain_text("New")
