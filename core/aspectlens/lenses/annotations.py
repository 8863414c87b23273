"""What a lens finds in a set of records: the one result that every feature works from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, GrowableArray, Indices, Mask, ranges
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.spans import find_spans
from aspectlens.text.stop_words import is_worth_listing
from aspectlens.text.words import Words, position_key

PER_WORD = ("in_title", "starts", "ends", "term_ids", "gates")  # arrays with a row for each word


@dataclass(frozen=True)
class Annotations:
    """Gates per word, and vectors and tables of results per record.

    Every table has a `row` column, the record's position, and is sorted by it. Aspects and
    sentiments in tables are positions in the lens's lists.

    - `spans`, from every lens: row, in_title, aspect, start, end, score.
    - `opinions`, where the lens has them: row, in_title, start, end, aspect, sentiment, score.
      Sentiment -1 is neutral.
    - `clauses`, likewise: every clause with its sentiment as a whole, and no aspect. Records that
      an earlier release analysed have none.
    - `labels`, likewise, one per record: row, aspect, sentiment.
    """

    bounds: NDArray[np.int64]  # (records + 1,): record i has the words bounds[i]:bounds[i + 1]
    in_title: Mask  # (words,)
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    term_ids: NDArray[np.int32]
    terms: list[str]  # the distinct words, in lower case
    gates: NDArray[np.float16]  # (words, aspects), raw
    vectors: NDArray[np.float16]  # (records, spaces, d): unit rows, zeros where nothing is found
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def from_gates(
        cls,
        words: Words,
        gates: Floats,
        vectors: Floats,
        thresholds: Sequence[float],
        **tables: pd.DataFrame,
    ) -> Self:
        """Cut spans at the thresholds, and blank an aspect's vector where it has no span.

        The vectors' first spaces are the aspects; a lens with sentiment adds one for that.
        """
        stored_gates = gates.astype(np.float16)
        spans = find_spans(words, stored_gates.astype(np.float32), thresholds)
        found = np.ones(vectors.shape[:2], dtype=bool)
        found[:, : len(thresholds)] = False
        found[spans["row"], spans["aspect"]] = True
        term_ids, terms = words.terms
        return cls(
            bounds=words.bounds,
            in_title=words.in_title,
            starts=words.starts,
            ends=words.ends,
            term_ids=term_ids.astype(np.int32),
            terms=terms,
            gates=stored_gates,
            vectors=(unit_rows(vectors) * found[..., None]).astype(np.float16),
            tables={"spans": spans, **tables},
        )

    @classmethod
    def concat(cls, parts: Iterable[Self], sources: Indices | None = None, room: int = 0) -> Self:
        """Join parts one at a time, so that they need not all be in memory.

        `sources` gives each record's own position, or that of an earlier duplicate whose results it
        takes. `room` is an estimate of the number of words, which saves copying.
        """
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        bounds = [0]
        arrays: dict[str, GrowableArray] = {}
        tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        for part in _renumbered(parts, vocabulary):
            first = len(bounds) - 1
            if not arrays:
                arrays = {name: GrowableArray(getattr(part, name), room) for name in PER_WORD}
                records = 0 if sources is None else len(sources)
                arrays["vectors"] = GrowableArray(part.vectors, records)
            for start, end, distance in _runs(first, len(part), sources):
                if distance:
                    start, end = first + start - distance, first + end - distance
                edges = np.asarray((bounds if distance else part.bounds)[start : end + 1])
                for name, array in arrays.items():
                    within = slice(start, end) if name == "vectors" else slice(edges[0], edges[-1])
                    array.extend((array.filled if distance else getattr(part, name))[within])
                bounds += (edges[1:] - edges[0] + bounds[-1]).tolist()
            for name, table in part.tables.items():
                tables[name].append(table.assign(row=table["row"] + first))
        joined = cls(
            bounds=np.array(bounds, dtype=np.int64),
            terms=list(vocabulary),
            tables={name: pd.concat(frames, ignore_index=True) for name, frames in tables.items()},
            **{name: array.filled for name, array in arrays.items()},
        )
        if sources is None or np.array_equal(sources[: len(joined)], np.arange(len(joined))):
            return joined
        return replace(joined, tables=joined._tables_of(sources[: len(joined)]))

    def take(self, rows: Indices) -> Self:
        """The annotations of these records, in this order. A record may be taken twice."""
        lengths = self.bounds[rows + 1] - self.bounds[rows]
        words = ranges(self.bounds[rows], lengths)
        return type(self)(
            bounds=np.concatenate([[0], lengths]).cumsum(dtype=np.int64),
            terms=self.terms,
            vectors=self.vectors[rows],
            tables=self._tables_of(rows),
            **{name: getattr(self, name).take(words, axis=0) for name in PER_WORD},
        )

    def split(self, size: int) -> Iterator[Self]:
        """Parts of `size` records, each with only its own terms. `concat` undoes it."""
        for first in range(0, len(self), size):
            part = self.take(np.arange(first, min(first + size, len(self))))
            term_ids, used = pd.factorize(part.term_ids, sort=True)
            terms = [self.terms[term] for term in used.tolist()]
            yield replace(part, term_ids=term_ids.astype(np.int32), terms=terms)

    def _tables_of(self, rows: Indices) -> dict[str, pd.DataFrame]:
        tables = {}
        for name, table in self.tables.items():
            column = table["row"].to_numpy()
            wanted = rows.astype(column.dtype)  # or the search would convert the whole column
            first, end = column.searchsorted(wanted), column.searchsorted(wanted + 1)
            entries, counts = ranges(first, end - first), end - first
            new_rows = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
            tables[name] = table.iloc[entries].assign(row=new_rows).reset_index(drop=True)
        return tables

    def with_records(self, rows: Indices, revised: Self) -> Self:
        """A copy with other gates, vectors and tables for these records. Their words must match."""
        gates, vectors, tables = self.gates.copy(), self.vectors.copy(), {}
        words = ranges(self.bounds[rows], np.diff(revised.bounds))
        gates[words], vectors[rows] = revised.gates, revised.vectors
        for name, table in self.tables.items():
            new = revised.tables[name]
            new = new.assign(row=rows[new["row"]].astype(np.int32))
            joined = pd.concat([table[~table["row"].isin(rows)], new])
            tables[name] = joined.sort_values("row", kind="stable", ignore_index=True)
        return replace(self, gates=gates, vectors=vectors, tables=tables)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def words_of(self, row: int) -> slice:
        return slice(int(self.bounds[row]), int(self.bounds[row + 1]))

    @cached_property
    def rows(self) -> NDArray[np.int32]:
        """The record that each word belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def is_content(self) -> Mask:
        """Per term, whether it is worth listing."""
        return np.array([is_worth_listing(term) for term in self.terms], dtype=bool)

    @cached_property
    def marked(self) -> Mask:
        """Whether each word lies in a span of each aspect, shape (words, aspects)."""
        return self.words_in(self.tables["spans"])

    @cached_property
    def closing_sentiments(self) -> NDArray[np.int16]:
        """For the last word of each span, that span's sentiment; -1 for every other word."""
        closing = np.full(len(self.starts), -1, dtype=np.int16)
        if "opinions" in self.tables:
            spans = self.tables["spans"]
            _, ends = self.word_ranges(spans)
            closing[ends - 1] = span_sentiments(spans, self.tables["opinions"])
        return closing

    def words_in(self, spans: pd.DataFrame) -> Mask:
        """As `marked`, for any table of passages."""
        edges = np.zeros((len(self.starts) + 1, self.gates.shape[1]), dtype=np.int8)
        for words, step in zip(self.word_ranges(spans), (1, -1), strict=True):
            np.add.at(edges, (words, spans["aspect"].to_numpy()), step)
        return edges.cumsum(axis=0, dtype=np.int8)[:-1] > 0

    def marked_words_in(self, passages: pd.DataFrame) -> NDArray[np.int64]:
        """How many words of each passage lie in spans of its aspect."""
        totals = np.pad(self.marked, ((1, 0), (0, 0))).cumsum(axis=0)
        aspects = passages["aspect"].to_numpy()
        first, end = self.word_ranges(passages)
        return np.asarray(totals[end, aspects] - totals[first, aspects])

    def word_ranges(self, spans: pd.DataFrame) -> tuple[Indices, Indices]:
        """The position of each span's first word, and that of the word after its last."""
        words = position_key(self.rows, self.in_title, self.starts)
        rows, in_title = spans["row"].to_numpy(), spans["in_title"].to_numpy()
        first, end = (position_key(rows, in_title, spans[at].to_numpy()) for at in ("start", "end"))
        return words.searchsorted(first), words.searchsorted(end)


