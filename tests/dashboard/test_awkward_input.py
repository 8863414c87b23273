"""Bad files get a way forward, and odd texts show as typed."""

from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

AWKWARD = Path(__file__).parents[1] / "corpus" / "awkward"


def test_an_empty_file_is_explained(dashboard, tmp_path):
    (tmp_path / "*empty*.ris").touch()

    dashboard.upload(tmp_path / "*empty*.ris")

    expect(dashboard.page.get_by_role("alert")).to_contain_text("Check that the export finished")


def test_a_wrong_guess_is_corrected_and_more_records_are_added(dashboard, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    first.write_text("id,text,translation\n1,Zink gegen Schnupfen,Zinc for adults with colds\n")
    second.write_text("id,text\n2,Honey for children with cough\n")

    dashboard.upload(first)
    dashboard.click("Clear all")
    dashboard.choose("Text", "translation")
    dashboard.page.keyboard.press("Escape")  # The list stays open for another column.
    dashboard.start("Analyse")
    expect(dashboard.page.locator(".al-text")).to_have_text("Zinc for adults with colds")

    dashboard.go("Home")
    dashboard.upload(second)
    dashboard.start("Add to the open study")
    dashboard.see("2 of 2 texts")


def test_a_bad_file_is_named_and_unclear_dates_are_asked_about(dashboard, tmp_path):
    bad, form = tmp_path / "bad.pdf", tmp_path / "form.csv"
    bad.write_text("%PDF-1.7")
    form.write_text("date,pros,cons\n24/04/03,The view was fine,The bed was hard\n")

    dashboard.upload(bad, form)
    dashboard.see("bad.pdf: The file was not read. It is a PDF.")
    dashboard.see("could be 3 April 2024. Choose the date order below.")
    expect(dashboard.button("Analyse")).to_be_hidden()

    dashboard.choose("Date order", "Year first")
    expect(dashboard.page.get_by_test_id("stMetricValue").last).to_have_text("2")


def test_another_sheet_can_be_chosen(dashboard, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, rows in (("April", 1), ("May", 7)):
            pd.DataFrame({"review": ["Cold soup"] * rows}).to_excel(
                book, sheet_name=name, index=False
            )
    dashboard.upload(tmp_path / "book.xlsx")

    dashboard.choose("Sheet", "May")

    expect(dashboard.page.get_by_test_id("stMetricValue").first).to_have_text("7")


def test_text_stays_text_wherever_it_is_shown_whole(dashboard, awkward_study):
    page = dashboard.page
    texts = [text.replace("\v", " ") for text in awkward_study.table["text"]]
    dashboard.upload(AWKWARD / "stays_text.jsonl")
    dashboard.type("Name of the study", texts[2])
    dashboard.choose("Lens", "restaurant")
    dashboard.start_reviews("Analyse")
    expect(dashboard.sidebar).to_contain_text(texts[2])

    for position, text in enumerate(texts):
        item = page.locator(".al-item").nth(position)
        if position:
            dashboard.click(item)
        expect(item).to_contain_text(text)
        expect(page.locator(".al-text")).to_have_text(text)

    dashboard.go("Neighbours")
    dashboard.click("Compare two", role="radio")
    dashboard.choose("Beside", texts[2])
    expect(page.locator(".al-text").last).to_have_text(texts[2])
    dashboard.go("Lens")
    expect(page.locator(".al-sample", has_text="a<b")).to_have_text(texts[2])
