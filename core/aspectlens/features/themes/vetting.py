"""Tell clusters that make a point from those that only share a subject, such as "the strings".

A lens takes many harmless remarks for complaints, and these cluster by their nouns. Such a noun is
just as common in other clauses, whereas the words of a real complaint are seldom used otherwise.
"""

import numpy as np
import pandas as pd
import scipy

from aspectlens._util.arrays import Floats, Indices, ranges
from aspectlens.features.themes.grouping import LOOSE, NEAR, Centers
from aspectlens.features.themes.wordings import Wordings
from aspectlens.lenses.annotations import Annotations

_KNOWN = 0.3  # A cluster makes a known point if its clauses have this mean probability of one.
_OWN_WORDS = 0.55  # Any other needs words that are this exclusive to its sentiment,
_POINTLESS = 0.6  # and a lower mean probability than this of making no point.
_STRICT = 0.76  # the least cosine for joining a theme whose words are common in other clauses


def vetted(
    annotations: Annotations,
    clauses: pd.DataFrame,
    wordings: Wordings,
    centers: Centers,
    labels: Indices,
) -> Centers:
    """The centres that make a point, each asking more of a clause the more noise there is near."""
    size = len(centers.vectors)

    def mean(values: Floats) -> Floats:
        sums, texts = (
            np.bincount(labels + 1, one, size + 1)[1:]
            for one in (values * wordings.counts, wordings.counts)
        )
        return np.asarray(sums / texts, dtype=np.float32)

    exclusive = _exclusiveness(annotations, clauses, labels[wordings.of_clause], size)
    is_unusual = (exclusive >= _OWN_WORDS) & (mean(wordings.pointless) < _POINTLESS)
    least = np.interp(exclusive, [0.2, 0.8], [_STRICT, NEAR]).astype(np.float32)
    return centers._replace(least=least).take((mean(wordings.known) >= _KNOWN) | is_unusual)


def _exclusiveness(
    annotations: Annotations, clauses: pd.DataFrame, labels: Indices, size: int
) -> Floats:
    """For each cluster, how far its typical words keep to these clauses: 1 wholly, 0 by chance."""
    first, end = annotations.word_ranges(clauses)
    terms = annotations.term_ids[ranges(first, end - first)]
    owners, width = np.repeat(labels, end - first), len(annotations.terms)
    everywhere = np.maximum(np.bincount(annotations.term_ids, minlength=width), 1)
    # Where nearly all clauses have this sentiment, there is little else to hold a word against.
    usual = min(len(terms) / max(len(annotations.term_ids), 1), 0.5)
    rates = (np.bincount(terms, minlength=width) / everywhere - usual) / (1 - usual)
    counted = (owners != LOOSE) & annotations.is_content[terms]
    places = owners[counted], terms[counted]
    uses = scipy.sparse.csr_array((np.ones(counted.sum()), places), (size, width))
    uses.data **= 1.5
    weights = uses * np.log1p(len(annotations) / everywhere)
    return np.asarray(weights @ rates / np.maximum(weights.sum(axis=1), 1e-9), dtype=np.float32)
