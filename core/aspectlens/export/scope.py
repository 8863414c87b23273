"""What one export covers, and the results that several of its files share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress, no_progress
from aspectlens.display.coverage import Coverage
from aspectlens.display.prose import counted
from aspectlens.features.audit.wording import is_checked
from aspectlens.features.characteristics import included, reads_trials
from aspectlens.features.characteristics.table_one import TableOne, table_one
from aspectlens.features.evidence_map.counts import EvidenceMap
from aspectlens.features.evidence_map.wording import why_empty
from aspectlens.features.highlights import highlight
from aspectlens.features.maps import MapData, map_data
from aspectlens.features.matrix import has_gap_map, split_columns
from aspectlens.features.matrix.counts import Matrix
from aspectlens.features.overview import Overview, has_praise_and_blame
from aspectlens.features.shares import findings
from aspectlens.features.summaries import SUMMARIZER
from aspectlens.features.summaries.sections import Section, per_aspect, per_leniency, usual_length
from aspectlens.lenses.protocol import SENTIMENT_SPACE
from aspectlens.study import Study, view_of

_TEXTS_AT_ONCE = 2_000
MOST_TRIALS = 10_000  # Reading so many for their evidence takes some minutes.

Phrases = dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class ExportScope:
    """The study and the texts to export. Each cached result is computed once for all files."""

    study: Study
    ids: list[str]  # in file order, without duplicates and blank records
    available: int  # how many texts the whole study shows
    window: int
    progress: Progress
    notes: list[str] = field(default_factory=list)  # what the export lacks, and why
    selection: str = ""  # the filter that chose the texts, in words

    @classmethod
    def of(
        cls,
        study: Study,
        ids: Iterable[str] | None,
        window: int,
        progress: Progress = no_progress,
        selection: str = "",
    ) -> Self:
        highlight([], window)  # This refuses a bad window before any long work.
        shown = study.filter()
        asked = set(shown if ids is None else study.filter(ids=ids))
        chosen = [text_id for text_id in shown if text_id in asked]
        if not chosen:
            raise InputError(
                "There is no text to export: the selection is empty, or holds only duplicates "
                "and blank records. Widen the selection, or export the whole study."
            )
        notes = []
        if dropped := len(asked) - len(chosen):
            notes.append(f"Left out as duplicate or blank: {counted(dropped, 'selected record')}.")
        if ids is None and (unread := set(study.marks()["id"]) - set(shown)):
            notes.append(
                "Screened, but without a title or a text, and so only in the table of decisions: "
                f"{counted(len(unread), 'record')}."
            )
        if study.pending:
            notes.append(f"Left out as not yet analysed: {counted(study.pending, 'record')}.")
        return cls(study, chosen, len(shown), window, progress, notes, selection)

    @property
    def is_selection(self) -> bool:
        return len(self.ids) < self.available

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(len(self.ids), self.available, self.selection)

    @property
    def has_estimates(self) -> bool:
        """Whether the export says how far the lens's shares have been checked."""
        return self.study.lens.has_opinions or is_checked(view_of(self.study))

    @cached_property
    def records(self) -> pd.DataFrame:
        table = self.study.table
        return table if len(self.ids) == len(table) else table[table["id"].isin(self.ids)]

    @cached_property
    def mentions(self) -> dict[str, int]:
        """Per aspect, how many of the texts mention it."""
        view = view_of(self.study)
        counts = findings(view)[view.choose(self.ids), :, 0].sum(axis=0)
        return dict(zip(self.study.aspects, counts.tolist(), strict=True))

    def phrases(self, ids: list[str]) -> Phrases:
        """By id and aspect: the phrases in reading order, each once whatever its letter case."""
        found: Phrases = {text_id: {aspect: [] for aspect in self.study.aspects} for text_id in ids}
        seen = set()
        for text_id, aspect, text in self.study.spans(ids=ids)[["id", "aspect", "text"]].to_numpy():
            phrase = " ".join(text.split())
            if (key := (text_id, aspect, phrase.casefold())) not in seen:
                seen.add(key)
                found[text_id][aspect].append(phrase)
        return found

    def in_blocks(
        self, stage: str, size: int = _TEXTS_AT_ONCE
    ) -> Iterator[tuple[pd.DataFrame, Phrases]]:
        """The records with their phrases, in blocks so that little memory is needed."""
        for first in range(0, len(self.ids), size):
            self.progress(stage, first, len(self.ids))
            block = slice(first, first + size)
            yield self.records.iloc[block], self.phrases(self.ids[block])

    @cached_property
    def overview(self) -> Overview | None:
        if not has_praise_and_blame(self.study.lens):
            return None
        return self.study.overview(ids=self.ids, selection=self.selection, progress=self.progress)

    @cached_property
    def maps(self) -> list[MapData]:
        """A map for each vector space, or a preview if the maps have not been drawn."""
        study = self.study
        by_sentiment = SENTIMENT_SPACE if SENTIMENT_SPACE in study.metadata() else None
        return [
            map_data(
                view_of(study),
                space,
                color_by=None if space in study.aspects else by_sentiment,
                selected=self.ids,
                preview=not study.has_maps,
            )
            for space in study.lens.spaces
        ]

    @cached_property
    def matrices(self) -> list[Matrix]:
        """The gap map, or else the matrices by sentiment and by `split_columns`."""
        study, ids = self.study, self.ids
        if has_gap_map(study.lens):
            gaps = study.gap_map(ids=ids)
            return [gaps] if gaps.totals.size else []
        splits = [study.matrix(name, ids=ids) for name in split_columns(view_of(study), ids)]
        return [study.matrix(ids=ids), *splits] if study.lens.sentiments else splits

    @cached_property
    def included(self) -> list[str]:
        """The texts whose evidence is exported: those that screening has kept, or else all.

        There are none if the lens reads no trials, or if reading them would take very long.
        """
        if not reads_trials(self.study.lens):
            return []
        ids = included(view_of(self.study), self.ids)
        if 0 < len(ids) <= MOST_TRIALS:
            return ids
        reason = (
            f"they are made for at most {MOST_TRIALS:,} records. Screen or filter first"
            if ids
            else "screening kept none of these records"
        )
        self.notes.append(f"Table 1, findings and the evidence map are left out, because {reason}.")
        return []

    @cached_property
    def table_one(self) -> TableOne | None:
        return table_one(view_of(self.study), self.included) if self.included else None

    @cached_property
    def evidence(self) -> EvidenceMap | None:
        if not self.included:
            return None
        found = self.study.evidence_map(ids=self.included, progress=self.progress)
        if found.rows and found.columns:
            return found
        self.notes.append(f"The evidence map is left out. {why_empty(found)}")
        return None

    @cached_property
    def topic_matrices(self) -> list[Matrix]:
        study, ids = self.study, self.ids
        if study.topics is None or not study.topic_table(ids=ids)["texts"].any():
            return []
        return [study.topic_matrix(by, ids=ids) for by in split_columns(view_of(study), ids)]

    @cached_property
    def summaries(self) -> list[Section]:
        """Overall, for each aspect, and for harsh and lenient reviewers. They need the model."""
        view, words = view_of(self.study), usual_length(self.study.lens)
        # The index of all sentences is larger than the study, so the export does not keep it.
        with view.records.cache.temporarily(SUMMARIZER):
            try:
                sections = per_aspect(view, self.ids, words, progress=self.progress)
            except InputError as error:
                self.notes.append(f"The summaries are left out. {error}")
                return []
            if self.study.knows_leniency:
                sections += per_leniency(view, self.ids, words)
        return sections
