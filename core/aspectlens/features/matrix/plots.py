"""A matrix in print: as a heat map, and as trend lines with a panel for each row."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from aspectlens._util.errors import InputError
from aspectlens.display import palette
from aspectlens.display.canvas import LINE, MARGIN, PAGE_HEIGHT, RULE, SMALL, Canvas, print_settings
from aspectlens.display.fonts import shortened, width_of, wrap
from aspectlens.features.adjustment.trend import HOLDS
from aspectlens.features.matrix.cells import (
    FEWEST_TO_SHADE,
    Cell,
    Line,
    caption,
    cell_of,
    trend_caption,
    trend_ceiling,
    trend_lines,
    trend_ticks,
)
from aspectlens.features.matrix.counts import Matrix, Side

_PAD = 4.0
_LONGEST_ROTATED_NAME = 120.0
_TITLE_AND_CAPTION = 40.0

_NARROWEST_PANEL, _Y_TICKS_WIDTH = 150.0, 22.0
_LOWEST_PLOT, _HIGHEST_PLOT, _TITLE_AND_TICKS = 28.0, 70.0, 37.0
_MOST_EXPLANATIONS = 8
_DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class _Grid:
    """Where a matrix's cells go. Its columns are cut into blocks that fit across the page."""

    name_room: float
    sentiment_room: float
    left: float
    cell_width: float
    cell_height: float
    blocks: list[range]

    @classmethod
    def of(cls, matrix: Matrix, canvas: Canvas) -> Self:
        if not matrix.totals.size:
            raise InputError("The matrix has no cells to draw. Choose more texts or other aspects.")
        longest = max(width_of(name[:80], SMALL, True) for name in _names(matrix, matrix.rows))
        name_room = min(longest, canvas.room * 0.28)
        sentiment_room = min(max(width_of(s[:40], SMALL) for s in matrix.rows.sentiments), 50)
        left = canvas.left + name_room + _PAD + sentiment_room + _PAD * bool(sentiment_room)
        room, count = canvas.right - left, len(matrix.columns.labels)
        across = ceil(count / ceil(count / max(room // _narrowest_cell(matrix), 1)))
        widest, height = (30, 13.0) if matrix.kind == "gaps" else (130, 2 * LINE + _PAD)
        blocks = [range(first, min(first + across, count)) for first in range(0, count, across)]
        return cls(name_room, sentiment_room, left, min(room / across, widest), height, blocks)


@print_settings()
def matrix_figure(matrix: Matrix, *, width: str = "double") -> Figure:
    """A matrix from `study.matrix` or `study.gap_map`. Columns that do not fit go on beneath."""
    return _draw_matrix(matrix, width, _Grid.of(matrix, Canvas(width)))


@print_settings()
def matrix_pages(matrix: Matrix) -> list[Callable[[], Figure]]:
    """`matrix_figure` cut into pages, as a function that draws each of them."""
    grid = _Grid.of(matrix, Canvas("double"))
    block = len(matrix.rows.labels) * grid.cell_height + 3 * _PAD
    block += _heading_height(_names(matrix, matrix.columns), grid.cell_width)
    fitting = max(int((PAGE_HEIGHT - _TITLE_AND_CAPTION) // block), 1)
    pages = (grid.blocks[at : at + fitting] for at in range(0, len(grid.blocks), fitting))
    return [partial(_draw_matrix, matrix, "double", replace(grid, blocks=own)) for own in pages]


@print_settings()
def _draw_matrix(matrix: Matrix, width: str, grid: _Grid) -> Figure:
    canvas = Canvas(width)
    title = f"{matrix.rows.name} by {matrix.columns.name}"
    top = canvas.heading(MARGIN, title + ", continued" * bool(grid.blocks[0].start))
    names = _names(matrix, matrix.rows)
    left, cell_width, height = grid.left, grid.cell_width, grid.cell_height
    for columns in grid.blocks:
        top = _draw_column_names(canvas, matrix, columns, left, top, cell_width)
        for row, (name, sentiment) in enumerate(zip(names, matrix.rows.sentiments, strict=True)):
            baseline = top + height / 2 + SMALL * 0.32
            if not (sentiment and row and name == names[row - 1]):
                bold = matrix.kind != "gaps"
                canvas.text(canvas.left, baseline, name, bold=bold, room=grid.name_room + 1)
            if sentiment:
                canvas.text(
                    left - _PAD, baseline, sentiment, room=grid.sentiment_room + 1, ha="right"
                )
            for at, column in enumerate(columns):
                cell = cell_of(matrix, row, column)
                _draw_cell(canvas, cell, left + at * cell_width, top, cell_width, height)
            top += height
        top += 2 * _PAD
    return canvas.finish(top - _PAD, caption(matrix))


def _names(matrix: Matrix, side: Side) -> list[str]:
    if matrix.kind != "gaps":
        return side.labels
    return [f"{label} ({texts:,})" for label, texts in zip(side.labels, side.texts, strict=True)]


def _narrowest_cell(matrix: Matrix) -> float:
    if matrix.kind == "gaps":
        return max(width_of(f"{matrix.counts.max():,}", SMALL) + _PAD, LINE + 1)
    widest = f"{matrix.totals.max():,} of {matrix.totals.max():,}"
    return max(width_of(widest, SMALL), width_of("100% (100–100)", SMALL) - _PAD) + _PAD


def _heading_height(names: Sequence[str], room: float) -> float:
    longest = max(width_of(name[:80], SMALL) for name in names)
    return SMALL if longest <= room - 2 else min(longest, _LONGEST_ROTATED_NAME)


def _draw_column_names(
    canvas: Canvas, matrix: Matrix, columns: range, left: float, top: float, room: float
) -> float:
    """Write the names above their columns, rotated unless all fit. Returns where they end."""
    names = _names(matrix, matrix.columns)[columns.start : columns.stop]
    height = _heading_height(names, room)
    horizontal, bottom = height == SMALL, top + height
    for at, name in enumerate(names):
        x = left + (at + 0.5) * room
        if horizontal:
            canvas.text(x, bottom, name, ha="center")
        else:
            canvas.text(x + SMALL * 0.32, bottom, name, room=_LONGEST_ROTATED_NAME, rotation=90)
    return bottom + _PAD


def _draw_cell(
    canvas: Canvas, cell: Cell, x: float, top: float, width: float, height: float
) -> None:
    inner = x + 0.6, top + 0.6, width - 1.2, height - 1.2
    if not cell.lines:
        canvas.box(*inner, facecolor="none", edgecolor=RULE, linewidth=0.4, linestyle=(0, (3, 3)))
        return
    canvas.box(*inner, facecolor=cell.color, alpha=max(cell.opacity, 0.03))
    lines = [" ".join(cell.lines[:2]), *cell.lines[2:]]
    first = top + (height - (len(lines) - 1) * LINE) / 2 + SMALL * 0.34
    for at, line in enumerate(lines):
        canvas.text(x + width / 2, first + at * LINE, line, ha="center")


@print_settings()
def trend_figure(matrix: Matrix, *, width: str = "double") -> Figure:
    """The shares of a matrix whose columns are ordered, with intervals and verdicts."""
    canvas, by_aspect = Canvas(width), trend_lines(matrix)
    all_lines = [line for lines in by_aspect.values() for line in lines]
    first, last = _x_range(matrix, all_lines)
    margin = 0.08 * (last - first) or 1
    ticks = {x: canvas.label(label) for x, label in trend_ticks(matrix) if first <= x <= last}

    across = min(canvas.panels_across(_NARROWEST_PANEL), len(by_aspect))
    rows, room = ceil(len(by_aspect) / across), canvas.panel_width(across)
    around = _TITLE_AND_TICKS + LINE * max(map(len, by_aspect.values()))
    explained = _explanations(by_aspect)
    caption_lines = 1 + len(list(wrap(f"{trend_caption(matrix)} {explained}", canvas.room, SMALL)))
    spare = (PAGE_HEIGHT - _TITLE_AND_CAPTION - caption_lines * LINE) / rows - around
    height = rows * (around + min(max(spare, _LOWEST_PLOT), _HIGHEST_PLOT)) - 2 * _PAD
    top = canvas.heading(MARGIN, f"{matrix.rows.name} along {matrix.columns.name}")
    with canvas.panels(top, height, len(by_aspect), across) as panels:
        for axes, (aspect, lines) in zip(panels, by_aspect.items(), strict=True):
            canvas.panel_title(axes, aspect, room, outdent=_Y_TICKS_WIDTH)
            axes.set_xticks(list(ticks), ticks.values())
            shares = np.linspace(0, trend_ceiling(matrix, lines), 3)
            axes.set_yticks(shares, [f"{share:.0%}" for share in shares])
            axes.set(xlim=(first - margin, last + margin), ylim=(0, shares[-1]))
            axes.grid(axis="y", clip_on=False)
            _draw_trends(canvas, axes, lines, room - _Y_TICKS_WIDTH)
    note = trend_caption(matrix)
    if any(sum(map(len, _reliable_runs(line))) < len(line.points) for line in all_lines):
        note += f" Lines break where there are fewer than {FEWEST_TO_SHADE} texts."
    return canvas.finish(top + height + _PAD, f"{note} {explained}")


def _explanations(by_aspect: Mapping[str, Sequence[Line]]) -> str:
    """A key to the causes that the legends name, and the counts behind the first flags."""
    notes: dict[str, str] = {}
    for aspect, lines in by_aspect.items():
        for line in lines:
            if line.cause:
                either = re.sub("raw (rise|fall)", "raw change", line.explanation)
                notes[either] = f"({line.cause})"
            elif unusual := re.sub(rf"{HOLDS}[^.]*\. ?", "", line.explanation):
                notes.setdefault(unusual, f"{aspect[:40]}, {line.name[:20]}.")
    return " ".join(f"{name} {why}" for why, name in list(notes.items())[:_MOST_EXPLANATIONS])


def _x_range(matrix: Matrix, lines: Sequence[Line]) -> tuple[float, float]:
    """From the first point drawn to the last, unless that leaves fewer than two ticks."""
    runs = [run for line in lines for run in _reliable_runs(line)]
    drawn = [place for run in runs for place in run["place"]] or [np.inf]
    if sum(min(drawn) <= place <= max(drawn) for place, _ in trend_ticks(matrix)) > 1:
        return min(drawn), max(drawn)
    places = np.asarray(matrix.columns.places, dtype=float)
    return np.nanmin(places), np.nanmax(places)


def _reliable_runs(line: Line) -> list[pd.DataFrame]:
    """Leave out the shares of very few texts, unless no line would then be left to draw."""
    runs = line.runs()
    return runs if sum(map(len, runs)) > 1 else line.runs(fewest=1)


def _draw_trends(canvas: Canvas, axes: Axes, lines: Sequence[Line], room: float) -> None:
    """Draw the lines with their intervals, and a legend beneath that gives their verdicts."""
    labels = []
    for line in lines:
        runs = _reliable_runs(line)
        # A missing share breaks the line and its band.
        drawn = [index for run in runs for index in run.index]
        points = line.points.loc[drawn].reindex(line.points.index)
        for run in runs:
            if len(run) == 1:
                axes.vlines(run["place"], run["low"], run["high"], line.color, alpha=0.15, lw=4)
        xs, shares = points["place"], points["share"].clip(upper=axes.get_ylim()[1])
        style = _DASHES[line.style % len(_DASHES)] + palette.marker(line.style)[1]
        axes.fill_between(xs, points["low"], points["high"], color=line.color, alpha=0.15, lw=0)
        axes.plot(xs, shares, style, color=line.color, markersize=3, clip_on=False, in_layout=False)
        verdict = f": {line.verdict}"
        name = shortened(line.name, room - width_of(verdict, SMALL), SMALL)
        labels.append(canvas.label(name + verdict))
    beneath = offset_copy(axes.transAxes, canvas.figure, -_Y_TICKS_WIDTH, -14, units="points")
    axes.legend(
        axes.lines,
        labels,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=beneath,
        handlelength=2.7,
    )
