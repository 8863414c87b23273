"""A study's state as the features see it, with the user's corrections applied."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Mask, named_at
from aspectlens._util.cache import Cache
from aspectlens._util.errors import position_of
from aspectlens._util.vectors import Vectors, center_in_place
from aspectlens.lenses.annotations import Annotations, span_sentiments
from aspectlens.lenses.protocol import NEUTRAL
from aspectlens.store.corrected import CorrectedAnnotations, with_highlights
from aspectlens.store.decisions import Corrected
from aspectlens.store.log import COLUMNS, CORRECTIONS, DUPLICATES
from aspectlens.store.records import Ids, Records
from aspectlens.store.spans import FIELDS, Highlights, Span
from aspectlens.store.state import StudyState

T = TypeVar("T")


def cached(query: Callable[["CorrectedView"], T]) -> Callable[["CorrectedView"], T]:
    """Keep a query's result until the corrections, duplicates, column types or lens change."""
    return lambda view: view.cache.get(query, lambda: query(view))


def cached_across_edits(query: Callable[["CorrectedView"], T]) -> Callable[["CorrectedView"], T]:
    """Keep a query's result until the duplicates, the columns' types or the lens change."""
    return lambda view: view.records.cache.get(query, lambda: query(view))


class CorrectedView:
    """A read-only view of one `StudyState`, and the argument of every feature's queries.

    `cache` is for results that depend on the corrections, and `records.cache` for those that do
    not. A view takes over each of the previous view's caches that is still valid.
    """

    def __init__(self, state: StudyState, previous: "CorrectedView | None" = None) -> None:
        self.state = state
        self.lens = state.spec.lens
        self.seed = state.spec.seed
        self.steps = state.log.steps(CORRECTIONS)
        self.records: Records
        self.cache: Cache
        if previous is None or previous.state.annotations is not state.annotations:
            self.records, self.cache = Records(state), Cache()
        elif any(previous.state.log.steps(k) != state.log.steps(k) for k in (DUPLICATES, COLUMNS)):
            self.records, self.cache = Records(state, previous.records), Cache()
        else:
            self.records = previous.records
            self.cache = previous.cache if previous.steps == self.steps else Cache()
        self.table = self.records.table
        self.row = self.records.row
        self.choose = self.records.choose

    def __len__(self) -> int:
        return len(self.records)

    @property
    def ids(self) -> NDArray[np.object_]:
        return self.records.ids

    @property
    def shown(self) -> Mask:
        return self.records.shown

    def record(self, id: str) -> pd.Series:
        return self.table.iloc[self.row(id)]

    def aspect_index(self, aspect: str) -> int:
        return position_of(aspect, self.lens.aspects, "aspect")

    def space_index(self, space: str) -> int:
        return position_of(space, self.lens.spaces, "aspect")

    @property
    @cached
    def corrections(self) -> dict[int, Highlights]:
        """By row, the highlights that the user has corrected for any of this lens's aspects."""
        aspects = set(self.lens.aspects)
        texts = {
            row: own for row, (own, _) in self._corrected_texts.items() if aspects & own.keys()
        }
        return {row: texts[first] for row, first in self.records.with_copies(texts).items()}

    def correction_of(self, row: int) -> Corrected:
        """One record's corrected highlights, which are empty if it has none."""
        first = int(self.state.spec.records.first_copies[row])
        return self._corrected_texts.get(first, Corrected({}, ""))

    @property
    @cached
    def _corrected_texts(self) -> dict[int, Corrected]:
        return self.records.decisions.corrected(self.steps)

    def latest(self, kind: str, name: str) -> dict[int, Any]:
        """By row, the value that the latest step of a kind gave it, earliest first."""
        steps, decisions = self.state.log.steps(kind), self.records.decisions
        return self.records.cache.get(kind, lambda: decisions.latest(steps, name), source=steps)

    @property
    @cached
    def corrected(self) -> CorrectedAnnotations:
        """Gives parts of the corrected annotations without copying the rest."""
        return self.records.reviser.apply(self.corrections)

    @property
    def annotations(self) -> Annotations:
        """All the corrected annotations. With corrections, this copies every gate."""
        return self.corrected.whole

    def annotations_of(self, row: int) -> Annotations:
        """One record's corrected gates and tables, however many others are corrected.

        Its vectors are the lens's own. `corrected` has the corrected ones.
        """
        own, (highlights, _) = self.state.annotations.take(np.array([row])), self.correction_of(row)
        is_corrected = highlights.keys() & self.lens.aspects
        return with_highlights(own, self.lens, [highlights]) if is_corrected else own

    def highlights(self, row: int) -> Highlights:
        """One record's spans by aspect, in the form in which corrections are kept."""
        own = self.annotations_of(row).tables
        spans = own["spans"].assign(sentiment="")
        if self.lens.sentiments:
            spans["sentiment"] = self.sentiment_names(span_sentiments(spans, own["opinions"]))
        found: Highlights = {aspect: [] for aspect in self.lens.aspects}
        columns = spans[["aspect", "in_title", "start", "end", "sentiment"]]
        for aspect, in_title, *rest in columns.to_numpy(dtype=object).tolist():
            found[self.lens.aspects[aspect]].append(Span(FIELDS[not in_title], *rest))
        return {aspect: sorted(listed) for aspect, listed in found.items()}

    def passages(self, table: str, ids: Ids) -> pd.DataFrame:
        """The "spans" or the "opinions" of these texts, with ids, names and the quoted text."""
        chosen = self.choose(ids)
        found = self.corrected.table(table, chosen)
        if table == "spans" and self.lens.sentiments:
            found["sentiment"] = span_sentiments(found, self.corrected.table("opinions", chosen))
        if "sentiment" in found:
            found["sentiment"] = self.sentiment_names(found["sentiment"])
        return self.records.located(found).assign(
            aspect=named_at(self.lens.aspects, found["aspect"])
        )

    @property
    def evidence_table(self) -> str:
        """The table that says where a text is about an aspect: clauses if the lens has them."""
        return "opinions" if self.lens.has_opinions else "spans"

    def sentiment_names(self, positions: pd.Series) -> pd.Series:
        names = [*self.lens.sentiments, NEUTRAL if self.lens.sentiments else ""]
        return pd.Series(named_at(names, positions), index=positions.index)

    def vectors(self, space: str) -> Vectors:
        """Unit rows around the corpus's centre, and zeros where the aspect is absent."""
        return self._centered(space)[0]

    def center(self, space: str) -> Vectors:
        return self._centered(space)[1]

    def _centered(self, space: str) -> tuple[Vectors, Vectors]:
        index = self.space_index(space)

        def compute() -> tuple[Vectors, Vectors]:
            vectors = self.corrected.vectors(index)
            return vectors, center_in_place(vectors, self.shown)

        return self.cache.get(("vectors", index), compute)
