"""Scopes in which outputs and temporaries take memory that earlier ones have given up."""

import math
import weakref
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Self, TypeAlias

import numpy as np

from opreg.base.float_mode import in_standard_mode
from opreg.base.locking import brief_lock
from opreg.dtypes import Array, DType
from opreg.errors import OutOfMemoryError

ALIGNMENT = 64


# The open workspaces, innermost first. Each thread and task has its own.
open_workspaces: ContextVar[tuple["Workspace", ...]] = ContextVar("open_workspaces", default=())

# A buffer's memory, and its address.
_Buffer: TypeAlias = tuple[Array, int]

# How many times the most that was in use at once a workspace holds, before it frees idle buffers.
_SLACK = 1.5


class _Lease:
    """What an array and its views keep alive. When the last of them goes, the buffer is idle."""

    __slots__ = ("__array_interface__", "__weakref__", "buffer")
    __array_interface__: dict[str, Any]
    buffer: _Buffer


class _Loan(weakref.ref[_Lease]):
    """Follows a lease, and puts itself in a list of idle buffers when that ends.

    Its callback is the list's own `append`. That is atomic, and runs no Python code, in which a
    Ctrl-C would be raised only to be ignored.
    """

    __slots__ = ("buffer",)
    buffer: _Buffer


def _rounded(size: int) -> int:
    """Return the next size of buffer. There are four to each doubling."""
    step = max(ALIGNMENT, 1 << max(size.bit_length() - 3, 0))
    return -(-size // step) * step


class Workspace:
    """Reuses the memory of arrays that ops made inside `with workspace:`, once they are gone.

    An array stays valid for as long as it or any view of it lives, inside the scope or not. A copy
    of a workspace starts empty.

    >>> import opreg
    >>> workspace = Workspace()
    >>> for _ in range(3):
    ...     with workspace:
    ...         _ = opreg.ops.abs(np.ones(128)).sum()
    >>> workspace.bytes_held, workspace.bytes_reused
    (1024, 2048)
    """

    def __init__(self) -> None:
        self._bytes_reused = 0
        self._forget()

    def _forget(self) -> None:
        # The loans that have ended, by size; and the last one of each buffer, by address.
        self._idle: dict[int, list[_Loan]] = {}
        self._loans: dict[int, _Loan] = {}
        self._most_used = 0

    @property
    def bytes_held(self) -> int:
        """The size of its buffers, in use or idle."""
        with brief_lock:
            return sum(loan.buffer[0].size for loan in self._loans.values())

    @property
    def bytes_reused(self) -> int:
        """The total size of the arrays that needed no new buffer."""
        return self._bytes_reused

    def release(self) -> None:
        """Free the idle buffers, and leave those in use to be freed with their arrays."""
        with brief_lock:
            self._forget()

    def __enter__(self) -> Self:
        open_workspaces.set((self, *open_workspaces.get()))
        return self

    def __exit__(self, *error: object) -> None:
        # A generator may close its scope after another has been opened.
        scopes = list(open_workspaces.get())
        with suppress(ValueError):
            scopes.remove(self)
        open_workspaces.set(tuple(scopes))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __setstate__(self, state: object) -> None:
        # Release 0.1.0 pickled the addresses of its buffers, which mean nothing here.
        Workspace.__init__(self)

    def __repr__(self) -> str:
        return f"<Workspace: {self.bytes_held} bytes held, {self.bytes_reused} reused>"

    def _empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        wanted = math.prod(shape) * dtype.itemsize
        if not 0 < wanted < 2**62:
            return np.empty(shape, dtype)
        lease = _Lease()
        with brief_lock:
            size = _rounded(wanted)
            if idle := self._idle.get(size) or self._idle_between(size, 2 * size):
                buffer = idle.pop().buffer
                self._bytes_reused += wanted
            else:
                self._make_room(size)
                memory = aligned((size,), np.dtype(np.uint8))
                buffer, idle = (memory, memory.ctypes.data), self._idle.setdefault(size, [])
            # In one step, so that a Ctrl-C cannot leave a loan of nothing.
            (loan := _Loan(lease, idle.append)).buffer = lease.buffer = buffer
            self._loans[buffer[1]] = loan
        interface = {"version": 3, "shape": shape, "typestr": dtype.str, "data": (buffer[1], False)}
        lease.__array_interface__ = interface
        array = np.asarray(lease)
        return array.view(dtype) if dtype.kind == "V" else array  # bfloat16 has no typestr

    def _idle_between(self, low: int, high: int) -> list[_Loan] | None:
        """Return the idle buffers of the least size that lies strictly between the two."""
        while (low := _rounded(low + 1)) < high:
            if idle := self._idle.get(low):
                return idle
        return None

    def _make_room(self, size: int) -> None:
        """Free an idle buffer that a new one can stand in for, and more if too much is held.

        Only a size that is new has more freed, so a loop soon has every buffer that it needs.
        """
        if outgrown := self._idle_between(size // 2, size):
            self._free(outgrown.pop())
        if size not in self._idle:
            held = self.bytes_held + size
            in_use = held - sum(each * len(idle) for each, idle in self._idle.items())
            self._most_used = max(self._most_used, in_use)
            for each, idle in sorted(self._idle.items()):
                while idle and held > _SLACK * self._most_used:
                    self._free(idle.pop())
                    held -= each

    def _free(self, loan: _Loan) -> None:
        self._loans.pop(loan.buffer[1], None)


def aligned(shape: tuple[int, ...], dtype: DType) -> Array:
    """Return an uninitialised row-major array that starts on a cache line."""
    memory = np.empty(math.prod(shape) * dtype.itemsize + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % ALIGNMENT)


def allocate(shape: tuple[int, ...], dtype: DType) -> Array:
    """Return an uninitialised row-major array, from the open workspace if there is one."""
    scope = open_workspaces.get()
    try:
        return scope[0]._empty(shape, dtype) if scope else np.empty(shape, dtype)
    except (MemoryError, ValueError) as error:
        raise OutOfMemoryError(str(error)) from None


def copied(array: Array, dtype: DType) -> Array:
    """Return a row-major copy in this dtype. Overflow gives infinity quietly, as in a kernel."""
    copy = allocate(array.shape, dtype)
    with np.errstate(all="ignore"):
        in_standard_mode(np.copyto, copy, array, "unsafe")
    return copy


def converted(array: Array, dtype: DType) -> Array:
    """Return the array row-major and in this dtype, copying it only if it is not."""
    return array if array.dtype == dtype and array.flags.c_contiguous else copied(array, dtype)


def realigned(array: Array) -> Array:
    """Return the array if its address is aligned, and otherwise a copy with the same strides."""
    if not array.ctypes.data % array.itemsize:
        return array
    low, high = np.lib.array_utils.byte_bounds(array)
    memory = aligned((high - low,), np.dtype(np.uint8))
    copy: Array = np.ndarray(
        array.shape, array.dtype, memory, array.ctypes.data - low, array.strides
    )
    np.copyto(copy, array)
    return copy
