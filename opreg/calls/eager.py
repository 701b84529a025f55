"""Gradients of one call, computed at once on NumPy arrays."""

from collections.abc import Iterable, Sequence
from operator import index
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, layout, plan_key
from opreg.base.workspace import converted
from opreg.calls.builder import DynamicCustomOp
from opreg.dtypes import Array, as_dtype, is_float
from opreg.errors import ArgumentError, ArgumentTypeError, ShapeError, about, brief
from opreg.program.backward import backward_of, gradient_dtypes
from opreg.program.executable import picker
from opreg.program.planner import keep, plan_for, plans
from opreg.shapes.dims import show_shape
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

    An input gets None if it is left out, is not a float, or is not among `inputs`, which are
    positions. Nothing is written to the op's arrays.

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
        plan := plans.get(plan_key(op._spec, asked, map(layout, arrays)))
    ):
        return plan.run(arrays)
    forward = plan_for(op.spec, op._operands, op._arguments)
    with about(op.name):
        arrays = op._operands + _as_seeds(forward.output_types(), output_gradients)
        if strays := [at for at in places or () if not 0 <= at < len(op._operands)]:
            raise ArgumentError(f"there is no input {strays[0]} among its {len(op._operands)}")
    key = plan_key(op._spec, asked, map(layout, arrays))
    plan = plans.get(key) or keep(_GradientPlan(op, forward, places, vocabulary), [key])
    return plan.run(arrays)


class _GradientPlan(Plan):
    """Takes a call's inputs and then its outputs' gradients, and has None among its results."""

    def __init__(
        self,
        op: DynamicCustomOp,
        forward: Plan,
        places: Sequence[int] | None,
        vocabulary: Vocabulary,
    ) -> None:
        super().__init__(forward.resolved)
        inputs, types = op._operands, forward.output_types()
        wanted = [x is not ABSENT and (places is None or i in places) for i, x in enumerate(inputs)]
        self._dtypes = dtypes = gradient_dtypes([x.dtype for x in inputs], wanted)
        self._forward, self._arguments, self._count = forward, op._arguments, len(inputs)
        self._backward, self._plan = None, forward
        found = [at for at, dtype in enumerate(dtypes) if dtype is not None]
        if found and any(is_float(y.dtype) for y in types.values()):
            self._backward = backward_of(op.spec, vocabulary, dtypes, tuple(types))
            seeds, end = len(inputs), len(inputs) + len(types)
            order = self._backward.inputs(range(seeds), range(end, 2 * end), range(seeds, end))
            self._operands, self._reads_outputs = picker(order), self._backward.reads_outputs
            self._results = picker([found.index(i) if i in found else -1 for i in range(seeds)])

    def run(self, inputs: Arrays) -> Any:
        if self._backward is None:
            pairs = zip(inputs, self._dtypes, strict=False)
            return tuple(None if dtype is None else np.zeros(x.shape, dtype) for x, dtype in pairs)
        if self._reads_outputs:
            inputs += self._forward.run(inputs[: self._count])
        operands = self._operands(inputs)
        # It is planned on the outputs themselves, which only a run gives.
        if self._plan is self._forward:
            with self._backward.speaking_of_the_op():
                self._plan = plan_for(self._backward.spec, operands, self._arguments)
        return self._results((*self._plan.run(operands), None))


def _as_seeds(types: dict[str, Tensor], given: Sequence[Any]) -> Arrays:
    if len(given) != len(types):
        raise ArgumentTypeError(f"give a gradient for each of {', '.join(types)}, not {len(given)}")
    seeds = []
    for (name, wanted), value in zip(types.items(), given, strict=True):
        with about(f"the gradient of {name}"):
            seed = as_array(value)
            if seed.shape != wanted.shape:
                raise ShapeError(
                    f"it must have shape {show_shape(wanted.shape)}, not {list(seed.shape)}"
                )
            as_dtype(seed.dtype)
        seeds.append(seed if seed.dtype == wanted.dtype else converted(seed, wanted.dtype))
    return tuple(seeds)