def with_consistent_labels(annotations: Annotations) -> Annotations:
    """Replace each record's label if its revised highlights no longer support that label."""
    if "labels" not in annotations.tables:
        return annotations
    labels, opinions = annotations.tables["labels"], annotations.tables["opinions"]
    words = np.zeros((len(annotations), annotations.gates.shape[1]), dtype=np.int64)
    np.add.at(words, annotations.rows, annotations.marked)
    aspects = _supported(labels["aspect"], words)
    polar = opinions[
        (opinions["sentiment"] >= 0) & (opinions["aspect"] == aspects[opinions["row"]])
    ]
    sentiments = 1 + max([0, *labels["sentiment"], *polar["sentiment"]])
    votes = np.zeros((len(annotations), sentiments), dtype=np.int64)
    np.add.at(votes, (polar["row"].to_numpy(), polar["sentiment"].to_numpy()), 1)
    labels = labels.assign(aspect=aspects, sentiment=_supported(labels["sentiment"], votes))
    return replace(annotations, tables={**annotations.tables, "labels": labels})


def _supported(choices: pd.Series, counts: NDArray[np.int64]) -> NDArray[np.int16]:
    """Each row's choice, unless its count is 0 and another's is not: then the commonest."""
    is_supported = (counts[np.arange(len(counts)), choices] > 0) | ~counts.any(axis=1)
    return np.where(is_supported, choices, counts.argmax(axis=1)).astype(np.int16)


