"""Fit a head to a transformer's clause vectors, and teach the quick reader to stand in for both."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aspectlens._util.arrays import Floats, Indices
from aspectlens.features.themes.encoder import Head
from aspectlens.features.themes.quick_reader import WIDTH, Spelled
from aspectlens.models.training import train_step
from aspectlens.recipes.themes.network import QuickReader

_WHITENING_FLOOR = 1.5  # times the mean variance
_LOGIT_SCALE = 12.0
_PENALTY = 1e-5
_HEAD_STEPS = 60
_BATCH = 128
_RATE = 3e-3
_DECAY = 0.05
_MEANING_WEIGHT = 6.0


def fit_head(vectors: Floats, labels: Indices, weights: Floats, alike: Indices) -> Head:
    """`alike` numbers the examples that make the same point, and is -1 for the rest.

    The map for meaning damps the directions in which these differ, such as the product's name.
    """
    center = vectors.mean(axis=0)
    centered = vectors - center
    known, groups = centered[alike >= 0], np.unique(alike[alike >= 0], return_inverse=True)[1]
    means = np.stack([known[groups == at].mean(axis=0) for at in range(groups.max() + 1)])
    variances, axes = np.linalg.eigh(np.cov((known - means[groups]).T))
    whitening = axes / np.sqrt(variances / variances.mean() + _WHITENING_FLOOR)
    kept = np.linalg.eigh(np.cov((centered @ whitening).T))[1][:, -WIDTH:]
    meaning = (whitening @ kept).astype(np.float32)
    return Head(center, meaning, *_fit_points(centered, labels, weights))


def _fit_points(vectors: Floats, labels: Indices, weights: Floats) -> tuple[Floats, Floats]:
    """A logistic regression."""
    inputs, targets, shares = map(torch.tensor, (vectors, labels, weights / weights.sum()))
    slopes = torch.zeros(vectors.shape[1], labels.max() + 1, requires_grad=True)
    bias = torch.zeros(labels.max() + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [slopes, bias], max_iter=_HEAD_STEPS, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        errors = functional.cross_entropy(
            _LOGIT_SCALE * inputs @ slopes + bias, targets, reduction="none"
        )
        total = errors @ shares + _PENALTY * (_LOGIT_SCALE * slopes).square().sum()
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)
    return _LOGIT_SCALE * slopes.detach().numpy(), bias.detach().numpy()


def train_reader(
    texts: Sequence[str], meanings: Floats, points: Floats, weights: Floats, head: Head, epochs: int
) -> QuickReader:
    """The targets are unit vectors, or zeros where there is none, and the points' probabilities."""
    torch.manual_seed(0)
    spelled, reader = Spelled.of(texts), QuickReader(points.shape[1])
    reader.direct.weight.data = torch.tensor(head.meaning.T.copy())
    vectors, shares, importance = map(torch.tensor, (meanings, points, weights))
    batches = [one for _ in range(epochs) for one in torch.randperm(len(texts)).split(_BATCH)]
    # The direct path starts at the transformer's own map, and should stay near it.
    others = [one for one in reader.parameters() if one is not reader.direct.weight]
    groups: list[dict[str, Any]] = [
        {"params": others},
        {"params": [reader.direct.weight], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [_RATE, _RATE / 10], len(batches) + 2, pct_start=0.1
    )
    for batch in batches:
        estimates, logits = reader(spelled.batch(batch.numpy()))
        misses = (estimates - vectors[batch]).square().sum(dim=1) * vectors[batch].any(dim=1)
        errors = functional.cross_entropy(logits, shares[batch], reduction="none")
        losses = _MEANING_WEIGHT * misses + importance[batch] * errors
        train_step(losses.mean(), optimizer, schedule, clip=reader.parameters())
    return reader.eval()
