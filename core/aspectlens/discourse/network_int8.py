"""The tagger's convolutions on a CPU: small batches side by side, in int8."""

import numpy as np
from numpy.typing import NDArray

from aspectlens.corpus.words import Words
from aspectlens.discourse.lexicon import Candidates
from aspectlens.discourse.network import DILATIONS, WIDTH, Network, describe_gaps, places_of
from aspectlens.models.batches import in_threads
from aspectlens.models.cnn_graph import CnnGraph, Floats, cache_sized, neighbors
from aspectlens.models.form_states import FormStates
from aspectlens.models.pieces import PieceTable


class Int8Network:
    """Gives what `Network.candidate_states` does, within rounding."""

    def __init__(self, network: Network, table: PieceTable) -> None:
        self.forms = FormStates(table, [network.forms])
        graph = CnnGraph()
        words = graph.node("Gather", graph.input("forms"), graph.input("form_ids", np.int64))
        states = graph.node("Add", words, graph.linear(network.punctuation, graph.input("gaps")))
        states = graph.convolve(network.blocks, states)
        picked = graph.node("Gather", states, graph.input("places", np.int64))
        self._session = graph.start([graph.node("Flatten", graph.normalize(network.norm, picked))])

    def candidate_states(self, words: Words, found: Candidates) -> Floats:
        states = np.empty((len(found.first), 2 * WIDTH), dtype=np.float32)
        if not len(states):
            return states
        (forms,), gaps = self.forms.of(words.forms), describe_gaps(words)
        places, sides = places_of(words, found), np.column_stack([words.before, words.after])

        def run(rows: NDArray[np.intp]) -> None:
            first, end = words.bounds[rows[0]], words.bounds[rows[-1] + 1]
            own = slice(*np.searchsorted(found.first, [first, end]))
            if own.start < own.stop:
                inputs = {
                    "forms": forms,
                    "form_ids": words.form_ids[first:end],
                    "gaps": gaps.take(sides[first:end], axis=0).reshape(end - first, -1),
                    "places": places[own] - first,
                    **neighbors(words.rows[first:end], DILATIONS),
                }
                states[own] = self._session.run(inputs)[0]

        list(in_threads(run, cache_sized(np.diff(words.bounds))))
        return states
