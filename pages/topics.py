"""What are these texts about?"""

import streamlit as st

from aspectlens import Study, Topics
from aspectlens.display.html import as_html
from aspectlens.display.prose import counted
from aspectlens.features.filters import splits, topic_facet
from aspectlens.features.matrix.counts import Matrix
from aspectlens.features.matrix.trend_plot import by_movement
from aspectlens.features.topics.fitting import FEWEST_TOPICS, MOST_TOPICS, suggest_k
from aspectlens.features.topics.model import describe_topics
from aspectlens.features.topics.plots import topic_sizes_figure
from aspectlens.study import view_of
from pages.shared import lens_draft, state, work
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids, select, varied_columns
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.heat_maps import (
    ask_for_period,
    download_heat_map,
    exact_switch,
    show_heat_map,
    show_trend_heading,
    show_trend_panels,
)
from pages.shared.language_model import show_language_model
from pages.shared.markup.topics import topic_cards
from pages.shared.widgets import (
    clickable,
    kept,
    notice,
    optional_choice,
    small,
    switch,
    use_stylesheet,
)

_CHARTS = 6
_TYPICAL_TEXTS = 2


def offer_to_fit(study: Study, ids: list[str], topics: Topics | None) -> None:
    if state.recall("topic count") is None:
        state.keep("topic count", suggest_k(len(ids)) if topics is None else len(topics))
        state.keep("topic aspect", None if topics is None else topics.aspect)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        k = st.number_input(
            "Number of topics", FEWEST_TOPICS, MOST_TOPICS, width=160, **kept("topic count")
        )
        aspect = optional_choice(
            "Within", study.aspects, "The whole text", "topic aspect", width=220
        )
        if st.button(f"Find topics in {counted(len(ids), 'text')}", type="primary"):
            work.TOPIC_FITS.start(
                state.study_folder(),
                lambda progress: study.fit_topics(k, aspect=aspect, ids=ids, progress=progress),
            )
            st.rerun()


def require_topics(study: Study, ids: list[str]) -> Topics:
    """The study's topics, under the form that finds them. Without any the page ends here."""
    folder, topics = state.study_folder(), study.topics
    job = work.TOPIC_FITS.get(folder)
    if work.follow(job, "topics"):
        small("You can use the other pages meanwhile.")
        raise nothing_to_show()
    if work.ANALYSES.is_running(folder):
        if topics is None:
            raise nothing_to_show("Topics can be found once the analysis has finished.")
    elif topics is None:
        small(
            "A topic is a group of words that come together in many texts. Finding them needs no "
            "keywords, and takes a minute or two at most. Topics can then colour the maps, filter "
            "every page, and become the aspects of a new lens."
        )
        offer_to_fit(study, ids, None)
        raise nothing_to_show()
    else:
        with st.expander("Find other topics", expanded=bool(job and job.error)):
            offer_to_fit(study, ids, topics)
            small("They take the place of these. Every text gets them, whatever the filters.")
    return topics


def show_cards(study: Study, topics: Topics, ids: list[str]) -> None:
    table, choice = study.topic_table(ids=ids), f"chosen topics {topics.fingerprint}"
    chosen: list[int] = state.recall(choice, [])
    column = topic_facet(view_of(study))
    with st.container(horizontal=True, vertical_alignment="center"):
        to_lens = st.button(
            f"Make a lens of {counted(len(chosen), 'topic') if chosen else 'chosen topics'}",
            type="primary",
            disabled=not chosen,
        )
        if st.button("Colour the maps", icon=":material/scatter_plot:"):
            state.keep("color", column)
            state.go_to("maps")
        st.space("stretch")
        title = describe_topics(topics)
        download(
            "topics",
            topics.aspect,
            figure=lambda: topic_sizes_figure(table, title),
            table=lambda: table,
        )
    with st.container(), plain_errors():
        if to_lens:
            lens_draft.propose_topics(study, topics.keywords(chosen))
            state.go_to("lens")
    left_out = len(ids) - table["texts"].sum()
    lacking = "words to go by" if topics.aspect is None else topics.aspect
    small(
        f"{title}. A text counts for its heaviest topic. Under the terms are typical texts."
        + (f" In no topic, for lack of {lacking}: {counted(left_out, 'text')}." * bool(left_out))
    )
    cards = topic_cards(table, study.typical_texts(_TYPICAL_TEXTS, ids=ids), chosen)
    action, value = clickable(cards, key="topic cards")
    if action == "text":
        state.read_text(value)
    elif action == "read":
        name = topics.names[int(value)]
        select(study.filter(where={column: name}, ids=ids), f"the topic “{name}”")
        state.go_to("read")
    elif action == "choose":
        state.keep(choice, sorted({*chosen} ^ {int(value)}))
        st.rerun()


def show_spread(study: Study, ids: list[str]) -> None:
    metadata = splits(view_of(study)).drop(columns=topic_facet(view_of(study)))
    if not (varied := varied_columns(metadata)):
        raise nothing_to_show("These texts have no date or other metadata to spread topics over.")
    if not study.topic_table(ids=ids)["texts"].any():
        raise nothing_to_show("None of these texts has a topic. Loosen the filters.")
    varied.sort(key=lambda name: name not in ("date", "year"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.selectbox("Split by", varied, width=220, **kept("topics by"))
        matrix = study.topic_matrix(by, period=ask_for_period(metadata[by]), ids=ids)
        exact = exact_switch()
        st.space("stretch")
        download_heat_map("spread", matrix, exact)
    if cell := show_heat_map(study, matrix, "topic spread", exact)[1]:
        row, column = map(int, cell.split())
        name, heading = matrix.rows.labels[row], matrix.columns.labels[column]
        select(matrix.ids(name, heading), f"the topic “{name}”, {heading}")
        state.go_to("read")
    if matrix.columns.places is not None:
        show_trends(matrix)


def show_trends(matrix: Matrix) -> None:
    bar = show_trend_heading(matrix, "The topics that move most come first. ")
    offered = by_movement(matrix)
    names = st.multiselect("Topics shown", offered, offered[:_CHARTS])
    headings = {name: f"<b>{as_html(name)}</b>" for name in names}
    show_trend_panels("topic-trend", matrix, headings, bar)


with frame("Topics", "What are these texts about? For when you do not yet know what to look for."):
    study = require_study()
    ids = filtered_ids(study)
    use_stylesheet("discovered.css")
    with st.container():
        topics = require_topics(study, ids)
        for note in topics.notes:
            notice(note, "warning")
    view = switch("View", ["Overview", "Spread", "Language model"], **kept("topic view"))
    if view == "Overview":
        show_cards(study, topics, ids)
    elif view == "Spread":
        show_spread(study, ids)
    else:
        show_language_model(study, ids)
