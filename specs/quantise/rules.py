"""Rules of the ops between floats and small integers."""

from typing import Any

from opreg.shapes import Shape, Tensor, all_of, any_of


def fits(shape: Shape, whole: Shape, axis: int, block_size: int) -> Any:
    """Return whether a scale or a zero has a shape that suits x."""
    is_single = len(shape) < 2 and all_of(n == 1 for n in shape)
    if not -len(whole) <= axis < len(whole):
        return is_single
    wanted = list(whole) if block_size else [whole[axis]]
    if block_size:
        wanted[axis] = -(-whole[axis] // block_size)
    pairs = zip(shape, wanted, strict=False)
    return any_of([is_single, len(shape) == len(wanted) and all_of(m == n for m, n in pairs)])


def spread(ops: Any, values: Any, whole: Shape, axis: int, block_size: int) -> Any:
    """Return a scale or a zero such that it broadcasts to x."""
    if (values.size == 1) is True or not -len(whole) <= axis < len(whole):
        return values.reshape(())
    if block_size:
        return ops.gather(values, ops.range(whole[axis], dtype="int64") // block_size, axis)
    return values.reshape(values.size, *[1] * (len(whole) - axis % len(whole) - 1))


def shared_axes(rank: int, scale: Tensor, zero: Tensor, axis: int, block_size: int) -> Shape:
    """Return the axes of x along which the scale and the zero stay the same."""
    if not scale.rank and not zero.rank:
        return tuple(range(rank))
    return tuple(at for at in range(rank) if not block_size and axis not in (at, at - rank))
