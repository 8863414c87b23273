import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import aspectlens as al
from aspectlens.corpus import as_corpus
from aspectlens.export.scope import ExportScope
from aspectlens.features.columns import own_name
from aspectlens.features.filters import metadata, splits
from aspectlens.features.history import steps
from aspectlens.features.lens_training.tables import own_labels
from aspectlens.features.lens_training.triplets import encode_labels
from aspectlens.features.matrix import split_columns
from aspectlens.features.overview import results
from aspectlens.study import view_of
from tests.features.overview import diners

LENS = al.Lens.from_keywords({"food": ["pizza"], "service": ["waiter"]})


@pytest.fixture
def shops(marked_study):
    def make(**columns):
        count = len(next(iter(columns.values())))
        texts = ["[food/positive:Good]", "[food/negative:Bad]"] * (count // 2)
        return marked_study(texts, ["food"], ["positive", "negative"], **columns)

    return make


def types(study):
    return study.columns().set_index("column")["type"].to_dict()


def test_numbered_branches_are_each_a_column_and_have_no_trend(shops):
    study = shops(branch=[*range(1, 21)] * 2, pmid=range(9_000, 9_040), age=range(20, 60))

    matrix = study.matrix("branch")

    assert matrix.table()["column"].unique().tolist() == [str(n) for n in range(1, 21)]
    with pytest.raises(al.InputError, match="no order"):
        study.trends("branch")
    assert study.filter(where={"branch": 3}) == study.filter(where={"branch": "3"})
    assert study.filter(where={"branch": 3}) == ["9002", "9022"]
    assert len(study.filter(where={"branch": (2, 4)})) == 6
    assert study.matrix("age").columns.labels[0] == "20 to 24"
    assert split_columns(view_of(study), study.filter()) == ["branch", "age"]


def test_an_identifier_is_a_filter_but_no_split(shops):
    study = shops(pmid=["11", "12"], size=["big", "small"])

    assert len(study.filter(where={"pmid": 12})) == 1
    assert "pmid" not in splits(view_of(study))
    assert split_columns(view_of(study), study.filter()) == ["size"]


def test_a_role_is_offered_under_the_users_name_and_still_answers_to_its_own(shops):
    study = shops(branch=["Quay", "Hill"], user=["ann", "bo"])

    assert list(types(study)) == ["branch", "user"]
    assert {"item", "reviewer"}.isdisjoint(metadata(view_of(study)))
    for role in ("item", "reviewer"):
        own = study.metadata()[own_name(view_of(study), role)]
        assert study.metadata()[role].tolist() == own.tolist()
    assert study.filter(where={"item": "Hill", "reviewer": "bo"}) == ["1"]
    assert study.matrix("item").table().equals(study.matrix("branch").table())


def test_spellings_of_a_branch_are_one_everywhere_but_in_the_table(marked_study):
    random, rows = np.random.default_rng(0), np.arange(300)
    branches = np.array(["Harbour", "Hill", "Park"])[rows % 3]
    dear = random.random(300) < np.where(branches == "Harbour", 0.7, 0.1)
    texts = np.where(dear, "[price/negative:Dear]", "[price/positive:Fair]").tolist()
    typed = [f"{name.lower()} " if row < 90 else name for row, name in enumerate(branches)]
    others = {"rating": 5 - 2 * dear - random.integers(2, size=300), "user": rows % 10}
    clean, messy = (
        marked_study(texts, ["price"], ["positive", "negative"], branch=names, **others)
        for names in (branches, typed)
    )

    assert messy.table["branch"][0].strip() == "harbour"
    assert len(messy.filter(where={"branch": " HARBOUR"})) == 100
    assert "Harbour" in messy.standouts("branch")["value"].tolist()
    assert messy.matrix("branch").table().equals(clean.matrix("branch").table())
    assert messy.standouts("branch").equals(clean.standouts("branch"))
    assert messy.drivers().equals(clean.drivers())
    assert messy.item_ratings().equals(clean.item_ratings())


def test_a_type_applies_at_once_and_is_undone_and_redone(shops):
    study = shops(floor=[2, 5, 9, 9])
    assert study.matrix("floor").columns.places is not None

    study.set_column_type("floor", "category")
    study.set_column_type("floor", "category")

    assert study.matrix("floor").columns.places is None
    assert study.metadata()["floor"].tolist() == ["2", "5", "9", "9"]
    assert steps(view_of(study))["decision"].tolist() == ["“floor” set to category"]
    study.undo_column_type()
    assert types(study) == {"floor": "number"}
    study.redo_column_type()
    assert types(study) == {"floor": "category"}
    study.set_column_type("floor", None)
    assert study.columns()[["type", "guessed"]].to_numpy().tolist() == [["number", True]]


def test_values_that_do_not_fit_are_named_and_count_as_empty(shops):
    study = shops(spend=["12", "lots", "lots", "n/a"])

    with pytest.warns(
        UserWarning, match='2 values in "spend" could not be read as a number: "lots'
    ):
        study.set_column_type("spend", "number")

    assert study.columns().loc[0, ["values", "empty", "unfit"]].tolist() == [1, 3, 2]
    assert study.matrix("spend").columns.labels == ["12", "(none)"]
    assert study.table["spend"][1] == "lots"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("town", "number"), "no imported column 'town'. Choose from place, seen"),
        (("place", "colour"), "category, number, date or identifier"),
        (("place", "number"), 'No value in "place", such as "Quay"'),
        (("seen", "date"), "day or the month first"),
    ],
)
def test_a_type_that_cannot_hold_is_refused(shops, arguments, message):
    study = shops(place=["Quay", "Hill"], seen=["01/02/2024", "03/04/2024"])

    with pytest.raises(al.InputError, match=message):
        study.set_column_type(*arguments)
    assert study.columns()["guessed"].all()


