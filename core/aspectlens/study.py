"""The `Study` that users hold, and the two ways to get one.

A member is a signature, a docstring and a call into a feature. The work is done in `features/`.
"""

import copy
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.corpus.dates import DateOrder
from aspectlens.corpus.model import ImportReport
from aspectlens.features import (
    abstractive,
    audit,
    characteristics,
    connectives,
    corrections,
    drivers,
    duplicates,
    evidence_map,
    filters,
    findings,
    highlights,
    history,
    joint_topics,
    language_model,
    maps,
    matrix,
    neighbors,
    notebook,
    opinion_vectors,
    overview,
    phrase_groups,
    reviewer_bias,
    screening,
    stories,
    suggestions,
    summaries,
    themes,
    topics,
    trends,
    words,
)
from aspectlens.features.abstractive import DEFAULT_MODEL, WrittenSummary
from aspectlens.features.audit import USUAL_SIZE, teaching
from aspectlens.features.audit import answers as audit_answers
from aspectlens.features.audit.answers import AUDIT, TEACHING, Answers
from aspectlens.features.characteristics import edits as cell_edits
from aspectlens.features.columns import editing as column_editing
from aspectlens.features.corrections import learning
from aspectlens.features.corrections.span_exchange import SpanImport
from aspectlens.features.duplicates import recheck
from aspectlens.features.evidence_map import MAP_SIZE, Opened, protocol
from aspectlens.features.evidence_map.counts import EvidenceMap
from aspectlens.features.evidence_map.protocol import PROTOCOL, Protocol, Wanted
from aspectlens.features.language_model.model import LanguageModel
from aspectlens.features.language_model.settings import Design
from aspectlens.features.matrix import GAP_MAP_SIZE
from aspectlens.features.matrix.counts import Matrix
from aspectlens.features.notebook import HighlightedText
from aspectlens.features.overview import Overview
from aspectlens.features.screening import criteria, importing, marking, ranking, stopping
from aspectlens.features.screening.agreement import Agreement, agreement
from aspectlens.features.screening.criteria import Criteria, Words
from aspectlens.features.screening.importing import MarkImport
from aspectlens.features.screening.reasons import reasons_of, set_reasons
from aspectlens.features.screening.stopping import Stopping
from aspectlens.features.stories.grouping import LIKENESS
from aspectlens.features.summaries import Keywords
from aspectlens.features.summaries.summary import Comparison, Summary
from aspectlens.features.themes import editing as theme_editing
from aspectlens.features.topics.model import Topics
from aspectlens.lenses import Lens, model_of
from aspectlens.lenses.protocol import LensInfo
from aspectlens.models.device import using_device
from aspectlens.pipeline import add_records, analyze_corpus, notes_on
from aspectlens.pipeline.cluster import open_cluster
from aspectlens.pipeline.saving import save_study
from aspectlens.store import StudyStore
from aspectlens.store.log import COLUMNS
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

if TYPE_CHECKING:
    from aspectlens.features.notebook.figures import MatplotlibFigures, PlotlyFigures


