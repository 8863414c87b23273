"""What do these texts say, in their own words?"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens._util.progress import Progress
from aspectlens.display.prose import abridged
from aspectlens.features.reviewer_bias import about_reviewers
from aspectlens.features.reviewer_bias.plots import leniency_bars, leniency_figure
from aspectlens.features.summaries.plots import summaries_figure, summary_pages
from aspectlens.features.summaries.sections import (
    Section,
    as_table,
    grouping_columns,
    groups_of,
    per_aspect,
    per_leniency,
    per_side,
    usual_length,
)
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.abstractive import show_written
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.headlines import show_headlines
from pages.shared.on_request import Request
from pages.shared.quotes import show_cards
from pages.shared.themes import ensure_themes
from pages.shared.widgets import kept, label, notice, optional_choice, small, switch

_MOST_CHOICES = 1_000
_THE_REST = "the other texts"
_HOW = "Click a quote to see it in its text."
_HOW_COUNTS = "A count opens the texts that say much the same."
_WHOSE_SHARES = "The bars show the lens's own counts, in which a text can both praise and blame."


class SummaryOptions(NamedTuple):
    """What the user has asked a summary to be about, and how long it may be."""

    aspect: str | None
    keywords: str | None
    words: int

    def __str__(self) -> str:
        about = f" on {self.aspect}" if self.aspect else ""
        steered = f", with the keywords “{abridged(self.keywords, 120)}”" if self.keywords else ""
        return f"Summaries{about} in up to {self.words} words{steered}."


def ask(study: Study) -> SummaryOptions:
    aspect = optional_choice("About", study.aspects, "Everything", "summary aspect")
    keywords = st.text_input(
        "Keywords",
        placeholder="Optional",
        help="Only sentences with one of these, or a word of like meaning. Put commas between.",
        **kept("summary keywords"),
    )
    length = usual_length(study.lens)
    words = st.number_input("Words", 10, 500, length, step=10, width=130, **kept("summary words"))
    return SummaryOptions(aspect, keywords.strip() or None, words)


def show(
    study: Study,
    options: SummaryOptions,
    kind: str,
    question: tuple[Hashable, ...],
    find: Callable[[Progress], list[Section]],
) -> None:
    def choose(progress: Progress) -> list[Section]:
        progress("Choosing quotes", 0, 1)
        return find(progress)

    if not (study.pending or ensure_themes(study)):
        return
    request = Request("summaries", (state.study_version(), options, kind, *question), choose)
    if (sections := request.answer_at_once()) == []:
        notice("None of these texts has a value in that column. Choose another.")
    elif sections:
        counts = any((section.summary.sentences["support"] > 1).any() for section in sections)
        shares = any(section.summary.shares for section in sections)
        with st.container(horizontal=True, vertical_alignment="center"):
            small(" ".join([_HOW, *[_HOW_COUNTS] * counts, *[_WHOSE_SHARES] * shares]))
            download(
                "summaries",
                options.aspect,
                kind,
                figure=partial(summaries_figure, sections, study.lens.sentiments, str(options)),
                pages=partial(summary_pages, sections, study.lens.sentiments, str(options)),
                table=lambda: as_table(sections),
            )
        show_cards(study, sections)


def show_overview(study: Study, ids: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        aspect, keywords, words = options = ask(study)
        column = optional_choice(
            "Split by",
            grouping_columns(view_of(study), ids),
            "Aspect",
            "summary by",
            help="Of a column, the 12 commonest values or the latest 12 months. Filter for others.",
        )

    def find(progress: Progress) -> list[Section]:
        if column is not None:
            found = study.summarize_by(column, aspect, words=words, keywords=keywords, ids=ids)
            return [Section(f"{column}: {value}", summary) for value, summary in found.items()]
        if aspect is None:
            return per_aspect(view_of(study), ids, words, keywords, progress)
        summary = study.summarize(aspect, words=words, keywords=keywords, ids=ids)
        return [Section(aspect, summary, aspect)]

    show(study, options, f"by {column}" if column else "", tuple(ids), find)


def show_contrast(study: Study, ids: list[str]) -> None:
    if len(ids) == len(study.filter()):
        raise nothing_to_show(
            "Search or filter in the sidebar, or select texts on a map. This then shows what sets "
            "them apart from the other texts."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        aspect, keywords, words = options = ask(study)
        column = optional_choice(
            "Against texts of the same",
            grouping_columns(view_of(study), study.filter()),
            "Wording",
            "summary category",
            help="A phrase counts most if even similar texts seldom use it: those that share a "
            "value of this column, or else those worded most like these.",
        )

    def find(progress: Progress) -> list[Section]:
        apart = study.contrast(ids, aspect, words=words, keywords=keywords, category=column)
        return [Section("What sets these texts apart", apart)]

    show(study, options, "set apart", (column, *ids), find)


def show_comparison(study: Study, ids: list[str]) -> None:
    if not (names := grouping_columns(view_of(study), ids)):
        raise nothing_to_show(
            "No column sorts these texts into groups. Loosen the filters, or use “Set apart” to "
            "hold a search or selection against the rest."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox("Split by", names, **kept("compare by"))
        groups = groups_of(view_of(study), column, ids)
        values = sorted(groups.value_counts().index[:_MOST_CHOICES])
        a = st.selectbox("First group", values, **kept(f"compare a {column}"))
        others = [*(value for value in values if value != a), _THE_REST]
        b = st.selectbox("Second group", others, **kept(f"compare b {column}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        aspect, keywords, words = options = ask(study)

    def find(progress: Progress) -> list[Section]:
        second = groups != a if b == _THE_REST else groups == b
        comparison = study.compare_groups(
            groups.index[groups == a], groups.index[second], aspect, words=words, keywords=keywords
        )
        return per_side(comparison, a, b)

    small(
        "A quote is under “More in” only if that group makes its point more often, allowing for "
        "length and the number of tests. With no quote, no difference is clear. Groups of under "
        "20 texts are not tested."
    )
    show(study, options, f"{a} against {b}", (column, *ids), find)


def show_reviewers(study: Study, ids: list[str]) -> None:
    if not study.has_reviewers:
        raise nothing_to_show(
            "This shows how harsh or lenient each reviewer is. It needs a reviewer and a rating "
            "for each text: name those columns when you import the file."
        )
    finding, *notes = about_reviewers(view_of(study))
    if not study.knows_leniency:
        raise nothing_to_show(finding)
    notice(" ".join([finding, *notes]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        aspect, keywords, words = options = ask(study)
    show(
        study,
        options,
        "harsh and lenient",
        tuple(ids),
        lambda progress: per_leniency(view_of(study), ids, words, aspect, keywords),
    )
    reviewers, items = study.reviewers(ids=ids), study.item_ratings(ids=ids)
    if reviewers["leniency"].isna().all():
        raise nothing_to_show("The reviewers of these texts have too few reviews to tell more.")
    spread, corrected = st.columns(2, gap="medium")
    with spread:
        with st.container(horizontal=True, vertical_alignment="center"):
            label("The spread of leniency")
            download(
                "leniency",
                figure=lambda: leniency_figure(reviewers, items),
                table=lambda: reviewers,
            )
        st.plotly_chart(leniency_bars(reviewers), config={"displayModeBar": False})
    if len(items):
        with corrected:
            with st.container(horizontal=True, vertical_alignment="center"):
                label("Ratings, raw and corrected for leniency")
                download("item-ratings", table=lambda: items)
            show_table(items)
    with st.expander("Every reviewer"):
        show_table(reviewers)


def show_table(table: pd.DataFrame) -> None:
    two_places = st.column_config.NumberColumn(format="%.2f")
    numbers = dict.fromkeys(table.select_dtypes("float").columns, two_places)
    st.dataframe(
        table,
        hide_index=True,
        column_config=numbers,
        height=260 if len(table) > 6 else "auto",
        placeholder="",
    )


_KINDS = {
    "Quotes": show_overview,
    "Set apart": show_contrast,
    "Compare": show_comparison,
    "Reviewers": show_reviewers,
    "Written": show_written,
    "Headlines": show_headlines,
}

with frame("Summaries", "What do these texts say, in their own words?"):
    study = require_study()
    ids = filtered_ids(study)
    of_reviews = study.has_reviewers or study.lens.sentiments
    kinds = [kind for kind in _KINDS if kind != "Reviewers" or of_reviews]
    _KINDS[switch("Kind of summary", kinds, **kept("summary kind"))](study, ids)
