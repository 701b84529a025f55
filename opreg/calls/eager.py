"""Gradients of one call, computed at once on NumPy arrays."""

from collections.abc import Iterable, Mapping, Sequence
from operator import index
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, plan_key, with_absent, with_none
from opreg.base.workspace import converted
from opreg.calls.builder import DynamicCustomOp
from opreg.dtypes import Array, as_dtype
from opreg.errors import ArgumentError, ArgumentTypeError, ShapeError, SpecError, about, brief
from opreg.program.backward import backward_of, gradient_dtypes
from opreg.program.changing import WithValues
from opreg.program.executable import picker
from opreg.program.planner import keep, plan_for, plans
from opreg.shapes.dims import equal, show_shape
from opreg.shapes.tensor_type import Tensor
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry
from opreg.spec.vocabulary import Vocabulary


def vjp(
    op: DynamicCustomOp,
    *output_gradients: Any,
    inputs: Iterable[int] | None = None,
    registry: Registry | None = None,
) -> tuple[Array | None, ...]:
    """Return the gradient for each of the op's inputs, given one for each of its outputs.

    An output may be given None, for no gradient. An input gets None if it is left out, is not a
    float, or is not among `inputs`, which are positions. Nothing is written to the op's arrays.

    >>> op = DynamicCustomOp.builder("multiply").add_inputs([1.0, 2.0], 3.0).build()
    >>> vjp(op, [1.0, 1.0])
    (array([3., 3.]), array(3.))
    >>> vjp(op, [1.0, 1.0], inputs=[0])
    (array([3., 3.]), None)
    """
    if not isinstance(op, DynamicCustomOp):
        raise ArgumentTypeError(f"expected an op from a builder's build(), not {brief(op)}")
    try:
        places = None if inputs is None else tuple(map(index, inputs))
    except TypeError:
        raise ArgumentTypeError(f"inputs must list positions, not be {brief(inputs)}") from None
    vocabulary, arrays = Vocabulary.of(registry), op._operands + output_gradients
    asked = op._key, len(op._operands), places, vocabulary
    if {*map(type, output_gradients)} == {np.ndarray} and (
        plan := plans.get(plan_key(op._spec, asked, arrays))
    ):
        return plan.run(arrays)
    forward = plan_for(op.spec, op._operands, op._arguments)
    with about(op.name):
        seeds = _as_seeds(forward.output_types(), op.spec.shown, output_gradients)
        if strays := [at for at in places or () if not 0 <= at < len(op._operands)]:
            raise ArgumentError(f"there is no input {strays[0]} among its {len(op._operands)}")
    arrays = op._operands + with_absent(seeds)
    key = plan_key(op._spec, asked, arrays)
    plan = plans.get(key) or _GradientPlan(op, forward, places, seeds, vocabulary)
    return keep(plan, [key], isinstance(forward, WithValues)).run(arrays)


class _GradientPlan(Plan):
    """Takes a call's inputs and then its outputs' gradients, and has None among its results."""

    def __init__(
        self,
        op: DynamicCustomOp,
        forward: Plan,
        places: Sequence[int] | None,
        seeds: Sequence[Array | None],
        vocabulary: Vocabulary,
    ) -> None:
        super().__init__(forward.resolved)
        inputs, count = op._operands, len(forward.output_types())
        wanted = [x is not ABSENT and (places is None or i in places) for i, x in enumerate(inputs)]
        self._dtypes = dtypes = gradient_dtypes([x.dtype for x in inputs], wanted)
        self._forward, self._arguments, self._count = forward, op._arguments, len(inputs)
        self._plan: Plan | None = None
        every = [*seeds, *[None] * (count - len(seeds))]
        self._backward = backward = backward_of(self.resolved, vocabulary, dtypes, every)
        if backward:
            first, end = len(inputs), len(inputs) + len(seeds)
            order = backward.inputs(range(first), range(end, end + count), range(first, end))
            self._operands = picker(order)
            self._runs_forward = backward.reads_outputs or bool(self.resolved.found)
            if self._runs_forward and not self.resolved.is_pure:
                raise SpecError(
                    f"{op.name}: its gradient needs its outputs, but it is impure, so vjp cannot"
                    " call it again; use a graph or a bridge"
                )
            found = [at for at, dtype in enumerate(dtypes) if dtype is not None]
            self._results = picker([found.index(i) if i in found else -1 for i in range(first)])

    def run(self, inputs: Arrays) -> Any:
        if self._backward is None:
            pairs = zip(inputs, self._dtypes, strict=False)
            return tuple(None if dtype is None else np.zeros(x.shape, dtype) for x, dtype in pairs)
        if self._runs_forward:
            outputs = self._forward.run(inputs[: self._count])
            if self.resolved.found:
                with about(self.resolved.spec.name):
                    types = dict(zip(self.resolved.named, outputs, strict=True))
                    _as_seeds(types, self.resolved.spec.shown, with_none(inputs[self._count :]))
            inputs += outputs
        operands, plan = self._operands(inputs), self._plan
        # It is planned on the outputs themselves, which only a run gives.
        if plan is None or self.resolved.found:
            with self._backward.speaking_of_the_op():
                plan = self._plan = plan_for(self._backward.spec, operands, self._arguments)
        return self._results((*plan.run(operands), None))


def _as_seeds(types: Mapping[str, Any], shown: slice, given: Sequence[Any]) -> list[Array | None]:
    if len(given) != len(names := [*types][shown]):
        raise ArgumentTypeError(f"give a gradient for each of {', '.join(names)}, not {len(given)}")
    seeds: list[Array | None] = []
    for name, value in zip(names, given, strict=True):
        with about(f"the gradient of {name}"):
            seeds.append(None if value is None else _as_seed(as_array(value), types[name]))
    return seeds


def _as_seed(seed: Array, wanted: Tensor) -> Array:
    if equal(seed.shape, wanted.shape) is False:
        raise ShapeError(f"it must have shape {show_shape(wanted.shape)}, not {list(seed.shape)}")
    as_dtype(seed.dtype)
    return seed if seed.dtype == wanted.dtype else converted(seed, wanted.dtype)
