"""Rows for space_to_depth and depth_to_space."""

from collections.abc import Iterator

import numpy as np

from benchmarks.peers import Node, Row, normal
from opreg import ops

# N, C, H, W on the side of space, and the block size.
CASES = [
    ((8, 3, 224, 224), 2),
    ((8, 3, 216, 216), 3),
    ((8, 64, 112, 112), 2),
    ((4, 32, 96, 96), 4),
    ((16, 256, 12, 12), 3),
    ((4, 16, 540, 540), 3),
]


def rows() -> Iterator[Row]:
    """Yield each case in both layouts and both directions."""
    for (n, c, height, width), b in CASES:
        h, w = height // b, width // b
        space, depth = (n, c, height, width), (n, b * b * c, h, w)
        yield _row(
            "space_to_depth", "NCHW", b, space, (n, c, h, b, w, b), (0, 3, 5, 1, 2, 4), depth
        )
        yield _row(
            "depth_to_space", "NCHW", b, depth, (n, b, b, c, h, w), (0, 3, 4, 1, 5, 2), space
        )
        space, depth = (n, height, width, c), (n, h, w, b * b * c)
        yield _row(
            "space_to_depth", "NHWC", b, space, (n, h, b, w, b, c), (0, 1, 3, 2, 4, 5), depth
        )
        yield _row(
            "depth_to_space", "NHWC", b, depth, (n, h, w, b, b, c), (0, 1, 3, 2, 4, 5), space
        )


Ints = tuple[int, ...]


def _row(op: str, layout: str, b: int, shape: Ints, split: Ints, order: Ints, result: Ints) -> Row:
    transposed: list[Node] = [
        ("Reshape", [0, np.array(split)], {}),
        ("Transpose", [1], {"perm": order}),
        ("Reshape", [2, np.array(result)], {}),
    ]
    own: list[Node] = [(op.title().replace("_", ""), [0], {"blocksize": b})]
    function = getattr(ops, op)
    return Row(
        f"{op} {layout} {list(shape)} block {b}",
        [normal(*shape)],
        opreg=lambda x: function(x, b, layout),
        numpy=[lambda x: x.reshape(split).transpose(order).copy().reshape(result)],
        torch=[lambda x: x.view(split).permute(order).contiguous().view(result)],
        jax=[lambda x: x.reshape(split).transpose(order).reshape(result)],
        onnx=[transposed, own] if layout == "NCHW" else [transposed],
    )
