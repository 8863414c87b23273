"""Tell the role of each sentence from its words and its place, in NumPy."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from aspectlens._util.arrays import Floats
from aspectlens.lenses.sentences.roles import ASPECTS
from aspectlens.models.pieces import PieceTable
from aspectlens.models.shape import Weights

WIDTH = 96
_PIECES = 40  # a sentence shows its role early: "We propose", "Results show"


def weight_shapes(table_width: int) -> dict[str, tuple[int, ...]]:
    """The name and shape of every weight of `recipes.role_network.RoleNetwork`."""
    hidden = WIDTH // 2
    layers = {
        "pieces.{}": (WIDTH, table_width),
        "phrases.{}": (WIDTH, WIDTH, 3),
        "role.{}": (len(ASPECTS), 3 * WIDTH),
    }
    for direction in ("", "_reverse"):
        layers["context.{}_ih_l0" + direction] = (3 * hidden, 2 * WIDTH + 1)
        layers["context.{}_hh_l0" + direction] = (3 * hidden, hidden)
    biases = {name.format("bias"): shape[:1] for name, shape in layers.items()}
    return {name.format("weight"): shape for name, shape in layers.items()} | biases


def sentence_pieces(table: PieceTable, sentences: Sequence[str]) -> list[list[int]]:
    # The tokenizer refuses half of a surrogate pair.
    openings = [text[: 20 * _PIECES].encode(errors="replace").decode() for text in sentences]
    return [encoding.ids[:_PIECES] for encoding in table.tokenizer.encode_batch_fast(openings)]


def role_probabilities(weights: Weights, table: PieceTable, sentences: Sequence[str]) -> Floats:
    """Shape (sentences, aspects), for the one or more sentences of one text."""
    pieces = sentence_pieces(table, sentences)
    lengths = np.array([len(one) for one in pieces])
    firsts = lengths.cumsum() - lengths
    states = table.rows[np.concatenate(pieces)] @ weights["pieces.weight"].T
    states += weights["pieces.bias"]

    # A convolution of width 3, which sees zeros beyond the ends of a sentence.
    left, right = np.roll(states, 1, axis=0), np.roll(states, -1, axis=0)
    left[firsts], right[firsts + lengths - 1] = 0, 0
    taps = np.stack([left, states, right], axis=2).reshape(len(states), -1)
    phrases = taps @ weights["phrases.weight"].reshape(WIDTH, -1).T + weights["phrases.bias"]
    phrases = np.maximum(phrases, 0)
    means = np.add.reduceat(phrases, firsts) / lengths[:, None]
    pooled = np.hstack([np.maximum.reduceat(phrases, firsts), means], dtype=np.float32)

    places = np.linspace(-1, 1, len(pooled), dtype=np.float32)
    placed = np.column_stack([pooled, places])
    context = _gru(weights, "l0", placed), _gru(weights, "l0_reverse", placed[::-1])[::-1]
    logits = np.hstack([pooled, *context]) @ weights["role.weight"].T + weights["role.bias"]
    return np.asarray(softmax(logits, axis=1), dtype=np.float32)


def _gru(weights: Weights, layer: str, inputs: Floats) -> Floats:
    """The states of one direction of PyTorch's GRU."""
    driven = inputs @ weights[f"context.weight_ih_{layer}"].T + weights[f"context.bias_ih_{layer}"]
    matrix, bias = weights[f"context.weight_hh_{layer}"], weights[f"context.bias_hh_{layer}"]
    states = np.zeros((len(inputs) + 1, matrix.shape[1]), dtype=np.float32)
    for step, given in enumerate(driven.reshape(len(inputs), 3, -1)):
        recalled = (matrix @ states[step] + bias).reshape(3, -1)
        reset, kept = expit(given[:2] + recalled[:2])
        states[step + 1] = kept * states[step] + (1 - kept) * np.tanh(
            given[2] + reset * recalled[2]
        )
    return states[1:]
