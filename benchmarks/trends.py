"""False and true trends, and planted costs, in reviews joined from labelled sentences.

python -m benchmarks.trends --data ../shared/data [--only cases speed] [--seed 1]

One pool of reviews is analysed once. Each run is a seeded draw of 1,200 of them, whose months stand
in a column of their own. The planted complaints are fictional and model-written.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import norm

import aspectlens as al
from benchmarks import common
from benchmarks.opinions import load_set

RUNS, MONTHS, PER_MONTH = 100, 12, 100
LENGTHS = range(2, 14)
# What each item's reviews speak of four times as often as the others' do, and its mean rating.
ITEMS = {
    "Alder": (("rooms", "negative"), 3.9),
    "Birch": (("service", "negative"), 4.1),
    "Cedar": (("location", "positive"), 4.3),
    "Douglas": (("service", "positive"), 4.5),
    "Elm": (("food drinks", "positive"), 4.4),
}
# Each planted complaint's cost in stars, and its wordings.
PLANTED = {
    "food drinks": (
        2,
        [
            "The breakfast was cold and stale.",
            "The food in the restaurant was awful.",
            "Breakfast was a real disappointment.",
            "Our dinner was greasy and overcooked.",
            "The eggs were rubbery and the coffee was undrinkable.",
        ],
    ),
    "facilities": (
        1,
        [
            "The pool was filthy.",
            "The gym equipment was old and broken.",
            "Parking was a nightmare.",
            "The swimming pool was dirty and freezing.",
            "Half the machines in the fitness center did not work.",
        ],
    ),
}
RISING = "facilities"
# For each length and item, the reviews with no planted complaint, with each, and with both.
_COPIES = {(): 60, ("food drinks",): 8, ("facilities",): 8, tuple(PLANTED): 2}

Weights = NDArray[np.float64]


def _with_share(pool: pd.DataFrame, share: float, weights: Weights) -> Weights:
    """Rescale the weights so that this share of a draw has the rising complaint."""
    has = pool[RISING].to_numpy()
    scales = np.where(has, share / weights[has].sum(), (1 - share) / weights[~has].sum())
    return np.asarray(weights * scales)


def _shrinking(pool: pd.DataFrame, along: float, spread: float) -> Weights:
    return np.asarray(np.exp(-0.5 * ((pool["sentences"] - (13 - 11 * along)) / spread) ** 2))


def _shifting(pool: pd.DataFrame, along: float) -> Weights:
    """Two items go from nine tenths of the reviews to one tenth."""
    share = 0.9 - 0.8 * along
    return np.where(pool["item"].isin(["Alder", "Birch"]), share / 2, (1 - share) / 3)


def _plain(pool: pd.DataFrame) -> Weights:
    return np.asarray(~pool[list(PLANTED)].any(axis=1), dtype=float)


def _any(pool: pd.DataFrame) -> Weights:
    return np.ones(len(pool))


# Each review's chance of being drawn for a month that lies from 0 to 1 along the year.
CASES: dict[str, Callable[[pd.DataFrame, float], Weights]] = {
    "no change": lambda pool, _: _plain(pool),
    "13 sentences to 2": lambda pool, at: _plain(pool) * _shrinking(pool, at, 0.01),
    "13 to 2, give or take 2": lambda pool, at: _plain(pool) * _shrinking(pool, at, 2),
    "item mix shifts": lambda pool, at: _plain(pool) * _shifting(pool, at),
    "length and mix": lambda pool, at: _plain(pool) * _shrinking(pool, at, 2) * _shifting(pool, at),
    "13 to 2, complaint steady": lambda pool, at: _with_share(pool, 0.15, _shrinking(pool, at, 2)),
    "complaint rises": lambda pool, at: _with_share(pool, 0.05 + 0.2 * at, _any(pool)),
    "complaint rises, 13 to 2": lambda pool, at: _with_share(
        pool, 0.05 + 0.2 * at, _shrinking(pool, at, 2)
    ),
}


def make_pool(rows: Sequence[common.Row], seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    reviews = []
    for length, item, (planted, copies) in product(LENGTHS, ITEMS, _COPIES.items()):
        subject, usual = ITEMS[item]
        chances = np.array([4.0 if subject in row["aspects"].items() else 1 for row in rows])
        for _ in range(copies):
            own = [
                rows[at] for at in random.choice(len(rows), length, False, chances / sum(chances))
            ]
            sentences = [row["text"] for row in own]
            for aspect in planted:
                sentences.insert(random.integers(length + 1), random.choice(PLANTED[aspect][1]))
            said = [sentiment for row in own for sentiment in row["aspects"].values()]
            mood = (said.count("positive") - 2 * said.count("negative")) / length
            stars = usual + mood - sum(PLANTED[one][0] for one in planted) + random.normal(0, 0.7)
            review = {"text": " ".join(sentences), "item": item, "sentences": length}
            review |= {aspect: aspect in planted for aspect in PLANTED}
            reviews.append(review | {"rating": min(max(round(stars), 1), 5)})
    return pd.DataFrame(reviews)


def draw_months(pool: pd.DataFrame, case: str, run: int) -> Weights:
    """Each review's month in this run, or NaN if it is not drawn."""
    random = np.random.default_rng([list(CASES).index(case), run])
    months = np.full(len(pool), np.nan)
    for month in random.permutation(MONTHS):
        weights = CASES[case](pool, month / (MONTHS - 1))
        # Reviews already drawn must not change the share that is planted.
        free = np.isnan(months) * weights
        for kind in (pool[RISING].to_numpy(), ~pool[RISING].to_numpy()):
            free[kind] *= weights[kind].sum() / max(free[kind].sum(), 1e-300)
        months[random.choice(len(pool), PER_MONTH, False, free / free.sum())] = month + 1
    return months


