"""The gated CNN's inputs for each word: its spelling, punctuation and position."""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Floats, Indices, Mask, ranges
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import Words

SPELLING_BUCKETS = 8192
PUNCTUATION = ".,;:()[]-/%=<>+'\"?±"
_GAP_FEATURES = len(PUNCTUATION) + 3
POSITION_FEATURES = 8
CONTEXT_FEATURES = 2 * _GAP_FEATURES + POSITION_FEATURES
_LONGEST_LEAD = 60  # words


class WordFeatures:
    """The inputs for a set of records. Arrays without a note have a row for each word."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.lengths = np.diff(words.bounds)  # for each record
        # A row for each distinct gap between words.
        self.gaps = np.array([_punctuation(gap) for gap in words.gaps], dtype=np.float32)
        term_ids, terms = words.terms
        # Every use of one term in one record has the same number. They are numbered in order of
        # first use, so each record has a range of numbers to itself.
        self.repeats: Indices = pd.factorize(words.rows * len(terms) + term_ids)[0]
        so_far = np.concatenate([[0], np.maximum.accumulate(self.repeats) + 1])
        self.repeat_bounds, first_use = so_far[words.bounds], np.diff(so_far) > 0
        lead = _lead(words)
        named_in_lead = np.bincount(self.repeats, weights=lead)[self.repeats] > 0
        self.positions = _position_features(words, self.repeats, first_use, lead, named_in_lead)
        content = np.array([is_content_word(term) for term in terms], dtype=bool)[term_ids]
        # How much the word may count in a vector, whatever its gate.
        self.salience = (np.where(content, 1, 0.02) * (1 + named_in_lead)).astype(np.float32)

    def word_indices(self, rows: Indices) -> Indices:
        """The positions in `words` of these records' words."""
        return ranges(self.words.bounds[rows], self.lengths[rows])


def spelling_buckets(forms: Sequence[str]) -> Indices:
    """The hashed shape, prefixes and suffixes of each form, shape (forms, 6)."""
    hashes = [zlib.crc32(part.encode()) for form in forms for part in _spelling(form)]
    return np.array(hashes, dtype=np.int64).reshape(-1, 6) % SPELLING_BUCKETS


def _spelling(form: str) -> tuple[str, ...]:
    lower = "0" * len(form) if form.isdigit() else form.lower()
    case = "01"[form.isupper()] + "01"[form.istitle()] + "01"[form.islower()]
    kind = "01"[form.isalpha()] + "01"[form.isdigit()]
    return (
        f"{case}{kind}{min(len(form) // 2, 6)}",
        f"<{lower[:3]}",
        f"<{lower[:5]}",
        f"{lower[-2:]}>",
        f"{lower[-3:]}>",
        f"{lower[-4:]}>",
    )


def _punctuation(gap: str) -> list[bool]:
    # Line breaks count as spaces: exports wrap and join lines unpredictably.
    marks = "".join(gap.split())
    return [
        *(mark in marks for mark in PUNCTUATION),
        bool(marks.strip(PUNCTUATION)),
        not marks,
        marks != gap,
    ]


def _position_features(
    words: Words, repeats: Indices, first_use: Mask, lead: Mask, named_in_lead: Mask
) -> Floats:
    """Where a word stands, and how often its record uses it. A trial repeats its subject."""
    lengths = np.diff(words.bounds)
    position = (np.arange(len(words)) - words.bounds[:-1].repeat(lengths)).astype(np.float32)
    length = lengths.astype(np.float32).repeat(lengths)
    share = position / length
    columns = [
        2 * share - 1,
        np.cos(2 * np.pi * share),
        np.exp(-position / 40),
        np.exp((position - length) / 40),
        lead,
        named_in_lead,
        np.log(np.minimum(np.bincount(repeats), 20), dtype=np.float32)[repeats],
        first_use,
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _lead(words: Words) -> Mask:
    """Which words are in the title, or else in a short first line, which is probably the title."""
    first_word = words.bounds[words.rows]
    breaks = np.cumsum(np.array(["\n" in gap for gap in words.gaps], dtype=bool)[words.before])
    first_line = breaks == breaks[first_word]
    line_length = np.bincount(words.rows, weights=first_line)[words.rows]
    guessed = first_line & (line_length <= _LONGEST_LEAD)
    return np.where(words.in_title[first_word], words.in_title, guessed)
