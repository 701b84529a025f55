"""Rules of the ops that make arrays from numbers and shapes."""

import math
import operator
from typing import Any

import numpy as np

from opreg.dtypes import fit
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError
from opreg.shapes import Dim, Shape, all_of, ceil, maximum
from opreg.spec import Argument, RawCall

_INTEGERS, _REALS = Argument(name="IArgs", kind="ints"), Argument(name="TArgs", kind="reals")
_ORDER_MARKERS = (-99, -102)


def _numbers(call: RawCall, first: int, *names: str) -> tuple[RawCall, tuple[Any, ...]]:
    """Return the call without these inputs but with the dtype of the first, and their values."""
    if len(call.inputs) <= first:
        return call, ()
    if call.iargs or call.targs:
        raise ArgumentTypeError("it takes its numbers as inputs or as arguments, but got both")
    call, values = call._replace(named={"dtype": call.inputs[first].dtype, **call.named}), []
    for index, name in reversed([*enumerate(names, first)]):
        call, value = call.take_number(index, name)
        values += [] if value is None else [value]
    return call, tuple(reversed(values))


def _given(call: RawCall) -> tuple[Any, ...]:
    """Return the IArgs, or else the TArgs, which are floats unless the call names its dtype."""
    if call.iargs and call.targs:
        raise ArgumentTypeError("it takes IArgs or TArgs, but got both")
    if call.iargs:
        return tuple(_INTEGERS.accept(call.iargs))
    return call.targs if "dtype" in call.named else _REALS.accept(call.targs)


def fill_call(call: RawCall) -> RawCall:
    """Return the call with the value by name."""
    call, values = _numbers(call, 1, "value")
    if not (values := values or _given(call)):
        return call
    if len(values) > 1 or "value" in call.named:
        raise ArgumentTypeError(f"it takes one value, but got {list(values)} by position")
    return call._replace(iargs=(), targs=(), named={**call.named, "value": values[0]})


def range_call(call: RawCall) -> RawCall:
    """Return the call with its numbers as TArgs."""
    call, values = _numbers(call, 0, "start", "limit", "step")
    return call._replace(iargs=(), targs=values or _given(call))


def lin_space_call(call: RawCall) -> RawCall:
    """Return the call with its inputs as arguments."""
    call, values = _numbers(call, 0, "start", "stop", "count")
    return call._replace(targs=values[:2], iargs=values[2:]) if values else call


def eye_call(call: RawCall) -> RawCall:
    """Return the call with the sizes as IArgs, less any marker, and with the dtype by name."""
    sizes = _INTEGERS.accept(call.iargs)
    if sizes and call.inputs:
        raise ArgumentTypeError("it takes its sizes as inputs or as IArgs, but got both")
    for index in reversed(range(len(call.inputs))):
        call, more = call.take_integers(index, "sizes")
        sizes = (*(more or ()), *sizes)
    if call.targs:
        code, *rest = _REALS.accept(call.targs)
        if "dtype" in call.named:
            raise ArgumentTypeError("dtype is given both by position and by name")
        named = {**call.named, "dtype": int(code) if code.is_integer() else code}
        call = call._replace(targs=tuple(rest), named=named)
    return call._replace(iargs=sizes[1:] if sizes and sizes[0] in _ORDER_MARKERS else sizes)


def dtype_for(*numbers: Any) -> str:
    """Return ND4J's dtype for these numbers; or if some are a graph's nodes, the first one's."""
    for node in (number for number in numbers if hasattr(number, "origin")):
        return str(node.dtype)
    return "float32" if any(isinstance(number, float) for number in numbers) else "int32"


def holds(dtype: Any, value: float) -> bool:
    """Return whether the number fits the dtype."""
    try:
        fit(value, dtype)
    except DTypeError:
        return False
    return True


def holds_sizes(dtype: Any, shape: Shape) -> Any:
    """Return whether each size fits the dtype."""
    limits = {"bool": 1, "float16": 65504}
    limit = np.iinfo(dtype).max if dtype.kind in "iu" else limits.get(dtype.name, math.inf)
    return limit > 2**62 or all_of(size <= limit for size in shape)


def scalar(value: float, dtype: Any) -> Any:
    """Return the number as an array."""
    return fit(value, dtype)


def vector_of(shape: Any, dtype: Any) -> Any:
    """Return a shape as an array."""
    return np.array([fit(operator.index(size), dtype) for size in shape], dtype)


def steps_between(start: Any, limit: Any, step: Any, dtype: Any) -> Dim:
    """Return how many steps fall short of the limit, even once they are rounded to a float32."""
    if dtype_for(start, limit, step) == "int32":
        return maximum(-((start - limit) // step), 0)
    if isinstance(step, float) and not math.isfinite(step):
        raise ArgumentError(f"step must be finite, but it is {step}")
    count = maximum(ceil((limit - start) / step), 0)
    if dtype != "float32" or not isinstance(count, int) or not 1 < count < 2**20:
        return count
    with np.errstate(over="ignore"):
        before, last = (np.float32(start + (count - back) * step) for back in (2, 1))
        return count - bool(before != last == np.float32(limit))


def as_integers(dtype: Any, first: Any, step: Any, count: Dim) -> Shape:
    """Return the first value and step of a range of integers as int64, if its dtype holds it."""
    if not isinstance(count, int) or not count:
        return (0, 0)
    for value in (first, first + step * min(count - 1, 1), first + step * (count - 1)):
        # Only a value that is refused is needed as a number, so one plan serves many sizes.
        if not (
            dtype.kind in "iu" and isinstance(value, int) and 0 <= value <= np.iinfo(dtype).max
        ):
            fit(value, dtype)
    is_whole = dtype.kind in "biu"
    whole = (n if isinstance(n, int) else int(n) for n in (first, step))
    return tuple((n + 2**63) % 2**64 - 2**63 for n in whole) if is_whole else (0, 0)
