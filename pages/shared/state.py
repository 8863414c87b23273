"""A tab's open study, open text and filter. The session owns them, and the address mirrors them.

The address is read only by a new session and after Back or Forward. At any other time it may be out
of date, since a link holds the address of the moment at which it was drawn.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from aspectlens import Corpus, InputError, Study
from aspectlens.corpus import ORIGINAL_FIELDS
from aspectlens.features import overview
from aspectlens.features.characteristics import reads_trials
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store import library
from aspectlens.store.folder import column_names, read_manifest
from pages.shared import drafts
from pages.shared.text_filter import TextFilter, from_address
from pages.shared.watcher import StudyWatcher, version_of


def open_folder() -> Path | None:
    if "folder" not in st.session_state:
        st.session_state["folder"] = None
        _read_address()
        drafts.restore(st.query_params.get("tab"))
    folder: Path | None = st.session_state["folder"]
    return folder


def follow_history() -> None:
    """After Back or Forward, take up what the address holds."""
    run = get_script_run_ctx()
    if "folder" in st.session_state and run is not None and run.is_history_navigation:
        _read_address()


def _read_address() -> None:
    if folder := library.folder_of(st.query_params.get("study", "")):
        st.session_state["folder"] = folder
        keep("text", st.query_params.get("text"))
        found, problems = from_address(st.query_params.to_dict(), folder)
        set_filter(found, problems=problems)


def study_folder() -> Path:
    """For a page that has required a study."""
    return Path(st.session_state["folder"])


def choose_folder(folder: Path) -> None:
    st.session_state["folder"] = folder.resolve()
    set_waiting_texts(None)


def open_study(folder: Path, praise_and_blame: bool | None = None) -> None:
    """Go to a study's first page. A study that has only just begun cannot say what it finds."""
    choose_folder(folder)
    if praise_and_blame is None:
        praise_and_blame = has_praise_and_blame()
    go_to("overview" if praise_and_blame else "read")


def waiting_texts() -> tuple[str, Corpus] | None:
    """Texts that the home page has read and that have no lens yet, with their study's name."""
    return st.session_state.get("waiting for a lens")


def set_waiting_texts(named: tuple[str, Corpus] | None) -> None:
    st.session_state["waiting for a lens"] = named
    if named is not None:
        drafts.protect("waiting for a lens")


def has_opinions() -> bool:
    """Whether the open study's lens finds opinions."""
    return _ask_lens(lambda lens: lens.has_opinions)


def has_praise_and_blame() -> bool:
    """Whether the open study's opinions are positive and negative."""
    return _ask_lens(overview.has_praise_and_blame)


def has_trials() -> bool:
    """Whether the open study's lens finds interventions and outcomes."""
    return _ask_lens(reads_trials)


def _ask_lens(question: Callable[[LensInfo], bool]) -> bool:
    """Ask the lens in the open study's manifest. This does not open the study."""
    with suppress(InputError, KeyError, TypeError):
        if folder := open_folder():
            return question(LensInfo(**read_manifest(folder)["lens"]))
    return False


def has_citations() -> bool:
    """Whether the open study holds bibliographic records. This does not open the study."""
    with suppress(InputError, KeyError, TypeError):
        if folder := open_folder():
            return ORIGINAL_FIELDS in column_names(folder, read_manifest(folder)["records"])
    return False


def load_study(folder: Path) -> Study:
    """The study as it is on disk now, shared by every tab."""
    return _watcher(folder).study()


@st.cache_resource(max_entries=3, show_spinner=False)
def _watcher(folder: Path) -> StudyWatcher:
    return StudyWatcher(folder)


def study_version() -> str:
    return version_of(study_folder())


def own_key(name: str) -> str:
    """A key of the session's that belongs to the open study, so no other study sees it."""
    folder = st.session_state.get("folder")
    return f"{name}-{library.key_of(folder) if folder else ''}"


def recall(name: str, default: Any = None) -> Any:
    return st.session_state.get(own_key(name), default)


def keep(name: str, value: object) -> None:
    st.session_state[own_key(name)] = value


def text_filter() -> TextFilter:
    found: TextFilter = recall("filter", TextFilter())
    return found


def set_filter(new: TextFilter, *, by_field: bool = False, problems: Sequence[str] = ()) -> None:
    """The only way to change the filter. Its `problems` are shown until the next change."""
    if not by_field and new != text_filter():
        # The fields get new keys, so that they show the new value and cannot send back the old.
        keep("filter edition", recall("filter edition", 0) + 1)
    keep("filter", new)
    keep("filter problems", problems)


def open_text(study: Study, ids: list[str]) -> str:
    """The text that was last opened, or else the first of these."""
    wanted = recall("text")
    text_id = str(wanted) if wanted is not None and wanted in study else ids[0]
    set_open_text(text_id)
    return text_id


def set_open_text(text_id: str) -> None:
    keep("text", text_id)
    write_address()


def address() -> dict[str, str]:
    folder = open_folder()
    parts = {} if folder is None else {"study": library.key_of(folder), "text": recall("text")}
    parts |= {**text_filter().to_address(), "tab": drafts.tab_id()}
    return {name: value for name, value in parts.items() if value is not None}


def write_address() -> None:
    wanted, session = address(), st.session_state
    # The browser may have asked for this run while an earlier run's address was on its way to it.
    if wanted != st.query_params.to_dict() or wanted != session.get("sent address", wanted):
        session["sent address"] = None  # A click can stop the run just before or after it sends.
        st.query_params.from_dict(wanted)
    session["sent address"] = wanted


def go_to(page: str) -> None:
    st.switch_page(f"pages/{page}.py", query_params=address())


def read_text(text_id: str) -> None:
    keep("text", text_id)
    go_to("read")
