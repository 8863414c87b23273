"""From a theme to its clauses and texts, and editing it, in a real browser."""

from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps
from tests.features.themes.reviews import REVIEWS


def test_a_theme_opens_its_clauses_and_keeps_a_new_name(open_tab, tmp_path):
    dates = [f"2025-{1 + at % 6:02}-01" for at in range(len(REVIEWS))]
    study = al.analyze(REVIEWS.assign(date=dates), "product")
    folder = save_with_maps(study, tmp_path / "study")
    dashboard = open_tab(route("themes", folder))
    page, name = dashboard.page, "*Dead* <b>"

    dashboard.click("5 texts")
    expect(page.locator(".al-theme-clauses mark")).to_have_count(5)
    expect(page.locator(".al-periods")).to_be_visible()
    dashboard.button("Edit").click()
    dashboard.type("New name", name)
    dashboard.click("Rename")
    expect(page.locator(".al-theme-name")).to_have_text(name)
    assert al.load(folder).theme_counts()["theme"][0] == name

    dashboard.click("Read these texts")
    assert dashboard.count() == 5
