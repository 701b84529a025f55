"""Tools for testing an op: its shape function alone, or all of it.

The shape assertions need no kernel, no compiler and no cffi. The rest needs the `testing` extra.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from opreg.errors import needing_extra
from opreg.testing.shapes import assert_infers, assert_refuses

if TYPE_CHECKING:
    from opreg.testing.call import Call
    from opreg.testing.checker import check_op
    from opreg.testing.fixtures import scratch_registry
    from opreg.testing.strategies import calls

__all__ = ["Call", "assert_infers", "assert_refuses", "calls", "check_op", "scratch_registry"]

_MODULES = {
    "Call": "call",
    "calls": "strategies",
    "check_op": "checker",
    "scratch_registry": "fixtures",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needing_extra("testing"):
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
