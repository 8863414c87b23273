"""Themes: planted complaints, a sample to judge their purity, and speed.

python -m benchmarks.themes --only planted purity speed
"""

import argparse
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

import aspectlens as al
from aspectlens.features.themes.encoder import embed_clauses
from aspectlens.models.pretrained import MINILM
from aspectlens.study import view_of
from aspectlens.text.sentences import split_sentences
from benchmarks.common import (
    in_new_process,
    load_rows,
    peak_gigabytes,
    print_table,
    run_parts,
    timed,
)
from benchmarks.scale_texts import write_reviews

_FIELDS = {"product": ["amazon-instruments/reviews"], "restaurant": ["cebab/train", "cebab/dev"]}
_HOSTS = 2_000
_CUTS = (0.4, 0.5, 0.6, 0.7)  # cosine distances; the baseline gets its best
_LARGEST, _SAMPLED = 10, 15

Planted = dict[str, set[str]]  # the ids of the reviews that make each complaint


def planted(data: Path, split: str = "test") -> None:
    """F1 of the reviews in the one theme that best matches each complaint."""
    listed = tomllib.loads(Path(__file__).with_name("planted-complaints.toml").read_text("utf-8"))
    scores = {}
    for lens, names in _FIELDS.items():
        rows = pd.DataFrame([row for name in names for row in load_rows(data, name)])
        if lens == "product":  # The encoder has learnt from even rows. CEBaB has too few to choose.
            rows = rows[int(split == "test") :: 2]
        hosts = rows.sample(_HOSTS, random_state=0).filter(["id", "title", "text"])
        reviews, truth = plant(hosts, listed[split][lens])
        study = al.analyze(reviews, lens)
        found, baselines = study.themes().query("sentiment == 'negative'"), _baselines(study)
        for complaint, ids in truth.items():
            scores[complaint] = {
                "trained on its point": float(complaint in listed["trained"]),
                "themes": best_f1(found, ids),
                **{name: best_f1(one, ids) for name, one in baselines.items()},
            }
    table = pd.DataFrame(scores).T
    best = table.filter(like="linkage").mean().idxmax()
    table = table[["trained on its point", "themes", best]]
    means = table.groupby("trained on its point", as_index=False).mean()
    means = means.set_axis(["mean, untrained points", "mean, trained points"])
    table = pd.concat([table, means, table.mean().to_frame("mean").T])
    print_table(
        f"Planted complaints ({split}): F1", {name: table.T[name].to_dict() for name in table.index}
    )


def plant(reviews: pd.DataFrame, complaints: Mapping[str, str]) -> tuple[pd.DataFrame, Planted]:
    """Put each paraphrase into another review, before one of its sentences."""
    rng, reviews = np.random.default_rng(0), reviews.reset_index(drop=True)
    rows = iter(rng.permutation(len(reviews)))
    truth: Planted = {name: set() for name in complaints}
    for name, paraphrases in complaints.items():
        for sentence, row in zip(paraphrases.splitlines(), rows, strict=False):
            text = reviews.loc[row, "text"]
            at = rng.choice([start for start, _ in split_sentences(text)] or [0])
            reviews.loc[row, "text"] = f"{text[:at]}{sentence} {text[at:]}"
            truth[name].add(reviews.loc[row, "id"])
    return reviews, truth


def best_f1(clauses: pd.DataFrame, planted_ids: set[str]) -> float:
    """A real review that makes the same complaint counts against the theme."""
    texts = clauses.drop_duplicates(["theme", "id"])
    hits = texts["id"].isin(planted_ids).groupby(texts["theme"])
    return float(max(2 * hits.sum() / (hits.size() + len(planted_ids)), default=0))


def _baselines(study: al.Study) -> dict[str, pd.DataFrame]:
    """Average linkage over MiniLM's vectors of every negative clause, whatever its aspect."""
    view = view_of(study)
    negative = study.lens.sentiments.index("negative")
    clauses = view.records.located(
        view.corrected.table("clauses").query(f"sentiment == {negative}")
    )
    tree = hierarchy.linkage(embed_clauses(MINILM, clauses["text"].tolist()), "average", "cosine")
    return {
        f"MiniLM, linkage at {cut}": clauses.assign(theme=hierarchy.fcluster(tree, cut, "distance"))
        for cut in _CUTS
    }


def purity(data: Path, seed: int = 0) -> None:
    """Print clauses of the largest negative themes for a reader to judge, from odd rows only."""
    for lens, (name, *_) in _FIELDS.items():
        rows = pd.DataFrame(load_rows(data, name))
        study = al.analyze(rows.filter(["id", "title", "text"]), lens)
        print(f"\n{name}")
        print_sample(study, rows["id"][1::2].tolist(), seed)


def print_sample(study: al.Study, ids: list[str], seed: int) -> None:
    largest = study.theme_counts().query("sentiment == 'negative'").head(_LARGEST)
    clauses = study.themes(ids=set(ids) & set(study.filter()))
    for theme, aspect, texts in largest[["theme", "aspect", "texts"]].to_numpy():
        print(f"\n{theme} [{aspect or 'no aspect'}], {texts} texts")
        own = clauses.loc[clauses["theme"] == theme, "text"]
        for text in own.sample(min(_SAMPLED, len(own)), random_state=seed):
            print(f"  {' '.join(text.split())}")


def speed(data: Path, reviews: int = 50_000, study: Path | None = None) -> None:
    """Each step runs in a new process, so its time includes imports and loading models."""
    with tempfile.TemporaryDirectory() as scratch:
        if study is None:
            in_new_process(_analyze, data, reviews, study := Path(scratch) / "study")
        rows = {step: in_new_process(_time_themes, study) for step in ("first time", "reopened")}
    print_table("Themes of a saved study", rows)


def _analyze(data: Path, reviews: int, folder: Path) -> None:
    write_reviews(data, reviews, folder.with_suffix(".csv"))
    al.analyze(al.read(folder.with_suffix(".csv")), "product").save(folder)


def _time_themes(folder: Path) -> dict[str, float]:
    study = al.load(folder)
    seconds = timed(study.theme_counts)
    sizes = {"reviews": len(study), "themes": len(study.theme_counts())}
    return {**sizes, **seconds, "peak GB": peak_gigabytes()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["test", "tuning"], default="test")
    parser.add_argument("--seed", type=int, default=0, help="of the sample for purity")
    parser.add_argument("--reviews", type=int, default=50_000, help="for speed")
    parser.add_argument("--study", type=Path, help="time this study, which must have no themes yet")
    run_parts(parser, {"planted": planted, "purity": purity, "speed": speed})
