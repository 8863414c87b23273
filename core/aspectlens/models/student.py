"""A small gated CNN in the form in which it trains quickly, and safely beside other threads."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens.models.features import Batch, Forms
from aspectlens.models.gated_cnn import GatedCNN, Shape, pool, pooling_weights

_WORD_DROPOUT = 0.1
_TABLE_DROPOUT = 0.1
_DROPOUT_PATTERNS = 64
_FIRST_MEANINGS = 0.3  # the length of each principal axis


class Output(NamedTuple):
    logits: Tensor  # (words, aspects)
    vectors: Tensor  # (records, aspects, d)
    guesses: Tensor  # (words, aspects): at the teacher's hints


class Student(nn.Module):
    """Its words' meanings are a linear map of the table: all that a few thousand texts can fit.

    Every random number comes from `generator`. PyTorch's own is shared by all threads, so with it
    a seed would not give the same lens on a busy dashboard.
    """

    def __init__(self, shape: Shape, generator: torch.Generator, *, sees_record: bool) -> None:
        """Unless it `sees_record`, a word knows only its neighbours, and lights up for them."""
        super().__init__()
        self.generator = generator
        self.network = GatedCNN(shape)
        self.meanings = nn.Linear(shape.table_width, shape.vector_width)
        self.guesses = nn.Linear(shape.width, shape.aspects)
        gates, head = self.network.gates, self.network.vectors
        for module in gates.modules():
            if isinstance(module, nn.Linear):
                bound = 1 / math.sqrt(module.in_features)
                for weights in module.parameters():
                    nn.init.uniform_(weights, -bound, bound, generator)
        nn.init.normal_(gates.forms.spelling.weight, std=0.1, generator=generator)
        for module in (gates.gate, gates.from_record, gates.from_repeats, head, self.guesses):
            for weights in module.parameters():
                nn.init.zeros_(weights)
        head.forms.requires_grad_(False)
        gates.from_record.requires_grad_(sees_record)
        gates.from_repeats.requires_grad_(sees_record)

    @torch.no_grad()
    def start_meanings(self, piece_means: Tensor) -> None:
        """Start from the principal axes of these words, so that like words are near at once."""
        center = piece_means.mean(dim=0)
        deviations = piece_means - center
        axes = torch.linalg.eigh(deviations.T @ deviations).eigenvectors
        self.meanings.weight.copy_(_FIRST_MEANINGS * axes[:, -self.meanings.out_features :].T)
        self.meanings.bias.copy_(-self.meanings.weight @ center)

    def forward(self, forms: Forms, batch: Batch, lengths: list[int], *, noisy: bool) -> Output:
        used, positions = batch.form_ids.unique(return_inverse=True)
        forms, kept = forms.take(used), torch.ones_like(batch.salience)[:, None]
        if noisy:
            # A few patterns are shared out: drawing one for each word costs more than its layers.
            patterns = self._kept(_DROPOUT_PATTERNS, self.meanings.in_features, _TABLE_DROPOUT)
            mask = patterns[used % _DROPOUT_PATTERNS] / (1 - _TABLE_DROPOUT)
            forms = Forms(forms.piece_means * mask, forms.last_pieces * mask, forms.spellings)
            kept = self._kept(len(positions), 1, _WORD_DROPOUT)
        gates = self.network.gates
        logits, states = gates(functional.embedding(positions, gates.forms(forms)) * kept, batch)
        meanings = functional.embedding(positions, self.meanings(forms.piece_means)) * kept
        weights = pooling_weights(logits.sigmoid(), batch)
        pooled = pool(meanings, weights, lengths), pool(states, weights, lengths)
        return Output(logits, self.network.vectors(*pooled), self.guesses(states))

    @torch.no_grad()
    def finished(self) -> GatedCNN:
        """The network, with the linear map written into its two layers: x = GELU(x) - GELU(-x)."""
        first, second = (
            layer for layer in self.network.vectors.forms.layers if isinstance(layer, nn.Linear)
        )
        weight, bias = self.meanings.weight, self.meanings.bias
        width, identity = len(weight), torch.eye(len(weight))
        first.weight[: 2 * width, : weight.shape[1]] = torch.cat([weight, -weight])
        first.bias[: 2 * width] = torch.cat([bias, -bias])
        second.weight[:, : 2 * width] = torch.cat([identity, -identity], dim=1)
        return self.network

    def _kept(self, rows: int, columns: int, dropout: float) -> Tensor:
        kept = torch.rand(rows, columns, generator=self.generator) >= dropout
        return kept.to(self.network.device, torch.float32)
