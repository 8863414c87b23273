"""How often each remark is made against the rating that goes with it, on screen and in print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from aspectlens._util.errors import InputError
from aspectlens.display import palette
from aspectlens.display.canvas import GREY, INK, MARGIN, SMALL, Canvas, print_settings
from aspectlens.display.fonts import width_of
from aspectlens.display.html import plotly_text
from aspectlens.display.labels import label_extent, place_labels, screen_width
from aspectlens.display.prose import abridged, counted
from aspectlens.features.adjustment import Floats, covariates
from aspectlens.features.drivers import drivers, rating_unit
from aspectlens.features.reviewer_bias import ratings_of
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

_PRINT_HEIGHTS, _MOST_POINTS = {"single": 190.0, "double": 270.0}, {"single": 12, "double": 20}
_LEFT, _RIGHT = 34.0, 10.0  # beside the printed frame
_LIVE_WIDTH, _LIVE_HEIGHT, _LIVE_TYPE = 720, 420, 12
_LONGEST_LABEL = 30
_HOW_OFTEN = "Share of texts that make the remark"
_LOG_TICKS = np.outer(10.0 ** np.arange(-5, 1), [1, 2, 5]).ravel()


@dataclass(frozen=True)
class Chart:
    """A result of `drivers`, with what its caption needs."""

    table: pd.DataFrame
    texts: int
    rated: int
    unit: str
    sentiments: Sequence[str]
    held: str  # what was held fixed, in words

    @classmethod
    def of(cls, view: CorrectedView, ids: Ids, by_theme: bool = False) -> "Chart":
        chosen = view.choose(ids)
        table = drivers(view, view.ids[chosen], by_theme)
        rated = chosen & ~np.isnan(ratings_of(view))
        texts = covariates(view).take(rated)
        held = f"length{f', {texts.groups}' * texts.has_groups} and the other remarks"
        counts = int(chosen.sum()), int(rated.sum())
        return cls(table, *counts, rating_unit(view), view.lens.sentiments, held)

    @property
    def axis_title(self) -> str:
        return f"Difference in rating, in {self.unit}"

    def points(self, most: int) -> pd.DataFrame:
        """The remarks to draw, with their shares and labels.

        Those come first that go with the most stars in all, by the near end of their interval.
        Those whose interval holds 0 come last.
        """
        table = self.table.dropna(subset="stars")
        if table.empty:
            raise InputError(
                "No remark is in enough texts with differing ratings to draw. Choose more texts."
            )
        surely = table["low"].clip(lower=-table["high"]).clip(lower=0.01) * table["texts"]
        # The sentiments take turns, or the commoner praise would leave no room for complaints.
        turns = surely.groupby(table["sentiment"]).rank(method="first", ascending=False)
        turns += len(table) * ((table["low"] < 0) & (table["high"] > 0))
        table = table.loc[turns.sort_values(kind="stable").index[:most]]
        names = table["theme" if "theme" in table else "aspect"].map(
            lambda name: abridged(name, _LONGEST_LABEL)
        )
        return table.assign(share=table["texts"] / self.texts, label=names)

    def caption(self, drawn: int, intervals: str = "Bars") -> str:
        kind = "theme" if "theme" in self.table else "remark"
        caption = (
            f"The difference in rating between texts with and without each {kind}, holding "
            f"{self.held} fixed, among {counted(self.rated, 'rated text')}. It is an association, "
            f"not an effect. {intervals} are 95% intervals, which treat the lens as perfect."
        )
        if drawn < (estimated := self.table["stars"].count()):
            caption += f" The {drawn} weightiest of {counted(estimated, kind)} are drawn."
        if missing := len(self.table) - estimated:
            caption += f" Too rare, or never apart from another: {counted(missing, kind)}."
        return caption


@dataclass(frozen=True)
class _Frame:
    """Places shares and stars in a frame, from its top left corner."""

    width: float
    height: float
    shares: Floats  # the ticks across
    stars: Floats  # the ticks upwards

    @classmethod
    def around(cls, points: pd.DataFrame, width: float, height: float) -> "_Frame":
        least, most = points["share"].min(), points["share"].max()
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values
        shares = np.asarray(ticks(0, min(1.1 * most, 1)))
        if most > 12 * least:  # A plain scale would crowd the rare remarks together.
            first, last = _LOG_TICKS.searchsorted([0.95 * least, min(1.05 * most, 1)])
            shares = _LOG_TICKS[max(first - 1, 0) : last + 1]
        stars = ticks(min(points["low"].min(), 0), max(points["high"].max(), 0))
        return cls(width, height, shares, np.asarray(stars))

    @property
    def across_title(self) -> str:
        return _HOW_OFTEN + " (log scale)" * bool(self.shares[0])

    def x(self, shares: Any) -> Floats:
        scaled = np.log if self.shares[0] else np.asarray
        first, last = scaled(self.shares[[0, -1]])
        return np.asarray(self.width * (scaled(shares) - first) / (last - first))

    def y(self, stars: Any) -> Floats:
        return np.asarray(self.height * (self.stars[-1] - stars) / np.ptp(self.stars))

    def ticks(self) -> tuple[dict[float, str], dict[float, str]]:
        across = {float(self.x(tick)): f"{round(100 * tick, 6):g}%" for tick in self.shares}
        return across, {float(self.y(tick)): _signed(round(tick, 9)) for tick in self.stars}

    def laid_out(
        self, points: pd.DataFrame, size: float, measure: Callable[[str], float]
    ) -> pd.DataFrame:
        """The points with their places, and their labels' where there is room."""
        x, (y, top, bottom) = self.x(points["share"]), self.y(points[["stars", "high", "low"]]).T
        widths = np.array([measure(label) for label in points["label"]])
        # Labels keep clear of the bars and of the line at 0, which stand in as rows of points.
        along = [np.arange(a, b, size / 8) for a, b in zip(top, bottom, strict=True)]
        bars = np.column_stack([np.repeat(x, list(map(len, along))), np.concatenate(along)])
        line = np.arange(0, self.width, size / 8)
        bars = np.vstack([bars, np.column_stack([line, np.full(len(line), self.y(0))])])
        frame, radii = np.array([self.width, self.height]), np.full(len(x), 0.4 * size)
        at = place_labels(np.column_stack([x, y]), widths, frame, size, radii=radii, scatter=bars)
        return points.assign(
            x=x, y=y, top=top, bottom=bottom, label_width=widths, label_x=at[:, 0], label_y=at[:, 1]
        )


