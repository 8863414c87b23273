"""The open text on the Read page, with the tools that correct it."""

from typing import Any, NamedTuple

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.corpus.describe import headline
from aspectlens.display.prose import counted
from aspectlens.store.log import CORRECTIONS
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.markup.corrections import (
    browser_spans,
    message,
    sentiment_choices,
    source_offset,
    toolbar,
)
from pages.shared.text_list import hold
from pages.shared.watcher import latest_step
from pages.shared.widgets import component, notice, small

_OUTSIDE = "This text does not pass the search and filters. It stays open until you move on."


class _Reversal(NamedTuple):
    """An undo or a redo that changed other texts than the open one."""

    said: str
    ids: list[str]
    shown_on: str | None = None  # the text that was open when it was first reported


def open_reversed_text(ids: list[str]) -> None:
    """Go to the text that an undo or a redo has just changed, unless the filters hide it."""
    if (reversal := state.recall("reversal")) and reversal.shown_on is None:
        passing = set(ids)
        text_id = next((one for one in reversal.ids if one in passing), state.recall("text"))
        state.keep("text", text_id)
        state.keep("reversal", reversal._replace(shown_on=text_id))


def show_correctable(study: Study, text_id: str, html: str, *, passes: bool = True) -> None:
    """`html` shows the text, in paragraphs that hold its characters and no others.

    `passes` says whether the text passes the filters.
    """
    key = state.own_key("corrector")
    state.keep("latest correction", step := latest_step(study, CORRECTIONS))
    refused_on, refusal = state.recall("refusal") or (text_id, "")
    if refused_on != text_id:
        state.keep("refusal", refusal := "")
    messages = message(refusal, "error") + _reversal_message(text_id)
    messages += "" if passes else message(_OUTSIDE)
    is_running = work.ANALYSES.is_running(state.study_folder())
    data = {
        "id": text_id,
        "html": html if is_running else toolbar(study, text_id, messages) + html,
        "spans": browser_spans(study, text_id),
        "done": state.recall("corrections done", 0),
        "desk": key,
        "seen": {"step": step, "names": _names(study)},
    }
    mount = component("corrector", '<div class="al-corrector"></div>')
    mount(data=data, key=key, on_sent_change=lambda: _follow(st.session_state[key]["sent"]))
    if is_running:
        small("Highlights can be corrected once the analysis has finished.")
        if refusal:
            notice(refusal, "error")


def _reversal_message(text_id: str) -> str:
    reversal = state.recall("reversal")
    if reversal is None or reversal.shown_on != text_id:
        state.keep("reversal", None)
        return ""
    if text_id in reversal.ids:
        return message(reversal.said)
    return message(f"{reversal.said} The search and filters hide it.", "warning", offers_text=True)


def _names(study: Study) -> list[list[str]]:
    """What the positions in a request stand for."""
    return [study.aspects, sentiment_choices(study)]


def _follow(sent: dict[str, Any] | None) -> None:
    """Carry out or refuse each request once, however often the browser sends it."""
    done = state.recall("corrections done", 0)
    if not (requests := [one for one in (sent or {}).get("requests", []) if one["number"] > done]):
        return
    if not done:
        # These may come from before a reload or a restart, and may have been carried out then.
        state.keep("latest correction", requests[0]["step"])
    refusals = []
    for request in requests:
        state.keep("corrections done", request["number"])
        try:
            _apply(study := state.load_study(state.study_folder()), request)
            state.keep("latest correction", latest_step(study, CORRECTIONS))
        except InputError as error:
            refusals.append(str(error))
    which = "That was not saved."
    if len(requests) > 1:
        which = f"Not saved: {len(refusals)} of your last {len(requests)} changes."
    said = " ".join([which, *dict.fromkeys(refusals)])
    state.keep("refusal", refusals and (state.recall("text"), said))


def _reverse(study: Study, verb: str, text_id: str) -> None:
    if latest_step(study, CORRECTIONS) != state.recall("latest correction"):
        raise InputError(
            "The corrections have changed in another tab, or while this one had no connection. "
            f"Check them, then {verb}."
        )
    before = study.correction_history
    touched = study.undo_correction() if verb == "undo" else study.redo_correction()
    view = view_of(study)
    touched = [one for one in touched if view.shown[view.row(one)]] or touched
    if touched and text_id not in touched:
        summary = (before if verb == "undo" else study.correction_history)[-1]
        others = f" and {counted(len(touched) - 1, 'other')}" if len(touched) > 1 else ""
        text = f"text {touched[0]} ({headline(study.record(touched[0]), 60)}){others}"
        said = f"{'Undone' if verb == 'undo' else 'Redone'} in {text}: {summary}."
        state.keep("reversal", _Reversal(said, touched))


def _apply(study: Study, request: dict[str, Any]) -> None:
    verb, text_id, reversal = request["verb"], request["id"], state.recall("reversal")
    state.keep("reversal", None)
    if verb == "open" and reversal:
        state.keep("text", reversal.ids[0])
    # A correction may take its text out of the filters, and the reader has not finished with it.
    hold(state.recall("text"))
    if verb == "open":
        return
    if request["names"] != _names(study):
        raise InputError("The lens has other aspects or sentiments now. Correct the text again.")
    if verb in ("undo", "redo"):
        _reverse(study, verb, text_id)
    elif verb == "confirm":
        study.confirm(text_id)
    elif verb == "discard":
        study.discard_corrections(text_id)
    else:
        source = study.record(text_id)[request["field"]]
        study.correct(
            text_id,
            source_offset(source, request["start"]),
            source_offset(source, request["end"]),
            None if verb == "remove" else study.aspects[request["aspect"]],
            field=request["field"],
            sentiment=sentiment_choices(study)[request["sentiment"]] if verb == "feel" else None,
        )
