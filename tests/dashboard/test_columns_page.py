"""An analyst sets the types of some columns."""

import pandas as pd
from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps
from tests.features.corrections.reviews import LENS


def test_types_are_set_on_their_page_and_the_matrix_follows(open_tab, tmp_path):
    visits = pd.DataFrame(
        {
            "text": [f"Good pizza, but waiter {n} was awful." for n in range(20)],
            "branch": range(1, 21),
            "ticket": range(500, 520),
            "spend": ["12", "lots"] * 10,
            "seen": ["01/02/2024", "03/04/2024"] * 10,
        }
    )
    folder = save_with_maps(al.analyze(visits, LENS), tmp_path / "study")
    dashboard = open_tab(route("columns", folder))
    page = dashboard.page

    def set_type(column, type):
        group = page.get_by_role("group", name=f"Type of {column}")
        dashboard.click(group.get_by_role("button", name=type))

    set_type("spend", "Number")
    dashboard.see('10 values in "spend" could not be read as a number: "lots"')
    dashboard.click("Undo")
    dashboard.see("All types are guessed")
    set_type("seen", "Date")
    dashboard.click("Month first")
    dashboard.see("2024-01-02 to 2024-03-04")
    assert al.load(folder).metadata()["seen"].dt.month.max() == 3

    dashboard.go("Matrix")
    page.get_by_role("combobox", name="Split by").click()
    expect(page.get_by_role("option").first).to_have_text("branch")
    assert {"item", "ticket"}.isdisjoint(page.get_by_role("option").all_inner_texts())
    dashboard.click("branch", role="option")
    expect(page.locator(".al-matrix [scope=col]")).to_have_text([str(n) for n in range(1, 21)])
    expect(page.get_by_role("heading", name="Trend")).to_have_count(0)
