"""What sets some texts apart from a background or from another group, after SUMDocS.

The background's texts are *twins* if they are like the target texts, and *siblings* otherwise.
A phrase scores by global novelty (the texts and their twins against their siblings), local
saliency (the texts against their twins) and local consistency. The three are combined directly,
with a few rounds of averaging, not optimised together.
"""

import re
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Mask
from aspectlens.features.summaries.index import SentenceIndex, Weights
from aspectlens.features.summaries.points import Point, Subjects, made_more_often, word_family
from aspectlens.features.summaries.query import Query
from aspectlens.features.summaries.selection import Stratum
from aspectlens.features.summaries.summary import Comparison, Summary, select_quotes
from aspectlens.text.stop_words import is_worth_listing

_TWIN_SHARE = 0.25  # of the background, where no category says which texts are twins
_NOVELTY_WEIGHT = 0.35  # Local saliency has the rest.
_CONSISTENCY = 0.25  # how much of its score a phrase takes from those in its sentences
_ROUNDS = 3

# Fewer texts are not tested. They seldom share wording, so a lower similarity counts as shared.
_SMALL_GROUP = 20
_REMARKS_QUOTED = 3  # of each kind
_NEAR, _ALIKE = 0.42, 0.62  # similarities of two sentences
_BORROWED = 0.6  # A small group's rates are smoothed with this much of the other's.
_CLEARLY_MORE = 1.5  # times as often
_BENEFIT_OF_DOUBT = 2.5  # standard errors
_ALSO_SAID = 0.4  # A group says it too if its share of texts is this much of the other's.

_ONE_PHRASE = re.compile(r"\w+[ -]\w+")
_KEYWORDS = 10
_PHRASE_BONUS = 1.4  # Two words say more than one.


def against_background(
    query: Query, target: Mask, background: Mask, twins: Mask | None, words: int
) -> Summary:
    """Summarise what sets the target records apart. Without `twins`, the nearest texts serve."""
    index, own = query.summarizer.index, query.within(target)
    used = _phrases_used(query)
    background = background & ~target
    twins = _nearest(used, target, background) if twins is None else twins & background
    siblings = background & ~twins
    saliency = _lift(used, target, twins if used[twins].nnz else background)
    novelty = _lift(used, target | twins, siblings) * (_lift(used, target, background) > 0)
    lifts = (1 - _NOVELTY_WEIGHT) * saliency + _NOVELTY_WEIGHT * novelty
    lifts = _consistent(index.counts[np.flatnonzero(own.relevance)], lifts)
    rates = query.summarizer.selector.rates(own.relevance)
    stratum = Stratum(own.relevance * (index.counts @ lifts > 0), rates * lifts**2)
    keywords = _best_phrases(index, lifts * np.sqrt(rates), target @ used)
    return select_quotes(own, [stratum], words, keywords)


def _nearest(used: Any, target: Mask, background: Mask) -> Mask:
    """The part of the background that is most like the target, by TF-IDF."""
    idf = np.log((1 + used.shape[0]) / (1 + used.sum(axis=0))) ** 2
    similarity = used @ (target @ used * idf) / np.sqrt(used @ idf + 1e-9)
    rows = np.flatnonzero(background)
    ranked = rows[np.argsort(-similarity[rows], kind="stable")]
    return np.isin(np.arange(len(background)), ranked[: round(_TWIN_SHARE * len(rows))])


def _consistent(counts: Any, lifts: Weights) -> Weights:
    """Smooth each phrase's score with those of the phrases that share its sentences."""
    together = counts.sign().multiply(lifts > 0).tocsr()
    per_sentence, per_phrase = (np.maximum(together.sum(axis=axis), 1) for axis in (1, 0))
    scores = lifts
    for _ in range(_ROUNDS):
        around = (together @ scores / per_sentence) @ together / per_phrase
        scores = (1 - _CONSISTENCY) * lifts + _CONSISTENCY * around
    return scores


def compare(query: Query, a: Mask, b: Mask, words: int, subjects: Subjects) -> Comparison:
    """A quote is one group's if it makes a point that the group makes more often, by a test.

    Small groups hardly ever pass a test, so there it is enough that the other seldom says the same.
    """
    groups = _Groups(query, a, b)
    is_tested = bool(min((a & ~b).sum(), (b & ~a).sum()) >= _SMALL_GROUP)
    sides = (
        groups.tested(words, subjects) if is_tested else [groups.untested(n, words) for n in (0, 1)]
    )
    taken = {text for side in sides for text in side.sentences["text"]}
    return Comparison(sides[0], sides[1], groups.both(words, taken), is_tested)


