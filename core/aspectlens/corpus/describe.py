"""Describe a record in a line or two of plain text."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from aspectlens.corpus.columns import ORIGINAL_FIELDS

_LONGEST_HEADLINE = 160
_SHORTEST_TITLE, _TITLE_AND_OPENING = 20, 70
_LONGEST_VALUE = 60
_MOST_DETAILS = 6
_NOT_DETAILS = {
    "title",
    "text",
    "duplicate_of",
    ORIGINAL_FIELDS,
    "source",
    "keywords",
    "pmid",
    "publication_type",
}
_SELF_EXPLAINING = {"authors", "journal", "year", "date"}


def headline(record: pd.Series | Mapping[Hashable, Any], length: int = _LONGEST_HEADLINE) -> str:
    """The title. If it is missing or very short, the start of the text is added.

    A record with neither is named by its PMID or DOI.
    """
    title, text = record["title"].strip(), record["text"]
    if not (title or text.strip()):
        known = (f"{name.upper()} {record[name]}" for name in ("pmid", "doi") if record.get(name))
        return _shortened(next(known, ""), length)
    if title and text and len(title) < _SHORTEST_TITLE:
        return _shortened(f"{title} · {text[:length]}", min(length, _TITLE_AND_OPENING))
    return _shortened(title or text, length)


def short_detail(record: pd.Series, *, new: bool = False) -> str:
    parts = [_value(record, name) for name in ("id", "year", "date")]
    return " · ".join(filter(None, ["New" if new else "", *parts]))


def details(record: pd.Series) -> str:
    values = {name: _value(record, name) for name in record.index if name not in _NOT_DETAILS}
    copies = ("item", "reviewer")
    others = [value for name, value in values.items() if name not in (*copies, "id", "rating")]
    for role in copies:
        if values.get(role) in others:
            del values[role]  # Its source column, such as "branch", is shown instead.
    parts = [
        value if name in _SELF_EXPLAINING else f"{name}: {value}"
        for name, value in values.items()
        if value
    ]
    return " · ".join(parts[:_MOST_DETAILS])


def _value(record: pd.Series, name: str) -> str:
    value = record.get(name)
    if value is None or pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    return _shortened(f"{value:g}" if isinstance(value, float) else str(value), _LONGEST_VALUE)


def _shortened(text: str, length: int) -> str:
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
