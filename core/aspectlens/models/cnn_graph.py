"""The gated CNN's layers for ONNX Runtime, with the convolutions in int8.

No value's rounding depends on the other words in a call, so a record reads the same, bit for bit,
in any batch and on any number of threads.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from aspectlens.models.gated_cnn import Block
from aspectlens.models.onnx_graph import Graph

Floats = NDArray[np.float32]

# With many more, a layer's inputs and outputs would not stay in the processor's cache.
_WORDS_PER_BATCH = 1_200
# In standard deviations. A normalised state is rarely beyond it, and is then clipped.
_REACH = 7
_ZERO = np.uint8(128)


class CnnGraph(Graph):
    def __init__(self) -> None:
        super().__init__()
        self._neighbors: dict[int, str] = {}

    def linear(self, layer: nn.Module, values: str) -> str:
        weight, bias = map(array, layer.parameters())
        return self.node("Gemm", values, self.constant(weight.T), self.constant(bias))

    def normalize(self, layer: nn.LayerNorm, states: str, steps: Floats | float = 1) -> str:
        affine = (self.constant(array(part) / steps) for part in (layer.weight, layer.bias))
        return self.node("LayerNormalization", states, *affine, epsilon=layer.eps)

    def convolve(self, blocks: Iterable[nn.Module], states: str) -> str:
        for block in blocks:
            assert isinstance(block, Block)
            states = self.node("Add", states, self.node("Gelu", self._taps(block, states)))
        return states

    def _taps(self, block: Block, states: str) -> str:
        # The norm bounds each channel, so its step needs no sample of texts.
        reach = _REACH * np.abs(array(block.norm.weight)) + np.abs(array(block.norm.bias))
        steps = np.maximum(reach, 1e-8) / 127
        one, zero = self.constant(np.float32(1)), self.constant(_ZERO)
        rounded = self.node("QuantizeLinear", self.normalize(block.norm, states, steps), one, zero)
        blank = self.constant(np.full((1, len(steps)), _ZERO))
        padded = self.node("Concat", rounded, blank, axis=0)
        seen = self.node("Flatten", self.node("Gather", padded, self._around(block.dilation)))
        weight, scales = self.int8_weights((array(block.taps.weight) * np.tile(steps, 3)).T)
        bias = self.constant(array(block.taps.bias))
        return self.node("MatMulIntegerToFloat", seen, weight, one, scales, zero, "", bias)

    def _around(self, dilation: int) -> str:
        if dilation not in self._neighbors:
            self._neighbors[dilation] = self.input(f"around{dilation}", np.int64)
        return self._neighbors[dilation]


def neighbors(rows: NDArray[np.intp], dilations: Iterable[int]) -> dict[str, NDArray[Any]]:
    """The inputs that `convolve` adds: the three words under each tap, or -1 outside the record."""
    itself = np.arange(len(rows))
    inputs = {}
    for dilation in set(dilations):
        step = min(dilation, len(rows))
        same_record = rows[step:] == rows[:-step]
        around = np.full((len(rows), 3), -1, dtype=np.int64)
        around[:, 1] = itself
        np.copyto(around[step:, 0], itself[:-step], where=same_record)
        np.copyto(around[:-step, 2], itself[step:], where=same_record)
        inputs[f"around{dilation}"] = around
    return inputs


def cache_sized(lengths: NDArray[np.int64]) -> list[NDArray[np.intp]]:
    """The records that have words, in batches."""
    rows = np.flatnonzero(lengths)
    batch_numbers = lengths[rows].cumsum() // _WORDS_PER_BATCH
    return np.split(rows, np.flatnonzero(np.diff(batch_numbers)) + 1) if len(rows) else []


def array(weight: Tensor) -> Floats:
    return weight.detach().cpu().numpy()
