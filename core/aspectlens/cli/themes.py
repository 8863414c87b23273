"""The command that lists and edits a study's themes."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from aspectlens._util.errors import InputError, check_count, position_of
from aspectlens.cli.options import Folder
from aspectlens.cli.output import check_unused, echo, progress_bar, save_csv
from aspectlens.display.prose import counted
from aspectlens.features.themes import theme_clauses
from aspectlens.features.themes.stored import finds_themes
from aspectlens.study import Study, load, view_of


def themes(
    study: Folder,
    aspect: Annotated[
        str | None, typer.Option(metavar="NAME", help='Only this aspect, or "" for no aspect.')
    ] = None,
    sentiment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this sentiment.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="Print so many of each sentiment.")] = 15,
    chosen: Annotated[
        list[str] | None,
        typer.Option("--theme", metavar="NAME", help="List this theme's clauses. Repeatable."),
    ] = None,
    rename: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give each --theme this name, merging them.")
    ] = None,
    hide: Annotated[
        bool | None, typer.Option("--hide/--unhide", help="Hide each --theme, or bring it back.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest edit.")] = False,
    redo: Annotated[bool, typer.Option("--redo", help="Bring back the edit undone last.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the whole list as CSV.")
    ] = None,
) -> None:
    """List what people complain about and praise, or rename, merge and hide those themes."""
    check_unused(out)
    check_count(top, "--top")
    if (edits := sum([rename is not None, hide is not None, undo, redo])) > 1:
        raise InputError("Give only one of --rename, --hide, --unhide, --undo and --redo.")
    opened = load(study)
    if not finds_themes(view_of(opened)):
        raise InputError(
            f"The {opened.lens.name} lens finds no complaints or praise. "
            "Analyse the texts with a keyword lens that has sentiments."
        )
    with progress_bar() as progress:
        table = opened.theme_counts(progress=progress)
    if edits:
        echo(_reverse(opened, undo) if undo or redo else _edit(opened, chosen, rename, hide))
    elif chosen:
        parts = [theme_clauses(view_of(opened), name, None).assign(theme=name) for name in chosen]
        table = pd.concat(parts, ignore_index=True)
        echo("\n".join(f"{id}\t{_quoted(text)}" for id, text in table[["id", "text"]].to_numpy()))
    else:
        if aspect:
            position_of(aspect, opened.aspects, "aspect")
        if sentiment is not None:
            position_of(sentiment, opened.lens.sentiments, "sentiment")
            table = table[table["sentiment"] == sentiment]
        table = table if aspect is None else table[table["aspect"] == aspect]
        echo(_as_text(table, top) or "No theme: no three texts make the same point.")
    save_csv(opened.theme_counts() if edits else table, out)


def _edit(study: Study, chosen: list[str] | None, name: str | None, hide: bool | None) -> str:
    if not chosen:
        raise InputError("Say which theme to change, with --theme NAME.")
    before = study.theme_edits
    if name is None:
        study.hide_themes(chosen, bool(hide))
    else:
        study.rename_themes(chosen, name)
    return "Nothing changed." if study.theme_edits == before else f"{study.theme_edits[-1]}."


def _reverse(study: Study, undo: bool) -> str:
    before = study.theme_edits
    (study.undo_theme_edit if undo else study.redo_theme_edit)()
    if study.theme_edits == before:
        return f"Nothing to {'undo' if undo else 'redo'}."
    return f"Undone: {before[-1]}." if undo else f"Redone: {study.theme_edits[-1]}."


def _as_text(counts: pd.DataFrame, top: int) -> str:
    lines = []
    for sentiment, own in counts.groupby("sentiment"):
        lines += ["", f"{str(sentiment).capitalize()} ({counted(len(own), 'theme')})"]
        for one in own.head(top).to_dict("records"):
            aspect = one["aspect"] or "no aspect"
            lines.append(f"{one['texts']:>7,}  {one['theme']} [{aspect}]  {_quoted(one['quote'])}")
    return "\n".join(lines[1:])


def _quoted(text: str) -> str:
    return f'"{" ".join(text.split())}"'
