"""Times a group of rows against the peers, and against the machine."""

import statistics
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import opreg
from benchmarks.peers import Row
from benchmarks.timing import check_agreement, interleaved

LIBRARIES = ("opreg", "NumPy", "PyTorch", "ONNX Runtime", "JAX", "Floor")


class Ratios(NamedTuple):
    """For each row, the fastest peer's time over opreg's, and opreg's over the floor's."""

    speed_ups: list[float]
    over_floor: list[float]


@cache
def _floor() -> Any:
    opreg.load(Path(__file__).with_name("floor.toml"))
    return opreg.ops.floor


def compare(rows: Iterable[Row], rounds: int, with_floor: bool) -> Ratios:
    """Print each row's milliseconds, and how many times as fast as its fastest peer opreg is."""
    columns, ratios = LIBRARIES if with_floor else LIBRARIES[:-1], Ratios([], [])
    print(f"| Milliseconds | {' | '.join(columns)} | Speed-up |\n|---|--:|{'--:|' * len(columns)}")
    for row in rows:
        runners = dict(row.runners())
        check_agreement(row.title, runners, row.compared)
        if with_floor:
            words = row.inputs[0].reshape(-1).view(np.uint32)
            runners["Floor/0"] = partial(_floor(), words, runners["opreg/0"]().nbytes // 4)
        best: dict[str, float] = {}
        for way, seconds in interleaved(runners, rounds).items():
            library = way.partition("/")[0]
            best[library] = min(seconds, best.get(library, seconds))
        speed_up = min(best[peer] for peer in LIBRARIES[1:-1] if peer in best) / best["opreg"]
        ratios.speed_ups.append(speed_up)
        ratios.over_floor.extend([best["opreg"] / best["Floor"]] if with_floor else [])
        cells = (f"{best[name] * 1e3:.2f}" if name in best else "" for name in columns)
        print(f"| {row.title} | {' | '.join(cells)} | {speed_up:.2f} |", flush=True)
    mean = statistics.geometric_mean
    floor = f"; {mean(ratios.over_floor):.2f} times the floor" if with_floor else ""
    print(
        f"\nGeometric mean {mean(ratios.speed_ups):.2f}, lowest {min(ratios.speed_ups):.2f}{floor}."
    )
    return ratios
