"""The commands that make a study and add to it."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens.cli import options
from aspectlens.cli.options import Device
from aspectlens.cli.output import echo, progress_bar
from aspectlens.corpus import Corpus
from aspectlens.display.prose import counted
from aspectlens.lenses import Lens
from aspectlens.pipeline.cluster import open_cluster
from aspectlens.pipeline.jobs import add_into, analyze_into, apply_lens, preview_addition
from aspectlens.store.folder import check_writable, read_manifest
from aspectlens.store.library import remember
from aspectlens.store.updates import stored_log

Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Read in N processes on this machine, with Dask.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Read on the workers of a Dask scheduler that you trust."),
]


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
        typer.Option("--replace", help="Analyse afresh into a study, keeping your decisions."),
    ] = False,
    maps: Annotated[
        bool, typer.Option("--maps", help="Draw the maps now, not when they are first shown.")
    ] = False,
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Read files through a lens and save the study. Run again, it goes on where it stopped."""
    folder = out.expanduser()
    check_writable(folder)
    corpus = options.read_as_asked(files, context)
    chosen, report, doubts = Lens.load(lens), corpus.report, len(corpus.possible_duplicates)
    with progress_bar() as progress:
        with open_cluster(workers, scheduler) as cluster:
            analyze_into(
                folder,
                corpus,
                chosen,
                seed=seed,
                replace=replace,
                progress=progress,
                cluster=cluster,
            )
        remember(folder)
        del corpus  # Drawing opens the study, which has its own copy of the corpus.
        if maps:
            from aspectlens.features.precompute import precompute
            from aspectlens.models.encoder import unload_encoders

            unload_encoders()  # UMAP needs their memory.
            precompute(folder, progress)
    notes: list[str] = []
    if stored_log(folder):
        corpus, notes = _with_decisions(folder)
        report, doubts = corpus.report, len(corpus.possible_duplicates)
    echo(f"{report}\n")
    for note in notes:
        echo(f"Note: {note}\n")
    _point_to_doubts(doubts, out)
    echo(f'Saved. To see it: aspectlens open "{out}"')


@options.reading_files
def add(
    context: typer.Context,
    study: options.Folder,
    files: options.Files,
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say how many of the records are new.")
    ] = False,
) -> None:
    """Add records to a study. Only the new ones are analysed, and map points stay in place."""
    from aspectlens.study import load

    folder = study.expanduser()
    read_manifest(folder)
    corpus = options.read_as_asked(files, context)
    if dry_run:
        echo(f"Adding would bring {preview_addition(folder, corpus)}")
        return
    with progress_bar() as progress, open_cluster(workers, scheduler) as cluster:
        counts = add_into(folder, corpus, progress, cluster)
    grown = load(folder)
    echo(f"{grown.report}\n\nAdded {counts}\nNew in the latest addition: {len(grown.new_ids):,}")
    _point_to_doubts(len(grown.corpus.possible_duplicates), study)


def apply(
    study: options.Folder,
    lens: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A preset or a lens file.")],
    device: Device = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Read a study through another lens, as its next version. Your decisions are kept."""
    folder = study.expanduser()
    read_manifest(folder)
    chosen = Lens.load(lens)
    with progress_bar() as progress, open_cluster(workers, scheduler) as cluster:
        number = apply_lens(folder, chosen, progress, cluster)
    for note in _with_decisions(folder)[1] if stored_log(folder) else []:
        echo(f"Note: {note}\n")
    echo(f'Saved as version {number}. To see the others: aspectlens versions "{study}"')


def _with_decisions(folder: Path) -> tuple[Corpus, list[str]]:
    """The records as the user has merged them, and notes on decisions that wait for a record."""
    # These import every feature, which a first analysis does not need.
    from aspectlens.features.history import waiting_notes
    from aspectlens.study import load, view_of

    view = view_of(load(folder))
    return view.records.corpus, waiting_notes(view)


def _point_to_doubts(pairs: int, study: Path) -> None:
    if pairs:
        echo(f'{counted(pairs, "doubtful pair")} to judge: aspectlens duplicates "{study}" --ask')
