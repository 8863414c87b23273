"""The quick reader of clauses in PyTorch, for training. `themes.quick_reader` runs the result."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlens.features.themes.quick_reader import INPUTS, WIDTH, Batch

_HIDDEN = 128
_DROPOUT = 0.15


class QuickReader(nn.Module):
    """Gives each clause an estimate of the transformer's vector, and a logit for each known point.

    A weighted mean of the words' own vectors is part of the estimate, which carries it to fields
    that it was not trained on.
    """

    def __init__(self, points: int) -> None:
        super().__init__()
        self.direct = nn.Linear(INPUTS, WIDTH, bias=False)
        self.embed = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(INPUTS, 2 * _HIDDEN),
            nn.GELU(),
            nn.Linear(2 * _HIDDEN, _HIDDEN),
        )
        self.window = nn.Linear(3 * _HIDDEN, 2 * _HIDDEN)
        self.attend = nn.Linear(2 * _HIDDEN, 1)
        pooled = WIDTH + 4 * _HIDDEN
        self.mix = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(pooled, 3 * _HIDDEN), nn.GELU())
        self.meaning = nn.Linear(3 * _HIDDEN, WIDTH)
        self.points = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(3 * _HIDDEN, points))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        table, term_ids, clause_ids = map(torch.from_numpy, batch[:3])
        words = functional.embedding(term_ids, self.embed(table * INPUTS**0.5))
        joins = (clause_ids == clause_ids.roll(1))[:, None]
        joins[:1] = False
        beside = words.roll(1, 0) * joins, (words * joins).roll(-1, 0)
        states = functional.relu(self.window(torch.cat([words, *beside], dim=1)))
        weights = self.attend(states).clamp(-8, 8).exp()

        def summed(values: Tensor) -> Tensor:
            return values.new_zeros(batch.size, values.shape[1]).index_add(0, clause_ids, values)

        direct = functional.embedding(term_ids, self.direct(table))
        plain = functional.normalize(summed(weights * direct), dim=1)
        attended = summed(weights * states) / (summed(weights) + 1e-6)
        # Unlike a mean, this tells a long clause from a short one.
        totals = summed(states).log1p()
        mixed = self.mix(torch.cat([4 * plain, attended, totals], dim=1))
        return 0.5 * plain + 0.1 * self.meaning(mixed), self.points(mixed)
