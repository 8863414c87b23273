"""The gated CNN that gives each candidate a gate, for being a connective, and a sense.

It has a lens's word encoder and convolutions but no record-level features, so a tag depends only on
nearby words.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Floats, Rows
from aspectlens.features.connectives.lexicon import Candidates, Lexicon
from aspectlens.models.batches import Batches, in_threads
from aspectlens.models.features import Forms
from aspectlens.models.gated_cnn import GateNetwork, weights_of
from aspectlens.models.int8 import kernels
from aspectlens.models.int8.forms import FormStates
from aspectlens.models.int8.layers import GapStates, cache_sized_batches, convolutions
from aspectlens.models.pieces import PieceTable
from aspectlens.models.shape import Shape, within
from aspectlens.text.words import Words

WIDTH = 128
_DILATIONS = (1, 2, 4, 8, 2, 1)
_HIDDEN = 128
_WORDS_PER_GPU_BATCH = 200_000
_MARKS = (".", ",", ";", ":", "?", "!", "([", ")]", "-", "–—…", "'‘’", '"“”', "/&")
_GAP_FEATURES = len(_MARKS) + 4
# The lexicon has few features, so they are scaled up to be learnt as fast as the states.
_LEXICON_GAIN = 3


class Inputs(NamedTuple):
    """The words of some texts, with features of their spellings and of the gaps between them."""

    words: Words
    forms: Forms
    gaps: Floats

    @classmethod
    def of(cls, words: Words, table: PieceTable) -> "Inputs":
        return cls(words, Forms.of(words.forms, table), gap_features(words))


class Head(nn.Module):
    """Maps the states at a candidate and just after it to logits: the gate, then the senses."""

    features: Tensor
    allowed: Tensor

    def __init__(self, lexicon: Lexicon, width: int, dropout: float) -> None:
        super().__init__()
        entries, features = lexicon.features.shape
        outputs = 1 + lexicon.allowed.shape[1]
        self.register_buffer("features", torch.from_numpy(lexicon.features), persistent=False)
        self.register_buffer("allowed", torch.from_numpy(lexicon.allowed), persistent=False)
        self.from_states = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, _HIDDEN))
        self.from_traits = nn.Linear(features, _HIDDEN)
        self.entries = nn.Parameter(torch.zeros(entries, _HIDDEN))
        self.output = nn.Linear(_HIDDEN, outputs)
        self.prior = nn.Linear(features, outputs)

    def forward(self, states: Tensor, entries: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits, and the hidden layer that they come from."""
        features = self.features[entries]
        known = self.from_traits(features) + functional.embedding(entries, self.entries)
        hidden = functional.gelu(self.from_states(states) / 2 + _LEXICON_GAIN * known)
        hidden = functional.dropout(hidden, 0.2, self.training)
        logits = self.output(hidden) + _LEXICON_GAIN * self.prior(features)
        return logits - 1e4 * functional.pad(~self.allowed[entries], (1, 0)), hidden

    @torch.no_grad()
    def probabilities(self, states: Tensor, entries: Rows) -> Floats:
        device = self.entries.device
        logits, _ = self(states.to(device), torch.from_numpy(entries).to(device))
        return torch.cat([logits[:, :1].sigmoid(), logits[:, 1:].softmax(1)], 1).cpu().numpy()