@print_settings()
def drivers_figure(chart: Chart, *, width: str = "double") -> Figure:
    canvas = Canvas(width)
    points, height = chart.points(_MOST_POINTS[width]), _PRINT_HEIGHTS[width]
    frame = _Frame.around(points, canvas.room - _LEFT - _RIGHT, height)
    subject = "Themes" if "theme" in points else "Aspects"
    top = canvas.heading(MARGIN, f"{subject}: how often, and with what rating")
    styles = {name: _style(chart, name) for name in chart.sentiments}
    keys = [Line2D([], [], linestyle="", **style) for style in styles.values()]
    left, top = canvas.left + _LEFT, canvas.legend(top, keys, list(styles)) + 4
    across, up = frame.ticks()
    for x, label in across.items():
        canvas.line([left + x] * 2, [top, top + height], linewidth=0.3)
        canvas.text(left + x, top + height + SMALL + 3, label, color=GREY, ha="center")
    for y, label in up.items():
        rule = {"color": INK} if label == "0" else {"linewidth": 0.3}
        canvas.line([left, left + frame.width], [top + y] * 2, **rule)
        canvas.text(left - 4, top + y + SMALL * 0.32, label, color=GREY, ha="right")
    canvas.text(left + frame.width / 2, top + height + 22, frame.across_title, ha="center")
    canvas.text(canvas.left + SMALL, top + height / 2, chart.axis_title, ha="center", rotation=90)
    laid = frame.laid_out(points, SMALL, lambda label: width_of(label, SMALL))
    corner = np.array([left, top])
    for point in laid.to_dict("records"):
        style, (x, y) = styles[point["sentiment"]], corner + np.array([point["x"], point["y"]])
        ends = [top + point["top"], top + point["bottom"]]
        canvas.line([x, x], ends, color=style["color"], linewidth=0.8, alpha=0.6)
        canvas.line([x], [y], **style)
        if not np.isnan(point["label_x"]):
            center = corner + np.array([point["label_x"], point["label_y"]])
            half = label_extent(point["label_width"], SMALL) - 0.6
            edge = np.clip((x, y), center - half, center + half)
            canvas.line([x, edge[0]], [y, edge[1]], color=GREY, linewidth=0.3)
            # Where a label has to cross a bar, the bar fades behind it.
            canvas.box(*(center - half), *(2 * half), layer=3, facecolor="white", alpha=0.75)
            canvas.text(center[0], center[1] + SMALL * 0.32, point["label"], ha="center")
    return canvas.finish(top + height + 29, chart.caption(len(points)))


