"""Lay out the chart of how often against how costly, the same on screen and in print."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aspectlens.display.labels import place_labels
from aspectlens.display.prose import abridged
from aspectlens.features.overview.parts import Point

_MOST_TICKS = 6
_LONGEST_LABEL = 30


class Dot(NamedTuple):
    point: Point
    x: float
    y: float
    ends: tuple[float, float]  # of the interval, on the y axis
    label: str
    label_at: tuple[float, float] | None  # its centre, or None if there is no room


class Layout(NamedTuple):
    """Places from the top left corner of the plotting area. Costlier is higher."""

    dots: list[Dot]
    across: dict[str, float]  # each tick's label and place
    up: dict[str, float]


def lay_out(
    points: Sequence[Point],
    width: float,
    height: float,
    size: float,
    measure: Callable[[str], float],
) -> Layout:
    """`size` is that of the type, and `measure` gives a label's width in the same unit."""
    costs = np.array([(p.cost.stars.value, p.cost.low, p.cost.high) for p in points if p.cost])
    shares = np.array([100 * point.share.value for point in points])
    # The room beyond the last dot is for its label.
    widest, least, most = 1.25 * shares.max(), min(costs.min(), 0), max(costs.max(), 0)
    least, most = np.array([least, most]) + np.array([-0.05, 0.05]) * max(most - least, 0.01)
    xs, ys = width * shares / widest, height * (costs - least) / (most - least)
    labels = [abridged(point.subject.name, _LONGEST_LABEL) for point in points]
    centers = place_labels(
        np.column_stack([xs, ys[:, 0]]),
        np.array([measure(label) for label in labels]),
        np.array([width, height]),
        size,
        radii=np.full(len(points), 0.45 * size),
    )
    dots = [
        Dot(point, x, y, (low, high), label, None if np.isnan(at[0]) else (at[0], at[1]))
        for point, x, (y, low, high), label, at in zip(points, xs, ys, labels, centers, strict=True)
    ]
    return Layout(
        dots,
        {f"{tick:g}%": width * tick / widest for tick in _ticks(0, widest)},
        {_signed(tick): height * (tick - least) / (most - least) for tick in _ticks(least, most)},
    )


def leader(dot: Dot, label_width: float, size: float) -> tuple[float, float] | None:
    """Where a line from the dot meets its label, if the two are too far apart to be paired."""
    if dot.label_at is None:
        return None
    (x, y), half = dot.label_at, label_width / 2
    end = min(max(dot.x, x - half), x + half), min(max(dot.y, y - size / 2), y + size / 2)
    return end if math.dist(end, (dot.x, dot.y)) > 0.85 * size else None


def _ticks(low: float, high: float) -> list[float]:
    least = max(high - low, 1e-3) / _MOST_TICKS
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    return [round(step * n, 9) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _signed(tick: float) -> str:
    return f"{tick:+g}".replace("-", "−") if tick else "0"
