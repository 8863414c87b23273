"""What is held fixed when texts are compared: their length, their item and who wrote them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Indices, Mask
from aspectlens.corpus.conversion import CATEGORY, IDENTIFIER
from aspectlens.features.columns import group_names, imported_columns, own_name, type_of
from aspectlens.store.view import CorrectedView, cached_across_edits

Floats = NDArray[np.float64]

_SENTENCE_END = r"[.!?。！？\n]+"
# Many people write under each of these names.
_NOBODY = r"(an? )?(\w+ )?(anonymous|anon|customer|guest|user|unknown|buyer|n/?a|none)|\W*"
_BRANCH = re.compile(r"branch|store|shop|outlet|site|location|hotel|restaurant|business", re.I)
_MOST_BRANCHES = 40
_FEWEST_REVIEWERS = 10  # Fewer clusters give no usable variance.


@dataclass(frozen=True)
class Covariates:
    """For each text, what can change its remarks without any change in opinion.

    Items, branches and reviewers are numbered from 0, and are -1 where there is none.
    """

    words: Floats
    sentences: Floats
    items: Indices
    branches: Indices  # where a study has them besides its items
    reviewers: Indices
    groups: str = "items"  # what the items and branches are called in a sentence

    def __len__(self) -> int:
        return len(self.words)

    def take(self, chosen: Mask | Indices) -> Self:
        names = ("words", "sentences", "items", "branches", "reviewers")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    @cached_property
    def log_lengths(self) -> Floats:
        """Shape (texts, 2): words and sentences."""
        return np.log(np.maximum(np.column_stack([self.words, self.sentences]), 1))

    @property
    def has_groups(self) -> bool:
        return bool(self.strata.any() or len(np.unique(self.branches)) > 1)

    @property
    def is_clustered(self) -> bool:
        return bool(self.clusters.max(initial=-1) + 1 < len(self))

    @cached_property
    def strata(self) -> Indices:
        """Each text's item. Items with one text share a stratum, or their texts would be lost."""
        items = self.items + 1
        pooled = np.where(np.bincount(items)[items] > 1, items, 0)
        return pd.factorize(pooled, sort=True)[0]

    @cached_property
    def clusters(self) -> Indices:
        """Each text's reviewer. A text without one is a cluster of its own."""
        alone = np.arange(len(self))
        own = np.where(self.reviewers < 0, -1 - alone, self.reviewers)
        clusters, distinct = pd.factorize(own)
        return clusters if len(distinct) >= _FEWEST_REVIEWERS else alone


def covariates(view: CorrectedView, apart_from: str | None = None) -> Covariates:
    """Every record's covariates. The column `apart_from` is being compared, so is not held."""
    found = _covariates(view)
    none = np.full(len(found), -1)
    if apart_from in ("item", own_name(view, "item")):
        return replace(found, items=none)
    return replace(found, branches=none) if apart_from and apart_from == _branch(view) else found


def group_columns(view: CorrectedView) -> list[str]:
    """The study's columns of branches and of items, by the user's own names, branches first."""
    named = (
        one for one in (_branch(view), own_name(view, "item")) if type_of(view, one) != IDENTIFIER
    )
    return [name for name in named if group_names(view, name).nunique() > 1]


@cached_across_edits
def _covariates(view: CorrectedView) -> Covariates:
    table = view.table
    # Stops are counted, since splitting 50,000 texts into sentences would take many seconds.
    stops = table["text"].str.rstrip(".!?。！？\n ").str.count(_SENTENCE_END)
    sentences = stops + (table["text"] != "") + (table["title"] != "")
    reviewers = group_names(view, "reviewer")
    items, branch = _codes(group_names(view, "item")), _branch(view)
    groups = "branches" if _BRANCH.search(_item_source(view)) else "items"
    if branch:
        groups = "items and branches" if items.max(initial=-1) >= 0 else "branches"
    return Covariates(
        np.diff(view.state.annotations.bounds).astype(float),
        np.asarray(sentences, dtype=float),
        items,
        _codes(group_names(view, branch)),
        _codes(reviewers.mask(reviewers.str.fullmatch(_NOBODY, case=False), "")),
        groups,
    )


def _item_source(view: CorrectedView) -> str:
    """What the user's files call the items, even if they do not all agree."""
    named = (file.columns.get("item", "") for file in view.records.corpus.report.files)
    return " ".join([own_name(view, "item"), *named])


@cached_across_edits
def _branch(view: CorrectedView) -> str:
    """The name of a column of a few branches that the items do not already tell apart, or ""."""
    items = group_names(view, "item")
    categories = (one.name for one in imported_columns(view).values() if one.type == CATEGORY)
    for name in filter(_BRANCH.search, categories):
        values = group_names(view, name)
        if 1 < values.nunique() <= _MOST_BRANCHES and values.groupby(items).nunique().max() > 1:
            return str(name)
    return ""


def _codes(names: pd.Series) -> Indices:
    return pd.factorize(names.mask(names == ""), sort=True)[0]
