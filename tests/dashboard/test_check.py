"""An audit by keyboard, in a real browser."""

import io
import zipfile

import pandas as pd
from playwright.sync_api import expect

from tests.dashboard.studies import FEW_TEXTS


def test_from_a_spreadsheet_through_an_audit_to_a_corrected_figure(dashboard, demo_file, tmp_path):
    page, workbook = dashboard.page, tmp_path / "audited.xlsx"
    reviews = pd.read_csv(demo_file.with_name("fictional-reviews.csv"))
    reviews[:FEW_TEXTS][["review"]].to_excel(workbook, index=False)
    dashboard.upload(workbook)
    dashboard.click("Name my own aspects")
    dashboard.type("Aspects", "food: pizza, taste; service: waiter, staff")
    dashboard.start_reviews(f"Apply to all {FEW_TEXTS} texts")
    dashboard.go("Matrix")
    dashboard.see("Not checked")
    dashboard.click("Check the lens", role="link")
    tally, reader = page.locator(".al-tally"), page.locator(".al-check-text")

    page.keyboard.type("1n\n" * 3)  # Three texts blame the food.
    fourth = reader.get_attribute("data-id")
    page.keyboard.type("1n\nu")
    expect(reader).to_have_attribute("data-id", fourth)
    dashboard.reload()
    expect(tally).to_have_text(f"3 of {FEW_TEXTS} checked · Saved")
    page.keyboard.type("1p")
    page.keyboard.press("Shift+N")  # The fourth praises and blames it, and the others praise it.
    page.keyboard.type("\n" + "1p\n" * (FEW_TEXTS - 4))
    expect(tally).to_have_text(f"{FEW_TEXTS} of {FEW_TEXTS} checked · Saved")
    corrected = "{0:.0f}% ({0:.0f}–{0:.0f})".format(400 / FEW_TEXTS)
    dashboard.see(corrected)

    dashboard.go("Export")
    dashboard.click("Make the bundle")
    bundle = zipfile.ZipFile(io.BytesIO(dashboard.save("Download the bundle")))
    figure = bundle.read("figures/estimates.svg").decode()
    assert "corrected by an audit" in figure and corrected in figure
    food = pd.read_csv(bundle.open("tables/estimates.csv")).query("aspect == 'food'")
    assert (food["share"] * FEW_TEXTS).round().tolist() == [FEW_TEXTS, FEW_TEXTS - 3, 4, 0]
