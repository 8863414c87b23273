"""A pretrained transformer's states for every word piece of a text, however long."""

import ctypes
import gc
import json
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from aspectlens._util.arrays import Indices
from aspectlens._util.errors import InputError
from aspectlens.models.batches import in_threads
from aspectlens.models.device import DeviceError, best_device, device_guard
from aspectlens.models.int8.encoder import Int8Bert, is_plain_bert
from aspectlens.models.pieces import load_tokenizer
from aspectlens.models.pretrained import Pretrained
from aspectlens.text.words import Words

if TYPE_CHECKING:
    from torch import Tensor

    from aspectlens.models.torch_encoder import TorchEncoder

_WINDOW = 126  # pieces, without the special tokens at each end
_DOCUMENTS_AT_ONCE = 64

_loading = threading.Lock()


@dataclass(frozen=True)
class Pieces:
    """The word pieces of one document's passages, end to end."""

    ids: NDArray[np.int64]
    passages: Indices  # which passage each belongs to
    ends: NDArray[np.int64]  # offset into that passage; 0 for special tokens
    states: NDArray[np.float16]  # (pieces, width)


class Encoder:
    """A transformer, in int8 on a CPU and half precision on a GPU. Get one from `load_encoder`."""

    def __init__(self, model: Pretrained, depth: int | None, device: str) -> None:
        self._name, folder = model.name, model.folder()
        with self._explain_load_errors():
            config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            self._tokenizer = load_tokenizer(model)
            self._window = min(_WINDOW, config.get("max_position_embeddings", 512) - 4)
            self._prefix, self._suffix = self._special_tokens()
            self._layers = _load_layers(folder, config, depth, device)

    @cached_property
    def width(self) -> int:
        """The width of the states, found by running the model on one word."""
        with self._explain_load_errors():
            return int(self._layers.run(self._tokenize(["a"])[0]).shape[1])

    def encode(self, documents: Iterable[Sequence[str]]) -> Iterator[Pieces]:
        """Encode documents of one or more passages, in order. No passage attends to another.

        On a CPU, a document's states do not depend on the other documents or on the threads.
        """
        _ = self.width  # a model that cannot run is explained here, before the real work
        if isinstance(self._layers, Int8Bert):
            return in_threads(self._encode_one, documents, lead=_DOCUMENTS_AT_ONCE)
        return self._encode_in_batches(iter(documents))

    def encode_apart(self, passages: Sequence[str]) -> Pieces:
        """Encode many short passages. On a CPU, each one's states do not depend on the others."""
        windows, pieces = self._tokenize(passages)
        run = self._layers.run_apart if isinstance(self._layers, Int8Bert) else self._layers.run
        return replace(pieces, states=run(windows))

    def _encode_one(self, passages: Sequence[str]) -> Pieces:
        windows, pieces = self._tokenize(passages)
        return replace(pieces, states=self._layers.run(windows))

    def _encode_in_batches(self, documents: Iterator[Sequence[str]]) -> Iterator[Pieces]:
        while batch := [
            self._tokenize(passages) for passages in islice(documents, _DOCUMENTS_AT_ONCE)
        ]:
            states = self._layers.run([window for windows, _ in batch for window in windows])
            bounds = np.cumsum([len(pieces.ids) for _, pieces in batch])[:-1]
            for (_, pieces), part in zip(batch, np.split(states, bounds), strict=True):
                yield replace(pieces, states=part)

    def _tokenize(self, passages: Sequence[str]) -> tuple[list[list[int]], Pieces]:
        """The windows to run, and their pieces with the states left empty."""
        windows, passage_ids, ends = [], [], []
        for number, passage in enumerate(passages):
            # The tokenizer refuses half of a surrogate pair.
            encoding = self._tokenizer.encode(
                passage.encode(errors="replace").decode(), add_special_tokens=False
            )
            ids, offsets = encoding.ids, encoding.offsets
            for first in range(0, max(len(ids), 1), self._window):
                window = slice(first, first + self._window)
                windows.append([*self._prefix, *ids[window], *self._suffix])
                passage_ids.append(number)
                ends += [0] * len(self._prefix)
                ends += [end for _, end in offsets[window]]
                ends += [0] * len(self._suffix)
        return windows, Pieces(
            ids=np.fromiter(chain.from_iterable(windows), dtype=np.int64),
            passages=np.repeat(passage_ids, [len(window) for window in windows]),
            ends=np.array(ends, dtype=np.int64),
            states=np.zeros((0, 0), dtype=np.float16),
        )

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """What the tokenizer puts before and after a text, such as [CLS] and [SEP]."""
        probe: Any = self._tokenizer.encode("a")
        ordinary = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        return probe.ids[: ordinary[0]], probe.ids[ordinary[-1] + 1 :]

    @contextmanager
    def _explain_load_errors(self) -> Iterator[None]:
        try:
            yield
        except DeviceError:
            raise
        except Exception as error:  # four libraries read these files, each with its own errors
            raise InputError(
                f"The model {self._name} could not be loaded ({type(error).__name__}: {error}). "
                "Download it again, or name a BERT-like text encoder."
            ) from error


def _load_layers(
    folder: Path, config: dict[str, Any], depth: int | None, device: str
) -> "Int8Bert | TorchEncoder":
    if device == "cpu" and is_plain_bert(config):
        return Int8Bert(folder, config, depth)
    from aspectlens.models.torch_encoder import TorchEncoder

    return TorchEncoder(folder, device, depth)


def load_encoder(model: Pretrained, depth: int | None = None) -> Encoder:
    """The model's first `depth` layers, or all of them. Loaded once and safe to share."""
    with device_guard(), _loading:  # Always in this order, or two threads could wait for ever.
        return _load(model, depth, best_device())


def unload_encoders() -> None:
    """Drop all loaded encoders and return their memory to the system."""
    _load.cache_clear()
    gc.collect()
    if sys.platform == "linux":  # glibc keeps freed memory until it is told to release it
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


@lru_cache(maxsize=4)
def _load(model: Pretrained, depth: int | None, device: str) -> Encoder:
    return Encoder(model, depth, device)


def teacher_states(
    model: Pretrained, titles: Sequence[str], texts: Sequence[str], words: Words
) -> Iterator["Tensor"]:
    """Per record, each word's mean state for a gated CNN to learn from, shape (words, width)."""
    import torch

    joined = ([f"{title}\n{text}"] for title, text in zip(titles, texts, strict=True))
    for row, pieces in enumerate(load_encoder(model).encode(joined)):
        record = slice(words.bounds[row], words.bounds[row + 1])
        shift = np.where(words.in_title[record], 0, len(titles[row]) + 1)
        starts, ends = words.starts[record] + shift, words.ends[record] + shift
        word_ids = np.minimum(np.searchsorted(ends, pieces.ends), len(ends) - 1)
        inside = (starts[word_ids] < pieces.ends) & (pieces.ends <= ends[word_ids])

        states = torch.from_numpy(pieces.states[inside]).float()
        sums = torch.zeros(len(ends), states.shape[1])
        sums.index_add_(0, torch.from_numpy(word_ids[inside]), states)
        counts = np.bincount(word_ids[inside], minlength=len(ends)).clip(min=1)
        yield sums / torch.from_numpy(counts)[:, None]
