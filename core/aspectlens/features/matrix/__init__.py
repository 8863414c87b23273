"""Texts counted by aspect, sentiment, topic or metadata, and the evidence gap map."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from aspectlens._util.arrays import Indices, Mask
from aspectlens._util.errors import InputError, check_count
from aspectlens.display.coverage import Coverage
from aspectlens.features.adjustment import covariates, group_columns
from aspectlens.features.adjustment.timeline import Timeline
from aspectlens.features.adjustment.trend import Series
from aspectlens.features.filters import facet, is_ordered, splits
from aspectlens.features.matrix.counts import (
    MOST_VALUES,
    Matrix,
    Side,
    ceiling_of,
    plain_side,
    split,
)
from aspectlens.features.phrase_groups import groups_of, keep_terms
from aspectlens.features.shares import categories, findings
from aspectlens.features.topics import TOPIC, require_topics
from aspectlens.features.topics.model import dominant_topics
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store import StudyStore
from aspectlens.store.coverage import coverage_of_rows
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

_INTERVAL = "with its 95% Wilson interval"
GAP_MAP_SIZE = 15
_MOST_SPLITS = 4
_MOST_BRANCHES = 100


def by_sentiment(view: CorrectedView, ids: Ids) -> Matrix:
    lens = view.lens
    if not lens.sentiments:
        raise InputError(
            f"The {lens.name} lens has no sentiments to count. "
            "Name a column of the metadata to split its aspects by."
        )
    chosen = view.choose(ids)
    found = findings(view) & chosen[:, None, None]
    names, counted, mentions = categories(lens)[1:], found[:, :, 1:], found[:, :, 0].sum(axis=0)
    return Matrix(
        "sentiments",
        plain_side("aspect", lens.aspects, mentions),
        Side("sentiment", names, counted.any(axis=1).sum(axis=0), names),
        _members(view, *np.nonzero(counted)),
        np.repeat(mentions[:, None], len(names), axis=1),
        f"Of the texts that mention an aspect, the share with each sentiment, {_INTERVAL}. "
        "A text can hold several sentiments; it is neutral if it holds none.",
        coverage=_coverage(view, chosen),
    )


def by_metadata(
    view: CorrectedView, by: str, period: str | None, sentiments: bool, ids: Ids
) -> Matrix:
    chosen = view.choose(ids)
    columns, positions = split(facet(view, by)[chosen], period)
    column_of = np.zeros(len(chosen), dtype=np.int64)
    column_of[chosen] = positions
    found = findings(view) & chosen[:, None, None]
    mentioned = found[:, :, 0]
    if names := (view.lens.sentiments if sentiments else []):
        counted = found[:, :, 1 : 1 + len(names)].reshape(len(found), -1)
        width = len(columns.labels)
        per_aspect = [np.bincount(column_of[own], minlength=width) for own in mentioned.T]
        totals = np.repeat(per_aspect, len(names), axis=0)
        note = "Of a column's texts that mention an aspect, the share with each sentiment"
    else:
        counted, totals = mentioned, np.tile(columns.texts, (mentioned.shape[1], 1))
        note = "Of a column's texts, the share that mention each aspect"
    pairs = [(aspect, name) for aspect in view.lens.aspects for name in names or [""]]
    rows = Side("aspect", [a for a, _ in pairs], counted.sum(axis=0), [s for _, s in pairs])
    records, row_of = np.nonzero(counted)
    members = _members(view, records, row_of, column_of[records])
    matrix = Matrix("metadata", rows, columns, members, totals, f"{note}, {_INTERVAL}.")
    matrix = replace(matrix, coverage=_coverage(view, chosen))
    return _with_series(view, matrix, chosen, records, row_of)


def gap_map(
    store: StudyStore,
    rows: str | None = None,
    columns: str | None = None,
    n: int = GAP_MAP_SIZE,
    comparators: bool = False,
    ids: Ids = None,
) -> Matrix:
    check_count(n, "n")
    view = store.view
    default_rows, default_columns = default_sides(view.lens.aspects)
    chosen = view.choose(ids)
    sides = rows or default_rows, columns or default_columns
    largest = partial(_largest, view, n=n, comparators=comparators, chosen=chosen)
    # The two sides are grouped in parallel, since NumPy and Arrow do most of the work.
    with ThreadPoolExecutor(1 if sides[0] == sides[1] else 2) as pool:
        (down, in_rows), (across, in_columns) = pool.map(largest, sides)
    keep_terms(store)
    pairs = in_rows.merge(in_columns, on="row").sort_values("row", kind="stable")
    members = _members(view, *pairs[["row", "place_x", "place_y"]].to_numpy().T)
    totals = np.full((len(down.labels), len(across.labels)), chosen.sum())
    note = (
        f"Texts that mention both, among {chosen.sum():,}; an empty cell is a gap. "
        "Beside each name is the number of texts that mention it."
    )
    if not comparators and "intervention" in (down.name, across.name):
        note += " Placebo and other comparators are left out."
    return Matrix("gaps", down, across, members, totals, note, coverage=_coverage(view, chosen))


def by_topic(view: CorrectedView, by: str, period: str | None, ids: Ids) -> Matrix:
    topics = require_topics(view)
    values = facet(view, by)
    asked = view.choose(ids)
    chosen = asked & (dominant_topics(topics) >= 0)
    columns, positions = split(values[chosen], period)
    main = dominant_topics(topics)[chosen]
    counted = "texts" if topics.aspect is None else f"texts that mention {topics.aspect}"
    matrix = Matrix(
        "metadata",
        plain_side(TOPIC, topics.names, np.bincount(main, minlength=len(topics))),
        columns,
        pd.DataFrame({"row": main, "column": positions, "id": view.ids[chosen]}),
        np.tile(columns.texts, (len(topics), 1)),
        f"Of a column's {counted}, the share with each topic as their heaviest, {_INTERVAL}.",
        coverage=_coverage(view, asked),
    )
    matrix = replace(matrix, ceiling=ceiling_of(matrix.counts, matrix.totals))
    return _with_series(view, matrix, chosen, np.flatnonzero(chosen), main)


def _with_series(
    view: CorrectedView, matrix: Matrix, chosen: Mask, records: Indices, rows: Indices
) -> Matrix:
    """Give ordered columns what their trends are tested on. Each record is counted in its row."""
    if matrix.columns.places is None:
        return matrix
    by = matrix.columns.name
    values = facet(view, by)[chosen]
    known = np.flatnonzero(chosen)[values.notna()]
    shape = len(chosen), len(matrix.rows.labels)
    found = scipy.sparse.csr_array((np.ones(len(rows)), (records, rows)), shape=shape)
    series = Series(Timeline(values.dropna(), covariates(view, by).take(known)), found[known])
    return replace(matrix, _series=series)


def _coverage(view: CorrectedView, chosen: Mask) -> Coverage | None:
    coverage = coverage_of_rows(view, chosen)
    return coverage if coverage.filter else None


def _members(
    view: CorrectedView, records: NDArray[Any], rows: NDArray[Any], columns: NDArray[Any]
) -> pd.DataFrame:
    ids = pd.Series(view.ids[records], dtype=object)
    return pd.DataFrame({"row": rows, "column": columns, "id": ids})


def _largest(
    view: CorrectedView, aspect: str, n: int, comparators: bool, chosen: Mask
) -> tuple[Side, pd.DataFrame]:
    sizes, places = groups_of(view, aspect).largest(n, comparators, chosen)
    return plain_side(aspect, sizes.index.tolist(), sizes), places


def has_gap_map(lens: LensInfo) -> bool:
    """Whether a gap map is the lens's matrix. "Rating by rating" would say nothing."""
    return not lens.has_opinions and len(lens.aspects) > 1


def default_sides(aspects: Sequence[str]) -> tuple[str, str]:
    """The aspects of a gap map's rows and columns."""
    if {"intervention", "outcome"} <= set(aspects):
        return "intervention", "outcome"
    return aspects[0], aspects[min(1, len(aspects) - 1)]


def split_columns(view: CorrectedView, ids: Sequence[str]) -> list[str]:
    """The first imported columns that split these texts into a readable number of groups."""
    imported = splits(view).loc[list(ids)].filter(view.table.columns)
    most = dict.fromkeys(group_columns(view), _MOST_BRANCHES)
    last_names = {}  # Columns with the same values give one split.
    for name, values in imported.items():
        count = values.nunique()
        if count > 1 and (is_ordered(values) or count <= most.get(str(name), MOST_VALUES)):
            hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
            last_names[hashlib.sha256(hashes.tobytes()).digest()] = name
    kept = set(last_names.values())
    return [str(name) for name in imported if name in kept][:_MOST_SPLITS]
