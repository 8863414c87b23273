"""The whole study's shares as the audit corrects them, beside the lens's own."""

import streamlit as st

from aspectlens import Study
from aspectlens.features.audit import share_table, wording
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.downloads import download
from pages.shared.widgets import notice, small


def show_corrected_shares(study: Study) -> None:
    view = view_of(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Corrected shares of the whole study", anchor=False)
        download(
            "estimates",
            figure=study.matplotlib.estimates,
            table=lambda: share_table(view),
            reach="whole study",
        )
    small(wording.status(view))
    st.html(wording.as_html_table(view, wording.shares_in_words(view)))


def offer_check(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(wording.status(view_of(study)), "warning")
        st.page_link(
            "pages/check.py",
            label="Check the lens",
            icon=":material/fact_check:",
            query_params=state.address(),
        )
