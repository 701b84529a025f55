"""Rules of `resize`. Positions are exact fractions, so no rounding picks a wrong cell."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from opreg.errors import ArgumentError
from opreg.shapes import Shape, any_of, known, require

_HALF = Fraction(1, 2)
# Up to this many taps are gathered one by one, which spares a reduction.
_FEW_TAPS = 4


class _Change(NamedTuple):
    """What becomes of one axis. With no scale, it is the ratio of the sizes."""

    axis: int
    size: Any
    scale: Fraction | None
    region: Sequence[float]


def _fraction(real: float) -> Fraction:
    simple = Fraction(real).limit_denominator(4096)
    return simple if np.float32(float(simple)) == np.float32(real) else Fraction(real)


def _changes(
    shape: Shape,
    sizes: Shape,
    scales: Sequence[float],
    axes: Sequence[int],
    fit: str,
    coordinates: str,
    region: Sequence[float],
) -> list[_Change]:
    rank, is_crop = len(shape), coordinates == "tf_crop_and_resize"
    along = [axis % rank for axis in axes if -rank <= axis < rank] if axes else [*range(rank)]
    if len(set(along)) < len(axes):
        raise ArgumentError(f"axes must be different ones of the {rank} that x has")
    if (sizes and scales) or len(sizes or scales) != len(along):
        raise ArgumentError(f"give either sizes or scales, for {len(along)} axes")
    if not all(2**-30 < scale < 2**30 for scale in scales):
        raise ArgumentError("scales must lie between 2**-30 and 2**30")
    if is_crop and (len(region) != 2 * len(along) or not all(abs(x) < 2**30 for x in region)):
        raise ArgumentError("region must have a finite start and end for each axis")
    old = [shape[axis] for axis in along]
    ratios: list[Any] = [*map(_fraction, scales)] or [None] * len(along)
    new = sizes or [n * r.numerator // r.denominator for n, r in zip(old, ratios, strict=True)]
    for n, m in zip(old, new, strict=True):
        require(any_of([n > 0, m == 0]), "an empty axis cannot be given cells")
    if sizes and fit != "stretch":
        each = [Fraction(known(m), known(n) or 1) for n, m in zip(old, new, strict=True)]
        ratios = [min(each) if fit == "not_larger" else max(each)] * len(along)
        new = [math.floor(ratios[0] * known(n) + _HALF) for n in old]
    regions = (region[at :: len(along)] if is_crop else () for at in range(len(along)))
    return [*map(_Change, along, new, ratios, regions)]


def new_shape(shape: Shape, *request: Any) -> Shape:
    """Return the result's shape."""
    sizes = {change.axis: change.size for change in _changes(shape, *request)}
    return tuple(sizes.get(axis, n) for axis, n in enumerate(shape))


def untouched(rank: int, axes: Sequence[int]) -> Shape:
    """Return the axes that are not named."""
    return tuple(at for at in range(rank) if axes and at not in axes and at - rank not in axes)


def _line(n: int, m: int, scale: Fraction, coordinates: str, region: Any) -> tuple[Any, Any]:
    """Return a and b such that new cell j lies at `a * j + b`."""
    if coordinates in ("align_corners", "tf_crop_and_resize"):
        start, end = (_fraction(x) * (n - 1) for x in region or (0, 1))
        if m > 1:
            return (end - start) / (m - 1), start
        return 0, (start + end) / 2 if region else 0
    centred = _HALF / scale - _HALF
    offsets = {
        "asymmetric": 0,
        "half_pixel": centred,
        "half_pixel_symmetric": centred + (n - m / scale) / 2,
        "pytorch_half_pixel": centred if m > 1 else 0,
        "tf_half_pixel_for_nn": centred + _HALF,
    }
    return 1 / scale, offsets[coordinates]


def _taps(at: Any, unit: int, n: int, scale: Fraction, how: Sequence[Any]) -> tuple[Any, Any]:
    """Return the cells that each position `at / unit` reads, and their weights."""
    mode, rounding, antialias, exclude_outside, a = how
    if mode == "nearest":
        at = at + {"round_prefer_floor": -unit / 2, "round_prefer_ceil": unit / 2}.get(rounding, 0)
        cells = (np.ceil if rounding in ("round_prefer_floor", "ceil") else np.floor)(at / unit)
        return cells[:, None], np.ones((len(at), 1))
    narrowing = min(scale, Fraction(1)) if antialias else Fraction(1)
    reach = math.ceil((1 if mode == "linear" else 2) / narrowing)
    cells = np.floor(at / unit)[:, None] + np.arange(1 - reach, 1 + reach)
    t = abs(cells * unit - at[:, None]) * narrowing.numerator / float(unit * narrowing.denominator)
    if mode == "linear":
        weights = np.maximum(1 - t, 0)
    else:
        weights = (t - 1) * np.where(t < 1, (a + 2) * t * t - t - 1, a * np.minimum(t - 2, 0) ** 2)
    weights = weights * ((cells >= 0) & (cells < n)) if exclude_outside else weights
    totals = weights.sum(1, keepdims=True)
    return cells, weights / np.where(totals, totals, 1)


def _mixed(ops: Any, x: Any, axis: int, cells: Any, weights: Any) -> Any:
    """A tap with no weight is left out, as 0 times an infinity would be NaN."""

    def weighed(cells: Any, weights: Any) -> Any:
        spread = weights.reshape(*weights.shape, *[1] * (x.rank - axis - 1))
        terms = ops.gather(x, cells, axis) * spread
        return terms if weights.all() else ops.where(spread != 0, terms, 0)

    if cells.shape[1] > _FEW_TAPS and x.rank < 8:
        return weighed(cells, weights).sum(axis + 1)
    return ops.mergeadd([*map(weighed, cells.T, weights.T)])


def resampled(ops: Any, x: Any, request: Sequence[Any], how: Sequence[Any], fill: float) -> Any:
    """Return x resized. The axes that shrink most go first, which leaves least work."""
    shape, inside = new_shape(x.shape, *request), np.array(True)
    if any((n == 0) is True for n in shape):
        return ops.fill(shape, 0, x.dtype)
    changes = [c._replace(size=known(c.size)) for c in _changes(x.shape, *request)]
    for axis, m, scale, region in sorted(changes, key=lambda c: c.size / known(x.shape[c.axis])):
        n = x.shape[axis]
        step, first = map(Fraction, _line(n, m, scale or Fraction(m, n), request[4], region))
        if m == n and not first and (step == 1 or n == 1):
            continue
        unit = math.lcm(step.denominator, first.denominator)
        unit = unit if unit < 2**30 else 1
        at = np.arange(m) * float(step * unit) + float(first * unit)
        cells, weights = _taps(at, unit, n, scale or Fraction(m, n), how)
        cells = cells.clip(0, n - 1).astype(np.int64)
        if how[0] == "nearest":
            x = ops.gather(x, cells[:, 0], axis)
        else:
            x = _mixed(ops, x, axis, cells, weights)
        if region:
            is_in = (at >= 0) & (at <= (n - 1) * unit)
            inside = inside & is_in.reshape(m, *[1] * (x.rank - axis - 1))
    return x if inside.all() else ops.where(inside, x, ops.cast(fill, x.dtype))
