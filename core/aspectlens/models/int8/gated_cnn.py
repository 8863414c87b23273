"""Run a gated CNN over whole records on a CPU, in int8, with a small batch on each thread."""

from typing import NamedTuple

import numpy as np

from aspectlens._util.arrays import Floats, Indices
from aspectlens.models import GateHook
from aspectlens.models.batches import in_threads
from aspectlens.models.int8 import kernels
from aspectlens.models.int8.forms import FormStates
from aspectlens.models.int8.layers import (
    GapStates,
    Linear,
    Recall,
    cache_sized_batches,
    convolutions,
)
from aspectlens.models.pieces import PieceTable
from aspectlens.models.shape import Shape, Weights, within
from aspectlens.models.word_features import POSITION_FEATURES, WordFeatures
from aspectlens.text.words import Words


class _Gated(NamedTuple):
    """The words of a run of records, after the gate network."""

    records: slice
    words: slice
    gates: Floats
    states: Floats


class Int8GatedCNN:
    """Gives what `predict_records` does, within rounding. Safe to share between threads."""

    def __init__(self, shape: Shape, weights: Weights, table: PieceTable) -> None:
        self._shape, self._table = shape, table
        encoders = within(weights, "gates.forms"), within(weights, "vectors.forms")
        self.forms = FormStates(table, encoders)
        self._gates = _Gates(shape, within(weights, "gates"))
        self._from_state = Linear(within(weights, "vectors.from_state"))
        self._offsets = weights["vectors.offsets"]

    def predict(self, words: Words, gate_hook: GateHook | None = None) -> tuple[Floats, Floats]:
        """Gates (words, aspects) and vectors (records, aspects, d)."""
        shape, records = self._shape, len(words.bounds) - 1
        gates = np.zeros((len(words), shape.aspects), dtype=np.float32)
        vectors = np.zeros((records, shape.aspects, shape.vector_width), dtype=np.float32)
        if not len(words):
            return gates, vectors
        pooled_states = np.zeros((records, shape.aspects, shape.width), dtype=np.float32)
        features, (forms, embeddings) = WordFeatures(words), self.forms.of(words.forms)
        gaps = self._gates.gap_states(features.gaps)

        def gate(rows: Indices) -> _Gated:
            return self._gates(features, forms, gaps, slice(rows[0], rows[-1] + 1))

        def keep(gated: _Gated) -> None:
            run, own = gated.records, gated.words
            gates[own] = gated.gates
            bounds = words.bounds[run.start : run.stop + 1] - own.start
            by_gate = gates[own], features.salience[own], bounds
            kernels.pool(embeddings, words.form_ids[own], *by_gate, vectors[run])
            kernels.pool(gated.states, np.arange(bounds[-1]), *by_gate, pooled_states[run])

        batches = cache_sized_batches(features.lengths)
        if gate_hook is None:
            list(in_threads(lambda rows: keep(gate(rows)), batches))
        else:
            piece_means = self._table.embed(words.forms)[0]
            for gated in in_threads(gate, batches):  # The hook is called in order, on this thread.
                inputs = np.hstack([gated.states, piece_means[words.form_ids[gated.words]]])
                positions = np.arange(gated.words.start, gated.words.stop)
                keep(gated._replace(gates=gate_hook(words, positions, gated.gates, inputs)))
        vectors += self._from_state(pooled_states).reshape(vectors.shape) + self._offsets
        vectors[features.lengths == 0] = 0
        return gates, vectors


class _Gates:
    """A `GateNetwork` followed by the sigmoid."""

    def __init__(self, shape: Shape, weights: Weights) -> None:
        of_gaps, of_positions = np.hsplit(weights["context.weight"], [-POSITION_FEATURES])
        self.gap_states = GapStates(of_gaps, weights["context.bias"])
        self._of_positions = of_positions.T.copy()
        self._local = convolutions(within(weights, "local"), shape.local_dilations)
        self._recall = Recall(
            *(within(weights, name) for name in ("recall_norm", "from_repeats", "from_record"))
        )
        self._final = convolutions(within(weights, "final"), shape.final_dilations)
        self._norm = weights["norm.weight"], weights["norm.bias"]
        self._gate = weights["gate.weight"], weights["gate.bias"]

    def __call__(
        self, features: WordFeatures, forms: Floats, gaps: Floats, records: slice
    ) -> _Gated:
        """The first and the last of the records must have words."""
        words, first = features.words, records.start
        own = slice(words.bounds[first], words.bounds[records.stop])
        rows = words.rows[own] - first
        states = kernels.first_states(
            forms, words.form_ids[own], gaps, words.before[own], words.after[own]
        )
        kernels.add_positions(states, features.positions[own], self._of_positions)
        for convolve in self._local:
            convolve(states, rows)
        self._recall(states, rows, features.repeats[own] - features.repeat_bounds[first])
        for convolve in self._final:
            convolve(states, rows)
        kernels.normalize(states, *self._norm)
        return _Gated(records, own, kernels.sigmoid_layer(states, *self._gate), states)
