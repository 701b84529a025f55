"""Scopes in which outputs and temporaries take memory that earlier ones have given up."""

import math
from collections import defaultdict
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Self, TypeAlias

import numpy as np

from opreg.dtypes import Array, DType
from opreg.locking import brief_lock

ALIGNMENT = 64


# The open workspaces, innermost first. Each thread and task has its own.
open_workspaces: ContextVar[tuple["Workspace", ...]] = ContextVar("open_workspaces", default=())

# A buffer's owner, and its address.
_Buffer: TypeAlias = tuple[Array, int]


class _Lease:
    """What an array and its views keep alive. When the last of them goes, the buffer is free."""

    __slots__ = ("__array_interface__", "_buffer", "_idle")

    def __init__(self, buffer: _Buffer, idle: list[_Buffer], interface: dict[str, Any]) -> None:
        self._buffer, self._idle, self.__array_interface__ = buffer, idle, interface

    def __del__(self) -> None:
        # This may run in any thread and at any point, so it takes no lock; appending is atomic.
        self._idle.append(self._buffer)


class Workspace:
    """Reuses the memory of arrays that ops made inside `with workspace:`, once they are gone.

    An array stays valid for as long as it or any view of it lives, inside the scope or not.

    >>> import opreg
    >>> workspace = Workspace()
    >>> for _ in range(3):
    ...     with workspace:
    ...         _ = opreg.ops.abs(np.ones(128)).sum()
    >>> workspace.bytes_held, workspace.bytes_reused
    (1024, 2048)
    """

    def __init__(self) -> None:
        self._idle: defaultdict[int, list[_Buffer]] = defaultdict(list)
        self._bytes_held = self._bytes_reused = 0

    @property
    def bytes_held(self) -> int:
        """The size of its buffers, in use or idle."""
        return self._bytes_held

    @property
    def bytes_reused(self) -> int:
        """The total size of the arrays that needed no new buffer."""
        return self._bytes_reused

    def release(self) -> None:
        """Free the idle buffers, and leave those in use to be freed with their arrays."""
        with brief_lock:
            for idle in self._idle.values():
                idle.clear()
            self._idle, self._bytes_held = defaultdict(list), 0

    def __enter__(self) -> Self:
        open_workspaces.set((self, *open_workspaces.get()))
        return self

    def __exit__(self, *error: object) -> None:
        # A generator may close its scope after another has been opened.
        scopes = list(open_workspaces.get())
        with suppress(ValueError):
            scopes.remove(self)
        open_workspaces.set(tuple(scopes))

    def __repr__(self) -> str:
        return f"<Workspace: {self.bytes_held} bytes held, {self.bytes_reused} reused>"

    def _empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        wanted = math.prod(shape) * dtype.itemsize
        if not 0 < wanted < 2**62:
            return np.empty(shape, dtype)
        # Four sizes to each doubling, so that changing shapes share a bounded number of buffers.
        step = max(ALIGNMENT, 1 << max(wanted.bit_length() - 3, 0))
        size = -(-wanted // step) * step
        with brief_lock:
            idle = self._idle[size]
            if idle:
                buffer = idle.pop()
                self._bytes_reused += wanted
            else:
                owner = aligned((size,), np.dtype(np.uint8))
                buffer = owner, owner.ctypes.data
                self._bytes_held += size
        interface = {"version": 3, "shape": shape, "typestr": dtype.str, "data": (buffer[1], False)}
        array = np.asarray(_Lease(buffer, idle, interface))
        return array.view(dtype) if dtype.kind == "V" else array  # bfloat16 has no typestr


def aligned(shape: tuple[int, ...], dtype: DType) -> Array:
    """Return an uninitialised row-major array that starts on a cache line."""
    memory = np.empty(math.prod(shape) * dtype.itemsize + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % ALIGNMENT)


def allocate(shape: tuple[int, ...], dtype: DType) -> Array:
    """Return an uninitialised row-major array, from the open workspace if there is one."""
    scope = open_workspaces.get()
    return scope[0]._empty(shape, dtype) if scope else np.empty(shape, dtype)


def copied(array: Array, dtype: DType) -> Array:
    """Return a row-major copy in this dtype. Overflow gives infinity quietly, as in a kernel."""
    copy = allocate(array.shape, dtype)
    with np.errstate(all="ignore"):
        np.copyto(copy, array, "unsafe")
    return copy


def converted(array: Array, dtype: DType) -> Array:
    """Return the array row-major and in this dtype, copying it only if it is not."""
    return array if array.dtype == dtype and array.flags.c_contiguous else copied(array, dtype)
