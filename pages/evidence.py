"""Which interventions have been tested on which outcomes, by what studies and with what result?"""

from functools import partial

import streamlit as st

from aspectlens import Study
from aspectlens.display.prose import counted
from aspectlens.features.characteristics import included
from aspectlens.features.evidence_map import MAP_SIZE, markup, wording
from aspectlens.features.evidence_map.counts import EvidenceMap, full_name
from aspectlens.features.evidence_map.marks import DESIGN, DIRECTION
from aspectlens.features.evidence_map.plots import evidence_figure, evidence_pages
from aspectlens.features.evidence_map.protocol import PROTOCOL, as_lines
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.downloads import csv_offer, download
from pages.shared.filters import filtered_ids, select
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.markup.evidence import cell_studies
from pages.shared.on_request import Request
from pages.shared.paging import page_of
from pages.shared.undo import undo_buttons
from pages.shared.watcher import latest_step
from pages.shared.widgets import clickable, kept, label, notice, scroll_to, small, switch

_VIEWS = {"Design and size": DESIGN, "Direction": DIRECTION}
_STUDIES_LISTED, _NAMES_LISTED = 100, 40


def ask_for_records(study: Study, ids: list[str]) -> list[str]:
    screened = included(view_of(study), ids)
    if len(screened) == len(ids):
        return ids
    name = "Kept in screening" if (study.marks()["mark"] == "keep").any() else "Not dropped"
    return screened if st.toggle(name, value=True, **kept("evidence kept")) else ids


def ask_for_size(study: Study) -> int:
    if all(study.evidence_protocol):
        return MAP_SIZE
    size: int = st.selectbox(
        "Largest families",
        [8, MAP_SIZE, 18, 25, 40],
        1,
        format_func="The largest {}".format,
        label_visibility="collapsed",
        width=150,
        **kept("evidence size"),
    )
    return size


def make_map(study: Study, n: int, reviews: bool, ids: list[str]) -> EvidenceMap:
    """Only the first reading of the records takes long, so only that runs as a job."""
    ask = partial(study.evidence_map, n, reviews=reviews, ids=ids)
    question = (state.study_version(), reviews, *ids)
    reading = Request("evidence", question, lambda progress: bool(ask(progress=progress)))
    if not reading.answer_at_once():
        raise nothing_to_show()
    return ask(opened=state.recall("evidence opened"))


def follow_click(evidence: EvidenceMap, action: str, value: str) -> None:
    if action == "open":
        opened = {heading.family for heading in (*evidence.rows, *evidence.columns)}
        state.keep("evidence opened", sorted((opened ^ {value}) - {""}))
    elif action == "cell":
        row, column = map(int, value.split())
        # Kept by its names, the cell stays open when a filter or a family moves it.
        state.keep(
            "evidence cell", (full_name(evidence.rows[row]), full_name(evidence.columns[column]))
        )


def show_map(study: Study, evidence: EvidenceMap, view: str) -> None:
    st.html(f"<style>{markup.stylesheet()}</style>")
    html = markup.map_html(evidence, view)
    action, _ = clickable(html, key="evidence", on_click=partial(follow_click, evidence))
    small(wording.caption(evidence, view))
    with st.container(key="cell"):
        for row, column in evidence.cells:
            names = full_name(evidence.rows[row]), full_name(evidence.columns[column])
            if names == state.recall("evidence cell"):
                show_cell(study, evidence, row, column)
    if action == "cell":
        scroll_to("cell")


def show_cell(study: Study, evidence: EvidenceMap, row: int, column: int) -> None:
    entries, name = evidence.cells[row, column], wording.cell_name(evidence, row, column)
    ids = list(dict.fromkeys(pair.id for entry in entries for pair in entry.pairs))
    # Marked from outside, so that the table is not drawn again and keeps the keyboard's focus.
    marked = f'.al-evidence td > [data-value="{row} {column}"]'
    st.html(f"<style>{marked} {{ box-shadow: inset 0 0 0 2px currentcolor; }}</style>")
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            label(f"{name}: {wording.studies(len(entries))} in {counted(len(ids), 'report')}")
            page = page_of("Studies listed", len(entries), _STUDIES_LISTED, name)
            offer_pages(ids, f"{name} in the evidence map", "cell")
        if text_id := clickable(cell_studies(study, entries[page]), key="members")[1]:
            state.read_text(text_id)


def offer_pages(ids: list[str], source: str, key: str) -> None:
    for title, page in (("Read these", "read"), ("Edit these", "studies")):
        if st.button(title, f"{page} {key}"):
            select(ids, source)
            state.go_to(page)


def show_left_out(evidence: EvidenceMap) -> None:
    left_out = evidence.left_out()
    if not (len(left_out) or any(evidence.not_shown)):
        return
    with st.expander("What the map leaves out"):
        for side, others in zip(("Interventions", "Outcomes"), evidence.not_shown, strict=True):
            if others:
                names = ", ".join(f"{one.name} ({one.studies:,})" for one in others[:_NAMES_LISTED])
                small(f"{side} outside the map: {names}{', …' * (len(others) > _NAMES_LISTED)}")
        for reason in left_out["reason"].unique():
            ids = left_out.loc[left_out["reason"] == reason, "id"].tolist()
            with st.container(horizontal=True, vertical_alignment="center"):
                small(f"{reason.capitalize()}: {len(ids):,}")
                offer_pages(ids, f"{reason}, left out of the evidence map", reason)


def show_protocol(study: Study) -> None:
    protocol, latest = study.evidence_protocol, latest_step(study, PROTOCOL)
    small(
        "Write one name a line, in the order that you want. A name covers its synonyms, and a "
        "class covers its drugs. Add further terms after a colon. A row or column without studies "
        "stays as a gap. An empty box leaves that side to the largest families."
    )
    examples = "ACE inhibitors\nexercise: walking; cycling", "mortality\nquality of life"
    sides = zip(st.columns(2), ("Rows", "Columns"), protocol, examples, strict=True)
    # With the latest step in their keys, the widgets start afresh after each change.
    rows, columns = (
        box.text_area(
            name, "\n".join(as_lines(own)), 170, key=f"{name} {latest}", placeholder=example
        ).splitlines()
        for box, name, own, example in sides
    )
    with st.container(horizontal=True):
        if st.button("Set rows and columns", type="primary"):
            study.set_evidence_protocol(rows, columns)
            st.rerun()
        undo_buttons(study, PROTOCOL, study.undo_evidence_protocol, study.redo_evidence_protocol)


with frame("Evidence", "What has been tested, and with what result? Click a cell for its studies."):
    study = require_study()
    ids = filtered_ids(study)
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        view = _VIEWS[switch("View", list(_VIEWS), **kept("evidence view"))]
        n = ask_for_size(study)
        ids = ask_for_records(study, ids)
        reviews = st.toggle("Meta-analyses", **kept("evidence reviews"))
    with st.container():
        evidence = make_map(study, n, reviews, ids)
        if evidence.rows and evidence.columns:
            with controls:
                st.space("stretch")
                members = csv_offer("Studies and sentences as CSV", evidence.members)
                download(
                    "evidence-map" if view == DESIGN else "evidence-direction",
                    figure=partial(evidence_figure, evidence, view),
                    pages=partial(evidence_pages, evidence, view),
                    table=evidence.table,
                    others={"members.csv": members},
                )
            show_map(study, evidence, view)
        else:
            notice(wording.why_empty(evidence))
        show_left_out(evidence)
    with st.expander("Set the rows and columns, as in a protocol"), plain_errors():
        show_protocol(study)
