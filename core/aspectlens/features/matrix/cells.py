"""What a matrix's cells and trend lines show, on the dashboard and in print alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from aspectlens.display import palette
from aspectlens.display.prose import p_value
from aspectlens.features.adjustment.trend import FALLS, RISES
from aspectlens.features.matrix.counts import Matrix, ceiling_of, wilson
from aspectlens.lenses.protocol import NEUTRAL

FEWEST_TO_SHADE = 5  # One text out of one is 100%, but should not be the darkest cell.
_DEFAULT_COLOR = palette.color(0)
_DARKEST = 0.6  # Text keeps its contrast up to this opacity.
_INTERVAL = re.compile(r", with its [^.]* interval")
_MOST_TICKS = 5


@dataclass(frozen=True)
class Cell:
    """The numbers and the shade of one cell of a heat map."""

    count: int
    color: str
    opacity: float
    lines: list[str]  # the main number first; none where there is nothing to count
    name: str


def cell_of(matrix: Matrix, row: int, column: int) -> Cell:
    count, total = int(matrix.counts[row, column]), int(matrix.totals[row, column])
    parts = [matrix.rows.labels[row], matrix.rows.sentiments[row], matrix.columns.labels[column]]
    name = " · ".join(filter(None, parts))
    if matrix.kind == "gaps":
        opacity = _DARKEST * np.sqrt(count / max(matrix.counts.max(), 1))
        return Cell(count, _DEFAULT_COLOR, opacity, [f"{count:,}"] if count else [], name)
    color = sentiment_color(matrix, matrix.sentiment(row, column))
    if not total:
        return Cell(0, color, 0, [], name)
    share, low, high = (100 * values[row, column] for values in matrix.shares)
    lines = [f"{share:.0f}%", f"({low:.0f}–{high:.0f})", f"{count:,} of {total:,}"]
    opacity = _DARKEST * share / 100 / matrix.ceiling * (total >= FEWEST_TO_SHADE)
    return Cell(count, color, opacity, lines, name)


def caption(matrix: Matrix, *, intervals: bool = True) -> str:
    if matrix.kind == "gaps":
        return matrix.note
    note = (
        f"{matrix.note} {interval_limit(matrix)}" if intervals else _INTERVAL.sub("", matrix.note)
    )
    if not np.isin(matrix.totals, range(1, FEWEST_TO_SHADE)).any():
        return note
    return f"{note} Shares of fewer than {FEWEST_TO_SHADE} texts are not shaded."


def interval_limit(matrix: Matrix) -> str:
    counter = "lens" if matrix.rows.name == "aspect" else "topic model"
    return f"The intervals cover chance alone, and treat the {counter} as perfect."


def sentiment_color(matrix: Matrix, sentiment: str) -> str:
    side = matrix.columns if matrix.kind == "sentiments" else matrix.rows
    sentiments = list(dict.fromkeys(side.sentiments))
    if sentiments[-1:] == [NEUTRAL]:  # The matrix adds it, and it is not one of the lens's.
        sentiments.pop()
    return palette.sentiment_color(sentiment, sentiments) if sentiment else _DEFAULT_COLOR


@dataclass(frozen=True)
class Line:
    """A trend line: the share of each ordered column's texts that one row counts."""

    name: str
    color: str
    style: int  # its position in the panel, which picks its dashes and marker
    points: pd.DataFrame  # column, place, texts, of, share, low, high; empty columns too
    verdict: str
    explanation: str
    cause: str  # of a raw change that is no trend, unless the explanation is a flag's

    def runs(self, fewest: int = FEWEST_TO_SHADE) -> list[pd.DataFrame]:
        """The stretches of columns with so many texts. A line is never drawn across the others."""
        is_thin = self.points["of"] < fewest
        return [run for _, run in self.points[~is_thin].groupby(is_thin.cumsum())]


def trend_lines(matrix: Matrix) -> dict[str, list[Line]]:
    """The lines of each aspect's panel, one for each of its rows."""
    columns = matrix.columns
    lines: dict[str, list[Line]] = {}
    for counts, trend in zip(matrix.counts, matrix.trends().to_dict("records"), strict=True):
        share, low, high = wilson(counts, columns.texts)
        points = pd.DataFrame({"column": columns.labels, "place": columns.places, "texts": counts})
        points = points.assign(of=columns.texts, share=share, low=low, high=high)
        own, sentiment = lines.setdefault(trend["row"], []), trend["sentiment"]
        name = sentiment or ("mentions" if matrix.rows.name == "aspect" else "texts")
        cause = "" if trend["flag"] else trend["cause"]
        drawn = name, sentiment_color(matrix, sentiment), len(own), points.dropna(subset="place")
        own.append(Line(*drawn, _verdict(trend), trend["explanation"], cause))
    return lines


def trend_ceiling(matrix: Matrix, lines: Sequence[Line]) -> float:
    """The share at which a panel's axis ends. Topics share one, since they divide the texts."""
    if matrix.rows.name != "aspect":
        return matrix.ceiling
    points = pd.concat(line.points for line in lines)
    return ceiling_of(points["texts"].to_numpy(), points["of"].to_numpy())


def _verdict(trend: Mapping[Any, Any]) -> str:
    verdict, p = ", ".join(filter(None, [trend["verdict"], trend["flag"]])), trend["p"]
    if trend["verdict"] not in (RISES, FALLS):
        return f"{verdict} ({trend['cause']})" if trend["cause"] and not trend["flag"] else verdict
    return f"{verdict} ({p_value(p)})"


def trend_ticks(matrix: Matrix) -> list[tuple[float, str]]:
    """The position and label of the first column, and of later ones that leave room to be read."""
    places = np.asarray(matrix.columns.places, dtype=float)
    longest = max(map(len, matrix.columns.labels))
    apart = (np.nanmax(places) - np.nanmin(places)) / (_MOST_TICKS if longest < 5 else 3.2)
    ticks: list[tuple[float, str]] = []
    for place, label in zip(places, matrix.columns.labels, strict=True):
        if not np.isnan(place) and (not ticks or place - ticks[-1][0] >= apart):
            ticks.append((place, label))
    return ticks


def trend_caption(matrix: Matrix) -> str:
    return (
        f"Shares of all texts along {matrix.columns.name}, with 95% Wilson intervals as bands. "
        "A share rises or falls only if that holds after allowing for the texts' length, for any "
        "mix of items or branches, and for the number of lines (Holm). " + interval_limit(matrix)
    )
