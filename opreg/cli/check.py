"""`opreg check`."""

import argparse
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from opreg import testing
from opreg.cli.common import Command, Outcome, find_ops
from opreg.errors import KernelError, OpError
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry
from opreg.testing.isolation import CrashError, run_isolated
from opreg.testing.sanitizer import last_report, rebuilt, sanitizing, with_sources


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
    parser.add_argument(
        "--sanitize",
        action="store_true",
        help="build with AddressSanitizer, to name a fault's line",
    )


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


def _sanitize_one(folder: Path, spec: OpSpec, options: argparse.Namespace) -> dict[str, Any]:
    result = _check_one(rebuilt(spec, folder), options)
    if (report := last_report(folder)) and not result["passed"]:
        result["error"] += f"\n{report}"
    return result


def _check(options: argparse.Namespace) -> Outcome:
    _ = testing.check_op  # raises, once for all, if the extra is missing
    if options.sanitize:
        results = _sanitized(options)
    else:
        results = _check_each(_chosen(options), partial(_check_one, options=options))
    errors = [result["error"] for result in results if not result["passed"]]
    total = f"{len(results) - len(errors)} passed, {len(errors)} failed"
    return Outcome("\n\n".join([*errors, total]), results, succeeded=not errors)


def _sanitized(options: argparse.Namespace) -> list[dict[str, Any]]:
    """Return the results of another interpreter, as the sanitizer must be there from its start."""
    given = {name: value for name, value in vars(options).items() if not callable(value)}
    with TemporaryDirectory(prefix="opreg-") as folder:
        environment = sanitizing(Path(folder)) | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", __name__, folder, json.dumps(given)]
        status = subprocess.run(command, env=environment).returncode
        if status:
            logs = "".join(log.read_text(errors="replace") for log in Path(folder).glob("log.*"))
            raise KernelError(f"Python ended with status {status} under AddressSanitizer\n{logs}")
        results: list[dict[str, Any]] | str = json.loads(Path(folder, "results").read_text())
    if isinstance(results, str):
        raise KernelError(results)
    return results


def _as_sanitized_process(folder: Path, options: argparse.Namespace) -> None:
    # The compilers have no need of it.
    del os.environ["LD_PRELOAD"]
    results: list[dict[str, Any]] | str
    try:
        specs = with_sources(_chosen(options))
        results = _check_each(specs, partial(_sanitize_one, folder, options=options))
    except OpError as error:
        results = str(error)
    (folder / "results").write_text(json.dumps(results))


def _chosen(options: argparse.Namespace) -> list[OpSpec]:
    return find_ops(options, options.ops) or list(default_registry.values())


def _check_each(
    specs: list[OpSpec], check: Callable[[OpSpec], dict[str, Any]]
) -> list[dict[str, Any]]:
    results = []
    for number, spec in enumerate(specs, 1):
        print(f"[{number}/{len(specs)}] {spec.name} ... ", end="", file=sys.stderr, flush=True)
        results.append(result := check(spec))
        untested = ", ".join(part for part, calls in result.get("calls", {}).items() if not calls)
        verdict = "ok" if result["passed"] else "FAILED"
        print(
            verdict + (f" (nothing to test for: {untested})" if untested else ""), file=sys.stderr
        )
    return results


COMMANDS: list[Command] = [("check", "Test ops from their specs alone.", _configure, _check)]

if __name__ == "__main__":
    _as_sanitized_process(Path(sys.argv[1]), argparse.Namespace(**json.loads(sys.argv[2])))
