"""Gradients of one call, computed at once on NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.backends.planner import plan_for
from opreg.base.float_mode import in_standard_mode
from opreg.base.workspace import converted
from opreg.calls.builder import DynamicCustomOp
from opreg.calls.functions import make_function
from opreg.dtypes import Array, as_dtype, is_float
from opreg.errors import ArgumentTypeError, ShapeError, about, brief
from opreg.program.gradient import input_gradients
from opreg.program.tracer import Tracer
from opreg.shapes.dims import show_shape
from opreg.shapes.tensor_type import Tensor
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry
from opreg.spec.vocabulary import Vocabulary


class Eager(Tracer):
    """Runs a rule's ops at once."""

    def apply(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        """Run an op."""
        return make_function(spec)(*values, **named)


def vjp(
    op: DynamicCustomOp, *output_gradients: Any, registry: Registry | None = None
) -> tuple[Array | None, ...]:
    """Return the gradient for each of the op's inputs, given one for each of its outputs.

    An input that is left out or is not a float gets None. Nothing is written to the op's arrays.

    >>> op = DynamicCustomOp.builder("multiply").add_inputs([1.0, 2.0], 3.0).build()
    >>> vjp(op, [1.0, 1.0])
    (array([3., 3.]), array(3.))
    """
    if not isinstance(op, DynamicCustomOp):
        raise ArgumentTypeError(f"expected an op from a builder's build(), not {brief(op)}")
    plan = plan_for(op.spec, op._operands, op._arguments)
    with about(op.name):
        seeds = _as_seeds(plan.output_types(), output_gradients)
    outputs = plan.run(op._operands)
    wanted = [x is not None and is_float(x.dtype) for x in op.inputs]
    found = in_standard_mode(
        input_gradients,
        Eager(Vocabulary.of(registry)),
        plan.resolved,
        op.inputs,
        outputs,
        seeds,
        wanted,
    )
    gradients: list[Array | None] = []
    for array, result, has_one in zip(op.inputs, found, wanted, strict=True):
        borrowed = [*op.inputs, *seeds, *gradients]
        gradients.append(_fresh(result, array, borrowed) if has_one else None)
    return tuple(gradients)


def _as_seeds(types: dict[str, Tensor], given: Sequence[Any]) -> list[Array]:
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
        seeds.append(converted(seed, wanted.dtype))
    return seeds


def _fresh(gradient: Array | None, like: Any, borrowed: Sequence[Any]) -> Array:
    """Return an array of the caller's own, even where a rule gave 0 or passed a tensor through."""
    if gradient is None:
        return np.zeros(like.shape, as_dtype(like.dtype))
    return gradient.copy() if any(gradient is array for array in borrowed) else gradient
