"""The states of spellings on a CPU, each worked out once for all the shards of a corpus."""

from collections.abc import Sequence

import numpy as np

from aspectlens.models.batches import in_threads
from aspectlens.models.cpu_layers import array, linear_node
from aspectlens.models.features import Forms
from aspectlens.models.gated_cnn import FormEncoder
from aspectlens.models.kernels import Floats
from aspectlens.models.onnx_graph import Graph
from aspectlens.models.pieces import PieceTable

_FORMS_PER_BATCH = 256
_MOST_KEPT = 50_000  # about a kilobyte each


class FormStates:
    """Safe to share between threads."""

    def __init__(self, table: PieceTable, encoders: Sequence[FormEncoder]) -> None:
        self._table = table
        self._spellings = [array(encoder.spelling.weight) for encoder in encoders]
        self._widths = [encoder.width for encoder in encoders]
        self._known: dict[str, Floats] = {}
        graph = Graph()
        pieces = graph.input("means"), graph.input("last")
        states = []
        for number, encoder in enumerate(encoders):
            _, widen, _, narrow = encoder.layers
            seen = graph.node("Concat", *pieces, graph.input(f"spelling{number}"), axis=1)
            hidden = graph.node("Gelu", linear_node(graph, widen, seen))
            states.append(linear_node(graph, narrow, hidden))
        self._session = graph.start([graph.node("Concat", *states, axis=1)])

    def of(self, forms: Sequence[str]) -> list[Floats]:
        """For each encoder, the states of one or more spellings, shape (forms, its width)."""
        if len(self._known) > _MOST_KEPT:
            self.forget()
        known = self._known
        new = [form for form in forms if form not in known]
        batches = [new[at : at + _FORMS_PER_BATCH] for at in range(0, len(new), _FORMS_PER_BATCH)]
        for batch, states in zip(batches, in_threads(self._encode, batches), strict=True):
            known.update(zip(batch, states, strict=True))
        joined = np.concatenate([known[form] for form in forms]).reshape(len(forms), -1)
        return [part.copy() for part in np.hsplit(joined, np.cumsum(self._widths)[:-1])]

    def forget(self) -> None:
        self._known = {}  # not cleared: another thread may be reading it

    def _encode(self, batch: list[str]) -> Floats:
        means, last, spellings = (tensor.numpy() for tensor in Forms.of(batch, self._table))
        inputs = {"means": means, "last": last}
        for number, rows in enumerate(self._spellings):
            inputs[f"spelling{number}"] = rows[spellings].sum(axis=1)
        return self._session.run(inputs)[0].copy()
