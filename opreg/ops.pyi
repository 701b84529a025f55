"""One function for each registered op. Generated from the specs by `make generate`."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike, DTypeLike, NDArray

def __getattr__(name: str) -> Callable[..., Any]: ...

def conv(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL', 'SAME_LOWER'] | int = 'VALID',
    groups: int = 1,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'OIYX',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convolve over 1 to 3 spatial axes, in groups, with no kernel flip.

    NCHW means channels first and NHWC channels last, at any rank. The padding modes are those of
    `im2col`, and SAME_LOWER, which puts an odd cell at the near end. Negative padding crops.

    Inputs:
        x: T (floats), [N, C, *size] for NCHW or [N, *size, C] for NHWC.
        w: T (floats), [*taps, C // groups, O] for YXIO or [O, C // groups, *taps] for OIYX or [O, *taps, C // groups] for OYXI.
        bias: T (floats), [O], optional.

    Arguments:
        stride: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding: by name, pairs, x.rank - 2 items, at least -2305843009213693952, at most 2305843009213693952, default 0.
        dilation: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding_mode: by name, VALID (0) or SAME (1) or CAUSAL (2) or SAME_LOWER (3), default VALID.
        groups: by name, int, at least 1, default 1.
        data_format: by name, NCHW (0) or NHWC (1), default NCHW.
        weights_format: by name, YXIO (0) or OIYX (1) or OYXI (2), default OIYX.

    Outputs:
        y: T, [N, O, *counts] for NCHW or [N, *counts, O] for NHWC.

    Where:
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)

    Requires:
        3 <= x.rank == w.rank <= 5: x and w must have one rank, from 3 to 5
        0 not in taps: w must have taps
        C % groups == 0 and O % groups == 0: groups must divide the channels

    Gradients:
        x: conv_transpose(grad.y, w, None, stride, pads, dilation, 'VALID', groups, data_format, weights_format, output_size=size)
        w: conv_weights_bp(x, w, grad.y, stride, padding, dilation, padding_mode, groups, data_format, weights_format)
        bias: per_channel(ops, grad.y, bias, data_format)

    Independent axes:
        x: [0]
        y: [0]

    Traits:
        prepared.w: prepared_conv(x, w, bias, stride, pads, dilation, 'VALID', groups, data_format, weights_format)

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = (-1, -1),
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'YXIO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convolve images, with no kernel flip. The result has the dtype of w.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        w: T (floats), [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I9, NCHW (0) or NHWC (1), default NCHW.
        weights_format: I10, YXIO (0) or OIYX (1) or OYXI (2), default YXIO.

    Outputs:
        y: T, [N, channels, *counts] for NCHW or [N, *counts, channels] for NHWC.

    Where:
        size: [H, W]
        taps: [KH, KW]
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)
        channels: O

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Body:
        vector: bias if bias is None or bias.rank == 1 else bias.reshape(-1)
        y: conv(x, w, vector, stride, padding, dilation, padding_mode, 1, data_format, weights_format)

    Independent axes:
        x: [0]
        y: [0]

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def conv2d_bp(
    x: ArrayLike,
    w: ArrayLike,
    g: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = (-1, -1),
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'YXIO',
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """The gradients of `conv2d`, in the dtype of g. Without a bias, g may be input 2.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        w: floats, [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI, converted to T.
        bias: floats, optional, only its shape is used.
        g: T (floats), [N, channels, *counts] for NCHW or [N, *counts, channels] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I9, NCHW (0) or NHWC (1), default NCHW.
        weights_format: I10, YXIO (0) or OIYX (1) or OYXI (2), default YXIO.

    Outputs:
        dx: T, x.shape.
        dw: T, w.shape.
        dbias: T, bias.shape, only with bias.

    Where:
        size: [H, W]
        taps: [KH, KW]
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)
        channels: O

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def conv_transpose(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL', 'SAME_LOWER'] | int = 'VALID',
    groups: int = 1,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'OIYX',
    output_padding: int | Sequence[int] = 0,
    output_size: int | Sequence[int] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The adjoint of `conv` with the same weights and arguments, and then a bias.

    By default the size is what the windows cover, less the padding and plus `output_padding`; or in the
    other modes, x's size times the stride. Given a size, VALID pads the far end by whatever is left.

    Inputs:
        x: T (floats), [N, O, *counts] for NCHW or [N, *counts, O] for NHWC.
        w: T (floats), [*taps, I, O] for YXIO or [O, I, *taps] for OIYX or [O, *taps, I] for OYXI.
        bias: T (floats), [C], optional.

    Arguments:
        stride: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding: by name, pairs, x.rank - 2 items, at least -2305843009213693952, at most 2305843009213693952, default 0.
        dilation: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding_mode: by name, VALID (0) or SAME (1) or CAUSAL (2) or SAME_LOWER (3), default VALID.
        groups: by name, int, at least 1, default 1.
        data_format: by name, NCHW (0) or NHWC (1), default NCHW.
        weights_format: by name, YXIO (0) or OIYX (1) or OYXI (2), default OIYX.
        output_padding: by name, ints, x.rank - 2 items, at least 0, default 0.
        output_size: by name, ints, x.rank - 2 items, at least 0, default spread_size(reach, counts, stride, padding, output_padding, padding_mode).

    Outputs:
        y: T, [N, C, *size] for NCHW or [N, *size, C] for NHWC.

    Where:
        C: I * groups
        reach: reach_of(counts, taps, stride, dilation)
        size: output_size
        pads: spread_margins(reach, size, taps, padding, dilation, output_padding, padding_mode)

    Requires:
        3 <= x.rank == w.rank <= 5: x and w must have one rank, from 3 to 5
        0 not in taps: w must have taps
        C % groups == 0 and O % groups == 0: groups must divide the channels

    Gradients:
        x: 0 if is_empty(counts) else conv(grad.y, w, None, stride, pads, dilation, 'VALID', groups, data_format, weights_format)
        w: 0 if is_empty(counts) else conv_weights_bp(grad.y, w, x, stride, pads, dilation, 'VALID', groups, data_format, weights_format)
        bias: per_channel(ops, grad.y, bias, data_format)

    Independent axes:
        x: [0]
        y: [0]

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def conv_weights_bp(
    x: ArrayLike,
    w: ArrayLike,
    g: ArrayLike,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL', 'SAME_LOWER'] | int = 'VALID',
    groups: int = 1,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'OIYX',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `conv` for its weights.

    Inputs:
        x: T (floats), [N, C, *size] for NCHW or [N, *size, C] for NHWC.
        w: T (floats), [*taps, C // groups, O] for YXIO or [O, C // groups, *taps] for OIYX or [O, *taps, C // groups] for OYXI, only its shape is used.
        g: T (floats), [N, O, *counts] for NCHW or [N, *counts, O] for NHWC.

    Arguments:
        stride: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding: by name, pairs, x.rank - 2 items, at least -2305843009213693952, at most 2305843009213693952, default 0.
        dilation: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding_mode: by name, VALID (0) or SAME (1) or CAUSAL (2) or SAME_LOWER (3), default VALID.
        groups: by name, int, at least 1, default 1.
        data_format: by name, NCHW (0) or NHWC (1), default NCHW.
        weights_format: by name, YXIO (0) or OIYX (1) or OYXI (2), default OIYX.

    Outputs:
        dw: T, w.shape.

    Where:
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)

    Requires:
        3 <= x.rank == w.rank <= 5: x and w must have one rank, from 3 to 5
        0 not in taps: w must have taps
        C % groups == 0 and O % groups == 0: groups must divide the channels

    Gradients:
        x: conv_transpose(g, grad.dw, None, stride, pads, dilation, 'VALID', groups, data_format, weights_format, output_size=size)
        g: conv(x, grad.dw, None, stride, padding, dilation, padding_mode, groups, data_format, weights_format)

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def deconv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = (-1, -1),
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'YXIO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The adjoint of `conv2d` with the same weights and arguments, and then a bias.

    Its size is what the windows cover less the padding, or in mode SAME, x's size times the stride.

    Inputs:
        x: floats, [N, O, H, W] for NCHW or [N, H, W, O] for NHWC, converted to T.
        w: T (floats), [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I9, NCHW (0) or NHWC (1), default NCHW.
        weights_format: I10, YXIO (0) or OIYX (1) or OYXI (2), default YXIO.

    Outputs:
        y: T, [N, C, *size] for NCHW or [N, *size, C] for NHWC.

    Where:
        counts: [H, W]
        taps: [KH, KW]
        reach: reach_of(counts, taps, stride, dilation)
        ends: margins(counts, taps, stride, padding, dilation, 'VALID')
        size: spread_size(reach, counts, stride, ends, [0, 0], padding_mode)
        pads: spread_margins(reach, size, taps, ends, dilation, [0, 0], padding_mode)
        channels: C

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most
        padding_mode != 'CAUSAL': padding_mode must be VALID or SAME

    Body:
        vector: bias if bias is None or bias.rank == 1 else bias.reshape(-1)
        y: conv_transpose(x, w, vector, stride, padding, dilation, padding_mode, 1, data_format, weights_format)

    Independent axes:
        x: [0]
        y: [0]

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def depthwise_conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = (-1, -1),
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'YXIO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convolve each channel on its own with O kernels. Kernel q of channel c makes channel `c * O + q`.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        w: T (floats), [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I9, NCHW (0) or NHWC (1), default NCHW.
        weights_format: I10, YXIO (0) or OIYX (1) or OYXI (2), default YXIO.

    Outputs:
        y: T, [N, channels, *counts] for NCHW or [N, *counts, channels] for NHWC.

    Where:
        size: [H, W]
        taps: [KH, KW]
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)
        channels: C * O

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Gradients:
        x: conv_transpose(grad.y, grouped(ops, w, weights_format), None, stride, pads, dilation, 'VALID', C, data_format, 'YXIO', output_size=size)
        w: ungrouped(ops, conv_weights_bp(x, grouped(ops, w, weights_format), grad.y, stride, padding, dilation, padding_mode, C, data_format, 'YXIO'), O, weights_format)
        bias: per_channel(ops, grad.y, bias, data_format)

    Independent axes:
        x: [0]
        y: [0]

    Traits:
        prepared.w: prepared_conv(x, grouped(ops, w, weights_format), bias if bias is None else reshape(bias, [-1]), stride, pads, dilation, 'VALID', C, data_format, 'YXIO')

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def depthwise_conv2d_bp(
    x: ArrayLike,
    w: ArrayLike,
    g: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = (-1, -1),
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    weights_format: Literal['YXIO', 'OIYX', 'OYXI'] | int = 'YXIO',
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """The gradients of `depthwise_conv2d`, in the dtype of g. Without a bias, g may be input 2.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        w: floats, [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI, converted to T.
        bias: floats, optional, only its shape is used.
        g: T (floats), [N, channels, *counts] for NCHW or [N, *counts, channels] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I9, NCHW (0) or NHWC (1), default NCHW.
        weights_format: I10, YXIO (0) or OIYX (1) or OYXI (2), default YXIO.

    Outputs:
        dx: T, x.shape.
        dw: T, w.shape.
        dbias: T, bias.shape, only with bias.

    Where:
        size: [H, W]
        taps: [KH, KW]
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)
        channels: C * O

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def Floor(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Round down.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        floor: an alias
        call_inplace: allowed
    """

floor = Floor

def Log1p(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `log(1 + x)`, with every digit kept near 0.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / (1 + x)

    Independent axes:
        every tensor: all

    Also:
        log1p: an alias
        call_inplace: allowed
    """

log1p = Log1p

def Pow(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Raise x to the power y.

    Integers are exact and wrap. A negative integer power truncates toward zero, as `divide` does, and
    is an error if x is 0.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(where(y, grad.z * y * x ** (y - 1), 0), x)
        y: sum_to(where(x > 0, grad.z * z * log(x), 0), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: power

    Tolerance:
        gradient_range: 1e-18 to 3e+38 in float32, 1e-150 to 1e+308 in float64
        reason: For a tiny x, x ** (y - 1) overflows before a tiny y can shrink it.

    Also:
        call_inplace: allowed
        Pow: imported from TensorFlow
    """

def abs(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the absolute value. That of the lowest signed integer wraps to itself.

    Inputs:
        x: T (numeric).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * sign(x)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Abs: imported from TensorFlow
        Abs: imported from ONNX
    """

def add(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add y to x. Integers wrap; on bools it is `or`.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z, x)
        y: sum_to(grad.z, y)

    Independent axes:
        every tensor: all

    Traits:
        computes: add

    Also:
        call_inplace: allowed
        Add: imported from TensorFlow
        AddV2: imported from TensorFlow
        Add: imported from ONNX
    """

def arccos(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the cosine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: -grad.y * rsqrt((1 - x) * (1 + x))

    Independent axes:
        every tensor: all

    Also:
        acos: an alias
        call_inplace: allowed
    """

acos = arccos

def arccosh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the hyperbolic cosine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / sinh(y)

    Independent axes:
        every tensor: all

    Also:
        acosh: an alias
        call_inplace: allowed
    """

acosh = arccosh

def arcsin(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the sine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * rsqrt((1 - x) * (1 + x))

    Independent axes:
        every tensor: all

    Also:
        asin: an alias
        call_inplace: allowed
    """

asin = arcsin

def arcsinh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the hyperbolic sine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / cosh(y)

    Independent axes:
        every tensor: all

    Also:
        asinh: an alias
        call_inplace: allowed
    """

asinh = arcsinh

def arctan(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the tangent.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / (1 + x * x)

    Independent axes:
        every tensor: all

    Also:
        atan: an alias
        call_inplace: allowed
    """

atan = arctan

def arctanh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the inverse of the hyperbolic tangent.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / ((1 - x) * (1 + x))

    Independent axes:
        every tensor: all

    Also:
        atanh: an alias
        call_inplace: allowed
    """

atanh = arctanh

def biasadd(
    x: ArrayLike,
    bias: ArrayLike,
    channels_first: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add a vector along the last axis, or along axis 1. The result has the dtype of the bias.

    Inputs:
        x: any, converted to T.
        bias: T (floats), [x.shape[axis]].

    Arguments:
        channels_first: B0, flag, default False.

    Outputs:
        y: T, x.shape.

    Where:
        axis: 1 if channels_first else x.rank - 1
        others: other_axes(x.rank, [axis])

    Requires:
        0 <= axis < x.rank: x has no channel axis

    Body:
        y: x + unsqueeze(bias, others)

    Independent axes:
        x: [axis, *others]
        bias: [0]
        y: [axis, *others]

    Also:
        bias_add: an alias
        call_inplace: allowed
    """

bias_add = biasadd

def bitwise_and(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the bitwise and of x and y.

    Inputs:
        x: T (ints).
        y: ints, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def bitwise_or(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the bitwise or of x and y.

    Inputs:
        x: T (ints).
        y: ints, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def bitwise_xor(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the bitwise xor of x and y.

    Inputs:
        x: T (ints).
        y: ints, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def boolean_and(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x and y`.

    Inputs:
        x: T (bool).
        y: T (bool).

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        logical_and: an alias
        call_inplace: allowed
    """

logical_and = boolean_and

def boolean_not(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `not x`.

    Inputs:
        x: T (bool).

    Outputs:
        y: T, x.shape.

    Independent axes:
        every tensor: all

    Also:
        logical_not: an alias
        call_inplace: allowed
    """

logical_not = boolean_not

def boolean_or(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x or y`.

    Inputs:
        x: T (bool).
        y: T (bool).

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        logical_or: an alias
        call_inplace: allowed
    """

logical_or = boolean_or

def boolean_xor(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x != y`.

    Inputs:
        x: T (bool).
        y: T (bool).

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        logical_xor: an alias
        call_inplace: allowed
    """

logical_xor = boolean_xor

def broadcast_to(
    x: ArrayLike,
    shape: int | Sequence[int],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Repeat x to fill a shape, aligned on the right. The result is a copy.

    Inputs:
        x: T (any).

    Arguments:
        shape: by name, ints, at least 0. ND4J passes it as input 1.

    Outputs:
        y: T, shape.

    Requires:
        broadcasts_to(x.shape, shape): each size of x must be 1 or that in shape

    Gradients:
        x: sum_to(grad.y, x)

    Traits:
        computes: broadcast_to

    Also:
        BroadcastTo: imported from TensorFlow
    """

def cast(
    x: ArrayLike,
    dtype: DTypeLike | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convert to another dtype.

    Floats become integers by truncating toward zero; one out of range gives the nearest limit, and NaN
    gives 0. Integers wrap. Whatever is not 0 becomes true.

    Inputs:
        x: any.

    Arguments:
        dtype: I0, dtype.

    Outputs:
        y: dtype, x.shape.

    Gradients:
        x: grad.y

    Independent axes:
        every tensor: all

    Traits:
        computes: astype

    Also:
        Cast: an alias
        Cast: imported from TensorFlow
    """

Cast = cast

def ceil(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Round up.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
    """

def cos(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the cosine, of radians.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: -grad.y * sin(x)

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
    """

def cosh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the hyperbolic cosine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * sinh(x)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def divide(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide x by y. Integers truncate toward zero, and an integer divisor of 0 is an error.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z / y, x)
        y: sum_to(-grad.z / y * (x / y), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: divide

    Tolerance:
        gradient_range: 1e-38 to 3e+38 in float32, 1e-308 to 1e+308 in float64
        reason: The rule divides by y first, which overflows if y is subnormal.

    Also:
        Div: an alias
        call_inplace: allowed
        Div: imported from TensorFlow
        RealDiv: imported from TensorFlow
        TruncateDiv: imported from TensorFlow
        Div: imported from ONNX
    """

Div = divide

def equals(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x == y. NaN equals nothing.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        equal: an alias
        Equal: imported from TensorFlow
        Equal: imported from ONNX
    """

equal = equals

def erf(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the error function.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * (1.1283791670955126 * exp(-x * x))

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Erf: imported from TensorFlow
        Erf: imported from ONNX
    """

def exp(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Raise e to the power x.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * y

    Independent axes:
        every tensor: all

    Traits:
        computes: exp

    Also:
        call_inplace: allowed
        Exp: imported from TensorFlow
        Exp: imported from ONNX
    """

def expm1(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `exp(x) - 1`, with every digit kept near 0.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * exp(x)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def floordiv(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x // y`, as NumPy does. An integer divisor of 0 is an error.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: 0
        y: 0

    Independent axes:
        every tensor: all

    Traits:
        computes: floor_divide

    Tolerance:
        gradient_range: 0.01 to 100 in float32, 0.01 to 100 in float64
        reason: For a large quotient, one step of a finite difference spans whole periods.

    Also:
        floor_divide: an alias
        call_inplace: allowed
    """

floor_divide = floordiv

def floormod(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x % y`, which has the sign of y. An integer divisor of 0 is an error.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z, x)
        y: sum_to(-grad.z * (x // y), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: remainder

    Tolerance:
        gradient_range: 0.01 to 100 in float32, 0.01 to 100 in float64
        reason: For a large quotient, one step of a finite difference spans whole periods.

    Also:
        remainder: an alias
        call_inplace: allowed
    """

remainder = floormod

def gelu(
    x: ArrayLike,
    approximate: Literal['none', 'tanh'] | int = 'none',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply x by the normal distribution function at x, or by its approximation with tanh.

    Inputs:
        x: T (floats).

    Arguments:
        approximate: by name, none (0) or tanh (1), default none.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * gelu_slope(ops, x, approximate)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Gelu: imported from ONNX
    """

def greater(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x > y.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Traits:
        computes: greater

    Also:
        Greater: imported from TensorFlow
        Less: imported from TensorFlow
    """

def greater_equal(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x >= y.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        GreaterEqual: imported from TensorFlow
        LessEqual: imported from TensorFlow
    """

def hard_sigmoid(
    x: ArrayLike,
    slope: float = 0.2,
    offset: float = 0.5,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Clamp `slope * x + offset` to between 0 and 1.

    Inputs:
        x: T (floats).

    Arguments:
        slope: T0, real, default 0.2.
        offset: T1, real, default 0.5.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: where(y > 0, where(y < 1, slope * grad.y, 0), 0)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        HardSigmoid: imported from ONNX
    """

def hard_swish(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x * hard_sigmoid(x, 1 / 6, 0.5)`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: where(x > -3, grad.y * where(x < 3, x / 3 + 0.5, 1), 0)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        HardSwish: imported from ONNX
    """

def identity(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x.

    Inputs:
        x: T (any).

    Outputs:
        y: T, x.shape.

    Body:
        y: x

    Also:
        linear: an alias
        call_inplace: allowed
    """

linear = identity

def isfinite(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x is neither NaN nor infinite.

    Inputs:
        x: T (floats).

    Outputs:
        y: bool, x.shape.

    Independent axes:
        every tensor: all
    """

def isinf(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x is infinite.

    Inputs:
        x: T (floats).

    Outputs:
        y: bool, x.shape.

    Independent axes:
        every tensor: all
    """

def isnan(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x is NaN.

    Inputs:
        x: T (floats).

    Outputs:
        y: bool, x.shape.

    Independent axes:
        every tensor: all
    """

def less(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x < y.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all
    """

def less_equal(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x <= y.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all
    """

def log(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the natural logarithm.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / x

    Independent axes:
        every tensor: all

    Traits:
        computes: log

    Also:
        call_inplace: allowed
        Log: imported from TensorFlow
        Log: imported from ONNX
    """

def lrelu(
    x: ArrayLike,
    slope: float = 0.01,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply the negative elements by a slope.

    Inputs:
        x: T (floats).

    Arguments:
        slope: T0, real, default 0.01.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: where(x < 0, slope * grad.y, grad.y)

    Independent axes:
        every tensor: all

    Traits:
        epilogue.slope: slope

    Also:
        call_inplace: allowed
        LeakyRelu: imported from ONNX
    """

def maximum(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the larger of x and y. NaN wins. On a tie, the gradient goes to x.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(where(x >= y, grad.z, 0), x)
        y: sum_to(where(y > x, grad.z, 0), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: maximum

    Also:
        call_inplace: allowed
        Maximum: imported from TensorFlow
    """

def minimum(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the smaller of x and y. NaN wins. On a tie, the gradient goes to x.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(where(x <= y, grad.z, 0), x)
        y: sum_to(where(y < x, grad.z, 0), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: minimum

    Also:
        call_inplace: allowed
        Minimum: imported from TensorFlow
    """

def multiply(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply x by y. Integers wrap; on bools it is `and`.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z * y, x)
        y: sum_to(grad.z * x, y)

    Independent axes:
        every tensor: all

    Traits:
        computes: multiply

    Also:
        Mul: an alias
        call_inplace: allowed
        Mul: imported from TensorFlow
        Mul: imported from ONNX
    """

Mul = multiply

def negative(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `-x`. Integers wrap.

    Inputs:
        x: T (numeric).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: -grad.y

    Independent axes:
        every tensor: all

    Also:
        neg: an alias
        call_inplace: allowed
    """

neg = negative

def not_equals(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell where x != y. NaN differs from everything.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: bool, broadcast(x.shape, y.shape).

    Independent axes:
        every tensor: all

    Also:
        NotEqual: imported from TensorFlow
    """

def reciprocal(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `1 / x`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: -grad.y * y * y

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def relu(
    x: ArrayLike,
    floor: float = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `max(x, floor)`.

    Inputs:
        x: T (numeric).

    Arguments:
        floor: T0, real, default 0.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: where(x > floor, grad.y, 0)

    Independent axes:
        every tensor: all

    Traits:
        epilogue.low: floor

    Also:
        call_inplace: allowed
        Relu: imported from TensorFlow
        Relu: imported from ONNX
    """

def relu6(
    x: ArrayLike,
    floor: float = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `min(max(x, floor), 6)`.

    Inputs:
        x: T (numeric).

    Arguments:
        floor: T0, real, default 0.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: where(x > floor, where(x < 6, grad.y, 0), 0)

    Independent axes:
        every tensor: all

    Traits:
        epilogue.low: floor
        epilogue.high: 6

    Also:
        call_inplace: allowed
        Relu6: imported from TensorFlow
    """

def rint(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Round to the nearest whole number, and a half to the even one.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        round: an alias
        call_inplace: allowed
    """

round = rint

def rsqrt(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `1 / sqrt(x)`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: -0.5 * grad.y * y * y * y

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def sigmoid(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `1 / (1 + exp(-x))`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * y * (1 - y)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Sigmoid: imported from TensorFlow
        Sigmoid: imported from ONNX
    """

def sign(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give -1, 0 or 1 as x is negative, zero or positive. NaN stays NaN.

    Inputs:
        x: T (numeric).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Sign: imported from TensorFlow
    """

def sin(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the sine, of radians.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * cos(x)

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
    """

def sinh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the hyperbolic sine.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * cosh(x)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
    """

def sqrt(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the square root.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y / (2 * y)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Sqrt: imported from TensorFlow
        Sqrt: imported from ONNX
    """

def square(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x * x`. Integers wrap.

    Inputs:
        x: T (numeric).

    Outputs:
        y: T, x.shape.

    Body:
        y: x * x

    Also:
        call_inplace: allowed
    """

def stop_gradient(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x, and let no gradient back through.

    Inputs:
        x: T (any).

    Outputs:
        y: T, x.shape.

    Body:
        y: x

    Gradients:
        x: 0

    Tolerance:
        surrogate_gradient: True
        reason: It is there to hide a dependence.

    Also:
        call_inplace: allowed
    """

def subtract(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Subtract y from x. Integers wrap; on bools it is `xor`.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z, x)
        y: sum_to(-grad.z, y)

    Independent axes:
        every tensor: all

    Traits:
        computes: subtract

    Also:
        Sub: an alias
        sub: an alias
        call_inplace: allowed
        Sub: imported from TensorFlow
        Sub: imported from ONNX
    """

Sub = subtract

sub = subtract

def tan(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the tangent, of radians.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * (1 + y * y)

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
    """

def tanh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the hyperbolic tangent.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * (1 - y * y)

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Tanh: imported from TensorFlow
        Tanh: imported from ONNX
    """

def tf_atan2(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the angle whose sine and cosine are as x is to y.

    Inputs:
        x: T (floats).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Gradients:
        x: sum_to(grad.z * over_square(ops, y, x), x)
        y: sum_to(-grad.z * over_square(ops, x, y), y)

    Independent axes:
        every tensor: all

    Also:
        arctan2: an alias
        atan2: an alias
        call_inplace: allowed
    """

arctan2 = tf_atan2

atan2 = tf_atan2

def toggle_bits(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Flip every bit.

    Inputs:
        x: T (ints).

    Outputs:
        y: T, x.shape.

    Independent axes:
        every tensor: all

    Also:
        invert: an alias
        bitwise_not: an alias
        call_inplace: allowed
    """

invert = toggle_bits

bitwise_not = toggle_bits

def trunc(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Round toward zero.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0 to 10000 in float32, 0 to 10000 in float64
        reason: Far from 0, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
    """

def where(
    condition: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take x where the condition is not 0, and y elsewhere.

    Inputs:
        condition: any, converted to bool.
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(y.shape, broadcast(condition.shape, x.shape)).

    Gradients:
        condition: 0
        x: sum_to(where(condition, grad.z, 0), x)
        y: sum_to(where(condition, 0, grad.z), y)

    Independent axes:
        every tensor: all

    Traits:
        computes: where

    Also:
        SelectV2: imported from TensorFlow
        Where: imported from ONNX
    """

def batchnorm(
    x: ArrayLike,
    mean: ArrayLike,
    variance: ArrayLike,
    epsilon: float,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    use_gamma: bool | None = None,
    use_beta: bool | None = None,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `gamma * (x - mean) / sqrt(variance + epsilon) + beta`. It computes no statistics.

    The parameters vary along the axes. With one axis they are vectors, and with several they have the
    rank of x, and size 1 along the others.

    Inputs:
        x: T (floats).
        mean: T (floats), parameters.
        variance: T (floats), parameters.
        gamma: T (floats), parameters, optional.
        beta: T (floats), parameters, optional.

    Arguments:
        use_gamma: I0, flag, default gamma is not None.
        use_beta: I1, flag, default beta is not None.
        axes: I2 on, axes, default [-1].
        epsilon: T0, real.

    Outputs:
        y: T, x.shape.

    Where:
        parameters: reduce(x.shape, other_axes(x.rank, axes), len(axes) != 1)

    Requires:
        [use_gamma, use_beta] == [gamma is not None, beta is not None]: use_gamma and use_beta must say which of the two are given

    Gradients:
        x: grad.y * along(ops, (gamma if use_gamma else 1) / sqrt(variance + epsilon), x, axes)
        mean: -total(ops, grad.y, axes) * (gamma if use_gamma else 1) / sqrt(variance + epsilon)
        variance: total(ops, grad.y * deviations(ops, x, mean, variance + epsilon, axes), axes) * -0.5 * (gamma if use_gamma else 1) / (variance + epsilon)
        gamma: total(ops, grad.y * deviations(ops, x, mean, variance + epsilon, axes), axes)
        beta: total(ops, grad.y, axes)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: other_axes(x.rank, axes)

    Traits:
        channels_last.axes: moved_last(x.rank, axes) if len(axes) == 1 else None
        epilogue.axes: axes
        epilogue.scale: scale_of(variance, gamma, epsilon)
        epilogue.shift: (beta if use_beta else 0) - mean * scale_of(variance, gamma, epsilon)

    Tolerance:
        range: 1e-15 to 1e+15 in float32, 1e-120 to 1e+120 in float64
        reason: It multiplies x by gamma over the deviation, and either step can overflow.

    Also:
        call_inplace: allowed
    """

def layer_norm(
    x: ArrayLike,
    gain: ArrayLike,
    bias: ArrayLike | None = None,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    channels_first: bool = True,
    epsilon: float = 0.0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `gain * (x - mean) / sqrt(variance + epsilon) + bias`, with the statistics of each slice along the axes.

    The variance is the population's, and a constant slice normalises to 0. The gain and the bias lie
    along axis 1, or else the last.

    Inputs:
        x: T (floats).
        gain: floats, [C], converted to T.
        bias: floats, [C], converted to T, optional.

    Arguments:
        axes: I0 on, axes, default needs_axes().
        channels_first: B0, flag, default True.
        epsilon: by name, real, at least 0, default 0.0.

    Outputs:
        y: T, x.shape.

    Where:
        channel_axis: 1 if channels_first else x.rank - 1
        C: x.shape[channel_axis]

    Requires:
        0 <= channel_axis < x.rank: x has no channel axis

    Gradients:
        x: through_statistics(ops, grad.y * along(ops, gain, x, [channel_axis]), x, axes, epsilon)
        gain: total(ops, grad.y * standardised(ops, x, axes, epsilon)[0], [channel_axis])
        bias: total(ops, grad.y, [channel_axis])

    Independent axes:
        x: other_axes(x.rank, [*axes, channel_axis])
        y: other_axes(x.rank, [*axes, channel_axis])

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        gradient_range: 1e-25 to 1e+30 in float32, 1e-280 to 1e+300 in float64
        reason: A sum can overflow on the way to its result, and so can 1 over a tiny deviation.
    """

def log_softmax(
    x: ArrayLike,
    axis: int = -1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the logarithm of `softmax`, which stays finite where that would be 0.

    Inputs:
        x: T (floats).

    Arguments:
        axis: I0, axis, default -1.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: through_log_softmax(ops, grad.y, x, axis)

    Independent axes:
        x: other_axes(x.rank, [axis])
        y: other_axes(x.rank, [axis])

    Traits:
        formula: log_shares(ops, x - x.max(axis, True), axis)

    Also:
        call_inplace: allowed
        LogSoftmax: imported from TensorFlow
        LogSoftmax: imported from ONNX
    """

def softmax(
    x: ArrayLike,
    axis: int = -1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `exp(x)` over its sum along an axis, without overflow.

    Inputs:
        x: T (floats).

    Arguments:
        axis: I0, axis, default -1.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: y * (grad.y - reduce_sum(grad.y * y, axis, True))

    Independent axes:
        x: other_axes(x.rank, [axis])
        y: other_axes(x.rank, [axis])

    Traits:
        formula: shares(exp(x - x.max(axis, True)), axis)

    Also:
        call_inplace: allowed
        Softmax: imported from TensorFlow
        Softmax: imported from ONNX
    """

def softmax_bp(
    x: ArrayLike,
    g: ArrayLike,
    axis: int = -1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `softmax`, from its input.

    Inputs:
        x: T (floats).
        g: floats, x.shape, converted to T.

    Arguments:
        axis: I0, axis, default -1.

    Outputs:
        dx: T, x.shape.

    Independent axes:
        x: other_axes(x.rank, [axis])
        g: other_axes(x.rank, [axis])
        dx: other_axes(x.rank, [axis])

    Tolerance:
        range: 0 to 10000 in float32, 0 to 10000 in float64
        inputs: g
        reason: A slope that underflows is lost, though a huge g would bring it back into range.

    Also:
        call_inplace: allowed
    """

def avgpool2d(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    count_padding: bool = False,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the mean of each window. One that is all padding gives 0.

    Inputs:
        x: T (floats), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        count_padding: I9, flag, default False. The divisor includes the taps in the padding.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        y: T, [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        y: pool(x, 'avg', kernel_size, stride, padding, dilation, padding_mode, count_padding=count_padding, data_format=data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        y: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        AvgPool2D: an alias
        AvgPool: an alias
        avgpool: an alias
    """

AvgPool2D = avgpool2d

AvgPool = avgpool2d

avgpool = avgpool2d

def avgpool2d_bp(
    x: ArrayLike,
    g: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    count_padding: bool = False,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `avgpool2d`, in the dtype of g.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        g: T (floats), [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        count_padding: I9, flag, default False. The divisor includes the taps in the padding.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        dx: T, x.shape.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        dx: pool_bp(x, g, 'avg', kernel_size, stride, padding, dilation, padding_mode, count_padding=count_padding, data_format=data_format)

    Gradients:
        x: 0
        g: avgpool2d(grad.dx, kernel_size, stride, padding, dilation, padding_mode, count_padding, data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        g: [0, 1 if data_format == 'NCHW' else -1]
        dx: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def maxpool2d(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    unused: int = 0,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest cell of each window. One that is all padding gives the lowest finite value.

    Inputs:
        x: T (floats), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        unused: I9, int, default 0. It only holds a place.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        y: T, [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Gradients:
        x: maxpool2d_bp(x, grad.y, kernel_size, stride, padding, dilation, padding_mode, 0, data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        y: [0, 1 if data_format == 'NCHW' else -1]

    Traits:
        channels_last.data_format: 'NHWC' if data_format == 'NCHW' else None

    Also:
        MaxPool2D: an alias
        MaxPool: an alias
        maxpool: an alias
    """

MaxPool2D = maxpool2d

MaxPool = maxpool2d

maxpool = maxpool2d

def maxpool2d_bp(
    x: ArrayLike,
    g: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    unused: int = 0,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `maxpool2d`, in the dtype of g: all of it to each window's first maximum.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        g: T (floats), [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        unused: I9, int, default 0. It only holds a place.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        dx: T, x.shape.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        dx: pool_bp(x, g, 'max', kernel_size, stride, padding, dilation, padding_mode, data_format=data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        g: [0, 1 if data_format == 'NCHW' else -1]
        dx: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        MaxPool2D_bp: an alias
        MaxPool_bp: an alias
    """

MaxPool2D_bp = maxpool2d_bp

MaxPool_bp = maxpool2d_bp

def pnormpool2d(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    pnorm: int = 2,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take `sum(abs(x)**p) ** (1 / p)` over each window. It overflows only if the result does.

    Inputs:
        x: T (floats), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        pnorm: I9, int, at least 1, default 2.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        y: T, [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        y: pool(x, 'pnorm', kernel_size, stride, padding, dilation, padding_mode, pnorm=pnorm, data_format=data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        y: [0, 1 if data_format == 'NCHW' else -1]

    Also:
        PnormPool2D: an alias
        PnormPool: an alias
        pnormpool: an alias
    """

PnormPool2D = pnormpool2d

PnormPool = pnormpool2d

pnormpool = pnormpool2d

def pnormpool2d_bp(
    x: ArrayLike,
    g: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    pnorm: int = 2,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    epsilon: float = 0.0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `pnormpool2d`, in the dtype of g. It is 0 wherever x is.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        g: T (floats), [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        pnorm: I9, int, at least 1, default 2.
        data_format: I10, NCHW (0) or NHWC (1), default NCHW.
        epsilon: T0, real, default 0.0. Has no effect.

    Outputs:
        dx: T, x.shape.

    Where:
        size: [H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        dx: pool_bp(x, g, 'pnorm', kernel_size, stride, padding, dilation, padding_mode, pnorm=pnorm, data_format=data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        g: [0, 1 if data_format == 'NCHW' else -1]
        dx: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 10000 in float32, 0 to 10000 in float64
        inputs: g
        reason: A slope that underflows is lost, though a huge g would bring it back into range.
    """

def pool(
    x: ArrayLike,
    pooling_type: Literal['max', 'avg', 'sum', 'pnorm'] | int,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL', 'SAME_LOWER'] | int = 'VALID',
    ceil_mode: bool = False,
    count_padding: bool = False,
    pnorm: int = 2,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pool sliding windows over 1 to 3 spatial axes. Formats and padding modes are those of `conv`.

    Padding never gives a value. A window that is all padding has the lowest finite value as its maximum,
    and otherwise gives 0. The p-norm is `sum(abs(x)**p) ** (1 / p)`.

    Inputs:
        x: T (floats), [N, C, *size] for NCHW or [N, *size, C] for NHWC.

    Arguments:
        pooling_type: by name, max (0) or avg (1) or sum (2) or pnorm (3).
        kernel_size: by name, ints, x.rank - 2 items, at least 1.
        stride: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding: by name, pairs, x.rank - 2 items, at least 0, default 0.
        dilation: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding_mode: by name, VALID (0) or SAME (1) or CAUSAL (2) or SAME_LOWER (3), default VALID.
        ceil_mode: by name, flag, default False. A last window may overhang, unless it would start beyond the image.
        count_padding: by name, flag, default False. A mean's divisor includes the taps in the padding.
        pnorm: by name, int, at least 1, default 2.
        data_format: by name, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        y: T, [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Where:
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode, ceil_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Requires:
        3 <= x.rank <= 5: x must have a rank from 3 to 5

    Gradients:
        x: pool_bp(x, grad.y, pooling_type, kernel_size, stride, padding, dilation, padding_mode, ceil_mode, count_padding, pnorm, data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        y: [0, 1 if data_format == 'NCHW' else -1]

    Traits:
        channels_last.data_format: 'NHWC' if data_format == 'NCHW' else None

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def pool_bp(
    x: ArrayLike,
    g: ArrayLike,
    pooling_type: Literal['max', 'avg', 'sum', 'pnorm'] | int,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int | Sequence[int]] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL', 'SAME_LOWER'] | int = 'VALID',
    ceil_mode: bool = False,
    count_padding: bool = False,
    pnorm: int = 2,
    data_format: Literal['NCHW', 'NHWC'] | int = 'NCHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `pool`. That of a maximum goes to the window's first.

    Inputs:
        x: T (floats), [N, C, *size] for NCHW or [N, *size, C] for NHWC.
        g: T (floats), [N, C, *counts] for NCHW or [N, *counts, C] for NHWC.

    Arguments:
        pooling_type: by name, max (0) or avg (1) or sum (2) or pnorm (3).
        kernel_size: by name, ints, x.rank - 2 items, at least 1.
        stride: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding: by name, pairs, x.rank - 2 items, at least 0, default 0.
        dilation: by name, ints, x.rank - 2 items, at least 1, default 1.
        padding_mode: by name, VALID (0) or SAME (1) or CAUSAL (2) or SAME_LOWER (3), default VALID.
        ceil_mode: by name, flag, default False. A last window may overhang, unless it would start beyond the image.
        count_padding: by name, flag, default False. A mean's divisor includes the taps in the padding.
        pnorm: by name, int, at least 1, default 2.
        data_format: by name, NCHW (0) or NHWC (1), default NCHW.

    Outputs:
        dx: T, x.shape.

    Where:
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode, ceil_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Requires:
        3 <= x.rank <= 5: x must have a rank from 3 to 5

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        g: [0, 1 if data_format == 'NCHW' else -1]
        dx: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 10000 in float32, 0 to 10000 in float64
        inputs: g
        reason: A slope that underflows is lost, though a huge g would bring it back into range.
    """

def upsampling2d_bp(
    x: ArrayLike,
    g: ArrayLike,
    data_format: Literal['NHWC', 'NCHW'] | int = 'NHWC',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `upsampling2d`: the sum of each block of g, whose size follows from the shapes.

    Inputs:
        x: any, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, only its shape is used.
        g: T (floats), [N, C, GH, GW] for NCHW or [N, GH, GW, C] for NHWC.

    Arguments:
        data_format: I0, NHWC (0) or NCHW (1), default NHWC.

    Outputs:
        dx: T, x.shape.

    Where:
        factors: [max(GH // max(H, 1), 1), max(GW // max(W, 1), 1)]

    Requires:
        [GH, GW] == [H * factors[0], W * factors[1]]: the height and width of g must be multiples of those of x

    Gradients:
        g: upsampling2d(grad.dx, factors, data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        g: [0, 1 if data_format == 'NCHW' else -1]
        dx: [0, 1 if data_format == 'NCHW' else -1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        upsampling_bp: an alias
    """

upsampling_bp = upsampling2d_bp

def matmul(
    x: ArrayLike,
    y: ArrayLike,
    transpose_x: bool = False,
    transpose_y: bool = False,
    transpose_z: bool = False,
    alpha: float = 1,
    beta: float = 0.0,
    broadcast_batch: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply matrices, stacks of them, or vectors: `alpha * x @ y`.

    A transpose swaps the last two axes, and leaves a vector alone. Integers wrap.

    Inputs:
        x: T (numeric), [*left].
        y: T (numeric), [*right].

    Arguments:
        transpose_x: I0, flag, default False.
        transpose_y: I1, flag, default False.
        transpose_z: I2, flag, default False.
        alpha: T0, real, default 1.
        beta: T1, real, at least 0, at most 0, default 0.0. ND4J's factor for what the output held.
        broadcast_batch: by name, flag, default False. The leading axes broadcast, as in NumPy.

    Outputs:
        z: T, [*batch, *product(left, right, transpose_x, transpose_y, transpose_z)].

    Where:
        batch: broadcast(left[:-2], right[:-2])

    Requires:
        x.rank > 0 and y.rank > 0: x and y must have rank 1 or more
        broadcast_batch or left[:-2] == right[:-2]: x and y must have the same leading axes

    Gradients:
        x: by_factor(ops, 0, x, y, grad.z, transpose_x, transpose_y, transpose_z, alpha)
        y: by_factor(ops, 1, x, y, grad.z, transpose_x, transpose_y, transpose_z, alpha)

    Independent axes:
        x: free_axes(0, left, right, transpose_x)
        y: free_axes(1, left, right, transpose_y)
        z: free_axes(2, left, right, transpose_z)

    Traits:
        prepared.y: None if transpose_x or transpose_z or alpha != 1 else as_convolution(ops, x, y, transpose_y)

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.

    Also:
        mMul: an alias
        mmul: an alias
        gemm: an alias
        gemv: an alias
        dot: an alias
        MatMul: imported from TensorFlow
        BatchMatMul: imported from TensorFlow
        BatchMatMulV2: imported from TensorFlow
        MatMul: imported from ONNX
    """

mMul = matmul

mmul = matmul

gemm = matmul

gemv = matmul

dot = matmul

def batch_to_space(
    x: ArrayLike,
    block_size: int,
    crops: int | Sequence[int | Sequence[int]],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Undo `space_to_batch`, and crop.

    Inputs:
        x: T (any), [N, H, W, C].

    Arguments:
        block_size: I0, int, at least 2.
        crops: by name, pairs, 2 items, at least 0. ND4J passes it as input 1.

    Outputs:
        y: T, [N // block_size**2, OH, OW, C].

    Where:
        OH: H * block_size - sum(crops[0])
        OW: W * block_size - sum(crops[1])

    Requires:
        N % block_size**2 == 0: the batch must be a multiple of block_size squared

    Gradients:
        x: space_to_batch(grad.y, block_size, crops)

    Independent axes:
        x: [3]
        y: [3]

    Also:
        BatchToSpace: imported from TensorFlow
    """

def depth_to_space(
    x: ArrayLike,
    block_size: int,
    data_format: Literal['NCHW', 'NHWC'] | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Spread the channels over blocks of pixels: the exact inverse of `space_to_depth`.

    Inputs:
        x: T (any), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        block_size: I0, int, at least 1.
        data_format: I1, NCHW (0) or NHWC (1).

    Outputs:
        y: T, [N, OC, OH, OW] for NCHW or [N, OH, OW, OC] for NHWC.

    Where:
        OC: C // block_size**2
        OH: H * block_size
        OW: W * block_size

    Requires:
        C % block_size**2 == 0: channels must be a multiple of block_size squared

    Gradients:
        x: space_to_depth(grad.y, block_size, data_format)

    Independent axes:
        x: [0]
        y: [0]

    Traits:
        channels_last.data_format: 'NHWC' if data_format == 'NCHW' else None

    Also:
        DepthToSpace: imported from TensorFlow
    """

def pixel_shuffle(
    x: ArrayLike,
    block_size: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The exact inverse of `pixel_unshuffle`.

    Inputs:
        x: T (any), [N, C, H, W].

    Arguments:
        block_size: I0, int, at least 1.

    Outputs:
        y: T, [N, OC, OH, OW].

    Where:
        OC: C // block_size**2
        OH: H * block_size
        OW: W * block_size

    Requires:
        C % block_size**2 == 0: channels must be a multiple of block_size squared

    Gradients:
        x: pixel_unshuffle(grad.y, block_size)

    Independent axes:
        x: [0]
        y: [0]
    """

def pixel_unshuffle(
    x: ArrayLike,
    block_size: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """`space_to_depth` on NCHW in PyTorch's order, which is ONNX's "CRD".

    Offset (i, j) of channel c goes to channel `(c * block_size + i) * block_size + j`.

    Inputs:
        x: T (any), [N, C, H, W].

    Arguments:
        block_size: I0, int, at least 1.

    Outputs:
        y: T, [N, OC, OH, OW].

    Where:
        OC: C * block_size**2
        OH: H // block_size
        OW: W // block_size

    Requires:
        H % block_size == 0: height must be a multiple of block_size
        W % block_size == 0: width must be a multiple of block_size

    Gradients:
        x: pixel_shuffle(grad.y, block_size)

    Independent axes:
        x: [0]
        y: [0]
    """

def space_to_batch(
    x: ArrayLike,
    block_size: int,
    paddings: int | Sequence[int | Sequence[int]],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pad NHWC images with zeros, and move offset (i, j) of each block of image n to image `(i * block_size + j) * N + n`.

    Inputs:
        x: T (any), [N, H, W, C].

    Arguments:
        block_size: I0, int, at least 2.
        paddings: by name, pairs, 2 items, at least 0. ND4J passes it as input 1.

    Outputs:
        y: T, [N * block_size**2, PH // block_size, PW // block_size, C].

    Where:
        PH: H + sum(paddings[0])
        PW: W + sum(paddings[1])

    Requires:
        PH % block_size == 0 and PW % block_size == 0: the padded height and width must be multiples of block_size

    Gradients:
        x: batch_to_space(grad.y, block_size, paddings)

    Independent axes:
        x: [3]
        y: [3]

    Also:
        SpaceToBatch: imported from TensorFlow
    """

def space_to_depth(
    x: ArrayLike,
    block_size: int,
    data_format: Literal['NCHW', 'NHWC'] | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Move each block of pixels into the channel axis.

    In both layouts, offset (i, j) of channel c goes to channel `(i * block_size + j) * C + c`. That is
    TensorFlow's order and ONNX's "DCR", not that of PyTorch's `pixel_unshuffle`.

    Inputs:
        x: T (any), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        block_size: I0, int, at least 1.
        data_format: I1, NCHW (0) or NHWC (1).

    Outputs:
        y: T, [N, OC, OH, OW] for NCHW or [N, OH, OW, OC] for NHWC.

    Where:
        OC: C * block_size**2
        OH: H // block_size
        OW: W // block_size

    Requires:
        H % block_size == 0: height must be a multiple of block_size
        W % block_size == 0: width must be a multiple of block_size

    Gradients:
        x: depth_to_space(grad.y, block_size, data_format)

    Independent axes:
        x: [0]
        y: [0]

    Traits:
        channels_last.data_format: 'NHWC' if data_format == 'NCHW' else None

    Also:
        SpaceToDepth: imported from TensorFlow
    """

def upsampling2d(
    x: ArrayLike,
    factors: int | Sequence[int],
    data_format: Literal['NHWC', 'NCHW'] | int = 'NHWC',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Repeat each pixel over a block.

    Inputs:
        x: T (any), [N, C, H, W] for NCHW or [N, H, W, C] for NHWC.

    Arguments:
        factors: I0 and I1, pair, at least 1.
        data_format: I2, NHWC (0) or NCHW (1), default NHWC.

    Outputs:
        y: T, [N, C, *size] for NCHW or [N, *size, C] for NHWC.

    Where:
        size: [H * factors[0], W * factors[1]]

    Gradients:
        x: upsampling2d_bp(x, grad.y, data_format)

    Independent axes:
        x: [0, 1 if data_format == 'NCHW' else -1]
        y: [0, 1 if data_format == 'NCHW' else -1]

    Traits:
        channels_last.data_format: 'NHWC' if data_format == 'NCHW' else None

    Also:
        upsampling: an alias
    """

upsampling = upsampling2d

def argmax(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike | int = 'int64',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the index of the first maximum along the axes. NaN is the maximum.

    Over several axes it is the row-major index within the slice.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.
        dtype: by name, dtype, default int64.

    Outputs:
        y: dtype, reduce(x.shape, axes, keep_dims).

    Where:
        length: prod(reduce(x.shape, other_axes(x.rank, axes), False))

    Requires:
        length > 0: an empty slice has no maximum
        holds_indices(dtype, length): dtype must be an integer type that holds every index

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Also:
        ArgMax: imported from TensorFlow
    """

def global_pool(
    x: ArrayLike,
    pooling_type: Literal['max', 'avg', 'sum', 'pnorm'] | int,
    mask: ArrayLike | None = None,
    pnorm: int = 2,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pool over whole axes, by default all those after the batch and the channels.

    The p-norm is `sum(abs(x)**p) ** (1 / p)`, and overflows only if the result does. A masked cell is
    left out, whatever it holds, and a slice with no cell left gives 0. Nothing the size of x is
    allocated, unless x is unaligned or byte-swapped.

    Inputs:
        x: T (floats).
        mask: any, optional. Cells where it is 0 are left out.

    Arguments:
        pooling_type: I0, max (0) or avg (1) or sum (2) or pnorm (3).
        pnorm: I1, int, at least 1, default 2. The p of the p-norm; the other types ignore it.
        axes: I2 on, axes, default after_channels(x.rank).
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Requires:
        mask is None or mask.rank == x.rank and broadcasts_to(mask.shape, x.shape): mask must have the rank of x, and along each axis its size or 1

    Gradients:
        x: global_pool_bp(x, grad.y, pooling_type, mask, pnorm, axes, keep_dims)
        mask: 0

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)
        mask: other_axes(x.rank, axes)

    Traits:
        channels_last.axes: moved_last(x.rank, axes) if mask is None else None

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def global_pool_bp(
    x: ArrayLike,
    g: ArrayLike,
    pooling_type: Literal['max', 'avg', 'sum', 'pnorm'] | int,
    mask: ArrayLike | None = None,
    pnorm: int = 2,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `global_pool`.

    Masked cells get 0. For max, g goes to the first maximum alone. For the p-norm the gradient is
    `g * sign(x) * (abs(x) / y) ** (p - 1)`, and 0 where x is 0.

    Inputs:
        x: T (floats).
        g: any, reduce(x.shape, axes, keep_dims), converted to T.
        mask: any, optional. Cells where it is 0 are left out.

    Arguments:
        pooling_type: I0, max (0) or avg (1) or sum (2) or pnorm (3).
        pnorm: I1, int, at least 1, default 2. The p of the p-norm; the other types ignore it.
        axes: I2 on, axes, default after_channels(x.rank).
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Requires:
        mask is None or mask.rank == x.rank and broadcasts_to(mask.shape, x.shape): mask must have the rank of x, and along each axis its size or 1

    Gradients:
        x: curvature(ops, grad.dx, x, g, mask, pooling_type, pnorm, axes, keep_dims)
        g: reduce_sum(grad.dx * slopes(ops, x, g, mask, pooling_type, pnorm, axes, keep_dims), axes, keep_dims)
        mask: 0

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)
        mask: other_axes(x.rank, axes)

    Tolerance:
        range: 0 to 10000 in float32, 0 to 10000 in float64
        inputs: g
        reason: A slope that underflows is lost, though a huge g would bring it back into range.
    """

def ismax(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put 1 at the first maximum of each slice along the axes, and 0 elsewhere. NaN is the maximum.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: 0

    Independent axes:
        x: other_axes(x.rank, axes)
        y: other_axes(x.rank, axes)

    Also:
        IsMax: an alias
        call_inplace: allowed
    """

IsMax = ismax

def reduce_max(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest element along the axes.

    NaN wins. An empty slice gives -inf, or the lowest integer.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_max_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Traits:
        computes: max
        channels_last.axes: moved_last(x.rank, axes)

    Also:
        Max: imported from TensorFlow
    """

def reduce_max_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_max`: g at the first maximum of each slice, and 0 elsewhere.

    Inputs:
        x: T (floats).
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        x: 0
        g: reduce_sum(where(ismax(x, axes), grad.dx, 0), axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)

    Traits:
        formula: at_first(ops, spread(ops, g, x, axes), x, x.max(axes, True), axes)
    """

def reduce_mean(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Average the elements along the axes. An empty slice gives NaN.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: floating(T), reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_mean_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Traits:
        computes: mean
        channels_last.axes: moved_last(x.rank, axes)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        Mean: imported from TensorFlow
    """

def reduce_mean_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_mean`: g divided by the number of elements in its slice.

    Inputs:
        x: T (floats), only its shape is used.
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        g: reduce_mean(grad.dx, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)

    Traits:
        formula: spread(ops, g, x, axes) / (x.size // g.size)
    """

def reduce_min(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the smallest element along the axes.

    NaN wins. An empty slice gives inf, or the highest integer.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_min_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Traits:
        computes: min
        channels_last.axes: moved_last(x.rank, axes)

    Also:
        Min: imported from TensorFlow
    """

def reduce_min_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_min`: g at the first minimum of each slice, and 0 elsewhere.

    Inputs:
        x: T (floats).
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        x: 0
        g: reduce_sum(where(ismax(-x, axes), grad.dx, 0), axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)

    Traits:
        formula: at_first(ops, spread(ops, g, x, axes), x, x.min(axes, True), axes)
    """

def reduce_norm1(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the absolute values along the axes.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: floating(T), reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_norm1_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Traits:
        formula: reduce_sum(abs(x * 1.0), axes, keep_dims)
    """

def reduce_norm1_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_norm1`: `g * sign(x)`.

    Inputs:
        x: T (floats).
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        x: 0
        g: reduce_sum(grad.dx * sign(x), axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)
    """

def reduce_norm2(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the Euclidean norm along the axes. It overflows only if the result does.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: floating(T), reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_norm2_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Also:
        EuclideanNorm: imported from TensorFlow
    """

def reduce_norm2_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_norm2`: `g * x / y`, and 0 where x is 0.

    Inputs:
        x: T (floats).
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        x: curvature(ops, grad.dx, x, g, None, 'pnorm', 2, axes, keep_dims)
        g: reduce_sum(grad.dx * slopes(ops, x, g, None, 'pnorm', 2, axes, keep_dims), axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)

    Tolerance:
        range: 0 to 10000 in float32, 0 to 10000 in float64
        inputs: g
        reason: A slope that underflows is lost, though a huge g would bring it back into range.
    """

def reduce_sum(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the elements along the axes.

    The dtype is kept, so integers wrap. Floats are summed pairwise, and float16 in float32.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Gradients:
        x: reduce_sum_bp(x, grad.y, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Traits:
        computes: sum
        channels_last.axes: moved_last(x.rank, axes)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        Sum: imported from TensorFlow
    """

def reduce_sum_bp(
    x: ArrayLike,
    g: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `reduce_sum`: g, for every element of its slice.

    Inputs:
        x: T (floats), only its shape is used.
        g: any, reduce(x.shape, axes, keep_dims), converted to T.

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        dx: T, x.shape.

    Gradients:
        g: reduce_sum(grad.dx, axes, keep_dims)

    Independent axes:
        x: other_axes(x.rank, axes)
        g: kept_axes(x.rank, axes, keep_dims)
        dx: other_axes(x.rank, axes)

    Traits:
        formula: spread(ops, g, x, axes)
    """

def sum_to(
    x: ArrayLike,
    like: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Sum x over the axes along which `like` broadcasts to it: the adjoint of broadcasting.

    Inputs:
        x: T (any).
        like: any, only its shape is used.

    Outputs:
        y: T, like.shape.

    Where:
        axes: stretched_axes(x.shape, like.shape)

    Requires:
        broadcasts_to(like.shape, x.shape): like must broadcast to x

    Gradients:
        x: broadcast_to(grad.y, x.shape)

    Traits:
        computes: sum

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def concat(
    arrays: Sequence[ArrayLike],
    axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Join arrays along an axis. A scalar counts as a vector of one. Even an empty array must match the others off the axis.

    Inputs:
        arrays: T (any), one or more.

    Arguments:
        axis: I0, int. If B0 is true, ND4J passes it as the last input.

    Outputs:
        y: T, joined(arrays, along).

    Where:
        along: counted(axis, max(arrays[0].rank, 1))

    Gradients:
        arrays: pieces(ops, grad.y, arrays, along)

    Independent axes:
        arrays: other_axes(arrays[0].rank, [along])
        y: other_axes(arrays[0].rank, [along])

    Traits:
        channels_last.axis: moved_last(arrays[0].rank, [along])[0]

    Also:
        ParallelConcat: an alias
        concat_v2: an alias
        concatv2: an alias
        Concat: imported from ONNX
    """

ParallelConcat = concat

concat_v2 = concat

concatv2 = concat

def flatten(
    x: ArrayLike,
    axis: int = 1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x into a matrix, whose rows are the axes before `axis`.

    Inputs:
        x: T (any).

    Arguments:
        axis: by name, int, default 1.

    Outputs:
        y: T, [prod(x.shape[:axis]), prod(x.shape[axis:])].

    Requires:
        -x.rank <= axis <= x.rank: axis must lie within the rank of x

    Gradients:
        x: reshape(grad.y, x.shape)

    Independent axes:
        x: [0] if axis == 1 else []
        y: [0] if axis == 1 else []

    Traits:
        view: True

    Also:
        Flatten: imported from ONNX
    """

def gather(
    x: ArrayLike,
    indices: ArrayLike,
    axis: int = 0,
    check_bounds: bool = False,
    from_end: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pick slices of x along an axis. An index out of range is an error.

    Inputs:
        x: T (any).
        indices: ints.

    Arguments:
        axis: I0, axis, default 0. ND4J may pass it as input 2, and the indices as I1 on.
        check_bounds: B0, flag, default False. Has no effect: they are always checked.
        from_end: by name, flag, default False. A negative index counts from the end.

    Outputs:
        y: T, [*x.shape[:axis], *indices.shape, *x.shape[axis + 1:]].

    Gradients:
        x: scatter_add(x, indices, grad.y, axis, from_end)

    Independent axes:
        x: other_axes(axis, [])
        indices: after_gaps(axis, indices.rank)
        y: other_axes(axis + indices.rank, [])

    Also:
        GatherV2: imported from TensorFlow
        Gather: imported from ONNX
    """

def pad(
    x: ArrayLike,
    paddings: int | Sequence[int | Sequence[int]],
    value: ArrayLike | None = None,
    mode: Literal['constant', 'reflect', 'symmetric', 'edge', 'wrap'] | int = 'constant',
    constant: float = 0,
    axes: int | Sequence[int] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add cells before and after each axis.

    `reflect` mirrors without the edge cell and `symmetric` with it, each at most once. `edge` repeats
    it, and `wrap` goes round. ND4J has only the first three modes.

    Inputs:
        x: T (any).
        value: any, [], converted to T, optional. It takes the place of `constant`.

    Arguments:
        mode: I0, constant (0) or reflect (1) or symmetric (2) or edge (3) or wrap (4), default constant.
        constant: T0, real, default 0.
        paddings: by name, pairs, len(axes) items, at least 0. ND4J passes it as input 1.
        axes: by name, ints, default other_axes(x.rank, []).

    Outputs:
        y: T, padded(x.shape, pads, mode).

    Where:
        pads: pads_on_axes(paddings, axes, x.rank)

    Gradients:
        x: unpadded(ops, grad.y, x, pads, mode)
        value: reduce_sum(where(pad(where(False, x, 0), pads, constant=1), grad.y, 0)) if mode == 'constant' else 0

    Independent axes:
        x: unpadded_axes(pads)
        y: unpadded_axes(pads)

    Traits:
        channels_last.axes: moved_last(x.rank, axes)

    Also:
        Pad: imported from TensorFlow
        PadV2: imported from TensorFlow
    """

def permute(
    x: ArrayLike,
    order: int | Sequence[int] = (),
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x with its axes reordered: axis i of the result is axis `order[i]`.

    Inputs:
        x: T (any).

    Arguments:
        order: I0 on, ints, default (). None reverses them. ND4J may pass it as input 1.

    Outputs:
        y: T, picked(x.shape, source).

    Where:
        source: permutation(order, x.rank)

    Gradients:
        x: permute(grad.y, inverse(source))

    Independent axes:
        x: source
        y: other_axes(x.rank, [])

    Traits:
        reorders: source

    Also:
        Transpose: imported from TensorFlow
        Transpose: imported from ONNX
    """

def reshape(
    x: ArrayLike,
    shape: int | Sequence[int],
    copy_zeros: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy the elements, in row-major order, into another shape. One size of -1 is inferred.

    Inputs:
        x: T (any).

    Arguments:
        shape: I0 on, ints, at least -1. ND4J may put -99 or -102 first, or pass it as input 1.
        copy_zeros: by name, flag, default False. A size of 0 stands for that of x along the same axis, as in ONNX.

    Outputs:
        y: T, reshaped(x.shape, shape, copy_zeros).

    Gradients:
        x: reshape(grad.y, x.shape)

    Traits:
        view: True

    Also:
        Reshape: imported from TensorFlow
    """

def scatter_add(
    like: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    axis: int = 0,
    from_end: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add slices, in order, to zeros in the shape of `like`: the adjoint of `gather`.

    Inputs:
        like: any, only its shape is used.
        indices: ints.
        updates: T (numeric), [*like.shape[:axis], *indices.shape, *like.shape[axis + 1:]].

    Arguments:
        axis: by name, axis, default 0.
        from_end: by name, flag, default False. A negative index counts from the end.

    Outputs:
        y: T, like.shape.

    Gradients:
        updates: gather(grad.y, indices, axis, from_end=from_end)

    Independent axes:
        like: other_axes(axis, [])
        updates: other_axes(axis, [])
        y: other_axes(axis, [])

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def slice(
    x: ArrayLike,
    starts: int | Sequence[int],
    ends: int | Sequence[int],
    axes: int | Sequence[int] | None = None,
    steps: int | Sequence[int] = 1,
    is_index: int | Sequence[int] = 0,
    like_numpy: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy `x[start:end:step]` along each of the axes.

    As in ONNX, a negative start or end counts from the end, and both are then clamped to the axis.

    Inputs:
        x: T (any).

    Arguments:
        starts: by name, ints.
        ends: by name, ints, len(starts) items.
        axes: by name, ints, len(starts) items, default other_axes(len(starts), []).
        steps: by name, ints, len(starts) items, default 1.
        is_index: by name, ints, len(starts) items, at least 0, at most 1, default 0. Where it is 1, just the start's cell is taken, and must be there.
        like_numpy: by name, flag, default False. Going backward from before the first cell takes none. In ONNX it takes that cell.

    Outputs:
        y: T, sliced(x.shape, starts, ends, axes, steps, is_index, like_numpy).

    Where:
        every: on_axes(steps, axes, x.rank, 1)
        first: first_cells(x.shape, on_axes(starts, axes, x.rank, 0), every)

    Requires:
        0 not in steps: a step cannot be 0

    Gradients:
        x: slice_bp(x, grad.y, starts, ends, axes, steps, is_index, like_numpy)

    Independent axes:
        x: untouched(axes, x.rank)
        y: untouched(axes, x.rank)

    Traits:
        slices: [first, every]
        channels_last.axes: moved_last(x.rank, axes)

    Also:
        Slice: imported from ONNX
    """

def slice_bp(
    x: ArrayLike,
    dy: ArrayLike,
    starts: int | Sequence[int],
    ends: int | Sequence[int],
    axes: int | Sequence[int] | None = None,
    steps: int | Sequence[int] = 1,
    is_index: int | Sequence[int] = 0,
    like_numpy: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put a slice back in its place, amid zeros in the shape of x: the adjoint of `slice`.

    Inputs:
        x: any, only its shape is used.
        dy: T (floats), sliced(x.shape, starts, ends, axes, steps, is_index, like_numpy).

    Arguments:
        starts: by name, ints.
        ends: by name, ints, len(starts) items.
        axes: by name, ints, len(starts) items, default other_axes(len(starts), []).
        steps: by name, ints, len(starts) items, default 1.
        is_index: by name, ints, len(starts) items, at least 0, at most 1, default 0. Where it is 1, just the start's cell is taken, and must be there.
        like_numpy: by name, flag, default False. Going backward from before the first cell takes none. In ONNX it takes that cell.

    Outputs:
        dx: T, x.shape.

    Where:
        every: on_axes(steps, axes, x.rank, 1)
        first: first_cells(x.shape, on_axes(starts, axes, x.rank, 0), every)

    Requires:
        0 not in steps: a step cannot be 0

    Body:
        dx: unsliced(ops, dy, x, first, every)

    Gradients:
        dy: slice(grad.dx, starts, ends, axes, steps, is_index, like_numpy)

    Independent axes:
        x: untouched(axes, x.rank)
        dy: untouched(axes, x.rank)
        dx: untouched(axes, x.rank)
    """

def squeeze(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x without some axes, which must have size 1.

    Inputs:
        x: T (any).

    Arguments:
        axes: by name, axes, default all.

    Outputs:
        y: T, reduce(x.shape, axes, False).

    Requires:
        reduce(x.shape, axes, True) == x.shape: each of the axes must have size 1

    Gradients:
        x: unsqueeze(grad.y, [*axes])

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, False)

    Traits:
        view: True
    """

def unsqueeze(
    x: ArrayLike,
    axes: int | Sequence[int],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x with new axes of size 1.

    Inputs:
        x: T (any).

    Arguments:
        axes: by name, ints. They count in the result.

    Outputs:
        y: T, unsqueezed(x.shape, axes).

    Gradients:
        x: squeeze(grad.y, axes or 'none')

    Independent axes:
        x: other_axes(x.rank, [])
        y: untouched(axes, x.rank + len(axes))

    Traits:
        view: True

    Also:
        ExpandDims: imported from TensorFlow
        Unsqueeze: imported from ONNX
        Unsqueeze: imported from ONNX
    """

def col2im(
    col: ArrayLike,
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    image_size: int | Sequence[int] | None = None,
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    kernel_size: int | Sequence[int] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add each tap of each window to the cell that it covers: the adjoint of `im2col`.

    Overlaps are summed, not averaged, and taps in the padding are dropped.

    Inputs:
        col: T (any), [N, C, KH, KW, OH, OW].

    Arguments:
        stride: I0 and I1, pair, at least 1, default (1, 1).
        padding: I2 and I3, pair, at least 0, default (0, 0).
        image_size: I4 and I5, pair, at least 0, default covered(col.shape[4:], kernel_size, stride, padding, dilation, padding_mode).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        kernel_size: by name, pair, at least 1, default [KH, KW]. If given, it is checked against col.

    Outputs:
        image: T, [N, C, *image_size].

    Where:
        counts: windows(image_size, kernel_size, stride, padding, dilation, padding_mode)
        before: padding_before(image_size, kernel_size, stride, padding, dilation, padding_mode)

    Requires:
        [KH, KW] == kernel_size: col must have kernel_size taps
        [OH, OW] == counts: col must have as many windows as fit in image_size

    Gradients:
        col: im2col(grad.image, kernel_size, stride, padding, dilation, padding_mode)

    Independent axes:
        col: [0, 1]
        image: [0, 1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def im2col(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    pad_value: float = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy out every tap of every sliding window.

    Along an axis, tap u of window y reads cell `y * stride - before + u * dilation`. Mode VALID pads
    both ends by `padding`. SAME and CAUSAL ignore it, and pad so that there are `ceil(size / stride)`
    windows: SAME evenly, with an odd cell at the far end, and CAUSAL at the near end alone.

    Inputs:
        x: T (any), [N, C, H, W].

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        pad_value: T0, real, default 0. The value of padded cells.

    Outputs:
        col: T, [N, C, *kernel_size, *counts].

    Where:
        counts: windows([H, W], kernel_size, stride, padding, dilation, padding_mode)
        before: padding_before([H, W], kernel_size, stride, padding, dilation, padding_mode)

    Gradients:
        x: im2col_bp(x, grad.col, kernel_size, stride, padding, dilation, padding_mode)

    Independent axes:
        x: [0, 1]
        col: [0, 1]
    """

def im2col_bp(
    x: ArrayLike,
    g: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    padding: int | Sequence[int] = (0, 0),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    pad_value: float = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The gradient of `im2col`: add each entry of g to the cell of x that it was read from.

    Inputs:
        x: T (any), [N, C, H, W], only its shape is used.
        g: any, [N, C, *kernel_size, *counts], converted to T.

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, default (0, 0).
        dilation: I6 and I7, pair, at least 1, default (1, 1).
        padding_mode: I8, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        pad_value: T0, real, default 0. Has no effect; it lets im2col's arguments be reused.

    Outputs:
        dx: T, x.shape.

    Where:
        counts: windows([H, W], kernel_size, stride, padding, dilation, padding_mode)
        before: padding_before([H, W], kernel_size, stride, padding, dilation, padding_mode)

    Gradients:
        g: im2col(grad.dx, kernel_size, stride, padding, dilation, padding_mode)

    Independent axes:
        x: [0, 1]
        g: [0, 1]
        dx: [0, 1]

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """
