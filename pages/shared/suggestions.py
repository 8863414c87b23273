"""Suggested aspects: the home page's one click, and the Lens page's button."""

from pathlib import Path
from typing import cast

import streamlit as st

from aspectlens import Corpus, Lens
from aspectlens._util.progress import Progress
from aspectlens.features.suggestions import (
    LENS_NAME,
    LITTLE_JUDGED,
    USUAL_COUNT,
    Suggestions,
    suggest,
)
from aspectlens.lenses.keywords.definition import format_keywords
from aspectlens.store import library
from pages.shared import lens_draft, state, work
from pages.shared.jobs import Job
from pages.shared.widgets import notice

ICON = ":material/lightbulb:"
_JOB = "suggested aspects"


def start_suggested_study(name: str, corpus: Corpus) -> Path:
    """Suggest aspects and analyse with them as one job, which survives a closed tab."""
    folder = library.new_folder(name).resolve()

    def suggested_lens(progress: Progress) -> Lens:
        found = suggest(corpus, USUAL_COUNT, progress)
        if LITTLE_JUDGED in found.notes:
            work.WARNINGS[folder] = LITTLE_JUDGED
        return found.lens

    work.start_analysis(folder, corpus, suggested_lens, name.strip())
    return folder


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
    draft, aspects = lens_draft.current(), format_keywords(job.result.aspects)
    draft = draft._replace(aspects=aspects, name=draft.name or LENS_NAME)
    lens_draft.propose("Suggested aspects", draft, as_addition=True)
    state.keep(_JOB, (None, None))


def will_fill_form() -> bool:
    """Whether suggestions are on their way into the empty form. They would overwrite typing."""
    job = _job()
    return job is not None and job.running and not lens_draft.current().aspects.strip()


def _job() -> Job | None:
    """The latest request, unless it was about other texts."""
    waiting, job = state.recall(_JOB, (None, None))
    return cast(Job | None, job) if waiting is state.waiting_texts() else None
