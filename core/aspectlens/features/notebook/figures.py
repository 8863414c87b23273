"""A study's figures in one call each: `study.plotly` to explore, `study.matplotlib` to print."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import plotly.graph_objects as go
from matplotlib.figure import Figure

from aspectlens.display import palette
from aspectlens.display.coverage import stating
from aspectlens.features.audit.plots import shares_figure
from aspectlens.features.audit.wording import shown_shares, status
from aspectlens.features.drivers.plots import Chart, drivers_figure, drivers_plot
from aspectlens.features.evidence_map import evidence_map
from aspectlens.features.evidence_map.counts import EvidenceMap
from aspectlens.features.evidence_map.plots import evidence_figure
from aspectlens.features.highlights.plots import text_figure
from aspectlens.features.joint_topics import topic_points
from aspectlens.features.joint_topics.plots import topic_plot, topics_figure
from aspectlens.features.maps import MapData, map_data, with_maps
from aspectlens.features.maps.plots import live_map, map_figure
from aspectlens.features.matrix import (
    by_metadata,
    by_sentiment,
    gap_map,
    has_gap_map,
    split_columns,
)
from aspectlens.features.matrix.counts import Matrix
from aspectlens.features.matrix.plots import matrix_figure
from aspectlens.features.matrix.trend_plot import trend_figure
from aspectlens.features.screening.flow import flow
from aspectlens.features.screening.flow_plot import prisma_figure
from aspectlens.features.screening.recall_curve import recall_figure
from aspectlens.features.screening.stopping import recall_curve, stopping
from aspectlens.features.words import top_words
from aspectlens.features.words.plots import word_bars, words_figure
from aspectlens.store import StudyStore
from aspectlens.store.coverage import coverage_of
from aspectlens.store.records import Ids

# Plotly's toolbar would otherwise offer to upload the figure, texts included, to Plotly's cloud.
_LAYOUT = {"template": "plotly_white", "modebar": {"remove": ["sendChartToCloud"]}}
_TITLE_HEIGHT = 24


@dataclass(frozen=True)
class PlotlyFigures:
    """A study's figures to hover and zoom. Each method returns a Plotly figure."""

    _store: StudyStore

    def map(self, aspect: str, *, color_by: str | None = None, ids: Ids = None) -> go.Figure:
        """An aspect's map. Each point has its id as `customdata`. Texts outside `ids` are faint."""
        data = _map(self._store, aspect, color_by, ids := _listed(self._store, ids))
        return self._laid_out(live_map(self._store.view, data), ids).update_layout(dragmode="zoom")

    def words(self, aspect: str, n: int = 20, *, ids: Ids = None) -> go.Figure:
        """Bars for an aspect's n top words."""
        color = palette.color(self._store.view.aspect_index(aspect))
        words = top_words(self._store.view, n, ids := _listed(self._store, ids))
        return self._laid_out(word_bars(words[words["aspect"] == aspect], color), ids)

    def drivers(self, *, by_theme: bool = False, ids: Ids = None) -> go.Figure:
        """How often each remark is made against the rating that goes with it, an association."""
        ids = _listed(self._store, ids)
        return self._laid_out(drivers_plot(Chart.of(self._store.view, ids, by_theme)), ids)

    def topic_plot(self) -> go.Figure:
        """A keyword lens's aspects, sentiments and joint topics among their terms."""
        return self._laid_out(topic_plot(topic_points(self._store.view)), None)

    def _laid_out(self, figure: go.Figure, ids: Ids) -> go.Figure:
        if (coverage := coverage_of(self._store.view, ids)).filter:
            title = {"text": str(coverage), "font_size": 12, "x": 0, "y": 0.99, "yanchor": "top"}
            figure.update_layout(title=title, margin_t=figure.layout.margin.t + _TITLE_HEIGHT)
            figure.update_layout(height=figure.layout.height + _TITLE_HEIGHT)
        return figure.update_layout(_LAYOUT)


