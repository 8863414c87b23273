"""Each theme's texts, counted by period."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aspectlens.features.filters import facet
from aspectlens.features.matrix.counts import split
from aspectlens.features.themes import theme_rows
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView


class ThemePeriods(NamedTuple):
    """A period without texts has its place too."""

    counts: pd.DataFrame  # a row for each theme's name, and a column for each period
    totals: pd.Series  # all the texts of each period


def themes_by_period(view: CorrectedView, by: str, ids: Ids) -> ThemePeriods:
    values = facet(view, by)
    chosen = view.choose(ids) & values.notna().to_numpy()
    periods, positions = split(values[chosen])
    period_of = np.zeros(len(chosen), dtype=np.intp)
    period_of[chosen] = positions
    said = theme_rows(view, view.ids[chosen]).drop_duplicates(["theme", "row"])
    numbers, names = pd.factorize(said["theme"])
    counts = np.zeros((len(names), len(periods.labels)), dtype=int)
    np.add.at(counts, (numbers, period_of[said["row"]]), 1)
    return ThemePeriods(
        pd.DataFrame(counts, names, periods.labels), pd.Series(periods.texts, periods.labels)
    )
