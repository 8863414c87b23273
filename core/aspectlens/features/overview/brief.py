"""An overview in print, on one A4 page.

An overview has a limited number of rows, names are cut to one line, and each sentence has a limited
number of lines. So the page can always hold it at the smallest of `_ZOOMS`.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from matplotlib.figure import Figure

from aspectlens.display import fonts, palette
from aspectlens.display.canvas import BODY, GREY, INK, RULE, SMALL, Canvas, print_settings
from aspectlens.features.overview.chart import lay_out, leader
from aspectlens.features.overview.parts import (
    NO_ESTIMATE,
    Headline,
    Listing,
    Name,
    Parts,
    Point,
    Section,
    Sentence,
)

A4 = (595.28, 841.89)  # in points, as all lengths here
_ZOOMS = (1.12, 1.0, 0.9)
_MARGIN, _FOOT, _GUTTER, _GAP = 34.0, 26.0, 20.0, 11.0
_TITLE, _NAME, _HEADING, _LEADING = 17.0, 11.5, 9.5, 1.28
_ROW, _QUOTE = 12.0, 10.5
_CHART_HEIGHT, _BAR = 150.0, 50.0
_WASH, _WEAK, _SOUND = "#F3F5F8", "#E69F00", "#009E73"


class _Column(NamedTuple):
    left: float
    room: float

    @property
    def right(self) -> float:
        return self.left + self.room

    def inset(self, by: float) -> "_Column":
        return _Column(self.left + by, self.room - 2 * by)

    def split(self, count: int, gutter: float) -> list["_Column"]:
        step = (self.room + gutter) / max(count, 1)
        return [_Column(self.left + step * at, step - gutter) for at in range(count)]


@print_settings()
def brief_figure(parts: Parts) -> Figure:
    """In the largest type that fits."""
    for zoom in _ZOOMS:
        figure = _draw(_Page(zoom), parts)
        if zoom * figure.get_figheight() * 72 <= A4[1] - _FOOT:
            break
    figure.set_size_inches(A4[0] / 72, A4[1] / 72)
    return figure


def _draw(page: "_Page", parts: Parts) -> Figure:
    whole = _Column(page.left, page.room)
    halves = whole.split(2, _GUTTER)
    page.text(page.left, _MARGIN + 10, parts.name, size=_TITLE, bold=True, room=page.room)
    top = page.sentence(whole, _MARGIN + 16, parts.scope, lines=2) + 5
    if parts.warnings:
        top = page.status(whole, top, (" ".join(parts.warnings),), _WEAK) + 5
    if parts.headlines:
        top = page.headlines(whole, top, parts.headlines) + 5
    top = page.status(whole, top, parts.audit, _SOUND if parts.is_corrected else _WEAK)
    longest = max((p.share.value for own in parts.aspects for p in own.points), default=0) or 1
    sides = zip(halves, parts.sides, strict=True)
    top = max([page.listings(column, top, own, longest) for column, own in sides])
    if parts.chart.points:
        bottom = page.section(halves[1], top + _GAP, parts.changes)
        bottom = page.section(halves[1], bottom + _GAP, parts.standouts)
        top = max(bottom, page.chart(halves[0], top + _GAP, parts.chart))
    else:
        top = page.listings(whole, top, [parts.chart], longest)
        sections = zip(halves, (parts.changes, parts.standouts), strict=True)
        top = max([page.section(column, top + _GAP, own) for column, own in sections])
    page.line([page.left, page.right], [top + 7] * 2)
    return page.finish(top + 10, parts.footnote)


class _Page(Canvas):
    """Each method draws in a column from `top` downwards, and returns where it ended."""

    def __init__(self, zoom: float) -> None:
        super().__init__("double", zoom=zoom)
        self.width = A4[0] / zoom
        self.left, self.right = _MARGIN, self.width - _MARGIN
        self.room = self.right - self.left

    def sentence(
        self,
        column: _Column,
        top: float,
        sentence: Sentence,
        *,
        lines: int,
        size: float = BODY,
        color: str = INK,
    ) -> float:
        pieces = [(fonts.one_line(str(one)), isinstance(one, Name)) for one in sentence]
        letters = [(letter, bold) for text, bold in pieces for letter in text]
        text = "".join(letter for letter, _ in letters)
        # Lines are broken as if in one weight, and so leave room for the bold names.
        extra = sum(fonts.width_of(t, size, b) - fonts.width_of(t, size) for t, b in pieces if b)
        spans = list(fonts.wrap(text, column.room - min(extra, column.room / 8), size))
        for number, (start, end) in enumerate(spans[:lines], start=1):
            x, line = column.left, letters[start : end if number < lines else None]
            for bold, run in groupby(line, key=lambda pair: pair[1]):
                words = "".join(letter for letter, _ in run)
                if (room := column.right - x + 1) > size or fonts.width_of(words, size) < room:
                    self.text(x, top + size, words, size=size, bold=bold, room=room, color=color)
                x += fonts.width_of(words, size, bold)
            top += size * _LEADING
        return top

    def small(self, column: _Column, top: float, text: str) -> float:
        if not text:
            return top
        return self.sentence(column, top + 3, (text,), lines=4, size=SMALL, color=GREY)

    def status(self, column: _Column, top: float, sentence: Sentence, color: str) -> float:
        bottom = self.sentence(column.inset(8), top + 3, sentence, lines=4, size=7.5) + 4
        self.box(column.left, top, column.room, bottom - top, facecolor=_WASH)
        self.box(column.left, top, 2.5, bottom - top, facecolor=color, layer=2)
        return bottom

    def headlines(self, column: _Column, top: float, headlines: Sequence[Headline]) -> float:
        tiles = list(zip(column.split(len(headlines), 6), headlines, strict=True))
        below, bottom = top, top
        for tile, one in tiles:
            inner = tile.inset(7)
            self.text(inner.left, top + 13, one.label, color=GREY, room=inner.room)
            name = self.sentence(inner, top + 15, (Name(one.name),), lines=2, size=_NAME)
            below = max(below, name)
        for tile, one in tiles:
            bottom = max(bottom, self.sentence(tile.inset(7), below, one.detail, lines=2) + 5)
        for tile, one in tiles:
            self.box(
                tile.left, top, tile.room, bottom - top, fill=False, edgecolor=RULE, linewidth=0.5
            )
            self.box(tile.left, top, tile.room, 2, facecolor=_color(one.sentiment), layer=2)
        return bottom

    def title(self, column: _Column, top: float, text: str, room: float | None = None) -> float:
        room = room or column.room
        self.text(column.left, top + _HEADING, text, size=_HEADING, bold=True, room=room)
        self.line([column.left, column.right], [top + _HEADING + 4] * 2)
        return top + _HEADING + 5

    def listings(
        self, column: _Column, top: float, listings: Sequence[Listing], longest: float
    ) -> float:
        """`longest` is the share that fills a bar."""
        for listing in listings:
            if listing.title:
                top = self._table(column, top + _GAP, listing, longest)
            top = self.small(column, top, listing.note)
        return top

    def _table(self, column: _Column, top: float, listing: Listing, longest: float) -> float:
        rows = [_cells(point)[: len(listing.columns)] for point in listing.points]
        edges: list[float] = []  # each column's right one
        edge = column.right
        for at, heading in reversed(list(enumerate(listing.columns if rows else ()))):
            cells = [row[at] for row in rows]
            self.text(edge, top + _HEADING, heading, color=GREY, ha="right")
            edges.insert(0, edge)
            edge -= max(fonts.width_of(heading, SMALL), *map(_cell_width, cells)) + 8
        names = _Column(column.left, edge - column.left)
        widths = (fonts.width_of(point.subject.name[:40], BODY) for point in listing.points)
        indent = min(max(widths, default=0) + 1, names.room - 14)  # of the bars
        top = self.title(column, top, listing.title, names.room + 6)
        for point, cells in zip(listing.points, rows, strict=True):
            baseline = top + _ROW - 2
            for right, (main, minor) in zip(edges, cells, strict=True):
                self.text(right - _cell_width((main, minor)), baseline, main, size=BODY)
                self.text(right, baseline, minor, color=GREY, ha="right")
            if point.subject.theme:
                self._theme(names, baseline, point)
            else:
                self.text(names.left, baseline, point.subject.name, size=BODY, room=indent)
                length = min(_BAR, names.room - indent - 4) * point.share.value / longest
                color = _color(point.subject.sentiment)
                self.box(names.left + indent + 4, baseline - 5.5, length, 5.5, facecolor=color)
            top += _ROW
            if point.quote:
                quote = f"“{point.quote.text}”"
                self.text(column.left, top + SMALL, quote, color=GREY, room=column.room)
                top += _QUOTE
        return top

    def _theme(self, column: _Column, baseline: float, point: Point) -> None:
        theme = point.subject
        tag = fonts.width_of(f"  {point.tag}", SMALL) if point.tag else 0
        name = self.label(theme.name, column.room - tag, BODY, bold=True)
        self.text(column.left, baseline, name, size=BODY, bold=True)
        x = column.left + fonts.width_of(name, BODY, bold=True) + 4
        self.text(x, baseline, point.tag, color=_color(theme.sentiment))
        if x + tag + fonts.width_of(theme.aspect, SMALL) < column.right:
            self.text(x + tag, baseline, theme.aspect, color=GREY)

    def section(self, column: _Column, top: float, section: Section) -> float:
        top = self.title(column, top, section.title)
        for line in section.lines:
            top = self.sentence(column, top + 2.5, line, lines=2)
        return self.small(column, top, section.note)

    def chart(self, column: _Column, top: float, chart: Listing) -> float:
        top = self.title(column, top, chart.title) + 9
        left, width, height = column.left + 30, column.room - 40, _CHART_HEIGHT
        layout = lay_out(chart.points, width, height, SMALL, _label_width)
        for label, y in layout.up.items():
            self.line(
                [left, left + width],
                [top + y] * 2,
                color=GREY if label == "0" else RULE,
                linewidth=0.3,
            )
            self.text(left - 4, top + y + 2.5, label, color=GREY, ha="right")
        for label, x in layout.across.items():
            self.text(left + x, top + height + 10, label, color=GREY, ha="center")
        across, up = chart.columns
        self.text(left + width / 2, top + height + 20, across, color=GREY, ha="center")
        self.text(column.left + 6, top + height / 2, up, color=GREY, ha="center", rotation=90)
        for dot in layout.dots:
            x, y, color = left + dot.x, top + dot.y, _color(dot.point.subject.sentiment)
            self.line(
                [x, x], [top + end for end in dot.ends], color=color, alpha=0.3, linewidth=1.2
            )
            if end := leader(dot, _label_width(dot.label), SMALL):
                self.line([x, left + end[0]], [y, top + end[1]], color=GREY, linewidth=0.4)
            self.line([x], [y], color=color, marker="o", markersize=5)
            if dot.label_at:
                self.text(
                    left + dot.label_at[0], top + dot.label_at[1] + 2.5, dot.label, ha="center"
                )
        return self.small(column, top + height + 22, chart.note)


def _cells(point: Point) -> list[tuple[str, str]]:
    """Each cell's number, and what follows it in small type."""
    cost = (point.cost.stars.shown, point.cost.margin) if point.cost else ("", NO_ESTIMATE)
    return [(point.texts.shown, ""), (point.share.shown, point.interval), cost]


def _cell_width(cell: tuple[str, str]) -> float:
    main, minor = cell
    return fonts.width_of(main, BODY) + (fonts.width_of(f" {minor}", SMALL) if minor else 0)


def _label_width(label: str) -> float:
    return fonts.width_of(label, SMALL)


def _color(sentiment: str) -> str:
    return palette.sentiment_color(sentiment, [sentiment] if sentiment else [])
