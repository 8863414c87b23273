"""The command that lists a study's columns, and sets their types."""

from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import echo
from aspectlens.corpus.conversion import CATEGORY, DATE, IDENTIFIER, NUMBER
from aspectlens.corpus.dates import DateOrder
from aspectlens.display.prose import counted
from aspectlens.features.columns.editing import set_type
from aspectlens.study import load, store_of

_Names = list[str] | None


def columns(
    study: Folder,
    category: Annotated[
        _Names, typer.Option(metavar="COLUMN", help="Its values are names, with no order.")
    ] = None,
    number: Annotated[
        _Names, typer.Option(metavar="COLUMN", help="Its values have ranges and trends.")
    ] = None,
    date: Annotated[
        _Names, typer.Option(metavar="COLUMN", help="Its values have periods and trends.")
    ] = None,
    identifier: Annotated[
        _Names, typer.Option(metavar="COLUMN", help="Never offer it as a split.")
    ] = None,
    guess: Annotated[_Names, typer.Option(metavar="COLUMN", help="Guess its type again.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How --date reads 01/02/2024.")
    ] = None,
    year_first: Annotated[
        bool | None, typer.Option("--year-first/--year-last", help="How --date reads 24/04/03.")
    ] = None,
) -> None:
    """List the imported columns with their types, and set a column's type."""
    order = DateOrder(day_first, year_first)
    if order != DateOrder() and not date:
        raise InputError("Name the column whose dates have that order, with --date COLUMN.")
    opened = load(study)
    asked = {CATEGORY: category, NUMBER: number, DATE: date, IDENTIFIER: identifier, None: guess}
    for type, names in asked.items():
        for name in names or []:
            set_type(store_of(opened), name, type, order if type == DATE else DateOrder())
            echo(f'Saved the type of "{name}".')
    if (table := opened.columns()).empty:
        echo("These texts came with no other columns.")
    width = max(map(len, table["column"]), default=0)
    for row in table.to_dict("records"):
        how = f"{row['type']} ({'guessed' if row['guessed'] else 'set by you'})"
        values = f"{counted(row['values'], 'value')}: {' '.join(row['examples'].split())}"
        echo(f"{row['column']:<{width}}  {how:<23}  {values}")
    for note in filter(None, table["note"]):
        echo(f"Note: {note}")
