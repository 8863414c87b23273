"""Which words have the highest gates for each aspect?"""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aspectlens import Study
from aspectlens.features.words import texts_with_word
from aspectlens.figures import printed
from aspectlens.study import view_of
from pages.shared.connectives import show_frequencies
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids, read_these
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
        found = texts_with_word(view_of(study), aspect, word, ids)
        read_these(found, f"“{word}” highlighted as {aspect}")


with frame("Words", "Which words light up most for each aspect? Click one to read its texts."):
    study = require_study()
    ids = filtered_ids(study)
    views = [_TOP, _JOINT, _CONNECTIVES] if study.lens.sentiments else [_TOP, _CONNECTIVES]
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        view = switch("View", views, **kept("words view"))
    if view == _TOP:
        show_top_words(study, ids, bar)
    elif view == _JOINT:
        show_joint_topics(study, ids)
    else:
        show_frequencies(study, ids)
