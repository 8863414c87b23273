"""Parse cell values: text, column names, ratings and identifiers."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time
from urllib.parse import unquote

import numpy as np
import pandas as pd

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")

_LONGEST_VALUE = 100
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_PLAIN_NUMBER = re.compile(_NUMBER, re.I)
_RATING = re.compile(
    rf"(?:[^\W\d]+[.:]? )*({_NUMBER})"
    r"(?: ?(?:stars? )?(?:/|out of|of|von|van|sur|su|de) ?[\d.,]+)?\D*",
    re.I,
)
_ONE_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORDS = {word: number for number, word in enumerate(("zero", *_ONE_TO_TEN))}
_ANY_WORD = "|".join(_NUMBER_WORDS)
_WORDED_RATING = re.compile(
    rf"(?:rated )?({_ANY_WORD})([ -]and[ -]a[ -]half)?(?:[ -]stars?)?"
    rf"(?: (?:out )?of (?:{_ANY_WORD}|\d+)(?: stars)?)?[.!]?"
)
_STARS = re.compile(r"([★⭐*]{0,10})(½?)☆*")
_FRACTIONS = {"½": ".5", "¼": ".25", "¾": ".75", " 1/2": ".5"}
_FRACTION = re.compile(r"(?<=\d)(?: ?([½¼¾])|( 1/2)(?!\d))")
# Japanese, Korean and Turkish give the top of the scale first, as in "5つ星のうち4.0".
_SCALE_FIRST = re.compile(rf"\D*\d+\D*(?:のうち|中|중|üzerinden)\D*?({_NUMBER})\D*")
_LABEL_FIRST = re.compile(r"[^\W\d]\D*?(?: ?[(\[=:] ?| [-–] |(?<=星))(-?\d+(?:[.,]\d+)?)\D{0,7}")


def encodable(text: str) -> str:
    """Replace lone surrogates, which cannot be encoded, without moving any offset."""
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
    """Trim and normalise a value, so that spaces and decomposed accents do not split a group."""
    return unicodedata.normalize("NFC", text.strip())


def as_offset(value: object) -> int | None:
    """Spreadsheets and pandas write 12 as "12" or 12.0."""
    digits = as_text(value).strip()
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 12 else None


def name_key(name: str) -> str:
    """Normalise a column name, so that "Review Text", "review_text" and "reviewText" match."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def name_words(name: str) -> set[str]:
    return set(split_name(name))


def split_name(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _WORD_START.sub(" ", name).casefold())


def distinct_names(names: Iterable[str]) -> list[str]:
    """Make column names unique: name the blank ones by position, and number the repeats."""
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


def is_missing(text: str) -> bool:
    """Whether a rating or date is missing. In a text or an id, "None" is a real value."""
    return text.strip().lower() in _MISSING


def is_number(text: str) -> bool:
    return len(text) < _LONGEST_VALUE and bool(_PLAIN_NUMBER.fullmatch(text.strip()))


def is_number_or_date(text: str) -> bool:
    return is_number(text) or bool(re.fullmatch(r"\d+[-/.]\d+[-/.]\d+[\d:.+TZ -]*", text.strip()))


def parse_rating(text: str) -> float | None:
    """4.5 from "4,5", "4½", "Good (4.5)" or "Rated 4.5 out of 5"; 3.0 from "★★★☆☆" or "three"."""
    if len(text) >= _LONGEST_VALUE:
        return None
    symbols = "".join(text.replace("\ufe0f", "").replace("＊", "*").split())
    if symbols and (stars := _STARS.fullmatch(symbols)):
        return len(stars[1]) + len(stars[2]) / 2
    # Normalising first would turn "2½" into "21⁄2".
    text = _FRACTION.sub(lambda match: _FRACTIONS[match[1] or match[2]], text)
    text = normalize(text).replace("−", "-")
    if worded := _WORDED_RATING.fullmatch(text.lower()):
        return _NUMBER_WORDS[worded[1]] + bool(worded[2]) / 2
    match = _SCALE_FIRST.fullmatch(text) or _RATING.fullmatch(text) or _LABEL_FIRST.fullmatch(text)
    if not match:
        return None
    rating = float(match[1].replace(",", "."))
    return rating if math.isfinite(rating) else None


def parse_year(text: str) -> int | None:
    match = re.search(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:\d{4})?(?!\d)", text)
    return int(match[1]) if match else None


def parse_doi(text: str) -> str:
    """The bare DOI in lower case, from any of its spellings; "" if there is none."""
    match = re.search(r"(?<!\d)10\.\d{4,9}/\S+", unquote(text))
    return match[0].rstrip(".,;").lower() if match else ""


def parse_pmid(text: str) -> str:
    match = re.match(r"\s*(?:pmid:? ?|medline:|nlm)?([1-9][0-9]{0,7})(?:\.0)?(?!\S)", text, re.I)
    return match[1] if match else ""


def normalize(text: str) -> str:
    """A short value with plain digits and single spaces; "" if it is too long to be one."""
    if len(text) >= _LONGEST_VALUE:
        return ""
    return " ".join(unicodedata.normalize("NFKC", text).split())
