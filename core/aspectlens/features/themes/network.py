"""A small network that reads a clause from its words' static vectors, for a transformer is slow."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Indices, ranges
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import spelling_vectors
from aspectlens.text.words import split_words

INPUTS = 384
WIDTH = 256  # of the vector for a clause's meaning
_HIDDEN = 128
_DROPOUT = 0.15


class Batch(NamedTuple):
    """Clauses as their words, end to end."""

    table: Tensor  # (terms, INPUTS)
    term_ids: Tensor  # (words,), as is the next
    clause_ids: Tensor
    size: int


class Spelled(NamedTuple):
    """Any number of clauses, from which batches are taken."""

    table: Tensor
    term_ids: Indices
    bounds: Indices

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        words = split_words([""] * len(texts), texts)
        term_ids, terms = words.terms
        table = unit_rows(spelling_vectors(None, terms, INPUTS))
        return cls(torch.from_numpy(table), term_ids, words.bounds)

    def batch(self, clauses: Indices) -> Batch:
        lengths = self.bounds[clauses + 1] - self.bounds[clauses]
        own = self.term_ids[ranges(self.bounds[clauses], lengths)]
        used, term_ids = np.unique(own, return_inverse=True)
        clause_ids = np.repeat(np.arange(len(clauses)), lengths)
        table = self.table[torch.from_numpy(used)]
        return Batch(table, torch.from_numpy(term_ids), torch.from_numpy(clause_ids), len(clauses))


class QuickReader(nn.Module):
    """Gives each clause an estimate of the transformer's vector, and a logit for each known point.

    A weighted mean of the words' own vectors is part of the estimate, which carries it to fields
    that it was not trained on.
    """

    def __init__(self, points: int) -> None:
        super().__init__()
        self.direct = nn.Linear(INPUTS, WIDTH, bias=False)
        self.embed = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(INPUTS, 2 * _HIDDEN),
            nn.GELU(),
            nn.Linear(2 * _HIDDEN, _HIDDEN),
        )
        self.window = nn.Linear(3 * _HIDDEN, 2 * _HIDDEN)
        self.attend = nn.Linear(2 * _HIDDEN, 1)
        pooled = WIDTH + 4 * _HIDDEN
        self.mix = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(pooled, 3 * _HIDDEN), nn.GELU())
        self.meaning = nn.Linear(3 * _HIDDEN, WIDTH)
        self.points = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(3 * _HIDDEN, points))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        table, term_ids, clause_ids, size = batch
        words = functional.embedding(term_ids, self.embed(table * INPUTS**0.5))
        joins = (clause_ids == clause_ids.roll(1))[:, None]
        joins[:1] = False
        beside = words.roll(1, 0) * joins, (words * joins).roll(-1, 0)
        states = functional.relu(self.window(torch.cat([words, *beside], dim=1)))
        weights = self.attend(states).clamp(-8, 8).exp()

        def summed(values: Tensor) -> Tensor:
            return values.new_zeros(size, values.shape[1]).index_add(0, clause_ids, values)

        direct = functional.embedding(term_ids, self.direct(table))
        plain = functional.normalize(summed(weights * direct), dim=1)
        attended = summed(weights * states) / (summed(weights) + 1e-6)
        # Unlike a mean, this tells a long clause from a short one.
        totals = summed(states).log1p()
        mixed = self.mix(torch.cat([4 * plain, attended, totals], dim=1))
        return 0.5 * plain + 0.1 * self.meaning(mixed), self.points(mixed)
