"""The ways to embed a record's aspects. A stored lens goes on using the edition that it names.

A record's passages are its whole text, its title and then each sentence.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.sentences.roles import Sentence
from aspectlens.models.encoder import Encoder
from aspectlens.text.words import Words

_WHOLE, TITLE, FIRST_SENTENCE = range(3)


@dataclass(frozen=True)
class Edition:
    """How passages are encoded, and how a vector's parts are weighed."""

    # From each record's passages to its vectors (passages, d).
    encode: Callable[[Encoder, Sequence[Sequence[str]]], Iterator[Floats]]
    # The weights of the whole text and the title, where the aspect's own sentences have 1.
    whole_weight: float
    title_weight: float
    tfidf_weight: float  # the length of the TF-IDF part, where the embedding has length 1

    def embed(self, passages: Floats, passage_ids: Indices, gates: Floats) -> Floats:
        """One record's embeddings (aspects, d), from the passage and the gates of each word."""
        shares = (gates / np.bincount(passage_ids)[passage_ids, None]).astype(np.float32)
        whole, title = unit_rows(passages[[_WHOLE, TITLE]])
        context = self.whole_weight * whole + self.title_weight * (TITLE in passage_ids) * title
        return unit_rows(unit_rows(shares.T @ passages[passage_ids]) + context)


def find_passages(words: Words, positions: Indices, sentences: Sequence[Sentence]) -> Indices:
    """The passage of each of a record's words. A heading's words belong to the whole text."""
    offsets = np.ravel([(sentence.start, sentence.end) for sentence in sentences])
    edges = np.searchsorted(offsets, words.starts[positions], "right")
    in_text = np.where(edges % 2, FIRST_SENTENCE + edges // 2, _WHOLE)
    return np.where(words.in_title[positions], TITLE, in_text)


def _encode_together(encoder: Encoder, records: Sequence[Sequence[str]]) -> Iterator[Floats]:
    """Sums of piece states from one pass, in which "It is twice as fast" can find its subject."""
    joined = ([" ".join(passages[TITLE:])] for passages in records)
    for passages, pieces in zip(records, encoder.encode(joined), strict=True):
        states = pieces.states.astype(np.float32)
        ends = np.cumsum([len(passage) + 1 for passage in passages[TITLE:]])
        ordinary = np.flatnonzero(pieces.ends)  # not the special tokens
        members = sparse.csr_array(
            (
                np.ones(len(ordinary), np.float32),
                (ends.searchsorted(pieces.ends[ordinary]), ordinary),
            ),
            shape=(len(ends), len(states)),
        )
        yield np.vstack([states.sum(axis=0), members @ states])


def _encode_apart(encoder: Encoder, records: Sequence[Sequence[str]]) -> Iterator[Floats]:
    """Unit vectors from a pass over each passage, so that every word is read twice."""
    for pieces in encoder.encode(records):
        firsts = np.flatnonzero(np.diff(pieces.passages, prepend=-1))
        yield unit_rows(np.add.reduceat(pieces.states.astype(np.float32), firsts))


EDITIONS = {
    1: Edition(_encode_apart, whole_weight=1.5, title_weight=0.25, tfidf_weight=0.5),
    2: Edition(_encode_together, whole_weight=0.25, title_weight=0.25, tfidf_weight=0.7),
}
EDITION = max(EDITIONS)
