"""What a workspace saves on a loop whose outputs are large."""

import resource
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import opreg
from benchmarks.peers import normal
from benchmarks.timing import Runner, interleaved
from opreg import ops


def _step(x: Any, scope: AbstractContextManager[Any]) -> None:
    with scope:
        ops.col2im(ops.multiply(ops.im2col(x, 3, padding=1), 0.5), padding=1)


def _faults(runner: Runner) -> int:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    runner()
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def report(rounds: int) -> None:
    """Print the time and the page faults of im2col, multiply and col2im, without and with one."""
    print("| Largest output | ms without | ms with | Speed-up | Faults without | Faults with |")
    print(f"|---|{'--:|' * 5}")
    for batch in (1, 8, 16):
        x = normal(batch, 64, 56, 56)
        scopes = {"without": nullcontext(), "with": opreg.Workspace()}
        runners = {name: partial(_step, x, scope) for name, scope in scopes.items()}
        plain, pooled = interleaved(runners, rounds).values()
        faults = " | ".join(str(_faults(runner)) for runner in runners.values())
        times = f"{plain * 1e3:.2f} | {pooled * 1e3:.2f} | {plain / pooled:.2f}"
        print(f"| {9 * x.nbytes / 1e6:.0f} MB | {times} | {faults} |")
