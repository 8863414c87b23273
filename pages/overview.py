"""What do people complain about, what does it cost, and what has changed?"""

import streamlit as st

from aspectlens import Study
from aspectlens.display.prose import counted
from aspectlens.features.overview import Overview, has_praise_and_blame, markup, overview
from aspectlens.features.overview.parts import Number
from aspectlens.study import store_of
from pages.shared import state, work
from pages.shared.downloads import file_name
from pages.shared.filters import filter_in_words, filtered_ids, read_these
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.markup.overview import counted_texts
from pages.shared.paging import page_of
from pages.shared.quotes import open_quote
from pages.shared.themes import ensure_themes, open_theme
from pages.shared.widgets import clickable, label, use_stylesheet

_TEXTS_LISTED = 30
_QUESTION = "What do people complain about, what does it cost, and what has changed?"


def show_texts(study: Study, number: Number) -> None:
    ids = number.ids
    with plain_errors():
        with st.container(horizontal=True, vertical_alignment="center"):
            label(f"{number.counts}: {counted(len(ids), 'text')}")
            page = page_of("Texts listed", len(ids), _TEXTS_LISTED, number.counts)
            if st.button("Read these", type="primary"):
                close_texts()
                read_these(ids, number.counts)
        texts = counted_texts(study, number.subject, ids[page])
        if text_id := clickable(texts, key="counted texts")[1]:
            close_texts()
            state.read_text(text_id)


def close_texts() -> None:
    state.keep("overview number", None)


def follow_click(shown: Overview, action: str, place: int) -> None:
    if action == "number":
        state.keep("overview number", shown.numbers[place])
    elif action == "theme":
        aspect, sentiment, theme = shown.listed[place].subject
        open_theme(theme, aspect, sentiment)
    elif quote := shown.listed[place].quote:
        open_quote(quote.id, quote.field, quote.start, quote.end, back="overview")


with frame("Overview", f"{_QUESTION} Click a number for its texts."):
    study = require_study()
    if not has_praise_and_blame(study.lens):
        raise nothing_to_show(
            "An overview sums up complaints and praise, which this lens does not find. Analyse the "
            'texts with a keyword lens that has the sentiments "positive" and "negative".'
        )
    ids = filtered_ids(study)
    use_stylesheet("matrix.css", markup.stylesheet())
    with st.container():
        has_themes = ensure_themes(study)
    found = overview(store_of(study), ids, filter_in_words(), has_themes)
    with st.container(horizontal=True, horizontal_alignment="right", key="brief"):
        if work.ANALYSES.is_running(state.study_folder()):
            st.button("Update", icon=":material/refresh:")
        st.download_button(
            "Download the brief",
            found.to_pdf,
            file_name("brief", "pdf"),
            icon=":material/download:",
            on_click="ignore",
            help="This page as a one-page PDF.",
        )
    # The study may have grown since the page was drawn, and a click means what was on it.
    shown = state.recall("overview", found)
    state.keep("overview", found)
    action, place = clickable(
        markup.overview_html(found, numbers=True, themes=True), key="overview"
    )
    if action:
        follow_click(shown, action, int(place))
    # It is kept until it is closed, so that work that ends meanwhile does not close it.
    if number := state.recall("overview number"):
        st.dialog("The texts counted", width="medium", on_dismiss=close_texts)(show_texts)(
            study, number
        )
