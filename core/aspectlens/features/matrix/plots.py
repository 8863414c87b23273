"""A matrix in print, as a heat map on one page or on several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from math import ceil
from typing import Self, TypeVar

import numpy as np
from matplotlib.figure import Figure

from aspectlens._util.errors import InputError
from aspectlens.display.canvas import HEADING, LINE, MARGIN, RULE, SMALL, Canvas, print_settings
from aspectlens.display.coverage import stating
from aspectlens.display.fonts import shortened, width_of
from aspectlens.display.prose import room_for_only, sentence_case
from aspectlens.features.matrix.cells import Cell, caption, cell_of
from aspectlens.features.matrix.counts import Matrix, Side

_PAD, _ONE_LINE = 4.0, 13.0
_LONGEST_ROTATED_NAME = 120.0
_TOP = MARGIN + HEADING * 1.7
_MOST_PAGES = 20
_EMPTY = " An empty cell has no text to count."
_SIZES = " In brackets: all the texts of a column."

Item = TypeVar("Item")
Block = tuple[list[int], list[int]]  # rows and columns


@dataclass(frozen=True)
class _Grid:
    """Where a matrix's cells go. It is cut into blocks, which stand beneath each other."""

    exact: bool
    row_names: list[str]
    column_names: list[str]
    name_room: float
    sentiment_room: float
    left: float
    cell_width: float
    cell_height: float
    pages: list[list[Block]]
    caption: str

    @classmethod
    def of(cls, matrix: Matrix, canvas: Canvas, exact: bool, most_pages: int) -> Self:
        if not matrix.totals.size:
            raise InputError("The matrix has no cells to draw. Choose more texts or other aspects.")
        is_gaps = matrix.kind == "gaps"
        # Bare shares need the size of their column, or one text in one would read as 100%.
        names = _names(matrix.rows, is_gaps), _names(matrix.columns, is_gaps or not exact)
        longest = max(width_of(name[:80], SMALL, True) for name in names[0])
        name_room = min(longest, canvas.room * 0.32)
        sentiment_room = min(max(width_of(s[:40], SMALL) for s in matrix.rows.sentiments), 50)
        left = canvas.left + name_room + _PAD + sentiment_room + _PAD * bool(sentiment_room)
        room, narrowest = canvas.right - left, _narrowest_cell(matrix, exact)
        height = 2 * LINE + _PAD if exact and not is_gaps else _ONE_LINE
        widest, most_across = 30 if is_gaps else 130, max(int(room // narrowest), 1)

        said = caption(matrix, intervals=exact) + _SIZES * (not exact and not is_gaps)
        said += _EMPTY * (not is_gaps and not matrix.totals.all())
        free = canvas.lowest(said + _left_out(matrix, 0, 0)) - _TOP
        tightest = room / min(most_across, len(matrix.columns.labels))
        around = _heading_height(names[1], min(tightest, widest)) + 3 * _PAD
        bands = _bands(matrix.rows, int((free - around) // height), most_pages)
        on_a_page = max(int(free // (around + height * max(map(len, bands)))), 1)
        columns = _columns(matrix.columns, most_pages * on_a_page // len(bands) * most_across)
        across = ceil(len(columns) / ceil(len(columns) / most_across))
        blocks = [(rows, own) for rows in bands for own in _chunks(columns, across)]
        drawn = len({matrix.rows.labels[row] for rows in bands for row in rows})
        said += _left_out(matrix, drawn, len(columns))
        width, pages = min(room / across, widest), _chunks(blocks, on_a_page)
        return cls(exact, *names, name_room, sentiment_room, left, width, height, pages, said)


@print_settings()
def matrix_figure(matrix: Matrix, *, exact: bool = True, width: str = "double") -> Figure:
    """A matrix from `study.matrix` or `study.gap_map`. Columns that do not fit go on beneath.

    `exact` adds each share's count and interval. What has no room on a page is left out, with a
    note: the smallest rows, and the smallest or the earliest columns.
    """
    with stating(matrix.coverage):
        return _draw(matrix, width, _Grid.of(matrix, Canvas(width), exact, 1), 0)


@print_settings()
def matrix_pages(matrix: Matrix, *, exact: bool = True) -> list[Callable[[], Figure]]:
    """`matrix_figure` over several pages, as a function that draws each of them."""
    grid = _Grid.of(matrix, Canvas("double"), exact, _MOST_PAGES)
    return [partial(_draw, matrix, "double", grid, page) for page in range(len(grid.pages))]


def _bands(rows: Side, most_down: int, most_bands: int) -> list[list[int]]:
    """The largest rows, in bands of a page's height. An aspect's sentiments stay together."""
    groups = [list(own) for _, own in groupby(range(len(rows.labels)), rows.labels.__getitem__)]
    in_a_band = max(most_down // max(map(len, groups)), 1)
    largest = sorted(groups, key=lambda own: -rows.texts[own].sum())[: in_a_band * most_bands]
    even = ceil(len(largest) / ceil(len(largest) / in_a_band))
    return [[row for own in band for row in own] for band in _chunks(sorted(largest), even)]


def _columns(columns: Side, most: int) -> list[int]:
    if columns.places is not None:
        return list(range(len(columns.labels)))[-most:]
    return sorted(np.argsort(-columns.texts, kind="stable")[:most].tolist())


def _chunks(items: list[Item], size: int) -> list[list[Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def _left_out(matrix: Matrix, rows: int, columns: int) -> str:
    which = "largest" if matrix.columns.places is None else "last"
    noun = "aspects" if matrix.rows.name == "aspect" else "rows"
    return room_for_only(
        ("largest", rows, len(set(matrix.rows.labels)), noun),
        (which, columns, len(matrix.columns.labels), "columns"),
    )


@print_settings()
def _draw(matrix: Matrix, width: str, grid: _Grid, page: int) -> Figure:
    canvas = Canvas(width)
    title = f"{sentence_case(matrix.rows.name)} by {matrix.columns.name}"
    top = canvas.heading(MARGIN, title + ", continued" * bool(page))
    names = grid.row_names
    left, cell_width, height = grid.left, grid.cell_width, grid.cell_height
    for rows, columns in grid.pages[page]:
        headings = [grid.column_names[column] for column in columns]
        top = _draw_column_names(canvas, headings, left, top, cell_width)
        for row in rows:
            name, sentiment = names[row], matrix.rows.sentiments[row]
            baseline = top + height / 2 + SMALL * 0.32
            if not (sentiment and row and name == names[row - 1]):
                bold = matrix.kind != "gaps"
                canvas.text(canvas.left, baseline, name, bold=bold, room=grid.name_room + 1)
            if sentiment:
                canvas.text(
                    left - _PAD, baseline, sentiment, room=grid.sentiment_room + 1, ha="right"
                )
            for at, column in enumerate(columns):
                _draw_cell(canvas, cell_of(matrix, row, column), left + at * cell_width, top, grid)
            top += height
        top += 2 * _PAD
    return canvas.finish(top - _PAD, grid.caption)


def _names(side: Side, with_counts: bool) -> list[str]:
    """A name that is too long is shortened, but never its count."""
    if not with_counts:
        return side.labels
    counts = (f" ({texts:,})" for texts in side.texts)
    return [
        shortened(label, _LONGEST_ROTATED_NAME - width_of(count, SMALL) - 1, SMALL) + count
        for label, count in zip(side.labels, counts, strict=True)
    ]


def _narrowest_cell(matrix: Matrix, exact: bool) -> float:
    if matrix.kind == "gaps":
        return max(width_of(f"{matrix.counts.max():,}", SMALL) + _PAD, LINE + 1)
    if not exact:
        return width_of("100%", SMALL) + _PAD
    widest = f"{matrix.totals.max():,} of {matrix.totals.max():,}"
    share, low, high = (100 * np.nan_to_num(values).max() for values in matrix.shares)
    return (
        max(width_of(one, SMALL) for one in (widest, f"{share:.0f}% ({low:.0f}–{high:.0f})")) + _PAD
    )


def _heading_height(names: Sequence[str], room: float) -> float:
    longest = max(width_of(name[:80], SMALL) for name in names)
    return SMALL if longest <= room - 2 else min(longest, _LONGEST_ROTATED_NAME)


def _draw_column_names(
    canvas: Canvas, names: list[str], left: float, top: float, room: float
) -> float:
    """Write the names above their columns, rotated unless all fit. Returns where they end."""
    height = _heading_height(names, room)
    horizontal, bottom = height == SMALL, top + height
    for at, name in enumerate(names):
        x = left + (at + 0.5) * room
        if horizontal:
            canvas.text(x, bottom, name, ha="center")
        else:
            canvas.text(x + SMALL * 0.32, bottom, name, room=_LONGEST_ROTATED_NAME, rotation=90)
    return bottom + _PAD


def _draw_cell(canvas: Canvas, cell: Cell, x: float, top: float, grid: _Grid) -> None:
    width, height = grid.cell_width, grid.cell_height
    inner = x + 0.6, top + 0.6, width - 1.2, height - 1.2
    if not cell.lines:
        canvas.box(*inner, facecolor="none", edgecolor=RULE, linewidth=0.4, linestyle=(0, (3, 3)))
        return
    canvas.box(*inner, facecolor=cell.color, alpha=max(cell.opacity, 0.03))
    lines = [" ".join(cell.lines[:2]), *cell.lines[2:]] if grid.exact else cell.lines[:1]
    first = top + (height - (len(lines) - 1) * LINE) / 2 + SMALL * 0.34
    for at, line in enumerate(lines):
        canvas.text(x + width / 2, first + at * LINE, line, ha="center")
