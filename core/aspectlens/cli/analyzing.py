"""The commands that make a study and add to it."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import importing as options
from aspectlens.cli.progress_bar import progress_bar
from aspectlens.lenses.base import Lens
from aspectlens.study import load
from aspectlens.study.folder import check_writable, read_manifest
from aspectlens.study.jobs import add_into, analyze_into
from aspectlens.study.library import remember


@options.reading_files
def analyze(
    context: typer.Context,
    files: options.Files,
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The study's folder.")],
    lens: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="A preset or a lens file.")
    ] = "pico",
    seed: Annotated[int, typer.Option(help="The same seed gives the same study.")] = 0,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Analyse afresh into a study, keeping its corrections."),
    ] = False,
) -> None:
    """Read files through a lens and save the study. Run again, it goes on where it stopped."""
    folder = out.expanduser()
    check_writable(folder)
    corpus = options.read_as_asked(files, context)
    chosen = Lens.load(lens)
    with progress_bar() as progress:
        analyze_into(folder, corpus, chosen, seed=seed, replace=replace, progress=progress)
    remember(folder)
    options.echo(f'{corpus.report}\n\nSaved. To see it: aspectlens open "{out}"')


@options.reading_files
def add(
    context: typer.Context,
    study: Annotated[Path, typer.Argument(help="A study's folder.")],
    files: options.Files,
) -> None:
    """Add records to a study. Only the new ones are analysed, and map points stay in place."""
    folder = study.expanduser()
    read_manifest(folder)
    corpus = options.read_as_asked(files, context)
    with progress_bar() as progress:
        add_into(folder, corpus, progress)
    grown = load(folder)
    options.echo(f"{grown.report}\n\nNew in the latest addition: {len(grown.new_ids):,}")
