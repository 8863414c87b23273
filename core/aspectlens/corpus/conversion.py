"""Read an imported column as categories, numbers, dates or identifiers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from aspectlens._util.arrays import named_at
from aspectlens._util.errors import InputError
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.dates import DateOrder, parse_dates, unambiguous_date
from aspectlens.corpus.values import as_text, is_missing
from aspectlens.display.prose import listed

CATEGORY, NUMBER, DATE, IDENTIFIER = TYPES = "category", "number", "date", "identifier"

_UNITS = "$£€¥₹%"
_GROUP_MARKS = " \u00a0\u202f'’"
_PLAIN = str.maketrans("−－０１２３４５６７８９．，％￥", "--0123456789.,%¥")
_WHOLE_WITH_POINT = re.compile(r"(\d+)\.0")
_DIGITS = re.compile(r"([0-9]{1,30})")


class Converted(NamedTuple):
    """A column's values as floats, dates or text. Text has `NO_VALUE` for an empty cell."""

    values: pd.Series
    unfit: tuple[str, ...] = ()  # each cell that is not of the type, and so counts as empty
    doubt: str = ""  # what had to be assumed or could not be told


def convert(values: pd.Series, type: str, order: DateOrder) -> Converted:
    """The result does not depend on the order of the rows."""
    if type == DATE and values.dtype.kind == "M":
        return Converted(pd.Series(values.dt.tz_localize(None)))
    if type == NUMBER and values.dtype.kind in "biuf":
        return Converted(values.astype(float))
    cells = as_cells(values)
    if type in (CATEGORY, IDENTIFIER):
        text = in_one_spelling(cells) if type == CATEGORY else cells
        return Converted(text.mask(text == "", NO_VALUE))
    places, found = pd.factorize(cells, sort=True)
    distinct = pd.Series(found, dtype="str")
    parsed, doubt = parse_numbers(distinct) if type == NUMBER else _parse_dates(distinct, order)
    unread = distinct[parsed.isna()]
    unfit = cells[cells.isin([cell for cell in unread.tolist() if not is_missing(cell)])]
    typed = pd.Series(parsed.to_numpy()[places], values.index, name=values.name)
    return Converted(typed, tuple(unfit.tolist()), doubt)


def as_cells(values: pd.Series) -> pd.Series:
    """Any column as trimmed text, with "" where it has no value."""
    if isinstance(values.dtype, pd.StringDtype):
        return values.fillna("").str.strip()
    places, distinct = pd.factorize(values)
    names = [*(as_text(value).strip() for value in distinct.tolist()), ""]
    return pd.Series(named_at(names, places), values.index, name=values.name)


def value_key(value: object) -> str:
    """Equal for values that differ only in case, spaces, how letters are coded, or a final ".0"."""
    key = unicodedata.normalize("NFKC", _tidied(as_text(value))).casefold()
    return whole[1] if (whole := _WHOLE_WITH_POINT.fullmatch(key)) else key


def in_one_spelling(cells: pd.Series) -> pd.Series:
    """Each cell in the commonest spelling of its value. In a tie, "Quay" beats "QUAY" or "quay"."""
    places, distinct = pd.factorize(cells)
    spellings = [_tidied(cell) for cell in distinct.tolist()]
    counts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(places).tolist(), strict=True):
        counts[spelling] += count
    ranked = sorted(counts, key=lambda one: (-counts[one], one.islower(), one.isupper(), one))
    keys = {one: value_key(one) for one in ranked}
    commonest = {keys[one]: one for one in reversed(ranked)}
    names = [commonest[keys[one]] for one in spellings]
    return pd.Series(named_at(names, places), cells.index, name=cells.name)


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """Alphabetical whatever the case, but with "Store 2" before "Store 10"."""

    def key(label: str) -> tuple[list[str | int], str]:
        parts = _DIGITS.split(label.casefold())
        return [int(part) if at % 2 else part for at, part in enumerate(parts)], label

    return sorted(labels, key=key)


def parse_numbers(cells: pd.Series) -> tuple[pd.Series, str]:
    """Floats from "12.5", "12,5", "£1,200" or "15%", and a sentence on what was assumed.

    The decimal mark is the one with which more of the cells are numbers.
    """
    bare = cells.str.translate(_PLAIN).str.replace(f"[{_UNITS}]", "", regex=True).str.strip()
    by_point, by_comma = _with_marks(bare, ".", ","), _with_marks(bare, ",", ".")
    numbers = by_comma if by_comma.count() > by_point.count() else by_point
    read = cells[numbers.notna()]
    if len(units := [one for one in _UNITS if read.str.contains(one, regex=False).any()]) > 1:
        return numbers, f"The values mix {listed(units)}, and are not converted."
    differs = (by_point - by_comma).abs() > 0
    if by_comma.count() == by_point.count() and differs.any():
        at = cells[differs].sort_values().index[0]
        return numbers, (
            f'"{cells[at]}" is read as {by_point[at]:.12g}, but it could be {by_comma[at]:.12g}. '
            "If that is wrong, save the file without separators for thousands."
        )
    return numbers, ""


def _with_marks(cells: pd.Series, decimal: str, thousands: str) -> pd.Series:
    marks, fraction = f"[{thousands}{_GROUP_MARKS}]", f"[{decimal}][0-9]+"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{3}})+)"
    fits = cells.str.fullmatch(f"[-+]?(?:{whole}(?:{fraction})?|{fraction})(?:[eE][-+]?[0-9]+)?")
    plain = cells[fits].str.replace(marks, "", regex=True).str.replace(decimal, ".")
    numbers = plain.astype(object).astype(float).reindex(cells.index)
    return numbers.where(np.isfinite(numbers))


def _parse_dates(cells: pd.Series, order: DateOrder) -> tuple[pd.Series, str]:
    try:
        dates, doubt = parse_dates(cells.tolist(), order)
    except InputError as error:
        # Records that are added later must not make a study unusable.
        dates, doubt = [unambiguous_date(cell) for cell in cells.tolist()], str(error)
    return pd.Series(dates, dtype="datetime64[us]"), doubt


def _tidied(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))
