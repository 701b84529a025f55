"""Tests an op from its spec alone."""

import textwrap
from collections import Counter
from collections.abc import Callable
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from opreg.dtypes import BY_NAME, DType
from opreg.errors import CheckError
from opreg.registry import Registry, chosen
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.model import OpSpec
from opreg.testing.call import Call
from opreg.testing.compare import Failure
from opreg.testing.gradient_check import check_gradient, smooth_call
from opreg.testing.kernel_checks import check_call
from opreg.testing.shape_checks import check_examples, check_symbolic
from opreg.testing.strategies import calls_of, main_input


def check_op(
    name: str, *, registry: Registry | None = None, calls: int = 25, seed: int = 0
) -> dict[str, int]:
    """Test an op, and return how many calls each part of the test made; 0 if it does not apply.

    It tests the spec's examples, symbolic against concrete inference, the kernel against its twin
    for every dtype, layout, instruction set and thread count, the kernel's use of memory, empty
    inputs, and the gradient against finite differences. A failure is a CheckError that names the
    check and shows the smallest failing call. `calls` is how many to draw for each dtype.

    >>> list(check_op("abs", calls=5))
    ['examples', 'symbolic shapes', 'kernel', 'twin', 'empty inputs', 'gradient']
    """
    __tracebackhide__ = True
    return Checker(chosen(registry)[name], registry, calls, seed).run()


class Checker:
    """One run of `check_op`. `announce` hears of each call before it runs, in case it crashes."""

    def __init__(
        self,
        spec: OpSpec,
        registry: Registry | None,
        calls: int,
        seed: int,
        announce: Callable[[Call], None] = lambda call: None,
    ) -> None:
        self._spec, self._registry, self._calls, self._seed = spec, registry, calls, seed
        self._announce = announce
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
        symbolic = calls_of(spec, self._dtypes[0], False, 2000)
        counts["symbolic shapes"] = self._search(
            symbolic, lambda call: check_symbolic(call) or True, self._calls // 3
        )
        counts.update(dict.fromkeys(("kernel", "twin", "empty inputs", "gradient"), 0))
        if not counts["symbolic shapes"]:
            raise self._untested("any input")
        # Where a platform kernel applies it hides the generic one, so that is also tested alone.
        alone = [spec.replace(platform_kernels=())] if spec.kernel and spec.platform_kernels else []
        for tested in [*alone, spec] if spec.kernel or spec.platform_kernels else []:
            counts.update(self._check_kernel(tested))
        counts["twin"] = counts["kernel"] + counts["empty inputs"] if spec.twin else 0
        if spec.gradient and counts["kernel"]:
            counts["gradient"] = self._check_gradient()
        return dict(counts)

    def _check_kernel(self, spec: OpSpec) -> dict[str, int]:
        passed = 0
        for dtype in self._dtypes:
            label = "" if dtype is self._dtypes[0] else f"dtype {dtype}"
            count = self._search(
                calls_of(spec, dtype, False, 20_000), check_call, self._calls, label
            )
            if not count and spec.kernel:
                raise self._untested(str(dtype))
            passed += count
        empty = st.sampled_from(self._dtypes).flatmap(lambda d: calls_of(spec, d, True, 20_000))
        return {
            "kernel": passed,
            "empty inputs": self._search(empty, check_call, self._calls, "empty inputs"),
        }

    def _check_gradient(self) -> int:
        precise: list[DType] = [
            d for d in (BY_NAME["float64"], BY_NAME["float32"]) if d in self._dtypes
        ]
        dtype, tested = (precise or [BY_NAME["float64"]])[0], set()

        def check(call: Call) -> bool:
            names = check_gradient(call, dtype, self._registry)
            tested.update(names)
            return bool(names)

        drawn = calls_of(self._spec, (precise or self._dtypes)[0], False, 200)
        smooth = st.builds(smooth_call, drawn, st.just(dtype), st.booleans())
        count = 0
        for attempt in (1, 10):
            count += self._search(smooth, check, attempt * self._calls)
            if tested >= self._spec.gradient.keys():
                return count
        raise self._untested(f"the gradient of {', '.join(self._spec.gradient.keys() - tested)}")

    def _search(
        self, strategy: Any, check: Callable[[Call], Any], count: int, label: str = ""
    ) -> int:
        """Return on how many calls the check bit. Raise for the smallest one on which it fails."""
        __tracebackhide__ = True
        passed = 0
        failures: list[tuple[Failure, Call]] = []

        def fails(call: Call) -> bool:
            nonlocal passed
            self._announce(call)
            try:
                passed += bool(check(call))
            except Failure as failure:
                failures.append((failure, call))
                return True
            return False

        @hypothesis.seed(self._seed)
        @hypothesis.settings(
            max_examples=max(count, 5),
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
        except Unsatisfiable:
            return 0
        except (_FoundError, Flaky):
            # A race between threads may not repeat, but it is a failure all the same.
            if not failures:
                raise
            raise self._report(*failures[-1], label) from None
        return passed

    def _report(self, failure: Failure, call: Call | None = None, label: str = "") -> CheckError:
        check = f"{label}: {failure.check}" if label else failure.check
        lines = [f"{self._spec.name} fails the check [{check}]: {failure}"]
        if call:
            source = textwrap.indent(f"import numpy as np, opreg\n{call!r}", "    ")
            lines += ["The smallest failing call:", source]
        return CheckError("\n".join(lines))

    def _untested(self, what: str) -> CheckError:
        message = f"no call could be made to work for {what}; add one to the spec's examples"
        return self._report(Failure("coverage", message))


class _FoundError(Exception):
    pass
