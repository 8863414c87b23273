"""A review analyst's job, in a real browser."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.dashboard.studies import FEW_TEXTS


def test_from_a_spreadsheet_through_a_new_lens_to_a_matrix_cell(dashboard, demo_file, tmp_path):
    page, workbook = dashboard.page, tmp_path / "reviews.xlsx"
    reviews = pd.read_csv(demo_file.with_name("fictional-reviews.csv"))
    reviews[1 : 1 + FEW_TEXTS].to_excel(workbook, index=False)  # the first has no keyword
    dashboard.upload(workbook)
    dashboard.click("Name my own aspects")
    aspects = page.get_by_role("textbox", name="Aspects")

    dashboard.type("Aspects", "food: pizza, taste; service: waiter, pizza")
    dashboard.see("in two aspects")
    dashboard.type("Aspects", "food: pizza, taste; service: waiter, staff, xylophone")
    dashboard.see(re.compile("check the spelling: .*xylophone"))
    suggestion = page.locator("[data-action=add]").first
    keyword = suggestion.inner_text().removeprefix("+ ")
    dashboard.click(suggestion)
    expect(aspects).to_have_value(
        f"food: pizza, taste, {keyword}\nservice: waiter, staff, xylophone"
    )

    (tmp_path / "lens.toml").write_bytes(dashboard.save("Save the lens"))
    dashboard.type("Aspects", "")
    dashboard.click("From a lens file", role="radio")
    dashboard.upload(tmp_path / "lens.toml")
    expect(aspects).to_have_value(re.compile(keyword))

    dashboard.start_reviews(f"Apply to all {FEW_TEXTS} texts")
    expect(page.locator(".al-sentiment").first).to_be_visible()

    dashboard.go("Maps")
    dashboard.choose("Map of", "sentiment")
    expect(page.locator(".legend")).to_contain_text("negative")

    dashboard.go("Matrix")
    dashboard.click(page.locator("[data-action=cell]").first)
    dashboard.start("Read these")
    assert 0 < dashboard.count() < FEW_TEXTS
    expect(page.locator(".al-phrases section").first).not_to_contain_text("not found")
