"""Parse a column of dates, and work out the order of its day, month and year."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from aspectlens._util.errors import InputError
from aspectlens.corpus.values import is_number, normalize

ORDER_ADVICE = (
    "Say which comes first (--day-first, --month-first or --year-first; day_first=, year_first=)."
)

_SHORT_YEAR_FIRST = re.compile(r"(\d\d)[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)")
# Excel writes January 2024 as "Jan-24". With only a space between, the number may be a day.
_MONTH_SHORT_YEAR = re.compile(r"([^\W\d]+)\.?(?:[-/]| ?['’])?(\d\d)")
_QUARTERS = (
    re.compile(r"Q(?P<quarter>[1-4])[-/,]? ?['’]?(?P<year>\d{4}|\d\d)", re.I),
    re.compile(r"(?P<quarter>[1-4])Q[-/ ]?['’]?(?P<year>\d{4}|\d\d)", re.I),
    re.compile(r"(?P<year>\d{4})[-/ ]?Q(?P<quarter>[1-4])", re.I),
)
_RELATIVE = re.compile(
    r"\b(ago|yesterday|today|last (week|month|year)|vor|hace|il y a)\b|前$", re.I
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/.,] ?(\d{4}|\d\d)(?!\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_CLOCK = re.compile(r"(?<![\d+])(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)? ?(?:([ap])\.?m)?", re.I)
_MONTHS = (
    "january januar janvier enero jan janv ene",
    "february februar février febrero feb févr",
    "march märz mars marzo mar mär mrz",
    "april avril abril apr avr abr",
    "may mai mayo",
    "june juni juin junio jun",
    "july juli juillet julio jul juil",
    "august août agosto aug",
    "september septembre septiembre sep sept",
    "october oktober octobre octubre oct okt",
    "november novembre noviembre nov",
    "december dezember décembre diciembre dec dez déc dic",
)
_MONTH_NUMBERS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)


class DateOrder(NamedTuple):
    """Which part of a numeric date comes first. None leaves it to the column's own dates."""

    day_first: bool | None = None
    year_first: bool | None = None  # applies to years of two digits


class ParsedDates(NamedTuple):
    """A column's dates, and a note if their order had to be assumed."""

    dates: list[datetime | None]
    note: str = ""


def is_date(text: str) -> bool:
    orders = (DateOrder(day_first=True), DateOrder(day_first=False), DateOrder(year_first=True))
    return any(_parse_date(normalize(text), order) for order in orders)


def unambiguous_date(text: str) -> datetime | None:
    """The date, unless it depends on whether the day or the month comes first."""
    readings = {_parse_date(normalize(text), DateOrder(first)) for first in (True, False)} - {None}
    return readings.pop() if len(readings) == 1 else None


def is_relative(text: str) -> bool:
    return bool(_RELATIVE.search(normalize(text)))


def parse_dates(texts: Sequence[str], order: DateOrder) -> ParsedDates:
    """Times stay as written, time zones are dropped, and a month or quarter is its first day."""
    spellings = {text: normalize(text) for text in dict.fromkeys(texts)}
    plain = list(spellings.values())
    doubtful = _may_start_with_year(plain) if order == DateOrder() else []
    if not all(map(_may_end_with_year, doubtful)):
        order = DateOrder(year_first=True)
    if order.day_first is None:
        others = [t for t in plain if not (order.year_first and _SHORT_YEAR_FIRST.match(t))]
        order = order._replace(day_first=_is_day_first(others))
    dates = {text: _parse_date(spelling, order) for text, spelling in spellings.items()}
    return ParsedDates([dates[text] for text in texts], _note_assumed_order(doubtful, order))


def _may_start_with_year(texts: Sequence[str]) -> list[str]:
    """Dates such as 24/04/03, or none if any date of the column rules out a year in front."""
    numeric = [text for text in texts if _SHORT_YEAR_FIRST.match(text) or _YEAR_LAST.match(text)]
    latest_year = datetime.now().year + 1
    possible = []
    for text in numeric:
        day = _SHORT_YEAR_FIRST.match(text) and _parse_date(text, DateOrder(year_first=True))
        if day and day.year <= latest_year:
            possible.append(text)
        elif _may_end_with_year(text):
            return []
    return possible


