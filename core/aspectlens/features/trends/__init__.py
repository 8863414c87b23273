"""What has really changed over time, and which branches or items really differ from the rest."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens._util.errors import InputError
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import DATE
from aspectlens.corpus.values import as_text
from aspectlens.features.adjustment import covariates, group_columns
from aspectlens.features.adjustment.differences import differences
from aspectlens.features.adjustment.timeline import Timeline, written
from aspectlens.features.adjustment.trend import Series
from aspectlens.features.columns import imported_columns
from aspectlens.features.filters import facet, is_ordered
from aspectlens.features.remarks import remarks
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

__all__ = ["Part", "early_and_late_texts", "group_columns", "standouts", "time_column", "trends"]


@dataclass(frozen=True)
class Part:
    """The early or the late texts."""

    chosen: Mask  # of all records
    label: str  # such as "2025-01-03 to 2025-04-28"


def time_column(view: CorrectedView) -> str | None:
    """The column that trends follow unless another is named: the date, or else the year."""
    found = imported_columns(view)
    dates = [one for one in found.values() if one.type == DATE]
    # A citation's year says more than a date that was only guessed, such as "Date added".
    sure = [one.name for one in dates if not one.is_guess or view.table[one.name].dtype.kind == "M"]
    named = ("date", *sure, "year", *(one.name for one in dates))
    return next((name for name in named if name in found and is_ordered(found[name].values)), None)


def trends(
    view: CorrectedView, ids: Ids, by: str | None = None, by_theme: bool = False
) -> pd.DataFrame:
    (chosen, timeline), said = _in_order(view, ids, by), remarks(view, by_theme)

    def compute() -> pd.DataFrame:
        return pd.concat([said.names, Series(timeline, said.found[chosen]).verdicts], axis=1)

    return view.cache.get(("trends", by_theme), compute, source=[said, timeline]).copy()


def standouts(view: CorrectedView, column: str, ids: Ids, by_theme: bool = False) -> pd.DataFrame:
    values, said = facet(view, column), remarks(view, by_theme)
    chosen = view.choose(ids) & (values.notna() & (values != NO_VALUE)).to_numpy()
    groups, names = pd.factorize(values[chosen], sort=True)

    def compute() -> pd.DataFrame:
        found = differences(groups, said.found[chosen], covariates(view).take(chosen))
        labels = pd.Series([as_text(name) for name in names[found["group"]]], dtype="str")
        named = said.names.iloc[found["remark"]].reset_index(drop=True)
        return pd.concat(
            [labels.rename("value"), named, found.drop(columns=["group", "remark"])], axis=1
        )

    source = [said, column, chosen.tobytes(), groups.tobytes(), *names]
    return view.cache.get(("standouts", by_theme), compute, source=source).copy()


def early_and_late_texts(view: CorrectedView, ids: Ids, by: str | None = None) -> list[Part]:
    """The two sets of texts that the `early` and `late` of `trends` are plain shares of."""
    chosen, timeline = _in_order(view, ids, by)
    parts = []
    for part in timeline.early_and_late:
        own = np.zeros(len(chosen), dtype=bool)
        own[chosen] = part
        ends = timeline.values[part].agg(["min", "max"]).dropna()
        parts.append(Part(own, " to ".join(dict.fromkeys(map(written, ends)))))
    return parts


def _in_order(view: CorrectedView, ids: Ids, by: str | None) -> tuple[Mask, Timeline]:
    """The chosen texts that have a value in the column, and their order."""
    if (by := by or time_column(view)) is None:
        raise InputError(
            "These texts have no dates, so nothing can rise or fall. "
            "Set the type of their date column, on the Columns page or with `aspectlens columns`."
        )
    if not is_ordered(values := facet(view, by)):
        raise InputError(
            f"The values of {by} have no order, so they have no trend. Name a date or a number, "
            "or change this column's type."
        )
    chosen = view.choose(ids) & values.notna().to_numpy()
    own, texts = values[chosen], covariates(view, by)
    source = [by, chosen.tobytes(), own.to_numpy().tobytes()]
    timeline = partial(Timeline, own, texts.take(chosen))
    return chosen, view.records.cache.get("timeline", timeline, source=source)
