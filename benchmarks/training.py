"""Lenses trained from ratings and groups, and pico, beside the baselines of Jain et al. 2018.

python -m benchmarks.training --data FOLDER [--only hotel|beer|cohen] [--method NAME ...]
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import aspectlens as al
from aspectlens._util.vectors import unit_rows
from aspectlens.features.lens_training.triplets import encode_labels
from benchmarks import common, neighbors
from benchmarks.baselines import abae, classic, dssm, nvdm
from benchmarks.baselines.task import Settings, Task, Vectors

OURS = "AspectLens"
BASELINES: dict[str, Callable[[Task], Vectors]] = {
    "TF-IDF": classic.tfidf,
    "Doc2Vec": classic.doc2vec,
    "LDA": classic.lda,
    "NVDM": nvdm.nvdm,
    "NVDM+triplets": nvdm.nvdm_with_triplets,
    "ABAE": abae.abae,
    "DSSM": dssm.dssm,
    "MiniLM": classic.minilm,
}
_GROUP_SIZES = range(5, 101)


def score_hotels(data: Path, methods: list[str]) -> None:
    table = pd.DataFrame(common.load_rows(data, "hotel-restaurant/reviews"))
    classes = table[["domain", "sentiment"]]
    _compare(
        "Hotels and restaurants", table, classes, Settings(10, 7, 200, 14, 200, (1, 4)), methods
    )


def score_beer(data: Path, methods: list[str]) -> None:
    rows = common.load_rows(data, "beer/ratings")
    table = pd.DataFrame([{"text": row["text"], **row["ratings"]} for row in rows])
    ratings = table[["look", "aroma", "palate", "taste"]]
    classes = (ratings >= 4).where(ratings != 3.5)
    task, ours = _compare("Beer", table, classes, Settings(4, 7, 145, 14, 200, (2, 4)), methods)
    _explain_beer(task, ours, ratings[_is_test(table)], classes[_is_test(table)])


def _explain_beer(
    task: Task, ours: Vectors | None, ratings: pd.DataFrame, classes: pd.DataFrame
) -> None:
    """How much the score owes to the reviews that are scored, and to the number trained on."""
    clear = classes.where((ratings <= 2) | (ratings >= 4.5))
    unmixed = classes.nunique(axis=1) == 1
    selections = {
        "all": classes,
        "clear-cut": clear,
        "unmixed": classes.where(unmixed, axis=0),
        "clear-cut and unmixed": clear.where(unmixed, axis=0),
    }

    def diagonal(vectors: Vectors, chosen: pd.DataFrame) -> dict[str, float]:
        found = {
            name: agreement_auc(vectors[:, at], chosen[name])
            for at, name in enumerate(chosen.columns)
        }
        return {**found, "mean": float(np.mean(list(found.values())))}

    curve = {}
    for count in (len(task.train) // share for share in (8, 4, 2, 1)):
        ridge = classic.ridge(task.train[:count], task.labels.values[:count], task.test)
        curve[f"{count:,} texts"] = diagonal(ridge, classes)
    common.print_table("Beer: ridge regression on TF-IDF, by the number trained on", curve)
    for method, vectors in {OURS: ours, "ridge regression": ridge}.items():
        if vectors is not None:
            table = {
                name: {**diagonal(vectors, chosen), "texts an aspect": float(chosen.count().mean())}
                for name, chosen in selections.items()
            }
            common.print_table(f"Beer: {method}, by the reviews that are scored", table)


def _is_test(table: pd.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(table.index % 8 < 2)


def _compare(
    title: str, table: pd.DataFrame, classes: pd.DataFrame, settings: Settings, methods: list[str]
) -> tuple[Task, Vectors | None]:
    """Print the scores on a held-out quarter. Return the task, and our vectors if any."""
    aspects, is_test, ours = list(classes.columns), _is_test(table), None
    train, test, classes = table[~is_test], table[is_test], classes[is_test]
    labels = encode_labels(train[aspects].astype(str), groups=False)
    task = Task(train["text"].tolist(), labels, test["text"].tolist(), settings)
    halves = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
    scores: dict[str, dict[str, dict[str, float]]] = {half: {} for half in halves}
    for method in methods:
        if method == OURS:
            vectors = ours = _train_ours(train[["text", *aspects]], task.test, classes)
        else:
            vectors = BASELINES[method](task)
        spaces = vectors.transpose(1, 0, 2) if vectors.ndim == 3 else [vectors] * len(aspects)
        for half, rows in halves.items():
            scores[half][method] = {
                aspect: max(agreement_auc(one[rows], classes[aspect].iloc[rows]) for one in tried)
                for aspect, space in zip(aspects, spaces, strict=True)
                for tried in [[space] if method == OURS else _plain_and_centered(space)]
            }
    for half, rows in halves.items():
        count = len(task.test[rows])
        common.print_table(f"{title}: AUC on {half} held-out rows ({count:,})", scores[half])
    return task, ours


def _train_ours(train: pd.DataFrame, test: list[str], classes: pd.DataFrame) -> Vectors:
    started, cpu = time.perf_counter(), time.process_time()
    lens = al.train_lens(train, aspects=list(classes.columns), seed=0)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(f"\nTrained on {len(train):,} texts in {seconds:.0f} s ({cpu:.0f} CPU-seconds)")
    study = al.analyze(test, lens)
    for aspect, words in study.top_words(12).groupby("aspect", sort=False)["word"]:
        print(f"{aspect}: {', '.join(words)}")
    vectors = {aspect: study.vectors(aspect) for aspect in lens.aspects}
    cross = {
        aspect: {other: agreement_auc(own, classes[other]) for other in lens.aspects}
        for aspect, own in vectors.items()
    }
    common.print_table("Cross AUC: the row's vectors, agreement on the column", cross)
    return np.stack(list(vectors.values()), axis=1)


def agreement_auc(vectors: Vectors, classes: pd.Series) -> float:
    """Each text with a class ranks the others by cosine; those of its class should come first."""
    known = classes.notna().to_numpy()
    return float(neighbors.text_auc(vectors[known], classes.to_numpy()[known]).mean())


def _plain_and_centered(vectors: Vectors) -> list[Vectors]:
    """A study centres its vectors, so a baseline scores the better of the two."""
    units = unit_rows(vectors)
    return [units, units - units.mean(axis=0)]


def score_cohen(data: Path, methods: list[str]) -> None:
    """The baselines learn from the abstracts that pico did."""
    rows = neighbors.cohen_rows(data)
    trials = common.load_rows(data, "ebm-nlp/train")
    more = common.load_texts(data, "evidence-inference/trials")
    groups = pd.DataFrame(
        {aspect: _stand_in_groups(trials, aspect) for aspect in neighbors.ASPECTS}
    )
    labels = encode_labels(
        groups.reindex(range(len(trials) + len(more)), fill_value=""), groups=True
    )
    test = (rows["title"] + " " + rows["text"]).tolist()
    settings = Settings(7, 10, 200, 100, 300, (1, 6), dssm_epochs=3)
    task = Task([*(row["text"] for row in trials), *more], labels, test, settings)
    scores = {}
    for method in methods:
        if method == OURS:
            study = al.analyze(rows[["title", "text"]], "pico")
            tried = [np.hstack([study.vectors(aspect) for aspect in neighbors.ASPECTS])]
        else:
            tried = _plain_and_centered(unit_rows(BASELINES[method](task)).reshape(len(test), -1))
        found = [neighbors.review_auc(vectors, rows["review"].to_numpy()) for vectors in tried]
        scores[method] = dict(zip(("centred", "plain"), reversed(found), strict=False))
    common.print_table(f"Cohen reviews: AUC on {len(test):,} abstracts", scores)


def _stand_in_groups(trials: list[common.Row], aspect: str) -> NDArray[np.str_]:
    """In place of Cochrane reviews: the word that a trial's spans of the aspect repeat most.

    It must be a word of the title, and be marked in neither very few trials nor very many.
    """
    marked = [
        Counter(
            word
            for span in trial["spans"]
            if span["label"] == aspect
            for word in re.findall(r"[a-z]{4,}", trial["text"][span["start"] : span["end"]].lower())
        )
        for trial in trials
    ]
    having = Counter(word for words in marked for word in words)
    chosen = []
    for trial, words in zip(trials, marked, strict=True):
        title = trial["text"].partition("\n")[0].lower()
        fitting = [word for word in words if having[word] in _GROUP_SIZES and word in title]
        chosen.append(max(fitting, key=words.__getitem__, default=""))
    return np.array(chosen)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    methods = [OURS, *BASELINES]
    parser.add_argument("--method", dest="methods", choices=methods, default=methods, nargs="+")
    common.run_parts(parser, {"hotel": score_hotels, "beer": score_beer, "cohen": score_cohen})
