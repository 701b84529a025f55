"""One call as a function of its inputs, which the checker moves about to see what follows."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.backends.python import call_by_name, python_operands
from opreg.dtypes import BY_NAME, Array, DType, is_float
from opreg.errors import DTypeError
from opreg.program.planner import make_plan
from opreg.spec.binding import input_at
from opreg.spec.python_file import function_in
from opreg.spec.trace import Step
from opreg.testing.bodies import by_twins
from opreg.testing.call import Call
from opreg.testing.compare import differs
from opreg.testing.floats import FEW, coarsest, ulp, widened

_SHAKES = 24


class Formula(ABC):
    """`operands` are the inputs as a kernel gets them, and `inputs` the same in float64.

    It gives the outputs that are `kept`, of those that it has: a twin may leave out the saved ones.
    """

    def __init__(self, call: Call) -> None:
        self.spec = call.spec
        self.resolved = call._resolved
        self.operands: list[Any] = python_operands(self.resolved, with_absent(call.inputs))
        self.inputs: list[Any] = [widened(x) for x in self.operands]
        # The places of the inputs whose values count.
        self.read = [
            at
            for at, x in enumerate(self.operands)
            if x is not None and x.size and not input_at(self.spec, at).shape_only
        ]
        self.floats = [at for at in self.read if is_float(self.inputs[at].dtype)]
        self.kept = slice(None)

    @property
    def movable(self) -> list[int]:
        """The places of the inputs that may be given any real values."""
        return self.floats

    def __call__(self, inputs: Sequence[Any]) -> list[Array]:
        """Return the outputs."""
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return [np.asarray(result) for result in self._evaluate(inputs)[self.kept]]

    def changed(
        self, at: int, values: Array, others: Sequence[Any] | None = None
    ) -> list[Array] | None:
        """Return the outputs in float64 with one input changed, or None if it is refused."""
        inputs = list(others or self.inputs)
        inputs[at] = np.asarray(values)
        with suppress(Exception):
            results = [result.astype(float) for result in self(inputs)]
            if [result.shape for result in results] == self._shapes:
                return results
        return None

    @cached_property
    def _shapes(self) -> list[tuple[int, ...]]:
        return [result.shape for result in self(self.inputs)]

    def held(self, at: int, values: Any) -> Any:
        """Return the nearest values that an input can be given."""
        return values

    def excuses(self, output: int, found: Array) -> Any:
        """Return which of an output's elements the formula itself could round to."""
        return False

    @abstractmethod
    def _evaluate(self, inputs: Sequence[Any]) -> Sequence[Any]: ...


class Twin(Formula):
    """The spec's twin."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        assert call.spec.twin
        self._function = function_in(call.spec.twin, call.spec.name)

    @property
    def movable(self) -> list[int]:
        """Integers too, since they may be terms of a sum. If they are indices, it refuses."""
        return [at for at in self.read if self.operands[at].dtype != bool]

    def _evaluate(self, inputs: Sequence[Any]) -> Sequence[Any]:
        copies = [x if x is None else x.copy() for x in inputs]
        return call_by_name(self._function, self.resolved, copies)


class ByBody(Formula):
    """The spec's body, as its ops' twins give it."""

    def excuses(self, output: int, found: Array) -> Any:
        """A body is as accurate as it is written, so each of its steps may be a few places off."""
        exact, spread = self._spreads[output]
        return np.isinf(spread) | (abs(found.astype(float) - exact) <= FEW * spread)

    @cached_property
    def _spreads(self) -> list[tuple[Array, Array]]:
        rng = np.random.default_rng(0)

        def shaken(y: Array, step: Step, dtype: DType, far: bool) -> Array:
            stated = step.resolved.spec.tolerance
            reach = FEW * ulp(y, dtype) * (y != 0) + stated.relative * abs(y) + stated.absolute
            is_rounded = (
                far and not step.is_implicit and step.resolved.spec.traits.computes != "astype"
            )
            shift = np.where(np.isfinite(y) & is_rounded, reach, 0) * rng.uniform(-1, 1, y.shape)
            return np.where(shift, y + shift, y).astype(dtype).astype(float)

        exact = [y.astype(float) for y in self(self.inputs)]
        spreads = [np.zeros(y.shape) for y in exact]
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            for attempt in range(_SHAKES):
                with suppress(Exception):
                    rough = by_twins(self.resolved, self.inputs, partial(shaken, far=attempt > 0))
                    for spread, y, other in zip(spreads, exact, rough, strict=True):
                        apart = np.nan_to_num(abs(other - y), nan=np.inf, posinf=np.inf)
                        np.maximum(
                            spread, np.where(differs(other.astype(float), y), apart, 0), out=spread
                        )
        return [*zip(exact, spreads, strict=True)]

    def _evaluate(self, inputs: Sequence[Any]) -> Sequence[Any]:
        return by_twins(self.resolved, inputs)


class Itself(Formula):
    """The op's own kernel, for when there is no twin."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._plan = make_plan(call.spec, with_absent(tuple(self.operands)), call.arguments)

    def held(self, at: int, values: Any) -> Any:
        """Return them rounded to the input's dtype."""
        return np.asarray(values).astype(self.operands[at].dtype).astype(float)

    def _evaluate(self, inputs: Sequence[Any]) -> Sequence[Any]:
        pairs = zip(inputs, self.operands, strict=True)
        operands = (x if x is None else x.astype(like.dtype, order="C") for x, like in pairs)
        return self._plan.run(with_absent(tuple(operands)))


def most_precise(call: Call) -> Formula:
    """Return the best formula for the outputs that callers get."""
    formula = _most_precise(call)
    formula.kept = slice(len(call._resolved.present[call.spec.shown]))
    return formula


def _most_precise(call: Call) -> Formula:
    """Return the twin or the body, or else the kernel on the widest floats that it takes."""
    if call.spec.twin or call.spec.body:
        return Twin(call) if call.spec.twin else ByBody(call)
    itself = Itself(call)
    for dtype in (BY_NAME["float64"], BY_NAME["float32"]):
        wider = (
            x.astype(dtype) if at in itself.floats else x for at, x in enumerate(itself.operands)
        )
        with suppress(DTypeError):
            return Itself(replace(call, inputs=tuple(wider)))
    return itself


def working_dtype(formula: Formula) -> DType:
    """Return the float dtype of the call that has the fewest digits."""
    outputs = [t.dtype for t in formula.resolved.outputs if t]
    return coarsest([*outputs, *(formula.operands[at].dtype for at in formula.floats)])
