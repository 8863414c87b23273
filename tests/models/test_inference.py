"""The fast ways to run a gated CNN, against plain PyTorch in single precision."""

import copy
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

import aspectlens as al
from aspectlens.lenses import model_of
from aspectlens.models.batches import Batches
from aspectlens.models.device import best_device
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN, weights_of
from aspectlens.models.inference import predict_records
from aspectlens.models.int8 import forms, kernels
from aspectlens.models.int8.gated_cnn import Int8GatedCNN
from aspectlens.models.shape import Shape
from aspectlens.study import view_of
from aspectlens.text.words import split_words
from tests.paths import STORED_STUDIES

STORED = STORED_STUDIES / "format-1-pico"
ODD_TEXTS = ["", "Aspirin", "?!", "Two words", "服 \ud800 naïve 12%", "pain " * 2_100]


@pytest.fixture(scope="module")
def pico():
    return model_of("pico")


@pytest.fixture(scope="module")
def texts(demo_file):
    return [*ODD_TEXTS, *al.read(demo_file).table["text"][:24]]


def words_of(texts):
    return split_words([""] * len(texts), texts)


def network_of(lens):
    return lens.for_training(dropout=0)[0]


def in_torch(network, table, texts, **options):
    return predict_records(network, Features(words_of(texts), table), **options)


def assert_close(result, expected, largest):
    gates, vectors = map(torch.as_tensor, result)
    errors = (gates - expected[0]).abs()
    assert errors.max() < largest
    assert errors.mean() < largest / 30
    filled = expected[1].any(dim=-1)
    assert torch.equal(vectors.any(dim=-1), filled)
    assert torch.cosine_similarity(vectors, expected[1], dim=-1)[filled].min() > 0.999


def test_int8_predicts_as_single_precision_does(pico, texts):
    expected = in_torch(network_of(pico), pico._table(), texts)

    assert_close(pico._on_cpu.predict(words_of(texts)), expected, largest=0.04)


def test_int8_runs_a_network_of_any_shape(pico, texts):
    torch.manual_seed(0)
    shape = Shape(1, pico._table().width, 24, 10, local_dilations=(3, 5_000), final_dilations=())
    network = GatedCNN(shape).eval()
    network.gates.local[0].norm.weight.data[:2] = torch.tensor([0, -1])

    result = Int8GatedCNN(shape, weights_of(network), pico._table()).predict(words_of(texts))

    assert_close(result, in_torch(network, pico._table(), texts), largest=0.05)
    assert shape.weight_shapes() == {name: one.shape for name, one in weights_of(network).items()}


def test_a_stored_lens_predicts_as_it_did_when_its_study_was_made():
    stored = al.load(STORED)

    again = al.analyze(stored.corpus, next((STORED / "data").glob("lens-*")))

    was, now = view_of(stored).state.annotations, view_of(again).state.annotations
    assert np.abs(now.gates - was.gates).max() < 0.04
    assert (now.marked == was.marked).mean() > 0.995
    assert np.abs(now.vectors - was.vectors).max() < 0.02


def test_a_record_gets_the_same_result_to_the_bit_in_any_batch(pico, texts, monkeypatch):
    gates, vectors = pico._on_cpu.predict(words_of(texts))
    by_record = np.split(gates, words_of(texts).bounds[1:-1])
    monkeypatch.setattr(forms, "_MOST_CACHED_FORMS", 200)
    order = np.random.default_rng(0).permutation(len(texts))

    for threads, rows in enumerate(np.split(order, [1, 2, 5, 15]), start=1):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        own_gates, own_vectors = pico._on_cpu.predict(words_of([texts[row] for row in rows]))

        assert np.array_equal(own_gates, np.concatenate([by_record[row] for row in rows]))
        assert np.array_equal(own_vectors, vectors[rows])


def test_the_run_that_compiles_the_loops_gets_the_same_bits_as_later_runs(texts, tmp_path):
    program = (
        "import hashlib, sys\n"
        "from aspectlens.lenses import model_of\n"
        "from aspectlens.text.words import split_words\n"
        "words = split_words([''], sys.argv[1:])\n"
        "for result in model_of('pico')._on_cpu.predict(words):\n"
        "    print(hashlib.sha256(result).hexdigest())\n"
    )
    command = [sys.executable, "-c", program, texts[-1]]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    first = subprocess.check_output(command, env=environment, timeout=600)
    assert any(tmp_path.rglob("*.nbc"))
    second = subprocess.check_output(command, env=environment, timeout=600)

    assert len(first.split()) == 2
    assert first == second


def test_revised_gates_are_asked_for_in_order_and_make_the_vectors(pico, texts):
    asked, states = [], []

    def invert(words, positions, gates, seen):
        asked.extend(positions)
        states.append(seen)
        return 1 - gates

    result = pico._on_cpu.predict(words_of(texts), invert)
    assert asked == list(range(len(words_of(texts))))

    assert_close(
        result,
        in_torch(network_of(pico), pico._table(), texts, gate_hook=invert),
        0.04,
    )
    in_int8, plain = np.split(np.concatenate(states), 2)
    assert np.abs(in_int8 - plain).mean() < 0.02


def test_the_polynomial_is_close_to_gelu_everywhere():
    values = torch.cat([torch.linspace(-6, 6, 999), torch.tensor([-1e4, 50])])
    sums = np.zeros(values.shape, dtype=np.float32)

    kernels.add_gelu(sums, values.numpy())

    assert sums == pytest.approx(torch.nn.functional.gelu(values).numpy(), abs=2e-4, rel=1e-4)


def test_a_loop_is_compiled_even_where_it_cannot_be_cached():
    without_a_file = eval("lambda number: number + 1")

    assert kernels.compiled(without_a_file)(1) == 2


def test_a_lens_that_has_predicted_can_be_copied(pico, texts):
    first = pico.predict([""], texts[-1:])

    assert np.array_equal(copy.deepcopy(pico).predict([""], texts[-1:]).gates, first.gates)


def test_half_precision_predicts_as_single_precision_does(pico, texts):
    network, table, some = network_of(pico), pico._table(), texts[:4] + texts[-1:]

    halved = in_torch(network, table, some, half=True)

    expected = in_torch(network, table, some)
    assert_close(halved, expected, largest=0.005)
    assert not torch.equal(halved[0], expected[0])


@pytest.mark.skipif(best_device() == "cpu", reason="no GPU")
def test_a_gpu_predicts_as_the_cpu_does(pico, texts):
    on_cpu = in_torch(network_of(pico), pico._table(), texts)

    on_gpu = in_torch(network_of(pico).to(best_device()), pico._table(), texts, half=True)

    assert_close(on_gpu, on_cpu, largest=0.01)


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("MPS backend out of memory")],
)
def test_batches_shrink_until_they_fit_the_memory(pico, texts, error):
    network, some, sizes = network_of(pico), texts[-12:], []
    expected = in_torch(network, pico._table(), some)

    def run_out(layer, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > 400:
            raise error

    for layer in (network.gates, network.gates.forms, network.vectors.forms):
        layer.register_forward_pre_hook(run_out)

    assert_close(in_torch(network, pico._table(), some), expected, largest=1e-4)
    assert max(sizes) > 800


def test_a_text_too_large_for_the_gpu_is_explained_and_other_errors_pass():
    def fail(message):
        raise RuntimeError(message)

    with pytest.raises(al.InputError, match="--device cpu"):
        list(Batches(10).run([3, 3, 3], lambda part: fail("CUDA out of memory.")))
    with pytest.raises(RuntimeError, match="shapes"):
        list(Batches(10).run([3, 3, 3], lambda part: fail("The shapes differ.")))
