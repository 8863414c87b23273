"""Clauses with an embedding for each word: what every encoder gives and the model takes.

Nothing here depends on the keywords, so the encoders cache it and an edit of a lens is cheap.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy import sparse
from scipy.special import ndtr

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import Words, split_words

SPELLING_MAP = Path(__file__).with_name("spelling-map.safetensors")
# Function words that change what the next word says.
MODIFIERS = frozenset({"no", "not", "too", "very"})


class Records(NamedTuple):
    """Titles and texts, with their words."""

    titles: Sequence[str]
    texts: Sequence[str]
    words: Words

    @classmethod
    def of(cls, titles: Sequence[str], texts: Sequence[str]) -> "Records":
        return cls(titles, texts, split_words(titles, texts))

    @classmethod
    def of_phrases(cls, phrases: Sequence[str]) -> "Records":
        return cls.of([""] * len(phrases), phrases)

    def clause_texts(self, clauses: "Clauses", chosen: Indices) -> list[str]:
        """The text of the chosen clauses, without a final full stop."""
        columns = clauses.rows, clauses.in_title, clauses.starts, clauses.ends
        return [
            (self.titles if in_title else self.texts)[row][start:end].rstrip(" .")
            for row, in_title, start, end in np.transpose([one[chosen] for one in columns]).tolist()
        ]


@dataclass(frozen=True)
class WordVectors:
    """A vector for each word. Words may share a row of the table, so its work is done once."""

    table: Floats  # (distinct vectors, width)
    ids: Indices  # (words,): each word's row in the table

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, words: Indices | slice) -> Floats:
        return self.table[self.ids[words]]

    def __matmul__(self, matrix: Floats) -> Floats:
        return np.asarray((self.table @ matrix).take(self.ids, axis=0))

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def sum_by(self, groups: Indices, size: int, weights: Any = 1.0) -> Floats:
        """The weighted sum of the words in each group, shape (size, width)."""
        entries = np.broadcast_to(np.asarray(weights, dtype=np.float32), groups.shape)
        used = np.flatnonzero(entries != 0)
        members = sparse.coo_array(
            (entries[used], (groups[used], self.ids[used])), (size, len(self.table))
        )
        return np.asarray(members @ self.table)

    def weighted_sums(self, weights: NDArray[Any]) -> Floats:
        """One sum of all the words for each column of `weights`."""
        return np.asarray(sum_by(self.ids, weights, len(self.table)).T @ self.table)


class PolarityScores(NamedTuple):
    """The output of a polarity network."""

    valence: Floats  # (clauses,): the log-odds of positive against negative
    opinionated: Floats  # (clauses,): the log-odds of either against neutral
    attention: Floats  # (words,): adds up to 1 in each clause
    readings: Floats | None = None  # (words, width): what `judge` needs to know of each word


@dataclass(frozen=True)
class Clauses:
    """Clauses in reading order, and the words in them."""

    rows: Indices  # (clauses,), as are the next four
    in_title: Mask
    starts: Indices
    ends: Indices
    continues: Mask  # whether it shares a sentence with the clause before
    words: Indices  # (words,), as are the next three: positions among all the records' words
    clause_ids: Indices
    term_ids: Indices
    states: WordVectors  # from the transformer
    terms: list[str]  # the distinct words, in lower case
    spellings: Floats  # (terms, width): from `spelling_vectors`
    contextual: bool  # whether a word's state depends on its clause
    polarity: PolarityScores | None = None  # only the default model has polarity networks

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def is_content(self) -> Mask:
        """Whether each word is a content word."""
        return np.array(list(map(is_content_word, self.terms)), dtype=bool)[self.term_ids]

    def is_among(self, terms: frozenset[str]) -> Mask:
        """Whether each word is one of these terms."""
        return np.array([term in terms for term in self.terms], dtype=bool)[self.term_ids]

    def pooled(self, vectors: WordVectors, weights: Any = 1.0) -> Floats:
        """The weighted sum of each clause's word vectors, at unit length."""
        return normalize_in_place(vectors.sum_by(self.clause_ids, len(self), weights))


