"""Finite differences of a call's weighted outputs, and how far to trust them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from opreg.dtypes import Array, is_float
from opreg.testing.compare import differs
from opreg.testing.conditioning import Conditioning
from opreg.testing.floats import FEW, USUAL, coarsest, limits, ulp
from opreg.testing.formula import Formula

# How much longer the second step is, which tells a curve from a kink.
_STRIDE = 32


def flat(arrays: Sequence[Any]) -> Any:
    """Return all of their elements in one float64 vector."""
    return np.concatenate([np.ravel(array).astype(float) for array in arrays])


class Surface:
    """A formula around one point. Its outputs are joined in one vector, as `weights` are."""

    def __init__(self, formula: Formula, seeds: Sequence[Array]) -> None:
        results = formula(formula.inputs)
        self.formula, self.centre, self.weights = formula, flat(results), flat(seeds)
        self._dtype = coarsest([np.dtype(float), *(y.dtype for y in results)])
        self._count = len(results)
        self.eps = limits(self._dtype).eps
        self.step = self.eps**0.4
        self.conditioning = Conditioning(formula, results, self._dtype)

    def noise(self) -> Any:
        """Return a bound on each output's rounding error."""
        errors = flat([self.conditioning.error(index) for index in range(self._count)])
        return errors + FEW * ulp(0, self._dtype)

    def at(self, index: int, place: int, value: float, inputs: Sequence[Any] | None = None) -> Any:
        """Return the outputs with one element of one input changed; NaN if that is refused."""
        x = (inputs or self.formula.inputs)[index].copy()
        x.flat[place] = value
        results = self.formula.changed(index, x, inputs)
        return flat(results) if results else np.full(self.centre.shape, np.nan)

    def reached(self, index: int, place: int) -> Any:
        """Return which outputs one element goes into, from how far a NaN spreads."""
        reached = differs(self.at(index, place, np.nan), self.centre)
        if (lost := np.isnan(self.centre)).any():  # those must be told at a point that has none
            rng = np.random.default_rng(0)
            tame = [
                np.asarray(rng.uniform(0.4, 0.9, x.shape))
                if x is not None and is_float(x.dtype)
                else x
                for x in self.formula.inputs
            ]
            spread = self.at(index, place, np.nan, tame)
            reached |= lost & (spread != self.at(index, place, 0.5, tame))
        return reached


class Slope:
    """The gradient for one element. `terms` is what it would be if nothing cancelled."""

    def __init__(self, surface: Surface, index: int, place: int) -> None:
        self._surface, self._element = surface, (index, place)
        sizes = abs(surface.formula.inputs[index])
        self.size = sizes.flat[place] or np.min(sizes, where=sizes > 0, initial=1)
        self._step = surface.step * self.size
        self._sides = self._one_sided(self._step)
        self.derivatives = sum(self._sides) / 2
        self.value = float(surface.weights @ self.derivatives)
        self.terms = self.weigh(self.derivatives)

    def weigh(self, values: Any) -> float:
        """Return the sum of the magnitudes of one value for each output, times its gradient."""
        return float(abs(self._surface.weights * values).sum())

    @cached_property
    def reached(self) -> Any:
        """Which outputs the element goes into."""
        return self._surface.reached(*self._element) | (self.derivatives != 0)

    def is_smooth(self, slack: float) -> bool:
        """Return whether there is a gradient to agree with: no kink, leap or pole is here."""
        bend, far_bend, drift = self._bends
        slack += 2 * self._noise()
        return bend <= far_bend / 4 + slack and drift <= far_bend + slack

    def is_bounded(self) -> bool:
        """Return whether the slope on each side is finite, and does not grow on the way here."""
        sides = zip(self._sides, self._far_sides, strict=True)
        return all(np.all(abs(near) <= 1.01 * abs(far)) for near, far in sides)

    def could_hide(self, gradient: float) -> bool:
        """Return whether both gradients are too slight to show in a formula that cancels."""
        change = max(abs(gradient), self.terms) * _STRIDE * self._step
        lost = FEW * self._surface.eps * max(self.size, 1) * self.weigh(self.reached)
        return bool(abs(gradient) > 0 and self.size >= 1 / USUAL and change <= lost)

    def error(self) -> float:
        """Return how far the value may be from the true gradient."""
        bend, _, drift = self._bends
        return bend + drift + self._noise()

    def _noise(self) -> float:
        return self.weigh(np.where(self.reached, self._surface.noise(), 0) / self._step)

    @cached_property
    def _far_sides(self) -> list[Any]:
        return self._one_sided(_STRIDE * self._step)

    @cached_property
    def _bends(self) -> tuple[float, float, float]:
        near, far = self._sides, self._far_sides
        drift = sum(far) / 2 - self.derivatives
        return self.weigh(near[0] - near[1]), self.weigh(far[0] - far[1]), self.weigh(drift)

    def _one_sided(self, step: float) -> list[Any]:
        surface, (index, place) = self._surface, self._element
        here, sides = surface.formula.inputs[index].flat[place], []
        for there in surface.formula.held(index, here + np.array([step, -step])):
            moved = surface.at(index, place, there)
            change = np.where(differs(moved, surface.centre), moved - surface.centre, 0)
            sides.append(change / (there - here))
        return sides
