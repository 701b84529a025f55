"""Runs seeded cases of the fuzzers on every CPU, and fails on any outcome that is not allowed."""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from pathlib import Path

# Each fuzzer, and the outcome that one in 25 of its cases must have for a run to mean anything.
FUZZERS = {
    "calls": "matched the twin",
    "kinds": "matched the twin",
    "specs": "inferred",
    "graphs": "ran",
}
SECONDS_PER_CASE = 60
WORKERS = len(os.sched_getaffinity(0))
# The seed that each worker is on, in case it dies.
under_way = multiprocessing.RawArray("q", WORKERS)


def run_share(name, seeds):
    outcome, counts = import_module(name).outcome, Counter()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            under_way[seed % WORKERS] = seed
            signal.alarm(SECONDS_PER_CASE)
            try:
                counts[outcome(random.Random(seed), Path(folder))] += 1
            except Exception:
                print(f"{name}, seed {seed}: {traceback.format_exc(-3)[:2500]}", flush=True)
                counts["failed"] += 1
    signal.alarm(0)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first case")
    for name in FUZZERS:
        parser.add_argument(f"--{name}", type=int, default=0, help="how many cases")
    options = parser.parse_args()
    for name, useful in FUZZERS.items():
        cases, first = getattr(options, name), options.seed
        if not cases:
            continue
        shares = [range(first + n, first + cases, WORKERS) for n in range(WORKERS)]
        try:
            with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork")) as pool:
                total = sum(pool.map(run_share, [name] * WORKERS, shares), Counter())
        except BrokenProcessPool:
            sys.exit(f"{name}: a crash or a hang, at one of the seeds {list(under_way)}")
        print(f"{name}: {dict(total)}", flush=True)
        if total["failed"] or total[useful] < cases // 25:
            sys.exit(1)


if __name__ == "__main__":
    main()
