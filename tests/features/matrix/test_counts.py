import numpy as np
import pandas as pd
import pytest
from scipy import stats

import aspectlens as al
from aspectlens.features.matrix.counts import split, wilson


@pytest.mark.parametrize(("count", "total"), [(0, 10), (1, 1), (5, 10), (81, 263)])
def test_intervals_agree_with_scipy(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")

    assert wilson(count, total) == pytest.approx((count / total, *expected), abs=1e-6)


def test_no_texts_give_no_share():
    assert np.isnan(wilson([0], [0])).all()


def test_a_text_counts_once_for_each_sentiment_that_it_holds(reviews):
    matrix = reviews.matrix()

    assert matrix.columns.labels == ["positive", "negative", "neutral"]
    assert matrix.counts.tolist() == [[2, 2, 1], [1, 1, 0]]
    assert matrix.totals[:, 0].tolist() == [4, 2]
    assert matrix.ids("food", "negative") == ["1", "3"]
    assert matrix.ids("food", "neutral") == ["2"]


def test_shares_by_metadata_are_of_the_texts_that_mention_the_aspect(reviews):
    table = reviews.matrix("branch").table().set_index(["row", "sentiment", "column"]).sort_index()

    assert table.loc["food", "positive", "Quay"][["texts", "of", "share"]].tolist() == [2, 2, 1]
    assert table.loc["service", "negative", "Hill"][["texts", "of"]].tolist() == [0, 1]
    assert np.isnan(table.loc["food", "positive", "(none)"]["share"])


def test_mentions_are_of_all_texts_in_the_column(reviews):
    matrix = reviews.matrix("date", period="quarter", sentiments=False)

    assert matrix.columns.labels == ["2025 Q1", "2025 Q2", "2025 Q3"]
    assert matrix.counts.tolist() == [[3, 0, 1], [2, 0, 0]]
    assert matrix.totals[0].tolist() == [3, 0, 2]


def test_a_matrix_counts_only_the_chosen_texts(reviews):
    assert reviews.matrix(ids=["0", "4"]).counts.tolist() == [[1, 0, 0], [0, 1, 0]]
    assert reviews.matrix("branch", ids=["3"]).columns.labels == ["Hill"]
    assert reviews.matrix("date", ids=[]).table().empty


def test_sentiments_may_have_any_names_neutral_included(marked_study):
    texts = ["[a/joy:x]", "[a/neutral:x]", "[a:x]", "[a/fear:x]"]

    matrix = marked_study(texts, ["a"], ["joy", "neutral", "fear"]).matrix()

    assert (matrix.columns.labels, matrix.counts.tolist()) == (
        ["joy", "neutral", "fear"],
        [[1, 2, 1]],
    )


def test_trends_are_told_in_words(marked_study):
    praised = [rank < count for count in (2, 10, 18) for rank in range(20)]
    texts = [
        f"[a/{'up' if up else 'down'}:x] [b/{'up' if n % 2 else 'down'}:y]"
        for n, up in enumerate(praised)
    ]
    texts[0] += " [c/up:z]"
    study = marked_study(texts, ["a", "b", "c"], ["up", "down"], visit=np.repeat([1, 2, 3], 20))

    verdicts = study.matrix("visit").trends()["verdict"].tolist()

    assert verdicts == ["rises", "falls", *["no clear trend"] * 2, *["too few texts"] * 2]


def test_empty_months_keep_their_columns_and_missing_dates_stand_apart():
    dates = pd.Series(pd.to_datetime(["2025-04-02", None, "2024-12-31", "2025-01-01"]))

    side, positions = split(dates, "month")

    assert side.labels == ["2024-12", "2025-01", "2025-02", "2025-03", "2025-04", "(none)"]
    assert positions.tolist() == [4, 5, 0, 1]
    assert np.diff(side.places) == pytest.approx([1, 1, 1, 1, np.nan], nan_ok=True)


def test_a_long_gap_is_one_empty_column():
    side, _ = split(pd.Series([1970.0, 2023, 2025], name="year"))

    assert side.labels == ["1970", "1971 to 2022", "2023", "2024", "2025"]
    assert side.texts.tolist() == [1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("days", "step", "first"), [(365, 1, "2001-01"), (365, 3, "2001 Q1"), (3650, 1, "2001")]
)
def test_the_period_suits_the_number_of_texts(days, step, first):
    dates = pd.Series(pd.date_range("2001-01-01", periods=days)[::step])

    assert split(dates)[0].labels[0] == first


def test_very_many_periods_gather_the_earliest():
    side, _ = split(pd.Series(pd.date_range("2000-01-01", periods=72, freq="MS")), "month")

    assert (len(side.labels), side.labels[0], side.texts[0]) == (60, "to 2001-01", 13)


def test_many_numbers_fall_into_bins_of_equal_counts():
    side, _ = split(pd.Series(np.arange(1.0, 41)))

    assert side.labels[:2] == ["1 to 5", "6 to 10"]
    assert side.texts.tolist() == [5] * 8


def test_numbered_categories_stand_in_order_but_have_no_trend():
    side, _ = split(pd.Series(["10", "9", "2"]))

    assert (side.labels, side.places) == (["2", "9", "10"], None)


def test_every_category_has_its_own_column():
    side, positions = split(pd.Series(["z", "z", *"abcdefghijklmnopqrs"]))

    assert side.labels == [*"abcdefghijklmnopqrs", "z"]
    assert np.bincount(positions).tolist() == [*[1] * 19, 2]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda study: study.matrix("town"), "no column 'town'"),
        (lambda study: study.matrix("date", period="week"), "month, quarter, year"),
        (lambda study: study.matrix("branch").trends(), "no order"),
        (lambda study: study.matrix().ids("food", "sad"), "no cell"),
        (lambda study: study.gap_map("food", "price"), "no aspect 'price'"),
        (lambda study: study.gap_map(n=0), "whole number"),
    ],
)
def test_a_wrong_request_names_its_cause(reviews, ask, message):
    with pytest.raises(al.InputError, match=message):
        ask(reviews)
