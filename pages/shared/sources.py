"""Bring records in on the home page: uploads, a PubMed search, and the choice of columns."""

from pathlib import Path
from typing import Any

import streamlit as st

from aspectlens import Corpus, InputError, read
from aspectlens.corpus import Preview, preview
from aspectlens.corpus.dates import ORDER_ADVICE
from aspectlens.corpus.reading import unread_files
from aspectlens.corpus.tables import TEXT_ADVICE
from pages.shared import pubmed, uploads
from pages.shared.frame import nothing_to_show
from pages.shared.widgets import lasting, notice, small

_ROLES = {
    "title": "Title",
    "id": "Id",
    "rating": "Rating",
    "date": "Date",
    "reviewer": "Reviewer",
    "item": "Item or branch",
}
_DATE_ORDERS: dict[str, dict[str, bool]] = {
    "Automatic": {},
    "Day first": {"day_first": True},
    "Month first": {"day_first": False},
    "Year first": {"year_first": True},
}
_WARNINGS_SHOWN = 5
_PREVIEW_COLUMNS = 100


def gather_files() -> list[Path]:
    uploading, searching = st.tabs(["Upload files", "Search PubMed"])
    with uploading:
        files = uploads.ask_for_files()
    with searching:
        return files + pubmed.search_results(uploads.scratch())


def choose_options(files: list[Path]) -> dict[str, Any]:
    """Preview the first table among the files, and let the user correct what was guessed."""
    with st.spinner("Looking at the files"):
        table = next((path for path in files if _is_table(path)), None)
    return {} if table is None else _table_options(table)


def read_files(files: list[Path], options: dict[str, Any]) -> Corpus:
    """Name the files that were left out. While the order of dates is unclear, the page asks."""
    try:
        corpus = _read(files, options)
    except InputError as error:
        raise InputError(_for_the_page(str(error))) from None
    unread = unread_files(corpus.report)
    unclear = [line for line in (*unread, *corpus.report.notes) if ORDER_ADVICE in line]
    for line in list(dict.fromkeys(unclear + unread))[:_WARNINGS_SHOWN]:
        notice(_for_the_page(line), "warning")
    if len(unread) > _WARNINGS_SHOWN:
        notice(f"In all, {len(unread):,} files were not read.", "warning")
    if unclear:
        raise nothing_to_show()
    return corpus


def _for_the_page(message: str) -> str:
    """Point to the page's own controls, in place of flags and arguments."""
    message = message.replace(TEXT_ADVICE, "Choose the text below.")
    return message.replace(ORDER_ADVICE, "Choose the date order below.")


@st.cache_resource(max_entries=2, ttl="1h", show_spinner="Reading the files")
def _read(files: list[Path], options: dict[str, Any]) -> Corpus:
    return read(*files, **options)


def _table_options(path: Path) -> dict[str, Any]:
    """Only what the user changed is passed on, so other tables keep their own guesses."""
    found = _preview(path, None)
    options: dict[str, Any] = {}
    with st.expander("Check the columns", expanded=True):
        if len(found.sheets) > 1:
            shown = found.sheets.index(found.sheet or found.sheets[0])
            sheet = st.selectbox("Sheet", found.sheets, shown, **lasting(f"sheet {path}"))
            if sheet != found.sheet:
                options["sheet"] = sheet
                found = _preview(path, sheet)
        first = found.rows.iloc[:3, :_PREVIEW_COLUMNS].astype("str")
        narrow = dict.fromkeys(first.columns, st.column_config.TextColumn(width=110))
        st.dataframe(first, hide_index=True, column_config=narrow)
        texts = _choose_texts(found, key=f"text {path} {found.sheet}")
        if texts != _guessed_texts(found):
            options["text"] = texts or ""
        guesses = {role: name for role, name in found.guesses.items() if name not in texts}
        if len(texts) > 1:
            guesses.pop("title", None)  # as `read` guesses none then
        cells = [*st.columns(4), *st.columns(4)]
        for cell, (role, title) in zip(cells, _ROLES.items(), strict=False):
            guess = guesses.get(role) or ""
            choices = ["", *found.columns]
            chosen = cell.selectbox(
                title,
                choices,
                choices.index(guess),
                format_func=lambda column: column or "(none)",
                **lasting(f"{role} {path} {found.sheet} {guess}"),
            )
            if chosen != guess:
                options[role] = chosen
        order = cells[len(_ROLES)].selectbox("Date order", _DATE_ORDERS, **lasting(f"dates {path}"))
    return options | _DATE_ORDERS[order]


def _guessed_texts(found: Preview) -> list[str]:
    return [guess] if (guess := found.guesses["text"]) else []


def _choose_texts(found: Preview, key: str) -> list[str]:
    texts = st.multiselect(
        "Text",
        found.columns,
        _guessed_texts(found) or found.text_candidates,
        format_func=lambda name: (
            f"{name}: {found.wording[name]}" if name in found.wording else name
        ),
        placeholder="(none)",
        select_all=False,
        **lasting(key),
    )
    small("Choose several columns to analyse each answer as a text, with its question as a filter.")
    return texts


def _is_table(path: Path) -> bool:
    try:
        return bool(_preview(path, None).columns)
    except InputError:
        return False  # Reading the files names the cause.


@st.cache_resource(max_entries=64, ttl="1h", show_spinner=False)
def _preview(path: Path, sheet: str | None) -> Preview:
    return preview(path, sheet=sheet)
