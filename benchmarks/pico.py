"""The pico lens: word F1, Cohen AUC and neighbour overlap, then speed and memory.

python -m benchmarks.pico --data FOLDER [--only f1|cohen|speed]
"""

import argparse
import multiprocessing
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import aspectlens as al
from aspectlens.lenses.reading import unit_rows
from benchmarks import common

ASPECTS = ["population", "intervention", "outcome"]
Vectors = NDArray[np.float32]


def score_highlights(data: Path, lens: str) -> None:
    test = common.load_rows(data, "ebm-nlp/test")
    tighter = common.load_rows(data, "ebm-nlp-mod/all")
    sets = {
        "ebm-nlp/dev": common.load_rows(data, "ebm-nlp/dev"),
        "ebm-nlp/test": test,
        "ebm-nlp-mod, dev rows": [row for row in tighter if row["ebm_nlp_split"] == "dev"],
    }
    scores = {}
    for name, rows in sets.items():
        spans = al.analyze([row["text"] for row in rows], lens).spans()
        scores[name] = common.word_f1(rows, common.spans_by_text(spans, len(rows)), ASPECTS)
    crowd = [row["spans_crowd"] for row in test]
    scores["the crowd on ebm-nlp/test"] = common.word_f1(test, crowd, ASPECTS)
    common.print_table("Word F1", scores)


def score_neighbors(data: Path, lens: str) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    rows = cohen_rows(data)
    reviews, joined = rows["review"].to_numpy(), (rows["title"] + " " + rows["text"]).tolist()
    study = al.analyze(rows[["title", "text"]], lens)
    vectors = [study.vectors(aspect) for aspect in ASPECTS]
    tfidf = TfidfVectorizer(stop_words="english", dtype=np.float32).fit_transform(joined)
    whole = common.peer_encode(joined)
    scores = {
        "pico": {"AUC": review_auc(np.hstack(vectors), reviews), "overlap": overlap(vectors)},
        "TF-IDF": {"AUC": review_auc(tfidf.toarray(), reviews)},
        "whole-text MiniLM": {"AUC": review_auc(whole, reviews)},
        "whole-text MiniLM, centred": {"AUC": review_auc(whole - whole.mean(axis=0), reviews)},
    }
    common.print_table(f"Cohen reviews, {len(rows):,} abstracts", scores)


def cohen_rows(data: Path) -> pd.DataFrame:
    """The abstracts that Jain et al. scored on."""
    rows = pd.DataFrame(common.load_rows(data, "cohen/included"))
    return rows[(rows["text"] != "") & rows["included_abstract"] & rows["single_review"]]


def review_auc(vectors: Vectors, reviews: NDArray[np.object_]) -> float:
    """The mean of `text_auc` per review, then over reviews."""
    return float(pd.Series(text_auc(vectors, reviews)).groupby(reviews).mean().mean())


def text_auc(vectors: Vectors, classes: NDArray[np.object_]) -> NDArray[np.float64]:
    """Each text ranks the others by cosine; those of its own class should come first."""
    from scipy.stats import rankdata

    units, labels = unit_rows(vectors), pd.factorize(classes)[0]
    others = ~np.eye(len(labels), dtype=bool)
    ranks = rankdata((units @ units.T)[others].reshape(len(labels), -1), axis=1)
    same = (labels[:, None] == labels)[others].reshape(ranks.shape)
    alike, unlike = same.sum(axis=1), (~same).sum(axis=1)
    return np.asarray(((ranks * same).sum(axis=1) - alike * (alike + 1) / 2) / (alike * unlike))


def overlap(spaces: list[Vectors], k: int = 10) -> float:
    """The share of a text's k nearest that two aspects have in common, over all pairs."""
    nearest = []
    for vectors in spaces:
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -np.inf)
        nearest.append(np.argsort(-cosines, axis=1, kind="stable")[:, :k])
    shares = [
        (a[:, :, None] == b[:, None, :]).any(axis=2).mean() for a, b in combinations(nearest, 2)
    ]
    return float(np.mean(shares))


def measure_speed(data: Path, lens: str) -> None:
    corpus = _abstracts(data)
    joined = (corpus.table["title"] + " " + corpus.table["text"]).tolist()
    # In a fresh process, so that the peer's memory is not counted.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        gigabytes = pool.apply(_peak_memory, (data, lens))
    al.analyze(joined[:50], lens)
    common.peer_encode(joined[:50])
    seconds = common.median_seconds(
        {
            "analyze and top_words": lambda: al.analyze(corpus, lens).top_words(),
            "sentence-transformers encode": lambda: common.peer_encode(joined),
        }
    )
    peer = seconds["sentence-transformers encode"]
    table = {
        name: {"seconds": time, "texts/s": len(corpus) / time, "times the peer": peer / time}
        for name, time in seconds.items()
    }
    table["analyze and top_words"]["peak GB"] = gigabytes
    common.print_table(f"Speed on {len(corpus):,} records, median of three", table)


def _abstracts(data: Path) -> al.Corpus:
    return al.read(data / "cohen" / "ACEInhibitors.ris.gz")


def _peak_memory(data: Path, lens: str) -> float:
    al.analyze(_abstracts(data), lens).top_words()
    return common.peak_gigabytes()


def main() -> None:
    parts = {"speed": measure_speed, "f1": score_highlights, "cohen": score_neighbors}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--lens", default="pico", help="another lens file to score")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.data, options.lens)


if __name__ == "__main__":
    main()
