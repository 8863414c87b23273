"""BERT's layers as an int8 graph for ONNX Runtime, built straight from a model's weights.

Exporting through torch takes ten seconds and needs a cache on disk. Building the graph takes a
fraction of one, and can use the runtime's fused operators directly.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.cache import Cache
from aspectlens.models.batches import in_threads
from aspectlens.models.checkpoint import Checkpoint
from aspectlens.models.int8 import Graph, Session

_TABLE = "embeddings.word_embeddings.weight"
_PIECES_PER_PACK = 48  # fewer waste the matrix kernels, more waste attention
_PIECES_PER_BATCH = 192  # more would not stay in the processor's cache
_MASKED = np.float32(-1e4)
# DistilBERT and early checkpoints have other names for BERT's parameters.
_RENAMED = {
    "transformer.layer": "encoder.layer",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "Norm.gamma": "Norm.weight",
    "Norm.beta": "Norm.bias",
}
_FAMILY = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILY
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class Int8Bert:
    """A BERT-like model in int8. Each call uses one thread, and many threads may call it."""

    def __init__(self, folder: Path, config: Mapping[str, Any], depth: int | None = None) -> None:
        self._config, self._depth = config, depth
        self._sessions = Cache()
        self._weights = weights = _under_bert_names(folder / "model.safetensors")
        # RoBERTa counts positions from after its padding piece.
        first = 0 if config["model_type"] in ("bert", "distilbert") else config["pad_token_id"] + 1
        self._pieces = weights[_TABLE]
        self._positions = weights["embeddings.position_embeddings.weight"][first:]
        if (segments := weights.get("embeddings.token_type_embeddings.weight")) is not None:
            self._positions = self._positions + segments[0]

    def run(self, windows: list[list[int]]) -> NDArray[np.float16]:
        """The windows' states end to end, shape (pieces, width). No window attends to another.

        Short windows are packed into one call without padding, and are quantised together. So the
        same list always gives the same states, but another list gives slightly different ones.
        """
        packs: list[list[list[int]]] = [[]]
        for window in windows:
            if sum(map(len, packs[-1])) >= _PIECES_PER_PACK:
                packs.append([])
            packs[-1].append(window)
        return np.concatenate([self._run_pack(pack) for pack in packs], dtype=np.float16)

    def _run_pack(self, windows: list[list[int]]) -> Floats:
        window_ids = np.repeat(np.arange(len(windows)), [len(window) for window in windows])
        positions = np.concatenate([np.arange(len(window)) for window in windows])
        inputs = {
            "embedded": (self._pieces[np.concatenate(windows)] + self._positions[positions])[None],
            "mask": ((window_ids[:, None] != window_ids) * _MASKED)[None, None],
        }
        states: Floats = self._session(_PackedGraph).run(inputs)[0][0]
        return states

    def run_apart(self, windows: list[list[int]]) -> NDArray[np.float16]:
        """As `run`, but a window's states are the same in any list."""
        lengths = np.array([len(window) for window in windows])
        firsts, ids = lengths.cumsum() - lengths, np.concatenate(windows)
        states = np.empty((len(ids), self._pieces.shape[1]), dtype=np.float16)
        session = self._session(_UnpackedGraph)

        def run_batch(places: Indices) -> None:
            embedded = self._pieces[ids[places]] + self._positions[: places.shape[1]]
            states[places] = session.run({"embedded": embedded})[0]

        batches = []
        for length in np.unique(lengths):
            places = firsts[lengths == length, None] + np.arange(length)
            batches += np.array_split(places, -(-places.size // max(_PIECES_PER_BATCH, length)))
        list(in_threads(run_batch, batches, lead=len(batches)))
        return states

    def _session(self, graph: type["_PackedGraph"]) -> Session:
        """Each graph is built on first use, because most callers need only one of the two."""
        return self._sessions.get(
            graph.__name__, lambda: graph(self._weights, self._config).build(self._depth)
        )


def _under_bert_names(path: Path) -> Checkpoint:
    weights = Checkpoint(path)
    prefix = next(name for name in weights if name.endswith(_TABLE)).removesuffix(_TABLE)
    own = (name for name in weights if name.startswith(prefix))
    weights.rename({name: _current_name(name.removeprefix(prefix)) for name in own})
    return weights


def _current_name(name: str) -> str:
    for old, new in _RENAMED.items():
        name = name.replace(old, new)
    return name


class _PackedGraph(Graph):
    """The graph for one pack of windows, which an attention mask hides from each other."""

    def __init__(self, weights: Mapping[str, Floats], config: Mapping[str, Any]) -> None:
        super().__init__()
        self._weights = weights
        self._layers = config.get("num_hidden_layers") or config["n_layers"]
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)

    def build(self, depth: int | None) -> Session:
        states, mask = self._normalize(self.input("embedded"), "embeddings.LayerNorm"), self._mask()
        for layer in range(depth or self._layers):
            states = self._layer(states, mask, f"encoder.layer.{layer}")
        return self.start([states])

    def _mask(self) -> list[str]:
        return ["", "", self.input("mask")]

    def _layer(self, states: str, mask: list[str], name: str) -> str:
        projections = [
            self._linear(states, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *projections, *mask, num_heads=self._heads)
        states = self._residual(states, attended, f"{name}.attention.output")
        widened = self.node("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._residual(states, widened, f"{name}.output")

    def _residual(self, states: str, update: str, name: str) -> str:
        summed = self.node("Add", self._linear(update, f"{name}.dense"), states)
        return self._normalize(summed, f"{name}.LayerNorm")

    def _normalize(self, states: str, name: str) -> str:
        affine = [self.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias")]
        return self.node("LayerNormalization", states, *affine, epsilon=self._epsilon)

    def _linear(self, states: str, name: str) -> str:
        weights, scales = self.int8_weights(self._weights[f"{name}.weight"].T)
        return self._multiply(states, weights, scales, self.constant(self._weights[f"{name}.bias"]))

    def _multiply(self, states: str, weights: str, scales: str, bias: str) -> str:
        return self.node("DynamicQuantizeMatMul", states, weights, scales, "", bias)


class _UnpackedGraph(_PackedGraph):
    """The graph for a batch of windows of one length. Each piece is quantised by its own range."""

    def __init__(self, weights: Mapping[str, Floats], config: Mapping[str, Any]) -> None:
        super().__init__(weights, config)
        self._step, self._zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        self._quantized: dict[str, tuple[str, str]] = {}

    def _mask(self) -> list[str]:
        return []

    def _multiply(self, states: str, weights: str, scales: str, bias: str) -> str:
        if states not in self._quantized:  # queries, keys and values share theirs
            largest = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
            scaled = self.node("Div", states, largest)
            quantized = self.node("QuantizeLinear", scaled, self._step, self._zero)
            self._quantized[states] = quantized, largest
        quantized, largest = self._quantized[states]
        product = self.node(
            "MatMulIntegerToFloat", quantized, weights, self._step, scales, self._zero
        )
        return self.node("Add", self.node("Mul", product, largest), bias)
