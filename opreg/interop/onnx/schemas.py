"""Holds a node to ONNX's own description of its op, in the version that binds it."""

from collections.abc import Mapping, Sequence
from typing import Any

import onnx
from onnx.defs import OpSchema

from opreg.errors import DTypeError, FormatError
from opreg.graph.node import Node
from opreg.interop.onnx.protos import blaming_the_model

# Of the standard operator set: the first version that is read, and the first and last that the
# mappings follow.
OLDEST, FOLLOWED, NEWEST = 7, 11, 29


def domain_of(holder: Any) -> str:
    """Return a node's, claim's or operator set's domain. The standard one has two spellings."""
    return "" if holder.domain == "ai.onnx" else str(holder.domain)


def versions_of(holder: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    """Return the version of each domain that it imports. Of several, the highest binds."""
    rising = sorted(holder.opset_import, key=lambda opset: opset.version)
    return {domain_of(opset): opset.version for opset in rising}


def schema_of(node: onnx.NodeProto, opsets: Mapping[str, int]) -> OpSchema | None:
    """Return a standard op's description. An older opset will do if the op is the same."""
    if domain_of(node) or not onnx.defs.has(node.op_type):
        return None
    version, latest = opsets[""], onnx.defs.onnx_opset_version()
    if not 0 < version <= latest:
        raise FormatError(f"the onnx package knows opsets 1 to {latest}, not {version}")
    with blaming_the_model():
        schema = onnx.defs.get_schema(node.op_type, version)
    if schema.since_version > NEWEST or _changes_by(schema, OLDEST):
        raise FormatError(
            f"its meaning in opset {version} is not supported; use {OLDEST} to {NEWEST}"
        )
    return schema


def _changes_by(schema: OpSchema, version: int) -> bool:
    later = onnx.defs.get_schema(schema.name, max(version, schema.since_version))
    return later.since_version != schema.since_version


def is_outdated(schema: OpSchema) -> bool:
    """Return whether the op changed again before the versions that the mappings follow."""
    return _changes_by(schema, FOLLOWED)


def float_defaults(schema: OpSchema) -> dict[str, float]:
    """Return the real attributes' defaults. They are float32, as a float64 tensor would show."""
    defaults = {name: attribute.default_value for name, attribute in schema.attributes.items()}
    return {name: value.f for name, value in defaults.items() if value.type == value.FLOAT}


def check_node(node: onnx.NodeProto, opsets: Mapping[str, int]) -> None:
    """Refuse a standard node with the wrong inputs, outputs or attributes."""
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, dict(opsets)
    # Tensors have been checked by reading them, and the checker cannot find external ones.
    others = [attribute for attribute in node.attribute if not attribute.HasField("t")]
    if len(others) == len(node.attribute):
        plain = onnx.NodeProto(
            op_type=node.op_type, input=node.input, output=node.output, attribute=others
        )
        with blaming_the_model():
            onnx.checker.check_node(plain, context)


def check_types(schema: OpSchema, operands: Sequence[Node | None]) -> None:
    """Refuse inputs that must share a dtype and do not, where opreg's ops would convert them."""
    first: dict[str, Node] = {}
    for index, operand in enumerate(operands):
        if operand is not None and schema.inputs:
            other = first.setdefault(
                schema.inputs[min(index, len(schema.inputs) - 1)].type_str, operand
            )
            if other.dtype != operand.dtype:
                raise DTypeError(f"{other!r} and {operand!r} must have one dtype")
