"""What a summary is to be about: a weight for each sentence, narrowed step by step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Mask, Rows
from aspectlens._util.errors import InputError
from aspectlens.features.summaries.agreement import SAME, Agreement
from aspectlens.features.summaries.index import SentenceIndex, Weights, word_vectors
from aspectlens.features.summaries.selection import Selector, Stratum
from aspectlens.features.summaries.themed import ThemedSentences
from aspectlens.lenses.annotations import Annotations
from aspectlens.text.stop_words import is_content_word, stem
from aspectlens.text.words import find_words

_RELATED, _SYNONYM = 0.5, 0.8  # cosines between a word and a keyword
_LEAST_MATCH = 0.25
_CERTAIN_BY_THEME = 0.5
_DENSITY_CAP = 0.5  # Keywords beyond this share of a sentence's content words add nothing.


class Summarizer:
    """A sentence index and all that is computed from it once, for any number of summaries."""

    def __init__(self, index: SentenceIndex) -> None:
        self.index = index
        self.agreement = Agreement(index)
        self.selector = Selector(index, self.agreement)


@dataclass(frozen=True)
class Query:
    """Each sentence's relevance and sentiments. Narrowing a query gives a new one."""

    summarizer: Summarizer
    relevance: Weights  # (sentences,): from 0 for irrelevant to 1
    votes: Weights  # (sentences, sentiments): the number of clauses with each sentiment
    sentiments: Sequence[str] = ()
    certainty: Weights | float = 1.0  # (sentences,): the lens's confidence in those sentiments
    # (records, 1 + sentiments): the texts that count, and their sentiments. A text counts even if
    # it has nothing to quote. Without this, those with a relevant sentence count.
    findings: Mask | None = None
    themes: ThemedSentences | None = None

    @classmethod
    def from_annotations(
        cls,
        summarizer: Summarizer,
        annotations: Annotations,
        aspect: int | None,
        sentiments: Sequence[str],
        ratings: Weights,
    ) -> Self:
        """With an aspect, a sentence is relevant by how much of it the lens has highlighted."""
        index = summarizer.index
        relevance, votes = np.ones(len(index)), np.zeros((len(index), len(sentiments)))
        if aspect is not None:
            spans = index.locate(annotations.tables["spans"].query(f"aspect == {aspect}"))
            highlighted = (spans["end"] - spans["start"]) * spans["score"]
            totals = np.bincount(spans["sentence"], highlighted, len(index))
            relevance = np.sqrt(np.minimum(totals / (index.ends - index.starts), 1))
        if not sentiments:
            return cls(summarizer, relevance, votes)
        opinions = index.locate(annotations.tables["opinions"].query("sentiment >= 0"))
        sentences = opinions["sentence"].to_numpy()
        # A lens can be wrong, so prefer sentences whose wording and rating agree with it.
        stars = pd.Series(ratings).rank(pct=True).mul(5).round().fillna(-1).to_numpy()
        for cue in (summarizer.agreement.stances[sentences], stars[opinions["row"]]):
            opinions["score"] *= _cue_support(opinions["sentiment"].to_numpy(), cue)
        opinions = opinions if aspect is None else opinions[opinions["aspect"] == aspect]
        np.add.at(votes, (opinions["sentence"].to_numpy(), opinions["sentiment"].to_numpy()), 1)
        scores = np.bincount(opinions["sentence"], opinions["score"], len(index))
        return cls(
            summarizer, relevance, votes, sentiments, scores / np.maximum(votes.sum(axis=1), 1)
        )

    @cached_property
    def sentiment_ids(self) -> Rows:
        """Each sentence's one sentiment; -1 if it has none or several."""
        present = self.votes > 0
        ids = np.where(present.sum(axis=1) == 1, present @ np.arange(len(self.sentiments)), -1)
        if self.themes is not None:  # A complaint that fits no aspect has no vote.
            themed = self.themes.sentiments()
            ids[themed.index] = np.where(
                present[themed.index].any(axis=1), ids[themed.index], themed
            )
        return ids

    @property
    def rows(self) -> Rows:
        """The records that have a relevant sentence."""
        return np.unique(self.summarizer.index.rows[self.relevance > 0])

    def counts(self) -> Rows:
        """The number of texts that count, and then how many of them hold each sentiment."""
        if self.findings is not None:
            return np.asarray(self.findings.sum(axis=0))
        rows, relevant = self.summarizer.index.rows, self.relevance > 0
        held = [relevant, *(relevant & (votes > 0) for votes in self.votes.T)]
        return np.array([len(np.unique(rows[sentences])) for sentences in held])

    def quotas(self) -> Weights:
        """Each sentiment's part of the quotes. A text has one vote, split among its clauses."""
        rows, votes = self.summarizer.index.rows, self.votes * (self.relevance > 0)[:, None]
        per_text = np.bincount(rows, votes.sum(axis=1))
        totals = (votes / np.maximum(per_text, 1)[rows, None]).sum(axis=0)
        return np.asarray(totals / max(totals.sum(), 1e-12))

    def within(self, records: NDArray[Any]) -> Self:
        """Scale the relevance by a weight, or a truth value, for each record."""
        relevance = self.relevance * records[self.summarizer.index.rows]
        findings = None if self.findings is None else self.findings & (records > 0)[:, None]
        themes = self.themes and self.themes.within(records > 0)
        return replace(self, relevance=relevance, findings=findings, themes=themes)

    def with_themes(self, themes: ThemedSentences) -> Self:
        """A sentence with no opinion on an aspect is certain enough if it is in a theme."""
        certainty = np.where(self.votes.any(axis=1), self.certainty, _CERTAIN_BY_THEME)
        return replace(self, certainty=certainty, themes=themes)

    def with_sentiment(self, sentiment: int) -> Self:
        sure = self.certainty * (self.sentiment_ids == sentiment)
        findings = None
        if self.findings is not None:
            findings = np.zeros_like(self.findings)
            findings[:, [0, 1 + sentiment]] = self.findings[:, [1 + sentiment]]
        return replace(self, relevance=self.relevance * sure, findings=findings)

    def stratum(self, relevance: Weights, share: float = 1.0) -> Stratum:
        """These sentences to quote from. If all are complaints, their themes take turns."""
        stratum = Stratum(relevance, self.summarizer.selector.rates(relevance), share)
        if (
            self.themes is None
            or (self.sentiment_ids[relevance > 0] != self.themes.complaint).any()
        ):
            return stratum
        return replace(stratum, themes=self.themes.largest_complaints())

    def support(self, sentence: int) -> pd.DataFrame:
        """A passage of each text that says the same: those of its theme, or else those like it."""
        themed = None if self.themes is None else self.themes.agreeing(sentence)
        return self.summarizer.index.places(self.agreeing(sentence)) if themed is None else themed

    def agreeing(self, sentence: int, least: float = SAME) -> Rows:
        """The closest sentence of each text that is worded like this one, its own included."""
        among, sentiment_id = self.relevance > 0, self.sentiment_ids[sentence]
        if sentiment_id >= 0:
            among &= (self.sentiment_ids < 0) | (self.sentiment_ids == sentiment_id)
        return self.summarizer.agreement.with_quote(sentence, among, least)

    def with_keywords(self, keywords: str | Iterable[str] | None) -> Self:
        """Keep only the sentences that contain a keyword or a word of similar meaning."""
        if keywords is None:
            return self
        phrases, index = _phrases(keywords), self.summarizer.index
        if not len(index):
            return self
        found = np.column_stack([_presence(index, phrase) for phrase in phrases])
        density = found.sum(axis=1) / np.maximum(np.diff(index.content.indptr), 1)
        best = found.max(axis=1)
        weights = (best >= _LEAST_MATCH) * best * np.cbrt(np.minimum(density, _DENSITY_CAP))
        themes = self.themes and self.themes.among(weights > 0)
        return replace(self, relevance=self.relevance * weights, findings=None, themes=themes)


