"""The tagger's convolutions on a CPU: small batches side by side, in int8."""

import numpy as np

from aspectlens.corpus.words import Words
from aspectlens.discourse.lexicon import Candidates
from aspectlens.discourse.network import WIDTH, Network, describe_gaps, places_of
from aspectlens.models.batches import in_threads
from aspectlens.models.cpu_layers import Embedding, Norm, cache_sized, convolutions
from aspectlens.models.form_states import FormStates
from aspectlens.models.kernels import Floats, Indices
from aspectlens.models.pieces import PieceTable


class Int8Network:
    """Gives what `Network.candidate_states` does, within rounding."""

    def __init__(self, network: Network, table: PieceTable) -> None:
        self.forms = FormStates(table, [network.forms])
        self._embedding = Embedding(network.punctuation)
        self._blocks, self._norm = convolutions(network.blocks), Norm(network.norm)

    def candidate_states(self, words: Words, found: Candidates) -> Floats:
        picked = np.empty((len(found.first), 2 * WIDTH), dtype=np.float32)
        if not len(picked):
            return picked
        (forms,), gaps = self.forms.of(words.forms), describe_gaps(words)
        places, sides = places_of(words, found), np.column_stack([words.before, words.after])

        def run(rows: Indices) -> None:
            first, end = words.bounds[rows[0]], words.bounds[rows[-1] + 1]
            own = slice(*np.searchsorted(found.first, [first, end]))
            if own.start < own.stop:
                context = gaps.take(sides[first:end], axis=0).reshape(end - first, -1)
                states = self._embedding(forms, words.form_ids[first:end], context)
                for convolve in self._blocks:
                    convolve(states, words.rows[first:end])
                picked[own] = self._norm(states[places[own].ravel() - first]).reshape(-1, 2 * WIDTH)

        list(in_threads(run, cache_sized(np.diff(words.bounds))))
        return picked
