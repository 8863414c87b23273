"""A lens whose gates come from a trained gated CNN."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from aspectlens._util.arrays import Floats
from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.files import DAMAGED, pack, read_header
from aspectlens.lenses.protocol import LensInfo, LensModel, check_aspect_names
from aspectlens.models import GateHook
from aspectlens.models.device import best_device, device_guard
from aspectlens.models.int8.gated_cnn import Int8GatedCNN
from aspectlens.models.pieces import PieceTable, load_table_for_lens
from aspectlens.models.pretrained import Pretrained
from aspectlens.models.shape import Shape, Weights
from aspectlens.text.words import Words, split_words

if TYPE_CHECKING:
    from aspectlens.models.gated_cnn import GatedCNN


@dataclass(frozen=True)
class Card:
    """The model card in a lens file's header. Its fields are stored by name."""

    name: str
    aspects: list[str]
    thresholds: list[float]
    model: str
    revision: str | None
    training: dict[str, Any]


class TrainedLens(LensModel):
    """A gated CNN and its thresholds, loaded from the bytes of a lens file.

    Only training and a GPU need PyTorch, which takes longer to load than a thousand texts to read.
    """

    def __init__(self, content: bytes) -> None:
        self._content = content
        header = read_header(content)
        try:
            self._card, self._shape = Card(**header["card"]), Shape(**header["shape"])
            stored = safetensors.numpy.load(content)
            self._weights = {name: one.astype(np.float32) for name, one in stored.items()}
            _check_header(self._card, self._shape, self._weights)
        except (KeyError, TypeError, ValueError, SafetensorError) as error:
            raise InputError(DAMAGED) from error
        check_aspect_names(self._card.aspects, trained=True)

    @classmethod
    def from_network(cls, network: "GatedCNN", card: Card) -> Self:
        shape = asdict(network.shape)
        return cls(pack(network.state_dict(), "trained", card=asdict(card), shape=shape))

    def for_training(self, dropout: float) -> tuple["GatedCNN", Card]:
        """A copy of the network that can be trained further, and the card."""
        from aspectlens.models.gated_cnn import GatedCNN

        return GatedCNN.from_weights(self._shape, self._weights, dropout), self._card

    @cached_property
    def info(self) -> LensInfo:
        card = self._card
        return LensInfo(
            name=card.name,
            kind="trained",
            aspects=card.aspects,
            model=card.model,
            revision=card.revision,
            fingerprint=hashlib.sha256(self._content).hexdigest()[:16],
            settings={
                "thresholds": dict(zip(card.aspects, card.thresholds, strict=True)),
                "training": card.training,
            },
            notes=list(map(str, card.training.get("notes", []))),
        )

    def fit(
        self, titles: Sequence[str], texts: Sequence[str], *, seed: int, progress: Progress
    ) -> Self:
        self._table()  # a failed download should stop the work before anything is written
        if best_device() == "cpu":
            self._on_cpu.forms.forget()  # free the cached word forms of the last corpus
        return self

    def predict(
        self, titles: Sequence[str], texts: Sequence[str], gate_hook: GateHook | None = None
    ) -> Annotations:
        words = split_words(titles, texts)
        run = self._on_cpu.predict if best_device() == "cpu" else self._predict_on_gpu
        gates, vectors = run(words, gate_hook)
        return Annotations.from_gates(words, gates, vectors, self._card.thresholds)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        """scikit-learn copies its parameters, and ONNX Runtime's sessions cannot be copied."""
        return type(self), (self._content,)

    def to_bytes(self) -> bytes:
        return self._content

    @cached_property
    def _on_cpu(self) -> Int8GatedCNN:
        return Int8GatedCNN(self._shape, self._weights, self._table())

    @cached_property
    def _on_gpu(self) -> "GatedCNN":
        return self.for_training(dropout=0)[0].to(best_device())

    def _predict_on_gpu(self, words: Words, gate_hook: GateHook | None) -> tuple[Floats, Floats]:
        from aspectlens.models.features import Features
        from aspectlens.models.inference import predict_records

        features = Features(words, self._table())
        with device_guard():
            gates, vectors = predict_records(self._on_gpu, features, gate_hook, half=True)
        return gates.numpy(), vectors.numpy()

    def _table(self) -> PieceTable:
        model = Pretrained(self._card.model, self._card.revision)
        return load_table_for_lens(model, self._shape.table_width, self._card.name)


def _check_header(card: Card, shape: Shape, weights: Weights) -> None:
    """Raise ValueError for what would otherwise fail in mid-analysis."""
    dilations = [*shape.local_dilations, *shape.final_dilations]
    if not (
        isinstance(card.aspects, list)
        and len(card.aspects) == len(card.thresholds) == shape.aspects
        and all(0 <= threshold <= 1 for threshold in card.thresholds)
        and all(isinstance(text, str) for text in (card.name, card.model, card.revision or ""))
        and isinstance(card.training, dict)
        and isinstance(card.training.get("notes", []), list)
        and all(isinstance(dilation, int) and dilation > 0 for dilation in dilations)
        and {name: one.shape for name, one in weights.items()} == shape.weight_shapes()
        and all(np.isfinite(one).all() for one in weights.values())
    ):
        raise ValueError("The header or the weights are impossible.")
