"""Describe an ONNX model as the messages of `onnx.proto`, which protobuf then writes.

`onnx.helper` does the same, but importing its package takes longer than reading a small study.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

if TYPE_CHECKING:
    from onnx import ModelProto

Attribute = float | int | str | Sequence[int]
Message = dict[str, Any]  # the fields by name

_IR_VERSION = 8
_FLOAT_TYPES = {"float32": "FLOAT", "float64": "DOUBLE"}  # The others have NumPy's names.


def tensor(name: str, values: ArrayLike) -> Message:
    array = np.asarray(values)
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"name": name, "dims": array.shape, "data_type": _type(array.dtype), "raw_data": content}


def value_info(name: str, dtype: DTypeLike) -> Message:
    """An input or an output of any shape."""
    return {"name": name, "type": {"tensor_type": {"elem_type": _type(dtype)}}}


def node(
    operator: str,
    domain: str,
    inputs: Sequence[str],
    output: str,
    attributes: Mapping[str, Attribute],
) -> Message:
    return {
        "op_type": operator,
        "domain": domain,
        "input": inputs,
        "output": [output],
        "attribute": [{"name": name, **_typed(value)} for name, value in attributes.items()],
    }


def model(
    *,
    nodes: Sequence[Message],
    constants: Sequence[Message],
    inputs: Sequence[Message],
    outputs: Sequence[Message],
    opsets: Mapping[str, int],
) -> bytes:
    parts = {"node": nodes, "initializer": constants, "input": inputs, "output": outputs}
    written: ModelProto = _classes().ModelProto(
        ir_version=_IR_VERSION,
        graph={"name": "graph", **parts},
        opset_import=[{"domain": name, "version": number} for name, number in opsets.items()],
    )
    return bytes(written.SerializeToString())


def _typed(value: Attribute) -> Message:
    if isinstance(value, float):
        return {"type": "FLOAT", "f": value}
    if isinstance(value, int):
        return {"type": "INT", "i": value}
    if isinstance(value, str):
        return {"type": "STRING", "s": value.encode()}
    return {"type": "INTS", "ints": value}


def _type(dtype: DTypeLike) -> int:
    name = np.dtype(dtype).name
    return int(_classes().TensorProto.DataType.Value(_FLOAT_TYPES.get(name, name.upper())))


@cache
def _classes() -> Any:
    """The module of message classes in the `onnx` package, loaded without the rest of it."""
    package: Any = find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