class Network(nn.Module):
    """The word encoder, convolutions and head. Layer names are keys in a tagger's file."""

    def __init__(self, lexicon: Lexicon, table_width: int, dropout: float = 0.0) -> None:
        super().__init__()
        cnn = GateNetwork(Shape(1, table_width, WIDTH, local_dilations=_DILATIONS), dropout)
        self.forms, self.blocks, self.norm = cnn.forms, cnn.local, cnn.norm
        self.punctuation = nn.Linear(2 * _GAP_FEATURES, WIDTH)
        self.head = Head(lexicon, WIDTH, dropout)

    def forward(self, forms: Tensor, inputs: Inputs, chosen: Rows) -> Tensor:
        """Return the states of the chosen words in context, given those of their spellings."""
        words = inputs.words
        gaps = np.hstack([inputs.gaps[words.before[chosen]], inputs.gaps[words.after[chosen]]])
        rows = np.cumsum(np.diff(words.rows[chosen], prepend=words.rows[chosen[0]]) != 0)
        records = torch.from_numpy(rows).to(forms.device)
        states = forms + self.punctuation(torch.from_numpy(gaps).to(forms.device))
        for block in self.blocks:
            states = block(states, records)
        normalized: Tensor = self.norm(states)
        return normalized

    @torch.no_grad()
    def candidate_states(self, inputs: Inputs, found: Candidates) -> Tensor:
        """Return the head's input for each candidate, shape (candidates, 2 * WIDTH)."""
        words, device = inputs.words, self.punctuation.weight.device
        forms, positions = self.forms(inputs.forms.to(device)), head_positions(words, found)
        filled = np.flatnonzero(np.diff(words.bounds))

        def run(part: slice) -> Tensor:
            first, end = words.bounds[filled[part][0]], words.bounds[filled[part][-1] + 1]
            candidates = positions[slice(*np.searchsorted(found.first, [first, end]))]
            states: Tensor = self(forms[words.form_ids[first:end]], inputs, np.arange(first, end))
            return states[candidates - first].flatten(1)

        parts = Batches(_WORDS_PER_GPU_BATCH).run(np.diff(words.bounds)[filled], run)
        return torch.cat([forms.new_zeros(0, 2 * WIDTH), *parts])


def head_positions(words: Words, found: Candidates) -> Rows:
    """Index each candidate's first word, and the word after it if its text has one."""
    final = words.bounds[words.rows[found.last] + 1] - 1
    return np.column_stack([found.first, np.minimum(found.last + 1, final)])


def gap_features(words: Words) -> Floats:
    rows = [
        [
            *(any(mark in gap for mark in marks) for marks in _MARKS),
            gap.count("\n") > 1,  # a single line break is often mere wrapping
            ".." in gap,
            gap.isspace(),
            not any(map(str.isspace, gap)),
        ]
        for gap in words.gaps
    ]
    return np.array(rows, dtype=np.float32)


class Int8Network:
    """A quantised copy of a `Network` for the CPU. It gives the same states, within rounding."""

    def __init__(self, network: Network, table: PieceTable) -> None:
        weights = weights_of(network)
        self.forms = FormStates(table, [within(weights, "forms")])
        self._gap_states = GapStates(weights["punctuation.weight"], weights["punctuation.bias"])
        self._blocks = convolutions(within(weights, "blocks"), _DILATIONS)
        self._norm = weights["norm.weight"], weights["norm.bias"]

    def candidate_states(self, words: Words, found: Candidates) -> Floats:
        picked = np.empty((len(found.first), 2 * WIDTH), dtype=np.float32)
        if not len(picked):
            return picked
        (forms,), gaps = self.forms.of(words.forms), self._gap_states(gap_features(words))
        positions = head_positions(words, found)

        def run(rows: Rows) -> None:
            first, end = words.bounds[rows[0]], words.bounds[rows[-1] + 1]
            candidates = slice(*np.searchsorted(found.first, [first, end]))
            if candidates.start < candidates.stop:
                sides = words.before[first:end], words.after[first:end]
                states = kernels.first_states(forms, words.form_ids[first:end], gaps, *sides)
                for convolve in self._blocks:
                    convolve(states, words.rows[first:end])
                pairs = states[positions[candidates].ravel() - first]
                kernels.normalize(pairs, *self._norm)
                picked[candidates] = pairs.reshape(-1, 2 * WIDTH)

        list(in_threads(run, cache_sized_batches(np.diff(words.bounds))))
        return picked
