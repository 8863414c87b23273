"""The command that gives a study's overview."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, progress_bar
from aspectlens.features.filters.wording import filter_in_words
from aspectlens.study import load


def overview(
    study: Folder,
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only the texts that hold these words.")
    ] = "",
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Only the texts with this value. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save it as a one-page PDF too.")
    ] = None,
) -> None:
    """Give the top complaints and praise, their cost in stars, and what has changed."""
    check_unused(out)
    wanted: dict[str, list[str]] = {}
    for condition in where or []:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"{condition!r} names no value. Write it as --where branch=Harbour.")
        wanted.setdefault(column, []).append(value)
    opened = load(study)
    ids, selection = opened.filter(search, where=wanted), filter_in_words(search, None, wanted)
    if selection and not ids:
        raise InputError(f"No text passes the filter: {selection}. Check the spelling.")
    with progress_bar() as progress:
        found = opened.overview(ids=ids, selection=selection, progress=progress)
    if out is not None:
        found.save(out)
    echo(str(found) + (f"\n\nSaved the brief to {out}" if out else ""))
