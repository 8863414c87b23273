"""What each study found: for each outcome of a result sentence, the arms and the direction.

A record is read once, and again only if its own highlights or arms change. The user's edits are
laid over what was read.
"""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens._util.processes import map_batches
from aspectlens._util.progress import Progress, no_progress
from aspectlens.features.characteristics import cells, reads_trials
from aspectlens.features.findings import edits
from aspectlens.features.findings.edits import FINDINGS, SENTENCES
from aspectlens.features.findings.finding import CERTAIN, Finding
from aspectlens.features.findings.reading import read_findings, records_of
from aspectlens.store import Content, StudyStore
from aspectlens.store.log import Entry
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

_TYPES = dict.fromkeys(["id", *Finding._fields], "str")
_TYPES |= {"start": "int64", "end": "int64", "score": "float64"}
_RECORDS_AT_ONCE = 500

# Given a record's findings and its text: the one to take out, and the one to put in its place.
_Edit = Callable[[list[Finding], str], tuple[Finding | None, Finding | None]]


def has_findings(view: CorrectedView) -> bool:
    return reads_trials(view.lens)


def findings(view: CorrectedView, ids: Ids, progress: Progress = no_progress) -> pd.DataFrame:
    found = findings_by_row(view, np.flatnonzero(view.choose(ids)).tolist(), progress)
    rows = [(view.ids[row], *one) for row, own in found.items() for one in own]
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def with_sentences(view: CorrectedView, ids: Ids, progress: Progress = no_progress) -> pd.DataFrame:
    """`findings` for a reader who lacks the study: with `edited`, the sentence and the title."""
    found = findings(view, ids, progress)
    records = view.table[["title", "text"]].iloc[[view.row(id) for id in found["id"]]]
    places = zip(records["text"], found["start"], found["end"], strict=True)
    return found.assign(
        edited=found["score"] == CERTAIN,
        sentence=pd.array([text[start:end] for text, start, end in places], dtype="str"),
        title=records["title"].array,
    )


def findings_by_row(
    view: CorrectedView, rows: Iterable[int], progress: Progress = no_progress
) -> dict[int, list[Finding]]:
    """With the user's edits. A duplicate has its original's, if it has the same text."""
    if not has_findings(view):
        raise InputError(
            f"The {view.lens.name} lens has no aspects named intervention and outcome, which "
            "findings are read from. Analyse the abstracts with the pico lens."
        )
    found, stored = _read(view, sorted(rows), progress), edits.stored_edits(view)
    for row, own in found.items():
        if sentences := stored.get(view.records.original(row)):
            found[row] = edits.applied(own, view.table["text"].iloc[row], sentences)
    return found


def _read(view: CorrectedView, rows: list[int], progress: Progress) -> dict[int, list[Finding]]:
    known: dict[int, tuple[object, list[Finding]]] = view.records.cache.get("read findings", dict)
    found: dict[int, list[Finding]] = {}
    for first in range(0, len(rows), _RECORDS_AT_ONCE):
        part = rows[first : first + _RECORDS_AT_ONCE]
        read = cells(view, part)
        sources = {row: (read[row], view.corrections.get(row)) for row in part}
        kept = {row: known.get(row, (None, [])) for row in part}
        if missing := [row for row in part if kept[row][0] != sources[row]]:
            progress("Reading the findings", first, len(rows))
            records = list(records_of(view, np.array(missing), read))
            for row, own in zip(missing, map_batches(read_findings, records), strict=True):
                known[row] = kept[row] = sources[row], own
        found |= {row: list(own) for row, (_, own) in kept.items()}
    return found


def add(store: StudyStore, id: str, start: int, **fields: str) -> None:
    _check_whole(start, "start")

    def edit(_: list[Finding], text: str) -> tuple[None, Finding]:
        first, last = edits.sentence_at(text, start)
        return None, edits.checked(Finding(start=first, end=last, score=CERTAIN, **fields))

    _decide(store, id, "added", edit)


def correct(store: StudyStore, id: str, position: int, **fields: str | None) -> None:
    def edit(own: list[Finding], _: str) -> tuple[Finding, Finding]:
        old = _at(own, position, id)
        given: dict[str, Any] = {name: value for name, value in fields.items() if value is not None}
        return old, edits.checked(old._replace(score=CERTAIN, **given))

    _decide(store, id, "corrected", edit)


def remove(store: StudyStore, id: str, position: int) -> None:
    _decide(store, id, "removed", lambda own, _: (_at(own, position, id), None))


def undo(store: StudyStore) -> list[str]:
    return _touched(store, store.undo(FINDINGS))


def redo(store: StudyStore) -> list[str]:
    return _touched(store, store.redo(FINDINGS))


def _decide(store: StudyStore, id: str, verb: str, edit: _Edit) -> None:
    row = store.view.row(id)
    findings_by_row(store.view, [row])  # The first reading is too slow to hold the log's lock for.

    def step(view: CorrectedView) -> Content | None:
        own, text = findings_by_row(view, [row])[row], view.table["text"].iloc[row]
        old, new = edit(own, text)
        if old == new or (changed := new or old) is None:
            return None
        place = changed.start, changed.end
        after = [new if one is old else one for one in own] + [new] * (old is None)
        beside = [one for one in after if one and (one.start, one.end) == place]
        original = view.records.original(row)
        value = edits.settled(edits.stored_edits(view).get(original, []), text, place, beside)
        return {
            "summary": f"{verb} “{changed.outcome}: {changed.effect}” in text {id}",
            "changes": [{"record": view.state.spec.records.identify(original), SENTENCES: value}],
        }

    store.decide(FINDINGS, step)


def _at(own: list[Finding], position: int, id: str) -> Finding:
    _check_whole(position, "position")
    if not 0 <= position < len(own):
        raise InputError(
            f"The text {id!r} has no finding at position {position}: it has {len(own)}. "
            f"Positions count from 0, as in study.findings(ids=[{id!r}])."
        )
    return own[position]


def _check_whole(value: object, name: str) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"The {name} must be a whole number, not {value!r}.")


def _touched(store: StudyStore, step: Entry | None) -> list[str]:
    view = store.view
    placed = view.records.decisions.placed(step) if step else ()
    return [view.ids[row] for row, _ in placed if row is not None and row < len(view)]
