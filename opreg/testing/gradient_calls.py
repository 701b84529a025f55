"""Hypothesis strategies for calls whose gradient is to be checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from opreg.dtypes import Array, DType, is_float
from opreg.spec.model import OpSpec
from opreg.testing.call import Call
from opreg.testing.data import ZONES, within
from opreg.testing.domains import as_meant
from opreg.testing.floats import USUAL, limits
from opreg.testing.strategies import Wanted, calls_of, span_of


@dataclass(frozen=True, eq=False, repr=False)
class GradientCall(Call):
    """A call, and the size of the gradients at its outputs. If `mixed`, some are negative or 0."""

    upstream: float
    mixed: bool

    def seeds(self, outputs: Sequence[Array]) -> list[Array]:
        """Return a gradient for each output."""
        rng, seeds = np.random.default_rng(1), []
        for y in outputs:
            signs = np.resize([1, -1, 1, 0, -1], y.shape) if self.mixed else 1
            sizes = rng.uniform(0.3, 1, y.shape) * is_float(y.dtype) * self.upstream
            seeds.append(np.asarray(sizes * signs).astype(y.dtype))
        return seeds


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
    inputs, resolved = list(call.inputs), call._resolved
    for at, x in floats.items():
        span = span_of(resolved, at, for_gradient=True)
        shrunk = parts[at] / max(1, abs(parts[at]).max() / span[1])
        meant = as_meant(resolved, at, rng)
        inputs[at] = within(
            shrunk.reshape(x.shape).astype(x.dtype) if meant is None else meant, span
        )
    return GradientCall(spec, tuple(inputs), call.arguments, 1, not draw(st.booleans()))


def hard_calls(
    spec: OpSpec, wanted: Wanted, full_range: bool
) -> Iterator[st.SearchStrategy[GradientCall]]:
    """Yield strategies for large and tiny values. Inputs and upstreams are extreme in turn."""
    yield _hard_call(spec, wanted, [1, USUAL, 1 / USUAL, -100, -0.01])
    if full_range and wanted.dtype is not None and is_float(wanted.dtype):
        yield st.one_of([_hard_call(spec, wanted._replace(extreme=z), [1, -1]) for z in ZONES])
        info = limits(wanted.dtype)
        yield _hard_call(spec, wanted, [info.greatest**0.75, -(info.normal**0.75)])


@st.composite
def _hard_call(
    draw: st.DrawFn, spec: OpSpec, wanted: Wanted, upstreams: list[float]
) -> GradientCall:
    call = draw(calls_of(spec, wanted))
    floats = [x for x in call.inputs if x is not None and is_float(x.dtype)]
    # One zero at most: where three tie, even one-sided differences cannot see the kink.
    if floats and not draw(st.integers(0, 3)):
        draw(st.sampled_from(floats)).flat[0] = 0
    upstream = draw(st.sampled_from(upstreams))
    return GradientCall(spec, call.inputs, call.arguments, upstream, draw(st.booleans()))
