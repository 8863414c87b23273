"""A corpus's columns beside the texts, each read by its chosen or its guessed type."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from aspectlens.corpus.column_types import guess_type
from aspectlens.corpus.columns import CORE_COLUMNS, ORIGINAL_FIELDS
from aspectlens.corpus.conversion import CATEGORY, Converted, as_cells, convert, in_one_spelling
from aspectlens.corpus.dates import DateOrder
from aspectlens.corpus.model import Corpus
from aspectlens.display.prose import counted, listed

Choices = Mapping[str, tuple[str, DateOrder]]  # by column, the type that the user has set

_COPIED_ROLES = ("item", "reviewer")
_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Column:
    """One imported column, by row. `note` tells of values that do not fit, or that are doubtful."""

    name: str
    type: str
    is_guess: bool
    values: pd.Series  # floats, dates, or text with `NO_VALUE` for an empty cell
    unfit: int
    note: str


def read_columns(corpus: Corpus, chosen: Choices) -> dict[str, Column]:
    """The columns that have values, under the user's own names."""
    table, sources = corpus.table, role_sources(corpus)
    left_out = {*CORE_COLUMNS, ORIGINAL_FIELDS, *sources}
    roles = {source: role for role, source in sources.items()}
    columns = {}
    for name in table.columns:
        if name not in left_out and _has_values(values := table[name]):
            type, order = chosen.get(name) or (_guess(roles.get(name, name), values), DateOrder())
            found = convert(values, type, order)
            note = _note(name, type, found)
            columns[name] = Column(
                name, type, name not in chosen, found.values, len(found.unfit), note
            )
    return columns


def _guess(name: str, values: pd.Series) -> str:
    return CATEGORY if name == "item" else guess_type(name, values)


def role_sources(corpus: Corpus) -> dict[str, str]:
    """By role, the column that "item" or "reviewer" copies, unless files name it differently."""
    table, files = corpus.table, corpus.report.files
    others = table.columns.drop([*CORE_COLUMNS, *_COPIED_ROLES, ORIGINAL_FIELDS], errors="ignore")
    found = {}
    for role in _COPIED_ROLES:
        if role in table and _has_values(table[role]):
            named = {file.columns.get(role) for file in files}
            candidates = sorted(others, key=lambda name: name not in named)
            copies = (name for name in candidates if _are_same(table[role], table[name]))
            if source := next(copies, None):
                found[role] = source
    return found


def _are_same(first: pd.Series, second: pd.Series) -> bool:
    # The first rows tell most columns apart, which saves reading the whole of a wide table.
    return all(
        in_one_spelling(as_cells(first[rows])).equals(in_one_spelling(as_cells(second[rows])))
        for rows in (slice(20), slice(None))
    )


def _has_values(values: pd.Series) -> bool:
    if isinstance(values.dtype, pd.StringDtype):
        return bool((as_cells(values) != "").any())
    return bool(values.notna().any())


def _note(name: str, type: str, found: Converted) -> str:
    if not found.unfit:
        return found.doubt
    counts = Counter(sorted(found.unfit))
    examples = [f'"{cell:.40}"' for cell, _ in counts.most_common(_EXAMPLES)]
    others = ["others"] * (len(counts) > _EXAMPLES)
    return (
        f'{counted(len(found.unfit), "value")} in "{name}" could not be read as a {type}: '
        f"{listed([*examples, *others])}. Filters and splits count such a value as empty, and the "
        f"imported table keeps it. {found.doubt}"
    ).strip()
