"""A study's records by row and by id."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from aspectlens._util.arrays import Mask, Rows, named_at
from aspectlens._util.cache import Cache
from aspectlens._util.errors import InputError
from aspectlens.corpus.model import has_identifier, with_originals
from aspectlens.store.corrected import Reviser
from aspectlens.store.decisions import Decisions
from aspectlens.store.identity import digest_of
from aspectlens.store.log import DUPLICATES
from aspectlens.store.state import StudyState

_ROWS_AT_ONCE = 2_000

Ids = Iterable[str] | None


class Records:
    """The analysed records, with the duplicates as the user has left them.

    `cache` is for results that no edit changes. Merging or parting records, or setting a column's
    type, makes new `Records`, which take over from the `earlier` ones what does not depend on that.
    """

    def __init__(self, state: StudyState, earlier: "Records | None" = None) -> None:
        self._spec, self.steps = state.spec, state.log.steps(DUPLICATES)
        self.decisions: Decisions = (
            earlier.decisions.regrouped(self.steps) if earlier else Decisions(state)
        )
        self.reviser: Reviser = (
            earlier.reviser if earlier else Reviser(state.annotations, state.spec.lens)
        )
        self.original = self.decisions.original
        self.corpus = state.spec.corpus
        if self.steps:
            merges = self.decisions.merges
            self.corpus = with_originals(self.corpus, merges.originals, merges.distinct)
        self.table = self.corpus.table.iloc[: len(state.annotations)]
        self.cache = Cache()

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def ids(self) -> NDArray[np.object_]:
        return self.table["id"].to_numpy(dtype=object)

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return dict(zip(self.ids.tolist(), range(len(self.ids)), strict=True))

    @cached_property
    def shown(self) -> Mask:
        """A mask of the records that are neither duplicates nor blank."""
        title, text = (
            (self.table[name] == "") | self.table[name].str.isspace() for name in ("title", "text")
        )
        return np.asarray((self.table["duplicate_of"] == "") & ~(title & text))

    @cached_property
    def screenable(self) -> Mask:
        """`shown`, and the blank records that a reader can look up by their PMID or DOI."""
        is_original = self.table["duplicate_of"] == ""
        return np.asarray((is_original & has_identifier(self.table)) | self.shown)

    def filled_since(self, count: int) -> list[int]:
        """Which of the first `count` records have got their text or title from a later one.

        A result that was computed when there were only so many records is outdated for these.
        """
        row_of = self._spec.records.with_id
        pairs = ((row_of(one.id), row_of(one.source)) for one in self.corpus.report.borrowed)
        return sorted(
            {row for row, source in pairs if row is not None and row < count <= (source or 0)}
        )

    def row(self, text_id: str) -> int:
        try:
            return self.rows_by_id[str(text_id)]
        except KeyError:
            raise InputError(
                f"The study has no text with the id {text_id!r}. "
                f"Its ids are in study.table, and start with {self.ids[0]!r}."
            ) from None

    def choose(self, ids: Ids) -> Mask:
        """A mask of the records with these ids, or by default of all that are `shown`."""
        if ids is None:
            return self.shown.copy()
        listed = [ids] if isinstance(ids, str) else list(ids)
        try:
            rows = np.fromiter(map(self.rows_by_id.__getitem__, listed), np.intp, len(listed))
        except (KeyError, TypeError):  # `row` accepts a number as an id, and explains other errors.
            rows = np.array([self.row(text_id) for text_id in listed], dtype=np.intp)
        chosen = np.zeros(len(self.table), dtype=bool)
        chosen[rows] = True
        return chosen

    def ids_at(self, rows: Rows | pd.Series) -> ExtensionArray:
        """These rows' ids, as a column."""
        return named_at(self.table["id"], rows)

    def digest(self, row: int) -> str:
        return digest_of(*self._spec.records.wording(row))

    def with_copies(self, first_rows: Collection[int]) -> dict[int, int]:
        """In order, each row whose wording first stands in one of these rows, with that row."""
        firsts = self._spec.records.first_copies[: len(self.table)]
        rows = np.flatnonzero(np.isin(firsts, np.fromiter(first_rows, np.intp, len(first_rows))))
        return dict(zip(rows.tolist(), firsts[rows].tolist(), strict=True))

    def fields(self, rows: Rows) -> Iterator[tuple[int, str, str]]:
        """Row, title and text of each of these rows, which must be distinct and in order."""
        titles, texts = self.table["title"].array, self.table["text"].array
        for near in np.split(rows, np.flatnonzero(np.diff(rows // _ROWS_AT_ONCE)) + 1):
            if len(near):  # Taking from a whole chunked column would first copy all of it.
                run, places = slice(near[0], near[-1] + 1), near - near[0]
                own = (column[run].take(places).to_numpy().tolist() for column in (titles, texts))
                yield from zip(near.tolist(), *own, strict=True)

    def quotes(self, passages: pd.DataFrame) -> Iterator[str]:
        """The words of each passage: row, in_title, start, end. They must be sorted by row."""
        records = self.fields(pd.unique(passages["row"].to_numpy(dtype=np.intp)))
        current, title, text = -1, "", ""
        for row, in_title, start, end in zip(
            *(passages[name] for name in ("row", "in_title", "start", "end")), strict=True
        ):
            if row != current:
                current, title, text = next(records)
            yield (title if in_title else text)[start:end]

    def located(self, passages: pd.DataFrame) -> pd.DataFrame:
        """The passages with their id, field and text."""
        return passages.assign(
            id=self.ids_at(passages["row"]),
            field=named_at(["text", "title"], passages["in_title"]),
            text=pd.array(list(self.quotes(passages)), dtype="str"),
        )
