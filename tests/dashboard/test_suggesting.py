"""Suggested aspects on the home page and the Lens page, in a real browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.dashboard.studies import FEW_TEXTS


@pytest.fixture
def workbook(demo_file, tmp_path):
    reviews = pd.read_csv(demo_file.with_name("fictional-reviews.csv"))
    reviews[:FEW_TEXTS].to_excel(tmp_path / "reviews.xlsx", index=False)
    return tmp_path / "reviews.xlsx"


def test_one_click_leads_from_a_spreadsheet_to_an_analysed_study(dashboard, workbook):
    dashboard.upload(workbook)
    dashboard.click("Analyse with suggested aspects")

    expect(dashboard.sidebar).to_contain_text("suggested lens")


def test_suggestions_fill_an_empty_form_but_ask_before_touching_a_draft(dashboard, workbook):
    aspects = dashboard.page.get_by_role("textbox", name="Aspects")
    dashboard.upload(workbook)
    dashboard.click("Name my own aspects")
    dashboard.click("Suggest aspects")
    expect(aspects).to_have_value(re.compile("service: .*staff"))

    dashboard.type("Aspects", "people: staff, service")
    dashboard.click("Suggest aspects")
    expect(dashboard.button("Replace my draft")).to_be_visible()
    expect(aspects).to_have_value("people: staff, service")

    dashboard.click("Add to my draft")
    expect(aspects).to_have_value(re.compile("^people: staff, service\n.*price: ", re.DOTALL))
    expect(aspects).not_to_have_value(re.compile("service:"))