class ClauseEncoder(Protocol):
    """Splits records into clauses and embeds their words."""

    def encode(self, records: Records, *, with_polarity: bool) -> Iterator[Clauses]:
        """Encode in batches, so that memory does not grow with the length of the texts."""

    def encode_sample(
        self, records: Records, on_progress: Callable[[int], None], *, with_polarity: bool
    ) -> Clauses:
        """Encode the sample for fitting in one batch, and report how many records are done."""

    def encode_phrases(self, phrases: Sequence[str], *, with_polarity: bool = False) -> Clauses:
        """Encode each phrase as one clause."""


def pretrained(model: str | None) -> Pretrained:
    return MINILM if model is None else Pretrained(model)


def spelling_vectors(model: str | None, terms: list[str], width: int) -> Floats:
    """Embed terms from the model's word-piece table alone, shape (terms, width)."""
    table = load_piece_table(pretrained(model))
    if not terms:
        return np.zeros((0, width), dtype=np.float32)
    rows = table.embed(terms)[0]
    if model is None:
        # Multiply row by row. One product would round differently for another number of rows,
        # and then a cached vector would depend on the words that were embedded with it.
        return np.asarray((rows[:, None] @ _spelling_map())[:, 0])
    # ALBERT's and ELECTRA's tables are narrower than their states.
    return np.pad(rows, ((0, 0), (0, max(width - table.width, 0))))[:, :width]


@cache
def _spelling_map() -> Floats:
    """A matrix that brings a row of MiniLM's table nearer its meaning: "soup" near "food"."""
    return np.asarray(load_file(SPELLING_MAP)["map"], dtype=np.float32)


def words_at(words: Words, fields: Indices, offsets: Indices) -> Indices:
    """The word at each offset, or -1. Record i has its title in field 2i and its text in 2i + 1."""
    near = slice(words.bounds[fields[0] // 2], words.bounds[fields[-1] // 2 + 1])
    bases = (2 * words.rows[near] + ~words.in_title[near]) << 32
    found = enclosing(
        bases + words.starts[near], bases + words.ends[near], (fields << 32) + offsets
    )
    return np.where(found >= 0, near.start + found, -1)


def enclosing(starts: Indices, ends: Indices, positions: Indices) -> Indices:
    """Which of the ordered ranges contains each position, or -1."""
    begun = np.searchsorted(starts, positions, side="right")
    ended = np.searchsorted(ends, positions, side="right")
    return np.where(begun > ended, ended, -1)


def sum_by(groups: Indices, values: NDArray[Any], size: int, weights: Any = 1.0) -> Floats:
    """The weighted sum of the rows of `values` in each group, shape (size, ...)."""
    entries = np.broadcast_to(np.asarray(weights, dtype=np.float32), groups.shape)
    members = sparse.csr_array((entries, (groups, np.arange(len(groups)))), (size, len(groups)))
    return np.asarray(members @ values.astype(np.float32, copy=False))


def mean_by(groups: Indices, values: NDArray[Any], size: int) -> Floats:
    """The mean of each group. A group without members gets zeros."""
    return sum_by(groups, values, size, 1 / np.bincount(groups, minlength=size)[groups])


def max_by(groups: Indices, values: Floats, size: int, floor: float = 0.0) -> Floats:
    """The maximum of each group, or `floor` if that is more. `groups` must be sorted."""
    maxima = np.full((size, *values.shape[1:]), floor, dtype=np.float32)
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    if len(firsts):
        maxima[groups[firsts]] = np.maximum(np.maximum.reduceat(values, firsts), floor)
    return maxima


def normalize_in_place(vectors: Floats) -> Floats:
    """Scale each row to length 1, without the copy that `unit_rows` makes."""
    vectors /= np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]
    return vectors


def sigmoid(scores: NDArray[Any]) -> Floats:
    """By NumPy's vectorised tanh, which is as fast as SciPy's `expit` or faster."""
    return np.asarray(0.5 + 0.5 * np.tanh(scores / 2), dtype=np.float32)


def gelu(values: Floats) -> Floats:
    return np.asarray(values * ndtr(values), dtype=np.float32)


def softmax(scores: NDArray[Any]) -> Floats:
    """Over the last axis, which is short. Transposing makes it several times as fast as SciPy's."""
    raised = np.array(scores.T, order="C")
    raised -= raised.max(axis=0)
    np.exp(raised, out=raised)
    return np.asarray((raised / raised.sum(axis=0)).T, dtype=np.float32)
