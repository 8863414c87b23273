"""The command that prints, saves and edits the table of study characteristics."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, echo_file
from aspectlens.export.table_one import FORMATS
from aspectlens.features.characteristics import included
from aspectlens.features.characteristics.table_one import describe_extent, table_one
from aspectlens.study import load, view_of


def characteristics(
    study: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save as .csv, .xlsx or .docx.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="All texts, and not only those kept in screening.")
    ] = False,
    edit: Annotated[
        tuple[str, str, str] | None,
        typer.Option("--set", metavar="ID COLUMN VALUE", help="Edit a cell."),
    ] = None,
    link: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID OTHER", help="Make ID a report of OTHER's study."),
    ] = None,
    part: Annotated[
        str | None, typer.Option(metavar="ID", help="Make a report a study of its own.")
    ] = None,
) -> None:
    """Print Table 1 as CSV: each report's design, size, population, arms and outcomes."""
    check_unused(out)
    suffix = "csv" if out is None else out.suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise InputError(f"{out} must end in .csv, .xlsx or .docx.")
    opened = load(study)
    if edit:
        opened.edit_characteristic(*edit)
    if link:
        opened.link_reports(*link)
    if part is not None:
        opened.link_reports(part, None)
    view = view_of(opened)
    changed = [one[0] for one in (edit, link, part and [part]) if one]
    ids = changed if changed and out is None else opened.filter() if everything else included(view)
    content = FORMATS[suffix](table_one(view, ids))
    if out is None:
        echo_file(content)
    else:
        write_atomically(out.expanduser(), content)
        echo(f"Saved Table 1 to {out}: {describe_extent(view, ids)}.")
