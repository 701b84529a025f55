"""Makes an ONNX model of a graph, and saves it."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import onnx
from onnx import helper, numpy_helper

from opreg.base.files import checked_path, write_atomically
from opreg.base.float_mode import in_standard_mode
from opreg.errors import ArgumentError, ArgumentTypeError, FormatError, brief
from opreg.graph.graph import Graph
from opreg.graph.node import name_of
from opreg.interop.onnx.export.lowering import lowered
from opreg.interop.onnx.export.writer import OPSET, Writer, code_of
from opreg.interop.onnx.protos import blaming_the_model
from opreg.program.call import SMALL, Call, ancestors, data_of
from opreg.shapes.symbolic import Symbols
from opreg.shapes.tensor_type import Tensor
from opreg.spec.tracer import Value

# A protocol buffer holds 2 GiB.
MOST_BYTES_INSIDE = 2**31 - 2**27


def save(graph: Graph, path: str | os.PathLike[str]) -> None:
    """Write a graph's outputs as a model of standard ONNX ops, whole or not at all.

    It keeps the names of the inputs, the outputs, the variables and the symbolic sizes.

    >>> save(Graph(), "empty.onnx")
    Traceback (most recent call last):
    opreg.errors.ArgumentError: the graph has no outputs to export
    """
    if not isinstance(graph, Graph):
        raise ArgumentTypeError(f"expected a Graph, not {brief(graph)}")
    file = checked_path(path)
    if not graph.outputs:
        raise ArgumentError("the graph has no outputs to export")
    model, arrays = in_standard_mode(_model_of, graph)
    files: dict[Path, Any] = {}
    large = {name: x for name, x in arrays.items() if x.size > SMALL}
    if sum(x.nbytes for x in large.values()) > MOST_BYTES_INSIDE:
        beside, offset = file.with_name(f"{file.name}.data"), 0
        files[beside] = lambda stream: _write(stream, large)
        for tensor in (t for t in model.graph.initializer if t.name in large):
            place = {"location": beside.name, "offset": offset, "length": large[tensor.name].nbytes}
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
            offset += large[tensor.name].nbytes
    else:
        fill(model, arrays)
    write_atomically(files | {file: model.SerializeToString()})


def _write(stream: BinaryIO, arrays: Mapping[str, Any]) -> None:
    for array in arrays.values():
        stream.write(array.reshape(-1).view("uint8"))


def _type_of(x: Value) -> Tensor:
    return Tensor(x.shape and tuple(map(Symbols().enter, x.shape)), x.dtype)


def _model_of(graph: Graph) -> tuple[onnx.ModelProto, dict[str, Any]]:
    writer = Writer(graph._assembly.vocabulary, lowered)
    writer.vocabularies |= graph._assembly.vocabularies
    writer.taken |= graph._assembly.nodes.keys()
    values: dict[Any, Any] = {None: None}
    inputs = {name: writer.source(name, _type_of(x)) for name, x in graph.inputs.items()}
    for call in ancestors(graph.outputs.values()):
        made = [inputs[call.name]] if call.kind == "placeholder" else _copied(writer, call, values)
        values.update(zip(call.outputs, made, strict=True))
    outputs = {name: values[y] for name, y in graph.outputs.items()}
    return model_of(writer, inputs, outputs)


def _copied(writer: Writer, call: Call, values: Mapping[Any, Any]) -> Sequence[Value]:
    inputs, types = tuple(values[x] for x in call.inputs), [*map(_type_of, call.outputs)]
    if call.stored:
        return [writer.fixed(data_of(call.outputs[0]), name_of(call.outputs[0]))]
    if call.kind in ("identity", "shape"):
        made = writer.shape_of(inputs[0]) if call.kind == "shape" else inputs[0]
        return [writer.retyped(made, types[0])]
    if call.forward:
        name = call.forward.op.name
        return writer.gap(f"the gradient of {name} (it waits for the sizes)", inputs, types)
    arguments = {n: values[x] if isinstance(x, Value) else x for n, x in call.arguments.items()}
    return writer.written(Call("op", inputs, call.spec, arguments, resolved=call.resolved), types)


def model_of(
    writer: Writer, inputs: Mapping[str, Value], outputs: Mapping[str, Value]
) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """Return a checked model whose large initializers have no data yet, and the arrays of all."""
    for name, y in outputs.items():
        if writer.names[y] != name:
            writer.nodes.append(helper.make_node("Identity", [writer.names[y]], [name]))
    nodes, arrays, gaps = writer.needed([*outputs])
    if gaps:
        raise FormatError(f"standard ONNX has no form for: {'; '.join(gaps)}")
    tensors = [
        numpy_helper.from_array(x, name)
        if x.size <= SMALL
        else onnx.TensorProto(
            name=name,
            dims=x.shape,
            data_type=code_of(x.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for name, x in arrays.items()
    ]
    fed, made = ([_described(name, x) for name, x in each.items()] for each in (inputs, outputs))
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "opreg", fed, made, tensors),
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="opreg",
        producer_version=version("opreg"),
    )
    ours = [*map(deepcopy, model.graph.output)]
    for info in model.graph.output:
        info.type.tensor_type.ClearField("shape")
    with blaming_the_model():
        inferred = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    for info, own, theirs in zip(model.graph.output, ours, inferred.graph.output, strict=True):
        info.CopyFrom(own if own.type.tensor_type.HasField("shape") else theirs)
    return model, arrays


def fill(model: onnx.ModelProto, arrays: Mapping[str, Any]) -> None:
    """Put the data of its large initializers in a model."""
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(arrays[tensor.name], tensor.name))


def _described(name: str, x: Value) -> onnx.ValueInfoProto:
    dims = x.shape and [
        n if isinstance(n, int) else None if "_" in str(n)[:1] else str(n) for n in x.shape
    ]
    return helper.make_tensor_value_info(name, code_of(x.dtype), dims)
