"""The one geometry of sliding windows, for shapes, kernels and gradients.

A mode is "VALID", "SAME", "SAME_LOWER" or "CAUSAL". Only VALID uses `padding`, which has for each
axis one size for both ends, or a pair of them.
"""

from collections.abc import Sequence
from typing import Any

from opreg.dtypes import INT64_MAX
from opreg.shapes.dims import Dim, Pairs, Shape, follows, maximum, minimum, require


def _ends(padding: Any) -> tuple[Dim, Dim]:
    return padding if isinstance(padding, tuple) else (padding, padding)


def windows(
    sizes: Shape,
    kernel_size: Shape,
    stride: Shape,
    padding: Sequence[Any],
    dilation: Shape,
    mode: str,
    ceil_mode: bool = False,
) -> Shape:
    """Return how many windows fit along each axis.

    With `ceil_mode` a last one may overhang, unless it would start beyond the image.

    >>> windows((7, 7), (3, 3), (2, 2), (0, 1), (1, 1), "VALID")
    (3, 4)
    """
    counts = []
    for n, k, s, p, d in zip(sizes, kernel_size, stride, padding, dilation, strict=True):
        extent, (before, after) = (k - 1) * d + 1, _ends(p)
        padded = n + before + after if mode == "VALID" else n + extent
        reach = padded + s if ceil_mode else padded
        if isinstance(reach, int):
            require(reach <= INT64_MAX, f"the padded size {reach} overflows int64")
        if mode == "VALID":
            overhang = s - 1 if ceil_mode else 0
            require(
                padded + overhang >= extent,
                f"the kernel must fit in the padded image, but it spans {extent} cells"
                f" along an axis of {n} with padding {p}",
            )
            count = (padded + overhang - extent) // s + 1
            if ceil_mode:
                count = maximum(count - 1, minimum(count, (n + before + s - 1) // s))
            counts.append(count)
        else:
            counts.append((n + s - 1) // s)
        follows(counts[-1] >= 0)
    return tuple(counts)


def margins(
    sizes: Shape,
    kernel_size: Shape,
    stride: Shape,
    padding: Sequence[Any],
    dilation: Shape,
    mode: str,
) -> Pairs:
    """Return the padding before and after each axis. SAME puts an odd cell at the far end."""
    if mode == "VALID":
        return tuple(map(_ends, padding))
    reach = tuple((k - 1) * d for k, d in zip(kernel_size, dilation, strict=True))
    if mode == "CAUSAL":
        return tuple((cells, 0) for cells in reach)
    counts = windows(sizes, kernel_size, stride, padding, dilation, mode)
    axes = zip(sizes, counts, stride, reach, strict=True)
    totals = (maximum((count - 1) * s + r + 1 - n, 0) for n, count, s, r in axes)
    halves = ((total // 2, total - total // 2) for total in totals)
    return tuple((more, less) if mode == "SAME_LOWER" else (less, more) for less, more in halves)


def padding_before(
    sizes: Shape,
    kernel_size: Shape,
    stride: Shape,
    padding: Sequence[Any],
    dilation: Shape,
    mode: str,
) -> Shape:
    """Return the padding ahead of each axis."""
    return tuple(ends[0] for ends in margins(sizes, kernel_size, stride, padding, dilation, mode))
