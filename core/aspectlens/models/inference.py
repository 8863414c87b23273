"""Run a gated CNN over whole records."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from aspectlens.corpus.words import Words
from aspectlens.models.features import Features
from aspectlens.models.gated_cnn import GatedCNN, pool, pooling_weights

# On a CPU a batch should stay in the cache; a GPU wants as much as it can get.
_WORDS_PER_CPU_BATCH = 4_000
_WORDS_PER_GPU_BATCH = 100_000

Floats = NDArray[np.float32]
Regate = Callable[[Words, NDArray[np.intp], Floats, Floats], Floats]  # see lenses/base.py


class GatedWords(NamedTuple):
    """The words of a run of records, after the gate network."""

    rows: NDArray[np.intp]
    lengths: list[int]
    form_ids: Tensor
    gates: Tensor
    weights: Tensor
    states: Tensor


@torch.no_grad()
def read_records(
    network: GatedCNN, features: Features, regate: Regate | None = None
) -> tuple[Tensor, Tensor]:
    """Gates (words, aspects) and vectors (records, aspects, d), on the CPU."""
    shape = network.shape
    gates = [torch.zeros(0, shape.aspects)]
    vectors = torch.zeros(len(features.lengths), shape.aspects, shape.vector_width)
    meanings = network.vectors.forms(features.forms.to(network.device))
    for words in gate_words(network, features, regate):
        gates.append(words.gates.cpu())
        vectors[words.rows] = network.vectors(
            pool(meanings[words.form_ids], words.weights, words.lengths),
            pool(words.states, words.weights, words.lengths),
        ).cpu()
    return torch.cat(gates), vectors


@torch.no_grad()
def gate_words(
    network: GatedCNN, features: Features, regate: Regate | None = None
) -> Iterator[GatedWords]:
    """Go through the records that have words, in order, a batch at a time."""
    device, lengths = network.device, features.lengths
    size = _WORDS_PER_CPU_BATCH if device.type == "cpu" else _WORDS_PER_GPU_BATCH
    form_states = network.gates.forms(features.forms.to(device))
    for rows in _batches(lengths, size):
        batch = features.batch(rows).to(device)
        logits, states = network.gates(form_states[batch.form_ids], batch)
        gates = logits.sigmoid()
        if regate is not None:
            spelt = features.forms.piece_means[batch.form_ids.cpu()]
            seen = torch.cat([states.cpu(), spelt], dim=1).numpy()
            revised = regate(features.words, features.word_indices(rows), gates.cpu().numpy(), seen)
            gates = torch.from_numpy(revised).to(device)
        weights = pooling_weights(gates, batch)
        yield GatedWords(rows, lengths[rows].tolist(), batch.form_ids, gates, weights, states)


def _batches(lengths: NDArray[np.int64], words: int) -> Iterator[NDArray[np.intp]]:
    rows = np.flatnonzero(lengths)
    if len(rows):
        batch_numbers = lengths[rows].cumsum() // words
        yield from np.split(rows, np.flatnonzero(np.diff(batch_numbers)) + 1)
