"""The joint topics on the Words page: what is said of each aspect with each sentiment."""

import json

import streamlit as st

from aspectlens import Study
from aspectlens.features.joint_topics import texts_with_term
from aspectlens.features.joint_topics.plots import topic_plot
from aspectlens.figures import printed
from pages.shared.downloads import download
from pages.shared.filters import read_these
from pages.shared.markup.words import joint_term_table
from pages.shared.widgets import clickable, notice, scroll_to, small, use_stylesheet

_TERMS_SHOWN = 10


def show_joint_topics(study: Study, ids: list[str]) -> None:
    use_stylesheet("matrix.css")
    _show_terms(study, ids)
    _show_plot(study)


def _show_terms(study: Study, ids: list[str]) -> None:
    terms = study.joint_terms(_TERMS_SHOWN)
    with st.container(horizontal=True, vertical_alignment="center"):
        small(
            "The terms of each sentiment and aspect, best first. They were learnt with the lens, "
            "so the filters do not change them."
        )
        download("joint-terms", table=lambda: terms, reach="whole study")
    if clicked := clickable(joint_term_table(study, terms), key="joint terms")[1]:
        sentiment, aspect, term = json.loads(clicked)
        source = f"“{term}” in a {sentiment} clause on {aspect}"
        if found := texts_with_term(study.opinions(ids=ids), sentiment, aspect, term):
            read_these(found, source)
        with st.container(key="no-texts"):
            notice(f"None of these texts has {source}.")
        scroll_to("no-texts")


def _show_plot(study: Study) -> None:
    points = study.topic_plot()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Topic plot", anchor=False)
        download(
            "topic-plot",
            figure=lambda: printed.topics_figure(points),
            table=lambda: points,
            reach="whole study",
        )
    small(
        "Near points are alike in meaning; a star, or joint topic, joins a sentiment and an "
        "aspect. Drag to zoom in, and double-click to zoom out."
    )
    figure = topic_plot(points, dark=st.context.theme.type == "dark")
    st.plotly_chart(figure, key="topic plot", config={"displayModeBar": False})
