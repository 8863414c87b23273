"""The sentence selector that every extractive summary uses.

Imagine that a person summarised the texts in so many words. Each word, and each pair of words,
has an expected count there, its *rate*. Quotes are taken one by one, for the most expected
overlap with that summary per word spent. This replaces PageRank and maximal marginal relevance
on a similarity graph: it needs no graph, and repeats lose their worth by themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aspectlens.discourse.openers import opens_with_connective
from aspectlens.lenses.keywords.arrays import Indices, Mask
from aspectlens.summaries.pool import Pool, Weights

_FIRST_PERSON = frozenset({"i", "im", "ive", "me", "mine", "my", "myself", "our", "us", "we"})
_SOMEONE_ELSE = frozenset({"daughter", "he", "her", "him", "his", "husband", "she", "son", "wife"})
_PAST = frozenset({"was", "were", "had", "did", "got", "went", "came", "asked", "told", "said"})
_PRESENT = frozenset({"is", "are", "has", "have"})

_PRIORS = {_FIRST_PERSON: 0.75, _SOMEONE_ELSE: 0.8, _PAST: 0.93, _PRESENT: 1.12}
_RATES = {_FIRST_PERSON: 0.0, _SOMEONE_ELSE: 0.0, _PAST: 0.5, _PRESENT: 1.5}
_ODD_PRIOR = 0.8  # of a question, or a fragment
_FRAGMENT = 3  # words
_LONE_VOICE = 0.75  # how much of the loudest text's use of a word is ignored
_PAIR_WORTH = 0.7
_FUNCTION_WORD_WORTH = 0.6
_REPEAT_WORTH = 0.7
_OVERHEAD = 3  # words that a quote costs beside its own, so that it says something
_LEAST_NEW = 0.4  # share of a quote's content words


@dataclass(frozen=True)
class Side:
    """Sentences to quote from, such as those of praise, and their share of the quotes."""

    relevance: Weights  # (sentences,): 0 for those that may not be quoted
    rates: Weights  # (features,): expected counts per word of summary
    share: float = 1.0


class Selector:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._priors = _priors(pool)
        self._usage = np.ones(pool.counts.shape[1])
        for spellings, rate in _RATES.items():
            among = np.array([term in spellings for term in pool.terms], dtype=bool)
            self._usage[pool.features_with(among)] *= rate
        self._is_content = pool.features_with(pool.is_content)
        self._worth = np.where(self._is_content, 1, _FUNCTION_WORD_WORTH)
        self._worth[len(pool.terms) :] *= _PAIR_WORTH

    def rates(self, relevance: Weights) -> Weights:
        """A word is likely in a summary if many texts use it in sentences fit for one."""
        sentences = np.flatnonzero(relevance)
        used = self._pool.per_text(sentences, (relevance * self._priors**2)[sentences])
        used.data = np.minimum(used.data, np.sqrt(used.data))
        loudest = np.zeros(used.shape[1])
        np.maximum.at(loudest, used.indices, used.data)
        totals = (used.sum(axis=0) - _LONE_VOICE * loudest) * self._usage
        return np.asarray(totals / max(totals[: len(self._pool.terms)].sum(), 1e-12))

    def select(self, sides: Sequence[Side], words: int) -> list[int]:
        """Sentences of at most so many words in all, side by side and the best of each first.

        The sides take turns as parties take seats (Sainte-Laguë). The summary ends when a side
        that is due has nothing left that fits and another's turn would overdraw its share.
        """
        said = np.zeros(self._pool.counts.shape[1])
        taken: list[list[int]] = [[] for _ in sides]
        shares = np.array([side.share for side in sides])
        room = words
        while room > _FRAGMENT or room == words:
            seats = np.array([len(own) for own in taken])
            turns = np.argsort((2 * seats + 1) / shares, kind="stable")
            for turn in turns[(seats < shares * (seats.sum() + 1))[turns]]:
                best = self._best(sides[turn], said, room, words)
                if best is not None:
                    break
            else:
                break
            taken[turn].append(best)
            room -= int(self._pool.lengths[best])
            said += self._pool.counts[[best]].toarray()[0]
        return [sentence for own in taken for sentence in own]

    def _best(self, side: Side, said: Weights, room: int, words: int) -> int | None:
        pool = self._pool
        fitting = (side.relevance > 0) & (pool.lengths <= room)
        candidates = np.flatnonzero(fitting & self._is_new(said))
        lengths = pool.lengths[candidates]
        stranded = np.where(room - lengths <= _FRAGMENT + 1, room - lengths, 0)
        gains = self._gains(candidates, side.rates * words, said) + 1e-9
        scores = gains * (side.relevance * self._priors)[candidates]
        ranked = candidates[np.argsort(-scores / (lengths + stranded + _OVERHEAD), kind="stable")]
        standing = (at for at in map(int, ranked) if not opens_with_connective(pool.quote(at)))
        return next(standing, int(ranked[0]) if len(ranked) and room == words else None)

    def _gains(self, candidates: Indices, expected: Weights, said: Weights) -> Weights:
        """A use of a feature is worth the chance, by Poisson, that the summary has one more."""
        from scipy.special import gammainc

        counts = self._pool.counts[candidates]
        worth = -np.expm1(-expected) * self._worth
        second = (1 - np.exp(-expected) * (1 + expected)) * self._worth * ~self._is_content
        known = np.flatnonzero(said)
        fading = (
            self._worth[known] * np.where(self._is_content[known], _REPEAT_WORTH, 1) ** said[known]
        )
        worth[known] = gammainc(said[known] + 1, expected[known]) * fading
        second[known] = (
            gammainc(said[known] + 2, expected[known]) * fading * ~self._is_content[known]
        )
        return np.asarray(counts.sign() @ worth + (counts > 1) @ second)

    def _is_new(self, said: Weights) -> Mask:
        if not said.any():
            return np.ones(len(self._pool), dtype=bool)
        content = self._pool.content
        fresh = content @ (said[: content.shape[1]] == 0)
        return np.asarray(fresh > _LEAST_NEW * np.diff(content.indptr))


def _priors(pool: Pool) -> Weights:
    """How fit each sentence is for a summary: a general statement is, an anecdote less so."""
    priors = np.ones(len(pool))
    for spellings, prior in _PRIORS.items():
        priors[pool.sums(pool.words_among(spellings)) > 0] *= prior
    quotes = map(pool.quote, range(len(pool)))
    odd = np.array([quote[0].islower() or "?" in quote for quote in quotes], dtype=bool)
    priors[odd | (pool.lengths <= _FRAGMENT)] *= _ODD_PRIOR
    return priors
