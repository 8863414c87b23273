"""The command that finds connectives in files or in a study."""

import json
from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens.cli import options
from aspectlens.cli.output import echo, echo_file, progress_bar
from aspectlens.export.csv import to_csv
from aspectlens.features import connectives as finding
from aspectlens.features.connectives.labelled import KINDS_OF_SENSE, senses_named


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
    if out is not None and out.expanduser().resolve() in [f.expanduser().resolve() for f in files]:
        raise InputError(f"{out} is one of the files to read. Choose another name for --out.")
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
        echo_file(content)
    else:
        write_atomically(out.expanduser(), content)
        echo(f"Saved {len(found):,} connectives to {out}")
