"""Rules of the resizing ops. Positions are exact fractions, so no rounding picks a wrong pixel."""

from typing import Any

from opreg.shapes import Dim, Shape, maximum, require


def positions(old: Dim, new: Dim, align_corners: bool, half_pixel: bool) -> Shape:
    """Return a, b and d such that new cell j lies at `(a * j + b) / d`, in old cells."""
    require((old * new < 2**60) is not False, "the product of the two sizes overflows int64")
    if align_corners:
        return 2 * (old - 1), 0, 2 * maximum(new - 1, 1)
    return 2 * old, old - new if half_pixel else 0, 2 * new


def _numerators(ops: Any, count: Dim, line: Shape) -> Any:
    return ops.range(count, dtype="int64") * line[0] + line[1]


def interpolated(ops: Any, x: Any, axis: int, count: Dim, line: Shape) -> Any:
    """Return x resized along one axis, counted from the end. A cell with no share is not read."""
    top, unit = x.shape[axis] - 1, line[2]
    at = ops.minimum(ops.maximum(_numerators(ops, count, line), 0), top * unit)
    low, high = (ops.gather(x, cells, axis) for cells in (at // unit, -(-at // unit)))
    rest = ops.unsqueeze(at % unit, [*range(axis + 1, 0)]).astype("float64")
    return ops.where(rest == 0, low, low * ((unit - rest) / unit) + high * (rest / unit))


def nearest(ops: Any, x: Any, size: Shape, rows: Shape, columns: Shape, rounds: bool) -> Any:
    """Return x resized. Rows are the quicker to copy, so they are taken while there are most."""
    steps = [(-2, size[1], columns), (-3, size[0], rows)]
    for axis, count, line in steps[::-1] if (size[0] < x.shape[-3]) is True else steps:
        at = _numerators(ops, count, line) + (line[2] // 2 if rounds else 0)
        x = ops.gather(x, at // line[2], axis)
    return x
