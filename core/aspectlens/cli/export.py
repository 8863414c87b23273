"""The command that writes a study's export bundle."""

from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Folder
from aspectlens.cli.output import echo, progress_bar
from aspectlens.corpus.text_files import read_lines
from aspectlens.display.prose import counted
from aspectlens.features.filters.wording import filter_in_words
from aspectlens.study import Study, load


def export(
    study: Folder,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where to write. It replaces an earlier export.")
    ],
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only the texts that hold these words.")
    ] = "",
    aspect: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Hold the search to this aspect. Without a search: the texts that have it.",
        ),
    ] = None,
    ids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only the ids in this file, one a line.")
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Only the texts of the latest addition.")
    ] = False,
    window: Annotated[
        int, typer.Option(metavar="WORDS", help="Smooth the highlights over so many words.")
    ] = 5,
) -> None:
    """Write figures, tables, RIS, a methods paragraph and a report, for all texts or some."""
    from aspectlens.figures.bundle import export_bundle  # Matplotlib would slow every command.

    opened = load(study.expanduser())
    chosen = _selection(opened, search, aspect, ids, new)
    others = {f"about {aspect}": aspect, f"listed in {ids and ids.name}": ids, "newly added": new}
    selection = filter_in_words(search, aspect, {}, *(words for words in others if others[words]))
    with progress_bar() as progress:
        files = export_bundle(
            opened, out, ids=chosen, window=window, progress=progress, selection=selection
        )
    exported = counted(len(set(chosen) & set(opened.filter())), "text")
    echo(f"Exported {exported} as {len(files)} files. Start with {out / 'report.html'}")


def _selection(
    study: Study, search: str, aspect: str | None, ids: Path | None, new: bool
) -> list[str]:
    """The texts that meet every condition."""
    chosen = set(study.filter(search, aspect=aspect, ids=None if ids is None else _read_ids(ids)))
    if aspect is not None:
        spans = study.spans(ids=chosen)
        chosen &= set(spans.loc[spans["aspect"] == aspect, "id"])
    if new:
        if not study.new_ids:
            raise InputError(
                "The study has no new texts. Add some with `aspectlens add`, or leave out --new."
            )
        chosen &= set(study.new_ids)
    return list(chosen)


def _read_ids(path: Path) -> list[str]:
    if not (ids := [line.strip() for line in read_lines(path) if line.strip()]):
        raise InputError(f"{path} is empty. Pass a text file with one id on each line.")
    return ids
