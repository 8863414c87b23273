"""How close each word is to each group of keywords."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aspectlens.lenses.keywords.arrays import Floats, Indices, max_by, mean_by, sum_by
from aspectlens.lenses.keywords.passages import Clauses
from aspectlens.lenses.reading import unit_rows

_NEAREST_WEIGHT = 0.7  # of the nearest keyword, beside the topic: aspects have several sides
_EXPANSION_COSINE = 0.3
_EXPANSION_MARGIN = 0.1
_VARIED_TERMS = 150  # so many distinct words weigh in full even if each is used once


@dataclass(frozen=True)
class Space:
    """A word's state blended with its context-free vector, each less the corpus's mean."""

    mean_state: Floats
    mean_spelling: Floats

    @classmethod
    def around(cls, sample: Clauses, background: Clauses) -> Self:
        """A sample of a few repeated words weighs little: its mean would cancel just those."""
        variety = len(np.unique(sample.term_ids[sample.content])) ** 2 / _VARIED_TERMS
        weights = min(int(sample.content.sum()), variety), int(background.content.sum())
        states, spellings = [], []
        for one, weight in zip((sample, background), weights, strict=True):
            share = weight / sum(weights) / max(int(one.content.sum()), 1)
            shares = one.content * np.float32(share)
            states.append(shares @ one.states)
            spellings.append(sum_by(one.term_ids, shares, len(one.terms)) @ one.spellings)
        return cls(np.sum(states, axis=0), np.sum(spellings, axis=0))

    def vectors(self, clauses: Clauses) -> Floats:
        """Unit rows, shape (words, width)."""
        spellings = unit_rows(clauses.spellings - self.mean_spelling)
        vectors = np.empty_like(clauses.states)
        for first in range(0, len(vectors), 4096):  # in blocks, to spare memory
            block = slice(first, first + 4096)
            states = unit_rows(clauses.states[block] - self.mean_state)
            vectors[block] = unit_rows(states + spellings[clauses.term_ids[block]])
        return vectors


@dataclass(frozen=True)
class Seeds:
    keywords: Floats  # (keywords, width), group by group
    groups: Indices  # (keywords,)
    topics: Floats  # (groups, width)

    @classmethod
    def learn(
        cls, space: Space, groups: Sequence[Clauses], sample: Clauses, vectors: Floats
    ) -> Self:
        """Each keyword's vector moves toward its uses in the sample, each topic toward its kin."""
        keywords = [_keyword_vectors(space, group, sample, vectors) for group in groups]
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        joined = np.concatenate([vectors[:0], *keywords])
        seeds = cls(joined, owners, unit_rows(mean_by(owners, joined, len(groups))))
        return seeds._expanded(sample, vectors) if groups else seeds

    def closeness(self, vectors: Floats) -> Floats:
        """On the scale of a cosine, shape (words, groups)."""
        nearest = max_by(self.groups, self.keywords @ vectors.T, len(self.topics), empty=-1).T
        blend = _NEAREST_WEIGHT * nearest + (1 - _NEAREST_WEIGHT) * vectors @ self.topics.T
        return np.asarray(blend, dtype=np.float32)

    def _expanded(self, sample: Clauses, vectors: Floats) -> Self:
        cosines = np.pad(vectors @ self.topics.T, ((0, 0), (0, 1)))
        runner_up = np.sort(cosines, axis=1)[:, [-2]]
        kin = (cosines > np.maximum(_EXPANSION_COSINE, runner_up + _EXPANSION_MARGIN))[:, :-1]
        # A frequent word counts for more, but not in proportion.
        weights = sample.content / np.sqrt(np.bincount(sample.term_ids)[sample.term_ids])
        found = (kin * weights[:, None]).astype(np.float32).T @ vectors
        return replace(self, topics=unit_rows(self.topics + unit_rows(found)))


def _keyword_vectors(space: Space, keywords: Clauses, sample: Clauses, vectors: Floats) -> Floats:
    weights = 0.2 + keywords.content
    alone = unit_rows(sum_by(keywords.owners, space.vectors(keywords), len(keywords), weights))
    term_ids = {term: number for number, term in enumerate(sample.terms)}
    for number in range(len(keywords)):
        terms = [keywords.terms[at] for at in keywords.term_ids[keywords.owners == number]]
        starts = np.arange(len(vectors) - len(terms) + 1 if terms else 0)
        for offset, term in enumerate(terms):
            starts = starts[sample.term_ids[starts + offset] == term_ids.get(term, -1)]
        uses = vectors[starts[:, None] + np.arange(len(terms))].sum(axis=1)
        alone[number] += unit_rows(uses).sum(axis=0) / (len(starts) + 2)
    return unit_rows(alone)
