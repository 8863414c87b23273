"""The Screen page's desk: the open text, its queue, and the keys that the browser sends."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from aspectlens import InputError, Study
from aspectlens.corpus.describe import headline
from aspectlens.features.screening import marking, screening_ids
from aspectlens.features.screening.ledger import (
    ABSTRACT,
    CHOICES,
    CONFLICT,
    FULL_TEXT,
    MAYBE,
    Decision,
    Votes,
    ledger,
    texts_for_full_reading,
)
from aspectlens.features.screening.ranking import can_rank
from aspectlens.features.screening.reasons import NOT_RETRIEVED
from aspectlens.store.log import MARKS, REDO, UNDO, Entry
from aspectlens.study import store_of, view_of
from pages.shared import state
from pages.shared.markup.screening import card, criteria_panel
from pages.shared.smoothing import smoothing
from pages.shared.widgets import asset, component

SETTLING = "settling"  # a task besides the two stages

# The browser moves on by itself, so it holds the next texts before they are asked for.
_QUEUED = 100
_CARDS_AHEAD, _CARDS_BEHIND = 5, 2
_LISTED_MARKS = _UNDOABLE = 100
_KEY = "screening desk"

Ranked = dict[str, Mapping[Hashable, Any] | None]  # by id, each text's row of the ranking, if any


@dataclass(frozen=True)
class Desk:
    """One screener at one task. `seen` is the study as far as they may see it."""

    study: Study
    seen: Study
    screener: str
    task: str

    def texts(self) -> list[str]:
        """All that the task is about, marked or not, in the order that holds without a ranking."""
        view = view_of(self.study)
        book = ledger(view)
        if self.task == ABSTRACT:
            return screening_ids(view)
        if self.task == FULL_TEXT:
            rows = texts_for_full_reading(view)
        else:
            rows = [row for row, own in book.outcomes.items() if own == CONFLICT]
            rows += [row for row, own in book.outcomes.items() if own == MAYBE]
            rows += [row for row, votes in book.read.items() if votes.settlement]
        return list(view.ids[rows])

    def marks(self) -> dict[str, Decision]:
        """The decisions that this task has come to so far, earliest first."""
        view = view_of(self.seen)
        book = ledger(view)
        if self.task == SETTLING:
            made = {row: votes.settlement for row, votes in book.read.items() if votes.settlement}
        else:
            made = {row: votes.decisions[-1] for row, votes in book.stages[self.task].items()}
        return {view.ids[row]: own for row, own in sorted(made.items(), key=lambda one: one[1])}

    def said_of(self, text_id: str) -> list[tuple[str, Decision]]:
        """The decisions that bear on this task, each with its stage."""
        view = view_of(self.seen)
        return [
            (stage, one)
            for stage, texts in ledger(view).stages.items()
            for one in texts.get(view.row(text_id), Votes()).own.values()
            if stage != self.task
        ]

    def has_step(self, step: Entry) -> bool:
        task = SETTLING if step.get("settles") else step.get("stage", ABSTRACT)
        return task == self.task and bool(step["changes"])


def show_desk(desk: Desk, ids: list[str]) -> None:
    """`ids` are the texts that pass the filters."""
    study, scope = desk.seen, f"{desk.task}: {desk.screener}"
    browser = _browser_state()
    if browser.get("scope") != scope:
        browser = {"open": None if browser else state.recall("text")}
    texts, marks, chosen = desk.texts(), desk.marks(), set(ids)
    passing = [text_id for text_id in texts if text_id in chosen]
    chosen = set(passing)
    held = [browser["open"]] if browser.get("open") in study else []
    if held:
        state.set_open_text(held[0])
    unread = [text_id for text_id in passing if text_id not in marks]
    queue = _queue(desk, unread, browser.get("skipped", []), held)
    listed = [text_id for text_id in marks if text_id in chosen][-_LISTED_MARKS:]
    steps, undone = _undo_stacks(desk)
    touched = [step["text"] for step in steps + undone if step["text"] is not None]
    behind = [step["text"] for step in steps[-_CARDS_BEHIND:] if step["text"] is not None]
    with_cards = dict.fromkeys([*held, *list(queue)[:_CARDS_AHEAD], *behind])
    named = dict.fromkeys([*listed, *held, *queue, *touched])
    records = study.table[study.table["id"].isin(list(named))].to_dict("records")
    window, given = smoothing(study), [one.mark for one in marks.values()]
    reasons = [[str(key), reason] for key, reason in enumerate(study.reasons, start=1)]
    data = {
        "study": state.own_key(_KEY),
        "scope": scope,
        "screener": desk.screener,
        "task": desk.task,
        "saved": state.recall("saved keys", 0),
        "open": held[0] if held else None,
        "outside": browser.get("open") not in chosen and browser.get("open"),
        "filter": str(hash(tuple(ids))),
        "ranked": desk.task != ABSTRACT or can_rank(view_of(study)),
        "queue": [
            [i, f"by {row['aspect']}" if row and row["aspect"] else ""] for i, row in queue.items()
        ],
        "marks": [[i, _shown(own._asdict())] for i, own in marks.items() if i in named],
        "hidden": [text_id for text_id in named if text_id not in chosen],
        "steps": steps,
        "undone": undone,
        "titles": [[record["id"], headline(record)] for record in records],
        "cards": [[i, card(study, i, window, queue.get(i), desk.said_of(i))] for i in with_cards],
        "criteria": criteria_panel(study.criteria),
        "reasons": reasons + ([["0", NOT_RETRIEVED]] if desk.task == FULL_TEXT else []),
        "counts": {mark: given.count(mark) for mark in CHOICES}
        | {
            "unread": len(set(texts) - marks.keys()),
            "run": next((n for n, mark in enumerate(reversed(given)) if mark != "drop"), 0),
        },
    }
    mount = component("screening", asset("screening.html"), asset("screening.css"))
    mount(data=data, key=state.own_key(_KEY), on_desk_change=_save_keys)


def _queue(desk: Desk, unread: list[str], skipped: list[str], held: list[str]) -> Ranked:
    """The next texts to read. The skipped go last, and the open one is among them if unread."""
    most, study = _QUEUED + len(skipped), desk.seen
    held = [text_id for text_id in held if text_id in unread]
    ranked: Ranked = {}
    if desk.task == ABSTRACT and can_rank(view_of(study)):
        ranked = {row["id"]: row for row in study.ranking(most, ids=unread).to_dict("records")}
        if held and held[0] not in ranked:
            ranked |= {row["id"]: row for row in study.ranking(ids=held).to_dict("records")}
    turns = {text_id: turn for turn, text_id in enumerate(skipped, start=1)}
    # Records without words have no rank, and follow those that have one.
    order = list(dict.fromkeys([*ranked, *unread[:most]]))[:most]
    order = sorted(order, key=lambda text_id: turns.get(text_id, 0))[:_QUEUED]
    return {text_id: ranked.get(text_id) for text_id in [*order, *held]}


def _undo_stacks(desk: Desk) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The screener's steps at this task that Undo and Redo would take, the next one last."""
    view = view_of(desk.study)
    own: dict[str, Entry] = {}
    undone: dict[str, Entry] = {}
    for entry in marking.entries_of(view.state.log, desk.screener):
        if UNDO in entry:
            undone |= {entry[UNDO]: own[entry[UNDO]]} if entry[UNDO] in own else {}
        elif REDO in entry:
            undone.pop(entry[REDO], None)
        elif desk.has_step(entry):
            own[entry["id"]], undone = entry, {}
    latest: dict[int | None, Mapping[str, Any]] = {}

    def described(step: Entry) -> dict[str, Any]:
        changes = dict(view.records.decisions.placed(step))
        (row, change), size = next(iter(changes.items())), len(step["changes"])
        was = latest.get(row, {})
        latest.update(changes)
        is_one = size == 1 and row is not None and row < len(view)
        text = view.ids[row] if is_one else None
        return {
            "id": step["id"],
            "text": text,
            "size": size,
            "now": _shown(change),
            "was": _shown(was),
        }

    steps = [step for step in view.state.log.steps(MARKS) if step["id"] in own]
    for step in steps[:-_UNDOABLE]:
        latest.update(view.records.decisions.placed(step))
    recent = steps[-_UNDOABLE:], list(undone.values())[-_UNDOABLE:]
    return list(map(described, recent[0])), list(map(described, recent[1]))


