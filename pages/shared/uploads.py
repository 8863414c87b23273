"""A tab's uploaded files, which are kept across a reload until a study has them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from aspectlens import InputError
from aspectlens._util.files import write_atomically
from pages.shared import drafts, state, work
from pages.shared.widgets import small

_UPLOADER, _IN_UPLOADER, _EARLIER = "uploader", "files in the uploader", "earlier files"
_TAKER = "taker of the files"
_LENS_PAGE = "lens"


def ask_for_files() -> list[Path]:
    """An uploader starts empty after a reload or another page, so its files are listed below it."""
    session = st.session_state
    if _UPLOADER not in session:
        session[_EARLIER] = session.get(_EARLIER, []) + session.get(_IN_UPLOADER, [])
    uploads = st.file_uploader(
        "Search exports (PubMed, RIS, EndNote, Web of Science, BibTeX), spreadsheets, "
        "JSON or text files. Several files make one study.",
        accept_multiple_files=True,
        help="A text file gives one text a line. For one text a file, upload them as a zip.",
        key=_UPLOADER,
    )
    session[_IN_UPLOADER] = new = list(map(saved, uploads))
    taker = session.get(_TAKER)
    if taker is not None and (new or (isinstance(taker, Path) and work.records_done(taker))):
        session[_EARLIER] = []
    elif _is_at_work(taker):
        return []
    session[_TAKER] = None
    if new:
        drafts.protect(_IN_UPLOADER, _EARLIER, _TAKER)
    for path in session[_EARLIER]:
        with st.container(horizontal=True, vertical_alignment="center"):
            small(f"Uploaded before: {path.name}")
            st.button("Remove", key=f"remove {path}", on_click=_remove, args=(path,))
    return [*session[_EARLIER], *new]


def hand_over(folder: Path | None = None) -> None:
    """Give the files to a study, or else to the Lens page. They come back if nothing is made."""
    st.session_state[_TAKER] = folder or _LENS_PAGE
    drafts.save()


def _is_at_work(taker: Path | str | None) -> bool:
    if isinstance(taker, Path):
        return work.ANALYSES.is_running(taker)
    return taker == _LENS_PAGE and state.waiting_texts() is not None


def _remove(path: Path) -> None:
    st.session_state[_EARLIER] = [one for one in st.session_state[_EARLIER] if one != path]


def scratch() -> Path:
    """A folder that goes when neither this tab's session nor its drafts need it."""
    if "scratch" not in st.session_state:
        st.session_state["scratch"] = TemporaryDirectory(prefix="aspectlens-")
    return Path(st.session_state["scratch"].name)


def saved(upload: UploadedFile) -> Path:
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", upload.name)[-100:].strip(". ") or "upload"
    path = scratch() / re.sub(r"\W", "", upload.file_id) / name
    if not path.exists():
        write_atomically(path, upload.getvalue())
        drafts.protect("scratch")
    return path


@contextmanager
def opened(upload: UploadedFile) -> Iterator[Path]:
    """The `saved` file, for a reader whose errors would show its temporary folder."""
    path = saved(upload)
    try:
        yield path
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None
