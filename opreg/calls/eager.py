"""Gradients of one call, computed at once on NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.backends.key import ABSENT
from opreg.base.workspace import converted
from opreg.calls.builder import DynamicCustomOp
from opreg.dtypes import Array, as_dtype, is_float
from opreg.errors import ArgumentTypeError, ShapeError, about, brief
from opreg.program.backward import backward_of, gradient_dtypes
from opreg.program.planner import plan_for
from opreg.shapes.dims import show_shape
from opreg.shapes.tensor_type import Tensor
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry
from opreg.spec.vocabulary import Vocabulary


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
    inputs = op._operands
    plan = plan_for(op.spec, inputs, op._arguments)
    types = plan.output_types()
    with about(op.name):
        seeds = _as_seeds(types, output_gradients)
    dtypes = gradient_dtypes([x.dtype for x in inputs], [x is not ABSENT for x in inputs])
    if all(dtype is None for dtype in dtypes) or not any(is_float(y.dtype) for y in types.values()):
        pairs = zip(inputs, dtypes, strict=True)
        return tuple(None if dtype is None else np.zeros(x.shape, dtype) for x, dtype in pairs)
    backward = backward_of(op.spec, Vocabulary.of(registry), dtypes, tuple(types))
    operands = backward.inputs(inputs, plan.run(inputs) if backward.reads_outputs else (), seeds)
    found = iter(plan_for(backward.spec, operands, op._arguments).run(operands))
    return tuple([None if dtype is None else next(found) for dtype in dtypes])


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
