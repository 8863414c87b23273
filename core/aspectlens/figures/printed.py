"""Figures for a journal page: exact column widths, 7 to 9 pt type, text that can be edited."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from aspectlens.display.canvas import FORMATS, WIDTHS_MM, render
from aspectlens.display.coverage import stating
from aspectlens.features.highlights import plots as highlight_plots
from aspectlens.features.joint_topics.plots import topics_figure
from aspectlens.features.maps.plots import map_figure
from aspectlens.features.matrix.plots import matrix_figure
from aspectlens.features.matrix.trend_plot import trend_figure
from aspectlens.features.words import plots as word_plots
from aspectlens.store.coverage import coverage_of
from aspectlens.store.records import Ids
from aspectlens.study import Study, view_of

__all__ = [
    "FORMATS",
    "WIDTHS_MM",
    "map_figure",
    "matrix_figure",
    "render",
    "text_figure",
    "topics_figure",
    "trend_figure",
    "words_figure",
]


def text_figure(
    study: Study,
    id: str,
    *,
    aspects: Sequence[str] | None = None,
    window: int = 5,
    side_by_side: bool = False,
    width: str = "double",
) -> Figure:
    """One text, with its words shaded by their gates and its phrases underlined.

    `side_by_side` gives each aspect a panel. A text longer than a page is cut, with a note.
    """
    return highlight_plots.text_figure(
        view_of(study), id, aspects=aspects, window=window, side_by_side=side_by_side, width=width
    )


def words_figure(
    study: Study, top_words: pd.DataFrame, *, ids: Ids = None, width: str = "double"
) -> Figure:
    """Bars for a table from `study.top_words`, all on one scale, as many as fit on a page.

    Give the `ids` that the table was made from, and the figure says how many texts it covers.
    """
    with stating(None if ids is None else coverage_of(view_of(study), ids)):
        return word_plots.words_figure(study.aspects, top_words, width=width)
