"""Checks a spec's gradient rules against finite differences. docs/testing.md has the bound."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.calls.functions import OnArrays
from opreg.dtypes import Array, arithmetic, is_float
from opreg.errors import DataError, OpError, UnknownOpError
from opreg.program.backward import backward_of
from opreg.program.gradient import input_gradients
from opreg.program.planner import make_plan
from opreg.spec.binding import input_at, input_name
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry
from opreg.spec.vocabulary import Vocabulary
from opreg.testing.bodies import is_smooth
from opreg.testing.call import array_source
from opreg.testing.compare import Failure
from opreg.testing.floats import FEW, USUAL, coarsest, limits, peak, ulp, underflow
from opreg.testing.formula import most_precise
from opreg.testing.gradient_calls import GradientCall
from opreg.testing.kernel_checks import plan_of
from opreg.testing.reference import is_called
from opreg.testing.slopes import Slope, Surface, flat

# The share of its terms by which a gradient may always miss.
_RELATIVE = 1e-4
# How many elements of an input are tried, of those whose gradient is 0, not finite, or either.
_ELEMENTS = 6
_ROUNDS = 16


def check_gradient(call: GradientCall, registry: Registry | None, full_range: bool) -> set[str]:
    """Raise a Failure if a gradient is wrong, and return the inputs whose gradient was tested."""
    if not is_called(call._resolved):
        return set()
    with np.errstate(all="ignore"):
        try:
            check = _Check(call, registry, full_range)
        except DataError:
            return set()
        return check.run()


class _Shaken(OnArrays):
    """Moves what each op gives by a few last places, to show how far rounding can move a rule."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self._rng = np.random.default_rng(0)

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        return self.shake(super().outputs_of(spec, *values, **named))

    def shake(self, y: Any, more: Any = 0) -> Any:
        if isinstance(y, tuple):
            return tuple(map(self.shake, y))
        if y is None or not is_float(y.dtype):
            return y
        values = y.astype(float)
        reach = (FEW * ulp(values, y.dtype) + more) * self._rng.uniform(-1, 1, y.shape)
        return np.asarray(values + reach).astype(y.dtype)


