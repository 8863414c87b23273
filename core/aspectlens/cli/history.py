"""The command that lists the user's decisions, and undoes and redoes them."""

from enum import StrEnum
from typing import Annotated

import pandas as pd
import typer

from aspectlens.cli.options import Folder
from aspectlens.cli.output import echo
from aspectlens.display.prose import counted
from aspectlens.features.history import steps
from aspectlens.study import Study, load, view_of


class Kind(StrEnum):
    MARK = "mark"
    CORRECTION = "correction"
    FINDING = "finding"
    GROUP = "group"
    TABLE = "table"
    AUDIT = "audit"
    TEACHING = "teaching"
    DUPLICATE = "duplicate"
    COLUMN = "column"


_UNDO_AND_REDO = {
    Kind.MARK: (Study.undo_mark, Study.redo_mark),
    Kind.CORRECTION: (Study.undo_correction, Study.redo_correction),
    Kind.FINDING: (Study.undo_finding, Study.redo_finding),
    Kind.GROUP: (Study.undo_group_edit, Study.redo_group_edit),
    Kind.TABLE: (Study.undo_characteristic, Study.redo_characteristic),
    Kind.AUDIT: (Study.undo_audit, Study.redo_audit),
    Kind.TEACHING: (Study.undo_teaching, Study.redo_teaching),
    Kind.DUPLICATE: (Study.undo_duplicate, Study.redo_duplicate),
    Kind.COLUMN: (Study.undo_column_type, Study.redo_column_type),
}


def history(
    study: Folder,
    undo: Annotated[Kind | None, typer.Option(help="Take back the latest of this kind.")] = None,
    redo: Annotated[Kind | None, typer.Option(help="Bring back the one undone last.")] = None,
    last: Annotated[int, typer.Option(min=1, help="List so many of the latest steps.")] = 20,
) -> None:
    """List your latest decisions, and all that wait for a record which the study lacks."""
    opened = load(study)
    for way, (verb, kind) in enumerate((("undo", undo), ("redo", redo))):
        if kind is not None:
            before = len(view_of(opened).state.log)
            _UNDO_AND_REDO[kind][way](opened)
            if len(view_of(opened).state.log) == before:
                echo(f"There is nothing of that kind to {verb}.")
    in_force = steps(view_of(opened))
    echo(f"{counted(len(in_force), 'step')} in force.")
    for kind_name, decision, time in in_force.tail(last).to_numpy():
        echo(f"{_when(time)}  {kind_name:<15}  {decision}")
    if len(waiting := opened.waiting_decisions()):
        echo(f"\nWaiting for their record or aspect: {len(waiting):,}")
    for kind_name, text_id, text, decision, time in waiting.to_numpy():
        about = "  ".join(filter(None, [decision, text_id, text]))
        echo(f"{_when(time)}  {kind_name:<15}  {about}")


def _when(time: pd.Timestamp) -> str:
    shown = "undated" if pd.isna(time) else f"{time.to_pydatetime().astimezone():%Y-%m-%d %H:%M}"
    return f"{shown:<16}"
