"""The most activated words as bars, for a notebook and for print."""

from collections.abc import Sequence
from math import ceil

import pandas as pd
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aspectlens.display import palette
from aspectlens.display.canvas import (
    GREY,
    INK,
    MARGIN,
    SMALL,
    Canvas,
    plain_number,
    print_settings,
)
from aspectlens.display.fonts import width_of
from aspectlens.display.html import plotly_text
from aspectlens.display.prose import room_for_only

_NARROWEST_PANEL = 110.0
_BAR_PITCH, _TITLE_AND_TICKS = 9.6, 35.0  # heights in points
_FEWEST_BARS = 5
_CAPTION = "Bars: mean gate activation of a word, shrunk towards zero for rare words."


@print_settings()
def words_figure(
    aspects: Sequence[str], top_words: pd.DataFrame, *, width: str = "double"
) -> Figure:
    """Bars for a table from `study.top_words`, all on one scale, as many as fit on a page."""
    canvas = Canvas(width)
    most_across = canvas.panels_across(_NARROWEST_PANEL)
    free = canvas.lowest(_CAPTION + _left_out(0, 1, 0, 1)) - MARGIN
    most_rows = int(free // (_FEWEST_BARS * _BAR_PITCH + _TITLE_AND_TICKS))
    every, aspects = len(aspects), aspects[: most_rows * most_across]
    rows = ceil(len(aspects) / most_across)
    across = ceil(len(aspects) / rows)
    room = canvas.panel_width(across)
    most = int((free / rows - _TITLE_AND_TICKS) // _BAR_PITCH)
    tables = [top_words[top_words["aspect"] == aspect] for aspect in aspects]
    cut = _left_out(len(aspects), every, most, max(map(len, tables)))
    tables = [table.head(most) for table in tables]
    shown = pd.concat(tables)
    ticks = _score_ticks(max(shown["score"], default=0) or 1)
    longest = max((width_of(word[:60], SMALL) for word in shown["word"]), default=0)
    word_room = min(room * 0.55, longest + 1)

    bars = [max(1, *map(len, tables[row * across : (row + 1) * across])) for row in range(rows)]
    height = sum(bars) * _BAR_PITCH + rows * _TITLE_AND_TICKS - 8
    with canvas.panels(MARGIN, height, len(aspects), across, height_ratios=bars) as panels:
        for index, (axes, table) in enumerate(zip(panels, tables, strict=True)):
            canvas.panel_title(axes, aspects[index], room, outdent=word_room + 3)
            axes.set(xticks=ticks, xlim=(0, ticks[-1]), ylim=(bars[index // across] - 0.5, -0.5))
            words = [canvas.label(word, word_room) for word in table["word"]]
            _draw_bars(axes, words, table["score"], palette.color(index))
    return canvas.finish(MARGIN + height + 3, _CAPTION + cut)


def _left_out(aspects: int, of_aspects: int, words: int, of_words: int) -> str:
    return room_for_only(
        ("first", aspects, of_aspects, "aspects"), ("first", words, of_words, "words per aspect")
    )


def _score_ticks(highest: float) -> list[float]:
    ticks = list(MaxNLocator(3, steps=[1, 2, 2.5, 3, 4, 5, 10]).tick_values(0, highest))
    return [0, 0.5, 1] if highest <= 1 < ticks[-1] else ticks  # No gate is above 1.


def _draw_bars(axes: Axes, words: list[str], scores: pd.Series, color: str) -> None:
    if not words:
        axes.set_axis_off()
        axes.text(0, 0, "not found", color=GREY, va="center")
        return
    axes.barh(range(len(words)), scores, height=2 / 3, color=color)
    axes.set_yticks(range(len(words)), words, color=INK)
    axes.xaxis.set_major_formatter(plain_number)
    axes.grid(axis="x", clip_on=False)


def word_bars(words: pd.DataFrame, color: str) -> go.Figure:
    """One aspect's rows of `Study.top_words`. Each bar carries its word as `customdata`."""
    figure = go.Figure(
        go.Bar(
            x=words["score"],
            y=[plotly_text(word) for word in words["word"]],
            customdata=words["word"].tolist(),
            hovertext=[f"highlighted in {count:,} texts" for count in words["texts"]],
            hovertemplate="%{y}: %{x:.2f}, %{hovertext}<extra></extra>",
            orientation="h",
            marker_color=color,
        )
    )
    figure.update_layout(
        height=60 + 23 * len(words),
        margin={"l": 0, "r": 8, "t": 0, "b": 0},
        bargap=0.3,
        xaxis={"range": [0, 1], "fixedrange": True, "title": "How strongly it lights up"},
        yaxis={"autorange": "reversed", "type": "category", "fixedrange": True, "dtick": 1},
    )
    return figure
