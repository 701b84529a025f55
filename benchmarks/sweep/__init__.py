"""Ordinary calls, drawn from a seed, on one thread beside NumPy and PyTorch."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from statistics import geometric_mean
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import opreg
from benchmarks.sweep import elements, movement, products, reductions, windows
from benchmarks.sweep.drawing import Case, Draw
from benchmarks.timing import Runner, interleaved

CALLS = 600
KINDS: list[Callable[[Draw], Case]] = [
    kind for module in (elements, reductions, products, movement, windows) for kind in module.KINDS
]


def cases(seed: int) -> Iterator[tuple[str, Callable[[], Case]]]:
    """Yield the name of each kind in turn, and what draws a call of it."""
    for at, kind in enumerate(islice(cycle(KINDS), CALLS)):
        yield kind.__name__.replace("_", " "), partial(kind, Draw([seed, at]))


def report(rounds: int) -> dict[str, float]:
    """Print a row for each kind, and the slowest calls. `SWEEP_SEED` chooses other calls."""
    seed, threads = int(os.environ.get("SWEEP_SEED", "0")), opreg.get_num_threads()
    found: dict[str, list[tuple[float, str]]] = {}
    opreg.set_num_threads(1)
    with threadpool_limits(1):
        torch.set_num_threads(1)
        for kind, draw in cases(seed):
            case = draw()
            found.setdefault(kind, []).append((speed_up(case, rounds), case.described))
    opreg.set_num_threads(threads)
    torch.set_num_threads(threads)
    every = sorted(row for rows in found.values() for row in rows)
    print(f"| Seed {seed} | Calls | Speed-up | Lowest | Under 0.5 |\n|---|{'--:|' * 4}")
    for kind, rows in (*found.items(), ("All", every)):
        ratios = [ratio for ratio, _ in rows]
        cells = len(rows), f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}", _slow(ratios)
        print(f"| {kind.capitalize()} | {' | '.join(map(str, cells))} |")
    print("\n| The slowest | Speed-up |\n|---|--:|")
    for ratio, title in every[:8]:
        print(f"| {title} | {ratio:.2f} |")
    figures = geometric_mean(ratios), min(ratios), 100 * _slow(ratios) / CALLS
    return dict(zip(("sweep", "lowest of the sweep", "slow in the sweep"), figures, strict=True))


def _slow(ratios: Sequence[float]) -> int:
    return sum(ratio < 0.5 for ratio in ratios)


def speed_up(case: Case, rounds: int) -> float:
    """Return the better peer's time over opreg's, having checked that they agree."""
    runners: dict[str, Runner] = {"opreg": partial(case.opreg, *case.inputs)}
    if case.numpy and all(x.dtype.kind != "V" for x in case.inputs):
        runners["NumPy"] = partial(case.numpy, *case.inputs)
    if case.torch and all(min(x.strides, default=0) >= 0 for x in case.inputs):
        runners["PyTorch"] = partial(case.torch, *map(_tensor, case.inputs))
    with np.errstate(all="ignore"):
        ours, theirs = (_floats(run()) for run in (runners["opreg"], [*runners.values()][-1]))
        bound = 0.05 if case.inputs[0].itemsize == 2 else 1e-3
        if not np.linalg.norm(ours - theirs) <= bound * np.linalg.norm(theirs):
            raise AssertionError(f"{case.described}: the results differ")
        ours, *others = interleaved(runners, rounds, threaded=False, turns=1).values()
    return float(min(others) / ours)


def _tensor(x: Any) -> torch.Tensor:
    is_bfloat16 = x.dtype.kind == "V"
    return (
        torch.from_numpy(x.view("int16")).view(torch.bfloat16)
        if is_bfloat16
        else torch.from_numpy(x)
    )


def _floats(y: Any) -> Any:
    y = y.detach().double().numpy() if isinstance(y, torch.Tensor) else np.asarray(y, "float64")
    return np.nan_to_num(y.ravel(), posinf=0, neginf=0)
