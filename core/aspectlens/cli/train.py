"""`aspectlens train`, and the commands beneath it."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens._util.files import check_weights_name, explain_write_errors, write_atomically
from aspectlens.cli import options
from aspectlens.cli.options import Folder, LensFile, Seed, TaggerFile
from aspectlens.cli.output import echo, echo_saved_lens, progress_bar
from aspectlens.features.connectives.adaptation import Learner, Method, Model
from aspectlens.features.connectives.labelled import read_labelled, score
from aspectlens.features.connectives.lexicon import fictional_examples
from aspectlens.features.connectives.loading import load_tagger
from aspectlens.features.connectives.syntax import PIPELINE, has_pipeline
from aspectlens.features.language_model.model import describe_model
from aspectlens.features.language_model.settings import SIZES, VARIANTS
from aspectlens.features.lens_training import EPOCHS, TrainingReport, tables, train_lens
from aspectlens.study import load

_TRIALS = typer.Option(metavar="FOLDER", help="The folder that holds ebm-nlp.")
Epochs = Annotated[int, typer.Option(min=1, help="Passes over the texts.")]
Limit = Annotated[
    int | None, typer.Option(min=2, help="Use this many texts of each set, for a trial run.")
]

app = typer.Typer(rich_markup_mode=None)


def pico(
    context: typer.Context,
    data: Annotated[Path | None, _TRIALS] = None,
    out: LensFile = Path("pico.safetensors"),
    epochs: Epochs = 8,
    seed: Seed = 0,
    limit: Limit = None,
    teacher: Annotated[
        bool,
        typer.Option(
            "--teacher",
            help="Then fine-tune MiniLM and learn from it too, as the shipped lens did. "
            "This needs findings/train, and takes about three times as long.",
        ),
    ] = False,
) -> None:
    """Train a lens or another model. With no command, train pico from labelled abstracts."""
    if context.invoked_subcommand:
        return
    if data is None:
        raise InputError(
            "Say what to train: `aspectlens train --help` lists the commands. "
            "For the pico lens, name the folder that holds ebm-nlp with --data."
        )

    from aspectlens.recipes.pico import train_pico

    check_weights_name(out, "lens")
    with progress_bar() as progress:
        lens = train_pico(data, epochs=epochs, seed=seed, limit=limit, progress=progress)
        if teacher:
            from aspectlens.recipes.pico.distillation import distil

            lens = distil(lens, data, seed=seed, limit=limit, progress=progress)
    lens.save(out)
    scores = zip(lens.aspects, lens.info.settings["training"]["dev_f1"], strict=True)
    echo("Word F1 on ebm-nlp/dev: " + ", ".join(f"{name} {f1}" for name, f1 in scores))
    echo_saved_lens(out)


def vectors(
    data: Annotated[Path, _TRIALS],
    lens: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="pico, or a lens from `aspectlens train`.")
    ] = "pico",
    out: LensFile = Path("pico.safetensors"),
    epochs: Epochs = 16,
    seed: Seed = 0,
    limit: Limit = None,
) -> None:
    """Repeat only the last stage of pico's training. The highlights stay exactly the same."""
    from aspectlens.lenses import model_of
    from aspectlens.lenses.trained import TrainedLens
    from aspectlens.recipes.pico import with_new_vectors

    check_weights_name(out, "lens")
    if not isinstance(model := model_of(lens), TrainedLens):
        raise InputError(
            f"{lens} is not a gated CNN. Name pico, or a lens from `aspectlens train`."
        )
    with progress_bar() as progress:
        trained = with_new_vectors(
            model, data, epochs=epochs, seed=seed, limit=limit, progress=progress
        )
    trained.save(out)
    echo_saved_lens(out)


def paper(
    data: Annotated[Path, _TRIALS],
    out: LensFile = Path("paper.safetensors"),
    epochs: Epochs = 4,
    seed: Seed = 0,
    limit: Limit = None,
) -> None:
    """Train the paper lens from the headings of structured abstracts."""
    from aspectlens.recipes.paper import train_paper

    check_weights_name(out, "lens")
    with progress_bar() as progress:
        lens = train_paper(data, epochs=epochs, seed=seed, limit=limit, progress=progress)
    lens.save(out)
    accuracy = lens.info.settings["training"]["dev_accuracy"]
    echo(f"Sentence accuracy on ebm-nlp/dev, with the headings hidden: {accuracy}")
    echo_saved_lens(out)


