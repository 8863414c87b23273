"""Find the texts that are alike in one aspect, and perhaps different in another."""

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask, Rows
from aspectlens._util.errors import InputError, check_count
from aspectlens._util.vectors import Vectors, centered, cosines
from aspectlens.features.characteristics import reads_trials
from aspectlens.features.neighbors.contrast import UNLIKE_WEIGHT, most_read, really_different
from aspectlens.features.neighbors.reasons import as_table, reasons_for
from aspectlens.pipeline import analyze_text
from aspectlens.store.records import Ids
from aspectlens.store.state import StudyState
from aspectlens.store.view import CorrectedView

Query = tuple[CorrectedView, int]  # a record of this study, or the one of an outside text's


def neighbors(
    view: CorrectedView,
    id: str,
    alike: str,
    unlike: str | None,
    k: int,
    ids: Ids,
    explain: bool = False,
) -> pd.DataFrame:
    row, candidates = view.row(id), view.choose(ids)
    candidates[row] = False
    if original := view.record(id)["duplicate_of"]:
        candidates &= (view.table["id"] != original).to_numpy()
    return _ranked(view, (view, row), alike, unlike, k, candidates, explain)


def neighbors_of_text(
    view: CorrectedView,
    text: str,
    alike: str,
    unlike: str | None,
    k: int,
    ids: Ids,
    explain: bool = False,
) -> pd.DataFrame:
    return _ranked(view, outside_query(view, text), alike, unlike, k, view.choose(ids), explain)


def outside_query(view: CorrectedView, text: str) -> Query:
    state = outside_text(view, text)
    return view.records.cache.get("outside view", lambda: CorrectedView(state), source=state), 0


def outside_text(view: CorrectedView, text: str) -> StudyState:
    """The state of a study of this one text, through the same lens."""
    if not isinstance(text, str) or not text.strip():
        raise InputError("The query is empty. Paste a title, an abstract or a few words.")
    # The Neighbours page asks about a pasted text once for each aspect.
    return view.records.cache.get(
        "outside text", lambda: analyze_text(view.state.spec, text), source=[text]
    )


def similarity(view: CorrectedView, first: str, second: str) -> pd.DataFrame:
    rows = [view.row(first)], view.row(second)
    spaces = map(view.vectors, view.lens.aspects)
    scores = [cosines(vectors[rows[0]], vectors[rows[1]])[0] for vectors in spaces]
    return pd.DataFrame({"aspect": view.lens.aspects, "score": scores})


def _ranked(
    view: CorrectedView,
    query: Query,
    alike: str,
    unlike: str | None,
    k: int,
    candidates: Mask,
    explain: bool,
) -> pd.DataFrame:
    check_count(k, "k")
    if alike == unlike:
        raise InputError(f"Texts cannot be alike and different in {alike}. Name two aspects.")
    vectors = query[0].corrected.vectors_of(query[1])

    def to_query(space: str) -> Vectors:
        vector = vectors[view.space_index(space)].astype(np.float32)
        return cosines(view.vectors(space), centered(vector, view.center(space)))

    if unlike is None:
        rows, scores = nearest(to_query(alike), None, candidates, k)
    elif not reads_trials(view.lens):
        rows, scores = nearest(to_query(alike), to_query(unlike), candidates, k)
    else:
        apart = UNLIKE_WEIGHT * to_query(unlike)
        rows, scores = nearest(to_query(alike), apart, candidates, most_read(k))
        kept = really_different(view, rows, query, unlike, k)
        rows, scores = rows[kept], scores[kept]
    found = pd.DataFrame({"id": view.records.ids_at(rows), "score": scores})
    if not explain:
        return found
    reasons = reasons_for(view, rows.tolist(), query, alike, unlike)
    return found.join(as_table(reasons, contrasted=unlike is not None))


def nearest(
    alike: Vectors, unlike: Vectors | None, candidates: Mask, k: int
) -> tuple[Rows, Vectors]:
    """The best k candidate rows and their scores, from cosines on one or two aspects.

    Being unrelated is as different as a text can be: a negative cosine earns nothing more, or
    oddities would outrank texts that really are alike.
    """
    scores = alike if unlike is None else alike - np.maximum(unlike, 0)
    rows = np.flatnonzero(candidates & ~np.isnan(scores))
    if len(rows) > k:
        rows = rows[scores[rows] >= np.partition(scores[rows], -k)[-k]]
    best = rows[np.argsort(-scores[rows], kind="stable")[:k]]
    return best, scores[best]
