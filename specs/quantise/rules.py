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


def centred(x: Any, zero: Any) -> Any:
    """Return bytes as int32, less their zero."""
    return x.astype("int32") if zero is None else x.astype("int32") - zero.astype("int32")


def by_packed_bytes(ops: Any, a: Any, b: Any, a_zero: Any, b_zero: Any) -> Any:
    """Return the product by one matrix, with one zero for a and one for each column; else None."""
    is_plain = (a_zero is None or a_zero.size == 1) and (
        b_zero is None or b_zero.shape[:-1] in ((), (1,))
    )
    if b.rank != 2 or not (is_plain and a.size and b.size):
        return None
    terms, columns = b.shape
    shift = 128 * (b.dtype == "uint8")
    w = ops.cast(ops.bitwise_xor(b, 128), "int8") if shift else b
    zeros = ops.cast(0, "int32") if b_zero is None else b_zero.astype("int32").reshape(-1)
    zeros, totals = ops.broadcast_to(zeros - shift, [columns]), ops.reduce_sum(w.astype("int32"), 0)
    peak = ops.reduce_max(abs(w.astype("int32")))
    w = ops.pad(w, [(0, -terms % 4), (0, -columns % 32)]) if terms % 4 or columns % 32 else w
    packed = ops.permute(w.reshape(w.shape[0] // 4, 4, w.shape[1] // 32, 32), [2, 0, 3, 1])
    zero = None if a_zero is None else a_zero.astype("int32")
    return ops.packed_matmul_integer(a, packed, zeros, totals, peak, zero)
