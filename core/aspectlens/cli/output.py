"""What commands print and save."""

import sys
from pathlib import Path

import pandas as pd
import typer

from aspectlens.errors import InputError
from aspectlens.files import write_atomically


def echo(message: str, *, err: bool = False) -> None:
    """Names and cells come from files: they must neither steer the terminal nor overtax it."""
    shown = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    typer.echo(shown.encode(encoding, "backslashreplace").decode(encoding), err=err)


def echo_saved_lens(file: Path) -> None:
    echo(f'Saved. To use it: aspectlens analyze FILE... --lens "{file}" --out STUDY')


def check_unused(out: Path | None) -> None:
    if out is not None and out.expanduser().exists():
        raise InputError(f"{out} exists. Remove it, or name a new file.")


def save_csv(table: pd.DataFrame, out: Path | None) -> None:
    from aspectlens.figures.sheets import to_csv  # its Excel writer would slow every command

    if out is not None:
        write_atomically(out.expanduser(), to_csv(table))
