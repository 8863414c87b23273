"""The command that trains a lens from a user's own table."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import importing as options
from aspectlens.cli.progress_bar import progress_bar
from aspectlens.files import check_weights_name, explain_write_errors
from aspectlens.lenses.teaching import EPOCHS, tables, train_lens
from aspectlens.lenses.teaching.report import TrainingReport


def lens(
    file: Annotated[
        Path, typer.Argument(help="A table of texts and what is known of them, or a file of spans.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The lens file to write.")],
    aspect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="A column to learn; repeat it for each. Triplets and spans name their own.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="KIND", help=f"{', '.join(tables.SOURCES)}; guessed if left out."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="The most passes over the texts.")] = EPOCHS,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same lens.")] = 0,
    text: options.TextColumn = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a lens from ratings, groups, triplets, summaries or spans."""
    out = out.expanduser()
    check_weights_name(out, "lens")
    frame = tables.as_frame(file, source, sheet)
    with explain_write_errors(out.parent):  # now, and not after minutes of training
        out.parent.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        trained = train_lens(
            frame,
            aspect,
            source=source,
            text=text,
            name=out.stem,
            epochs=epochs,
            seed=seed,
            progress=progress,
        )
    trained.save(out)
    options.echo(str(TrainingReport.of(trained.info)))
    options.echo(f'\nSaved. To use it: aspectlens analyze FILE --lens "{out}" --out STUDY')
