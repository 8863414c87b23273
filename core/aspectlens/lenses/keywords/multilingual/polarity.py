"""Score the polarity of clauses in any language. `polarity.md` is the model card.

The multilingual model gives a text and its translation nearly the same vector, so a small network
that was trained on English carries over.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from aspectlens._util.arrays import Floats
from aspectlens.lenses.keywords.embeddings import Clauses, PolarityScores, gelu, max_by, sum_by

WEIGHTS = Path(__file__).with_name("polarity.safetensors")
INPUT_SCALE = 3.0  # brings the model's vectors to a variance of about 0.5
_SENTENCE_SHARE = 0.3  # of a clause's valence, because a short clause says little on its own
_VALENCE_SHIFT = -0.3  # in log-odds: without it, too many complaints pass for faint praise
_OPINION_SHIFT = 0.5  # in log-odds: a clause about an aspect is neutral less often than any clause
_KEYWORD_GAIN = 3.0  # brings a mild word such as "gut" near its pole, but not "question"
_FOCUS = 0.5  # scales the strength of a word on its own to its attention, before the softmax


def score_polarity(clauses: Clauses, vectors: Floats) -> PolarityScores:
    """`vectors` has the model's mean state for each clause."""
    valence, opinionated = log_odds(vectors).T
    sentence_ids, lengths = np.cumsum(~clauses.continues) - 1, clauses.ends - clauses.starts
    totals = np.bincount(sentence_ids, valence * lengths) / np.bincount(sentence_ids, lengths)
    valence = (1 - _SENTENCE_SHARE) * valence + _SENTENCE_SHARE * totals[sentence_ids]
    return PolarityScores(
        valence.astype(np.float32) + _VALENCE_SHIFT,
        opinionated + _OPINION_SHIFT,
        _attention(clauses),
    )


def as_one_sentiment(keywords: Clauses) -> Clauses:
    """Give all of a sentiment's keywords the valence of the clearest, and strengthen it.

    On its own a word may pass for another language's, as the German "toll" does. Left as it is, it
    would move the boundary between praise and blame.
    """
    if (scores := keywords.polarity) is None:
        return keywords
    clearest = _KEYWORD_GAIN * scores.valence[np.abs(scores.valence).argmax()]
    valence = np.full_like(scores.valence, clearest)
    return replace(keywords, polarity=scores._replace(valence=valence))


def log_odds(vectors: Floats) -> Floats:
    """Those of positive against negative, and of either against neutral: shape (vectors, 2)."""
    weights = _weights()
    hidden = INPUT_SCALE * vectors @ weights["1.weight"].T + weights["1.bias"]
    return np.asarray(gelu(hidden) @ weights["4.weight"].T + weights["4.bias"])


def _attention(clauses: Clauses) -> Floats:
    """A word carries its clause's opinion if it would be a strong one on its own."""
    valence, opinionated = log_odds(clauses.spellings).T
    scores = _FOCUS * (np.abs(valence) + opinionated)[clauses.term_ids] - 20 * ~clauses.is_content
    ids, scores = clauses.clause_ids, scores.astype(np.float32)
    raised = np.exp(scores - max_by(ids, scores, len(clauses), floor=-np.inf)[ids])
    return np.asarray(raised / sum_by(ids, raised, len(clauses))[ids])


@cache
def _weights() -> dict[str, Floats]:
    """The two layers of `recipes.multilingual.train`, under PyTorch's names."""
    return {name: one.astype(np.float32) for name, one in load_file(WEIGHTS).items()}
