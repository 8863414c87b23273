"""What pages share of themes: the job that finds them, and the way to open one."""

from functools import partial

import streamlit as st

from aspectlens import Study
from aspectlens.features.themes import has_themes
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.jobs import Jobs
from pages.shared.widgets import notice

_SEARCHES = Jobs()


def ensure_themes(study: Study) -> bool:
    """Whether the themes are known. If not, find them and show how that is going."""
    folder = state.study_folder()
    if has_themes(view_of(study)):
        return True
    if work.ANALYSES.is_running(folder):
        return False
    start = partial(_SEARCHES.start, folder, lambda report: study.theme_counts(progress=report))
    job = _SEARCHES.get(folder)
    if job is None or not (job.running or job.error or job.cancelled):
        job = start()
        job.wait(work.SECONDS_WITHOUT_A_BAR)
    if has_themes(view_of(study)):
        return True
    if job.running or not (job.error or job.cancelled):
        work.watch(job, "themes")
    else:
        notice(job.error or "The search for themes was stopped.", "warning")
        if st.button("Find themes"):
            start()
            st.rerun()
    return False


def open_theme(theme: str, aspect: str, sentiment: str) -> None:
    """Go to the Themes page, with this theme's clauses open."""
    state.keep("theme request", (theme, aspect, sentiment))
    state.go_to("themes")
