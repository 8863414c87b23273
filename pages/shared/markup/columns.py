"""The table of a study's columns, with a button for each type."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd

from aspectlens.corpus.conversion import TYPES
from aspectlens.display.html import as_html, button
from aspectlens.display.prose import counted

GUESS = "guess"


def column_types(columns: pd.DataFrame) -> str:
    """`Study.columns`. A button's action is a type or `GUESS`, and its value is the column."""
    head = "".join(f'<th scope="col">{name}</th>' for name in ("Column", "Values", "Type"))
    rows = "".join(map(_row, columns.to_dict("records")))
    return f'<table class="al-table al-types"><tr>{head}</tr>{rows}</table>'


def _row(column: Mapping[Any, Any]) -> str:
    name, value = as_html(column["column"]), escape(column["column"])
    buttons = "".join(
        f'<button class="al-button" data-action="{type}" data-value="{value}" '
        f'aria-pressed="{str(type == column["type"]).lower()}">{type.capitalize()}</button>'
        for type in TYPES
    )
    origin = '<span class="al-small">Guessed</span>'
    if not column["guessed"]:
        again = button("Guess again", GUESS, column["column"], "al-link")
        origin = f'<span class="al-small">Set by you · {again}</span>'
    counts = counted(column["values"], "distinct value")
    counts += f" · empty in {counted(column['empty'], 'record')}" if column["empty"] else ""
    note = f'<div class="al-notice warning" role="status">{as_html(column["note"])}</div>'
    return (
        f'<tr><th scope="row">{name}</th><td>{as_html(column["examples"])}'
        f'<p class="al-small">{counts}</p>{note if column["note"] else ""}</td>'
        f'<td><div role="group" aria-label="Type of {name}">{buttons}</div>{origin}</td></tr>'
    )
