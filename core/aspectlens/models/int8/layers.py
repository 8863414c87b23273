"""The gated CNN's layers on a CPU: the convolutions and the recall in int8, the rest in float32.

No value's rounding depends on the other words in a call, so a record gets the same result, bit for
bit, in any batch and on any number of threads.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aspectlens._util.arrays import Floats, Indices
from aspectlens.models.int8 import Graph, in_int8, kernels, x86
from aspectlens.models.shape import Weights, within

# With many more, a layer's inputs and outputs would not stay in the processor's cache.
_WORDS_PER_BATCH = 2_000
# In standard deviations. A normalised state is rarely beyond it, and is then clipped.
_CLIP_AT = 7


class Linear:
    """A linear layer. BLAS is avoided, as its order of addition varies with rows and threads."""

    def __init__(self, layer: Weights) -> None:
        graph = Graph()
        self._session = graph.start([linear_node(graph, layer, graph.input("values"))])

    def __call__(self, values: Floats) -> Floats:
        """One row of results for each row along the last axis."""
        return self._session.run({"values": values.reshape(-1, values.shape[-1])})[0]


class GapStates:
    """A linear layer over the gaps before and after a word, which runs once for each gap."""

    def __init__(self, weight: Floats, bias: Floats) -> None:
        sides = np.vstack(np.hsplit(weight, 2))
        self._linear = Linear({"weight": sides, "bias": np.concatenate([bias, 0 * bias])})

    def __call__(self, gaps: Floats) -> Floats:
        """Shape (gaps, 2, width): what the gap adds to the word after it, and to the one before."""
        return self._linear(gaps).reshape(len(gaps), 2, -1)


class Convolution:
    """A `Block` in int8. It changes the states in place."""

    def __init__(self, block: Weights, dilation: int) -> None:
        self._layer = _Int8Linear(within(block, "norm"), block["taps.weight"], block["taps.bias"])
        self._dilation = min(dilation, 2**62)  # a lens file may hold any number

    def __call__(self, states: Floats, rows: Indices) -> None:
        table = np.empty((len(states) + 1, states.shape[1]), dtype=np.uint8)
        taps = np.empty((len(states), 3), dtype=np.intp)
        table[-1] = kernels.ZERO_POINT
        kernels.quantize(states, *self._layer.norm, table)
        kernels.find_taps(rows, self._dilation, taps)
        kernels.add_gelu(states.reshape(-1), self._layer.product(table, taps).reshape(-1))


class Recall:
    """Adds to each state, in place, linear layers of its term's mean state and of its record's."""

    def __init__(self, norm: Weights, from_repeats: Weights, from_record: Weights) -> None:
        weight = np.hstack([from_repeats["weight"], from_record["weight"]])
        self._layer = _Int8Linear(norm, weight, from_repeats["bias"] + from_record["bias"])

    def __call__(self, states: Floats, rows: Indices, repeats: Indices) -> None:
        """`rows` and `repeats` count from 0, and `repeats` leaves out no number."""
        terms, width = repeats.max() + 1, states.shape[1]
        groups = np.column_stack([repeats, terms + rows])
        sums = np.zeros((groups[-1, 1] + 1, width + 1), dtype=np.float32)
        means = np.empty((len(sums), width), dtype=np.uint8)
        kernels.quantized_means(states, *self._layer.norm, groups, sums, means)
        pairs = np.empty((terms, 2), dtype=np.intp)
        pairs[repeats] = groups
        kernels.add_rows(states, self._layer.product(means, pairs), repeats)


class _Int8Linear:
    """A linear layer over several outputs of one norm, side by side."""

    def __init__(self, norm: Weights, weight: Floats, bias: Floats) -> None:
        scale, shift = norm["weight"], norm["bias"]
        # The norm bounds each channel, so quantising it needs no calibration texts.
        step_sizes = np.maximum(_CLIP_AT * np.abs(scale) + np.abs(shift), 1e-8) / 127
        self.norm = scale / step_sizes, shift / step_sizes  # Its outputs count such steps.
        steps, scales = in_int8((weight * np.resize(step_sizes, weight.shape[1])).T)
        self.product: x86.Product | _RuntimeProduct
        if x86.suits(len(scale), len(bias)):
            by_tap = steps.reshape(-1, len(scale), len(bias))
            self.product = x86.Product(by_tap, scales, bias, _radius(*self.norm))
        else:
            self.product = _RuntimeProduct(steps, scales, bias)


def _radius(scale: Floats, shift: Floats) -> float:
    """A bound on the length of a norm's outputs, of which rounding moves each by half a step."""
    return float(np.sqrt(len(scale)) * (np.abs(scale).max() + 0.5) + np.linalg.norm(shift))


class _RuntimeProduct:
    """What `x86.Product` does, on any processor."""

    def __init__(self, weights: NDArray[np.int8], scales: Floats, bias: Floats) -> None:
        graph = Graph()
        inputs: list[ArrayLike] = [weights, np.float32(1), scales, np.uint8(kernels.ZERO_POINT)]
        constants = map(graph.constant, inputs)
        factors = graph.input("values", np.uint8), *constants, "", graph.constant(bias)
        self._session = graph.start([graph.node("MatMulIntegerToFloat", *factors)])

    def __call__(self, table: kernels.Bytes, sources: Indices) -> Floats:
        values = table.take(sources, axis=0).reshape(len(sources), -1)
        return self._session.run({"values": values})[0]


def convolutions(blocks: Weights, dilations: Sequence[int]) -> list[Convolution]:
    return [Convolution(within(blocks, str(at)), step) for at, step in enumerate(dilations)]


def linear_node(graph: Graph, layer: Weights, values: str) -> str:
    bias = [layer["bias"]] if "bias" in layer else []
    return graph.node("Gemm", values, *map(graph.constant, [layer["weight"].T, *bias]))


def cache_sized_batches(lengths: NDArray[np.int64]) -> list[Indices]:
    """The records that have words, in batches that fit the processor's cache."""
    rows = np.flatnonzero(lengths)
    batch_numbers = lengths[rows].cumsum() // _WORDS_PER_BATCH
    return np.split(rows, np.flatnonzero(np.diff(batch_numbers)) + 1) if len(rows) else []
