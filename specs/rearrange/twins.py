"""The block rearrangements in NumPy, one offset within the block at a time."""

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
