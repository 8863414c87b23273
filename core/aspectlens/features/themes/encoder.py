"""Give each clause a vector for the point that it makes. `points.md` is the model card.

A vector has two parts. The first is the clause's meaning, which serves for any subject. The second
is how likely the clause is to make each of some points that are common in reviews, and it draws
together wordings that share nothing, such as "died after a month" and "won't turn on".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.progress import Progress, no_progress
from aspectlens._util.threads import one_blas_thread
from aspectlens._util.vectors import unit_rows
from aspectlens.features.themes.quick_reader import WIDTH, Spelled, TrainedReader
from aspectlens.lenses.keywords.embeddings import mean_by, softmax
from aspectlens.models.batches import in_threads
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import MINILM, MULTILINGUAL, Pretrained
from aspectlens.models.shape import within

WEIGHTS = Path(__file__).with_name("points.safetensors")
HEADS = {MINILM: "english", MULTILINGUAL: "multilingual"}
# The kinds of point. The last two stand for a complaint that is not known, and for no point at all.
COMPLAINT, PRAISE, OTHER, NONE = range(4)

_POINT_WEIGHT, _POINT_POWER = 1.5, 0.7
_QUICK_SHARE = 0.5  # of the transformer's weight, where both have read a clause
_QUICK_BATCH, _CAREFUL_BATCH = 256, 500
_BATCHES_AHEAD = 8
_STAGE = "Reading the clauses"


class Head(NamedTuple):
    """Two linear maps from a transformer's unit vector, less `center`."""

    center: Floats
    meaning: Floats  # (width, WIDTH)
    points: Floats  # (width, points)
    bias: Floats

    def read(self, vectors: Floats) -> "Readings":
        centered = vectors - self.center
        return Readings(unit_rows(centered @ self.meaning), centered @ self.points + self.bias)


@dataclass(frozen=True)
class Readings:
    """What some clauses say."""

    meanings: Floats  # (clauses, WIDTH), as unit rows
    logits: Floats  # (clauses, points)

    def take(self, chosen: Indices | slice) -> "Readings":
        return Readings(self.meanings[chosen], self.logits[chosen])

    def blended(self, quick: "Readings") -> "Readings":
        meanings = unit_rows(self.meanings + _QUICK_SHARE * quick.meanings)
        return Readings(meanings, (self.logits + quick.logits) / 2)

    @cached_property
    def _probabilities(self) -> Floats:
        return softmax(self.logits)

    def points(self, kind: int | None) -> Floats:
        """Each point's probability, or 0 if it is of another kind. None allows any known one."""
        kinds = _weights()["kinds"]
        return self._probabilities * (kinds <= PRAISE if kind is None else kinds == kind)

    def vectors(self, kind: int | None, scores: Floats | float = 1.0) -> Floats:
        """A known point weighs less where `scores` says that the lens doubts the sentiment."""
        points = (self.points(kind) * np.sqrt(scores).reshape(-1, 1)) ** _POINT_POWER
        return unit_rows(np.hstack([self.meanings, _POINT_WEIGHT * points]))

    @property
    def pointless(self) -> Floats:
        """The probability that a clause makes no point, which is also high for unusual ones."""
        return np.asarray(self.points(NONE).sum(axis=1))

    @property
    def general(self) -> Floats:
        """The probability that a clause gives a verdict without a reason."""
        return np.asarray(self._probabilities @ _weights()["general"])


def read_quickly(texts: Sequence[str], progress: Progress = no_progress) -> Readings:
    """By the small network, which knows only English."""
    reader, found = _quick_reader(), _blank(len(texts))
    if not len(texts):
        return found
    spelled = reader.embed(Spelled.of(texts))

    def read(first: int) -> int:
        own = np.arange(first, min(first + _QUICK_BATCH, len(texts)))
        meanings, logits = reader.read(spelled.batch(own))
        found.meanings[own], found.logits[own] = unit_rows(meanings), logits
        return first

    with one_blas_thread():
        for first in in_threads(read, range(0, len(texts), _QUICK_BATCH), lead=_BATCHES_AHEAD):
            progress(_STAGE, first, len(texts))
    return found


def read_carefully(
    model: Pretrained, texts: Sequence[str], progress: Progress = no_progress
) -> Readings:
    """By one of the transformers in `HEADS`, which takes thirty times as long."""
    if not len(texts):
        return _blank(0)
    head = Head(*(_weights()[f"{HEADS[model]}.{name}"] for name in Head._fields))
    return head.read(embed_clauses(model, texts, progress))


def embed_clauses(
    model: Pretrained, texts: Sequence[str], progress: Progress = no_progress
) -> Floats:
    parts = []
    for first in range(0, len(texts), _CAREFUL_BATCH):
        progress(f"{_STAGE} closely", first, len(texts))
        batch = [plain_form(text) for text in texts[first : first + _CAREFUL_BATCH]]
        pieces = load_encoder(model).encode_apart(batch)
        parts.append(mean_by(pieces.passages, pieces.states, len(batch)))
    return unit_rows(np.concatenate(parts))


def plain_form(text: str) -> str:
    """Without the spacing and the final marks, which add no meaning."""
    return " ".join(text.split()).strip(" .!。！")


def _blank(size: int) -> Readings:
    widths = WIDTH, len(_weights()["kinds"])
    return Readings(*(np.zeros((size, width), dtype=np.float32) for width in widths))


@cache
def _weights() -> dict[str, Floats]:
    return {name: one.astype(np.float32) for name, one in load_file(WEIGHTS).items()}


def _quick_reader() -> TrainedReader:
    return TrainedReader(within(_weights(), "quick"))
