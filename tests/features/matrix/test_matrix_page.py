import json
from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import aspectlens as al
from aspectlens.store.library import key_of
from pages.shared import work
from tests.paths import ROOT

APP = ROOT / "app.py"


class Screen:
    """A page. AppTest cannot click inside a component, so this stands in for one."""

    def __init__(self, study, folder, page):
        study.save(folder)
        self.folder, self.page, self.html, self.clicks = folder.resolve(), page, {}, {}

    def open(self):
        self.app = AppTest.from_file(APP, default_timeout=60)
        self.app.session_state["folder"] = self.folder
        self.app.switch_page(f"pages/{self.page}.py").run()
        return self

    def mount(self, data, key, **_):
        self.html[key] = data
        return SimpleNamespace(clicked=self.clicks.pop(key, None))

    def click(self, key, action, value):
        self.clicks[key] = action, value
        self.app.run()

    def widget(self, kind, label):
        return next(found for found in getattr(self.app, kind) if found.label == label)

    def kept(self, name):
        return self.app.session_state[f"{name}-{key_of(self.folder)}"]

    @property
    def text(self):
        assert not self.app.exception
        text = " ".join(element.proto.body for element in self.app.get("html"))
        assert "Something went wrong" not in text
        return text


@pytest.fixture
def show(tmp_path, monkeypatch):
    def open_page(study, page="matrix"):
        screen = Screen(study, tmp_path, page)
        monkeypatch.setattr(work, "ensure_maps", lambda folder, study: None)
        # Not `clickable` itself, which a module that is first imported meanwhile would keep.
        monkeypatch.setattr(st.components.v2, "component", lambda *_, **__: screen.mount)
        return screen.open()

    return open_page


def test_a_cell_lists_its_clauses_and_leads_to_its_texts(show, reviews):
    screen = show(reviews)

    screen.click("matrix", "cell", "0 1")

    assert "food · negative: 2 texts" in screen.text
    assert "Burnt toast" in screen.html["cell texts"]
    screen.widget("button", "Read these").click().run()
    assert screen.kept("passing") == ["1", "3"]
    assert "<h1>Read</h1>" in screen.text


def test_the_matrix_and_its_open_cell_follow_the_search(show, reviews):
    screen = show(reviews)
    screen.click("matrix", "cell", "0 1")

    screen.widget("text_input", "Search").set_value("toast").run()

    assert "food · negative: 1 text" in screen.text
    assert screen.html["matrix"].count('data-action="cell"') == 1


def test_only_an_ordered_column_has_a_trend(show, reviews):
    screen = show(reviews)

    screen.widget("selectbox", "Split by").select("branch").run()
    assert "Quay" in screen.html["matrix"]
    assert "trends" not in screen.html

    screen.widget("selectbox", "Split by").select("date").run()
    screen.widget("selectbox", "Period").select("month").run()
    assert "2025-07" in screen.html["matrix"]
    assert "too few texts" in screen.html["trends"]


def test_a_lens_without_sentiment_shows_none(show, marked_study):
    screen = show(marked_study(["[food:soup]", "rain"], ["food"], [], branch=["Quay", "Hill"]))
    screen.click("matrix", "cell", "0 1")

    assert "food · Quay: 1 text" in screen.text
    assert "share that mention each aspect" in screen.text
    assert "neutral" not in screen.html["matrix"]


def test_a_lens_trained_on_one_rating_offers_no_gap_map(show, marked_study):
    study = marked_study(["[rating:awful]", "[rating:superb]"], ["rating"], branch=["Quay", "Hill"])

    screen = show(study)

    assert "Rows" not in [box.label for box in screen.app.selectbox]
    assert "aspect by branch" in screen.html["matrix"]


def test_rows_are_merged_for_good_and_unmerged(show, trials):
    screen = show(trials)

    screen.click("matrix", "row", "yoga")
    screen.widget("multiselect", "Groups").select("tai chi").run()
    assert "tai chi (1)" in screen.text
    screen.widget("text_input", "Name").set_value("exercise")
    screen.widget("button", "Merge").click().run()

    assert "exercise" in screen.html["matrix"]
    assert al.load(screen.folder).gap_map().rows.labels == ["aspirin", "exercise"]
    screen.open().widget("button", "Undo").click().run()
    assert "exercise" not in screen.html["matrix"]
    assert al.load(screen.folder).group_edits == []


def test_a_column_shows_its_terms_and_refuses_an_empty_name(show, trials):
    screen = show(trials)

    screen.click("matrix", "column", "pain")
    assert "knee pain (1)" in screen.text
    screen.widget("text_input", "Name").set_value("")
    screen.widget("button", "Rename").click().run()

    assert "name needs" in screen.text


def test_a_missing_aspect_is_named(show, marked_study):
    assert "no outcome to show" in show(marked_study(["[intervention:yoga]"])).text


@pytest.mark.parametrize(
    ("sentiment", "shown"), [("positive", "1 of 5 texts"), ("negative", "None of these texts")]
)
def test_a_joint_term_leads_to_the_texts_of_its_sentiment(show, reviews, sentiment, shown):
    screen = show(reviews, "words")
    screen.widget("segmented_control", "View").set_value("Praise and blame").run()

    screen.click("joint terms", "term", json.dumps([sentiment, "food", "pizza"]))

    assert shown in screen.text
