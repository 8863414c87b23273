"""A matrix's trends as plain SVG, since a tab takes seconds to load Plotly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aspectlens.display.html import as_html
from aspectlens.features.matrix.cells import Line, trend_ceiling, trend_lines, trend_ticks
from aspectlens.features.matrix.counts import Matrix

_DASHES = ("none", "8 5", "2 4", "8 4 2 4")


def trend_panels(matrix: Matrix, headings: Mapping[str, str]) -> str:
    """A chart for each of these names of rows, under its heading, which is HTML."""
    lines, ticks = trend_lines(matrix), trend_ticks(matrix)
    places = np.asarray(matrix.columns.places, dtype=float)
    panels = []
    for name, heading in headings.items():
        scale = _Scale(np.nanmin(places), np.nanmax(places), trend_ceiling(matrix, lines[name]))
        panels.append(
            f"<figure><figcaption>{heading}{_verdicts(lines[name])}</figcaption>"
            f'<svg role="img" aria-label="{as_html(f"{name} along {matrix.columns.name}")}">'
            f"{''.join(_axes(scale, ticks))}{''.join(_drawn(line, scale) for line in lines[name])}"
            "</svg></figure>"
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
    runs = line.runs()
    points = [point for run in runs for _, point in run.iterrows()]
    dots = (
        f'<circle cx="{scale.x(point["place"])}%" cy="{scale.y(point["share"])}%" '
        f'r="{3.5 if len(points) < 20 else 2}">'
        f"<title>{as_html(_described(line, point))}</title></circle>"
        for point in points
    )
    return (
        f'<g fill="{line.color}"><svg viewBox="0 0 100 100" preserveAspectRatio="none">'
        f"{''.join(_stretch(line, run, scale) for run in runs)}</svg>{''.join(dots)}</g>"
    )


def _stretch(line: Line, run: pd.DataFrame, scale: _Scale) -> str:
    """The line and its band over columns with no gap. A lone column's band is a bar."""
    places = run["place"]
    band = f"{scale.path(places, run['high'])} {scale.path(places[::-1], run['low'][::-1])}"
    if len(run) == 1:
        return f'<polyline class="lone" points="{band}" stroke="{line.color}"/>'
    path = scale.path(places, run["share"])
    return f'<polygon points="{band}"/><polyline points="{path}" {_stroke(line)}/>'


def _stroke(line: Line) -> str:
    return f'stroke="{line.color}" stroke-dasharray="{_DASHES[line.style % len(_DASHES)]}"'


def _verdicts(lines: Sequence[Line]) -> str:
    """The chart's legend, with each line's verdict and its explanation."""
    items = (
        f'<li><svg aria-hidden="true"><polyline points="0,2 22,2" {_stroke(line)}/></svg>'
        f"<b>{as_html(line.name)}</b>: {as_html(line.verdict)}"
        f"<small>{as_html(line.explanation)}</small></li>"
        for line in lines
    )
    return f'<ul class="al-verdicts">{"".join(items)}</ul>'


def _described(line: Line, point: pd.Series) -> str:
    return (
        f"{line.name}, {point['column']}: {point['share']:.0%} "
        f"({point['low']:.0%} to {point['high']:.0%}), {point['texts']:,} of {point['of']:,}"
    )
