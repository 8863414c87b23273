"""From a judgement of each clause to what a study stores: gates, vectors, opinions and labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens.corpus.words import Words
from aspectlens.lenses.base import Regate
from aspectlens.lenses.keywords.arrays import Floats, Indices, Mask, max_by, sum_by
from aspectlens.lenses.keywords.passages import MODIFIERS, Clauses
from aspectlens.lenses.keywords.topics import Judgement, Topics
from aspectlens.lenses.reading import Reading, unit_rows

THRESHOLD = 0.5
_BELOW = np.float32(0.49)
_REACH = 5  # words between an aspect's name and what is said of it
_LONGEST_BRIDGE = 2  # unlit words between two lit ones that still make one phrase
_OPINION_TYPES = {
    "row": np.int32,
    "in_title": np.bool_,
    "start": np.int32,
    "end": np.int32,
    "aspect": np.int16,
    "sentiment": np.int16,
    "score": np.float32,
}


def collect_findings(
    words: Words, batches: Iterable[Clauses], topics: Topics, regate: Regate | None = None
) -> Reading:
    records, aspects = len(words.bounds) - 1, len(topics.aspects.topics)
    sentiments = len(topics.sentiments.poles)
    gates = np.zeros((len(words), aspects), dtype=np.float32)
    vectors = np.zeros((records, aspects + bool(sentiments), topics.axes.shape[1]), np.float32)
    evidence = np.zeros((records, aspects), dtype=np.float32)
    votes = np.zeros((records, aspects, sentiments), dtype=np.float32)
    opinions, openers = [], [np.zeros(0, dtype=np.intp)]
    for clauses in batches:
        judgement = topics.judge(clauses)
        own_gates = pooled = phrase_gates(clauses, judgement)
        if regate is not None:
            states = np.hstack([clauses.states, clauses.spellings[clauses.term_ids]])
            own_gates = regate(words, clauses.words, own_gates, states)
            pooled = own_gates * clauses.content[:, None]
            judgement = judgement._replace(presence=max_by(clauses.owners, own_gates, len(clauses)))
        gates[clauses.words] = own_gates
        own = slice(clauses.rows[0], clauses.rows[-1] + 1)
        rows, size = clauses.rows - own.start, own.stop - own.start
        vectors[own] += _vectors(clauses, judgement, pooled, topics.axes, rows)
        evidence[own] += sum_by(rows, judgement.evidence, size)
        votes[own] += sum_by(rows, _votes(judgement), size).reshape(votes[own].shape)
        opinions.append(_opinions(clauses, judgement, own_gates))
        openers.append(clauses.words[np.diff(clauses.owners, prepend=-1) > 0])
    return Reading.from_gates(
        _with_breaks(words, np.concatenate(openers)),
        gates,
        vectors,
        [THRESHOLD] * aspects,
        opinions=_join_opinions(opinions),
        labels=_labels(evidence, votes),
    )


def phrase_gates(clauses: Clauses, judgement: Judgement) -> Floats:
    """Light the words that name an aspect, those that judge it, and short gaps between them.

    A gate reaches the threshold somewhere in a clause just when the clause is about the aspect.
    """
    owners, affinity = clauses.owners, judgement.affinity
    peaks = max_by(owners, affinity, len(clauses), empty=1e-12)[owners]
    presence = judgement.presence[owners]
    present = presence >= THRESHOLD
    naming = affinity / peaks
    # A word that names one of the clause's aspects is no opinion about another.
    taken = (naming * present).max(axis=1, keepdims=True)
    free = taken < THRESHOLD
    judging = judgement.emphasis[:, None] * (1 - taken) * _is_nearest(owners, naming, present)
    strength = np.maximum(naming, np.minimum(judging + naming, 0.9))
    strength = _bridge(owners, _extend(clauses, strength, free), free)
    lit = present & (strength >= THRESHOLD)
    graded = presence * strength
    gates = np.where(lit, np.maximum(graded, THRESHOLD), np.minimum(graded, _BELOW))
    return np.asarray(gates, dtype=np.float32)


def _is_nearest(owners: Indices, naming: Floats, present: Mask) -> Mask:
    """Whether each aspect is named within reach of each word, and no other closer."""
    distances = np.minimum(*_distances(owners, present & (naming >= THRESHOLD)))
    return np.asarray(distances <= np.minimum(distances.min(axis=1, keepdims=True), _REACH))


def _extend(clauses: Clauses, strength: Floats, free: Mask) -> Floats:
    """Take in the rest of "sea bass", and the "not" of "not bad"."""
    before, after = _distances(clauses.owners, strength >= THRESHOLD)
    beside = clauses.content[:, None] & (np.minimum(before, after) == 1)
    strength = np.where(free & beside, np.maximum(strength, 0.6), strength)
    _, after = _distances(clauses.owners, strength >= THRESHOLD)
    modifying = clauses.among(MODIFIERS)[:, None] & (after <= 2)
    return np.where(modifying, np.maximum(strength, 0.6), strength)


def _bridge(owners: Indices, strength: Floats, free: Mask) -> Floats:
    before, after = _distances(owners, strength >= THRESHOLD)
    between = free & (before + after <= _LONGEST_BRIDGE + 1)
    return np.where(between, np.maximum(strength, 0.6), strength)


def _distances(owners: Indices, lit: Mask) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How many words back and ahead the nearest lit word of the same clause is, per column."""
    places = (np.arange(len(owners)) + 1000.0 * owners)[:, None]  # clauses lie far apart
    last = np.maximum.accumulate(np.where(lit, places, -np.inf))
    following = np.minimum.accumulate(np.where(lit, places, np.inf)[::-1])[::-1]
    return places - last, following - places


