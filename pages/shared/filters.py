"""The search, filters and selection in the sidebar, which every page shares."""

from typing import Any

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.display.coverage import Coverage
from aspectlens.features.connectives.labelled import KINDS_OF_SENSE
from aspectlens.features.filters import is_ordered, wording
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.frame import nothing_to_show
from pages.shared.widgets import kept, label, optional_choice, small

_MOST_CHOICES = 1_000


def filtered_ids(study: Study, *, allow_none: bool = False) -> list[str]:
    """Draw the filters and return the texts that pass. If none do, the page ends here."""
    _apply_request()
    with st.sidebar, st.container(key="filters"):
        # It stands first, so that many filters cannot push it out of sight.
        outcome = st.container(gap="xsmall")
        query = st.text_input(
            "Search",
            placeholder="Words or an id",
            icon=":material/search:",
            help='Finds words that start so. Use "quotes" for whole words or a phrase.',
            **kept("query"),
        )
        aspect = optional_choice("Search within", study.aspects, "The whole text", "aspect")
        where = _metadata_filters(study.metadata())
        sense, about = _sense_filter(study)
        selection = state.recall("selection")
        ids = study.filter(query, aspect=aspect, where=where, ids=selection)
        if sense:
            ids = list(study.connectives(sense, about, ids=ids)["id"].unique())
    statements = f"statements of {sense}{f' about {about}' if about else ''}" if sense else ""
    selected = "" if selection is None else f"selected: {state.recall('selection source')}"
    state.keep("filter", wording.filter_in_words(query, aspect, where, statements, selected))
    state.keep("passing", len(ids))
    with outcome:
        label(f"{len(ids):,} of {len(study.filter()):,} texts")
        if selection is not None:
            small(f"Selected: {state.recall('selection source')}")
        # Always there, or it would move the fields below just as one of them is clicked.
        st.button(
            "Show all texts",
            icon=":material/filter_alt_off:",
            on_click=clear,
            disabled=not (query or where or sense or selection is not None),
        )
    if not ids and not allow_none:
        raise nothing_to_show(
            "No text passes the search and filters in the sidebar. Loosen them, or show all texts."
        )
    return ids


def filter_in_words() -> str:
    """What `filtered_ids` has just kept, or nothing if it kept every text."""
    return str(state.recall("filter", ""))


def coverage(study: Study) -> Coverage:
    """What every download says of its texts."""
    available = int(view_of(study).shown.sum())
    passing = state.recall("passing", available) if filter_in_words() else available
    return Coverage.of(passing, available, filter_in_words())


def varied_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].nunique() > 1]


def select(ids: list[str] | None, source: str = "") -> None:
    state.keep("selection", ids)
    state.keep("selection source", source)


def search_for(query: str, aspect: str | None) -> None:
    # A widget cannot be changed once it is drawn, so the next run does it.
    state.keep("search request", (query, aspect))


def clear() -> None:
    select(None)
    search_for("", None)
    state.keep("columns", [])
    state.keep("sense", None)
    state.keep("sense aspect", None)
    state.keep("cleared", state.recall("cleared", 0) + 1)


def _apply_request() -> None:
    if request := state.recall("search request"):
        state.keep("query", request[0])
        state.keep("aspect", request[1])
        state.keep("search request", None)


def _sense_filter(study: Study) -> tuple[str | None, str | None]:
    """A sense of connective, and an aspect that its clauses are about."""
    sense = optional_choice(
        "Statements of",
        KINDS_OF_SENSE,
        "Cause, contrast, time…",
        "sense",
        help='Keeps the texts with a connective of this sense, such as "because" for cause.',
        on_change=lambda: state.keep("connectives", bool(state.recall("sense"))),
    )
    if sense is None:
        return None, None
    about = optional_choice("About", study.aspects, "Anything", "sense aspect")
    if not work.ensure_connectives(study):
        raise nothing_to_show()
    return sense, about


def _metadata_filters(metadata: pd.DataFrame) -> dict[str, Any]:
    if not (varied := varied_columns(metadata)):
        return {}
    where = {}
    for name in st.multiselect("Filter by", varied, placeholder="A column", **kept("columns")):
        small(name)
        options = kept(f"where {state.recall('cleared', 0)} {name}")
        values = metadata[name]
        if wanted := _range(values, options) if is_ordered(values) else _choices(values, options):
            where[name] = wanted
    return where


def _range(values: pd.Series, options: dict[str, Any]) -> tuple[Any, Any] | None:
    """None for the whole range, so that texts without a value stay until it is narrowed."""
    low, high = values.min(), values.max()
    if values.dtype.kind == "M":
        low, high = low.date(), high.date()
    elif (values.dropna() % 1 == 0).all():
        low, high = int(low), int(high)
    if low == high:
        return None
    chosen = st.slider("Range", low, high, (low, high), label_visibility="collapsed", **options)
    return None if chosen == (low, high) else (chosen[0], chosen[1])


def _choices(values: pd.Series, options: dict[str, Any]) -> list[str]:
    commonest = sorted(values.value_counts().index[:_MOST_CHOICES])
    return st.multiselect(
        "Values",
        commonest,
        placeholder="Any",
        label_visibility="collapsed",
        accept_new_options=len(commonest) == _MOST_CHOICES,
        **options,
    )
