"""A matrix in print as trend lines, with a panel for each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from aspectlens._util.errors import InputError, position_of
from aspectlens.display import palette
from aspectlens.display.canvas import LINE, MARGIN, SMALL, Canvas, print_settings
from aspectlens.display.coverage import stating
from aspectlens.display.fonts import shortened, width_of
from aspectlens.display.prose import abridged, sentence_case
from aspectlens.features.adjustment.trend import HOLDS
from aspectlens.features.matrix.cells import (
    FEWEST_TO_SHADE,
    Line,
    trend_caption,
    trend_ceiling,
    trend_lines,
    trend_ticks,
)
from aspectlens.features.matrix.counts import Floats, Matrix

_PAD = 4.0
_NARROWEST_PANEL, _Y_TICKS_WIDTH = 150.0, 22.0
_LOWEST_PLOT, _HIGHEST_PLOT, _TITLE_AND_TICKS = 28.0, 70.0, 37.0
_MOST_EXPLANATIONS = 8
_DASHES = ("-", "--", ":", "-.")
_SCALES = " The panels differ in scale."
_BREAKS = f" Lines break where there are fewer than {FEWEST_TO_SHADE} texts."


def by_movement(matrix: Matrix) -> list[str]:
    """The names of the rows, with those first whose shares move most."""
    moving = matrix.trends().sort_values("z", key=abs, ascending=False, kind="stable")
    return list(dict.fromkeys(moving["row"]))


@print_settings()
def trend_figure(
    matrix: Matrix, *, rows: Sequence[str] | None = None, width: str = "double"
) -> Figure:
    """The shares of a matrix whose columns are ordered, with intervals and verdicts.

    `rows` names the panels, in their order. If they overfill a page, those that move most stay.
    """
    with stating(matrix.coverage):
        return _draw(Canvas(width), matrix, rows)


def _draw(canvas: Canvas, matrix: Matrix, rows: Sequence[str] | None) -> Figure:
    every = trend_lines(matrix)
    asked = list(every if rows is None else rows)
    if not asked:
        raise InputError(f"There is no trend to draw. Choose at least one {matrix.rows.name}.")
    for name in asked:
        position_of(name, list(every), matrix.rows.name)
    top = (
        canvas.heading(MARGIN, f"The trend of each {matrix.rows.name}, by {matrix.columns.name}")
        + 2
    )
    across = min(canvas.panels_across(_NARROWEST_PANEL), len(asked))
    around = _TITLE_AND_TICKS + LINE * max(map(len, every.values()))

    moving = [name for name in by_movement(matrix) if name in asked]
    for down in range(ceil(len(asked) / across), 0, -1):
        shown = {name: every[name] for name in asked if name in moving[: down * across]}
        extent = _extent(matrix.rows.name, len(shown), len(asked), len(every))
        scales = {trend_ceiling(matrix, lines) for lines in shown.values()}
        notes = f"{_SCALES * (len(scales) > 1)}{extent} {_explanations(shown)}"
        plot = (canvas.lowest(trend_caption(matrix) + _BREAKS + notes) - top) / down - around
        if plot >= _LOWEST_PLOT:
            break
    height = down * (around + min(max(plot, _LOWEST_PLOT), _HIGHEST_PLOT)) - 2 * _PAD
    _draw_panels(canvas, matrix, shown, top, height, across)
    lines = [line for own in shown.values() for line in own]
    breaks = any(sum(map(len, _reliable_runs(line))) < len(line.points) for line in lines)
    return canvas.finish(top + height + 2 * _PAD, trend_caption(matrix) + _BREAKS * breaks + notes)


def _extent(noun: str, shown: int, asked: int, every: int) -> str:
    if shown < asked:
        return f" The page has room for the {shown} of {asked} {noun}s that move most."
    return f" Shown: {shown} of the {every} {noun}s tested." * (shown < every)


def _draw_panels(
    canvas: Canvas,
    matrix: Matrix,
    shown: Mapping[str, Sequence[Line]],
    top: float,
    height: float,
    across: int,
) -> None:
    places = _ordered_places(matrix, [line for lines in shown.values() for line in lines])
    first, last = np.nanmin(places), np.nanmax(places)
    margin, room = 0.08 * (last - first) or 1, canvas.panel_width(across)
    drawn = replace(matrix, columns=replace(matrix.columns, places=places))
    ticks = {x: canvas.label(label) for x, label in trend_ticks(drawn)}
    with canvas.panels(top, height, len(shown), across) as panels:
        for axes, (name, lines) in zip(panels, shown.items(), strict=True):
            canvas.panel_title(axes, name, room, outdent=_Y_TICKS_WIDTH)
            axes.set_xticks(list(ticks), ticks.values())
            shares = np.linspace(0, trend_ceiling(matrix, lines), 3)
            axes.set_yticks(shares, [f"{share:.0%}" for share in shares])
            axes.set(xlim=(first - margin, last + margin), ylim=(0, shares[-1]))
            axes.grid(axis="y", clip_on=False)
            _draw_trends(canvas, axes, lines, room - _Y_TICKS_WIDTH)


def _explanations(by_aspect: Mapping[str, Sequence[Line]]) -> str:
    """A key to the causes that the legends name, and the counts behind the first flags."""
    notes: dict[str, str] = {}
    for aspect, lines in by_aspect.items():
        for line in lines:
            if line.cause:
                either = re.sub("raw (rise|fall)", "raw change", line.explanation)
                notes[either] = f"{sentence_case(line.cause)}:"
            elif unusual := re.sub(rf"{HOLDS}[^.]*\. ?", "", line.explanation):
                notes.setdefault(unusual, f"{abridged(aspect, 40)}, {abridged(line.name, 20)}.")
    return " ".join(f"{name} {why}" for why, name in list(notes.items())[:_MOST_EXPLANATIONS])


def _ordered_places(matrix: Matrix, lines: Sequence[Line]) -> Floats:
    """The columns' places, with NaN outside the points drawn, unless those are fewer than two."""
    places = np.asarray(matrix.columns.places, dtype=float)
    drawn = {place for line in lines for run in _reliable_runs(line) for place in run["place"]}
    if len(drawn) < 2:
        return places
    return np.where((min(drawn) <= places) & (places <= max(drawn)), places, np.nan)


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
