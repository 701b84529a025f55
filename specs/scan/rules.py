"""Rules of the scans."""

from typing import Any


def through_products(
    ops: Any, g: Any, x: Any, exclusive: bool, reverse: bool, axis: int | None
) -> Any:
    """Return cumprod's gradient. A line's first 0 is taken as 1, and past it there is none."""
    is_zero = x == 0
    is_past = ops.cumsum(is_zero.astype("int64"), True, reverse, axis) > 0
    is_first = is_zero & ~is_past

    def later_terms(factors: Any) -> Any:
        terms = g * ops.cumprod(factors, exclusive, reverse, axis)
        return ops.cumsum(terms, exclusive, not reverse, axis)

    at_zero = later_terms(ops.where(is_first, 1, x))
    return ops.where(is_first, at_zero, later_terms(x) / ops.where(is_zero, 1, x))
