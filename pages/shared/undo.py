"""The buttons that undo and redo one kind of decision."""

from collections.abc import Callable

import streamlit as st

from aspectlens import Study
from aspectlens.study import view_of
from pages.shared.watcher import latest_step


def undo_buttons(
    study: Study, kind: str, undo: Callable[[], object], redo: Callable[[], object]
) -> None:
    # With the latest step in their keys, the buttons ignore a click meant for an earlier one.
    latest, undone = latest_step(study, kind), view_of(study).state.log.to_redo(kind)
    if st.button("Undo", f"undo {latest}", icon=":material/undo:", disabled=not latest):
        undo()
        st.rerun()
    if st.button("Redo", f"redo {latest}", icon=":material/redo:", disabled=not undone):
        redo()
        st.rerun()
