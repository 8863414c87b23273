"""How well the pico lens's vectors find neighbours.

python -m benchmarks.neighbors --data FOLDER [--only mesh|classes|reviews|cohen]

Settings are chosen on `mesh` and `classes`, which use ebm-nlp/dev. `cohen` is for reporting.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import aspectlens as al
from aspectlens._util.arrays import Mask
from aspectlens._util.vectors import Vectors, unit_rows
from aspectlens.features.neighbors.contrast import UNLIKE_WEIGHT
from aspectlens.recipes.pico.thesaurus import Thesaurus
from aspectlens.text.words import find_words
from benchmarks import common

ASPECTS = ["population", "intervention", "outcome"]
_K = 10
# Nearly every trial has "patients" or a "placebo", and two are not alike for that.
_COMMONEST = 0.05
_SMALLEST_CLASS = 5
_CONTRAST_EVERY = 4  # Every fourth text is a query, since each has six contrasts.

Nearest = Callable[[int, str, str | None], list[int]]


def score_mesh(data: Path, lens: str, split: str) -> None:
    """Precision of the first ten answers. A list that is shorter has misses in its place."""
    rows = common.load_rows(data, f"ebm-nlp/{split}")
    texts = [row["text"] for row in rows]
    share = {aspect: _share_an_entry(_named_entries(data, rows, aspect)) for aspect in ASPECTS}
    study = al.analyze(texts, lens)
    spans = study.spans().groupby(["aspect", "id"])["text"].agg(" ".join)
    highlights = {a: [spans.get((a, str(row)), "") for row in range(len(rows))] for a in ASPECTS}

    methods = _our_methods(study)
    for name, encode in {"TF-IDF": _tfidf, "centred MiniLM": _centered_peer}.items():
        methods[name] = _by_cosines(dict.fromkeys(ASPECTS, encode(texts)).__getitem__, whole=True)
        own = {aspect: encode(highlights[aspect]) for aspect in ASPECTS}
        methods[f"{name} of pico's highlights"] = _by_cosines(own.__getitem__)
    table: dict[str, dict[str, float]] = {name: {} for name in methods}
    for name, nearest in methods.items():
        for aspect in ASPECTS:
            table[name][aspect] = _precision(nearest, share[aspect], aspect, None, 1)
        contrasts = [
            _precision(nearest, share[a] & _differ(share[b]), a, b, _CONTRAST_EVERY)
            for a, b in permutations(ASPECTS, 2)
        ]
        table[name]["alike and different"] = float(np.mean(contrasts))
    common.print_table(f"Precision at {_K} by MeSH entries, ebm-nlp/{split}", table)


def score_classes(data: Path, lens: str, split: str) -> None:
    """A stand-in for reviews of drug classes: the trials whose labelled drugs are of one class."""
    rows, thesaurus = common.load_rows(data, f"ebm-nlp/{split}"), _thesaurus(data)
    classes = []
    for named in _named_entries(data, rows, "intervention"):
        drugs = (entry for entry, _ in named.most_common() if thesaurus.kinds[entry] == "drug")
        classes.append(next(filter(None, map(thesaurus.families.__getitem__, drugs)), ""))
    table = pd.DataFrame({"title": "", "text": [row["text"] for row in rows], "review": classes})
    sizes = table.groupby("review")["text"].transform("size")
    chosen = table[(table["review"] != "") & (sizes >= _SMALLEST_CLASS)]
    _score_groups(chosen, lens, f"Drug classes of ebm-nlp/{split}")


def score_reviews(data: Path, lens: str) -> None:
    """How often "the same patients, another treatment" gives what PubMed indexes as a review."""
    rows = pd.DataFrame(common.load_rows(data, "characteristics/design"))
    study = al.analyze(pd.DataFrame({"title": rows["title"], "text": rows["abstract"]}), lens)
    is_review = np.array([bool({"Review", "Meta-Analysis"} & set(own)) for own in rows["types"]])
    has_both = np.all([study.vectors(aspect).any(axis=1) for aspect in ASPECTS[:2]], axis=0)
    queries = np.flatnonzero(has_both & (rows["rct"].to_numpy() == 1)).tolist()
    table = {}
    for name, nearest in _our_methods(study).items():
        found = [one for row in queries for one in nearest(row, "population", "intervention")]
        table[name] = {"answers": len(found), "reviews": int(is_review[found].sum())}
    common.print_table(f"Reviews among the answers for {len(queries)} trials", table)


def score_cohen(data: Path, lens: str) -> None:
    _score_groups(cohen_rows(data), lens, "Cohen reviews")


def _score_groups(rows: pd.DataFrame, lens: str, name: str) -> None:
    reviews, joined = rows["review"].to_numpy(), (rows["title"] + " " + rows["text"]).tolist()
    study = al.analyze(rows[["title", "text"]], lens)
    vectors = [study.vectors(aspect) for aspect in ASPECTS]
    whole = common.peer_encode(joined)
    scores = {
        "pico": {"AUC": review_auc(np.hstack(vectors), reviews), "overlap": overlap(vectors)},
        "TF-IDF": {"AUC": review_auc(_tfidf(joined), reviews)},
        "whole-text MiniLM": {"AUC": review_auc(whole, reviews)},
        "whole-text MiniLM, centred": {"AUC": review_auc(whole - whole.mean(axis=0), reviews)},
    }
    common.print_table(f"{name}, {len(rows):,} abstracts", scores)


def _tfidf(texts: list[str]) -> Vectors:
    from sklearn.feature_extraction.text import TfidfVectorizer

    counts = TfidfVectorizer(stop_words="english", dtype=np.float32).fit_transform(texts)
    return np.asarray(counts.toarray())


def _centered_peer(texts: list[str]) -> Vectors:
    vectors, filled = common.peer_encode(texts), np.array(list(map(bool, texts)))
    return unit_rows((vectors - vectors[filled].mean(axis=0)) * filled[:, None])


@cache
def _thesaurus(data: Path) -> Thesaurus:
    return Thesaurus.load(data)


def _named_entries(data: Path, rows: list[common.Row], aspect: str) -> list[Counter[int]]:
    """For each text, how often its labelled spans of the aspect name each entry."""
    thesaurus = _thesaurus(data)
    return [
        Counter(
            entry
            for span in row["spans"]
            if span["label"] == aspect
            for *_, entry in thesaurus.find(find_words(row["text"][span["start"] : span["end"]]))
            if entry < len(thesaurus.descriptors)
        )
        for row in rows
    ]


def _share_an_entry(named: list[Counter[int]]) -> Mask:
    """For each pair of texts. The diagonal says whether a text names any entry."""
    has = pd.DataFrame(named).notna().to_numpy()
    telling = has[:, has.mean(axis=0) <= max(_COMMONEST, 2 / len(has))].astype(np.float32)
    return np.asarray(telling @ telling.T > 0)


def _differ(share: Mask) -> Mask:
    """Both texts name entries, and none is the same. A text that names none is not different."""
    return np.asarray(~share & np.outer(share.diagonal(), share.diagonal()))


def _precision(nearest: Nearest, right: Mask, alike: str, unlike: str | None, every: int) -> float:
    """The mean over the queries that have any right answer."""
    right = right & ~np.eye(len(right), dtype=bool)
    queries = [row for row in range(0, len(right), every) if right[row].any()]
    return float(np.mean([right[row, nearest(row, alike, unlike)].sum() / _K for row in queries]))


def _our_methods(study: al.Study) -> dict[str, Nearest]:
    def nearest(row: int, alike: str, unlike: str | None) -> list[int]:
        return list(map(int, study.neighbors(str(row), alike, unlike, k=_K)["id"]))

    return {"pico": nearest, "pico, cosines alone": _by_cosines(study.vectors)}


def _by_cosines(vectors_of: Callable[[str], Vectors], whole: bool = False) -> Nearest:
    """With one vector for the `whole` text, there is no second aspect to subtract."""
    cosines = {aspect: vectors_of(aspect) @ vectors_of(aspect).T for aspect in ASPECTS}

    def nearest(row: int, alike: str, unlike: str | None) -> list[int]:
        scores, present = cosines[alike][row].copy(), cosines[alike].diagonal() > 0
        if unlike and not whole:
            scores -= UNLIKE_WEIGHT * cosines[unlike][row].clip(min=0)
            present &= cosines[unlike].diagonal() > 0
        present[row] = False
        return list(np.argsort(-np.where(present, scores, -np.inf), kind="stable")[:_K])

    return nearest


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lens", default="pico", help="another lens file to score")
    parser.add_argument("--split", default="dev", choices=["dev", "test"], help="of ebm-nlp")
    parts: common.Parts = {
        "mesh": score_mesh,
        "classes": score_classes,
        "reviews": score_reviews,
        "cohen": score_cohen,
    }
    common.run_parts(parser, parts)
