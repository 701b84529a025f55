"""Has `torch.onnx.export` write an overload as `opreg.interop.onnx.save` would."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

from opreg.errors import FormatError
from opreg.shapes.symbolic import Symbols, sympy
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import name_inputs


def register(overload: Any) -> None:
    """Add it to the exporter's table, which is read before a model runs, if it has its package."""
    if find_spec("onnxscript"):
        from torch.onnx._internal.exporter._torchlib._torchlib_registry import onnx_impl

        onnx_impl(overload.operator, no_compile=True)(partial(_translated, overload))


def _translated(overload: Any, text: str, operands: Sequence[Any], sizes: Sequence[Any]) -> Any:
    """Its tensors and symbolic sizes are values of the exporter's graph, and so are its results."""
    from onnxscript import ir
    from torch.onnx._internal.exporter import _core

    from opreg.interop.onnx.export.lowering import lowered
    from opreg.interop.onnx.export.models import fill, model_of
    from opreg.interop.onnx.export.writer import Writer, unshaped
    from opreg.interop.onnx.protos import dtype_of

    writer, symbols = Writer(overload.vocabulary, lowered), Symbols()
    names: dict[str, Any] = {}

    def size_of(dim: Any) -> Any:
        if isinstance(dim, int):
            return dim
        return symbols.enter(names.setdefault(str(dim), sympy().Symbol(f"size{len(names)}")))

    given = {f"operand{at}": x for at, x in enumerate(operands)}
    types = (Tensor((*map(size_of, x.shape),), dtype_of(x.dtype.value)) for x in operands)
    inputs = {name: writer.source(name, t) for name, t in zip(given, types, strict=True)}
    tensors, dims = [*inputs.values()], []
    for at, size in enumerate(sizes):
        dims.append(size if isinstance(size, int) else size_of(f"argument{at}"))
        if not isinstance(size, int):
            given[name := f"size{at}"] = size
            inputs[name] = writer.source(name, unshaped(dtype_of(size.dtype.value)))
            # A size is read from a shape, so this gives it one to be read from.
            sized = writer.node("Reshape", inputs[name], [1], like=(1,))
            writer.node("Expand", writer.tensor(0), sized, like=(dims[-1],))
    form = overload.form(text, dims)
    if form.traced:
        raise FormatError(f"{form.spec.name}: to be exported, {form.traced[0]} must be a number")
    named = name_inputs(form.spec, form.inputs(tensors)) | form.arguments
    results = writer.outputs_of(form.spec, **named)
    model, arrays = model_of(writer, inputs, {f"result{at}": y for at, y in enumerate(results)})
    fill(model, arrays)
    graph = ir.from_proto(model).graph
    constants = [
        ir.node("Constant", [], {"value": x.const_value}) for x in graph.initializers.values()
    ]
    theirs = [*given.values(), *(node.outputs[0] for node in constants)]
    ir.convenience.replace_all_uses_with([*graph.inputs, *graph.initializers.values()], theirs)
    nodes, outputs = [*graph], [*graph.outputs]
    graph.outputs.clear()
    graph.remove(nodes)
    for node in nodes:
        for y in node.outputs:
            y.name = None
    _core.current_tracer.nodes += [*constants, *nodes]  # type: ignore[union-attr]
    return outputs
