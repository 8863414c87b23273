"""The pico lens: speed and its limit, rounding, word F1, Cohen AUC and neighbour overlap.

python -m benchmarks.pico --data FOLDER [--only speed|limit|rounding|f1|cohen]
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto
from torch import nn

import aspectlens as al
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses import model_of
from aspectlens.lenses.trained import TrainedLens
from aspectlens.models.batches import in_threads
from aspectlens.models.features import Features
from aspectlens.models.inference import predict_records
from aspectlens.models.int8 import Graph, x86
from aspectlens.text.words import split_words
from benchmarks import common
from benchmarks.neighbors import ASPECTS, score_cohen


def score_highlights(data: Path, lens: str) -> None:
    test = common.load_rows(data, "ebm-nlp/test")
    tighter = common.load_rows(data, "ebm-nlp-mod/all")
    sets = {
        "ebm-nlp/dev": common.load_rows(data, "ebm-nlp/dev"),
        "ebm-nlp/test": test,
        "ebm-nlp-mod, dev rows": [row for row in tighter if row["ebm_nlp_split"] == "dev"],
    }
    scores = {}
    for name, rows in sets.items():
        spans = al.analyze([row["text"] for row in rows], lens).spans()
        scores[name] = common.word_f1(rows, common.spans_by_text(spans, len(rows)), ASPECTS)
    crowd = [row["spans_crowd"] for row in test]
    scores["the crowd on ebm-nlp/test"] = common.word_f1(test, crowd, ASPECTS)
    common.print_table("Word F1", scores)


def measure_speed(data: Path, lens: str, repeats: int) -> None:
    gigabytes = common.in_new_process(_peak_of_analysis, data, lens)  # before the peer is loaded
    corpus = _abstracts(data)
    joined = (corpus.table["title"] + " " + corpus.table["text"]).tolist()
    al.analyze(joined[:50], lens)
    common.peer_encode(joined[:50])
    ours, peer = "analyze and top_words", "sentence-transformers encode"
    seconds = common.median_seconds(
        {
            ours: lambda: al.analyze(corpus, lens).top_words(),
            peer: lambda: common.peer_encode(joined),
        },
        repeats,
    )
    table = common.speed_rows(seconds, len(corpus), peer)
    table[ours]["peak GB"] = gigabytes
    common.print_table(f"Speed on {len(corpus):,} records, median of {repeats}", table)


def measure_limit(data: Path, lens: str) -> None:
    """Compare the whole analysis with the least time that its matrix products need here."""
    corpus, network = _abstracts(data), _trained(lens).for_training(dropout=0)[0]
    unique = corpus.table[corpus.table["duplicate_of"] == ""]
    words = split_words(unique["title"].tolist(), unique["text"].tolist())
    gates, head = network.gates, network.vectors
    repeats = len(set(zip(words.rows.tolist(), words.terms[0].tolist(), strict=True)))
    multiplications = {
        "int8": len(words) * _matrix_weights(gates.local, gates.final)
        + repeats * _matrix_weights(gates.from_repeats),
        "float32": len(words) * _matrix_weights(gates.context, gates.gate)
        + len(words) * network.shape.aspects * (network.shape.width + network.shape.vector_width)
        + len(words.forms) * _matrix_weights(gates.forms, head.forms),
    }
    table = {}
    for kind, count in multiplications.items():
        rate = _matrix_rate(kind, network.shape.width)
        table[kind] = {"G operations": 2e-9 * count, "G/s": rate / 1e9, "seconds": 2 * count / rate}
    limit = sum(row["seconds"] for row in table.values())
    al.analyze(unique["text"].tolist()[:50], lens)
    own = common.median_seconds({"": lambda: al.analyze(corpus, lens).top_words()})[""]
    table["the limit"] = {"seconds": limit}
    table["analyze and top_words"] = {"seconds": own, "share of the limit's speed": limit / own}
    common.print_table(f"{len(words):,} words, {len(words.forms):,} spellings", table)


def measure_rounding(data: Path, lens: str) -> None:
    """What int8 changes, compared with PyTorch in single precision."""
    texts = common.load_texts(data, "ebm-nlp/dev")
    trained, words = _trained(lens), split_words([""] * len(texts), texts)
    plain = predict_records(trained.for_training(dropout=0)[0], Features(words, trained._table()))
    gates, vectors = trained._on_cpu.predict(words)
    exact_gates, exact_vectors = (tensor.numpy() for tensor in plain)
    errors, thresholds = np.abs(gates - exact_gates), np.array(trained._card.thresholds)
    cosines = (unit_rows(vectors) * unit_rows(exact_vectors)).sum(axis=-1)
    changes = {
        "gates, mean": errors.mean(),
        "gates, largest": errors.max(),
        "gates across their threshold": np.mean(
            (gates >= thresholds) != (exact_gates >= thresholds)
        ),
        "1 - cosine of vectors, largest": 1 - cosines.min(),
    }
    table = {name: {"thousandths": 1000 * float(change)} for name, change in changes.items()}
    common.print_table("Int8 against single precision on ebm-nlp/dev", table)


def _trained(lens: str) -> TrainedLens:
    loaded = model_of(lens)
    if not isinstance(loaded, TrainedLens):
        sys.exit(f"{lens} is not a gated CNN. Name pico, or a lens from `aspectlens train`.")
    return loaded


def _matrix_weights(*modules: nn.Module) -> int:
    layers = (layer for module in modules for layer in module.modules())
    return sum(layer.weight.numel() for layer in layers if isinstance(layer, nn.Linear))


def _matrix_rate(kind: str, width: int, rows: int = 512, products: int = 20) -> float:
    """Operations a second on all cores, at best, for a convolution's product within the cache."""
    graph, weights = Graph(), np.ones((3 * width, width), dtype=np.float32)
    values: NDArray[Any] = np.ones(
        (rows, 3 * width), dtype=np.uint8 if kind == "int8" else np.float32
    )
    operator = "MatMulInteger" if kind == "int8" else "MatMul"
    factors = graph.input("values", values.dtype), graph.constant(weights.astype(kind))
    # The runtime computes every node, wanted or not.
    last = [graph.node(operator, *factors) for _ in range(products)][-1]
    session = graph.start([graph.node("Cast", last, to=TensorProto.FLOAT)])
    runs: list[Callable[[object], object]] = [lambda _: session.run({"values": values})]
    if kind == "int8" and x86.suits(width, width):
        by_tap = weights.astype(np.int8).reshape(3, width, width)
        own = x86.Product(by_tap, weights[0], weights[0], radius=0)
        table, taps = values.reshape(-1, width), np.arange(3 * rows).reshape(rows, 3)
        runs.append(lambda _: [own(table, taps).size for _ in range(products)])
    calls = range(10 * torch.get_num_threads())
    works = [partial(_call_in_threads, run, calls) for run in runs] * 10
    least = min(common.timed(work)["seconds"] for work in works)
    return 2 * rows * weights.size * products * len(calls) / least


def _call_in_threads(run: Callable[[object], object], calls: range) -> None:
    list(in_threads(run, calls))


def _abstracts(data: Path) -> al.Corpus:
    return al.read(data / "cohen" / "ACEInhibitors.ris.gz")


def _peak_of_analysis(data: Path, lens: str) -> float:
    al.analyze(_abstracts(data), lens).top_words()
    return common.peak_gigabytes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lens", default="pico", help="another lens file to score")
    parser.add_argument("--repeats", type=int, default=3)
    parts: common.Parts = {
        "speed": measure_speed,
        "limit": measure_limit,
        "rounding": measure_rounding,
        "f1": score_highlights,
        "cohen": score_cohen,
    }
    common.run_parts(parser, parts)
