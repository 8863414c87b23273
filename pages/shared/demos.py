"""The two demo studies, which are analysed when they are first opened."""

import streamlit as st

from aspectlens import read
from aspectlens.store import library
from aspectlens.store.folder import MANIFEST
from pages.shared import state, work
from pages.shared.widgets import ASSETS

_DEMOS = {
    "trials": ("Demo: 60 fictional trials", "pico"),
    "reviews": ("Demo: 150 fictional reviews", "restaurant"),
}


def offer_demos(page: str | None = None) -> None:
    with st.container(horizontal=True):
        if st.button("Trial abstracts", icon=":material/clinical_notes:"):
            open_demo("trials", page)
        if st.button("Reviews", icon=":material/restaurant:"):
            open_demo("reviews", page)


def open_demo(kind: str, page: str | None = None) -> None:
    """Go to this page, or else to the study's first."""
    name, lens = _DEMOS[kind]
    folder = (library.studies_folder() / f"demo-{kind}").resolve()
    library.restore(folder)
    if is_new := not (folder / MANIFEST).exists():
        work.start_analysis(folder, read(ASSETS / "demo" / f"fictional-{kind}.csv"), lens, name)
    if page is None:
        state.open_study(folder, praise_and_blame=kind == "reviews" if is_new else None)
    else:
        state.choose_folder(folder)
        state.go_to(page)
