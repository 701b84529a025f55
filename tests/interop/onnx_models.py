"""Builds ONNX models for the tests."""

import numpy as np
import onnx
import onnx.parser

from opreg.interop.onnx import load


def model_of(text, opset=18, more="", **weights):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": {opset}{more}]> g {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(a, n) for n, a in weights.items())
    return model


def run_nodes(nodes, inputs, opset=22, given="fed"):
    """Return `y`, with the inputs as "constants", or "fed", or fed with an "unknown" rank."""
    arrays = {name: np.asarray(value) for name, value in inputs.items()}
    feeds = {} if given == "constants" else arrays
    model = model_of(f"() => (y) {{ {nodes} }}", opset, **({} if feeds else arrays))
    for name, x in feeds.items():
        code = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
        shape = x.shape if given == "fed" else None
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, code, shape))
    return load(model).run(feeds)["y"]
