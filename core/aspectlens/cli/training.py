"""The command that trains a lens."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli.progress_bar import progress_bar
from aspectlens.errors import InputError
from aspectlens.files import check_weights_name


def train(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The folder that holds ebm-nlp.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The lens file to write.")] = Path(
        "pico.safetensors"
    ),
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the texts.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same lens.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=2, help="Use this many texts of each set, for a trial run.")
    ] = None,
) -> None:
    """Train a lens or another model. With no command, train pico from labelled abstracts."""
    if context.invoked_subcommand:
        return
    if data is None:
        raise InputError(
            "Say what to train: `aspectlens train --help` lists the commands. "
            "For the pico lens, name the folder that holds ebm-nlp with --data."
        )

    from aspectlens.lenses.pico_training import train_pico

    check_weights_name(out, "lens")
    with progress_bar() as progress:
        lens = train_pico(data, epochs=epochs, seed=seed, limit=limit, progress=progress)
    lens.save(out)
    scores = zip(lens.aspects, lens.info.settings["training"]["dev_f1"], strict=True)
    typer.echo("Word F1 on ebm-nlp/dev: " + ", ".join(f"{name} {f1}" for name, f1 in scores))
    typer.echo(f'Saved. To use it: aspectlens analyze FILE --lens "{out}" --out STUDY')
