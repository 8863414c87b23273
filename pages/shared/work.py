"""The dashboard's background work. It belongs to the process, so it survives a closed tab."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from aspectlens import Corpus, InputError, Lens, Study
from aspectlens._util.progress import Progress
from aspectlens.pipeline.jobs import add_into, analyze_into, apply_lens, return_to_version
from aspectlens.store import library
from pages.shared import state
from pages.shared.jobs import Job, Jobs, Work
from pages.shared.widgets import notice

ANALYSES = Jobs()
MAPS = Jobs()
TOPIC_FITS = Jobs()
_TAGGINGS = Jobs()
WARNINGS: dict[Path, str] = {}  # about a new study's lens, until the user dismisses them
SECONDS_WITHOUT_A_BAR = 1.5
_SECONDS_BEFORE_ESTIMATING = 8

_LensChoice = str | Path | Lens | Callable[[Progress], Lens]  # a function is called by the job


def start_analysis(folder: Path, corpus: Corpus, lens: _LensChoice, name: str) -> None:
    def work(progress: Progress) -> None:
        progress("Loading the model", 0, 1)
        chosen = lens(progress) if callable(lens) else Lens.load(lens)
        analyze_into(folder, corpus, chosen, name=name, progress=progress)

    ANALYSES.start(folder, work)


def start_study(name: str, corpus: Corpus, lens: _LensChoice) -> Path:
    """Analyse into a new folder among the user's studies."""
    folder = library.new_folder(name).resolve()
    start_analysis(folder, corpus, lens, name.strip())
    return folder


def start_adding(folder: Path, corpus: Corpus | None) -> None:
    """With no corpus, go on with what the study has left to do."""
    if ANALYSES.is_running(folder):
        raise InputError("This study is still being analysed. Add to it when that has finished.")
    ANALYSES.start(folder, partial(add_into, folder, corpus))


def start_version(folder: Path, lens: Lens) -> Job:
    return _change_version(folder, partial(apply_lens, folder, lens))


def start_returning(folder: Path, number: int) -> Job:
    return _change_version(folder, partial(return_to_version, folder, number))


def _change_version(folder: Path, change: Work) -> Job:
    if ANALYSES.is_running(folder):
        raise InputError("This study is still being analysed. Wait for that, or cancel it.")

    def work(progress: Progress) -> object:
        outcome = change(progress)
        # Maps and topics that are still on their way are of the other version.
        MAPS.forget(folder)
        TOPIC_FITS.forget(folder)
        return outcome

    return ANALYSES.start(folder, work)


def start_maps(folder: Path, study: Study) -> None:
    MAPS.start(folder, lambda progress: study.draw_maps(progress=progress))


def ensure_maps(folder: Path, study: Study) -> None:
    """Draw the maps of a finished study, unless that has failed or been cancelled."""
    job = MAPS.get(folder)
    gave_up = job is not None and (job.error or job.cancelled)
    if not (study.has_maps or study.pending or gave_up or ANALYSES.is_running(folder)):
        start_maps(folder, study)


def ensure_connectives(study: Study) -> bool:
    """Whether the study is tagged. If not, tag it and show how that is going."""
    folder = state.study_folder()
    if study.has_connectives:
        return True
    if ANALYSES.is_running(folder):
        notice("Connectives are found once the analysis has finished.")
        return False
    start = partial(_TAGGINGS.start, folder, lambda report: study.tag_connectives(progress=report))
    job = _TAGGINGS.get(folder)
    if job is None or not (job.running or job.error or job.cancelled):
        job = start()
        job.wait(SECONDS_WITHOUT_A_BAR)
    if job.running or not (job.error or job.cancelled or study.has_connectives):
        watch(job, "connectives")
    elif job.error or job.cancelled:
        notice(job.error or "The search for connectives was stopped.", "warning")
        if st.button("Find connectives"):
            start()
            st.rerun()
    return study.has_connectives


def records_done(folder: Path) -> int:
    with suppress(InputError):
        return library.describe(folder).done
    return 0


def watch(
    job: Job, key: str, until: Callable[[], bool] = lambda: False, *, every: float = 0.5
) -> None:
    """Show a job's progress, and run the page again when it ends or `until` comes true."""

    @st.fragment(run_every=every)
    def progress_bar() -> None:
        if not job.running or until():
            st.rerun()
        stage, done, total = job.status
        count = f": {done:,} of {total:,}" if total > 1 else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(
                min(done / max(total, 1), 1.0),
                "Stopping" if job.cancelled else stage + count + _timing(job, key),
            )
            st.button("Cancel", key=f"cancel-{key}", on_click=job.cancel, disabled=job.cancelled)

    progress_bar()


def _timing(job: Job, key: str) -> str:
    """The time left at the current stage's rate, or the time so far if the stage has no steps."""
    (stage, done, total), now = job.status, time.monotonic()
    watched, first, latest = st.session_state.get(f"pace of {key}", (None, None, None))
    if watched != (id(job), stage):
        first = latest = (now, done)
    elif done > latest[1]:
        latest = (now, done)
    st.session_state[f"pace of {key}"] = ((id(job), stage), first, latest)
    if total <= 1 and now - first[0] >= 2:
        return f": {now - first[0]:.0f} s so far"
    if (seconds := latest[0] - first[0]) < _SECONDS_BEFORE_ESTIMATING:
        return ""
    minutes = round(seconds * (total - done) / (latest[1] - first[1]) / 60)
    return f", about {minutes:,} min left" if minutes else ""


def follow(job: Job | None, key: str) -> bool:
    """Show a job's progress or its error. Returns whether it is still running."""
    if job is not None and job.running:
        watch(job, key)
        return True
    if job is not None and job.error:
        notice(job.error, "error")
    return False


def show_analysis(folder: Path) -> None:
    """The study's running analysis, or why it stopped and a way to go on."""
    if warning := WARNINGS.get(folder):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(warning, "warning")
            if st.button("Dismiss", key="dismiss warning"):
                WARNINGS.pop(folder, None)
                st.rerun()
    job = ANALYSES.get(folder)
    if job is not None and job.running:
        if records_done(folder):
            watch(job, "analysis")
        else:  # The page is empty until the first texts are read, so it looks more often.
            watch(job, "analysis", until=lambda: records_done(folder) > 0, every=0.2)
        return
    if job is not None and job.error:
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(job.error, "error")
            if records_done(folder):  # The study can be used, as after a version that failed.
                st.button("Dismiss", key="dismiss error", on_click=ANALYSES.forget, args=(folder,))
    with suppress(InputError):
        listing = library.describe(folder)
        if listing.done < listing.records:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice(
                    f"The analysis stopped after {listing.done:,} of {listing.records:,} records."
                )
                st.button("Go on", type="primary", on_click=start_adding, args=(folder, None))
