"""Tests an op from its spec alone."""

import textwrap
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from opreg.dtypes import BY_NAME, DType
from opreg.errors import CheckError, DataError, OpError
from opreg.registry import Registry, chosen
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.model import OpSpec
from opreg.testing.call import Call
from opreg.testing.compare import Failure
from opreg.testing.gradient_check import check_gradient, smooth_call
from opreg.testing.isolation import CrashError, run_isolated
from opreg.testing.kernel_checks import check_call
from opreg.testing.shape_checks import check_examples, check_symbolic
from opreg.testing.strategies import Wanted, calls_of, main_input


def check_op(
    name: str, *, registry: Registry | None = None, calls: int = 25, seed: int = 0
) -> dict[str, int]:
    """Test an op, and return how many calls each part of the test made; 0 if it does not apply.

    It tests the spec's examples, symbolic against concrete inference, the kernel against its twin
    for every dtype, layout, instruction set and thread count, the kernel's use of memory, empty
    inputs, and the gradient against finite differences. A failure is a CheckError that names the
    check and shows the smallest failing call. `calls` is about how many to draw for each dtype.

    >>> list(check_op("abs", calls=5))
    ['examples', 'symbolic shapes', 'kernel', 'twin', 'empty inputs', 'gradient']
    """
    __tracebackhide__ = True
    return Checker(chosen(registry)[name], registry, calls, seed).run()


class Checker:
    """One run of `check_op`. With `isolate`, each call gets a process, and a crash is a failure."""

    def __init__(
        self,
        spec: OpSpec,
        registry: Registry | None,
        calls: int,
        seed: int,
        isolate: bool = False,
    ) -> None:
        self._spec, self._registry, self._calls, self._seed = spec, registry, calls, seed
        self._isolate = isolate
        self._last_refusal = "; add one to the spec's examples"
        # float32 comes first: a fault is met there, where the kernel works on guarded memory.
        allowed = input_dtypes(spec, main_input(spec))
        self._dtypes = sorted(
            allowed, key=lambda d: (d != "float32", d == "float16", d.kind != "f")
        )

    def run(self) -> dict[str, int]:
        """Return how many calls each part made."""
        __tracebackhide__ = True
        spec = self._spec
        try:
            check_examples(spec)
        except Failure as failure:
            raise self._report(failure) from None
        counts = Counter({"examples": len(spec.examples)})
        symbolic = calls_of(spec, Wanted(self._dtypes[0]))
        counts["symbolic shapes"] = len(self._search(symbolic, check_symbolic, self._calls // 3))
        counts.update(dict.fromkeys(("kernel", "twin", "empty inputs", "gradient"), 0))
        if not counts["symbolic shapes"]:
            raise self._untested("any input")
        # Where a platform kernel applies it hides the generic one, so that is also tested alone.
        if spec.kernel and spec.platform_kernels:
            counts.update(self._check_kernel(spec.replace(platform_kernels=())))
        if spec.kernel or spec.platform_kernels:
            counts.update(self._check_kernel(spec))
        counts["twin"] = counts["kernel"] if spec.twin else 0
        if spec.gradient and counts["kernel"]:
            counts["gradient"] = self._check_gradient()
        return dict(counts)

    def _check_kernel(self, spec: OpSpec) -> dict[str, int]:
        passed = 0
        for dtype in self._dtypes:
            first = dtype is self._dtypes[0]
            label = "" if first else f"dtype {dtype}"
            # Most faults show in any dtype, so the first gets most of the search.
            share = self._calls if first else self._calls // 3
            count = 0
            for wanted in (Wanted(dtype), Wanted(dtype, long=True), Wanted(dtype, special=True)):
                count += len(self._search(calls_of(spec, wanted), check_call, share, label))
            if not count and spec.kernel:
                raise self._untested(str(dtype))
            passed += count
        empty = st.sampled_from(self._dtypes).flatmap(
            lambda d: calls_of(spec, Wanted(d, empty=True))
        )
        return {
            "kernel": passed,
            "empty inputs": len(self._search(empty, check_call, self._calls, "empty inputs")),
        }

    def _check_gradient(self) -> int:
        precise: list[DType] = [
            d for d in (BY_NAME["float64"], BY_NAME["float32"]) if d in self._dtypes
        ]
        dtype = (precise or [BY_NAME["float64"]])[0]
        check = partial(check_gradient, dtype=dtype, registry=self._registry)
        drawn = calls_of(self._spec, Wanted((precise or self._dtypes)[0]))
        smooth = st.builds(
            smooth_call, drawn, st.just(dtype), st.booleans(), st.sampled_from([1, 6])
        )
        tested: list[set[str]] = []
        for effort in (1, 10):
            tested += self._search(smooth, check, effort * self._calls)
            untested = self._spec.gradient.keys() - set().union(*tested)
            if not untested:
                return len(tested)
        raise self._untested(f"the gradient of {', '.join(sorted(untested))}")

    def _search(
        self, strategy: Any, check: Callable[[Call], Any], count: int, label: str = ""
    ) -> list[Any]:
        """Return what the check gave for the calls it could judge; raise if it fails one."""
        __tracebackhide__ = True
        results = []
        failures: list[tuple[Failure, Call]] = []

        def fails(call: Call) -> bool:
            try:
                results.append(
                    run_isolated(partial(check, call), 60) if self._isolate else check(call)
                )
            except CrashError as crash:
                failures.append((Failure("crash", str(crash)), call))
            except Failure as failure:
                failures.append((failure, call))
            except DataError as error:
                self._last_refusal = f"; the kernel's last error was: {error}"
                return False
            except OpError as error:
                raise _Abort from error
            else:
                return False
            return True

        @hypothesis.seed(self._seed)
        @hypothesis.settings(
            max_examples=max(count, 3),
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
            report_multiple_bugs=False,
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(strategy)
        def search(call: Call) -> None:
            if fails(call):
                raise _FoundError

        try:
            search()
        except _Abort as abort:
            raise abort.__cause__ or abort from None
        except Unsatisfiable:
            return []
        except (_FoundError, Flaky):
            # A race between threads may not repeat, but it is a failure all the same.
            if not failures:
                raise
            raise self._report(*failures[-1], label) from None
        return [result for result in results if result]

    def _report(self, failure: Failure, call: Call | None = None, label: str = "") -> CheckError:
        check = f"{label}: {failure.check}" if label else failure.check
        lines = [f"{self._spec.name} fails the check [{check}]: {failure}"]
        if call:
            source = textwrap.indent(f"import numpy as np, opreg\n{call!r}", "    ")
            lines += ["The smallest failing call:", source]
        return CheckError("\n".join(lines))

    def _untested(self, what: str) -> CheckError:
        message = f"no call could be made to work for {what}{self._last_refusal}"
        return self._report(Failure("coverage", message))


class _FoundError(Exception):
    pass


class _Abort(BaseException):
    """Gets past Hypothesis an error that no smaller call would explain, such as a compiler's."""
