"""A matrix as a heat map, and its trends as a panel of lines per aspect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from aspectlens.errors import InputError
from aspectlens.figures import palette
from aspectlens.figures.heat_map import (
    Line,
    caption,
    cell_of,
    trend_caption,
    trend_lines,
    trend_ticks,
)
from aspectlens.figures.printed.canvas import BODY, GREY, LEADING, MARGIN, RULE, SMALL, Canvas
from aspectlens.figures.printed.fonts import shortened, width_of
from aspectlens.figures.printed.rendering import print_settings
from aspectlens.views.matrix import Matrix, Side

_LINE = SMALL * LEADING
_PAD = 4.0
_LONGEST_UPRIGHT = 120.0
_NARROWEST_PANEL, _GUTTER = 150.0, 14.0
_PLOT_HEIGHT, _SCALE_ROOM = 70.0, 22.0
_FEWEST_TEXTS = 5
_DASHES = ("-", "--", ":", "-.")


@print_settings()
def matrix_figure(matrix: Matrix, *, width: str = "double") -> Figure:
    """A matrix from `study.matrix` or `study.gap_map`. Columns that do not fit go on beneath."""
    if not matrix.totals.size:
        raise InputError("The matrix has no cells to draw. Choose more texts or other aspects.")
    canvas = Canvas(width)
    top = canvas.heading(MARGIN, f"{matrix.rows.name} by {matrix.columns.name}")
    names = _names(matrix, matrix.rows)
    name_room = min(max(width_of(name[:80], SMALL, True) for name in names), canvas.room * 0.28)
    sentiment_room = min(max(width_of(s[:40], SMALL) for s in matrix.rows.sentiments), 50)
    left = canvas.left + name_room + _PAD + sentiment_room + _PAD * bool(sentiment_room)
    count = len(matrix.columns.labels)
    narrowest = _narrowest_cell(matrix)
    blocks = -(-count // max(int((canvas.right - left) // narrowest), 1))
    across = -(-count // blocks)
    cell_width = min((canvas.right - left) / across, 30 if matrix.kind == "gaps" else 130)
    height = 13.0 if matrix.kind == "gaps" else 2 * _LINE + _PAD

    for first in range(0, count, across):
        columns = range(first, min(first + across, count))
        top = _column_names(canvas, matrix, columns, left, top, cell_width)
        for row, (name, sentiment) in enumerate(zip(names, matrix.rows.sentiments, strict=True)):
            baseline = top + height / 2 + SMALL * 0.32
            if not (sentiment and row and name == names[row - 1]):
                bold = matrix.kind != "gaps"
                canvas.text(canvas.left, baseline, name, bold=bold, room=name_room + 1)
            if sentiment:
                canvas.text(left - _PAD, baseline, sentiment, room=sentiment_room + 1, ha="right")
            for at, column in enumerate(columns):
                _cell(
                    canvas, matrix, row, column, (left + at * cell_width, top, cell_width, height)
                )
            top += height
        top += 2 * _PAD
    return canvas.finish(canvas.note(top - _PAD, caption(matrix)))


@print_settings()
def trend_figure(matrix: Matrix, *, width: str = "double") -> Figure:
    """The shares of a matrix whose columns are ordered, with intervals and verdicts."""
    canvas = Canvas(width)
    panels, ticks = list(trend_lines(matrix).items()), trend_ticks(matrix)
    across = min(int((canvas.room + _GUTTER) // (_NARROWEST_PANEL + _GUTTER)), len(panels))
    room = (canvas.room + _GUTTER) / across - _GUTTER
    places = np.asarray(matrix.columns.places, dtype=float)
    ends = np.nanmin(places), np.nanmax(places)
    top = bottom = canvas.heading(MARGIN, f"{matrix.rows.name} along {matrix.columns.name}")
    for index, (aspect, lines) in enumerate(panels):
        top = top if index % across else bottom
        x = canvas.left + index % across * (room + _GUTTER)
        canvas.text(x, top + BODY, aspect, size=BODY, bold=True, room=room)
        bottom = (
            _panel(canvas, lines, ticks, ends, matrix.ceiling, x, top + 2 * BODY, room) + 2 * _PAD
        )
    note = trend_caption(matrix)
    if any(len(_steady(line)) < len(line.points) for _, lines in panels for line in lines):
        note += f" Shares of fewer than {_FEWEST_TEXTS} texts are not drawn."
    return canvas.finish(canvas.note(bottom - _PAD, note))


def _steady(line: Line) -> pd.DataFrame:
    """Without the shares that swing between none and all, if that leaves a line."""
    enough = line.points[line.points["of"] >= _FEWEST_TEXTS]
    return enough if len(enough) > 1 else line.points


def _names(matrix: Matrix, side: Side) -> list[str]:
    if matrix.kind != "gaps":
        return side.labels
    return [f"{label} ({texts:,})" for label, texts in zip(side.labels, side.texts, strict=True)]


def _narrowest_cell(matrix: Matrix) -> float:
    if matrix.kind == "gaps":
        return max(width_of(f"{matrix.counts.max():,}", SMALL) + _PAD, _LINE + 1)
    widest = f"{matrix.totals.max():,} of {matrix.totals.max():,}"
    return max(width_of(widest, SMALL), width_of("100% (100–100)", SMALL) - _PAD) + _PAD


def _column_names(
    canvas: Canvas, matrix: Matrix, columns: range, left: float, top: float, room: float
) -> float:
    """Level if they all fit, and upright if not."""
    names = _names(matrix, matrix.columns)[columns.start : columns.stop]
    longest = max(width_of(name[:80], SMALL) for name in names)
    level = longest <= room - 2
    bottom = top + (SMALL if level else min(longest, _LONGEST_UPRIGHT))
    for at, name in enumerate(names):
        x = left + (at + 0.5) * room
        if level:
            canvas.text(x, bottom, name, ha="center")
        else:
            canvas.text(x + SMALL * 0.32, bottom, name, room=_LONGEST_UPRIGHT, rotation=90)
    return bottom + _PAD


def _cell(
    canvas: Canvas, matrix: Matrix, row: int, column: int, box: tuple[float, float, float, float]
) -> None:
    cell, (x, top, width, height) = cell_of(matrix, row, column), box
    inner = x + 0.6, top + 0.6, width - 1.2, height - 1.2
    if not cell.lines:
        canvas.box(*inner, facecolor="none", edgecolor=RULE, linewidth=0.4, linestyle=(0, (3, 3)))
        return
    canvas.box(*inner, facecolor=cell.color, alpha=max(cell.opacity, 0.03))
    lines = [" ".join(cell.lines[:2]), *cell.lines[2:]]
    first = top + (height - (len(lines) - 1) * _LINE) / 2 + SMALL * 0.34
    for at, line in enumerate(lines):
        canvas.text(x + width / 2, first + at * _LINE, line, ha="center")


def _panel(
    canvas: Canvas,
    lines: Sequence[Line],
    ticks: Sequence[tuple[float, str]],
    ends: tuple[float, float],
    ceiling: float,
    x: float,
    top: float,
    room: float,
) -> float:
    left, wide, bottom = x + _SCALE_ROOM, room - _SCALE_ROOM, top + _PLOT_HEIGHT
    pad = 0.08 * (ends[1] - ends[0]) or 1
    low, high = ends[0] - pad, ends[1] + pad
    axes = canvas.axes(left, top, wide, _PLOT_HEIGHT)
    axes.set(xlim=(low, high), ylim=(0, ceiling), zorder=3)
    for share in (0, 0.5, 1):
        y = bottom - share * _PLOT_HEIGHT
        canvas.line([left, left + wide], [y, y], linewidth=0.3)
        canvas.text(left - 2, y + SMALL * 0.32, f"{share * ceiling:.0%}", color=GREY, ha="right")
    for place, label in ticks:
        at = left + (place - low) / (high - low) * wide
        canvas.line([at, at], [bottom, bottom + 2], color=GREY)
        at = min(at, x + room - width_of(label, SMALL) / 2)
        canvas.text(at, bottom + 3 + SMALL, label, color=GREY, ha="center")
    baseline = bottom + _PAD + _LINE
    for line in lines:
        points, baseline = _steady(line), baseline + _LINE
        look: dict[str, Any] = {
            "color": line.color,
            "linewidth": 0.9,
            "linestyle": _DASHES[line.style % 4],
        }
        marker: dict[str, Any] = {
            "marker": palette.marker(line.style)[1],
            "markersize": 2.2,
            "clip_on": False,
        }
        axes.fill_between(
            points["place"], points["low"], points["high"], color=line.color, alpha=0.15, lw=0
        )
        axes.plot(points["place"], points["share"].clip(upper=ceiling), **look, **marker)
        canvas.line([x, x + _SCALE_ROOM - _PAD], [baseline - SMALL * 0.32] * 2, **look)
        verdict = f": {line.verdict}"
        name = shortened(line.name, wide - width_of(verdict, SMALL), SMALL)
        canvas.text(left, baseline, name + verdict)
    return baseline