def _vectors(
    clauses: Clauses, judgement: Judgement, gates: Floats, axes: Floats, rows: Indices
) -> Floats:
    size = rows[-1] + 1
    reduced = judgement.vectors @ axes
    spaces = [sum_by(rows[clauses.owners], reduced, size, gate**2) for gate in gates.T]
    if judgement.sentiments.size:
        # Which sentiment it is weighs more than the words that say so.
        wording = unit_rows(sum_by(clauses.owners, reduced, len(clauses), judgement.emphasis))
        chances = judgement.sentiments * judgement.opinionated[:, None]
        tones = np.hstack([chances, 0.6 * wording])[:, : axes.shape[1]]
        spaces.append(sum_by(rows, tones, size))
    return np.stack(spaces, axis=1)


def _votes(judgement: Judgement) -> Floats:
    """Each clause's say in the sentiment of each aspect, shape (clauses, aspects * sentiments)."""
    weights = (0.5 + judgement.presence) * (0.05 + judgement.opinionated[:, None])
    votes = weights[:, :, None] * judgement.sentiments[:, None, :]
    return np.asarray(votes.reshape(len(votes), -1), dtype=np.float32)


def _opinions(clauses: Clauses, judgement: Judgement, gates: Floats) -> pd.DataFrame:
    clause, aspect = np.nonzero(max_by(clauses.owners, gates, len(clauses)) >= THRESHOLD)
    sentiment = np.full(len(clauses), -1)
    certainty = np.ones(len(clauses), dtype=np.float32)
    if judgement.sentiments.size:
        neutral = judgement.opinionated < 0.5
        sentiment = np.where(neutral, -1, judgement.sentiments.argmax(axis=1))
        held = judgement.opinionated * judgement.sentiments.max(axis=1)
        certainty = np.where(neutral, 1 - judgement.opinionated, held)
    return pd.DataFrame(
        {
            "row": clauses.rows[clause],
            "in_title": clauses.in_title[clause],
            "start": clauses.starts[clause],
            "end": clauses.ends[clause],
            "aspect": aspect,
            "sentiment": sentiment[clause],
            "score": judgement.presence[clause, aspect] * certainty[clause],
        }
    )


def _join_opinions(tables: list[pd.DataFrame]) -> pd.DataFrame:
    joined = pd.concat(tables or [pd.DataFrame(columns=list(_OPINION_TYPES))], ignore_index=True)
    return joined.astype(_OPINION_TYPES)


def _labels(evidence: Floats, votes: Floats) -> pd.DataFrame:
    rows, aspect = np.arange(len(evidence)), evidence.argmax(axis=1)
    sentiment = votes[rows, aspect].argmax(axis=1) if votes.shape[2] else np.full(len(rows), -1)
    return pd.DataFrame(
        {
            "row": rows.astype(np.int32),
            "aspect": aspect.astype(np.int16),
            "sentiment": sentiment.astype(np.int16),
        }
    )


def _with_breaks(words: Words, openers: Indices) -> Words:
    """The words as if each clause opened a paragraph, so that no span joins two opinions."""
    before = words.before.copy()
    before[openers] = len(words.gaps)
    return replace(words, before=before, gaps=[*words.gaps, "\n\n"])
