"""Link the reports of one study, by registry number, by trial name and as the user says."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aspectlens.features.characteristics.design import SECONDARY, design_of
from aspectlens.features.characteristics.reading import indexing, report_of
from aspectlens.features.characteristics.report import Phrase, Report
from aspectlens.features.characteristics.trial_names import (
    Mention,
    key_of,
    known_names_in,
    long_forms_in,
    names_in,
    own_name,
    registry_numbers,
)
from aspectlens.store.view import CorrectedView, cached_across_edits

_ACRONYM = re.compile(r"\b[A-Z]{3,}\b")
_INITIALS = re.compile(r"^(?:[A-Z](?:\.-? ?|[- ]))+(?=\w\w|\w')| (?:[A-Z]\.? ?-?){1,3}$")
_GROUP = re.compile(
    r"\b(?:group|investigators|study|trial\w*|collabor\w+|committee|consortium|network|society"
    r"|association|organi[sz]ation|council|team|institute|of|for)\b",
    re.IGNORECASE,
)
_PARTICLES = {
    "da",
    "de",
    "del",
    "della",
    "den",
    "der",
    "di",
    "dos",
    "du",
    "la",
    "ten",
    "van",
    "von",
}


class Trial(NamedTuple):
    """What a record's trial is called, and the words by which the record names it."""

    name: str
    source: Phrase


@cached_across_edits
def named_trials(view: CorrectedView) -> dict[int, Trial]:
    """By row, the trials that records name as their own. It goes by the whole study."""
    rows = np.flatnonzero(view.shown)
    reports = {row: report_of(view, row, *fields) for row, *fields in view.records.fields(rows)}
    mentions = {row: names_in(report) for row, report in reports.items()}
    keys = _trial_keys(reports, mentions)
    long_forms = sorted(
        {pair for row in reports for pair in long_forms_in(reports[row], mentions[row])}
    )
    full = dict(long_forms)
    numbers: dict[int, list[Phrase]] = {}
    names: dict[int, Phrase] = {}
    for (row, report), indexed in zip(reports.items(), indexing(view, rows), strict=True):
        named = [one for one in mentions[row] if key_of(one[0].text) in keys]
        name = own_name(named) or own_name(named + known_names_in(report, keys, full))
        registered = registry_numbers(report)
        design = (name or registered) and design_of(report, *indexed)
        if (name or registered) and not (design and design.text in SECONDARY):
            numbers[row] = registered
            names |= {row: name} if name else {}
    return _linked(numbers, names)


def _trial_keys(reports: dict[int, Report], mentions: dict[int, list[Mention]]) -> set[str]:
    """The acronyms that mostly name a trial: "study" often follows "HOPE", and seldom "BMI"."""
    uses = Counter(
        word
        for report in reports.values()
        for word in set(_ACRONYM.findall(" ".join(report.fields.values())))
    )
    named = Counter(name for own in mentions.values() for name in {one[0].text for one in own})
    return {
        key_of(name)
        for name, count in named.items()
        if 3 * count >= uses[name] and (uses[name] or not _ACRONYM.fullmatch(name))
    }


def _linked(numbers: dict[int, list[Phrase]], names: dict[int, Phrase]) -> dict[int, Trial]:
    same: dict[str, frozenset[str]] = {}  # A trial may be in several registries.
    for own in numbers.values():
        joined = frozenset().union(*(same.get(one.text, {one.text}) for one in own))
        same |= dict.fromkeys(joined, joined)
    trial_of = {row: min(same[own[0].text]) for row, own in numbers.items() if own}
    registered: dict[str, set[str]] = defaultdict(set)
    for row in names.keys() & trial_of.keys():
        registered[key_of(names[row].text)].add(trial_of[row])
    members: dict[str, list[int]] = defaultdict(list)
    for row in numbers:
        if row in trial_of:
            members[trial_of[row]].append(row)
        elif row in names and len(known := registered[key_of(names[row].text)]) < 2:
            members[min(known, default=key_of(names[row].text))].append(row)
    trials: dict[int, Trial] = {}
    for key, rows in members.items():
        spellings = [names[row].text for row in rows if row in names]
        # Two trials with one acronym go by their numbers.
        spellings = sorted(one for one in spellings if len(registered[key_of(one)]) < 2)
        name = max(spellings, key=spellings.count, default=key)
        trials |= {row: Trial(name, (numbers[row] or [names[row]])[0]) for row in rows}
    return trials


def study_names(view: CorrectedView, given: Mapping[int, str]) -> list[str]:
    """Each record's study. `given` has the user's names, where "" parts a record from all others.

    A record of no named trial goes by its first author and year, or else by its id.
    """
    names = {row: trial.name for row, trial in named_trials(view).items()} | dict(given)
    taken = {name.casefold() for name in names.values()}
    alone: dict[str, list[int]] = defaultdict(list)
    originals = [view.records.original(row) for row in range(len(view))]
    for row, label in enumerate(citations(view)):
        if not names.get(row) and originals[row] == row:
            alone[label.casefold()].append(row)
            names[row] = label
    for label, rows in alone.items():
        if len(rows) > 1 or label in taken:
            for row in rows:
                while (name := f"{names[row]} ({view.ids[row]})").casefold() in taken:
                    names[row] = name
                names[row] = name
    return [names.get(original, view.ids[original]) for original in originals]


@cached_across_edits
def citations(view: CorrectedView) -> list[str]:
    """Each record's first author and year, or else its id."""
    table = view.table.reindex(columns=["id", "authors", "year"]).astype("str").fillna("")
    labels = []
    for text_id, authors, year in table.to_numpy(dtype=object).tolist():
        surname = first_surname(authors)
        labels.append(f"{surname} {year[:4]}".strip() if surname else text_id)
    return labels


def first_surname(authors: str) -> str:
    """From "Example, K", "Example K", "K. Example" or "Kim Example". A group keeps its name."""
    first, comma, _ = authors.partition(";")[0].partition(",")
    name = first.strip()
    if (bare := _INITIALS.sub("", name)) != name or comma or _GROUP.search(name):
        return bare
    words = name.split()
    particle = next((at for at, word in enumerate(words) if word.lower() in _PARTICLES), -1)
    return " ".join(words[particle:])
