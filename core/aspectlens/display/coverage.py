"""Which texts a figure or a table was made from, as it says itself and in its file's name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from aspectlens.display.prose import abridged, counted

Reach = Literal["filtered", "whole study", "one text"]

_COLUMN = "filter"
_LONGEST_FILTER = 240  # characters; the methods paragraph has all of it
_LONGEST_PART = 48  # bytes of a file name's part, so that the whole stays far below 255
_FILLERS = {"a", "for", "from", "in", "is", "of", "on", "search", "selected", "texts", "the"}


@dataclass(frozen=True)
class Coverage:
    """The texts that pass a filter, and how far a result made under it reaches."""

    texts: int
    available: int
    filter: str = ""  # in words, and empty if every text passes
    reach: Reach = "filtered"

    @classmethod
    def of(cls, texts: int, available: int, filter: str = "") -> Self:
        return cls(texts, available, (filter or "a selection of texts") * (texts < available))

    def reaching(self, reach: Reach) -> Self:
        return replace(self, reach=reach)

    def __str__(self) -> str:
        every = counted(self.available, "text")
        if not self.filter:
            return f"No filter: {every}." if self.reach == "filtered" else ""
        if self.reach == "whole study":
            return "This covers the whole study, whatever the filter."
        words = abridged(" ".join(self.filter.split()), _LONGEST_FILTER)
        stated = f"{self.texts:,} of {every}. Filter: {words}{'.' * (words[-1:] != '…')}"
        return stated if self.reach == "filtered" else f"One text, chosen among {stated}"

    def stated_in(self, table: pd.DataFrame) -> pd.DataFrame:
        """Under a filter the table gains a last column, since a line of comment breaks readers."""
        if not self.filter:
            return table
        name = _COLUMN
        while name in table.columns:
            name += "_"
        values = pd.Categorical.from_codes(np.zeros(len(table), np.int8), pd.Index([str(self)]))
        return table.assign(**{name: values})

    def file_stem(self, *parts: str) -> str:
        """The parts and the filter in brief, in letters, digits and hyphens alone."""
        if self.filter and self.reach == "filtered":
            words = (word for word in _words(self.filter) if word not in _FILLERS)
            parts = (*parts, " ".join(words), f"{self.texts} of {self.available}")
        return "-".join(filter(None, map(_name_part, parts)))


_STATED: ContextVar[Coverage | None] = ContextVar("coverage", default=None)


@contextmanager
def stating(coverage: Coverage | None) -> Iterator[None]:
    """Every figure that is laid out or drawn in this block ends with the coverage.

    The outermost block counts, since a page knows a filter's words and the API only its ids.
    """
    token = _STATED.set(_STATED.get() or coverage)
    try:
        yield
    finally:
        _STATED.reset(token)


def statement() -> str:
    return str(_STATED.get() or "")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\d),(?=\d{3})", "", text).lower())


def _name_part(text: str) -> str:
    whole = "-".join(_words(text))
    cut = whole.encode()[: _LONGEST_PART + 1].decode(errors="ignore")
    return whole if len(whole.encode()) <= _LONGEST_PART else cut.rpartition("-")[0] or cut
