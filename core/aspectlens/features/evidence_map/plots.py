"""The evidence map in print: bubbles for design and size, or signs for the findings' direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, NamedTuple, Self

from matplotlib.figure import Figure

from aspectlens._util.errors import InputError
from aspectlens.display.canvas import (
    GREY,
    HEADING,
    INK,
    LINE,
    MARGIN,
    SMALL,
    Canvas,
    print_settings,
)
from aspectlens.display.fonts import shortened, width_of, wrap
from aspectlens.display.prose import room_for_only
from aspectlens.features.evidence_map import marks, wording
from aspectlens.features.evidence_map.counts import DIRECTIONS, KINDS, Entry, EvidenceMap, Heading

_PAD, _INDENT = 4.0, 7.0
_ROW, _TIGHTEST_ROW = 18.5, 16.4
_DIAMETERS = (9.0, 11.2, 13.6, 16.2)
_SIGN = 4.6
_WIDEST_CELL, _WIDEST_NAME = 44.0, 80.0
_NAME_LINE = SMALL * 1.1
_TOP = MARGIN + HEADING * 1.7
_LEGEND = {marks.DESIGN: 31.0, marks.DIRECTION: 13.0}
_WRAPPED_LEGEND = {"single": 44.0, "double": 0.0}
_MOST_PAGES = 20
_TO_BASELINE = SMALL * 0.35
_GAP_FILL = "#F1F3F5"
# The designs differ in lightness and in outline too, so that they survive printing in grey.
_BUBBLES: list[dict[str, Any]] = [
    {"marker": "o", "markerfacecolor": "#0072B2", "markeredgewidth": 0},
    {"marker": "o", "markerfacecolor": "#F7DCA6", "markeredgecolor": "#A06A00"},
    {"marker": "s", "markerfacecolor": "white", "markeredgecolor": INK},
]
_NUMBER_COLORS = ("white", INK, INK)
# Neither colour is the one for praise or for blame, since an increase may be good or bad.
_SIGNS: list[dict[str, Any]] = [
    {"marker": "^", "markerfacecolor": "#8871D6", "markeredgewidth": 0},
    {"marker": "v", "markerfacecolor": "#A06A00", "markeredgewidth": 0},
    {"marker": "s", "markerfacecolor": GREY, "markeredgewidth": 0, "markersize": _SIGN - 1},
    {"marker": "o", "markerfacecolor": "white", "markeredgecolor": GREY, "markersize": _SIGN - 1},
]
_RING = {"marker": "o", "markerfacecolor": "white", "markeredgecolor": GREY}


class _Key(NamedTuple):
    name: str
    size: float
    style: dict[str, Any]


@dataclass(frozen=True)
class _Grid:
    """Where the cells go. The columns are cut into blocks that fit across the page."""

    left: float
    cell_width: float
    cell_height: float
    pages: list[list[tuple[list[int], list[int]]]]  # each block's rows and columns
    caption: str

    @classmethod
    def of(cls, evidence: EvidenceMap, view: str, width: str, most_pages: int) -> Self:
        canvas = Canvas(width)
        marks.check_view(view)
        if not (evidence.rows and evidence.columns):
            raise InputError(wording.why_empty(evidence))
        names = (_name_width(one) + _INDENT * bool(one.family) for one in evidence.rows)
        left = canvas.left + max(names) + _PAD
        needed = max((_content_width(own, view) for own in evidence.cells.values()), default=0)
        room = canvas.right - left
        most_across = max(int(room // max(needed + 1.5, 2 * LINE)), 1)

        caption = wording.caption(evidence, view)
        free = canvas.lowest(caption + _left_out(evidence, 0, 0)) - _TOP
        free -= _LEGEND[view] + _WRAPPED_LEGEND[width]
        around = max(map(_name_width, evidence.columns)) + 2 * _PAD
        most_down = max(int((free - around) // _TIGHTEST_ROW), 1)
        bands = _evenly(_largest(evidence.rows, most_down * most_pages), most_down)
        on_a_page = max(int(free // (around + _TIGHTEST_ROW * len(bands[0]))), 1)
        columns = _largest(evidence.columns, most_pages * on_a_page // len(bands) * most_across)
        runs = _evenly(columns, most_across)
        blocks = [(rows, own) for own in runs for rows in bands]
        pages = [blocks[at : at + on_a_page] for at in range(0, len(blocks), on_a_page)]
        caption += _left_out(evidence, sum(map(len, bands)), len(columns))
        height = min((free / len(pages[0]) - around) / len(bands[0]), _ROW)
        return cls(left, min(room / len(runs[0]), _WIDEST_CELL), height, pages, caption)


@print_settings()
def evidence_figure(
    evidence: EvidenceMap, view: str = marks.DESIGN, *, width: str = "double"
) -> Figure:
    """One view of the map on one page. Columns that do not fit across it go on beneath."""
    return _draw(evidence, view, width, _Grid.of(evidence, view, width, 1), 0)


@print_settings()
def evidence_pages(evidence: EvidenceMap, view: str) -> list[Callable[[], Figure]]:
    """`evidence_figure` over several pages, as a function that draws each of them."""
    grid = _Grid.of(evidence, view, "double", _MOST_PAGES)
    return [partial(_draw, evidence, view, "double", grid, page) for page in range(len(grid.pages))]


def _largest(side: list[Heading], most: int) -> list[int]:
    """The smallest members of open families give way first, since their families count them."""
    order = sorted(range(len(side)), key=lambda at: (bool(side[at].family), -side[at].studies))
    return sorted(order[:most])


def _evenly(places: list[int], most: int) -> list[list[int]]:
    size = ceil(len(places) / ceil(len(places) / most))
    return [places[at : at + size] for at in range(0, len(places), size)]


def _left_out(evidence: EvidenceMap, rows: int, columns: int) -> str:
    return room_for_only(
        ("largest", rows, len(evidence.rows), "rows"),
        ("largest", columns, len(evidence.columns), "columns"),
    )


@print_settings()
def _draw(evidence: EvidenceMap, view: str, width: str, grid: _Grid, page: int) -> Figure:
    canvas = Canvas(width)
    top = canvas.heading(MARGIN, wording.TITLES[view] + ", continued" * bool(page))
    draw_cell = _draw_bubbles if view == marks.DESIGN else _draw_signs
    for rows, columns in grid.pages[page]:
        first = top = _draw_column_names(canvas, [evidence.columns[c] for c in columns], grid, top)
        edges = [grid.left + at * grid.cell_width for at in range(len(columns) + 1)]
        for row in rows:
            heading = evidence.rows[row]
            _draw_row_name(canvas, heading, top + grid.cell_height / 2)
            canvas.line([grid.left if heading.family else canvas.left, edges[-1]], [top, top])
            for x, column in zip(edges, columns, strict=False):
                if entries := evidence.cells.get((row, column)):
                    draw_cell(canvas, entries, x, top, grid)
                else:
                    canvas.box(x, top, grid.cell_width, grid.cell_height, facecolor=_GAP_FILL)
            top += grid.cell_height
        canvas.line([canvas.left, edges[-1]], [top, top])
        for x in edges:
            canvas.line([x, x], [first, top], linewidth=0.3)
        top += _PAD
    top = _draw_legend(canvas, _keys(evidence, view), top)
    return canvas.finish(top + 1, grid.caption)


def _name_lines(heading: Heading) -> list[str]:
    """The name on one line or two. It is shortened if need be, but never its count."""
    name, count, bold = heading.name[:200], f"\xa0({heading.studies:,})", not heading.family
    first, *others = wrap(name + count, _WIDEST_NAME, SMALL, bold=bold)
    if not others:
        return [name + count]
    cut = min(others[0][0], len(name))
    rest = shortened(name[cut:], _WIDEST_NAME - width_of(count, SMALL, bold), SMALL, bold=bold)
    return [name[: min(first[1], cut)], rest + count]


def _name_width(heading: Heading) -> float:
    return max(width_of(line, SMALL, not heading.family) for line in _name_lines(heading))


def _content_width(entries: list[Entry], view: str) -> float:
    if view == marks.DESIGN:
        return sum(map(_diameter, marks.bubbles(entries)))
    counts = marks.directions(entries)
    halves = (max(counts.get(first, 0), counts.get(first + 1, 0)) for first in (0, 2))
    return sum(_SIGN + 1.5 + width_of(str(count), SMALL) for count in halves)


def _diameter(bubble: marks.Bubble) -> float:
    return max(_DIAMETERS[bubble.size], width_of(str(bubble.studies), SMALL) + 1.2)


def _placed_lines(heading: Heading, middle: float) -> Iterator[tuple[float, str]]:
    """Each line of a name with its baseline, so that together they are centred on `middle`."""
    lines = _name_lines(heading)
    for at, line in enumerate(lines):
        yield (
            middle + _TO_BASELINE + (at - (len(lines) - 1) / 2) * _NAME_LINE,
            line.replace("\xa0", " "),
        )


def _draw_row_name(canvas: Canvas, heading: Heading, middle: float) -> None:
    x = canvas.left + _INDENT * bool(heading.family)
    for y, line in _placed_lines(heading, middle):
        canvas.text(x, y, line, bold=not heading.family)


def _draw_column_names(canvas: Canvas, columns: list[Heading], grid: _Grid, top: float) -> float:
    """Write the names upwards above their columns. Returns where the cells start."""
    bottom = top + max(_name_width(heading) for heading in columns)
    for at, heading in enumerate(columns):
        for x, line in _placed_lines(heading, grid.left + (at + 0.5) * grid.cell_width):
            canvas.text(x, bottom, line, bold=not heading.family, rotation=90)
    return bottom + _PAD


def _mark(canvas: Canvas, x: float, y: float, size: float, style: dict[str, Any]) -> None:
    canvas.line([x], [y], **{"linestyle": "", "markersize": size, "markeredgewidth": 0.5, **style})


def _draw_bubble(canvas: Canvas, x: float, y: float, diameter: float, kind: int) -> None:
    is_square = _BUBBLES[kind]["marker"] == "s"
    _mark(canvas, x, y, diameter * (0.88 if is_square else 1), _BUBBLES[kind])


def _draw_bubbles(canvas: Canvas, entries: list[Entry], x: float, top: float, grid: _Grid) -> None:
    x += (grid.cell_width - _content_width(entries, marks.DESIGN)) / 2
    y = top + grid.cell_height / 2
    for bubble in marks.bubbles(entries):
        diameter, color = _diameter(bubble), _NUMBER_COLORS[bubble.kind]
        _draw_bubble(canvas, x + diameter / 2, y, diameter, bubble.kind)
        canvas.text(
            x + diameter / 2, y + _TO_BASELINE, str(bubble.studies), color=color, ha="center"
        )
        x += diameter


def _draw_signs(canvas: Canvas, entries: list[Entry], x: float, top: float, grid: _Grid) -> None:
    """Each direction has its own corner, so that a column can be read downwards."""
    counts, room = marks.directions(entries), grid.cell_width
    widths = {at: _SIGN + 1.5 + width_of(str(count), SMALL) for at, count in counts.items()}
    first, second = (max(widths.get(at, 0), widths.get(at + 1, 0)) for at in (0, 2))
    starts = x + 1.5, x + min(max(room / 2, first + 1.5), room - second)
    for at, count in counts.items():
        left, y = starts[at // 2], top + grid.cell_height * (0.27, 0.73)[at % 2]
        _mark(canvas, left + _SIGN / 2, y, _SIGN, _SIGNS[at])
        canvas.text(left + _SIGN + 0.6, y + _TO_BASELINE, str(count))


def _keys(evidence: EvidenceMap, view: str) -> list[list[_Key]]:
    """The legend's lines."""
    if view == marks.DIRECTION:
        return [[_Key(name, _SIGN, style) for name, style in zip(DIRECTIONS, _SIGNS, strict=True)]]
    designs = [
        _Key(KINDS[kind], _DIAMETERS[0], _BUBBLES[kind]) for kind in marks.kinds_in(evidence)
    ]
    sizes = [_Key(name, size, _RING) for name, size in zip(marks.SIZES, _DIAMETERS, strict=True)]
    return [designs, sizes] if designs else []


def _draw_legend(canvas: Canvas, lines: list[list[_Key]], top: float) -> float:
    """The canvas's own legend has no room for keys as large as the bubbles."""
    for keys in lines:
        x, height = canvas.left, max(LINE, *(key.size for key in keys)) + 2
        for name, size, style in keys:
            width = size + 3 + width_of(name, SMALL)
            if x + width > canvas.right:
                x, top = canvas.left, top + height
            _mark(canvas, x + size / 2, top + height / 2, size, style)
            canvas.text(x + size + 3, top + height / 2 + _TO_BASELINE, name)
            x += width + 10
        top += height
    return top
