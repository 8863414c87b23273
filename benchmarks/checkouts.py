"""Warm speed of the pico lens here and in another checkout, such as that of the last release.

python -m benchmarks.checkouts --data FOLDER --other CHECKOUT
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks import common

_ROUNDS = 3
# It uses only the public interface, which every release has.
_TIMING = """
import gc, statistics, sys, timeit
import aspectlens as al

corpus = al.read(sys.argv[1])
al.analyze(corpus.table["text"].tolist()[:50], "pico")
work = lambda: al.analyze(corpus, "pico").top_words()
print(statistics.median(timeit.repeat(work, "gc.enable()", number=1, repeat=3, globals=globals())))
"""


def compare(data: Path, other: Path) -> None:
    if not (other / "core" / "aspectlens").is_dir():
        sys.exit(f"{other} is not a checkout of AspectLens. Make one with `git worktree add`.")
    checkouts = {"this checkout": Path(__file__).parents[1], "the other": other}
    abstracts = data / "cohen" / "ACEInhibitors.ris.gz"
    rounds = [[_seconds(one, abstracts) for one in checkouts.values()] for _ in range(_ROUNDS)]
    here, there = map(statistics.median, zip(*rounds, strict=True))
    table = {
        name: {"seconds": own, "times the other": there / own}
        for name, own in zip(checkouts, (here, there), strict=True)
    }
    common.print_table(f"Warm analyze and top_words, median of {_ROUNDS} processes", table)


def _seconds(checkout: Path, abstracts: Path) -> float:
    environment = {**os.environ, "PYTHONPATH": str(checkout.resolve() / "core")}
    command = [sys.executable, "-c", _TIMING, str(abstracts)]
    return float(subprocess.check_output(command, env=environment))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", type=Path, required=True, help="the checkout to compare with")
    common.run_parts(parser, {"speed": compare})
