"""Calls that work along axes."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from benchmarks.sweep.drawing import FLOATS, NUMBERS, Case, Draw
from opreg import ops


def _axes(draw: Draw, rank: int) -> tuple[int, ...]:
    images = [(2, 3), (0, 2, 3), (1, 2)] * (rank == 4)
    return tuple(draw.one((0,), (rank - 1,), (min(1, rank - 1),), range(rank), *images))


def reductions(draw: Draw) -> Case:
    """Draw a sum, a mean or an extreme."""
    name = draw.one("sum", "sum", "mean", "max", "min")
    x = draw.array(draw.shape(), draw.one(*(FLOATS if name == "mean" else NUMBERS[:-1])))
    axes, theirs = _axes(draw, x.ndim), f"a{name}" if name in ("max", "min") else name
    found = getattr(ops, f"reduce_{name}"), getattr(np, theirs), getattr(torch, theirs)
    return Case(f"reduce_{name} of {axes}", [x], *(lambda x, f=f: f(x, axes) for f in found))


def statistics(draw: Draw) -> Case:
    """Draw a norm, a variance or a running sum."""
    x = draw.array(draw.shape(), draw.one(*FLOATS))
    axis = draw.one(0, x.ndim - 1)
    name, *found = draw.one(
        (
            "reduce_norm2",
            lambda x: ops.reduce_norm2(x, axis),
            lambda x: np.linalg.norm(x, axis=axis),
            lambda x: x.norm(dim=axis),
        ),
        (
            "reduce_variance",
            lambda x: ops.reduce_variance(x, axis),
            lambda x: x.var(axis),
            lambda x: x.var(axis, correction=0),
        ),
        ("cumsum", lambda x: ops.cumsum(x, axis=axis), *[lambda x: x.cumsum(axis)] * 2),
    )
    return Case(f"{name} of {axis}", [x], *found)


def argmax(draw: Draw) -> Case:
    """Draw a search along one axis."""
    x = draw.array(draw.shape(), draw.one(*NUMBERS))
    axis = draw.one(0, min(1, x.ndim - 1), x.ndim - 1, x.ndim - 1)
    return Case(
        f"argmax of {axis}", [x], lambda x: ops.argmax(x, axis), *[lambda x: x.argmax(axis)] * 2
    )


def softmax(draw: Draw) -> Case:
    """Draw one, or its logarithm."""
    x, name = draw.array(draw.shape(2), draw.one(*FLOATS)), draw.one("softmax", "log_softmax")
    axis = draw.one(1, -1, -1)
    ours, theirs = (lambda x, f=f: getattr(f, name)(x, axis) for f in (ops, torch))
    return Case(f"{name} of {axis}", [x], ours, None, theirs)


def norms(draw: Draw) -> Case:
    """Draw a layer norm, or a batch norm with given statistics."""
    dtype = draw.one(*FLOATS)
    x = draw.array(draw.shape(2), dtype)

    def vectors(length: int) -> list[Any]:
        return [draw.array([length], dtype, "dense", positive=True) for _ in range(2)]

    if draw.one(True, False):
        return Case(
            "layer_norm",
            [x, *vectors(x.shape[-1])],
            lambda x, gain, bias: ops.layer_norm(x, gain, bias, [-1], False, 1e-5),
            None,
            lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
        )
    ours = lambda x, mean, variance: ops.batchnorm(x, mean, variance, 1e-5, axes=[1])  # noqa: E731
    return Case("batchnorm", [x, *vectors(x.shape[1])], ours, None, functional.batch_norm)


KINDS = [reductions, reductions, reductions, reductions, statistics, argmax, softmax, norms]
