"""Puts the nodes of a GraphDef's functions in place of each call of one."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from opreg.errors import FormatError
from opreg.graph.assembly import check_size
from opreg.interop.importing import inlined_count

_CALLS = ("PartitionedCall", "StatefulPartitionedCall")
_MAX_NESTING = 32
# TensorFlow's names have no spaces.
_INSIDE = " > "

# Given an op and the name of an output, it returns the place of that output's first tensor.
PlaceOf = Callable[[str, str], int]


def _callee(node: Any) -> str | None:
    return node.attr["f"].func.name if node.op in _CALLS and "f" in node.attr else None


def inlined(graph_def: Any, place_of: PlaceOf) -> list[Any]:
    """Return the nodes. A call becomes an IdentityN of what its function's nodes give."""
    functions = {function.signature.name: function for function in graph_def.library.function}
    bodies = {name: map(_callee, f.node_def) for name, f in functions.items()}
    check_size(inlined_count(map(_callee, graph_def.node), bodies, str))
    return [each for node in graph_def.node for each in _expanded(node, functions, place_of, 0)]


def is_inner(name: str) -> bool:
    """Return whether a node came from a function."""
    return _INSIDE in name


def _expanded(
    call: Any, functions: Mapping[Any, Any], place_of: PlaceOf, depth: int
) -> Iterator[Any]:
    if (function := functions.get(_callee(call))) is None:
        yield call
        return
    if depth == _MAX_NESTING:
        raise FormatError(f"functions may nest {_MAX_NESTING} deep, but these go deeper")
    signature, ops = function.signature, {node.name: node.op for node in function.node_def}
    given = [reference for reference in call.input if not reference.startswith("^")]
    if len(given) != len(signature.input_arg):
        raise FormatError(f"{call.name} must have {len(signature.input_arg)} inputs")
    arguments = {formal.name: x for formal, x in zip(signature.input_arg, given, strict=True)}

    def outside(reference: str) -> str:
        """In a function a tensor is an argument, or `node:output:index`."""
        match reference.split(":"):
            case [name] if name in arguments:
                return str(arguments[name])
            case [name, output, index] if name in ops and index.isdecimal():
                return f"{call.name}{_INSIDE}{name}:{place_of(ops[name], output) + int(index)}"
        raise FormatError(f"nothing in the function {signature.name} makes {reference!r:.80}")

    for written in function.node_def:
        inputs = [outside(reference) for reference in written.input if reference[:1] != "^"]
        node = type(call)(
            name=call.name + _INSIDE + written.name, op=written.op, input=inputs, attr=written.attr
        )
        yield from _expanded(node, functions, place_of, depth + 1)
    results = [outside(function.ret.get(formal.name, "")) for formal in signature.output_arg]
    yield type(call)(name=call.name, op="IdentityN", input=results)
