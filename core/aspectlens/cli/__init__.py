"""The `aspectlens` command."""

import io
import sys
import warnings
from typing import Any

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli import (
    analyze,
    audit,
    characteristics,
    columns,
    connectives,
    corrections,
    dashboard,
    drivers,
    duplicates,
    evidence,
    export,
    findings,
    history,
    importing,
    overview,
    screening,
    studies,
    suggest,
    summaries,
    themes,
    topics,
    train,
)
from aspectlens.cli.output import echo

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(dashboard.home)
app.command("open")(dashboard.open_study)
app.command()(importing.inspect)
app.command()(importing.search)
app.command()(suggest.suggest)
app.command()(analyze.analyze)
app.command()(analyze.add)
app.command()(analyze.apply)
app.command()(studies.versions)
app.command("list")(studies.list_studies)
app.command()(studies.rename)
app.command()(studies.delete)
app.command()(studies.restore)
app.command()(columns.columns)
app.command()(duplicates.duplicates)
app.command()(screening.screen)
app.command()(characteristics.characteristics)
app.command()(evidence.evidence)
app.command()(overview.overview)
app.command()(audit.audit)
app.command()(audit.teach)
app.command()(history.history)
app.command()(findings.findings)
app.command()(themes.themes)
app.command()(summaries.summarize)
app.command()(summaries.headlines)
app.command()(drivers.drivers)
app.command()(drivers.trends)
app.command()(drivers.standouts)
app.command()(topics.topics)
app.command()(connectives.connectives)
app.command()(export.export)
app.command()(corrections.import_spans)
app.command()(corrections.export_spans)
app.command()(corrections.learn)
app.command()(corrections.roll_back)
app.command()(corrections.save_lens)
app.add_typer(train.app, name="train")


def main() -> None:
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
