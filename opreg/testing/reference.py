"""What a call should give, and by how much each element may miss. docs/testing.md has the bound."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from opreg.backends.interface import Plan
from opreg.backends.python import PythonPlan
from opreg.dtypes import Array, arithmetic, is_float, kind_of
from opreg.errors import SpecError
from opreg.spec.resolution import Resolved
from opreg.testing.compare import Failure, difference, differs
from opreg.testing.conditioning import Conditioning
from opreg.testing.floats import FEW, ulp, underflow
from opreg.testing.formula import Formula, Itself, working_dtype
from opreg.testing.movement import Movement, movement_of


class Reference:
    """Judges results against a formula's own."""

    def __init__(
        self, formula: Formula, expected: Sequence[Array], plan: Plan, full_range: bool
    ) -> None:
        self._formula, self._expected, self._names = formula, expected, list(plan.output_types())
        self._settings, self.full_range = (plan, full_range), full_range
        self._tolerance, dtype = formula.spec.tolerance, working_dtype(formula)
        # A C kernel works on 16-bit floats in float32, but NumPy rounds them at every step.
        stepwise = isinstance(plan, PythonPlan) or isinstance(formula, Itself)
        self._conditioning = Conditioning(
            formula, expected, dtype if stepwise else arithmetic(dtype)
        )
        self._underflow = underflow(formula.operands, dtype, full_range)

    def difference(self, results: Sequence[Array]) -> str | None:
        """Describe the first element that is wrong."""
        results = results[: len(self._expected)]  # either may be without the saved outputs
        if _shapes(results) != _shapes(self._expected[: len(results)]):
            return self._other_sizes(results)
        with np.errstate(all="ignore"):
            problems = (self._difference(index, found) for index, found in enumerate(results))
            return next(filter(None, problems), None)

    def _other_sizes(self, results: Sequence[Array]) -> str | None:
        """A size that is found can turn on rounding, so the twin gets a second say."""
        if (other := self._at_kernel_precision) and _shapes(other) == _shapes(results):
            return Reference(self._formula, other, *self._settings).difference(results)
        triples = zip(self._names, _shapes(results), _shapes(self._expected), strict=False)
        name, found, expected = next(triple for triple in triples if triple[1] != triple[2])
        return f"{name} has shape {found} instead of {expected}"

    def _difference(self, index: int, found: Array) -> str | None:
        name, expected = self._names[index], self._expected[index].astype(found.dtype)
        if not is_float(found.dtype):
            wrong = differs(found, expected)
            wrong = self._unless_rounding(index, found, self._unexcused(index, found, wrong), wrong)
            return difference(name, found, expected, wrong)
        exact, values = self._expected[index].astype(float), found.astype(float)
        copied, lost_signs = self._copies(exact, values)
        while True:
            allowed = np.where(copied | ~np.isfinite(exact), 0, self._allowed(index, exact))
            low, high = (
                np.asarray(end).astype(found.dtype) for end in (exact - allowed, exact + allowed)
            )
            wrong = differs(values, exact) & ~((low <= found) & (found <= high))
            wrong = self._unexcused(index, found, wrong)
            if not wrong.any() or not self._conditioning.refine():
                break
        # Infinity times what underflows in the kernel is NaN.
        leaps = ~copied & ((self._conditioning.leaps[index] > allowed) | np.isinf(exact))
        wrong = self._unless_rounding(index, found, wrong, leaps) | lost_signs
        return difference(name, found, expected, wrong, allowed)

    def _unexcused(self, index: int, found: Array, wrong: Any) -> Any:
        return wrong & ~np.asarray(wrong.any() and self._formula.excuses(index, found))

    def _allowed(self, index: int, exact: Array) -> Any:
        stated = self._tolerance.relative * abs(exact) + self._tolerance.absolute
        lost = self._underflow * (1 + self._conditioning.terms)
        return self._conditioning.error(index) + lost + stated

    def _copies(self, exact: Array, values: Array) -> tuple[Any, Any]:
        """Return which elements are an input's, moved; and which of those zeros changed sign."""
        formula, nothing = self._formula, np.zeros(exact.shape, bool)
        movement = movement_of(formula.spec)
        if movement is Movement.COMPUTES or not formula.floats:
            return nothing, nothing
        copied = np.isin(
            exact, np.concatenate([formula.inputs[at].ravel() for at in formula.floats])
        )
        unsigned = (exact == 0) & (np.signbit(exact) != np.signbit(values))
        return copied, copied & unsigned & (movement is Movement.COPIES)

    def _unless_rounding(self, index: int, found: Array, wrong: Any, leaps: Any) -> Any:
        """Where a result leaps, rounding picks the side: accept the one the twin then takes."""
        rough = (wrong & leaps).any() and self._at_kernel_precision
        if not rough or rough[index].shape != found.shape:
            return wrong
        other, values = rough[index], found
        if not is_float(found.dtype):
            return wrong & (found != other.astype(found.dtype))
        values = found.astype(float)
        is_near = np.isfinite(values) & (abs(values - other) <= FEW * ulp(values, found.dtype))
        return wrong & ~(leaps & (is_near | (np.isnan(values) & np.isnan(other))))

    @cached_property
    def _at_kernel_precision(self) -> list[Array] | None:
        with suppress(Exception):
            operands = self._formula.operands
            return self._formula(
                [x if x is None else x.astype(arithmetic(x.dtype)) for x in operands]
            )
        return None


def is_called(resolved: Resolved) -> bool:
    """With nothing to write, most kernels are not, and so cannot refuse what a twin does."""
    always = resolved.found or (resolved.kernel and resolved.kernel.always_runs)
    return bool(always or any(y.size for y in resolved.named.values()))


def reference_of(twin: Formula, plan: Plan, full_range: bool) -> Reference | Exception | None:
    """Return a twin or a body as a judge, or what it raises, or None if it has nothing to say."""
    resolved = plan.resolved
    try:
        results = twin(twin.inputs)
    except SpecError:
        raise
    except Exception as error:
        return error if is_called(resolved) else None
    sized = resolved.sized(resolved.sizes_in(results))
    types, outlines = [*sized.named.values()], [*map(_outline, results)]
    if all(outlines != [*map(_outline, each)] for each in (types, types[resolved.spec.shown])):
        gives = ", ".join(f"{r.dtype}{list(r.shape)}" for r in results)
        infers = ", ".join(map(str, types))
        raise Failure("shapes", f"the spec infers {infers}, but the twin gives {gives}")
    return Reference(twin, results, plan, full_range)


def _outline(tensor: Any) -> tuple[Any, str]:
    return str(tensor.shape), kind_of(tensor.dtype).replace("u", "i")


def _shapes(arrays: Sequence[Array]) -> list[list[int]]:
    return [list(array.shape) for array in arrays]
