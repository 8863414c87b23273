"""Every sentence that could be quoted, with sparse counts and static vectors of its words.

Time and memory grow linearly with the number of words, here and in all that uses the index.
"""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from aspectlens._util.arrays import Mask, Rows
from aspectlens._util.vectors import Vectors, unit_rows
from aspectlens.lenses.annotations import Annotations
from aspectlens.text.sentences import split_sentences
from aspectlens.text.stop_words import is_content_word, stem
from aspectlens.text.words import Words, split_words

Weights = NDArray[np.float64]

_SPELLINGS_SEEN = 200
_WORDS_AT_ONCE = 1_000_000  # This bounds the size of temporary 64-bit arrays.
_BYTES_IN_A_WORD = 12  # This gives a length in words to scripts without spaces.
_VECTOR_WIDTH = 384
_LAST_LATIN = "\u0250"


class SentenceIndex:
    """The sentences of each record's text, or of its title if it has no text.

    A term is a word's stem. The features are the terms, followed by their bigrams.
    """

    def __init__(self, table: pd.DataFrame, annotations: Annotations | None = None) -> None:
        """Given the records' annotations, it need not split the texts into words again."""
        self.ids = table["id"].to_numpy(dtype=object)
        self.in_title: Mask = (table["text"].str.strip() == "").to_numpy(dtype=bool)
        self.sources: list[str] = table["text"].where(~self.in_title, table["title"]).tolist()
        words: Words | Annotations
        spelling_ids: NDArray[Any]
        if annotations is None:
            words = split_words(table["title"].tolist(), table["text"].tolist())
            spelling_ids, spellings = words.terms
        else:
            words, spelling_ids, spellings = annotations, annotations.term_ids, annotations.terms
        rows = np.repeat(np.arange(len(table), dtype=np.int32), np.diff(words.bounds))
        quotable = words.in_title == self.in_title[rows]
        self._word_starts, self._word_ends = words.starts[quotable], words.ends[quotable]
        self._split(rows[quotable])
        del rows
        self._find_terms(spelling_ids[quotable], spellings)
        self._count_features()

    def _split(self, word_rows: NDArray[Any]) -> None:
        texts = enumerate(self.sources)
        places = ((row, *edges) for row, text in texts for edges in split_sentences(text))
        rows, starts, ends = np.fromiter(places, dtype=(np.intp, 3)).T
        sentence_ids = np.zeros(len(word_rows), dtype=np.int32)
        for first in range(0, len(sentence_ids), _WORDS_AT_ONCE):
            own = slice(first, first + _WORDS_AT_ONCE)
            sentence_ids[own] = _locate(rows, starts, word_rows[own], self._word_starts[own])
        opens = np.diff(sentence_ids, prepend=np.int32(-1)) > 0
        used = sentence_ids[opens]
        self.sentence_ids = opens.cumsum(dtype=np.int32) - 1  # each word's sentence
        self.rows: Rows = rows[used]
        self.starts: Rows = starts[used]
        self.ends: Rows = ends[used]
        self.lengths: Rows = np.array([_length(self.quote(at)) for at in range(len(self))], int)

    def _find_terms(self, spelling_ids: Rows, spellings: list[str]) -> None:
        self._spelling_ids, self._spellings = spelling_ids, spellings
        commonest_first = np.argsort(
            -np.bincount(spelling_ids, minlength=len(spellings)), kind="stable"
        )
        self.term_index: dict[str, int] = {}
        self.terms: list[str] = []  # each by its commonest spelling
        term_of_spelling = np.zeros(len(spellings), dtype=np.int32)
        for at in commonest_first.tolist():
            spelling = spellings[at]
            key = stem(spelling) if is_content_word(spelling) else f" {spelling}"
            term_of_spelling[at] = self.term_index.setdefault(key, len(self.terms))
            if term_of_spelling[at] == len(self.terms):
                self.terms.append(spelling)
        self.term_ids = term_of_spelling[spelling_ids]  # each word's term
        self.is_content: Mask = np.array(list(map(is_content_word, self.terms)), dtype=bool)

    def _count_features(self) -> None:
        terms = max(len(self.terms), 1)
        inside = self.sentence_ids[1:] == self.sentence_ids[:-1]
        numbered = self.term_ids[:-1][inside] * np.int64(terms)
        numbered += self.term_ids[1:][inside]
        bigram_ids, bigrams = pd.factorize(numbered, size_hint=_WORDS_AT_ONCE)
        del numbered
        self.bigrams: Rows = np.column_stack(np.divmod(bigrams, terms))  # (bigrams, 2)
        bigram_ids = bigram_ids.astype(np.int32)
        parts = [
            self._per_sentence(self.sentence_ids, self.term_ids, len(self.terms)),
            self._per_sentence(self.sentence_ids[1:][inside], bigram_ids, len(bigrams)),
        ]
        self.counts = scipy.sparse.hstack(parts, format="csr")

    def _per_sentence(self, sentence_ids: NDArray[Any], features: NDArray[Any], width: int) -> Any:
        """Count the features of each sentence. The sentence ids must be sorted."""
        edges = sentence_ids.searchsorted(np.arange(len(self) + 1, dtype=np.int32)).astype(np.int32)
        ones = np.ones(len(features), dtype=np.float32)
        counts = scipy.sparse.csr_array((ones, features.copy(), edges), (len(self), width))
        counts.sum_duplicates()
        return counts

    def __len__(self) -> int:
        return len(self.rows)

    def quote(self, sentence: int) -> str:
        return self._passage(sentence, self.starts[sentence], self.ends[sentence])

    def _passage(self, sentence: int, start: int, end: int) -> str:
        return self.sources[int(self.rows[sentence])][start:end]

    def places(self, sentences: Rows) -> pd.DataFrame:
        """A row per sentence: id, field, start, end, text."""
        rows = self.rows[sentences]
        table = {
            "id": self.ids[rows],
            "field": np.where(self.in_title[rows], "title", "text"),
            "start": self.starts[sentences],
            "end": self.ends[sentences],
            "text": [self.quote(at) for at in sentences],
        }
        return pd.DataFrame(table).astype(dict.fromkeys(["id", "field", "text"], "str"))

    def locate(self, passages: pd.DataFrame) -> pd.DataFrame:
        """The annotated passages in quotable fields, each with the `sentence` where it ends."""
        quotable: Mask = passages["in_title"].to_numpy() == self.in_title[passages["row"]]
        own = passages[quotable]
        last = own["end"].to_numpy() - 1
        return own.assign(sentence=_locate(self.rows, self.starts, own["row"].to_numpy(), last))

    def spelling(self, terms: list[int]) -> str:
        """The commonest way in which the texts write this sequence of terms."""
        starts = np.flatnonzero(self.term_ids[: len(self.term_ids) - len(terms) + 1] == terms[0])
        runs = starts[:, None] + np.arange(len(terms))
        runs = runs[(self.term_ids[runs] == terms).all(axis=1)][:_SPELLINGS_SEEN]
        firsts, lasts = runs[:, 0], runs[:, -1]
        places = self.sentence_ids[firsts], self._word_starts[firsts], self._word_ends[lasts]
        spelt = Counter(map(str.lower, map(self._passage, *places)))
        return spelt.most_common(1)[0][0]

    def words_among(self, spellings: Collection[str]) -> Mask:
        among = np.array([spelling in spellings for spelling in self._spellings], dtype=bool)
        return np.asarray(among[self._spelling_ids])

    def sums(self, per_word: Mask) -> Weights:
        """The number of marked words in each sentence."""
        return np.bincount(self.sentence_ids[per_word], minlength=len(self)).astype(np.float64)

    def features_with(self, terms: Mask) -> Mask:
        return np.concatenate([terms, terms[self.bigrams].any(axis=1)])

    def per_text(self, sentences: Rows, weights: Weights) -> Any:
        """These sentences' features, weighted and summed: sparse, shape (records, features)."""
        places = self.rows[sentences].astype(np.int32), np.arange(len(sentences), dtype=np.int32)
        members = scipy.sparse.csr_array((weights, places), shape=(len(self.ids), len(sentences)))
        return members @ self.counts[sentences]

    @cached_property
    def content(self) -> Any:
        """Which content terms each sentence has: sparse, shape (sentences, terms)."""
        found = self.counts[:, : len(self.terms)].sign().multiply(self.is_content).tocsr()
        found.eliminate_zeros()
        return found

    @cached_property
    def vectors(self) -> Vectors:
        """The terms' vectors, shape (terms, width). This loads the word-piece table."""
        return word_vectors(self.terms)


def word_vectors(words: Sequence[str]) -> Vectors:
    """Unit rows, shape (words, width), from MiniLM's word-piece table. No transformer is run."""
    from aspectlens.lenses.keywords.embeddings import spelling_vectors  # Slow to import.

    vectors = spelling_vectors(None, list(words), _VECTOR_WIDTH)
    # The table spells other scripts letter by letter, which makes all their words look alike.
    for row, word in enumerate(words):
        if word > _LAST_LATIN:
            rng = np.random.default_rng(zlib.crc32(word.encode()))
            vectors[row] = rng.normal(size=_VECTOR_WIDTH)
    return unit_rows(vectors)


def _length(quote: str) -> int:
    return max(len(quote.split()), len(quote.encode(errors="replace")) // _BYTES_IN_A_WORD)


def _locate(rows: Rows, starts: Rows, at_rows: NDArray[Any], offsets: NDArray[Any]) -> Rows:
    """The last of the sorted passages that starts at or before each place."""
    places = (at_rows.astype(np.int64) << 32) + offsets
    after = np.searchsorted((rows.astype(np.int64) << 32) + starts, places, side="right")
    return np.asarray(after - 1)
