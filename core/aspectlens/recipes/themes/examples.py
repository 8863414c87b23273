"""The clauses that the encoder of points learns from."""

import random
import re
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from aspectlens.recipes import read_data_set
from aspectlens.study import analyze, view_of

NO_POINT, OTHER_POINT = "none", "other"  # labels besides the names of the written points

_FOLDER = Path(__file__).parent
_POINT_FILES = ("products.txt", "places.txt", "praise.txt")
_SLOT = re.compile(r"\{(\w+)\}")
_SUBJECTS = ("it", "it", "it", "this", "mine", "the {thing}", "the {thing}", "this {thing}")
_TIMES = ("after {span}", "after {span}", "within {span}", "after only {span}", "already", "")
_REVIEWS = ("amazon-instruments/reviews", "cebab/train")
_MOST_WORDS = 22
_SAMPLE = 4_000


def written_points(copies: int, seed: int = 0) -> pd.DataFrame:
    """Each written clause so many times, with other fillers: text, point, general, praise, line.

    The first copy has nothing before or after it. Copies of one clause share their `line`.
    """
    listed = tomllib.loads((_FOLDER / "fillers.toml").read_text(encoding="utf-8"))
    fillers = {slot: re.split(r",\s+", words) for slot, words in listed.items()}
    fillers |= {"it": list(_SUBJECTS), "when": list(_TIMES)}
    lines = [(pattern, NO_POINT, False, False) for pattern in fillers["pointless"]]
    for name in _POINT_FILES:
        for line in (_FOLDER / name).read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                point, _, patterns = line.partition(": ")
                kind = point.rstrip("*"), point.endswith("*"), name == "praise.txt"
                lines += [(pattern, *kind) for pattern in patterns.split("|")]
    rng = random.Random(seed)

    def filled(pattern: str) -> str:
        return _SLOT.sub(lambda slot: filled(rng.choice(fillers[slot[1]])), pattern).strip()

    rows = []
    for copy in range(copies):
        for number, (pattern, point, general, praise) in enumerate(lines):
            if copy and not praise:
                pattern = rng.choice(["{before} %s", "%s {after}", "%s"]) % pattern
            rows.append((filled(pattern), point, general, praise, number))
    table = pd.DataFrame(rows, columns=["text", "point", "general", "praise", "line"])
    return table.drop_duplicates("text", ignore_index=True)


def labelled_points(data: Path, limit: int | None = None) -> pd.DataFrame:
    """Real clauses that a lens took for complaints, model-labelled: text, point."""
    records = {row["id"]: row for name in _REVIEWS for row in _even_rows(data, name, None)}
    labels = pd.read_csv(_FOLDER / "labels.csv", keep_default_na=False)[:limit]
    places = labels[["id", "field", "start", "end"]].to_numpy()
    texts = [records[id][field][start:end] for id, field, start, end in places]
    return pd.DataFrame({"text": texts, "point": labels["point"]})


def review_clauses(data: Path, limit: int | None = None) -> pd.DataFrame:
    """Distinct clauses of real reviews, with no labels: text, and whether a lens finds praise.

    Most instruments are praised, so only a sample of that praise is taken.
    """
    parts = []
    for name, lens in zip(_REVIEWS, ("product", "restaurant"), strict=True):
        rows = _even_rows(data, name, limit)
        found = _clauses(
            [row.get(field) or "" for row in rows for field in ("title", "text")], lens
        )
        parts += [found[~found["praise"]], _some(found[found["praise"]])]
    for name in ("opinosis/topics", "fewsum/amazon", "fewsum/yelp"):
        rows = [row for row in read_data_set(data, name, dict, limit) if row.get("split") != "test"]
        texts = [text for row in rows for text in row["documents"][:limit]]
        parts.append(_some(_clauses(texts, "product")))
    return pd.concat(parts).drop_duplicates("text", ignore_index=True)


def _clauses(texts: list[str], lens: str) -> pd.DataFrame:
    """Those with a sentiment."""
    view = view_of(analyze(texts, lens))
    judged = view.state.annotations.tables["clauses"].query("sentiment >= 0")
    praise = judged["sentiment"] == view.lens.sentiments.index("positive")
    table = pd.DataFrame({"text": list(view.records.quotes(judged)), "praise": praise})
    return table[table["text"].str.split().map(len) <= _MOST_WORDS].drop_duplicates("text")


def _some(clauses: pd.DataFrame) -> pd.DataFrame:
    return clauses.sample(min(len(clauses), _SAMPLE), random_state=0)


def _even_rows(data: Path, name: str, limit: int | None) -> list[dict[str, Any]]:
    return read_data_set(data, name, dict, limit)[::2]
