"""The spread of reviewers' leniency, and what it does to items' ratings."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aspectlens.display import palette
from aspectlens.display.canvas import GREY, INK, MARGIN, Canvas, plain_number, print_settings
from aspectlens.features.reviewer_bias.leniency import HARSH, LENIENT, TYPICAL

_COLORS = {HARSH: palette.color(4), TYPICAL: palette.MUTED, LENIENT: palette.color(7)}
_AXIS_TITLE = "Leniency, in rating points"
_BINS = 21
_MOST_ITEMS = 15
_HISTOGRAM_HEIGHT, _ITEM_HEIGHT, _TICKS_HEIGHT, _NAME_ROOM = 108.0, 10.0, 12.0, 70.0


def _histogram(reviewers: pd.DataFrame) -> pd.DataFrame:
    """The number of reviewers of each group in equal bins around zero, indexed by bin centre."""
    reach = max(reviewers["leniency"].abs().max(), 0.1) * 1.05
    edges = np.linspace(-reach, reach, _BINS + 1)
    counts = {
        group: np.histogram(reviewers.loc[reviewers["group"] == group, "leniency"], edges)[0]
        for group in _COLORS
    }
    return pd.DataFrame(counts, index=(edges[1:] + edges[:-1]) / 2)


def leniency_bars(reviewers: pd.DataFrame) -> go.Figure:
    counts = _histogram(reviewers)
    figure = go.Figure()
    for group, color in _COLORS.items():
        hover = "About %{x:+.2f}: %{y}"
        figure.add_bar(
            x=counts.index, y=counts[group], name=group, marker_color=color, hovertemplate=hover
        )
    figure.update_layout(
        height=260,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        barmode="stack",
        bargap=0.1,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        xaxis={"title": _AXIS_TITLE, "fixedrange": True},
        yaxis={"title": "Reviewers", "fixedrange": True},
    )
    return figure


@print_settings()
def leniency_figure(reviewers: pd.DataFrame, items: pd.DataFrame) -> Figure:
    """A histogram of `study.reviewers`, above the first rows of `study.item_ratings`."""
    canvas = Canvas("single")
    top = canvas.heading(MARGIN, "Reviewers by their leniency")
    with canvas.panels(top, _HISTOGRAM_HEIGHT) as (axes,):
        _draw_histogram(axes, _histogram(reviewers))
    top += _HISTOGRAM_HEIGHT
    if items.empty:
        return canvas.finish(top)

    shown = items[:_MOST_ITEMS]
    top = canvas.heading(top + 8, "Items' mean ratings")
    height = len(shown) * _ITEM_HEIGHT + _TICKS_HEIGHT
    with canvas.panels(top, height) as (axes,):
        _draw_ratings(axes, [canvas.label(name, _NAME_ROOM) for name in shown["item"]], shown)
    caption = "Grey: raw. Black: corrected for leniency."
    if len(shown) < len(items):
        caption += f" The {_MOST_ITEMS} most reviewed of {len(items):,} items."
    return canvas.finish(top + height + 3, caption)


def _draw_histogram(axes: Axes, counts: pd.DataFrame) -> None:
    width, bottoms = 0.9 * (counts.index[1] - counts.index[0]), counts.cumsum(axis=1) - counts
    for group, color in _COLORS.items():
        label = f"{group} ({counts[group].sum():,})"
        axes.bar(counts.index, counts[group], width, bottoms[group], color=color, label=label)
    axes.legend(ncols=len(_COLORS), loc="lower left", bbox_to_anchor=(0, 1.08))
    axes.set(
        xlabel=_AXIS_TITLE,
        ylabel="Reviewers",
        xmargin=0,
        ylim=(0, max(counts.sum(axis=1).max(), 1)),
    )
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    _style_rating_axis(axes)


def _draw_ratings(axes: Axes, names: list[str], items: pd.DataFrame) -> None:
    rows, ratings = range(len(items)), items[["raw", "corrected"]].to_numpy()
    axes.hlines(rows, items["raw"], items["corrected"], color=GREY)
    axes.plot(items["raw"], rows, "o", color=palette.MUTED, markersize=6.5, clip_on=False)
    axes.plot(items["corrected"], rows, "o", color=INK, markersize=4, clip_on=False)
    axes.set_yticks(rows, names, color=INK)
    axes.set(xlim=(ratings.min() - 0.1, ratings.max() + 0.1), ylim=(len(items) - 0.5, -0.5))
    _style_rating_axis(axes)


def _style_rating_axis(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(plain_number)
    axes.grid(axis="y", clip_on=False)
