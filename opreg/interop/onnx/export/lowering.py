"""Chooses how a call is written: by a built-in op's rule, a claim, a trait, or its body."""

from collections import ChainMap
from collections.abc import Sequence
from functools import partial
from inspect import isfunction
from typing import Any

import onnx

from opreg.dtypes import BY_NAME
from opreg.errors import OpError
from opreg.interop.onnx.export import (
    blocks,
    convolutions,
    elements,
    indexing,
    recurrences,
    reductions,
    windows,
)
from opreg.interop.onnx.export.writer import OPSET, Writer
from opreg.program.call import Call
from opreg.program.rules import RuleTracer
from opreg.spec.binding import input_at, name_inputs
from opreg.spec.built_ins import is_built_in
from opreg.spec.claims import OnnxClaim
from opreg.spec.fields import PythonRule
from opreg.spec.tensors import allowed_dtypes
from opreg.spec.tracer import Value

# Each is named for its op. Its parameters name what it wants: the op's inputs, arguments, dims and
# lets, or all of them as `names`; its `arguments` as given; `onnx`, the writer; `ops`; `made`, the
# type of the first output, or `all_made`. One that returns None leaves the call to the other ways.
RULES = {
    name: PythonRule(function)
    for module in (blocks, convolutions, elements, indexing, recurrences, reductions, windows)
    for name, function in vars(module).items()
    if isfunction(function) and function.__module__ == module.__name__ and name[0] != "_"
}


def lowered(writer: Writer, call: Call, types: Sequence[Any]) -> Sequence[Value] | str:
    """Return the outputs, or else the op's name and why it has no standard form."""
    spec, reason = call.op, "it has neither a claim on a standard op nor a body"
    declared = [input_at(spec, at) for at in range(len(call.inputs))]
    pairs = [*zip(declared, call.inputs, strict=True)]
    dtypes: Any = (
        call.resolved.scope
        if call.resolved
        else {d.type: x.dtype for d, x in pairs if x is not None} | BY_NAME
    )
    call.inputs = tuple(
        writer.cast(x, dtypes[d.convert]) if x is not None and d.convert else x for d, x in pairs
    )
    deciders = {name: x for name, x in call.arguments.items() if isinstance(x, Value)}
    names: Any = ChainMap(
        {
            "onnx": writer,
            "ops": writer.ops,
            "made": types[0] if types else None,
            "all_made": [*types],
        },
        name_inputs(spec, call.inputs) | deciders,
        call.resolved.scope if call.resolved else call.arguments,  # type: ignore[arg-type]
    )
    names.maps[0] |= {"names": names, "arguments": call.arguments}
    names.maps[0]["by_body"] = partial(_by_body, writer, call, names)
    for way in (_by_rule, _by_claim, _by_trait, _by_body):
        try:
            if (outputs := way(writer, call, names)) is not None:
                return outputs if isinstance(outputs, list | tuple) else [outputs]
        except (
            OpError,
            KeyError,
            TypeError,
            AttributeError,
            onnx.checker.ValidationError,
        ) as error:
            is_ours = isinstance(error, OpError)
            reason = str(error) if is_ours else "it needs a size or an argument that only a run has"
    if spec.body and not call.resolved:
        reason = "its body needs a shape or an argument that only a run has"
    return f"{spec.name} ({reason})"


def _by_rule(writer: Writer, call: Call, names: Any) -> Any:
    rule = RULES.get(call.op.name) if is_built_in(call.op) else None
    return rule and rule.call(names)


def _by_trait(writer: Writer, call: Call, names: Any) -> Any:
    traits, made = call.op.traits, names["made"]
    if traits.view and made.shape is not None:
        return writer.node("Reshape", call.inputs[0], made.shape, like=made, allowzero=1)
    if traits.formula and call.resolved:
        tracer = RuleTracer(writer, call.resolved)
        result = tracer.evaluate(traits.formula, call.inputs)
        return None if result is None else tracer.tensor_of(result, made.dtype)
    return None


def _by_body(writer: Writer, call: Call, names: Any) -> Any:
    if not (call.op.body and call.resolved):
        return None
    trace = call.resolved.trace
    values = trace.replay(call.inputs, lambda step, operands: step.on(writer, operands))
    return [values[at] for at in trace.results]


def _by_claim(writer: Writer, call: Call, names: Any) -> Any:
    for claim in sorted(call.op.onnx, key=lambda claim: -claim.since):
        is_standard = claim.domain in ("", "ai.onnx") and claim.since <= OPSET
        for op in claim.op if is_standard and _covers(claim, call) else ():
            if onnx.defs.has(op, OPSET):
                return _claimed(writer, onnx.defs.get_schema(op, OPSET), claim, call, names)
    return None


def _covers(claim: OnnxClaim, call: Call) -> bool:
    """Return whether importing the claimed op could give this very call."""
    spec, carried = call.op, {*claim.inputs, *claim.attributes.values()}
    for name, argument in spec.arguments.items():
        if name not in carried:
            given = call.arguments[name]
            fixed = (
                argument.accept(claim.arguments[name])
                if name in claim.arguments
                else argument.default
            )
            if isinstance(given, Value) or (given == fixed) is not True:
                return False
    given = name_inputs(spec, call.inputs)
    left_out = [x for name, x in given.items() if claim.inputs and name not in claim.inputs]
    takes = not call.inputs or call.reads()[0].dtype in allowed_dtypes(claim.types)
    return takes and all(x is None for x in left_out)


def _claimed(writer: Writer, schema: Any, claim: OnnxClaim, call: Call, names: Any) -> Any:
    spec = call.op
    inputs: list[Any] = []
    for name in claim.inputs or [x.name for x in spec.inputs]:
        value = names[name]
        if name not in spec.arguments:
            inputs += value if isinstance(value, tuple) else [value]
        elif value is None or (not isinstance(value, Value) and value == ()):
            inputs.append(None)
        else:
            dtypes = {"real": names["made"].dtype, "reals": "float32"}
            inputs.append(writer.tensor(value, dtypes.get(spec.arguments[name].kind, "int64")))
    attributes = {}
    for attribute, name in claim.attributes.items():
        if (value := names[name]) is not None and value != ():
            attributes[attribute] = _attribute(schema.attributes[attribute].type.name, value)
    return writer.node(schema.name, *inputs, like=names["all_made"], **attributes)


def _attribute(kind: str, value: Any) -> Any:
    items = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(item, int | float | str) for item in items) or (
        items[1:] and kind[-1] != "S"
    ):
        raise TypeError
    convert = {"INT": int, "FLOAT": float, "STRING": str}[kind.removesuffix("S")]
    return [*map(convert, items)] if kind[-1] == "S" else convert(items[0])
