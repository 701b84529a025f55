"""Tests an op from its spec alone."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

from hypothesis import strategies as st

from opreg.dtypes import DType, bfloat16, is_among, is_float
from opreg.errors import CheckError, DataError, OpError
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry, chosen
from opreg.testing.bodies import open_dtypes
from opreg.testing.call import Call
from opreg.testing.compare import Failure
from opreg.testing.data import ZONES, clustered, large, magnitudes, near_ties, special
from opreg.testing.gradient_calls import hard_calls, mild_calls
from opreg.testing.gradient_check import check_gradient, check_named_ops
from opreg.testing.isolation import CrashError, run_isolated
from opreg.testing.kernel_checks import check_call
from opreg.testing.movement import movement_of
from opreg.testing.search import search
from opreg.testing.shape_checks import check_examples, check_symbolic
from opreg.testing.strategies import Wanted, calls_of, main_input
from opreg.testing.trait_check import check_traits

# Values that try a kernel's numerics. Those are the same at any size, so the calls can be small.
_HARD, _SMALL = (magnitudes, large, clustered), 2000


def check_op(
    name: str,
    *,
    registry: Registry | None = None,
    calls: int = 25,
    seed: int = 0,
    full_range: bool = False,
) -> dict[str, int]:
    """Test an op, and return how many calls each part of the test made; 0 if it does not apply.

    It tests the spec's examples, symbolic against concrete inference, the kernel against its twin
    or its body for every dtype, layout, instruction set and thread count, the kernel's use of
    memory, empty inputs, any traits, and the gradient against finite differences. A failure is a
    CheckError that names the check and shows the smallest failing call. `calls` is about how many
    to draw for each dtype. With `full_range`, floats are also drawn from the least subnormal to the
    greatest.

    >>> list(check_op("abs", calls=5))
    ['examples', 'symbolic shapes', 'kernel', 'twin', 'empty inputs', 'gradient']
    """
    __tracebackhide__ = True
    return Checker(chosen(registry)[name], registry, calls, seed, full_range).run()


class Checker:
    """One run of `check_op`. With `isolate`, each call gets a process, and a crash is a failure."""

    def __init__(
        self,
        spec: OpSpec,
        registry: Registry | None,
        calls: int,
        seed: int,
        full_range: bool,
        isolate: bool = False,
    ) -> None:
        self._spec, self._registry, self._calls = spec, registry, calls
        # With one seed, every dtype would get the same shapes.
        self._seeds = Random(seed)
        self._full_range, self._isolate = full_range, isolate
        self._last_refusal = "; add one to the spec's examples"
        # float32 comes first: a fault is met there, where the kernel works on guarded memory.
        allowed = input_dtypes(spec, main_input(spec))
        self._dtypes = sorted(
            allowed, key=lambda d: (d != "float32", d == "float16", d.kind != "f")
        )
        self._dtypes += [bfloat16()] * is_among(bfloat16(), allowed)
        self._dtypes = [d for d in self._dtypes if open_dtypes(spec, d) is not None] or self._dtypes

    def run(self) -> dict[str, int]:
        """Return how many calls each part made."""
        __tracebackhide__ = True
        spec = self._spec
        try:
            check_examples(spec)
            check_named_ops(spec, self._registry)
        except Failure as failure:
            raise self._report(failure) from None
        counts = Counter({"examples": len(spec.examples)})
        symbolic = calls_of(spec, Wanted(self._dtypes[0]))
        counts["symbolic shapes"] = len(self._search(symbolic, check_symbolic, self._calls // 3))
        counts.update(dict.fromkeys(("kernel", "twin", "empty inputs", "gradient"), 0))
        if not counts["symbolic shapes"]:
            raise self._untested("any input")
        # Where a platform kernel applies it hides the generic one, so that is also tested alone.
        if (spec.kernel or spec.body) and spec.platform_kernels:
            counts.update(self._check_kernel(spec.replace(platform_kernels=())))
        if spec.kernel or spec.body or spec.platform_kernels:
            counts.update(self._check_kernel(spec))
        counts["twin"] = counts["kernel"] if (spec.twin or spec.body) and spec.pure else 0
        if (spec.gradient or spec.body) and counts["kernel"]:
            counts["gradient"] = self._check_gradient()
        if spec.traits.rows() and (spec.kernel or spec.body):
            check = partial(check_traits, registry=self._registry)
            drawn = mild_calls(spec.replace(platform_kernels=()), self._dtypes[0])
            counts["traits"] = len(self._search(drawn, check, self._calls))
        return dict(counts)

    def _check_kernel(self, spec: OpSpec) -> dict[str, int]:
        movement_of(spec)  # found now, and not again in each call's process
        check, passed = partial(check_call, full_range=self._full_range), 0
        for dtype in self._dtypes:
            label = "" if dtype is self._dtypes[0] else f"dtype {dtype}"
            count = sum(
                len(self._search(calls_of(spec, wanted), check, share, label))
                for wanted, share in self._searches(dtype)
            )
            if not count and spec.kernel:
                raise self._untested(str(dtype))
            passed += count
        empty = st.sampled_from(self._dtypes).flatmap(
            lambda d: calls_of(spec, Wanted(d, empty=True))
        )
        tried = self._search(empty, check, self._calls, "empty inputs") if spec.inputs else ()
        return {"kernel": passed, "empty inputs": len(tried)}

    def _searches(self, dtype: DType) -> Iterator[tuple[Wanted, int]]:
        """Yield what to draw, and how many. Most faults show in any dtype: the first gets most."""
        first = dtype is self._dtypes[0]
        share = self._calls if first else self._calls // 3
        yield Wanted(dtype), share
        if not self._spec.inputs:
            return
        yield Wanted(dtype, long=True), share
        yield Wanted(dtype, fillers=(special,)), share
        for axis in (-1, 0, -2) if first else (-1,):
            yield Wanted(dtype, longest=axis), share // 6
        if is_float(dtype):
            small = Wanted(dtype, max_size=_SMALL, long=True)
            yield small._replace(fillers=_HARD), share
            if first:
                yield small._replace(fillers=(near_ties,)), share // 6
            for zone in ZONES if self._full_range else ():
                yield small._replace(extreme=zone), share // 2

    def _check_gradient(self) -> int:
        spec, floats = self._spec, list(filter(is_float, self._dtypes)) or self._dtypes[:1]
        check = partial(check_gradient, registry=self._registry, full_range=self._full_range)
        mild = mild_calls(spec, max(floats, key=lambda dtype: dtype.itemsize))
        tested: list[set[str]] = []
        for effort in (1, 10):
            tested += self._search(mild, check, effort * self._calls)
            untested = spec.gradient_keys.keys() - set().union(*tested)
            if not untested:
                break
        else:
            raise self._untested(f"the gradient of {', '.join(sorted(untested))}")
        # A derived gradient is as good on hard values as the rules of the body's ops are.
        for dtype in floats if spec.gradient else ():
            wanted = Wanted(dtype, max_size=_SMALL, long=True, fillers=_HARD, for_gradient=True)
            for drawn in hard_calls(spec, wanted, self._full_range):
                share = self._calls if dtype is floats[0] else self._calls // 3
                tested += self._search(drawn, check, share)
        return len(tested)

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

        try:
            search(strategy, fails, count, self._seeds.getrandbits(64))
        except _Abort as abort:
            raise abort.__cause__ or abort from None
        if failures:
            raise self._report(*failures[-1], label)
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


class _Abort(BaseException):
    """Gets past Hypothesis an error that no smaller call would explain, such as a compiler's."""
