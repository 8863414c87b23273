import numpy as np
import pandas as pd
import pytest
import scipy

import aspectlens as al
from aspectlens.features.adjustment import Covariates, covariates
from aspectlens.features.adjustment.controls import Controls, holm
from aspectlens.features.adjustment.differences import differences
from aspectlens.features.adjustment.timeline import Timeline
from aspectlens.features.adjustment.trend import Series
from aspectlens.features.trends import early_and_late_texts, group_columns
from aspectlens.study import view_of

MONTHS = np.repeat(np.arange(12), 50)
ALONG = MONTHS / 11
DATES = [f"2025-{month + 1:02}-15" for month in MONTHS]
NONE = np.full(len(MONTHS), -1)


def chance(rates, seed=0):
    return np.random.default_rng(seed).random(len(MONTHS)) < rates


def verdicts(*found, sentences=5, items=NONE, reviewers=NONE):
    sentences = np.zeros(len(MONTHS)) + sentences
    words = np.random.default_rng(1).poisson(12 * sentences).astype(float)
    columns = np.column_stack(found).astype(float)
    texts = Covariates(words, sentences, items, NONE, reviewers)
    return Series(Timeline(pd.Series(MONTHS), texts), scipy.sparse.csr_array(columns)).verdicts


@pytest.fixture(scope="module")
def shop(marked_study):
    """Texts shrink from 13 sentences to 2. Hum keeps its rate a sentence, and the price's rises."""
    lengths = np.clip(13 - MONTHS + np.random.default_rng(2).integers(-2, 3, len(MONTHS)), 1, None)
    hum, dear = chance(1 - np.exp(-0.08 * lengths)), chance(0.03 + 0.4 * ALONG, 3)
    texts = [
        "[sound/negative:It hums.] " * a + "[price/negative:Too dear.] " * b + "We had it. " * n
        for a, b, n in zip(hum.tolist(), dear.tolist(), lengths.tolist(), strict=True)
    ]
    return marked_study(texts, ["sound", "price"], ["positive", "negative"], date=DATES)


def test_shorter_reviews_explain_a_fall_but_not_a_rise(shop):
    _, sound, unsaid, price = shop.trends().to_dict("records")

    assert sound["raw_z"] < -5
    assert (sound["verdict"], sound["cause"]) == ("no clear trend", "length")
    assert "allowing for length. Texts went from 3" in sound["explanation"]
    assert (price["verdict"], price["cause"], unsaid["verdict"]) == ("rises", "", "too few texts")


@pytest.mark.parametrize("period", ["month", "quarter"])
def test_the_matrix_gives_the_same_verdicts_whatever_its_period(shop, period):
    ids = shop.filter()[::2]

    found = shop.matrix("date", period=period, ids=ids).trends()

    assert list(found)[:5] == ["row", "sentiment", "z", "p", "verdict"]
    expected = shop.trends(ids=ids).rename(columns={"aspect": "row"})
    pd.testing.assert_frame_equal(found, expected, check_like=True)


def test_early_and_late_are_plain_shares_of_named_texts(shop):
    early, late = early_and_late_texts(view_of(shop), None)

    assert (early.label, late.label) == ("2025-01-15 to 2025-04-15", "2025-09-15 to 2025-12-15")
    dear = shop.table["text"].str.contains("dear")
    shares = shop.trends().iloc[3][["early", "late"]].tolist()
    assert shares == pytest.approx([dear[early.chosen].mean(), dear[late.chosen].mean()])


def test_a_steady_complaint_does_not_rise_because_reviews_shrink():
    found = verdicts(chance(0.3), sentences=13 - MONTHS + chance(0.5, 4))

    assert found["verdict"][0] == "no clear trend"


def test_a_complaint_is_not_explained_away_by_its_own_sentence():
    complains = chance(0.05 + 0.25 * ALONG)

    assert verdicts(complains, sentences=5 + complains)["verdict"][0] == "rises"


def test_the_mix_of_items_neither_makes_a_trend_nor_hides_one():
    is_new = chance(0.1 + 0.8 * ALONG, 5)
    by_item, hidden = chance(0.1 + 0.4 * is_new), chance(0.5 - 0.45 * is_new + 0.36 * ALONG, 6)

    made, masked = verdicts(by_item, hidden, items=is_new.astype(int)).to_dict("records")

    assert (made["verdict"], made["cause"]) == ("no clear trend", "mix")
    assert (masked["verdict"], abs(masked["raw_z"]) < 2) == ("rises", True)
    assert "within items" in masked["explanation"]


def test_items_with_one_review_each_leave_a_trend_standing():
    found = verdicts(chance(0.05 + 0.25 * ALONG), items=np.arange(len(MONTHS)))

    assert found["verdict"][0] == "rises"


def test_one_reviewer_makes_neither_a_trend_nor_a_surge():
    is_angry = (MONTHS == 11) & chance(0.7, 7)
    complains = is_angry | chance(0.05)

    by_many, by_one = (verdicts(complains, reviewers=r).iloc[0] for r in (NONE, is_angry - 1))

    assert by_many[["verdict", "flag"]].tolist() == ["rises", "new"]
    assert by_one[["verdict", "flag", "cause"]].tolist() == ["no clear trend", "", "reviewers"]


