"""Run a gated CNN over whole records on a CPU: small batches side by side, in int8."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlens.corpus.words import Words
from aspectlens.models.batches import in_threads
from aspectlens.models.cnn_graph import CnnGraph, Floats, array, cache_sized, neighbors
from aspectlens.models.features import Batch, Features
from aspectlens.models.form_states import FormStates
from aspectlens.models.gated_cnn import GATE_POWER, LEAST_WEIGHT, GatedCNN, GateNetwork, VectorHead
from aspectlens.models.onnx_graph import Session
from aspectlens.models.pieces import PieceTable
from aspectlens.models.regate import Regate

# Words are pooled in runs of one length, counted from their record's start. One product over a
# whole batch would add them in an order that depends on where in the batch the record lies.
_RUN = 16


class _Gated(NamedTuple):
    """The words of a batch of records, after the gate network."""

    rows: NDArray[np.intp]
    batch: Batch
    gates: Floats
    states: Floats


class Int8Reader:
    """Reads as `read_records` does, within rounding. Safe to share between threads."""

    def __init__(self, network: GatedCNN, table: PieceTable) -> None:
        self._shape, self._table = network.shape, table
        self.forms = FormStates(table, [network.gates.forms, network.vectors.forms])
        self._gates, self._vectors = _start_gates(network.gates), _start_vectors(network.vectors)

    def read(self, words: Words, regate: Regate | None = None) -> tuple[Floats, Floats]:
        """Gates (words, aspects) and vectors (records, aspects, d)."""
        shape, records = self._shape, len(words.bounds) - 1
        gates = np.zeros((len(words), shape.aspects), dtype=np.float32)
        vectors = np.zeros((records, shape.aspects, shape.vector_width), dtype=np.float32)
        if not len(words):
            return gates, vectors
        with ThreadPoolExecutor(1) as aside:
            described = aside.submit(Features, words, self._table)
            forms, meanings = self.forms.of(words.forms)
        features = described.result()

        def gate(rows: NDArray[np.intp]) -> _Gated:
            batch = features.batch(rows)
            return _Gated(rows, batch, *self._gate(batch, forms))

        def keep(gated: _Gated) -> None:
            gates[words.bounds[gated.rows[0]] : words.bounds[gated.rows[-1] + 1]] = gated.gates
            vectors[gated.rows] = self._pool(gated, features.lengths[gated.rows], meanings)

        batches = cache_sized(features.lengths)
        if regate is None:
            list(in_threads(lambda rows: keep(gate(rows)), batches))
            return gates, vectors
        spelt = self._table.embed(words.forms)[0].numpy()
        for gated in in_threads(gate, batches):  # `regate` is called in order, on this thread
            seen = np.hstack([gated.states, spelt[gated.batch.form_ids.numpy()]])
            revised = regate(words, features.word_indices(gated.rows), gated.gates, seen)
            keep(gated._replace(gates=revised))
        return gates, vectors

    def _gate(self, batch: Batch, forms: Floats) -> list[Floats]:
        form_ids, context, _, records, repeats = (tensor.numpy() for tensor in batch)
        inputs = {"forms": forms, "form_ids": form_ids, "context": context}
        inputs |= neighbors(records, [*self._shape.local_dilations, *self._shape.final_dilations])
        for name, groups in (("repeats", repeats), ("records", records)):
            inputs[name] = groups[:, None]
            inputs[f"sizes of {name}"] = np.bincount(groups).astype(np.float32)[:, None]
        return self._gates.run(inputs)

    def _pool(self, gated: _Gated, lengths: NDArray[np.int64], meanings: Floats) -> Floats:
        ends, records = lengths.cumsum(), gated.batch.rows.numpy()
        firsts = np.flatnonzero((np.arange(len(records)) - (ends - lengths)[records]) % _RUN == 0)
        runs, owners = firsts[:, None] + np.arange(_RUN), records[firsts, None]
        inputs = {
            "gates": gated.gates,
            "salience": gated.batch.salience.numpy()[:, None],
            "states": gated.states,
            "meanings": meanings,
            "form_ids": gated.batch.form_ids.numpy(),
            "records": records[:, None],
            "count": np.array([len(lengths)]),
            "runs": np.minimum(runs, ends[owners] - 1),
            "counted": (runs < ends[owners]).astype(np.float32)[..., None],
            "owners": owners,
        }
        return self._vectors.run(inputs)[0]


def _start_gates(network: GateNetwork) -> Session:
    """`GateNetwork.forward`, with the sigmoid."""
    graph, width = CnnGraph(), network.gate.in_features
    words = graph.node("Gather", graph.input("forms"), graph.input("form_ids", np.int64))
    states = graph.node("Add", words, graph.linear(network.context, graph.input("context")))
    states = graph.convolve(network.local, states)
    recalled = graph.normalize(network.recall_norm, states)
    for name, layer in (("repeats", network.from_repeats), ("records", network.from_record)):
        groups, sizes = graph.input(name, np.int64), graph.input(f"sizes of {name}")
        sums = _group_sums(graph, recalled, (width,), groups, graph.node("Shape", sizes, end=1))
        heard = graph.linear(layer, graph.node("Div", sums, sizes))
        states = graph.node("Add", states, graph.node("GatherND", heard, groups))
    states = graph.normalize(network.norm, graph.convolve(network.final, states))
    return graph.start([graph.node("Sigmoid", graph.linear(network.gate, states)), states])


def _start_vectors(head: VectorHead) -> Session:
    """`pooling_weights`, `pool` and `VectorHead.forward`."""
    graph, aspects = CnnGraph(), len(head.offsets)
    node = graph.node
    form_ids, records, count, runs, owners = (
        graph.input(name, np.int64) for name in ("form_ids", "records", "count", "runs", "owners")
    )
    power, least = (graph.constant(np.float32(value)) for value in (GATE_POWER, LEAST_WEIGHT))
    powers = node("Pow", graph.input("gates"), power)
    weights = node("Add", node("Mul", powers, graph.input("salience")), least)
    totals = _group_sums(graph, weights, (aspects,), records, count)
    shares = node("Div", node("Gather", weights, runs), node("Gather", totals, owners))
    shares = node("Transpose", node("Mul", shares, graph.input("counted")), perm=[0, 2, 1])

    def pooled(values: str, chosen: str, width: int) -> str:
        sums = node("MatMul", shares, node("Gather", values, chosen))
        return _group_sums(graph, sums, (aspects, width), owners, count)

    projection = array(head.from_state.weight).T
    meanings = pooled(graph.input("meanings"), node("Gather", form_ids, runs), projection.shape[1])
    states = pooled(graph.input("states"), runs, len(projection))
    vectors = node("Add", meanings, node("MatMul", states, graph.constant(projection)))
    return graph.start([node("Add", vectors, graph.constant(array(head.offsets)))])


def _group_sums(
    graph: CnnGraph, values: str, each: tuple[int, ...], groups: str, count: str
) -> str:
    """Add up values of shape (n, *each) in order. `groups` has shape (n, 1); `count` is (1,)."""
    shape = graph.node("Concat", count, graph.constant(np.array(each, dtype=np.int64)), axis=0)
    zeros = graph.node("ConstantOfShape", shape)
    return graph.node("ScatterND", zeros, groups, values, reduction="add")
