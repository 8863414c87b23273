"""What the files of lenses with trained weights have in common."""

import json
from collections.abc import Mapping
from typing import Any

import safetensors.torch
from torch import Tensor

DAMAGED = (
    "The lens file is damaged: its weights do not fit its description. "
    "Get a fresh copy, or train it again."
)


def pack(weights: Mapping[str, Tensor], header: Mapping[str, Any]) -> bytes:
    """In half precision, under the header that `file_header.read_header` reads."""
    halves = {name: value.cpu().half().contiguous() for name, value in weights.items()}
    return safetensors.torch.save(halves, metadata={"lens": json.dumps(header)})
