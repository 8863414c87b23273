"""The corrected shares in print, each with its interval and beside the lens's own count."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aspectlens.display import palette
from aspectlens.display.canvas import GREY, INK, MARGIN, SMALL, Canvas, print_settings
from aspectlens.display.prose import counted, room_for_only

_ROW, _GAP, _AROUND = 10.5, 5.0, 40.0
_LENS_KEY = "Hollow diamonds are the lens's own shares"
_CORRECTED_KEY = ", and dots the corrected ones, with their 95% intervals"
# Where the sentiments, the chart and the two columns of numbers start, in points.
_SENTIMENT, _CHART, _CHART_END, _BY_LENS, _CORRECTED = 88.0, 142.0, 338.0, 356.0, 420.0
_HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "markeredgewidth": 0.7, "markersize": 3.6}


@print_settings()
def shares_figure(table: pd.DataFrame, sentiments: Sequence[str], note: str) -> Figure:
    """A result of `shown_shares` on one page, with `note` in its caption."""
    first = _pages(table, note)[0]
    aspects = first["aspect"].nunique(), table["aspect"].nunique()
    return _draw(first, sentiments, note + room_for_only(("first", *aspects, "aspects")))


@print_settings()
def share_pages(
    table: pd.DataFrame, sentiments: Sequence[str], note: str
) -> list[Callable[[], Figure]]:
    """`shares_figure` over several pages, as a function that draws each of them."""
    return [partial(_draw, page, sentiments, note) for page in _pages(table, note)]


def _pages(table: pd.DataFrame, note: str) -> list[pd.DataFrame]:
    size = int(table["aspect"].value_counts().max())
    caption = f"{_LENS_KEY}{_CORRECTED_KEY}. {note}{room_for_only(('first', 0, 1, 'aspects'))}"
    step = max(int((Canvas("double").lowest(caption) - _AROUND) // (size * _ROW + _GAP)), 1) * size
    return [table.iloc[first : first + step] for first in range(0, len(table), step)]


@print_settings()
def _draw(table: pd.DataFrame, sentiments: Sequence[str], note: str) -> Figure:
    canvas, checked = Canvas("double"), table[table["checked"]]
    texts = counted(int(table["of"].iloc[0]), "text")
    title = "corrected by an audit" if len(checked) else "not checked"
    top = canvas.heading(MARGIN, f"Shares of all {texts}, {title}")
    highest = max([0.01, *table["lens_share"], *checked["high"]])
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, highest)

    def x_of(share: float) -> float:
        return _CHART + (_CHART_END - _CHART) * share / float(ticks[-1])

    canvas.text(_BY_LENS, top + SMALL, "By the lens (texts)", color=GREY)
    canvas.text(_CORRECTED, top + SMALL, "Corrected (95% interval)", color=GREY)
    first = top = top + _ROW + 2
    for aspect, own in table.groupby("aspect", sort=False):
        canvas.line([canvas.left, canvas.right], [top] * 2)
        top += _GAP / 2
        canvas.text(canvas.left, top + SMALL, str(aspect), bold=True, room=_SENTIMENT - 2 * MARGIN)
        for row in own.to_dict("records"):
            name, baseline, middle = row["sentiment"], top + SMALL, [top + SMALL * 0.66]
            color = palette.sentiment_color(name, sentiments) if name else INK
            canvas.text(_SENTIMENT, baseline, name or "any mention", room=_CHART - _SENTIMENT - 6)
            canvas.text(_BY_LENS, baseline, row["by_lens"])
            canvas.text(_CORRECTED, baseline, row["corrected"], bold=row["checked"])
            if row["checked"]:
                ends = [x_of(row["low"]), x_of(row["high"])]
                canvas.line(ends, middle * 2, color=color, linewidth=1.2)
            canvas.line([x_of(row["lens_share"])], middle, color=color, marker="D", **_HOLLOW)
            if row["checked"]:
                canvas.line([x_of(row["share"])], middle, color=color, marker="o", markersize=4)
            top += _ROW
        top += _GAP / 2
    for tick in ticks:
        canvas.box(
            x_of(tick), first, 0.3, top - first, facecolor=palette.MUTED, alpha=0.5, snap=False
        )
        canvas.text(x_of(tick), first - 5, f"{100 * tick:g}%", color=GREY, ha="center")
    return canvas.finish(top + _GAP, f"{_LENS_KEY}{_CORRECTED_KEY * bool(len(checked))}. {note}")
