"""Who was studied, with what, against what, and on which outcomes?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from aspectlens import Study
from aspectlens.corpus.describe import headline
from aspectlens.display.coverage import Coverage
from aspectlens.export.table_one import FORMATS
from aspectlens.features.characteristics import (
    edited_cells,
    included,
    reads_trials,
    reports_by_study,
)
from aspectlens.features.characteristics.design import DESIGNS
from aspectlens.features.characteristics.edits import CHARACTERISTICS, STUDY
from aspectlens.features.characteristics.table_one import HEADINGS, describe_extent, table_one
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.downloads import Offer, download
from pages.shared.filters import filtered_ids
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.markup.studies import reports_html, sentences_html, studies_html
from pages.shared.undo import undo_buttons
from pages.shared.widgets import clickable, kept, label, small, switch, use_stylesheet

_STUDIES_AT_ONCE = 20
_MOST_CHOICES = 5_000
_FILES = {"docx": "Table 1 for Word", "xlsx": "Table 1 for Excel", "csv": "Table as CSV"}
_SCREENED, _ALL = "Kept in screening", "All texts"


def choose_texts(study: Study, passing: list[str]) -> list[str]:
    screened = included(view_of(study), passing)
    if len(screened) == len(passing):
        return passing
    first = _SCREENED if (study.marks()["mark"] == "keep").any() else "Not dropped"
    return (
        passing if switch("Texts", [first, _ALL], **kept(f"studies {first}")) == _ALL else screened
    )


def as_file(study: Study, ids: list[str], suffix: str, coverage: Coverage) -> bytes:
    return FORMATS[suffix](table_one(view_of(study), ids), coverage)


def choose_page(reports: dict[str, list[str]]) -> dict[str, list[str]]:
    names = list(reports)
    pages = {
        f"{first + 1:,} to {min(first + _STUDIES_AT_ONCE, len(names)):,}": first
        for first in range(0, len(names), _STUDIES_AT_ONCE)
    }
    first = 0
    if len(pages) > 1:
        options = {"width": 150, "label_visibility": "collapsed", **kept("studies page")}
        first = pages[st.selectbox("Studies shown", pages, **options)]
    return {name: reports[name] for name in names[first : first + _STUDIES_AT_ONCE]}


def show_cell(id: str, column: str, ids: list[str]) -> None:
    """This runs again by itself while it is open, so it asks for the study as it is now."""
    with plain_errors():
        study = state.load_study(state.study_folder())
        record, sources = study.record(id), study.characteristic_sources(ids=[id])
        sources = sources[sources["column"] == column]
        is_edited = column in edited_cells(view_of(study), id)
        label(headline(record))
        has_sentence = (sources["sentence"] != "").any()
        if has_sentence:
            st.html(sentences_html(sources))
        elif column != STUDY:
            small("You set this cell." if is_edited else "Nothing was found for this cell.")
        if record["text"].strip():
            with st.expander("The whole abstract", expanded=not has_sentence and column != STUDY):
                st.text(record["text"])
        value = study.characteristics(ids=[id])[column].astype("string").fillna("").iloc[0]
        if column == STUDY:
            ask_for_link(study, id, value, ids)
        ask_for_value(study, id, column, value, is_edited)


def ask_for_link(study: Study, id: str, name: str, ids: list[str]) -> None:
    everywhere = reports_by_study(view_of(study), None)
    if others := [one for one in everywhere.get(name, []) if one != id]:
        label("Other reports of this study")
        st.html(reports_html(study, others))
    titles = study.table[["id", "title"]].set_index("id")["title"].to_dict()
    listed = list(reports_by_study(view_of(study), ids).items())[:_MOST_CHOICES]
    choices = {
        f"{other} · {titles[own[0]][:120]}": own[0] for other, own in listed if other != name
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Same study as", choices, None, placeholder="A name or a title")
        if st.button("Link", disabled=chosen is None) and chosen:
            save(study.link_reports, id, choices[chosen])
        if st.button("Part", disabled=not others, help="Make this report a study of its own."):
            save(study.link_reports, id, None)


def ask_for_value(study: Study, id: str, column: str, value: str, is_edited: bool) -> None:
    with st.form(f"cell {column}", border=False):
        if column == "design":
            choices = list(dict.fromkeys([value, *DESIGNS, ""]))
            typed = st.selectbox(HEADINGS[column], choices, accept_new_options=True)
        elif column in (STUDY, "participants"):
            typed = st.text_input("Name of the study" if column == STUDY else "Participants", value)
        else:
            hint = None if column == "population" else "Put a semicolon between several."
            typed = st.text_area(HEADINGS[column], value, help=hint, height="content")
        with st.container(horizontal=True):
            saved = st.form_submit_button("Save", type="primary")
            restored = st.form_submit_button("Restore what was read", disabled=not is_edited)
    if saved or restored:
        save(study.edit_characteristic, id, column, None if restored else typed or "")


def save(edit: Callable[..., None], *arguments: str | None) -> None:
    edit(*arguments)
    st.rerun()


with frame(
    "Studies", "Who was studied, with what, and on which outcomes? Click a cell to check it."
):
    use_stylesheet("studies.css")
    study = require_study()
    if not reads_trials(study.lens):
        raise nothing_to_show(
            "This page is for abstracts of studies. Analyse them with the pico lens to fill it."
        )
    passing = filtered_ids(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        ids = choose_texts(study, passing)
        with st.spinner("Linking the reports"):
            shown = choose_page(reports_by_study(view_of(study), ids))
        st.space("stretch")
        undo_buttons(study, CHARACTERISTICS, study.undo_characteristic, study.redo_characteristic)
        files = {
            suffix: Offer(name, partial(as_file, study, ids, suffix))
            for suffix, name in _FILES.items()
        }
        download("table-1", others=files)
    if not ids:
        raise nothing_to_show(
            f"Screening has kept none of these texts. Choose “{_ALL}” to see them."
        )
    small(f"{describe_extent(view_of(study), ids)}. An empty cell means that nothing was found.")
    action, text_id = clickable(studies_html(study, shown), key="studies")
    if action == "read":
        state.read_text(text_id)
    elif action in HEADINGS:
        st.dialog(HEADINGS[action], width="medium")(show_cell)(text_id, action, ids)
