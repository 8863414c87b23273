"""The points that one of two groups of texts makes more often, by a test of their shares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask, Rows
from aspectlens.display.prose import p_value
from aspectlens.features.adjustment import Covariates, covariates
from aspectlens.features.adjustment.differences import differences
from aspectlens.features.remarks import remarks
from aspectlens.features.summaries.index import SentenceIndex
from aspectlens.features.themes import theme_rows
from aspectlens.store.view import CorrectedView


class Family(NamedTuple):
    """Points of one kind, which are tested together."""

    found: Any  # sparse, shape (records, points): whether each text makes each
    name: Callable[[int], str]
    sentences: Callable[[int], Rows]  # those that make a point


@dataclass(frozen=True, eq=False)
class Point:
    """A point that one group makes more often than the other."""

    family: Family
    position: int  # in its family
    counts: str  # in both groups, in words

    def __str__(self) -> str:
        name = self.family.name(self.position)
        return f"{name[:1].upper()}{name[1:]}: {self.counts}"

    @property
    def sentences(self) -> Rows:
        return self.family.sentences(self.position)


@dataclass(frozen=True)
class Subjects:
    """What the lens knows of the texts that are compared, beyond their words."""

    texts: Covariates
    families: Sequence[Family] = ()


def plain_subjects(index: SentenceIndex) -> Subjects:
    size = len(index.ids)
    words, sentences = (np.bincount(index.rows, own, size) for own in (index.lengths, None))
    none = np.full(size, -1)
    return Subjects(Covariates(words.astype(float), sentences.astype(float), none, none, none))


def study_subjects(view: CorrectedView, index: SentenceIndex, aspect: str | None) -> Subjects:
    """The themes, and then the sentiments on aspects, counted as everywhere else."""
    if not (view.lens.has_opinions and view.lens.sentiments):
        return Subjects(covariates(view))
    opinions = view.corrected.table("opinions")
    opinions["aspect"] = np.array(view.lens.aspects)[opinions["aspect"]]
    opinions["sentiment"] = view.sentiment_names(opinions["sentiment"])
    families = []
    for by_theme, clauses in ((True, theme_rows(view, None)), (False, opinions)):
        said = remarks(view, by_theme)
        kept = np.flatnonzero((said.names["aspect"] == aspect) | (aspect is None))
        names = said.names.iloc[kept]
        sentences = partial(_sentences_of, names, index.locate(clauses))
        families.append(Family(said.found[:, kept], partial(_name_of, names), sentences))
    return Subjects(covariates(view), families)


def word_family(index: SentenceIndex, used: Any) -> Family:
    """`used` says which features each text has. Pairs of words are not tested as well."""
    return Family(
        used[:, : len(index.terms)],
        lambda term: f"the word “{index.spelling([term])}”",
        lambda term: index.content[:, [term]].nonzero()[0],
    )


def made_more_often(family: Family, texts: Covariates, a: Mask, b: Mask) -> Iterator[list[Point]]:
    """For each group in turn, its points, surest first. A text in both counts in neither."""
    either = a ^ b
    table = differences(b[either].astype(np.intp), family.found[either], texts.take(either))
    for group, others in enumerate((b & either, a & either)):
        own, size = (
            table[(table["group"] == group) & (table["share"] > table["rest"])],
            others.sum(),
        )
        yield [
            Point(
                family,
                row["remark"],
                f"{row['texts']:,} of {row['of']:,} texts against {row['rest'] * size:,.0f} of "
                f"{size:,} ({p_value(row['p'])})",
            )
            for row in own.to_dict("records")
        ]


def _name_of(names: pd.DataFrame, position: int) -> str:
    name = names.iloc[position]
    return f"the theme “{name['theme']}”" if "theme" in name else ", ".join(name)


def _sentences_of(names: pd.DataFrame, clauses: pd.DataFrame, position: int) -> Rows:
    is_own = (clauses[list(names)] == names.iloc[position]).all(axis=1)
    return clauses.loc[is_own, "sentence"].to_numpy(dtype=np.intp)
