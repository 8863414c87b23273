"""Which texts are alike in one aspect, and different in another?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aspectlens import Study
from aspectlens.corpus.describe import details, headline
from aspectlens.display.html import columns
from aspectlens.features.characteristics import reads_trials
from aspectlens.features.highlights.shading import highlighted_html
from aspectlens.features.neighbors import outside_query
from aspectlens.features.neighbors.reasons import as_table, reasons_for
from aspectlens.figures import printed
from aspectlens.store.view import CorrectedView
from aspectlens.study import view_of
from pages.shared import drafts, state
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.markup.neighbors import neighbor_cards, similarity_meters
from pages.shared.markup.texts import Phrases, phrase_list, phrases_of
from pages.shared.smoothing import smoothing
from pages.shared.widgets import clickable, kept, small, switch

_PER_ASPECT, _CONTRAST, _COMPARE = "Alike, per aspect", "Alike and different", "Compare two"
_MOST_LISTED = 300  # Every option is sent again on each click.


@dataclass(frozen=True)
class Query:
    """The text whose neighbours are wanted: one of the study's, or a pasted one."""

    phrases: Phrases
    nearest: Callable[..., pd.DataFrame]
    record: tuple[CorrectedView, int]
    in_study: bool


def choose_text(
    study: Study, ids: list[str], title: str, name: str, current: str, taken: str | None = None
) -> str:
    """Any text but the one `taken`. Its own search leaves the sidebar's filter as it is."""
    key, finder = state.own_key(f"{name} picker"), state.own_key(f"{name} finder")

    def offered() -> list[str]:
        query = st.session_state.get(finder, "").strip()
        found = sorted(study.filter(query), key=lambda one: one != query) if query else ids
        return [text_id for text_id in found if text_id != taken]

    def take_first() -> None:
        if st.session_state[finder].strip() and (found := offered()):
            state.keep(name, found[0])

    found = offered()
    listed = list(dict.fromkeys([*found[:_MOST_LISTED], current]))
    records = study.table.set_index("id").loc[listed, ["title", "text"]].to_dict("index")
    st.session_state[key] = current
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            title,
            listed,
            format_func=lambda text_id: f"{text_id}: {headline(records[text_id], 110)}",
            key=key,
            on_change=lambda: state.keep(name, st.session_state[key]),
        )
        query = st.text_input(
            "Find any text",
            placeholder="Words or an id",
            key=finder,
            on_change=take_first,
            width=170,
        )
    if query.strip() and not found:
        small(f"No other text has “{query.strip()}”.")
    elif len(found) > _MOST_LISTED:
        small(
            f"The list has the first {_MOST_LISTED} of {len(found):,}. Find others by their words."
        )
    return current


def ask(study: Study, ids: list[str], paste: bool) -> Query:
    if not paste:
        text_id = choose_text(study, ids, "Start from", "text", state.open_text(study, ids))
        phrases = phrases_of(study, [text_id])[text_id]
        record = view_of(study), view_of(study).row(text_id)
        return Query(phrases, partial(study.neighbors, text_id, ids=ids), record, in_study=True)
    text = st.text_area(
        "Your text", placeholder="A title, an abstract or a few words", **kept("pasted")
    )
    drafts.protect(*map(state.own_key, ("pasted", "paste", "view")))
    state.write_address()
    st.button("Find its neighbours", type="primary")
    if not text.strip():
        raise nothing_to_show("Describe a text that you are looking for, or paste one.")
    with st.spinner("Reading your text"):
        phrases = phrases_of(study.read_text(text), ["0"])["0"]
    record = outside_query(view_of(study), text)
    return Query(phrases, partial(study.neighbors_of_text, text, ids=ids), record, in_study=False)


def answer(
    study: Study, query: Query, alike: str, unlike: str | None = None
) -> tuple[list[str], pd.DataFrame]:
    """The neighbours as cards, and as the rows of the download."""
    found, view = query.nearest(alike, unlike, k=state.recall("k", 10)), view_of(study)
    reasons = reasons_for(view, list(map(view.row, found["id"])), query.record, alike, unlike)
    cards = neighbor_cards(study, found, reasons, alike, unlike, comparable=query.in_study)
    asked = {"alike": alike} if unlike is None else {"alike": alike, "unlike": unlike}
    return cards, found.assign(**asked).join(as_table(reasons, contrasted=unlike is not None))


