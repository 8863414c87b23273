"""The user's decisions: the steps in force, and those that wait for their record or aspect."""

from collections.abc import Iterator, Sequence

import pandas as pd

from aspectlens.display.prose import counted
from aspectlens.features.audit.answers import ANSWER, AUDIT, TEACHING, described
from aspectlens.features.characteristics.edits import CHARACTERISTICS, VALUE
from aspectlens.features.columns.editing import waiting_types
from aspectlens.features.duplicates import describe_step, waiting_pairs
from aspectlens.features.evidence_map.protocol import PROTOCOL
from aspectlens.features.findings.edits import FINDINGS, SENTENCES
from aspectlens.features.phrase_groups import waiting_edits
from aspectlens.features.screening.ledger import screeners_of
from aspectlens.features.screening.reasons import REASONS
from aspectlens.features.themes.edits import THEME_EDITS, waiting_theme_edits
from aspectlens.store.decisions import Change
from aspectlens.store.log import (
    COLUMNS,
    CORRECTIONS,
    CRITERIA,
    DUPLICATES,
    GROUP_EDITS,
    MARKS,
    Entry,
    Steps,
)
from aspectlens.store.view import CorrectedView

# For each kind of step that is about records: what to call it, and the key of its value.
_ABOUT_RECORDS = {
    MARKS: ("mark", "mark"),
    CORRECTIONS: ("correction", "spans"),
    CHARACTERISTICS: ("table edit", VALUE),
    FINDINGS: ("finding", SENTENCES),
    AUDIT: ("audit answer", ANSWER),
    TEACHING: ("teaching answer", ANSWER),
}
_GROUP_EDIT, _THEME_EDIT, _DUPLICATE = "group edit", "theme edit", "duplicate"
_COLUMN_TYPE = "column type"


def steps(view: CorrectedView) -> pd.DataFrame:
    """The steps in force, earliest first: kind, decision, time."""
    log = view.state.log
    names = {kind: name for kind, (name, _) in _ABOUT_RECORDS.items()}
    names |= {
        GROUP_EDITS: _GROUP_EDIT,
        THEME_EDITS: _THEME_EDIT,
        CRITERIA: "criteria",
        DUPLICATES: _DUPLICATE,
        COLUMNS: _COLUMN_TYPE,
        REASONS: "reasons",
        PROTOCOL: "evidence protocol",
    }
    rows = [
        (name, step.get("summary") or _described(view, step) + whose, step["time"])
        for kind, name in names.items()
        for step, whose in _with_screeners(log.steps(kind))
    ]
    return _with_times(rows, ["kind", "decision", "time"]).sort_values(
        "time", kind="stable", na_position="first", ignore_index=True
    )


def waiting(view: CorrectedView) -> pd.DataFrame:
    rows = [row for kind in _ABOUT_RECORDS for row in _waiting_for_records(view, kind)]
    rows += [(_DUPLICATE, *row) for row in waiting_pairs(view)]
    for name, edits in (
        (_GROUP_EDIT, waiting_edits(view)),
        (_THEME_EDIT, waiting_theme_edits(view)),
        (_COLUMN_TYPE, waiting_types(view)),
    ):
        rows += [(name, "", "", step["summary"], step["time"]) for step in edits]
    return _with_times(rows, ["kind", "id", "text", "decision", "time"])


def waiting_notes(view: CorrectedView) -> list[str]:
    def compute() -> list[str]:
        counts = waiting(view)["kind"].value_counts(sort=False)
        listed = ", ".join(counted(count, str(kind)) for kind, count in counts.items())
        note = (
            f"Some of your decisions are about records, words, aspects or columns that the study "
            f"now lacks ({listed}). They are kept, and apply again when those are back. "
            "`aspectlens history` lists them."
        )
        return [note] if listed else []

    log = view.state.log
    return view.records.cache.get("waiting", compute, source=log) if log else []


def _with_times(rows: Sequence[tuple[str, ...]], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=columns, dtype="str")
    return table.assign(time=pd.to_datetime(table["time"], utc=True, format="ISO8601"))


def _with_screeners(steps: Steps) -> Iterator[tuple[Entry, str]]:
    """Each step with words such as " (Ann, full text)". Most kinds of step have none."""
    for step, screener in zip(steps, screeners_of(steps), strict=True):
        parts = [screener, step.get("stage"), step.get("settles") and "settled"]
        parts.append(step["kind"] == CHARACTERISTICS and step.get("column"))
        yield step, f" ({', '.join(filter(None, parts))})" if any(parts) else ""


def _described(view: CorrectedView, step: Entry) -> str:
    """A step that has no summary, since the ids of its records may change."""
    if step["kind"] == DUPLICATES:
        return describe_step(view, step)
    (row, change), *others = view.records.decisions.placed(step)
    if others:
        return counted(1 + len(others), "text")
    text = (
        "an absent text" if row is None else f"text {view.state.spec.corpus.table['id'].iloc[row]}"
    )
    return f"{text}: {_value(change) or 'cleared'}"


def _value(change: Change) -> str | None:
    if isinstance(change.get(VALUE), str):
        return f'"{change[VALUE]}"'
    return described(change[ANSWER]) if change.get(ANSWER) else change.get("mark")


def _waiting_for_records(view: CorrectedView, kind: str) -> Iterator[tuple[str, ...]]:
    if kind == CORRECTIONS and view.state.pending:
        return  # Their records may be among those that are still to be analysed.
    name, key = _ABOUT_RECORDS[kind]
    latest: dict[object, tuple[str, ...] | None] = {}
    for step, whose in _with_screeners(view.state.log.steps(kind)):
        for row, change in view.records.decisions.placed(step):
            if row is None:
                record = change["record"]
                known_as = next(
                    filter(None, map(record.get, ("id", "pmid", "doi", "former_id"))), ""
                )
                decision = str(step.get("summary") or _value(change)) + whose
                found = name, known_as, record.get("opening", ""), decision, step["time"]
                identity = known_as or (record.get("digest"), record.get("copy"))
                latest[identity, whose] = None if change.get(key) is None else found
    yield from filter(None, latest.values())
