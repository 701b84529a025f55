"""The intermediate form of graphs and programs: calls, each the origin of the values it makes."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from opreg.backends.key import ABSENT, Layout
from opreg.base.workspace import aligned
from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import OpError
from opreg.program.planner import exact_plan, make_plan, plan_for
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import has_sizes
from opreg.shapes.templates import later, separately
from opreg.spec.binding import input_at, name_inputs
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Value
from opreg.spec.traits import Traits

# A "gradient" is a rule that could not be written out as ops before the shapes were known.
Kind: TypeAlias = Literal[
    "placeholder", "variable", "constant", "op", "identity", "shape", "gradient"
]
SOURCES = ("placeholder", "variable", "constant")
# The most elements that a shape or a list of axes may have.
SMALL = 64

_NO_TRAITS = Traits()


class Stored:
    """A variable's or constant's elements in order, in any shape, strides and dtype that hold them.

    So a weight whose prepared form only reorders it is held once, as a view of that form.
    """

    def __init__(self, elements: Array) -> None:
        self.elements = elements
        self._dense: weakref.ref[Array] | None = None

    def shaped(self, shape: tuple[int, ...], dtype: DType) -> Array:
        """Return them as a row-major array."""
        dense: Array | None = (elements := self.elements)
        if not elements.flags.c_contiguous or elements.dtype != dtype:
            dense = self._dense() if self._dense else None
        if dense is None or dense.dtype != dtype:
            dense = frozen(elements, dtype)
            dense.shape, self._dense = shape, weakref.ref(dense)
        return dense if dense.shape == shape else dense.reshape(shape)

    def narrowed(self) -> DType:
        """Hold float32 elements in 16 bits from now on, if that loses none. Return their dtype."""
        elements = self.elements
        for name in ("bfloat16", "float16") if elements.dtype == "float32" else ():
            with suppress(OpError), np.errstate(all="ignore"):  # the first needs a package
                if all(_holds(as_dtype(name), part) for part in (elements.flat[:256], elements)):
                    self.elements = frozen(elements, as_dtype(name))
                    break
        return self.elements.dtype


def _holds(dtype: DType, x: Array) -> bool:
    parts = np.nditer(x, ["external_loop", "buffered"], buffersize=2**16)
    return all(part.astype(dtype).astype(x.dtype).tobytes() == part.tobytes() for part in parts)  # type: ignore[attr-defined]


@dataclass(eq=False, repr=False)
class Call:
    """One step. An argument is a plain value, or else a Value that will decide it."""

    kind: Kind
    inputs: tuple[Value | None, ...] = ()
    spec: OpSpec | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    index: int = 0
    outputs: tuple[Value, ...] = ()
    # For an op: what its rules make of it, once its ranks and arguments are known; and the dims,
    # some of them symbols, that an argument given as a shape is known to hold.
    resolved: Resolved | None = None
    symbolic: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    # For a variable or a constant. Constants with equal keys are equal, in any program.
    stored: Stored | None = None
    key: Any = None
    # Whether it is a constant that may be fed, in this shape, or follows from one; and the values
    # of that sort which gave an op arguments, and would give others in such a run.
    is_feedable: bool = False
    feed_shape: Any = None
    settled: dict[str, Value] = field(default_factory=dict)
    # For a placeholder: a feed's layout; or what each run works out; or an array of objects, with
    # sizes among its ints.
    layout: Layout | None = None
    scalar: Scalar | None = None
    sizes: Array | None = None
    # For a gradient: the call that it is of, and which of that one's declared inputs.
    forward: Call | None = None
    declared: int = 0
    # Whether it is part of a gradient, or of a prepared form.
    backward: bool = False
    prepares: bool = False

    def reads(self) -> list[Value]:
        """Return the inputs that are there."""
        return [value for value in self.inputs if value is not None]

    def data_reads(self) -> list[Value]:
        """Return an op's inputs, less those of which its kernel is shown only the shape."""
        there = ((at, x) for at, x in enumerate(self.inputs) if x is not None)
        return [
            x for at, x in there if not (input_at(self.op, at).shape_only and self.is_contained)
        ]

    def deciders(self) -> list[Value]:
        """Return the values that are arguments."""
        arguments = (self.forward or self).arguments
        return [value for value in arguments.values() if isinstance(value, Value)]

    def needs(self) -> Iterator[Value]:
        """Yield every value that it depends on."""
        yield from self.reads()
        yield from (*self.forward.reads(), *self.forward.outputs) if self.forward else ()
        yield from self.deciders()

    @property
    def op(self) -> OpSpec:
        """The spec of a call that has one."""
        assert self.spec is not None
        return self.spec

    @property
    def given(self) -> dict[str, Any]:
        """An op's inputs and arguments by name, with which `apply` would make this call again."""
        return name_inputs(self.op, self.inputs) | self.arguments

    @property
    def is_pure(self) -> bool:
        """Whether it may be dropped if nothing reads it."""
        return self.resolved.is_pure if self.resolved else not self.spec or self.spec.pure

    @property
    def is_contained(self) -> bool:
        """Whether an op's results follow from its inputs alone. A Python kernel is not trusted."""
        kernel = self.resolved and self.resolved.kernel
        is_open = Scalar in map(type, self.arguments.values())
        return bool(kernel and not kernel.python) and self.op.pure and not is_open

    @property
    def subject(self) -> str:
        """What an error in it opens with. The calls of a body have no names."""
        return self.name and f"node {self.name}"

    @property
    def traits(self) -> Traits:
        """What a pass may assume. That is nothing if it would put a platform kernel out of work."""
        applies = self.resolved and self.resolved.kernel is self.op.kernel
        return self.op.traits if applies else _NO_TRAITS

    def derived(self, name: str) -> Any:
        """Return an argument, dim or let as the op's rules see it."""
        assert self.resolved is not None
        return self.resolved.scope[name]

    def order(self) -> tuple[int, ...] | None:
        """Return the order of axes in which the result has input 0's elements, if it has them."""
        if self.traits.view:
            return tuple(range(self.outputs[0].rank))
        rule = self.traits.reorders
        return self.resolved.scope.evaluate(rule) if rule and self.resolved else None

    def is_view(self) -> bool:
        """Return whether the result has input 0's elements in their order."""
        if (order := self.order()) is None:
            return False
        moved = [axis for axis, n in zip(order, self.outputs[0].shape, strict=True) if n != 1]
        return moved == sorted(moved)

    def layouts(self) -> tuple[Any, ...]:
        """Return the layout of each input."""
        return tuple(
            ABSENT if x is None else x.origin.layout or Layout(x.shape, x.dtype)
            for x in self.inputs
        )

    def plan_key(self) -> tuple[Any, ...]:
        """Return what is equal for those of a program's ops that can share a plan."""
        return id(self.resolved), *(x.origin.layout for x in self.reads())

    def plan(self) -> Any:
        """Return an op's plan, or if it has sizes, what a template makes that of."""
        layouts, resolved = self.layouts(), self.resolved
        assert resolved
        if not has_sizes([*self.arguments.values(), *((x.shape, x.strides) for x in layouts)]):
            return exact_plan(self.op, layouts, self.arguments, resolved)
        if resolved.kernel and not resolved.kernel.python:
            return later(
                operator.call,
                separately(partial(make_plan, self.op, layouts, self.arguments, resolved)),
            )
        return later(plan_for, self.op, layouts, self.arguments)


