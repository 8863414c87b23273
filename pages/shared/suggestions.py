"""Suggested aspects: the home page's one click, and the Lens page's button."""

from pathlib import Path
from typing import cast

import streamlit as st

from aspectlens import Corpus
from aspectlens.features.suggestions import LENS_NAME, USUAL_COUNT, Suggestions, suggest
from aspectlens.lenses.keywords.definition import format_keywords
from pages.shared import state, work
from pages.shared.jobs import Job
from pages.shared.widgets import label, notice, small

ICON = ":material/lightbulb:"
_JOB = "suggested aspects"


def start_suggested_study(name: str, corpus: Corpus) -> Path:
    """Suggest aspects and analyse with them as one job, which survives a closed tab."""
    return work.start_study(name, corpus, lambda report: suggest(corpus, USUAL_COUNT, report).lens)


def offer_suggestions(corpus: Corpus) -> None:
    """This fills the Lens page's form, so it must come before the form is drawn."""
    job = _job()
    if st.button(
        "Suggest aspects",
        icon=ICON,
        disabled=job is not None and job.running,
        help="Finds what the writers of these texts judge most. You can edit the result.",
    ):
        job = Job(lambda report: suggest(corpus, USUAL_COUNT, report))
        state.keep(_JOB, (state.waiting_texts(), job))
        job.wait(work.SECONDS_WITHOUT_A_BAR)
    if job is None or work.follow(job, "suggestions") or not isinstance(job.result, Suggestions):
        return
    for note in job.result.notes:
        notice(note)
    if state.recall("lens aspects", "").strip():
        _ask_before_replacing(job.result)
    else:
        _fill_form(job.result)


def will_fill_form() -> bool:
    """Whether suggestions are on their way into the empty form. They would overwrite typing."""
    job = _job()
    return job is not None and job.running and not state.recall("lens aspects", "").strip()


def _job() -> Job | None:
    """The latest request, unless it was about other texts."""
    waiting, job = state.recall(_JOB, (None, None))
    return cast(Job | None, job) if waiting is state.waiting_texts() else None


def _forget() -> None:
    state.keep(_JOB, (None, None))


def _ask_before_replacing(found: Suggestions) -> None:
    with st.container(border=True):
        label("Suggested aspects")
        with st.container(gap=None):
            for line in format_keywords(found.aspects).splitlines():
                small(line)
        with st.container(horizontal=True):
            st.button("Add to my draft", on_click=_add_to_draft, args=(found,))
            st.button("Replace my draft", on_click=_fill_form, args=(found,))
            st.button("Dismiss", on_click=_forget, type="tertiary")


def _fill_form(found: Suggestions) -> None:
    state.keep("lens aspects", format_keywords(found.aspects))
    if not state.recall("lens name"):
        state.keep("lens name", LENS_NAME)
    _forget()


def _add_to_draft(found: Suggestions) -> None:
    draft = state.recall("lens aspects", "")
    state.keep("lens aspects", f"{draft.rstrip()}\n{format_keywords(found.lacking(draft))}".strip())
    _forget()
