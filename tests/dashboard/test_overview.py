"""A director's questions, in a real browser."""

from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

import aspectlens as al
from aspectlens.store import library
from tests.features.overview.diners import DINERS, SLOW


def test_from_a_spreadsheet_through_suggested_aspects_to_a_theme_and_the_brief(dashboard, tmp_path):
    page = dashboard.page
    DINERS.to_excel(tmp_path / "diners.xlsx", index=False)
    dashboard.upload(tmp_path / "diners.xlsx")
    dashboard.click("Analyse with suggested aspects")
    expect(page.locator("h1")).to_have_text("Overview")
    expect(dashboard.sidebar).to_contain_text("suggested lens")
    theme = page.locator(".al-overview .negative tbody").first
    expect(theme).to_contain_text("slow")

    dashboard.click(theme.locator("[data-action=theme]"))
    expect(page.locator("h1")).to_have_text("Themes")
    for clause in SLOW:
        expect(page.get_by_role("main")).to_contain_text(clause)

    dashboard.go("Overview")
    dashboard.click(theme.get_by_role("button", name=str(len(SLOW)), exact=True))
    expect(page.get_by_role("dialog").locator("q")).to_have_text(SLOW)
    dashboard.start("Read these")
    assert dashboard.count() == len(SLOW)

    dashboard.go("Overview")
    expect(page.locator(".scope")).to_contain_text("5 of 11 texts")
    expect(page.locator(".scope")).to_contain_text("Filter: selected: The complaint")
    dashboard.click("Show all texts")
    study = al.load(library.folder_of(parse_qs(urlparse(page.url).query)["study"][0]))
    assert dashboard.save("Download the brief") == study.overview().to_pdf()
