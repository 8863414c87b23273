"""Turn clause predictions into what a study stores: gates, vectors, opinions and labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.keywords.embeddings import (
    MODIFIERS,
    Clauses,
    Records,
    WordVectors,
    max_by,
    sum_by,
)
from aspectlens.lenses.keywords.judge import Judge, Pairs
from aspectlens.lenses.keywords.model import ClausePredictions, JointTopicModel
from aspectlens.models import GateHook
from aspectlens.text.words import Words

THRESHOLD = 0.5
_JUST_BELOW = np.float32(0.49)
_FILLED_IN = np.float32(0.6)  # the strength of a word that is highlighted for its neighbours' sake
_REACH = 5  # the most words from an aspect word to an opinion word about it
_LONGEST_GAP = 2  # the most words between two highlighted ones that still make one phrase
_VALENCE_WEIGHT = 0.3
_COLUMN_TYPES = {
    "row": np.int32,
    "in_title": np.bool_,
    "start": np.int32,
    "end": np.int32,
    "aspect": np.int16,
    "sentiment": np.int16,
    "score": np.float32,
}
_CLAUSE_TYPES = {name: kind for name, kind in _COLUMN_TYPES.items() if name != "aspect"}


class _Stances(NamedTuple):
    """Each clause's sentiment toward each aspect."""

    sentiments: Floats  # (clauses, aspects, sentiments): their probabilities, if it is not neutral
    opinionated: Floats  # (clauses, aspects): the probability that it is not neutral


def annotate(
    texts: Records,
    batches: Iterable[Clauses],
    model: JointTopicModel,
    judge: Judge | None,
    gate_hook: GateHook | None,
) -> Annotations:
    words = texts.words
    records, aspects = len(words.bounds) - 1, len(model.aspect_seeds.topics)
    sentiments, width = len(model.sentiments.polarities), model.projection.shape[1]
    gates = np.zeros((len(words), aspects), dtype=np.float32)
    vectors = np.zeros((records, aspects + bool(sentiments), width), dtype=np.float32)
    aspect_votes = np.zeros((records, aspects), dtype=np.float32)
    sentiment_votes = np.zeros((records, aspects, sentiments), dtype=np.float32)
    opinions, judged, first_words = [], [], [np.zeros(0, dtype=np.intp)]
    for clauses in batches:
        predictions = model.predict(clauses)
        batch_gates = pooling_gates = _phrase_gates(clauses, predictions)
        if gate_hook is not None:
            states = np.hstack([clauses.states[:], clauses.spellings[clauses.term_ids]])
            batch_gates = gate_hook(words, clauses.words, batch_gates, states)
            pooling_gates = batch_gates * clauses.is_content[:, None]
            presence = max_by(clauses.clause_ids, batch_gates, len(clauses))
            predictions = predictions._replace(presence=presence)
        gates[clauses.words] = batch_gates
        own = slice(clauses.rows[0], clauses.rows[-1] + 1)
        rows, size = clauses.rows - own.start, own.stop - own.start
        vectors[own] += _record_vectors(clauses, predictions, pooling_gates, model.projection, rows)
        aspect_votes[own] += sum_by(rows, predictions.label_votes, size)
        pairs = Pairs(
            *np.nonzero(max_by(clauses.clause_ids, batch_gates, len(clauses)) >= THRESHOLD)
        )
        stances = _clause_stances(predictions)
        if judge is not None and len(pairs.clauses):
            scores, as_a_whole = judge(texts, clauses, pairs), stances.opinionated[pairs]
            stances.sentiments[pairs], stances.opinionated[pairs] = model.sentiments.toward(
                clauses, pairs.clauses, scores, as_a_whole
            )
        votes = sum_by(rows, _sentiment_votes(predictions.presence, stances), size)
        sentiment_votes[own] += votes.reshape(size, aspects, sentiments)
        opinions.append(_opinions(clauses, pairs, predictions.presence, stances))
        judged.append(_judged_clauses(clauses, predictions))
        first_words.append(clauses.words[np.diff(clauses.clause_ids, prepend=-1) > 0])
    return Annotations.from_gates(
        _with_breaks(words, np.concatenate(first_words)),
        gates,
        vectors,
        [THRESHOLD] * aspects,
        opinions=_joined(opinions, _COLUMN_TYPES),
        clauses=_joined(judged, _CLAUSE_TYPES),
        labels=_labels(aspect_votes, sentiment_votes),
    )


