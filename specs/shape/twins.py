"""The ops that move elements, in NumPy."""

import builtins
import math
from typing import Any

import numpy as np

from opreg.dtypes import Array

Sizes = tuple[int, ...]


def reshape(x: Array, shape: Sizes, copy_zeros: bool) -> Array:
    return x.reshape([x.shape[axis] if copy_zeros and not n else n for axis, n in enumerate(shape)])


def flatten(x: Array, axis: int) -> Array:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def squeeze(x: Array, axes: Sizes) -> Array:
    return x.squeeze(tuple(axes))


def unsqueeze(x: Array, axes: Sizes) -> Array:
    return np.expand_dims(x, axes)


def permute(x: Array, order: Sizes) -> Array:
    return x.transpose(order or None)


def _index(
    shape: Sizes,
    starts: Sizes,
    ends: Sizes,
    axes: Sizes,
    steps: Sizes,
    is_index: Sizes,
    numpy: bool,
) -> Any:
    index = [builtins.slice(None)] * len(shape)
    for start, end, axis, step, single in zip(starts, ends, axes, steps, is_index, strict=True):
        if single:
            index[axis] = builtins.slice(start, start + 1 or None)
        else:
            index[axis] = builtins.slice(start if numpy else max(start, -shape[axis]), end, step)
    return tuple(index)


def slice(
    x: Array,
    starts: Sizes,
    ends: Sizes,
    axes: Sizes,
    steps: Sizes,
    is_index: Sizes,
    like_numpy: bool,
) -> Array:
    return np.asarray(x[_index(x.shape, starts, ends, axes, steps, is_index, like_numpy)])


def slice_bp(
    x: Array,
    dy: Array,
    starts: Sizes,
    ends: Sizes,
    axes: Sizes,
    steps: Sizes,
    is_index: Sizes,
    like_numpy: bool,
) -> Array:
    dx = np.zeros(x.shape, dy.dtype)
    dx[_index(x.shape, starts, ends, axes, steps, is_index, like_numpy)] = dy
    return dx


def concat(arrays: tuple[Array, ...], axis: int) -> Array:
    return np.concatenate([np.atleast_1d(array) for array in arrays], axis)


def pad(
    x: Array, value: Array | None, paddings: Any, axes: Sizes, mode: Any, constant: Any
) -> Array:
    widths = np.zeros((x.ndim, 2), int)
    for axis, ends in zip(axes, paddings, strict=True):
        widths[axis] = ends
    filler = np.array(constant if value is None else value, x.dtype)
    options: Any = {"constant_values": filler} if mode == "constant" else {}
    return np.asarray(np.pad(x, widths, mode, **options) if x.ndim else x)


def _checked(indices: Array, length: int, from_end: bool) -> Array:
    if not all(-length * from_end <= index < length for index in indices.ravel().tolist()):
        raise IndexError("an index is out of range")
    return indices.astype(np.int64)


def gather(x: Array, indices: Array, axis: int, from_end: bool) -> Array:
    index: Any = (*[builtins.slice(None)] * axis, _checked(indices, x.shape[axis], from_end))
    return np.asarray(x[index])


def scatter_add(like: Array, indices: Array, updates: Array, axis: int, from_end: bool) -> Array:
    y = np.zeros(like.shape, updates.dtype)
    index: Any = (*[builtins.slice(None)] * axis, _checked(indices, like.shape[axis], from_end))
    np.add.at(y, index, updates)
    return y


def transpose(x: Array, order: Sizes) -> Array:
    return permute(x, order)


def expand_dims(x: Array, axis: int) -> Array:
    return np.expand_dims(x, axis)


def flatten_2d(x: Array, axis: int) -> Array:
    return flatten(x, axis)


def mirror_pad(x: Array, paddings: Any, mode: Any) -> Array:
    return np.asarray(np.pad(x, paddings, mode) if x.ndim else x)


def swap_axes(x: Array, first: int, second: int) -> Array:
    return x.swapaxes(first, second)


def bitcast(x: Array, T: Any, dtype: Any) -> Any:
    y = x.astype(T).view(dtype)
    # Arithmetic on a signalling NaN would warn.
    return np.where(np.isnan(y), np.array(np.nan, dtype), y) if dtype.kind in "fV" else y
