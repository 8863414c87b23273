"""List the columns with their types, and set a type."""

import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.corpus.conversion import DATE, NUMBER, TYPES, as_cells, convert, in_natural_order
from aspectlens.corpus.dates import DateOrder, parse_dates
from aspectlens.corpus.typed_columns import Column
from aspectlens.display.prose import listed
from aspectlens.features.columns import (
    chosen_types,
    find_column,
    imported_columns,
    standing_steps,
)
from aspectlens.store import Content, StudyStore
from aspectlens.store.log import COLUMNS, Entry
from aspectlens.store.view import CorrectedView, cached_across_edits

_FIELDS = ["column", "type", "guessed", "values", "empty", "unfit", "examples", "note"]
_EXAMPLES = 3


class UnclearDates(InputError):
    """The user has to say whether the day or the month comes first."""


@cached_across_edits
def column_table(view: CorrectedView) -> pd.DataFrame:
    rows = []
    for one in imported_columns(view).values():
        values = one.values
        known = values[values.notna() & (values != NO_VALUE)]
        counts = known.nunique(), len(values) - len(known), one.unfit
        rows.append((one.name, one.type, one.is_guess, *counts, _examples(one, known), one.note))
    return pd.DataFrame(rows, columns=_FIELDS)


def set_type(store: StudyStore, name: str, type: str | None, order: DateOrder) -> str:
    """Returns the column's note."""
    if type is not None and type not in TYPES:
        raise InputError(f"There is no type {type!r}. Choose {listed(TYPES, 'or')}.")
    if type != DATE and order != DateOrder():
        raise InputError("Only dates have an order of day, month and year. Leave it out.")
    name = find_column(store.view, name).name
    if type in (NUMBER, DATE):
        _check_fit(store.view, name, type, order)

    def step(view: CorrectedView) -> Content | None:
        if chosen_types(view).get(name) == (type and (type, order)):
            return None
        given = {key: bool(value) for key, value in order._asdict().items() if value is not None}
        summary = f"“{name}” {f'set to {type}' if type else 'given back to the guess'}"
        return {"summary": summary, "column": name, "type": type, **given}

    store.decide(COLUMNS, step)
    return find_column(store.view, name).note


def waiting_types(view: CorrectedView) -> list[Entry]:
    """The steps about columns that the study now lacks."""
    return [step for name, step in standing_steps(view).items() if name not in view.table]


def _check_fit(view: CorrectedView, name: str, type: str, order: DateOrder) -> None:
    cells = as_cells(given := view.records.corpus.table[name])
    if type == DATE:
        try:
            parse_dates(cells.tolist(), order)
        except InputError as error:
            raise UnclearDates(str(error)) from None
    if convert(given, type, order).values.isna().all():
        raise InputError(
            f'No value in "{name}", such as "{cells[cells != ""].iloc[0]:.40}", can be read as a '
            f"{type}, so its type stays as it is. Choose another type."
        )


def _examples(column: Column, known: pd.Series) -> str:
    """The range of numbers and dates, and otherwise the commonest values."""
    if column.type in (NUMBER, DATE):
        ends = known.dt.normalize() if column.type == DATE else known
        return " to ".join(as_cells(ends.agg(["min", "max"])).unique())
    counts = known.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    shown = [f"{value:.40}" for value in in_natural_order(counts.index[:_EXAMPLES])]
    return "; ".join([*shown, *["…"] * (len(counts) > _EXAMPLES)])
