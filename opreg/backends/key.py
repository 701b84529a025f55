"""The key of a plan: the parts of a call that it depends on, in a form that is quick to hash."""

import marshal
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from math import prod
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from opreg.backends.cpu.native import native
from opreg.dtypes import NAMES, DType
from opreg.shapes.templates import Resizable
from opreg.spec.binding import Arguments
from opreg.spec.model import OpSpec
from opreg.spec.resolution import MAX_RANK

# From version 3, marshal's bytes would also depend on reference counts.
_VERSION = 2
# From this many arrays, C reads their layouts sooner than Python.
_MANY = 8
_LAYOUT = ("shape", "strides", "dtype")

layout = attrgetter(*_LAYOUT)

# Stands in for an optional input that was left out, so that it has a layout like the others.
ABSENT: Any = SimpleNamespace(**dict.fromkeys(_LAYOUT))


class Layout(Resizable):
    """All that a back end may ask of an array as it plans. With no strides, it is row-major."""

    def __init__(self, shape: tuple[Any, ...], dtype: DType, strides: Any = None) -> None:
        self.shape, self.dtype, self.itemsize = shape, dtype, dtype.itemsize
        self.flags = SimpleNamespace(c_contiguous=strides is None)
        self.strides = strides or tuple(
            [prod(shape[axis + 1 :], start=dtype.itemsize) for axis in range(len(shape))]
        )

    @classmethod
    def of(cls, x: Any) -> Any:
        """Return an array's layout."""
        return cls(x.shape, x.dtype, None if x.flags.c_contiguous else x.strides)

    @classmethod
    def like(cls, x: Any, sizes: Iterator[Any]) -> Any:
        """Return an array's layout, with the next sizes in place of its `kind_and_numbers`."""
        shape, strides = tuple(islice(sizes, len(x.shape))), None
        if not x.flags.c_contiguous:
            strides = tuple([next(sizes) * x.itemsize + step % x.itemsize for step in x.strides])
        return cls(shape, x.dtype, strides)


def kind_and_numbers(arrays: Iterable[Any]) -> tuple[list[Any], list[int]]:
    """Return what one template needs to stay the same in some layouts, and what may vary."""
    kinds: list[Any] = []
    numbers: list[int] = []
    for x in arrays:
        if x is ABSENT:
            kinds.append(None)
        elif x.flags.c_contiguous:
            kinds.append((x.dtype, len(x.shape)))
            numbers += x.shape
        else:
            kinds.append((x.dtype, tuple([step % x.itemsize for step in x.strides])))
            numbers += (*x.shape, *[step // x.itemsize for step in x.strides])
    return kinds, numbers


def exact(values: Any) -> bytes:
    """Return bytes that tell apart True, 1 and 1.0, and 0.0 and -0.0, and find NaN equal to NaN."""
    return marshal.dumps(values, _VERSION)


def is_plain(value: Any) -> bool:
    """Return whether `exact` records this value's type. It sees NumPy's scalars as mere bytes."""
    if type(value) in (tuple, list):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def arguments_key(arguments: Arguments) -> bytes:
    """Return bytes that are equal for exactly the same arguments."""
    values = tuple(arguments.values())
    try:
        return exact(values)
    except ValueError:  # sizes, which are told apart by their formulas
        return repr(values).encode()


def plan_key(spec: OpSpec, arguments: Hashable, arrays: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return all that making a plan reads. It is flat, which is quicker to hash and to compare."""
    if len(arrays) >= _MANY and spec.is_variadic:
        ffi, lib = native().ffi, native().lib
        words = ffi.new("int64_t[]", len(arrays) * (1 + 2 * MAX_RANK))
        if count := lib.opreg_list_layouts(id(arrays), id(np.ndarray), words):
            return spec, arguments, ffi.buffer(words, 8 * count)[:]
    return (spec, arguments, *chain.from_iterable(map(layout, arrays)))


def open_key(values: Arguments, changing: Sequence[str]) -> bytes:
    """Return what stands for the arguments in the key of a plan that takes some in each call."""
    return _mark(changing) + exact(tuple(v for name, v in values.items() if name not in changing))


def _mark(changing: Sequence[str]) -> bytes:
    return " ".join(changing).encode()


def key_source(spec: OpSpec, changing: Sequence[str] = ()) -> str:
    """Return `plan_key` unrolled, as Python on an op's parameters, `_inputs` and `KEY_NAMES`."""
    values = "".join(
        f"_dtype_names.get({name}, {name}), " if argument.kind == "dtype" else f"{name}, "
        for name, argument in spec.arguments.items()
        if name not in changing
    )
    arguments = f"{_mark(changing)!r} + " * bool(changing) + f"_dumps(({values}), {_VERSION})"
    arguments = arguments if values else repr(open_key({}, changing))
    if spec.is_variadic:
        return f"_plan_key(_spec, {arguments}, _inputs)"
    layouts = (
        f"None if {x.name} is None else " * x.optional + f"{x.name}.{part}"
        for x in spec.inputs
        for part in _LAYOUT
    )
    return f"_spec, {arguments}, {', '.join(layouts)}"


KEY_NAMES: dict[str, Any] = {
    # Dtypes cannot be marshalled, so the common spellings are swapped for names.
    "_dtype_names": NAMES | {dtype.type: name for dtype, name in NAMES.items()},
    "_dumps": marshal.dumps,
    "_plan_key": plan_key,
}


def with_absent(inputs: Iterable[Any]) -> tuple[Any, ...]:
    """Return the inputs with ABSENT in place of None."""
    return tuple([ABSENT if given is None else given for given in inputs])


def with_none(operands: Iterable[Any]) -> tuple[Any, ...]:
    """Return the inputs with None in place of ABSENT."""
    return tuple([None if given is ABSENT else given for given in operands])
