"""The commands that bring records in, and the column options that other commands share."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from aspectlens.corpus import Corpus, read, search_pubmed
from aspectlens.corpus.columns import ROLES
from aspectlens.errors import InputError
from aspectlens.study import Study, load
from aspectlens.study.folder import MANIFEST

_PANEL = "Reading files"


def _column(role: str, holds: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        f"--{role}", metavar="COLUMN", help=f"The column of {holds}.", rich_help_panel=_PANEL
    )
    return option


Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Files, folders or archives to read.")
]
TextColumn = Annotated[str | None, _column("text", "texts to analyse; guessed if left out")]
TitleColumn = Annotated[str | None, _column("title", 'titles, or "" for none')]
IdColumn = Annotated[str | None, _column("id", 'ids, or "" to number the records')]
RatingColumn = Annotated[str | None, _column("rating", 'ratings, or "" for none')]
DateColumn = Annotated[str | None, _column("date", 'dates, or "" for none')]
ReviewerColumn = Annotated[str | None, _column("reviewer", 'reviewers, or "" for none')]
ItemColumn = Annotated[str | None, _column("item", 'things reviewed, or "" for none')]
Sheet = Annotated[
    str | None,
    typer.Option("--sheet", metavar="NAME", help="The workbook's sheet.", rich_help_panel=_PANEL),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding, such as cp1252; found from the content if left out.",
        rich_help_panel=_PANEL,
    ),
]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first",
        help="How to read dates such as 01/02/2024.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
_READING = {
    "text": TextColumn,
    "title": TitleColumn,
    "id": IdColumn,
    "rating": RatingColumn,
    "date": DateColumn,
    "reviewer": ReviewerColumn,
    "item": ItemColumn,
    "sheet": Sheet,
    "encoding": Encoding,
    "day_first": DayFirst,
}


def reading_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that `read_as_asked` takes from its context."""

    @wraps(command)
    def with_options(*arguments: Any, **given: Any) -> None:
        command(*arguments, **{name: given[name] for name in given.keys() - _READING.keys()})

    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _READING.items()
    ]
    with_options.__dict__["__signature__"] = Signature(
        [*signature(command).parameters.values(), *added]
    )
    with_options.__annotations__ = {**command.__annotations__, **_READING}
    return with_options


def study_among(files: list[Path]) -> Study | None:
    """For a command that takes either files or one study's folder."""
    return (
        load(files[0]) if len(files) == 1 and (files[0].expanduser() / MANIFEST).is_file() else None
    )


def check_unused(out: Path | None) -> None:
    if out is not None and out.expanduser().exists():
        raise InputError(f"{out} exists. Remove it, or name a new file.")


@reading_files
def inspect(
    context: typer.Context,
    files: Files,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the records as JSON Lines instead.")
    ] = False,
) -> None:
    """Read files and print the import report, without analysing them."""
    corpus = read_as_asked(files, context)
    if not as_json:
        echo(str(corpus.report))
        return
    for start in range(0, len(corpus), 1_000):
        rows = corpus.table.iloc[start : start + 1_000]
        # Escaped to ASCII, so that it survives any terminal and any way of splitting lines.
        lines = rows.to_json(orient="records", lines=True, date_format="iso", date_unit="s")
        typer.echo(lines, nl=False)
    for note in corpus.report.notes:
        echo(f"Note: {note}", err=True)


def search(
    query: Annotated[str, typer.Argument(help="A query as typed on PubMed, in quotes.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the records.")],
    limit: Annotated[
        int | None, typer.Option(help="Keep only this many, the most recently added.")
    ] = None,
    email: Annotated[
        str | None, typer.Option(help="Your address, for NCBI to write to if there is a problem.")
    ] = None,
    api_key: Annotated[
        str | None, typer.Option(envvar="NCBI_API_KEY", help="An NCBI key, for a faster download.")
    ] = None,
) -> None:
    """Search PubMed and save the records. The query is sent to NCBI."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Searching PubMed", total=None)
        search_pubmed(
            query,
            out,
            email=email,
            api_key=api_key,
            limit=limit,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    echo(f"{read(out).report}\n\nSaved to {out}")


def read_as_asked(files: list[Path], context: typer.Context) -> Corpus:
    """Read with the running command's column, sheet, encoding and date options."""
    names = (*ROLES, "sheet", "encoding", "day_first")
    return read(*files, **{name: context.params[name] for name in names})


def echo(message: str, *, err: bool = False) -> None:
    """Names and cells come from files: they must neither steer the terminal nor overtax it."""
    shown = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    typer.echo(shown.encode(encoding, "backslashreplace").decode(encoding), err=err)
