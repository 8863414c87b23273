"""The states of word forms on a CPU. Each distinct form is encoded once."""

import threading
from collections.abc import Sequence
from itertools import count

import numpy as np

from aspectlens._util.arrays import Floats, GrowableArray
from aspectlens.models.batches import in_threads
from aspectlens.models.int8 import Graph
from aspectlens.models.int8.layers import linear_node
from aspectlens.models.pieces import PieceTable
from aspectlens.models.shape import Weights, within
from aspectlens.models.word_features import spelling_buckets

_FORMS_PER_BATCH = 256
_MOST_CACHED_FORMS = 50_000  # each takes about a kilobyte


class FormStates:
    """`FormEncoder`s with a cache of the forms seen so far. Safe to share between threads."""

    def __init__(self, table: PieceTable, encoders: Sequence[Weights]) -> None:
        self._table = table
        self._spellings = [encoder["spelling.weight"] for encoder in encoders]
        self._widths = [len(encoder["layers.3.bias"]) for encoder in encoders]
        self._lock = threading.RLock()
        self.forget()
        graph = Graph()
        pieces = graph.input("means"), graph.input("last")
        states = []
        for number, encoder in enumerate(encoders):
            widen, narrow = within(encoder, "layers.1"), within(encoder, "layers.3")
            joined = graph.node("Concat", *pieces, graph.input(f"spelling{number}"), axis=1)
            hidden = graph.node("Gelu", linear_node(graph, widen, joined))
            states.append(linear_node(graph, narrow, hidden))
        self._session = graph.start(states)

    def of(self, forms: Sequence[str]) -> list[Floats]:
        """For each encoder, the states of one or more forms, shape (forms, its width)."""
        with self._lock:
            if len(self._row_of) > _MOST_CACHED_FORMS:
                self.forget()
            new = [form for form in forms if form not in self._row_of]
            starts = range(0, len(new), _FORMS_PER_BATCH)
            batches = [new[start : start + _FORMS_PER_BATCH] for start in starts]
            for batch, parts in zip(batches, in_threads(self._encode, batches), strict=True):
                first = len(self._states[0].filled)
                for states, part in zip(self._states, parts, strict=True):
                    states.extend(part)
                self._row_of.update(zip(batch, count(first)))
            rows = np.fromiter(map(self._row_of.__getitem__, forms), np.intp, len(forms))
            return [states.filled.take(rows, axis=0) for states in self._states]

    def forget(self) -> None:
        with self._lock:
            self._row_of: dict[str, int] = {}
            self._states = [
                GrowableArray(np.empty((0, width), np.float32), _MOST_CACHED_FORMS)
                for width in self._widths
            ]

    def _encode(self, batch: list[str]) -> list[Floats]:
        (means, last), spellings = self._table.embed(batch), spelling_buckets(batch)
        inputs = {"means": means, "last": last}
        for number, rows in enumerate(self._spellings):
            inputs[f"spelling{number}"] = rows.take(spellings.T, axis=0).sum(axis=0)
        return self._session.run(inputs)
