"""The command that lists what each trial found."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, echo_file, progress_bar, save_csv
from aspectlens.display.prose import counted
from aspectlens.export.csv import to_csv
from aspectlens.features.findings import with_sentences
from aspectlens.store.coverage import coverage_of
from aspectlens.study import load, view_of


def findings(
    study: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save here instead of printing.")
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Only this record. Repeatable.")
    ] = None,
    kept: Annotated[bool, typer.Option("--kept", help="Only records marked keep.")] = False,
) -> None:
    """List each result's intervention, comparator, outcome, effect and sentence as CSV."""
    check_unused(out)
    opened = load(study)
    chosen = opened.filter(ids=ids or None)
    if kept:
        marks = opened.marks()
        if not (chosen := opened.filter(ids={*marks["id"][marks["mark"] == "keep"]} & {*chosen})):
            raise InputError("None of these records is marked keep. Screen them, or omit --kept.")
    with progress_bar() as progress:
        found = with_sentences(view_of(opened), chosen, progress)
    rules = {"the ids given": ids, "marked keep": kept}
    words = "; ".join(rule for rule, is_on in rules.items() if is_on)
    found = coverage_of(view_of(opened), chosen, words).stated_in(found)
    if out is None:
        echo_file(to_csv(found))
    else:
        save_csv(found, out)
        texts = f"{found['id'].nunique():,} of {counted(len(chosen), 'text')}"
        echo(f"Saved {counted(len(found), 'finding')} from {texts} to {out}")
