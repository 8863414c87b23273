"""Score suggested aspects against those that people labelled, and time the suggesting.

python -m benchmarks.suggestions --data ../shared/data [--only sets|speed] [--sets NAME ...]
"""

import argparse
import json
import random
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans

import aspectlens as al
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.keywords.definition import format_keywords
from aspectlens.text.stop_words import content_words, is_worth_listing, stem
from benchmarks import common

Aspects = Mapping[str, Sequence[str]]

SETS = ("bags", "keyboards", "vacuums", "phone-en")
_SUGGESTIONS, _KEYWORDS = 10, 5
_NOUNS = 200
_AFTER_ARTICLE = re.compile(r"\b(?:the|an?|this|my) ([a-z]+)(?![a-z'])")


def score_sets(data: Path, sets: Sequence[str], show: bool) -> None:
    table: dict[str, dict[str, dict[str, float]]] = {}
    for name in sets:
        rows = common.load_rows(data, f"mentions/{name}/texts")
        path = data / "mentions" / name / "keywords.json"
        known = json.loads(path.read_text(encoding="utf-8"))["aspects"]
        texts = [row["text"] for row in rows]
        ways = {
            "Suggested aspects": al.suggest_aspects(texts, _SUGGESTIONS),
            "Frequent nouns, clustered": clustered_nouns(texts),
            "The set's own keywords": known,
        }
        for way, found in ways.items():
            table.setdefault(way, {})[name] = score(rows, known, found)
            if show:
                print(f"\n{name}: {way}\n{format_keywords(found)}")
    for way, scores in table.items():
        mean = {key: fmean(row[key] for row in scores.values()) for key in scores[sets[0]]}
        common.print_table(way, scores | {"mean": mean})


def score(rows: Sequence[common.Row], known: Aspects, found: Aspects) -> dict[str, float]:
    """Coverage, and two checks that unrelated keywords in one suggestion would fail."""
    shared = np.array(
        [[len(_stems(one) & _stems(other)) for other in known.values()] for one in found.values()]
    )
    is_shared = shared > 0
    names = list(known)
    stands_for = {
        name: names[row.argmax()] for name, row in zip(found, shared, strict=True) if row.any()
    }
    study = al.analyze([row["text"] for row in rows], al.Lens.from_keywords(found, {}))
    pairs = study.opinions()[["id", "aspect"]].to_numpy()
    said = {(int(at), stands_for[aspect]) for at, aspect in pairs if aspect in stands_for}
    truth = {(at, aspect) for at, row in enumerate(rows) for aspect in row["aspects"]}
    return {
        "aspects": len(known),
        "covered": float(is_shared.any(axis=0).mean()),
        "covered one to one": is_shared[linear_sum_assignment(is_shared, maximize=True)].sum()
        / len(known),
        "mention F1": 2 * len(said & truth) / (len(said) + len(truth)),
    }


def clustered_nouns(texts: Sequence[str]) -> dict[str, list[str]]:
    """The commonest words after an article, in k-means clusters of their MiniLM vectors."""
    # Imported here, so that the timed process has yet to load PyTorch.
    from aspectlens.lenses.keywords.static_encoder import embed_phrases

    counts = Counter(word for text in texts for word in _AFTER_ARTICLE.findall(text.lower()))
    nouns = [word for word, _ in counts.most_common() if is_worth_listing(word)][:_NOUNS]
    vectors = unit_rows(embed_phrases(nouns)[0])
    labels = KMeans(_SUGGESTIONS, n_init=10, random_state=0).fit_predict(vectors)
    return {
        f"group {label}": np.array(nouns)[labels == label][:_KEYWORDS].tolist()
        for label in np.unique(labels)
    }


def time_suggesting(data: Path, texts: int) -> None:
    table = {f"{texts:,} reviews, in a new process": common.in_new_process(_time, data, texts)}
    common.print_table("Suggesting, with the loading of PyTorch and the model", table)


def _time(data: Path, count: int) -> dict[str, float]:
    """The reviews are pairs of real ones, since no set has so many."""
    reviews, chance = common.load_texts(data, "amazon-instruments/reviews"), random.Random(0)
    corpus = [" ".join(chance.sample(reviews, 2)) for _ in range(count)]
    return common.timed(lambda: al.suggest_aspects(corpus)) | {"GB": common.peak_gigabytes()}


def _stems(keywords: Sequence[str]) -> set[str]:
    return {stem(word) for word in content_words(keywords)}


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--texts", type=int, default=50_000)
    parser.add_argument("--show", action="store_true", help="Print the suggestions too.")
    common.run_parts(parser, {"speed": time_suggesting, "sets": score_sets})
