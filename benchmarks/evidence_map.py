"""The evidence map of drug reviews: its rows, its columns and sampled members, for a judge to read.

No data set says which of these are right, so this prints them with their abstracts.

    python -m benchmarks.evidence_map
"""

import argparse
import time
from pathlib import Path

import pandas as pd

import aspectlens as al
from benchmarks.common import load_rows, run_parts

REVIEWS = ("CalciumChannelBlockers", "Triptans", "OralHypoglycemics", "Antihistamines")
SIZE, SAMPLED = 25, 50


def sheets(data: Path, reviews: list[str], seed: int) -> None:
    members = []
    for review in reviews:
        records = pd.DataFrame(load_rows(data, f"screening/cohen-{review}"))
        included = records.loc[records["included"].astype(bool), ["id", "title", "abstract"]]
        study = al.analyze(included.rename(columns={"abstract": "text"}).fillna(""))
        started = time.process_time()
        evidence = study.evidence_map(SIZE, opened=False)
        seconds = time.process_time() - started
        print(f"\n{review}: {len(study)} records, {evidence.studies} studies, {seconds:.1f} CPU s")
        for name, side in (("Rows", evidence.rows), ("Columns", evidence.columns)):
            print(f"{name} ({len(side)}):", "; ".join(f"{one.name} {one.studies}" for one in side))
        own = evidence.members().drop_duplicates(["row", "column", "study"])
        members.append(own.merge(study.table[["id", "title", "text"]]))

    sample = pd.concat(members).sample(SAMPLED, random_state=seed)
    for (text_id, title, text), own in sample.groupby(["id", "title", "text"]):
        print(f"\n{text_id}: {title}\n{text}")
        for one in own.itertuples():
            cell = f"{one.row} [{one.intervention}] x {one.column} [{one.outcome}]"
            print(f"  > {cell}: {one.direction}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", nargs="+", default=list(REVIEWS))
    parser.add_argument("--seed", type=int, default=0)
    run_parts(parser, {"sheets": sheets})
