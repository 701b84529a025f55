"""A graph as a flat list of what was declared, from which it is saved, copied and pickled.

Adding the entries again makes a graph that shares nothing with the first, and checks all of them.
"""

import copyreg
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import StrictBool, StrictInt, StrictStr

from opreg.dtypes import Array
from opreg.errors import FormatError
from opreg.graph.assembly import Assembly
from opreg.graph.differentiation import deferred
from opreg.graph.node import Node, name_of
from opreg.program.call import Call, Kind, data_of
from opreg.shapes.symbolic import sympy
from opreg.shapes.tensor_type import TensorType
from opreg.spec.built_ins import is_built_in
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry, default_registry
from opreg.spec.validation import Model


class Entry(Model):
    """One call. Nodes are given by name."""

    kind: Kind
    name: StrictStr
    backward: StrictBool = False
    feedable: StrictBool = False
    shape: tuple[StrictInt | StrictStr, ...] | None = None
    dtype: StrictStr | None = None
    op: StrictStr = ""
    # Release 0.1.0 did not say.
    built_in: StrictBool | None = None
    inputs: tuple[StrictStr | None, ...] = ()
    arguments: dict[str, Any] = {}
    deciders: dict[str, StrictStr] = {}
    forward: StrictStr = ""
    declared: StrictStr = ""


def entry_of(call: Call) -> dict[str, Any]:
    """Return the fields of its entry, less those at their defaults."""
    node, forward = call.outputs[0], call.forward
    entry: dict[str, Any] = {"kind": call.kind, "name": call.name}
    if call.kind == "placeholder":
        entry |= {"shape": _dims(node.shape), "dtype": node.dtype.name}
    if call.kind == "constant" and call.is_feedable:
        entry |= {"shape": _dims(call.feed_shape), "feedable": True}
    if forward and forward.spec:
        entry |= {
            "forward": forward.name,
            "declared": forward.spec.inputs[call.declared].name,
        }
    if call.spec:
        entry |= {"op": call.spec.name, "built_in": is_built_in(call.spec)}
    arguments = (call.arguments | call.settled).items()
    optional = {
        "backward": call.backward,
        "inputs": [None if given is None else name_of(given) for given in call.inputs],
        "arguments": {name: value for name, value in arguments if not isinstance(value, Node)},
        "deciders": {name: value.name for name, value in arguments if isinstance(value, Node)},
    }
    return entry | {key: value for key, value in optional.items() if value}


def array_of(call: Call) -> Array | None:
    """Return what a variable or a constant holds."""
    return data_of(call.outputs[0]) if call.stored else None


def _dims(shape: Any) -> list[int | str] | None:
    return None if shape is None else [n if isinstance(n, int) else str(n.name) for n in shape]


class Replay:
    """Adds entries to an assembly that was empty."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        # An unknown's made-up name may mean another dim in this process.
        self._unknowns: Any = defaultdict(lambda: TensorType([None], "bool").shape[0])

    def add(self, entry: Entry, spec: OpSpec | None, array: Array | None) -> None:
        """Add a call, given its spec if it is an op, and its array if it is stored."""
        assembly = self._assembly
        inputs: list[Any] = [None if name is None else assembly.find(name) for name in entry.inputs]
        assembly.differentiating = entry.backward
        dims = None if entry.shape is None else [*map(self._dim, entry.shape)]
        match entry.kind:
            case "placeholder":
                assembly.placeholder(entry.name, dims, str(entry.dtype))
            case "variable":
                assembly.variable(array, entry.name)
            case "constant" if entry.feedable:
                assembly.make_feedable(assembly.constant(array, entry.name), dims)
            case "constant":
                assembly.constant(array, entry.name)
            case "identity":
                assembly.identity(inputs[0], entry.name)
            case "shape":
                assembly.shape_of(inputs[0], entry.name)
            case "op":
                assert spec is not None
                deciders = {name: assembly.find(node) for name, node in entry.deciders.items()}
                assembly.add(spec, inputs, entry.arguments | deciders, entry.name)
            case "gradient":
                forward = assembly.find(entry.forward).origin
                names = [given.name for given in forward.spec.inputs] if forward.spec else []
                if len(inputs) != len(forward.outputs):
                    raise FormatError(f"it must have a gradient for each output of {entry.forward}")
                deferred(assembly, forward, names.index(entry.declared), inputs, entry.name)
        assembly.differentiating = False

    def _dim(self, dim: int | str) -> Any:
        if isinstance(dim, int):
            return dim
        return self._unknowns[dim] if re.fullmatch(r"_\d+", dim) else sympy().Symbol(dim)


def with_inputs(assembly: Assembly, shapes: Mapping[Any, Sequence[Any]]) -> Assembly:
    """Return a copy in which these nodes are placeholders of these shapes, inferred again."""
    copy = Assembly(assembly.registry)
    for call in assembly.calls:
        node = call.outputs[0]
        if call.kind == "placeholder" or node in shapes:
            copy.placeholder(call.name, shapes.get(node, node.shape), node.dtype)
        else:
            Replay(copy).add(Entry(**entry_of(call)), call.spec, array_of(call))
    return copy


def _reduce(assembly: Assembly) -> tuple[Any, ...]:
    """The calls themselves refer to each other, too deeply for Python to follow."""
    steps = [(entry_of(op), op.spec, array_of(op)) for op in assembly.calls.copy()]
    return _restore, (None if assembly.registry is default_registry else assembly.registry, steps)


def _restore(registry: Registry | None, steps: Sequence[tuple[Any, ...]]) -> Assembly:
    assembly = Assembly(registry)
    replay = Replay(assembly)
    for fields, spec, array in steps:
        replay.add(Entry(**fields), spec, array)
    return assembly


copyreg.pickle(Assembly, _reduce)
