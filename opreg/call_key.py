"""The parts of a call that its plan depends on, in a form that is quick to hash."""

import marshal
from itertools import chain
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from opreg.spec.binding import Arguments

# True, 1 and 1.0 hash alike, as do 0.0 and -0.0, and NaN never equals itself. Marshal tells them
# all apart, at any depth; from version 3 its bytes would also depend on reference counts.
MARSHAL_VERSION = 2

layout = attrgetter("shape", "strides", "dtype")

# Stands in for an optional input that was left out, so that it has a layout like the others.
ABSENT: Any = SimpleNamespace(shape=None, strides=None, dtype=None)


def arguments_key(arguments: Arguments) -> bytes:
    """Return bytes that are equal for exactly the same arguments."""
    return marshal.dumps(tuple(arguments.values()), MARSHAL_VERSION)


def plan_key(spec: Any, arguments: bytes, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return all that making a plan reads. It is flat, which is quicker to hash and to compare."""
    return (spec, arguments, *chain.from_iterable(map(layout, inputs)))


def is_plain(value: Any) -> bool:
    """Return whether marshal records this value's type. It sees NumPy's scalars as mere bytes."""
    if type(value) in (tuple, list):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def with_absent(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the inputs with ABSENT in place of None."""
    return tuple([ABSENT if given is None else given for given in inputs])


def with_none(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the inputs with None in place of ABSENT."""
    return tuple([None if given is ABSENT else given for given in operands])
