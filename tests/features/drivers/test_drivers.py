import numpy as np
import pandas as pd
import pytest
import scipy
from matplotlib.text import Text

import aspectlens as al
from aspectlens.cli import drivers as commands
from aspectlens.export import associations
from aspectlens.export.scope import ExportScope
from aspectlens.features.adjustment import Covariates
from aspectlens.features.drivers.plots import Chart, drivers_figure, drivers_plot
from aspectlens.features.drivers.regression import associations as fit
from aspectlens.features.themes.named import NamedThemes
from aspectlens.study import view_of
from tests.figures.legibility import faults

SIZE = 400
NONE = np.full(SIZE, -1)
ASPECTS = ["food", "service", "view", "music", "lights", "parking"]


@pytest.fixture(scope="module")
def reviews():
    """Food costs 2 and service 1. The view only seems to: a bad item has it, as long texts do."""
    random = np.random.default_rng(0)
    item, length = random.integers(2, size=SIZE), random.integers(1, 12, SIZE)
    food, service, music, noise = random.random((4, SIZE))
    said = [food < 0.2, service < 0.3, noise < 0.4 * item + length / 25, *[music < 0.1] * 2]
    said.append(np.arange(SIZE) < 3)
    rating = 9 - 2 * said[0] - said[1] - 2 * item - 0.2 * length + random.normal(0, 0.4, SIZE)
    texts = [
        " ".join(f"[{aspect}/negative:Bad.]" for aspect in np.array(ASPECTS)[own])
        + " And so it went on and on for us." * n
        for own, n in zip(np.transpose(said), length.tolist(), strict=True)
    ]
    rating[-40:] = np.nan
    dates = pd.date_range("2025-01-01", periods=SIZE)
    return pd.DataFrame({"text": texts, "rating": rating.round(1), "item": item, "date": dates})


@pytest.fixture(scope="module")
def study(marked_study, reviews):
    return marked_study(reviews["text"], ASPECTS, ["positive", "negative"], **reviews.iloc[:, 1:])


@pytest.fixture
def themed(study, monkeypatch):
    """The clauses on food are one theme, and those on service a hidden one."""
    opinions = view_of(study).corrected.table("opinions").query("aspect < 2")
    names = {"theme": ["cold", "slow"], "aspect": ASPECTS[:2], "sentiment": "negative"}
    table, clauses = pd.DataFrame(names), opinions.rename(columns={"aspect": "theme"})
    named = NamedThemes(table.assign(hidden=[False, True]), table, pd.concat([clauses] * 2))
    monkeypatch.setattr("aspectlens.features.remarks.named_themes", lambda view: named)
    monkeypatch.setattr("aspectlens.features.themes.keep_themes", lambda store: None)


def test_planted_costs_are_found_with_length_and_item_held_fixed(study, reviews):
    found = study.drivers()

    assert list(found) == ["aspect", "sentiment", "stars", "low", "high", "texts"]
    assert found["aspect"][:3].tolist() == ["food", "service", "view"]
    assert found["stars"][:3].tolist() == pytest.approx([-2, -1, 0], abs=0.15)
    assert found["low"][2] < 0 < found["high"][2]
    by_view = reviews["rating"].groupby(reviews["text"].str.contains("view")).mean()
    assert by_view[True] < by_view[False] - 0.8
    assert found["texts"][0] == len(study.matrix().ids("food", "negative"))


def test_remarks_that_are_rare_or_never_apart_get_no_estimate(study):
    found = study.drivers().set_index("aspect")

    assert found.index[found["stars"].isna()].tolist() == ["music", "lights", "parking"]
    assert found["texts"]["parking"] == 3


def test_the_order_of_the_rows_changes_nothing(marked_study, study, reviews):
    back = reviews[::-1].reset_index(drop=True)

    again = marked_study(back["text"], ASPECTS, ["positive", "negative"], **back.iloc[:, 1:])

    pd.testing.assert_frame_equal(again.drivers(), study.drivers())
    pd.testing.assert_frame_equal(again.trends(), study.trends())