class _Check:
    def __init__(self, call: GradientCall, registry: Registry | None, full_range: bool) -> None:
        self._call, self._plan = call, plan_of(call)
        made = self._plan.run(with_absent(call.inputs))
        self._outputs = made[call.spec.shown]
        self._saved, self._seeds = made[len(self._outputs) :], call.seeds(self._outputs)
        self._all_seeds = [*self._seeds, *[None] * len(self._saved)]
        vocabulary = Vocabulary.of(registry)
        self._eager, self._shaken = OnArrays(vocabulary), _Shaken(vocabulary)
        self._surface = Surface(most_precise(call), self._seeds)
        self._dtype = arithmetic(coarsest(y.dtype for y in self._outputs))
        self._underflow = underflow(call.inputs, self._dtype, full_range) * peak(flat(self._seeds))
        stated = call.spec.tolerance
        self._relative = _RELATIVE + FEW * stated.relative
        self._stated = [
            stated.relative * abs(y.astype(float)) + stated.absolute for y in self._outputs
        ]
        self._ulps = flat(self._stated) + FEW * flat(
            [ulp(y.astype(float), coarsest([y.dtype])) for y in self._outputs]
        )

    def run(self) -> set[str]:
        spec, tested = self._call.spec, set()
        if not any(is_float(y.dtype) for y in self._outputs):
            return set()
        for index, x in enumerate(self._call.inputs):
            name = input_at(spec, index).name
            is_differentiable = (
                x is not None and is_float(x.dtype) and (name in spec.gradient_keys or spec.body)
            )
            if is_differentiable and self._check_input(index):
                tested.add(name)
        return tested

    def _gradient(self, index: int, tracer: OnArrays, outputs: Sequence[Array]) -> Any:
        call, resolved = self._call, self._plan.resolved
        wanted = [at == index for at in range(len(call.inputs))]
        found = input_gradients(tracer, resolved, call.inputs, outputs, self._all_seeds, wanted)
        return np.zeros(call.inputs[index].size) if found[index] is None else flat([found[index]])

    def _fused(self, index: int) -> Any:
        call = self._call
        wanted = tuple(x.dtype if at == index else None for at, x in enumerate(call.inputs))
        backward = backward_of(self._plan.resolved, self._eager.vocabulary, wanted, self._all_seeds)
        assert backward
        outputs = self._outputs + self._saved
        operands = backward.inputs(with_absent(call.inputs), outputs, self._seeds)
        return flat(make_plan(backward.spec, operands, call.arguments).run(operands))

    def _check_input(self, index: int) -> bool:
        """Return whether any element had a gradient to agree with."""
        spec = self._call.spec
        is_derived = input_at(spec, index).name not in spec.gradient_keys
        try:
            gradient = (
                self._fused(index)
                if is_derived
                else self._gradient(index, self._eager, self._outputs + self._saved)
            )
        except OpError as error:
            if is_derived and ("has no gradient" in str(error) or not self._plan.resolved.is_pure):
                return False
            raise Failure("gradient", str(error)) from error
        if spec.tolerance.surrogate_gradient or not self._plan.resolved.is_pure:
            return True
        if spec.body and not is_smooth(self._plan.resolved):
            return True
        dtype, tested = self._call.inputs[index].dtype, False
        shakes: list[Array] = []
        for place in _suspects(gradient):
            slope = Slope(self._surface, index, place)
            miss = abs(gradient[place] - slope.value)
            slack = self._relative * slope.terms + ulp(slope.value, dtype) + self._underflow
            if not miss <= slack:
                if not self._fits(slope, index) or slope.could_hide(gradient[place]):
                    continue
                if not slope.is_smooth(slack):
                    # At a kink there is no one value to agree with, but any must be finite.
                    if not np.isfinite(gradient[place]) and slope.is_bounded():
                        raise self._failure(index, place, gradient[place], slope.value)
                    continue
                shakes = shakes or self._shakes(index, gradient)
                # Rounding in the rule excuses only what is too slight to show in the outputs.
                weight = abs(self._surface.weights[slope.reached]).max(initial=0)
                unseen = weight * self._ulps[slope.reached].sum() * USUAL / slope.size
                slack += min(max(shake[place] for shake in shakes), unseen)
                while not miss <= slack + slope.error():
                    if not self._surface.conditioning.refine():
                        raise self._failure(index, place, gradient[place], slope.value)
            tested = True
        return tested

    def _fits(self, slope: Slope, index: int) -> bool:
        """Return whether it is in range, as are the outputs and derivatives that it is from."""
        most = limits(self._dtype).greatest
        return bool(
            abs(slope.value) + slope.error() < limits(self._call.inputs[index].dtype).greatest
            and slope.terms < most
            and np.all(abs(slope.derivatives) < most)
            and np.isfinite(flat(self._outputs)[slope.reached]).all()
        )

    def _shakes(self, index: int, gradient: Array) -> list[Array]:
        """Return how far the gradient moves when each step of its rule is a few places off."""
        shakes = [np.zeros(gradient.shape)]
        for _ in range(_ROUNDS):
            outputs = [*map(self._shaken.shake, self._outputs, self._stated)]
            outputs += self._shaken.shake(self._saved)
            try:
                shakes.append(
                    np.nan_to_num(abs(self._gradient(index, self._shaken, outputs) - gradient))
                )
            except DataError:
                continue
        return shakes

    def _failure(self, index: int, place: int, found: float, expected: float) -> Failure:
        spec, shape = self._call.spec, self._call.inputs[index].shape
        element = f"{input_name(spec, index)}{list(map(int, np.unravel_index(place, shape)))}"
        seeds = zip(self._plan.output_types(), map(array_source, self._seeds), strict=False)
        key = spec.gradient_keys.get(name := input_at(spec, index).name, name)
        return Failure(
            "gradient",
            f"gradient.{key} gives {found:.6g} for {element}, but finite"
            f" differences give {expected:.6g}, with "
            + " and ".join(f"grad.{name} = {source}" for name, source in seeds),
        )


def _suspects(gradient: Array) -> list[int]:
    """Return the places to try. Overflow and underflow are sought out, however rare they are."""
    places = np.random.default_rng(2).permutation(gradient.size)
    zero, lost = gradient[places] == 0, ~np.isfinite(gradient[places])
    groups = (places[zero], places[lost], places[~zero & ~lost], places)
    return sorted({int(place) for group in groups for place in group[:_ELEMENTS]})


def check_named_ops(spec: OpSpec, registry: Registry | None) -> None:
    """Raise a Failure if an expression for a gradient calls an op that there is not."""
    helpers = spec.rules.functions if spec.rules else {}
    for key, rule in spec.gradient.items():
        for name in (name for name in rule.functions if name not in helpers):
            try:
                Vocabulary.of(registry).in_rule(spec, name)
            except UnknownOpError as error:
                raise Failure("gradient", f"gradient.{key}: {error}") from None
