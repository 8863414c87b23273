"""Gather the concepts that studies name into the families that can be a row or a column.

A group of phrases that has no family would stand beside its own near repeats. So a name joins a
shorter one inside it that has the same last word, as "gut ulceration" joins "ulcers".
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from aspectlens.features.concepts.spelling import name_key
from aspectlens.features.concepts.wording import (
    ABSENCE_KEYS,
    MEASURE_KEYS,
    is_general,
    outcome_family,
    without_tail,
)
from aspectlens.features.evidence_map.counts import Concept
from aspectlens.text.stop_words import stem

_MOSTLY, _USUAL, _SELDOM = 0.75, 0.6, 0.15  # shares of studies
_FEWEST_STUDIES, _MANY_STUDIES = 3, 10
_SHORTEST_MISSPELT = 8  # letters; shorter names that differ in one are often different things
RESPONSE = "response"
_MEASURES = MEASURE_KEYS | {RESPONSE, "event"}
_ADJECTIVE = re.compile(r"(?<=em)(?:ia|ic)$")  # The stemmer parts hypoglycemic from hypoglycemia.

Studies = Mapping[Concept, set[str]]
# A concept's sign is -1 if it runs against the name, and 0 if it may run either way.
Families = dict[str, dict[Concept, int]]


def count(concepts: Iterable[Concept], studies: Studies) -> int:
    return len(set().union(*(studies[one] for one in concepts)))


def by_name(named: Iterable[tuple[str, Concept]]) -> dict[str, list[Concept]]:
    """Names that differ only in case are one, spelt the same whatever the order of the records."""
    alike: dict[str, list[tuple[str, Concept]]] = defaultdict(list)
    for name, concept in named:
        alike[name.casefold()].append((name, concept))
    return {max(name for name, _ in own): [one for _, one in own] for own in alike.values()}


def ranked(named: Mapping[str, Iterable[Concept]], studies: Studies) -> list[str]:
    """The names with most studies first. Among equals, those that are recognised come first."""
    return sorted(
        named,
        key=lambda name: (
            -count(named[name], studies),
            not any(one.family or one.known for one in named[name]),
            name.casefold(),
        ),
    )


def families(studies: Studies) -> Families:
    members = {one.group.casefold(): one.family for one in studies if one.family}
    misspelt = {
        group: _family_if_misspelt(group, members)
        for group in {one.group for one in studies if not (one.family or one.is_users)}
    }
    family = {one: one.family or misspelt.get(one.group, "") for one in studies if one.group}
    named = by_name((own or one.group, one) for one, own in family.items())
    is_family = {name: any(map(family.get, own)) for name, own in named.items()}
    endings = {name: _ending(name) for name in named}
    heads: dict[str, list[str]] = defaultdict(list)  # by their last words
    joined: dict[str, list[str]] = defaultdict(list)
    # Shorter names come first, since only they can take others in.
    turns = {
        name: (len(own), not is_family[name], sign != 1) for name, (own, sign) in endings.items()
    }
    for name in sorted(ranked(named, studies), key=turns.__getitem__):
        words = endings[name][0]
        alike = heads["".join(words[-1:])]
        head = next((one for one in reversed(alike) if set(endings[one][0]) <= set(words)), name)
        # The list of families also says what only ends like one, as "bleeding time" does.
        is_apart = outcome_family(name_key(name)) or any(one.is_users for one in named[name])
        if is_apart or (is_family[name] and (is_family[head] or name_key(head) in MEASURE_KEYS)):
            head = name
        if head == name and not is_general(name_key(name)):
            alike.append(name)
        joined[head].append(name)
    found: Families = {}
    for head, names in joined.items():
        parts = {head: names} if is_family[head] else _under_usual_name(names, named, studies)
        for name, own in parts.items():
            signs = {other: endings[other][1] * endings[name][1] for other in own} | {name: 1}
            found[name] = {one: one.sign * signs[other] for other in own for one in named[other]}
    return found


def as_rows(found: Families, studies: Studies) -> list[str]:
    """The families that make a row, largest first.

    Where most arms are recognised, as in a review of drugs, one that is not is likely a misreading
    if it is an abbreviation or if no second study has it.
    """
    sure = {one for one in studies if one.family or one.known}
    if count(sure, studies) < _MOSTLY * count(studies, studies):
        return ranked(found, studies)
    return [
        name
        for name in ranked(found, studies)
        if sure & found[name].keys() or (count(found[name], studies) > 1 and not name.isupper())
    ]


def as_columns(found: Families, studies: Studies, reported: Studies) -> list[str]:
    """The families, largest first, but with those last that seem to be no outcomes.

    These have no family, and are rare, or mostly part of a longer phrase, as "lumbar spine" is, or
    seldom have a result in `reported`, like a method of measuring. Among many studies, such a name
    makes no column if only one study has it.
    """

    def is_doubtful(name: str) -> bool:
        own, size = found[name], count(found[name], studies)
        return not any(one.family or one.is_users for one in own) and (
            2 * count((one for one in own if one.alone), studies) <= size
            or size < _FEWEST_STUDIES
            or count(own, reported) < _SELDOM * size
        )

    names = sorted(ranked(found, studies), key=is_doubtful)
    if count(studies, studies) < _MANY_STUDIES:
        return names
    return [name for name in names if not is_doubtful(name) or count(found[name], studies) > 1]


def _under_usual_name(
    names: list[str], named: Mapping[str, list[Concept]], studies: Studies
) -> dict[str, list[str]]:
    """A rare short name such as "acuity" only stands for the usual "visual acuity"."""
    head, usual = names[0], ranked({name: named[name] for name in names}, studies)[0]
    everything = count((one for name in names for one in named[name]), studies)
    has_rivals = any(count(named[name], studies) > 1 for name in names[1:] if name != usual)
    if usual == head or has_rivals or count(named[usual], studies) < _USUAL * everything:
        return {head: names}
    return {name: [name] for name in names[1:]} | {usual: [usual, head]}


def _family_if_misspelt(group: str, members: Mapping[str, str]) -> str:
    """The family of the member that differs from this one word in a single letter, or else ""."""
    from rapidfuzz.distance import Levenshtein

    if len(word := group.casefold()) < _SHORTEST_MISSPELT or not word.isalpha():
        return ""
    close = {own for name, own in members.items() if Levenshtein.distance(name, word) == 1}
    return close.pop() if len(close) == 1 else ""


def _ending(name: str) -> tuple[tuple[str, ...], int]:
    """A name's stems without a measure such as "rate", and its sign against them.

    That is -1 after such as "relief", and 0 after "response", which may mean more or less.
    """
    measured = without_tail(name_key(name), _MEASURES)
    present = without_tail(measured, ABSENCE_KEYS)
    stems = (_ADJECTIVE.sub("", stem(word)) for word in present.split())
    sign = 1 if present == measured else -1
    return tuple(stems), sign * (RESPONSE not in name_key(name).split()[1:])
