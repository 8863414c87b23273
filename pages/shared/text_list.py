"""The list of texts on the Read page."""

from bisect import bisect

import streamlit as st

from aspectlens import Study
from aspectlens.corpus.describe import headline, short_detail
from aspectlens.store.log import CORRECTIONS
from aspectlens.study import view_of
from pages.shared import state
from pages.shared.watcher import latest_step
from pages.shared.widgets import component

_PAGE = 100
_HTML = """
<div class="al-list-bar">
  <button class="al-button" aria-label="Previous text" title="Previous text (← or k)">←</button>
  <span aria-live="polite"></span>
  <button class="al-button" aria-label="Next text" title="Next text (→ or j)">→</button>
</div>
<nav class="al-list" aria-label="Texts"></nav>
"""


def hold(text_id: str) -> None:
    """Keep a text open even if it fails the filters, until they change or the reader moves on."""
    state.keep("held text", text_id)
    state.keep("held among", None)


def is_holding() -> bool:
    return state.recall("held text") is not None and state.recall("held text") == state.recall(
        "text"
    )


def pick_text(study: Study, ids: list[str]) -> str:
    """Show the page of the list that holds the open text, and return that text's id."""
    key, text_id = state.own_key("text list"), state.recall("text")
    _release_if_filtered(study, ids)
    position: float
    if text_id in ids:
        position = ids.index(text_id)
    elif is_holding() and text_id in study:
        # It stands between its neighbours in file order, so the arrows go on from there.
        row = view_of(study).row
        position = bisect(ids, row(text_id), key=row) - 0.5
    elif ids:
        position, text_id = 0, ids[0]
    else:
        state.keep("held text", None)
        st.rerun()  # Now the filters say that no text passes them.
    state.set_open_text(text_id)

    def follow_cursor() -> None:
        cursor = st.session_state[key]["cursor"]
        state.keep("moves", cursor["moves"])
        if ids:
            state.keep("text", ids[min(cursor["position"], len(ids) - 1)])

    data = {
        "id": text_id,
        "items": _items(study, ids, first=int(position) // _PAGE * _PAGE),
        "position": position,
        "total": len(ids),
        "moves": state.recall("moves", 0),
    }
    component("text_list", _HTML)(data=data, key=key, on_cursor_change=follow_cursor)
    return str(text_id)


def _release_if_filtered(study: Study, ids: list[str]) -> None:
    """If other texts pass now and no correction did that, the user has changed the filters."""
    step = latest_step(study, CORRECTIONS)
    earlier_step, earlier_ids = state.recall("held among") or (step, ids)
    if not is_holding() or (earlier_step == step and earlier_ids != ids):
        state.keep("held text", None)
    state.keep("held among", (step, ids) if is_holding() else None)


def _items(study: Study, ids: list[str], first: int) -> list[tuple[int, str, str]]:
    new = set(study.new_ids)
    items = [(first - 1, "Earlier texts…", "")] if first else []
    for position, text_id in enumerate(ids[first : first + _PAGE], start=first):
        record = study.record(text_id)
        items.append((position, headline(record), short_detail(record, new=text_id in new)))
    if first + _PAGE < len(ids):
        items.append((first + _PAGE, "More texts…", ""))
    return items
