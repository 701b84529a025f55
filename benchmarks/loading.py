"""What a user's op costs: to load and call once in a new process, and then for each call."""

import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import opreg
from benchmarks.peers import normal
from benchmarks.start import with_bytecode
from benchmarks.timing import interleaved

FIRST_CALL = """
import time, numpy, opreg
x = numpy.ones(16, "float32")
start = time.perf_counter()
opreg.load("square")
opreg.ops.square(x)
print(time.perf_counter() - start)
"""


def _python(folder: str, cache: str, *arguments: str) -> str:
    environment = with_bytecode(folder) | {"OPREG_CACHE_DIR": str(Path(folder, cache))}
    return subprocess.check_output(
        [sys.executable, *arguments], cwd=folder, env=environment, text=True
    )


def report(rounds: int) -> None:
    """Print the times for the op that `opreg new` writes, with the built-in abs as a yardstick."""
    with TemporaryDirectory() as folder:
        _python(folder, "cache", "-m", "opreg", "new", "square")
        print("| Load and first call | Milliseconds |\n|---|--:|")
        for title in ("empty cache", "from the cache"):
            seconds = [float(_python(folder, f"cache{n}", "-c", FIRST_CALL)) for n in range(rounds)]
            print(f"| {title} | {statistics.median(seconds) * 1e3:.1f} |")
        opreg.load(Path(folder, "square"))
        print("\n| Repeated call | Microseconds | Times the built-in abs |\n|---|--:|--:|")
        for size in (16, 2**22):
            _compare_calls(normal(size), rounds)


def _compare_calls(x: np.ndarray, rounds: int) -> None:
    runners = {"user": lambda: opreg.ops.square(x), "built-in": lambda: opreg.ops.abs(x)}
    user, built_in = interleaved(runners, 3 * rounds).values()
    print(f"| {x.size} elements | {user * 1e6:.1f} | {user / built_in:.2f} |")
