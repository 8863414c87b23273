"""The open text's findings on the Read page, with the tools that correct them."""

from typing import Any

import pandas as pd
import streamlit as st

from aspectlens import InputError, Study
from aspectlens.features.findings import has_findings
from aspectlens.features.findings.edits import FINDINGS
from aspectlens.features.findings.finding import EFFECTS
from aspectlens.features.findings.sentences import sentence_places
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.markup.findings import findings_table
from pages.shared.watcher import latest_step
from pages.shared.widgets import clickable, label, notice, small, use_stylesheet

_LONGEST_CHOICE = 110
_CHANGED = "That was not saved. The findings have changed in another tab: check them first."


def findings_of(study: Study, text_id: str) -> pd.DataFrame | None:
    """None if the study's lens gives no findings."""
    return study.findings(ids=[text_id]) if has_findings(view_of(study)) else None


def show_findings(study: Study, text_id: str, found: pd.DataFrame) -> None:
    editable = not work.ANALYSES.is_running(state.study_folder())
    log, shown = view_of(study).state.log, _Shown(study, text_id, found)
    use_stylesheet("findings.css")
    with st.container(border=True, gap="xsmall", key="findings"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            label("Findings")
            st.space("stretch")
            adding = st.button("Add a finding", type="tertiary", disabled=not editable)
            for verb, step in (("undo", log.to_undo(FINDINGS)), ("redo", log.to_redo(FINDINGS))):
                st.button(
                    f"{verb.capitalize()} edit",
                    type="tertiary",
                    disabled=not (editable and step),
                    on_click=shown.change,
                    args=[verb],
                )
            download("findings", text_id, table=lambda: found, reach="one text")
        if error := state.recall("finding error"):
            state.keep("finding error", None)
            notice(error, "error")
        correcting = None
        if found.empty:
            small("None found: no sentence seems to compare an outcome between groups.")
        else:
            earlier = state.recall("findings shown", shown)
            action, position = clickable(
                findings_table(study.record(text_id)["text"], found, editable=editable),
                key=state.own_key("finding buttons"),
                on_click=shown.follow_click,
            )
            if action == "correct" and earlier.is_current(study, text_id):
                correcting = int(position)
            small(
                "Read by a model, so check each against its sentence. An effect is the "
                "intervention's against the comparator. It gives the direction, not whether that "
                'is good or bad, and "no difference" means that none was shown.'
            )
    state.keep("findings shown", shown)
    if adding or correcting is not None:
        st.dialog("Add a finding" if adding else "Correct the finding")(_form)(shown, correcting)


class _Shown:
    """The findings as this tab has shown them. An edit is refused if they have changed since."""

    def __init__(self, study: Study, text_id: str, found: pd.DataFrame) -> None:
        self.id, self.found, self.text = text_id, found, study.record(text_id)["text"]
        self._folder, self._step = state.study_folder(), latest_step(study, FINDINGS)

    def is_current(self, study: Study, text_id: str) -> bool:
        return text_id == self.id and study.findings(ids=[text_id]).equals(self.found)

    def follow_click(self, action: str, position: str) -> None:
        if action == "remove":
            self.change(action, int(position))

    def change(self, verb: str, *arguments: Any, **fields: str) -> None:
        try:
            self.apply(verb, *arguments, **fields)
        except InputError as error:
            state.keep("finding error", str(error))

    def apply(self, verb: str, *arguments: Any, **fields: str) -> None:
        study = state.load_study(self._folder)
        if verb in ("undo", "redo"):
            if latest_step(study, FINDINGS) != self._step:
                raise InputError(_CHANGED)
            touched = study.undo_finding() if verb == "undo" else study.redo_finding()
            if touched and self.id not in touched:
                state.keep("text", touched[0])
        elif self.is_current(study, self.id):
            getattr(study, f"{verb}_finding")(self.id, *arguments, **fields)
        else:
            raise InputError(_CHANGED)


def _form(shown: _Shown, position: int | None) -> None:
    """A new finding starts with the arms of the text's first, since they are seldom others."""
    start = None
    with st.form("finding", border=False):
        if position is None:
            given = dict(shown.found.iloc[0, 1:3]) if len(shown.found) else {}
            sentences = {a: shown.text[a:b] for a, b, _ in sentence_places(shown.text)}
            names = {
                at: f"{number}. {sentence[:_LONGEST_CHOICE]}"
                for number, (at, sentence) in enumerate(sentences.items(), start=1)
            }
            start = st.selectbox("Sentence", names, None, names.__getitem__) if names else 0
        else:
            given = dict(shown.found.iloc[position])
            small(shown.text[given["start"] : given["end"]])
        fields = {
            name: st.text_input(name.capitalize(), given.get(name, "")) or ""
            for name in ("intervention", "comparator", "outcome")
        }
        effect = st.radio(
            "The outcome with the intervention, against the comparator",
            EFFECTS,
            EFFECTS.index(given["effect"]) if "effect" in given else None,
            horizontal=True,
        )
        if not st.form_submit_button("Save", type="primary"):
            return
    try:
        if effect is None or (position is None and start is None):
            raise InputError("Choose the finding's sentence and its effect.")
        verb, place = ("add", start) if position is None else ("correct", position)
        shown.apply(verb, place, effect=effect, **fields)
    except InputError as error:
        notice(str(error), "error")
    else:
        st.rerun()
