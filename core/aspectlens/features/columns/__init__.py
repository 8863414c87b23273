"""A study's imported columns, each read by the type that the user has set or that is guessed.

Whatever filters, splits, colours or tests by a column reads it here. The table stays as imported.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from aspectlens._util.errors import position_of
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import TYPES, as_cells
from aspectlens.corpus.dates import DateOrder
from aspectlens.corpus.typed_columns import Choices, Column, read_columns, role_sources
from aspectlens.store.decisions import reading_step
from aspectlens.store.log import COLUMNS, Entry
from aspectlens.store.view import CorrectedView, cached_across_edits


@cached_across_edits
def imported_columns(view: CorrectedView) -> dict[str, Column]:
    """Records that are still to be analysed count too, so that no guess changes as they come."""
    found = read_columns(view.records.corpus, chosen_types(view))
    return {name: replace(one, values=one.values.iloc[: len(view)]) for name, one in found.items()}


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
    return _sources(view).get(name, name) if isinstance(name, str) else name


def group_names(view: CorrectedView, name: str) -> pd.Series:
    """By row, the branch, item or reviewer in this column, whatever its type. It may be ""."""

    def compute() -> pd.Series:
        if (column := imported_columns(view).get(own_name(view, name))) is None:
            return pd.Series("", view.table.index, dtype="str")
        return as_cells(column.values).replace(NO_VALUE, "")

    return view.records.cache.get(("group names", name), compute)


def chosen_types(view: CorrectedView) -> Choices:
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
            named = str(step["column"])
            name = own_name(view, spellings.get(named.casefold(), named))
            latest[name] = step if step["type"] else None
    return {name: step for name, step in latest.items() if step}


@cached_across_edits
def _sources(view: CorrectedView) -> dict[str, str]:
    return role_sources(view.records.corpus)
