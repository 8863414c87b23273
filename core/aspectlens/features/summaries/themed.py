"""A study's themes among its sentences, so that summaries and themes count the same texts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask, Rows
from aspectlens.features.summaries.index import SentenceIndex, Weights
from aspectlens.features.themes.clauses import complaint_of
from aspectlens.features.themes.named import named_themes
from aspectlens.store.records import Records
from aspectlens.store.view import CorrectedView

_LEAST_COVERED = 0.3  # A clause that is a smaller part of its sentence does not speak for it.
_FIT_POWER = 4  # makes a theme's typical sentences much likelier to be quoted


@dataclass(frozen=True)
class ThemedSentences:
    """The clauses of some themes, each with its `sentence`, which is -1 in a title."""

    clauses: pd.DataFrame  # as in `NamedThemes`, with sentence, speaks and general; best fit first
    complaint: int | None  # the sentiment of complaints
    index: SentenceIndex
    records: Records

    @classmethod
    def of(cls, view: CorrectedView, index: SentenceIndex, aspect: str | None) -> Self:
        named = named_themes(view)

        def locate() -> pd.DataFrame:
            found = index.locate(named.clauses)
            lengths = (index.ends - index.starts)[found["sentence"]]
            speaks = (found["end"] - found["start"]) >= _LEAST_COVERED * lengths
            return named.clauses.assign(
                sentence=found["sentence"].reindex(named.clauses.index, fill_value=-1),
                speaks=speaks.reindex(named.clauses.index, fill_value=False),
                general=named.themes["general"].to_numpy()[named.clauses["theme"]],
            ).sort_values("fit", ascending=False, kind="stable")

        clauses = view.cache.get("themed sentences", locate, source=named)
        wanted = ~named.themes["hidden"] & ((named.themes["aspect"] == aspect) | (aspect is None))
        own = clauses[wanted.to_numpy()[clauses["theme"]]]
        return cls(own, complaint_of(view.lens), index, view.records)

    def within(self, records: Mask) -> Self:
        return replace(self, clauses=self.clauses[records[self.clauses["row"]]])

    def among(self, sentences: Mask) -> Self:
        return replace(
            self, clauses=self.clauses[np.append(sentences, False)[self.clauses["sentence"]]]
        )

    @cached_property
    def _speaking(self) -> pd.DataFrame:
        """For each sentence that has one, the clause whose theme it stands for."""
        clauses = self.clauses[self.clauses["speaks"]].sort_values("general", kind="stable")
        return clauses.drop_duplicates("sentence").set_index("sentence")

    def sentiments(self) -> pd.Series:
        """By sentence, the sentiment of its theme."""
        return self._speaking["sentiment"]

    def agreeing(self, sentence: int) -> pd.DataFrame | None:
        """A passage from each text of the sentence's theme, its own first: as `places` has them."""
        if sentence not in self._speaking.index:
            return None
        own = self.clauses[self.clauses["theme"] == self._speaking["theme"].loc[sentence]]
        own = own.iloc[np.argsort(own["sentence"] != sentence, kind="stable")]
        own = own.drop_duplicates("row").reset_index(drop=True)
        in_title = own["sentence"] < 0
        places = self.index.places(own.loc[~in_title, "sentence"].to_numpy())
        titles = self.records.located(own[in_title].sort_values("row"))[places.columns]
        return pd.concat([places.set_axis(own.index[~in_title]), titles]).sort_index()

    def largest_complaints(self) -> list[tuple[Rows, Weights]]:
        """Each theme's sentences and their weights. Verdicts without a reason come last."""
        texts = self.clauses.drop_duplicates(["theme", "row"])["theme"].value_counts()
        own = self._speaking[self._speaking["sentiment"] == self.complaint].reset_index()
        own = own.assign(texts=own["theme"].map(texts)).query("texts > 1")
        own = own.sort_values(["general", "texts", "theme"], ascending=[True, False, True])
        sentences, weights = own["sentence"].to_numpy(), own["fit"].to_numpy() ** _FIT_POWER
        cuts = np.flatnonzero(np.diff(own["theme"])) + 1
        return list(zip(np.split(sentences, cuts), np.split(weights, cuts), strict=True))
