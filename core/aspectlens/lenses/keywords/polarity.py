"""Score the polarity of clauses with two small networks. `weights.md` is their model card.

Static embeddings do not show polarity, because MiniLM places "good" next to "bad". A quick network
learns it from them, and where that is unsure, a larger one reads the transformer's states.
From edition 4 on, `reader` scores the texts instead.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.embeddings import (
    Clauses,
    PolarityScores,
    Records,
    WordVectors,
    gelu,
    max_by,
    mean_by,
    sigmoid,
    sum_by,
    words_at,
)
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM

POLARITY_WEIGHTS = Path(__file__).with_name("polarity.safetensors")
QUICK_POLARITY_WEIGHTS = Path(__file__).with_name("quick-polarity.safetensors")
POLARITY_DEPTH = 3  # of MiniLM's six layers: the others add time, but hardly any accuracy
_BATCH_IN_CONTEXT = 300
_SURE_VALENCE = 0.75  # in log-odds, as is the next
_SURELY_NEUTRAL = -0.5


def two_stage_polarity(records: Records, clauses: Clauses) -> PolarityScores:
    """The quick network's scores, replaced by the larger network's where they are unsure."""
    scores = quick_polarity(clauses)
    is_unsure = (abs(scores.valence) < _SURE_VALENCE) & (scores.opinionated > _SURELY_NEUTRAL)
    unsure = np.flatnonzero(is_unsure)
    by_length = unsure[np.argsort((clauses.ends - clauses.starts)[unsure], kind="stable")]
    firsts = range(0, len(unsure), _BATCH_IN_CONTEXT)
    batches = [np.sort(by_length[first : first + _BATCH_IN_CONTEXT]) for first in firsts]
    # Two batches run at once, so that the transformer is busy while Python prepares the other.
    with ThreadPoolExecutor(2) as pool:
        rescored = pool.map(partial(polarity_in_context, records, clauses), batches)
        for chosen, (better, words) in zip(batches, rescored, strict=True):
            scores.valence[chosen] = better.valence
            scores.opinionated[chosen] = better.opinionated
            scores.attention[words] = better.attention
    return scores


def quick_polarity(clauses: Clauses) -> PolarityScores:
    network = load_polarity_network(QUICK_POLARITY_WEIGHTS)
    return network.score(quick_polarity_inputs(clauses), clauses.clause_ids, len(clauses))


def quick_polarity_inputs(clauses: Clauses) -> WordVectors:
    return WordVectors(word_inputs(clauses.terms, clauses.states.table), clauses.term_ids)


def word_inputs(terms: list[str], states: Floats) -> Floats:
    """The static embeddings and the rows of the word-piece table, which help to tell opposites."""
    pieces = load_piece_table(MINILM).embed(terms)[0]
    return np.hstack([unit_rows(states) * np.float32(pieces.shape[1] ** 0.5), pieces])


def polarity_in_context(
    records: Records, clauses: Clauses, chosen: Indices
) -> tuple[PolarityScores, Indices]:
    """The larger network's scores for the chosen clauses, and the words that it attended over."""
    texts = records.clause_texts(clauses, chosen)
    pieces = load_encoder(MINILM, POLARITY_DEPTH).encode_apart(texts)
    real = np.flatnonzero(pieces.ends)  # not the special tokens
    clause_ids = chosen[pieces.passages[real]]
    fields = 2 * clauses.rows + ~clauses.in_title
    offsets = clauses.starts[clause_ids] + pieces.ends[real] - 1
    in_word = words_at(records.words, fields[clause_ids], offsets) if len(real) else real
    found, word_of = np.unique(in_word[in_word >= 0], return_inverse=True)
    states = mean_by(word_of, pieces.states[real[in_word >= 0]], len(found))
    words = np.searchsorted(clauses.words, found)
    scores = load_polarity_network(POLARITY_WEIGHTS).score(
        WordVectors(states, np.arange(len(states))),
        np.searchsorted(chosen, clauses.clause_ids[words]),
        len(chosen),
    )
    return scores, words


@dataclass(frozen=True)
class PolarityNetwork:
    """A bidirectional GRU with attention, as `recipes.keywords.PolarityHead` trains it.

    It runs in NumPy, because PyTorch's threads wait for each other at every step of a GRU. On a
    busy machine that takes ten times as long.
    """

    weights: Mapping[str, Floats]  # under PyTorch's names

    def score(self, states: WordVectors, clause_ids: Indices, clauses: int) -> PolarityScores:
        """Score clauses of all lengths at once. One without words gets even odds."""
        lengths = np.bincount(clause_ids, minlength=clauses)
        firsts = lengths.cumsum() - lengths
        longest_first = np.argsort(-lengths, kind="stable")
        # For each time step, the clauses that have not ended.
        active = [longest_first[: (lengths > step).sum()] for step in range(lengths.max(initial=0))]
        forward = [firsts[own] + step for step, own in enumerate(active)]
        backward = [firsts[own] + lengths[own] - 1 - step for step, own in enumerate(active)]

        inputs = WordVectors(gelu(self._linear("project.{}", states.table)), states.ids)
        words = inputs[:]
        halves = np.split(words, 2, axis=1)
        self._add_gru("l0", inputs, forward, halves[0])
        self._add_gru("l0_reverse", inputs, backward, halves[1])
        scores = self._linear("attend.{}", words)[:, 0]
        raised = np.exp(scores - max_by(clause_ids, scores, clauses, floor=-np.inf)[clause_ids])
        attention = raised / sum_by(clause_ids, raised, clauses)[clause_ids]
        hidden = gelu(self._linear("decide.0.{}", sum_by(clause_ids, words, clauses, attention)))
        valence, opinionated = self._linear("decide.2.{}", hidden).T * (lengths > 0)
        return PolarityScores(valence, opinionated, attention)

    def _add_gru(
        self, direction: str, inputs: WordVectors, steps: list[Indices], outputs: Floats
    ) -> None:
        """Run one direction over the words of each time step, and add its states to `outputs`."""
        table = self._linear(f"recur.{{}}_ih_{direction}", inputs.table)
        width = outputs.shape[1]
        state = np.zeros((len(steps[0]) if steps else 0, width), dtype=np.float32)
        for words in steps:
            state = state[: len(words)]
            from_input = table[inputs.ids[words]]
            from_state = self._linear(f"recur.{{}}_hh_{direction}", state)
            gates = sigmoid(from_input[:, :-width] + from_state[:, :-width])
            reset, update = np.split(gates, 2, axis=1)
            candidate = np.tanh(from_input[:, -width:] + reset * from_state[:, -width:])
            state = candidate + update * (state - candidate)
            outputs[words] += state

    def _linear(self, name: str, inputs: Floats) -> Floats:
        """`name` has a gap for "weight" or "bias"."""
        outputs = inputs @ self.weights[name.format("weight")].T
        outputs += self.weights[name.format("bias")]
        return outputs


@cache
def load_polarity_network(path: Path) -> PolarityNetwork:
    return PolarityNetwork({name: one.astype(np.float32) for name, one in load_file(path).items()})
