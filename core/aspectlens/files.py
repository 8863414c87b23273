"""Write files so that a crash or a full disk never leaves half of one."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aspectlens.errors import InputError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    with explain_write_errors(path.parent):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def explain_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"The disk that holds {folder} is full. Free some space and try again: "
                "what was finished is kept."
            ) from error
        raise InputError(
            f"Could not write to {folder}: {error.strerror or error}. "
            "Mend that, or choose another place."
        ) from error


def check_weights_name(path: Path, kind: str) -> None:
    """Before training starts, since its result would have nowhere to go."""
    if path.suffix != ".safetensors" or path.is_dir():
        raise InputError(f"{path} is no name for a {kind} file. End it with .safetensors.")
