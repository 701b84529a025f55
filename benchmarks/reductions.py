"""Rows for global pooling and the reductions."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
import torch

from benchmarks.peers import Node, Row, normal
from opreg import ops

Ints = tuple[int, ...]

# The shape, and the axes to pool.
POOLED = [
    ((32, 2048, 7, 7), (2, 3)),
    ((16, 256, 28, 28), (2, 3)),
    ((8, 64, 112, 112), (2, 3)),
    ((16, 28, 28, 256), (1, 2)),
]
# Each way to pool, as global_pool's type and p.
KINDS = [("max", 0), ("avg", 0), ("pnorm", 1), ("pnorm", 2), ("pnorm", 3)]


def pooling_rows() -> Iterator[Row]:
    """Yield every kind of pooling on every shape, and then max and avg with a mask."""
    for shape, axes in POOLED:
        for kind, p in KINDS:
            pool = partial(ops.global_pool, pooling_type=kind, pnorm=p or 2, axes=axes)
            yield _plain(f"global_pool {kind} {p or ''}".strip(), pool, kind, p, shape, axes)
        yield _masked("max", shape, axes)
        yield _masked("avg", shape, axes)


def reduction_rows() -> Iterator[Row]:
    """Yield sums, maxima and norms over inner, outer and all axes."""
    for shape, axes in [
        ((2048, 2048), (1,)),
        ((2048, 2048), (0,)),
        ((2048, 2048), (0, 1)),
        ((32, 64, 28, 28), (0, 2, 3)),
    ]:
        for op, kind, p in (
            ("reduce_sum", "sum", 0),
            ("reduce_max", "max", 0),
            ("reduce_norm2", "pnorm", 2),
        ):
            yield _plain(op, partial(getattr(ops, op), axes=axes), kind, p, shape, axes)


def fold(xp: Any, kind: str, p: int, axes: Ints, x: Any) -> Any:
    """Return x pooled with a library that spells things as NumPy does."""
    if kind != "pnorm":
        return {"max": xp.amax, "avg": xp.mean, "sum": xp.sum}[kind](x, axes)
    powers = abs(x) if p == 1 else x * x if p == 2 else abs(x) * x * x
    return xp.sum(powers, axes) ** (1 / p)


def _plain(name: str, function: Any, kind: str, p: int, shape: Ints, axes: Ints) -> Row:
    op = {"max": "ReduceMax", "avg": "ReduceMean", "sum": "ReduceSum", "pnorm": f"ReduceL{p}"}[kind]
    graphs: list[list[Node]] = [[(op, [0, np.array(axes)], {})]] if p < 3 else []
    if axes == (2, 3):
        pools = {"max": "GlobalMaxPool", "avg": "GlobalAveragePool", "pnorm": "GlobalLpPool"}
        graphs.append([(pools[kind], [0], {"p": p} if p else {})])
    norms = [lambda x: torch.linalg.vector_norm(x, p, axes)] if p else []
    return Row(
        f"{name} {list(shape)} axes {list(axes)}",
        [normal(*shape)],
        opreg=function,
        numpy=[partial(fold, np, kind, p, axes)],
        torch=[partial(fold, torch, kind, p, axes), *norms],
        jax=[partial(fold, jnp, kind, p, axes)],
        onnx=graphs,
    )


def _masked(kind: str, shape: Ints, axes: Ints) -> Row:
    mask = normal(*(n if axis in (0, *axes) else 1 for axis, n in enumerate(shape))) > -0.5
    filler = np.float32(-np.inf if kind == "max" else 0)

    def pool(xp: Any, x: Any, mask: Any) -> Any:
        kept = xp.where(mask, x, float(filler))
        return xp.amax(kept, axes) if kind == "max" else kept.sum(axes) / mask.sum(axes)

    graph: list[Node] = [("Where", [1, 0, filler], {})]
    if kind == "max":
        graph.append(("ReduceMax", [2, np.array(axes)], {}))
    else:
        graph += [("ReduceSum", [2, np.array(axes)], {}), ("Cast", [1], {"to": 1})]
        graph += [("ReduceSum", [4, np.array(axes)], {}), ("Div", [3, 5], {})]
    return Row(
        f"global_pool masked {kind} {list(shape)} axes {list(axes)}",
        [normal(*shape), mask],
        opreg=lambda x, mask: ops.global_pool(x, kind, mask, axes=axes),
        numpy=[partial(pool, np)],
        torch=[partial(pool, torch)],
        jax=[partial(pool, jnp)],
        onnx=[graph],
    )
