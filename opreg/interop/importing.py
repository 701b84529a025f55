"""What the importers share: finding what maps an op, adding it, and listing what cannot be."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from opreg.dtypes import arithmetic, is_float
from opreg.errors import ArgumentError, FormatError, OpError
from opreg.graph.assembly import Assembly
from opreg.graph.node import Node
from opreg.spec.built_ins import is_built_in
from opreg.spec.claims import Claim
from opreg.spec.model import OpSpec
from opreg.spec.tracer import Ops

_UNMAPPED = "no op is mapped to it"


class MappingOps(Ops):
    """The built-in ops as functions that add them to a graph, and more that mappings need."""

    def __init__(self, assembly: Assembly) -> None:
        super().__init__(assembly, assembly.built_in)
        self._assembly = assembly
        self.constant, self.shape_of = assembly.constant, assembly.shape_of

    def shaped_like(self, node: Node, build: Callable[[], Node]) -> Node:
        """Return the tensor, with the shape of what `build` would add if its own is not known."""
        if node.shape is not None:
            return node
        count, shape = len(self._assembly.calls), build().shape
        self._assembly.truncate(count)
        return self._assembly.identity(node, None, shape)

    def computed(self, build: Callable[[], Node]) -> Any:
        """Return the value of what `build` would add, or add it if that waits for a run."""
        count, node = len(self._assembly.calls), build()
        if (value := self.known(node)) is None:
            return node
        self._assembly.truncate(count)
        return value

    def known(self, node: Node) -> Any:
        """Return a tensor's value as a list, or None if it waits for a run."""
        value = None if node.origin.is_feedable else self._assembly.known_value(node)
        return None if value is None else value.tolist()

    def to(self, node: Node, dtype: Any) -> Node:
        """Return the tensor in this dtype, with a cast only if it needs one."""
        return node if node.dtype == dtype else self.cast(node, dtype)

    def scalar(self, node: Node) -> Node:
        """Return a tensor of one element with no axes."""
        return node if node.shape == () else self.reshape(node, [])

    def size_along(self, node: Node, axis: Any) -> Any:
        """Return the size of an axis, as an int64 tensor."""
        return self.gather(self.shape_of(node), axis, from_end=True)

    def rank_of(self, node: Node) -> Any:
        """Return the number of axes, as an int64 tensor."""
        return self.size_along(self.shape_of(node), 0)

    def fmod(self, x: Node, y: Node) -> Any:
        """Return the remainder that has the sign of x, exactly."""
        if not is_float(x.dtype):
            return self.mod(x, y)
        size = self.floormod(abs(x), abs(y))
        return self.where(x < 0, -size, size)

    def split_into(self, x: Node, sizes: Node, axis: Any, count: int) -> tuple[Node, ...]:
        """Return so many parts of x, even if their sizes wait for a run."""
        if (known := self.known(sizes)) is not None and len(known) == count:
            return tuple(self.split_v(x, known, axis))
        parts, sizes = [], self.reshape(self.to(sizes, "int64"), [count])
        # This refuses sizes that do not add up to the axis.
        total = self.reduce_sum(sizes, keep_dims=True)
        x = self.reshape(x, self.put_along_axis(self.shape_of(x), self.reshape(axis, [1]), total))
        for n in range(count):
            start = self.reduce_sum(self.slice(sizes, [0], [n]), keep_dims=True)
            end = start + self.slice(sizes, [n], [n + 1])
            parts.append(self.slice(x, start, end, self.reshape(axis, [1])))
        return tuple(parts)

    def widened(self, *nodes: Node | None) -> list[Any]:
        """Return the tensors in the dtype that kernels would compute the widest of them in.

        A mapping that takes several steps works on these, and so rounds only once, at its end.
        """
        dtypes = (arithmetic(node.dtype) for node in nodes if node is not None)
        widest = max(dtypes, key=lambda dtype: dtype.itemsize)
        return [None if node is None else self.to(node, widest) for node in nodes]


