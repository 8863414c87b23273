"""Count texts in the cells of a table, with intervals for their shares and a test for trend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from aspectlens._util.errors import InputError
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import in_natural_order
from aspectlens.display.coverage import Coverage
from aspectlens.features.adjustment.trend import Series
from aspectlens.features.filters import is_ordered

PERIODS = {"month": "M", "quarter": "Q", "year": "Y"}
MOST_VALUES = 15

_Z = 1.959964  # for 95%
_BINS = 8
_CEILINGS = (0.1, 0.2, 0.4, 0.6, 1.0)
# The texts that a column needs before its shares, and then their intervals, set the scale.
_ENOUGH_TEXTS, _NARROW_INTERVAL = 5, 25
_MOST_PERIODS = 60
_READABLE_PERIODS, _TEXTS_PER_PERIOD = 18, 25
_LONGEST_GAP = 6  # More empty periods in a row share one column.

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Side:
    """The rows or the columns of a matrix."""

    name: str
    labels: list[str]
    texts: Integers  # how many each label has in all
    sentiments: list[str]  # one for each label, "" where it counts any
    places: Floats | None = None  # along an ordered side; NaN for a label outside the order


@dataclass(frozen=True)
class Matrix:
    """Counts of texts. Get one from `Study.matrix` or `Study.gap_map`."""

    kind: Literal["sentiments", "metadata", "gaps"]
    rows: Side
    columns: Side
    members: pd.DataFrame  # row, column, id: each text once in each cell that counts it
    totals: Integers  # (rows, columns): the texts that a cell's count is a share of
    note: str  # what the numbers mean
    ceiling: float = 1.0  # the share at which shades end
    _series: Series | None = None  # the texts behind ordered columns
    coverage: Coverage | None = None  # of the ids that were asked for, for figures to state

    def __repr__(self) -> str:
        return f"<Matrix of {self.rows.name} by {self.columns.name}>"

    @cached_property
    def counts(self) -> Integers:
        height, width = self.totals.shape
        cells = (self.members["row"] * width + self.members["column"]).to_numpy(dtype=np.int64)
        return np.bincount(cells, minlength=height * width).reshape(height, width)

    @cached_property
    def shares(self) -> tuple[Floats, Floats, Floats]:
        """Each cell's share, and the low and high ends of its interval."""
        return wilson(self.counts, self.totals)

    def sentiment(self, row: int, column: int) -> str:
        return self.rows.sentiments[row] or self.columns.sentiments[column]

    def ids(self, row: str, column: str, sentiment: str = "") -> list[str]:
        """The texts in a cell, in file order. Name the sentiment where rows are split by it."""
        rows = list(zip(self.rows.labels, self.rows.sentiments, strict=True))
        if (row, sentiment) not in rows or column not in self.columns.labels:
            raise InputError(
                f"The matrix has no cell for {row!r}, {column!r} and the sentiment {sentiment!r}. "
                "Its table() lists the cells."
            )
        inside = self.members["row"] == rows.index((row, sentiment))
        inside &= self.members["column"] == self.columns.labels.index(column)
        return self.members.loc[inside, "id"].tolist()

    def table(self) -> pd.DataFrame:
        """A row for each cell: row, column, texts.

        Every matrix but a gap map adds the columns of, share, low and high, and sentiment if it has
        any.
        """
        rows, columns = np.indices(self.totals.shape).reshape(2, -1)
        table = pd.DataFrame(
            {
                "row": pd.array(self.rows.labels, dtype="str")[rows],
                "column": pd.array(self.columns.labels, dtype="str")[columns],
                "texts": self.counts.ravel(),
            }
        )
        if self.kind == "gaps":
            return table
        if any(sentiments := list(map(self.sentiment, rows, columns))):
            table.insert(2, "sentiment", sentiments)
        share, low, high = (values.ravel() for values in self.shares)
        return table.assign(of=self.totals.ravel(), share=share, low=low, high=high)

    def trends(self) -> pd.DataFrame:
        """Whether the share of all texts that each row counts rises or falls along the columns.

        The columns are row, sentiment, z, p and verdict, and then the others of `Study.trends`.
        The test holds length and item fixed, and p is Holm's, for testing all rows at once.
        """
        if self._series is None:
            raise InputError(
                f"The values of {self.columns.name} have no order, so they have no trend. "
                "Split the matrix by a date or a number, or change this column's type."
            )
        names = {"row": self.rows.labels, "sentiment": self.rows.sentiments}
        found = self._series.verdicts
        return pd.DataFrame({**names, **found[["z", "p"]], **found})


