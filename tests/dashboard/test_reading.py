"""Reading and correcting under a search, in long texts, and without a connection."""

import re
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps
from tests.dashboard.test_correcting import drag_over
from tests.features.corrections.reviews import LENS, REVIEWS, correct, phrases

_KEEP_SOCKET = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) { window.socket = this; send.call(this, data); };
}"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    long = [{"id": f"long{n}", "title": "", "text": f"Day {n} was wet.\n" * 60} for n in (1, 2)]
    study = al.analyze(pd.DataFrame([*REVIEWS, *long]), LENS)
    for text_id in ("r1", "r2", "r3"):
        correct(study, text_id, "parking", "service")
    return save_with_maps(study, tmp_path_factory.mktemp("reading"))


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "study")


def search(dashboard, words):
    dashboard.page.get_by_role("textbox", name="Search").fill(words)
    dashboard.press("Enter")


def test_keys_undo_and_corrections_keep_the_readers_place_under_a_search(open_tab, folder):
    dashboard = open_tab(route("read", folder))
    page, tools = dashboard.page, dashboard.page.get_by_role("toolbar")

    search(dashboard, "wet")
    main = page.get_by_test_id("stMain")
    assert main.evaluate("main => (main.scrollTop = 500, main.scrollTop)") == 500
    dashboard.press("ArrowRight")
    dashboard.see("id: long2")
    assert main.evaluate("main => main.scrollTop") == 0

    dashboard.press("Control+z")
    expect(tools).to_contain_text(re.compile("Undone in text r3 .Parking took.*filters hide it"))
    dashboard.see("id: long2")
    dashboard.click("Open it")
    dashboard.see("id: r3")
    dashboard.click("Redo")
    assert "Parking" in phrases(al.load(folder), "r3", "service")

    search(dashboard, "parking")
    dashboard.choose("Search within", "service")
    dashboard.press("ArrowLeft")
    dashboard.see("id: r2")
    drag_over(page, "parking")
    dashboard.press("Delete")
    expect(tools).to_contain_text("This text does not pass the search and filters")
    dashboard.see("id: r2")
    dashboard.press("ArrowRight")
    dashboard.see("id: r3")


@contextmanager
def no_connection(page):
    """Streamlit connects again as soon as the server's health check answers."""
    page.route("**/_stcore/health", lambda request: request.abort())
    page.evaluate("socket.close()")
    expect(page.get_by_test_id("stApp")).not_to_have_attribute(
        "data-test-connection-state", "CONNECTED"
    )
    yield
    page.unroute("**/_stcore/health")


def test_a_change_without_a_connection_is_announced_and_then_saved_or_refused(open_tab, folder):
    dashboard = open_tab(route("read", folder))
    page, tools = dashboard.page, dashboard.page.get_by_role("toolbar")
    page.on("dialog", lambda dialog: dialog.accept())
    page.evaluate(_KEEP_SOCKET)
    dashboard.click("All correct")

    with no_connection(page):
        drag_over(page, "parking")
        page.keyboard.press("2")
        expect(tools).to_contain_text("1 change is not saved yet")
        assert "parking" not in phrases(al.load(folder), "r0", "service")
    expect(tools).to_contain_text("Your changes are saved now")
    assert "parking" in phrases(al.load(folder), "r0", "service")

    with no_connection(page):
        page.keyboard.press("Control+z")
        expect(tools).to_contain_text("1 change is not saved yet")
        al.load(folder).confirm("r6")
        page.reload()
    expect(tools.get_by_role("alert")).to_contain_text("That was not saved")
    expect(tools).not_to_contain_text("saved now")
    assert al.load(folder).correction_history[-1] == "text r6 confirmed"
