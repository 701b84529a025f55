"""Sharing state among threads, such that a forked child is never left waiting for one of them."""

import os
from collections.abc import Callable
from threading import RLock
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


# For what is registered, here or with a framework. A plugin's code may run under it.
registry_lock = RLock()
# For a few lines that take no other lock.
brief_lock = RLock()

# `fork` waits for both, and takes them in the reverse of this order.
for _lock in (brief_lock, registry_lock):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class cached_property(Generic[Value]):
    """As in `functools`, less the lock that it holds in Python 3.11. The first result is kept."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, owner: Any, kind: Any = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value: Value = vars(owner).setdefault(self._function.__name__, self._function(owner))
        return value
