"""Lens files: safetensors weights under a JSON header."""

import json
from collections.abc import Mapping
from typing import Any

from aspectlens._util.errors import InputError

# The newest file format of each kind of lens. It is the one that is written.
FORMATS = {"trained": 1, "keywords": 1, "sentences": 1, "revised": 1}

DAMAGED = (
    "The lens file is damaged: its weights do not fit its description. "
    "Get a fresh copy, or train it again."
)
TOO_NEW = "The lens was saved by a newer version of AspectLens. Upgrade AspectLens to use it."


def is_safetensors(content: bytes) -> bool:
    """The format opens with its JSON header's length as eight bytes, the last of them zero."""
    return content[7:9] == b"\0{"


def read_header(content: bytes) -> dict[str, Any]:
    """The header of a lens file, which must be in a format that this version knows."""
    length = int.from_bytes(content[:8], "little")
    try:
        header = dict(json.loads(json.loads(content[8 : 8 + length])["__metadata__"]["lens"]))
        version = int(header["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            "The file is not a lens, or is damaged. Name a preset, a keyword lens in TOML, "
            "or a file that `aspectlens train` wrote."
        ) from error
    if version > FORMATS.get(str(header.get("kind")), -1):
        raise InputError(TOO_NEW)
    return header


def metadata(kind: str, **fields: Any) -> dict[str, str]:
    """The safetensors metadata from which `read_header` reads these fields."""
    return {"lens": json.dumps({"kind": kind, "format": FORMATS[kind], **fields})}


def pack(weights: Mapping[str, Any], kind: str, **fields: Any) -> bytes:
    """A lens file with these tensors in half precision, and these fields in its header."""
    import safetensors.torch

    halves = {name: value.cpu().half().contiguous() for name, value in weights.items()}
    return safetensors.torch.save(halves, metadata(kind, **fields))
