"""Read a pretrained model's weights in single precision, without PyTorch."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from safetensors import safe_open

from aspectlens._util.arrays import Floats

_STORED_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Checkpoint(Mapping[str, Floats]):
    """The weights in a safetensors file, mapped from it. They may be read-only.

    `safe_open` would copy the word-piece table, of which an encoder needs only a few rows.
    """

    def __init__(self, path: Path) -> None:
        with safe_open(path, framework="np") as file:  # This checks the header against the file.
            names = list(file.keys())
        content = np.asarray(np.memmap(path, mode="r"))
        end = 8 + int.from_bytes(content[:8].tobytes(), "little")
        header, self._data = json.loads(content[8:end].tobytes()), content[end:]
        self._entries = {name: header[name] for name in names}

    def rename(self, new_names: Mapping[str, str]) -> None:
        """Keep only these weights, under their new names."""
        self._entries = {new: self._entries[old] for old, new in new_names.items()}

    def __getitem__(self, name: str) -> Floats:
        entry = self._entries[name]
        values = self._data[slice(*entry["data_offsets"])].view(_STORED_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":  # NumPy lacks it. It is the upper half of a float32.
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return np.asarray(values, dtype=np.float32).reshape(entry["shape"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
