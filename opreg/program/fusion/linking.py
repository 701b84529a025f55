"""Turns each group into the chain that makes those of its values which are needed outside it."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from opreg.backends.chain import Apply, Chain, Convert, Fold, Link, Read, Reduction, Sizes, Total
from opreg.program.call import Call
from opreg.program.fusion.grouping import Group
from opreg.program.fusion.kinds import kind_of, move_of
from opreg.program.planner import plan_chain
from opreg.program.rewriting import Draft
from opreg.shapes.sizes import likely
from opreg.shapes.templates import later, separately
from opreg.shapes.tensor_type import Tensor
from opreg.spec.tracer import Value

# A value from another group is made again, and not stored, if that takes no more calls than the
# first of these and no more tensors than the second.
_MOST_REPEATED, _MOST_SOURCES = 16, 3
# In a chain of so few elements, repeating a smaller tensor's work costs less than another call.
_TINY = 4096


@dataclass(eq=False, repr=False)
class FusedCall(Call):
    """Its spec, name and `resolved` are those of the last of the calls that it stands for."""

    chain: Any = None

    def data_reads(self) -> list[Value]:
        """Return the inputs."""
        return self.reads()

    def is_view(self) -> bool:
        """Return False."""
        return False

    def plan_key(self) -> tuple[Any, ...]:
        """Return what is equal for those of a program's chains that can share a plan."""
        return *super().plan_key(), self.chain.key(), repr([x.shape for x in self.reads()])

    def plan(self) -> Any:
        """Return the chain's plan, or what a template makes that of."""
        assert self.resolved
        return later(
            operator.call,
            separately(partial(plan_chain, self.resolved, self.chain, self.layouts())),
        )


def link_groups(draft: Draft, order: Sequence[Call | Group]) -> None:
    """Give the draft these calls and groups, less all that no result needs."""
    results, calls = set(draft.results), []
    needed = set(results)
    plain = (item for item in order if isinstance(item, Call))
    read = {
        x for call in plain if kind_of(call) not in ("view", "slice") for x in call.data_reads()
    }
    grouped = {y for item in order if isinstance(item, Group) for y in item.roles}

    def keep(call: Call) -> None:
        if not (call.is_pure and needed.isdisjoint(call.outputs)):
            needed.update(call.data_reads())
            calls.append(call)

    for item in reversed(order):
        if isinstance(item, Call):
            keep(item)
            continue
        outputs: list[Value] = []
        for y in reversed(item.roles):
            # An intermediate can take another shape for nothing.
            if y not in results and y.origin.is_view():
                keep(y.origin)
            elif y in needed:
                outputs.insert(0, y)
        if outputs:
            keep(_Linker(item, grouped, lambda x: x in read or x in needed).call(outputs))
    draft.calls = calls[::-1]


class _Linker:
    def __init__(self, group: Group, grouped: set[Value], is_stored: Any) -> None:
        self._group, self._grouped, self._is_stored = group, grouped, is_stored
        self._links: dict[tuple[int, str, bool], Link] = {}
        self._inputs: dict[Value, int] = {}
        self._members: dict[Call, None] = {}

    def call(self, outputs: Sequence[Value]) -> Call:
        """Return the call that makes these values."""
        links, last = tuple(map(self._member, outputs)), outputs[-1].origin
        if [*self._members] == [last]:
            return cast(Call, last)
        types = tuple(Tensor(y.shape, y.dtype) for y in outputs)
        return FusedCall(
            "op",
            tuple(self._inputs),
            last.spec,
            name=last.name,
            outputs=tuple(outputs),
            resolved=last.resolved,
            chain=Chain(self._group.size, *self._group.rows, links, types),
        )

    def _link(self, x: Value, shape: Sizes, per_row: bool) -> Link:
        """Return x broadcast to a shape, which has the chain's rows or its elements."""
        if x in self._group.roles:
            return self._member(x)
        if (key := (id(x), repr(shape), per_row)) not in self._links:
            repeats = self._is_worth_repeating(x)
            self._links[key] = (self._element if repeats else self._read)(x, shape, per_row)
        return self._links[key]

    def _member(self, y: Value) -> Link:
        if (key := (id(y), "", False)) not in self._links:
            call, role, x = y.origin, self._group.roles[y], y.origin.reads()[0]
            kind, reduction = kind_of(call), cast(Reduction, call.traits.computes)
            link: Link
            if kind == "element":
                link = self._element(y, y.shape, role == "row")
            elif kind == "view":
                link = self._member(x)
            elif role == "row":
                link = Fold(y.dtype, reduction, self._link(x, x.shape, False))
            else:
                operand = self._link(x, x.shape, False)
                link = Total(y.dtype, reduction, operand, x.shape, call.derived("axes"))
            self._links[key], self._members[call] = link, None
        return self._links[key]

    def _element(self, y: Value, shape: Sizes, per_row: bool) -> Link:
        call, resolved = y.origin, y.origin.resolved
        operands = tuple(self._link(x, shape, per_row) for x in call.data_reads())
        self._members[call] = None
        if resolved.kernel and resolved.kernel.is_element:
            return Apply(y.dtype, resolved, resolved.kernel, operands)
        return Convert(y.dtype, operands[0])

    def _read(self, x: Value, shape: Sizes, per_row: bool) -> Link:
        moves = []
        while x.origin.spec and kind_of(x.origin) in ("view", "slice") and x not in self._inputs:
            moves.append(move_of(x.origin))
            self._members[x.origin], x = None, x.origin.reads()[0]
        index = self._inputs.setdefault(x, len(self._inputs))
        return Read(x.dtype, index, shape, per_row, tuple(moves[::-1]))

    def _can_repeat(self, x: Value) -> bool:
        return x in self._grouped and not self._is_stored(x) and kind_of(x.origin) == "element"

    def _is_worth_repeating(self, x: Value) -> bool:
        size, repeated, sources = self._group.size, [x], set()
        if not self._can_repeat(x):
            return False
        # What is read shapes the tiles, and so the last bits of a sum, but no other result.
        totals = (
            y.origin.traits.computes for y, role in self._group.roles.items() if role == "total"
        )
        felt = size if {"sum", "mean"} & {*totals} else likely(size)
        for y in repeated:
            if (
                y.size < size
                and felt > _TINY
                and y.origin.traits.computes not in ("astype", "broadcast_to")
            ):
                if y is x:
                    return False
                continue
            for operand in y.origin.data_reads():
                if not self._can_repeat(operand):
                    sources.update([operand] * (operand.size == size))
                elif not any(operand is other for other in repeated):
                    repeated.append(operand)
            if len(repeated) > _MOST_REPEATED:
                return False
        unstored = any(y in self._grouped and not self._is_stored(y) for y in sources)
        # Each one that is an intermediate has to be kept for longer.
        kept = sum(bool(y.origin.spec) for y in sources)
        return len(sources) <= _MOST_SOURCES > kept and not unstored
