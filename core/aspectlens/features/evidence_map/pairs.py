"""Which interventions each record tested on which outcomes, and the sentence that says so."""

from typing import NamedTuple

import numpy as np

from aspectlens._util.progress import Progress
from aspectlens.features.characteristics import cells, design
from aspectlens.features.characteristics.edits import edits, studies
from aspectlens.features.characteristics.phrases import INTERVENTION, OUTCOME
from aspectlens.features.characteristics.reading import report_of
from aspectlens.features.evidence_map.counts import Pair
from aspectlens.features.evidence_map.naming import concepts_of
from aspectlens.features.evidence_map.reading import Record, own_arms, read_pairs
from aspectlens.features.findings import findings_by_row
from aspectlens.store.view import CorrectedView

_REVIEWS = "reviews, guidelines and commentaries"
_UNTESTED = {
    **dict.fromkeys([design.REVIEW, design.GUIDELINE, design.COMMENTARY], _REVIEWS),
    design.META_ANALYSIS: "meta-analyses",
    design.PROTOCOL: "protocols",
    **dict.fromkeys([design.ANIMAL, design.LABORATORY], "animal and laboratory studies"),
    design.CASE_REPORT: "case reports",
}
_NO_ARM = "records in which no tested intervention was found"
_NO_OUTCOME = "records in which no measured outcome was found"
_REASONS = (*dict.fromkeys(_UNTESTED.values()), _NO_ARM, _NO_OUTCOME)


class Tested(NamedTuple):
    pairs: list[Pair]
    left_out: dict[str, list[str]]  # the ids, by reason


def tested(view: CorrectedView, rows: list[int], reviews: bool, progress: Progress) -> Tested:
    # Every click on the page asks again about the same records.
    source = [rows, reviews, view.state.log]
    return view.cache.get("tested", lambda: _tested(view, rows, reviews, progress), source=source)


def _tested(view: CorrectedView, rows: list[int], reviews: bool, progress: Progress) -> Tested:
    given, names = edits(view), studies(view)
    left_out: dict[str, list[str]] = {reason: [] for reason in _REASONS}
    records = {}
    for row, reading in cells(view, rows).items():
        record = Record(row, reading, {column for column, own in given.items() if row in own})
        if record.design in _UNTESTED and not (reviews and record.design == design.META_ANALYSIS):
            left_out[_UNTESTED[record.design]].append(view.ids[row])
        else:
            records[row] = record
    for row, findings in findings_by_row(view, records, progress).items():
        records[row].findings = findings
    arms = concepts_of(view, INTERVENTION, (n for one in records.values() for n in one.arms()))
    outcomes = concepts_of(view, OUTCOME, (n for one in records.values() for n in one.outcomes()))

    # A later report of a trial often leaves its design unsaid.
    trials = {names[row] for row, one in records.items() if one.design == design.RANDOMIZED}
    pairs = []
    for row, title, text in view.records.fields(np.array(list(records), dtype=np.intp)):
        record = records[row]
        size = next((int(phrase.text) for phrase in record.cells.participants), 0)
        kind = record.design or design.RANDOMIZED * (names[row] in trials)
        own = [
            Pair(names[row], view.ids[row], kind, size, *rest)
            for rest in read_pairs(record, report_of(view, row, title, text), arms, outcomes)
        ]
        if not own:
            left_out[_NO_OUTCOME if own_arms(record, arms) else _NO_ARM].append(view.ids[row])
        pairs += own
    return Tested(pairs, {reason: ids for reason, ids in left_out.items() if ids})
