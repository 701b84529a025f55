"""Puts one job into each peer's own form, with the inputs already where that peer wants them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

import opreg
from benchmarks.timing import Runner

Function = Callable[..., Any]
# An ONNX node: its type, its inputs and its attributes. An int names an earlier value (the job's
# inputs, then each node's output), and anything else is a constant.
Node = tuple[str, Sequence[Any], dict[str, Any]]


@dataclass
class Row:
    """One job. A peer may have several ways to do it, and the fastest counts."""

    title: str
    inputs: Sequence[Any]
    opreg: Function
    numpy: Sequence[Function]
    torch: Sequence[Function]
    jax: Sequence[Function] = ()
    onnx: Sequence[Sequence[Node]] = ()
    # What must agree between the results, where they may rightly differ.
    compared: Function = np.asarray

    def runners(self) -> Iterator[tuple[str, Runner]]:
        """Yield each way as `library/number`, opreg's first. Every one allocates its output."""
        yield "opreg/0", partial(self.opreg, *self.inputs)
        for index, function in enumerate(self.numpy):
            yield f"NumPy/{index}", partial(function, *self.inputs)
        tensors = [torch.from_numpy(array) for array in self.inputs]
        for index, function in enumerate(self.torch):
            yield f"PyTorch/{index}", partial(function, *tensors)
        for index, nodes in enumerate(self.onnx):
            yield f"ONNX Runtime/{index}", _onnx_runner(nodes, self.inputs)
        on_device = [jax.device_put(array) for array in self.inputs]
        for index, function in enumerate(self.jax):
            yield f"JAX/{index}", partial(_wait_for, jax.jit(function), on_device)


def normal(*shape: int) -> Any:
    """Return float32 noise."""
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def _wait_for(function: Function, inputs: Sequence[Any]) -> Any:
    return function(*inputs).block_until_ready()


def _onnx_runner(nodes: Sequence[Node], inputs: Sequence[Any]) -> Runner:
    feeds = {str(index): array for index, array in enumerate(inputs)}
    constants, built = [], []
    for output, (op, operands, attributes) in enumerate(nodes, len(inputs)):
        names = []
        for operand in operands:
            names.append(str(operand) if type(operand) is int else f"c{len(constants)}")
            if type(operand) is not int:
                constants.append(numpy_helper.from_array(np.asarray(operand), names[-1]))
        built.append(helper.make_node(op, names, [str(output)], **attributes))
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    result = helper.make_tensor_value_info(built[-1].output[0], TensorProto.FLOAT, None)
    graph = helper.make_graph(built, "job", declared, [result], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    return session_runner(model.SerializeToString(), feeds)


def session_runner(model: Any, feeds: dict[str, Any]) -> Runner:
    """Return a run of a model in ONNX Runtime."""
    session = session_of(model)
    return lambda: session.run(None, feeds)[0]


def session_of(model: Any) -> Any:
    """Return ONNX Runtime's session for a model, or for the one at a path."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = opreg.get_num_threads()
    # Its workers spin within a run, but would otherwise go on into the next library's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options)
