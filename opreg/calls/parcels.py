"""Carries a user's registered op in a pickle, for a process that has not registered it.

Opening such a pickle never fails for want of the op. A pool's worker would die of that before it
had a task to fail, and the pool would wait for ever.
"""

import os
import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn
from weakref import WeakKeyDictionary

from opreg.errors import OpError, UnknownOpError
from opreg.spec.built_ins import is_built_in
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry

# A spec that is loaded again pickles to the same bytes, though its files may hold other code.
_tokens: WeakKeyDictionary[OpSpec, bytes] = WeakKeyDictionary()


class Parcel(NamedTuple):
    """A pickled spec, or else why there is none. It is opened only if it is needed."""

    name: str
    token: bytes
    content: bytes | str


class Undelivered:
    """Stands for an op that could not be restored, and raises the reason when it is used."""

    def __init__(self, error: OpError) -> None:
        self._error = error

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise type(self._error)(*self._error.args)

    def __repr__(self) -> str:
        return f"<{self._error}>"


def pack(spec: OpSpec) -> Parcel:
    """Return a parcel, even for a spec that holds a lambda: the receiver may have its own."""
    content: bytes | str
    try:
        content = pickle.dumps(spec)
    except Exception as error:  # a user's objects may raise anything
        content = str(error)
    return Parcel(spec.name, _tokens.setdefault(spec, os.urandom(16)), content)


def deliver(parcel: Parcel, restore: Callable[..., Any], *call: Any) -> Any:
    """Restore a call with the user's op of that name in this process, or else with the parcel's."""
    try:
        own = default_registry.get(parcel.name)
        return restore(own if own and not is_built_in(own) else _open(parcel), *call)
    except OpError as error:
        return Undelivered(error)


@lru_cache(maxsize=256)
def _open(parcel: Parcel) -> OpSpec:
    """Calls that arrive one by one get the same spec, and so share its kernels and plans."""
    reason = parcel.content
    if isinstance(parcel.content, bytes):
        try:
            return pickle.loads(parcel.content)  # type: ignore[no-any-return]
        except Exception as error:
            reason = str(error)
    raise UnknownOpError(
        f"{parcel.name}: the op did not arrive with its pickle ({reason!s});"
        " register it in this process first"
    )
