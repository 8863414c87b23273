"""What Home says about duplicates in new files, and about adding them to the open study."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from aspectlens import Corpus, InputError
from aspectlens.corpus.additions import AdditionCounts
from aspectlens.display.prose import counted
from aspectlens.pipeline.jobs import latest_addition, preview_addition
from aspectlens.store import library
from aspectlens.store.folder import read_manifest
from aspectlens.store.library import Listing
from aspectlens.store.state import fingerprint
from pages.shared import drafts, state, work
from pages.shared.widgets import notice, small

_ASKED = "asked to add texts"


def ask_for_texts(folder: Path) -> None:
    """Open the study, and make adding to it what Home does with the next files."""
    state.choose_folder(folder)
    state.keep(_ASKED, True)
    drafts.protect(state.own_key(_ASKED))


def open_listing() -> Listing | None:
    """The open study, if texts can be added to it."""
    with suppress(InputError):
        if (folder := state.open_folder()) and not library.is_deleted(folder):
            listing = library.describe(folder)
            return listing if listing.done else None
    return None


def show_request() -> bool:
    """Say which study the files are for, if the user has chosen one. Returns whether they have."""
    if not state.recall(_ASKED) or (study := open_listing()) is None:
        return False
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(f"The texts that you bring will be added to “{study.name}”, and read by its lens.")
        st.button("Make a new study instead", on_click=state.keep, args=(_ASKED, False))
    return True


def note_overlaps(corpus: Corpus) -> None:
    """Say how many of the records the open study has already, and how many pairs are in doubt."""
    if study := open_listing():
        with suppress(InputError):  # A damaged study must not keep these files from being analysed.
            counts = _preview(
                study.folder, _version(study.folder), fingerprint(corpus.table), corpus
            )
            notice(f"Compared with “{study.name}”, these are {counts}")
    if pairs := len(corpus.possible_duplicates):
        small(
            f"{counted(pairs, 'further pair')} may be duplicates. Both records are kept until you "
            "judge them, under Read, on the Duplicates page."
        )


def offer_adding(corpus: Corpus) -> Path | None:
    """Returns the open study's folder once the user has added these records to it."""
    if (study := open_listing()) is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        if state.recall(_ASKED):
            pressed = st.button("Add to this study", type="primary")
        else:
            small(f"Or add these records to “{study.name}”, marked as new.")
            pressed = st.button("Add to the open study")
    if not pressed:
        return None
    work.start_adding(study.folder, corpus)
    state.keep(_ASKED, False)
    return study.folder


def show_latest(folder: Path) -> None:
    """What the open study's latest addition brought, once it has been analysed."""
    with suppress(InputError):  # The study's own pages say what is wrong with it.
        if not work.ANALYSES.is_running(folder) and (counts := _latest(folder, _version(folder))):
            notice(f"The latest addition to “{library.describe(folder).name}” had {counts}")


def _version(folder: Path) -> str:
    """The name of the records' file, which changes with its content."""
    return str(read_manifest(folder).get("records"))


@st.cache_data(max_entries=4, show_spinner="Comparing with the open study")
def _preview(folder: Path, version: str, records: str, _corpus: Corpus) -> AdditionCounts:
    return preview_addition(folder, _corpus)


@st.cache_data(max_entries=4, show_spinner=False)
def _latest(folder: Path, version: str) -> AdditionCounts | None:
    return latest_addition(folder)
