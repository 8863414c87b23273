"""The commands that find connectives and train their taggers."""

import json
from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import importing as options
from aspectlens.cli.progress_bar import progress_bar
from aspectlens.discourse import finding
from aspectlens.discourse.adaptation import Learner, Method, Model
from aspectlens.discourse.labelled import read_labelled, score
from aspectlens.discourse.lexicon import fictional_examples
from aspectlens.discourse.senses import KINDS_OF_SENSE, senses_named
from aspectlens.discourse.syntax import PIPELINE, has_pipeline
from aspectlens.discourse.tagger import load_tagger
from aspectlens.errors import InputError
from aspectlens.figures.sheets import to_csv
from aspectlens.files import check_weights_name, write_atomically

Out = Annotated[Path, typer.Option(metavar="FILE", help="The tagger file to write.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same tagger.")]


@options.reading_files
def connectives(
    context: typer.Context,
    files: options.Files,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save here instead of printing.")
    ] = None,
    sense: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Only one: {', '.join(KINDS_OF_SENSE)}.")
    ] = None,
    tagger: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From `aspectlens train connectives`.")
    ] = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Each text with its connectives, to correct and train on."),
    ] = False,
) -> None:
    """List the connectives and their senses as CSV, for files or for a study, which keeps them."""
    wanted = None if sense is None else senses_named(sense)
    if out is not None:
        _check_apart(out, files)
    with progress_bar() as progress:
        if (study := options.study_among(files)) is not None:
            study.tag_connectives(tagger, progress=progress)
            table, found = study.table, study.connectives()
            table = table[table["id"].isin(study.filter())]
        else:
            corpus = options.read_as_asked(files, context)
            table = corpus.table
            found = finding.connectives(corpus, tagger=tagger, progress=progress)
    if wanted is not None:
        found = found[found["sense"].isin(wanted)]
    if as_json:
        rows = {i: {"id": i, "text": t, "connectives": []} for i, t in table[["id", "text"]].values}
        for tag in found[list(finding.COLUMN_TYPES)].to_dict("records"):
            rows[tag.pop("id")]["connectives"].append(tag)
        content = "".join(f"{json.dumps(row)}\n" for row in rows.values()).encode()
    else:
        content = to_csv(found)
    if out is None:
        options.echo("\n".join(content.decode("utf-8-sig").splitlines()))
    else:
        write_atomically(out.expanduser(), content)
        options.echo(f"Saved {len(found):,} connectives to {out}")


def train_connectives(
    labelled: Annotated[
        Path,
        typer.Argument(help="Your texts, one a line: JSON Lines, or text with {because|cause}."),
    ],
    out: Out = Path("connectives.safetensors"),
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
        options.echo(
            f"With syntax from {PIPELINE}."
            if learner.syntax
            else f"No syntax: {PIPELINE} is absent."
        )
    folds, tested = min(folds, sum(bool(example.tags) for example in target)), {}
    # So that each fold has some connectives to learn from.
    target.sort(key=lambda example: not example.tags)
    with progress_bar() as progress:
        if folds > 1:
            tested["Built in"] = load_tagger().tag([example.text for example in target], progress)
            tested["Adapted"] = learner.cross_validate(others, target, method, folds, progress)
        progress("Training on all the texts", 0, 1)
        write_atomically(out.expanduser(), learner.adapt(others, target, method).content)
    if tested:
        count = sum(len(example.tags) for example in target)
        options.echo(f"On your {count:,} connectives, each held out in one of {folds} folds:")
    for name, found in tested.items():
        known = {part: value for part, value in score(target, found).items() if value >= 0}
        options.echo(f"  {name}: " + ", ".join(f"{part} {v:.3f}" for part, v in known.items()))
    options.echo(f'Saved. To use it: aspectlens connectives FILE_OR_STUDY --tagger "{out}"')


def train_built_in(
    data: Annotated[
        Path, typer.Option(metavar="FOLDER", help="The folder that holds gum-connectives.")
    ],
    out: Out = Path("english.safetensors"),
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the texts.")] = 9,
    seed: Seed = 0,
) -> None:
    """Train the built-in tagger of connectives anew, from public data."""
    from aspectlens.discourse.recipe import train_english

    check_weights_name(out, "tagger")
    with progress_bar() as progress:
        tagger = train_english(data.expanduser(), epochs=epochs, seed=seed, progress=progress)
    write_atomically(out.expanduser(), tagger.content)
    options.echo(f"Saved to {out}")


def _check_apart(out: Path, files: list[Path]) -> None:
    if out.expanduser().resolve() in [file.expanduser().resolve() for file in files]:
        raise InputError(f"{out} is one of the files to read. Choose another name for --out.")
