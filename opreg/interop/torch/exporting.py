"""Has either of `torch.onnx.export`'s exporters write an overload as `onnx.save` would.

Each call is made a small model of its own, whose nodes then join the exporter's graph.
"""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch

from opreg.dtypes import BY_NAME
from opreg.errors import FormatError
from opreg.interop.torch.tensors import as_tensor
from opreg.shapes.symbolic import Symbols, sympy
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import name_inputs

_exporter: Any = torch.onnx
# By the name that a schema starts with.
_overloads: dict[str, Any] = {}
# The tracing exporter's word for each type of attribute.
_SUFFIXES = {int: "i", float: "f", bytes: "s"}


def register(overload: Any) -> None:
    """Add it to the exporters' tables, which they read before a model runs."""
    name = f"opreg::{overload.spec.name}"
    _overloads[f"{name}.{overload.key}"] = overload
    _exporter.register_custom_op_symbolic(name, _traced, 9)
    if find_spec("onnxscript"):
        from torch.onnx._internal.exporter._torchlib._torchlib_registry import onnx_impl

        onnx_impl(overload.operator, no_compile=True)(partial(_translated, overload))


def _model(overload: Any, text: str, types: Sequence[Any], sizes: Sequence[int | None]) -> Any:
    """Return a call's model, given each operand's dims and ONNX's code for its dtype.

    Its inputs are the operands, and then each of the sizes that is None.
    """
    # Imported late, as they need the `onnx` extra.
    from opreg.interop.onnx.export.lowering import lowered
    from opreg.interop.onnx.export.models import fill, model_of
    from opreg.interop.onnx.export.writer import Writer, unshaped
    from opreg.interop.onnx.protos import dtype_of

    writer = Writer(overload.vocabulary, lowered)
    symbols: dict[Any, Any] = {}

    def size_of(dim: Any) -> Any:
        if isinstance(dim, int):
            return dim
        fresh = sympy().Symbol(f"size{len(symbols)}")
        return Symbols().enter(symbols.setdefault(dim or object(), fresh))

    described = (Tensor((*map(size_of, dims),), dtype_of(code)) for dims, code in types)
    inputs = {f"x{at}": writer.source(f"x{at}", x) for at, x in enumerate(described)}
    operands, dims = [*inputs.values()], [*map(size_of, sizes)]
    for name, dim in ((f"n{at}", dim) for at, dim in enumerate(dims) if sizes[at] is None):
        inputs[name] = writer.source(name, unshaped(BY_NAME["int64"]))
        # A size is read from a shape, so this gives it one to be read from.
        vector = writer.node("Reshape", inputs[name], [1], like=(1,))
        writer.node("Expand", writer.tensor(0), vector, like=(dim,))
    form = overload.form(text, dims)
    if form.traced:
        raise FormatError(f"{form.spec.name}: to be exported, {form.traced[0]} must be a number")
    named = name_inputs(form.spec, form.inputs(operands)) | form.arguments
    results = writer.outputs_of(form.spec, **named)
    model, arrays = model_of(writer, inputs, {f"y{at}": y for at, y in enumerate(results)})
    fill(model, arrays)
    return model


def _translated(overload: Any, text: str, operands: Sequence[Any], sizes: Sequence[Any]) -> Any:
    """For the default exporter."""
    from onnxscript import ir
    from torch.onnx._internal.exporter import _core

    types = [([getattr(n, "value", n) for n in x.shape], x.dtype.value) for x in operands]
    known = [size if isinstance(size, int) else None for size in sizes]
    graph = ir.from_proto(_model(overload, text, types, known)).graph
    fixed = [*graph.initializers.values()]
    constants = [ir.node("Constant", [], {"value": x.const_value}) for x in fixed]
    theirs = [*operands, *(size for size in sizes if not isinstance(size, int))]
    theirs += [node.outputs[0] for node in constants]
    ir.convenience.replace_all_uses_with([*graph.inputs, *fixed], theirs)
    nodes, outputs = [*graph], [*graph.outputs]
    graph.outputs.clear()
    graph.remove(nodes)
    for y in (y for node in nodes for y in node.outputs):
        y.name = None
    _core.current_tracer.nodes += [*constants, *nodes]  # type: ignore[union-attr]
    return outputs


def _traced(graph: Any, text: Any, listed: Any, sizes: Any) -> Any:
    """For the exporter of `dynamo=False`, whose lists and texts are values too."""
    from onnx import helper, numpy_helper

    overload = _overloads[graph.original_node.schema().partition("(")[0]]
    operands, name = [*listed.node().inputs()], overload.spec.name
    codes = (int(_exporter.JitScalarType.from_value(x).onnx_type()) for x in operands)
    types = [*zip((x.type().varyingSizes() for x in operands), codes, strict=True)]
    if any(dims is None for dims, _ in types):
        raise FormatError(f"{name}: this exporter lost the rank of an input; use dynamo=True")
    model = _model(overload, text.node().s("value"), types, ())
    if graph.opset < model.opset_import[0].version or any(
        n.op_type == "Scan" for n in model.graph.node
    ):
        raise FormatError(f"{name}: it needs opset 18 or later, and for a scan dynamo=True")
    values = {x.name: value for x, value in zip(model.graph.input, operands, strict=True)}
    for x in model.graph.initializer:
        values[x.name] = graph.op(
            "Constant", value_t=as_tensor("cpu", None, numpy_helper.to_array(x))
        )
    for node in model.graph.node:
        given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        settings = {
            f"{n}_{_SUFFIXES[type(v[0] if type(v) is list else v)]}": v.decode()
            if type(v) is bytes
            else v
            for n, v in given.items()
        }
        inputs = (values[x] if x else _absent(graph) for x in node.input)
        made = graph.op(node.op_type, *inputs, outputs=len(node.output), **settings)
        values.update(zip(node.output, made if node.output[1:] else [made], strict=True))
    return graph.op("prim::ListConstruct", *(values[y.name] for y in model.graph.output))


def _absent(graph: Any) -> Any:
    value = graph.op("prim::Constant")
    value.setType(torch._C.OptionalType.ofTensor())
    return value
