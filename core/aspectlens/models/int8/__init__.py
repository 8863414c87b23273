"""Int8 inference on a CPU. This module builds and runs graphs for ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, DTypeLike, NDArray

from aspectlens._util.arrays import Floats
from aspectlens._util.telemetry import warn_if_too_late
from aspectlens.models.int8 import onnx_format

# Weights have seven bits. Without VNNI, x86 adds pairs of products in 16 bits, and eight-bit
# weights would overflow those.
_LARGEST_WEIGHT = 63
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")


def in_int8(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Quantise a matrix of shape (inputs, outputs), with a scale for each output."""
    scales = np.maximum(np.abs(weight).max(axis=0), 1e-8) / _LARGEST_WEIGHT
    return np.rint(weight / scales).astype(np.int8), scales


class Graph:
    """An ONNX graph under construction. Each method that adds a value returns its name."""

    def __init__(self) -> None:
        self._inputs: list[onnx_format.Message] = []
        self._nodes: list[onnx_format.Message] = []
        self._constants: list[onnx_format.Message] = []

    def input(self, name: str, dtype: DTypeLike = np.float32) -> str:
        self._inputs.append(onnx_format.value_info(name, dtype))
        return name

    def constant(self, values: ArrayLike) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx_format.tensor(name, values))
        return name

    def node(self, operator: str, *inputs: str, **attributes: onnx_format.Attribute) -> str:
        output = f"value{len(self._nodes)}"
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(onnx_format.node(operator, domain, inputs, output, attributes))
        return output

    def int8_weights(self, weight: Floats) -> tuple[str, str]:
        """Add a quantised matrix of shape (inputs, outputs), and the scale of each output."""
        steps, scales = in_int8(weight)
        return self.constant(steps), self.constant(scales)

    def start(self, outputs: Sequence[str]) -> "Session":
        model = onnx_format.model(
            nodes=self._nodes,
            constants=self._constants,
            inputs=self._inputs,
            outputs=[onnx_format.value_info(name, np.float32) for name in outputs],
            opsets={"": 17, "com.microsoft": 1},
        )
        return Session(model)


class Session:
    """A graph that is ready to run. Each call uses one thread, and many threads may call it."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The optimiser would fuse in SkipLayerNormalization, which is slower than its two parts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would keep a plan for every length
        warn_if_too_late()
        onnxruntime.disable_telemetry_events()  # older builds for Windows ignore the variable
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"]
        )

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[Floats]:
        return list(self._session.run(None, inputs))
