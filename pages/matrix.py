"""What is said of each aspect, and where? For trials: what has been studied, and what has not?"""

import streamlit as st

from aspectlens import Study
from aspectlens.display.html import aspect_key
from aspectlens.display.prose import counted
from aspectlens.features.audit.wording import is_checked
from aspectlens.features.filters import splits
from aspectlens.features.matrix import default_sides, has_gap_map
from aspectlens.features.matrix.cells import cell_of
from aspectlens.features.matrix.counts import Matrix
from aspectlens.store.log import GROUP_EDITS
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.corrected_shares import offer_check, show_corrected_shares
from pages.shared.filters import filtered_ids, read_these, varied_columns
from pages.shared.frame import frame, plain_errors, require_study
from pages.shared.heat_maps import (
    ask_for_period,
    download_heat_map,
    exact_switch,
    show_heat_map,
    show_trend_heading,
    show_trend_panels,
)
from pages.shared.markup.matrix import cell_texts, term_chips
from pages.shared.paging import page_of
from pages.shared.watcher import latest_step
from pages.shared.widgets import clickable, kept, label, notice, scroll_to, small

_TEXTS_LISTED = 30
_TERMS_LISTED = 40
_MOST_CHOICES = 1_000


def ask_for_matrix(study: Study, ids: list[str]) -> Matrix | None:
    metadata, has_sentiments = splits(view_of(study)), bool(study.lens.sentiments)
    varied = varied_columns(metadata)
    if not has_sentiments and metadata.columns.empty:
        return None
    by = st.selectbox(
        "Split by",
        varied if has_sentiments else varied or metadata.columns,
        index=None if has_sentiments else 0,
        placeholder="A branch, a date…",
        width=220,
        **kept("matrix by"),
    )
    period = None if by is None else ask_for_period(metadata[by])
    counting = "Sentiments"
    if by is not None and has_sentiments:
        counting = st.segmented_control(
            "Count", [counting, "Mentions"], default=counting, required=True, **kept("counting")
        )
    return study.matrix(by, period=period, sentiments=counting == "Sentiments", ids=ids)


def ask_for_gap_map(study: Study, ids: list[str]) -> Matrix:
    rows, columns = (
        st.selectbox(side, study.aspects, study.aspects.index(aspect), width=160, **kept(side))
        for side, aspect in zip(("Rows", "Columns"), default_sides(study.aspects), strict=True)
    )
    n = st.selectbox("Largest groups", [10, 15, 25, 40], 1, width=130, **kept("groups shown"))
    comparators = st.toggle(
        "Comparators", help="Count placebo, sham and usual care too.", **kept("comparators")
    )
    with st.spinner("Grouping the phrases. A large study does this once.", show_time=True):
        return study.gap_map(rows, columns, n=n, comparators=comparators, ids=ids)


def show_matrix(study: Study, matrix: Matrix, exact: bool) -> None:
    action, value = show_heat_map(study, matrix, "matrix", exact)
    cells = {
        (matrix.rows.name, matrix.columns.name, name, sentiment, heading): (row, column)
        for row, (name, sentiment) in enumerate(
            zip(matrix.rows.labels, matrix.rows.sentiments, strict=True)
        )
        for column, heading in enumerate(matrix.columns.labels)
    }
    if action == "cell":
        # Kept by its names, the cell stays open when a filter moves it.
        state.keep("cell", next((k for k, (r, c) in cells.items() if f"{r} {c}" == value), None))
    elif action:
        aspect = (matrix.rows if action == "row" else matrix.columns).name
        state.keep("edited aspect", aspect)
        state.keep(f"edited groups {aspect} {state.recall('edits', 0)}", [value])
    if matrix.columns.places is not None:
        small("For one branch, product or other group alone, use “Filter by” in the sidebar.")
    with st.container(key="cell"):
        if state.recall("cell") in cells:
            show_cell(study, matrix, *cells[state.recall("cell")])
    if matrix.kind == "gaps":
        if state.has_trials():
            tested = "This counts mentions. Evidence counts the studies that tested each pair."
            st.page_link("pages/evidence.py", label=tested, query_params=state.address())
        with st.container(key="groups", border=True), plain_errors():
            show_editor(study)
    elif matrix.columns.places is not None:
        show_trends(study, matrix)
    if action:
        scroll_to("cell" if action == "cell" else "groups")


