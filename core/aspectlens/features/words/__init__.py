"""Which words get an aspect's highest gates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Indices, Mask, named_at
from aspectlens._util.errors import check_count
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.blocks import blocks, marked_words
from aspectlens.store.records import Ids
from aspectlens.store.view import CorrectedView

# Each word gets this many extra uses with a gate of zero, so that a word seen once cannot lead.
_PRIOR_USES = 5


def top_words(view: CorrectedView, n: int, ids: Ids) -> pd.DataFrame:
    check_count(n, "n")
    chosen = view.choose(ids)
    # Every click on the Words page asks again about the same texts.
    ranked = view.cache.get(
        "top words",
        lambda: rank_words(view.annotations, view.lens.aspects, chosen),
        source=chosen.tobytes(),
    )
    return ranked.groupby("aspect").head(n).reset_index(drop=True)


def texts_with_word(view: CorrectedView, aspect: str, word: str, ids: Ids) -> list[str]:
    """The texts that `top_words` counts for a word."""
    annotations, chosen, index = view.annotations, view.choose(ids), view.aspect_index(aspect)
    is_word = np.array([term == word for term in annotations.terms], dtype=bool)
    found = np.zeros(len(chosen), dtype=bool)
    for rows, block in blocks(annotations):
        users, _ = _distinct_uses(block, index, _counted(block, is_word, chosen[rows]))
        found[rows][users] = True
    return list(view.ids[found].tolist())


def rank_words(annotations: Annotations, aspects: Sequence[str], chosen: Mask) -> pd.DataFrame:
    """Per aspect, the chosen records' highlighted words, highest shrunk mean gate first.

    Columns: aspect, word, score, texts (those in which the word is part of a highlight).
    """
    size = len(annotations.terms)
    uses, gate_sums = np.zeros(size), np.zeros((len(aspects), size))
    texts = np.zeros(gate_sums.shape, dtype=np.int64)
    for rows, block in blocks(annotations):
        counted = _counted(block, annotations.is_content, chosen[rows])
        words = np.flatnonzero(counted)
        term_ids, gates = block.term_ids[words].astype(np.intp), block.gates.take(words, axis=0)
        uses += np.bincount(term_ids, minlength=size)
        for index in range(len(aspects)):
            gate_sums[index] += np.bincount(term_ids, gates[:, index], size)
            np.add.at(texts[index], _distinct_uses(block, index, counted)[1], 1)
    scores, (aspect_ids, term_ids) = gate_sums / (uses + _PRIOR_USES), np.nonzero(texts)
    order = np.lexsort((-scores[aspect_ids, term_ids], aspect_ids))
    best = aspect_ids[order], term_ids[order]
    return pd.DataFrame(
        {
            "aspect": named_at(list(aspects), best[0]),
            "word": named_at(annotations.terms, best[1]),
            "score": scores[best],
            "texts": texts[best],
        }
    )


def _counted(block: Annotations, terms: Mask, chosen: Mask) -> Mask:
    """The uses of these terms in the chosen records."""
    return np.repeat(chosen, np.diff(block.bounds)) & terms.take(block.term_ids)


def _distinct_uses(
    block: Annotations, aspect: int | None, counted: Mask
) -> tuple[Indices, Indices]:
    """The distinct pairs of row and counted term inside one aspect's highlights, or any's."""
    words = marked_words(block, aspect)
    words = words[counted[words]]
    size = max(len(block.terms), 1)
    pairs = block.rows[words].astype(np.int64) * size + block.term_ids[words]
    return np.divmod(pd.unique(pairs), size)
