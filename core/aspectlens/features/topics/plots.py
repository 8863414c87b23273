"""Discovered topics, each with a bar for its size and its top terms."""

import pandas as pd
from matplotlib.figure import Figure

from aspectlens.display import palette
from aspectlens.display.canvas import GREY, INK, MARGIN, SMALL, Canvas, print_settings
from aspectlens.display.fonts import shortened, width_of
from aspectlens.display.prose import room_for_only

_BAR_PITCH, _TIGHTEST_PITCH, _GAP = 12.0, 10.0, 5.0
_CAPTION = "Bars: the texts that have a topic as their heaviest. Right: its top terms."
_SHORTEST_BARS = 0.16  # as a share of the page's width


@print_settings()
def topic_sizes_figure(table: pd.DataFrame, title: str, *, width: str = "double") -> Figure:
    """A table from `study.topic_table`: the largest topics, as many as fit on a page."""
    canvas = Canvas(width)
    top = canvas.heading(MARGIN, title)
    shown = table.sort_values("texts", ascending=False, kind="stable")
    free = canvas.lowest(_CAPTION + _left_out(0, len(table))) - top - _GAP
    shown = shown.head(int(free // _TIGHTEST_PITCH))
    sizes = [
        f"{texts:,} ({share:.0%})" for texts, share in shown[["texts", "share"]].to_numpy(object)
    ]
    name_room = min(max(width_of(n[:80], SMALL, True) for n in shown["name"]) + 1, canvas.room / 3)
    size_room = max(width_of(size, SMALL) for size in sizes) + 2 * _GAP
    term_room = canvas.room * (1 - _SHORTEST_BARS) - name_room - size_room - _GAP
    names = [canvas.label(name, name_room, bold=True) for name in shown["name"]]
    rows, height = range(len(shown)), min(len(shown) * _BAR_PITCH, free)
    with canvas.panels(top, height) as (axes,):
        bars = axes.barh(rows, shown["texts"], height=0.6, color=palette.color(0))
        axes.bar_label(bars, sizes, padding=2, color=GREY)
        axes.set(xticks=[], xlim=(0, max(shown["texts"].max(), 1)), ylim=(len(shown) - 0.5, -0.5))
        axes.set_yticks(rows, names, color=INK, weight="bold")
        terms = axes.secondary_yaxis("right")
        terms.set_ticks(rows, [canvas.label(_whole(text, term_room)) for text in shown["terms"]])
        terms.tick_params(pad=size_room, labelcolor=INK)
        terms.spines[:].set_visible(False)
    return canvas.finish(top + height + _GAP, _CAPTION + _left_out(len(shown), len(table)))


def _left_out(shown: int, topics: int) -> str:
    return room_for_only(("largest", shown, topics, "topics"))


def _whole(terms: str, room: float) -> str:
    """As many of the terms as fit. They are only the top ones anyway, so no ellipsis follows."""
    while ", " in terms and width_of(terms[:200], SMALL) > room:
        terms = terms.rpartition(", ")[0]
    return shortened(terms, room, SMALL)
