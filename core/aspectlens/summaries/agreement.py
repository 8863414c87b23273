"""Which sentences say the same as a quote."""

import numpy as np

from aspectlens.lenses.keywords.arrays import Indices, Mask
from aspectlens.lenses.reading import unit_rows
from aspectlens.summaries.meanings import leanings
from aspectlens.summaries.pool import Pool

_NEGATIONS = frozenset(
    {"no", "not", "never", "nor", "t", "cannot", "without", "hardly", "nothing", "none"}
    | {"dont", "didnt", "doesnt", "isnt", "wasnt", "wont", "cant"}
)
_POLAR = 0.5  # a word that leans less is neither praise nor blame
_WORDING_WEIGHT = 0.3  # of the very words in common, beside their meanings
_SAME = 0.64
_LEAST_IN_COMMON = 0.15  # with less, a sentence's meaning is not worth a look


class Agreement:
    """Two sentences agree if they use much the same words or words of like meaning, lean the
    same way, and are both negated or both not."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sizes = np.maximum(np.diff(pool.content.indptr), 1)
        self._negated = pool.sums(pool.words_among(_NEGATIONS)) > 0
        leaning = leanings(pool.vectors)
        self._tones = np.sign(pool.content @ np.where(np.abs(leaning) > _POLAR, leaning, 0))

    def with_quote(self, quote: int, among: Mask) -> Indices:
        """The closest agreeing sentence of each text that has one: the quote, then by closeness."""
        pool = self._pool
        own = pool.content[[quote]].toarray()[0]
        wording = pool.content @ own / np.sqrt(self._sizes * self._sizes[quote])
        alike = (self._negated == self._negated[quote]) & (self._tones == self._tones[quote])
        near = np.flatnonzero(among & alike & (wording >= _LEAST_IN_COMMON))
        meaning = unit_rows(pool.content[near] @ pool.vectors) @ unit_rows(own @ pool.vectors)
        closeness = _WORDING_WEIGHT * wording[near] + (1 - _WORDING_WEIGHT) * meaning
        order = np.argsort(-closeness, kind="stable")
        found = np.append(quote, near[order][closeness[order] >= _SAME])
        return found[np.sort(np.unique(pool.rows[found], return_index=True)[1])]