def is_fixed(value: Value | None) -> bool:
    """Return whether it is a constant, or is not there."""
    return value is None or value.origin.kind == "constant"


def known_array(value: Value) -> Array | None:
    """Return the array of a constant, or that of a placeholder for sizes."""
    return data_of(value) if is_fixed(value) else value.origin.sizes


def data_of(value: Value) -> Array:
    """Return a constant's or a variable's array."""
    stored: Stored = value.origin.stored
    return stored.shaped(value.shape, value.dtype)


def is_concrete(value: Value) -> bool:
    """Return whether its rank and every size are known."""
    return value.shape is not None and all(isinstance(dim, int) for dim in value.shape)


def is_small(value: Value) -> bool:
    """Return whether it is known to be no larger than a shape or a list of axes may be."""
    return is_concrete(value) and value.size <= SMALL


def frozen(array: Array, dtype: DType | None = None) -> Array:
    """Return a read-only, row-major, native-endian copy."""
    # Allocated as a prepared form is, it leaves a gap that the next of those can take.
    copy = aligned(array.shape, as_dtype(array.dtype) if dtype is None else dtype)
    np.copyto(copy, array, "unsafe")
    copy.flags.writeable = False
    return copy


def is_shape(call: Call) -> bool:
    """Return whether it reads only its input's shape."""
    return call.kind == "shape"


def ancestors(values: Iterable[Value], stop_at: Callable[[Call], bool] | None = None) -> list[Call]:
    """Return the calls that one program's values need, in order, going no further than some."""
    found = {value.origin for value in values}
    unvisited = list(found)
    while unvisited:
        call = unvisited.pop()
        for needed in () if stop_at and stop_at(call) else call.needs():
            if needed.origin not in found:
                found.add(needed.origin)
                unvisited.append(needed.origin)
    return sorted(found, key=lambda call: call.index)
