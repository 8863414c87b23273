"""The int8 matrix products, against whole numbers that cannot overflow."""

import os
import subprocess
import sys

import numpy as np
import pytest

from aspectlens.models.int8 import kernels, layers, x86

needs_own_loop = pytest.mark.skipif(not x86.suits(4, 64), reason="ONNX Runtime does the products")
SIZES = [(1, 3, 128, 128), (6, 2, 4, 64), (23, 1, 44, 192), (11, 3, 48, 64)]


def own_product(weights, scales, bias, table):
    radius = np.linalg.norm(table.astype(int) - kernels.ZERO_POINT, axis=1).max()
    return x86.Product(weights, scales, bias, radius)


def runtime_product(weights, scales, bias, table):
    return layers._RuntimeProduct(weights.reshape(-1, len(bias)), scales, bias)


def exact_sums(weights, table, sources):
    return np.einsum("rtw,two->ro", table[sources].astype(int) - kernels.ZERO_POINT, weights)


@pytest.mark.parametrize("make", [runtime_product, pytest.param(own_product, marks=needs_own_loop)])
@pytest.mark.parametrize("spread", [5, 30, 128])
@pytest.mark.parametrize(("rows", "taps", "width", "outputs"), SIZES)
def test_a_product_of_picked_rows_is_exact(make, spread, rows, taps, width, outputs):
    random = np.random.default_rng(0)
    table = (kernels.ZERO_POINT + random.integers(-spread, spread, (9, width))).astype(np.uint8)
    sources = random.integers(0, len(table), (rows, taps))
    weights = random.integers(-63, 64, (taps, width, outputs), dtype=np.int8)
    scales, bias = random.integers(-3, 4, (2, outputs)).astype(np.float32)

    result = make(weights, scales, bias, table)(table, sources)

    assert np.array_equal(result, exact_sums(weights, table, sources) * scales + bias)


@needs_own_loop
@pytest.mark.parametrize("quads", [1, 2, 4, 8, 16, 32])
def test_a_row_that_matches_the_weights_does_not_overflow(quads):
    weights, ones = np.full((1, 128, 64), 63, dtype=np.int8), np.ones(64, dtype=np.float32)
    sources = np.array([[0], [1]])
    for size in range(1, 128):
        halves = np.zeros((2, 32, 2, 2), dtype=int)
        halves[0, :quads, 0], halves[1, :quads, 1] = size, -size
        table = (kernels.ZERO_POINT + halves.reshape(2, -1)).astype(np.uint8)

        result = own_product(weights, ones, 0 * ones, table)(table, sources)

        assert np.array_equal(result, exact_sums(weights, table, sources))


@pytest.mark.skipif(not x86._HAS_VNNI, reason="this processor cannot run both loops")
def test_the_loop_for_avx2_passes_these_tests_too():
    """numba settles on a processor's features once, so the other loop needs a process."""
    command = [sys.executable, "-m", "pytest", "--noconftest", "-v", "-k", "not avx2", __file__]
    environment = os.environ | {"NUMBA_CPU_FEATURES": "+avx2,+fma"}

    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)

    assert run.returncode == 0, run.stdout
    assert "own_product] PASSED" in run.stdout


@pytest.mark.parametrize("shift", [0, 5, -40])
def test_quantized_states_stay_within_the_radius(shift):
    random = np.random.default_rng(0)
    states = np.vstack([random.normal(3, 9, (500, 64)), np.eye(64)]).astype(np.float32)
    norm = np.full(64, 12, dtype=np.float32), np.full(64, shift, dtype=np.float32)
    table = np.empty(states.shape, dtype=np.uint8)

    kernels.quantize(states, *norm, table)

    longest = np.linalg.norm(table.astype(int) - kernels.ZERO_POINT, axis=1).max()
    assert layers._radius(*norm) / 2 < longest <= layers._radius(*norm)
