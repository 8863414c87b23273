"""A matrix's shares along its ordered columns: as lines, and as small charts for the dashboard.

The charts are plain SVG, since a tab takes seconds to load Plotly and start its first charts.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aspectlens.figures.heat_map import FEWEST_TO_SHADE, sentiment_color
from aspectlens.figures.markup import as_html
from aspectlens.views.matrix import TOO_FEW, Matrix

_MOST_TICKS = 5
_DASHES = ("none", "8 5", "2 4", "8 4 2 4")
TREND_HINT = (
    "Is each share rising or falling? The true share is likely to lie within the band. "
    f"Lines leave out the columns of fewer than {FEWEST_TO_SHADE} texts."
)


@dataclass(frozen=True)
class Line:
    """One row's shares along ordered columns, where it has any."""

    name: str
    color: str
    style: int
    points: pd.DataFrame  # column, place, texts, of, share, low, high
    verdict: str


def trend_lines(matrix: Matrix) -> dict[str, list[Line]]:
    """Per aspect, a line for each of its rows."""
    trends, table = matrix.trends(), matrix.table()
    width = len(matrix.columns.labels)
    lines: dict[str, list[Line]] = {}
    for row, (aspect, sentiment, _, p, verdict) in enumerate(trends.to_numpy()):
        points = table.iloc[row * width : (row + 1) * width].assign(place=matrix.columns.places)
        if verdict != TOO_FEW:
            verdict += " (p < 0.001)" if p < 0.001 else f" (p = {p:.{3 if p < 0.1 else 2}f})"
        own = lines.setdefault(aspect, [])
        color = sentiment_color(matrix, sentiment)
        name = sentiment or ("mentions" if matrix.rows.name == "aspect" else "texts")
        own.append(Line(name, color, len(own), points.dropna(), verdict))
    return lines


def trend_ticks(matrix: Matrix) -> list[tuple[float, str]]:
    """Places and labels from the first on, far enough apart to be read."""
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
        f"Shares along {matrix.columns.name}, with 95% Wilson intervals as bands. Cochran–Armitage "
        "test for a steady rise or fall; p is adjusted for the number of lines (Holm)."
    )


def trend_panels(matrix: Matrix, headings: Mapping[str, str]) -> str:
    """A chart for each of these names of rows, under its heading, which is HTML."""
    lines, ticks = trend_lines(matrix), trend_ticks(matrix)
    places = np.asarray(matrix.columns.places, dtype=float)
    scale = _Scale(np.nanmin(places), np.nanmax(places), matrix.ceiling)
    panels = (
        f"<figure><figcaption>{heading}{_verdicts(lines[name])}</figcaption>"
        f'<svg role="img" aria-label="{as_html(f"{name} along {matrix.columns.name}")}">'
        f"{''.join(_axes(scale, ticks))}{''.join(_drawn(line, scale) for line in lines[name])}"
        "</svg></figure>"
        for name, heading in headings.items()
    )
    return f'<div class="al-trends">{"".join(panels)}</div>'


@dataclass(frozen=True)
class _Scale:
    """To percentages of a chart's width and height, so that its text is never stretched."""

    first: float
    last: float
    ceiling: float

    def x(self, place: float) -> str:
        span = self.last - self.first
        return f"{100 * (place - self.first) / span if span else 50:.2f}"

    def y(self, share: float) -> str:
        return f"{100 * (1 - min(share / self.ceiling, 1)):.2f}"

    def path(self, places: pd.Series, shares: pd.Series) -> str:
        return " ".join(f"{self.x(a)},{self.y(b)}" for a, b in zip(places, shares, strict=True))


def _axes(scale: _Scale, ticks: Sequence[tuple[float, str]]) -> Iterator[str]:
    for share in np.linspace(0, scale.ceiling, 5 if scale.ceiling == 1 else 3):
        y = scale.y(share)
        yield f'<line x2="100%" y1="{y}%" y2="{y}%"/>'
        yield f'<text class="share" x="-8" y="{y}%">{100 * share:.3g}%</text>'
    for place, label in ticks:
        yield f'<text x="{scale.x(place)}%" y="100%" dy="20">{as_html(label)}</text>'


def _drawn(line: Line, scale: _Scale) -> str:
    points = line.points[line.points["of"] >= FEWEST_TO_SHADE]
    places = points["place"]
    band = f"{scale.path(places, points['high'])} {scale.path(places[::-1], points['low'][::-1])}"
    dots = (
        f'<circle cx="{scale.x(point["place"])}%" cy="{scale.y(point["share"])}%" '
        f'r="{3.5 if len(points) < 20 else 2}">'
        f"<title>{as_html(_described(line, point))}</title></circle>"
        for _, point in points.iterrows()
    )
    return (
        f'<g fill="{line.color}"><svg viewBox="0 0 100 100" preserveAspectRatio="none">'
        f'<polygon points="{band}"/>'
        f'<polyline points="{scale.path(places, points["share"])}" {_stroke(line)}/>'
        f"</svg>{''.join(dots)}</g>"
    )


def _stroke(line: Line) -> str:
    return f'stroke="{line.color}" stroke-dasharray="{_DASHES[line.style % len(_DASHES)]}"'


def _verdicts(lines: Sequence[Line]) -> str:
    """The chart's legend, with each line's verdict."""
    items = (
        f'<li><svg aria-hidden="true"><polyline points="0,2 22,2" {_stroke(line)}/></svg>'
        f"<b>{as_html(line.name)}</b>: {as_html(line.verdict)}</li>"
        for line in lines
    )
    return f'<ul class="al-verdicts">{"".join(items)}</ul>'


def _described(line: Line, point: pd.Series) -> str:
    return (
        f"{line.name}, {point['column']}: {point['share']:.0%} "
        f"({point['low']:.0%} to {point['high']:.0%}), {point['texts']:,} of {point['of']:,}"
    )
