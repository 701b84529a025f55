"""Rows for the elementwise ops."""

import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
import torch

from benchmarks.peers import Row, normal
from opreg import ops

SHAPE = (8, 64, 56, 56)


def rows() -> Iterator[Row]:
    """Yield arithmetic with each kind of broadcast, then abs, cast and broadcast_to."""
    cases = [
        ("add", "Add", SHAPE, SHAPE),
        ("add", "Add", SHAPE, (64, 1, 1)),
        ("multiply", "Mul", SHAPE, ()),
        ("subtract", "Sub", (8, 224, 224, 3), (3,)),
        ("divide", "Div", (1024, 1024), (1024, 1)),
        ("maximum", "Max", (1024, 1), (1024,)),
        ("Pow", "Pow", SHAPE, SHAPE),
    ]
    for name, node, left, right in cases:
        ways = [[getattr(xp, name.lower())] for xp in (np, torch, jnp)]
        inputs = [abs(normal(*left)) + 1, np.asarray(normal(*right) + 4)]
        title = f"{name} {list(left)} with {list(right)}"
        yield Row(title, inputs, getattr(ops, name), *ways, onnx=[[(node, [0, 1], {})]])
    yield Row(
        f"abs {list(SHAPE)}",
        [normal(*SHAPE)],
        ops.abs,
        *[[operator.abs]] * 3,
        onnx=[[("Abs", [0], {})]],
    )

    def widen(x: Any) -> Any:
        return x.astype("float32")

    yield Row(
        f"cast uint8 {list(SHAPE)} to float32",
        [abs(normal(*SHAPE) * 40).astype(np.uint8)],
        opreg=partial(ops.cast, dtype="float32"),
        numpy=[widen],
        torch=[torch.Tensor.float],
        jax=[widen],
        onnx=[[("Cast", [0], {"to": 1})]],
    )
    yield Row(
        f"broadcast_to {list(SHAPE)} from [64, 1, 56]",
        [normal(64, 1, 56)],
        opreg=partial(ops.broadcast_to, shape=SHAPE),
        numpy=[lambda x: np.broadcast_to(x, SHAPE).copy()],
        torch=[lambda x: x.expand(SHAPE).contiguous()],
        jax=[lambda x: jnp.broadcast_to(x, SHAPE)],
        onnx=[[("Expand", [0, np.array(SHAPE)], {})]],
    )
