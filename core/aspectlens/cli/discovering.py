"""The command that finds topics in files or in a study."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from aspectlens.cli import importing as options
from aspectlens.cli.progress_bar import progress_bar
from aspectlens.errors import InputError
from aspectlens.files import write_atomically
from aspectlens.study import load
from aspectlens.study.folder import MANIFEST
from aspectlens.topics.fitting import fit_topics
from aspectlens.topics.tables import overview, weight_table


def topics(
    context: typer.Context,
    files: options.Files,
    k: Annotated[int, typer.Option("--topics", "-k", "--k", help="How many to find.")] = 20,
    aspect: Annotated[
        str | None, typer.Option(help="For a study: read only what the texts say on this.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same topics.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save every record's weights as CSV.")
    ] = None,
    text: options.TextColumn = None,
    title: options.TitleColumn = None,
    id: options.IdColumn = None,
    rating: options.RatingColumn = None,
    date: options.DateColumn = None,
    reviewer: options.ReviewerColumn = None,
    item: options.ItemColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    day_first: options.DayFirst = None,
) -> None:
    """Find topics in files, or in a study, which keeps them in place of its earlier ones."""
    from aspectlens.figures.sheets import to_csv

    out = out and out.expanduser()
    if out is not None and out.exists():
        raise InputError(f"{out} exists. Remove it, or name a new file.")
    folder = files[0].expanduser()
    with progress_bar() as progress:
        if len(files) == 1 and (folder / MANIFEST).is_file():
            study = load(folder)
            found = study.fit_topics(k, aspect=aspect, seed=seed, progress=progress)
            records, table = study.table, study.topic_table()
        elif aspect is not None:
            raise InputError("Only a study has aspects. Name a study's folder, or drop --aspect.")
        else:
            corpus = options.read_as_asked(files, context)
            found, records = fit_topics(corpus, k, seed, progress=progress), corpus.table
            table = overview(found, np.asarray(records["duplicate_of"] == ""))
    options.echo("topic   texts  terms")
    for topic, texts, terms in table[["topic", "texts", "terms"]].to_numpy():
        options.echo(f"{topic:>5} {texts:>7,}  {terms}")
    if out is not None:
        write_atomically(out, to_csv(weight_table(found, records)))
