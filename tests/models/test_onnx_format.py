import numpy as np
import onnx
from onnx import helper, numpy_helper

from aspectlens.models.int8 import onnx_format


def test_a_model_is_the_one_that_the_onnx_package_writes():
    kinds = ["f4", "u1", "i1", "u2", "i2", "i4", "i8", "?", "f2", "f8"]
    arrays = {kind: np.arange(600).reshape(2, 300).astype(kind).T for kind in kinds}
    arrays["scalar"] = np.float32(0.5)
    attributes = {"axes": [-1, 300], "direction": "both", "epsilon": 1e-12, "heads": -12}

    written = onnx_format.model(
        nodes=[onnx_format.node("Step", "ours", ["x", "", "f4"], "y", attributes)],
        constants=[onnx_format.tensor(name, values) for name, values in arrays.items()],
        inputs=[onnx_format.value_info("x", np.uint8)],
        outputs=[onnx_format.value_info("y", np.float32)],
        opsets={"": 17, "ours": 1},
    )

    graph = helper.make_graph(
        [helper.make_node("Step", ["x", "", "f4"], ["y"], domain="ours", **attributes)],
        "graph",
        [helper.make_tensor_value_info("x", onnx.TensorProto.UINT8, None)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(values), name) for name, values in arrays.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ours", 1)]
    assert onnx.load_from_string(written) == helper.make_model(
        graph, opset_imports=opsets, ir_version=8
    )
