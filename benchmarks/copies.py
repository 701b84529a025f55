"""A built-in op beside the user's op that `opreg new --like` makes of it."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import opreg
from benchmarks.peers import normal
from benchmarks.timing import check_agreement, interleaved

IMAGES = (8, 64, 56, 56)
# One op of each family: the shapes of its inputs, and its arguments.
CASES = {
    "conv": ([(1, 64, 56, 56), (64, 64, 3, 3)], {"padding": 1}),
    "gelu": ([IMAGES], {}),
    "softmax": ([(1024, 1000)], {}),
    "maxpool2d": ([IMAGES], {"kernel_size": 3, "stride": 2}),
    "matmul": ([(512, 512), (512, 512)], {}),
    "space_to_depth": ([IMAGES], {"block_size": 2, "data_format": "NCHW"}),
    "reduce_sum": ([(2048, 2048)], {"axes": 1}),
    "permute": ([IMAGES], {"order": (0, 2, 3, 1)}),
    "im2col": ([(1, 64, 56, 56)], {"kernel_size": 3}),
}


def report(rounds: int) -> dict[str, float]:
    """Print the time of each op and of its copy, and return the highest ratio."""
    print("| Milliseconds | Built in | Its copy | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    with TemporaryDirectory() as folder:
        for name, (shapes, arguments) in CASES.items():
            copy = Path(folder, f"my_{name}")
            command = [sys.executable, "-m", "opreg", "new", copy.name, "--like", name]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            opreg.load(copy)
            inputs = [normal(*shape) for shape in shapes]
            runners = {
                op: partial(getattr(opreg.ops, op), *inputs, **arguments)
                for op in (name, copy.name)
            }
            check_agreement(name, runners)
            ours, theirs = interleaved(runners, 5 * rounds).values()
            ratios.append(theirs / ours)
            print(f"| {name} | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {ratios[-1]:.2f} |")
    return {"copies": max(ratios)}
