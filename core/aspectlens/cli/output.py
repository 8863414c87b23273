"""What commands print and save, and how they show progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens._util.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from aspectlens.display.coverage import Coverage


def echo(message: str, *, err: bool = False) -> None:
    """Print a message safely. Text from files may hold terminal escapes or be very long."""
    shown = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    typer.echo(shown.encode(encoding, "backslashreplace").decode(encoding), err=err)


def echo_file(content: bytes) -> None:
    """Print what would be saved, without the byte order mark and line ends of a CSV for Excel."""
    echo("\n".join(content.decode("utf-8-sig").splitlines()))


def echo_saved_lens(file: Path) -> None:
    echo(f'Saved. To use it: aspectlens analyze FILE... --lens "{file}" --out STUDY')


def check_unused(out: Path | None) -> None:
    if out is not None and out.expanduser().exists():
        raise InputError(f"{out} exists. Remove it, or name a new file.")


def save_csv(table: "pd.DataFrame", out: Path | None, coverage: "Coverage | None" = None) -> None:
    from aspectlens.export.csv import to_csv  # pandas would slow the dashboard's start.

    if out is not None:
        write_atomically(out.expanduser(), to_csv(coverage.stated_in(table) if coverage else table))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a bar for each stage on standard error. A log gets a line at each tenth instead."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
    )
    task = display.add_task("Starting", total=None)
    logged: set[tuple[str, int]] = set()

    def report(stage: str, done: int, total: int) -> None:
        display.update(task, description=stage, completed=done, total=total)
        tenth = (stage, 10 * done // max(total, 1))
        if not console.is_terminal and tenth not in logged:
            logged.add(tenth)
            console.out(f"{stage}: {done:,}/{total:,}", highlight=False)

    with display:
        yield report
