"""Gives arithmetic in Python and NumPy the floating-point mode that kernels run in."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Values = TypeVarTuple("Values")


@cache
def _switches() -> tuple[Any, Any]:
    try:
        runtime = import_module("opreg._native").lib
    except ImportError:
        return lambda: None, lambda _: None  # inference works without it
    return runtime.opreg_enter_standard_float_mode, runtime.opreg_restore_float_mode


def in_standard_mode(function: Callable[[*Values], Result], *values: *Values) -> Result:
    """Call a function with rounding to nearest and subnormals kept, whatever its caller has.

    It is not a context manager, which would cost half as much as a whole call of a small op.
    """
    enter, restore = _switches()
    callers = enter()
    try:
        return function(*values)
    finally:
        restore(callers)