def _may_end_with_year(text: str) -> bool:
    return any(_parse_date(text, DateOrder(day_first)) for day_first in (True, False))


def _note_assumed_order(doubtful: Sequence[str], order: DateOrder) -> str:
    other = DateOrder(day_first=True) if order.year_first else DateOrder(year_first=True)
    for text in doubtful:
        taken, possible = _parse_date(text, order), _parse_date(text, other)
        if taken and possible and taken != possible:
            return (
                f'The date "{text}" was read as {taken.day} {taken:%B %Y}, but it could be '
                f"{possible.day} {possible:%B %Y}. {ORDER_ADVICE}"
            )
    return ""


def _is_day_first(texts: list[str]) -> bool:
    """One date such as 13/03/2024 settles the order for its whole column."""
    matches = [match for text in texts if (match := _YEAR_LAST.match(text))]
    day_first = next((m[0] for m in matches if int(m[3]) <= 12 < int(m[1]) <= 31), None)
    month_first = next((m[0] for m in matches if int(m[1]) <= 12 < int(m[3]) <= 31), None)
    # Nobody who writes dates with dots puts the month first.
    ambiguous = next((m[0] for m in matches if m[2] != "." and int(m[1]) != int(m[3])), None)
    if day_first and month_first:
        cause = f'The dates "{day_first}" and "{month_first}" put day and month in opposite orders'
    elif ambiguous and not day_first and not month_first:
        cause = f'The date "{ambiguous}" is ambiguous: it could have the day or the month first'
    else:
        return not month_first
    raise InputError(f"{cause}. {ORDER_ADVICE}")


def _parse_date(text: str, order: DateOrder) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if is_number(text):
            return _from_number(text)
        if match := _YEAR_FIRST.match(text):
            day = datetime(int(match[1]), int(match[2]), int(match[3] or 1))
        elif order.year_first and (match := _SHORT_YEAR_FIRST.match(text)):
            day = datetime(_full_year(match[1]), int(match[2]), int(match[3]))
        elif match := _YEAR_LAST.match(text):
            first, second = int(match[1]), int(match[3])
            month, number = (second, first) if order.day_first else (first, second)
            day = datetime(_full_year(match[4]), month, number)
        elif match := _MONTH_YEAR.fullmatch(text):
            day = datetime(int(match[2]), int(match[1]), 1)
        elif match := next(filter(None, (form.fullmatch(text) for form in _QUARTERS)), None):
            day = datetime(_full_year(match["year"]), 3 * int(match["quarter"]) - 2, 1)
        else:
            day = _from_month_name(text)
        return day + _time_of_day(text) if 1700 <= day.year <= 2200 else None
    return None


def _from_number(text: str) -> datetime | None:
    number = float(text.replace(",", "."))
    if 1700 <= number <= 2200 and number.is_integer():
        return datetime(int(number), 1, 1)
    if 20_000 <= number <= 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1900_00 <= number <= 2100_00 and number.is_integer():
        return datetime(*divmod(int(number), 100), 1)
    if 1700_00_00 <= number <= 2200_00_00:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    for per_second in (1, 1_000, 1_000_000, 1_000_000_000):
        if 1e8 <= number / per_second < 5e9:
            return _UNIX_EPOCH + timedelta(seconds=number // per_second)
    return None


def _from_month_name(text: str) -> datetime:
    text = re.sub(r"[-+]\d{4}(?= |$)", "", _CLOCK.sub("", text)) if ":" in text else text
    months = [_MONTH_NUMBERS.get(word) for word in re.findall(r"[^\W\d]+", text.casefold())]
    [month] = filter(None, months)
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and len(numbers[0]) == 4:
        return datetime(int(numbers[0]), month, 1)
    if short := _MONTH_SHORT_YEAR.fullmatch(text):
        return datetime(_full_year(short[2]), month, 1)
    day, year = sorted(numbers, key=lambda number: len(number) == 4)
    return datetime(_full_year(year), month, int(day))


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= 69 else 2000)


def _time_of_day(text: str) -> timedelta:
    clock = _CLOCK.search(text)
    if not clock:
        return timedelta()
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
    return timedelta(hours=hour, minutes=int(clock[2]), seconds=int(clock[3] or 0))
