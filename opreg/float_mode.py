"""Gives arithmetic in Python and NumPy the floating-point mode that kernels run in."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def _runtime() -> Any:
    try:
        return import_module("opreg._native").lib
    except ImportError:
        return None  # inference works without it


class standard_float_mode:
    """Has a `with` block round to nearest and keep subnormals, whatever its caller does.

    It is a class because a generator would cost more than a whole call of a small op.
    """

    __slots__ = ("_callers",)

    def __enter__(self) -> None:
        if runtime := _runtime():
            self._callers = runtime.opreg_enter_standard_float_mode()

    def __exit__(self, *error: object) -> None:
        if runtime := _runtime():
            runtime.opreg_restore_float_mode(self._callers)
