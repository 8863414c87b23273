"""Learn from corrections or answers, roll back, and exchange spans and lenses."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.display.coverage import Reach
from aspectlens.display.prose import counted
from aspectlens.features.audit.teaching import lessons
from aspectlens.features.corrections.learning import verdict
from aspectlens.store import StudyStore
from aspectlens.study import view_of
from pages.shared import state, uploads, work
from pages.shared.downloads import file_name
from pages.shared.jobs import Jobs
from pages.shared.markup.corrections import score_table
from pages.shared.widgets import label, notice, save_button, small

_REVISIONS = Jobs()
_FORMATS = {"jsonl": "JSON Lines", "spacy": "spaCy DocBin"}


def show_lens_versions(study: Study, ids: list[str]) -> None:
    running = _is_revising(study)
    busy = running or work.ANALYSES.is_running(state.study_folder())
    with st.container(border=True):
        label(f"Your corrections: {counted(len(study.corrected_ids), 'text')}")
        with st.container(horizontal=True):
            st.button(
                "Learn from my corrections",
                icon=":material/school:",
                disabled=busy,
                on_click=_start,
                args=(Study.learn_from_corrections,),
            )
            _offer_import(busy)
            _offer_export(study, ids)
        _show_job(study, running)
        if imported := state.recall("span import"):
            state.keep("span import", None)
            notice(*imported)
        if study.lens.lessons:
            _show_version(study, busy)
        else:
            small("Correct or confirm about twenty texts, and the lens can learn to do as you did.")


def show_learning_from_answers(study: Study) -> None:
    running = _is_revising(study)
    busy = running or work.ANALYSES.is_running(state.study_folder())
    with st.container(border=True):
        label(f"Your answers to learn from: {counted(len(lessons(view_of(study))), 'text')}")
        st.button(
            "Learn from my answers",
            icon=":material/school:",
            disabled=busy,
            on_click=_start,
            args=(Study.learn_from_answers,),
        )
        _show_job(study, running)
        if study.lens.lessons:
            _show_version(study, busy)


def _is_revising(study: Study) -> bool:
    folder = state.study_folder()
    job = _REVISIONS.get(folder)
    running = job is not None and job.running
    if job is not None and not running and state.load_study(folder).lens != study.lens:
        st.rerun()  # The job ended while this page was being drawn.
    return running


def _show_job(study: Study, running: bool) -> None:
    if (job := _REVISIONS.get(state.study_folder())) is None:
        return
    if running:
        work.watch(job, "revision")
    elif job.error and state.recall("revised at") == _edit_state(study):
        notice(job.error, "warning")


def _start(action: Callable[..., object]) -> None:
    folder = state.study_folder()
    study = state.load_study(folder)
    state.keep("revised at", _edit_state(study))
    # A study of its own, so that no page finds its lens changed halfway through a run.
    _REVISIONS.start(
        folder, lambda progress: action(Study(StudyStore.open(folder)), progress=progress)
    )


def _edit_state(study: Study) -> tuple[int, int]:
    """An error from learning is shown only until the lens or the decisions change."""
    return study.lens.version, len(view_of(study).state.log)


def _show_version(study: Study, busy: bool) -> None:
    versions = study.lens_versions()
    scores, words = st.columns([2, 3], gap="medium")
    scores.html(score_table(study, versions[versions["version"] == study.lens.version]))
    with words:
        notice(verdict(study.lens))
        with st.container(horizontal=True):
            st.button(
                f"Roll back to version {study.lens.version - 1}",
                icon=":material/undo:",
                disabled=busy,
                on_click=_start,
                args=(Study.roll_back_lens,),
            )
            name = f"lens-v{study.lens.version}.safetensors"
            save_button("Save the lens", study.save_lens, name, icon=":material/download:")


def _offer_import(busy: bool) -> None:
    # A new key empties the uploader, so that the same file can be chosen again.
    key = state.own_key(f"span file {state.recall('span files', 0)}")

    def take_file() -> None:
        if (file := st.session_state[key]) is None:
            return
        state.keep("span files", state.recall("span files", 0) + 1)
        try:
            report = state.load_study(state.study_folder()).import_spans(uploads.saved(file))
        except InputError as error:
            state.keep("span import", (str(error), "error"))
        else:
            state.keep("span import", (f"{report} Undo takes it back.", "info"))

    with st.popover("Import spans", icon=":material/upload:", disabled=busy):
        st.file_uploader(
            "JSON Lines or a spaCy DocBin, of texts in this study", key=key, on_change=take_file
        )


def _offer_export(study: Study, ids: list[str]) -> None:
    scopes = {"Corrected texts": study.corrected_ids, "Listed texts": ids}
    with st.popover("Export spans", icon=":material/download:"):
        for scope, chosen in scopes.items():
            reach: Reach = "filtered" if chosen is ids else "whole study"
            for format, name in _FORMATS.items():
                save_button(
                    f"{scope} as {name}",
                    partial(study.export_spans, ids=chosen),
                    file_name(f"spans of {scope}", format, reach),
                    key=f"spans-{scope}-{format}",
                    disabled=not chosen,
                    type="tertiary",
                )
