"""Home's list of studies, a study's versions and the Lens page's draft, in a real browser."""

import re
import shutil
import tomllib

import pandas as pd
import pytest
from playwright.sync_api import expect

import aspectlens as al
from aspectlens.store import library
from tests.dashboard.studies import FEW_TEXTS, route, save_with_maps

ASPECTS = {"price: value": ["price", "cheap"], "service": ["waiter", "staff"]}
TYPED = '"price: value": price, cheap\nservice: waiter, staff'


pytestmark = pytest.mark.filterwarnings("ignore:The keyword")


@pytest.fixture(scope="module")
def original(demo_file, tmp_path_factory):
    reviews = pd.read_csv(demo_file.with_name("fictional-reviews.csv"))[: FEW_TEXTS - 1]
    sentiments = {"positive": ["good"], "negative": ["bad", "slow"]}
    study = al.analyze(reviews[["review"]], al.Lens.from_keywords(ASPECTS, sentiments, name="own"))
    study.mark({"0": "keep"})
    return save_with_maps(study, tmp_path_factory.mktemp("original"))


def copy_of(original, name):
    folder = shutil.copytree(original, library.new_folder(name), dirs_exist_ok=True)
    library.rename(folder, name)
    return folder


def test_an_old_study_is_found_renamed_deleted_restored_added_to_and_erased(
    open_tab, original, tmp_path
):
    oldest, *_ = [copy_of(original, f"Quayside {number}") for number in range(10)]
    other, home = open_tab(route("words", oldest)), open_tab()
    page, rows = home.page, home.page.locator("[class*=st-key-listed-]")

    def choose(action):
        rows.get_by_role("button", name="More").click()
        home.click(action, role="menuitem")

    home.type("Find a study", "quayside 0")
    expect(rows).to_have_count(1)
    choose("Rename")
    page.get_by_role("textbox", name="New name").fill("*Quayside* 0")
    home.press("Enter")
    expect(rows.locator(".al-label")).to_have_text("*Quayside* 0")

    choose("Delete")
    home.click("Undo")
    choose("Add to this study")
    (more := tmp_path / "more.csv").write_text("review\nThe waiter forgot our bread.\n")
    home.upload(more)
    home.click("Add to this study")
    assert len(al.load(oldest)) == FEW_TEXTS

    home.go("Home")
    home.type("Find a study", "quayside 0")
    choose("Delete")
    other.reload()
    other.see("This study has been deleted")
    page.get_by_text("Deleted studies", exact=True).click()
    home.click("Delete for good")
    assert oldest.exists()
    home.click("Erase it")
    assert not oldest.exists()
    other.go("Matrix")
    other.see("has been erased")


def test_a_draft_is_kept_saved_as_typed_and_applied_as_a_version(open_tab, original):
    folder = copy_of(original, "Versioned")
    dashboard = open_tab(route("lens", folder))
    page, aspects = dashboard.page, dashboard.page.get_by_role("textbox", name="Aspects")
    expect(aspects).to_have_value(TYPED)
    dashboard.see("This is the study's lens")

    aspects.fill(f"{TYPED}, manager")
    saved = tomllib.loads(dashboard.save("Save the lens").decode())
    assert saved["aspects"] == {**ASPECTS, "service": ["waiter", "staff", "manager"]}
    dashboard.go("Home")
    dashboard.reload()
    dashboard.go("Lens")
    dashboard.see("This is a draft")
    dashboard.choose("Start from", "beer")
    expect(dashboard.button("Replace my draft")).to_be_visible()
    dashboard.click("Return to the study's lens")
    expect(aspects).to_have_value(TYPED)
    dashboard.click("Bring back my draft")
    expect(aspects).to_have_value(f"{TYPED}, manager")

    studies = library.recent_folders()
    aspects.fill("food: pizza, taste")
    dashboard.start_reviews("Apply to all")
    assert al.load(folder).aspects == ["food"]
    assert al.load(folder).marks()["id"].tolist() == ["0"]
    assert set(library.recent_folders()) == set(studies)

    dashboard.go("Words")
    dashboard.click(page.locator(".al-words [data-action]").first)
    dashboard.go("Lens")
    assert "select" in page.url
    page.get_by_text("2 versions of this study").click()
    dashboard.click("Return to version 1")
    expect(aspects).to_have_value(TYPED)
    assert al.load(folder).aspects == list(ASPECTS)
    assert "select" not in page.url


def test_a_reload_keeps_the_upload_its_choices_and_aspects_that_are_still_being_typed(
    dashboard, tmp_path
):
    page, aspects = dashboard.page, dashboard.page.get_by_role("textbox", name="Aspects")
    (upload := tmp_path / "few.csv").write_text("review\nThe soup was cold\nA kind waiter\n")
    dashboard.upload(upload)
    dashboard.type("Name of the study", "Kept")
    dashboard.reload()
    dashboard.see("Uploaded before: few.csv")
    dashboard.click("Name my own aspects")

    aspects.fill("soup")
    dashboard.reload()

    expect(aspects).to_have_value("soup")
    dashboard.see("“soup” has no colon")
    expect(dashboard.sidebar).to_contain_text(re.compile("Kept.*2 texts, waiting"))
    dashboard.click("Put them aside")
    dashboard.go("Home")
    dashboard.click("Remove")
    expect(page.locator(".al-welcome")).to_be_visible()
