"""The gated CNN's inputs as PyTorch's tensors, for training and for a GPU."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from aspectlens._util.arrays import Indices
from aspectlens.models.pieces import PieceTable
from aspectlens.models.word_features import WordFeatures, spelling_buckets
from aspectlens.text.words import Words


class Forms(NamedTuple):
    """The features of distinct word forms (spellings), which do not depend on context."""

    piece_means: Tensor  # (forms, table width)
    last_pieces: Tensor  # (forms, table width)
    spellings: Tensor  # (forms, 6): hashed shape, prefixes and suffixes

    @classmethod
    def of(cls, forms: Sequence[str], table: PieceTable) -> "Forms":
        return cls(*map(torch.from_numpy, (*table.embed(forms), spelling_buckets(forms))))

    def take(self, ids: Tensor) -> "Forms":
        return Forms(*(tensor[ids] for tensor in self))

    def to(self, device: torch.device) -> "Forms":
        return Forms(*(tensor.to(device) for tensor in self))


class Batch(NamedTuple):
    """The words of whole records, end to end. The first axis of each tensor is the word."""

    form_ids: Tensor
    context: Tensor  # (words, CONTEXT_FEATURES): the punctuation on each side, and the position
    salience: Tensor  # how much the word may count in a vector, whatever its gate
    rows: Tensor  # the word's record, from 0
    repeats: Tensor  # the same number for every use of one term in one record

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


class Features(WordFeatures):
    """The inputs for a set of records, computed once and cut into batches on demand."""

    def __init__(self, words: Words, table: PieceTable) -> None:
        super().__init__(words)
        self._table = table

    @cached_property
    def forms(self) -> Forms:
        return Forms.of(self.words.forms, self._table)

    def batch(self, rows: Indices) -> Batch:
        words, chosen = self.words, self.word_indices(rows)
        record_ids = np.repeat(np.arange(len(rows)), self.lengths[rows])
        context = [
            self.gaps.take(words.before[chosen], axis=0),
            self.gaps.take(words.after[chosen], axis=0),
            self.positions.take(chosen, axis=0),
        ]
        # The repeat numbers are shifted down, so that those of these records run on from 0.
        ends = self.repeat_bounds[rows + 1]
        shifts = ends - (ends - self.repeat_bounds[rows]).cumsum()
        arrays = (
            words.form_ids[chosen],
            np.concatenate(context, axis=1),
            self.salience[chosen],
            record_ids,
            self.repeats[chosen] - shifts[record_ids],
        )
        return Batch(*map(torch.from_numpy, arrays))
