"""The command that adapts a summariser to a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import importing as options
from aspectlens.cli.progress_bar import progress_bar


@options.reading_files
def summarizer(
    context: typer.Context,
    files: options.Files,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new folder for the model.")],
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_FOLDER", help="The PEGASUS, BART or T5 model to adapt.")
    ] = "google-t5/t5-small",
    strategy: Annotated[
        str, typer.Option(metavar="random|lead|rouge", help="Which sentences it learns to write.")
    ] = "rouge",
    steps: Annotated[int, typer.Option(min=1, help="Updates, each from four passages.")] = 40,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Adapt a model that writes summaries to your texts, by gap sentences. It needs no labels."""
    from aspectlens.summaries.gap_training import train_summarizer

    corpus = options.read_as_asked(files, context)
    with progress_bar() as progress:
        done = train_summarizer(
            corpus,
            out.expanduser(),
            model=model,
            strategy=strategy,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    options.echo(
        f"Loss on texts kept out of training: {done.loss_before:.2f} before, "
        f"{done.loss_after:.2f} after. Lower is better.\n"
        f'Saved. To use it: aspectlens summarize FILE --written --model "{out}"'
    )
