"""Tell clusters that make a point from those that only share a subject, such as "the strings".

A lens takes many harmless remarks for complaints, and these cluster by their nouns. Such a noun is
just as common in other clauses, whereas the words of a real complaint are seldom used otherwise.
"""

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Floats, Indices, ranges
from aspectlens.features.themes.grouping import LOOSE, Centers, Space, nearest
from aspectlens.features.themes.wordings import Wordings
from aspectlens.lenses.annotations import Annotations

_KNOWN = 0.3  # A cluster makes a known point if its clauses have this mean probability of one.
# Any other needs a lower mean probability than this of making no point. An unusual complaint also
# seems pointless to the encoder, so the limit rises with the exclusiveness of its words.
_POINTLESS, _LEEWAY = (0.58, 0.88), (0.45, 0.7)
_BY_CHANCE, _CLOSE = 6, 0.85  # Fewer texts come together by chance, unless they are this close.
_INTERJECTION = 12  # Clauses of fewer bytes, such as "lol", get no leeway.
_MOST_USUAL = 0.65
# A large cluster draws in more noise, and its count is more likely to be reported, so it is held to
# higher standards. The pairs below are for a small and a large one, of so many texts.
_SIZES = 14, 40
_OWN_WORDS = 0.3, 0.55  # how exclusive the words of an unknown point must be
_EXCLUSIVENESS_IF_SMALL, _EXCLUSIVENESS_IF_LARGE = (0.15, 0.4), (0.2, 0.55)
_LEAST_IF_SMALL, _LEAST_IF_LARGE = (0.68, 0.46), (0.82, 0.73)  # cosines, by that exclusiveness
_LEAST_IF_KNOWN = 0.56  # A small cluster with a known point asks no more than this.
_BELOW_MEDIAN, _STRICTEST = 0.07, 0.84  # A large one also wants clauses nearly as close as its own.


def vetted(
    annotations: Annotations,
    clauses: pd.DataFrame,
    wordings: Wordings,
    space: Space,
    centers: Centers,
    labels: Indices,
) -> Centers:
    """The centres that make a point, each asking more of a clause the more noise there is near."""
    own = np.flatnonzero(labels != LOOSE)
    columns = {
        "known": wordings.known[own],
        "pointless": wordings.pointless[own],
        "texts": wordings.counts[own],
        "bytes": [len(wordings.texts[at].encode(errors="replace")) for at in own],
        "fit": np.vecdot(wordings.vectors[own], centers.vectors[labels[own]]),
    }
    summaries = {"known": "mean", "pointless": "mean", "texts": "sum"}
    summaries |= {"bytes": "median", "fit": "median"}
    clusters = pd.DataFrame(columns).groupby(labels[own]).agg(summaries)
    known, pointless, texts, length, fit = clusters.to_numpy(dtype=float).T
    exclusive = _exclusiveness(annotations, clauses, labels[wordings.of_clause], len(clusters))
    is_unusual = (exclusive >= np.interp(texts, _SIZES, _OWN_WORDS)) & (
        pointless < np.interp(exclusive, _LEEWAY, _POINTLESS)
    )
    is_unusual &= (texts >= _BY_CHANCE) | (fit >= _CLOSE)
    is_unusual &= (length >= _INTERJECTION) | (pointless < _POINTLESS[0])
    small = np.interp(exclusive, _EXCLUSIVENESS_IF_SMALL, _LEAST_IF_SMALL)
    small = np.where(known >= _KNOWN, small.clip(max=_LEAST_IF_KNOWN), small)
    large = np.interp(exclusive, _EXCLUSIVENESS_IF_LARGE, _LEAST_IF_LARGE)
    large = np.clip(fit - _BELOW_MEDIAN, large, _STRICTEST)
    kept = np.flatnonzero((known >= _KNOWN) | is_unusual)

    def strict_for(sizes: Floats) -> Centers:
        least = small + (large - small) * np.interp(sizes, _SIZES, (0, 1))
        return centers._replace(least=least.astype(np.float32)).take(kept)

    # A small cluster may grow on the clauses of the neighbours that have been dropped.
    joined, _ = nearest(space, strict_for(texts))
    gathered = np.bincount(np.append(kept, LOOSE)[joined] + 1, wordings.counts, len(texts) + 1)[1:]
    return strict_for(np.maximum(texts, gathered))


def _exclusiveness(
    annotations: Annotations, clauses: pd.DataFrame, labels: Indices, size: int
) -> Floats:
    """For each cluster, how far its typical words keep to these clauses: 1 wholly, 0 by chance."""
    first, end = annotations.word_ranges(clauses)
    terms = annotations.term_ids[ranges(first, end - first)]
    owners, width = np.repeat(labels, end - first), len(annotations.terms)
    everywhere = np.maximum(np.bincount(annotations.term_ids, minlength=width), 1)
    # Where nearly all clauses have this sentiment, there is little else to hold a word against.
    usual = min(len(terms) / max(len(annotations.term_ids), 1), _MOST_USUAL)
    rates = (np.bincount(terms, minlength=width) / everywhere - usual) / (1 - usual)
    counted = (owners != LOOSE) & annotations.is_content[terms]
    places = owners[counted], terms[counted]
    uses = scipy.sparse.csr_array((np.ones(counted.sum()), places), (size, width))
    uses.data **= 1.5
    weights = uses * np.log1p(len(annotations) / everywhere)
    return np.asarray(weights @ rates / np.maximum(weights.sum(axis=1), 1e-9), dtype=np.float32)
