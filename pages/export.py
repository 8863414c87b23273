"""Everything for a paper or a colleague, in one bundle."""

import streamlit as st

from aspectlens import Study
from aspectlens.figures.bundle import bundle_zip, methods_paragraph
from aspectlens.progress import Progress
from aspectlens.study.background import Job
from pages.shared import state, work
from pages.shared.filters import filtered_ids
from pages.shared.frame import frame, require_study
from pages.shared.widgets import notice

_CONTENTS = """
- **Figures** at journal column widths, as SVG, PDF and 300 dpi PNG, with text you can edit
- **Tables** as CSV and as one Excel workbook, with the counts for a PRISMA diagram
- **RIS** for your reference manager, with the phrases as keywords, where the records are references
- **A methods paragraph** with the true counts, models and settings
- **A report** of the highlighted texts that anyone can open and search, offline
"""


def start_bundle(study: Study, ids: list[str] | None, window: int) -> None:
    drawing = work.MAPS.get(state.study_folder())

    def make(progress: Progress) -> bytes:
        while drawing is not None and drawing.running:
            progress(*drawing.status)
            drawing.wait(0.2)
        return bundle_zip(study, ids=ids, window=window, progress=progress)

    state.keep("bundle", ((state.study_version(), ids, window), Job(make)))


def show_bundle(study: Study, ids: list[str] | None, window: int) -> None:
    made_for, job = state.recall("bundle", (None, None))
    if made_for == (state.study_version(), ids, window):
        if job.running:
            work.watch(job, "bundle")
            return
        if job.result:
            st.download_button(
                f"Download the bundle ({len(job.result) / 1e6:.1f} MB)",
                job.result,
                file_name="aspectlens-bundle.zip",
                icon=":material/download:",
                type="primary",
                on_click="ignore",
            )
            return
        if job.error:
            notice(job.error, "error")
    st.button("Make the bundle", type="primary", on_click=start_bundle, args=(study, ids, window))


with frame("Export", "Everything for a paper or a colleague, in one bundle."):
    study = require_study()
    passing, everything = filtered_ids(study), len(study.filter())
    ids = None
    bundle, methods = st.columns(2, gap="large")
    with bundle:
        st.subheader("The bundle", anchor=False)
        st.markdown(_CONTENTS)
        if len(passing) < everything:
            scopes = [f"The {len(passing):,} filtered texts", f"All {everything:,} texts"]
            ids = passing if st.radio("Export", scopes) == scopes[0] else None
        window = state.recall("window", 5)
        show_bundle(study, ids, window)
    with methods:
        st.subheader("Methods", anchor=False)
        paragraph = methods_paragraph(study, ids=ids, window=window)
        st.code(paragraph, language=None, wrap_lines=True)
        st.subheader("Import report", anchor=False)
        st.code(str(study.report), language=None, wrap_lines=True)