def _cue_support(sentiments: NDArray[Any], cues: NDArray[Any]) -> Weights:
    """For each opinion, from 0 to 1: how common its sentiment is among those with its cue."""
    opinions = pd.DataFrame({"sentiment": sentiments, "cue": cues})
    alike = opinions.groupby(["cue", "sentiment"]).transform("size")
    return np.asarray(np.sqrt(alike / opinions.groupby("cue").transform("size")))


def _phrases(keywords: str | Iterable[str]) -> list[list[str]]:
    """Each keyword's words. A single string is a list of keywords with commas between them."""
    if isinstance(keywords, str):
        keywords = keywords.split(",")
    listed = list(keywords) if isinstance(keywords, Iterable) else [keywords]
    if all(isinstance(keyword, str) for keyword in listed):
        spelt = filter(None, (find_words(keyword.lower()) for keyword in listed))
        if phrases := [list(filter(is_content_word, words)) or words for words in spelt]:
            return phrases
    raise InputError(
        f'{keywords!r} holds no keywords. Give words, as in ["price", "value"], or leave them out.'
    )


def _presence(index: SentenceIndex, phrase: list[str]) -> Weights:
    """Per sentence, from 0 to 1: how surely it has every word of the phrase."""
    presence = np.ones(len(index))
    first_words = np.flatnonzero(np.diff(index.sentence_ids, prepend=-1))
    for word, vector in zip(phrase, word_vectors(phrase), strict=True):
        match = np.clip((index.vectors @ vector - _RELATED) / (_SYNONYM - _RELATED), 0, 1)
        match *= index.is_content
        for key in (stem(word), f" {word}"):
            if key in index.term_index:
                match[index.term_index[key]] = 1
        presence *= np.maximum.reduceat(match[index.term_ids], first_words)
    return presence
