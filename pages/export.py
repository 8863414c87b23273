"""Everything for a paper or a colleague, in one bundle."""

import streamlit as st

from aspectlens import Study
from aspectlens._util.progress import Progress
from aspectlens.figures.bundle import bundle_zip, methods_paragraph
from pages.shared import state, work
from pages.shared.downloads import file_name
from pages.shared.filters import filter_in_words, filtered_ids
from pages.shared.frame import frame, require_study
from pages.shared.on_request import Request
from pages.shared.smoothing import smoothing

_CONTENTS = """
- **A one-page brief** of complaints, praise and their cost, where the texts are reviews
- **Figures** at journal column widths, as SVG, PDF and 300 dpi PNG, with text you can edit
- **Tables** as CSV and as one Excel workbook, with the counts for a PRISMA diagram
- **Table 1** of the studies, for Word and Excel, where the texts are abstracts of trials
- **RIS** for your reference manager, with the phrases as keywords, where the records are references
- **A methods paragraph** with the true counts, models and settings
- **A report** of the highlighted texts that anyone can open and search, offline
"""


def offer_bundle(study: Study, ids: list[str] | None, window: int) -> None:
    drawing, selection = work.MAPS.get(state.study_folder()), filter_in_words()

    def make(progress: Progress) -> bytes:
        while drawing is not None and drawing.running:
            progress(*drawing.status)
            drawing.wait(0.2)
        return bundle_zip(study, ids=ids, window=window, progress=progress, selection=selection)

    request = Request("bundle", (state.study_version(), window, selection, *(ids or ())), make)
    if bundle := request.answer():
        st.download_button(
            f"Download the bundle ({len(bundle) / 1e6:.1f} MB)",
            lambda: bundle,
            file_name=file_name("bundle", "zip", "whole study" if ids is None else "filtered"),
            icon=":material/download:",
            type="primary",
            on_click="ignore",
        )
    elif not request.running:
        request.button("Make the bundle")


with frame("Export", "What goes into the paper, or to a colleague? All of it, in one bundle."):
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
        window = smoothing(study)
        offer_bundle(study, ids, window)
    with methods, st.container(key="prose"):
        st.subheader("Methods paragraph", anchor=False)
        paragraph = methods_paragraph(study, ids=ids, window=window, selection=filter_in_words())
        st.code(paragraph, language=None, wrap_lines=True)
        with st.expander("The import report"):
            st.code(str(study.report), language=None, wrap_lines=True)
