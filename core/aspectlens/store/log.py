"""The user's decisions as a log that only grows.

An entry is a step, such as a correction, or it undoes or redoes an earlier step. Each has an `id`,
a `time` and a `kind`. Logs merge by the ids, and every reader orders the entries by their times.
"""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Any

Entry = Mapping[str, Any]  # as JSON values
Steps = tuple[Entry, ...]

MARKS, CORRECTIONS, GROUP_EDITS = "marks", "corrections", "groups"
CRITERIA = "criteria"
DUPLICATES = "duplicates"
COLUMNS = "columns"
UNDO, REDO = "undo", "redo"

_time = itemgetter("time")


class Log:
    """An immutable log. Adding a step to it reads none of the earlier entries."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = {entry["id"]: entry for entry in sorted(entries, key=_time)}
        kinds = {entry["kind"] for entry in self}
        self._steps = {kind: _in_force(self, kind) for kind in kinds}

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, entry: Entry) -> bool:
        return entry["id"] in self._entries

    def steps(self, kind: str) -> Steps:
        """The steps that are not undone, earliest first. It is the same tuple until they change."""
        return self._steps.get(kind, ())

    def merged(self, entries: Iterable[Entry]) -> "Log":
        new = Log(entry for entry in entries if entry not in self)
        if not new:
            return self
        log = Log()
        if _time(next(iter(new))) < self._latest_time:
            log._entries = Log([*self, *new])._entries
            changed = {entry["kind"] for entry in new}
        else:
            log._entries = self._entries | new._entries
            changed = {entry["kind"] for entry in new if UNDO in entry or REDO in entry}
        log._steps = self._steps | {
            kind: _in_force(log, kind) if kind in changed else self.steps(kind) + steps
            for kind, steps in new._steps.items()
        }
        return log

    def new_entry(self, kind: str, content: Mapping[str, Any]) -> Entry:
        """An entry that comes after all of these, even if the clock has been set back."""
        time = datetime.now(UTC)
        if self._latest_time:
            time = max(time, datetime.fromisoformat(self._latest_time) + timedelta(microseconds=1))
        stamp = time.isoformat(timespec="microseconds")
        return {"id": secrets.token_hex(8), "time": stamp, "kind": kind, **content}

    def to_undo(self, kind: str, skipped: Collection[str] = ()) -> Entry | None:
        """The latest step in force, other than those with the `skipped` ids."""
        return next((one for one in reversed(self.steps(kind)) if one["id"] not in skipped), None)

    def to_redo(self, kind: str, skipped: Collection[str] = ()) -> Entry | None:
        """The step that was undone last, unless a new step has followed."""
        redone = set()
        for entry in reversed(self._entries.values()):
            if entry["kind"] != kind:
                continue
            if REDO in entry:
                redone.add(entry[REDO])
            elif entry["id"] in skipped:
                continue
            elif UNDO not in entry:
                return None
            elif entry[UNDO] not in redone:
                return self._entries.get(entry[UNDO])
        return None

    @property
    def _latest_time(self) -> str:
        return str(next(map(_time, reversed(self._entries.values())), ""))


def _in_force(entries: Iterable[Entry], kind: str) -> Steps:
    steps, undone = [], set()
    for entry in entries:
        if entry["kind"] != kind:
            continue
        if UNDO in entry:
            undone.add(entry[UNDO])
        elif REDO in entry:
            undone.discard(entry[REDO])
        else:
            steps.append(entry)
    return tuple(step for step in steps if step["id"] not in undone)
