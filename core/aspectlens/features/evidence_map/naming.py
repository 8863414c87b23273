"""Turn the phrases of cells, findings and protocols into the concepts that the map counts."""

from collections.abc import Iterable
from typing import NamedTuple

from aspectlens.features.characteristics.phrases import OUTCOME
from aspectlens.features.concepts.spelling import key_of, name_key
from aspectlens.features.concepts.wording import class_of_drug
from aspectlens.features.evidence_map.counts import Concept
from aspectlens.features.evidence_map.families import RESPONSE
from aspectlens.features.phrase_groups import group_phrases, groups_of
from aspectlens.store.view import CorrectedView
from aspectlens.text.stop_words import FUNCTION_WORDS
from aspectlens.text.words import find_words

_ENDINGS = frozenset(
    map(key_of, ["cure", "eradication", "healed", "healing", "relief", "resolution"])
)


class Named(NamedTuple):
    """A phrase of a record. The kind of one that the user has typed is not doubted."""

    phrase: str
    row: int
    typed: bool = False


def concepts_of(
    view: CorrectedView, aspect: str, names: Iterable[Named]
) -> dict[Named, list[Concept]]:
    """What each phrase names. One that names no group has a concept all the same, without a group.

    That makes no row, but a protocol's terms can still find it by its words.
    """
    found: dict[Named, list[Concept]] = {name: [] for name in names}
    renamed = {edit["name"] for edit in groups_of(view, aspect).edits}
    for typed in (False, True):
        if own := [name for name in found if name.typed == typed]:
            phrases, rows = [name.phrase for name in own], [name.row for name in own]
            placed = group_phrases(view, aspect, phrases, rows, typed=typed)
            usual = _signs_of_groups(view, aspect, placed["group"].unique().tolist())
            alone = ~placed["phrase"].duplicated(keep=False)
            columns = placed[["phrase", "group", "family", "sign"]].assign(alone=alone)
            for at, group, family, sign, is_alone in columns.to_numpy().tolist():
                words, is_users = keys_of(phrases[at]), typed or group in renamed
                in_group = sign * usual.get(group, 1)
                # More "healing of ulcers" is fewer ulcers, and a "response" may go either way.
                more = words - keys_of(group)
                turn = (-1 if in_group > 0 and more & _ENDINGS else 1) * (RESPONSE not in more)
                known = is_users or class_of_drug(name_key(group)) is not None
                meaning = sign * turn, in_group * turn, words, known, is_users, is_alone
                found[own[at]].append(Concept(phrases[at], group, family, *meaning))
    return {
        name: (_measured(own, renamed) if aspect == OUTCOME else own)
        or [Concept(name.phrase, words=keys_of(name.phrase))]
        for name, own in found.items()
    }


def _measured(concepts: list[Concept], renamed: set[str]) -> list[Concept]:
    """In "bone density of the lumbar spine", the term without a family only says where."""
    if not any(one.family for one in concepts):
        return concepts
    return [
        one
        for one in concepts
        if one.family or one.group in renamed or keys_of(one.group) & _ENDINGS
    ]


def typed_concepts(view: CorrectedView, aspect: str, terms: list[str]) -> dict[str, list[Concept]]:
    found = concepts_of(view, aspect, (Named(term, 0, typed=True) for term in terms))
    return {name.phrase: own for name, own in found.items()}


def _signs_of_groups(view: CorrectedView, aspect: str, groups: list[str]) -> dict[str, int]:
    """How each group's own name stands to its family."""
    placed = group_phrases(view, aspect, groups, typed=True)
    return {groups[at]: sign for at, sign in placed[["phrase", "sign"]].to_numpy().tolist()}


def keys_of(phrase: str) -> frozenset[str]:
    return frozenset(
        key_of(word) for word in find_words(phrase) if word.lower() not in FUNCTION_WORDS
    )
