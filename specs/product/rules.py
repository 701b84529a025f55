"""Rules of the products."""

from collections.abc import Sequence
from typing import Any

from opreg.errors import ArgumentError, ArgumentTypeError
from opreg.shapes import Shape, require
from opreg.spec import Argument, RawCall


def product(x: Shape, y: Shape, transpose_x: bool, transpose_y: bool, transpose_z: bool) -> Shape:
    """Return the shape of one product, which has no axis for an operand that is a vector."""
    *rows, left = x[-2:][::-1] if transpose_x else x[-2:]
    right, *columns = y[-2:][::-1] if transpose_y else y[-2:]
    require(
        left == right, f"x must have as many columns as y has rows, but they are {left} and {right}"
    )
    return (*columns, *rows) if transpose_z else (*rows, *columns)


def free_axes(tensor: int, x: Shape, y: Shape, transposed: bool) -> list[int | None]:
    """Return where x (0), y (1) or the product (2) has its rows, columns and leading axes."""
    rows, columns = (-1, -2) if transposed else (-2, -1)
    if len(x) == 1 or len(y) == 1:
        free = [rows if len(x) == 2 else None, columns if len(y) == 2 else None, 0][tensor]
        return [free] if len(x) + len(y) == 3 else []
    leading = range(-3, -1 - max(len(x), len(y)), -1)
    return [None if tensor == 1 else rows, None if tensor == 0 else columns, *leading]


def by_constant(ops: Any, x: Any, y: Any, transpose_y: bool) -> Any:
    """Return a product of floats by one constant matrix; None for any other."""
    if y.rank != 2 or not (x.size and y.size) or x.dtype.kind in "iu":
        return None
    x = x.astype("float32") if x.dtype.itemsize == 2 else x
    return ops.prepared_matmul(x, y, transpose_y, ops.panel_width(ops.cast(0, x.dtype)))


def in_panels(ops: Any, w: Any, transposed: bool, panel: int) -> Any:
    """Return [panels, terms, panel], filled up with zeros."""
    columns, terms = w.shape if transposed else w.shape[::-1]
    if lacking := -columns % panel:
        w = ops.pad(w, [(0, lacking * transposed), (0, lacking * (not transposed))])
    if transposed:
        return ops.permute(w.reshape(-1, panel, terms), [0, 2, 1])
    return ops.permute(w.reshape(terms, -1, panel), [1, 0, 2])


def by_factor(
    ops: Any, factor: int, x: Any, y: Any, g: Any, tx: bool, ty: bool, tz: bool, alpha: float
) -> Any:
    """Return the gradient for x (factor 0) or y (factor 1). A vector is worked on as a matrix."""
    vectors = [axis for axis, given in ((-2, x), (-1, y)) if given.rank == 1]
    if vectors:
        g, tz = ops.unsqueeze(g, vectors), False
    a, tx = (ops.unsqueeze(x, 0), False) if x.rank == 1 else (x, tx)
    b, ty = (ops.unsqueeze(y, 1), False) if y.rank == 1 else (y, ty)
    if factor == 0:
        result, like = ops.matmul(g, b, tz, not ty, tx, alpha, broadcast_batch=True), a
    else:
        result, like = ops.matmul(a, g, not tx, tz, ty, alpha, broadcast_batch=True), b
    result = ops.sum_to(result, like) if result.rank > 2 else result
    return ops.squeeze(result, factor) if (x, y)[factor].rank == 1 else result


def tensormmul_call(call: RawCall) -> RawCall:
    """Return the call with its IArgs, two lists that each follow their length, by name."""
    given = Argument(name="IArgs", kind="ints").accept(call.iargs)
    if not given:
        return call
    n = len(given) // 2 - 1
    if len(given) % 2 or not given[0] == given[n + 1] == n or "a_axes" in call.named:
        raise ArgumentTypeError("the IArgs must be a count and so many axes, for a and then for b")
    named = {**call.named, "a_axes": given[1 : n + 1], "b_axes": given[n + 2 :]}
    return call._replace(iargs=(), named=named)


def paired_last(axes: Sequence[int], rank: int) -> Shape:
    """Return every axis, with these at the end."""
    paired = [axis % rank for axis in axes[:rank] if -rank <= axis < rank]
    if len({*paired}) < len(axes):
        raise ArgumentError(f"the axes must differ, and lie in [{-rank}, {rank}), not be {axes}")
    return (*(axis for axis in range(rank) if axis not in paired), *paired)


def contracted(a: Shape, b: Shape, a_order: Any, b_order: Any, count: int) -> Shape:
    """Return the sizes of the axes that are not paired."""
    left, right = [a[axis] for axis in a_order], [b[axis] for axis in b_order]
    for _ in range(count):
        m, n = left.pop(), right.pop()
        require(m == n, f"paired axes must have one size, but two have {m} and {n}")
    return (*left, *right)


def as_matrix(ops: Any, x: Any, order: Shape, count: int) -> Any:
    """Return x with a column for each cell of the last few axes in this order."""
    return ops.flatten(ops.permute(x, order), x.rank - count)
