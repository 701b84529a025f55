"""Matrix products of every proportion."""

from functools import partial

import numpy as np
import torch

from benchmarks.sweep.drawing import FLOATS, Case, Draw
from opreg import ops


def _product(draw: Draw, left: tuple[int, ...], right: tuple[int, ...]) -> Case:
    dtype = draw.one(*FLOATS, *FLOATS[:4], "int32", "int64")
    layouts = "dense", "dense", "channels last" if len(left) > 2 else "transposed", "sliced"
    inputs = [draw.array(shape, dtype, draw.one(*layouts)) for shape in (left, right)]
    return Case(
        "matmul", inputs, partial(ops.matmul, broadcast_batch=True), np.matmul, torch.matmul
    )


def matrix_products(draw: Draw) -> Case:
    """Draw two matrices, which may be thin either way."""
    m, n = draw.size(2, 512), draw.size(2, 512)
    k = min(draw.size(2**18, 2**24) // (m * n) + 2, 2**20 // max(m, n))
    return _product(draw, (m, k), (k, n))


def vector_products(draw: Draw) -> Case:
    """Draw a dot product, or a matrix and a vector."""
    size = draw.size(2**15, 2**21)
    k = draw.size(4, 4096)
    n = size // k
    return _product(
        draw, *draw.one([(size,), (size,)], [(n, k), (k,)], [(k,), (k, n)], [(1, k), (k, n)])
    )


def batched_products(draw: Draw) -> Case:
    """Draw many small products."""
    m, k, n = (draw.size(2, draw.one(4, 8, 64)) for _ in range(3))
    batch = draw.size(2**16, 2**21) // (m * k * n) + 2
    return _product(
        draw, (batch, m, k), draw.one((batch, k, n), (batch, k, n), (batch, k, 1), (k, n))
    )


KINDS = [matrix_products, vector_products, batched_products]
