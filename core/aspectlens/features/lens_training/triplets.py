"""Triplets of a text, one that is similar to it in an aspect, and one that is different.

An array of triplets has shape (triplets, 4): the aspect, then those three texts.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from aspectlens._util.arrays import Floats, Mask, Rows
from aspectlens._util.errors import InputError
from aspectlens.corpus.values import is_missing, is_number, parse_rating
from aspectlens.display.prose import counted

# In standard deviations. A similar text is at most _NEAR away, and a different one is at least
# _FURTHER beyond that. Texts of different groups are _BETWEEN_GROUPS apart.
_NEAR, _FURTHER = 0.7, 0.9
_BETWEEN_GROUPS = 2.0

_FEWEST_TEXTS = 20
_RATED_SHARE = 0.9  # of a column's cells must be ratings for it to count as a scale


class TripletBatch(NamedTuple):
    """Some texts, and triplets that refer to them by their position in `rows`."""

    rows: Rows
    triplets: Rows

    @classmethod
    def of(cls, triplets: Rows) -> Self:
        rows, positions = np.unique(triplets[:, 1:], return_inverse=True)
        return cls(rows, np.column_stack([triplets[:, 0], positions.reshape(-1, 3)]))

    @classmethod
    def without_triplets(cls, rows: Rows) -> Self:
        return cls(rows, np.zeros((0, 4), dtype=np.intp))


@dataclass(frozen=True)
class Labels:
    """Each text's rating or group in each aspect."""

    values: Floats  # (texts, aspects): a standard score or a group's number, or NaN
    is_scale: Mask  # (aspects,): ratings, as opposed to groups

    @property
    def is_graded(self) -> bool:
        """Whether there are several aspects, all on scales, and one has more than two steps."""
        steps = pd.DataFrame(self.values).nunique()
        return bool(len(steps) > 1 and self.is_scale.all() and steps.max() > 2)

    def draw(self, aspect: int, rows: Rows, count: int, rng: np.random.Generator) -> Rows:
        """Random triplets among these texts. The result is empty only if they form none."""
        rows = rows[~np.isnan(self.values[rows, aspect])]
        found: list[tuple[int, ...]] = []
        while len(found) < count:
            for text in rng.permutation(rows):
                distances = self._distances(aspect, np.array([text]), rows)[0]
                near = np.flatnonzero((distances <= _NEAR) & (rows != text))
                near = near[distances[near] + _FURTHER <= distances.max()]
                if len(near):
                    similar = rng.choice(near)
                    different = rng.choice(rows[distances >= distances[similar] + _FURTHER])
                    found.append((aspect, text, rows[similar], different))
                if len(found) == count:
                    break
            if not found:
                break
        return np.array(found, dtype=np.intp).reshape(-1, 4)

    def all_among(self, rows: Rows) -> TripletBatch:
        """Every triplet of these texts, since encoding a text costs far more than comparing it."""
        aspects = range(len(self.is_scale))
        distances = np.stack([self._distances(aspect, rows, rows) for aspect in aspects])
        near = (distances <= _NEAR) & ~np.eye(len(rows), dtype=bool)
        further = distances[:, :, None, :] >= distances[..., None] + _FURTHER
        return TripletBatch(rows, np.argwhere(near[..., None] & further))

    def _distances(self, aspect: int, first: Rows, second: Rows) -> Floats:
        gaps = np.abs(self.values[first, aspect, None] - self.values[second, aspect])
        return np.asarray(gaps if self.is_scale[aspect] else np.sign(gaps) * _BETWEEN_GROUPS)


def triplet_loss(vectors: Tensor, triplets: Rows) -> Tensor:
    """max(0, 1 - cos(text, similar) + cos(text, different)), with each aspect counting alike.

    `vectors` has shape (texts, aspects, d).
    """
    units = functional.normalize(vectors, dim=-1).transpose(0, 1)
    cosines, size = (units @ units.transpose(1, 2)).flatten(), len(vectors)
    aspect, text, similar, different = torch.from_numpy(triplets).to(vectors.device).T
    # Plain indexing would add up its gradients in an order that changes from run to run.
    near, far = (
        cosines.index_select(0, (aspect * size + text) * size + other)
        for other in (similar, different)
    )
    counts = torch.bincount(aspect)
    return ((1 - near + far).relu() / counts[aspect]).sum() / counts.count_nonzero()