def built_in_connectives(
    data: Annotated[
        Path, typer.Option(metavar="FOLDER", help="The folder that holds gum-connectives.")
    ],
    out: TaggerFile = Path("english.safetensors"),
    epochs: Epochs = 9,
    seed: Seed = 0,
) -> None:
    """Train the built-in tagger of connectives anew, from public data."""
    from aspectlens.recipes.connectives import train_english

    check_weights_name(out, "tagger")
    with progress_bar() as progress:
        tagger = train_english(data, epochs=epochs, seed=seed, progress=progress)
    write_atomically(out.expanduser(), tagger.content)
    echo(f"Saved to {out}")


def lens(
    file: Annotated[
        Path, typer.Argument(help="A table of texts and what is known of them, or a file of spans.")
    ],
    out: LensFile,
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
    seed: Seed = 0,
    text: options.TextColumn = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a lens from ratings, groups, triplets, summaries or spans."""
    out = out.expanduser()
    check_weights_name(out, "lens")
    frame = tables.as_frame(file, source, sheet)
    # A bad name should fail now, not after minutes of training.
    with explain_write_errors(out.parent):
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
    echo(f"{TrainingReport.of(trained.info)}\n")
    echo_saved_lens(out)


def connectives(
    labelled: Annotated[
        Path,
        typer.Argument(help="Your texts, one a line: JSON Lines, or text with {because|cause}."),
    ],
    out: TaggerFile = Path("connectives.safetensors"),
    method: Annotated[Method, typer.Option(help="How to combine the two domains.")] = "hybrid",
    source: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Labelled texts of another domain; else our examples."),
    ] = None,
    model: Annotated[
        Model, typer.Option(help="Go on from the built-in gated CNN, or train a CRF anew.")
    ] = "cnn",
    folds: Annotated[
        int, typer.Option(min=0, help="Cross-validate on your texts first; 0 skips that.")
    ] = 4,
    seed: Seed = 0,
) -> None:
    """Adapt the tagger of connectives to your own labelled texts."""
    check_weights_name(out, "tagger")
    target = read_labelled(labelled.expanduser())
    others = fictional_examples() if source is None else read_labelled(source.expanduser())
    learner = Learner(model, model == "crf" and has_pipeline(), seed)
    if model == "crf":
        echo(
            f"With syntax from {PIPELINE}."
            if learner.syntax
            else f"No syntax: {PIPELINE} is absent."
        )
    folds, tested = min(folds, sum(bool(example.tags) for example in target)), {}
    # Each fold needs some connectives to learn from.
    target.sort(key=lambda example: not example.tags)
    with progress_bar() as progress:
        if folds > 1:
            tested["Built in"] = load_tagger().tag([example.text for example in target], progress)
            tested["Adapted"] = learner.cross_validate(others, target, method, folds, progress)
        progress("Training on all the texts", 0, 1)
        write_atomically(out.expanduser(), learner.adapt(others, target, method).content)
    if tested:
        count = sum(len(example.tags) for example in target)
        echo(f"On your {count:,} connectives, each held out in one of {folds} folds:")
    for name, found in tested.items():
        known = {part: value for part, value in score(target, found).items() if value >= 0}
        echo(f"  {name}: " + ", ".join(f"{part} {v:.3f}" for part, v in known.items()))
    echo(f'Saved. To use it: aspectlens connectives FILE_OR_STUDY --tagger "{out}"')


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
    seed: Seed = 0,
) -> None:
    """Adapt a model that writes summaries to your texts, by gap sentences. It needs no labels.

    In tests on reviews this did not give better summaries: with the defaults, ROUGE fell.
    """
    from aspectlens.features.abstractive.gap_training import train_summarizer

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
    echo(
        f"Loss on texts kept out of training: {done.loss_before:.2f} before, "
        f"{done.loss_after:.2f} after.\n"
        "A lower loss does not mean better summaries: in tests on reviews, ROUGE fell. "
        "Compare the summaries with those of the model that you started from.\n"
        f'Saved. To use it: aspectlens summarize FILE --written --model "{out}"'
    )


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
    seed: Seed = 0,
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
    echo(" ".join([describe_model(model), *model.notes]))
    echo(f'Saved. To see it on the Topics page: aspectlens open "{study}"')


app.callback(invoke_without_command=True)(pico)
app.command()(lens)
app.command()(vectors)
app.command()(paper)
app.command()(summarizer)
app.command()(connectives)
app.command("built-in-connectives")(built_in_connectives)
app.command()(language_model)
