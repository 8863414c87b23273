"""The questions that a study answers. Each method finds the rows, calls a view and names them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens.corpus import Corpus, ImportReport, as_corpus
from aspectlens.errors import InputError
from aspectlens.lenses.base import LensInfo
from aspectlens.lenses.catalog import restore_lens
from aspectlens.progress import Progress, no_progress
from aspectlens.study.analysis import language_note, read_shards, with_records
from aspectlens.study.contents import Attachment, Contents, join_shards
from aspectlens.study.matrices import GROUP_EDITS, Matrices
from aspectlens.study.store import update_attachment, update_edits, update_maps, write_study
from aspectlens.study.texts import Texts, position_of
from aspectlens.views import facets, maps, neighbors, search, terms
from aspectlens.views.matrix import Matrix

Ids = Iterable[str] | None


class Questions:
    """The base of `Study` and of its other parts."""

    def __init__(self, contents: Contents, folder: Path | None = None) -> None:
        self._contents = contents
        self._texts = Texts(contents)
        self._matrices = Matrices(self._texts)
        self._folder = folder

    def __len__(self) -> int:
        return len(self._contents.reading)

    def __contains__(self, id: object) -> bool:
        return id in self._texts.rows_by_id

    def __repr__(self) -> str:
        return f"<Study of {len(self):,} records through {self.lens.name}>"

    @property
    def name(self) -> str:
        return self._contents.setup.name or (self._folder.name if self._folder else "Study")

    @property
    def lens(self) -> LensInfo:
        return self._contents.setup.lens

    @property
    def aspects(self) -> list[str]:
        return list(self.lens.aspects)

    @property
    def corpus(self) -> Corpus:
        """All the records, ready to be analysed with another lens."""
        return self._contents.setup.corpus

    @property
    def table(self) -> pd.DataFrame:
        """The corpus's table: one row per analysed record, in file order."""
        return self._texts.table.copy(deep=False)

    @property
    def report(self) -> ImportReport:
        return self._contents.setup.corpus.report

    @property
    def seed(self) -> int:
        return self._contents.setup.seed

    @property
    def settings(self) -> dict[str, Any]:
        """The version of AspectLens and the device that made the study."""
        return dict(self._contents.setup.settings)

    @cached_property
    def notes(self) -> list[str]:
        """Warnings from the import and the lens."""
        language = language_note(self._contents.setup)
        return [*self.report.notes, *self.lens.notes, *filter(None, [language])]

    @property
    def pending(self) -> int:
        """How many records an unfinished analysis has still to read."""
        return len(self._contents.setup.corpus) - len(self)

    @property
    def new_ids(self) -> list[str]:
        """The texts that the latest addition brought."""
        first = self._contents.setup.additions[-1].first_row or len(self)
        return list(self._texts.ids[first:][self._texts.shown[first:]])

    def metadata(self) -> pd.DataFrame:
        """Indexed by id: the columns that texts can be filtered, coloured and grouped by."""
        return self._texts.facets.set_axis(pd.Index(self._texts.ids, dtype="str", name="id"))

    def record(self, id: str) -> pd.Series:
        return self._texts.table.iloc[self._texts.row(id)]

    def filter(
        self,
        query: str = "",
        *,
        aspect: str | None = None,
        where: Mapping[str, Any] | None = None,
        ids: Ids = None,
    ) -> list[str]:
        """The ids that pass a search, which may be held to one aspect, and metadata filters.

        `where` maps a column of `metadata` to a value, a list of values or a (low, high) tuple.
        """
        texts = self._texts
        chosen = texts.choose(ids)
        within = None if aspect is None else texts.aspect_index(aspect)
        if query := query.strip():
            chosen &= search.search(texts.reading, query, within) | (texts.ids == query)
        for column, wanted in (where or {}).items():
            position_of(column, list(texts.facets.columns), "column")
            chosen &= facets.matches(texts.facets[column], wanted)
        return list(texts.ids[chosen])

    def gates(self, id: str) -> pd.DataFrame:
        """One text's words: field, start, end, word, and a column of raw gates per aspect."""
        reading, record = self._texts.reading, self.record(id)
        words = reading.words_of(self._texts.row(id))
        fields = np.where(reading.in_title[words], "title", "text")
        starts, ends = reading.starts[words], reading.ends[words]
        sources = {"title": record["title"], "text": record["text"]}
        spelt = [sources[field][a:b] for field, a, b in zip(fields, starts, ends, strict=True)]
        gates = dict(zip(self.aspects, reading.gates[words].T.astype(np.float32), strict=True))
        table = pd.DataFrame(
            {"field": fields, "start": starts, "end": ends, "word": spelt, **gates}
        )
        return table.astype({"field": "str", "word": "str"})

    def spans(self, *, ids: Ids = None) -> pd.DataFrame:
        """The highlighted phrases: id, field, aspect, start, end, text, score.

        A lens with sentiment adds the column `sentiment`.
        """
        columns = ["id", "field", "aspect", "start", "end", "text", "score", "sentiment"]
        return self._texts.located("spans", ids).filter(columns)

    def top_words(self, n: int = 20, *, ids: Ids = None) -> pd.DataFrame:
        """The n most activated words per aspect: aspect, word, score, texts."""
        check_count(n, "n")
        return terms.top_words(self._texts.reading, self.aspects, self._texts.choose(ids), n)

    def opinions(self, *, ids: Ids = None) -> pd.DataFrame:
        """A row per clause and aspect: id, field, start, end, aspect, sentiment, score, text.

        The sentiment is one of the lens's own or "neutral"; it is "" for a lens without any.
        """
        if "opinions" not in self._contents.reading.tables:
            raise InputError(
                f"The {self.lens.name} lens finds phrases, not opinions. "
                "Use spans, or analyse the texts with a keyword lens."
            )
        found = self._texts.located("opinions", ids)
        return found[["id", "field", "start", "end", "aspect", "sentiment", "score", "text"]]

    def labels(self) -> pd.DataFrame:
        """Per record, the likeliest of the lens's aspects and sentiments: id, aspect, sentiment."""
        return self._texts.labels()

    def joint_terms(self, n: int = 10) -> pd.DataFrame:
        """The n top terms of each sentiment and aspect: sentiment, aspect, term, score."""
        check_count(n, "n")
        if not self.lens.sentiments:
            raise InputError(
                f"The {self.lens.name} lens has no sentiments, so it has no joint terms. "
                "Use top_words, or a keyword lens with sentiments."
            )
        table = self._contents.setup.learned["joint_terms"]
        return table.groupby(["sentiment", "aspect"]).head(n).reset_index(drop=True)

    def topic_plot(self) -> pd.DataFrame:
        """A keyword lens's topics and terms in a plane: kind, label, aspect, sentiment, x, y."""
        if "topic_plot" not in self._contents.setup.learned:
            raise InputError(
                f"The {self.lens.name} lens has no topics to plot. Use map, or a keyword lens."
            )
        return self._contents.setup.learned["topic_plot"].copy()

    def matrix(
        self,
        by: str | None = None,
        *,
        period: str | None = None,
        sentiments: bool = True,
        ids: Ids = None,
    ) -> Matrix:
        """Texts counted by aspect and sentiment, and by a column of `metadata` if one is named.

        `period` is "month", "quarter" or "year" for dates. Without `sentiments`, a matrix by
        metadata counts every mention of an aspect.
        """
        if by is None:
            return self._matrices.by_sentiment(ids)
        return self._matrices.by_metadata(by, period, sentiments, ids)

    def gap_map(
        self,
        rows: str | None = None,
        columns: str | None = None,
        *,
        n: int = 15,
        comparators: bool = False,
        ids: Ids = None,
    ) -> Matrix:
        """The n largest groups of phrases of two aspects, by default interventions and outcomes."""
        check_count(n, "n")
        return self._matrices.gap_map(rows, columns, n, comparators, ids)

    def phrase_groups(self, aspect: str, *, ids: Ids = None) -> pd.DataFrame:
        """A row per term: id; its highlight's field, start, end and text; term, group."""
        return self._matrices.phrases(aspect, ids)

    def rename_groups(
        self, aspect: str, groups: str | Sequence[str], name: str | None, *, terms: Ids = None
    ) -> None:
        """Give groups, or only some of their terms, a name. Groups of one name are merged.

        The name None hides them. A saved study keeps the edit in its folder at once.
        """
        edit = self._matrices.edit(aspect, groups, name, terms)
        self._change_edits(GROUP_EDITS, lambda edits: [*edits, edit])

    @property
    def group_edits(self) -> list[str]:
        """What `rename_groups` has done, in words, earliest first."""
        return [edit["summary"] for edit in self._matrices.edits]

    def undo_group_edit(self) -> None:
        """Take back the latest of `group_edits`, if there is one."""
        self._change_edits(GROUP_EDITS, lambda edits: edits[:-1])

    def vectors(self, aspect: str) -> NDArray[np.float32]:
        """Shape (records, d): unit rows, centred on the corpus; zeros where it is absent."""
        return self._texts.vectors(aspect).copy()

    def neighbors(
        self, id: str, alike: str, unlike: str | None = None, k: int = 10, *, ids: Ids = None
    ) -> pd.DataFrame:
        """The k texts most alike in one aspect, and optionally different in another: id, score.

        Absent is neither alike nor different: a text that lacks either aspect is no answer,
        and gets none.
        """
        row = self._texts.row(id)
        candidates = self._texts.choose(ids)
        candidates[row] = False
        if original := self.record(id)["duplicate_of"]:
            candidates &= self._texts.ids != original
        return self._nearest(self._texts, row, alike, unlike, k, candidates)

    def neighbors_of_text(
        self, text: str, alike: str, unlike: str | None = None, k: int = 10, *, ids: Ids = None
    ) -> pd.DataFrame:
        """As `neighbors`, for a text that is not in the study. This loads the lens's model."""
        query = self.read_text(text)._texts
        return self._nearest(query, 0, alike, unlike, k, self._texts.choose(ids))

    def read_text(self, text: str) -> Self:
        """A study of one outside text, with the id "0", through the same lens."""
        if not isinstance(text, str) or not text.strip():
            raise InputError("The query is empty. Paste a title, an abstract or a few words.")
        setup = replace(self._contents.setup, corpus=as_corpus([text]))
        reading = restore_lens(setup.lens_file)._read([""], setup.corpus.table["text"].tolist())
        return type(self)(Contents(setup, reading))

    def similarity(self, first: str, second: str) -> pd.DataFrame:
        """Two texts' cosine per aspect: aspect, score. NaN where either lacks the aspect."""
        rows = [self._texts.row(first)], self._texts.row(second)
        vectors = map(self._texts.vectors, self.aspects)
        scores = [neighbors.cosines(space[rows[0]], space[rows[1]])[0] for space in vectors]
        return pd.DataFrame({"aspect": self.aspects, "score": scores})

    @property
    def has_maps(self) -> bool:
        return bool(self._contents.maps)

    def draw_maps(self, *, progress: Progress = no_progress) -> None:
        """Lay every map out afresh with UMAP. A saved study keeps the result in its folder."""
        self._contents.maps.update(self._texts.draw_maps(progress))
        if self._folder is not None:
            with suppress(InputError):  # in a busy or read-only folder they stay in memory
                update_maps(self._folder, self._contents)

    def map(self, aspect: str, *, preview: bool = False) -> pd.DataFrame:
        """The texts that have the aspect, laid out by UMAP: id, x, y.

        The first call draws the maps. `preview` gives principal components instead, at once.
        """
        texts = self._texts
        rows = texts.mapped_rows(aspect)
        if preview:
            points = maps.principal_components(texts.vectors(aspect)[rows])
        else:
            if not self.has_maps:
                self.draw_maps()
            points = texts.extended_map(aspect)
        return points.assign(id=pd.array(texts.ids[rows], dtype="str"))[["id", "x", "y"]]

    def regions(self, aspect: str, *, preview: bool = False) -> pd.DataFrame:
        """The map, with each text's region named by its top words: id, x, y, region."""
        texts, points = self._texts, self.map(aspect, preview=preview)
        found = maps.find_regions(points[["x", "y"]].to_numpy(), seed=self.seed)
        groups = np.full(len(self), -1)
        groups[texts.mapped_rows(aspect)] = found
        index = texts.aspect_index(aspect) if aspect in self.aspects else None
        names = terms.name_groups(texts.reading, index, groups)
        return points.assign(region=pd.array(names, dtype="str")[found])

    def add(
        self, corpus: Corpus | list[str] | pd.DataFrame, *, progress: Progress = no_progress
    ) -> Self:
        """A new, unsaved study with these records too. Only they are read; map points stay."""
        setup = with_records(self._contents.setup, as_corpus(corpus))
        shards = [self._contents.reading, *read_shards(setup, len(self), progress)]
        grown = replace(self._contents, setup=setup, reading=join_shards(setup, shards))
        own = replace(grown, edits=dict(grown.edits), attachments=dict(grown.attachments))
        return type(self)(replace(own, maps=Texts(grown).extended_maps()))

    def save(self, path: str | Path) -> None:
        """Write the study as a folder. It replaces a study there, but never anything else."""
        folder = Path(path).expanduser().absolute()
        write_study(folder, self._contents)
        self._folder = folder

    def _change_edits(self, kind: str, change: Callable[[list[Any]], list[Any]]) -> None:
        """Change one list of the user's own edits. A saved study keeps it in its folder at once."""
        if self._folder is None:
            self._contents.edits[kind] = change(self._contents.edits.get(kind, []))
        else:
            update_edits(self._folder, self._contents, kind, change)

    def _attach(self, name: str, attachment: Attachment) -> None:
        """Keep a result that could be made again, so a busy or read-only folder is no error."""
        self._contents.attachments[name] = attachment
        if self._folder is not None:
            with suppress(InputError):
                update_attachment(self._folder, self._contents, name)

    def _nearest(
        self,
        source: Texts,
        row: int,
        alike: str,
        unlike: str | None,
        k: int,
        candidates: NDArray[np.bool_],
    ) -> pd.DataFrame:
        check_count(k, "k")
        if alike == unlike:
            raise InputError(f"Texts cannot be alike and different in {alike}. Name two aspects.")
        rows, scores = neighbors.nearest(
            self._texts.cosines(alike, source, row),
            None if unlike is None else self._texts.cosines(unlike, source, row),
            candidates,
            k,
        )
        return pd.DataFrame({"id": pd.array(self._texts.ids[rows], dtype="str"), "score": scores})


def check_count(count: int, name: str) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"{name} must be a whole number from 1 up, not {count!r}. Try 10.")