def cross_auc(vectors: Tensor, triplets: Rows) -> NDArray[np.float64]:
    """[a, b] is how often aspect a's vectors put the similar text first in aspect b's triplets.

    The vectors are centred, as a study's are.
    """
    units = functional.normalize(vectors.cpu(), dim=-1)
    units = functional.normalize(units - units.mean(dim=0), dim=-1).transpose(0, 1)
    cosines = (units @ units.transpose(1, 2)).numpy()
    aspect, text, similar, different = triplets.T
    wins = (np.sign(cosines[:, text, similar] - cosines[:, text, different]) + 1) / 2
    return np.stack([np.bincount(aspect, own) / np.bincount(aspect) for own in wins])


def encode_labels(columns: pd.DataFrame, *, groups: bool) -> Labels:
    """Turn a column of strings for each aspect into labels. With `groups`, numbers are names."""
    values, is_scale = [], []
    for aspect, cells in columns.items():
        ratings = None if groups else _ratings(cells)
        known = cells.where(cells != "") if ratings is None else ratings
        _check_varied(str(aspect), known.dropna())
        # Ranks, so that one outlier cannot make all other ratings alike. Two groups are a scale.
        is_scale.append(ratings is not None or known.nunique() == 2)
        ranks = known.rank(method="average" if is_scale[-1] else "dense").astype(float)
        values.append((ranks - ranks.mean()) / ranks.std(ddof=0) if is_scale[-1] else ranks)
    return Labels(np.column_stack(values).astype(np.float32), np.array(is_scale))


def _ratings(cells: pd.Series) -> pd.Series | None:
    """None if the cells are names. "Ward 3" is a name, though "4 stars" and "4/5" are ratings."""
    read = {
        cell: parse_rating(cell) if is_number(cell) or not cell[0].isalpha() else None
        for cell in cells.unique()
        if not is_missing(cell)
    }
    ratings = cells.map(read).astype(float)
    return ratings if ratings.count() > _RATED_SHARE * cells.isin(read).sum() else None


def _check_varied(aspect: str, known: pd.Series) -> None:
    if known.nunique() == 1 and len(known) > 1:
        only = str(known.iloc[0]).removesuffix(".0")
        raise InputError(
            f'"{aspect}" has one class only: every text that counts has "{only:.40}". A lens '
            "learns from differences, so add texts with another rating or group."
        )
    if len(known) < _FEWEST_TEXTS:
        raise InputError(
            f'There are too few examples of "{aspect}": {counted(len(known), "different text")} '
            f"with a rating or group. Give at least {_FEWEST_TEXTS}; a thousand make a useful lens."
        )


def hold_out(
    labels: Labels, aspects: list[str], size: int, rng: np.random.Generator
) -> tuple[Rows, Rows]:
    """Rows to train on, and about `size` others. Each part has triplets of every aspect.

    Whole triplets are held out, since in small groups a random text would lose its partner.
    """
    labelled = np.flatnonzero(~np.isnan(labels.values).all(axis=1))
    size = max(size * len(labelled) // len(labels.values), 1)
    drawn = [labels.draw(index, labelled, size, rng) for index in range(len(aspects))]
    _require_triplets(aspects, drawn)
    in_turn = np.stack(drawn, axis=1)[..., 1:].reshape(size, -1)
    held_out: set[int] = set()
    for texts in in_turn:
        held_out.update(texts)
        if len(held_out) >= size:
            break
    training = np.setdiff1d(labelled, list(held_out))
    _require_triplets(aspects, [labels.draw(n, training, 1, rng) for n in range(len(aspects))])
    return training, np.setdiff1d(labelled, training)


def _require_triplets(aspects: list[str], drawn: list[Rows]) -> None:
    for aspect, triplets in zip(aspects, drawn, strict=True):
        if not len(triplets):
            raise InputError(
                f'There are too few examples of "{aspect}" to both train and check a lens: nearly '
                "all texts share one value, or nearly none do. Give it at least two ratings or "
                "groups with ten texts each, or ten groups with two."
            )
