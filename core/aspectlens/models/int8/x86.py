"""An int8 matrix product for AVX2 or AVX-512 VNNI, whose inputs are picked from a table.

ONNX Runtime needs each word's three taps copied side by side, and then copies them again. This
reads them where they lie, and keeps a tile of rows by outputs in the registers.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Indices
from aspectlens.models.int8.kernels import ZERO_POINT, Bytes, compiled

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_HAS_VNNI = "+avx512vnni" in _FEATURES

_QUAD = 4  # A lane of 32 bits holds four bytes, and one instruction multiplies them all.
# A tile's sums take 24 of the 32 registers of AVX-512, or 10 of the 16 of AVX2.
_LANES, _ROWS, _VECTORS = (16, 6, 4) if _HAS_VNNI else (8, 5, 2)
_PANEL = _VECTORS * _LANES
_CELLS = list(itertools.product(range(_ROWS), range(_VECTORS)))
_INTEGERS, _SHORTS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.IntType(16), 16)

Cell = tuple[int, int]  # a row of the tile, and a vector of its outputs


def suits(width: int, outputs: int) -> bool:
    """Whether this processor and these sizes can use it.

    ONNX Runtime has wider loops than AVX2's for AVX-VNNI and for AVX-512 without VNNI. Its loop
    for AMX is slower than this one, because of the copies.
    """
    only_avx2 = "+avx2" in _FEATURES and {"+avxvnni", "+avx512bw"}.isdisjoint(_FEATURES)
    return (_HAS_VNNI or only_avx2) and width % _QUAD == 0 and outputs % _PANEL == 0


class Product:
    """A linear layer with int8 weights (taps, width, outputs), and each output's scale and bias.

    No row of a table may be further than `radius` from the zero point.
    """

    def __init__(
        self, weights: NDArray[np.int8], scales: Floats, bias: Floats, radius: float
    ) -> None:
        quads = weights.reshape(-1, _QUAD, len(bias) // _PANEL, _PANEL).transpose(2, 0, 3, 1)
        # A vector that straddles two cache lines takes twice as long to load.
        room = np.empty(weights.size + 64, dtype=np.int8)
        self._panels = room[-room.ctypes.data % 64 :][: weights.size].reshape(quads.shape)
        self._panels[:] = quads
        self._scales, self._bias = scales.astype(np.float32), bias.astype(np.float32)
        # Each sum starts at the value that takes the zero point out of it.
        if _HAS_VNNI:
            self._run = 0
            self._starts = (-ZERO_POINT * weights.sum(axis=(0, 1))).astype(np.int32)
        else:
            self._run = _longest_run(weights, radius)
            starts = -ZERO_POINT * _by_short_sum(weights, self._run).sum(axis=-1)
            self._starts = starts.astype(np.int16).ravel().view(np.int32)

    def __call__(self, table: Bytes, sources: Indices) -> Floats:
        """A row of outputs for each row of `sources`, whose input is those rows of the table."""
        outputs = np.empty((len(sources), len(self._bias)), dtype=np.float32)
        layer = self._panels, self._starts, self._scales, self._bias
        _multiply(self._run, table, sources, *layer, outputs)
        return outputs


def _longest_run(weights: NDArray[np.int8], radius: float) -> int:
    """How many quads AVX2 may add up in 16 bits. Widening each would take half of the time.

    A sum may wrap around on the way, but by the Cauchy-Schwarz inequality it ends within range.
    """
    quads, run = weights.shape[1] // _QUAD, 1
    while quads % (2 * run) == 0:
        if radius * np.linalg.norm(_by_short_sum(weights, 2 * run), axis=-1).max() >= 2**15:
            break
        run *= 2
    return run


def _by_short_sum(weights: NDArray[np.int8], run: int) -> NDArray[np.int8]:
    """Shape (runs, outputs, 2, weights): each half of a lane takes two bytes of every quad."""
    halves = weights.reshape(-1, run, 2, 2, weights.shape[-1]).transpose(0, 4, 2, 1, 3)
    return halves.reshape(*halves.shape[:3], -1)


class _Tile:
    """Writes the LLVM code for one tile. Its arguments are those that `_multiply` gives `_tile`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder = builder
        self.panel, first, self.run, *values = cgutils.unpack_tuple(builder, arguments[0])
        self.table, self.sources, self.panels, self.starts, self.scales, self.bias, self.outputs = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[0][3:], values, strict=True)
        )
        self.index = first.type
        count, self.taps = cgutils.unpack_tuple(builder, self.sources.shape)
        self.width = builder.extract_value(self.table.shape, 1)
        self.output_width = builder.extract_value(self.outputs.shape, 1)
        self.quads = builder.udiv(self.width, self.index(_QUAD))
        # A tile that would run past the end repeats its first row.
        rows = (builder.add(first, self.index(row)) for row in range(_ROWS))
        self.rows = [builder.select(builder.icmp_signed("<", r, count), r, first) for r in rows]

    def sum_with_vnni(self) -> dict[Cell, Any]:
        builder, sums = self.builder, self._started_sums(_INTEGERS)
        with cgutils.for_range(builder, self.taps) as tap:
            picked = self._picked_rows(tap.index)
            with cgutils.for_range(builder, self.quads) as quad:
                for cell, *factors in self._factors(picked, tap.index, quad.index):
                    total = builder.load(sums[cell])
                    added = self._call("avx512.vpdpbusd.512", _INTEGERS, total, *factors)
                    builder.store(added, sums[cell])
        return sums

    def sum_with_avx2(self) -> dict[Cell, Any]:
        builder, octets = self.builder, ir.VectorType(ir.IntType(8), _LANES * _QUAD)
        sums = {cell: cgutils.alloca_once_value(builder, _INTEGERS(None)) for cell in _CELLS}
        runs = builder.udiv(self.quads, self.run)
        with cgutils.for_range(builder, self.taps) as tap:
            picked = self._picked_rows(tap.index)
            with cgutils.for_range(builder, runs) as run:
                done = builder.add(builder.mul(tap.index, runs), run.index)
                shorts = self._started_sums(_SHORTS, (done, self.output_width))
                with cgutils.for_range(builder, self.run) as step:
                    quad = builder.add(builder.mul(run.index, self.run), step.index)
                    for cell, *factors in self._factors(picked, tap.index, quad):
                        as_bytes = (builder.bitcast(factor, octets) for factor in factors)
                        self._add(shorts[cell], self._call("avx2.pmadd.ub.sw", _SHORTS, *as_bytes))
                for cell in _CELLS:
                    halves = builder.load(shorts[cell]), _SHORTS([1] * _SHORTS.count)
                    self._add(sums[cell], self._call("avx2.pmadd.wd", _INTEGERS, *halves))
        return sums

    def store(self, sums: dict[Cell, Any]) -> None:
        builder, floats = self.builder, ir.VectorType(ir.FloatType(), _LANES)
        for (row, vector), total in sums.items():
            columns = self._columns(vector)
            scale, shift = (self._load(one, floats, *columns) for one in (self.scales, self.bias))
            value = builder.fmul(builder.sitofp(builder.load(total), floats), scale)
            target = self._at(self.outputs, floats, (self.rows[row], self.output_width), *columns)
            builder.store(builder.fadd(value, shift), target, align=1)

    def _started_sums(self, kind: Any, *terms: tuple[Any, Any]) -> dict[Cell, Any]:
        starts = [self._load(self.starts, kind, *terms, *self._columns(v)) for v in range(_VECTORS)]
        return {cell: cgutils.alloca_once_value(self.builder, starts[cell[1]]) for cell in _CELLS}

    def _picked_rows(self, tap: Any) -> list[Any]:
        return [self._load(self.sources, self.index, (r, self.taps), (tap, 1)) for r in self.rows]

    def _factors(self, picked: list[Any], tap: Any, quad: Any) -> Iterator[tuple[Cell, Any, Any]]:
        """For each cell: its row's quad in every lane, and the weights of its outputs."""
        builder, lane = self.builder, _INTEGERS.element
        done = builder.mul(builder.add(builder.mul(self.panel, self.taps), tap), self.quads)
        place = builder.add(done, quad), _PANEL * _QUAD
        weights = [
            self._load(self.panels, _INTEGERS, place, (v, _LANES * _QUAD)) for v in range(_VECTORS)
        ]
        for row, vector in _CELLS:
            four = self._load(self.table, lane, (picked[row], self.width), (quad, _QUAD))
            one = builder.insert_element(_INTEGERS(None), four, lane(0))
            yield (row, vector), builder.shuffle_vector(one, one, _INTEGERS(None)), weights[vector]

    def _columns(self, vector: int) -> list[tuple[Any, Any]]:
        return [(self.panel, _PANEL), (vector, _LANES)]

    def _at(self, array: Any, kind: Any, *terms: tuple[Any, Any]) -> Any:
        """A pointer to the array's item whose flat index is the sum of these products."""
        builder, pointer = self.builder, array.data
        for factors in terms:
            index = builder.mul(*(self.index(f) if isinstance(f, int) else f for f in factors))
            pointer = builder.gep(pointer, [index])
        return builder.bitcast(pointer, kind.as_pointer())

    def _load(self, array: Any, kind: Any, *terms: tuple[Any, Any]) -> Any:
        return self.builder.load(self._at(array, kind, *terms), align=1)

    def _add(self, total: Any, value: Any) -> None:
        self.builder.store(self.builder.add(self.builder.load(total), value), total)

    def _call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.x86.{name}")
        return self.builder.call(function, values)


@intrinsic
def _tile(typing: Any, *arguments: Any) -> Any:
    def emit(*parts: Any) -> None:
        tile = _Tile(*parts)
        tile.store(tile.sum_with_vnni() if _HAS_VNNI else tile.sum_with_avx2())

    return types.void(types.StarArgTuple(arguments)), emit


@compiled
def _multiply(
    run: int,
    table: Bytes,
    sources: Indices,
    panels: NDArray[np.int8],
    starts: NDArray[np.int32],
    scales: Floats,
    bias: Floats,
    outputs: Floats,
) -> None:
    for panel in range(len(panels)):
        for first in range(0, len(sources), _ROWS):
            _tile(panel, first, run, table, sources, panels, starts, scales, bias, outputs)
