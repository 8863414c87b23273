"""Hashed TF-IDF of word stems, which keeps the rare names that an encoder blurs."""

import zlib

import numpy as np
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Mask
from aspectlens._util.vectors import unit_rows
from aspectlens.text.stop_words import is_worth_listing
from aspectlens.text.words import Words

BUCKETS = 2**17
_WIDTH = 640
_BASE_COUNT = 0.5  # added to every word's gate, so that words outside the aspect count too
_STEM = 7  # characters


def fit_idf(words: Words) -> Floats:
    """Each bucket's inverse document frequency, or 0 if only one text has the bucket."""
    pairs = np.unique(_hashed(words)[0])
    texts = np.bincount(pairs % BUCKETS, minlength=BUCKETS)
    weights = np.log(len(words.bounds) / (texts + 1)) + 1
    return np.asarray(weights * (texts != 1), dtype=np.float32)


def hashed_tfidf(words: Words, gates: Floats, idf: Floats) -> Floats:
    """Unit vectors (records, aspects, d), in which a word counts more where its gate is high."""
    keys, content = _hashed(words)
    pairs, uses = np.unique(keys, return_inverse=True)
    rows, buckets = np.divmod(pairs, BUCKETS)
    counts = np.zeros((len(pairs), gates.shape[1]))
    np.add.at(counts, uses, np.maximum(gates, words.in_title[:, None])[content] + _BASE_COUNT)
    # With signs, words that share a dimension cancel out as often as they add up.
    signed = idf[buckets] * np.where(buckets // _WIDTH % 2, 1, -1)
    tfidf = np.zeros((len(words.bounds) - 1, _WIDTH, gates.shape[1]), dtype=np.float32)
    np.add.at(tfidf, (rows, buckets % _WIDTH), np.log1p(counts) * signed[:, None])
    return unit_rows(tfidf.swapaxes(1, 2))


def _hashed(words: Words) -> tuple[NDArray[np.int64], Mask]:
    """A key for each content word, from its record and its stem's bucket, and a mask of them."""
    term_ids, terms = words.terms
    stems = (term.removesuffix("s")[:_STEM].encode(errors="replace") for term in terms)
    buckets = np.array([zlib.crc32(stem) % BUCKETS for stem in stems], dtype=np.int64)
    content = np.array([is_worth_listing(term) for term in terms], dtype=bool)[term_ids]
    return words.rows[content] * BUCKETS + buckets[term_ids[content]], content