def test_a_type_outlasts_reopening_added_records_and_a_new_analysis(run_here, tmp_path):
    def visits(texts, **columns):
        return pd.DataFrame({"text": texts, **columns})

    folder, texts = tmp_path / "study", ["Good pizza.", "A rude waiter."]
    al.analyze(visits(texts, seen=["01/02/2024", "03/04/2024"], floor=[2, 5]), LENS).save(folder)

    printed = run_here("columns", folder, "--date", "seen", "--day-first", "--category", "floor")
    grown = al.load(folder).add(visits(["Cold soup."], Seen=["05/06/2024"], floor=[7]))
    again = al.analyze(grown, LENS)

    assert "date (set by you)" in printed.stdout and "2024-02-01 to 2024-04-03" in printed.stdout
    assert types(again) == {"seen": "date", "floor": "category"}
    assert again.metadata()["seen"].dt.month.tolist() == [2, 4, 6]
    al.analyze(visits(texts, floor=[2, 5]), LENS).save(folder)
    assert al.load(folder).waiting_decisions()["decision"].tolist() == ["“seen” set to date"]
    assert "“floor” set" in run_here("history", folder, "--undo", "column").stdout


def test_a_stored_overview_follows_the_types(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "FEWEST_TO_KEEP", 10)
    study = al.analyze(diners.DINERS, diners.LENS)
    study.save(tmp_path)
    assert "Branches that stand out" in str(study.overview())

    study.set_column_type("branch", "identifier")

    assert "name no branches" in str(al.load(tmp_path).overview())
    study.set_column_type("rating", "category")
    with pytest.raises(al.InputError, match="type is not number"):
        study.drivers()


def test_a_lens_of_one_trained_aspect_is_split_by_a_column_and_not_by_itself(marked_study):
    study = marked_study(["[rating:awful]", "[rating:superb]"], ["rating"], branch=["Quay", "Hill"])

    (matrix,) = ExportScope.of(study, None, 5).matrices

    assert (matrix.rows.labels, matrix.columns.labels) == (["rating"], ["Hill", "Quay"])
    assert "Aspect by branch" in [one.get_text() for one in study.matplotlib.matrix().findobj(Text)]


def test_training_takes_numbered_branches_for_groups_and_is_offered_no_identifier():
    numbers = {name: [1, 2, 5] * 7 for name in ("stars", "branch", "location")}
    corpus = as_corpus(pd.DataFrame({"text": ["Fine"] * 21, "doi": list("xyz") * 7, **numbers}))

    own = pd.DataFrame(own_labels(corpus, {}))

    assert list(own) == ["rating", "branch", "location"]
    assert encode_labels(own.astype("str"), groups=False).is_scale.tolist() == [True, False, True]
