"""The `aspectlens` command."""

import atexit
import gc
import io
import sys
import warnings
from typing import Any

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli import dashboard
from aspectlens.cli.commands import LazyGroup
from aspectlens.cli.output import echo

app = typer.Typer(
    cls=LazyGroup,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(dashboard.home)


def main() -> None:
    # Imports make many objects and little garbage. Searching them takes a tenth of a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = _as_note
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would use its local code page.
    try:
        app(prog_name="aspectlens")
    except InputError as error:
        echo(f"Error: {error}", err=True)
        sys.exit(2)
    except MemoryError:
        echo("Error: out of memory. Close other programs and run it again.", err=True)
        sys.exit(1)


def _as_note(message: Warning | str, *location: Any, **more: Any) -> str:
    return f"Note: {message}\n"
