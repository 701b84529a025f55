"""Calls that work on each element."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional

from benchmarks.sweep.drawing import FLOATS, INTEGERS, NUMBERS, Case, Draw
from opreg import ops


def functions(draw: Draw) -> Case:
    """Draw a function of one float."""
    name = draw.one("exp", "log", "tanh", "erf", "sqrt", "sin", "sigmoid", "gelu", "relu", "abs")
    x = draw.array(draw.shape(), draw.one(*FLOATS, "float64"), positive=name in ("log", "sqrt"))
    theirs = getattr(torch, name, None) or getattr(functional, name)
    return Case(name, [x], getattr(ops, name), getattr(np, name, None), theirs)


def arithmetic(draw: Draw) -> Case:
    """Draw two operands, of which one may be a row, a column or a number."""
    name, shape = draw.one("add", "multiply", "maximum", "greater", "subtract"), draw.shape()
    other, dtype = draw.one(shape, shape, shape[-1:], (*shape[:-1], 1), ()), draw.one(*NUMBERS)
    inputs = [draw.array(shape, dtype), draw.array(other, dtype)]
    return Case(name, inputs, *(getattr(library, name) for library in (ops, np, torch)))


def powers(draw: Draw) -> Case:
    """Draw a constant power."""
    dtype = draw.one(*NUMBERS)
    exponent = (
        draw.one(2, 3) if dtype in INTEGERS else draw.one(2, 3, 4, -1, -2, 0.5, -0.5, 1.5, 2.4)
    )
    x = draw.array(draw.shape(), dtype, positive=True)
    return Case(
        f"Pow by {exponent}", [x], lambda x: ops.Pow(x, exponent), *[lambda x: x**exponent] * 2
    )


def divisions(draw: Draw) -> Case:
    """Draw a division of integers, mostly by one number."""
    shape, dtype = draw.shape(), draw.one(*INTEGERS)
    ours, name = draw.one((ops.floordiv, "floor_divide"), (ops.floormod, "remainder"))
    inputs = [draw.array(shape, dtype), draw.array(draw.one((), (), shape), dtype, positive=True)]
    return Case(name, inputs, ours, getattr(np, name), getattr(torch, name))


def casts(draw: Draw) -> Case:
    """Draw a conversion."""
    source = draw.one(*NUMBERS)
    target = draw.one(*(dtype for dtype in (*NUMBERS, "bool") if dtype != source))
    return Case(
        f"cast to {target}",
        [draw.array(draw.shape(), source, positive=True)],
        partial(ops.cast, dtype=target),
        None if target == "bfloat16" else lambda x: x.astype(target),
        lambda x: x.to(getattr(torch, target)),
    )


def choices(draw: Draw) -> Case:
    """Draw a `where` or a clamp."""
    shape, dtype = draw.shape(), draw.one(*FLOATS)
    x = draw.array(shape, dtype)
    if draw.one(True, False):
        return Case(
            "clamp",
            [x],
            *(lambda x, f=f: f(x, -0.5, 1.0) for f in (ops.clipbyvalue, np.clip, torch.clip)),
        )
    inputs = [x, draw.array(draw.one(shape, ()), dtype), draw.array(shape, "int32", "dense") > 0]
    return Case("where", inputs, *(lambda x, y, c, f=f: f.where(c, x, y) for f in (ops, np, torch)))


KINDS = [
    functions,
    functions,
    functions,
    arithmetic,
    arithmetic,
    arithmetic,
    powers,
    divisions,
    casts,
    casts,
    choices,
]
