"""How often is the lens right, and what are the true shares?"""

import streamlit as st

from aspectlens import Study
from aspectlens.features.audit import USUAL_SIZE, queues, wording
from aspectlens.features.audit.answers import AUDIT, TEACHING
from aspectlens.features.audit.teaching import NONE_LEFT
from aspectlens.features.history import waiting_notes
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.answer_desk import show_desk
from pages.shared.corrected_shares import show_corrected_shares
from pages.shared.downloads import download
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.lens_versions import show_learning_from_answers
from pages.shared.widgets import kept, notice, small, switch

_MORE = 50


def show_audit(study: Study) -> None:
    view = view_of(study)
    sample = queues.current_sample(view, state.recall("audit size", USUAL_SIZE))
    left = show_desk(study, AUDIT, sample)
    with st.container(horizontal=True, vertical_alignment="center"):
        small(
            "The texts are drawn at random from the whole study, whatever the filters. You can "
            "stop at any point, but more texts narrow the intervals. "
            "The lens never learns from them."
        )
        if not left and (more := min(_MORE, int(view.shown.sum()) - len(sample))):
            st.button(
                f"Check {more} more", on_click=state.keep, args=("audit size", len(sample) + more)
            )
    if not wording.is_checked(view):
        for note in wording.caveats(view):
            notice(note, "warning")
        return
    show_corrected_shares(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("How often the lens is right", anchor=False)
        download("accuracy", table=study.accuracy, reach="whole study")
    small(f"{wording.verdict(view)} {wording.ABOUT_ACCURACY}")
    st.html(wording.as_html_table(view, wording.accuracy_in_words(view)))


def show_teaching(study: Study) -> None:
    if doubted := study.doubted_ids():
        show_desk(study, TEACHING, doubted)
        small(
            "The lens doubts these texts most, so it learns most from them. They are no random "
            "sample, and never count in the corrected shares. The audit scores each new version."
        )
    else:
        notice(NONE_LEFT)
    show_learning_from_answers(study)


_QUEUES = {"Audit": show_audit, "Teach the lens": show_teaching}

with frame("Check", "How often is the lens right? Check some texts, and the shares are corrected."):
    study = require_study()
    if not study.lens.has_opinions:
        raise nothing_to_show(
            "This page checks opinions, which only a keyword lens finds. To mend this lens's "
            "highlights, select their words on the Read page."
        )
    if study.pending:
        raise nothing_to_show("The sample is drawn from all the texts, once they have been read.")
    queue = switch("Queue", list(_QUEUES), **kept("check queue"))
    with st.container():
        for note in waiting_notes(view_of(study)):
            notice(note, "warning")
    _QUEUES[queue](study)
