"""Hypothesis strategies for calls whose gradient is to be checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from opreg.dtypes import Array, DType, is_float
from opreg.spec.model import OpSpec
from opreg.testing.call import Call
from opreg.testing.floats import USUAL, limits
from opreg.testing.strategies import Wanted, calls_of


@dataclass(frozen=True, eq=False, repr=False)
class GradientCall(Call):
    """A call, and the size of the gradients at its outputs."""

    upstream: float

    def seeds(self, outputs: Sequence[Array]) -> list[Array]:
        """Return a gradient for each output."""
        rng = np.random.default_rng(1)
        sizes = [rng.uniform(0.3, 1, y.shape) * is_float(y.dtype) * self.upstream for y in outputs]
        return [np.asarray(size).astype(y.dtype) for size, y in zip(sizes, outputs, strict=True)]


@st.composite
def mild_calls(draw: st.DrawFn, spec: OpSpec, dtype: DType) -> GradientCall:
    """Draw floats that keep clear of 0 and of each other, where most ops are differentiable.

    Without signs they are also in the domain of log and sqrt.
    """
    call, rng = draw(calls_of(spec, Wanted(dtype))), np.random.default_rng(0)
    floats = {at: x for at, x in enumerate(call.inputs) if x is not None and is_float(x.dtype)}
    sizes = [x.size for x in floats.values()]
    values = rng.permutation(np.linspace(0.35, 2.05, sum(sizes)).round(3))
    values *= rng.choice([-1, 1] if draw(st.booleans()) else [1], sum(sizes))
    values *= draw(st.sampled_from([1, 6, 0.4]))
    parts = dict(zip(floats, np.split(values, np.cumsum(sizes)), strict=False))
    inputs = (
        parts[at].reshape(x.shape).astype(x.dtype) if at in floats else x
        for at, x in enumerate(call.inputs)
    )
    return GradientCall(spec, tuple(inputs), call.arguments, 1)


def hard_calls(
    spec: OpSpec, wanted: Wanted, full_range: bool
) -> Iterator[st.SearchStrategy[GradientCall]]:
    """Yield strategies for large and tiny values. Inputs and upstreams are extreme in turn."""
    yield _hard_call(spec, wanted, [1, USUAL, 1 / USUAL, -100, -0.01])
    if full_range and wanted.dtype is not None and is_float(wanted.dtype):
        yield _hard_call(spec, wanted._replace(extreme=True), [1, -1])
        info = limits(wanted.dtype)
        yield _hard_call(spec, wanted, [info.greatest**0.75, -(info.normal**0.75)])


@st.composite
def _hard_call(
    draw: st.DrawFn, spec: OpSpec, wanted: Wanted, upstreams: list[float]
) -> GradientCall:
    call = draw(calls_of(spec, wanted))
    floats = [x for x in call.inputs if x is not None and is_float(x.dtype)]
    # One zero at most: where three tie, even one-sided differences cannot see the kink.
    if floats and draw(st.integers(0, 3)) == 3:
        draw(st.sampled_from(floats)).flat[0] = 0
    return GradientCall(spec, call.inputs, call.arguments, draw(st.sampled_from(upstreams)))
