"""Guess a column's type from its name and its values.

A wrong "number" pools branches into ranges and gives them a trend, whereas a wrong "category" only
withholds one. So a doubtful column is a category.
"""

import re

import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens.corpus.conversion import CATEGORY, DATE, IDENTIFIER, NUMBER, as_cells, parse_numbers
from aspectlens.corpus.dates import DateOrder, parse_dates
from aspectlens.corpus.values import is_missing, name_key, split_name

_GROUP, _CODE, _QUANTITY, _PERIOD, _DAY = "group", "code", "quantity", "period", "day"
_NUMBERED = "number|num|no|nr|nummer|numero|número"
_MEANINGS = {
    _GROUP: (
        "(branch|store|shop|outlet|site|location|hotel|restaurant|business|franchise|office|depot"
        "|clinic|hospital|centre|center|ward|school|region|district|zone|country|state|city"
        "|department|dept|team|group|category|class|type|segment|cluster|arm|channel|brand|model"
        "|version|product|item|sku|asin|room|table|route|postal|postcode|zip|plz|filiale"
        f"|standort|magasin|tienda|sucursal)(id|code|{_NUMBERED})?"
    ),
    _CODE: (
        "id|code|key|ref|reference|phone|telephone|account|invoice|ticket|order|booking|receipt"
        "|user|customer|reviewer|respondent|agent|employee|issn|accession"
    ),
    _QUANTITY: (
        "(rating|star|score|nps|year|age|price|cost|spend|amount|total|bill|fee|tip|salary|income"
        "|sale|revenue|count|quantity|size|length|weight|height|distance|duration|minute|hour"
        "|night|week|wave|visit|vote|like|point|rank|level|grade|dose|percent|share|rate|citation"
        "|participant|population|satisfaction)s?|days|months|n|qty|spent|paid|jahr|alter|preis"
        "|année|âge|prix|año|edad|precio"
    ),
    _PERIOD: "day|month|quarter|time|period",
    _DAY: "date|datetime|timestamp|datum|fecha",
}
_IDENTIFIERS = {"pmid", "pubmedid", "pmcid", "doi", "isbn", "eid", "uuid", "guid", "url", "email"}
_PREPOSITIONS = {"of", "per", "at", "in", "by", "for", "to", "from", "since", "with"}
_FEWEST_TO_TELL = 20  # Among fewer records, every value of a category may occur only once.
_NEARLY_ALL = 0.9
_LONGEST_SCALE = 12
_DATES_TRIED = 200


def guess_type(name: str, values: pd.Series) -> str:
    """The guess does not depend on the order of the rows."""
    if values.dtype.kind == "M":
        return DATE
    if name_key(name) in _IDENTIFIERS:
        return IDENTIFIER
    if (meaning := _meaning_of(name)) == _GROUP or values.dtype.kind == "b":
        return CATEGORY
    if values.dtype.kind in "iuf" and meaning == _QUANTITY:
        return NUMBER
    counts = as_cells(values).value_counts()
    counts = counts.drop([cell for cell in counts.index.tolist() if is_missing(cell)])
    is_unique = len(counts) >= max(_FEWEST_TO_TELL, _NEARLY_ALL * counts.sum())
    names = IDENTIFIER if is_unique else CATEGORY
    if meaning == _CODE or counts.empty:
        return names
    cells = pd.Series(counts.index, dtype="str")
    numbers, _ = parse_numbers(cells)
    share = counts[numbers.notna().to_numpy()].sum() / counts.sum()
    # The import keeps a column under such a name if it was not to be, or could not be, the date.
    may_be_dates = (meaning == _DAY or not share) and not name.endswith("(original)")
    if may_be_dates and _are_dates(cells, meaning):
        return DATE
    if meaning in (_QUANTITY, _PERIOD):
        return NUMBER if share >= _NEARLY_ALL else names
    return NUMBER if share == 1 and not _are_codes(cells, numbers) else names


def _meaning_of(name: str) -> str | None:
    """What the name's main word is: "store size" is a size, and so is "size of store"."""
    words = split_name(name.replace("#", " number "))
    is_numbered = [bool(re.fullmatch(_NUMBERED, word)) for word in words]
    if is_numbered[:1] == [True] and (words[1:2] == ["of"] or words[0] == "num"):
        return _QUANTITY
    end = next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), len(words))
    named = [word for word in words[:end] if not re.fullmatch(f"{_NUMBERED}|[0-9]+", word)]
    # "Post code" means what "postcode" does.
    if meaning := _meaning_of_word("".join(named[-2:])) or _meaning_of_word("".join(named[-1:])):
        return meaning
    if is_numbered[-1:] == [True]:
        return _CODE
    return _QUANTITY if _QUANTITY in map(_meaning_of_word, named) else None


def _meaning_of_word(word: str) -> str | None:
    return next((name for name, words in _MEANINGS.items() if re.fullmatch(words, word)), None)


def _are_codes(cells: pd.Series, numbers: pd.Series) -> bool:
    """Whether distinct numbers look like names: 007, 10115, 0 and 1 alone, or all of 1 to 20."""
    if not cells.str.fullmatch(r"[0-9]+(\.0)?").all():
        return False
    low, high = numbers.min(), numbers.max()
    is_one_width = low >= 10_000 and len(f"{low:.0f}") == len(f"{high:.0f}")
    is_run = low <= 1 and len(numbers) > max(_LONGEST_SCALE, _NEARLY_ALL * (high - low + 1))
    # A count, or a score out of 100, also takes every value, but it starts at 0.
    is_numbering = is_run and (low == 1 or high > 100)
    is_flag = (low, high) == (0, 1)
    return bool(is_one_width or is_numbering or is_flag or cells.str.match("0[0-9]").any())


def _are_dates(cells: pd.Series, meaning: str | None) -> bool:
    """Under another name, dates need a year of four digits, since "1.2.10" may be a version."""
    if meaning not in (_DAY, _PERIOD) and not cells.str.contains("[0-9]{4}").all():
        return False
    sample = cells.sort_values().iloc[:: 1 + len(cells) // _DATES_TRIED].tolist()
    try:
        return all(parse_dates(sample, DateOrder()).dates)
    except InputError:
        return False
