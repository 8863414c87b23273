"""Read what a lens file says of itself, without loading its weights."""

import json
from typing import Any

from aspectlens.errors import InputError

LENS_FORMAT = 1
_NEWEST_FORMATS = {"trained": LENS_FORMAT, "keywords": 1, "sentences": 1, "revised": 1}


def is_safetensors(content: bytes) -> bool:
    """The format opens with its JSON header's length as eight bytes, the last of them zero."""
    return content[7:9] == b"\0{"


def read_header(content: bytes) -> dict[str, Any]:
    length = int.from_bytes(content[:8], "little")
    try:
        header = dict(json.loads(json.loads(content[8 : 8 + length])["__metadata__"]["lens"]))
        version = int(header["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            "The file is not a lens, or is damaged. Name a preset, a keyword lens in TOML, "
            "or a file that `aspectlens train` wrote."
        ) from error
    if version > _NEWEST_FORMATS.get(str(header.get("kind")), -1):
        raise InputError(
            "The lens was saved by a newer version of AspectLens. Upgrade AspectLens to use it."
        )
    return header