def show_cell(study: Study, matrix: Matrix, row: int, column: int) -> None:
    rows, name = matrix.rows, cell_of(matrix, row, column).name
    ids = matrix.ids(rows.labels[row], matrix.columns.labels[column], rows.sentiments[row])
    # Marked from outside, so that the table is not drawn again and keeps the keyboard's focus.
    marked = f'.al-matrix td > [data-value="{row} {column}"]'
    st.html(f"<style>{marked} {{ box-shadow: inset 0 0 0 2px currentcolor; }}</style>")
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            label(f"{name}: {counted(len(ids), 'text')}")
            page = page_of("Texts listed", len(ids), _TEXTS_LISTED, name)
            if st.button("Read these", type="primary", disabled=not ids):
                read_these(ids, f"{name} in the matrix")
        texts = cell_texts(study, matrix, row, column, ids[page])
        if text_id := clickable(texts, key="cell texts")[1]:
            state.read_text(text_id)


def show_trends(study: Study, matrix: Matrix) -> None:
    headings = {aspect: aspect_key(study.aspects, aspect) for aspect in matrix.rows.labels}
    show_trend_panels("trend", matrix, headings, show_trend_heading(matrix))


def show_editor(study: Study) -> None:
    label("Groups")
    small("Click a name in the map, or choose here, to see its terms. Choose several to merge.")
    turn = state.recall("edits", 0)  # New keys empty the widgets after each edit.
    if state.recall("edited aspect") is None:
        state.keep("edited aspect", default_sides(study.aspects)[0])
    with st.container(horizontal=True):
        aspect = st.selectbox("Aspect", study.aspects, width=160, **kept("edited aspect"))
        key = f"edited groups {aspect} {turn}"
        names = study.group_sizes(aspect).index
        offered = [*names[:_MOST_CHOICES], *names[names.isin(state.recall(key, []))]]
        groups = st.multiselect("Groups", dict.fromkeys(offered), **kept(key))
    if groups:
        texts = study.group_sizes(aspect, groups)
        st.html(term_chips(study, aspect, texts, _TERMS_LISTED))
        ask_for_edit(study, aspect, groups, list(texts.index[:_MOST_CHOICES]))
    edits, undone = study.group_edits, view_of(study).state.log.to_redo(GROUP_EDITS)
    if edits or undone:
        # With the latest step in their keys, the buttons ignore a click meant for an earlier one.
        latest = latest_step(study, GROUP_EDITS)
        with st.container(horizontal=True, vertical_alignment="center"):
            if edits:
                small(f"{counted(len(edits), 'edit')} saved. Latest, in {edits[-1]}")
            if st.button("Undo", f"undo {latest}", icon=":material/undo:", disabled=not edits):
                study.undo_group_edit()
                after_edit()
            if st.button("Redo", f"redo {latest}", icon=":material/redo:", disabled=not undone):
                study.redo_group_edit()
                after_edit()


def ask_for_edit(study: Study, aspect: str, groups: list[str], terms: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        only = st.multiselect("Terms to change", terms, placeholder="All") or None
        name = st.text_input("Name", groups[0], help="The name of another group merges them.")
        if st.button("Move" if only else "Merge" if len(groups) > 1 else "Rename", type="primary"):
            study.rename_groups(aspect, groups, name, terms=only)
            after_edit()
        if st.button("Hide", help="Leave these terms out of the map."):
            study.rename_groups(aspect, groups, None, terms=only)
            after_edit()


def after_edit() -> None:
    state.keep("edits", state.recall("edits", 0) + 1)
    st.rerun()


question = (
    "What is praised and blamed, where and when?"
    if state.has_opinions()
    else "What has been studied, and where are the gaps?"
    if state.has_trials()
    else "What do the texts mention, and where?"
)
with frame("Matrix", f"{question} Click a cell for its texts."):
    study = require_study()
    ids = filtered_ids(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        matrix = (ask_for_gap_map if has_gap_map(study.lens) else ask_for_matrix)(study, ids)
        if matrix is not None and matrix.totals.size:
            exact = matrix.kind != "metadata" or exact_switch()
            st.space("stretch")
            download_heat_map("gap-map" if matrix.kind == "gaps" else "matrix", matrix, exact)
    if matrix is None:
        notice(
            "There is nothing to split the aspects by. Add sentiments to the lens, "
            "or import a file with more columns, such as a date or a branch."
        )
    elif matrix.totals.size:
        show_matrix(study, matrix, exact)
    else:
        missing = matrix.columns if matrix.rows.labels else matrix.rows
        notice(f"These texts have no {missing.name} to show. Try other aspects or more texts.")
        with st.container(border=True):
            show_editor(study)
    if study.lens.has_opinions:
        (show_corrected_shares if is_checked(view_of(study)) else offer_check)(study)
