"""A systematic reviewer's job, in a real browser."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.driver import Dashboard, serve
from tests.dashboard.studies import FEW_TEXTS, save_with_maps


@pytest.fixture
def demo(dashboard):
    dashboard.start("Trial abstracts")
    return dashboard


def test_a_page_without_a_study_offers_a_demo_and_shows_it(open_tab):
    dashboard = open_tab("words")
    dashboard.see("No study is open")

    dashboard.click("Trial abstracts")

    dashboard.see("60 of 60 texts")
    expect(dashboard.page.locator("h1")).to_have_text("Words")


def test_from_upload_to_a_download_of_each_kind(dashboard, few_trials, tmp_path):
    page = dashboard.page
    few_trials.to_csv(tmp_path / "trials.csv", index=False)
    dashboard.upload(tmp_path / "trials.csv")
    dashboard.start("Analyse")
    expect(page.locator(".al-phrases")).to_contain_text("poorly controlled persistent asthma")
    dashboard.see("pico lens, run on the")
    assert b"asthma" in dashboard.download("Figure as SVG")

    dashboard.go("Neighbours")
    expect(page.locator(".al-card")).to_have_count(30)
    expect(page.locator(".al-card b", has_text="asthma").first).to_be_visible()
    assert dashboard.download("Table as CSV").count(b"demo-") == 30

    dashboard.go("Matrix")
    expect(page.locator("[data-action=cell]").first).to_be_visible()

    dashboard.go("Maps")
    dashboard.choose("Colour by", "area")
    dashboard.see("type 2 diabetes")
    assert dashboard.download("Figure as PNG").startswith(b"\x89PNG")

    dashboard.go("Words")
    assert dashboard.download("Figure as PDF").startswith(b"%PDF")

    dashboard.go("Export")
    dashboard.click("Make the bundle")
    names = zipfile.ZipFile(io.BytesIO(dashboard.save("Download the bundle"))).namelist()
    assert any(name.endswith("report.html") for name in names)


def test_fast_keys_all_count_and_the_text_survives_a_reload(demo):
    page = demo.page
    with demo.rerun():
        for key in ["ArrowRight"] * 5 + ["k"]:
            page.keyboard.press(key)
    demo.see("id: demo-05")

    demo.reload()
    demo.see("id: demo-05")
    demo.click("Side by side", role="radio")
    expect(page.locator(".al-text")).to_have_count(3)


def test_the_address_follows_a_move_that_is_taken_back_before_the_answer_arrives(demo):
    page, held = demo.page, []
    is_holding = False

    def relay(socket):
        def pass_on(message):
            if is_holding:
                held.append((socket, message))
            else:
                socket.send(message)

        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket(f"{demo.address.replace('http', 'ws')}/**", relay)
    demo.reload()
    demo.see("id: demo-01")

    is_holding = True
    demo.press("ArrowRight")
    demo.press("ArrowLeft")
    with page.expect_event("framenavigated", lambda frame: "text=demo-02" in frame.url):
        while held:
            socket, message = held.pop(0)
            socket.send(message)
        is_holding = False

    expect(page).to_have_url(re.compile("text=demo-01"))


def test_a_search_held_to_an_aspect_follows_from_page_to_page_and_a_word_selects(demo):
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
    expect(demo.chips).to_contain_text(["selected: “asthma” highlighted as"])
    assert 0 < demo.count() < 20


def test_a_lasso_shows_on_the_other_maps_and_filters_the_other_pages(demo):
    demo.go("Maps")
    expect(demo.page.get_by_text("PCA preview")).to_have_count(0)

    demo.lasso_left_half()

    expect(demo.sidebar).to_contain_text("selected:")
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
    expect(page.locator(".al-card").first).to_contain_text("Different in population")
    expect(page.locator(".al-card b").first).to_contain_text(re.compile("text|messag", re.I))

    demo.click(page.locator("[data-action=compare]").first)
    expect(page.locator(".al-meter")).to_have_count(3)
    expect(page.locator(".al-text")).to_have_count(2)

    demo.click("Alike, per aspect", role="radio")
    neighbor = page.locator("[data-action=start]").first.get_attribute("data-value")
    demo.click("Its neighbours")
    expect(page.get_by_role("combobox", name="Start from")).to_have_value(re.compile(neighbor))

    demo.click(page.get_by_text("Paste a text"))
    demo.type("Your text", "Tai chi for older adults with knee osteoarthritis")
    expect(page.locator(".al-card").first).to_contain_text("osteoarthritis")


def test_a_pubmed_search_is_analysed_even_if_the_tab_closes(dashboard, open_tab):
    page = dashboard.page
    page.get_by_role("tab", name="Search PubMed").click()
    page.get_by_role("textbox", name="PubMed query").fill("closing tabs")
    dashboard.click(page.get_by_role("button", name="Search", exact=True))
    dashboard.button("Analyse").click()
    expect(page.locator("h1", has_text="Read")).to_be_visible()
    page.close()

    later = open_tab()
    studies = later.page.locator("[class*=st-key-listed-]")
    listed = studies.filter(has_text="pubmed-closing-tabs")
    for _ in range(30):  # the home page lists a study only once its first file is written
        if listed.count():
            break
        later.reload()
    later.start(listed.get_by_role("button", name="Open"))

    later.see(f"{FEW_TEXTS} of {FEW_TEXTS} texts")


def test_the_open_command_starts_on_that_study(window, few_trials, tmp_path):
    save_with_maps(al.analyze(few_trials).add(["Zinc for 60 students with colds."]), tmp_path)

    with serve("open", str(tmp_path)) as address, window.new_page() as page:
        dashboard = Dashboard(page, address)

        dashboard.see("12 of 12 texts")
        expect(page.locator(".al-item").last).to_contain_text("New")
