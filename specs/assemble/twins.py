"""The ops that take arrays apart and put them together, in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array

Sizes = tuple[int, ...]


def flatten_all(arrays: tuple[Array, ...], order: int) -> Array:
    return np.concatenate([x.ravel("F" if order == 102 else "C") for x in arrays])


def stack(arrays: tuple[Array, ...], axis: int) -> Array:
    return np.stack(arrays, axis)


def unstack(x: Array, axis: int) -> list[Array]:
    return [np.asarray(y) for y in np.moveaxis(x, axis, 0)]


def split(x: Array, parts: int, axis: int) -> list[Array]:
    return np.split(x, parts, axis)


def split_v(x: Array, sizes: Sizes, axis: int) -> list[Array]:
    return np.split(x, np.cumsum(sizes)[:-1], axis)


def tile(x: Array, counts: Sizes) -> Array:
    return np.tile(x, counts)


def repeat(x: Array, counts: Sizes, axis: int) -> Array:
    return np.repeat(x, counts, axis)


def reverse(x: Array, axes: Sizes) -> Any:
    return np.flip(x, axes)


def reverse_sequence(x: Array, lengths: Array, sequence_axis: int, batch_axis: int) -> Array:
    y = x.copy()
    sequences = np.moveaxis(y, (batch_axis, sequence_axis), (0, 1))
    for sequence, length in zip(sequences, lengths.tolist(), strict=True):
        if not 0 <= length <= len(sequence):
            raise IndexError("a length is out of range")
        sequence[:length] = sequence[:length][::-1].copy()
    return y


def roll(x: Array, shifts: Sizes, axes: Sizes) -> Array:
    if not axes:
        return np.roll(x, shifts[0])
    for shift, axis in zip(shifts, axes, strict=True):
        x = np.roll(x, shift, axis)
    return x


def strided_slice(x: Array, begins: Sizes, ends: Sizes, steps: Sizes, **names: Any) -> Any:
    def item(at: int) -> Any:
        def has(mask: str) -> bool:
            return bool(names[f"{mask}_mask"] & 2**at)

        if has("ellipsis") or has("new_axis"):
            return ... if has("ellipsis") else np.newaxis
        begin, end = (None if has("begin") else begins[at]), (None if has("end") else ends[at])
        return begins[at] if has("shrink") else np.s_[begin : end : steps[at]]

    return x[tuple(map(item, range(len(begins))))]
