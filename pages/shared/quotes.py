"""Summaries as cards, and the links from a quote to its source and back."""

from collections.abc import Sequence

import streamlit as st

from aspectlens import Study
from aspectlens.features.summaries.sections import Section
from pages.shared import state
from pages.shared.filters import select
from pages.shared.markup.summaries import quote_in_context, summary_cards
from pages.shared.widgets import clickable, small


def show_cards(study: Study, sections: Sequence[Section]) -> None:
    action, place = clickable(summary_cards(study, sections), key="summaries")
    if not action:
        return
    section, position = map(int, place.split())
    summary = sections[section].summary
    id, field, start, end, text = summary.sentences.iloc[position].iloc[:5]
    if action == "quote":
        open_quote(id, field, start, end)
    agreeing = summary.agreement[summary.agreement["quote"] == position]
    places = {
        row[0]: tuple(row[1:]) for row in agreeing[["id", "field", "start", "end"]].to_numpy()
    }
    state.keep("quoted", places)
    state.keep("quoted on", "summaries")
    state.keep("before quotes", state.text_filter())
    select(list(places), f"those that say “{text}”")
    state.read_text(id)


def open_quote(id: str, field: str, start: int, end: int, back: str = "summaries") -> None:
    """`back` is the page that the reader may return to."""
    state.keep("quoted on", back)
    state.keep("quoted", {id: (field, start, end)})
    state.keep("before quotes", None)
    state.read_text(id)


def show_quoted(study: Study, text_id: str) -> None:
    """On the Read page: the passage that a summary pointed to, if it is in this text."""
    if text_id not in state.recall("quoted", {}):
        return
    field, start, end = state.recall("quoted")[text_id]
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            small("The passage behind the summary")
            if st.button("Back to the summary", icon=":material/undo:", type="tertiary"):
                if before := state.recall("before quotes"):
                    state.set_filter(before)
                state.keep("quoted", {})
                state.go_to(state.recall("quoted on", "summaries"))
        st.html(quote_in_context(study.record(text_id)[field], start, end))
