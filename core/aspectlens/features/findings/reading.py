"""Read records' findings from their outcome gates and their arms."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from aspectlens._util.arrays import Rows
from aspectlens.features.characteristics.arms import is_control
from aspectlens.features.characteristics.design import CASE_REPORT, COMMENTARY, GUIDELINE, PROTOCOL
from aspectlens.features.characteristics.phrases import OUTCOME
from aspectlens.features.characteristics.reading import Reading, readings, report_of
from aspectlens.features.characteristics.report import CONCLUSION
from aspectlens.features.findings.candidates import Candidate, Record, candidates_of
from aspectlens.features.findings.clauses import denies_a_difference, subject_of
from aspectlens.features.findings.contrasts import compares_groups
from aspectlens.features.findings.finding import EFFECTS, NO_DIFFERENCE, OPPOSITE, Finding
from aspectlens.features.findings.model import FindingsModel, load_model
from aspectlens.features.findings.outcomes import OutcomeWords
from aspectlens.store.view import CorrectedView
from aspectlens.text.stop_words import content_words

_WITHOUT_RESULTS = {PROTOCOL, CASE_REPORT, COMMENTARY, GUIDELINE}
LEAST_LOG_ODDS = -3.6  # Few findings are labelled, so the odds are low.
LEAST_CHANCE = 0.4  # A less likely effect would be a guess.
_HAS_GROUPS = re.compile(r"\b(?:[Rr]andom|groups\b|controls\b|(?:control|intervention) group)")
_SHORT_FORM = re.compile(r" \(\S+\)")
_HIGHEST_SCORE = 0.99


def records_of(view: CorrectedView, rows: Rows, cells: Mapping[int, Reading]) -> Iterator[Record]:
    """The rows must be distinct and in order."""
    aspect, uncorrected = view.aspect_index(OUTCOME), view.state.annotations.take(rows)
    untyped = readings(view, map(view.records.original, rows.tolist()))
    for at, (row, title, text) in enumerate(view.records.fields(rows)):
        found, at = (view.annotations_of(row), 0) if row in view.corrections else (uncorrected, at)
        words = found.words_of(at)
        body = np.flatnonzero(~found.in_title[words]) + words.start
        gates = found.gates[body, aspect].astype(np.float32)
        own, read = cells[row], untyped[view.records.original(row)]
        yield Record(
            report_of(view, row, title, text),
            text,
            OutcomeWords(found.starts[body], found.ends[body], gates, found.marked[body, aspect]),
            [phrase.text for phrase in own.intervention],
            [phrase.text for phrase in own.comparator],
            "".join(phrase.text for phrase in own.design),
            (own.intervention, own.comparator) != (read.intervention, read.comparator),
        )


def read_findings(records: Sequence[Record]) -> list[list[Finding]]:
    model = load_model()
    chosen = [_chosen(record, model) for record in records]
    effects = iter(model.effects([one.statement for own in chosen for one in own]).tolist())
    found = [_findings(own, [next(effects) for _ in own]) for own in chosen]
    return [
        list(map(_mirrored, own)) if _tests_its_comparator(record, candidates) else own
        for record, candidates, own in zip(records, chosen, found, strict=True)
    ]


def _tests_its_comparator(record: Record, candidates: Sequence[Candidate]) -> bool:
    """Of two active treatments, the one under test is the one that the results keep speaking of."""
    if record.has_typed_arms or not record.comparators or any(map(is_control, record.comparators)):
        return False
    subjects = {one.sentence.start: subject_of(one.statement) for one in candidates}
    return sum(subjects.values()) <= -2


def _mirrored(one: Finding) -> Finding:
    return Finding(one.comparator, one.intervention, one.outcome, OPPOSITE[one.effect], *one[4:])


def _chosen(record: Record, model: FindingsModel) -> list[Candidate]:
    if record.design in _WITHOUT_RESULTS:
        return []
    is_controlled = (
        record.comparators or _HAS_GROUPS.search(record.text) or "trial" in record.design
    )
    return [
        one
        for one in candidates_of(record)
        if model.evidence(one.sentence_traits) + model.evidence(one.traits) >= LEAST_LOG_ODDS
        and compares_groups(one.statement, bool(is_controlled))
    ]


def _findings(candidates: Sequence[Candidate], effects: Sequence[list[float]]) -> list[Finding]:
    """One for each outcome of a sentence. A conclusion that repeats a result adds none."""
    found: list[Finding] = []
    said: set[object] = set()
    for one, chances in zip(candidates, effects, strict=True):
        (start, end, part, _), name = one.sentence, one.outcome.name
        key, chance = _key_of(name), max(chances)
        effect = EFFECTS[chances.index(chance)]
        effect = OPPOSITE[effect] if one.outcome.is_reversed else effect
        is_guess = effect == NO_DIFFERENCE and not denies_a_difference(one.statement)
        is_repeat = (key, start, effect) in said or (part == CONCLUSION and key in said)
        if chance < LEAST_CHANCE or is_guess or is_repeat:
            continue
        said |= {key, (key, start, effect)}
        score = min(round(chance, 2), _HIGHEST_SCORE)
        found.append(Finding(*one.comparison[:2], name, effect, start, end, score))
    return found


def _key_of(name: str) -> frozenset[str]:
    bare = _SHORT_FORM.sub("", name)
    words = content_words([bare]) | set(re.findall(r"\b(?:\d+|[A-Z])\b", bare))
    return frozenset(word.removesuffix("s") for word in words)