class _Groups:
    """Two groups of texts, with the statistics that their three summaries share."""

    def __init__(self, query: Query, *masks: Mask) -> None:
        self._index, self._used, self._masks = query.summarizer.index, _phrases_used(query), masks
        self._either = query.within(masks[0] | masks[1])
        self._each = [query.within(mask) for mask in masks]
        self._rates = [query.summarizer.selector.rates(group.relevance) for group in self._each]
        self._sizes = np.maximum([len(group.rows) for group in self._each], 1)
        self._said_by = cache(self._shares_saying)

    def tested(self, words: int, subjects: Subjects) -> list[Summary]:
        families = [*subjects.families, word_family(self._index, self._used)]
        found = (made_more_often(family, subjects.texts, *self._masks) for family in families)
        return [
            self._more(own, words, *points) for own, points in enumerate(zip(*found, strict=True))
        ]

    def _more(self, own: int, words: int, *points: list[Point]) -> Summary:
        """Quotes for the group's surest remarks and words, each with the counts behind it."""
        index, group, (*remarks, terms) = self._index, self._each[own], points
        shown = [point for family in remarks for point in family[:_REMARKS_QUOTED]]
        is_term = np.zeros(len(index.terms), dtype=bool)
        is_term[[point.position for point in terms]] = True
        # A sentence that also holds another sentiment shows a remark less well.
        clarity = group.certainty**2 * np.where(group.sentiment_ids < 0, 0.5, 1)
        weights = [clarity * np.isin(np.arange(len(index)), point.sentences) for point in shown]
        weights.append(index.content @ is_term > 0)
        rates, allows = self._distinctive(own, self._rates[own]), partial(self._is_own, own)
        parts = [part for one in weights if (part := group.relevance * one).any()]
        strata = [Stratum(part, rates, 1 / len(parts), allows) for part in parts]
        scores = self._keyword_scores(own) * index.features_with(is_term)
        keywords = _best_phrases(index, scores, self._masks[own] @ self._used)
        summary = select_quotes(group, strata, words, keywords)

        headings: list[Point] = []
        for sentence in _positions(index, summary):
            has_term = index.content[[sentence]].toarray()[0]
            made = [point for point, one in zip(shown, weights, strict=False) if one[sentence]]
            made += [point for point in terms if has_term[point.position]]
            # A quote that makes several points stays under the heading above it if it can.
            headings.append(headings[-1] if headings and headings[-1] in made else made[0])
        return _with_differences(summary, list(map(str, headings)))

    def untested(self, own: int, words: int) -> Summary:
        borrowed = _BORROWED * min(1, _SMALL_GROUP / self._sizes[own])
        rates = (self._rates[own] + borrowed * self._rates[1 - own]) / (1 + borrowed)
        group, allows = self._each[own], partial(self._is_own, own)
        stratum = Stratum(group.relevance, self._distinctive(own, rates), allows=allows)
        texts = self._masks[own] @ self._used
        keywords = _best_phrases(self._index, self._keyword_scores(own), texts)
        summary = select_quotes(group, [stratum], words, keywords)
        return _with_differences(summary, [""] * len(summary.sentences))

    def _is_own(self, own: int, sentence: int) -> bool:
        shares = self._said_by(sentence, _ALIKE)
        return bool(shares[1 - own] < _ALSO_SAID * shares[own])

    def _distinctive(self, own: int, rates: Weights) -> Weights:
        return rates * _maybe_more(self._used, self._masks[own], self._masks[1 - own])

    def _keyword_scores(self, own: int) -> Weights:
        return _lift(self._used, self._masks[own], self._masks[1 - own]) * np.sqrt(self._rates[own])

    def both(self, words: int, taken: set[str]) -> Summary:
        index, terms = self._index, len(self._index.terms)
        rates = np.minimum(*self._rates)
        rates /= max(rates[:terms].sum(), 1e-12)
        # One word in common, as in "great pool" and "great food", makes no shared point.
        enough = index.content @ (rates[:terms] > 0) >= np.minimum(np.diff(index.content.indptr), 2)
        texts = np.minimum(*(mask @ self._used for mask in self._masks))
        keywords = _best_phrases(index, rates * (texts > 0), texts)

        def is_mentioned_by_both(sentence: int) -> bool:
            return bool(self._said_by(sentence, _NEAR).all()) and index.quote(sentence) not in taken

        stratum = Stratum(self._either.relevance * enough, rates, allows=is_mentioned_by_both)
        if self._sizes.min() >= _SMALL_GROUP:
            strict = select_quotes(
                self._either, [replace(stratum, allows=self._is_common_to_both)], words, keywords
            )
            if strict.text:
                return strict
        return select_quotes(self._either, [stratum], words, keywords)

    def _is_common_to_both(self, sentence: int) -> bool:
        shares = self._said_by(sentence, _ALIKE)
        return bool(shares.min() >= _ALSO_SAID * shares.max())

    def _shares_saying(self, sentence: int, similarity: float) -> Weights:
        rows = self._index.rows[self._either.agreeing(sentence, similarity)]
        return np.asarray([mask[rows].sum() for mask in self._masks] / self._sizes)