def test_chance_among_many_tests_is_named_as_such():
    found = verdicts(*(chance(0.2, seed) for seed in range(100)))

    assert set(found["verdict"]) == {"no clear trend"}
    assert set(found["flag"]) == {""}
    lucky = found[found["raw_z"].abs() > 2]
    assert set(lucky["cause"]) == {"number of tests"}
    assert "100 shares tested" in lucky["explanation"].iloc[0]


def test_a_rare_theme_is_flagged_when_it_is_new_or_surges():
    every = np.arange(len(MONTHS))
    new, surging = every >= 592, (every % 10 == 0) | ((MONTHS == 11) & (every % 2 == 0))

    found = verdicts(new, surging, every % 10 == 0)

    assert found["flag"].tolist() == ["new", "surging", ""]
    assert "New: 8 of 50 texts from 11 on, against 0 of 550 before." in found["explanation"][0]


def test_sparse_sums_equal_those_of_the_residuals_written_out():
    random = np.random.default_rng(0)
    strata, clusters = random.integers(4, size=40), random.integers(9, size=40)
    terms, weights, found = random.random((40, 2)), random.random(40), random.random((40, 3)) < 0.3
    design = np.column_stack([np.eye(4)[strata], terms])
    left = found - design @ np.linalg.lstsq(design, found)[0]
    sums = np.eye(9)[clusters].T @ (left * weights[:, None])

    controls, columns = Controls(strata, terms, terms), scipy.sparse.csr_array(found, dtype=float)

    assert controls.products(columns) == pytest.approx(left.T @ left)
    assert controls.squares(columns, weights) == pytest.approx(weights @ left**2)
    assert controls.clustered(columns, weights, clusters) == pytest.approx(sums.T @ sums)


def test_holm_counts_only_the_tests_that_were_made():
    adjusted = holm([0.04, np.nan, 0.01, 0.03])

    assert adjusted == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def test_a_branch_stands_out_by_its_complaints_but_not_by_its_long_reviews(marked_study):
    branches = np.tile(["Quay", "Hill", "Mill", "Park", "Lock", "Dock"], 100)
    lengths = np.random.default_rng(1).integers(1, 9, 600) + 6 * (branches == "Hill")
    slow, cold = chance(0.1 + 0.3 * (branches == "Quay")), chance(lengths / 20, 8)
    texts = [
        "[service/negative:Slow.] " * a + "[food/negative:Cold.] " * b + "We had it. " * n
        for a, b, n in zip(slow.tolist(), cold.tolist(), lengths.tolist(), strict=True)
    ]
    study = marked_study(texts, ["food", "service"], ["negative"], branch=branches)

    (found,) = study.standouts("branch").to_dict("records")

    assert cold[branches == "Hill"].mean() > 2 * cold[branches != "Hill"].mean()
    assert (found["value"], found["aspect"], found["of"]) == ("Quay", "service", 100)
    assert found["texts"] == len(study.matrix("branch").ids("service", "Quay", "negative"))
    assert found["rest"] == pytest.approx(slow[branches != "Quay"].mean())
    assert group_columns(view_of(study)) == ["branch"]


def test_one_reviewer_does_not_make_a_branch_stand_out():
    branches = np.arange(600) % 6
    is_angry = (branches == 0) & chance(0.4)
    found = scipy.sparse.csr_array((is_angry | chance(0.05, 1))[:, None], dtype=float)
    words = np.full(600, 20.0)

    by_many, by_one = (
        differences(branches, found, Covariates(words, words, NONE, NONE, reviewers))
        for reviewers in (NONE, is_angry - 1)
    )

    assert (by_many["group"][0], 0 in by_one["group"].tolist()) == (0, False)


def test_a_length_that_tells_the_month_exactly_makes_no_trend():
    """Sentences are miscounted, so the months still tell something of how much a text says."""
    true = 13 - MONTHS
    counted = np.maximum(np.round(true * np.random.default_rng(9).lognormal(0, 0.25, 600)), 1)

    found = verdicts(*(chance(1 - np.exp(-0.15 * true), n) for n in range(10)), sentences=counted)

    assert set(found["cause"]) == {"length"}


def test_branches_are_held_beside_items_and_a_shared_name_is_no_reviewer(marked_study):
    names = ["Amazon Customer", "Anonymous", "Ann", "Ann"]
    study = marked_study(["One. Two!"] * 4, product=[*"aabb"], store=[*"xyxy"], reviewer=names)

    found = covariates(view_of(study))

    assert (found.items.tolist(), found.branches.tolist()) == ([0, 0, 1, 1], [0, 1, 0, 1])
    assert found.reviewers.tolist() == [-1, -1, 0, 0]
    assert group_columns(view_of(study)) == ["store", "product"]


def test_too_little_gives_a_message_or_no_verdict(shop, marked_study):
    assert set(shop.trends(ids=[])["verdict"]) == {"too few texts"}
    assert set(shop.trends(ids=shop.filter()[:50])["verdict"]) == {"too few texts"}
    assert shop.standouts("date", ids=[]).empty
    undated = marked_study(["[outcome:pain]"] * 2, town=["a", "b"])
    for by, message in ((None, "no dates"), ("town", "no order"), ("when", "no column")):
        with pytest.raises(al.InputError, match=message):
            undated.trends(by)
