"""Two groups of texts: what only one says, and what both do."""

from functools import cache
from typing import Any

import numpy as np
import scipy

from aspectlens.summaries.phrases import best_phrases, lift, phrases_used
from aspectlens.summaries.pool import Mask, Weights
from aspectlens.summaries.quoting import quote
from aspectlens.summaries.selection import Side
from aspectlens.summaries.subject import Subject
from aspectlens.summaries.summary import Comparison, Summary

_SMALL_GROUP = 20  # texts: too few to expect close wording, so what is shared need only be near
_NEAR, _ALIKE = 0.42, 0.62  # closeness of two sentences
_BORROWED = 0.6  # of the other group's rates: they tell a small group its field's vocabulary
_CLEARLY_MORE = 1.5  # times as often
_BENEFIT_OF_DOUBT = 2.5  # standard errors
_ALSO_SAID = 0.4  # the least share of a group, beside the other's, that counts as saying it too


def compare(subject: Subject, a: Mask, b: Mask, words: int) -> Comparison:
    """A quote is one group's own if the other hardly says the same, and shared if it does."""
    pool, used = subject.quarry.pool, phrases_used(subject)
    masks, either = (a, b), subject.within(a | b)
    groups = [subject.within(mask) for mask in masks]
    rates = [subject.quarry.selector.rates(group.relevance) for group in groups]
    sizes = np.maximum([len(group.rows) for group in groups], 1)

    @cache
    def said_by(sentence: int, least: float) -> Weights:
        rows = pool.rows[either.agreeing(sentence, least)]
        return np.asarray([mask[rows].sum() for mask in masks] / sizes)

    def only(own: int, other: int) -> Summary:
        borrowed = _BORROWED * min(1, _SMALL_GROUP / sizes[own])
        expected = (rates[own] + borrowed * rates[other]) / (1 + borrowed)
        kept = _maybe_more(used, masks[own], masks[other])

        def is_own(sentence: int) -> bool:
            shares = said_by(sentence, _ALIKE)
            return bool(shares[other] < _ALSO_SAID * shares[own])

        side = Side(groups[own].relevance, expected * kept, allows=is_own)
        scores = lift(used, masks[own], masks[other]) * np.sqrt(masks[own] @ used)
        return quote(groups[own], [side], words, best_phrases(pool, scores))

    def is_shared(sentence: int) -> bool:
        if sizes.min() < _SMALL_GROUP:
            return bool(said_by(sentence, _NEAR).all())
        shares = said_by(sentence, _ALIKE)
        return bool(shares.min() >= _ALSO_SAID * shares.max())

    def both() -> Summary:
        shared, terms = np.minimum(*rates), len(pool.terms)
        # One word in common, as in "great pool" and "great food", makes no shared point.
        enough = pool.content @ (shared[:terms] > 0) >= np.minimum(np.diff(pool.content.indptr), 2)
        shared /= max(shared[:terms].sum(), 1e-12)
        side = Side(either.relevance * enough, shared, allows=is_shared)
        scores = np.minimum(a @ used / sizes[0], b @ used / sizes[1])
        return quote(either, [side], words, best_phrases(pool, scores))

    return Comparison(only(0, 1), only(1, 0), both())


def _maybe_more(used: Any, own: Mask, other: Mask) -> Weights:
    """Near 1, unless there are texts enough to show that these use a phrase no more than those."""
    here, there = own @ used, other @ used
    scale = max(there.sum(), 1) / max(here.sum(), 1)
    log_ratio = np.log((here + 0.5) * scale / (there + 0.5) / _CLEARLY_MORE)
    error = np.sqrt(1 / (here + 0.5) + 1 / (there + 0.5))
    return np.where(here > 0, scipy.special.ndtr(log_ratio / error + _BENEFIT_OF_DOUBT), 1)
