"""The same values, laid out in memory in every awkward way."""

from collections.abc import Callable

import numpy as np

from opreg.dtypes import Array
from opreg.testing.sanitizer import is_sanitized


def roomy(shape: tuple[int, ...], dtype: np.dtype[np.generic], offset: int = 0) -> Array:
    """Return a row-major array amid spare memory, where a kernel that strays does no harm."""
    size = int(np.prod(shape)) * dtype.itemsize
    # AddressSanitizer keeps margins of its own, and would not see a stray into these.
    margin = 0 if is_sanitized() else -(-size // 64) * 64 + 4096
    memory = np.zeros(size + 2 * margin + offset, np.uint8)
    return np.ndarray(shape, dtype, memory, margin + offset)


def _holding(array: Array, view: Array) -> Array:
    view[...] = array
    return view


def _fortran_order(array: Array) -> Array:
    return _holding(array, roomy(array.shape[::-1], array.dtype).T)


def _transposed(array: Array) -> Array:
    if array.ndim < 2:
        return array.copy()
    last = roomy(np.moveaxis(array, 1, -1).shape, array.dtype)
    return _holding(array, np.moveaxis(last, -1, 1))


def _reversed(array: Array) -> Array:
    forward = roomy(array.shape, array.dtype)
    return _holding(array, np.flip(forward) if array.ndim else forward)


def _sliced(array: Array) -> Array:
    ends = {0, array.ndim - 1}
    larger = tuple(2 * n + 1 if axis in ends else n for axis, n in enumerate(array.shape))
    index = [slice(1, None, 2) if axis in ends else slice(None) for axis in range(array.ndim)]
    return _holding(array, roomy(larger, array.dtype)[(*index, ...)])


def _unaligned(array: Array) -> Array:
    return _holding(array, roomy(array.shape, array.dtype, offset=1))


def _byte_swapped(array: Array) -> Array:
    return _holding(array, roomy(array.shape, array.dtype.newbyteorder()))


def broadcast(array: Array) -> Array:
    """Return a read-only view that repeats the first slice along axis 0; its values do differ."""
    spread = _holding(array, roomy(array.shape, array.dtype))
    return np.broadcast_to(spread[:1] if array.ndim else spread, array.shape)


LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "Fortran-order": _fortran_order,
    "transposed": _transposed,
    "reversed": _reversed,
    "sliced": _sliced,
    "unaligned": _unaligned,
    "byte-swapped": _byte_swapped,
}
