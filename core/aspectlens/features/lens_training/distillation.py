"""The student network of a new lens, and the soft targets that it learns from a teacher."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import RidgeCV
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Floats, Rows
from aspectlens._util.progress import Progress
from aspectlens.models.encoder import teacher_states
from aspectlens.models.features import Batch, Forms
from aspectlens.models.gated_cnn import GatedCNN, pool, pooling_weights
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.shape import Shape
from aspectlens.text.words import Words, split_words

_WORD_DROPOUT = 0.1
_TABLE_DROPOUT = 0.1
_DROPOUT_MASKS = 64
_BOTTLENECK = 40
_INITIAL_SCALE = 0.3  # the length of each principal axis in the initial embeddings

# The teacher for soft targets. Unlike MiniLM, its states tell praise from blame.
TEACHER = Pretrained("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
_MOST_TEACHER_WORDS, _MOST_GRADED_WORDS = 220_000, 450_000
_LONGEST_TEACHER_TEXT = 2_000  # words
_FEWEST_TEACHER_TEXTS = 100
_RIDGE_PENALTIES = np.logspace(-1, 2, 7)


class Output(NamedTuple):
    """What the student gives for a batch of texts."""

    logits: Tensor  # (words, aspects)
    vectors: Tensor  # (records, aspects, d)
    soft_predictions: Tensor  # (words, aspects): of the teacher's soft targets
    spreads: Tensor  # (records, aspects): the variance of the first number over the pooled words


class Student(nn.Module):
    """A gated CNN whose word embeddings are a linear map of the table, to suit small data.

    Every random number comes from `generator`. PyTorch's own is shared by all threads, so with it
    a seed would not give the same lens on a busy dashboard.
    """

    def __init__(
        self, shape: Shape, generator: torch.Generator, *, uses_record: bool, is_small: bool = False
    ) -> None:
        """Without `uses_record`, a word's gates depend only on the words near it.

        If `is_small`, words are read through a narrow layer and without their spelling, which
        leaves less room to learn noisy labels by heart.
        """
        super().__init__()
        self.generator = generator
        self.network = GatedCNN(shape)
        self.embeddings = nn.Linear(shape.table_width, shape.vector_width)
        self.soft_head = nn.Linear(shape.width, shape.aspects)
        gates, head = self.network.gates, self.network.vectors
        self.small_forms = nn.Sequential()
        if is_small:
            self.small_forms.extend(
                [
                    nn.Linear(shape.table_width, _BOTTLENECK),
                    nn.GELU(),
                    nn.Linear(_BOTTLENECK, shape.width),
                ]
            )
        for module in (*gates.modules(), *self.small_forms):
            if isinstance(module, nn.Linear):
                bound = 1 / math.sqrt(module.in_features)
                for weights in module.parameters():
                    nn.init.uniform_(weights, -bound, bound, generator)
        nn.init.normal_(gates.forms.spelling.weight, std=0.1, generator=generator)
        for module in (gates.gate, gates.from_record, gates.from_repeats, head, self.soft_head):
            for weights in module.parameters():
                nn.init.zeros_(weights)
        head.forms.requires_grad_(False)
        gates.from_record.requires_grad_(uses_record)
        gates.from_repeats.requires_grad_(uses_record)

    @torch.no_grad()
    def init_embeddings(self, piece_means: Tensor) -> None:
        """Start from the principal axes of these words, so that similar words are already near."""
        center = piece_means.mean(dim=0)
        deviations = piece_means - center
        axes = torch.linalg.eigh(deviations.T @ deviations).eigenvectors
        self.embeddings.weight.copy_(_INITIAL_SCALE * axes[:, -self.embeddings.out_features :].T)
        self.embeddings.bias.copy_(-self.embeddings.weight @ center)

    def forward(self, forms: Forms, batch: Batch, lengths: list[int], *, noisy: bool) -> Output:
        used, positions = batch.form_ids.unique(return_inverse=True)
        forms, kept = forms.take(used), torch.ones_like(batch.salience)[:, None]
        if noisy:
            # Words share a few dropout masks, as drawing one each would cost more than the layers.
            masks = self._dropout_mask(_DROPOUT_MASKS, self.embeddings.in_features, _TABLE_DROPOUT)
            mask = masks[used % _DROPOUT_MASKS] / (1 - _TABLE_DROPOUT)
            forms = Forms(forms.piece_means * mask, forms.last_pieces * mask, forms.spellings)
            kept = self._dropout_mask(len(positions), 1, _WORD_DROPOUT)
        gates = self.network.gates
        encoded = self.small_forms(forms.piece_means) if self.small_forms else gates.forms(forms)
        logits, states = gates(functional.embedding(positions, encoded) * kept, batch)
        embeddings = functional.embedding(positions, self.embeddings(forms.piece_means)) * kept
        weights = pooling_weights(logits.sigmoid(), batch)
        pooled = pool(embeddings, weights, lengths), pool(states, weights, lengths)
        head = self.network.vectors
        firsts = embeddings[:, :1] + states @ head.from_state.weight[:1].T
        means, squares = pool(torch.cat([firsts, firsts**2], dim=1), weights, lengths).unbind(2)
        return Output(logits, head(*pooled), self.soft_head(states), squares - means**2)

    @torch.no_grad()
    def transform_vectors(self, matrix: Tensor, shifts: Tensor) -> None:
        """From now on give `vectors @ matrix + shifts`, with a row of shifts for each aspect."""
        head = self.network.vectors
        for weights in (*self.embeddings.parameters(), head.from_state.weight):
            weights.copy_(matrix.T @ weights)
        head.offsets.copy_(head.offsets @ matrix + shifts)

    @torch.no_grad()
    def to_network(self) -> GatedCNN:
        """The network, with the linear map written into its two layers: x = GELU(x) - GELU(-x)."""
        first, second = _linear(self.network.vectors.forms.layers)
        weight, bias = self.embeddings.weight, self.embeddings.bias
        width, identity = len(weight), torch.eye(len(weight))
        first.weight[: 2 * width, : weight.shape[1]] = torch.cat([weight, -weight])
        first.bias[: 2 * width] = torch.cat([bias, -bias])
        second.weight[:, : 2 * width] = torch.cat([identity, -identity], dim=1)
        if self.small_forms:
            wide = _linear(self.network.gates.forms.layers)
            for layer, small in zip(wide, _linear(self.small_forms), strict=True):
                layer.weight.zero_()[: small.out_features, : small.in_features] = small.weight
                layer.bias.zero_()[: small.out_features] = small.bias
        return self.network

    def _dropout_mask(self, rows: int, columns: int, dropout: float) -> Tensor:
        kept = torch.rand(rows, columns, generator=self.generator) >= dropout
        return kept.to(self.network.device, torch.float32)


def _linear(layers: nn.Sequential) -> list[nn.Linear]:
    return [layer for layer in layers if isinstance(layer, nn.Linear)]


def word_soft_targets(
    titles: Sequence[str],
    texts: Sequence[str],
    words: Words,
    scores: Floats,
    rows: Rows,
    progress: Progress,
    *,
    is_graded: bool = False,
) -> Floats | None:
    """The teacher's standard score for each word and aspect, or None if too few texts are rated.

    A rating is one number for a whole text. A ridge regression from the teacher's mean state to the
    rating also scores every word in its context, and so shows the CNN what "not bad" means.
    `scores` has shape (texts, aspects). Only the first of `rows` are scored, and the rest is NaN.
    """
    lengths = np.diff(words.bounds)
    rows = rows[(lengths[rows] <= _LONGEST_TEACHER_TEXT) & ~np.isnan(scores[rows]).all(axis=1)]
    most = _MOST_GRADED_WORDS if is_graded else _MOST_TEACHER_WORDS
    rows = np.sort(rows[lengths[rows].cumsum() <= most])
    known = ~np.isnan(scores[rows])
    aspects = np.flatnonzero(known.sum(axis=0) >= _FEWEST_TEACHER_TEXTS)
    if not len(aspects):
        return None

    progress("Loading the teacher", 0, 1)
    chosen = [titles[row] for row in rows], [texts[row] for row in rows]
    states = []
    for record in teacher_states(TEACHER, *chosen, split_words(*chosen)):
        states.append(record.half())
        progress("Asking the teacher", len(states), len(rows))
    means = torch.stack([record.float().mean(dim=0) for record in states]).numpy()
    center = means.mean(axis=0)
    units = (means - center) / (np.linalg.norm(means - center, axis=1, keepdims=True) + 1e-9)

    ridges = [
        RidgeCV(_RIDGE_PENALTIES).fit(
            units[known[:, aspect]], scores[rows[known[:, aspect]], aspect]
        )
        for aspect in aspects
    ]
    directions = np.column_stack([fitted.coef_ for fitted in ridges]).astype(np.float32)
    found = np.concatenate([(record.float().numpy() - center) @ directions for record in states])
    soft_targets = np.full((len(words), scores.shape[1]), np.nan, dtype=np.float32)
    soft_targets[np.ix_(np.isin(words.rows, rows), aspects)] = found / (found.std(axis=0) + 1e-9)
    return soft_targets
