"""Say which phrases a neighbour has in common with the query, and which set it apart.

The score comes from vectors, which hold no words. The reasons are found afterwards, by comparing
the terms in the highlights that those vectors were pooled from.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from aspectlens.features import concepts
from aspectlens.features.characteristics import cells, reads_trials
from aspectlens.features.highlights import distinct_phrases
from aspectlens.features.neighbors.contrast import design_in, query_terms, studied_terms
from aspectlens.features.neighbors.terms import Term, highlighted_terms
from aspectlens.store.view import CorrectedView
from aspectlens.text.stop_words import content_words, stem

MOST_PHRASES = 3
SAME, WORDS, RELATED, FAMILY = "same term", "same words", "related terms", "same family"
_STRENGTH = {SAME: 1.0, WORDS: 1.0, RELATED: 0.7, FAMILY: 0.6}


class Match(NamedTuple):
    """A neighbour's phrase, and the query's phrase that it answers."""

    phrase: str
    query_phrase: str
    kind: str
    names: tuple[str, ...]  # of the terms that matched, as the neighbour has them
    query_name: str
    family: str

    @property
    def reason(self) -> str:
        return f"{self.kind}: {self.family if self.kind == FAMILY else ', '.join(self.names)}"

    @property
    def shared_words(self) -> set[str]:
        """The neighbour's matching words that the query's phrase has too, in any form."""
        asked = set(map(stem, content_words([self.query_phrase])))
        named = content_words(self.names) & content_words([self.phrase])
        return {word for word in named if stem(word) in asked}


class Reasons(NamedTuple):
    """Without any match, `phrases` are the neighbour's main ones in the aspect that is alike."""

    matches: list[Match]
    phrases: list[str]
    different: list[str]
    query_different: list[str]
    design: str


def reasons_for(
    view: CorrectedView,
    rows: Sequence[int],
    query: tuple[CorrectedView, int],
    alike: str,
    unlike: str | None,
) -> list[Reasons]:
    query_view, query_row = query
    asked = highlighted_terms(query_view, [query_row], alike)[query_row]
    terms = highlighted_terms(view, rows, alike)
    others: dict[int, list[Term]] = {}
    own: list[Term] = []
    designs = {}
    if unlike is not None and reads_trials(view.lens):
        others, own = studied_terms(view, rows, unlike), query_terms(*query, unlike)
        designs = {row: design_in(reading) for row, reading in cells(view, rows).items()}
    elif unlike is not None:
        others = highlighted_terms(view, rows, unlike)
        own = highlighted_terms(query_view, [query_row], unlike)[query_row]
    found = []
    for row in rows:
        matches = _matches(terms[row], asked, concepts.is_clinical(alike))
        phrases = [match.phrase for match in matches] or _main_phrases(view, row, alike, terms[row])
        other = others.get(row, [])
        apart = _apart(other, own), _apart(own, other)
        found.append(Reasons(matches, phrases, *apart, designs.get(row, "")))
    return found


def as_table(found: Sequence[Reasons], *, contrasted: bool) -> pd.DataFrame:
    """Several phrases in a cell are parted by " | ", since a phrase may hold a semicolon."""
    columns = {
        "matched": [one.phrases for one in found],
        "matched_in_query": [[match.query_phrase for match in one.matches] for one in found],
        "reason": [[match.reason for match in one.matches] for one in found],
    }
    if contrasted:
        columns["different"] = [one.different for one in found]
        columns["different_in_query"] = [one.query_different for one in found]
        columns["design"] = [[one.design] for one in found]
    joined = {name: list(map(" | ".join, cells)) for name, cells in columns.items()}
    return pd.DataFrame(joined, dtype="str")


class _Link(NamedTuple):
    strength: float
    kind: str
    term: Term
    asked: Term


def _matches(terms: list[Term], asked: list[Term], is_clinical: bool) -> list[Match]:
    """The pairs of phrases with the most in common. What both texts repeat counts for most."""
    pairs: dict[tuple[str, str], list[_Link]] = {}
    for term in terms:
        links = [
            _Link(_STRENGTH[kind] * _weight(term) * _weight(other), kind, term, other)
            for other in asked
            if (kind := _relation(term, other, is_clinical))
        ]
        if links:
            best = max(links, key=lambda link: (_STRENGTH[link.kind], link.strength))
            pairs.setdefault((term.phrase, best.asked.phrase), []).append(best)
    matches: dict[str, Match] = {}
    answered: set[Term] = set()
    for links in sorted(pairs.values(), key=lambda links: -sum(link.strength for link in links)):
        # A text names its subject in many ways, and one of them is reason enough.
        if new := [link for link in links if link.asked not in answered]:
            _, kind, term, other = max(new, key=lambda link: link.strength)
            names = tuple(link.term.name for link in links if link.kind == kind)
            match = Match(term.phrase, other.phrase, kind, names, other.name, term.family)
            matches.setdefault(term.phrase, match)
            answered.update(link.asked for link in links)
    return list(matches.values())[:MOST_PHRASES]


def _weight(term: Term) -> float:
    """A condition or a drug, which has a family, says more than "adults" does."""
    return float(term.uses**0.5) * (2 if term.family else 1)


def _relation(term: Term, other: Term, is_clinical: bool) -> str:
    if term.is_same(other):
        return SAME if is_clinical else WORDS
    if term.family and term.family == other.family:
        return FAMILY
    return RELATED if is_clinical and term.overlaps(other) else ""


def _apart(terms: list[Term], others: list[Term]) -> list[str]:
    """The phrases that name what the other text does not, or else all."""
    new = [term for term in terms if not any(map(term.overlaps, others))]
    return _most_used(new or terms)


def _main_phrases(view: CorrectedView, row: int, aspect: str, terms: list[Term]) -> list[str]:
    if terms:
        return _most_used(terms)
    spans = view.passages("spans", [view.ids[row]])
    return distinct_phrases(spans.loc[spans["aspect"] == aspect, "text"])[:MOST_PHRASES]


def _most_used(terms: Iterable[Term]) -> list[str]:
    ranked = sorted(terms, key=lambda term: -term.uses)
    return distinct_phrases(term.phrase for term in ranked)[:MOST_PHRASES]