def _shown(decision: Mapping[str, Any]) -> dict[str, str] | None:
    fields = {name: decision.get(name, "") for name in ("mark", "reason", "note")}
    return fields if fields["mark"] else None


def _browser_state() -> dict[str, Any]:
    """What the browser last sent: its unsaved keys, the open text and the skipped ones."""
    return dict(st.session_state.get(state.own_key(_KEY), {}).get("desk") or {})


def _save_keys() -> None:
    """A callback, so that it also runs when the user has already left for another page."""
    browser = _browser_state()
    if browser.get("open") is not None:
        state.keep("text", browser["open"])
    try:
        study = state.load_study(state.study_folder())
        for key in browser.get("keys", []):
            if key["serial"] > state.recall("saved keys", 0):
                _apply(study, key)
                state.keep("saved keys", key["serial"])
    except InputError as error:
        state.keep("unsaved because", str(error))
    else:
        state.keep("unsaved because", None)


def _apply(study: Study, key: Mapping[str, Any]) -> None:
    """Each key names its step of the log, so one that is sent twice counts once."""
    store, view = store_of(study), view_of(study)
    if key["verb"] in (UNDO, REDO):
        marking.reverse_step(store, key["verb"], key["step"])
    elif key["id"] in study:
        stage, settles = key["task"], False
        if stage == SETTLING:
            book, row = ledger(view), view.row(key["id"])
            stage = FULL_TEXT if row in book.stages[FULL_TEXT] else ABSTRACT
            settles = row in book.read
        given = key["screener"], key["reason"], key["note"], stage
        marking.mark(store, {key["id"]: key["mark"]}, *given, settles=settles, step_id=key["step"])
