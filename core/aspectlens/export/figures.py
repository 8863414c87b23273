"""The bundle's figures. To add one, write a function that yields it and list it in FIGURES."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from aspectlens.display.coverage import Reach
from aspectlens.export.associations import driver_charts
from aspectlens.export.scope import ExportScope
from aspectlens.features.audit.plots import share_pages
from aspectlens.features.audit.wording import shown_shares, status
from aspectlens.features.drivers.plots import drivers_figure
from aspectlens.features.evidence_map.marks import DESIGN, DIRECTION
from aspectlens.features.evidence_map.plots import evidence_pages
from aspectlens.features.evidence_map.wording import TITLES
from aspectlens.features.highlights.plots import text_figure
from aspectlens.features.joint_topics.plots import topics_figure
from aspectlens.features.maps.plots import map_figure
from aspectlens.features.matrix.plots import matrix_pages
from aspectlens.features.matrix.trend_plot import trend_figure
from aspectlens.features.reviewer_bias.plots import leniency_figure
from aspectlens.features.screening.ledger import ledger
from aspectlens.features.screening.recall_curve import recall_figure
from aspectlens.features.summaries.plots import summary_pages
from aspectlens.features.topics.model import describe_topics
from aspectlens.features.topics.plots import topic_sizes_figure
from aspectlens.features.words.plots import words_figure
from aspectlens.study import view_of

_WORDS_SHOWN = 20
_MOST_TOPICS_WITH_COUNTS = 24  # The counts and intervals of more would fill many pages.
_EXAMPLE_LENGTH = 1_200  # characters: about a quarter of a page
_FEWEST_EXAMPLES = 20


@dataclass(frozen=True)
class ExportFigure:
    """A figure of the bundle, which is drawn only when its files are written."""

    name: str  # of its files, without folder and suffix
    title: str
    draw: Callable[[], Figure]
    reach: Reach = "filtered"


def maps(scope: ExportScope) -> Iterator[ExportFigure]:
    for number, data in enumerate(scope.maps, start=1):
        name = _file_name("map", number, data.aspect)
        yield ExportFigure(name, f"Map of {data.aspect}", partial(map_figure, data))


def top_words(scope: ExportScope) -> Iterator[ExportFigure]:
    words = scope.study.top_words(_WORDS_SHOWN, ids=scope.ids)
    yield ExportFigure(
        "top-words", "Top words per aspect", partial(words_figure, scope.study.aspects, words)
    )


def example_text(scope: ExportScope) -> Iterator[ExportFigure]:
    """Among the texts of a suitable length, the one whose aspects' best phrases score highest."""
    distances = (scope.records["text"].str.len() - _EXAMPLE_LENGTH).abs().set_axis(scope.ids)
    suitable = distances.nsmallest(max(len(distances) // 10, _FEWEST_EXAMPLES)).index
    spans = scope.study.spans(ids=suitable)
    strengths = spans.groupby(["id", "aspect"])["score"].max().groupby("id").sum()
    chosen = str(strengths.reindex(suitable, fill_value=0).idxmax())
    draw = partial(text_figure, view_of(scope.study), chosen, window=scope.window)
    yield ExportFigure("highlighted-text", "An example of a highlighted text", draw, "one text")


def matrices(scope: ExportScope) -> Iterator[ExportFigure]:
    for number, matrix in enumerate(scope.matrices, start=1):
        by = matrix.columns.name
        name = "gap-map" if matrix.kind == "gaps" else _file_name("matrix", number, by)
        yield from _paged(name, f"Matrix of {matrix.rows.name} by {by}", matrix_pages(matrix))
        if matrix.columns.places is not None:
            name = _file_name("trend", number, by)
            yield ExportFigure(name, f"Trend along {by}", partial(trend_figure, matrix))


def drivers(scope: ExportScope) -> Iterator[ExportFigure]:
    for name, chart in driver_charts(scope).items():
        title = f"The ratings that go with each {'theme' if 'theme' in chart.table else 'aspect'}"
        yield ExportFigure(name, title, partial(drivers_figure, chart))


def evidence_map(scope: ExportScope) -> Iterator[ExportFigure]:
    if scope.evidence is not None:
        for name, view in (("evidence-map", DESIGN), ("evidence-direction", DIRECTION)):
            yield from _paged(name, TITLES[view], evidence_pages(scope.evidence, view))


def estimates(scope: ExportScope) -> Iterator[ExportFigure]:
    if scope.has_estimates:
        view = view_of(scope.study)
        draws = share_pages(shown_shares(view), view.lens.sentiments, status(view))
        yield from _paged(
            "estimates", "Shares of all texts, by the lens and corrected", draws, "whole study"
        )


def topic_plot(scope: ExportScope) -> Iterator[ExportFigure]:
    if scope.study.lens.sentiments:
        draw = partial(topics_figure, scope.study.topic_plot())
        yield ExportFigure("topic-plot", "Joint topics of the whole corpus", draw, "whole study")


def summaries(scope: ExportScope) -> Iterator[ExportFigure]:
    study = scope.study
    draws = summary_pages(scope.summaries, study.lens.sentiments)
    yield from _paged("summaries", "Summaries in verbatim quotes", draws)
    if study.knows_leniency:
        tables = study.reviewers(ids=scope.ids), study.item_ratings(ids=scope.ids)
        if tables[0]["leniency"].notna().any():
            yield ExportFigure("leniency", "Reviewers' leniency", partial(leniency_figure, *tables))


def discovered_topics(scope: ExportScope) -> Iterator[ExportFigure]:
    if (topics := scope.study.topics) is None:
        return
    table = scope.study.topic_table(ids=scope.ids)
    yield ExportFigure(
        "topics", "Topics", partial(topic_sizes_figure, table, describe_topics(topics))
    )
    exact = len(topics) <= _MOST_TOPICS_WITH_COUNTS
    for number, matrix in enumerate(scope.topic_matrices, start=1):
        by = matrix.columns.name
        name = _file_name("topic-spread", number, by)
        yield from _paged(name, f"Topics by {by}", matrix_pages(matrix, exact=exact))
        if matrix.columns.places is not None:
            name = _file_name("topic-trend", number, by)
            yield ExportFigure(name, f"Topics along {by}", partial(trend_figure, matrix))


def prisma(scope: ExportScope) -> Iterator[ExportFigure]:
    if ledger(view_of(scope.study)).read:
        yield ExportFigure(
            "prisma", "PRISMA 2020 flow diagram", scope.study.matplotlib.prisma, "whole study"
        )


def recall_curve(scope: ExportScope) -> Iterator[ExportFigure]:
    if len(curve := scope.study.recall_curve()):
        draw = partial(recall_figure, curve, scope.study.stopping())
        yield ExportFigure(
            "recall-curve", "Recall curve of the whole screening", draw, "whole study"
        )


def _paged(
    name: str, title: str, pages: Sequence[Callable[[], Figure]], reach: Reach = "filtered"
) -> Iterator[ExportFigure]:
    for number, draw in enumerate(pages, start=1):
        yield ExportFigure(name if number == 1 else f"{name}-page-{number}", title, draw, reach)


def _file_name(kind: str, number: int, name: str) -> str:
    """The number keeps apart names that differ only in characters that a file name drops."""
    return "-".join([kind, str(number), *re.findall(r"\w+", name.lower()[:40])])


FIGURES: list[Callable[[ExportScope], Iterator[ExportFigure]]] = [
    maps,
    top_words,
    example_text,
    estimates,
    evidence_map,
    matrices,
    drivers,
    topic_plot,
    discovered_topics,
    summaries,
    prisma,
    recall_curve,
]
