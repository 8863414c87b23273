"""A study's summaries in quotes, and its reviewers."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens.errors import InputError
from aspectlens.study.questions import Ids, Questions, check_count
from aspectlens.study.texts import position_of
from aspectlens.summaries import contrast, leniency
from aspectlens.summaries.leniency import Reviewers
from aspectlens.summaries.opinion_vectors import Opinions, fit_opinions
from aspectlens.summaries.pool import Pool, Weights
from aspectlens.summaries.quoting import summary_of
from aspectlens.summaries.subject import Quarry, Subject
from aspectlens.summaries.summary import Comparison, Summary
from aspectlens.summaries.texts import Keywords

_OUTLIER_WEIGHT = 0.8  # of a harsh or lenient reviewer's sentence, in a summary of everyone


class Summarizing(Questions):
    def summarize(
        self,
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        sentiment: str | None = None,
        reviewers: str | None = None,
        balanced: bool = True,
        ids: Ids = None,
    ) -> Summary:
        """Verbatim quotes of at most so many words in all, on one aspect or on everything.

        With a lens that has sentiments, each gets its true share of the quotes, unless `sentiment`
        names one or `balanced` is off. `reviewers` is "lenient", "typical" or "harsh".
        """
        subject = self._subject(aspect, keywords).within(self._texts.choose(ids))
        if sentiment is not None:
            subject = subject.feeling(position_of(sentiment, self.lens.sentiments, "sentiment"))
        if reviewers is not None:
            groups = [leniency.LENIENT, leniency.TYPICAL, leniency.HARSH]
            position_of(reviewers, groups, "group of reviewers")
            subject = subject.within(self._groups_of_reviewers == reviewers)
        elif balanced and self.has_reviewers:
            outliers = np.isin(self._groups_of_reviewers, [leniency.LENIENT, leniency.HARSH])
            subject = subject.within(np.where(outliers, _OUTLIER_WEIGHT, 1))
        return summary_of(subject, words, balanced=balanced)

    def summarize_by(
        self,
        column: str,
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        n: int = 12,
        ids: Ids = None,
    ) -> dict[str, Summary]:
        """A summary for each of the n commonest values of a column of `metadata`, in their order.

        Dates go by month, and the latest n are taken.
        """
        check_count(n, "n")
        values = self._column(column)[self._texts.choose(ids)].dropna()
        kept = values.value_counts().index[:n]
        if isinstance(values.dtype, pd.PeriodDtype):
            kept = pd.Index(values.drop_duplicates().sort_values()[-n:])
        keywords = keywords if keywords is None or isinstance(keywords, str) else list(keywords)
        return {
            f"{value:.10g}" if isinstance(value, float) else str(value): self.summarize(
                aspect, words=words, keywords=keywords, ids=self._texts.ids[own.index]
            )
            for value, own in values[values.isin(kept)].groupby(values)
        }

    def contrast(
        self,
        ids: Iterable[str],
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        category: str | None = None,
    ) -> Summary:
        """What sets these texts apart from the study's others, as quotes and `.keywords`.

        Their twins are the others that share their value of the column `category`, or else the
        others most like them.
        """
        target, shown = self._texts.choose(ids), self._texts.shown
        if not (shown & ~target).any():
            raise InputError(
                "These are all the study's texts, so there is no background to set them against. "
                "Search, filter or select some first."
            )
        twins = None
        if category is not None:
            values = self._column(category)
            twins = values.isin(values[target]).to_numpy()
        subject = self._subject(aspect, keywords)
        return contrast.against_background(subject, target, shown, twins, words)

    def compare_groups(
        self,
        a: Iterable[str],
        b: Iterable[str],
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
    ) -> Comparison:
        """For two groups of ids: what only the first says, only the second, and both."""
        first, second = self._texts.choose(a), self._texts.choose(b)
        return contrast.compare(self._subject(aspect, keywords), first, second, words)

    @property
    def has_reviewers(self) -> bool:
        """Whether any text has both a reviewer and a rating."""
        return bool((self._reviews["reviewer"] != "").any())

    def reviewers(self, *, ids: Ids = None) -> Reviewers:
        """Each reviewer's leniency, its spread, and each item's rating raw and corrected.

        Leniency is always learnt from the whole study; `ids` only picks the reviews to list.
        """
        learnt = self._reviewers
        reviews = self._reviews[self._texts.choose(ids)[self._reviews.index]]
        table = learnt.table[learnt.table["reviewer"].isin(reviews["reviewer"])]
        items = leniency.rate_items(reviews, table)
        return replace(learnt, table=table.reset_index(drop=True), items=items)

    def opinion_vectors(self, *, with_reviewer: bool = True) -> NDArray[np.float32]:
        """Shape (records, d): unit rows that lie close where texts give a like verdict."""
        return self._opinions(with_reviewer).vectors.copy()

    def predicted_ratings(self) -> pd.DataFrame:
        """id, rating, from_text, with_reviewer. Each is predicted without its own rating."""
        table = {
            "id": pd.array(self._texts.ids, dtype="str"),
            "rating": self._ratings,
            "from_text": self._opinions(False).ratings,
            "with_reviewer": self._opinions(True).ratings,
        }
        return pd.DataFrame(table)[self._texts.shown].reset_index(drop=True)

    @cached_property
    def _quarry(self) -> Quarry:
        return Quarry(Pool(self._texts.table, self._texts.reading))

    def _subject(self, aspect: str | None, keywords: Keywords) -> Subject:
        index = None if aspect is None else self._texts.aspect_index(aspect)
        subject = Subject.seen_in(self._quarry, self._texts.reading, index, self.lens.sentiments)
        return subject.steered(keywords)

    def _column(self, name: str) -> pd.Series:
        facets = self._texts.facets
        position_of(name, list(facets.columns), "column")
        return facets[name].dt.to_period("M") if facets[name].dtype.kind == "M" else facets[name]

    @cached_property
    def _ratings(self) -> Weights:
        ratings = self._texts.table.reindex(columns=["rating"])["rating"]
        values = pd.to_numeric(ratings, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        return np.where(self._texts.shown & np.isfinite(values), values, np.nan)

    @cached_property
    def _reviews(self) -> pd.DataFrame:
        """The rated texts, indexed by row."""
        table = self._texts.table.reindex(columns=["reviewer", "item"]).astype("str").fillna("")
        return table.assign(rating=self._ratings).dropna()

    @cached_property
    def _reviewers(self) -> Reviewers:
        if not self.has_reviewers:
            raise InputError(
                "No text has both a reviewer and a rating, so leniency cannot be learnt. "
                "Import the file again, and name its reviewer and rating columns."
            )
        by_aspect = pd.DataFrame(index=self._reviews.index)
        if self.lens.sentiments:
            opinions = self._texts.reading.tables["opinions"]
            by_aspect = leniency.aspect_scores(opinions, self._reviews["rating"], self.aspects)
        return leniency.rate_reviewers(self._reviews, by_aspect)

    @cached_property
    def _groups_of_reviewers(self) -> NDArray[np.object_]:
        """Per record; missing where it has no reviewer."""
        groups = self._reviewers.table.set_index("reviewer")["group"]
        return self._texts.table["reviewer"].map(groups).fillna("").to_numpy(dtype=object)

    @cached_property
    def _fitted_opinions(self) -> dict[bool, Opinions]:
        return {}

    def _opinions(self, with_reviewer: bool) -> Opinions:
        if with_reviewer not in self._fitted_opinions:
            reviewers = None
            if with_reviewer:
                known = self._reviewers.table.dropna(subset="leniency")["reviewer"]
                reviewers = pd.Index(known).get_indexer(pd.Index(self._texts.table["reviewer"]))
            spaces = self._texts.reading.vectors.astype(np.float32)
            self._fitted_opinions[with_reviewer] = fit_opinions(
                self._quarry.pool, spaces, self._ratings, reviewers, self.seed
            )
        return self._fitted_opinions[with_reviewer]
