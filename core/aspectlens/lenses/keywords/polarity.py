"""A small trained network that tells praise from blame in the default encoder's word states.

MiniLM places "good" next to "bad", so cosines to sentiment keywords cannot do this alone.
`weights.md` is its model card.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from aspectlens.lenses.keywords.arrays import Floats, Indices, WordRows, max_by, sum_by

WEIGHTS = Path(__file__).with_name("polarity.safetensors")
QUICK_WEIGHTS = Path(__file__).with_name("quick-polarity.safetensors")


class Tone(NamedTuple):
    polarity: Floats  # (clauses,): the log-odds of praise against blame
    opinionated: Floats  # (clauses,): the log-odds of either against neither
    attention: Floats  # (words,): adds up to 1 in each clause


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


def read_tone(head: PolarityHead, states: WordRows, owners: Indices, clauses: int) -> Tone:
    """As the head's `forward`, for clauses of all lengths at once. Empty ones get even odds."""
    odds = np.zeros((clauses, 2), dtype=np.float32)
    if not len(owners):
        return Tone(odds[:, 0], odds[:, 1], np.zeros(0, dtype=np.float32))
    lengths = np.bincount(owners, minlength=clauses)
    steps = np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
    order = np.lexsort((-lengths[owners], steps))  # as PyTorch packs sequences
    with torch.inference_mode():
        words = functional.gelu(head.project(torch.from_numpy(states.table)))[states.ids[order]]
        words += head.recur(PackedSequence(words, torch.from_numpy(np.bincount(steps))))[0].data
        scores = np.empty(len(owners), dtype=np.float32)
        scores[order] = head.attend(words)[:, 0].numpy()
        raised = np.exp(scores - max_by(owners, scores, clauses, empty=-np.inf)[owners])
        attention = raised / sum_by(owners, raised, clauses)[owners]
        pooled = sum_by(owners[order], words.numpy(), clauses, attention[order])
        odds[lengths > 0] = head.decide(torch.from_numpy(pooled[lengths > 0])).numpy()
    return Tone(odds[:, 0], odds[:, 1], attention)


@cache
def load_head(path: Path = WEIGHTS) -> PolarityHead:
    weights = {name: values.float() for name, values in load_file(path).items()}
    inner, width = weights["project.weight"].shape
    with torch.device("meta"):  # no random weights, so the caller's seed is left alone
        head = PolarityHead(width, inner, inner // 2)
    head.load_state_dict(weights, assign=True)
    return head.eval()