@dataclass(frozen=True)
class MatplotlibFigures:
    """A study's figures to print. Each method returns a Matplotlib figure.

    `width` is "single", for a column of 85 mm, or "double", for 180 mm.
    """

    _store: StudyStore

    def map(
        self, aspect: str, *, color_by: str | None = None, ids: Ids = None, width: str = "single"
    ) -> Figure:
        """An aspect's map with its regions named. Texts outside `ids` are faint."""
        with self._stating(ids) as ids:
            return map_figure(_map(self._store, aspect, color_by, ids), width=width)

    def words(self, n: int = 20, *, ids: Ids = None, width: str = "double") -> Figure:
        """Bars for each aspect's n top words."""
        view = self._store.view
        with self._stating(ids) as ids:
            return words_figure(view.lens.aspects, top_words(view, n, ids), width=width)

    def text(
        self, id: str, *, aspects: Sequence[str] | None = None, width: str = "double"
    ) -> Figure:
        """One text with its highlights."""
        return text_figure(self._store.view, id, aspects=aspects, width=width)

    def matrix(self, matrix: Matrix | None = None, *, width: str = "double") -> Figure:
        """A heat map of a result of `gap_map`, `matrix` or `topic_matrix`.

        The default is the matrix of sentiments for a keyword lens, and otherwise the gap map.
        A lens with neither is split by the study's first column.
        """
        return matrix_figure(matrix or self._usual_matrix(), width=width)

    def _usual_matrix(self) -> Matrix:
        view = self._store.view
        if has_gap_map(view.lens):
            return gap_map(self._store)
        if not view.lens.sentiments and (names := split_columns(view, view.ids.tolist())):
            return by_metadata(view, names[0], None, False, None)
        return by_sentiment(view, None)

    def evidence_map(
        self, evidence: EvidenceMap | None = None, *, view: str = "design", width: str = "double"
    ) -> Figure:
        """A result of `study.evidence_map`, by default its default one.

        The `view` is "design", for bubbles that show design and size, or "direction".
        """
        return evidence_figure(evidence or evidence_map(self._store.view), view, width=width)

    def trend(
        self, by: str, *, period: str | None = None, ids: Ids = None, width: str = "double"
    ) -> Figure:
        """The aspects' shares along a column of dates or numbers."""
        with self._stating(ids) as ids:
            return trend_figure(by_metadata(self._store.view, by, period, True, ids), width=width)

    def drivers(self, *, by_theme: bool = False, ids: Ids = None, width: str = "double") -> Figure:
        """How often each remark is made against the rating that goes with it, an association."""
        with self._stating(ids) as ids:
            return drivers_figure(Chart.of(self._store.view, ids, by_theme), width=width)

    def estimates(self) -> Figure:
        """The shares that the audit has corrected, beside the lens's own. It is 180 mm wide."""
        view = self._store.view
        return shares_figure(shown_shares(view), view.lens.sentiments, status(view))

    def topic_plot(self, *, width: str = "double") -> Figure:
        """A keyword lens's aspects, sentiments and joint topics among their terms."""
        return topics_figure(topic_points(self._store.view), width=width)

    def recall_curve(self, *, width: str = "single") -> Figure:
        """The texts kept against the texts read, over what the stopping test lets you claim."""
        view = self._store.view
        return recall_figure(recall_curve(view), stopping(view), width=width)

    def prisma(self, *, width: str = "double") -> Figure:
        """The PRISMA 2020 flow diagram. What is unread or undecided stands in dashed boxes."""
        return prisma_figure(flow(self._store.view), width)

    @contextmanager
    def _stating(self, ids: Ids) -> Iterator[list[str] | None]:
        ids = _listed(self._store, ids)
        with stating(None if ids is None else coverage_of(self._store.view, ids)):
            yield ids


def _listed(store: StudyStore, ids: Ids) -> list[str] | None:
    """The ids are read twice, which an iterator would not allow."""
    return None if ids is None else store.view.ids[store.view.choose(ids)].tolist()


def _map(
    store: StudyStore, aspect: str, color_by: str | None, selected: list[str] | None
) -> MapData:
    return map_data(with_maps(store, aspect), aspect, color_by=color_by, selected=selected)
