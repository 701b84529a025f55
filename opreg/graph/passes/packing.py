"""Turns each convolution or product with fixed weights into `packed_conv`, channels last."""

import math
from typing import Any

from opreg.dtypes import Array
from opreg.gradient import Ops
from opreg.graph.passes.channels_last import Permutes, to_first, to_last
from opreg.graph.trace import Call, Trace, Value
from opreg.runtime.native import get_isa

_GEOMETRY = ("stride", "dilation", "padding_mode", "weights_format")

_PANEL_BYTES = {"baseline": 32, "avx2": 64, "avx512": 128}

# Winograd's transforms must be shared among this many channels to pay. And its weights, which are
# larger, must be shared among this many tiles of one image.
_LEAST_CHANNELS, _LEAST_TILES = 16, 32


def pack_weights(trace: Trace) -> bool:
    """Return whether there was any."""
    permutes = Permutes(trace)

    def pack(call: Call) -> Value | None:
        if call.op not in ("conv", "conv2d", "depthwise_conv2d", "matmul"):
            return None
        _, w, *_ = call.reads()
        plain = all(x.dtype == w.dtype and 0 not in x.shape for x in call.reads())
        if not (w.key and plain and w.dtype in ("float32", "float64")):
            return None
        return _product(trace, call) if call.op == "matmul" else _convolution(trace, permutes, call)

    trace.rewrite(pack)
    return any(call.op == "packed_conv" for call in trace.calls)


def _packed(trace: Trace, x: Value, w: Value, **given: Any) -> Value:
    panel = _PANEL_BYTES[get_isa()] // w.dtype.itemsize
    packed = trace.apply(
        "pack_weights", w, given["groups"], given["weights_format"], given["tile"], panel
    )
    assert packed.call is not None
    sizes = {name: packed.call.derived(name) for name in ("taps", "O")}
    return trace.apply("packed_conv", x, packed, w=w if given["tile"] else None, **sizes, **given)


def hand_over(call: Call, packed: Array) -> None:
    """If packing only reordered a constant, have the graph keep it as a view of the result."""
    given, (w,) = call.arguments, call.reads()
    if w.constant and not given["tile"] and packed.size == math.prod(w.shape):
        *taps, inputs = range(1, packed.ndim - 1)
        outputs = (0, packed.ndim - 1)
        orders = {
            "YXIO": (*taps, inputs, *outputs),
            "OIYX": (*outputs, inputs, *taps),
            "OYXI": (*outputs, *taps, inputs),
        }
        w.constant.stored = packed.transpose(orders[given["weights_format"]])


def _product(trace: Trace, call: Call) -> Value | None:
    """A product by one matrix is a convolution with one tap."""
    x, y = call.reads()
    given = call.arguments
    if len(y.shape) != 2 or not 2 <= len(x.shape) <= 5:
        return None
    if given["transpose_x"] or given["transpose_z"] or given["alpha"] != 1:
        return None
    taps = [1] * (len(x.shape) - 2)
    by_rows = given["transpose_y"]
    w = trace.apply("reshape", y, [*y.shape, *taps] if by_rows else [*taps, *y.shape])
    return _packed(trace, x, w, groups=1, weights_format="OIYX" if by_rows else "YXIO", tile=0)


def _convolution(trace: Trace, permutes: Permutes, call: Call) -> Value:
    given = call.given
    x, w, bias = given["x"], given["w"], given["bias"]
    layer = {name: given[name] for name in _GEOMETRY} | {"groups": given.get("groups", 1)}
    layer["padding"] = given["padding"] if given["padding_mode"] == "VALID" else 0
    if call.op == "depthwise_conv2d":
        w = call.spec.names.functions["grouped"](Ops(trace), w, layer["weights_format"]).tensor
        layer |= {"groups": call.derived("C"), "weights_format": "YXIO"}
    first, rank = given["data_format"] == "NCHW", len(x.shape)
    y = _packed(
        trace,
        permutes.of(x, to_last(rank)) if first else x,
        w,
        bias=bias and trace.apply("reshape", bias, [-1]),
        tile=_winograd_tile(call) if layer["groups"] == 1 else 0,
        **layer,
    )
    return permutes.of(y, to_first(rank)) if first else y


def _winograd_tile(call: Call) -> int:
    """Return the larger tile that pays, or 0. The batch has no say, so it changes no result."""
    geometry = [call.derived(name) for name in ("taps", "stride", "dilation")]
    channels = min(call.derived("C"), call.derived("O"))
    if geometry != [(3, 3), (1, 1), (1, 1)] or channels < _LEAST_CHANNELS:
        return 0
    tiles = {t: math.prod(-(-n // t) for n in call.derived("counts")) for t in (4, 2)}
    return next((tile for tile, count in tiles.items() if count >= _LEAST_TILES), 0)
