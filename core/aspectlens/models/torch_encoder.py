"""A transformer in PyTorch, for a GPU or for an architecture that has no int8 form."""

import threading
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from aspectlens.models.batches import Batches
from aspectlens.models.device import device_guard

_CPU_BATCH_PIECES = 8_192
_GPU_BATCH_PIECES = 32_768


class TorchEncoder:
    """Runs a model through `transformers`, in half precision on a GPU."""

    def __init__(self, folder: Path, device: str, depth: int | None = None) -> None:
        from transformers import AutoModel

        self._device = device
        self._depth = depth
        self._batches = Batches(_CPU_BATCH_PIECES if device == "cpu" else _GPU_BATCH_PIECES)
        self._lock = threading.Lock()
        model = AutoModel.from_pretrained(
            folder,
            dtype=torch.float32 if device == "cpu" else torch.float16,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,  # By default, it may download code for a GPU from the hub.
            attn_implementation=None,  # The config could name such code too.
        )
        with device_guard():
            self._model = model.to(device).eval()

    @device_guard()
    def run(self, windows: list[list[int]]) -> NDArray[np.float16]:
        """The windows' states end to end, shape (pieces, width)."""
        order = sorted(range(len(windows)), key=lambda at: -len(windows[at]))
        ordered = [windows[at] for at in order]
        batches = self._batches.run(
            [len(window) for window in ordered], lambda part: self._run_batch(ordered[part])
        )
        states = dict(zip(order, chain.from_iterable(batches), strict=True))
        return np.concatenate([states[at] for at in range(len(windows))])

    def _run_batch(self, windows: list[list[int]]) -> list[NDArray[np.float16]]:
        lengths = torch.tensor([len(window) for window in windows])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        ids = torch.full(mask.shape, self._model.config.pad_token_id or 0)
        ids[mask] = torch.tensor([piece for window in windows for piece in window])
        with self._lock, torch.inference_mode():
            output = self._model(
                input_ids=ids.to(self._device),
                attention_mask=mask.long().to(self._device),
                output_hidden_states=self._depth is not None,
            )
        states = output.hidden_states[self._depth] if self._depth else output.last_hidden_state
        unpadded = states[mask.to(self._device)].half().cpu().numpy()
        return np.split(unpadded, lengths.cumsum(0)[:-1].numpy())
