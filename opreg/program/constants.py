"""Evaluates calls whose inputs are known before a run. An array of objects holds symbolic dims."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.base.workspace import aligned
from opreg.dtypes import Array
from opreg.errors import OpError
from opreg.program.call import Call, data_of, is_small
from opreg.program.planner import plan_for
from opreg.spec.binding import Arguments, input_at
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import Value

# An op that moves symbols is run on their numbers, which are unlike any value that it adds.
_FIRST_NUMBER = 3**39


def evaluate(call: Call, inputs: Sequence[Any] | None = None) -> list[Any] | None:
    """Return an op's results on these arrays, by default its constants'; None if it has no way."""
    if inputs is None:
        inputs = [None if x is None else data_of(x) for x in call.inputs]
    if _has_symbols(inputs):
        with suppress(_UnknownError):
            return _on_symbols(call.resolved, inputs)
        return None
    return _run(call.op, inputs, call.arguments)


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
        if call.kind == "shape":
            dims = call.reads()[0].shape
            return None if dims is None else [_settled(dims, "int64")]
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
    if not _has_symbols(inputs):
        return _run(spec, inputs, arguments)
    dtype = next(iter(resolved.named.values())).dtype
    if dtype not in ("int32", "int64"):
        raise _UnknownError
    if resolved.runs_body:
        values = resolved.trace.replay(
            inputs, lambda step, given: _on_symbols(step.resolved, given)
        )
        return [values[at] for at in resolved.trace.results]
    if spec.traits.computes == "astype":
        return list(inputs)
    if spec.traits.computes in ("add", "subtract", "multiply", "floor_divide", "remainder"):
        function = getattr(np, spec.traits.computes)
        return [_settled(function(*(x.astype(object) for x in inputs)), dtype)]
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
        _settled([by_number.get(n, n) for n in moved.ravel().tolist()], dtype).reshape(moved.shape)
        for moved in _run(spec, [x if x is None else np.asarray(x) for x in numbered], arguments)
    ]


def _settled(dims: Any, dtype: Any) -> Array:
    """Return dims as an array, in the dtype unless some are still symbols."""
    array = np.array(dims, object)
    if any(getattr(dim, "free_symbols", None) for dim in array.flat):
        return array
    wrapped = np.array([int(dim) % 2**64 for dim in array.flat], np.uint64)
    return wrapped.astype(dtype).reshape(array.shape)
