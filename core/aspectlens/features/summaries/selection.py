"""The greedy sentence selector that every extractive summary uses.

Each word and bigram has a *rate*: its expected count per word in a person's summary of the texts.
The next quote is the sentence that adds the most expected overlap with that summary per word.
Unlike PageRank with maximal marginal relevance, this needs no similarity graph, and a repeated
word gains less by itself.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import scipy

from aspectlens._util.arrays import Mask, Rows
from aspectlens.features.summaries.agreement import FILLERS, Agreement
from aspectlens.features.summaries.index import SentenceIndex, Weights

_FIRST_PERSON = frozenset({"i", "im", "ive", "me", "mine", "my", "myself", "our", "us", "we"})
_SOMEONE_ELSE = frozenset({"daughter", "he", "her", "him", "his", "husband", "she", "son", "wife"})
_PAST = frozenset({"was", "were", "had", "did", "got", "went", "came", "asked", "told", "said"})
_PRESENT = frozenset({"is", "are", "has", "have"})

_PRIORS = {_FIRST_PERSON: 0.75, _SOMEONE_ELSE: 0.8, _PAST: 0.93, _PRESENT: 1.12}
_RATES = {_FIRST_PERSON: 0.0, _SOMEONE_ELSE: 0.0, FILLERS: 0.4, _PAST: 0.5, _PRESENT: 1.5}
_FRAGMENT_PRIOR = 0.8  # It also applies to questions and to sentences with little content.
_FRAGMENT = 3  # words
_TOP_TEXT_DISCOUNT = 0.75  # of a word's count in the text that uses it most
_VOCABULARY = 150
_CONTENT_SHARE = 0.5  # of a summary's words
_BIGRAM_WEIGHT = 0.7
_FUNCTION_WORD_WEIGHT = 0.6
_REPEAT_DECAY = 0.7
_OVERHEAD = 3  # Each quote costs so many extra words, which discourages very short ones.
_MOST_CANDIDATES = 150
_TEXTS_AT_ONCE, _SENTENCES_AT_ONCE = 10_000, 250_000  # These bound the memory.
_FINALISTS = 5  # Among so many best sentences, the number of agreeing texts counts too.
_THEMES_TRIED = 5
_SUPPORT_POWER = 0.15
_REDUNDANT = 0.56  # A sentence this similar to an earlier quote is not quoted.

# These always refer to an earlier sentence.
_ALWAYS = (
    r"and(?!/)|but(?! for\b)|or|nor|also|moreover|furthermore|additionally|nevertheless"
    r"|nonetheless|therefore|thus(?! far\b)|hence|consequently|conversely|accordingly|meanwhile"
    r"|anyways?|then(?!-)|afterwards?|thereafter|subsequently|alternatively|likewise|indeed"
    r"|for (?:example|instance)|in fact|in other words|on the (?:other hand|contrary)"
    r"|(?:that|this) (?:being |having been )?said|having said that|even so|lastly|by contrast"
    r"|(?:in (?:addition|contrast|comparison)|similarly)(?! (?:to|with)\b)"
    r"|(?:as a (?:result|consequence)|instead)(?! of\b)"
)
# These have other uses, as in "However hard it is" and "Still water", unless a new clause follows.
_BEFORE_A_CLAUSE = (
    r"however|so|yet|still|plus|besides|otherwise|rather|finally|next|second(?:ly)?|third(?:ly)?"
    r"|further|again|briefly|specifically|in (?:conclusion|summary|short|brief|particular|turn)"
)
_SUBJECT = (
    r"(?:i|we|you|he|she|it|they|there|this|these|those|that|the|a|an|my|our|their|its|no"
    r"|if|when|after|in|for|as|now|be|do|don)\b"
)
_OPENER = re.compile(
    rf"\W*(?:(?:{_ALWAYS})\b(?!-\w)"
    rf"|(?:{_BEFORE_A_CLAUSE}|though|that is)\s*(?:[,:;–—]|- |\.\.)"
    rf"|(?:however|so|yet|still|plus|otherwise) {_SUBJECT}"
    # "However" opens a clause of its own only before a degree: "However hard it is".
    r"|however (?!(?:much|many|\w+ly|\w+ (?:it|they|you|we|i|he|she|the|this))\b))",
    re.IGNORECASE,
)
_ODDS_RATIO = re.compile(r"\W*OR\W*\d")


@dataclass(frozen=True)
class Stratum:
    """Sentences to quote from, such as those of praise, and their share of the quotes."""

    relevance: Weights  # (sentences,): 0 for those that may not be quoted
    rates: Weights  # (features,): expected counts per word of summary
    share: float = 1.0
    allows: Callable[[int], bool] = lambda sentence: True  # Only the best are put to this test.
    # Each theme's sentences and their weights. The themes are quoted once each, in this order,
    # before any other sentence.
    themes: Sequence[tuple[Rows, Weights]] = ()


class Selector:
    """Chooses quotes from a sentence index."""

    def __init__(self, index: SentenceIndex, agreement: Agreement) -> None:
        self._index, self._agreement = index, agreement
        self._priors = _priors(index)
        self._usage = np.ones(index.counts.shape[1])
        for spellings, rate in _RATES.items():
            among = np.array([term in spellings for term in index.terms], dtype=bool)
            self._usage[index.features_with(among)] *= rate
        self._is_content = index.features_with(index.is_content)
        self._weights = np.where(self._is_content, 1, _FUNCTION_WORD_WEIGHT)
        self._weights[len(index.terms) :] *= _BIGRAM_WEIGHT

    def rates(self, relevance: Weights) -> Weights:
        """Each feature's rate, which is high if many texts use it in sentences with high priors."""
        sentences, weights = np.flatnonzero(relevance), relevance * self._priors**2
        blocks = self._index.rows[sentences] // _TEXTS_AT_ONCE
        sums, largest = np.zeros((2, self._index.counts.shape[1]))
        for own in np.split(sentences, np.flatnonzero(np.diff(blocks)) + 1):
            used = self._index.per_text(own, weights[own])
            used.data = np.minimum(used.data, np.sqrt(used.data))
            np.maximum.at(largest, used.indices, used.data)
            sums += used.sum(axis=0)
        totals = (sums - _TOP_TEXT_DISCOUNT * largest) * self._usage
        return np.asarray(totals / max(totals[: len(self._index.terms)].sum(), 1e-12))

    def select(self, strata: Sequence[Stratum], words: int) -> list[int]:
        """Sentences of at most so many words in all, by stratum and with the best of each first.

        Quotes are apportioned to the strata by the Sainte-Laguë method. The summary ends when no
        stratum that is below its share has a sentence that fits.
        """
        covered = np.zeros(self._index.counts.shape[1])
        strata = [replace(one, rates=self._concentrated(one.rates) * words) for one in strata]
        taken: list[list[int]] = [[] for _ in strata]
        shares = np.array([stratum.share for stratum in strata])
        room, novel = words, np.ones(len(self._index), dtype=bool)
        while room > _FRAGMENT or room == words:
            seats = np.array([len(own) for own in taken])
            turns = np.argsort((2 * seats + 1) / shares, kind="stable")
            for turn in turns[(seats < shares * (seats.sum() + 1))[turns]]:
                best = self._next(strata[turn], novel, covered, room, is_first=not taken[turn])
                if best is not None:
                    break
            else:
                break
            taken[turn].append(best)
            room -= int(self._index.lengths[best])
            novel &= self._agreement.similarity(best) < _REDUNDANT
            for sentences, _ in strata[turn].themes:
                novel[sentences] &= best not in sentences
            covered += self._index.counts[[best]].toarray()[0]
        return [sentence for own in taken for sentence in own]

    def _concentrated(self, rates: Weights) -> Weights:
        """Scale the rates so that the commonest content words fill a fixed share of the summary.

        Otherwise "the" and "is" would decide among thousands of varied reviews.
        """
        content = np.sort(rates[np.flatnonzero(self._index.is_content)])[-_VOCABULARY:].sum()
        return np.where(self._is_content, rates * _CONTENT_SHARE / max(content, 1e-12), rates)

    def _next(
        self, stratum: Stratum, novel: Mask, covered: Weights, room: int, is_first: bool
    ) -> int | None:
        usable = novel & (stratum.relevance > 0) & (self._index.lengths <= room)
        themes = (one for one in stratum.themes if usable[one[0]].any())
        for sentences, weights in islice(themes, _THEMES_TRIED):
            relevance = np.zeros(len(usable))
            relevance[sentences] = stratum.relevance[sentences] * weights
            best = self._best(replace(stratum, relevance=relevance), novel, covered, room, False)
            if best is not None:
                return best
        return self._best(stratum, novel, covered, room, is_first)

    def _best(
        self, stratum: Stratum, novel: Mask, covered: Weights, room: int, is_first: bool
    ) -> int | None:
        index = self._index
        fitting = (stratum.relevance > 0) & (index.lengths <= room)
        candidates = np.flatnonzero(fitting & novel)
        lengths = index.lengths[candidates]
        stranded = np.where(room - lengths <= _FRAGMENT + 1, room - lengths, 0)
        parts = np.array_split(candidates, len(candidates) // _SENTENCES_AT_ONCE + 1)
        gains = [self._gains(index.counts[part], stratum.rates, covered) for part in parts]
        scores = np.zeros(len(index))
        scores[candidates] = (np.concatenate(gains) + 1e-9) / (lengths + stranded + _OVERHEAD)
        scores *= stratum.relevance * self._priors
        order = candidates[np.argsort(-scores[candidates], kind="stable")]
        ranked = list(islice(_distinct(index, order), _MOST_CANDIDATES))
        standalone = (at for at in ranked if not opens_with_connective(index.quote(at)))
        finalists = list(islice(filter(stratum.allows, standalone), _FINALISTS))
        if not finalists and is_first:  # A dangling "But" is better than no quote.
            finalists = list(islice(filter(stratum.allows, ranked), 1))

        def merit(sentence: int) -> float:
            support = len(self._agreement.with_quote(sentence, stratum.relevance > 0))
            return float(scores[sentence] * support**_SUPPORT_POWER)

        return max(finalists, key=merit, default=None)

    def _gains(self, counts: Any, expected: Weights, covered: Weights) -> Weights:
        """Each use of a feature gains the Poisson probability that a summary has one more of it.

        Only a function word counts twice in one sentence.
        """
        used = np.flatnonzero(np.bincount(counts.indices, minlength=len(covered)))
        before, is_content = covered[used], self._is_content[used]
        weights = self._weights[used] * np.where(is_content, _REPEAT_DECAY, 1) ** before
        once, twice = np.zeros((2, len(covered)))
        once[used] = weights * scipy.special.gammainc(before + 1, expected[used])
        plain = used[~is_content]
        second_use = scipy.special.gammainc(covered[plain] + 2, expected[plain])
        twice[plain] = self._weights[plain] * second_use
        return np.asarray(counts.sign() @ once + (counts > 1) @ twice)


def _distinct(index: SentenceIndex, sentences: Rows) -> Iterator[int]:
    seen = set()
    for sentence in map(int, sentences):
        if (quote := index.quote(sentence)) not in seen:
            seen.add(quote)
            yield sentence


def _priors(index: SentenceIndex) -> Weights:
    """How well each sentence suits a summary. General statements beat anecdotes."""
    priors = np.ones(len(index))
    for spellings, prior in _PRIORS.items():
        priors[index.sums(index.words_among(spellings)) > 0] *= prior
    quotes = map(index.quote, range(len(index)))
    odd = [quote[0].islower() or quote[-1].isalnum() or "?" in quote for quote in quotes]
    priors[np.array(odd, dtype=bool) | (index.lengths <= _FRAGMENT)] *= _FRAGMENT_PRIOR
    priors[np.diff(index.content.indptr) < 2] *= _FRAGMENT_PRIOR
    return priors


def opens_with_connective(sentence: str) -> bool:
    """Whether a quote would start with a dangling connective, as "However, ..." does.

    "Although X, Y" and "Because X, Y" contain both of their parts, so they do not count.
    """
    opening = " ".join(sentence[:120].split())
    return bool(_OPENER.match(opening)) and not _ODDS_RATIO.match(opening)
