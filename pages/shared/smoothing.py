"""Over how many words highlights are smoothed. Read sets it, and every page and file follows."""

import streamlit as st

from aspectlens import Study
from pages.shared import state
from pages.shared.widgets import kept


def ask_for_smoothing(study: Study) -> int:
    return st.select_slider(
        "Smoothing, in words", [1, 3, 5, 7, 9], _usual(study), width=220, **kept("window")
    )


def smoothing(study: Study) -> int:
    return int(state.recall("window") or _usual(study))


def _usual(study: Study) -> int:
    return 3 if study.lens.has_opinions else 5  # A keyword lens has shorter phrases.
