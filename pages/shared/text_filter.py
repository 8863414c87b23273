"""The one value that says which texts every page shows, and its form in the address."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from aspectlens import Study
from aspectlens.features.connectives.labelled import KINDS_OF_SENSE
from aspectlens.features.filters import is_ordered
from aspectlens.features.filters.wording import filter_in_words
from pages.shared import selections
from pages.shared.selections import Selection

_PARAMETERS = {"query": "search", "aspect": "within", "sense": "sense", "about": "about"}


class Column(NamedTuple):
    """A filter on one column. With neither values nor bounds, it keeps every text."""

    name: str
    values: tuple[str, ...] = ()
    bounds: tuple[Any, Any] | None = None  # two numbers or two dates, both included

    @property
    def wanted(self) -> Any:
        """As `Study.filter` takes it."""
        return self.bounds or list(self.values)

    def fits(self, metadata: pd.DataFrame) -> bool:
        if self.name not in metadata.columns:
            return False
        values = metadata[self.name]
        if self.bounds is None:
            return not (self.values and is_ordered(values))
        return is_ordered(values) and isinstance(self.bounds[0], date) == (values.dtype.kind == "M")


@dataclass(frozen=True)
class TextFilter:
    """A text must pass every part."""

    query: str = ""
    aspect: str | None = None  # whose highlights the query must lie in
    columns: tuple[Column, ...] = ()
    sense: str | None = None
    about: str | None = None  # an aspect of the clauses that a connective of that sense joins
    selections: tuple[Selection, ...] = ()

    def ids(self, study: Study) -> list[str]:
        where = {column.name: column.wanted for column in self.columns if column.wanted}
        ids = study.filter(self.query, aspect=self.aspect, where=where)
        for selection in self.selections:
            ids = [text_id for text_id in ids if text_id in selection.ids]
        if self.sense:
            ids = list(study.connectives(self.sense, self.about, ids=ids)["id"].unique())
        return ids

    def parts(self) -> dict[str, Self]:
        """Each part in words, with the filter that is left without it."""
        parts = self._plain_parts()
        stated = {*parts, *(selection.words for selection in self.selections)}
        for selection in self.selections:
            words = selection.words
            # A selection stays as narrow as it was made, even when those filters are gone.
            if gone := [part for part in selection.among if part not in stated]:
                words += f" (among texts with {'; '.join(gone)})"
            stated.update(gone)
            others = tuple(other for other in self.selections if other is not selection)
            parts[words] = replace(self, selections=others)
        return parts

    def conditions(self) -> tuple[str, ...]:
        """In words, all that narrows the texts, also by way of an earlier selection."""
        selected = (part for one in self.selections for part in (*one.among, one.words))
        return tuple(dict.fromkeys([*self._plain_parts(), *selected]))

    def _plain_parts(self) -> dict[str, Self]:
        parts = {}
        if search := filter_in_words(self.query, self.aspect, {}):
            parts[search] = replace(self, query="", aspect=None)
        for column in self.columns:
            if column.wanted:
                others = tuple(other for other in self.columns if other is not column)
                words = filter_in_words("", None, {column.name: column.wanted})
                parts[words] = replace(self, columns=others)
        if self.sense:
            words = f"statements of {self.sense}{f' about {self.about}' if self.about else ''}"
            parts[words] = replace(self, sense=None, about=None)
        return parts

    def apart_from_map(self, name: str) -> Self:
        """Without the selection that was made on this map."""
        return replace(self, selections=tuple(one for one in self.selections if one.map != name))

    def fitted_to(self, study: Study) -> Self:
        """Without the parts that name an aspect, a sense or a column that the study lacks."""
        metadata = study.metadata()
        sense = self.sense if self.sense in KINDS_OF_SENSE else None
        return replace(
            self,
            aspect=self.aspect if self.aspect in study.aspects else None,
            columns=tuple(column for column in self.columns if column.fits(metadata)),
            sense=sense,
            about=self.about if sense and self.about in study.aspects else None,
        )

    def to_address(self) -> dict[str, str]:
        found = {parameter: getattr(self, field) for field, parameter in _PARAMETERS.items()}
        where = {
            name: values if bounds is None else {"from": bounds[0], "to": bounds[1]}
            for name, values, bounds in self.columns
        }
        if where:
            found["where"] = json.dumps(where, separators=(",", ":"), default=date.isoformat)
        found["selection"] = ".".join(selection.token for selection in self.selections)
        return {parameter: value for parameter, value in found.items() if value}


def from_address(address: Mapping[str, str], study: Path) -> tuple[TextFilter, list[str]]:
    """The filter, and a sentence for each part of it that cannot be had."""
    problems = []
    try:
        where = json.loads(address.get("where") or "{}")
        columns = tuple(_column(name, wanted) for name, wanted in where.items())
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        columns = ()
        problems.append("The column filters in this address cannot be read. Set them again.")
    tokens = dict.fromkeys(filter(None, address.get("selection", "").split(".")))
    found = tuple(filter(None, (selections.load(study, token) for token in tokens)))
    if len(found) < len(tokens):
        problems.append(
            "A selection in this address is no longer kept, so more texts may show than before. "
            "Select them again."
        )
    query, aspect, sense, about = (address.get(name) or None for name in _PARAMETERS.values())
    return TextFilter(query or "", aspect, columns, sense, about, found), problems


def _column(name: str, wanted: Any) -> Column:
    if isinstance(wanted, list):
        return Column(name, tuple(dict.fromkeys(map(str, wanted))))
    ends = wanted["from"], wanted["to"]
    if all(isinstance(end, str) for end in ends):
        low, high = sorted(map(date.fromisoformat, ends))
    elif all(map(math.isfinite, ends)):
        low, high = sorted(ends)
    else:
        raise ValueError("A range needs two dates or two numbers.")
    return Column(name, bounds=(low, high))