def drivers_plot(chart: Chart) -> go.Figure:
    """The interactive chart. Hovering over a point gives its numbers."""
    points = chart.points(_MOST_POINTS["double"])
    frame = _Frame.around(points, _LIVE_WIDTH, _LIVE_HEIGHT)
    laid = frame.laid_out(points, _LIVE_TYPE, lambda label: screen_width(label, _LIVE_TYPE, False))
    figure = go.Figure()
    for name, own in laid.groupby("sentiment", sort=False):
        marker = palette.marker(chart.sentiments.index(str(name)))[0]
        figure.add_scatter(
            x=own["x"],
            y=own["y"],
            error_y={"array": (own["bottom"] - own["top"]) / 2, "width": 0, "thickness": 1},
            text=[_described(chart, point) for _, point in own.iterrows()],
            hovertemplate="%{text}<extra></extra>",
            mode="markers",
            marker={"color": _style(chart, str(name))["color"], "symbol": marker, "size": 9},
            name=plotly_text(str(name)),
        )
    line = {"axref": "x", "ayref": "y", "arrowwidth": 0.5, "arrowcolor": palette.MUTED}
    for point in laid.dropna(subset="label_x").to_dict("records"):
        place = {"x": point["x"], "y": point["y"], "ax": point["label_x"], "ay": point["label_y"]}
        figure.add_annotation(text=plotly_text(point["label"]), borderpad=0, **place, **line)
    across, up = (
        {"tickvals": list(ticks), "ticktext": list(ticks.values()), "zeroline": False}
        for ticks in frame.ticks()
    )
    figure.add_hline(float(frame.y(0)), line={"color": palette.MUTED, "width": 1})
    return figure.update_layout(
        width=_LIVE_WIDTH + 100,
        height=_LIVE_HEIGHT + 100,
        margin={"l": 75, "r": 25, "t": 40, "b": 60},
        font_size=_LIVE_TYPE,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"title": frame.across_title, "range": [0, frame.width], **across},
        yaxis={"title": f"{chart.axis_title} (an association)", "range": [frame.height, 0], **up},
    )


def _style(chart: Chart, sentiment: str) -> dict[str, Any]:
    color = palette.sentiment_color(sentiment, chart.sentiments)
    return {"color": color, "marker": palette.marker(chart.sentiments.index(sentiment))[1], "ms": 4}


def _described(chart: Chart, point: pd.Series) -> str:
    return (
        f"{plotly_text(point['label'])}: {counted(point['texts'], 'text')} ({point['share']:.1%})"
        f"<br>{point['stars']:+.2f} {chart.unit} ({point['low']:+.2f} to {point['high']:+.2f})"
    )


def _signed(value: float) -> str:
    return f"{value:+g}".replace("-", "−") if value else "0"