def _phrase_gates(clauses: Clauses, predictions: ClausePredictions) -> Floats:
    """Highlight the words that name an aspect, the opinion words near them, and short gaps.

    A gate reaches the threshold somewhere in a clause exactly when the clause is about the aspect.
    The result has shape (words, aspects). The arrays on the way are transposed, because NumPy is
    several times faster along the longer axis.
    """
    clause_ids = clauses.clause_ids
    peaks = max_by(clause_ids, predictions.affinity, len(clauses), floor=1e-12)
    presence = predictions.presence.T.take(clause_ids, axis=1)
    present = presence >= THRESHOLD
    naming = np.ascontiguousarray(predictions.affinity.T) / peaks.T.take(clause_ids, axis=1)
    # A word that names one of the clause's aspects is not an opinion about another.
    taken = (naming * present).max(axis=0)
    free = taken < THRESHOLD
    opinion = predictions.emphasis * (1 - taken) * _is_nearest(clause_ids, naming, present)
    strength = np.maximum(naming, np.minimum(opinion + naming, 0.9))
    strength = _fill_gaps(clause_ids, _extend(clauses, strength, free), free)
    highlighted = present & (strength >= THRESHOLD)
    graded = presence * strength
    gates = np.where(highlighted, np.maximum(graded, THRESHOLD), np.minimum(graded, _JUST_BELOW))
    return np.ascontiguousarray(gates.T, dtype=np.float32)


def _is_nearest(clause_ids: Indices, naming: Floats, present: Mask) -> Mask:
    """Whether each aspect is named within reach of each word, with no other named closer."""
    distances = np.minimum(*_distances(clause_ids, present & (naming >= THRESHOLD), _REACH))
    return np.asarray(distances <= np.minimum(distances.min(axis=0), _REACH))


def _extend(clauses: Clauses, strength: Floats, free: Mask) -> Floats:
    """Extend a highlight to the rest of "sea bass", and to the "not" of "not bad"."""
    beside = np.minimum(*_distances(clauses.clause_ids, strength >= THRESHOLD, 1)) == 1
    strength = np.maximum(strength, _FILLED_IN * (beside & free & clauses.is_content))
    _, after = _distances(clauses.clause_ids, strength >= THRESHOLD, 2)
    modifying = (after <= 2) & clauses.is_among(MODIFIERS)
    return np.asarray(np.maximum(strength, _FILLED_IN * modifying))


def _fill_gaps(clause_ids: Indices, strength: Floats, free: Mask) -> Floats:
    before, after = _distances(clause_ids, strength >= THRESHOLD, _LONGEST_GAP + 1)
    return np.maximum(strength, _FILLED_IN * (free & (before + after <= _LONGEST_GAP + 1)))


def _distances(
    clause_ids: Indices, marked: Mask, reach: int
) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """How many words back and ahead the clause's nearest marked word is, at most `reach` + 1."""
    beyond = np.int8(reach + 1)
    back, ahead = marked * beyond, marked * beyond
    for step in range(1, beyond):
        nearness = (clause_ids[step:] == clause_ids[:-step]) * (beyond - step)
        np.maximum(back[:, step:], marked[:, :-step] * nearness, out=back[:, step:])
        np.maximum(ahead[:, :-step], marked[:, step:] * nearness, out=ahead[:, :-step])
    return beyond - back, beyond - ahead


