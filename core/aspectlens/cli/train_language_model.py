"""The command that trains a study's language model."""

from typing import Annotated

import typer

from aspectlens.cli.correcting import Folder
from aspectlens.cli.importing import echo
from aspectlens.cli.progress_bar import progress_bar
from aspectlens.figures.language import describe
from aspectlens.study import load
from aspectlens.topics.language_settings import SIZES, VARIANTS


def language_model(
    study: Folder,
    variant: Annotated[
        str,
        typer.Option(
            metavar="|".join(VARIANTS),
            help="; ".join(f"{name}: {uses}" for name, uses in VARIANTS.items()) + ".",
        ),
    ] = "leta",
    sentence_topics: Annotated[
        bool, typer.Option("--sentence-topics", help="Also use the topics of the sentence so far.")
    ] = False,
    size: Annotated[
        str, typer.Option(metavar="|".join(SIZES), help="The paper's sizes need a GPU.")
    ] = "small",
    epochs: Annotated[
        int | None,
        typer.Option(min=1, help="Passes over every text. By default, a budget decides."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Train a topic-aware language model on a study's texts, and keep it with the study."""
    opened = load(study)
    with progress_bar() as progress:
        model = opened.train_language_model(
            variant=variant,
            sentence_topics=sentence_topics,
            size=size,
            epochs=epochs,
            seed=seed,
            progress=progress,
        )
    if opened.topics is not None and len(model.examples):
        echo("Generated sentences, which are neither quotes nor facts:")
        for topic, sentence in model.examples.drop_duplicates("topic").to_numpy():
            echo(f"\n{opened.topics.names[topic]}\n  {sentence}")
        echo("")
    echo(" ".join([describe(model), *model.notes]))
    echo(f'Saved. To see it on the Topics page: aspectlens open "{study}"')
