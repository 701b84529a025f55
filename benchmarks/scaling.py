"""How time and memory grow with ten times the batch. Both sizes are too large for the caches."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.peers import normal
from benchmarks.timing import interleaved
from opreg import ops

SHAPE = (128, 64, 56, 56)
JOBS: dict[str, Callable[[Any], Any]] = {
    "space_to_depth": lambda x: ops.space_to_depth(x, 2, "NCHW"),
    "im2col": lambda x: ops.im2col(x, 3, 2, 1),
    "col2im": lambda x: ops.col2im(x.reshape(len(x), 16, 2, 2, 56, 56), 2),
    "global_pool": lambda x: ops.global_pool(x, "pnorm", pnorm=3),
    "reduce_sum": lambda x: ops.reduce_sum(x, 0),
    "softmax": ops.softmax,
    "conv": lambda x: ops.conv(x, normal(64, 64, 1, 1)),
}


def _kilobytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _peak_megabytes(runner: Callable[[], Any]) -> float:
    Path("/proc/self/clear_refs").write_text("5")  # Linux then forgets the earlier peak
    before = _kilobytes("VmRSS")
    runner()
    return (_kilobytes("VmHWM") - before) / 1000


def report(rounds: int) -> dict[str, float]:
    """Print each job's time and added peak memory at both sizes, and return the worst growth."""
    inputs, growths = [normal(times * SHAPE[0], *SHAPE[1:]) for times in (1, 10)], []
    sizes = [f"{x.nbytes / 1e6:.0f} MB" for x in inputs]
    print(
        f"| Input | ms at {' | ms at '.join(sizes)} | Growth | MB added at {' | at '.join(sizes)} |"
    )
    print(f"|---|{'--:|' * 5}")
    for name, job in JOBS.items():
        runners = {size: partial(job, x) for size, x in zip(sizes, inputs, strict=True)}
        small, large = interleaved(runners, rounds).values()
        growths.append(large / small)
        memory = " | ".join(f"{_peak_megabytes(runner):.0f}" for runner in runners.values())
        print(f"| {name} | {small * 1e3:.1f} | {large * 1e3:.1f} | {growths[-1]:.1f} | {memory} |")
    return {"growth": max(growths)}