def span_sentiments(spans: pd.DataFrame, opinions: pd.DataFrame) -> pd.Series:
    """For each span, the sentiment of its aspect's opinion in the clause where it starts."""
    keys = ["row", "in_title", "aspect"]
    types = dict.fromkeys([*keys, "start"], "int64")
    pairs = pd.merge_asof(
        spans[list(types)].astype(types).reset_index(names="span").sort_values("start"),
        opinions[[*types, "end", "sentiment"]].astype(types).sort_values("start"),
        on="start",
        by=keys,
    ).set_index("span")
    return pairs["sentiment"].where(pairs["start"] < pairs["end"], -1).astype(int)[spans.index]


def _renumbered(parts: Iterable[Annotations], vocabulary: dict[str, int]) -> Iterator[Annotations]:
    """Give the parts' terms their ids in the vocabulary, adding new terms to it.

    Parts that share the first part's list of terms already have the right ids.
    """
    first_terms: list[str] | None = None
    for part in parts:
        if part.terms is not first_terms:
            merged = np.fromiter(map(vocabulary.__getitem__, part.terms), np.int32, len(part.terms))
            if first_terms is None and len(vocabulary) == len(part.terms):
                first_terms = part.terms
            part = replace(part, term_ids=merged.take(part.term_ids))
        yield part


def _runs(first: int, size: int, sources: Indices | None) -> list[tuple[int, int, int]]:
    """Cut a part into runs whose records' sources lie equally far back: start, end, distance."""
    if sources is None or not size:
        return [(0, size, 0)]
    distance = np.arange(first, first + size) - sources[first : first + size]
    cuts = [0, *(np.flatnonzero(np.diff(distance)) + 1).tolist(), size]
    return [(start, end, int(distance[start])) for start, end in pairwise(cuts)]
