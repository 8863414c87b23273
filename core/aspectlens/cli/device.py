"""The option that chooses where models run."""

from typing import Annotated

import typer

from aspectlens.models.device import using_device


def _use_for_the_command(context: typer.Context, device: str | None) -> None:
    context.with_resource(using_device(device))


Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="cpu|cuda|mps",
        callback=_use_for_the_command,
        help="Where models run. Default: a GPU if there is one.",
    ),
]
