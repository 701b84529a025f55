"""Arrays with arbitrary strides, in no more memory than they span, so that a stray byte is seen."""

import numpy as np


def scattered(dice, x, repeating=True):
    """Return x with its axes permuted, stepped, reversed or repeated; unaligned or byte-swapped."""
    strides, step = [0] * x.ndim, x.itemsize
    for axis in dice.sample(range(x.ndim), x.ndim) if dice.random() < 0.6 else range(x.ndim)[::-1]:
        if repeating and dice.random() < 0.1:
            continue
        step = step * dice.choice([1, 1, 1, 1, 2, 3]) + (dice.random() < 0.02)
        strides[axis] = step * dice.choice([1, 1, 1, -1])
        step *= x.shape[axis]
    if not x.size:
        return x
    reaches = [stride * (size - 1) for stride, size in zip(strides, x.shape, strict=True)]
    offset = -sum(min(reach, 0) for reach in reaches) + (dice.random() < 0.05)
    memory = np.zeros(offset + sum(max(reach, 0) for reach in reaches) + x.itemsize, np.uint8)
    dtype = x.dtype.newbyteorder() if dice.random() < 0.05 else x.dtype
    result = np.ndarray(x.shape, dtype, memory, offset, strides)
    result[...] = x
    return result


def overlapping(dice, x, y):
    """Return a copy of x and an array like y, which lie in the same memory."""
    starts = [dice.choice([0, 0, dice.randrange(array.size + 1) * 8]) for array in (y, x)]
    memory = np.zeros(max(starts[0] + x.nbytes, starts[1] + y.nbytes), np.uint8)
    first, second = (
        np.ndarray(array.shape, array.dtype, memory, start, order=dice.choice("CCCF"))
        for array, start in zip((x, y), starts, strict=True)
    )
    first[...] = x
    return first, np.flip(second) if y.ndim and dice.random() < 0.2 else second
