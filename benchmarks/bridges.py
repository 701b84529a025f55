"""What a tiny call costs through each bridge."""

from functools import partial
from itertools import product
from typing import Any

import dask.array
import jax
import numpy as np
import torch

import opreg
from benchmarks.timing import interleaved

BLOCKS = 100
# It shows what `torch.vmap` itself costs.
OWN = {"softmax": lambda x: x.softmax(-1)}


@torch.library.custom_op("benchmarks::lrelu", mutates_args=())
def _by_hand(x: torch.Tensor, slope: float) -> torch.Tensor:
    return torch.from_numpy(opreg.ops.lrelu(x.numpy(force=True), slope))


def report(rounds: int) -> dict[str, float]:
    """Print each way's time, and return some over those of the framework's own ways."""
    x = np.ones(16, np.float32)
    tensor, array, lazy = (
        torch.tensor(x),
        jax.numpy.array(x),
        dask.array.ones(16 * BLOCKS, chunks=16),
    )
    by_torch, by_jax, by_dask = (
        getattr(opreg.interop, n).op("lrelu") for n in ("torch", "jax", "dask")
    )
    jitted, blocks = jax.jit(lambda x: by_jax(x, 0.1)), by_dask(lazy, 0.1)
    formula = jax.jit(lambda x: jax.numpy.where(x < 0, x * 0.1, x))
    on_one_thread = {
        "`opreg.ops`": lambda: opreg.ops.lrelu(x, 0.1),
        "PyTorch": lambda: by_torch(tensor, 0.1),
        "PyTorch, a hand-written `custom_op`": lambda: _by_hand(tensor, 0.1),
    }
    in_jax = {
        "JAX, eager": lambda: by_jax(array, 0.1).block_until_ready(),
        "JAX, jitted": lambda: jitted(array).block_until_ready(),
        "JAX, a jitted `jnp` formula": lambda: formula(array).block_until_ready(),
    }
    others = {
        "Dask, building the graph": lambda: by_dask(lazy, 0.1),
        "Dask, each block": lambda: blocks.compute(scheduler="sync"),
    }
    times = interleaved(on_one_thread, 3 * rounds, threaded=False)
    times |= interleaved(in_jax, 3 * rounds, threaded=False) | interleaved(others, 3 * rounds)
    times["Dask, each block"] /= BLOCKS
    print("| `lrelu` of 16 elements | Microseconds |\n|---|--:|")
    for title, seconds in times.items():
        print(f"| {title} | {seconds * 1e6:.1f} |")
    return {
        "torch": times["PyTorch"] / times["PyTorch, a hand-written `custom_op`"],
        "jax": times["JAX, jitted"] / times["JAX, a jitted `jnp` formula"],
    } | _batches(rounds)


@opreg.define
def unit_rows(x: Any) -> Any:
    """Scale each row to a length of 1."""
    return x * opreg.ops.rsqrt((x * x).sum(-1, True))


def _batches(rounds: int) -> dict[str, float]:
    """Print the time of `vmap` over rows beside that of the one call on all of them."""
    print("\n| Microseconds | One call | `vmap` | Ratio |\n|---|--:|--:|--:|")
    figures: dict[str, float] = {}
    for name, shape in product(("softmax", "unit_rows"), ((200, 64), (200, 4096))):
        x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        by_jax, by_torch = opreg.interop.jax.op(name), opreg.interop.torch.op(name)
        array, tensor = jax.numpy.array(x), torch.tensor(x)
        for library, functions, given in (
            ("JAX, jitted", map(jax.jit, (by_jax, jax.vmap(by_jax))), array),
            ("PyTorch, eager", (by_torch, torch.vmap(by_torch)), tensor),
            ("PyTorch's own op", (own, torch.vmap(own)) if (own := OWN.get(name)) else (), tensor),
        ):
            runners = {str(at): partial(_waited, f, given) for at, f in enumerate(functions)}
            if not runners:
                continue
            np.testing.assert_allclose(*(np.asarray(run()) for run in runners.values()), 1e-5)
            one, mapped = interleaved(runners, 3 * rounds, threaded=x.size > 10**5).values()
            cells = f"{one * 1e6:.0f} | {mapped * 1e6:.0f} | {mapped / one:.2f}"
            print(f"| {library}: `{name}` of {list(shape)} | {cells} |")
            figures[library] = max(figures.get(library, 0), mapped / one)
    return {"jax vmap": figures["JAX, jitted"], "torch vmap": figures["PyTorch, eager"]}


def _waited(function: Any, x: Any) -> Any:
    y = function(x)
    return y if isinstance(y, torch.Tensor) else y.block_until_ready()