def _positions(index: SentenceIndex, summary: Summary) -> list[int]:
    """Which of the index's sentences a summary quotes."""
    ids = index.ids[index.rows]
    places = summary.sentences[["id", "start"]].to_numpy()
    return [int(((index.starts == start) & (ids == id)).argmax()) for id, start in places]


def _with_differences(summary: Summary, differences: list[str]) -> Summary:
    column = pd.array(differences, dtype="str")
    return replace(summary, sentences=summary.sentences.assign(difference=column))


def _maybe_more(used: Any, own: Mask, other: Mask) -> Weights:
    """Near 1, unless the counts show that these texts use a phrase no more than the others."""
    here, there = own @ used, other @ used
    scale = max(there.sum(), 1) / max(here.sum(), 1)
    log_ratio = np.log((here + 0.5) * scale / (there + 0.5) / _CLEARLY_MORE)
    error = np.sqrt(1 / (here + 0.5) + 1 / (there + 0.5))
    return np.where(here > 0, scipy.special.ndtr(log_ratio / error + _BENEFIT_OF_DOUBT), 1)


def _phrases_used(query: Query) -> Any:
    """Which content words and pairs of them each text uses: sparse, shape (records, features)."""
    index = query.summarizer.index
    sentences = np.flatnonzero(query.relevance)
    listed = np.array(list(map(is_worth_listing, index.terms)), dtype=bool)
    used = index.per_text(sentences, np.ones(len(sentences))).sign()
    used = used.multiply(~index.features_with(~listed)).tocsr()
    used.eliminate_zeros()
    return used


def _lift(used: Any, own: Mask, other: Mask) -> Weights:
    """From 0 to 1: how much more often these texts use each phrase than the others do.

    About one standard error is subtracted, so that chance differences score 0.
    """
    here, there = own @ used, other @ used
    if not there.any():
        return np.zeros(len(here))
    scale = here.sum() / there.sum()  # Not by texts, because long ones use every word more.
    excess = here - there * scale - 0.9 * np.sqrt(here + there * scale**2)
    return np.asarray(np.maximum(excess, 0) / np.maximum(here + there * scale, 1))


def _best_phrases(index: SentenceIndex, scores: Weights, texts: Weights) -> list[str]:
    """The top phrases with no word in common. Those of one text alone are a last resort."""
    repeated = scores * (texts > 1)
    scores = repeated if repeated.any() else scores
    terms = len(index.terms)
    scores = np.concatenate([scores[:terms], _PHRASE_BONUS * scores[terms:]])
    keywords: list[str] = []
    seen: set[int] = set()
    for feature in np.argsort(-scores, kind="stable")[: 5 * _KEYWORDS]:
        parts = [int(feature)] if feature < terms else index.bigrams[feature - terms].tolist()
        if scores[feature] > 0 and seen.isdisjoint(parts):
            spelling = index.spelling(parts)
            if len(parts) == 1 or _ONE_PHRASE.fullmatch(spelling):
                seen.update(parts)
                keywords.append(spelling)
    return keywords[:_KEYWORDS]
