"""The gated CNN's steps between matrix products, as loops that numba compiles.

As library calls, each would take several passes over the states, and together they would cost
more than the products. They run on one thread, without the GIL, and check no index. Most write
into arrays that they are given, because each kind of allocation adds to the time to compile them.

numba keeps a compiled loop until this file changes, so it would miss a change of the constants that
are imported here. Stored lenses fix those anyway.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy import float32
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Indices
from aspectlens.models.shape import GATE_POWER, LEAST_WEIGHT, NORM_EPSILON
from aspectlens.models.word_features import POSITION_FEATURES

Function = TypeVar("Function", bound=Callable[..., Any])
Bytes = NDArray[np.uint8]

ZERO_POINT = 128  # the uint8 value that stands for 0
_GELU_RANGE = float32(4)  # beyond it, GELU is 0 or x
_LARGEST_EXPONENT = float32(80)  # The loops are compiled on the promise that nothing is infinite.


def compiled(function: Function) -> Function:
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    options["no_cfunc_wrapper"] = True
    # Otherwise a loop that another calls is compiled twice: alone, for the first run, and with its
    # caller, for the cache. The two add in different orders, and so round differently.
    options["inline"] = "always"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # there is no folder that the cache could be written to
        return cast(Function, numba.njit(**options)(function))


def _fit_gelu_polynomial() -> tuple[float32, ...]:
    """P, highest power first, such that x (1/2 + x P(x²)) is within 0.0001 of GELU in its range."""
    x = np.cos(np.linspace(0, np.pi / 2, 100, endpoint=False)) * float(_GELU_RANGE)
    wanted = np.array([math.erf(each / math.sqrt(2)) / 2 / each for each in x])
    return tuple(map(float32, np.polyfit(x * x, wanted, 7, w=x * x)))


_POLYNOMIAL = _fit_gelu_polynomial()


@compiled
def add_gelu(states: Floats, changes: Floats) -> None:
    """Both are flat, which makes one long loop."""
    for at in range(len(states)):
        value = max(changes[at], -_GELU_RANGE)
        clipped, factor = min(value, _GELU_RANGE), float32(0)
        for coefficient in _POLYNOMIAL:
            factor = factor * (clipped * clipped) + coefficient
        states[at] += value * (float32(0.5) + clipped * factor)


@compiled
def add_rows(states: Floats, table: Floats, ids: Indices) -> None:
    for word in range(len(states)):
        target, row = states[word], table[ids[word]]
        for at in range(len(target)):
            target[at] += row[at]


@compiled
def first_states(
    forms: Floats, form_ids: Indices, gaps: Floats, before: Indices, after: Indices
) -> Floats:
    """The state of each word's form plus those of its gaps, which have shape (gaps, 2, width)."""
    states = np.empty((len(form_ids), forms.shape[1]), dtype=np.float32)
    for word in range(len(states)):
        form, left, right = forms[form_ids[word]], gaps[before[word], 0], gaps[after[word], 1]
        for at in range(states.shape[1]):
            states[word, at] = form[at] + left[at] + right[at]
    return states


@compiled
def add_positions(states: Floats, positions: Floats, weight: Floats) -> None:
    """Add `positions @ weight`. The inner loop has a fixed length, so that it is unrolled."""
    for word in range(len(states)):
        for at in range(states.shape[1]):
            total = states[word, at]
            for feature in range(POSITION_FEATURES):
                total += positions[word, feature] * weight[feature, at]
            states[word, at] = total


@compiled
def normalize(states: Floats, scale: Floats, shift: Floats) -> None:
    moments = _moments(states)
    for word in range(len(states)):
        mean, gain = moments[word, 0], moments[word, 1]
        for at in range(states.shape[1]):
            states[word, at] = (states[word, at] - mean) * gain * scale[at] + shift[at]


@compiled
def quantize(states: Floats, scale: Floats, shift: Floats, table: Bytes) -> None:
    """Write the normalised states into the first rows of the table."""
    moments = _moments(states)
    for word in range(len(states)):
        mean, gain = moments[word, 0], moments[word, 1]
        for at in range(states.shape[1]):
            table[word, at] = _quantized((states[word, at] - mean) * gain * scale[at] + shift[at])


@compiled
def find_taps(rows: Indices, dilation: int, taps: Indices) -> None:
    """Fill `taps` with each word between its two neighbours. Beyond a record is `len(rows)`."""
    words = len(rows)
    for word in range(words):
        for tap in range(3):
            other = word + (tap - 1) * dilation
            taps[word, tap] = other if 0 <= other < words and rows[other] == rows[word] else words


@compiled
def quantized_means(
    states: Floats, scale: Floats, shift: Floats, groups: Indices, sums: Floats, means: Bytes
) -> None:
    """Fill `means` with each group's mean normalised state.

    Each word is in one group for each column of `groups`. `sums` starts as zeros, with a row for
    each group and one more column than the states, in which the words are counted.
    """
    width, moments = states.shape[1], _moments(states)
    for word in range(len(states)):
        mean, gain = moments[word, 0], moments[word, 1]
        for column in range(groups.shape[1]):
            group = groups[word, column]
            sums[group, width] += float32(1)
            for at in range(width):
                sums[group, at] += (states[word, at] - mean) * gain
    for group in range(len(sums)):
        share = float32(1) / max(sums[group, width], float32(1))
        for at in range(width):
            means[group, at] = _quantized(sums[group, at] * share * scale[at] + shift[at])


@compiled
def sigmoid_layer(states: Floats, weight: Floats, bias: Floats) -> Floats:
    """The sigmoid of `states @ weight.T + bias`, for a layer with few outputs."""
    gates = np.empty((len(states), len(weight)), dtype=np.float32)
    for word in range(len(states)):
        for output in range(len(weight)):
            logit = bias[output]
            for at in range(states.shape[1]):
                logit += states[word, at] * weight[output, at]
            gates[word, output] = float32(1) / (float32(1) + np.exp(min(-logit, _LARGEST_EXPONENT)))
    return gates


@compiled
def pool(
    table: Floats, ids: Indices, gates: Floats, salience: Floats, bounds: Indices, means: Floats
) -> None:
    """Turn the zeros in `means` (records, aspects, width) into means of `table[ids]`, by gate."""
    for record in range(len(means)):
        for aspect in range(gates.shape[1]):
            total = float32(0)
            for word in range(bounds[record], bounds[record + 1]):
                weight = gates[word, aspect] ** float32(GATE_POWER) * salience[word]
                weight += float32(LEAST_WEIGHT)
                total += weight
                row = ids[word]
                for at in range(table.shape[1]):
                    means[record, aspect, at] += weight * table[row, at]
            for at in range(table.shape[1]):
                means[record, aspect, at] /= max(total, float32(LEAST_WEIGHT))


@compiled
def _moments(states: Floats) -> Floats:
    """Each state's mean, and 1 over its standard deviation: (words, 2)."""
    words, width = states.shape
    moments = np.empty((words, 2), dtype=np.float32)
    for word in range(words):
        total, squares = float32(0), float32(0)
        for at in range(width):
            total += states[word, at]
            squares += states[word, at] * states[word, at]
        mean = total / float32(width)
        variance = max(squares / float32(width) - mean * mean, float32(0))
        moments[word, 0] = mean
        moments[word, 1] = float32(1) / np.sqrt(variance + float32(NORM_EPSILON))
    return moments


@compiled
def _quantized(value: float32) -> np.int32:
    return min(max(np.int32(value + float32(ZERO_POINT + 0.5)), np.int32(0)), np.int32(255))
