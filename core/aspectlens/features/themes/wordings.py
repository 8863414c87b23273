"""The distinct wordings among clauses of one sentiment, each read once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from aspectlens._util.arrays import Floats, Indices, Mask
from aspectlens._util.progress import Progress, no_progress
from aspectlens.features.themes.clauses import Clauses, complaint_of, praise_of
from aspectlens.features.themes.encoder import (
    COMPLAINT,
    PRAISE,
    Readings,
    plain_form,
    read_carefully,
    read_quickly,
)
from aspectlens.lenses.protocol import LensInfo
from aspectlens.models.pretrained import MINILM, MULTILINGUAL
from aspectlens.store.view import CorrectedView

# The transformer reads at most so many English complaints. It reads fewer in a study so large
# that the quick reader needs the time: one fewer for every so many clauses.
_CAREFUL, _QUICK_FOR_ONE_CAREFUL = 8_000, 12
_BLOCK = 10_000


@dataclass(frozen=True)
class Reader:
    """How one study's clauses of one sentiment are read."""

    kind: int | None  # of the known points that they may make
    is_multilingual: bool
    careful: int  # how many of them the English transformer may read

    @classmethod
    def of(cls, lens: LensInfo, sentiment: int, clauses: int = 0) -> Self:
        """`clauses` is the number in the study, of all sentiments."""
        kind = {complaint_of(lens): COMPLAINT, praise_of(lens): PRAISE}.get(sentiment)
        # A lens that names a model of its own may well do so for another language.
        is_multilingual = lens.model != MINILM.name and "multilingual" in lens.model.lower()
        careful = 0 if kind == PRAISE else max(_CAREFUL - clauses // _QUICK_FOR_ONE_CAREFUL, 0)
        return cls(kind, is_multilingual, careful)

    def read(
        self, texts: Sequence[str], scores: Floats | float = 1.0, progress: Progress = no_progress
    ) -> Readings:
        """`scores` is the lens's confidence in each clause's sentiment."""
        if self.is_multilingual:
            return read_carefully(MULTILINGUAL, texts, progress)
        found = read_quickly(texts, progress)
        if self.careful:
            # The quick reader is weakest on real complaints that are none of the known ones.
            known = found.points(self.kind).max(axis=1)
            need = scores * (1 - known) * (1 - found.pointless**3)
            chosen = np.sort(np.argsort(-need, kind="stable")[: self.careful])
            closer = read_carefully(MINILM, [texts[at] for at in chosen], progress)
            both = closer.blended(found.take(chosen))
            found.meanings[chosen], found.logits[chosen] = both.meanings, both.logits
        return Readings(found.meanings, found.logits)  # `found` may have cached its probabilities.


@dataclass(frozen=True)
class Wordings:
    """They are in an order that looks random, and depends only on the wordings and the seed."""

    texts: list[str]
    of_clause: Indices  # (clauses,): each one's wording
    counts: Indices  # the number of texts that use each
    aspects: Mask  # (wordings, aspects)
    scores: Floats  # the lens's confidence in the sentiment
    vectors: Floats
    known: Floats  # the probability of the likeliest known point
    pointless: Floats
    general: Floats
    reader: Reader

    @classmethod
    def of(cls, view: CorrectedView, clauses: Clauses, reader: Reader, progress: Progress) -> Self:
        table = clauses.table
        texts = pd.Series([plain_form(text) for text in view.records.quotes(table)], dtype=object)
        columns = pd.DataFrame(clauses.aspects).assign(text=texts.map(_encodable))
        hashes = pd.util.hash_pandas_object(columns, index=False, hash_key=f"{view.seed:016}")
        _, firsts, of_clause = np.unique(hashes, return_index=True, return_inverse=True)
        scores = np.zeros(len(firsts), dtype=np.float32)
        np.maximum.at(scores, of_clause, table["score"].to_numpy())
        uses = pd.DataFrame({"wording": of_clause, "row": table["row"]})[view.shown[table["row"]]]
        counts = np.bincount(uses.drop_duplicates()["wording"], minlength=len(firsts))
        distinct = texts.iloc[firsts].tolist()
        read = reader.read(distinct, scores, progress)
        blocks = [slice(at, at + _BLOCK) for at in range(0, max(len(distinct), 1), _BLOCK)]
        parts = [_described(read.take(block), scores[block], reader.kind) for block in blocks]
        vectors, known, pointless, general = map(np.concatenate, zip(*parts, strict=True))
        described = vectors, known, pointless, general
        return cls(distinct, of_clause, counts, clauses.aspects[firsts], scores, *described, reader)


def _described(read: Readings, scores: Floats, kind: int | None) -> tuple[Floats, ...]:
    known = read.points(kind).max(axis=1, initial=0)
    return read.vectors(kind, scores), known, read.pointless, read.general


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
