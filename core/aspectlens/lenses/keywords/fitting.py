"""Learn a keyword lens's topics from a sample of a corpus, then read records with them."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from aspectlens.corpus.words import split_words
from aspectlens.lenses.base import Regate
from aspectlens.lenses.keywords.definition import Definition, Method
from aspectlens.lenses.keywords.findings import collect_findings
from aspectlens.lenses.keywords.gist import take_lesson
from aspectlens.lenses.keywords.passages import (
    Part,
    Passages,
    encode_parts,
    join_parts,
    read_clauses,
    read_phrases,
    split_parts,
)
from aspectlens.lenses.keywords.sample import draw_sample
from aspectlens.lenses.keywords.tables import COLUMNS, Row, as_frame, describe_corpus
from aspectlens.lenses.keywords.topics import Topics, fit_topics
from aspectlens.lenses.reading import Reading
from aspectlens.models.encoder import Pieces
from aspectlens.progress import Progress

_LEARNING = "Learning the aspects"
# Mixed into the sample's mean, which in a corpus of a few words would cancel those very words.
_BACKGROUND = (
    "The committee met on Tuesday to discuss the new bridge.",
    "She found an old letter in the garden shed.",
    "Most children learn to read at school.",
    "Heavy rain is expected across the north tomorrow.",
)


@dataclass(frozen=True)
class Fit:
    topics: Topics
    tables: dict[str, list[Row]]
    # The sample's states wait here until their records are read, and are then let go.
    encoded: dict[Passages, Pieces] = field(default_factory=dict)

    def read(
        self,
        model: str | None,
        titles: Sequence[str],
        texts: Sequence[str],
        regate: Regate | None = None,
    ) -> Reading:
        words = split_words(titles, texts)
        parts = split_parts(titles, texts, int(self.topics.edition[0]))
        encoded = encode_parts(model, parts, self.encoded)
        with _one_blas_thread():
            return collect_findings(words, read_clauses(model, words, encoded), self.topics, regate)

    def frames(self) -> dict[str, pd.DataFrame]:
        return {name: as_frame(name, rows) for name, rows in self.tables.items()}

    def store(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arrays, and the rest as plain data."""
        return _flatten(self.topics), {"tables": self.tables}

    @classmethod
    def restore(cls, arrays: Mapping[str, Any], learned: Mapping[str, Any]) -> Self:
        tables = {name: rows for name, rows in learned["tables"].items() if name in COLUMNS}
        first_edition = {
            "edition": np.array([1]),
            "gist.weights": np.zeros_like(arrays["classifier.weights"][:, 0, :-1]),
        }
        return cls(_rebuild(Topics, {**first_edition, **arrays}), tables)


def fit(
    definition: Definition,
    titles: Sequence[str],
    texts: Sequence[str],
    seed: int,
    method: Method,
    progress: Progress,
) -> Fit:
    model = definition.model
    titles, texts = draw_sample(titles, texts, seed)
    words = split_words(titles, texts)
    if not len(words):  # nothing to learn from but the keywords themselves
        texts = [keyword for group in definition.aspects.values() for keyword in group]
        titles = [""] * len(texts)
        words = split_words(titles, texts)
    encoded: list[tuple[Part, Pieces]] = []
    for part, pieces in encode_parts(model, split_parts(titles, texts), {}):
        if len(encoded) % 100 == 0:
            progress(_LEARNING, part.row, len(texts))
        encoded.append((part, pieces))
    with _one_blas_thread():
        sample = join_parts(model, words, encoded)
        topics = fit_topics(
            sample,
            read_phrases(model, _BACKGROUND),
            [read_phrases(model, keywords) for keywords in definition.aspects.values()],
            [read_phrases(model, keywords) for keywords in definition.sentiments.values()],
            take_lesson(model, [part for part, _ in encoded], list(definition.aspects.values())),
            method,
        )
        tables = describe_corpus(definition, topics, words, sample)
    progress(_LEARNING, len(texts), len(texts))
    return Fit(topics, tables, {part.passages: pieces for part, pieces in encoded})


def _one_blas_thread() -> AbstractContextManager[object]:
    """NumPy's and SciPy's idle threads spin, and take the cores from each other and the encoder."""
    return cast(AbstractContextManager[object], _thread_pools().limit(limits=1, user_api="blas"))


_thread_pools = cache(ThreadpoolController)


def _flatten(nested: Any, prefix: str = "") -> dict[str, Any]:
    """The arrays in dataclasses within dataclasses, under dotted names."""
    if not is_dataclass(nested):
        return {prefix[1:]: np.ascontiguousarray(nested)}
    parts = (_flatten(getattr(nested, one.name), f"{prefix}.{one.name}") for one in fields(nested))
    return {name: array for part in parts for name, array in part.items()}


def _rebuild(kind: Any, arrays: Mapping[str, Any], prefix: str = "") -> Any:
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return arrays[prefix[1:]]
    return kind(*(_rebuild(one.type, arrays, f"{prefix}.{one.name}") for one in fields(kind)))
