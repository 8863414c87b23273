"""Turn each kind of table into a training set: texts, targets, batches and a held-out part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Rows
from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.corpus.columns import quote_names
from aspectlens.display.prose import counted
from aspectlens.features.lens_training import tables
from aspectlens.features.lens_training.distillation import word_soft_targets
from aspectlens.features.lens_training.triplets import Labels, TripletBatch, encode_labels, hold_out
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import Words, find_words, split_words

_FEWEST_EXAMPLES = 10
_FEWEST_MARKED = 3
_BATCH_TRIPLETS = 11
_BATCH_MARKED_TEXTS = 8
_BATCH_GRADED_TEXTS = 24
_HELD_OUT_TRIPLETS = 3_000  # per aspect
_MOST_SUMMARY_TRIPLETS = 9_000
_MOST_HELD_OUT = 500


@dataclass(frozen=True)
class TrainingSet:
    """The texts, a source of training batches, and whichever targets the table gives."""

    words: Words
    draw: Callable[[], TripletBatch]  # the next batch to train on
    held_out: TripletBatch
    sizes: tuple[int, int]  # examples to train on, and held out
    batch_size: int  # in examples
    marks: Floats | None = None  # (words, aspects): 1 in a span, 0 outside, NaN if unknown
    scores: Floats | None = None  # (texts, aspects): standard scores, or NaN
    soft_targets: Floats | None = None  # (words, aspects): the teacher's scores, or NaN
    is_graded: bool = False  # the lens learns to predict `scores`, and triplets only check it


def from_table(
    frame: pd.DataFrame,
    aspects: list[str],
    source: str,
    text: str | None,
    rng: Generator,
    progress: Progress,
) -> TrainingSet:
    """`source` is one of `tables.SOURCES`, and `text` names the text column."""
    if source == "spans":
        return _from_spans(frame, aspects, rng)
    if source == "triplets":
        return _from_triplets(frame, aspects, text, rng)
    if source == "summaries":
        return _from_summaries(frame, aspects, text, rng)
    return _from_labels(frame, aspects, text, rng, groups=source == "groups", progress=progress)


def _from_labels(
    frame: pd.DataFrame,
    aspects: list[str],
    text: str | None,
    rng: Generator,
    *,
    groups: bool,
    progress: Progress,
) -> TrainingSet:
    titles, texts = tables.titles_and_texts(frame, text, aspects)
    columns = pd.DataFrame({aspect: tables.labels(frame, aspect) for aspect in aspects})
    # A text on both sides of the split would flatter the scores, so repeats become one row.
    keys = pd.factorize(pd.Series(list(zip(titles, texts, strict=True))))[0]
    first_rows = np.unique(keys, return_index=True)[1]
    usable = _rows_with_words(titles, texts, first_rows)
    columns = columns.where(columns != "").groupby(keys).first().fillna("").iloc[keys[usable]]
    labels = encode_labels(columns, groups=groups)
    training, held_out = hold_out(labels, aspects, _held_out_size(len(usable)), rng)

    titles, texts = [titles[row] for row in usable], [texts[row] for row in usable]
    words, scores = split_words(titles, texts), np.where(labels.is_scale, labels.values, np.nan)

    is_graded = labels.is_graded
    rated = cycle([_shuffled_forever(training[~np.isnan(one[training])], rng) for one in scores.T])

    def draw() -> TripletBatch:
        if is_graded:  # The aspects take turns, so that one with few ratings is learnt too.
            rows = np.unique([next(own) for own in islice(rated, _BATCH_GRADED_TEXTS)])
            return TripletBatch.without_triplets(rows)
        drawn = _draw_triplets(labels, training, -(-_BATCH_TRIPLETS // len(aspects)), rng)
        return labels.all_among(np.unique(rng.permutation(drawn)[:_BATCH_TRIPLETS, 1:]))

    return TrainingSet(
        words,
        draw,
        TripletBatch.of(_draw_triplets(labels, held_out, _HELD_OUT_TRIPLETS, rng)),
        sizes=(len(training), len(held_out)),
        batch_size=_BATCH_GRADED_TEXTS if is_graded else 3 * _BATCH_TRIPLETS,
        scores=scores,
        soft_targets=word_soft_targets(
            titles, texts, words, scores, rng.permutation(training), progress, is_graded=is_graded
        ),
        is_graded=is_graded,
    )


def _from_triplets(
    frame: pd.DataFrame, aspects: list[str], text: str | None, rng: Generator
) -> TrainingSet:
    named, *others = (tables.cells(frame, name) for name in tables.TRIPLET_COLUMNS)
    titles, bodies = tables.titles_and_texts(frame, text, tables.TRIPLET_COLUMNS)
    own = [
        f"{title}\n{body}" if title else body for title, body in zip(titles, bodies, strict=True)
    ]
    numbers, texts = pd.factorize(pd.Series([*own, *others[0], *others[1]]))
    aspect = pd.Index(aspects).get_indexer(pd.Index(tables.labels(frame, "aspect")))
    triplets = np.column_stack([aspect, numbers.reshape(3, len(named)).T])
    has_words = np.array([bool(find_words(one)) for one in texts])
    usable = (aspect >= 0) & has_words[triplets[:, 1:]].all(axis=1)
    triplets = triplets[usable & (triplets[:, 2] != triplets[:, 3])]

    held_out = []
    for index, name in enumerate(aspects):
        anchors = np.unique(triplets[triplets[:, 0] == index, 1])
        if len(anchors) < _FEWEST_EXAMPLES:
            raise InputError(
                f'There are too few examples of "{name}": complete triplets for '
                f"{counted(len(anchors), 'text')}. Give at least {_FEWEST_EXAMPLES}, each with a "
                "similar and a different text; some hundreds make a useful lens."
            )
        size = max(_held_out_size(len(anchors) * len(aspects)) // len(aspects), 2)
        chosen = np.isin(triplets[:, 1], rng.choice(anchors, size, replace=False))
        held_out.append(chosen & (triplets[:, 0] == index))
    is_held_out = np.any(held_out, axis=0)
    words = split_words([""] * len(texts), list(texts))
    return _of_triplets(words, triplets[~is_held_out], triplets[is_held_out], rng)


def _from_summaries(
    frame: pd.DataFrame, aspects: list[str], text: str | None, rng: Generator
) -> TrainingSet:
    """The triplets of Jain et al. 2018.

    The similar text is the aspect's summary of another study in the group. The different one is
    that study's other summaries, with this aspect's taken from another group.
    """
    titles, texts = tables.titles_and_texts(frame, text, [*aspects, tables.GROUP_COLUMN])
    studies = _rows_with_words(titles, texts, np.arange(len(frame)))
    summaries = np.array([tables.cells(frame, name) for name in aspects], dtype=object).T[studies]
    group = np.array(tables.labels(frame, tables.GROUP_COLUMN), dtype=object)[studies]
    is_written = np.vectorize(lambda one: bool(find_words(one)), otypes=[bool])(summaries)
    columns = pd.DataFrame(np.where(is_written, group[:, None], ""), columns=aspects)
    labels = encode_labels(columns, groups=True)
    parts = hold_out(labels, aspects, _held_out_size(len(studies)), rng)

    composed: dict[str, int] = {}
    triplets = []
    for part in parts:
        count = min(2 * len(part), _MOST_SUMMARY_TRIPLETS // len(aspects))
        drawn = _draw_triplets(labels, part, count if part is parts[0] else count // 2, rng)
        for triplet in drawn:
            aspect, _, alike, other = triplet
            mixed = summaries[alike].copy()
            mixed[aspect] = summaries[other, aspect]
            pair = summaries[alike, aspect], "\n\n".join(rng.permutation(mixed))
            triplet[2:] = [len(studies) + composed.setdefault(one, len(composed)) for one in pair]
        triplets.append(drawn)
    words = split_words(
        [*(titles[row] for row in studies), *[""] * len(composed)],
        [*(texts[row] for row in studies), *composed],
    )
    return _of_triplets(words, triplets[0], triplets[1], rng, _words_in_summaries(words, summaries))


def _from_spans(table: pd.DataFrame, aspects: list[str], rng: Generator) -> TrainingSet:
    """`table` has the columns that `read_spans` gives."""
    titles, texts = table["title"].tolist(), table["text"].tolist()
    rows = _rows_with_words(titles, texts, np.arange(len(table)))
    if len(rows) < _FEWEST_EXAMPLES:
        raise InputError(
            f"There are too few examples: {counted(len(rows), 'text')}. Give at least "
            f"{_FEWEST_EXAMPLES} with spans; some hundreds make a useful lens."
        )
    words = split_words([titles[row] for row in rows], [texts[row] for row in rows])
    marks = _marks(words, table.iloc[rows], aspects)
    is_held_out = np.zeros(len(rows), dtype=bool)
    for index, aspect in enumerate(aspects):
        having = np.unique(words.rows[marks[:, index] == 1])
        if len(having) < _FEWEST_MARKED:
            found = sorted({span["label"] for spans in table["spans"] for span in spans})
            raise InputError(
                f'There are too few examples of "{aspect}": spans in '
                f"{counted(len(having), 'text')}. Mark it in at least {_FEWEST_MARKED}, or choose "
                f"other aspects among {quote_names(found)}."
            )
        if not is_held_out[having].any():
            is_held_out[rng.choice(having)] = True
    lacking = max(_held_out_size(len(rows)) - int(is_held_out.sum()), 0)
    is_held_out[rng.choice(np.flatnonzero(~is_held_out), lacking, replace=False)] = True
    training, held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    if not len(training):
        raise InputError("There are too few examples for so many aspects. Mark more texts.")
    return TrainingSet(
        words,
        lambda: TripletBatch.without_triplets(rng.permutation(training)[:_BATCH_MARKED_TEXTS]),
        TripletBatch.without_triplets(held_out),
        sizes=(len(training), len(held_out)),
        batch_size=_BATCH_MARKED_TEXTS,
        marks=marks,
    )


def _of_triplets(
    words: Words, training: Rows, held_out: Rows, rng: Generator, marks: Floats | None = None
) -> TrainingSet:
    held_out = rng.permutation(held_out)[:_HELD_OUT_TRIPLETS]
    size = min(2 * _BATCH_TRIPLETS, len(training))
    return TrainingSet(
        words,
        lambda: TripletBatch.of(training[rng.choice(len(training), size, replace=False)]),
        TripletBatch.of(held_out),
        sizes=(len(training), len(held_out)),
        batch_size=2 * _BATCH_TRIPLETS,
        marks=marks,
    )


def _marks(words: Words, table: pd.DataFrame, aspects: list[str]) -> Floats:
    marks = np.zeros((len(words), len(aspects)), dtype=np.float32)
    for row, (spans, looked_for) in enumerate(zip(table["spans"], table["aspects"], strict=True)):
        own = slice(words.bounds[row], words.bounds[row + 1])
        marks[own, [aspect not in looked_for for aspect in aspects]] = np.nan
        for span in spans:
            if span["label"] in aspects:
                inside = (words.starts[own] < span["end"]) & (words.ends[own] > span["start"])
                inside &= words.in_title[own] == (span.get("field") == "title")
                marks[own][inside, aspects.index(span["label"])] = 1
    return marks


def _words_in_summaries(words: Words, summaries: NDArray[np.object_]) -> Floats:
    """Mark the words of each study that its own summaries use, as weak labels for the gates."""
    marks = np.full((len(words), summaries.shape[1]), np.nan, dtype=np.float32)
    term_ids, terms = words.terms
    for (row, aspect), summary in np.ndenumerate(summaries):
        if used := set(filter(is_content_word, find_words(summary.lower()))):
            own = slice(words.bounds[row], words.bounds[row + 1])
            quoted = np.array([terms[term] in used for term in term_ids[own]])
            quoted[1:-1] |= quoted[:-2] & quoted[2:]  # "adults with asthma" is one phrase
            marks[own, aspect] = quoted
    return marks


def _draw_triplets(labels: Labels, rows: Rows, count: int, rng: Generator) -> Rows:
    aspects = range(len(labels.is_scale))
    return np.concatenate([labels.draw(aspect, rows, count, rng) for aspect in aspects])


def _shuffled_forever(rows: Rows, rng: Generator) -> Iterator[int]:
    while True:
        yield from rng.permutation(rows)


def _rows_with_words(titles: Sequence[str], texts: Sequence[str], rows: Rows) -> Rows:
    return rows[[bool(find_words(titles[row]) or find_words(texts[row])) for row in rows]]


def _held_out_size(examples: int) -> int:
    """A tenth, but up to a fifth of a small set."""
    return min(max(examples // 10, min(examples // 5, 100)), _MOST_HELD_OUT)
