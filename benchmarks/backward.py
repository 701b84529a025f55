"""Rows for the gradients of pooling and the reductions. Those of the other ops are timed as ops.

opreg and JAX start from x and g. PyTorch has its forward pass, and all that it saved, for free.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from benchmarks.peers import Row, normal
from benchmarks.reductions import POOLED, fold
from opreg import ops


def rows() -> Iterator[Row]:
    """Yield each kind of global pooling on each shape, and then sums and maxima of a matrix."""
    for shape, axes in POOLED:
        for kind, p in (("max", 0), ("avg", 0), ("pnorm", 2)):
            gradient = partial(ops.global_pool_bp, pooling_type=kind, axes=axes)
            yield _row(f"global_pool_bp {kind}", gradient, kind, p, shape, axes)
    for axes in ((0,), (1,)):
        for kind in ("sum", "max"):
            gradient = partial(getattr(ops, f"reduce_{kind}_bp"), axes=axes)
            yield _row(f"reduce_{kind}_bp", gradient, kind, 0, (2048, 2048), axes)


def _row(name: str, gradient: Callable[..., Any], kind: str, p: int, shape: Any, axes: Any) -> Row:
    @cache
    def forward(x: Any) -> tuple[Any, Any]:
        leaf = x.detach().requires_grad_()
        norm = partial(torch.linalg.vector_norm, ord=p, dim=axes)
        return (norm if p else partial(fold, torch, kind, p, axes))(leaf), leaf

    def by_torch(x: Any, g: Any) -> Any:
        return torch.autograd.grad(*forward(x), g, retain_graph=True)[0].contiguous()

    # No two are equal, since the libraries differ on ties.
    x = np.random.default_rng(0).permutation(math.prod(shape)).reshape(shape).astype(np.float32)
    return Row(
        f"{name} {list(shape)} axes {list(axes)}",
        [x, normal(*(n for axis, n in enumerate(shape) if axis not in axes))],
        opreg=gradient,
        numpy=[],
        torch=[by_torch],
        jax=[lambda x, g: jax.vjp(partial(fold, jnp, kind, p, axes), x)[1](g)[0]],
    )
