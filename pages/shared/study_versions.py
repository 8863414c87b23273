"""The Lens page's versions of a study: apply a lens as the next one, and return to another."""

import streamlit as st

from aspectlens import Corpus, Lens, Study
from aspectlens.features.overview import has_praise_and_blame
from aspectlens.store.updates import delete_version
from aspectlens.store.versions import Version, versions
from pages.shared import state, uploads, work
from pages.shared.frame import nothing_to_show
from pages.shared.jobs import Job
from pages.shared.widgets import label, notice, small

_APPLYING = "applying a lens"


def apply_button(corpus: Corpus) -> bool:
    busy = not state.waiting_texts() and work.ANALYSES.is_running(state.study_folder())
    title = f"Apply to all {corpus.report.analyzable:,} texts"
    return st.button(title, type="primary", disabled=busy)


def apply(name: str, corpus: Corpus, lens: Lens) -> None:
    """Make a study of the texts that wait for a lens, or else the open study's next version."""
    if state.waiting_texts():
        uploads.hand_over(folder := work.start_study(name, corpus, lens))
        state.open_study(folder, has_praise_and_blame(lens.info))
    else:
        state.keep(_APPLYING, work.start_version(state.study_folder(), lens))
        st.rerun()


def explain_applying(name: str, study: Study | None) -> None:
    if study is None:
        small(f"Applying makes a new study, “{name}”.")
        return
    small(
        f"Applying makes a new version of “{name}”, with all your decisions. You can return to "
        "this one."
    )
    if study.lens.lessons:
        small("What the present lens has learnt from you is not passed on. Teach the new one too.")


def follow_applying() -> None:
    """Go to the new version if it is finished while the user waits for it here."""
    job: Job | None = state.recall(_APPLYING)
    if job is None:
        return
    if job.running:
        small("Until the new version is whole, the other pages show the study as it was.")
        raise nothing_to_show()
    state.keep(_APPLYING, None)
    if job.result is None:
        notice("The study is as it was. Apply the same lens again to go on where it stopped.")
    elif st.session_state["previous page"] == "lens":
        state.open_study(state.study_folder())


def show_versions() -> None:
    if len(known := versions(state.study_folder())) < 2:
        return
    with st.expander(f"{len(known)} versions of this study", icon=":material/history:"):
        small("Each is the same texts through another lens. Your decisions hold in all of them.")
        for version in reversed(known):
            _show_version(version)


def _show_version(version: Version) -> None:
    folder, number = state.study_folder(), version.number
    busy = work.ANALYSES.is_running(folder)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            label(f"Version {number}{', the present one' * version.is_present}")
            small(version.summary)
        if version.is_present:
            return
        if st.button(f"Return to version {number}", disabled=busy):
            work.start_returning(folder, number).wait(work.SECONDS_WITHOUT_A_BAR)
            st.rerun()
        with st.popover("Delete", type="tertiary", disabled=busy, key=f"delete version {number}"):
            small("This erases the version's lens and results. Your texts and decisions stay.")
            if st.button(f"Erase version {number}"):
                delete_version(folder, number)
                st.rerun()
