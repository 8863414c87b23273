"""How harsh or lenient each reviewer is, and ratings corrected for that."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.errors import InputError
from aspectlens.corpus.conversion import NUMBER
from aspectlens.display.prose import counted
from aspectlens.features.columns import find_column, group_names, type_of
from aspectlens.features.reviewer_bias.leniency import (
    HARSH,
    LENIENT,
    Reviewers,
    aspect_scores,
    rate_items,
    rate_reviewers,
)
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView, cached, cached_across_edits


def has_reviewers(view: CorrectedView) -> bool:
    return bool((_reviews(view)["reviewer"] != "").any())


def knows_leniency(view: CorrectedView) -> bool:
    return has_reviewers(view) and bool(fitted_reviewers(view).table["leniency"].notna().any())


def reviewer_table(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    table, _, notes = fitted_reviewers(view)
    if not knows_leniency(view):
        warnings.warn(notes[0], stacklevel=3)
    return table[table["reviewer"].isin(_reviews_in(view, ids)["reviewer"])].reset_index(drop=True)


def item_ratings(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    table, given = fitted_reviewers(view).table, _reviews(view)["rating"]
    return rate_items(_reviews_in(view, ids), table, (given.min(), given.max()))


@cached_across_edits
def ratings_of(view: CorrectedView) -> NDArray[np.float64]:
    """Each record's rating, or NaN if it has none or is not shown."""
    if type_of(view, "rating") != NUMBER:
        return np.full(len(view), np.nan)
    values = find_column(view, "rating").values.to_numpy(dtype=float)
    return np.where(view.shown & np.isfinite(values), values, np.nan)


@cached
def fitted_reviewers(view: CorrectedView) -> Reviewers:
    """Every reviewer's leniency, learnt from the whole study."""
    if not has_reviewers(view):
        raise InputError(
            "No text has both a reviewer and a rating, so leniency cannot be learnt. "
            "Import the file again, and name its reviewer and rating columns."
        )
    reviews = _reviews(view)
    by_aspect = pd.DataFrame(index=reviews.index)
    if view.lens.sentiments:
        opinions = view.annotations.tables["opinions"]
        by_aspect = aspect_scores(opinions, reviews["rating"], view.lens.aspects)
    return rate_reviewers(reviews, by_aspect)


@cached
def reviewer_groups(view: CorrectedView) -> NDArray[np.object_]:
    """For each record, whether its reviewer is harsh, typical or lenient, or "" if it has none."""
    groups = fitted_reviewers(view).table.set_index("reviewer")["group"]
    return group_names(view, "reviewer").map(groups).fillna("").to_numpy(dtype=object)


def about_reviewers(view: CorrectedView) -> list[str]:
    """Sentences on the spread of leniency, and on what could not be estimated."""
    table, spread, notes = fitted_reviewers(view)
    if not knows_leniency(view):
        return notes
    harsh, lenient = ((table["group"] == group).sum() for group in (HARSH, LENIENT))
    return [
        f"Of {counted(len(table), 'reviewer')}, {harsh:,} rate lower than others do on the "
        f"same items, and {lenient:,} higher. Leniency has a standard deviation of {spread:.2f} "
        "rating points.",
        *notes,
    ]


@cached_across_edits
def _reviews(view: CorrectedView) -> pd.DataFrame:
    """The rated texts, indexed by row: reviewer, item, rating."""
    table = pd.DataFrame({role: group_names(view, role) for role in ("reviewer", "item")})
    return table.assign(rating=ratings_of(view)).dropna()


def _reviews_in(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    reviews = _reviews(view)
    return reviews.loc[view.choose(ids)[reviews.index]]
