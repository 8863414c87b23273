"""The filter as a value: its address, its words and its selections."""

from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

import aspectlens as al
from aspectlens.features.words import texts_with_word
from aspectlens.figures.map_data import map_data
from aspectlens.store import library
from aspectlens.study import view_of
from pages.shared import selections
from pages.shared.lasso import lassoed
from pages.shared.selections import Selection
from pages.shared.text_filter import Column, TextFilter, from_address

CELL = Selection(frozenset(map(str, range(50_000))), "a cell", ("search for “soup”",))


def test_every_part_comes_back_from_a_short_address(tmp_path):
    columns = (
        Column("branch", ("A & B", "Café")),
        Column("date", bounds=(date(2025, 1, 1), date(2025, 6, 30))),
        Column("rating", bounds=(1, 2.5)),
        Column("item"),
    )
    whole = TextFilter('"cold soup"', "food", columns, "cause", "service", (CELL,))
    selections.save(tmp_path, CELL)

    assert from_address(whole.to_address(), tmp_path) == (whole, [])
    assert len(whole.to_address()["selection"]) == 12
    assert TextFilter().to_address() == {}


@pytest.mark.parametrize(
    "part",
    [
        {"where": "{"},
        {"where": "[1]"},
        {"where": '{"a":{"from":1,"to":"x"}}'},
        {"where": '{"a":{"from":1,"to":NaN}}'},
        {"selection": "0123456789ab"},
        {"selection": "not a token"},
    ],
)
def test_a_broken_part_of_an_address_is_reported_and_the_rest_holds(part, tmp_path):
    found, problems = from_address({"search": "soup", **part}, tmp_path)

    assert found == TextFilter("soup")
    assert len(problems) == 1


def test_a_damaged_selection_is_not_loaded(tmp_path):
    selections.save(tmp_path, CELL)
    (library.selections_folder(tmp_path) / f"{CELL.token}.json").write_bytes(b'[["1"],"",[],null]')

    assert selections.load(tmp_path, CELL.token) is None


def test_a_selection_names_the_removed_search_that_narrowed_it():
    parts = TextFilter("soup", selections=(CELL,)).parts()

    assert list(parts) == ["search for “soup”", "selected: a cell"]
    assert list(parts["search for “soup”"].parts()) == [
        "selected: a cell (among texts with search for “soup”)"
    ]
    assert parts["selected: a cell"] == TextFilter("soup")


def test_a_removed_search_is_named_once_however_many_selections_followed_it():
    first = TextFilter("soup", selections=(CELL,))
    word = Selection(frozenset("1"), "a word", first.conditions())

    parts = TextFilter(selections=(CELL, word)).parts()

    cell = "selected: a cell (among texts with search for “soup”)"
    assert list(parts) == [cell, "selected: a word"]
    assert list(parts[cell].parts()) == [
        "selected: a word (among texts with search for “soup”; selected: a cell)"
    ]


def test_parts_that_the_study_lacks_are_dropped(reviews):
    station = Column("branch", ("Station",))
    columns = (Column("gone", ("x",)), station, Column("date", bounds=(1, 2)))

    fitted = TextFilter("soup", "dose", columns, "whim", "food").fitted_to(al.load(reviews))

    assert fitted == TextFilter("soup", columns=(station,))


def test_each_top_word_opens_as_many_texts_as_its_row_says(reviews):
    study = al.load(reviews)
    ids = study.filter("was")

    for aspect, word, _, texts in study.top_words(ids=ids).to_numpy():
        found = texts_with_word(view_of(study), aspect, word, ids)
        assert len(found) == texts
        assert set(found) <= set(study.filter(f'"{word}"', ids=ids))


def test_a_lasso_on_a_sampled_map_takes_undrawn_points_of_visible_categories_only(reviews):
    points = pd.DataFrame(
        {"id": list("abcde"), "x": [1, 1, 1, 1, 9], "y": 1, "value": list("SSHHS")}
    )
    data = replace(map_data(al.load(reviews), "food", color_by="branch"), points=points)
    event = {"lasso": [], "box": [{"x": [0, 2], "y": [0, 2]}], "points": [{"customdata": "a"}]}

    assert lassoed(data, ["a", "c"], event) == ["a", "b"]
