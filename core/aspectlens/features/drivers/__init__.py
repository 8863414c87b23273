"""The change in rating that goes with each complaint and each praise. It is an association."""

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.errors import InputError
from aspectlens.corpus.conversion import NUMBER
from aspectlens.features.adjustment import covariates
from aspectlens.features.columns import type_of
from aspectlens.features.drivers.regression import associations
from aspectlens.features.remarks import remarks
from aspectlens.features.reviewer_bias import ratings_of
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView


def why_no_drivers(view: CorrectedView) -> str:
    """What the study lacks and what to do about it, or "" if it has drivers."""
    if not (view.lens.has_opinions and view.lens.sentiments):
        return (
            f"The {view.lens.name} lens finds no praise or complaints to set against ratings. "
            "Analyse the texts with a keyword lens that has sentiments."
        )
    if type_of(view, "rating") not in (None, NUMBER):
        return (
            "The ratings' type is not number, so remarks cannot be set against them. "
            "Change it on the Columns page, or with `aspectlens columns`."
        )
    if np.isnan(ratings_of(view)).all():
        return (
            "These texts have no ratings to set their remarks against. "
            "Import the file again, and name its rating column."
        )
    return ""


def rating_unit(view: CorrectedView) -> str:
    """The word for the ratings' unit: "stars" on a scale up to five, and otherwise "points"."""
    ratings = ratings_of(view)
    return "points" if ((ratings < 0) | (ratings > 5)).any() else "stars"


def drivers(view: CorrectedView, ids: Ids, by_theme: bool = False) -> pd.DataFrame:
    if reason := why_no_drivers(view):
        raise InputError(reason)
    chosen, said, ratings = view.choose(ids), remarks(view, by_theme), ratings_of(view)

    def compute() -> pd.DataFrame:
        rated, count = chosen & ~np.isnan(ratings), len(said.names)
        found = scipy.sparse.hstack([said.found, said.others], format="csr")[rated]
        stars, low, high = associations(ratings[rated], found, covariates(view).take(rated))
        table = said.names.assign(stars=stars[:count], low=low[:count], high=high[:count])
        table["texts"] = (chosen @ said.found).astype(np.int64)
        return table[table["texts"] > 0].sort_values(
            "stars", key=lambda stars: stars.round(9), kind="stable", ignore_index=True
        )

    source = [said, chosen.tobytes()]
    return view.cache.get(("drivers", by_theme), compute, source=source).copy()
