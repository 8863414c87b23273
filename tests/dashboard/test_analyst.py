"""A review analyst's job, in a real browser."""

import re

import pandas as pd
from playwright.sync_api import expect


def test_from_a_spreadsheet_through_a_new_lens_to_a_matrix_cell(dashboard, demo_file, tmp_path):
    page, workbook = dashboard.page, tmp_path / "reviews.xlsx"
    pd.read_csv(demo_file.with_name("fictional-reviews.csv")).to_excel(workbook, index=False)
    dashboard.upload(workbook)
    dashboard.click("Name my own aspects")

    dashboard.type("Aspects", "food: pizza, taste; service: waiter, pizza")
    dashboard.see("in two aspects")
    dashboard.type("Aspects", "food: pizza, taste; service: waiter, staff, xylophone")
    dashboard.see("check the spelling: xylophone")
    suggestion = page.locator("[data-action=add]").first
    keyword = suggestion.inner_text().removeprefix("+ ")
    suggestion.click()
    expect(page.get_by_role("textbox", name="Aspects")).to_have_value(
        f"food: pizza, taste, {keyword}\nservice: waiter, staff, xylophone"
    )
    dashboard.settle()

    with page.expect_download() as saved:
        dashboard.click("Save the lens")
    saved.value.save_as(tmp_path / "lens.toml")
    dashboard.type("Aspects", "")
    dashboard.click("From a lens file", role="radio")
    page.set_input_files("input[type=file]", tmp_path / "lens.toml")
    expect(page.get_by_role("textbox", name="Aspects")).to_have_value(re.compile(keyword))

    dashboard.start("Apply to all 150 texts")
    expect(page.locator(".al-sentiment").first).to_be_visible()

    dashboard.go("Maps")
    dashboard.choose("Map of", "sentiment")
    expect(page.locator(".legend")).to_contain_text("negative")

    dashboard.go("Matrix")
    page.locator("[data-action=cell]").first.click()
    dashboard.start("Read these")
    assert 0 < dashboard.count() < 150
    expect(page.locator(".al-phrases section").first).not_to_contain_text("not found")
