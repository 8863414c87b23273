"""What the default encoder makes of a word or a clause that it reads by itself."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aspectlens.lenses.keywords.arrays import Floats, mean_by
from aspectlens.lenses.keywords.passages import spelling_vectors
from aspectlens.lenses.keywords.recent import Recent
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pretrained import MINILM

WIDTH = 384
_BATCH = 2_000
_LONGEST = 400  # characters: a script without spaces can make a word of a whole page

_known: Recent[NDArray[np.float32]] = Recent(192 * 2**20)


def meanings(phrases: Sequence[str]) -> tuple[Floats, Floats]:
    """Each phrase's mean state in the last layer, and its spelling's vector: (phrases, WIDTH)."""
    rows = _known.get_all(phrases)
    new = [at for at, row in enumerate(rows) if row is None]
    for first in range(0, len(new), _BATCH):
        batch = new[first : first + _BATCH]
        for at, row in zip(batch, _encode([phrases[at][:_LONGEST] for at in batch]), strict=True):
            rows[at] = _known.put(phrases[at], row.copy(), row.nbytes + len(phrases[at]))
    both = np.array(rows, dtype=np.float32).reshape(len(rows), 2, WIDTH)
    return both[:, 0], both[:, 1]


def _encode(phrases: list[str]) -> Floats:
    pieces = load_encoder(MINILM).encode_apart(phrases)
    states = mean_by(pieces.passages, pieces.states, len(phrases))
    return np.stack([states, spelling_vectors(None, phrases, WIDTH)], axis=1)
