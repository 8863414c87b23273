"""Two tabs of one browser, on different studies whose texts have the same ids."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps


@pytest.fixture
def tabs(open_tab, demo_file, tmp_path):
    trials = pd.read_csv(demo_file)
    for name, rows in (("first", trials[:11]), ("second", trials[-9:])):
        study = al.analyze(rows.assign(id=[f"t{n}" for n in range(len(rows))]))
        save_with_maps(study, tmp_path / name)
    return [open_tab(route("read", tmp_path / name)) for name in ("first", "second")]


def test_texts_filters_selections_jobs_and_reloads_stay_in_their_own_tab(tabs):
    first, second = tabs
    for tab, position in ((first, 3), (second, 5)):
        tab.click(tab.page.locator(".al-item").nth(position))
        tab.see(f"id: t{position}")

    second.type("Search", "t5")
    first.go("Matrix")
    assert first.count() == 11
    first.click(first.page.locator("[data-action=cell]").first)
    first.start("Read these")
    selected = first.count()
    assert 0 < selected < 11
    second.go("Topics")
    second.see("1 of 9 texts")
    expect(second.chips).to_have_text(["search for “t5”"])
    second.click("Show all texts")

    first.go("Topics")
    assert first.count() == selected
    first.click("Show all texts")
    first.button("Find topics in 11 texts").click()
    expect(first.page.locator("[role=progressbar], .al-topic").first).to_be_visible()
    second.page.reload()  # `Dashboard.reload` would wait out a job that wrongly showed here
    shown = second.button("Find topics in 9 texts").or_(second.page.get_by_role("progressbar"))
    expect(shown.first).to_be_visible()
    assert second.page.get_by_role("progressbar").count() == 0
    second.see("Find topics in 9 texts")
    expect(first.page.locator(".al-topic").first).to_be_visible()

    first.go("Read")
    first.click(first.page.locator(".al-item").nth(7))
    first.see("id: t7")
    second.go("Read")
    second.see("id: t5")
    expect(second.page.locator(".al-text-topics")).to_have_count(0)
    first.see("11 of 11 texts")
    first.see("id: t7")
