"""Lenses whose aspects are the roles of sentences, such as the `paper` preset.

Each vector is an embedding of the aspect's sentences, followed by hashed TF-IDF of the words.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from aspectlens._util.arrays import Floats
from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens._util.vectors import unit_rows
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.files import DAMAGED, TOO_NEW, metadata, read_header
from aspectlens.lenses.protocol import LensInfo, LensModel
from aspectlens.lenses.sentences.editions import (
    EDITION,
    EDITIONS,
    FIRST_SENTENCE,
    TITLE,
    find_passages,
)
from aspectlens.lenses.sentences.network import role_probabilities, weight_shapes
from aspectlens.lenses.sentences.roles import ASPECTS, NONE, Sentence, find_sentences
from aspectlens.lenses.sentences.tfidf import BUCKETS, fit_idf, hashed_tfidf
from aspectlens.models import GateHook
from aspectlens.models.encoder import load_encoder
from aspectlens.models.pieces import PieceTable, load_table_for_lens
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.shape import Weights
from aspectlens.text.words import split_words

_THRESHOLD = 0.5
# One sentence often holds a method and its result, so each aspect's probabilities are divided by
# their maximum in the text, or by this if it is larger.
_LEAST_PEAK = 0.2
_IDF_KEY, _EDITION_KEY = "rarity", "edition"  # the arrays of a lens file beside the network's


@dataclass(frozen=True)
class Card:
    """The model card in a lens file's header. Its fields are stored by name."""

    name: str
    model: str
    revision: str | None
    training: dict[str, Any]


class SentenceLens(LensModel):
    """A network for the roles and a corpus's IDF weights, loaded from the bytes of a lens file."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        header = read_header(content)
        try:
            self._card = Card(**header["card"])
            stored = safetensors.numpy.load(content)
            self._edition = int(stored.pop(_EDITION_KEY, np.ones(1)).item())
            self._idf = stored.pop(_IDF_KEY, np.ones(BUCKETS)).reshape(BUCKETS).astype(np.float32)
            self._table_width = stored["pieces.weight"].shape[1]
        except (LookupError, TypeError, ValueError, OverflowError, SafetensorError) as error:
            raise InputError(DAMAGED) from error
        if self._edition > EDITION:
            raise InputError(TOO_NEW)
        shapes = {name: one.shape for name, one in stored.items()}
        if shapes != weight_shapes(self._table_width) or self._edition not in EDITIONS:
            raise InputError(DAMAGED)
        self._weights = {name: one.astype(np.float32) for name, one in stored.items()}
        self._model = Pretrained(self._card.model, self._card.revision)

    @classmethod
    def from_weights(cls, weights: Weights, card: Card, edition: int = EDITION) -> Self:
        arrays = {**_halves(weights), _EDITION_KEY: np.array([edition])}
        return cls(safetensors.numpy.save(arrays, metadata("sentences", card=asdict(card))))

    @cached_property
    def info(self) -> LensInfo:
        card = self._card
        # The edition is left out, so that the preset can resume a study of an earlier edition.
        unfitted = safetensors.numpy.save(_halves(self._weights)) + repr(card).encode()
        return LensInfo(
            name=card.name,
            kind="sentences",
            aspects=list(ASPECTS),
            model=card.model,
            revision=card.revision,
            fingerprint=hashlib.sha256(unfitted).hexdigest()[:16],
            settings={
                "thresholds": dict.fromkeys(ASPECTS, _THRESHOLD),
                "training": card.training,
                "edition": self._edition,
            },
        )

    def fit(
        self, titles: Sequence[str], texts: Sequence[str], *, seed: int, progress: Progress
    ) -> Self:
        self._table()  # a failed download should stop the work before anything is written
        idf = fit_idf(split_words(titles, texts))
        return self.from_weights({**self._weights, _IDF_KEY: idf}, self._card, self._edition)

    def predict(
        self, titles: Sequence[str], texts: Sequence[str], gate_hook: GateHook | None = None
    ) -> Annotations:
        words, encoder = split_words(titles, texts), load_encoder(self._model)
        edition = EDITIONS[self._edition]
        rows = np.flatnonzero(np.diff(words.bounds)).tolist()
        found = {row: find_sentences(texts[row]) for row in rows}
        strings = {row: [texts[row][start:end] for start, end, _ in found[row]] for row in rows}
        records = [[f"{titles[r]}\n{texts[r]}", titles[r], *strings[r]] for r in rows]

        gates = np.zeros((len(words), len(ASPECTS)), dtype=np.float32)
        embeddings = np.zeros((len(texts), len(ASPECTS), encoder.width), dtype=np.float32)
        for row, passages in zip(rows, edition.encode(encoder, records), strict=True):
            positions = np.arange(words.bounds[row], words.bounds[row + 1])
            passage_ids = find_passages(words, positions, found[row])
            lead = np.zeros((FIRST_SENTENCE, len(ASPECTS)), dtype=np.float32)
            lead[TITLE, 0] = not found[row]  # a title alone says what the work is about
            by_passage = np.concatenate([lead, self._gates(found[row], strings[row])])
            gates[positions] = by_passage[passage_ids]
            if gate_hook is not None:
                states = unit_rows(passages)[passage_ids]
                gates[positions] = gate_hook(words, positions, gates[positions], states)
            embeddings[row] = edition.embed(passages, passage_ids, gates[positions])
        tfidf = edition.tfidf_weight * hashed_tfidf(words, gates, self._idf)
        joined = np.concatenate([embeddings, tfidf], axis=2)
        return Annotations.from_gates(words, gates, joined, [_THRESHOLD] * len(ASPECTS))

    def _gates(self, sentences: Sequence[Sentence], strings: Sequence[str]) -> Floats:
        """The gates (sentences, aspects). A heading overrides the network."""
        headed = np.array([sentence.aspect for sentence in sentences], dtype=int)
        gates = (headed[:, None] == np.arange(len(ASPECTS))).astype(np.float32)
        if len(body := np.flatnonzero(headed != NONE)):
            read = [strings[at] for at in body.tolist()]
            predicted = role_probabilities(self._weights, self._table(), read)
            gates[body] = np.where(headed[body, None] < 0, predicted, gates[body])
        return np.asarray(gates / gates.max(axis=0, initial=_LEAST_PEAK))

    def to_bytes(self) -> bytes:
        return self._content

    def _table(self) -> PieceTable:
        return load_table_for_lens(self._model, self._table_width, self._card.name)


def _halves(weights: Weights) -> dict[str, NDArray[np.float16]]:
    return {name: one.astype(np.float16) for name, one in weights.items()}
