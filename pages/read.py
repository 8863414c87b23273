"""Where does each text talk about each aspect?"""

from typing import TYPE_CHECKING

import streamlit as st

from aspectlens import Study
from aspectlens.corpus.describe import details
from aspectlens.study import view_of
from pages.shared.connectives import connectives_switch, show_text_with_connectives
from pages.shared.corrector import open_reversed_text, show_correctable
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids
from pages.shared.findings import findings_of, show_findings
from pages.shared.frame import frame, require_study
from pages.shared.lens_versions import show_lens_versions
from pages.shared.markup import texts
from pages.shared.markup.findings import sentence_numbers
from pages.shared.markup.topics import sentence_topics, text_topics
from pages.shared.quotes import show_quoted
from pages.shared.smoothing import ask_for_smoothing
from pages.shared.text_list import is_holding, pick_text
from pages.shared.widgets import kept, label, notice, small, switch, use_stylesheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LAYOUTS = {"Overlaid": texts.overlaid, "Side by side": texts.side_by_side}


def show_text(study: Study, text_id: str, passes: bool) -> None:
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        layout = switch("Aspects", list(_LAYOUTS), **kept("layout"))
        with_connectives = connectives_switch()
        st.space("stretch")
        with st.popover("Shading"):
            window = ask_for_smoothing(study)
    record = study.record(text_id)
    small(details(record) + ("" if record["text"] else " · read by its title alone"))
    found = findings_of(study, text_id)
    boxed = show_text_with_connectives(study, text_id, window) if with_connectives else None

    def draw() -> "Figure":
        from aspectlens.features.highlights.plots import text_figure  # This imports Matplotlib.

        apart = boxed is None and layout != "Overlaid"
        view = view_of(study)
        return text_figure(view, text_id, window=window, side_by_side=apart, boxed=boxed or ())

    with bar:
        download(
            "highlighted-text",
            text_id,
            figure=draw,
            table=lambda: study.spans(ids=[text_id]),
            reach="one text",
        )
    if boxed is None:
        notes = None if found is None else sentence_numbers(found)
        html = _LAYOUTS[layout](study, text_id, window, notes)
        show_correctable(study, text_id, html, passes=passes)
    if found is not None:
        show_findings(study, text_id, found)


def show_text_topics(study: Study, text_id: str) -> None:
    if (topics := study.topics) is None:
        return
    use_stylesheet("discovered.css")
    with st.container(border=True, gap="xsmall"):
        bar = st.container(horizontal=True, vertical_alignment="center")
        with bar:
            label("Topics" if topics.aspect is None else f"Topics within {topics.aspect}")
        if (found := study.text_topics(text_id)).empty:
            small("None: this text has no words for the topics to go by.")
            return
        st.html(text_topics(found))
        if bar.toggle("By sentence", **kept("sentence topics")):
            with st.spinner("Reading each sentence"):
                found = study.sentence_topics(text_id)
            st.html(sentence_topics(found))
        with bar:
            download("text-topics", text_id, table=lambda: found, reach="one text")


with frame("Read", "Where does each text talk about each aspect? Move with ← and →."):
    study = require_study()
    ids = filtered_ids(study, allow_none=is_holding())
    open_reversed_text(ids)
    listing, reader = st.columns([1, 3], gap="medium")
    with listing:
        text_id = pick_text(study, ids)
    with reader:
        show_quoted(study, text_id)
        show_text(study, text_id, passes=text_id in ids)
        show_text_topics(study, text_id)
        show_lens_versions(study, ids)
        for note in study.notes:
            notice(note, "warning")
