"""Evaluates calls whose inputs are known before a run. An array of objects holds symbolic dims."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.base.workspace import aligned
from opreg.dtypes import Array
from opreg.errors import OpError
from opreg.program.call import Call, data_of, is_small, known_array
from opreg.program.planner import plan_for
from opreg.shapes.sizes import Size, as_ints, has_sizes
from opreg.spec.binding import Arguments, input_at
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Value

# An op that moves symbols is run on their numbers, which are unlike any value that it adds.
_FIRST_NUMBER = 3**39
# These compare, which sizes can and SymPy's symbols cannot.
_CHOICES = ("equal", "less", "greater", "maximum", "minimum", "where")


def evaluate(call: Call, inputs: Sequence[Any] | None = None) -> list[Any] | None:
    """Return an op's results on these arrays, by default the known ones; None if it has no way."""
    if inputs is None:
        inputs = [None if x is None else known_array(x) for x in call.inputs]
    if _has_symbols(inputs) or has_sizes([*call.arguments.values()]):
        with suppress(_UnknownError):
            return _on_symbols(call.resolved, inputs)
        return None
    return _run(call.op, inputs, call.arguments)


def evaluate_at_all_costs(call: Call) -> list[Any]:
    """Return the results of an op whose inputs are known, if need be for these sizes alone."""
    if (results := evaluate(call)) is not None:
        return results
    arrays: Any = [None if x is None else known_array(x) for x in call.inputs]
    inputs = [
        None if y is None else np.array(x, y.dtype)
        for x, y in zip(arrays, call.inputs, strict=True)
    ]
    return _run(call.op, inputs, {name: as_ints(x) for name, x in call.arguments.items()})


def _has_symbols(inputs: Sequence[Any]) -> bool:
    return any(x is not None and x.dtype == object for x in inputs)


def _run(spec: OpSpec, inputs: Sequence[Any], arguments: Arguments) -> list[Array]:
    operands = with_absent(inputs)
    plan = plan_for(spec, operands, arguments)
    if plan.resolved.found:
        return list(plan.run(operands))
    outputs = tuple(aligned(y.shape, y.dtype) for y in plan.output_types().values())
    return list(plan.run_into(operands, outputs))


class KnownValues:
    """Finds the small values that follow from constants and known sizes, such as arguments."""

    def __init__(self) -> None:
        self._values: dict[Value, Array | None] = {}

    def of(self, value: Value) -> Array | None:
        """Return its array, or None if that is not known."""
        unfinished = [value]
        while value not in self._values:
            call = unfinished[-1].origin
            reads = call.needs() if call.kind in ("op", "identity") else ()
            waiting = [needed for needed in reads if needed not in self._values]
            if waiting and all(map(is_small, call.outputs)):
                unfinished += waiting
            else:
                found = None if waiting else self._compute(call)
                self._values.update(
                    zip(call.outputs, found or [None] * len(call.outputs), strict=True)
                )
                unfinished.pop()
        return self._values[value]

    def _compute(self, call: Call) -> list[Any] | None:
        if call.kind == "constant":
            return [data_of(call.outputs[0])]
        if call.sizes is not None:
            return [call.sizes]
        if call.kind == "shape":
            dims = call.reads()[0].shape
            return None if dims is None else [settled(dims, "int64")]
        known = [self._values.get(value) for value in call.needs()]
        if call.kind == "identity":
            return known
        is_fixed = call.spec and call.is_pure and not call.deciders()
        if is_fixed and all(array is not None for array in known):
            # A fault is left for the run to report.
            with suppress(OpError):
                return evaluate(call, [None if x is None else self._values[x] for x in call.inputs])
        return None


class _UnknownError(Exception):
    """What an op makes of symbols cannot be said."""


def _on_symbols(resolved: Resolved | None, inputs: Sequence[Any]) -> list[Array]:
    if resolved is None or resolved.found or not resolved.is_pure:
        raise _UnknownError
    spec, arguments = resolved.spec, resolved.scope.given
    if has_sizes([*arguments.values()]):
        raise _UnknownError
    if not _has_symbols(inputs):
        return _run(spec, inputs, arguments)
    dtype = next(iter(resolved.named.values())).dtype
    if spec.traits.computes in _CHOICES and _are_sizes(resolved, inputs):
        function = getattr(np, spec.traits.computes)
        return [settled(function(*(x.astype(object) for x in inputs)), dtype)]
    if spec.traits.computes == "divide" and _are_sizes(resolved, inputs):
        x, y = (each.astype(object) for each in inputs)
        if np.all(x >= 0) and np.all(y > 0):
            return [settled(x // y, dtype)]
    if dtype not in ("int32", "int64"):
        raise _UnknownError
    if resolved.runs_body:
        values = resolved.trace.replay(
            inputs, lambda step, given: _on_symbols(step.resolved, given)
        )
        return [values[at] for at in resolved.trace.results]
    if spec.traits.computes == "astype":
        return [settled(inputs[0], dtype)]
    if spec.traits.computes in ("add", "subtract", "multiply", "floor_divide", "remainder"):
        function = getattr(np, spec.traits.computes)
        return [settled(function(*(x.astype(object) for x in inputs)), dtype)]
    variable = str(spec.outputs[0].type)
    if not (spec.kernel and spec.kernel.by_width and variable in spec.types):
        raise _UnknownError
    elements: list[Any] = []
    numbered = list(inputs)
    for index, x in enumerate(inputs):
        if x is not None and input_at(spec, index).type == variable:
            numbered[index] = np.arange(x.size).reshape(x.shape) + _FIRST_NUMBER + len(elements)
            elements += x.astype(object).flat
        elif x is not None and x.dtype == object:
            raise _UnknownError
    by_number = dict(enumerate(elements, _FIRST_NUMBER))
    return [
        settled([by_number.get(n, n) for n in moved.ravel().tolist()], dtype).reshape(moved.shape)
        for moved in _run(spec, [x if x is None else np.asarray(x) for x in numbered], arguments)
    ]


def _are_sizes(resolved: Resolved, inputs: Sequence[Any]) -> bool:
    """Return whether they are all integers or flags, and have no symbols."""
    is_whole = all(x and x.dtype.kind in "bi" for x in resolved.inputs)
    return is_whole and all(isinstance(n, int) for x in inputs for n in x.astype(object).flat)


def settled(dims: Any, dtype: Any) -> Array:
    """Return dims as an array, in the dtype unless some are still symbols."""
    array = np.array(dims, object)
    if any(getattr(dim, "free_symbols", None) for dim in array.flat):
        return array
    if Size in map(type, array.flat) and all(abs(n) <= np.iinfo(dtype).max for n in array.flat):
        return array
    wrapped = np.array([int(dim) % 2**64 for dim in array.flat], np.uint64)
    return wrapped.astype(dtype).reshape(array.shape)
