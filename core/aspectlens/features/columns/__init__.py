"""A study's imported columns, each read by the type that the user has set or that is guessed.

Whatever filters, splits, colours or tests by a column reads it here. The table stays as imported.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pandas as pd

from aspectlens._util.errors import position_of
from aspectlens.corpus.column_types import guess_type
from aspectlens.corpus.columns import CORE_COLUMNS, NO_VALUE, ORIGINAL_FIELDS
from aspectlens.corpus.conversion import (
    CATEGORY,
    TYPES,
    Converted,
    as_cells,
    convert,
    in_one_spelling,
)
from aspectlens.corpus.dates import DateOrder
from aspectlens.display.prose import counted, listed
from aspectlens.store.decisions import reading_step
from aspectlens.store.log import COLUMNS, Entry
from aspectlens.store.view import CorrectedView, cached_across_edits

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


@cached_across_edits
def imported_columns(view: CorrectedView) -> dict[str, Column]:
    """The columns that have values, under the user's own names."""
    table, chosen = view.records.corpus.table, chosen_types(view)
    left_out = {*CORE_COLUMNS, ORIGINAL_FIELDS, *_sources(view)}
    return {
        name: read_column(view, name, *chosen.get(name, (None, DateOrder())))
        for name in table.columns
        if name not in left_out and _has_values(table[name])
    }


def read_column(view: CorrectedView, name: str, type: str | None, order: DateOrder) -> Column:
    """Records that are still to be analysed count too, so that no guess changes as they come."""
    given = view.records.corpus.table[name]
    used = type or _guessed_type(view, name)
    found = convert(given, used, order)
    values = found.values.iloc[: len(view)]
    return Column(name, used, type is None, values, len(found.unfit), _note(name, used, found))


def _guessed_type(view: CorrectedView, name: str) -> str:
    if name == own_name(view, "item"):
        return CATEGORY
    meaning = "reviewer" if name == own_name(view, "reviewer") else name
    return guess_type(meaning, view.records.corpus.table[name])


def find_column(view: CorrectedView, name: str) -> Column:
    columns = imported_columns(view)
    position_of(own_name(view, name), list(columns), "imported column")
    return columns[own_name(view, name)]


def type_of(view: CorrectedView, name: str) -> str | None:
    """None if no imported column has this name."""
    column = imported_columns(view).get(own_name(view, name))
    return column.type if column else None


def own_name(view: CorrectedView, name: str) -> str:
    """For "item" or "reviewer", the column that the import copied, such as "branch"."""
    return _sources(view).get(name, name) if name in _COPIED_ROLES else name


def group_names(view: CorrectedView, name: str) -> pd.Series:
    """By row, the branch, item or reviewer in this column, whatever its type. It may be ""."""

    def compute() -> pd.Series:
        if (column := imported_columns(view).get(own_name(view, name))) is None:
            return pd.Series("", view.table.index, dtype="str")
        return as_cells(column.values).replace(NO_VALUE, "")

    return view.records.cache.get(("group names", name), compute)


def chosen_types(view: CorrectedView) -> dict[str, tuple[str, DateOrder]]:
    """By column, the type that the user has set, and the order of day, month and year."""
    chosen = {}
    for name, step in standing_steps(view).items():
        with reading_step(step):
            order = DateOrder(step.get("day_first"), step.get("year_first"))
            chosen[name] = TYPES[TYPES.index(step["type"])], order
    return chosen


def standing_steps(view: CorrectedView) -> dict[str, Entry]:
    """Each column's latest step, unless that gave it back to the guess. The study may lack it."""
    spellings = {name.casefold(): name for name in view.table.columns}
    latest: dict[str, Any] = {}
    for step in view.state.log.steps(COLUMNS):
        with reading_step(step):
            name = own_name(view, spellings.get(step["column"].casefold(), step["column"]))
            latest[name] = step if step["type"] else None
    return {name: step for name, step in latest.items() if step}


@cached_across_edits
def _sources(view: CorrectedView) -> dict[str, str]:
    """For each role, the column with the same values. If files name it differently, none has."""
    table, files = view.records.corpus.table, view.records.corpus.report.files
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
