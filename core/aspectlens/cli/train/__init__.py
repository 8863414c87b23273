"""`aspectlens train`, and the commands beneath it."""

import typer

from aspectlens.cli.train import built_in, own

app = typer.Typer(rich_markup_mode=None)
app.callback(invoke_without_command=True)(built_in.pico)
app.command()(own.lens)
app.command()(built_in.paper)
app.command()(own.summarizer)
app.command()(own.connectives)
app.command("built-in-connectives")(built_in.connectives)
app.command()(own.language_model)
