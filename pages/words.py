"""Which words have the highest gates for each aspect?"""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aspectlens import Study
from aspectlens.figures import printed
from pages.shared import state
from pages.shared.connectives import show_frequencies
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids, search_for
from pages.shared.frame import frame, require_study
from pages.shared.joint_topics import show_joint_topics
from pages.shared.markup import words
from pages.shared.widgets import clickable, kept, switch

_TOP, _JOINT, _CONNECTIVES = "Top words", "Praise and blame", "Connectives"


def show_top_words(study: Study, ids: list[str], bar: DeltaGenerator) -> None:
    with bar:
        st.space("stretch")
        count = st.selectbox(
            "Words per aspect",
            [10, 20, 30, 50],
            index=1,
            format_func="{} words".format,
            width=130,
            label_visibility="collapsed",
            **kept("word count"),
        )
        top = study.top_words(count, ids=ids)
        download("top-words", figure=lambda: printed.words_figure(study, top), table=lambda: top)
    if clicked := clickable(words.word_tables(study, top), key="top words")[1]:
        aspect, word = json.loads(clicked)
        search_for(f'"{word}"', aspect)
        state.go_to("read")


with frame("Words", "Which words light up most for each aspect? Click one to read its texts."):
    study = require_study()
    ids = filtered_ids(study)
    views = [_TOP, _JOINT, _CONNECTIVES] if study.lens.sentiments else [_TOP, _CONNECTIVES]
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        view = switch("View", views, **kept("words view"))
    if view == _TOP:
        show_top_words(study, ids, bar)
    elif view == _JOINT:
        show_joint_topics(study)
    else:
        show_frequencies(study, ids)
