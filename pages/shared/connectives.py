"""Connectives on the Read and Words pages."""

import streamlit as st

from aspectlens import Study
from aspectlens.features.connectives.labelled import PLAIN_NAMES
from aspectlens.features.highlights.plots import Boxed
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.filters import search_for
from pages.shared.markup.connectives import frequency_table, pointing_styles, text_with_connectives
from pages.shared.widgets import clickable, kept, small, use_stylesheet


def connectives_switch() -> bool:
    return st.toggle(
        "Connectives",
        help='Marks words such as "however" and "because", and the clauses that they join.',
        **kept("connectives"),
    )


def show_text_with_connectives(study: Study, text_id: str, window: int) -> list[Boxed] | None:
    """The text with its connectives. Returns them for print, or None if they are not ready."""
    if not work.ensure_connectives(study):
        return None
    sense = state.recall("sense")
    found = study.connectives(sense, sense and state.recall("sense aspect"), ids=[text_id])
    use_stylesheet("connectives.css", pointing_styles(len(found)))
    st.html(text_with_connectives(study, text_id, found, window))
    which = "Only the connectives that pass the filter are marked. " if sense else ""
    small(f"{which}Point at a connective to see its two clauses, which are found by rules.")
    text, places = study.record(text_id)["text"], found[["start", "end", "sense"]].to_numpy()
    return [Boxed(a, b, f"{text[a:b]} ({PLAIN_NAMES[sense]})") for a, b, sense in places]


def show_frequencies(study: Study, ids: list[str]) -> None:
    if not work.ensure_connectives(study):
        return
    counts = study.connective_counts(ids=ids)
    if counts.empty:
        small("No connective was found in these texts. The tagger knows English only.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        small(
            'Words that join two statements. The share tells how often a word does so: "and" '
            "can also join mere things."
        )
        download("connective-counts", table=lambda: counts)
    use_stylesheet("connectives.css")
    if word := clickable(frequency_table(counts), key="connective counts")[1]:
        search_for(f'"{word}"', None)
        state.keep("connectives", True)
        state.go_to("read")
