"""Find the phrase that a topic's word mostly stands in, such as "blood pressure" for "pressure"."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Indices, Mask
from aspectlens.text.segmentation import segment_words
from aspectlens.text.words import Words, split_words

_LONGEST = 5  # words, as in "non-small cell lung cancer"
_LEAST_SHARE = 0.4  # of the word's uses in the topic's texts
_FEWEST_TEXTS = 3
_CHARACTERS = 3000  # read of each text, which bounds the memory
_BINDING = ("-", "‐", "'", "’")  # a phrase never ends inside "follow-up" or "Crohn's"
_LINKS = ("of", "de")
_NONE = -1


def find_phrases(
    texts: Sequence[str],
    topic_of_text: Indices,
    top_words: Sequence[Sequence[str]],
    vocabulary: Sequence[str],
    *,
    segmented: bool,
) -> pd.DataFrame:
    """Return topic, word and phrase, for each of a topic's top words that has a usual phrase."""
    split = segment_words if segmented else split_words
    words = split([""] * len(texts), [text[:_CHARACTERS] for text in texts])
    runs, topic_of_word = _Runs(words, vocabulary), topic_of_text[words.rows]
    term_ids, terms = words.terms
    id_of = {term: number for number, term in enumerate(terms)}
    found = []
    for topic, listed in enumerate(top_words):
        places = np.flatnonzero(topic_of_word == topic)
        own_ids = term_ids[places]
        for word in listed:
            if phrase := runs.usual_phrase(places[own_ids == id_of.get(word, _NONE)]):
                found.append((topic, word, phrase))
    types = {"topic": "int64", "word": "str", "phrase": "str"}
    return pd.DataFrame(found, columns=list(types)).astype(types)


class _Runs:
    """The runs of two or more words that could be phrases, numbered so that equal ones match."""

    def __init__(self, words: Words, vocabulary: Sequence[str]) -> None:
        self._words = words
        term_ids, terms = words.terms
        is_term = pd.Index(terms).isin(vocabulary)[term_ids]
        # These are as in "vitamin D", "type 2 diabetes" and "quality of life".
        is_letter = np.array([len(t) == 1 and "b" <= t <= "z" and t != "i" for t in terms], bool)
        is_link = np.array([term.isdigit() or term in _LINKS for term in terms], bool)
        binds = pd.Index(words.gaps).isin(_BINDING)
        bound_before, bound_after = binds[words.before], binds[words.after]
        follows = bound_before | pd.Index(words.gaps).isin([" ", ""])[words.before]
        counts = is_term | is_letter[term_ids] | bound_before | bound_after
        continues, ends = follows & (counts | is_link[term_ids]), counts & ~bound_after

        # For each length, the number of the run that starts at each word.
        self._numbers: dict[int, NDArray[np.int32]] = {}
        firsts = np.flatnonzero(~bound_before & (is_term | bound_after))
        numbers = term_ids[firsts]
        for length in range(2, _LONGEST + 1):
            fits: Mask = np.append(continues, False)[firsts + length - 1]
            firsts, lasts = firsts[fits], firsts[fits] + length - 1
            numbers = pd.factorize(numbers[fits].astype(np.int64) * len(terms) + term_ids[lasts])[0]
            self._numbers[length] = np.full(len(words), _NONE, dtype=np.int32)
            self._numbers[length][firsts[ends[lasts]]] = numbers[ends[lasts]]

    def usual_phrase(self, places: Indices) -> str:
        """Return the longest run that holds enough of these uses of one word, or ""."""
        for length, numbers in reversed(self._numbers.items()):
            firsts = np.unique(np.maximum(places[:, None] - np.arange(length), 0))
            firsts = firsts[numbers[firsts] != _NONE]
            if len(firsts) < _FEWEST_TEXTS:
                continue
            distinct, uses = np.unique(numbers[firsts], return_counts=True)
            firsts = firsts[numbers[firsts] == distinct[uses.argmax()]]
            texts = len(np.unique(self._words.rows[firsts]))
            if len(firsts) >= _LEAST_SHARE * len(places) and texts >= _FEWEST_TEXTS:
                spellings = Counter(self._spelling(first, length) for first in firsts)
                return spellings.most_common(1)[0][0]
        return ""

    def _spelling(self, first: int, length: int) -> str:
        words, places = self._words, range(first, first + length)
        parts = [(words.gaps[words.before[at]], words.forms[words.form_ids[at]]) for at in places]
        return "".join(part for pair in parts for part in pair)[len(parts[0][0]) :].lower()
