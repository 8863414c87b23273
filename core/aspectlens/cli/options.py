"""The arguments and options that several commands share.

Starting the dashboard imports this module, so the core is imported only where it is used.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aspectlens.cli.output import echo

if TYPE_CHECKING:
    from aspectlens.corpus import Corpus
    from aspectlens.study import Study

_PANEL = "Reading files"

Folder = Annotated[Path, typer.Argument(help="A study's folder.")]
LensFile = Annotated[Path, typer.Option(metavar="FILE", help="The lens file to write.")]
TaggerFile = Annotated[Path, typer.Option(metavar="FILE", help="The tagger file to write.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Files, folders or archives to read.")
]


def _reading_option(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, help=help, show_default=False, rich_help_panel=_PANEL
    )


def _column(role: str, content: str) -> Any:
    return _reading_option(f"--{role}", "COLUMN", f"The column of {content}.")


_ENCODING_HELP = "The encoding, such as cp1252; found from the content if left out."
_DATE_HELP = "How to read dates such as 01/02/2024."
_YEAR_HELP = "How to read dates such as 24/04/03."
_TEXTS_HELP = "texts to analyse; guessed if left out. Repeat it for several questions"
TextColumn = Annotated[str | None, _column("text", "texts to analyse; guessed if left out")]
Sheet = Annotated[str | None, _reading_option("--sheet", "NAME", "The workbook's sheet.")]
_READING = {
    "text": Annotated[list[str] | None, _column("text", _TEXTS_HELP)],
    "title": Annotated[str | None, _column("title", 'titles, or "" for none')],
    "id": Annotated[str | None, _column("id", 'ids, or "" to number the records')],
    "rating": Annotated[str | None, _column("rating", 'ratings, or "" for none')],
    "date": Annotated[str | None, _column("date", 'dates, or "" for none')],
    "reviewer": Annotated[str | None, _column("reviewer", 'reviewers, or "" for none')],
    "item": Annotated[str | None, _column("item", 'things reviewed, or "" for none')],
    "sheet": Sheet,
    "encoding": Annotated[str | None, _reading_option("--encoding", "NAME", _ENCODING_HELP)],
    "day_first": Annotated[
        bool | None, _reading_option("--day-first/--month-first", None, _DATE_HELP)
    ],
    "year_first": Annotated[
        bool | None, _reading_option("--year-first/--year-last", None, _YEAR_HELP)
    ],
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


def read_as_asked(files: list[Path], context: typer.Context) -> "Corpus":
    """Read with the running command's column, sheet, encoding and date options."""
    from aspectlens.corpus.reading import read, unread_files

    corpus = read(*files, **{name: context.params[name] for name in _READING})
    # Said at once, since long work follows and not every command prints the report.
    for line in unread_files(corpus.report):
        echo(f"Warning: {line}", err=True)
    return corpus


def study_among(files: list[Path]) -> "Study | None":
    """For a command that takes either files or one study's folder."""
    from aspectlens.store.folder import MANIFEST
    from aspectlens.study import load

    is_study = len(files) == 1 and (files[0].expanduser() / MANIFEST).is_file()
    return load(files[0]) if is_study else None


def _use_for_the_command(context: typer.Context, device: str | None) -> None:
    if device is not None:
        from aspectlens.models.device import using_device

        context.with_resource(using_device(device))


Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="cpu|cuda|mps",
        callback=_use_for_the_command,
        help="Where models run. Default: CUDA if it works, or else the CPU.",
    ),
]
