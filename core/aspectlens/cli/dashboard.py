"""Start the dashboard."""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Annotated

import typer

from aspectlens._util.errors import InputError
from aspectlens.cli.options import Device, Folder

# The command tells the dashboard in this variable what to open first: "demo" or a study's folder.
START_VARIABLE = "ASPECTLENS_START"
_HOST = "127.0.0.1"
_USUAL_PORT = 8501
_STOP_SECONDS = 8

Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="Default: 8501, or a free one if that is taken."),
]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in your browser.")]


def home(
    context: typer.Context,
    port: Port = None,
    browser: Browser = True,
    device: Device = None,
    demo: Annotated[bool, typer.Option("--demo", help="Start on the demo.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See the aspects you care about in every text. Without a command, start the dashboard."""
    if version:
        typer.echo(installed_version("aspectlens"))
    elif context.invoked_subcommand is None:
        _serve(port, browser, start="demo" if demo else "")


def open_study(
    study: Folder, port: Port = None, browser: Browser = True, device: Device = None
) -> None:
    """Start the dashboard on a saved study."""
    from aspectlens.store.folder import read_manifest
    from aspectlens.store.library import remember

    folder = study.expanduser().resolve()
    read_manifest(folder)
    remember(folder)
    _serve(port, browser, start=str(folder))


def dashboard_script() -> Path:
    """The copy inside an installed package, or else the checkout's."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_dashboard" / "app.py"
    return packaged if packaged.is_file() else package.parents[1] / "app.py"


def _serve(port: int | None, browser: bool, start: str) -> None:
    port = _choose_port(port)
    script = dashboard_script()
    # These two are in config.toml too. Given here, no setting of the user's can override them.
    private = [f"--server.address={_HOST}", "--browser.gatherUsageStats=false"]
    options = [*private, f"--server.port={port}", "--server.headless=true"]
    streamlit = script.parent / "pages" / "shared" / "server.py"
    command = [sys.executable, "-P", str(streamlit), "run", str(script), *options]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    environment = {**os.environ, START_VARIABLE: start}
    with subprocess.Popen(command, env=environment) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.02)
            if server.poll() is None:
                address = f"http://{_HOST}:{port}"
                typer.echo(f"AspectLens is running at {address}. Press Ctrl+C to stop it.")
                if browser:
                    webbrowser.open(address)
            raise typer.Exit(server.wait())
        except KeyboardInterrupt:
            pass
        finally:
            _stop(server)


def _stop(server: "subprocess.Popen[bytes]") -> None:
    server.terminate()
    try:
        server.wait(_STOP_SECONDS)
    # A study on disk is whole at every moment, so nothing is lost.
    except subprocess.TimeoutExpired:
        server.kill()


def _choose_port(wanted: int | None) -> int:
    for port in (_USUAL_PORT, 0) if wanted is None else (wanted,):
        # Windows and macOS let a port be bound although another server has it on all addresses.
        if port and _is_listening(port):
            continue
        try:
            with socket.create_server((_HOST, port)) as probe:
                return int(probe.getsockname()[1])
        except OSError:
            continue
    raise InputError(f"Port {wanted} is in use or not allowed. Choose another with --port.")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.2)  # Windows takes two seconds to refuse a connection.
        return probe.connect_ex((_HOST, port)) == 0
