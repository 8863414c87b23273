"""What surrounds every page: the menu, the heading, and errors as plain messages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.display.html import stylesheet
from aspectlens.models.device import device_label
from aspectlens.store import library
from aspectlens.store.folder import MANIFEST
from pages.shared import drafts, state, work
from pages.shared.demos import offer_demos
from pages.shared.menu import page_name, show_heading, show_menu
from pages.shared.widgets import ASSETS, asset, label, notice, small, use_stylesheet

_log = logging.getLogger("aspectlens.dashboard")

_STYLED_ASPECTS = 40  # After this many aspects, the pairs of colour and underline repeat.


class _NothingToShow(Exception):
    """Ends a page early."""


@contextmanager
def frame(title: str, question: str) -> Iterator[None]:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(f"{title} · AspectLens", icon, layout="wide", initial_sidebar_state=260)
    use_stylesheet("dashboard.css", stylesheet(_STYLED_ASPECTS))
    st.logo(icon, size="large")
    with st.container(key="history"):
        scripts = asset("history.js") + asset("page_links.js")
        st.html(f"<script>{scripts}</script>", unsafe_allow_javascript=True)
    state.follow_history()
    state.write_address()
    drafts.save()
    st.session_state["previous page"] = st.session_state.get("page")
    st.session_state["page"] = page_name(title)
    show_menu(title)
    show_heading(title, question)
    with plain_errors():
        yield
    drafts.save()
    state.write_address()


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except _NothingToShow:
        pass
    except InputError as error:
        notice(str(error), "error")
    except Exception as error:
        _log.exception("A page failed")
        notice(
            f"Something went wrong ({type(error).__name__}). Your study is safe: reload the page. "
            "The terminal has the details.",
            "error",
        )


def nothing_to_show(reason: str | None = None) -> Exception:
    """Raise the result to end the page here."""
    if reason:
        notice(reason)
    return _NothingToShow()


def require_study() -> Study:
    """The open study, as far as it has been analysed. Without one the page ends here."""
    folder = state.open_folder()
    if folder is None:
        _offer_ways_in()
        raise nothing_to_show()
    if not folder.exists() and work.ANALYSES.get(folder) is None:
        notice("The study that was open here has been erased or moved.", "warning")
        _offer_ways_in()
        raise nothing_to_show()
    running = work.ANALYSES.is_running(folder)
    with (status := st.container()):
        if library.is_deleted(folder):
            _offer_restoring(folder)
        work.show_analysis(folder)
    if work.records_done(folder) == 0 and work.ANALYSES.get(folder) is not None:
        if running:
            small(
                "This page fills as soon as the first texts are read. The work goes on even if you "
                "close the tab. A lens's first use downloads its model."
            )
        if running or (folder / MANIFEST).exists():
            raise nothing_to_show()
        raise nothing_to_show("Nothing was analysed. Start again from the home page.")
    with status, st.spinner("Opening the study"):
        study = state.load_study(folder)
    _end_outdated_selections(folder)
    work.ensure_maps(folder, study)
    with st.sidebar, st.container(gap=None, key="study"):
        label(study.name)
        small(f"{study.lens.name} lens, run on the {device_label(study.settings['device'])}")
    return study


def _end_outdated_selections(folder: Path) -> None:
    """A selection is named after a word, a cell or a map, which another version may not have."""
    version, chosen = library.describe(folder).version, state.text_filter()
    if state.recall("version", version) != version and chosen.selections:
        problem = "The selection was made in another version of this study, so it has ended."
        state.set_filter(replace(chosen, selections=()), problems=[problem])
        state.write_address()
    state.keep("version", version)


def _offer_restoring(folder: Path) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        notice("This study has been deleted. Your work on it is still saved.", "warning")
        if st.button("Restore it"):
            library.restore(folder)
            st.rerun()


def _offer_ways_in() -> None:
    with st.container(border=True, width=560, key="ways-in"):
        label("No study is open")
        if state.waiting_texts():
            st.page_link("pages/lens.py", label="Name your texts' aspects", icon=":material/tune:")
        st.page_link("app.py", label="Bring your texts, or open a study", icon=":material/upload:")
        small("Or see this page with a demo of fictional, model-written texts:")
        offer_demos(st.session_state["page"])
