"""The clauses that themes are made of: those with a sentiment, and complaints with no aspect."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens._util.progress import Progress
from aspectlens.lenses.catalog import restore_model
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store.view import CorrectedView

PLACE = ["row", "in_title", "start", "end"]
KEY = [*PLACE, "sentiment"]  # A clause that praises one aspect and blames another counts twice.
# The names of sentiments start so, also in many other languages.
_COMPLAINTS = ("neg", "nég", "complain", "blame", "bad", "critic", "unhappy", "dislike", "负", "差")
_PRAISE = ("pos", "praise", "good", "happy", "like", "正", "好")
_ROWS_AT_ONCE = 500


class Clauses(NamedTuple):
    """Clauses in reading order, with the aspects toward which each has its sentiment."""

    table: pd.DataFrame  # `KEY`, and the lens's score
    aspects: Mask  # (clauses, aspects)

    def where(self, chosen: Mask) -> "Clauses":
        return Clauses(self.table[chosen].reset_index(drop=True), self.aspects[chosen])


def complaint_of(lens: LensInfo) -> int | None:
    """The position of the sentiment that complaints have, if the lens has one."""
    return _first_among(lens.sentiments, _COMPLAINTS)


def praise_of(lens: LensInfo) -> int | None:
    return _first_among(lens.sentiments, _PRAISE)


def _first_among(sentiments: list[str], openings: tuple[str, ...]) -> int | None:
    return next((at for at, one in enumerate(sentiments) if one.lower().startswith(openings)), None)


def of_opinions(opinions: pd.DataFrame, lens: LensInfo) -> Clauses:
    judged = opinions[opinions["sentiment"] >= 0]
    groups = judged.groupby(KEY)
    table = groups["score"].max().reset_index()
    aspects = np.zeros((len(table), len(lens.aspects)), dtype=bool)
    aspects[groups.ngroup().to_numpy(), judged["aspect"].to_numpy()] = True
    return Clauses(table, aspects)


def lens_clauses(view: CorrectedView, progress: Progress) -> Clauses:
    """Those of all records, by the lens alone."""
    opinions = view.state.annotations.tables["opinions"]
    found = of_opinions(opinions, view.lens)
    if (complaint := complaint_of(view.lens)) is None:
        return found
    judged = _every_clause(view, progress)
    complaints = judged[judged["sentiment"] == complaint]
    others = complaints[~is_among(complaints, opinions, PLACE)]
    table = pd.concat([found.table, others[found.table.columns]], ignore_index=True)
    order = table.sort_values(KEY).index
    aspects = np.pad(found.aspects, ((0, len(others)), (0, 0)))
    return Clauses(table.loc[order].reset_index(drop=True), aspects[order])


def is_among(table: pd.DataFrame, other: pd.DataFrame, columns: list[str]) -> Mask:
    """Whether each row of `table` has the same values in these columns as a row of `other`."""
    joined = table[columns].merge(other[columns].drop_duplicates(), how="left", indicator=True)
    return np.asarray(joined["_merge"] == "both")


def _every_clause(view: CorrectedView, progress: Progress) -> pd.DataFrame:
    """Records that an earlier release analysed lack this table, and are read again."""
    annotations = view.state.annotations
    stored = annotations.tables.get("clauses", annotations.tables["opinions"].iloc[:0])
    is_unread = np.diff(annotations.bounds) > 0
    is_unread[stored["row"]] = False
    unread, parts = np.flatnonzero(is_unread), [stored]
    for first in range(0, len(unread), _ROWS_AT_ONCE):
        progress("Reading the texts again for complaints", first, len(unread))
        rows = unread[first : first + _ROWS_AT_ONCE]
        _, titles, texts = zip(*view.records.fields(rows), strict=True)
        found = restore_model(view.state.spec.lens_file).predict(titles, texts).tables["clauses"]
        parts.append(found.assign(row=rows[found["row"]].astype(np.int32)))
    return pd.concat(parts, ignore_index=True)
