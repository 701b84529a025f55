"""Times several ways of doing one job, interleaved so that a noisy machine treats all alike."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Runner = Callable[[], Any]

# Long enough for the previous library's workers to stop spinning.
IDLE_SECONDS = 0.03
BATCH_SECONDS = 0.02
# Calls that wake no worker need no pause, so each round is this many short turns.
TURNS = 40


def check_agreement(
    title: str, runners: Mapping[str, Runner], compared: Callable[[Any], Any] = np.asarray
) -> None:
    """Raise unless every runner gives what the first does."""
    first, *others = runners
    expected = compared(np.asarray(runners[first]()))
    for name in others:
        found = compared(np.asarray(runners[name]())).reshape(expected.shape)
        scale = float(np.abs(expected).max())
        np.testing.assert_allclose(found, expected, 1e-3, 1e-3 * scale, err_msg=f"{title}: {name}")


def _batch(runner: Runner, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        runner()
    return (time.perf_counter() - start) / calls


def interleaved(
    runners: Mapping[str, Runner], rounds: int, *, threaded: bool = True, turns: int = TURNS
) -> dict[str, float]:
    """Return each runner's median seconds per call, over rounds in which they take turns."""
    turns, seconds = (1, BATCH_SECONDS) if threaded else (turns, BATCH_SECONDS / TURNS)
    calls = {
        name: max(1, int(seconds / min(_batch(runner, 1) for _ in range(3))))
        for name, runner in runners.items()
    }
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds * turns):
        for name, runner in runners.items():
            if threaded:
                time.sleep(IDLE_SECONDS)
            runner()
            times[name].append(_batch(runner, calls[name]))
    return {name: statistics.median(each) for name, each in times.items()}
