"""Read a user's table of examples, and guess which kind of table it is."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens.corpus import Corpus, read
from aspectlens.corpus.columns import NO_VALUE, ROLES, guess_roles, quote_names
from aspectlens.corpus.conversion import CATEGORY, IDENTIFIER
from aspectlens.corpus.reading import parsed_files
from aspectlens.corpus.span_files import SPAN_KEYS, parse_spans, read_spans
from aspectlens.corpus.typed_columns import Choices, read_columns, role_sources
from aspectlens.corpus.values import (
    as_label,
    as_text,
    distinct_names,
    is_number,
    name_key,
    parse_rating,
)

# "ratings" also takes a column of names as groups; "groups" takes numbers as names too.
SOURCES = ("ratings", "groups", "triplets", "summaries", "spans")
TRIPLET_COLUMNS = ("aspect", "similar", "different")
GROUP_COLUMN = "group"
_TOP_RATING = 10
_SPAN_COLUMNS = ("spans", "entities")
_FEWEST_WORDS_OF_A_SUMMARY = 2

Table = pd.DataFrame | Corpus | str | Path


def as_frame(table: Table, source: str | None = None, sheet: str | None = None) -> pd.DataFrame:
    """The table as a DataFrame. A file keeps its columns' names, which `read` would change."""
    if isinstance(table, Corpus):
        return table.table
    if isinstance(table, str | Path):
        return _read_file(Path(table), source, sheet)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"A {type(table).__name__} holds nothing to learn from. Pass a DataFrame or a file "
            "with a text column, and a column of ratings or groups for each aspect."
        )
    if table.empty:
        raise InputError("The table is empty. Pass one with texts and their ratings or groups.")
    return table.set_axis(distinct_names(map(as_text, table.columns)), axis="columns")


def _read_file(path: Path, source: str | None, sheet: str | None) -> pd.DataFrame:
    if source == "spans" or path.suffix == ".spacy":
        return read_spans(path)
    files = [parsed.columns for _, parsed in parsed_files(path, [], sheet, None, tabular=False)]
    if not files or not all(files):
        return read(path).table
    if source is None and files[0].keys() & SPAN_KEYS:
        with suppress(InputError):  # a spreadsheet with JSON in its cells is read below
            return read_spans(path)
    return pd.concat(map(pd.DataFrame, files), ignore_index=True)


def own_labels(corpus: Corpus, chosen: Choices) -> dict[str, pd.Series]:
    """The corpus's columns that can be learnt from, written so that training keeps their types."""
    found, items = {}, ("item", role_sources(corpus).get("item"))
    for name, column in read_columns(corpus, chosen).items():
        values = column.values
        if column.type == CATEGORY:
            values = values.replace(NO_VALUE, "")
            numbers = [one for one in values.unique().tolist() if is_number(one)]
            # Training takes bare numbers for ratings, and branch 2 is no closer to 1 than to 9.
            # But a hotel's "location" or "room" from 1 to 5 is a rating, whatever the guess.
            is_scale = all(abs(parse_rating(one) or 0) <= _TOP_RATING for one in numbers)
            if not (column.is_guess and is_scale) or name in items:
                values = values.mask(values.isin(numbers), "group " + values)
        if column.type != IDENTIFIER and values.nunique() > 1:
            found[name] = values
    return found


def guess_source(frame: pd.DataFrame, aspects: Sequence[str]) -> str:
    names = {name_key(name) for name in frame.columns}
    are_columns = bool(aspects) and all(name_key(aspect) in names for aspect in aspects)
    if not are_columns and names & set(_SPAN_COLUMNS):
        return "spans"
    if not are_columns and names & set(TRIPLET_COLUMNS[1:]):
        return "triplets"
    if are_columns and GROUP_COLUMN in names and all(_is_prose(frame, name) for name in aspects):
        return "summaries"
    return "ratings"


def _is_prose(frame: pd.DataFrame, name: str) -> bool:
    filled = [cell for cell in cells(frame, name) if cell.strip()] or [""]
    words = np.mean([len(cell.split()) for cell in filled])
    return bool(words >= _FEWEST_WORDS_OF_A_SUMMARY and 2 * len(set(filled)) > len(filled))


def columns(frame: pd.DataFrame) -> str:
    return quote_names(list(frame.columns))


def column_named(frame: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column's name."""
    for found in (name, *(own for own in frame.columns if name_key(own) == name_key(name))):
        if found in frame.columns:
            return found
    raise InputError(
        f'The table has no column "{name}". Its columns are {columns(frame)}: '
        "name one of them, or add the column."
    )


def cells(frame: pd.DataFrame, name: str) -> list[str]:
    return [as_text(value) for value in frame[column_named(frame, name)].tolist()]


def labels(frame: pd.DataFrame, name: str) -> list[str]:
    return [as_label(cell) for cell in cells(frame, name)]


def titles_and_texts(
    frame: pd.DataFrame, text: str | None, taken: Sequence[str]
) -> tuple[list[str], list[str]]:
    """`text` names the text column, which is otherwise guessed among those not `taken`."""
    left = frame.columns.difference([column_named(frame, name) for name in taken], sort=False)
    offered = {name: cells(frame, name) for name in left}
    guess = guess_roles(offered, {**dict.fromkeys(ROLES, ""), "text": text, "title": None})
    title, text = guess.roles["title"], guess.roles["text"]
    if guess.text_candidates or not (title or text):
        names = quote_names(guess.text_candidates or list(frame.columns))
        raise InputError(
            f"It is not clear which of {names} holds the texts. "
            'Name that column "text", or choose it (--text COLUMN; text=).'
        )
    blank = [""] * len(frame)
    return offered.get(title or "", blank), offered.get(text or "", blank)


def checked_spans(frame: pd.DataFrame, text: str | None) -> pd.DataFrame:
    """The table in the form that `read_spans` gives, after the same checks."""
    column = next((name for name in _SPAN_COLUMNS if name in frame.columns), _SPAN_COLUMNS[0])
    titles, texts = titles_and_texts(frame, text, [column])
    looked_for = frame.get("aspects", [None] * len(frame))
    rows = zip(titles, texts, frame[column_named(frame, column)], looked_for, strict=True)
    records = [
        {"title": title, "text": body, "spans": _listed_spans(spans), "aspects": aspects}
        for title, body, spans, aspects in rows
    ]
    return parse_spans(json.dumps(records, default=_plain).encode(), "The table")


def _listed_spans(cell: object) -> object:
    if isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell)
    return cell if as_text(cell).strip() else []


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else as_text(value)
