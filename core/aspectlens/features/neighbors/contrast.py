"""Among abstracts of trials, keep the studies that really differ from a query in one aspect.

A narrative review, or a paper that hardly names a treatment, is far from every treatment by cosine.
So candidates are read as for the table of studies, best first, and only until there are enough.
"""

from collections.abc import Sequence

import numpy as np

from aspectlens._util.arrays import Indices, Rows
from aspectlens.features.characteristics import cells
from aspectlens.features.characteristics.arms import is_control
from aspectlens.features.characteristics.design import (
    ANIMAL,
    LABORATORY,
    NON_RANDOMIZED,
    RANDOMIZED,
    SECONDARY,
)
from aspectlens.features.characteristics.phrases import INTERVENTION, OUTCOME, POPULATION
from aspectlens.features.characteristics.reading import Reading, report_of
from aspectlens.features.characteristics.report import METHODS, RESULTS
from aspectlens.features.neighbors.terms import Term, highlighted_terms, terms_in
from aspectlens.store.view import CorrectedView

_NO_PATIENTS_OF_THEIR_OWN = SECONDARY | {ANIMAL, LABORATORY}
_CELLS = {
    POPULATION: ("population",),
    INTERVENTION: ("intervention", "comparator"),
    OUTCOME: ("outcomes",),
}
_SPARE = 3  # Some of each batch will fail, and every further batch has a cost of its own.
# The terms decide what is different, so the second cosine need only count for half.
UNLIKE_WEIGHT = 0.5


def most_read(k: int) -> int:
    """How many candidates are looked at for k answers. Each takes a few milliseconds."""
    return 100 + 4 * k


def really_different(
    view: CorrectedView, rows: Rows, query: tuple[CorrectedView, int], aspect: str, k: int
) -> Indices:
    """The positions of the first k of these rows that are studies with another `aspect`.

    A review, or an animal study, answers only a query of its own design.
    """
    own, (query_view, query_row) = query_terms(*query, aspect), query
    design = design_in(cells(query_view, [query_row])[query_row])
    excluded = _NO_PATIENTS_OF_THEIR_OWN - {design}
    kept: list[int] = []
    start = 0
    while len(kept) < k and start < len(rows):
        batch = rows[start : start + (k - len(kept)) * 5 // 4 + _SPARE + start // 2].tolist()
        read = cells(view, batch)
        studies = [row for row in batch if _is_study(view, row, read[row], excluded)]
        named = studied_terms(view, studies, aspect)
        kept += [
            start + place
            for place, row in enumerate(batch)
            if row in named and (aspect not in _CELLS or _differs(named[row], own))
        ]
        start += len(batch)
    return np.array(kept[:k], dtype=np.intp)


def design_in(reading: Reading) -> str:
    return reading.design[0].text if reading.design else ""


def query_terms(view: CorrectedView, row: int, aspect: str) -> list[Term]:
    """A few pasted words have no arms to read, so their highlights serve."""
    return studied_terms(view, [row], aspect)[row] or highlighted_terms(view, [row], aspect)[row]


def studied_terms(view: CorrectedView, rows: Sequence[int], aspect: str) -> dict[int, list[Term]]:
    """By row, what the study itself enrolled, tested or measured, without what it only cites."""
    if aspect not in _CELLS:
        return highlighted_terms(view, rows, aspect)
    read = cells(view, rows)
    phrases = {
        row: [
            phrase.text
            for column in _CELLS[aspect]
            for phrase in getattr(reading, column)
            if aspect != INTERVENTION or not is_control(phrase.text)
        ]
        for row, reading in read.items()
    }
    found = terms_in(view, phrases, aspect)
    # Every trial has all three aspects, so there an empty cell is only a miss of the rules.
    trials = [row for row in rows if design_in(read[row]) in (RANDOMIZED, NON_RANDOMIZED)]
    found |= highlighted_terms(view, [row for row in trials if not found[row]], aspect)
    if aspect != POPULATION:
        return found
    # Two trials in adults differ if their conditions do, and a condition has a family.
    return {
        row: [term for term in own if term.family or term.core] or own for row, own in found.items()
    }


def _is_study(view: CorrectedView, row: int, reading: Reading, excluded: frozenset[str]) -> bool:
    if design := design_in(reading):
        return design not in excluded
    # Many narrative reviews do not say what they are, but they report no work of their own.
    report = report_of(view, *next(view.records.fields(np.array([view.records.original(row)]))))
    return bool(reading.participants or (report.within(METHODS) and report.within(RESULTS)))


def _differs(terms: list[Term], own: list[Term]) -> bool:
    return bool(terms) and not any(term.overlaps(other) for term in terms for other in own)
