"""The command that lists a text's neighbours."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, echo_file, save_csv
from aspectlens.display.prose import counted
from aspectlens.export.csv import to_csv
from aspectlens.study import load


def neighbors(
    study: Folder,
    alike: Annotated[str, typer.Option(metavar="ASPECT", help="The aspect to be alike in.")],
    unlike: Annotated[
        str | None, typer.Option(metavar="ASPECT", help="An aspect to be different in.")
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="The record to start from.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Or a title, an abstract or a few words.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="The most neighbours to list.")] = 10,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save here instead of printing.")
    ] = None,
) -> None:
    """List the texts that are alike in one aspect, with the phrases that match, as CSV."""
    start = text if id is None else id
    if start is None or (id is not None and text is not None):
        raise InputError("Say where to start with either --id or --text.")
    check_unused(out)
    opened = load(study)
    nearest = opened.neighbors_of_text if id is None else opened.neighbors
    found = nearest(start, alike, unlike, count, explain=True)
    found.insert(2, "title", [opened.record(one)["title"] for one in found["id"]])
    if found.empty:
        echo("None found. A text has neighbours only in the aspects that it names.", err=True)
    if out is None:
        echo_file(to_csv(found))
    else:
        save_csv(found, out)
        echo(f"Saved {counted(len(found), 'neighbour')} to {out}")