@dataclass(frozen=True)
class Claimed:
    """A spec, with one of its claims."""

    spec: OpSpec
    claim: Claim

    def add(
        self,
        assembly: Assembly,
        operands: Sequence[Node | None],
        attributes: Mapping[str, Any],
        name: str | None,
    ) -> tuple[Node, ...]:
        """Add the op. The attributes must have been checked."""
        spec, claim = self.spec, self.claim
        given = claim.defaults | dict(attributes)
        named: dict[str, Any] = dict(claim.arguments)
        named |= {
            ours: self._as_ours(ours, given[theirs])
            for theirs, ours in claim.attributes.items()
            if theirs in given
        }
        if claim.inputs:
            if len(operands) > len(claim.inputs):
                raise ArgumentError(f"it may have {len(claim.inputs)} inputs, not {len(operands)}")
            by_name = {n: x for n, x in zip(claim.inputs, operands, strict=False) if x is not None}
            operands = [by_name.pop(declared.name, None) for declared in spec.inputs]
            named |= by_name
        return assembly.add(spec, operands, named, name)

    def check_attribute(self, name: str, value: Any) -> None:
        """Refuse an attribute that is not mapped to an argument, ignored or at its default."""
        claim = self.claim
        if name in claim.attributes:
            ours = claim.attributes[name]
            self.spec.arguments[ours].accept(self._as_ours(ours, value))
        elif name not in claim.ignored and not _is_stored_as(claim.defaults.get(name), value):
            raise FormatError(f"{value!r:.80} is not supported")

    def _as_ours(self, name: str, value: Any) -> Any:
        """ONNX has no flags, and writes 0 or 1."""
        is_flag = self.spec.arguments[name].kind == "flag" and type(value) is int
        return bool(value) if is_flag and value in (0, 1) else value


def _is_stored_as(wanted: Any, value: Any) -> bool:
    """Return whether an attribute has this value. Both formats keep a real one as a float32."""
    with np.errstate(over="ignore"):
        stored = float(np.float32(wanted)) if isinstance(wanted, float) else wanted
    return np.array_equal(stored, value)


def choose_mapping(claims: Sequence[Claimed], function: Any) -> Claimed | Callable[..., Any]:
    """Return what maps an op: a user's claim before a built-in one, and that before a function."""
    chosen = [claim for claim in claims if not is_built_in(claim.spec)] or claims
    if len(chosen) > 1:
        raise FormatError(f"it is claimed by {' and '.join(claim.spec.name for claim in chosen)}")
    if not chosen and not function:
        raise FormatError(_UNMAPPED)
    return chosen[0] if chosen else function


def call_function(
    function: Callable[..., Any],
    assembly: Assembly,
    operands: Sequence[Node | None],
    attributes: Mapping[str, Any],
) -> tuple[Node, ...]:
    """Call a mapping function, whose parameters are `MappingOps`, the inputs and the attributes."""
    try:
        results = function(MappingOps(assembly), *operands, **attributes)
    except OpError:
        raise
    except TypeError as error:
        # An input or attribute that is missing, surplus or of the wrong kind.
        raise FormatError(re.sub(r"^[\w.<>]+\(\) ", "it ", str(error))) from error
    return results if isinstance(results, tuple) else (results,)


def require_support(**conditions: Any) -> None:
    """Refuse each attribute, given as `name=(value, *allowed)`, whose value is not allowed."""
    for name, (value, *allowed) in conditions.items():
        if value not in allowed:
            raise FormatError(f"attribute {name}: {value!r:.80} is not supported")


def inlined_count(
    nodes: Iterable[Any], functions: Mapping[Any, Iterable[Any]], name_of: Callable[[Any], str]
) -> int:
    """Return how many nodes there will be once functions are inlined, without inlining them.

    Each node, here and in a function, is given as what it calls.
    """
    bodies = {function: Counter(body) for function, body in functions.items()}
    sizes: dict[Any, int] = {}
    try:
        for op in TopologicalSorter(bodies).static_order():
            sizes[op] = 1 + sum(n * sizes[called] for called, n in bodies.get(op, {}).items())
    except CycleError as error:
        raise FormatError(f"the function {name_of(error.args[1][0])} calls itself") from None
    return sum(sizes.get(op, 1) for op in nodes)


class Problems:
    """Collects what cannot be imported, so that all of it can be listed at once."""

    def __init__(self, field: str) -> None:
        """`field` is that of a spec's claims on this framework's ops."""
        self._field = field
        self._places: defaultdict[str, list[str]] = defaultdict(list)

    def note(self, subject: str, place: str, problems: Iterable[OpError | str]) -> None:
        """Note an op's or a tensor's problems."""
        for problem in problems:
            self._places[f"{subject}: {problem}".replace("\n  ", "; ")].append(place)

    def raise_any(self) -> None:
        """Raise one error that lists each problem once, with the nodes that have it."""
        lines = []
        for problem, places in self._places.items():
            more = f" and {len(places) - 3} more" if len(places) > 3 else ""
            lines.append(f"{problem} (in {', '.join(places[:3])}{more})")
        message = "\n  ".join(["cannot import:", *lines])
        if any(problem.endswith(_UNMAPPED) for problem in self._places):
            message += (
                "\nTo supply an op of your own, start one with `opreg new`, put"
                f' {self._field} = {{ op = "ITS_NAME" }} in its spec, and load it before the model.'
            )
        if lines:
            raise FormatError(message)
