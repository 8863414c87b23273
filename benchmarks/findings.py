"""Findings against the doctors' labels of Evidence Inference, and how long they take to read."""

import argparse
import re
import statistics
import time
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import aspectlens as al
from aspectlens.features.characteristics import cells
from aspectlens.study import view_of
from benchmarks.common import Row, load_rows, load_texts, run_parts

_ABSTRACTS = 3_000
_SURE = 0.75  # the score from which the evidence map takes a direction


def _words(phrase: str) -> set[str]:
    return set(re.findall(r"\w{3,}", phrase.lower()))


def _is_mirrored(label: Row, ours: Mapping[Hashable, Any]) -> bool:
    """Whether ours is the opposite effect, with arms that are more like the label's exchanged."""

    def shared(first: str, second: str) -> int:
        return len(_words(label[first]) & _words(ours[second]))

    crossed = shared("intervention", "comparator") + shared("comparator", "intervention")
    straight = shared("intervention", "intervention") + shared("comparator", "comparator")
    return {label["effect"], ours["effect"]} == {"increased", "decreased"} and crossed > straight


def matches(rows: Sequence[Row], found: pd.DataFrame) -> pd.DataFrame:
    """For each labelled finding with an effect: that effect, and ours or "" if we have none.

    Ours must overlap its evidence and share a word with its outcome. The most alike one counts.
    """
    by_text = {int(str(id)): own.to_dict("records") for id, own in found.groupby("id")}
    pairs = []
    for at, row in enumerate(rows):
        for label in (one for one in row["findings"] if one["effect"]):
            wanted, best, effect, mirrored = _words(label["outcome"]), 0.0, "", False
            for ours in by_text.get(at, []):
                words = _words(ours["outcome"])
                likeness = len(words & wanted) / max(len(words | wanted), 1)
                overlaps = any(a < ours["end"] and ours["start"] < b for a, b in label["evidence"])
                if overlaps and likeness > best:
                    best, effect, mirrored = likeness, ours["effect"], _is_mirrored(label, ours)
            pairs.append((label["effect"], effect, mirrored))
    return pd.DataFrame(pairs, columns=["labelled", "ours", "mirrored"])


def accuracy(data: Path) -> None:
    rows = load_rows(data, "findings/dev")
    found = al.analyze([row["text"] for row in rows], "pico").findings()
    pairs = matches(rows, found)
    hits = pairs[pairs["ours"] != ""]
    print(f"{len(rows)} trials, with {len(pairs)} labelled findings")
    print(f"Found {len(hits) / len(pairs):.3f}, at {len(found) / len(rows):.1f} findings a trial")
    print(f"Right effect {(hits['labelled'] == hits['ours']).mean():.3f}")
    sure = matches(rows, found[found["score"] >= _SURE]).query("ours != ''")
    print(f"At a score of {_SURE} or more: {(sure['labelled'] == sure['ours']).mean():.3f}")
    print(pd.crosstab(hits["labelled"], hits["ours"]))
    wrong = hits[hits["labelled"] != hits["ours"]]
    print(f"Right, but with the arms exchanged: {wrong['mirrored'].sum() / len(hits):.3f}")
    for name in ("intervention", "comparator"):
        print(f"The {name} is named in {(found[name] != '').mean():.2f}")


def speed(data: Path, repeats: int) -> None:
    """The arms come from the table of studies, which is timed with the findings, and apart."""
    texts = load_texts(data, "evidence-inference/trials")[:_ABSTRACTS]
    al.analyze(texts[:20], "pico").findings()
    timings = []
    for _ in range(repeats):
        before = time.perf_counter()
        study = al.analyze(texts, "pico")
        started = time.perf_counter()
        cells(view_of(study), range(len(study)))
        for_arms = time.perf_counter() - started
        study.findings()
        timings.append((time.perf_counter() - started, for_arms, started - before))
    seconds, for_arms, analysis = map(statistics.median, zip(*timings, strict=True))
    print(f"Findings of {len(texts):,} abstracts: {seconds:.0f} s")
    print(f"Of those, the table of studies: {for_arms:.0f} s")
    print(f"Their analysis: {analysis:.0f} s")
    study.add_finding("0", 0, "pain", "decreased")
    started_again = time.process_time()
    study.findings()
    print(f"Again after an edit: {time.process_time() - started_again:.2f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    run_parts(parser, {"accuracy": accuracy, "speed": speed})
