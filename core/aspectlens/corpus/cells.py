"""Values of any type to text, and names to the form in which they are compared."""

import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time

import numpy as np
import pandas as pd

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def encodable(text: str) -> str:
    """Replace halves of a broken emoji, which no file can hold, without moving any offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def as_text(value: object) -> str:
    """A cell as a spreadsheet would show it; "" if it is missing."""
    if isinstance(value, str):
        return encodable(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, np.ndarray):
        return as_text(value.tolist())
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return encodable("; ".join(value))
    if isinstance(value, list | tuple | dict):
        return encodable(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))
    return encodable(str(value))


def as_label(text: str) -> str:
    """Metadata is grouped by, so stray spaces and decomposed accents must not split a group."""
    return unicodedata.normalize("NFC", text.strip())


def as_offset(value: object) -> int | None:
    """Spreadsheets and pandas write 12 as "12" or 12.0."""
    digits = as_text(value).strip()
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 12 else None


def name_key(name: str) -> str:
    """One key for Review Text, review_text and reviewText."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def name_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _WORD_START.sub(" ", name).casefold()))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names with the blank ones named by position and the repeats numbered."""
    repeats: dict[str, int] = {}
    distinct = []
    for position, given in enumerate(names, 1):
        name = base = " ".join(as_label(given).split()) or f"column {position}"
        while name.casefold() in repeats:
            repeats[base.casefold()] += 1
            name = f"{base} ({repeats[base.casefold()]})"
        repeats[name.casefold()] = 1
        distinct.append(name)
    return distinct
