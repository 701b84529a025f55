"""Rows for im2col and col2im."""

import itertools
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from torch.nn import functional

from benchmarks.peers import Row, normal
from opreg import ops

# N, C, H and W; the kernel size, the stride and the padding.
CASES = [
    ((8, 64, 56), 3, 1, 1),
    ((1, 64, 56), 3, 1, 1),
    ((8, 3, 224), 7, 2, 3),
    ((8, 64, 56), 3, 2, 1),
    ((8, 256, 56), 1, 2, 0),
    ((4, 32, 32), 5, 1, 0),
    ((8, 256, 14), 3, 1, 1),
    ((8, 512, 7), 3, 1, 1),
]


def im2col_rows() -> Iterator[Row]:
    """Yield a row for each case."""
    return (Windows(*shape, k, s, p).im2col() for shape, k, s, p in CASES)


def col2im_rows() -> Iterator[Row]:
    """Yield a row for each case."""
    return (Windows(*shape, k, s, p).col2im() for shape, k, s, p in CASES)


class Windows:
    """Square windows over square images, as each library would have them."""

    def __init__(self, n: int, c: int, size: int, k: int, s: int, p: int) -> None:
        self.n, self.c, self.size, self.k, self.s, self.p = n, c, size, k, s, p
        self.count = (size + 2 * p - k) // s + 1
        self.title = f"{[n, c, size, size]} {k}x{k} stride {s}"
        self.margins = [(0, 0), (0, 0), (p, p), (p, p)]
        self.reach = (self.count - 1) * s + 1
        self.taps = list(itertools.product(range(k), repeat=2))

    def _tap(self, u: int, v: int) -> tuple[Any, ...]:
        return (..., slice(u, u + self.reach, self.s), slice(v, v + self.reach, self.s))

    def im2col(self) -> Row:
        """Return the row. ONNX has no such op."""
        k, s, p = self.k, self.s, self.p

        def windowed(x: Any) -> Any:
            padded = np.pad(x, self.margins) if p else x
            windows = np.lib.stride_tricks.sliding_window_view(padded, (k, k), (2, 3))
            return windows[:, :, ::s, ::s].transpose(0, 1, 4, 5, 2, 3).copy()

        def unfolded(x: Any) -> Any:
            padded = functional.pad(x, [p] * 4) if p else x
            return padded.unfold(2, k, s).unfold(3, k, s).permute(0, 1, 4, 5, 2, 3).contiguous()

        def stacked(x: Any) -> Any:
            padded = jnp.pad(x, self.margins)
            return jnp.stack([padded[self._tap(*tap)] for tap in self.taps], 2)

        return Row(
            f"im2col {self.title}",
            [normal(self.n, self.c, self.size, self.size)],
            opreg=lambda x: ops.im2col(x, k, s, p),
            numpy=[windowed],
            torch=[lambda x: functional.unfold(x, k, 1, p, s), unfolded],
            jax=[stacked],
        )

    def col2im(self) -> Row:
        """Return the row."""
        n, c, size, k, s, p = self.n, self.c, self.size, self.k, self.s, self.p
        flat = (n, c * k * k, self.count**2)

        def added(col: Any) -> Any:
            padded = np.zeros((n, c, size + 2 * p, size + 2 * p), col.dtype)
            for u, v in self.taps:
                padded[self._tap(u, v)] += col[:, :, u, v]
            return padded[:, :, p : p + size, p : p + size]

        def spread(col: Any) -> Any:
            edges = [(u - p, size + p - u - self.reach, s - 1) for u in range(k)]
            return sum(
                jax.lax.pad(col[:, :, u, v], 0.0, [(0, 0, 0), (0, 0, 0), edges[u], edges[v]])
                for u, v in self.taps
            )

        sizes = [np.array([size, size]), np.array([k, k])]
        return Row(
            f"col2im {self.title}",
            [normal(n, c, k, k, self.count, self.count)],
            opreg=lambda col: ops.col2im(col, s, p, size),
            numpy=[added],
            torch=[lambda col: functional.fold(col.view(flat), size, k, 1, p, s)],
            jax=[spread],
            onnx=[
                [
                    ("Reshape", [0, np.array(flat)], {}),
                    ("Col2Im", [1, *sizes], {"pads": [p] * 4, "strides": [s, s]}),
                ]
            ],
        )
