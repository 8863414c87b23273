"""The menu in which the user renames, merges and hides themes."""

from collections.abc import Callable, Sequence

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.features.themes.edits import THEME_EDITS
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.watcher import latest_step
from pages.shared.widgets import notice, small


def edit_menu(
    study: Study,
    names: Sequence[str],
    chosen: Sequence[str] = (),
    on_rename: Callable[[str], None] = lambda name: None,
) -> None:
    # Each edit gives the widgets new keys, which empties them.
    key = state.own_key(f"{len(view_of(study).state.log)} {list(chosen)}")
    with st.popover("Edit", icon=":material/edit:"), st.container(width=420):
        themes = list(chosen) or st.multiselect("Themes", names, key=f"edited themes {key}")
        name = st.text_input(
            "New name",
            key=f"theme name {key}",
            help="Themes with the same name are merged. New texts join them under that name.",
        )
        with st.container(horizontal=True):
            try:
                if st.button("Merge" if len(themes) > 1 else "Rename", disabled=not themes):
                    study.rename_themes(themes, name or themes[0])
                    on_rename(" ".join((name or themes[0]).split()))
                    st.rerun()
                if st.button("Hide", disabled=not themes):
                    study.hide_themes(themes)
                    st.rerun()
            except InputError as error:
                notice(str(error), "error")
        if hidden := study.hidden_themes:
            back = st.selectbox("Bring back a hidden theme", hidden, None, key=f"hidden {key}")
            if back is not None:
                study.hide_themes(back, hidden=False)
                st.rerun()
        _undo_and_redo(study)


def _undo_and_redo(study: Study) -> None:
    edits, shown = study.theme_edits, state.recall("theme step")
    state.keep("theme step", latest := latest_step(study, THEME_EDITS))
    if edits:
        small(f"Latest: {edits[-1]}")
    with st.container(horizontal=True):
        if st.button("Undo", icon=":material/undo:", type="tertiary", disabled=not edits):
            if (
                shown == latest
            ):  # Otherwise another tab has made an edit that this one never showed.
                study.undo_theme_edit()
            st.rerun()
        nothing = view_of(study).state.log.to_redo(THEME_EDITS) is None
        if st.button("Redo", icon=":material/redo:", type="tertiary", disabled=nothing):
            study.redo_theme_edit()
            st.rerun()