def _record_vectors(
    clauses: Clauses,
    predictions: ClausePredictions,
    gates: Floats,
    projection: Floats,
    rows: Indices,
) -> Floats:
    """Each record's vector for each aspect, and one for sentiment: (records, spaces, width)."""
    size = rows[-1] + 1
    reduced = WordVectors(predictions.vectors.table @ projection, predictions.vectors.ids)
    word_rows = rows[clauses.clause_ids]
    spaces = [reduced.sum_by(word_rows, size, gate**2) for gate in gates.T]
    if predictions.sentiments.size:
        wording = unit_rows(reduced.sum_by(clauses.clause_ids, len(clauses), predictions.emphasis))
        features = [predictions.sentiments * predictions.opinionated[:, None]]
        # Static embeddings do not show how strong an opinion is, so the valence is added.
        if clauses.polarity is not None and not clauses.contextual:
            valence = _VALENCE_WEIGHT * clauses.polarity.valence[:, None]
            features += [np.maximum(valence, 0), np.maximum(-valence, 0)]
        # The sentiment itself weighs more than the words that express it.
        joined = np.hstack([*features, 0.6 * wording])[:, : projection.shape[1]]
        spaces.append(sum_by(rows, joined, size))
    return np.stack(spaces, axis=1)


def _clause_stances(predictions: ClausePredictions) -> _Stances:
    """Every aspect gets the sentiment of the clause as a whole."""
    aspects = predictions.presence.shape[1]
    each = predictions.sentiments, predictions.opinionated
    return _Stances(*(np.repeat(one[:, None], aspects, axis=1) for one in each))


def _sentiment_votes(presence: Floats, stances: _Stances) -> Floats:
    """Each clause's vote on the sentiment of each aspect, shape (clauses, aspects * sentiments)."""
    votes = ((0.5 + presence) * (0.05 + stances.opinionated))[:, :, None] * stances.sentiments
    return np.asarray(votes.reshape(len(votes), -1), dtype=np.float32)


def _opinions(clauses: Clauses, pairs: Pairs, presence: Floats, stances: _Stances) -> pd.DataFrame:
    """A row for each clause and aspect with a highlight. A neutral one has sentiment -1."""
    clause, aspect = pairs
    sentiment, confidence = _verdicts(stances.sentiments[pairs], stances.opinionated[pairs])
    return pd.DataFrame(
        {
            "row": clauses.rows[clause],
            "in_title": clauses.in_title[clause],
            "start": clauses.starts[clause],
            "end": clauses.ends[clause],
            "aspect": aspect,
            "sentiment": sentiment,
            "score": presence[pairs] * confidence,
        }
    )


def _judged_clauses(clauses: Clauses, predictions: ClausePredictions) -> pd.DataFrame:
    """A row for every clause, with its sentiment as a whole, whether or not it has an aspect."""
    verdicts = _verdicts(predictions.sentiments, predictions.opinionated)
    columns = clauses.rows, clauses.in_title, clauses.starts, clauses.ends, *verdicts
    return pd.DataFrame(dict(zip(_CLAUSE_TYPES, columns, strict=True)))


def _verdicts(probabilities: Floats, opinionated: Floats) -> tuple[Indices, Floats]:
    """The likeliest sentiment, which is -1 if neutral, and its probability."""
    if not probabilities.size:
        return np.full(len(opinionated), -1), np.ones(len(opinionated), dtype=np.float32)
    neutral = opinionated < 0.5
    confidence = np.where(neutral, 1 - opinionated, opinionated * probabilities.max(axis=1))
    return np.where(neutral, -1, probabilities.argmax(axis=1)), confidence


def _joined(parts: list[pd.DataFrame], types: Mapping[str, type]) -> pd.DataFrame:
    return pd.concat(parts or [pd.DataFrame(columns=list(types))], ignore_index=True).astype(types)


def _labels(aspect_votes: Floats, sentiment_votes: Floats) -> pd.DataFrame:
    """Each record's main aspect, and its sentiment about that aspect."""
    rows, aspect = np.arange(len(aspect_votes)), aspect_votes.argmax(axis=1)
    votes = sentiment_votes[rows, aspect]
    sentiment = votes.argmax(axis=1) if votes.shape[1] else np.full(len(rows), -1)
    labels = {"row": rows, "aspect": aspect, "sentiment": sentiment}
    return pd.DataFrame({name: one.astype(_COLUMN_TYPES[name]) for name, one in labels.items()})


def _with_breaks(words: Words, first_words: Indices) -> Words:
    """The words as if each clause opened a paragraph, so that no span joins two opinions."""
    before = words.before.copy()
    before[first_words] = len(words.gaps)
    return replace(words, before=before, gaps=[*words.gaps, "\n\n"])
