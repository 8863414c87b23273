"""An overview as plain text, for a terminal."""

import textwrap
from collections.abc import Iterator

from aspectlens.features.overview.parts import NO_ESTIMATE, Listing, Parts, Point, plainly

_WIDTH = 96


def overview_text(parts: Parts) -> str:
    headlines = (f"{one.label}: {one.name}, {plainly(one.detail)}" for one in parts.headlines)
    blocks = [
        _wrapped(parts.name, plainly(parts.scope), *parts.warnings),
        _wrapped(*headlines),
        _wrapped(plainly(parts.audit)),
    ]
    for pair in parts.sides:
        blocks += ["\n".join(_table(listing)) for listing in pair]
    if not parts.chart.points:
        blocks.append(_wrapped(parts.chart.title, parts.chart.note))
    for section in (parts.changes, parts.standouts):
        lines = (f"- {plainly(line)}" for line in section.lines)
        blocks.append(_wrapped(section.title, *lines, section.note))
    return "\n\n".join(filter(None, [*blocks, _wrapped(parts.footnote)]))


def _table(listing: Listing) -> Iterator[str]:
    rows = [[listing.title, *listing.columns]]
    rows += [_cells(point)[: len(rows[0])] for point in listing.points]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for (name, *numbers), point in zip(rows, [None, *listing.points], strict=True):
        if any(rows[0]):
            yield "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        if point and point.quote:
            yield f"    “{point.quote.text}”"
    if listing.note:
        yield _wrapped(listing.note)


def _cells(point: Point) -> list[str]:
    subject, cost = point.subject, point.cost
    about = ", ".join(filter(None, [subject.theme and subject.aspect, point.tag]))
    return [
        f"  {subject.name}{f' ({about})' if about else ''}",
        point.texts.shown,
        f"{point.share} {point.interval}".strip(),
        f"{cost.stars} {cost.margin}".strip() if cost else NO_ESTIMATE,
    ]


def _wrapped(*paragraphs: str) -> str:
    return "\n".join(
        textwrap.fill(one, _WIDTH, subsequent_indent="  ") for one in paragraphs if one
    )
