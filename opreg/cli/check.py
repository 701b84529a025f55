"""`opreg check`."""

import argparse
import signal
import sys
from functools import partial
from typing import Any

from opreg import testing
from opreg.cli.common import Command, Outcome, find_ops
from opreg.errors import OpError
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry
from opreg.testing.isolation import CrashError, run_isolated


def positive(text: str) -> int:
    """Return an integer from 1 to a million."""
    if not 1 <= int(text) <= 10**6:
        raise ValueError(text)
    return int(text)


def _configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ops", nargs="*", metavar="OP", help="names or paths; by default every op")
    parser.add_argument("--calls", type=positive, default=25, help="calls to draw for each dtype")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--full-range", action="store_true", help="draw floats of every exponent")
    parser.add_argument("--timeout", type=positive, default=600, help="seconds allowed for an op")


def _check_one(spec: OpSpec, options: argparse.Namespace) -> dict[str, Any]:
    from opreg.testing.checker import Checker

    checker = partial(Checker, spec, None, options.calls, options.seed, options.full_range)
    try:
        try:
            counts = run_isolated(checker().run, options.timeout)
        except CrashError as crash:
            if crash.signal == signal.SIGALRM:
                raise
            # A process for each call is slow, but it lets the search shrink the one that crashes.
            run_isolated(checker(isolate=True).run, options.timeout)
            raise
    except CrashError as crash:
        return {
            "op": spec.name,
            "passed": False,
            "error": f"{spec.name} fails the check [crash]: {crash}",
        }
    except (OpError, MemoryError) as error:
        return {"op": spec.name, "passed": False, "error": str(error)}
    return {"op": spec.name, "passed": True, "calls": counts}


def _check(options: argparse.Namespace) -> Outcome:
    specs = find_ops(options, options.ops) or list(default_registry.values())
    _ = testing.check_op  # raises, once for all, if the extra is missing
    results = []
    for number, spec in enumerate(specs, 1):
        print(f"[{number}/{len(specs)}] {spec.name} ... ", end="", file=sys.stderr, flush=True)
        results.append(result := _check_one(spec, options))
        untested = ", ".join(part for part, calls in result.get("calls", {}).items() if not calls)
        verdict = "ok" if result["passed"] else "FAILED"
        print(
            verdict + (f" (nothing to test for: {untested})" if untested else ""), file=sys.stderr
        )
    errors = [result["error"] for result in results if not result["passed"]]
    total = f"{len(results) - len(errors)} passed, {len(errors)} failed"
    return Outcome("\n\n".join([*errors, total]), results, succeeded=not errors)


COMMANDS: list[Command] = [("check", "Test ops from their specs alone.", _configure, _check)]
