"""Calls that move elements. Where a peer would give a view, it is asked for a row-major copy."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from benchmarks.sweep.drawing import FLOATS, NUMBERS, Case, Draw
from opreg import ops


def gathers(draw: Draw) -> Case:
    """Draw a few slices of a table, or many."""
    x = draw.array(draw.shape(), draw.one(*NUMBERS))
    axis = draw.one(0, 0, x.ndim - 1)
    count = draw.one(min(8, x.shape[axis]), x.shape[axis] // 2 + 1, x.shape[axis])
    return Case(
        f"gather of {axis}",
        [x, draw.rng.integers(x.shape[axis], size=count)],
        lambda x, at: ops.gather(x, at, axis),
        lambda x, at: (
            x.take(at, axis) if x.flags.c_contiguous else x[(slice(None),) * axis + (at,)]
        ),
        lambda x, at: x.index_select(axis, at),
    )


def scatters(draw: Draw) -> Case:
    """Draw slices that are added to a table."""
    dtype, shape = draw.one(*FLOATS[:4], "int64"), draw.shape(most=2**20)
    count = draw.one(shape[0] // 4 + 1, shape[0])
    updates = draw.array((count, *shape[1:]), dtype)

    def in_numpy(x: Any, at: Any, updates: Any) -> Any:
        np.add.at(y := x.copy(), at, updates)
        return y

    inputs = [draw.array(shape, dtype), draw.rng.integers(shape[0], size=count), updates]
    return Case(
        "ScatterAdd", inputs, ops.ScatterAdd, in_numpy, lambda x, *rest: x.index_add(0, *rest)
    )


def pads(draw: Draw) -> Case:
    """Draw a margin on the last axes."""
    x = draw.array(draw.shape(), draw.one(*NUMBERS))
    mode, count = draw.one("constant", "constant", "reflect"), min(x.ndim, draw.one(1, 2))
    pairs = [(0, 0)] * (x.ndim - count) + [(1, draw.one(0, 1))] * count
    flat = [n for pair in pairs[::-1][:count] for n in pair]
    theirs = mode == "constant" or x.ndim - count in (1, 2) or x.dtype.kind == "V"
    return Case(
        f"pad {mode} {pairs}",
        [x],
        lambda x: ops.pad(x, pairs, mode=mode),
        lambda x: np.pad(x, pairs, mode),
        (
            lambda x: functional.pad(
                x.reshape(-1, *x.shape[-count:])
                if mode != "constant" and x.ndim - count not in (1, 2)
                else x,
                flat,
                mode,
            )
        )
        if theirs
        else None,
    )


def concats(draw: Draw) -> Case:
    """Draw a few large arrays, or many small ones."""
    count, dtype = draw.one(2, 3, 16, 200), draw.one(*NUMBERS)
    shape = draw.shape(most=2**19) if count < 16 else (draw.size(2, 256), draw.size(1, 32))
    axis, layout = draw.one(0, len(shape) - 1), draw.one("dense", None if count < 16 else "dense")
    arrays = [draw.array(shape, dtype, layout) for _ in range(count)]
    found = ops.concat, np.concatenate, torch.cat
    return Case(
        f"concat of {count} on {axis}", arrays, *(lambda *xs, f=f: f(xs, axis) for f in found)
    )


def permutations(draw: Draw) -> Case:
    """Draw another order of the axes."""
    x = draw.array(draw.shape(2), draw.one(*NUMBERS))
    order = draw.rng.permutation(x.ndim).tolist() if x.ndim > 2 else [1, 0]
    return Case(
        f"permute to {order}",
        [x],
        lambda x: ops.permute(x, order),
        lambda x: x.transpose(order).copy(),
        lambda x: x.permute(order).clone(memory_format=torch.contiguous_format),
    )


KINDS = [gathers, scatters, pads, concats, permutations]
