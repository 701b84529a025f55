"""The block rearrangements in NumPy, one offset within the block at a time."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def _channels_first(x: Array, data_format: str) -> Array:
    return x if data_format == "NCHW" else x.transpose(0, 3, 1, 2)


def _in_format(y: Array, data_format: str) -> Array:
    return y if data_format == "NCHW" else y.transpose(0, 2, 3, 1)


def space_to_depth(x: Array, block_size: int, data_format: str) -> Array:
    """Return the pixels at each offset, stacked along the channels."""
    x, b = _channels_first(x, data_format), block_size
    offsets = [x[:, :, i::b, j::b] for i, j in np.ndindex(b, b)]
    return _in_format(np.concatenate(offsets, axis=1), data_format)


def depth_to_space(x: Array, block_size: int, data_format: str) -> Array:
    """Return each group of channels, put at its offset."""
    x, b = _channels_first(x, data_format), block_size
    n, channels, height, width = x.shape
    y = np.empty((n, channels // b**2, height * b, width * b), x.dtype)
    for (i, j), group in zip(np.ndindex(b, b), np.split(x, b * b, axis=1), strict=True):
        y[:, :, i::b, j::b] = group
    return _in_format(y, data_format)


def pixel_unshuffle(x: Array, block_size: int) -> Array:
    (n, c, h, w), b = x.shape, block_size
    blocks = x.reshape(n, c, h // b, b, w // b, b).transpose(0, 1, 3, 5, 2, 4)
    return blocks.reshape(n, c * b * b, h // b, w // b)


def pixel_shuffle(x: Array, block_size: int) -> Array:
    (n, c, h, w), b = x.shape, block_size
    blocks = x.reshape(n, c // b**2, b, b, h, w).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(n, c // b**2, h * b, w * b)


def upsampling2d(x: Array, factors: tuple[int, int], data_format: str) -> Array:
    height = data_format.index("H")
    return x.repeat(factors[0], height).repeat(factors[1], height + 1)


def space_to_batch(x: Array, block_size: int, paddings: Any) -> Array:
    padded, b = np.pad(x, [(0, 0), *paddings, (0, 0)]), block_size
    return np.concatenate([padded[:, i::b, j::b] for i in range(b) for j in range(b)])


def batch_to_space(x: Array, block_size: int, crops: Any) -> Array:
    (n, h, w, c), b = x.shape, block_size
    (top, bottom), (left, right) = crops
    space = x.reshape(b, b, n // b**2, h, w, c).transpose(2, 3, 0, 4, 1, 5)
    return space.reshape(n // b**2, h * b, w * b, c)[:, top : h * b - bottom, left : w * b - right]


def upsampling3d(x: Array, factors: tuple[int, ...], data_format: str) -> Array:
    for letter, factor in zip("DHW", factors, strict=True):
        x = x.repeat(factor, data_format.index(letter))
    return x
