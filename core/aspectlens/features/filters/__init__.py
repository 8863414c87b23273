"""Choose texts by a search and by their metadata."""

from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask, named_at
from aspectlens._util.errors import InputError, position_of
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import IDENTIFIER, value_key
from aspectlens.features.columns import imported_columns, own_name, type_of
from aspectlens.features.filters.search import search_view
from aspectlens.features.highlights import labels
from aspectlens.features.screening import mark_column
from aspectlens.features.topics import TOPIC, topic_column
from aspectlens.lenses.protocol import NEUTRAL, SENTIMENT_SPACE
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView, cached

MIXED = "mixed"  # the sentiment of a text that has several


def filter_ids(
    view: CorrectedView, query: str, aspect: str | None, where: Mapping[str, Any] | None, ids: Ids
) -> list[str]:
    chosen = view.choose(ids)
    within = None if aspect is None else view.aspect_index(aspect)
    if query := query.strip():
        chosen &= search_view(view, query, within)
    for name, wanted in (where or {}).items():
        chosen &= matches(facet(view, name), wanted)
    return list(view.ids[chosen].tolist())


def new_ids(view: CorrectedView) -> list[str]:
    first = view.state.spec.additions[-1].first_row or len(view)
    return list(view.ids[first:][view.shown[first:]])


def metadata(view: CorrectedView) -> pd.DataFrame:
    return facets(view).set_axis(pd.Index(view.table["id"], name="id"))


def metadata_with_roles(view: CorrectedView) -> pd.DataFrame:
    """Also with "item" and "reviewer" where they copy a column, since programs ask for those."""
    found = metadata(view)
    sources = {role: own_name(view, role) for role in ("item", "reviewer")}
    return found.assign(**{role: found[name] for role, name in sources.items() if name in found})


def facets(view: CorrectedView) -> pd.DataFrame:
    """By row, every column that texts can be filtered, coloured and grouped by."""
    found = _stable_facets(view)
    # Marks and topics change without a correction, so they are not cached with the rest.
    changing = {
        _unused_name("screening", found.columns): mark_column(view),
        topic_facet(view): topic_column(view),
    }
    return found.assign(**{name: one for name, one in changing.items() if one is not None})


def facet(view: CorrectedView, name: str) -> pd.Series:
    """One column of `facets`. "item" and "reviewer" also name the columns that fill those roles."""
    found, name = facets(view), own_name(view, name)
    position_of(name, list(found.columns), "column")
    return found[name]


def splits(view: CorrectedView) -> pd.DataFrame:
    """The `metadata` that is offered for splitting and colouring texts, so no identifier."""
    found = metadata(view)
    return found[[name for name in found.columns if type_of(view, name) != IDENTIFIER]]


def topic_facet(view: CorrectedView) -> str:
    """The name of the column that holds each text's topic."""
    return _unused_name(TOPIC, _stable_facets(view).columns)


@cached
def _stable_facets(view: CorrectedView) -> pd.DataFrame:
    imported = {name: column.values for name, column in imported_columns(view).items()}
    found = pd.DataFrame(imported, index=view.table.index, copy=False)
    first_rows = [addition.first_row for addition in view.state.spec.additions]
    if len(first_rows) > 1:
        new = view.table.index >= first_rows[-1]
        found[_unused_name("added", found.columns)] = named_at(["earlier", "new"], new)
    for name, values in _sentiment_facets(view).items():
        found[_unused_name(name, found.columns)] = values
    if view.corrections:
        corrected = named_at(["no", "yes"], view.corrected.is_corrected)
        found[_unused_name("corrected", found.columns)] = corrected
    return found


def _sentiment_facets(view: CorrectedView) -> dict[str, pd.Series]:
    """Each text's sentiment overall, and on each aspect."""
    if not (names := view.lens.sentiments):
        return {}
    opinions = view.corrected.table("opinions")
    present = np.zeros((len(view.lens.aspects), len(names) + 1, len(view)), dtype=bool)
    present[opinions["aspect"], opinions["sentiment"], opinions["row"]] = True
    found = {SENTIMENT_SPACE: labels(view)["sentiment"]}
    for aspect, own in zip(view.lens.aspects, present, strict=True):
        count = own[:-1].sum(axis=0)
        at = np.select([count == 1, count > 1, own[-1]], [own.argmax(axis=0), -3, -2], -1)
        values = named_at([*names, MIXED, NEUTRAL, NO_VALUE], at)
        found[f"{SENTIMENT_SPACE} on {aspect}"] = pd.Series(values)
    return found


def _unused_name(name: str, taken: pd.Index) -> str:
    return _unused_name(f"{name}_", taken) if name in taken else name


def is_ordered(values: pd.Series) -> bool:
    """Whether a facet is filtered by range and coloured by a scale."""
    return values.dtype.kind in "fM"


def matches(values: pd.Series, wanted: Any) -> Mask:
    """Match a facet to a (low, high) tuple, both included, or to a value or a list of them.

    Text matches in any case and with any spaces.
    """
    several = isinstance(wanted, Collection) and not isinstance(wanted, str)
    listed = list(wanted) if several else [wanted]
    is_range = isinstance(wanted, tuple)
    if not is_ordered(values):
        if is_range and len(listed) == 2 and all(isinstance(end, Real) for end in listed):
            return pd.to_numeric(values, errors="coerce").between(*listed).to_numpy()
        keys = set(map(value_key, listed))
        spellings = [one for one in values.unique().tolist() if value_key(one) in keys]
        return values.isin(spellings).to_numpy()
    if values.dtype.kind == "M":
        values = values.dt.normalize()
    try:
        choices = pd.Series([None if one == NO_VALUE else one for one in listed])
        choices = choices.astype(values.dtype)
        if is_range:
            low, high = choices
            return values.between(low, high).to_numpy()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{wanted!r} does not fit the column {values.name}. "
            "Give a value like its own, a list of them, or a (low, high) tuple."
        ) from error
    return values.isin(choices).to_numpy()
