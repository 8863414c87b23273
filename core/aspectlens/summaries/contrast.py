"""What sets texts apart: from a background, after SUMDocS, or from a group."""

from dataclasses import replace
from typing import Any

import numpy as np

from aspectlens.corpus.function_words import is_worth_listing
from aspectlens.lenses.keywords.arrays import Mask
from aspectlens.summaries.pool import Pool, Weights
from aspectlens.summaries.quoting import quote
from aspectlens.summaries.selection import Side
from aspectlens.summaries.subject import Subject
from aspectlens.summaries.summary import Comparison, Summary

_KEYWORDS = 10
_TWIN_SHARE = 0.25  # of the background, where no category says which texts are twins
_NOVELTY_WEIGHT = 0.35  # beside local saliency
_CONSISTENCY = 0.25  # how much of its score a phrase takes from those in its sentences
_ROUNDS = 3
_PHRASE_BONUS = 1.4  # two words say more than one
_COMMON = 0.7
_BOTHFN = 1.0
_SHARP = 1.0


def against_background(
    subject: Subject, target: Mask, background: Mask, twins: Mask | None, words: int
) -> Summary:
    """The masks are of records. The background's texts that are not twins are siblings."""
    pool, own = subject.quarry.pool, subject.within(target)
    used = _phrases_used(subject)
    background = background & ~target
    twins = _nearest(used, target, background) if twins is None else twins & background
    siblings = background & ~twins
    saliency = _lift(used, target, twins if used[twins].nnz else background)
    novelty = _lift(used, target | twins, siblings) * (_lift(used, target, background) > 0)
    lifts = (1 - _NOVELTY_WEIGHT) * saliency + _NOVELTY_WEIGHT * novelty
    lifts = _consistent(pool.counts[np.flatnonzero(own.relevance)], lifts)
    rates = subject.quarry.selector.rates(own.relevance) * lifts**2
    side = Side(own.relevance * _has(pool, lifts), rates / max(rates.sum(), 1e-12))
    return quote(own, [side], words, _keywords(pool, lifts * np.sqrt(target @ used)))


def compare(subject: Subject, a: Mask, b: Mask, words: int) -> Comparison:
    """A group's own summary passes over what the other says too. The shared one keeps just that."""
    pool, used = subject.quarry.pool, _phrases_used(subject)
    groups = subject.within(a), subject.within(b)
    rates = [subject.quarry.selector.rates(group.relevance) for group in groups]
    shared = np.minimum(*rates)
    is_content = pool.features_with(pool.is_content)

    def only(index: int, own: Mask, other: Mask) -> Summary:
        left = rates[index] - _COMMON * shared * is_content
        left *= rates[index] @ is_content / max(left @ is_content, 1e-12) * is_content + ~is_content
        keywords = _keywords(pool, _lift(used, own, other) * np.sqrt(own @ used))
        return quote(groups[index], [Side(groups[index].relevance, left)], words, keywords)

    either = subject.within(a | b)
    in_both = np.minimum(a @ used / max(a.sum(), 1), b @ used / max(b.sum(), 1))
    side = Side(either.relevance * _has(pool, in_both), shared * _BOTHFN)
    both = quote(either, [side], words, _keywords(pool, in_both))
    return Comparison(only(0, a, b), only(1, b, a), both)


def _phrases_used(subject: Subject) -> Any:
    """Which content words and pairs of them each text uses: sparse, shape (records, features)."""
    pool = subject.quarry.pool
    sentences = np.flatnonzero(subject.relevance)
    listed = np.array(list(map(is_worth_listing, pool.terms)), dtype=bool)
    used = pool.per_text(sentences, np.ones(len(sentences))).sign()
    used = used.multiply(~pool.features_with(~listed)).tocsr()
    used.eliminate_zeros()
    return used


def _nearest(used: Any, target: Mask, background: Mask) -> Mask:
    """The part of the background that is most like the target, by TF-IDF."""
    rarity = np.log((1 + used.shape[0]) / (1 + used.sum(axis=0))) ** 2
    closeness = used @ (target @ used * rarity) / np.sqrt(used @ rarity + 1e-9)
    rows = np.flatnonzero(background)
    twins = np.zeros(len(background), dtype=bool)
    twins[rows[np.argsort(-closeness[rows], kind="stable")[: round(_TWIN_SHARE * len(rows))]]] = (
        True
    )
    return twins


def _lift(used: Any, own: Mask, other: Mask) -> Weights:
    """From 0 to 1: how much more often than the other texts these use a phrase.

    One standard error is taken off, so that chance sets nothing apart.
    """
    here, there = own @ used, other @ used
    if not there.any():
        return np.zeros(len(here))
    scale = here.sum() / there.sum()  # not by the number of texts: long ones use every word more
    excess = here - there * scale - 0.9 * np.sqrt(here + there * scale**2)
    return np.asarray(np.maximum(excess, 0) / np.maximum(here + there * scale, 1))


def _consistent(counts: Any, lifts: Weights) -> Weights:
    """Phrases that stand out in the same sentences draw each other's scores together."""
    together = counts.sign().multiply(lifts > 0).tocsr()
    per_sentence, per_phrase = (np.maximum(together.sum(axis=axis), 1) for axis in (1, 0))
    scores = lifts
    for _ in range(_ROUNDS):
        around = (together @ scores / per_sentence) @ together / per_phrase
        scores = (1 - _CONSISTENCY) * lifts + _CONSISTENCY * around
    return scores


def _has(pool: Pool, scores: Weights) -> Mask:
    """Whether each sentence has a phrase with a score."""
    return np.asarray(pool.counts @ scores > 0)


def _keywords(pool: Pool, scores: Weights) -> list[str]:
    """The best phrases, no two with a word in common."""
    terms = len(pool.terms)
    scores = np.concatenate([scores[:terms], _PHRASE_BONUS * scores[terms:]])
    keywords: list[str] = []
    seen: set[int] = set()
    for feature in np.argsort(-scores, kind="stable")[: 5 * _KEYWORDS]:
        parts = [int(feature)] if feature < terms else pool.pairs[feature - terms].tolist()
        if scores[feature] > 0 and seen.isdisjoint(parts):
            seen.update(parts)
            keywords.append(" ".join(pool.terms[part] for part in parts))
    return keywords[:_KEYWORDS]
