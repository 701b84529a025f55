"""What a tiny call costs through each bridge."""

import dask.array
import jax
import numpy as np
import torch

import opreg
from benchmarks.timing import interleaved

BLOCKS = 100


@torch.library.custom_op("benchmarks::lrelu", mutates_args=())
def _by_hand(x: torch.Tensor, slope: float) -> torch.Tensor:
    return torch.from_numpy(opreg.ops.lrelu(x.numpy(force=True), slope))


def report(rounds: int) -> dict[str, float]:
    """Print each way's time, and return PyTorch's over that of a hand-written operator."""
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
    on_one_thread = {
        "`opreg.ops`": lambda: opreg.ops.lrelu(x, 0.1),
        "PyTorch": lambda: by_torch(tensor, 0.1),
        "PyTorch, a hand-written `custom_op`": lambda: _by_hand(tensor, 0.1),
    }
    others = {
        "JAX, eager": lambda: by_jax(array, 0.1).block_until_ready(),
        "JAX, jitted": lambda: jitted(array).block_until_ready(),
        "Dask, building the graph": lambda: by_dask(lazy, 0.1),
        "Dask, each block": lambda: blocks.compute(scheduler="sync"),
    }
    times = interleaved(on_one_thread, 3 * rounds, threaded=False) | interleaved(others, 3 * rounds)
    times["Dask, each block"] /= BLOCKS
    print("| `lrelu` of 16 elements | Microseconds |\n|---|--:|")
    for title, seconds in times.items():
        print(f"| {title} | {seconds * 1e6:.1f} |")
    return {"torch": times["PyTorch"] / times["PyTorch, a hand-written `custom_op`"]}
