"""Turns a model's graph and functions into one list of nodes, each after those that it reads."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count, repeat
from typing import NamedTuple, TypeAlias

from onnx import FunctionProto, ModelProto, NodeProto

from opreg.errors import FormatError
from opreg.interop.importing import inlined_count
from opreg.interop.onnx.schemas import domain_of, versions_of

# A domain, a name and an overload.
_Op: TypeAlias = tuple[str, str, str]


class Step(NamedTuple):
    """A node, and the version of each domain in the graph or function where it was written."""

    node: NodeProto
    opsets: Mapping[str, int]


def _op_of(node: NodeProto) -> _Op:
    return domain_of(node), node.op_type, node.overload


def _functions_of(model: ModelProto) -> dict[_Op, FunctionProto]:
    functions: dict[_Op, FunctionProto] = {}
    for function in model.functions:
        op = domain_of(function), function.name, function.overload
        if functions.setdefault(op, function) != function:
            raise FormatError(f"the function {function.name} has two definitions")
    return functions


def count_nodes(model: ModelProto) -> int:
    """Return how many nodes the model will have once its functions are inlined."""
    bodies = {op: map(_op_of, f.node) for op, f in _functions_of(model).items()}
    return inlined_count(map(_op_of, model.graph.node), bodies, lambda op: op[1])


def inlined(
    model: ModelProto, given: Iterable[str], is_claimed: Callable[[Step], object]
) -> Iterator[Step]:
    """Yield the nodes, with a function's body for each call of it that no op has claimed.

    `given` names the inputs and the initializers.
    """
    functions, opsets = _functions_of(model), versions_of(model)
    taken = {*given, *(name for node in model.graph.node for name in (*node.input, *node.output))}
    taken |= {output.name for output in model.graph.output}
    calls = count(1)
    waiting = [Step(node, opsets) for node in reversed(model.graph.node)]
    while waiting:
        step = waiting.pop()
        function = functions.get(_op_of(step.node))
        if function is None or is_claimed(step):
            yield step
        else:
            own = opsets | versions_of(function)
            body = called(function, step.node, f"__{next(calls)}", taken)
            waiting += reversed([Step(node, own) for node in body])


def called(
    function: FunctionProto, call: NodeProto, suffix: str, taken: set[str]
) -> Iterator[NodeProto]:
    """Yield the function's nodes, on the call's tensors and with its attributes."""
    if len(call.input) > len(function.input) or len(call.output) > len(function.output):
        raise FormatError(f"a call of {function.name} has more inputs or outputs than the function")
    attributes = {given.name: given for given in (*function.attribute_proto, *call.attribute)}
    names = {"": "", **dict(zip(function.input, chain(call.input, repeat("")), strict=False))}
    for formal, actual in zip(function.output, call.output, strict=False):
        if actual and names.setdefault(formal, actual) != actual:
            yield NodeProto(op_type="Identity", input=[names[formal]], output=[actual])

    def renamed(name: str) -> str:
        if name not in names:
            fresh = name + suffix
            while fresh in taken:
                fresh += "_"
            taken.add(fresh)
            names[name] = fresh
        return names[name]

    for written in function.node:
        node = NodeProto(
            name=written.name and written.name + suffix,
            domain=written.domain,
            op_type=written.op_type,
            overload=written.overload,
            input=map(renamed, written.input),
            output=map(renamed, written.output),
        )
        for attribute in written.attribute:
            # One that refers to what was not given is left out, so that the op's default holds.
            referred = attribute.ref_attr_name
            if not referred or referred in attributes:
                node.attribute.append(attributes[referred] if referred else attribute)
                node.attribute[-1].name = attribute.name
        yield node


def in_order(steps: Sequence[Step]) -> Iterator[Step]:
    """Yield each step after those that it reads, and otherwise in the order given."""
    makers = {name: at for at, step in enumerate(steps) for name in step.node.output if name}
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for at, step in enumerate(steps):
        sorter.add(at, *(makers[name] for name in step.node.input if name in makers))
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = (", ".join(steps[at].node.output) for at in error.args[1][:10])
        raise FormatError(f"its nodes form a cycle: {' -> '.join(cycle)}") from None
    ready: list[int] = []
    while sorter.is_active():
        for at in sorter.get_ready():
            heapq.heappush(ready, at)
        sorter.done(first := heapq.heappop(ready))
        yield steps[first]
