"""Which texts belong, and which to read next?"""

import streamlit as st

from aspectlens import Study
from aspectlens.export.ris import marked_ris
from aspectlens.features.history import waiting_notes
from aspectlens.features.screening import decisions_with_records, marked_table, screening_ids
from aspectlens.features.screening.agreement import UNNAMED
from aspectlens.features.screening.ledger import ABSTRACT, FULL_TEXT, ledger
from aspectlens.features.screening.marking import screener_name
from aspectlens.study import blind, view_of
from pages.shared import state
from pages.shared.downloads import Offer, csv_offer, download
from pages.shared.filters import filtered_ids
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.screening_desk import SETTLING, Desk, show_desk
from pages.shared.screening_progress import show_progress
from pages.shared.widgets import kept, notice, small, switch

_TASKS = {"Abstracts": ABSTRACT, "Full texts": FULL_TEXT, "Conflicts": SETTLING, "Progress": None}


def choose_screener(known: list[str]) -> str | None:
    """None until somebody has said who they are, in a study that has named screeners."""
    chosen = st.selectbox(
        "Screener",
        [name or UNNAMED for name in known] if any(known) else [],
        index=None,
        placeholder="Your name",
        accept_new_options=True,
        label_visibility="collapsed",
        width=170,
        **kept("screener"),
    )
    if chosen is None:
        return None if any(known) else ""
    name = screener_name("" if chosen == UNNAMED else chosen)
    return next((one for one in known if one.casefold() == name.casefold()), name)


def edit_criteria(study: Study) -> None:
    criteria, reasons = study.criteria, study.reasons
    with (
        st.popover("Criteria", icon=":material/rule:"),
        st.form("criteria", border=False, width=420),
    ):
        text = st.text_area("What belongs in the review", criteria.text)
        about = "With commas between them. * stands for any letters, as in random*."
        include = st.text_input("Words to include", ", ".join(criteria.include), help=about)
        exclude = st.text_input("Words to exclude", ", ".join(criteria.exclude), help=about)
        listed = st.text_area(
            "Reasons for a drop, one a line", "\n".join(reasons), height="content"
        )
        if st.form_submit_button("Save", type="primary"):
            with plain_errors():
                study.set_criteria(text, include, exclude)
                study.set_reasons(listed.splitlines())


def offer_unnamed_marks(study: Study, screener: str) -> None:
    """Somebody who gives a name after their first marks would otherwise seem to have lost them."""
    with st.container(horizontal=True, vertical_alignment="center"):
        notice("Some marks have no name. They count as another screener's, so they are hidden.")
        if st.button("They are mine"):
            study.rename_screener(None, screener)
            st.rerun()


def offer_downloads(study: Study, ids: list[str]) -> None:
    view = view_of(study)
    download(
        "screening",
        table=lambda: marked_table(view, ids),
        others={
            "ris": Offer("Records as RIS", lambda _: marked_ris(view, ids)),
            "decisions.csv": csv_offer(
                "Decisions as CSV", lambda: decisions_with_records(view), "whole study"
            ),
        },
    )


with frame("Screen", "Which texts belong? Keep or drop each, and the likeliest keeps come next."):
    study = require_study()
    known = ledger(view_of(study)).screeners
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        task = _TASKS[switch("Task", list(_TASKS), **kept("screening task"))]
        st.space("stretch")
        screener = choose_screener(known)
        edit_criteria(study)
    with st.container():
        if reason := state.recall("unsaved because"):
            notice(
                f"Your latest marks wait in this tab until they can be saved. {reason}", "warning"
            )
        for note in waiting_notes(view_of(study)):
            notice(note, "warning")
        if screener and "" in known and screener not in known:
            offer_unnamed_marks(study, screener)
    if task is None:
        show_progress(study)
        raise nothing_to_show()
    if screener is None:
        raise nothing_to_show(
            "Who is screening? Choose your name above, or type a new one. "
            "Among the abstracts and the full texts, you see only your own marks."
        )
    seen = study if task == SETTLING else blind(study, screener)
    ids = filtered_ids(seen, allow_none=True)
    # The filters leave out a record that has only a PMID or a DOI, but it is to be screened.
    if len(ids) == len(seen.filter()):
        ids = screening_ids(view_of(seen))
    with bar:
        offer_downloads(seen, ids)
    show_desk(Desk(study, seen, screener, task), ids)
    if task == ABSTRACT:
        small(seen.stopping().sentence)
    elif task == SETTLING:
        small(str(study.agreement()))
