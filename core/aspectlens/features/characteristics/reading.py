"""What one record says of its study, read once and kept until its highlights change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aspectlens._util.arrays import Rows
from aspectlens._util.processes import map_batches
from aspectlens.features.characteristics.arms import arms_of, with_alternatives
from aspectlens.features.characteristics.design import (
    HEADINGS,
    META_ANALYSIS,
    SECONDARY,
    TYPES,
    design_of,
)
from aspectlens.features.characteristics.outcomes import outcomes_of
from aspectlens.features.characteristics.participants import participants_of
from aspectlens.features.characteristics.phrases import (
    INTERVENTION,
    OUTCOME,
    POPULATION,
    NounPhrases,
)
from aspectlens.features.characteristics.population import Place, population_of
from aspectlens.features.characteristics.report import Phrase, Report
from aspectlens.store.spans import FIELDS
from aspectlens.store.view import CorrectedView

_Highlight = tuple[str, str, int, int]  # aspect, field, start and end


class Reading(NamedTuple):
    """The phrases behind each cell of a record's row. What was not found has none."""

    design: tuple[Phrase, ...] = ()
    participants: tuple[Phrase, ...] = ()
    population: tuple[Phrase, ...] = ()
    intervention: tuple[Phrase, ...] = ()
    comparator: tuple[Phrase, ...] = ()
    outcomes: tuple[Phrase, ...] = ()


def read_record(
    report: Report,
    highlights: Iterable[_Highlight],
    types: str = "",
    headings: str = "",
) -> Reading:
    """Read a record from its highlights, its publication types and its subject headings."""
    if not report.sentences:
        return Reading()
    places: dict[str, list[Place]] = defaultdict(list)
    for aspect, field, start, end in sorted(highlights, key=lambda one: (one[1] == "text", one[2])):
        places[aspect].append((field, start, end))
    nouns = {field: NounPhrases(words, field) for field, words in report.fields.items()}
    long_forms = nouns["title"].long_forms | nouns["text"].long_forms
    named = {
        aspect: [
            phrase
            for field, start, end in places[aspect]
            for phrase in nouns[field].in_highlight(start, end, aspect)
        ]
        for aspect in (INTERVENTION, OUTCOME)
    }
    named[INTERVENTION] = with_alternatives(report, nouns, named[INTERVENTION])
    design = design_of(report, types, headings)
    population = _some(population_of(report, places[POPULATION], long_forms))
    interventions, comparators = arms_of(report, named[INTERVENTION], long_forms)
    arms = [*interventions, *comparators]
    # A narrative review's numbers are those of the trials that it cites.
    cites = design is not None and design.text in SECONDARY - {META_ANALYSIS}
    return Reading(
        _some(design),
        () if cites else _some(participants_of(report)),
        population,
        tuple(interventions),
        tuple(comparators),
        tuple(outcomes_of(report, named[OUTCOME], population, arms, long_forms)),
    )


def readings(view: CorrectedView, rows: Iterable[int]) -> dict[int, Reading]:
    """By row, what was read from these records, without the user's edits to cells.

    A correction of one text's highlights leaves the other texts' readings as they are.
    """
    plain: dict[int, Reading] = view.records.cache.get("readings", dict)
    corrected: dict[int, Reading] = view.cache.get("readings", dict)
    corrections = view.corrections
    kept = {int(row): corrected if row in corrections else plain for row in rows}
    missing = np.array(sorted(row for row, known in kept.items() if row not in known), np.intp)
    for row, reading in _read(view, missing):
        kept[row][row] = reading
    return {row: known[row] for row, known in kept.items()}


def report_of(view: CorrectedView, row: int, title: str, text: str) -> Report:
    """A record's sentences are found once, for its cells and for its links."""
    reports: dict[int, Report] = view.records.cache.get("reports", dict)
    return reports.get(row) or reports.setdefault(row, Report(title, text))


def indexing(view: CorrectedView, rows: Rows) -> Iterator[tuple[str, str]]:
    """These records' publication types and subject headings."""
    table = view.table.reindex(columns=[TYPES, HEADINGS]).iloc[rows].astype("str").fillna("")
    return zip(table[TYPES].tolist(), table[HEADINGS].tolist(), strict=True)


def _read(view: CorrectedView, rows: Rows) -> Iterator[tuple[int, Reading]]:
    if not len(rows):
        return
    chosen = np.zeros(len(view), dtype=bool)
    chosen[rows] = True
    spans, highlights = view.corrected.table("spans", chosen), defaultdict(list)
    columns = (spans[name].tolist() for name in ("row", "aspect", "in_title", "start", "end"))
    for row, aspect, in_title, start, end in zip(*columns, strict=True):
        highlights[row].append((view.lens.aspects[aspect], FIELDS[not in_title], start, end))
    records = [
        (report_of(view, row, *fields), highlights[row], *own)
        for (row, *fields), own in zip(view.records.fields(rows), indexing(view, rows), strict=True)
    ]
    yield from zip(rows.tolist(), map_batches(_read_records, records), strict=True)


def _read_records(records: Sequence[tuple[Report, list[_Highlight], str, str]]) -> list[Reading]:
    return [read_record(*record) for record in records]


def _some(phrase: Phrase | None) -> tuple[Phrase, ...]:
    return (phrase,) if phrase else ()
