"""The command that trains the paper lens."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli.progress_bar import progress_bar
from aspectlens.files import check_weights_name


def paper(
    data: Annotated[Path, typer.Option(metavar="FOLDER", help="The folder that holds ebm-nlp.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The lens file to write.")] = Path(
        "paper.safetensors"
    ),
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the texts.")] = 4,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same lens.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=2, help="Use this many texts of each set, for a trial run.")
    ] = None,
) -> None:
    """Train the paper lens from the headings of structured abstracts."""
    from aspectlens.lenses.sentences.training import train_paper

    check_weights_name(out, "lens")
    with progress_bar() as progress:
        lens = train_paper(data, epochs=epochs, seed=seed, limit=limit, progress=progress)
    lens.save(out)
    accuracy = lens.info.settings["training"]["dev_accuracy"]
    typer.echo(f"Sentence accuracy on ebm-nlp/dev, with the headings hidden: {accuracy}")
    typer.echo(f'Saved. To use it: aspectlens analyze FILE --lens "{out}" --out STUDY')
