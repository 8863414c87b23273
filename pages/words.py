"""Which words light up most for each aspect?"""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aspectlens import Study
from aspectlens.figures import palette, panels, printed
from aspectlens.figures.live import word_bars
from aspectlens.figures.markup import aspect_key
from pages.shared import state
from pages.shared.connectives import show_frequencies
from pages.shared.filters import filtered_ids, kept, search_for
from pages.shared.frame import frame, require_study
from pages.shared.topics import show_topics
from pages.shared.widgets import clickable, download, small, switch

_ASPECTS_IN_A_ROW = 3
_TOP, _JOINT, _CONNECTIVES = "Top words", "Praise and blame", "Connectives"


def show_words(study: Study, aspect: str, words: pd.DataFrame, as_bars: bool) -> None:
    index = study.aspects.index(aspect)
    st.html(aspect_key(study, aspect))
    if words.empty:
        small("Not found in these texts.")
        return
    if as_bars:
        event = st.plotly_chart(
            word_bars(words, palette.color(index)),
            key=f"bars {index}",
            on_select="rerun",
            selection_mode="points",
            config={"displayModeBar": False},
        )
        word = next((point["customdata"] for point in event["selection"]["points"]), "")
    else:
        word = clickable(panels.word_table(words), key=f"table {index}")[1]
    if word:
        search_for(f'"{word}"', aspect)
        state.go_to("read")


def show_top_words(study: Study, ids: list[str], bar: DeltaGenerator) -> None:
    with bar:
        st.space("stretch")
        view = switch("Show as", ["Bars", "Table"], **kept("words as"))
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
    for first in range(0, len(study.aspects), _ASPECTS_IN_A_ROW):
        row = study.aspects[first : first + _ASPECTS_IN_A_ROW]
        for column, aspect in zip(st.columns(_ASPECTS_IN_A_ROW, gap="medium"), row, strict=False):
            with column:
                show_words(study, aspect, top[top["aspect"] == aspect], view == "Bars")


with frame("Words", "Which words light up most for each aspect? Click one to read its texts."):
    study = require_study()
    ids = filtered_ids(study)
    views = [_TOP, _JOINT, _CONNECTIVES] if study.lens.sentiments else [_TOP, _CONNECTIVES]
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        view = switch("View", views, **kept("words view"))
    if view == _TOP:
        show_top_words(study, ids, bar)
    elif view == _JOINT:
        show_topics(study)
    else:
        show_frequencies(study, ids)