def wilson(counts: ArrayLike, totals: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The share, and the ends of its 95% score interval. NaN where the total is zero."""
    size = np.where(np.asarray(totals) > 0, totals, np.nan)
    share = np.asarray(counts) / size
    center = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * np.sqrt(share * (1 - share) / size + (_Z / (2 * size)) ** 2) / (1 + _Z**2 / size)
    return share, np.clip(center - reach, 0, share), np.clip(center + reach, share, 1)


def ceiling_of(counts: Integers, totals: Integers) -> float:
    """A round share at which the shades or the axis of these cells can end."""
    shares, _, highs = wilson(counts, totals)
    ends = np.where(totals >= _NARROW_INTERVAL, highs, shares)
    highest = ends[totals >= _ENOUGH_TEXTS].max(initial=0) or 1
    return next(top for top in _CEILINGS if top >= highest)


def split(values: pd.Series, period: str | None = None) -> tuple[Side, Integers]:
    """A column of metadata as the columns of a matrix, and each value's position among them."""
    if period is not None and period not in PERIODS:
        raise InputError(f"There is no period {period!r}. Use {', '.join(PERIODS)}.")
    known = (values.notna() if is_ordered(values) else values != NO_VALUE).to_numpy()
    present = values[known]
    places: list[float] | None
    if values.dtype.kind == "M":
        labels, found, places = _periods(present, period)
    elif is_ordered(values):
        labels, found, places = _bins(present)
    else:
        labels, places = in_natural_order(present.unique()), None
        found = pd.Index(labels, dtype="str").get_indexer(pd.Index(present))
    positions = np.full(len(values), len(labels), dtype=np.int64)
    positions[known] = found
    if not known.all():
        labels, places = [*labels, NO_VALUE], places and [*places, np.nan]
    texts = np.bincount(positions, minlength=len(labels))
    order = np.array(places, dtype=float) if places else None
    return Side(str(values.name), labels, texts, [""] * len(labels), order), positions


def plain_side(name: str, labels: Sequence[str], texts: ArrayLike) -> Side:
    return Side(name, list(labels), np.asarray(texts, dtype=np.int64), [""] * len(labels))


def _periods(dates: pd.Series, period: str | None) -> tuple[list[str], Integers, list[float]]:
    """Group dates, by default by the shortest period that gives a few well-filled columns."""
    periods = {name: dates.dt.to_period(code) for name, code in PERIODS.items()}
    if period is None:
        most = min(_READABLE_PERIODS, len(dates) / _TEXTS_PER_PERIOD)
        sizes = {name: found.nunique() for name, found in periods.items()}
        varied = [name for name, size in sizes.items() if size > 1] or ["month"]
        period = next((name for name in varied if sizes[name] <= most), varied[-1])
    code = PERIODS[period]
    labels, positions, places = _with_gaps(
        pd.PeriodIndex(periods[period]).asi8,
        lambda at: str(pd.Period(ordinal=at, freq=code)).replace("Q", " Q"),
    )
    if (early := len(labels) - _MOST_PERIODS) > 0:
        labels = [f"to {labels[early]}", *labels[early + 1 :]]
        return labels, np.maximum(positions - early, 0), [np.nan, *places[early + 1 :]]
    return labels, positions, places


def _with_gaps(
    ordinals: Integers, name: Callable[[int], str]
) -> tuple[list[str], Integers, list[float]]:
    """A column for every period from the first to the last, so that an empty one shows as empty."""
    runs: list[tuple[int, int]] = []
    for ordinal in np.unique(ordinals).tolist():
        gap = range(runs[-1][1] + 1 if runs else ordinal, ordinal)
        runs += [(gap[0], gap[-1])] if len(gap) > _LONGEST_GAP else zip(gap, gap, strict=True)
        runs.append((ordinal, ordinal))
    labels = [name(a) if a == b else f"{name(a)} to {name(b)}" for a, b in runs]
    return labels, np.searchsorted([a for a, _ in runs], ordinals), [(a + b) / 2 for a, b in runs]


def _bins(numbers: pd.Series) -> tuple[list[str], Integers, list[float]]:
    """Keep a few values as they are, and put more into evenly spaced bins of about equal counts."""
    positions, distinct = pd.factorize(numbers, sort=True)
    if len(distinct) <= MOST_VALUES:
        if numbers.name == "year" and numbers.isin(range(10_000)).all():
            return _with_gaps(numbers.to_numpy(dtype=np.int64), str)
        places = distinct if np.isfinite(distinct).all() else range(len(distinct))
        return [f"{value:.12g}" for value in distinct], positions, list(map(float, places))
    middles = (numbers.rank() - 0.5) / len(numbers)
    positions = pd.factorize((middles * _BINS).astype(int), sort=True)[0]
    ranges = numbers.groupby(positions).agg(["min", "max"]).to_numpy()
    labels = [f"{a:.12g}" if a == b else f"{a:.12g} to {b:.12g}" for a, b in ranges]
    return labels, positions, list(map(float, range(len(labels))))
