"""Which words light up most for each aspect?"""

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.figures import palette, panels, printed
from aspectlens.figures.live import word_bars
from aspectlens.figures.markup import aspect_key
from pages.shared import state
from pages.shared.connectives import show_frequencies
from pages.shared.filters import filtered_ids, kept, search_for
from pages.shared.frame import frame, require_study
from pages.shared.topics import show_topics
from pages.shared.widgets import clickable, download, small

_ASPECTS_IN_A_ROW = 3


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


def show_top_words(study: Study, ids: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = st.segmented_control(
            "Show as", ["Bars", "Table"], default="Bars", required=True, **kept("words as")
        )
        count = st.select_slider(
            "Words per aspect",
            [10, 20, 30, 50],
            value=20,
            width=200,
            help="A word's score is its mean activation, lowered for words that are seldom seen.",
            **kept("word count"),
        )
        st.space("stretch")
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
    show_top_words(study, ids)
    if study.lens.sentiments:
        show_topics(study)
    show_frequencies(study, ids)
