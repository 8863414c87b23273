"""A study's records by position: the link between ids and names and the views' arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens.errors import InputError
from aspectlens.lenses.base import NEUTRAL, SENTIMENT_SPACE
from aspectlens.lenses.reading import Reading, span_sentiments
from aspectlens.progress import Progress
from aspectlens.study.contents import Contents
from aspectlens.study.corrected_reading import corrected
from aspectlens.study.corrections import CORRECTIONS, FIELDS, Highlights, Span, outcome
from aspectlens.study.kept_topics import TOPIC, KeptTopics
from aspectlens.study.marks import mark_column
from aspectlens.views import facets, maps, neighbors

__all__ = ["MIXED", "NEUTRAL", "Texts", "position_of"]

MIXED = "mixed"


class Texts:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.steps = contents.edits.get(CORRECTIONS, [])
        self.lens = contents.setup.lens
        self.table = contents.setup.corpus.table.iloc[: len(contents.reading)]
        self.ids: NDArray[np.object_] = self.table["id"].to_numpy(dtype=object)
        self._spaces: dict[int, tuple[neighbors.Vectors, neighbors.Vectors]] = {}
        self.topics = KeptTopics(self)

    @cached_property
    def corrections(self) -> dict[int, Highlights]:
        """By row, the highlights that the user has settled for any of this lens's aspects."""
        aspects = set(self.lens.aspects)
        settled = {key: own for key, own in outcome(self.steps).items() if aspects & own.keys()}
        digests = self.contents.setup.digests[: len(self.ids)] if settled else []
        return {row: settled[digest] for row, digest in enumerate(digests) if digest in settled}

    @cached_property
    def reading(self) -> Reading:
        return corrected(self.contents.reading, self.lens, self.corrections)

    def reading_of(self, row: int) -> Reading:
        """One record's part of `reading`, which in a large study is much the quicker to work on."""
        return self.reading.take(np.array([row]))

    def highlights(self, row: int) -> Highlights:
        own = self.reading_of(row).tables
        spans = own["spans"].assign(sentiment="")
        if self.lens.sentiments:
            spans["sentiment"] = self.sentiment_names(span_sentiments(spans, own["opinions"]))
        found: Highlights = {aspect: [] for aspect in self.lens.aspects}
        columns = spans[["aspect", "in_title", "start", "end", "sentiment"]]
        for aspect, in_title, *rest in columns.to_numpy(dtype=object).tolist():
            found[self.lens.aspects[aspect]].append(Span(FIELDS[not in_title], *rest))
        return {aspect: sorted(listed) for aspect, listed in found.items()}

    @cached_property
    def shown(self) -> NDArray[np.bool_]:
        """The records that views show: not duplicates, and not those with nothing to read."""
        blank = (self.table["title"].str.strip() == "") & (self.table["text"].str.strip() == "")
        return np.asarray((self.table["duplicate_of"] == "") & ~blank)

    @property
    def facets(self) -> pd.DataFrame:
        """Screening marks and topics change, so their columns are not cached with the rest."""
        found = self._fixed_facets
        changing = {
            _unused_name("screening", found.columns): mark_column(self.contents.edits, self.table),
            self.topic_facet: self.topics.column(),
        }
        return found.assign(**{name: one for name, one in changing.items() if one is not None})

    @property
    def topic_facet(self) -> str:
        return _unused_name(TOPIC, self._fixed_facets.columns)

    @cached_property
    def _fixed_facets(self) -> pd.DataFrame:
        found = facets.facets(self.table)
        first_rows = [addition.first_row for addition in self.contents.setup.additions]
        if len(first_rows) > 1:
            new = self.table.index >= first_rows[-1]
            found[_unused_name("added", found.columns)] = np.where(new, "new", "earlier")
        for name, values in self._sentiment_facets().items():
            found[_unused_name(name, found.columns)] = values
        if self.corrections:
            settled = self.table.index.isin(list(self.corrections))
            found[_unused_name("corrected", found.columns)] = np.where(settled, "yes", "no")
        return found

    def _sentiment_facets(self) -> dict[str, pd.Series]:
        """What each text feels overall, and about each aspect."""
        if not self.lens.sentiments:
            return {}
        opinions = self.reading.tables["opinions"]
        found = {SENTIMENT_SPACE: self.labels()["sentiment"]}
        for index, aspect in enumerate(self.lens.aspects):
            own = opinions[opinions["aspect"] == index]
            felt = own[own["sentiment"] >= 0].groupby("row")["sentiment"]
            values = pd.Series(facets.NO_VALUE, index=self.table.index, dtype="str")
            values[own["row"]] = NEUTRAL
            values.update(self.sentiment_names(felt.first()).where(felt.nunique() == 1, MIXED))
            found[f"{SENTIMENT_SPACE} on {aspect}"] = values
        return found

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {text_id: row for row, text_id in enumerate(self.ids)}

    def row(self, text_id: str) -> int:
        try:
            return self.rows_by_id[str(text_id)]
        except KeyError:
            raise InputError(
                f"The study has no text with the id {text_id!r}. "
                f"Its ids are in study.table, and start with {self.ids[0]!r}."
            ) from None

    def choose(self, ids: Iterable[str] | None) -> NDArray[np.bool_]:
        """A mask of these records, or by default of all that views show."""
        if ids is None:
            return self.shown.copy()
        chosen = np.zeros(len(self.ids), dtype=bool)
        chosen[[self.row(text_id) for text_id in ([ids] if isinstance(ids, str) else ids)]] = True
        return chosen

    def aspect_index(self, aspect: str) -> int:
        return position_of(aspect, self.lens.aspects, "aspect")

    def vectors(self, space: str) -> neighbors.Vectors:
        return self._centered(space)[0]

    def cosines(self, space: str, source: "Texts", row: int) -> neighbors.Vectors:
        """Every record's cosine to one record of `source`, which may be another study's."""
        vectors, center = self._centered(space)
        query = source.reading.vectors[row, self.lens.spaces.index(space)].astype(np.float32)
        return neighbors.cosines(vectors, neighbors.centered(query, center))

    def _centered(self, space: str) -> tuple[neighbors.Vectors, neighbors.Vectors]:
        index = position_of(space, self.lens.spaces, "aspect")
        if index not in self._spaces:
            raw = self.reading.vectors[:, index].astype(np.float32)
            center = neighbors.center_of(raw[self.shown])
            self._spaces[index] = neighbors.centered(raw, center), center
        return self._spaces[index]

    def located(self, table: str, ids: Iterable[str] | None) -> pd.DataFrame:
        """One of the reading's tables of passages, with ids, names and the passages' text."""
        found = self.reading.tables[table]
        found = found[self.choose(ids)[found["row"]]].reset_index(drop=True)
        rows, positions = np.unique(found["row"], return_inverse=True)
        fields = [self.table[name].iloc[rows].tolist() for name in ("text", "title")]
        places = zip(positions, found["in_title"], found["start"], found["end"], strict=True)
        if table == "spans" and self.lens.sentiments:
            opinions = self.reading.tables["opinions"]
            found["sentiment"] = span_sentiments(found, opinions[opinions["row"].isin(rows)])
        if "sentiment" in found:
            found["sentiment"] = self.sentiment_names(found["sentiment"])
        return found.assign(
            id=pd.array(self.ids[found["row"]], dtype="str"),
            field=pd.array(np.where(found["in_title"], "title", "text"), dtype="str"),
            aspect=pd.array(self.lens.aspects, dtype="str")[found["aspect"].to_numpy()],
            text=pd.array([fields[title][at][a:b] for at, title, a, b in places], dtype="str"),
        )

    def labels(self) -> pd.DataFrame:
        if "labels" in self.reading.tables:
            found = self.reading.tables["labels"]
        else:
            sums = [np.bincount(self.reading.rows, g, len(self.ids)) for g in self.reading.gates.T]
            found = pd.DataFrame({"aspect": np.argmax(sums, axis=0), "sentiment": -1})
        return pd.DataFrame(
            {
                "id": self.ids,
                "aspect": np.array(self.lens.aspects)[found["aspect"]],
                "sentiment": self.sentiment_names(found["sentiment"]),
            },
            dtype="str",
        )

    def sentiment_names(self, positions: pd.Series) -> pd.Series:
        names = [*self.lens.sentiments, NEUTRAL if self.lens.sentiments else ""]
        return pd.Series(np.array(names)[positions], index=positions.index, dtype="str")

    def mapped_rows(self, space: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.shown & self.vectors(space).any(axis=1))

    def draw_maps(self, progress: Progress) -> dict[str, pd.DataFrame]:
        rows = {space: self.mapped_rows(space) for space in self.lens.spaces}
        vectors = {space: self.vectors(space)[rows[space]] for space in rows}
        drawn = maps.draw_maps(vectors, seed=self.contents.setup.seed, progress=progress)
        return {space: points.assign(row=rows[space]) for space, points in drawn.items()}

    def extended_map(self, space: str) -> pd.DataFrame:
        """The stored map, with the records that came later placed among its points."""
        rows, stored = self.mapped_rows(space), self.contents.maps[space]
        stored = stored[stored["row"].isin(rows)]
        known = stored.set_axis(np.searchsorted(rows, stored["row"]))
        return maps.extend_map(self.vectors(space)[rows], known).assign(row=rows)

    def layout(self, space: str) -> maps.Layout:
        return maps.Layout.of(self.extended_map(space))

    def extended_maps(self) -> dict[str, pd.DataFrame]:
        return {space: self.extended_map(space) for space in self.contents.maps}


def position_of(name: str, names: Sequence[str], kind: str) -> int:
    if not isinstance(name, str) or name not in names:
        choices = f"Choose from {', '.join(names)}." if names else "It has none."
        raise InputError(f"The study has no {kind} {name!r}. {choices}")
    return names.index(name)


def _unused_name(name: str, taken: pd.Index) -> str:
    return _unused_name(f"{name}_", taken) if name in taken else name
