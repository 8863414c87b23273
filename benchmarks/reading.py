"""Does reading ten times the records take ten times the time and memory?

    python -m benchmarks.reading [--records N] [FORMAT ...]

Each size is read in a fresh process, on generated records of which one in ten is a duplicate.
Time is processor time, and memory is the rise in the process's peak. Needs Linux or macOS.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from aspectlens.corpus import read
from benchmarks.common import peak_gigabytes

_WORDS = ("patients", "were", "given", "daily", "zinc", "or", "placebo", "and", "pain", "fell")
_TEMPLATES = {
    "ris": "TY  - JOUR\nAN  - {pmid}\nTI  - {title}\nAB  - {abstract}\nPY  - 2020\nER  - \n\n",
    "nbib": "PMID- {pmid}\nTI  - {title}\nAB  - {abstract}\nDP  - 2020\n\n",
    "bib": "@article{{a{pmid}, pmid={{{pmid}}}, title={{{title}}}, abstract={{{abstract}}}}}\n",
    "xml": "<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title}"
    "</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article>"
    "</MedlineCitation></PubmedArticle>\n",
}
_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
}


def write_sample(path: Path, records: int) -> None:
    rng = random.Random(0)
    numbers = [n - 1 if n % 10 == 9 else n for n in range(records)]
    rows = [
        {
            "pmid": 90_000_000 + n,
            "title": f"Fictional trial number {n}",
            "abstract": " ".join(rng.choices(_WORDS, k=200)),
        }
        for n in numbers
    ]
    format = path.suffix[1:]
    if format in _WRITERS:
        _WRITERS[format](pd.DataFrame(rows), path)
        return
    body = "".join(_TEMPLATES[format].format(**row) for row in rows)
    path.write_text(f"<PubmedArticleSet>{body}</PubmedArticleSet>" if format == "xml" else body)


def measure(warm_up: Path, path: Path, repeats: int) -> tuple[float, float]:
    """Seconds and megabytes to read `path` once, after `warm_up` has loaded the libraries."""
    read(warm_up)
    start, before = time.process_time(), peak_gigabytes()
    read(path)
    megabytes = 1_000 * (peak_gigabytes() - before)
    for _ in range(repeats - 1):
        read(path)
    return (time.process_time() - start) / repeats, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=[*_TEMPLATES, *_WRITERS])
    parser.add_argument("--records", type=int, default=5_000)
    options = parser.parse_args()
    sizes = (10, options.records, 10 * options.records)
    print(f"{sizes[1]:,} and {sizes[2]:,} records")
    print(f"{'format':<8}{'seconds':>16}{'ratio':>7}{'megabytes':>16}{'ratio':>7}")
    # The files are written in a child too, as a new process inherits its parent's peak.
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        for format in options.formats:
            warm_up, *paths = (Path(folder, f"{size}.{format}") for size in sizes)
            list(fresh.map(write_sample, [warm_up, *paths], sizes))
            # Equal work on both sides, so that a busy spell does not decide the ratio.
            small, large = fresh.map(measure, [warm_up] * 2, paths, [10, 1])
            pairs = zip(small, large, strict=True)
            print(f"{format:<8}" + "".join(f"{a:8.2f}{b:8.2f}{b / a:7.1f}" for a, b in pairs))


if __name__ == "__main__":
    main()
