"""Fit topics on a sample of the texts, and infer the topic weights of all of them."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Mask
from aspectlens._util.errors import InputError, check_seed, check_whole
from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.display.prose import counted
from aspectlens.features.topics.model import TermUsage, Topics, as_terms, whole_texts
from aspectlens.features.topics.phrases import find_phrases
from aspectlens.models.pretrained import MINILM, MULTILINGUAL, Pretrained
from aspectlens.text.language import NOTABLE_SHARE, notable_share_not_english
from aspectlens.text.stop_words import is_worth_listing
from aspectlens.text.words import find_words

FEWEST_TOPICS, MOST_TOPICS = 2, 200
_SAMPLE_SIZE = 4000
_DEFAULT_TOPICS = 20
_WORDS_WITH_PHRASES = 60  # of each topic


def fit_topics(
    corpus: Corpus | pd.DataFrame | Iterable[str],
    k: int = _DEFAULT_TOPICS,
    seed: int = 0,
    *,
    model: str | Path | None = None,
    progress: Progress = no_progress,
) -> Topics:
    """Find k topics in the titles and texts.

    Duplicates count once in the fit, but each still gets its row of weights. The same texts and
    seed give the same topics in any order.
    `model` is a BERT-like encoder, by its name on the hub or its folder. The default reads English.
    """
    table = as_corpus(corpus).table
    encoder = MINILM if model is None else Pretrained(str(model))
    texts = whole_texts(table)
    rows = fullest_copies(table, texts, np.asarray(table["duplicate_of"] == ""))
    return fit_on_rows(texts, rows, k, seed, encoder, progress)


def fullest_copies(table: pd.DataFrame, texts: Sequence[str], chosen: Mask) -> list[int]:
    """Return for each chosen row the row with the longest text, among it and its duplicates.

    Copies can differ a little, and which of them counts as the original follows the rows' order.
    """
    fullest = {table_id: row for row, table_id in enumerate(table["id"].tolist()) if chosen[row]}
    for row, original in enumerate(table["duplicate_of"].tolist()):
        if original in fullest and original:
            fullest[original] = max(fullest[original], row, key=lambda r: (len(texts[r]), texts[r]))
    return list(fullest.values())


def suggest_k(texts: int) -> int:
    """Suggest a number of topics that suits this many texts."""
    return int(np.clip(round((texts / 2) ** 0.5), FEWEST_TOPICS, _DEFAULT_TOPICS))


def fit_on_rows(
    texts: Sequence[str], rows: list[int], k: int, seed: int, model: Pretrained, progress: Progress
) -> Topics:
    """Fit topics to the texts at `rows`, and infer the weights of all the texts."""
    check_whole("The number of topics", k, FEWEST_TOPICS, MOST_TOPICS, usual=suggest_k(len(rows)))
    check_seed(seed)
    k, seed = int(k), int(seed)
    sample = _sample([texts[row] for row in rows], k, seed)
    foreign = notable_share_not_english(sample)
    notes, segmented = _language_notes(foreign, model), foreign >= NOTABLE_SHARE
    for note in notes:
        warnings.warn(note, stacklevel=3)
    progress("Loading the model", 0, 1)
    from aspectlens.features.topics.clusters import soft_clusters
    from aspectlens.features.topics.network import as_input, learn_vocabulary, piece_vectors
    from aspectlens.features.topics.ranking import term_scores, without_headings
    from aspectlens.features.topics.training import opening_vectors, train_network

    spaced = as_terms(sample, segmented)
    vocabulary, vectors = learn_vocabulary(spaced), piece_vectors(spaced, model)
    bags, center = vocabulary.bags(spaced), vectors.mean(axis=0)
    clusters = soft_clusters(opening_vectors(sample, model, progress), vectors, k)
    network = train_network(bags, as_input(vectors, center), clusters, seed, progress)
    # The widest layers are kept in half precision, which halves what a study stores.
    layers = {
        name: (values.half() if name.startswith("from_") else values).numpy()
        for name, values in network.state_dict().items()
    }
    found = Topics(
        weights=np.zeros((0, k), dtype=np.float32),
        seed=seed,
        fitted_on=len(sample),
        aspect=None,
        _model=model,
        _counts=pd.DataFrame({"term": vocabulary.terms, "count": bags.sum(axis=0)}),
        _center=center,
        _layers=layers,
        notes=tuple(notes),
        _segmented=segmented,
    )
    found = _largest_first(replace(found, weights=found._infer(texts, progress)), rows)
    row_of = {texts[row]: row for row in rows}
    shares = found.weights[[row_of[text] for text in sample]]
    prose = [without_headings(text) for text in sample]
    prose_bags = bags if prose == sample else vocabulary.bags(as_terms(prose, segmented))
    scores = term_scores(prose_bags, shares)
    best = found._terms[np.argsort(-scores, axis=1, kind="stable")[:, :_WORDS_WITH_PHRASES]]
    phrases = find_phrases(
        prose, shares.argmax(axis=1), best.tolist(), vocabulary.terms, segmented=segmented
    )
    return replace(found, _usage=TermUsage(scores, phrases))


def _language_notes(share: float, model: Pretrained) -> list[str]:
    if model != MINILM or share < NOTABLE_SHARE:
        return []
    return [
        f"About {share:.0%} of the texts do not look English, and these topics were found by "
        f"a model that reads English. Translate them, or use the model {MULTILINGUAL.name}."
    ]


def _sample(texts: list[str], k: int, seed: int) -> list[str]:
    """Draw texts by their hashes, whatever their order. No two have the same content words."""

    def lot(text: str) -> bytes:
        return hashlib.sha256(f"{seed} {text}".encode(errors="surrogatepass")).digest()

    sample: dict[frozenset[str], str] = {}
    for text in sorted(texts, key=lot):
        if words := frozenset(filter(is_worth_listing, set(find_words(text.lower())))):
            sample.setdefault(words, text)
        if len(sample) == _SAMPLE_SIZE:
            break
    if not sample:
        raise InputError(
            "No text has words to make topics of, besides numbers and words such as “the”. "
            "Check the text column, or choose other texts."
        )
    if len(sample) == 1:
        cause = "There is only one text" if len(texts) == 1 else "The texts all have the same words"
        raise InputError(
            f"{cause} once repeats are left out, so there are no topics to tell apart. "
            "Add different texts."
        )
    if len(sample) < k:
        raise InputError(
            f"{k} topics are more than {counted(len(sample), 'different text')} can fill. "
            f"Ask for {len(sample)} at most; {suggest_k(len(sample))} would suit."
        )
    return list(sample.values())


def _largest_first(topics: Topics, rows: list[int]) -> Topics:
    dominant = topics._dominant[rows]
    order = np.argsort(-np.bincount(dominant[dominant >= 0], minlength=len(topics)), kind="stable")
    layers = {
        name: values if name.startswith("from_") else values[order]
        for name, values in topics._layers.items()
    }
    return replace(topics, weights=np.ascontiguousarray(topics.weights[:, order]), _layers=layers)
