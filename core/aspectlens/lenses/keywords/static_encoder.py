"""The default encoder, which embeds each distinct word once.

Static word embeddings tell what a clause is about as well as contextual ones do, at far less cost.
"""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

import numpy as np
from cachetools import LRUCache, cached

from aspectlens._util.arrays import Floats, Indices
from aspectlens.lenses.keywords.embeddings import (
    Clauses,
    PolarityScores,
    Records,
    WordVectors,
    enclosing,
    mean_by,
    spelling_vectors,
)
from aspectlens.lenses.keywords.polarity import quick_polarity, two_stage_polarity
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import MINILM
from aspectlens.text.clauses import Clause, split_clauses_at_connectives
from aspectlens.text.words import Words

_WIDTH = 384
_BATCH_CLAUSES = 20_000
_BATCH_PHRASES = 2_000
_LONGEST_PHRASE = 400  # characters: a script without spaces can make a word of a whole page
_WORDS_AHEAD = 20_000

_embeddings: LRUCache[str, Floats] = LRUCache(65_000)  # of 3 KB each
_embeddings_lock = threading.Lock()


@dataclass(frozen=True)
class StaticEncoder:
    """A `ClauseEncoder` that runs the transformer over a clause only if its polarity is unclear."""

    split: Callable[[str], Iterable[Clause]] = split_clauses_at_connectives

    def encode(self, records: Records, *, with_polarity: bool) -> Iterator[Clauses]:
        key = _digest(records), self.split
        spans = _clause_spans(*key, records)
        for first, last in pairwise([*self._batch_starts(spans), len(spans)]):
            clauses = _embed_clauses(records.words, spans[first:last])
            if with_polarity:
                score = partial(self._polarity, records, clauses)
                clauses = replace(clauses, polarity=_cached_polarity((self, key, first), score))
            yield clauses

    def encode_sample(
        self, records: Records, on_progress: Callable[[int], None], *, with_polarity: bool
    ) -> Clauses:
        key = _digest(records), self.split
        clauses = _embed_clauses(records.words, _clause_spans(*key, records))
        if with_polarity:
            score = partial(self._sample_polarity, records, clauses)
            clauses = replace(clauses, polarity=_cached_polarity((self, key, "sample"), score))
        on_progress(len(records.texts) // 2)
        return clauses

    def encode_phrases(self, phrases: Sequence[str], *, with_polarity: bool = False) -> Clauses:
        records = Records.of_phrases(phrases)
        spans = [(2 * row + 1, 0, len(phrase), 0) for row, phrase in enumerate(phrases)]
        clauses = _embed_clauses(records.words, np.array(spans))
        if with_polarity:
            return replace(clauses, polarity=self._polarity(records, clauses))
        return clauses

    def _batch_starts(self, spans: Indices) -> list[int]:
        return list(range(0, len(spans), _BATCH_CLAUSES))

    def _polarity(self, records: Records, clauses: Clauses) -> PolarityScores:
        return two_stage_polarity(records, clauses)

    def _sample_polarity(self, records: Records, clauses: Clauses) -> PolarityScores:
        return quick_polarity(clauses)


def _digest(records: Records) -> bytes:
    fields = [*records.titles, *records.texts]
    digest = hashlib.sha256(np.array([len(field) for field in fields]).tobytes())
    digest.update("".join(fields).encode(errors="surrogatepass"))
    return digest.digest()


@cached(
    LRUCache(64 * 2**20, getsizeof=lambda spans: spans.nbytes),
    key=lambda digest, split, records: (digest, split),
    lock=threading.Lock(),
)
def _clause_spans(
    digest: bytes, split: Callable[[str], Iterable[Clause]], records: Records
) -> Indices:
    """A row for each clause: its field (as in `embeddings.words_at`), start, end and sentence."""
    fields = chain.from_iterable(zip(records.titles, records.texts, strict=True))
    with ThreadPoolExecutor(1) as pool:  # new words are embedded while Python splits the clauses
        pool.submit(embed_phrases, records.words.terms[1][:_WORDS_AHEAD])
        spans = [
            (number, *clause)
            for number, field in enumerate(fields)
            if field
            for clause in _clauses_of(field, split)
        ]
    return np.array(spans, dtype=np.intp).reshape(-1, 4)


@cached(LRUCache(2**16, getsizeof=lambda clauses: 1 + len(clauses)), lock=threading.Lock())
def _clauses_of(text: str, split: Callable[[str], Iterable[Clause]]) -> tuple[Clause, ...]:
    """A text of the sample comes again in its shard, and much of a small study is in the sample."""
    return tuple(split(text))


def _embed_clauses(words: Words, spans: Indices) -> Clauses:
    fields, starts, ends, sentences = spans.T
    near = slice(words.bounds[fields[0] // 2], words.bounds[fields[-1] // 2 + 1])
    positions = ((2 * words.rows[near] + ~words.in_title[near]) << 32) + words.starts[near]
    clause_ids = enclosing((fields << 32) + starts, (fields << 32) + ends, positions)
    inside = np.flatnonzero(clause_ids >= 0)
    used, term_ids = np.unique(words.terms[0][near][inside], return_inverse=True)
    terms = [words.terms[1][at] for at in used.tolist()]
    states, spellings = embed_phrases(terms)
    return Clauses(
        rows=fields // 2,
        in_title=fields % 2 == 0,
        starts=starts,
        ends=ends,
        continues=np.diff((fields << 32) + sentences, prepend=-1) == 0,
        words=near.start + inside,
        clause_ids=clause_ids[inside],
        term_ids=term_ids,
        states=WordVectors(states, term_ids),
        terms=terms,
        spellings=spellings,
        contextual=False,
    )


def embed_phrases(phrases: Sequence[str]) -> tuple[Floats, Floats]:
    """Each phrase's mean state in MiniLM's last layer, and its spelling vector: (phrases, 384)."""
    keys = [phrase[:_LONGEST_PHRASE] for phrase in phrases]
    with _embeddings_lock:
        found = {key: _embeddings[key] for key in keys if key in _embeddings}
    new = [key for key in keys if key not in found]
    for first in range(0, len(new), _BATCH_PHRASES):
        batch = new[first : first + _BATCH_PHRASES]
        pieces = load_encoder(MINILM).encode_apart(batch)
        states = mean_by(pieces.passages, pieces.states, len(batch))
        pairs = zip(states, spelling_vectors(None, batch, _WIDTH), strict=True)
        fresh = dict(zip(batch, map(np.array, pairs), strict=True))
        found.update(fresh)
        with _embeddings_lock:
            _embeddings.update(fresh)
    both = np.array([found[key] for key in keys], dtype=np.float32).reshape(len(keys), 2, _WIDTH)
    return both[:, 0], both[:, 1]


def _size(scores: PolarityScores) -> int:
    return sum(one.nbytes for one in scores if one is not None)


@cached(
    LRUCache(64 * 2**20, getsizeof=_size),
    key=lambda key, score: key,
    lock=threading.Lock(),
)
def _cached_polarity(key: object, score: Callable[[], PolarityScores]) -> PolarityScores:
    return score()
