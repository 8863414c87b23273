"""Home's list of all studies: search, open, rename, add to, delete and restore."""

from collections.abc import Callable
from math import ceil
from pathlib import Path

import streamlit as st

from aspectlens import InputError
from aspectlens.store import library
from aspectlens.store.library import Listing
from pages.shared import additions, state, work
from pages.shared.widgets import label, notice, small

_ON_A_PAGE = 6
_RENAME, _ADD, _DELETE = "Rename", "Add to this study", "Delete"
_ERASE = "Delete for good"
_ASKING, _JUST_DELETED, _PROBLEM = "asking about a study", "just deleted", "problem with a study"


def show_studies() -> None:
    listed, deleted = library.listings(), library.listings(deleted=True)
    if not (listed or deleted):
        small("Studies that you make are kept on this computer and listed here.")
        return
    query = st.text_input(
        "Find a study",
        placeholder="Find by name, lens or aspect",
        icon=":material/search:",
        live=True,
        label_visibility="collapsed",
    )
    with st.container():
        _offer_undo(deleted)
        if problem := st.session_state.pop(_PROBLEM, None):
            notice(problem, "error")
    _show_page("studies", listed, query, _show_listed)
    if deleted:
        with st.expander("Deleted studies", icon=":material/delete:"):
            small("They are kept until you delete them for good.")
            _show_page("deleted studies", deleted, query, _show_deleted)


def _show_page(
    name: str, studies: list[Listing], query: str, show: Callable[[Listing], None]
) -> None:
    found, rows = library.matching(studies, query), st.container(gap="xsmall")
    page, pages = 1, ceil(len(found) / _ON_A_PAGE)
    if pages > 1:
        page = st.pagination(pages, max_visible_pages=5, key=f"page of {name} {query}")
    if pages > 1 or len(found) < len(studies):
        small(f"Found {len(found):,} of {len(studies):,}." if query else f"{len(found):,} {name}")
    for study in found[(page - 1) * _ON_A_PAGE : page * _ON_A_PAGE]:
        with rows, st.container(border=True, key=f"listed-{library.key_of(study.folder)}"):
            show(study)


def _describe(study: Listing) -> None:
    with st.container(gap=None):
        label(study.name)
        small(study.summary)
        busy = " · being analysed" * work.ANALYSES.is_running(study.folder)
        small(f"{study.changed:%d %b %Y, %H:%M}{busy}")


def _show_listed(study: Listing) -> None:
    key = library.key_of(study.folder)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        _describe(study)
        with st.container(width="content", gap=None, horizontal_alignment="center"):
            if st.button("Open", key=f"open {key}"):
                state.open_study(study.folder)
            action = st.menu_button(
                "More",
                [_RENAME, _ADD, _DELETE] if study.is_readable else [_DELETE],
                type="tertiary",
                key=f"more {key}",
            )
    if action == _RENAME:
        st.session_state[_ASKING] = (_RENAME, study.folder)
    elif action == _ADD:
        additions.ask_for_texts(study.folder)
        st.rerun()
    elif action == _DELETE:
        _attempt(_delete, study.folder)
        st.rerun()
    if st.session_state.get(_ASKING) == (_RENAME, study.folder):
        _ask_for_name(study)


def _ask_for_name(study: Listing) -> None:
    with st.form(f"rename {library.key_of(study.folder)}", border=False):
        name = st.text_input("New name", study.name, max_chars=library.LONGEST_NAME)
        with st.container(horizontal=True):
            asked = st.form_submit_button("Rename", type="primary")
            st.form_submit_button("Keep the name", type="tertiary", on_click=_ask, args=(None,))
        if asked and work.ANALYSES.is_running(study.folder):
            notice("This study is being analysed. Rename it when that has finished.", "warning")
        elif asked:
            _attempt(lambda folder: library.rename(folder, name), study.folder)
            st.rerun()


def _show_deleted(study: Listing) -> None:
    key, folder = library.key_of(study.folder), study.folder
    _describe(study)
    if st.session_state.get(_ASKING) != (_ERASE, folder):
        with st.container(horizontal=True):
            st.button(
                "Restore", key=f"restore {key}", on_click=_attempt, args=(library.restore, folder)
            )
            st.button(
                _ERASE, key=f"erase {key}", type="tertiary", on_click=_ask, args=((_ERASE, folder),)
            )
        return
    if library.is_in_home(folder):
        verb = "Erase it"
        notice("This erases its texts, its results and all your decisions on it.", "warning")
    else:
        verb = "Forget it"
        notice(f"This only forgets the study. Its folder is yours, and stays as it is: {folder}")
    with st.container(horizontal=True):
        st.button(verb, type="primary", on_click=_attempt, args=(_delete_for_good, folder))
        st.button("Keep it", type="tertiary", on_click=_ask, args=(None,))


def _offer_undo(deleted: list[Listing]) -> None:
    latest = st.session_state.get(_JUST_DELETED)
    if study := next((one for one in deleted if one.folder == latest), None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            notice(f"Deleted “{study.name}”.")
            st.button("Undo", on_click=_attempt, args=(library.restore, study.folder))


def _ask(question: tuple[str, Path] | None) -> None:
    st.session_state[_ASKING] = question


def _attempt(change: Callable[[Path], None], folder: Path) -> None:
    """An error in a callback would reach the user as a traceback."""
    try:
        change(folder)
    except InputError as error:
        st.session_state[_PROBLEM] = str(error)
    else:
        _ask(None)


def _delete(folder: Path) -> None:
    library.delete(folder)
    st.session_state[_JUST_DELETED] = folder
    if (job := work.ANALYSES.get(folder)) is not None and job.running:
        job.cancel()


def _delete_for_good(folder: Path) -> None:
    library.delete_for_good(folder)
    for jobs in (work.ANALYSES, work.MAPS, work.TOPIC_FITS):
        jobs.forget(folder)
