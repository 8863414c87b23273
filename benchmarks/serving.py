"""Start the dashboard as its command does, for the benchmark and for the browser tests."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def serve(*arguments: str) -> Iterator[str]:
    """Yields its address, on a free port."""
    command = [sys.executable, "-m", "aspectlens.cli", *arguments, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            announced = (re.search(r"running at (\S+\d)", line) for line in server.stdout or ())
            yield next(filter(None, announced))[1]
        finally:
            server.terminate()
            server.communicate()
