"""The gated CNN of Jain et al. 2018, over a pretrained word-piece table.

It departs from the paper in three ways. The convolutions are dilated and shared by all aspects.
Between two layers, each word's state is given the mean state of its term's uses in the record, and
that of the whole record. And the vectors are distilled from a transformer, which knows which drugs
and diseases belong together.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens._util.arrays import Floats
from aspectlens.models.features import Batch, Forms
from aspectlens.models.shape import (
    GATE_FORMS,
    GATE_POWER,
    LEAST_WEIGHT,
    VECTOR_FORMS,
    Shape,
    Weights,
)
from aspectlens.models.word_features import CONTEXT_FEATURES, SPELLING_BUCKETS


class GatedCNN(nn.Module):
    """A network for the gates and a head for the vectors, which can be trained in turn."""

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.gates = GateNetwork(shape, dropout)
        self.vectors = VectorHead(shape, dropout / 2)

    @classmethod
    def from_weights(cls, shape: Shape, weights: Weights, dropout: float = 0.0) -> "GatedCNN":
        network = cls(shape, dropout)
        network.load_state_dict({name: torch.from_numpy(one) for name, one in weights.items()})
        return network.eval()

    @property
    def device(self) -> torch.device:
        return self.vectors.offsets.device


class GateNetwork(nn.Module):
    """Dilated convolutions that give each word a state, and a gate logit for each aspect."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width = shape.width
        self.word_dropout = dropout / 2
        self.forms = FormEncoder(shape.table_width, *GATE_FORMS, width, dropout)
        self.context = nn.Linear(CONTEXT_FEATURES, width)
        self.local = nn.ModuleList(Block(width, d, dropout) for d in shape.local_dilations)
        self.recall_norm = nn.LayerNorm(width)
        self.from_repeats = nn.Linear(width, width)
        self.from_record = nn.Linear(width, width)
        self.final = nn.ModuleList(Block(width, d, dropout) for d in shape.final_dilations)
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, shape.aspects)

    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Gate logits (words, aspects) and states (words, width), from each word's form state."""
        if self.training:
            # Hiding a word makes the model tell its role from the context, as for a new drug.
            words = words * (torch.rand_like(words[:, :1]) >= self.word_dropout)
        states = words + self.context(batch.context)
        for block in self.local:
            states = block(states, batch.rows)
        recalled = self.recall_norm(states)
        for layer, groups in ((self.from_repeats, batch.repeats), (self.from_record, batch.rows)):
            states = states + functional.embedding(groups, layer(_group_means(recalled, groups)))
        for block in self.final:
            states = block(states, batch.rows)
        states = self.norm(states)
        return self.gate(states), states


class VectorHead(nn.Module):
    """Adds the pooled context-free word embeddings to a projection of the pooled CNN states."""

    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.forms = FormEncoder(shape.table_width, *VECTOR_FORMS, shape.vector_width, dropout)
        self.from_state = nn.Linear(shape.width, shape.vector_width, bias=False)
        self.offsets = nn.Parameter(torch.zeros(shape.aspects, shape.vector_width))

    def forward(self, pooled_embeddings: Tensor, pooled_states: Tensor) -> Tensor:
        vectors: Tensor = pooled_embeddings + self.from_state(pooled_states) + self.offsets
        return vectors


def weights_of(module: nn.Module) -> dict[str, Floats]:
    return {name: one.cpu().numpy().copy() for name, one in module.state_dict().items()}


def pooling_weights(gates: Tensor, batch: Batch) -> Tensor:
    """Each word's share in its record's vectors, shape (words, aspects)."""
    weights = gates.pow(GATE_POWER) * batch.salience[:, None] + LEAST_WEIGHT
    totals = torch.zeros_like(weights).index_add(0, batch.rows, weights)
    return weights / totals[batch.rows]


def pool(values: Tensor, weights: Tensor, lengths: list[int]) -> Tensor:
    """The weighted sums of each record's words, shape (records, aspects, d)."""
    parts = zip(weights.split(lengths), values.split(lengths), strict=True)
    return torch.stack([weight.T @ value for weight, value in parts])


class FormEncoder(nn.Module):
    """A state for each word form. It runs once for each distinct form, so it can be wide."""

    def __init__(
        self, table_width: int, spelling_width: int, hidden: int, width: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = width
        self.spelling = nn.Embedding(SPELLING_BUCKETS, spelling_width)
        nn.init.normal_(self.spelling.weight, std=0.1)
        self.layers = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(2 * table_width + spelling_width, hidden),
            nn.GELU(),
            nn.Linear(hidden, width),
        )

    def forward(self, forms: Forms) -> Tensor:
        spelling = self.spelling(forms.spellings).sum(dim=1)
        states: Tensor = self.layers(torch.cat([*forms[:2], spelling], dim=1))
        return states

    def of_words(self, forms: Forms, form_ids: Tensor) -> Tensor:
        """The states of some words. Only the forms among them are encoded."""
        used, positions = form_ids.unique(return_inverse=True)
        return functional.embedding(positions, self(forms.take(used)))


class Block(nn.Module):
    """A residual convolution of width 3 over records that lie end to end, without padding."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.dropout = dropout
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, rows: Tensor) -> Tensor:
        here, step = self.norm(states), min(self.dilation, len(states))
        same_record = (rows[step:] == rows[:-step])[:, None]
        left = functional.pad(here[:-step] * same_record, (0, 0, step, 0))
        right = functional.pad(here[step:] * same_record, (0, 0, 0, step))
        change = functional.gelu(self.taps(torch.cat([left, here, right], dim=1)))
        if self.training:
            # One mask for a whole record: drawing one for each word costs more than the layer.
            kept = change.new_ones(int(rows[-1]) + 1, change.shape[1])
            change = change * functional.dropout(kept, self.dropout)[rows]
        return states + change


def _group_means(values: Tensor, groups: Tensor) -> Tensor:
    sizes = torch.bincount(groups).clamp(min=1)[:, None]
    return values.new_zeros(len(sizes), values.shape[1]).index_add(0, groups, values) / sizes
