"""Score how well each word describes each topic."""

import numpy as np
from scipy.sparse import csr_array

from aspectlens._util.arrays import Floats
from aspectlens.text.headings import find_headings

_LEADING_WORDS = 10


def without_headings(text: str) -> str:
    """Cut out headings such as "OBJECTIVE", which tell a journal's style and not a subject."""
    for start, end, _ in reversed(find_headings(text)):
        text = f"{text[:start]}\n{text[end:]}"
    return text


def term_scores(bags: csr_array, shares: Floats) -> Floats:
    """Return shape (topics, terms), from counts (texts, terms) and topic shares (texts, topics).

    The score is p log(p / q), for a word's probability p in the topic and q in all texts. A text
    counts once, however often it repeats a word. A positive score is then multiplied by the
    weighted share of the topic's leading words that the word meets in some text.
    """
    present = (bags > 0).astype(np.float32).tocsc()
    counts = (present.T @ shares.astype(float)).T + 1e-12
    own, overall = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    scores = own * np.log(own / overall)
    # Without this, a small topic of short texts lists stray words that each come from one text.
    for row in scores:
        leading = np.argsort(-row, kind="stable")[:_LEADING_WORDS]
        meets = (present[:, leading].T @ present).toarray() > 0
        weights = row[leading].clip(min=1e-12)
        row *= np.where(row > 0, weights @ meets / weights.sum(), 1)
    return np.ascontiguousarray(scores, dtype=np.float32)