def test_a_reviewer_who_repeats_a_review_adds_no_certainty():
    random = np.random.default_rng(0)
    said, reviewers = np.repeat(random.random(100) < 0.4, 4), np.repeat(np.arange(100), 4)
    ratings = 4 - said + np.repeat(random.normal(size=100), 4)
    found, words = scipy.sparse.csr_array(said[:, None], dtype=float), np.full(SIZE, 20.0)

    alone, clustered = (
        fit(ratings, found, Covariates(words, words, np.arange(SIZE), NONE, who))[:, 0]
        for who in (NONE, reviewers)
    )

    assert alone[0] == pytest.approx(ratings[said].mean() - ratings[~said].mean())
    assert np.ptp(clustered) == pytest.approx(2 * np.ptp(alone), rel=0.1)


def test_without_ratings_or_opinions_the_cause_is_named(marked_study, study):
    with pytest.raises(al.InputError, match="rating column"):
        marked_study(["[food/negative:Bad]"], ["food"], ["negative"]).drivers()
    with pytest.raises(al.InputError, match="keyword lens"):
        marked_study(["[outcome:pain]"], rating=[3]).drivers()
    assert study.drivers(ids=[]).empty
    assert study.drivers(ids=study.filter()[-40:])["stars"].isna().all()
    with pytest.raises(al.InputError, match="Choose more texts"):
        study.matplotlib.drivers(ids=["0"])


@pytest.mark.parametrize("width", ["single", "double"])
def test_a_crowded_chart_keeps_its_labels_apart_and_as_text(width):
    names = [f"$5 <i>and</i> $6 for no. {number}" for number in range(40)]
    stars = np.linspace(-0.5, -0.3, 40)
    table = pd.DataFrame({"aspect": "a", "sentiment": "negative", "theme": names, "stars": stars})
    table = table.assign(low=stars - 0.2, high=stars + 0.2, texts=[900, *range(10, 49)])
    chart = Chart(table, 2_000, 2_000, "stars", ["positive", "negative"], "length")

    figure = drivers_figure(chart, width=width)

    written = [text.get_text() for text in figure.findobj(Text)]
    assert faults(figure) == []
    assert len(set(names) & set(written)) == {"single": 12, "double": 20}[width]
    assert "association" in " ".join(written)
    assert "<i>" not in str(drivers_plot(chart).to_dict())


@pytest.mark.usefixtures("themed")
def test_the_commands_and_the_bundle_give_the_studys_numbers(study, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(commands, "load", lambda folder: study)
    scope, stars = ExportScope.of(study, None, 5), study.drivers()["stars"]

    commands.drivers(tmp_path, out=tmp_path / "drivers.csv")
    commands.trends(tmp_path)
    commands.standouts(tmp_path)

    printed = capsys.readouterr().out
    assert f"{stars[0]:+.2f} points" in printed
    assert "1: view negative, in " in printed
    assert "Too few texts to test: 7." in printed
    for table in (
        pd.read_csv(tmp_path / "drivers.csv"),
        associations.drivers_table(scope, "drivers"),
    ):
        assert table["stars"].tolist() == pytest.approx(stars.tolist(), nan_ok=True, abs=1e-3)
    assert set(associations.standouts(scope)["aspect"]) == {"view"}
    methods = " ".join(associations.methods(scope))
    assert "fixed effects for items" in methods
    assert "associations, not effects" in methods


def test_a_theme_has_its_own_cost_and_trend_and_a_hidden_one_is_still_held_fixed(study, themed):
    found = study.drivers(by_theme=True)

    assert found["theme"].tolist() == ["cold"]
    assert found["stars"][0] == pytest.approx(-2, abs=0.15)
    assert found["high"][0] - found["low"][0] < 0.25
    assert found["texts"][0] == len(study.matrix().ids("food", "negative"))
    by_aspect = study.trends().query("aspect == 'food' and sentiment == 'negative'")
    by_theme = study.trends(by_theme=True)
    assert by_theme[["theme", "z"]].to_numpy().tolist() == [
        ["cold", pytest.approx(*by_aspect["z"])]
    ]
