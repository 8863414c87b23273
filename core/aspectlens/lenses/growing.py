"""An array that is filled piece by piece, so that the pieces need not all be kept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Growing:
    """Rows like those of `sample`. Room that is never filled takes addresses, not memory."""

    def __init__(self, sample: NDArray[Any], room: int) -> None:
        self._room = np.empty((room, *sample.shape[1:]), dtype=sample.dtype)
        self._used = 0

    @property
    def filled(self) -> NDArray[Any]:
        return self._room[: self._used]

    def extend(self, rows: NDArray[Any]) -> None:
        end = self._used + len(rows)
        if end > len(self._room):
            larger = np.empty((2 * end, *self._room.shape[1:]), dtype=self._room.dtype)
            larger[: self._used] = self.filled
            self._room = larger
        self._room[self._used : end] = rows
        self._used = end
