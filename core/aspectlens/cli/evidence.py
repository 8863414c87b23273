"""The command that prints and saves a study's evidence map."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, progress_bar, save_csv
from aspectlens.features.evidence_map import MAP_SIZE, wording
from aspectlens.features.evidence_map.counts import EvidenceMap
from aspectlens.features.evidence_map.marks import DESIGN, DIRECTION
from aspectlens.study import load

_FIXING = "Repeat it for each. Further terms follow a colon. The study keeps them."


def evidence(
    study: Folder,
    n: Annotated[int, typer.Option("-n", help="How many families on each side.")] = MAP_SIZE,
    opened: Annotated[
        list[str] | None,
        typer.Option("--open", metavar="FAMILY", help="Show this family's members. Repeatable."),
    ] = None,
    row: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Fix the rows. {_FIXING}")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Fix the columns. {_FIXING}")
    ] = None,
    unfix: Annotated[
        bool, typer.Option("--unfix", help="Forget the rows and columns that were fixed earlier.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Count every text, not only those kept in screening.")
    ] = False,
    reviews: Annotated[bool, typer.Option("--reviews", help="Count meta-analyses too.")] = False,
    direction: Annotated[
        bool, typer.Option("--direction", help="Draw the findings' direction, not design and size.")
    ] = False,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the map as .pdf, .svg or .png.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the cells' counts as CSV.")
    ] = None,
    members: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the studies and sentences as CSV.")
    ] = None,
) -> None:
    """Count the studies that tested each intervention on each outcome, and show the gaps."""
    for file in (figure, out, members):
        check_unused(file)
    if figure is not None and figure.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InputError(f"A figure cannot be saved as {figure.name}. Use .pdf, .svg or .png.")
    loaded = load(study.expanduser())
    if row or column or unfix:
        earlier = (None, None) if unfix else loaded.evidence_protocol
        loaded.set_evidence_protocol(row or earlier[0], column or earlier[1])
    ids = loaded.filter() if everything else None
    with progress_bar() as progress:
        found = loaded.evidence_map(n, opened=opened, reviews=reviews, ids=ids, progress=progress)
    if not (found.rows and found.columns):
        raise InputError(wording.why_empty(found))
    echo(_as_text(found))
    save_csv(found.table(), out)
    save_csv(found.members(), members)
    if figure is not None:
        _save_figure(found, DIRECTION if direction else DESIGN, figure.expanduser())


def _save_figure(found: EvidenceMap, view: str, path: Path) -> None:
    """Only a PDF can take a map that needs several pages."""
    from aspectlens.display.canvas import render, render_pages  # They would slow every command.
    from aspectlens.features.evidence_map.plots import evidence_figure, evidence_pages

    if (format := path.suffix.lower()[1:]) == "pdf":
        write_atomically(path, render_pages([draw() for draw in evidence_pages(found, view)]))
    else:
        write_atomically(path, render(evidence_figure(found, view), format))


def _as_text(found: EvidenceMap) -> str:
    """The columns go by letter, since their names would not fit across a terminal."""
    letters = [chr(65 + at % 26) + str(at // 26 or "") for at in range(len(found.columns))]
    names = [f"{'  ' * bool(one.family)}{one.name[:34]} ({one.studies:,})" for one in found.rows]
    counts = found.counts()
    lines = [letters, *([str(count or "·") for count in own] for own in counts.to_numpy())]
    left, width = max(map(len, names)), max(len(cell) for line in lines for cell in line) + 2
    grid = [
        name.ljust(left) + "".join(cell.rjust(width) for cell in line)
        for name, line in zip(["", *names], lines, strict=True)
    ]
    key = [f"{letter}  {name}" for letter, name in zip(letters, counts.columns, strict=True)]
    note = f"{wording.coverage(found)} {wording.left_out(found.extent)}".strip()
    return "\n".join([*grid, "", *key, "", note])
