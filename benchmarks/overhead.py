"""What a call costs when there is next to no work in it."""

from collections.abc import Callable
from functools import partial
from itertools import count, product
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import Any

import numpy as np
import torch

import opreg
from benchmarks.timing import Runner, interleaved
from opreg import ops
from opreg.calls.functions import make_function
from opreg.program.resizing import families


@torch.library.custom_op("benchmarks::add", mutates_args=())
def _custom_add(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return torch.add(x, y)


@opreg.define
def five_ops(x: Any, y: Any) -> Any:
    """A gate, and a residual."""
    return x * ops.sigmoid(1.702 * x) * y + x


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
        "five_ops(x, x)": lambda: five_ops(x, x),
        "execute(built add)": lambda: opreg.execute(built),
        "custom_op add": lambda: _custom_add(tensor, tensor),
        "build and execute add": lambda: opreg.execute(builder("add").add_inputs(x, x).build()),
    }


def _descend(w: Any, g: Any, *, rate: float) -> Any:
    return w - rate * g


def scalar_calls() -> dict[str, dict[str, Runner]]:
    """Return calls whose argument is always the same, and ones in which no value comes twice.

    Each has a copy of the op to itself, and takes its value from an iterator.
    """
    x, adam = np.ones(16, np.float32), Path(__file__).parents[1] / "examples/ops/adam_step"

    def calls(value: Callable[[], float], step: Callable[[], int]) -> dict[str, Runner]:
        (kernel,) = opreg.load(adam, registry=opreg.Registry())
        body = opreg.define(_descend, name="descend", registry=opreg.Registry())
        lrelu, adam_step = map(make_function, (opreg.default_registry["lrelu"].replace(), kernel))
        return {
            "lrelu(x, alpha)": lambda: lrelu(x, value()),
            "adam_step(w, m, v, g, step, rate)": lambda: adam_step(x, x, x, x, step(), value()),
            "w - rate * g": lambda: body(x, x, value()),
        }

    fixed = calls(count(0.125, 0.0).__next__, count(1000, 0).__next__)
    changing = calls(count(0.125, 1e-9).__next__, count(1000).__next__)
    return {title: {"fixed": fixed[title], "changing": changing[title]} for title in fixed}


def scalars_report(rounds: int) -> dict[str, float]:
    """Print what a call costs with a fixed argument and with a changing one."""
    print("| Microseconds | Fixed | Changing | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for title, runners in scalar_calls().items():
        for _ in range(5):
            runners["changing"]()
        fixed, changing = interleaved(runners, 3 * rounds, threaded=False).values()
        ratios.append(changing / fixed)
        print(f"| `{title}` | {fixed * 1e6:.2f} | {changing * 1e6:.2f} | {ratios[-1]:.2f} |")
    return {"changing": max(ratios)}


def shapes_report(rounds: int) -> dict[str, float]:
    """Print what a call costs on a new shape, with no template and with one."""
    print("| Microseconds | Afresh | From a template | Ratio |\n|---|--:|--:|--:|")
    calls: dict[str, Callable[[Any], Any]] = {
        "ops.add(x, x)": lambda x: ops.add(x, x),
        "ops.reduce_sum(x, 1)": lambda x: ops.reduce_sum(x, 1),
        "ops.softmax(x)": ops.softmax,
        "ops.matmul(x, x, True)": lambda x: ops.matmul(x, x, True),
        "five_ops(x, x)": lambda x: five_ops(x, x),
    }
    ratios = []
    for title, call in calls.items():
        times: tuple[list[float], ...] = [], []
        for way, rows in product((0, 1), range(20 * rounds)):
            x = np.ones((2 + 2 * rows + way, 4), np.float32)
            if not way:
                families.clear()
            times[way].append(timeit(partial(call, x), number=1) * 1e6)
        afresh, filled = map(median, times)
        ratios.append(filled / afresh)
        print(f"| `{title}` | {afresh:.0f} | {filled:.0f} | {ratios[-1]:.2f} |")
    return {"new shape": max(ratios)}


def report(rounds: int) -> dict[str, float]:
    """Print each call's time, and its ratio to that of torch.add."""
    times = interleaved(tiny_calls(), 3 * rounds, threaded=False)
    yardstick = next(iter(times.values()))
    print("| Call | Microseconds | Times torch.add |\n|---|--:|--:|")
    for title, seconds in times.items():
        print(f"| `{title}` | {seconds * 1e6:.2f} | {seconds / yardstick:.2f} |")
    # A Python number is first made an array, so that call has a yardstick of its own.
    ours = [
        t
        for title, t in times.items()
        if title.startswith(("ops.", "execute")) and "1.0" not in title
    ]
    with_number = times["ops.add(x, 1.0)"] / times["torch.add(x, 1.0)"]
    return {
        "tiny": max(max(ours) / yardstick, with_number),
        "tiny body": times["five_ops(x, x)"] / times["ops.add(x, x)"],
        "builder": times["build and execute add"] / times["custom_op add"],
    }
