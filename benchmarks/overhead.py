"""What a call costs when there is next to no work in it."""

import numpy as np
import torch

import opreg
from benchmarks.timing import Runner, interleaved
from opreg import ops


def tiny_calls() -> dict[str, Runner]:
    """Return calls on arrays of 16 elements, the yardstick first."""
    x, out = np.ones((1, 1, 4, 4), np.float32), np.empty((1, 1, 4, 4), np.float32)
    tensor = torch.from_numpy(x)
    builder = opreg.DynamicCustomOp.builder
    built = builder("add").add_inputs(x, x).build()
    return {
        "torch.add(x, x)": lambda: torch.add(tensor, tensor),
        "ops.add(x, x)": lambda: ops.add(x, x),
        "ops.add(x, x, out=out)": lambda: ops.add(x, x, out=out),
        "torch.add(x, 1.0)": lambda: torch.add(tensor, 1.0),
        "ops.add(x, 1.0)": lambda: ops.add(x, 1.0),
        "ops.space_to_depth(x, 2, 'NCHW')": lambda: ops.space_to_depth(x, 2, "NCHW"),
        "ops.im2col(x, (2, 2))": lambda: ops.im2col(x, (2, 2)),
        "ops.reduce_sum(x, [2, 3])": lambda: ops.reduce_sum(x, [2, 3]),
        "ops.global_pool(x, 'avg')": lambda: ops.global_pool(x, "avg"),
        "execute(built add)": lambda: opreg.execute(built),
        "build and execute add": lambda: opreg.execute(builder("add").add_inputs(x, x).build()),
    }


def report(rounds: int) -> None:
    """Print each call's time, and its ratio to that of torch.add."""
    times = interleaved(tiny_calls(), 3 * rounds)
    yardstick = next(iter(times.values()))
    print("| Call | Microseconds | Times torch.add |\n|---|--:|--:|")
    for title, seconds in times.items():
        print(f"| `{title}` | {seconds * 1e6:.2f} | {seconds / yardstick:.2f} |")
