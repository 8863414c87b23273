"""Read clauses from their words' static vectors with a small network, for a transformer is slow.

This is the network's forward pass in NumPy, so that finding themes needs no PyTorch.
`recipes.themes.network` has the same in PyTorch, for training.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aspectlens._util.arrays import Floats, Indices, ranges
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import gelu, spelling_vectors, sum_by
from aspectlens.text.words import split_words

INPUTS = 384
WIDTH = 256  # of the vector for a clause's meaning


class Batch(NamedTuple):
    """Clauses as their words, end to end."""

    table: Floats  # a row for each term
    term_ids: Indices  # (words,), as is the next
    clause_ids: Indices
    size: int


class Spelled(NamedTuple):
    """Any number of clauses, from which batches are taken."""

    table: Floats
    term_ids: Indices
    bounds: Indices

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        words = split_words([""] * len(texts), texts)
        term_ids, terms = words.terms
        return cls(unit_rows(spelling_vectors(None, terms, INPUTS)), term_ids, words.bounds)

    def batch(self, clauses: Indices) -> Batch:
        lengths = self.bounds[clauses + 1] - self.bounds[clauses]
        own = self.term_ids[ranges(self.bounds[clauses], lengths)]
        used, term_ids = np.unique(own, return_inverse=True)
        clause_ids = np.repeat(np.arange(len(clauses)), lengths)
        return Batch(self.table[used], term_ids, clause_ids, len(clauses))


@dataclass(frozen=True)
class TrainedReader:
    """Estimates the transformer's vector for a clause, and gives a logit for each known point."""

    weights: Mapping[str, Floats]  # under PyTorch's names

    def embed(self, spelled: Spelled) -> Spelled:
        """With the first layers applied to each term, which `read` then need not repeat."""
        hidden = gelu(self._linear("embed.1", spelled.table * np.float32(INPUTS**0.5)))
        direct = spelled.table @ self.weights["direct.weight"].T
        return spelled._replace(table=np.hstack([direct, self._linear("embed.3", hidden)]))

    def read(self, batch: Batch) -> tuple[Floats, Floats]:
        """The meanings and the logits of a batch from `embed`."""
        table, term_ids, clause_ids, size = batch
        direct, words = np.split(table[term_ids], [WIDTH], axis=1)
        joins = (np.diff(clause_ids, prepend=-1) == 0)[:, None]
        beside = np.roll(words, 1, axis=0) * joins, np.roll(words * joins, -1, axis=0)
        states = np.maximum(self._linear("window", np.hstack([words, *beside])), 0)
        weights = np.exp(self._linear("attend", states).clip(-8, 8))

        plain = unit_rows(sum_by(clause_ids, direct, size, weights[:, 0]))
        attended = sum_by(clause_ids, states, size, weights[:, 0])
        attended /= sum_by(clause_ids, weights, size) + 1e-6
        totals = np.log1p(sum_by(clause_ids, states, size))
        mixed = gelu(self._linear("mix.1", np.hstack([4 * plain, attended, totals])))
        return 0.5 * plain + 0.1 * self._linear("meaning", mixed), self._linear("points.1", mixed)

    def _linear(self, name: str, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"])