def show_per_aspect(study: Study, query: Query, bar: DeltaGenerator) -> None:
    present = [aspect for aspect in study.aspects if query.phrases[aspect]]
    if not present:
        raise nothing_to_show("No aspect was found in this text. Start from another.")
    if absent := [aspect for aspect in study.aspects if aspect not in present]:
        small(f"Not found in this text, so without neighbours: {', '.join(absent)}.")
    cards, tables = zip(*(answer(study, query, aspect) for aspect in present), strict=True)
    heads = [phrase_list(study, {aspect: query.phrases[aspect]}, most=3) for aspect in present]
    lists = columns(list(zip(heads, map("".join, cards), strict=True)))
    show_cards(study, lists, pd.concat(tables), bar)


def show_contrast(study: Study, query: Query, bar: DeltaGenerator) -> None:
    if len(study.aspects) < 2:
        raise nothing_to_show("This lens has one aspect, so there is none to differ in.")
    left, right = st.columns(2)
    alike = left.selectbox("Alike in", study.aspects, **kept("alike"))
    others = [aspect for aspect in study.aspects if aspect != alike]
    unlike = right.selectbox("Different in", others, **kept("unlike"))
    own = {aspect: query.phrases[aspect] for aspect in (alike, unlike)}
    st.html(columns([phrase_list(study, {a: p}, most=3) for a, p in own.items()]))
    cards, table = answer(study, query, alike, unlike)
    if lacking := next((aspect for aspect, phrases in own.items() if not phrases), None):
        raise nothing_to_show(
            f"This text has no {lacking} to compare. Choose another aspect or another text."
        )
    of_trials = reads_trials(view_of(study).lens)
    if not cards:
        raise nothing_to_show(
            f"None of the nearest texts is a study with another {unlike}. "
            "Choose another aspect, or loosen the filters."
            if of_trials
            else "No other text that passes the filters has both aspects. Loosen the filters."
        )
    if of_trials:
        small(f"These studies each name their own {unlike}, and it is not this text’s.")
    show_cards(study, columns(cards, style="wide"), table, bar)


def show_cards(study: Study, html: str, table: pd.DataFrame, bar: DeltaGenerator) -> None:
    action, text_id = clickable(html, key="neighbor cards", on_click=follow_card)
    with bar:
        start = "a pasted text" if state.recall("paste") else state.recall("text")
        titles = study.table[["id", "title"]]
        download("neighbors", f"of {start}", table=lambda: with_titles(table, titles))
    if action == "read":
        state.read_text(text_id)


def with_titles(table: pd.DataFrame, titles: pd.DataFrame) -> pd.DataFrame:
    """The title comes before the reasons, so that the earlier columns keep their places."""
    first = [*table.filter(["id", "score", "alike", "unlike"]).columns, "title"]
    joined = table.merge(titles, on="id")
    return joined[[*first, *joined.columns.drop(first)]]


def follow_card(action: str, text_id: str) -> None:
    if action == "compare":
        state.keep("other", text_id)
        state.keep("view", _COMPARE)
    elif action == "start":
        state.keep("text", text_id)
        state.keep("paste", False)


def show_comparison(study: Study, ids: list[str]) -> None:
    first = state.open_text(study, ids)
    wanted = chain([state.recall("other")], ids, study.filter())
    second = next((one for one in wanted if one != first and one in study), None)
    if second is None:
        raise nothing_to_show("This study has only one text, so there is none to compare it with.")
    left, right = st.columns(2, gap="medium")
    with left:
        choose_text(study, ids, "This text", "text", first)
    with right:
        choose_text(study, ids, "Beside", "other", second, taken=first)
    similarity = study.similarity(first, second)
    st.html(similarity_meters(study, similarity))
    small("1 is the same, and 0 is as alike as any two texts of this study.")
    for side, (column, text_id) in enumerate(
        zip(st.columns(2, gap="medium"), (first, second), strict=True)
    ):
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                small(details(study.record(text_id)))
                download(
                    f"compared-text-{side + 1}",
                    text_id,
                    figure=partial(printed.text_figure, study, text_id, window=smoothing(study)),
                    table=lambda: similarity.assign(first=first, second=second),
                    reach="one text",
                )
            st.html(highlighted_html(view_of(study), text_id, window=smoothing(study)))


with frame("Neighbours", "Which texts are alike in one aspect, and different in another?"):
    study = require_study()
    ids = filtered_ids(study)
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        view = switch("View", [_PER_ASPECT, _CONTRAST, _COMPARE], **kept("view"))
        if view != _COMPARE:
            paste = st.toggle("Paste a text", **kept("paste"))
            st.space("stretch")
            st.selectbox(
                "How many",
                [10, 25, 50],
                format_func="{} nearest".format,
                width=130,
                label_visibility="collapsed",
                **kept("k"),
            )
    if view == _COMPARE:
        show_comparison(study, ids)
    else:
        show = show_per_aspect if view == _PER_ASPECT else show_contrast
        show(study, ask(study, ids, paste), bar)
