"""Connectives on the Read and Words pages."""

import streamlit as st

from aspectlens import Study
from aspectlens.display.prose import counted
from aspectlens.features.connectives.labelled import PLAIN_NAMES
from aspectlens.features.connectives.lexicon import key_of
from aspectlens.features.highlights.shading import Boxed
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.filters import read_these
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
    sense, about = state.text_filter().sense, state.text_filter().about
    found = study.connectives(sense, about, ids=[text_id])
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
        found = study.connectives(ids=ids)
        uses = found[found["text"].map(key_of) == word]
        state.keep("connectives", True)
        read_these(uses["id"], f"“{word}” as a connective ({counted(len(uses), 'use')})")
