"""Finds how much error an op's own sensitivity explains, by moving its inputs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType, arithmetic
from opreg.testing.compare import differs
from opreg.testing.floats import FEW, limits
from opreg.testing.formula import Formula

# Two terms that cancel are moved apart in every other round.
_ROUNDS = 32
_NUDGE = float(np.finfo(float).eps)


class Conditioning:
    """A bound on each result's rounding error, which `refine` raises toward its limit.

    Most results need no allowance but their own last places, so inputs are moved only on demand.
    """

    def __init__(self, formula: Formula, results: Sequence[Array], dtype: DType) -> None:
        self._formula, self._results = formula, [result.astype(float) for result in results]
        self._few, self._per_term = FEW * limits(dtype).eps, limits(arithmetic(dtype)).eps / 4
        self._rng, self._rounds = np.random.default_rng(0), 0
        # About how many elements of an input go into each result.
        self.terms = 0.0
        self._moves = {at: [np.zeros(y.shape) for y in results] for at in formula.movable}
        self._dtype, self._own = dtype, [np.zeros(y.shape) for y in results]
        self._reached: dict[int, int] = {}
        # How far each result leaps at the slightest change, as a maximum's place does at a tie.
        self.leaps = [np.zeros(y.shape) for y in results]

    @property
    def _relative(self) -> float:
        return self._few + self._per_term * self.terms

    def error(self, output: int) -> Any:
        """Return the bound for an output's elements, as it stands."""
        own = self._relative * _finite(self._results[output])
        own = own + (2 + self.terms / 8) * self._own[output]
        return sum((moves[output] for moves in self._moves.values()), own)

    def refine(self) -> bool:
        """Move each input once more, and return whether it did."""
        if self._rounds == _ROUNDS:
            return False
        self._rounds += 1
        for at in self._moves:
            self.terms = max(self.terms, self._count_terms(at))
            self._move(at)
        if self.terms > 1:
            self._round()
        return True

    def _round(self) -> None:
        """Measure what the formula loses at the kernel's precision, as by rounding a mean."""
        narrow, wide = list(self._formula.inputs), list(self._formula.inputs)
        # Small nudges keep a cluster close, and larger ones change how a small term is rounded.
        reach = max(self._few, 10 ** self._rng.uniform(-7, -2))
        for at in self._formula.floats:
            nudges = reach * self._rng.uniform(-0.5, 0.5, narrow[at].shape)
            narrow[at] = np.asarray(narrow[at] * (1 + nudges)).astype(self._dtype)
            wide[at] = narrow[at].astype(np.longdouble if self._dtype == "float64" else float)
        with suppress(Exception):
            pairs = zip(self._formula(narrow), self._formula(wide), strict=True)
            for own, (rough, fine) in zip(self._own, pairs, strict=True):
                np.maximum(own, _finite(rough - fine), out=own)

    def _move(self, at: int) -> None:
        x = self._formula.inputs[at]
        signs = self._rng.choice([-1, 1], x.shape)
        # Measuring from a hair's breadth away leaves out a leap at a tie, which excuses nothing.
        near = self._formula.changed(at, x * (1 + _NUDGE * signs))
        far = near and self._formula.changed(at, x * (1 + (_NUDGE + self._relative) * signs))
        if near and far:
            for index, moves in enumerate(self._moves[at]):
                np.maximum(moves, _finite(far[index] - near[index]), out=moves)
                leap = _finite(near[index] - self._results[index])
                self.leaps[index] = np.maximum(self.leaps[index], leap)

    def _count_terms(self, at: int) -> float:
        """Estimate how many of an input's elements go into a result, from how far a NaN spreads."""
        x = self._formula.inputs[at].astype(float)
        if at not in self._reached:
            self._reached[at] = self._count_changes(at, np.full(x.shape, np.nan))
        x.flat[self._rng.integers(x.size)] = np.nan
        reached = self._reached[at]
        return x.size * min(self._count_changes(at, x) / reached, 1) if reached else 0

    def _count_changes(self, at: int, values: Array) -> int:
        results = self._formula.changed(at, values) or self._results
        return sum(int(differs(*pair).sum()) for pair in zip(results, self._results, strict=True))


def _finite(values: Any) -> Any:
    return np.where(np.isfinite(values), abs(values), 0)