def cases(data: Path, studies: Path | None, seed: int) -> None:
    rows, lens = load_set(data, "hotel-en")
    pool = make_pool(rows, seed)
    months = pd.DataFrame(
        {f"{case} {run}": draw_months(pool, case, run) for case in CASES for run in range(RUNS)}
    )
    table = pd.concat([pool[["text", "item", "rating"]], months], axis=1)
    study = _study(studies, f"pool-{seed}", lambda: al.analyze(table, lens))
    ids = study.table["id"].to_numpy()
    scores = {}
    for case in CASES:
        drawn = months[[f"{case} {run}" for run in range(RUNS)]].notna()
        runs = [
            _score(study, str(by), list(ids[own]), "rises" in case) for by, own in drawn.items()
        ]
        shared = (drawn.to_numpy()[:, 1:] & drawn.to_numpy()[:, :-1]).sum() / drawn.sum()[1:].sum()
        scores[case] = {**pd.DataFrame(runs).mean(), "overlap": shared}
    common.print_table(f"Share of {RUNS} runs, drawn from {len(pool):,} reviews", scores)
    costs = pd.DataFrame(_costs(study, ids))
    common.print_table(
        "Planted costs", {"drivers": {str(n): own.mean() for n, own in costs.items()}}
    )


def _score(study: al.Study, by: str, ids: Sequence[str], rises: bool) -> dict[str, float]:
    found = study.trends(by, ids=ids).set_index(["aspect", "sentiment"])
    scores: dict[str, float] = {}
    for name, verdicts in (("", found["verdict"]), ("unadjusted ", _unadjusted(study, by, ids))):
        planted = (RISING, "negative")
        others = verdicts.drop(planted) if rises else verdicts
        scores[f"{name}false trend"] = float(others.isin(["rises", "falls"]).any())
        scores[f"{name}found"] = verdicts[planted] == "rises" if rises else np.nan
    flags = found["flag"].drop((RISING, "negative")) if rises else found["flag"]
    return scores | {"false flag": float((flags != "").any())}


def _unadjusted(study: al.Study, by: str, ids: Sequence[str]) -> pd.Series:
    """The baseline: Cochran and Armitage's test of the matrix's cells, with Holm's adjustment."""
    matrix = study.matrix(by, ids=ids)
    counts, totals, places = matrix.counts, matrix.totals, np.asarray(matrix.columns.places)
    size = totals.sum(axis=1)
    offsets, share = places - (totals @ places / size)[:, None], counts.sum(axis=1) / size
    variance = share * (1 - share) * (totals * offsets**2).sum(axis=1)
    z = (counts * offsets).sum(axis=1) / np.sqrt(variance)
    order = np.argsort(-np.abs(z))
    holds = np.zeros(len(z), dtype=bool)
    holds[order] = np.cumprod(2 * norm.sf(np.abs(z[order])) * np.arange(len(z), 0, -1) < 0.05)
    verdicts = np.select([~holds, z > 0], ["no clear trend", "rises"], "falls")
    return pd.Series(verdicts, [matrix.rows.labels, matrix.rows.sentiments])


def _costs(study: al.Study, ids: NDArray[np.object_]) -> Iterator[dict[str, float]]:
    for run in range(RUNS):
        drawn = np.random.default_rng(run).choice(ids, MONTHS * PER_MONTH, replace=False)
        found = study.drivers(ids=drawn).query("sentiment == 'negative'").set_index("aspect")
        two, one = found["stars"][list(PLANTED)]
        yield {
            "ranked rightly": two < one < 0,
            "the two costliest, in order": list(found.index[:2]) == list(PLANTED),
            "stars for 2": two,
            "stars for 1": one,
            "overlap": len(drawn) / len(ids),
        }


def speed(data: Path, studies: Path | None) -> None:
    """Five copies of 10,261 reviews of 900 items, each copy by reviewers of its own."""
    table = pd.DataFrame(common.load_rows(data, "amazon-instruments/reviews"))
    once = _study(studies, "instruments", lambda: al.analyze(table, "product"))
    own = once.table[["id", "title", "text", "rating", "date", "reviewer", "item"]]
    copies = (own.assign(id=own["id"] + mark, reviewer=own["reviewer"] + mark) for mark in "abcd")
    study = _study(studies, "instruments-5", lambda: once.add(pd.concat(copies, ignore_index=True)))
    # The results for all texts are cached, so one text is left out, as after a change of filter.
    themes, ids = len(study.theme_counts()), study.filter()[1:]
    study.trends()
    queries: dict[str, Callable[..., object]] = {"trends": study.trends, "drivers": study.drivers}
    queries["standouts"] = partial(study.standouts, "item")
    seconds = {
        name + " by theme" * by_theme: common.timed(partial(query, by_theme=by_theme, ids=ids))
        for by_theme in (False, True)
        for name, query in queries.items()
    }
    common.print_table(f"A new selection of {len(ids):,} reviews and {themes} themes", seconds)


def _study(studies: Path | None, name: str, analyze: Callable[[], al.Study]) -> al.Study:
    if studies is None:
        return analyze()
    if not (studies / name).exists():
        analyze().save(studies / name)
    return al.load(studies / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=Path, help="a folder that keeps the analysed studies")
    parser.add_argument("--seed", type=int, default=1, help="of the pool; 0 chose the settings")
    warnings.filterwarnings("ignore", "The keyword")
    common.run_parts(parser, {"cases": cases, "speed": speed})
