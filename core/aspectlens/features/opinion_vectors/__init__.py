"""Opinion vectors: a text's features refined by ratings, then adjusted for its reviewer.

After Tay (2019). Ridge regression predicts whether the rating passes each step of the scale.
Every text is scored by a model that was fitted without it, so its own rating cannot leak in.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Rows
from aspectlens._util.errors import InputError
from aspectlens._util.vectors import Vectors, unit_rows
from aspectlens.features.columns import group_names
from aspectlens.features.reviewer_bias import fitted_reviewers, ratings_of
from aspectlens.features.summaries import summarizer_of
from aspectlens.features.summaries.index import SentenceIndex, Weights
from aspectlens.store.view import CorrectedView

_FOLDS = 5
_FEWEST_RATINGS = 20
_MOST_STEPS = 6
_FEWEST_TEXTS = 3  # A word is a feature only if so many texts use it.
_PENALTY = 3.0
_REVIEWER_PENALTY = 9.0
_LENS_WEIGHT = 1.5
_SUBJECT_WEIGHT = 0.15  # A text's subject has this weight, and its sentiment has 1.


class OpinionVectors(NamedTuple):
    """Each record's opinion vector and predicted rating."""

    vectors: Vectors  # (records, d), unit rows
    ratings: Weights  # (records,), as predicted


def _fit(
    index: SentenceIndex, spaces: Vectors, ratings: Weights, reviewers: Rows | None, seed: int
) -> OpinionVectors:
    """Cross-validate on the words and on `spaces`, the lens's vectors, shape (records, spaces, d).

    A missing rating is NaN, and a reviewer with too few reviews is -1.
    """
    from sklearn.linear_model import Ridge

    rated = ~np.isnan(ratings)
    levels = np.unique(ratings[rated])
    if rated.sum() < _FEWEST_RATINGS or len(levels) < 2:
        raise InputError(
            f"Opinion vectors are learnt from at least {_FEWEST_RATINGS} rated texts, not all "
            f"rated alike, and this study has {rated.sum()}. Add more reviews."
        )
    if len(levels) > _MOST_STEPS + 1:
        levels = np.linspace(levels[0], levels[-1], _MOST_STEPS + 1)
    steps = np.diff(levels)
    passed = np.clip((ratings[:, None] - levels[:-1]) / steps, 0, 1)
    features = _features(index, spaces, reviewers)
    folds = np.zeros(len(ratings), dtype=int)
    folds[rated] = np.random.default_rng(seed).permutation(rated.sum()) % _FOLDS
    probabilities = np.zeros(passed.shape)
    for fold in range(_FOLDS):
        held_out, training = folds == fold, (folds != fold) & rated
        model = Ridge(_PENALTY, solver="sparse_cg", tol=1e-3)
        model.fit(features[training], passed[training])
        probabilities[held_out] = model.predict(features[held_out]).reshape(-1, len(steps))
    sentiment = probabilities - probabilities[rated].mean(axis=0)
    sentiment /= max(np.sqrt(sentiment.var(axis=0).sum()), 1e-9)
    subject = _SUBJECT_WEIGHT * unit_rows(spaces.sum(axis=1))
    predicted = levels[0] + probabilities.clip(0, 1) @ steps
    return OpinionVectors(unit_rows(np.hstack([sentiment, subject], dtype=np.float32)), predicted)


def _features(index: SentenceIndex, spaces: Vectors, reviewers: Rows | None) -> Any:
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = index.per_text(np.arange(len(index)), np.ones(len(index)))
    counts = counts[:, counts.sign().sum(axis=0) >= _FEWEST_TEXTS]
    parts = [scipy.sparse.csr_array(_LENS_WEIGHT * spaces[:, -1])]
    if counts.shape[1]:
        parts.append(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    if reviewers is not None:
        known = np.flatnonzero(reviewers >= 0)
        weights = np.full(len(known), np.sqrt(_PENALTY / _REVIEWER_PENALTY))
        shape = len(reviewers), max(reviewers.max() + 1, 1)
        parts.append(scipy.sparse.csr_array((weights, (known, reviewers[known])), shape))
    return scipy.sparse.hstack(parts, format="csr", dtype=np.float32)


def study_opinions(view: CorrectedView, with_reviewer: bool) -> OpinionVectors:
    """The opinion vectors and predicted ratings of a study's records."""

    def compute() -> OpinionVectors:
        reviewers = None
        if with_reviewer:
            known = fitted_reviewers(view).table.dropna(subset="leniency")["reviewer"]
            reviewers = pd.Index(known).get_indexer(pd.Index(group_names(view, "reviewer")))
        spaces = view.annotations.vectors.astype(np.float32)
        return _fit(summarizer_of(view).index, spaces, ratings_of(view), reviewers, view.seed)

    return view.cache.get(("opinion vectors", bool(with_reviewer)), compute)


def predicted_ratings(view: CorrectedView) -> pd.DataFrame:
    table = {
        "id": pd.array(view.ids, dtype="str"),
        "rating": ratings_of(view),
        "from_text": study_opinions(view, False).ratings,
        "with_reviewer": study_opinions(view, True).ratings,
    }
    return pd.DataFrame(table)[view.shown].reset_index(drop=True)
