"""The Screen page's account of all the screeners' work, and the files that go to and from them."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from matplotlib.figure import Figure

from aspectlens import Study
from aspectlens.display.canvas import render
from aspectlens.export.ris import unmarked_ris
from aspectlens.features.duplicates import describe_doubts
from aspectlens.features.screening import decisions_with_records, screening_ids, unmarked_table
from aspectlens.features.screening.flow import describe_screening, flow, flow_table
from aspectlens.features.screening.ledger import STAGES
from aspectlens.features.screening.recall_curve import recall_figure
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.downloads import Offer, csv_offer, download
from pages.shared.frame import plain_errors
from pages.shared.uploads import saved
from pages.shared.widgets import label, notice, small


def show_progress(study: Study) -> None:
    view = view_of(study)
    diagram, recall = st.columns([2, 1], gap="medium")
    with diagram:
        with st.container(horizontal=True, vertical_alignment="center"):
            small("PRISMA 2020, for all screeners and all records, whatever the filters.")
            decisions = csv_offer("Every decision as CSV", partial(decisions_with_records, view))
            download(
                "prisma",
                figure=study.matplotlib.prisma,
                table=lambda: flow_table(flow(view)),
                others={"decisions.csv": decisions},
                reach="whole study",
            )
        _show_figure(study.matplotlib.prisma)
    with recall:
        if len(curve := study.recall_curve()):
            draw = partial(recall_figure, curve, study.stopping())
            with st.container(horizontal=True, vertical_alignment="center"):
                small("The recall curve.")
                download("recall-curve", figure=draw, table=lambda: curve, reach="whole study")
            _show_figure(draw)
    methods = [*describe_doubts(view), *describe_screening(view), study.stopping().methods]
    label("For your methods")
    small(" ".join(methods).strip() or "No text has been marked yet.")
    with st.container(border=True):
        _exchange_files(study)


def _show_figure(draw: Callable[[], Figure]) -> None:
    st.image(render(draw(), "png"), width="stretch")


def _exchange_files(study: Study) -> None:
    view = view_of(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        small("A screener on another computer can work from the records without your marks.")
        ris = Offer("Records as RIS", lambda _: unmarked_ris(view, screening_ids(view)))
        download(
            "records",
            table=lambda: unmarked_table(view, screening_ids(view)),
            others={"ris": ris},
            reach="whole study",
        )
    upload = st.file_uploader(
        "Take decisions from a file of AspectLens, ASReview or Rayyan, or from a table",
        key=state.own_key(f"decisions file {state.recall('files taken', 0)}"),
    )
    if upload is None:
        if report := state.recall("file report"):
            notice(report)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        screener = st.text_input("Whose are they?", placeholder="As the file says", width=220)
        stage = st.selectbox("Stage, unless the file says", STAGES, width=220)
        column = st.text_input("Column of marks", placeholder="Automatic", width=220)
    take = partial(study.import_marks, saved(upload), screener, stage=stage, column=column or None)
    with plain_errors():
        planned = take(dry_run=True)
        notice(
            f"Nothing is saved yet. This would be the result:\n{planned}",
            "warning" if planned.replaced else "info",
        )
        if st.button("Take these marks", type="primary", disabled=not planned.taken):
            state.keep("file report", str(take()))
            state.keep("files taken", state.recall("files taken", 0) + 1)
            st.rerun()