class Study:
    """A corpus seen through a lens, with your own work on it. Get one from `analyze` or `load`.

    Duplicates and blank records have rows in `table`, `vectors` and `labels`, and are left out of
    everything else. A member that takes `ids` looks only at those texts. A saved study writes each
    correction, mark and other decision to its folder at once. Undo takes back only the steps that
    this object made or was opened with, and never those of another program that has written since.
    """

    def __init__(self, store: StudyStore) -> None:
        self._store = store

    @property
    def _view(self) -> CorrectedView:
        return self._store.view

    def __copy__(self) -> Self:
        return type(self)(copy.copy(self._store))

    def __len__(self) -> int:
        return len(self._view)

    def __contains__(self, id: object) -> bool:
        return id in self._view.records.rows_by_id

    def __repr__(self) -> str:
        return f"<Study of {len(self):,} records through {self.lens.name}>"

    def _repr_html_(self) -> str:
        return notebook.study_html(self._view, self.name, self.notes)

    # The study as a whole

    @property
    def name(self) -> str:
        """The name that it was given on the dashboard, or else its folder's name."""
        return self._store.name

    @property
    def lens(self) -> LensInfo:
        """The name, aspects, sentiments and settings of the lens that made the study."""
        return self._view.lens

    @property
    def aspects(self) -> list[str]:
        """The names of the lens's aspects, in order."""
        return list(self.lens.aspects)

    @property
    def seed(self) -> int:
        """The random seed of the analysis, which maps and rankings use too."""
        return self._view.seed

    @property
    def settings(self) -> dict[str, Any]:
        """The version of AspectLens and the device that made the study."""
        return dict(self._store.state.spec.settings)

    @property
    def notes(self) -> list[str]:
        """Warnings from the import and from the lens, and about `waiting_decisions`."""
        view = self._view
        notes = view.records.cache.get("notes", lambda: notes_on(view.state.spec))
        return [*notes, *history.waiting_notes(view)]

    @property
    def pending(self) -> int:
        """How many records an unfinished analysis has still to read."""
        return self._store.state.pending

    def add(
        self, corpus: Corpus | list[str] | pd.DataFrame, *, progress: Progress = no_progress
    ) -> Self:
        """A new, unsaved study with these records too. Earlier points keep their places on maps."""
        grown = add_records(self._store.state, as_corpus(corpus), progress)
        return type(self)(self._store.unsaved_copy(grown))

    def save(self, path: str | Path) -> None:
        """Write the study as a folder. It replaces another study there, but never anything else.

        The folder's decisions stay, and apply to the records that match. If this is an outdated
        copy of the folder's study, the folder also keeps its newer records, lens and results.
        """
        save_study(self._store, Path(path).expanduser().absolute())

    def waiting_decisions(self) -> pd.DataFrame:
        """The decisions whose record or aspect the study lacks now: kind, id, text, decision, time.

        Each applies again as soon as its record or aspect is back.
        """
        return history.waiting(self._view)

    # Records

    @property
    def corpus(self) -> Corpus:
        """All the records, ready to be analysed with another lens."""
        return self._view.records.corpus

    @property
    def table(self) -> pd.DataFrame:
        """The corpus's table, with one row for each analysed record, in file order."""
        return self._view.table.copy(deep=False)

    @property
    def report(self) -> ImportReport:
        """What the import read and left out. Its counts follow `set_duplicate`."""
        return self.corpus.report

    @property
    def new_ids(self) -> list[str]:
        """The texts that the latest addition brought."""
        return filters.new_ids(self._view)

    def record(self, id: str) -> pd.Series:
        """One row of `table`."""
        return self._view.record(id)

    def metadata(self) -> pd.DataFrame:
        """The columns that texts can be filtered, coloured and grouped by, indexed by id.

        Each has the type that `columns` lists. A column that fills the role "item" or "reviewer"
        is there under your own name and under the role's.
        """
        return filters.metadata_with_roles(self._view)

    def filter(
        self,
        query: str = "",
        *,
        aspect: str | None = None,
        where: Mapping[str, Any] | None = None,
        ids: Ids = None,
    ) -> list[str]:
        """The ids of the texts that match a search and filters.

        With `aspect`, the words must lie in that aspect's highlights. `where` maps a column of
        `metadata` to a value, a list of values or a (low, high) tuple.
        """
        return filters.filter_ids(self._view, query, aspect, where, ids)

    # Columns

    def columns(self) -> pd.DataFrame:
        """The imported columns: column, type, guessed, values, empty, unfit, examples, note.

        `values` counts the distinct ones. `empty` counts the records without one, which include
        the `unfit` ones, whose value is not of the column's type.
        """
        return column_editing.column_table(self._view).copy()

    def set_column_type(
        self,
        column: str,
        type: str | None,
        *,
        day_first: bool | None = None,
        year_first: bool | None = None,
    ) -> None:
        """Say that a column is a "category", "number", "date" or "identifier". None guesses again.

        Values that do not fit count as empty, with a warning, and `table` stays as it is.
        `day_first` and `year_first` settle the order within dates, as in `read`.
        """
        order = DateOrder(day_first, year_first)
        if note := column_editing.set_type(self._store, column, type, order):
            warnings.warn(note, stacklevel=2)

    def undo_column_type(self) -> None:
        """Take back the latest change of a column's type."""
        self._store.undo(COLUMNS)

    def redo_column_type(self) -> None:
        """Bring back what `undo_column_type` took back last, unless another change has followed."""
        self._store.redo(COLUMNS)

    # Highlights and words

    def gates(self, id: str) -> pd.DataFrame:
        """One text's words: field, start, end, word, and a column of raw gates for each aspect."""
        return highlights.gates(self._view, id)

    def spans(self, *, ids: Ids = None) -> pd.DataFrame:
        """The highlighted phrases: id, field, aspect, start, end, text, score.

        A lens with sentiments adds the column `sentiment`.
        """
        return highlights.spans(self._view, ids)

    def opinions(self, *, ids: Ids = None) -> pd.DataFrame:
        """A row for each clause and aspect: id, field, start, end, aspect, sentiment, score, text.

        It needs a keyword lens. The sentiment is one of the lens's own or "neutral", or "" if the
        lens has no sentiments.
        """
        return highlights.opinions(self._view, ids)

    def labels(self) -> pd.DataFrame:
        """Each record's likeliest aspect and sentiment: id, aspect, sentiment."""
        return highlights.labels(self._view)

    def top_words(self, n: int = 20, *, ids: Ids = None) -> pd.DataFrame:
        """The n words with the highest gates in each aspect: aspect, word, score, texts."""
        return words.top_words(self._view, n, ids)

    def joint_terms(self, n: int = 10) -> pd.DataFrame:
        """The n top terms for each sentiment on each aspect: sentiment, aspect, term, score.

        It needs a lens with sentiments.
        """
        return joint_topics.joint_terms(self._view, n)

    def topic_plot(self) -> pd.DataFrame:
        """A keyword lens's topics and terms in a plane: kind, label, aspect, sentiment, x, y."""
        return joint_topics.topic_points(self._view)

    # Neighbours and maps

    def vectors(self, aspect: str) -> NDArray[np.float32]:
        """A float32 row for each record: of length 1, or all zeros where the aspect is absent.

        The rows are centred on the corpus. With a lens that has sentiments, "sentiment" serves as
        an aspect here, in `neighbors` and in `map`.
        """
        return self._view.vectors(aspect).copy()

    def neighbors(
        self,
        id: str,
        alike: str,
        unlike: str | None = None,
        k: int = 10,
        *,
        ids: Ids = None,
        explain: bool = False,
    ) -> pd.DataFrame:
        """The k texts most alike in one aspect, and optionally different in another: id, score.

        A text that lacks either aspect has no neighbours, and is nobody's neighbour. With a lens
        for trials, `unlike` gives only studies that name none of this one's terms in that aspect.

        `explain` adds the phrases behind each answer, parted by " | ": matched, matched_in_query,
        reason and, with `unlike`, different, different_in_query and design.
        """
        return neighbors.neighbors(self._view, id, alike, unlike, k, ids, explain)

    def neighbors_of_text(
        self,
        text: str,
        alike: str,
        unlike: str | None = None,
        k: int = 10,
        *,
        ids: Ids = None,
        explain: bool = False,
    ) -> pd.DataFrame:
        """The `neighbors` of a text that is not in the study. This loads the lens's model."""
        return neighbors.neighbors_of_text(self._view, text, alike, unlike, k, ids, explain)

    def read_text(self, text: str) -> Self:
        """A study of one outside text, with the id "0", through the same lens."""
        return type(self)(StudyStore(neighbors.outside_text(self._view, text)))

    def similarity(self, first: str, second: str) -> pd.DataFrame:
        """Two texts' cosine in each aspect: aspect, score. It is NaN if either lacks the aspect."""
        return neighbors.similarity(self._view, first, second)

    @property
    def has_maps(self) -> bool:
        """Whether the maps have been drawn."""
        return bool(self._store.state.maps)

    def draw_maps(self, *, progress: Progress = no_progress) -> None:
        """Lay out every map afresh with UMAP. A saved study keeps the maps in its folder."""
        maps.draw(self._store, progress)

    def map(self, aspect: str, *, preview: bool = False) -> pd.DataFrame:
        """The texts that have the aspect, laid out by UMAP: id, x, y.

        The first call runs `draw_maps`. `preview` gives principal components instead, at once.
        """
        return maps.points_of(maps.with_maps(self._store, aspect, preview), aspect, preview)

    def regions(self, aspect: str, *, preview: bool = False) -> pd.DataFrame:
        """The map, with each text's region named by its top words: id, x, y, region."""
        return maps.regions(maps.with_maps(self._store, aspect, preview), aspect, preview)

    # Study characteristics

    def characteristics(self, *, ids: Ids = None) -> pd.DataFrame:
        """Table 1: id, study, design, participants, population, intervention, comparator, outcomes.

        It needs a lens such as `pico`. Reports of one trial share `study`. A semicolon stands
        between phrases, and what was not found is empty. Without `ids` every record has a row, in
        order, and a duplicate's row repeats its original's.
        """
        return characteristics.characteristics(self._view, ids)

    def characteristic_sources(self, *, ids: Ids = None) -> pd.DataFrame:
        """The words behind each cell: id, column, phrase, field, start, end, sentence.

        `sentence_start` is the sentence's offset. `field` is "title" or "text", the column of index
        terms that gave a design, or "typed" for a phrase of yours that the record does not contain.
        """
        return characteristics.sources(self._view, ids)

    def edit_characteristic(self, id: str, column: str, value: str | int | None) -> None:
        """Put a value in a cell of `characteristics`. "" empties it, and None restores it.

        In the column `study`, a new name renames the study for all its reports.
        """
        cell_edits.edit_cell(self._store, id, column, value)

    def link_reports(self, id: str, other: str | None) -> None:
        """Make a record a report of the same study as another. None makes it a study of its own."""
        cell_edits.link_reports(self._store, id, other)

    def undo_characteristic(self) -> list[str]:
        """Take back the latest edit to a cell or link, if any. Returns the ids that it touched."""
        return cell_edits.undo(self._store)

    def redo_characteristic(self) -> list[str]:
        """Bring back what `undo_characteristic` took back last, unless an edit has followed."""
        return cell_edits.redo(self._store)

    # Findings

    def findings(self, *, ids: Ids = None, progress: Progress = no_progress) -> pd.DataFrame:
        """What each trial found: id, intervention, comparator, outcome, effect, start, end, score.

        It needs a lens such as `pico`. The effect is the intervention's against the comparator:
        "increased", "decreased" or "no difference". The offsets are those of its sentence in the
        text. An arm that was not found is empty. The score is the model's probability of that
        effect, and 1 only for your own findings.
        """
        return findings.findings(self._view, ids, progress)

    def correct_finding(
        self,
        id: str,
        position: int,
        *,
        intervention: str | None = None,
        comparator: str | None = None,
        outcome: str | None = None,
        effect: str | None = None,
    ) -> None:
        """Change one of a text's findings. `position` counts from 0 in `findings(ids=[id])`."""
        arms = {"intervention": intervention, "comparator": comparator}
        findings.correct(self._store, id, position, outcome=outcome, effect=effect, **arms)

    def add_finding(
        self,
        id: str,
        start: int,
        outcome: str,
        effect: str,
        *,
        intervention: str = "",
        comparator: str = "",
    ) -> None:
        """Add a finding to the sentence of the text that holds the offset `start`."""
        arms = {"intervention": intervention, "comparator": comparator}
        findings.add(self._store, id, start, outcome=outcome, effect=effect, **arms)

    def remove_finding(self, id: str, position: int) -> None:
        """Take out one of a text's findings, by its position as in `correct_finding`."""
        findings.remove(self._store, id, position)

    def undo_finding(self) -> list[str]:
        """Take back the latest edit to a finding, if any. Returns the ids that it touched."""
        return findings.undo(self._store)

    def redo_finding(self) -> list[str]:
        """Bring back what `undo_finding` took back last, unless another edit has followed."""
        return findings.redo(self._store)

    # Matrices and groups of phrases

    def matrix(
        self,
        by: str | None = None,
        *,
        period: str | None = None,
        sentiments: bool = True,
        ids: Ids = None,
    ) -> Matrix:
        """Texts counted by aspect and sentiment, and by a column of `metadata` if one is named.

        `period` is "month", "quarter" or "year" for dates. With `sentiments=False`, a matrix by
        metadata counts every mention of an aspect.
        """
        if by is None:
            return matrix.by_sentiment(self._view, ids)
        return matrix.by_metadata(self._view, by, period, sentiments, ids)

    def trends(
        self, by: str | None = None, *, by_theme: bool = False, ids: Ids = None
    ) -> pd.DataFrame:
        """Whether each share of all texts rises or falls, by date or along the column `by`.

        The columns are aspect, sentiment, [theme], verdict, explanation, early, late, p, z, raw_z,
        cause and flag. A verdict holds after allowing for length, the mix of items and the number
        of tests; `cause` names the one that a raw change does not survive. `early` and `late` are
        the shares in the first and the last third of the texts. `flag` is "new" or "surging".
        """
        return trends.trends(self._with_themes(by_theme), ids, by, by_theme)

    def standouts(self, column: str, *, by_theme: bool = False, ids: Ids = None) -> pd.DataFrame:
        """The branches, items or other values of a column whose shares differ from the rest's.

        The columns are value, aspect, sentiment, [theme], texts, of, share, rest, expected and p.
        Only differences that hold after allowing for length and the number of tests are listed.
        """
        return trends.standouts(self._with_themes(by_theme), column, ids, by_theme)

    def drivers(self, *, by_theme: bool = False, ids: Ids = None) -> pd.DataFrame:
        """The change in rating that goes with each: aspect, sentiment, stars, low, high, texts.

        It is an association, with length, item and the other remarks held fixed, in the ratings'
        own unit. `low` and `high` are its 95% interval, and it is NaN where texts are too few.
        `by_theme` gives a row for each theme, and the column `theme`.
        """
        return drivers.drivers(self._with_themes(by_theme), ids, by_theme)

    def _with_themes(self, needed: bool) -> CorrectedView:
        if needed:
            themes.keep_themes(self._store)
        return self._view

    def gap_map(
        self,
        rows: str | None = None,
        columns: str | None = None,
        *,
        n: int = GAP_MAP_SIZE,
        comparators: bool = False,
        ids: Ids = None,
    ) -> Matrix:
        """Texts counted by the n largest groups of phrases in each of two aspects.

        The default aspects are intervention and outcome. Placebo and other comparators are left
        out unless `comparators` is set.
        """
        return matrix.gap_map(self._store, rows, columns, n, comparators, ids)

    def phrase_groups(self, aspect: str, *, ids: Ids = None) -> pd.DataFrame:
        """A row for each term in a highlight: id, field, start, end, text, term, group, family.

        The field, offsets and text are those of the whole highlight. The family is a drug's class
        or a broader concept, or "". A last column, opposite, says that more of the term is less of
        its family, as with survival under mortality.
        """
        return phrase_groups.phrase_table(self._store, aspect, ids)

    def group_sizes(self, aspect: str, groups: str | Sequence[str] | None = None) -> pd.Series:
        """The number of texts in each group, or in each term of the named groups, most first."""
        return phrase_groups.group_sizes(self._store, aspect, groups)

    def rename_groups(
        self, aspect: str, groups: str | Sequence[str], name: str | None, *, terms: Ids = None
    ) -> None:
        """Name groups, or only some of their terms. Groups with the same name are merged.

        The name None hides them.
        """
        phrase_groups.rename_groups(self._store, aspect, groups, name, terms)

    @property
    def group_edits(self) -> list[str]:
        """What `rename_groups` has done, in words, earliest first."""
        return [edit["summary"] for edit in phrase_groups.group_edits(self._view)]

    def undo_group_edit(self) -> None:
        """Take back the latest of `group_edits`, if there is one."""
        phrase_groups.undo_group_edit(self._store)

    def redo_group_edit(self) -> None:
        """Bring back what `undo_group_edit` took back last, unless another edit has followed."""
        phrase_groups.redo_group_edit(self._store)

    # The evidence map

    def evidence_map(
        self,
        n: int = MAP_SIZE,
        *,
        opened: Opened = None,
        reviews: bool = False,
        ids: Ids = None,
        progress: Progress = no_progress,
    ) -> EvidenceMap:
        """Studies counted by the interventions that they tested and the outcomes they measured.

        It needs a lens such as `pico`, and by default takes the records that screening has kept.
        The rows and columns are those of `evidence_protocol`, or else the n largest families.
        `opened` names the families that show their members, and True opens all. By default, a row
        with over half of the studies is open. `reviews` counts meta-analyses too.
        """
        return evidence_map.evidence_map(self._view, n, opened, reviews, ids, progress)

    def set_evidence_protocol(self, rows: Wanted = None, columns: Wanted = None) -> None:
        """Fix the evidence map's rows and columns, which then stay even if they are empty.

        Each side is a list of names, or a mapping from a name to further terms that count under it.
        In a list, write those as in "exercise: walking; cycling". None leaves a side open.
        """
        protocol.set_protocol(self._store, rows, columns)

    @property
    def evidence_protocol(self) -> Protocol:
        """What `set_evidence_protocol` was last given: `.rows` and `.columns`, as mappings."""
        return protocol.protocol_of(self._view)

    def undo_evidence_protocol(self) -> None:
        """Take back the latest call of `set_evidence_protocol`, if there is one."""
        self._store.undo(PROTOCOL)

    def redo_evidence_protocol(self) -> None:
        """Bring back what `undo_evidence_protocol` took back last, unless a change has followed."""
        self._store.redo(PROTOCOL)

    # Duplicates

    def set_duplicate(self, id: str, of: str | None) -> None:
        """Make a record, with any duplicates of its own, a duplicate of another.

        None parts it from its original, even after an automatic merge. For a record that is no
        duplicate, None rejects the `corpus.possible_duplicates` that have its `id`. Merged records
        share their marks, of which the later stands, and each has its own again once parted.
        """
        duplicates.set_duplicate(self._store, id, of)

    def set_distinct(self, id: str, other: str) -> None:
        """Say that two records are different papers. They are parted, and not doubted again."""
        duplicates.set_distinct(self._store, id, other)

    def merges(self) -> pd.DataFrame:
        """Each duplicate with its original, the least alike first: id, other, score, reason, by.

        `by` is "import" or "user".
        """
        return duplicates.merges(self._view).copy()

    def recheck_duplicates(self) -> None:
        """If earlier rules found the duplicates, merge and part by the present ones in one step."""
        recheck.recheck(self._store)

    def undo_duplicate(self) -> list[str]:
        """Take back the latest merge, parting or check, if any. Returns the ids that it touched."""
        return duplicates.undo(self._store)

    def redo_duplicate(self) -> list[str]:
        """Bring back what `undo_duplicate` took back last, unless another step has followed."""
        return duplicates.redo(self._store)

    # Screening

    def mark(
        self,
        marks: Mapping[str, str | None],
        screener: str | None = None,
        reason: str | None = None,
        note: str | None = None,
        stage: str = "abstract",
    ) -> None:
        """Mark texts by id as "keep", "drop" or "maybe". None takes a mark back.

        Each `screener` has their own mark on a text at each `stage`, "abstract" or "full text".
        The `reason` goes with the drops, and a text keeps its `note` until it gets another.
        A mark on a duplicate goes to its original.
        """
        marking.mark(self._store, marks, screener, reason, note, stage)

    def settle(
        self,
        marks: Mapping[str, str | None],
        screener: str | None = None,
        reason: str | None = None,
        note: str | None = None,
        stage: str = "abstract",
    ) -> None:
        """Settle conflicts and maybes as "keep" or "drop". None opens one again.

        The screeners' own marks stay on record, so kappa does not change.
        """
        marking.mark(self._store, marks, screener, reason, note, stage, settles=True)

    def import_marks(
        self,
        path: str | Path,
        screener: str | None = None,
        *,
        stage: str = "abstract",
        column: str | None = None,
        dry_run: bool = False,
    ) -> MarkImport:
        """Take decisions from a file of AspectLens, ASReview or Rayyan, or from a table's `column`.

        Records are matched by id, PMID, DOI or title. Print the result to see what was replaced or
        left out. `screener` and `stage` stand in where the file is silent. `dry_run` saves nothing.
        """
        return importing.import_marks(self._store, path, screener, stage, column, dry_run=dry_run)

    def rename_screener(self, old: str | None, new: str) -> None:
        """Put a screener's marks under a new name. None stands for the marks without a name."""
        marking.rename_screener(self._store, old, new)

    def undo_mark(self, screener: str | None = None) -> list[str]:
        """Take back the latest call of `mark` or `settle`, if any. Returns the ids that it touched.

        With a `screener`, it is their latest. "" stands for the marks without a name.
        """
        return marking.undo(self._store, screener)

    def redo_mark(self, screener: str | None = None) -> list[str]:
        """Bring back what `undo_mark` took back last, unless another mark has followed."""
        return marking.redo(self._store, screener)

    def marks(self) -> pd.DataFrame:
        """The settled keeps and drops, earliest mark first: id, mark.

        Each text has the mark of its latest stage. Maybes and open conflicts are left out.
        """
        return screening.mark_table(self._view)

    def decisions(self) -> pd.DataFrame:
        """The marks in force, in order: id, stage, screener, mark, reason, time, note, settles."""
        return screening.decision_table(self._view)

    def agreement(self, stage: str | None = None) -> Agreement:
        """How far the screeners agree: `.kappa`, and the open `.conflicts` as id, stage, marks.

        By default, kappa is that of the first stage that two people have screened.
        """
        return agreement(self._view, stage)

    @property
    def reasons(self) -> list[str]:
        """The reasons for a drop that the Screen page has on the keys 1 to 9."""
        return reasons_of(self._view)

    def set_reasons(self, reasons: Iterable[str]) -> None:
        """Replace the `reasons`. Marks keep the reasons that they have."""
        set_reasons(self._store, reasons)

    def ranking(self, k: int | None = None, *, ids: Ids = None) -> pd.DataFrame:
        """The unread texts, or the best k, likeliest keep first: id, score, aspect, effect, words.

        The average text scores 0. `aspect` is the one that moved the text most, and `words` are
        its words that counted most. `effect` is its part of the score, negative for a move down.
        It needs a keep or `criteria`. Until the first keep, `aspect` is "" and `words` are those of
        the criteria.
        """
        return ranking.ranking(self._view, k, ids)

    def set_criteria(self, text: str = "", include: Words = None, exclude: Words = None) -> None:
        """Say what belongs in the review, in place of any earlier `criteria`.

        `include` and `exclude` list words or phrases that speak for and against a text. They match
        in any letter case, in the singular and the plural, and `*` stands for any letters.
        """
        criteria.set_criteria(self._store, text, include, exclude)

    @property
    def criteria(self) -> Criteria:
        """What `set_criteria` was last given: `.text`, `.include` and `.exclude`."""
        return criteria.criteria_of(self._view)

    def criteria_words(self, id: str) -> pd.DataFrame:
        """Where a text has the words to include or exclude: field, start, end, kind, word."""
        return criteria.match_table(self._view, id)

    def stopping(self, recall: float = 0.95, confidence: float = 0.95) -> Stopping:
        """Whether this share of the relevant texts has been found: `.can_stop` and `.p`.

        It is the test of Callaghan and Müller-Hansen (2020) on the marks in the order of marking,
        which must be the ranked order or a random one. Print the result to have it in words.
        """
        return stopping.stopping(self._view, recall, confidence)

    def recall_curve(self) -> pd.DataFrame:
        """Each mark in order, with the numbers read and kept by then: id, mark, read, kept."""
        return stopping.recall_curve(self._view)

    # Corrections

    def correct(
        self,
        id: str,
        start: int,
        end: int,
        aspect: str | None,
        *,
        field: str = "text",
        sentiment: str | None = None,
    ) -> None:
        """Make the words from `start` to `end` one highlight of an aspect. None unmarks them.

        The range is widened to whole words. From then on, the text's highlights stay as you leave
        them, whatever the lens finds.
        """
        corrections.correct(self._store, id, start, end, aspect, field, sentiment)

    def confirm(self, id: str) -> None:
        """Keep a text's highlights as they are, and let the lens learn from that text too."""
        corrections.confirm(self._store, id)

    def discard_corrections(self, id: str) -> None:
        """Show the lens's own highlights in a text again. This can be undone like a correction."""
        corrections.discard(self._store, id)

    def undo_correction(self) -> list[str]:
        """Take back the latest of `correction_history`, if any. Returns the ids that it touched."""
        return corrections.undo(self._store)

    def redo_correction(self) -> list[str]:
        """Bring back what `undo_correction` took back last, unless a correction has followed."""
        return corrections.redo(self._store)

    @property
    def correction_history(self) -> list[str]:
        """Each correction and import in words, earliest first."""
        return corrections.history(self._view)

    @property
    def corrected_ids(self) -> list[str]:
        """The texts whose highlights have been corrected, confirmed or imported."""
        return corrections.corrected_ids(self._view)

    def import_spans(self, path: str | Path) -> SpanImport:
        """Take the spans in a JSON Lines or DocBin file as corrections, in one step."""
        return corrections.import_spans(self._store, path)

    def export_spans(self, path: str | Path, *, ids: Ids = None) -> None:
        """Write texts with their highlights as JSON Lines (.jsonl) or a spaCy DocBin (.spacy)."""
        corrections.export_spans(self._view, path, ids)

    def learn_from_corrections(self, *, progress: Progress = no_progress) -> pd.DataFrame:
        """Make a new version of the lens, and read every text with it.

        Audited texts are left out. Returns the word F1 on corrected texts that were held aside:
        aspect, before, after.
        """
        return learning.learn(self._store, progress, audit_answers.audited_wordings(self._view))

    def lens_versions(self) -> pd.DataFrame:
        """The scores of every learnt version: version, texts, aspect, before, after."""
        return learning.lens_versions(self.lens)

    def roll_back_lens(self, *, progress: Progress = no_progress) -> None:
        """Read every text with the previous version of the lens. The corrections stay."""
        learning.roll_back(self._store, progress)

    def save_lens(self, path: str | Path) -> None:
        """Write the lens, with all that it has learnt, as a file to use on other texts."""
        learning.fitted_model(self._view).save(path)

    # The audit

    def audit_sample(self, n: int = USUAL_SIZE, seed: int = 0) -> list[str]:
        """The ids of n texts drawn at random, or of all if there are fewer. Check them in order.

        A larger n gives the same ids and then more. The order of the records makes no difference.
        """
        return audit.draw(self._view, n, seed)

    def record_audit(self, answers: Answers) -> None:
        """Say all that is true of each text, as in `{"17": {"price": "negative"}, "52": {}}`.

        Give a list where a text holds several sentiments on one aspect, and None for a mention
        whose sentiment you leave open. None in place of a text's answer clears it. The texts should
        come from `audit_sample`: hand-picked ones say nothing about the others.
        """
        audit_answers.record(self._store, AUDIT, answers)

    def audit_answers(self) -> dict[str, dict[str, list[str]]]:
        """The answers in force, earliest first: by id, each mentioned aspect's sentiments."""
        return audit_answers.given(self._view, AUDIT)

    def undo_audit(self) -> list[str]:
        """Take back the latest call of `record_audit`, if any. Returns the ids that it touched."""
        return audit_answers.undo(self._store, AUDIT)

    def redo_audit(self) -> list[str]:
        """Bring back what `undo_audit` took back last, unless another answer has followed."""
        return audit_answers.redo(self._store, AUDIT)

    def estimates(self, *, sentiments: bool = True) -> pd.DataFrame:
        """The corrected shares of all texts: aspect, sentiment, share, low, high, audited.

        `low` and `high` are a 95% interval, and `audited` counts the answers. Without any, the
        share is the lens's own and the interval is from 0 to 1. With `sentiments=False`, or a lens
        that has none, each aspect has one row for all its mentions, with the sentiment "".
        """
        return audit.estimates(self._view, sentiments)

    def accuracy(self) -> pd.DataFrame:
        """The lens's score in the audit, for each aspect's mentions ("") and sentiments.

        The columns are aspect, sentiment, audited, found, true, right, and then precision and
        recall, each with the `_low` and `_high` end of its 95% interval. Corrections do not count.
        """
        return audit.accuracy(self._view)

    def doubted_ids(self, n: int = USUAL_SIZE) -> list[str]:
        """The n texts that a keyword lens doubts most, from which it would learn most.

        The audit's sample is left out, and so are texts that the lens has learnt from.
        """
        return teaching.doubted_ids(self._view, n)

    def record_teaching(self, answers: Answers) -> None:
        """As `record_audit`, but for the lens to learn from. These never count in `estimates`."""
        audit_answers.record(self._store, TEACHING, answers)

    def teaching_answers(self) -> dict[str, dict[str, list[str]]]:
        """As `audit_answers`, for `record_teaching`."""
        return audit_answers.given(self._view, TEACHING)

    def undo_teaching(self) -> list[str]:
        """Take back the latest call of `record_teaching`, if any. Returns the ids it touched."""
        return audit_answers.undo(self._store, TEACHING)

    def redo_teaching(self) -> list[str]:
        """Bring back what `undo_teaching` took back last, unless another answer has followed."""
        return audit_answers.redo(self._store, TEACHING)

    def learn_from_answers(self, *, progress: Progress = no_progress) -> pd.DataFrame:
        """Make a new version of the lens from `teaching_answers`, and read every text with it.

        Audited texts are left out. Returns the mention F1 on answers that were held aside: aspect,
        before, after.
        """
        return teaching.learn(self._store, progress)

    # Themes

    def themes(self, *, ids: Ids = None, progress: Progress = no_progress) -> pd.DataFrame:
        """A row per clause in a theme: theme, aspect, sentiment, id, start, end, field, text.

        A theme's clauses make the same point, and loose clauses are in none. Its aspect is the one
        that most of them have, or "" for complaints that fit no aspect. Themes are found once for
        the whole study, and stored. A lens without sentiments has none.
        """
        overview.keep_themes_and_results(self._store, progress)
        return themes.themes(self._view, ids)

    def theme_counts(self, *, ids: Ids = None, progress: Progress = no_progress) -> pd.DataFrame:
        """A row per theme, largest first: theme, aspect, sentiment, texts, clauses, general, quote.

        The quote's id, field, start and end follow. A general theme gives only a verdict, such as
        "very disappointed".
        """
        overview.keep_themes_and_results(self._store, progress)
        return themes.theme_counts(self._view, ids)

    def rename_themes(self, themes: str | Sequence[str], name: str) -> None:
        """Name one theme or several. Themes with the same name are merged."""
        theme_editing.rename_themes(self._store, themes, name)

    def hide_themes(self, themes: str | Sequence[str], hidden: bool = True) -> None:
        """Leave themes out of every table and page, or with False bring them back."""
        theme_editing.hide_themes(self._store, themes, hidden)

    @property
    def hidden_themes(self) -> list[str]:
        """The names of the themes that `hide_themes` has hidden."""
        return themes.hidden_themes(self._view)

    @property
    def theme_edits(self) -> list[str]:
        """What `rename_themes` and `hide_themes` have done, in words, earliest first."""
        return theme_editing.theme_edits(self._view)

    def undo_theme_edit(self) -> None:
        """Take back the latest of `theme_edits`, if there is one."""
        theme_editing.undo_theme_edit(self._store)

    def redo_theme_edit(self) -> None:
        """Bring back what `undo_theme_edit` took back last, unless another edit has followed."""
        theme_editing.redo_theme_edit(self._store)

    # Summaries and headlines

    def overview(
        self, *, ids: Ids = None, selection: str = "", progress: Progress = no_progress
    ) -> Overview:
        """The top complaints and praise, their cost in stars, what changed and who stands out.

        Print it, or `save` it as a one-page PDF. Each of its `numbers` has the `ids` of its texts.
        `selection` says in words how `ids` were chosen. It finds the themes first, if need be.
        """
        return overview.with_themes(self._store, ids, selection, progress)

    def summarize(
        self,
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        sentiment: str | None = None,
        reviewers: str | None = None,
        balanced: bool = True,
        ids: Ids = None,
    ) -> Summary:
        """Verbatim quotes, of at most `words` words in all, on one aspect or on everything.

        If the lens has sentiments, each gets its share of the quotes, unless `sentiment`
        names one or `balanced` is off. `reviewers` is "lenient", "typical" or "harsh". Complaints
        are quoted from the largest `themes`.
        """
        return summaries.summarize_study(
            self._with_themes(not self.pending),
            aspect,
            words,
            keywords,
            sentiment,
            reviewers,
            balanced,
            ids,
        )

    def summarize_by(
        self,
        column: str,
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        n: int = 12,
        ids: Ids = None,
    ) -> dict[str, Summary]:
        """A summary for each of the n commonest values of a column of `metadata`, in their order.

        Dates are grouped by month, and the latest n months are taken.
        """
        view = self._with_themes(not self.pending)
        return summaries.summarize_by(view, column, aspect, words, keywords, n, ids)

    def contrast(
        self,
        ids: Iterable[str],
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        category: str | None = None,
    ) -> Summary:
        """What sets these texts apart from the study's others, as quotes and `.keywords`.

        They are also compared with the others that share their value of the column `category`,
        or, without one, with the others that are most like them.
        """
        view = self._with_themes(not self.pending)
        return summaries.contrast_in_study(view, ids, aspect, words, keywords, category)

    def compare_groups(
        self,
        a: Iterable[str],
        b: Iterable[str],
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
    ) -> Comparison:
        """For two groups of ids: what each says more often than the other, and what both say."""
        return summaries.compare_in_study(self._with_themes(True), a, b, aspect, words, keywords)

    def write_summary(
        self,
        aspect: str | None = None,
        *,
        words: int = 60,
        keywords: Keywords = None,
        model: str | Path = DEFAULT_MODEL,
        ids: Ids = None,
        progress: Progress = no_progress,
    ) -> WrittenSummary:
        """About `words` generated words, with each sentence beside its closest source sentence.

        `model` is a PEGASUS, BART or T5 model, by its name on the hub or by its folder.
        """
        select = partial(summaries.summarize_study, self._view, aspect, ids=ids)
        return abstractive.write_from(select, words, keywords, model, progress)

    def stories(
        self,
        *,
        likeness: float = LIKENESS,
        days: float | None = None,
        ids: Ids = None,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """The texts grouped into stories with headlines, as by `aspectlens.find_stories`."""
        return stories.study_stories(self._store, likeness, days, ids, progress)

    @property
    def latest_stories(self) -> pd.DataFrame | None:
        """The latest result of `stories`, which the study keeps, or None."""
        return stories.latest_stories(self._view)

    def region_headlines(
        self, aspect: str, *, preview: bool = False, progress: Progress = no_progress
    ) -> pd.DataFrame:
        """A headline for each region of a map: the columns of `stories`, and region.

        The 30 texts nearest to a region's mean vote on it, with what they say on the aspect.
        """
        view = maps.with_maps(self._store, aspect, preview)
        return stories.region_headlines(view, aspect, preview, progress)

    # Reviewers

    @property
    def has_reviewers(self) -> bool:
        """Whether any text has both a reviewer and a rating."""
        return reviewer_bias.has_reviewers(self._view)

    @property
    def knows_leniency(self) -> bool:
        """Whether any reviewer has enough reviews for their leniency to be estimated."""
        return reviewer_bias.knows_leniency(self._view)

    def reviewers(self, *, ids: Ids = None) -> pd.DataFrame:
        """The reviewers, harshest first: reviewer, reviews, mean_rating, leniency, error, group.

        Leniency is how far above others a reviewer rates the same items. It is missing where there
        are too few reviews to tell. A lens with sentiments adds "leniency on ASPECT". Leniency is
        always learnt from the whole study, and `ids` only chooses whose rows to return.
        """
        return reviewer_bias.reviewer_table(self._view, ids)

    def item_ratings(self, *, ids: Ids = None) -> pd.DataFrame:
        """Mean ratings, as given and with leniency taken off: item, reviews, raw, corrected."""
        return reviewer_bias.item_ratings(self._view, ids)

    def opinion_vectors(self, *, with_reviewer: bool = True) -> NDArray[np.float32]:
        """A float32 unit row for each record. Texts with a similar verdict have similar rows."""
        return opinion_vectors.study_opinions(self._view, with_reviewer).vectors.copy()

    def predicted_ratings(self) -> pd.DataFrame:
        """Ratings predicted without the text's own: id, rating, from_text, with_reviewer."""
        return opinion_vectors.predicted_ratings(self._view)

    # Topics and the language model

    def fit_topics(
        self,
        k: int = 20,
        *,
        aspect: str | None = None,
        seed: int | None = None,
        ids: Ids = None,
        progress: Progress = no_progress,
    ) -> Topics:
        """Find k topics in the whole texts, or in what they say on one aspect.

        The topics are learnt from the texts in `ids` and then given to every record. They replace
        any earlier `topics`, and `metadata` gains the column "topic". The default seed is the
        study's.
        """
        return topics.fit_for_study(self._store, k, aspect, seed, ids, progress)

    @property
    def topics(self) -> Topics | None:
        """What `fit_topics` last found. Records that were added since have their weights too."""
        return topics.current_topics(self._view)

    def topic_table(self, *, ids: Ids = None) -> pd.DataFrame:
        """The topics: topic, name, texts, share, terms. A text counts for its heaviest topic."""
        return topics.topic_table(self._view, ids)

    def typical_texts(self, n: int = 3, *, ids: Ids = None) -> pd.DataFrame:
        """The n texts with the most weight in each topic: topic, id, weight, text.

        The text is the part that the topic model read.
        """
        return topics.typical_texts(self._view, n, ids)

    def text_topics(self, id: str) -> pd.DataFrame:
        """A text's main topics: topic, name, weight, terms.

        The terms are the text's own words that the topic ranks highest.
        """
        return topics.text_topics(self._view, id)

    def sentence_topics(self, id: str) -> pd.DataFrame:
        """Each sentence's own topics: field, start, end, text, and the columns of `text_topics`."""
        return topics.sentence_topics(self._view, id)

    def topic_matrix(self, by: str, *, period: str | None = None, ids: Ids = None) -> Matrix:
        """Texts counted by their heaviest topic and by a column of `metadata`, as in `matrix`."""
        return matrix.by_topic(self._view, by, period, ids)

    def train_language_model(
        self,
        *,
        variant: str = "leta",
        sentence_topics: bool = False,
        size: str = "small",
        epochs: int | None = None,
        seed: int = 0,
        ids: Ids = None,
        progress: Progress = no_progress,
    ) -> LanguageModel:
        """Run `aspectlens.train_language_model` on the study's topics, fitted if need be."""
        design = Design(variant, bool(sentence_topics), size)
        return language_model.train_for_study(self._store, design, epochs, seed, ids, progress)

    @property
    def language_model(self) -> LanguageModel | None:
        """The latest result of `train_language_model`, which the study keeps, or None."""
        return language_model.stored_model(self._view)

    @property
    def language_model_is_current(self) -> bool:
        """Whether the language model was trained with the study's present `topics`."""
        return language_model.is_current(self._view)

    def surprises(self, *, ids: Ids = None, progress: Progress = no_progress) -> pd.DataFrame:
        """How surprising each sentence is to the language model: `LanguageModel.surprises`."""
        return language_model.surprises(self._view, ids, progress)

    # Connectives

    @property
    def has_connectives(self) -> bool:
        """Whether every record has been tagged, so that `connectives` needs no model."""
        return connectives.is_tagged(self._view)

    def tag_connectives(
        self, tagger: str | Path | None = None, *, progress: Progress = no_progress
    ) -> None:
        """Tag the records that are not yet tagged, or all of them afresh with a tagger's file.

        The study keeps the tags. It keeps a tagger's file too, for records that are added later.
        """
        connectives.tag_study(self._store, tagger, progress)

    def connectives(
        self, sense: str | None = None, aspect: str | None = None, *, ids: Ids = None
    ) -> pd.DataFrame:
        """The connectives: id, start, end, text, sense, and the offsets of the two clauses joined.

        `sense` is a plain name such as "cause", or a treebank label. With `aspect`, one of the
        clauses must hold a highlight of that aspect. The first call tags the study.
        """
        return connectives.study_connectives(self._store, sense, aspect, ids)

    def connective_counts(self, *, ids: Ids = None) -> pd.DataFrame:
        """How often each word is a connective: connective, sense, count, occurrences, share.

        The sense is its commonest one, and `occurrences` counts its uses of any kind.
        """
        return connectives.connective_counts(self._store, ids)

    # Notebooks

    def show(
        self, id: str, *, aspects: Sequence[str] | None = None, window: int = 5
    ) -> HighlightedText:
        """One text with its highlights, for a notebook. Its `html` can stand in any page."""
        return notebook.highlighted_text(self._view, id, aspects, window)

    @property
    def plotly(self) -> "PlotlyFigures":
        """Figures to hover and zoom: `map`, `words` and `topic_plot`."""
        # The plotting libraries are slow to import, so they wait until a figure is asked for.
        from aspectlens.features.notebook.figures import PlotlyFigures

        return PlotlyFigures(self._store)

    @property
    def matplotlib(self) -> "MatplotlibFigures":
        """Figures to print, such as `map`, `text`, `matrix`, `trend` and `estimates`."""
        from aspectlens.features.notebook.figures import MatplotlibFigures

        return MatplotlibFigures(self._store)


def analyze(
    corpus: Corpus | Sequence[str] | pd.DataFrame | Study,
    lens: str | Path | Lens = "pico",
    *,
    seed: int = 0,
    progress: Progress = no_progress,
    device: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Read every text through a lens: a preset's name, a lens file or a `Lens`.

    Given a study, it makes a new study of the same records, with the same decisions.
    `progress` is called with a stage, the steps done and the steps in all.
    `device` is "cpu", "cuda" or "mps". With Dask installed, `workers` is a number of processes to
    start on this machine, and `scheduler` is the address of a cluster to use instead.
    """
    records, model = _records_of(corpus), model_of(lens)
    with using_device(device), open_cluster(workers, scheduler) as cluster:
        state = analyze_corpus(records, model, seed=seed, progress=progress, cluster=cluster)
    if isinstance(corpus, Study):
        state = replace(state, log=corpus._store.state.log)
    return Study(StudyStore(state))


def suggest_aspects(
    corpus: Corpus | Sequence[str] | pd.DataFrame | Study,
    n: int = suggestions.USUAL_COUNT,
    *,
    progress: Progress = no_progress,
) -> dict[str, list[str]]:
    """Up to n things that reviews judge, most judged first: {name: up to five keywords}.

    Pass the result to `Lens.from_keywords`, which adds the sentiments positive and negative.
    """
    found = suggestions.suggest(_records_of(corpus), n, progress)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return found.aspects


def _records_of(corpus: Corpus | Sequence[str] | pd.DataFrame | Study) -> Corpus:
    return corpus._store.state.spec.corpus if isinstance(corpus, Study) else as_corpus(corpus)


def load(path: str | Path) -> Study:
    """Open a saved study. It needs no model. An unfinished study opens with a warning."""
    study = Study(StudyStore.open(Path(path).expanduser().absolute()))
    if study.pending:
        warnings.warn(
            f"{study.pending:,} records of {path} are not analysed yet and are left out. "
            "Run the command that made the study again to finish it.",
            stacklevel=2,
        )
    return study


def view_of(study: Study) -> CorrectedView:
    """A study's read-only view, which pages, commands and exports pass to a feature's renderers."""
    return study._view


def store_of(study: Study) -> StudyStore:
    """A study's store, for a page that writes more exact steps than `Study` offers."""
    return study._store


def blind(study: Study, screener: str) -> Study:
    """The study as one screener may see it, without the others' marks. It is only for reading."""
    return Study(marking.blind(study._store, screener))
