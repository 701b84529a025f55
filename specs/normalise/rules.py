"""Rules of the normalising ops."""

import math
from typing import Any

from opreg.errors import ArgumentTypeError
from opreg.shapes import Shape
from opreg.spec import RawCall


def beta_in_its_place(call: RawCall) -> RawCall:
    """Return batchnorm's call with a gap where ND4J has a beta but no gamma."""
    use_gamma = call.iargs[0] if call.iargs else call.named.get("use_gamma")
    if len(call.inputs) != 4 or use_gamma not in (0, False):
        return call
    return call._replace(inputs=(*call.inputs[:3], None, call.inputs[3]))


def needs_axes() -> Shape:
    """Refuse a call that gives none, where other ops would take that for all."""
    raise ArgumentTypeError("axes must name at least one axis")


def _others(x: Any, axes: Shape) -> list[int]:
    return [axis for axis in range(x.rank) if axis not in axes]


def along(ops: Any, parameter: Any, x: Any, axes: Shape) -> Any:
    """Return a parameter as it broadcasts against x."""
    return ops.unsqueeze(parameter, _others(x, axes)) if len(axes) == 1 else parameter


def total(ops: Any, x: Any, axes: Shape) -> Any:
    """Return the sum of all that each value of a parameter meets: the adjoint of `along`."""
    return ops.reduce_sum(x, _others(x, axes) or "none", len(axes) != 1)


def scale_of(variance: Any, gamma: Any, epsilon: float) -> Any:
    """Return what batchnorm multiplies by, given arrays."""
    return (1 if gamma is None else gamma) / (variance + epsilon) ** 0.5


def deviations(ops: Any, x: Any, mean: Any, variance: Any, axes: Shape) -> Any:
    """Return how many standard deviations x is from the mean."""
    return (x - along(ops, mean, x, axes)) / along(ops, ops.sqrt(variance), x, axes)


def _unit(ops: Any, x: Any, axes: Any, least: float) -> Any:
    """Return what to divide each slice by, so that its sums and squares stay in range."""
    peak = ops.maximum(ops.reduce_max(abs(x), axes, True), least)
    return ops.where(peak, peak, 1)


def through_log_softmax(ops: Any, g: Any, x: Any, axis: int) -> Any:
    """Return the gradient for x. In 16 bits, exp(y) would be a poor softmax."""
    unit = _unit(ops, g, axis, 1)
    g, s = g / unit, ops.softmax(x, axis)
    dx = g - s * ops.reduce_sum(g, axis, True)
    # These should add up to 0. What is left over was lost by a probability that is nearly 1.
    return (dx - s * ops.reduce_sum(dx, axis, True)) * unit


def standardised(ops: Any, x: Any, axes: Shape, epsilon: float) -> tuple[Any, Any]:
    """Return x with each slice's mean 0 and variance 1, and what each was scaled by."""
    # Less its maximum, a constant slice is exactly 0, however its mean would round.
    shifted, floor = x - ops.reduce_max(x, axes, True), math.sqrt(epsilon)
    unit = _unit(ops, shifted, axes, floor)
    shifted = shifted / unit
    centred = shifted - ops.reduce_mean(shifted, axes, True)
    spread = ops.sqrt(ops.reduce_mean(centred * centred, axes, True) + (floor / unit) ** 2)
    scale = ops.where(spread, 1 / spread, 0)
    return centred * scale, scale / unit


def through_statistics(ops: Any, g: Any, x: Any, axes: Shape, epsilon: float) -> Any:
    """Return the gradient for x, from that for its standardised form."""
    z, scale = standardised(ops, x, axes, epsilon)
    return scale * (g - ops.reduce_mean(g, axes, True) - z * ops.reduce_mean(g * z, axes, True))


def shares(weights: Any, axis: int) -> Any:
    """Return each weight over their sum along an axis."""
    return weights * (1 / weights.sum(axis, True))


def log_shares(ops: Any, shifted: Any, axis: int) -> Any:
    """Return log_softmax of x less its maximum. That term's 1 is kept from swamping the others."""
    rest = ops.where(shifted == 0, 0, ops.exp(shifted)).sum(axis, True)
    peaks = (shifted == 0).astype(shifted.dtype).sum(axis, True)
    return shifted - ops.Log1p(rest + (peaks - 1))


def sums_nearby(ops: Any, x: Any, radius: int) -> Any:
    """Return for each element the sum of those within so many places along the last axis."""
    length = x.shape[-1]
    if (length <= 1) is True:
        return x
    reach = length - 1 if (length <= radius) is True else radius
    lines = x.reshape(1, math.prod(x.shape[:-1]), length)
    return ops.pool(lines, "sum", 2 * reach + 1, padding=reach).reshape(x.shape)
