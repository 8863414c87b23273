"""The polarity networks as PyTorch trains them. `polarity.py` runs the trained weights."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens.lenses.keywords.arrays import Indices


class PolarityHead(nn.Module):
    """A bidirectional GRU over a clause's words, pooled by attention."""

    def __init__(self, width: int = 384, inner: int = 192, hidden: int = 96) -> None:
        super().__init__()
        self.project = nn.Linear(width, inner)
        self.recur = nn.GRU(inner, hidden, batch_first=True, bidirectional=True)
        self.attend = nn.Linear(inner, 1)
        self.decide = nn.Sequential(nn.Linear(inner, hidden), nn.GELU(), nn.Linear(hidden, 2))
        self.drop = nn.Dropout(0.15)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """For clauses of one length, (clauses, words, width): both log-odds, and attention."""
        words = functional.gelu(self.project(self.drop(states)))
        words = words + self.recur(self.drop(words))[0]
        attention = self.attend(words).softmax(dim=1)
        return self.decide((attention * words).sum(dim=1)), attention[..., 0]


def same_length_batches(lengths: Indices, size: int, order: Indices) -> list[Indices]:
    """Batches that need no padding. Clauses without words are left out."""
    groups = [order[lengths[order] == length] for length in np.unique(lengths) if length]
    return [group[first : first + size] for group in groups for first in range(0, len(group), size)]


def train_by_length(
    head: PolarityHead,
    lengths: Indices,
    loss_of: Callable[[Indices, Indices], Tensor],
    *,
    epochs: int,
    batch: int,
    decay: float,
    warm_up: float,
) -> PolarityHead:
    """`loss_of` takes some clauses and their words, shape (clauses, length), and gives a sum."""
    random, rate = np.random.default_rng(0), 3e-3
    firsts = lengths.cumsum() - lengths
    steps = epochs * len(same_length_batches(lengths, batch, np.arange(len(lengths))))
    optimizer = torch.optim.AdamW(head.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=warm_up)
    for _ in range(epochs):
        batches = same_length_batches(lengths, batch, random.permutation(len(lengths)))
        for clauses in (batches[at] for at in random.permutation(len(batches))):
            words = firsts[clauses, None] + np.arange(lengths[clauses[0]])
            optimizer.zero_grad()
            torch.autograd.backward(loss_of(clauses, words) / batch)
            optimizer.step()
            schedule.step()
    return head
