"""Rules of the convolutions."""

from typing import Any

from opreg.shapes import Pairs, Shape, all_of, maximum
from opreg.spec import RawCall

# The order of axes that takes ND4J's weights to YXIO, and the order that takes them back.
_TO_YXIO = {"YXIO": (0, 1, 2, 3), "OIYX": (2, 3, 1, 0), "OYXI": (1, 2, 3, 0)}
_FROM_YXIO = {"YXIO": (0, 1, 2, 3), "OIYX": (3, 2, 0, 1), "OYXI": (3, 0, 1, 2)}


def g_last(call: RawCall) -> RawCall:
    """Return a _bp op's call with a gap where ND4J leaves the bias out."""
    if len(call.inputs) != 3:
        return call
    x, w, g = call.inputs
    return call._replace(inputs=(x, w, None, g))


def has_taps(taps: Shape, kernel_size: Shape) -> Any:
    """Return whether there are taps along each axis, and as many as any size that is given."""
    return all_of(n == k if k > 0 else n > 0 for n, k in zip(taps, kernel_size, strict=True))


def reach_of(counts: Shape, taps: Shape, stride: Shape, dilation: Shape) -> Shape:
    """Return how many cells these windows cover along each axis."""
    axes = zip(counts, taps, stride, dilation, strict=True)
    return tuple(s * (n - 1) + (k - 1) * d + 1 for n, k, s, d in axes)


def spread_size(
    reach: Shape, counts: Shape, stride: Shape, padding: Pairs, extra: Shape, mode: str
) -> Shape:
    """Return the size that a transposed convolution has unless it is given one."""
    if mode != "VALID":
        return tuple(n * s for n, s in zip(counts, stride, strict=True))
    return tuple(n - sum(ends) + more for n, ends, more in zip(reach, padding, extra, strict=True))


def spread_margins(
    reach: Shape, size: Shape, taps: Shape, padding: Pairs, dilation: Shape, extra: Shape, mode: str
) -> Pairs:
    """Return the padding with which a convolution of this size has just these windows."""
    pads = []
    for covered, n, k, ends, d, more in zip(
        reach, size, taps, padding, dilation, extra, strict=True
    ):
        before = (k - 1) * d if mode == "CAUSAL" else ends[0]
        if mode.startswith("SAME"):
            before = (maximum(covered + more - n, 0) + int(mode == "SAME_LOWER")) // 2
        pads.append((before, covered - n - before))
    return tuple(pads)


def is_empty(counts: Shape) -> bool:
    """Return whether there are known to be no windows, which no padding makes `conv` give."""
    return any((count == 0) is True for count in counts)


def per_channel(ops: Any, g: Any, bias: Any, data_format: str) -> Any:
    """Return the sum of each of g's channels, in the shape of the bias."""
    channels = 1 if data_format == "NCHW" else g.rank - 1
    sums = ops.reduce_sum(g, [axis for axis in range(g.rank) if axis != channels])
    return sums if bias.rank == 1 else ops.reshape(sums, bias.shape)


def grouped(ops: Any, w: Any, weights_format: str) -> Any:
    """Return depthwise weights as those of `conv` in YXIO, with a group for each channel."""
    return ops.reshape(ops.permute(w, _TO_YXIO[weights_format]), [0, 0, 1, -1], True)


def ungrouped(ops: Any, w: Any, multiplier: int, weights_format: str) -> Any:
    """Undo `grouped`."""
    return ops.permute(ops.reshape(w, [0, 0, -1, multiplier], True), _FROM_YXIO[weights_format])


def bias_in_its_place(call: RawCall) -> RawCall:
    """Return sconv2d's call with a gap where ND4J has a bias but no pointwise weights."""
    if len(call.inputs) != 3 or call.inputs[2] is None or len(call.inputs[2].shape) == 4:
        return call
    return call._replace(inputs=(*call.inputs[:2], None, call.inputs[2]))


def at_any_rank(ops: Any, x: Any, w: Any, bias: Any, *settings: Any) -> Any:
    """Return `conv` for a stride, a padding, a dilation, a mode, and formats of another rank."""
    *geometry, data_format, weights_format = settings
    images = "NCHW" if data_format[1] == "C" else "NHWC"
    weights = {"O": "YXIO", "X": "OIYX", "I": "OYXI"}[weights_format[-1]]
    vector = bias if bias is None or bias.rank == 1 else bias.reshape(bias.size)
    return ops.conv(x, w, vector, *geometry, 1, images, weights)
