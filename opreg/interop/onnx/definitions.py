"""Asks the onnx package what stands for a node: its op's function body, or its newer form."""

from collections.abc import Sequence
from typing import Any

import onnx
from onnx import FunctionProto, NodeProto, TypeProto, helper, version_converter
from onnx.defs import OpSchema

from opreg.errors import FormatError
from opreg.graph.node import Node
from opreg.interop.onnx.inlining import Step, called
from opreg.interop.onnx.protos import blaming_the_model, dtype_of
from opreg.interop.onnx.schemas import FOLLOWED, NEWEST, is_outdated, versions_of


def has_body(schema: Any) -> bool:
    """Return whether ONNX defines the op by others."""
    return bool(schema.has_function or schema.has_context_dependent_function)


def better_version(schema: OpSchema, is_mapped: bool) -> int | None:
    """Return the version to convert an op to: one that is mapped, or else has a function body."""
    if is_outdated(schema):
        return FOLLOWED
    newest = onnx.defs.get_schema(schema.name, NEWEST)
    return None if is_mapped or has_body(schema) or not has_body(newest) else newest.since_version


def by_body(step: Step, schema: Any, operands: Sequence[Node | None]) -> list[Step]:
    """Return the op's function body, on the node's own tensors."""
    node, function = step.node, FunctionProto()
    versions = schema.context_dependent_function_opset_versions or schema.function_opset_versions
    version = max((v for v in versions if v <= step.opsets[""]), default=min(versions))
    with blaming_the_model():
        if schema.has_context_dependent_function:
            types = [_type_of(x).SerializeToString() for x in operands]
            get = schema.get_context_dependent_function_with_opset_version
            function.ParseFromString(get(version, node.SerializeToString(), types))
        else:
            function.ParseFromString(schema.get_function_with_opset_version(version))
    if not function.node:
        raise FormatError("ONNX has no definition of it for these attributes and input types")
    defaults = (attribute.default_value for attribute in schema.attributes.values())
    function.attribute_proto.extend(default for default in defaults if default.name)
    opsets = {"": version} | versions_of(function)
    return [
        Step(inner, opsets) for inner in called(function, node, "_", {*node.input, *node.output})
    ]


def output_dtypes(step: Step, schema: OpSchema, operands: Sequence[Node | None]) -> list[Any]:
    """Return the dtype that ONNX infers for each of a node's outputs, or None."""
    types = {name: _type_of(x) for name, x in zip(step.node.input, operands, strict=True) if name}
    with blaming_the_model():
        inferred = onnx.shape_inference.infer_node_outputs(schema, step.node, types)
    codes = (inferred.get(name, TypeProto()).tensor_type.elem_type for name in step.node.output)
    return [dtype_of(code) if code else None for code in codes]


def by_converter(step: Step, operands: Sequence[Node | None], version: int) -> list[Step]:
    """Return what the version converter makes of the node alone, so that no weight is copied."""
    node, given = step.node, dict(zip(step.node.input, operands, strict=True))
    inputs = [helper.make_value_info(name, _type_of(x)) for name, x in given.items() if name]
    outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
    plain = NodeProto(
        op_type=node.op_type, input=node.input, output=node.output, attribute=node.attribute
    )
    model = helper.make_model(
        helper.make_graph([plain], "node", inputs, outputs),
        opset_imports=[helper.make_opsetid("", step.opsets[""])],
    )
    with blaming_the_model():
        graph = version_converter.convert_version(model, version).graph
    constants = (helper.make_node("Constant", [], [x.name], value=x) for x in graph.initializer)
    *before, last = *constants, *graph.node
    steps = [Step(inner, {"": version}) for inner in before]
    # It makes a float32 of an attribute that has become an input, whatever that must match.
    formal = onnx.defs.get_schema(last.op_type, version).inputs
    for name, declared in zip(last.input, formal, strict=False):
        if name and name not in given and declared.type_str == formal[0].type_str:
            cast = helper.make_node("CastLike", [name, last.input[0]], [name])
            steps.append(Step(cast, {"": NEWEST}))
    return [*steps, Step(last, {"": version})]


def _type_of(x: Node | None) -> TypeProto:
    if x is None:
        return TypeProto()
    dims = x.shape and [n if isinstance(n, int) else None for n in x.shape]
    return helper.make_tensor_type_proto(onnx.helper.np_dtype_to_tensor_dtype(x.dtype), dims)
