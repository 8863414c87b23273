"""Topics beside LDA and BERTopic: NMI with the labels, NPMI, diversity and time.

python -m benchmarks.topics --data ../shared/data [--only ag-news] [--seeds 3] [--method LDA]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score

import aspectlens as al
from aspectlens.features.topics.network import learn_vocabulary
from aspectlens.text.words import find_words
from benchmarks import common

SETS = {"ag-news": "ag-news/test", "bbc-news": "bbc-news/corpus"}
TOPICS, TERMS = 20, 10
_WARM_UP = 300

Texts = tuple[str, ...]


@dataclass(frozen=True)
class TopicResult:
    """The topics that one method found."""

    clusters: NDArray[np.intp]  # each text's dominant topic
    terms: list[list[str]]
    shared_seconds: float = 0  # for work that is done once for all seeds


def by_aspectlens(texts: Texts, seed: int) -> TopicResult:
    topics = al.fit_topics(list(texts), k=TOPICS, seed=seed)
    terms = topics.terms(TERMS).groupby("topic")["term"].agg(list).tolist()
    return TopicResult(topics.weights.argmax(axis=1), terms)


def by_lda(texts: Texts, seed: int) -> TopicResult:
    """Run LDA on our vocabulary, so that no difference comes from a stop list."""
    vocabulary = learn_vocabulary(texts)
    model = LatentDirichletAllocation(TOPICS, max_iter=20, random_state=seed)
    clusters = model.fit_transform(vocabulary.bags(texts)).argmax(axis=1)
    best = np.argsort(-model.components_, axis=1)[:, :TERMS]
    return TopicResult(clusters, np.array(vocabulary.terms)[best].tolist())


def by_bertopic(texts: Texts, seed: int) -> TopicResult:
    """Run BERTopic's defaults, merged down to TOPICS. Outliers go to their nearest topic."""
    from bertopic import BERTopic
    from umap.umap_ import UMAP

    _compile_umap()
    vectors, seconds = _encoded(texts)
    known = learn_vocabulary(texts).index
    model = BERTopic(
        language="multilingual",  # for English it deletes punctuation, which joins words
        nr_topics=TOPICS + 1,  # it counts the outliers as one
        umap_model=UMAP(15, 5, min_dist=0.0, metric="cosine", random_state=seed, n_jobs=1),
        vectorizer_model=CountVectorizer(
            analyzer=lambda text: [w for w in find_words(text.lower()) if w in known]
        ),
    )
    clusters = model.fit_transform(list(texts), vectors)[0]
    if -1 in clusters:
        clusters = model.reduce_outliers(texts, clusters, strategy="embeddings", embeddings=vectors)
    listed = [top for topic, top in model.get_topics().items() if topic >= 0]
    terms = [[term for term, _ in top if term] for top in listed]
    return TopicResult(np.array(clusters), terms, seconds)


@cache
def _compile_umap() -> None:
    """UMAP searches in another way from 4,096 rows on, which the warm-up must compile too."""
    from umap.umap_ import UMAP

    points = np.random.default_rng(0).random((4200, 8), dtype=np.float32)
    UMAP(15, 5, metric="cosine", n_epochs=11, random_state=0, n_jobs=1).fit(points)


@cache
def _encoded(texts: Texts) -> tuple[NDArray[np.float32], float]:
    started = time.process_time()
    return common.peer_encode(texts), time.process_time() - started


def npmi(terms: list[str], spaced: list[str]) -> float:
    """Return the mean NPMI of all pairs of these terms. A pair that shares no text scores -1.

    A text has a phrase only if it has the phrase's words in a row.
    """
    present = np.array([[term in text for text in spaced] for term in map(_spaced, terms)], float)
    shares = present @ present.T / len(spaced)
    first, second = np.triu_indices(len(terms), 1)
    both, apart = shares[first, second] + 1e-12, shares[first, first] * shares[second, second]
    return float(
        np.where(shares[first, second] > 0, np.log(both / apart) / -np.log(both), -1).mean()
    )


def _spaced(text: str) -> str:
    return f" {' '.join(find_words(text.lower()))} "


def scores(found: TopicResult, texts: Texts, labels: NDArray[Any]) -> dict[str, float]:
    halves = {"NMI": slice(None), "even rows": slice(0, None, 2), "odd rows": slice(1, None, 2)}
    listed = [term for top in found.terms for term in top]
    spaced = list(map(_spaced, texts))
    coherence = [npmi(top, spaced) for top in found.terms]
    return {
        **{
            name: normalized_mutual_info_score(labels[rows], found.clusters[rows])
            for name, rows in halves.items()
        },
        "NPMI": float(np.mean(coherence)),
        "diversity": len(set(listed)) / len(listed),
        "phrases": np.mean([len(find_words(term)) > 1 for term in listed]),
        "largest": np.bincount(found.clusters).max() / len(texts),
        "topics": len(found.terms),
    }


METHODS: dict[str, Callable[[Texts, int], TopicResult]] = {
    "AspectLens": by_aspectlens,
    "LDA": by_lda,
    "BERTopic": by_bertopic,
}


def score_set(data: Path, name: str, methods: list[str] | None, seeds: int) -> None:
    rows = common.load_rows(data, SETS[name])
    texts, labels = tuple(row["text"] for row in rows), np.array([row["label"] for row in rows])
    table = {}
    for method in methods or METHODS:
        METHODS[method](texts[:_WARM_UP], 0)
        runs = []
        for seed in range(seeds):
            started = time.process_time()
            found = METHODS[method](texts, seed)
            # The time of the first seed already includes the shared work.
            seconds = time.process_time() - started + found.shared_seconds * bool(seed)
            runs.append({**scores(found, texts, labels), "CPU seconds": seconds})
        results = pd.DataFrame(runs)
        table[method] = {
            **{str(column): float(mean) for column, mean in results.mean().items()},
            "CPU seconds": results["CPU seconds"].median(),
            "lowest NMI": results["NMI"].min(),
            "lowest NPMI": results["NPMI"].min(),
        }
    common.print_table(f"{name}: {len(texts):,} texts, means of {seeds} seeds", table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", dest="methods", choices=METHODS, action="append")
    parser.add_argument("--seeds", type=int, default=3)
    common.run_parts(parser, {name: partial(score_set, name=name) for name in SETS})
