"""Which records are the same paper?"""

from typing import Any

import pandas as pd
import streamlit as st

from aspectlens import InputError, Study
from aspectlens.features import duplicates
from aspectlens.features.duplicates.recheck import describe_offer, proposed
from aspectlens.store.log import DUPLICATES
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.downloads import download
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.markup.duplicates import APART, DOUBTFUL, MERGED, desk
from pages.shared.watcher import latest_step
from pages.shared.widgets import asset, component, kept, notice, small, switch

_KEY = "pair desk"
_NONE_LISTED = {
    DOUBTFUL: "No doubtful pair is left.",
    MERGED: "No record is merged with another.",
    APART: "You have not kept any pair apart.",
}


def take_key() -> None:
    """A key names the pair that was on screen, so it cannot decide one that nobody saw."""
    if not (pressed := st.session_state[state.own_key(_KEY)].get("pressed")):
        return
    state.keep("pair keys", state.recall("pair keys", 0) + 1)
    try:
        decide(state.load_study(state.study_folder()), pressed)
    except InputError as error:
        state.keep("pair error", str(error))


def decide(study: Study, pressed: dict[str, Any]) -> None:
    key, pair = pressed["key"], pressed["pair"]
    if key == "u":
        if latest_step(study, DUPLICATES) != pressed["step"]:
            raise InputError("The duplicates were changed elsewhere, so nothing was undone.")
        state.keep("open pair", study.undo_duplicate()[:2])
        return
    if key == "s":
        study.set_duplicate(*pair)
    elif key == "d":
        study.set_distinct(*pair)
    state.keep("open pair", pressed["next"])


def offer_check(study: Study) -> None:
    if found := proposed(view_of(study)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            notice(describe_offer(found), "warning")
            if st.button("Check again", type="primary"):
                study.recheck_duplicates()
                st.rerun()


def matching(study: Study, pairs: pd.DataFrame, query: str) -> pd.DataFrame:
    if not query:
        return pairs
    table = study.table
    found = table["id"][
        (table["id"] == query) | table["title"].str.contains(query, case=False, regex=False)
    ]
    return pairs[pairs["id"].isin(found) | pairs["other"].isin(found)]


def show_pairs(study: Study) -> None:
    view = view_of(study)
    lists = {
        DOUBTFUL: duplicates.possible_duplicates(view),
        MERGED: duplicates.merges(view),
        APART: duplicates.distinct_pairs(view),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = switch("Pairs", list(lists), **kept("pair list"))
        query = st.text_input(
            "Find a pair",
            placeholder="Find by title or id",
            label_visibility="collapsed",
            **kept("pair search"),
        ).strip()
        pairs = matching(study, lists[chosen], query)
        download("pairs", chosen, query, table=lambda: pairs, reach="whole study")
    tally = f"{len(lists[DOUBTFUL]):,} to judge · {len(lists[MERGED]):,} merged · Saved"
    empty = "No pair in this list has that title or id." if query else _NONE_LISTED[chosen]
    data = {
        "html": desk(study, chosen, pairs, state.recall("open pair") or [], tally, empty),
        "step": latest_step(study, DUPLICATES),
        "taken": state.recall("pair keys", 0),
    }
    mount = component("duplicates", '<div class="al-pairs"></div>', asset("duplicates.css"))
    mount(data=data, key=state.own_key(_KEY), on_pressed_change=take_key)


with frame("Duplicates", "Which records are the same paper? Only the sure ones were merged."):
    study = require_study()
    if not duplicates.has_citations(view_of(study)):
        raise nothing_to_show(
            "This study holds no citations. Reviews and other texts are never duplicates for "
            "being alike."
        )
    with st.container():
        if error := state.recall("pair error"):
            state.keep("pair error", None)
            notice(error, "warning")
        if study.pending:
            small("Records that are not analysed yet are left out.")
        with st.spinner("Comparing the records"):
            duplicates.possible_duplicates(view_of(study))
        offer_check(study)
    show_pairs(study)
