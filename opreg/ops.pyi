"""One function for each registered op. Generated from the specs by `make generate`."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, Literal

from numpy.typing import ArrayLike, DTypeLike, NDArray

def __getattr__(name: str) -> Callable[..., Any]: ...

def flatten_all(
    arrays: Sequence[ArrayLike],
    order: int = 99,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Read each array in one order, and join them all in a vector. It is ND4J's `flatten`, which hands it such calls.

    Inputs:
        arrays: T (any), one or more.

    Arguments:
        order: I0, int, default 99. 99 is row-major, and 102 column-major.

    Outputs:
        y: T, [total_size(arrays)].

    Requires:
        order in [99, 102]: order must be 99 or 102

    Body:
        y: concat(as_vectors(arrays, order == 102), 0)
    """

def repeat(
    x: ArrayLike,
    counts: int | Sequence[int],
    axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Repeat each slice along an axis in its place. ND4J passes the counts, and then the axis, as IArgs.

    Inputs:
        x: T (any).

    Arguments:
        counts: by name, ints, at least 0. One for all the slices, or one for each.
        axis: by name, axis.

    Outputs:
        y: T, resized(x.shape, axis, length).

    Where:
        length: counts[0] * x.shape[axis] if len(counts) == 1 else sum(counts)

    Requires:
        len(counts) == 1 or len(counts) == x.shape[axis]: there must be one count, or one for each slice

    Body:
        y: repeated(ops, x, counts, axis)

    Independent axes:
        x: other_axes(x.rank, [axis])
        y: other_axes(x.rank, [axis])
    """

def reverse(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] = 'none',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x backward along the axes. With no axes it is a plain copy.

    Inputs:
        x: T (any).

    Arguments:
        axes: I0 on or as input 1, axes, default none.

    Outputs:
        y: T, x.shape.

    Body:
        y: backward(x, axes)

    Gradients:
        x: reverse(grad.y, axes)

    Also:
        reverse_v2: an alias
        ReverseV2: imported from TensorFlow
    """

reverse_v2 = reverse

def reverse_sequence(
    x: ArrayLike,
    lengths: ArrayLike,
    sequence_axis: int,
    batch_axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Reverse as many of each example's first steps as its length says.

    Inputs:
        x: T (any).
        lengths: ints, [x.shape[batch_axis]].

    Arguments:
        sequence_axis: I0, axis.
        batch_axis: I1, axis.

    Outputs:
        y: T, x.shape.

    Requires:
        sequence_axis != batch_axis: the two axes must differ

    Body:
        y: partly_reversed(ops, x, lengths, sequence_axis, batch_axis)

    Gradients:
        x: reverse_sequence(grad.y, lengths, sequence_axis, batch_axis)

    Independent axes:
        x: [batch_axis, *other_axes(x.rank, [batch_axis, sequence_axis])]
        lengths: [0]
        y: [batch_axis, *other_axes(x.rank, [batch_axis, sequence_axis])]

    Also:
        ReverseSequence: imported from TensorFlow
        ReverseSequence: imported from ONNX
    """

def roll(
    x: ArrayLike,
    shifts: int | Sequence[int],
    axes: int | Sequence[int] = (),
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Move each element on by a shift, and bring those that pass the end round to the start.

    With no axes, x is rolled as one row-major vector. ND4J may pass one shift and then the axes as IArgs.

    Inputs:
        x: T (any).

    Arguments:
        shifts: by name or as input 1, ints, max(len(axes), 1) items.
        axes: by name or as input 2, ints, default ().

    Outputs:
        y: T, x.shape.

    Where:
        along: from_zero(axes, x.rank)

    Body:
        y: rolled(ops, x, shifts, along) if along else rolled(ops, x.reshape(x.size), shifts, [0]).reshape(x.shape)

    Independent axes:
        x: other_axes(x.rank, along) if along else []
        y: other_axes(x.rank, along) if along else []

    Also:
        Roll: imported from TensorFlow
    """

def split(
    x: ArrayLike,
    parts: int,
    axis: int = 0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Cut x into equal parts along an axis.

    Inputs:
        x: T (any).

    Arguments:
        parts: I0, int, at least 1.
        axis: I1 or as input 1, axis, default 0. ND4J may also pass it ahead of x.

    Outputs:
        ys: T, resized(x.shape, axis, each), parts of them.

    Where:
        each: x.shape[axis] // parts

    Requires:
        x.shape[axis] % parts == 0: parts must divide the axis

    Gradients:
        x: concat(grad.ys, axis)

    Independent axes:
        x: other_axes(x.rank, [axis])
        ys: other_axes(x.rank, [axis])

    Also:
        Split: imported from TensorFlow
    """

def split_v(
    x: ArrayLike,
    sizes: int | Sequence[int],
    axis: int = 0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Cut x into parts of these sizes along an axis.

    Inputs:
        x: T (any).

    Arguments:
        axis: I0 or as input 2, axis, default 0.
        sizes: by name or as input 1, ints, at least 0.

    Outputs:
        ys: T, resized(x.shape, axis, sizes[index]), len(sizes) of them.

    Requires:
        sum(sizes) == x.shape[axis]: the sizes must add up to that of the axis

    Gradients:
        x: concat(grad.ys, axis)

    Independent axes:
        x: other_axes(x.rank, [axis])
        ys: other_axes(x.rank, [axis])
    """

def stack(
    arrays: Sequence[ArrayLike],
    axis: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Join arrays of one shape along a new axis.

    Inputs:
        arrays: T (any), one or more.

    Arguments:
        axis: I0, int, default 0. It counts in the result.

    Outputs:
        y: T, stacked(arrays, along).

    Where:
        along: axis % (arrays[0].rank + 1)

    Requires:
        -arrays[0].rank - 1 <= axis <= arrays[0].rank: axis must be one of the result's

    Body:
        y: concat(each_with_axis(ops, arrays, along), along)

    Also:
        pack: an alias
        Pack: an alias
        Pack: imported from TensorFlow
    """

pack = stack

Pack = stack

def strided_slice(
    x: ArrayLike,
    begins: int | Sequence[int],
    ends: int | Sequence[int],
    begin_mask: int = 0,
    ellipsis_mask: int = 0,
    end_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_mask: int = 0,
    steps: int | Sequence[int] = 1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Index x as NumPy does, with one item for each begin.

    By its bit in the masks, an item is `...`, or else `None`, or else the integer `begin`, or else
    `begin:end:step` less any bound that is masked. ND4J may pass all the begins, ends and steps as I5 on.

    Inputs:
        x: T (any).

    Arguments:
        begin_mask: I0, int, at least 0, default 0.
        ellipsis_mask: I1, int, at least 0, default 0.
        end_mask: I2, int, at least 0, default 0.
        new_axis_mask: I3, int, at least 0, default 0.
        shrink_mask: I4, int, at least 0, default 0.
        begins: by name or as input 1, ints.
        ends: by name or as input 2, ints, len(begins) items.
        steps: by name or as input 3, ints, len(begins) items, default 1.

    Outputs:
        y: T.

    Requires:
        0 not in steps: a step cannot be 0

    Body:
        y: indexed(x, begins, ends, steps, begin_mask, ellipsis_mask, end_mask, new_axis_mask, shrink_mask)

    Also:
        stridedslice: an alias
        StridedSlice: imported from TensorFlow
    """

stridedslice = strided_slice

def tile(
    x: ArrayLike,
    counts: int | Sequence[int],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Repeat the whole of x so many times along each axis.

    Inputs:
        x: T (any).

    Arguments:
        counts: I0 on or as input 1, ints, at least 0.

    Outputs:
        y: T, times(x.shape, counts).

    Requires:
        len(counts) == x.rank: there must be a count for each axis

    Body:
        y: tiled(ops, x, counts)

    Independent axes:
        x: left_alone(counts)
        y: left_alone(counts)

    Also:
        Tile: imported from TensorFlow
        Tile: imported from ONNX
    """

def unstack(
    x: ArrayLike,
    axis: int = 0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give each slice along an axis, without that axis.

    Inputs:
        x: T (any).

    Arguments:
        axis: I0, axis, default 0.

    Outputs:
        ys: T, reduce(x.shape, [axis], False), x.shape[axis] of them.

    Gradients:
        x: stack(grad.ys, axis)

    Independent axes:
        x: other_axes(x.rank, [axis])
        ys: kept_axes(x.rank, [axis], False)

    Also:
        unpack: an alias
    """

unpack = unstack

def dot_product_attention(
    queries: ArrayLike,
    keys: ArrayLike,
    values: ArrayLike,
    mask: ArrayLike | None = None,
    scaled: bool = True,
    with_weights: bool = False,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Mix the values by the softmax, over the keys, of each query's dot products with them.

    Steps lie along the last axis, and a head axis may follow the batch. A key that is masked out has 1e9
    taken from its scores, and NaN or infinity in it or its value does no harm.

    Inputs:
        queries: T (floats), [N, *heads, F, Q].
        keys: T (floats), [N, *heads, F, K].
        values: T (floats), [N, *heads, V, K].
        mask: any, [N, K], converted to bool, optional.

    Arguments:
        scaled: I0, flag, default True. The scores are divided by the root of F.
        with_weights: I1, flag, default False.

    Outputs:
        y: T, [N, *heads, V, Q].
        weights: T, [N, *heads, K, Q], only with with_weights.

    Body:
        scores: matmul(harmless(ops, keys, mask), queries, True) / (max(F, 1) ** 0.5 if scaled else 1)
        weights: softmax(scores if mask is None else where(spread(ops, mask, keys)[..., 0, :, None], scores, scores - 1e9), -2)
        y: matmul(harmless(ops, values, mask), weights)

    Tolerance:
        range: 1e-10 to 30 in float32, 1e-90 to 30 in float64
        reason: Scores must stay far below the mask's 1e9, and the exponential magnifies their rounding.
    """

def multi_head_dot_product_attention(
    queries: ArrayLike,
    keys: ArrayLike,
    values: ArrayLike,
    wq: ArrayLike,
    wk: ArrayLike,
    wv: ArrayLike,
    wo: ArrayLike,
    mask: ArrayLike | None = None,
    scaled: bool = True,
    with_weights: bool = False,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Project the queries, keys and values for each head, apply `dot_product_attention`, and project the heads' results together.

    Inputs:
        queries: T (floats), [N, FQ, Q].
        keys: T (floats), [N, FK, K].
        values: T (floats), [N, FV, K].
        wq: T (floats), [H, P, FQ].
        wk: T (floats), [H, P, FK].
        wv: T (floats), [H, V, FV].
        wo: T (floats), [H * V, O].
        mask: any, [N, K], converted to bool, optional.

    Arguments:
        scaled: I0, flag, default True. The scores are divided by the root of F.
        with_weights: I1, flag, default False.

    Outputs:
        y: T, [N, O, Q].
        weights: T, [N, H, K, Q], only with with_weights.

    Body:
        heads: dot_product_attention(projected(wq, queries), projected(wk, harmless(ops, keys, mask)), projected(wv, harmless(ops, values, mask)), mask, scaled, True)
        weights: heads[1]
        y: wo.T @ heads[0].reshape(N, H * V, Q)

    Independent axes:
        queries: [0]
        keys: [0]
        values: [0]
        mask: [0]
        y: [0]
        weights: [0]

    Tolerance:
        range: 1e-06 to 2 in float32, 1e-50 to 2 in float64
        reason: Scores must stay far below the mask's 1e9, and the exponential magnifies their rounding.
    """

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

def conv1d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int = -1,
    stride: int = 1,
    padding: int = 0,
    dilation: int = 1,
    padding_mode: Literal['VALID', 'SAME', 'CAUSAL'] | int = 'VALID',
    data_format: Literal['NCW', 'NWC'] | int = 'NCW',
    weights_format: Literal['XIO', 'OIX', 'OXI'] | int = 'XIO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convolve sequences, with no kernel flip.

    Inputs:
        x: floats, [N, C, W] for NCW or [N, W, C] for NWC, converted to T.
        w: T (floats), [K, C, O] for XIO or [O, C, K] for OIX or [O, K, C] for OXI.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0, int, default -1. If above 0, it is checked against w.
        stride: I1, int, at least 1, default 1.
        padding: I2, int, at least 0, at most 2305843009213693952, default 0.
        dilation: I3, int, at least 1, default 1.
        padding_mode: I4, VALID (0) or SAME (1) or CAUSAL (2), default VALID.
        data_format: I5, NCW (0) or NWC (1), default NCW.
        weights_format: I6, XIO (0) or OIX (1) or OXI (2), default XIO.

    Outputs:
        y: T, [N, O, *counts] for NCW or [N, *counts, O] for NWC.

    Where:
        size: [W]
        taps: [K]
        counts: windows(size, taps, [stride], [padding], [dilation], padding_mode)
        pads: margins(size, taps, [stride], [padding], [dilation], padding_mode)

    Requires:
        has_taps(taps, [kernel_size]): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == O: bias must have one value for each output channel, and rank 2 at most

    Body:
        y: at_any_rank(ops, x, w, bias, stride, padding, dilation, padding_mode, data_format, weights_format)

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
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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

def conv3dnew(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    kernel_size: int | Sequence[int] = -1,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME'] | int = 'VALID',
    data_format: Literal['NCDHW', 'NDHWC'] | int = 'NCDHW',
    weights_format: Literal['ZYXIO', 'OIZYX', 'OZYXI'] | int = 'ZYXIO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Convolve volumes, with no kernel flip.

    Inputs:
        x: floats, [N, C, D, H, W] for NCDHW or [N, D, H, W, C] for NDHWC, converted to T.
        w: T (floats), [KD, KH, KW, C, O] for ZYXIO or [O, C, KD, KH, KW] for OIZYX or [O, KD, KH, KW, C] for OZYXI.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0 to I2, ints, 3 items, default -1. If above 0, it is checked against w.
        stride: I3 to I5, ints, 3 items, at least 1, default 1.
        padding: I6 to I8, ints, 3 items, at least 0, at most 2305843009213693952, default 0.
        dilation: I9 to I11, ints, 3 items, at least 1, default 1.
        padding_mode: I12, VALID (0) or SAME (1), default VALID.
        data_format: I13, NCDHW (0) or NDHWC (1), default NCDHW.
        weights_format: I14, ZYXIO (0) or OIZYX (1) or OZYXI (2), default ZYXIO.

    Outputs:
        y: T, [N, O, *counts] for NCDHW or [N, *counts, O] for NDHWC.

    Where:
        size: [D, H, W]
        taps: [KD, KH, KW]
        counts: windows(size, taps, stride, padding, dilation, padding_mode)
        pads: margins(size, taps, stride, padding, dilation, padding_mode)
        channels: O

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Body:
        y: at_any_rank(ops, x, w, bias, stride, padding, dilation, padding_mode, data_format, weights_format)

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
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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

def sconv2d(
    x: ArrayLike,
    w: ArrayLike,
    pointwise: ArrayLike | None = None,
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
    """Apply `depthwise_conv2d`, then mix its channels with a convolution of one tap, and then add the bias.

    ND4J may leave the pointwise weights out, and pass the bias in their place.

    Inputs:
        x: floats, [N, C, H, W] for NCHW or [N, H, W, C] for NHWC, converted to T.
        w: T (floats), [KH, KW, C, O] for YXIO or [O, C, KH, KW] for OIYX or [O, KH, KW, C] for OYXI.
        pointwise: T (floats), [1, 1, C * O, P] for YXIO or [P, C * O, 1, 1] for OIYX or [P, 1, 1, C * O] for OYXI, optional.
        bias: floats, converted to T, optional.

    Arguments:
        kernel_size: I0 and I1, pair, default (-1, -1). If above 0, it is checked against w.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        padding: I4 and I5, pair, at least 0, at most 2305843009213693952, default (0, 0).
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
        channels: C * O if pointwise is None else P

    Requires:
        has_taps(taps, kernel_size): w must have taps, and as many as kernel_size if that is given
        bias is None or bias.rank <= 2 and bias.size == channels: bias must have one value for each output channel, and rank 2 at most

    Body:
        deep: depthwise_conv2d(x, w, bias if pointwise is None else None, -1, stride, padding, dilation, padding_mode, data_format, weights_format)
        y: deep if pointwise is None else conv2d(deep, pointwise, bias, padding_mode='SAME', data_format=data_format, weights_format=weights_format)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-90 to 1e+90 in float64
        reason: The first convolution can leave the range, though the second would bring it back.
    """

def eye(
    rows: int,
    columns: int | None = None,
    batch: int | Sequence[int] = (),
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give a matrix with ones on its diagonal, or a batch of them.

    ND4J may put -99 or -102 ahead of the IArgs, or pass those as inputs. It gives the dtype's code as T0.

    Arguments:
        rows: I0, int, at least 0.
        columns: I1, int, at least 0, default rows.
        batch: I2 on, ints, at least 0, default ().
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, [*batch, rows, columns].

    Body:
        diagonal: range(rows, dtype=int64)[:, None] == range(columns, dtype=int64)
        y: broadcast_to(diagonal.astype(dtype), [*batch, rows, columns])
    """

def fill(
    shape: int | Sequence[int],
    value: float,
    dtype: DTypeLike | int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give an array with one value throughout, by default as int32 or float32.

    ND4J passes the value as input 1, whose dtype the result then has; or as T0, or as I0.

    Arguments:
        shape: by name or as input 0, ints, at least 0.
        value: by name, real.
        dtype: by name, dtype, default dtype_for(value).

    Outputs:
        y: dtype, shape.

    Requires:
        holds(dtype, value): dtype must hold the value

    Body:
        y: broadcast_to(scalar(value, dtype), shape)
    """

def lin_space(
    count: int,
    start: float,
    stop: float,
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give so many evenly spaced numbers, with both ends among them.

    ND4J may pass the start, the stop and the count as inputs, and the result then has the dtype of the first.

    Arguments:
        count: I0, int, at least 0.
        start: T0, real.
        stop: T1, real.
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, [count].

    Body:
        i: range(count, dtype=float64)
        last: max(count - 1, 1)
        y: where(i < last, i * ((stop - start) / last) + start, stop).astype(dtype)
    """

def onehot(
    indices: ArrayLike,
    depth: int,
    axis: int = -1,
    on: float = 1,
    off: float = 0,
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give each index as a line along a new axis, which is on at that index and off elsewhere. One out of range is all off.

    Inputs:
        indices: ints.

    Arguments:
        axis: I0, int, default -1. It counts in the result.
        depth: I1 or as input 1, int, at least 1.
        on: T0 or as input 2, real, default 1.
        off: T1 or as input 3, real, default 0.
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, [*indices.shape[:along], depth, *indices.shape[along:]].

    Where:
        along: axis % (indices.rank + 1)
        others: other_axes(indices.rank + 1, [along])

    Requires:
        -indices.rank - 1 <= axis <= indices.rank: axis must be one of the result's
        holds(dtype, on) and holds(dtype, off): dtype must hold on and off

    Body:
        is_on: unsqueeze(indices.astype(int64), along) == unsqueeze(range(depth, dtype=int64), others)
        y: where(is_on, scalar(on, dtype), scalar(off, dtype))

    Independent axes:
        indices: other_axes(indices.rank, [])
        y: others
    """

def ones_as(
    x: ArrayLike,
    dtype: DTypeLike | int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give ones in the shape of x, and by default in its dtype.

    Inputs:
        x: T (any), only its shape is used.

    Arguments:
        dtype: by name, dtype, default none.

    Outputs:
        y: T if dtype is None else dtype, x.shape.

    Body:
        y: fill(x.shape, 1, T if dtype is None else dtype)

    Independent axes:
        every tensor: all

    Also:
        OnesLike: imported from TensorFlow
    """

def range(
    start: float,
    limit: float | None = None,
    step: float = 1,
    dtype: DTypeLike | int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Count from the start, by a step, to short of the limit; or with no limit, from 0 to short of the start.

    The dtype is by default int32 if all three are integers, and otherwise float32. ND4J may pass them as
    IArgs, or as inputs, and the result then has the dtype of the first.

    Arguments:
        start: T0, real.
        limit: T1, real, default none.
        step: T2, real, default 1.
        dtype: by name, dtype, default dtype_for(start, limit, step).

    Outputs:
        y: dtype, [count].

    Where:
        first: 0.0 if limit is None else start
        count: steps_between(0 if limit is None else start, start if limit is None else limit, step, dtype)
        whole: as_integers(dtype, 0 if limit is None else start, step, count)

    Requires:
        step != 0: step cannot be 0
    """

def rank(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the number of axes of x.

    Inputs:
        x: any, only its shape is used.

    Outputs:
        y: int32, [].

    Body:
        y: cast(x.rank, int32)
    """

def sequence_mask(
    lengths: ArrayLike,
    min_steps: int = 0,
    dtype: DTypeLike | int = 'bool',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell which steps lie within each length. The new last axis is as long as the longest, or as `min_steps` if that is more.

    Inputs:
        lengths: ints.

    Arguments:
        min_steps: I0 or as input 1, int, at least 0, default 0.
        dtype: I1, dtype, default bool.

    Outputs:
        mask: dtype.

    Body:
        longest: maximum(reduce_max(lengths), 0)
        steps: range(count_indices(longest, min_steps + 1).size - 1, dtype=int64)
        mask: (steps < lengths.astype(int64)[..., None]).astype(dtype)
    """

def shape_of(
    x: ArrayLike,
    dtype: DTypeLike | int = 'int64',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the shape of x, as a vector.

    Inputs:
        x: any, only its shape is used.

    Arguments:
        dtype: I0, dtype, default int64.

    Outputs:
        y: dtype, [x.rank].

    Requires:
        holds_sizes(dtype, x.shape): dtype must hold every size

    Body:
        y: vector_of(x.shape, dtype)

    Also:
        shape: an alias
    """

shape = shape_of

def size(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the number of elements in x.

    Inputs:
        x: any, only its shape is used.

    Outputs:
        y: int64, [].

    Body:
        y: cast(x.size, int64)
    """

def zeros_as(
    x: ArrayLike,
    dtype: DTypeLike | int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give zeros in the shape of x, and by default in its dtype.

    Inputs:
        x: T (any), only its shape is used.

    Arguments:
        dtype: by name, dtype, default none.

    Outputs:
        y: T if dtype is None else dtype, x.shape.

    Body:
        y: fill(x.shape, 0, T if dtype is None else dtype)

    Independent axes:
        every tensor: all

    Also:
        zeros_like: an alias
        zeroslike: an alias
        ZerosLike: imported from TensorFlow
    """

zeros_like = zeros_as

zeroslike = zeros_as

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
        Acos: imported from TensorFlow
        Acos: imported from ONNX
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
        Acosh: imported from TensorFlow
        Acosh: imported from ONNX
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
        Asin: imported from TensorFlow
        Asin: imported from ONNX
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
        Asinh: imported from TensorFlow
        Asinh: imported from ONNX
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
        Atan: imported from TensorFlow
        Atan: imported from ONNX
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
        Atanh: imported from TensorFlow
        Atanh: imported from ONNX
    """

atanh = arctanh

def assign(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give y, in the dtype of x and the shape that both broadcast to.

    Inputs:
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: where(False, x, y)

    Also:
        set: an alias
        copy: an alias
        call_inplace: allowed
    """

set = assign

copy = assign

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
        BitwiseAnd: imported from TensorFlow
        BitwiseAnd: imported from ONNX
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
        BitwiseOr: imported from TensorFlow
        BitwiseOr: imported from ONNX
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
        BitwiseXor: imported from TensorFlow
        BitwiseXor: imported from ONNX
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
        LogicalAnd: imported from TensorFlow
        And: imported from ONNX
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
        LogicalNot: imported from TensorFlow
        Not: imported from ONNX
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
        LogicalOr: imported from TensorFlow
        Or: imported from ONNX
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
        Xor: imported from ONNX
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
        Ceil: imported from TensorFlow
        Ceil: imported from ONNX
    """

def clipbyvalue(
    x: ArrayLike,
    low: float,
    high: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Clamp x to between two numbers. NaN stays NaN.

    Inputs:
        x: T (floats).

    Arguments:
        low: T0, real.
        high: T1, real.

    Outputs:
        y: T, x.shape.

    Requires:
        low <= high: low must not exceed high

    Body:
        y: minimum(maximum(x, low), high)

    Also:
        ClipByValue: an alias
        call_inplace: allowed
    """

ClipByValue = clipbyvalue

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
        Cos: imported from TensorFlow
        Cos: imported from ONNX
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
        Cosh: imported from TensorFlow
        Cosh: imported from ONNX
    """

def crelu(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Join `relu(x)` and `relu(-x)` along the last axis.

    Inputs:
        x: T (floats), [*batch, C].

    Outputs:
        y: T, [*batch, 2 * C].

    Body:
        y: concat([relu(x), relu(-x)], -1)
    """

def cube(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x * x * x`. Integers wrap.

    Inputs:
        x: T (numeric).

    Outputs:
        y: T, x.shape.

    Body:
        y: x * x * x

    Also:
        call_inplace: allowed
    """

def digamma(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the derivative of `lgamma`. It is infinite at 0, and NaN at the negative integers.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: gamma_slope(ops, x.astype(float64)).astype(T)

    Also:
        call_inplace: allowed
        Digamma: imported from TensorFlow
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

def divide_no_nan(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide x by y, but give 0 where y is 0.

    Inputs:
        x: T (floats).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: where(y == 0, 0, x / where(y == 0, 1, y))

    Also:
        call_inplace: allowed
        DivNoNan: imported from TensorFlow
    """

def elu(
    x: ArrayLike,
    alpha: float = 1.0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give x where it is not negative, and `alpha * (exp(x) - 1)` elsewhere.

    Inputs:
        x: T (floats).

    Arguments:
        alpha: T0, real, default 1.0.

    Outputs:
        y: T, x.shape.

    Body:
        y: where(x >= 0, x, alpha * expm1(minimum(x, 0)))

    Gradients:
        x: where(x >= 0, grad.y, alpha * exp(minimum(x, 0)) * grad.y)

    Also:
        call_inplace: allowed
        Elu: imported from TensorFlow
        Elu: imported from ONNX
    """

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

    Traits:
        computes: equal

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

def erfc(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `1 - erf(x)`, with every digit where that is tiny.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * (-1.1283791670955126 * exp(-x * x))

    Independent axes:
        every tensor: all

    Also:
        call_inplace: allowed
        Erfc: imported from TensorFlow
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
        Expm1: imported from TensorFlow
        Expm1: imported from ONNX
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
        Floor: imported from TensorFlow
        Floor: imported from ONNX
    """

floor = Floor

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
        FloorDiv: imported from TensorFlow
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
        FloorMod: imported from TensorFlow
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
        Greater: imported from ONNX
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
        GreaterOrEqual: imported from ONNX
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

def hardsigmoid(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Clamp `0.2 * x + 0.5` to between 0 and 1.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: hard_sigmoid(x)

    Also:
        call_inplace: allowed
    """

def hardtanh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Clamp x to between -1 and 1.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: clipbyvalue(x, -1, 1)

    Also:
        call_inplace: allowed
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

    Also:
        IsFinite: imported from TensorFlow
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

    Also:
        IsInf: imported from TensorFlow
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

    Traits:
        computes: isnan

    Also:
        IsNan: imported from TensorFlow
        IsNaN: imported from ONNX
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

    Traits:
        computes: less

    Also:
        Less: imported from ONNX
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

    Also:
        LessOrEqual: imported from ONNX
    """

def lgamma(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the logarithm of the gamma function's magnitude.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Gradients:
        x: grad.y * digamma(x)

    Independent axes:
        every tensor: all

    Tolerance:
        gradient_range: 0.01 to 100 in float32, 0.01 to 100 in float64
        reason: For a large quotient, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
        Lgamma: imported from TensorFlow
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
        Log1p: imported from TensorFlow
        Log1p: imported from ONNX
    """

log1p = Log1p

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

def mergeadd(
    arrays: Sequence[ArrayLike],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up arrays of one shape, pairwise.

    Inputs:
        arrays: T (numeric), one or more.

    Outputs:
        y: T, one_shape(arrays).

    Body:
        y: pairwise(ops, 'add', arrays)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        mergesum: an alias
        add_n: an alias
        addn: an alias
        accumulate_n: an alias
        accumulaten: an alias
        AddN: imported from TensorFlow
    """

mergesum = mergeadd

add_n = mergeadd

addn = mergeadd

accumulate_n = mergeadd

accumulaten = mergeadd

def mergeavg(
    arrays: Sequence[ArrayLike],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Average arrays of one shape, element by element.

    Inputs:
        arrays: T (floats), one or more.

    Outputs:
        y: T, one_shape(arrays).

    Body:
        y: mergeadd(arrays) / len(arrays)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def mergemax(
    arrays: Sequence[ArrayLike],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest of arrays of one shape, element by element. NaN wins. On a tie, the gradient goes to the first.

    Inputs:
        arrays: T (numeric), one or more.

    Outputs:
        y: T, one_shape(arrays).

    Body:
        y: pairwise(ops, 'maximum', arrays)

    Also:
        MergeMax: an alias
    """

MergeMax = mergemax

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

def mod(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the remainder of x over y. For floats it has the sign of y, and for integers that of x, as in C.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: x % y if floating(T) == T else x - x / y * y

    Tolerance:
        gradient_range: 0.01 to 100 in float32, 0.01 to 100 in float64
        reason: For a large quotient, one step of a finite difference spans whole periods.

    Also:
        call_inplace: allowed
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

def prelu(
    x: ArrayLike,
    slopes: ArrayLike,
    shared_axes: int | Sequence[int] | Literal['none'] = 'none',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply the negative elements by slopes that are learned.

    There is one for each element of an example, save that one serves all along the shared axes. They
    may come in any shape.

    Inputs:
        x: T (floats).
        slopes: numeric, converted to T.

    Arguments:
        shared_axes: I0 on, axes, default none.

    Outputs:
        y: T, x.shape.

    Where:
        each: reduce(x.shape, [0, *shared_axes], True)

    Requires:
        x.rank >= 2 and 0 not in shared_axes: x must have a batch axis and another, and only others can be shared
        slopes.size == prod(each): there must be a slope for each element of an example, shared axes aside

    Body:
        y: where(x < 0, slopes.reshape(each) * x, x)

    Also:
        call_inplace: allowed
    """

def rationaltanh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give a rational approximation of `1.7159 * tanh(2 * x / 3)`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        a: clipbyvalue(x, -1e5, 1e5) * (2 / 3)
        factor: 1 + abs(a) + 1.41645 * abs(a) * a * a
        y: 1.7159 * a * factor / (1 + abs(a) * factor)

    Also:
        call_inplace: allowed
    """

def realdiv(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide floats.

    Inputs:
        x: T (floats).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: x / y

    Also:
        RealDiv: an alias
        call_inplace: allowed
    """

RealDiv = realdiv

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
        Reciprocal: imported from TensorFlow
        Reciprocal: imported from ONNX
    """

def rectifiedtanh(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `max(0, tanh(x))`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: relu(tanh(x))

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

def reversedivide(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide y by x, as `divide` does. The result has the dtype of x.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: y / x

    Also:
        RDiv: an alias
        call_inplace: allowed
    """

RDiv = reversedivide

def reversesubtract(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Subtract x from y. The result has the dtype of x.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: y - x

    Also:
        RSub: an alias
        call_inplace: allowed
    """

RSub = reversesubtract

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
        Rint: imported from TensorFlow
        Round: imported from TensorFlow
        Round: imported from ONNX
    """

round = rint

def rshift_bits(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x >> y`, which keeps the sign. A y that is negative, or not below the width, shifts every bit out.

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

def select(
    condition: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take x where the condition holds, and y elsewhere. A condition that is a vector lies along axis 0; `where` broadcasts.

    Inputs:
        condition: bool.
        x: T (any).
        y: any, x.shape, converted to T.

    Outputs:
        z: T, x.shape.

    Requires:
        condition.shape == (x.shape[:1] if condition.rank == 1 else x.shape): the condition must have the shape of x, or lie along its axis 0

    Body:
        z: where(unsqueeze(condition, other_axes(x.rank, [])[condition.rank:]), x, y)

    Also:
        Select: imported from TensorFlow
    """

def selu(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `elu`, with the scale and alpha that keep a mean of 0 and a variance of 1.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: 1.0507009873554805 * elu(x, 1.6732632423543772)

    Also:
        call_inplace: allowed
        Selu: imported from TensorFlow
    """

def shift_bits(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x << y`. A y that is negative, or not below the width, shifts every bit out.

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
        Sign: imported from ONNX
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
        Sin: imported from TensorFlow
        Sin: imported from ONNX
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
        Sinh: imported from TensorFlow
        Sinh: imported from ONNX
    """

def softplus(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `log(1 + exp(x))`, without overflow.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: relu(x) + Log1p(exp(-abs(x)))

    Gradients:
        x: grad.y * sigmoid(x)

    Also:
        call_inplace: allowed
        Softplus: imported from TensorFlow
        Softplus: imported from ONNX
    """

def softsign(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x / (1 + abs(x))`.

    Inputs:
        x: T (floats).

    Outputs:
        y: T, x.shape.

    Body:
        y: x / (1 + abs(x))

    Gradients:
        x: grad.y / (1 + abs(x)) / (1 + abs(x))

    Also:
        call_inplace: allowed
        Softsign: imported from TensorFlow
        Softsign: imported from ONNX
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

def squaredsubtract(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `(x - y) ** 2`. Integers wrap.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: square(x - y)

    Also:
        squareddifference: an alias
        call_inplace: allowed
    """

squareddifference = squaredsubtract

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
        StopGradient: imported from TensorFlow
        PreventGradient: imported from TensorFlow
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
        Tan: imported from TensorFlow
        Tan: imported from ONNX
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
        Atan2: imported from TensorFlow
    """

arctan2 = tf_atan2

atan2 = tf_atan2

def thresholdedrelu(
    x: ArrayLike,
    threshold: float = 0.0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give x where it exceeds the threshold, and 0 elsewhere.

    Inputs:
        x: T (floats).

    Arguments:
        threshold: T0, real, default 0.0.

    Outputs:
        y: T, x.shape.

    Body:
        y: where(x > threshold, x, 0)

    Also:
        call_inplace: allowed
        ThresholdedRelu: imported from ONNX
    """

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
        Invert: imported from TensorFlow
        BitwiseNot: imported from ONNX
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

def truncatediv(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide x by y, and round toward zero. An integer divisor of 0 is an error.

    Inputs:
        x: T (numeric).
        y: numeric, converted to T.

    Outputs:
        z: T, broadcast(x.shape, y.shape).

    Body:
        z: trunc(x / y) if floating(T) == T else x / y

    Tolerance:
        gradient_range: 0.01 to 100 in float32, 0.01 to 100 in float64
        reason: For a large quotient, one step of a finite difference spans whole periods.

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

def dft(
    x: ArrayLike,
    length: int | None = None,
    axis: int = -2,
    inverse: bool = False,
    one_sided: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the discrete Fourier transform along an axis, in float64 and in time proportional to n log n.

    The last axis holds a real value, or a real and an imaginary part. The signal is cut, or padded with zeros, to
    the length. A line with a value that is not finite gives NaN throughout.

    Inputs:
        x: T (floats), [*before, P].

    Arguments:
        length: by name, int, at least 1, at most 1073741824, default 2 * (x.shape[axis] - 1) if inverse and one_sided else x.shape[axis].
        axis: by name, axis, default -2.
        inverse: by name, flag, default False.
        one_sided: by name, flag, default False. The signal is real, and its spectrum has only the first `length // 2 + 1` bins.

    Outputs:
        y: T, [*before[:axis], bins, *before[axis + 1:], 1 if inverse and one_sided else 2].

    Where:
        bins: length // 2 + 1 if one_sided and not inverse else length

    Requires:
        axis < len(before): the last axis is for the parts of a number
        P == 1 + inverse if one_sided else 1 <= P <= 2: the last axis must have 1 part for a real value and 2 for a complex one

    Body:
        y: transformed(ops, x, known(length), axis, inverse, one_sided)

    Independent axes:
        x: other_axes(len(before), [axis])
        y: other_axes(len(before), [axis])

    Tolerance:
        absolute: 1e-12
        range: 0.0001 to 1 in float32, 0.0001 to 1 in float64
        reason: The error of each bin is relative to the whole signal.

    Also:
        DFT: imported from ONNX
        DFT: imported from ONNX
    """

def absolute_difference_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the errors `abs(predictions - labels)`.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        errors: abs(predictions - labels)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def cosine_distance_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the errors `1 - sum(predictions * labels)` along an axis, which they keep with size 1. Nothing is normalised.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.
        axis: I1, axis.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: reduce(predictions.shape, [axis], True)

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        errors: 1 - reduce_sum(predictions * labels, axis, True)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def hinge_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the errors `max(0, 1 - (2 * labels - 1) * predictions)`, for labels of 0 and 1.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        errors: relu(1 - (2 * labels - 1) * predictions)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def huber_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    delta: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh errors that are half the square of the distance up to delta, and go on in a straight line.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.
        delta: T0, real, at least 0.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        distance: abs(predictions - labels)
        near: minimum(distance, delta)
        errors: near * (distance - near / 2)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def l2_loss(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give half the sum of the squares.

    Inputs:
        x: T (floats).

    Outputs:
        loss: T, [].

    Body:
        loss: reduce_sum(x / 2 * x)
    """

def log_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    epsilon: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the cross entropies of probabilities, with epsilon added to each before its logarithm.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.
        epsilon: T0, real, at least 0.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        p: predictions
        against: where(p < 0.5, Log1p(epsilon - minimum(p, 0.5)), log(1 - p + epsilon))
        errors: -labels * log(p + epsilon) - (1 - labels) * against
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def mean_sqerr_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the errors `(predictions - labels) ** 2`.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        errors: square(predictions - labels)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def sigm_cross_entropy_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    smoothing: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the cross entropies of `sigmoid(predictions)`, without overflow.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.
        smoothing: T0, real, at least 0, at most 1. The share of each label that is spread evenly over the classes.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them

    Body:
        p: predictions
        s: labels * (1 - smoothing) + smoothing / 2
        errors: softplus(where(p > 0, -p, p)) + p * where(p > 0, 1 - s, -s)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def softmax_cross_entropy_loss(
    predictions: ArrayLike,
    weights: ArrayLike,
    labels: ArrayLike,
    reduction: Literal['none', 'sum', 'mean_by_weight', 'mean_by_count'] | int,
    smoothing: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Weigh the cross entropies of `softmax(predictions)` along the last axis, which the errors lack.

    Inputs:
        predictions: T (floats).
        weights: any, converted to T. A scalar, or of the errors' rank.
        labels: any, predictions.shape, converted to T.

    Arguments:
        reduction: I0, none (0) or sum (1) or mean_by_weight (2) or mean_by_count (3). The weighted errors; their sum; or that over the sum of the weights, or the count of those that are not 0, once they are broadcast. A divisor of 0 gives 0.
        smoothing: T0, real, at least 0, at most 1. The share of each label that is spread evenly over the classes.

    Outputs:
        loss: T, each if reduction == 'none' else [].

    Where:
        each: predictions.shape[:-1]

    Requires:
        weights.rank in [0, len(each)] and broadcasts_to(weights.shape, each): the weights must be a scalar, or have the rank of the errors and broadcast to them
        predictions.rank > 0: the predictions must have an axis of classes

    Body:
        s: labels * (1 - smoothing) + smoothing / max(predictions.shape[-1], 1)
        errors: softmax_cross_entropy_loss_with_logits(predictions, s)
        loss: weighted(ops, errors, weights, reduction)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def softmax_cross_entropy_loss_with_logits(
    logits: ArrayLike,
    labels: ArrayLike,
    axis: int = -1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `-sum(labels * log_softmax(logits))` along an axis.

    Inputs:
        logits: T (floats).
        labels: any, logits.shape, converted to T.

    Arguments:
        axis: I0, axis, default -1.

    Outputs:
        loss: T, reduce(logits.shape, [axis], False).

    Body:
        loss: reduce_sum(-labels * log_softmax(logits, axis), axis)

    Tolerance:
        range: 1e-10 to 1e+10 in float32, 1e-80 to 1e+80 in float64
        reason: An error, or its sum over the weights, can leave the range, though the mean would fit.
    """

def sparse_softmax_cross_entropy_loss_with_logits(
    labels: ArrayLike,
    logits: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `-log_softmax(logits)` at each label, along the last axis. A label out of range is an error.

    Inputs:
        labels: ints, [*batch].
        logits: T (floats), [*batch, C].

    Outputs:
        loss: T, batch.

    Body:
        places: range(labels.size, dtype=int64).reshape(batch) * C + gather(range(C, dtype=int64), labels)
        loss: -gather(log_softmax(logits).reshape(logits.size), places)

    Independent axes:
        labels: other_axes(labels.rank, [])
        logits: other_axes(labels.rank, [])
        loss: other_axes(labels.rank, [])
    """

def diag(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give zeros in the shape of x twice over, with x where the two halves of the index agree.

    Inputs:
        x: T (any).

    Outputs:
        y: T, [*x.shape, *x.shape].

    Body:
        y: matrix_diag(x.reshape(x.size)).reshape([*x.shape, *x.shape])
    """

def diag_part(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the elements whose index has two equal halves: the inverse of `diag`.

    Inputs:
        x: T (any).

    Outputs:
        y: T, half.

    Where:
        half: x.shape[:x.rank // 2]

    Requires:
        x.shape == [*half, *half]: the shape of x must have two equal halves

    Body:
        y: matrix_diag_part(x.reshape(prod(half), prod(half))).reshape(half)

    Also:
        DiagPart: an alias
    """

DiagPart = diag_part

def matrix_band_part(
    x: ArrayLike,
    lower: int,
    upper: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Keep so many diagonals below and above the main one of the last two axes, and zero the rest. A negative number keeps all.

    Inputs:
        x: T (any), [*batch, M, N].

    Arguments:
        lower: I0 or as input 1, int.
        upper: I1 or as input 2, int.

    Outputs:
        y: T, x.shape.

    Body:
        k: diagonals(ops, M, N)
        y: where((k >= -(M if lower < 0 else lower)) & (k <= (N if upper < 0 else upper)), x, False)

    Also:
        band_part: an alias
        MatrixBandPart: imported from TensorFlow
    """

band_part = matrix_band_part

def matrix_diag(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put each vector along the last axis on the diagonal of a matrix of zeros.

    Inputs:
        x: T (any), [*batch, N].

    Outputs:
        y: T, [*batch, N, N].

    Body:
        y: where(eye(N, dtype='bool'), x[..., None, :], False)
    """

def matrix_diag_part(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the diagonal of the last two axes, square or not.

    Inputs:
        x: T (any), [*batch, M, N].

    Outputs:
        y: T, [*batch, min(M, N)].

    Body:
        y: gather(x.reshape([*batch, M * N]), range(min(M, N), dtype=int64) * (N + 1), -1)

    Independent axes:
        x: other_axes(x.rank - 2, [])
        y: other_axes(x.rank - 2, [])
    """

def trace(
    x: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the diagonal of the last two axes, square or not.

    Inputs:
        x: T (numeric), [*batch, M, N].

    Outputs:
        y: T, batch.

    Body:
        y: reduce_sum(matrix_diag_part(x), -1)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def tril(
    x: ArrayLike,
    diagonal: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Zero all that lies above a diagonal of the last two axes.

    Inputs:
        x: T (any), [*batch, M, N].

    Arguments:
        diagonal: I0, int, default 0. The greatest column less row that is kept.

    Outputs:
        y: T, x.shape.

    Body:
        y: where(diagonals(ops, M, N) <= diagonal, x, False)
    """

def triu(
    x: ArrayLike,
    diagonal: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Zero all that lies below a diagonal of the last two axes. A vector is first repeated to make a square.

    Inputs:
        x: T (any), [*before, N].

    Arguments:
        diagonal: I0, int, default 0. The least column less row that is kept.

    Outputs:
        y: T, [*leading, N].

    Where:
        leading: before or [N]

    Body:
        y: where(diagonals(ops, leading[-1], N) >= diagonal, x, False)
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

def batchnorm_train(
    x: ArrayLike,
    gamma: ArrayLike,
    beta: ArrayLike,
    axis: int = -1,
    epsilon: float = 1e-05,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Apply `batchnorm` with the batch's own statistics, and give those too.

    The mean and the variance are taken over all but the channel axis, and the gradient follows them. The
    variance's divisor is the count.

    Inputs:
        x: T (floats).
        gamma: T (floats), [x.shape[axis]].
        beta: T (floats), [x.shape[axis]].

    Arguments:
        axis: I0, axis, default -1.
        epsilon: T0, real, at least 0, default 1e-05.

    Outputs:
        y: T, x.shape.
        mean: T, gamma.shape.
        variance: T, gamma.shape.

    Where:
        others: other_axes(x.rank, [axis])

    Body:
        statistics: moments(x, others or 'none')
        mean: statistics[0]
        variance: statistics[1]
        y: batchnorm(x, mean, variance, epsilon, gamma, beta, axes=axis)

    Independent axes:
        x: [axis]
        gamma: [0]
        beta: [0]
        y: [axis]
        mean: [0]
        variance: [0]

    Tolerance:
        range: 1e-15 to 1e+15 in float32, 1e-120 to 1e+120 in float64
        reason: It multiplies x by gamma over the deviation, and either step can overflow.
    """

def clipbynorm(
    x: ArrayLike,
    limit: float,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Scale down each slice along the axes whose Euclidean norm exceeds the limit, to that norm.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        limit: T0, real, at least 0.

    Outputs:
        y: T, x.shape.

    Body:
        norm: reduce_norm2(x, axes, True)
        y: where(norm > limit, x / where(norm > limit, norm, 1) * limit, x)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: The norm can overflow, though the result would fit.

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

def lrn(
    x: ArrayLike,
    radius: int,
    bias: float,
    alpha: float,
    beta: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x / (bias + alpha * s) ** beta`, where s sums the squares within `radius` places along the last axis.

    Inputs:
        x: T (floats), [N, H, W, C].

    Arguments:
        radius: I0, int, at least 0.
        bias: T0, real, at least 0.
        alpha: T1, real, at least 0.
        beta: T2, real.

    Outputs:
        y: T, x.shape.

    Body:
        y: x / (bias + alpha * sums_nearby(ops, x * x, radius)) ** beta

    Independent axes:
        x: [0, 1, 2]
        y: [0, 1, 2]

    Tolerance:
        range: 1e-06 to 1e+06 in float32, 1e-60 to 1e+60 in float64
        reason: The squares, and the power of their sum, can leave the range.

    Also:
        local_response_normalization: an alias
        LRN: imported from TensorFlow
    """

local_response_normalization = lrn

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
        computes: softmax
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

def standardize(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give each slice along the axes a mean of 0 and a variance of 1. A constant slice gives 0.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on or as input 1, axes, default needs_axes().

    Outputs:
        y: T, x.shape.

    Body:
        y: layer_norm(x, fill(x.shape[-1:], 1, T), axes=axes, channels_first=False, epsilon=0)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: other_axes(x.rank, axes)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        gradient_range: 1e-25 to 1e+30 in float32, 1e-280 to 1e+300 in float64
        reason: A sum can overflow on the way to its result, and so can 1 over a tiny deviation.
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

def avgpool3dnew(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME'] | int = 'VALID',
    count_padding: bool = False,
    data_format: Literal['NCDHW', 'NDHWC'] | int = 'NCDHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the mean of each window of a volume. One that is all padding gives 0.

    Inputs:
        x: T (floats), [N, C, D, H, W] for NCDHW or [N, D, H, W, C] for NDHWC.

    Arguments:
        kernel_size: I0 to I2, ints, 3 items, at least 1.
        stride: I3 to I5, ints, 3 items, at least 1, default 1.
        padding: I6 to I8, ints, 3 items, at least 0, default 0.
        dilation: I9 to I11, ints, 3 items, at least 1, default 1.
        padding_mode: I12, VALID (0) or SAME (1), default VALID.
        count_padding: I13, flag, default False. The divisor includes the taps in the padding.
        data_format: I14, NCDHW (0) or NDHWC (1), default NCDHW.

    Outputs:
        y: T, [N, C, *counts] for NCDHW or [N, *counts, C] for NDHWC.

    Where:
        size: [D, H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        y: pool(x, 'avg', kernel_size, stride, padding, dilation, padding_mode, count_padding=count_padding, data_format='NCHW' if data_format == 'NCDHW' else 'NHWC')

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

def maxpool3dnew(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    padding_mode: Literal['VALID', 'SAME'] | int = 'VALID',
    unused: int = 0,
    data_format: Literal['NCDHW', 'NDHWC'] | int = 'NCDHW',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest cell of each window of a volume. One that is all padding gives the lowest finite value.

    Inputs:
        x: T (floats), [N, C, D, H, W] for NCDHW or [N, D, H, W, C] for NDHWC.

    Arguments:
        kernel_size: I0 to I2, ints, 3 items, at least 1.
        stride: I3 to I5, ints, 3 items, at least 1, default 1.
        padding: I6 to I8, ints, 3 items, at least 0, default 0.
        dilation: I9 to I11, ints, 3 items, at least 1, default 1.
        padding_mode: I12, VALID (0) or SAME (1), default VALID.
        unused: I13, int, default 0. It only holds a place.
        data_format: I14, NCDHW (0) or NDHWC (1), default NCDHW.

    Outputs:
        y: T, [N, C, *counts] for NCDHW or [N, *counts, C] for NDHWC.

    Where:
        size: [D, H, W]
        counts: windows(size, kernel_size, stride, padding, dilation, padding_mode)
        pads: margins(size, kernel_size, stride, padding, dilation, padding_mode)
        lowest: lowest_finite(T)

    Body:
        pooled: pool(x, 'max', kernel_size, stride, padding, dilation, padding_mode, data_format='NCHW' if data_format == 'NCDHW' else 'NHWC')
        y: where(pooled == lowest_finite(float32), lowest, pooled) if T not in [float32, float64] else pooled
    """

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

    Gradients:
        x: norm_curvature(ops, grad.dx, x, g, pnorm, [kernel_size, stride, padding, dilation, padding_mode, ceil_mode], data_format) if pooling_type == 'pnorm' else 0
        g: at_peaks(ops, grad.dx, x, counts, kernel_size, stride, pads, dilation, data_format) if pooling_type == 'max' else norm_slope(ops, grad.dx, x, pnorm, [kernel_size, stride, padding, dilation, padding_mode, ceil_mode], data_format) if pooling_type == 'pnorm' else pool(grad.dx, pooling_type, kernel_size, stride, padding, dilation, padding_mode, ceil_mode, count_padding, pnorm, data_format)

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

def einsum(
    arrays: Sequence[ArrayLike],
    equation: str,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply arrays and sum over axes, as an equation such as `bij,bjk->bik` says.

    It is written as in NumPy, with `...` and an optional `->`. The arrays are multiplied from left to right.

    Inputs:
        arrays: T (numeric), one or more.

    Arguments:
        equation: by name, text.

    Outputs:
        y: T, result_shape(arrays, equation).

    Body:
        y: contracted(ops, arrays, equation)

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.

    Also:
        Einsum: imported from TensorFlow
        Einsum: imported from ONNX
    """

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
        multiplies: None if transpose_z or x.rank < 2 or y.rank < 2 else [transpose_x, transpose_y, alpha]
        prepared.y: None if transpose_x or transpose_z or alpha != 1 else by_constant(ops, x, y, transpose_y)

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

def tensormmul(
    a: ArrayLike,
    b: ArrayLike,
    a_axes: int | Sequence[int],
    b_axes: int | Sequence[int],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Sum the products over pairs of axes, as NumPy's `tensordot` does. The other axes of a come before those of b.

    ND4J passes IArgs: a count and the axes of a, and then the same for b.

    Inputs:
        a: T (numeric).
        b: T (numeric).

    Arguments:
        a_axes: by name, ints.
        b_axes: by name, ints, len(a_axes) items.

    Outputs:
        y: T, shape.

    Where:
        a_order: paired_last(a_axes, a.rank)
        b_order: paired_last(b_axes, b.rank)
        shape: contracted(a.shape, b.shape, a_order, b_order, len(a_axes))

    Body:
        y: matmul(as_matrix(ops, a, a_order, len(a_axes)), as_matrix(ops, b, b_order, len(a_axes)), transpose_y=True).reshape(shape)

    Independent axes:
        a: a_order[:a.rank - len(a_axes)]
        y: other_axes(a.rank - len(a_axes), [])

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.

    Also:
        tensordot: an alias
    """

tensordot = tensormmul

def xw_plus_b(
    x: ArrayLike,
    w: ArrayLike,
    b: ArrayLike,
    weights_format: Literal['IO', 'OI'] | int = 'IO',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `x @ w + b`.

    Inputs:
        x: T (floats), [M, I].
        w: T (floats), [I, O] for IO or [O, I] for OI.
        b: T (floats), [O].

    Arguments:
        weights_format: I0, IO (0) or OI (1), default IO.

    Outputs:
        y: T, [M, O].

    Body:
        y: matmul(x, w, transpose_y=weights_format == 'OI') + b

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Products and their partial sums can overflow, though the total would fit.
    """

def dequantize(
    x: ArrayLike,
    scale: ArrayLike,
    zero: ArrayLike,
    axis: int = 1,
    block_size: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `(x - zero) * scale`, where those two are as for `quantize`.

    Inputs:
        x: Q (int8 or uint8 or int16 or uint16 or int32).
        scale: F (floats).
        zero: Q (int8 or uint8 or int16 or uint16 or int32).

    Arguments:
        axis: by name, int, default 1.
        block_size: by name, int, at least 0, default 0.

    Outputs:
        y: F, x.shape.

    Requires:
        fits(scale.shape, x.shape, axis, block_size) and fits(zero.shape, x.shape, axis, block_size): the scale and the zero must have one value, or one for each cell or block along the axis

    Body:
        steps: x.astype(int64 if Q == int32 else int32) - spread(ops, zero, x.shape, axis, block_size)
        y: spread(ops, scale, x.shape, axis, block_size) * steps.astype(float64 if F == float64 else float32)

    Independent axes:
        x: shared_axes(x.rank, scale, zero, axis, block_size)
        y: shared_axes(x.rank, scale, zero, axis, block_size)
    """

def matmul_integer(
    a: ArrayLike,
    b: ArrayLike,
    a_zero: ArrayLike | None = None,
    b_zero: ArrayLike | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `(a - a_zero) @ (b - b_zero)` for bytes, in int32, which wraps.

    Each zero broadcasts to its operand, and the leading axes broadcast as in NumPy. A graph packs a constant matrix b,
    and then uses the CPU's products of small integers.

    Inputs:
        a: A (int8 or uint8).
        b: B (int8 or uint8).
        a_zero: A (int8 or uint8), optional.
        b_zero: B (int8 or uint8), optional.

    Outputs:
        y: int32.

    Requires:
        a_zero is None or broadcasts_to(a_zero.shape, a.shape): a_zero must broadcast to a
        b_zero is None or broadcasts_to(b_zero.shape, b.shape): b_zero must broadcast to b

    Body:
        y: centred(a, a_zero) @ centred(b, b_zero)

    Traits:
        prepared.b: by_packed_bytes(ops, a, b, a_zero, b_zero)
    """

def quantize(
    x: ArrayLike,
    scale: ArrayLike,
    zero: ArrayLike,
    axis: int = 1,
    block_size: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `rint(x / scale) + zero` in the dtype of the zero, held to its range.

    The scale and the zero are each one value, or a vector along the axis. With a block size they have the
    shape of x instead, but for one value for each block along the axis.

    Inputs:
        x: numeric, converted to F.
        scale: F (floats).
        zero: Q (int8 or uint8 or int16 or uint16).

    Arguments:
        axis: by name, int, default 1.
        block_size: by name, int, at least 0, default 0.

    Outputs:
        y: Q, x.shape.

    Requires:
        fits(scale.shape, x.shape, axis, block_size) and fits(zero.shape, x.shape, axis, block_size): the scale and the zero must have one value, or one for each cell or block along the axis

    Body:
        y: (rint(x / spread(ops, scale, x.shape, axis, block_size)) + spread(ops, zero, x.shape, axis, block_size).astype(float32)).astype(Q)

    Independent axes:
        x: shared_axes(x.rank, scale, zero, axis, block_size)
        y: shared_axes(x.rank, scale, zero, axis, block_size)
    """

def dropout(
    x: ArrayLike,
    keep: float,
    seed: int = 0,
    step: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Keep each element with a probability, and divide it by that; give 0 for the others.

    Inputs:
        x: T (floats).

    Arguments:
        seed: I0, int, default 0.
        keep: T0, real, at least 0, at most 1. As in ND4J, it is the share that is kept, and not the share that is dropped.
        step: by name, int, default 0. Each gives another choice for the same seed.

    Outputs:
        y: T, x.shape.

    Gradients:
        x: dropout(grad.y, keep, seed, step)

    Also:
        call_inplace: allowed
    """

def noise(
    like: ArrayLike,
    distribution: Literal['uniform', 'normal'] | int = 'uniform',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Draw new values at every call, in the shape and dtype of `like`: evenly from 0 to 1, or from the standard normal distribution.

    Inputs:
        like: T (float32 or float64), only its shape is used.

    Arguments:
        distribution: by name, uniform (0) or normal (1), default uniform.

    Outputs:
        y: T, like.shape.

    Independent axes:
        every tensor: all

    Also:
        impure: never folded, merged or dropped
    """

def random_bernoulli(
    probability: float,
    shape: int | Sequence[int],
    seed: int = 0,
    step: int = 0,
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Draw 1 with a probability, and otherwise 0.

    Arguments:
        probability: T0, real, at least 0, at most 1.
        shape: by name or as input 0, ints, at least 0.
        seed: by name, int, default 0.
        step: by name, int, default 0. Each gives other values for the same seed.
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, shape.

    Body:
        y: (dropout(fill(shape, 1.0), probability, seed, step) > 0).astype(dtype)
    """

def random_normal(
    shape: int | Sequence[int],
    mean: float = 0.0,
    deviation: float = 1.0,
    seed: int = 0,
    step: int = 0,
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Draw floats from a normal distribution.

    Arguments:
        mean: T0, real, default 0.0.
        deviation: T1, real, at least 0, default 1.0.
        shape: by name or as input 0, ints, at least 0.
        seed: by name, int, default 0.
        step: by name, int, default 0. Each gives other values for the same seed.
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, shape.

    Requires:
        floating(dtype) == dtype: dtype must be a float

    Tolerance:
        absolute: 1e-05
        reason: An angle is rounded before its sine is taken, and that may be near 0.

    Also:
        randomnormal: an alias
    """

randomnormal = random_normal

def random_uniform(
    shape: int | Sequence[int],
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
    step: int = 0,
    dtype: DTypeLike | int = 'float32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Draw floats evenly from low to short of high.

    Arguments:
        low: T0, real, default 0.0.
        high: T1, real, default 1.0.
        shape: by name or as input 0, ints, at least 0.
        seed: by name, int, default 0.
        step: by name, int, default 0. Each gives other values for the same seed.
        dtype: by name, dtype, default float32.

    Outputs:
        y: dtype, shape.

    Where:
        top: just_below(high, dtype)

    Requires:
        floating(dtype) == dtype: dtype must be a float
        low < high and high - low < 1e308: low must be below high, and both finite

    Also:
        randomuniform: an alias
    """

randomuniform = random_uniform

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

def upsampling3d(
    x: ArrayLike,
    factors: int | Sequence[int],
    data_format: Literal['NDHWC', 'NCDHW'] | int = 'NDHWC',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Repeat each voxel over a block.

    Inputs:
        x: T (any), [N, C, D, H, W] for NCDHW or [N, D, H, W, C] for NDHWC.

    Arguments:
        factors: I0 to I2, ints, 3 items, at least 1.
        data_format: I3, NDHWC (0) or NCDHW (1), default NDHWC.

    Outputs:
        y: T, [N, C, *size] for NCDHW or [N, *size, C] for NDHWC.

    Where:
        size: [D * factors[0], H * factors[1], W * factors[2]]
        depth_axis: 1 if data_format == 'NDHWC' else 2

    Body:
        wide: repeat(x, factors[2:], depth_axis + 2)
        y: repeat(repeat(wide, factors[1:2], depth_axis + 1), factors[:1], depth_axis)
    """

def gru(
    x: ArrayLike,
    h0: ArrayLike,
    wx: ArrayLike,
    wh: ArrayLike,
    b: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Run a gated recurrent unit over a sequence, as `gru_steps` does on `x @ wx + b`.

    Inputs:
        x: F (floats), [T, N, I].
        h0: F (floats), [N, U].
        wx: F (floats), [I, 3 * U].
        wh: F (floats), [U, 3 * U].
        b: F (floats), [3 * U].

    Outputs:
        h: F, [T, N, U].

    Body:
        h: gru_steps(each_step(ops, x, wx) + b, h0, wh)

    Independent axes:
        x: [1]
        h0: [0]
        h: [1]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def gru_steps(
    gates: ArrayLike,
    h0: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    reset_first: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give every state of a gated recurrent unit, from what the inputs add to its gates.

    With those and `h @ w + bias` each in thirds, r and u are the sigmoids of the sums of the first two. The
    candidate is the tanh of the gates' last third plus r times the other's, and h becomes `u * h + (1 - u) * candidate`.

    Inputs:
        gates: F (floats), [T, N, 3 * U].
        h0: F (floats), [N, U].
        w: F (floats), [U, 3 * U].
        bias: F (floats), [3 * U], optional.

    Arguments:
        reset_first: by name, flag, default False. For the candidate, r multiplies h before the product, and not after it.

    Outputs:
        h: F, [T, N, U].

    Gradients:
        gates, h0, w, bias: through_gru(ops, grad.h, gates, h0, w, bias, h, reset_first)

    Independent axes:
        gates: [1]
        h0: [0]
        h: [1]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def gru_steps_bp(
    before: ArrayLike,
    gates: ArrayLike,
    products: ArrayLike,
    w: ArrayLike,
    dh: ArrayLike,
    reset_first: bool = False,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """The gradients of `gru_steps` for the gates, for each step's `h @ w`, and for the first state.

    Inputs:
        before: F (floats), [T, N, U]. The state that each step starts from.
        gates: F (floats), [T, N, 3 * U].
        products: F (floats), [T, N, 3 * U]. What each step made of that, `w` and the bias.
        w: F (floats), [U, 3 * U].
        dh: F (floats), [T, N, U].

    Arguments:
        reset_first: by name, flag, default False. For the candidate, r multiplies h before the product, and not after it.

    Outputs:
        dgates: F, gates.shape.
        dproducts: F, gates.shape.
        dh0: F, [N, U].

    Independent axes:
        before: [1]
        gates: [1]
        products: [1]
        dh: [1]
        dgates: [1]
        dproducts: [1]
        dh0: [0]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def gruCell(
    x: ArrayLike,
    h: ArrayLike,
    w: ArrayLike,
    wc: ArrayLike,
    b: ArrayLike,
    bc: ArrayLike,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take one step of a gated recurrent unit, whose reset gate acts on h before its weights do.

    Inputs:
        x: F (floats), [N, I].
        h: F (floats), [N, U].
        w: F (floats), [I + U, 2 * U]. For the reset and update gates.
        wc: F (floats), [I + U, U]. For the candidate.
        b: F (floats), [2 * U].
        bc: F (floats), [U].

    Outputs:
        reset: F, h.shape.
        update: F, h.shape.
        candidate: F, h.shape.
        new_h: F, h.shape.

    Body:
        gates: concat([x, h], 1) @ w
        reset: sigmoid(gates[:, :U] + b[:U])
        update: sigmoid(gates[:, U:] + b[U:])
        candidate: tanh(concat([x, reset * h], 1) @ wc + bc)
        new_h: update * h + (1 - update) * candidate

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def lstm_steps(
    gates: ArrayLike,
    h0: ArrayLike,
    c0: ArrayLike,
    w: ArrayLike,
    peepholes: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    activations: int | Sequence[int] = (2, 0, 0),
    alphas: float | Sequence[float] = 0.0,
    betas: float | Sequence[float] = 0.0,
    clip: float = 0.0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give every state of a long short-term memory, from what the inputs add to its gates. Past a length they are 0.

    The gates plus `h @ w` have the quarters i, f, g and o. With the activations G, C and O, c becomes
    `G(f + pf * c) * c + G(i + pi * c) * C(g)`, clipped, and then h becomes `G(o + po * c) * O(c)`.

    Inputs:
        gates: F (floats), [T, N, 4 * U].
        h0: F (floats), [N, U].
        c0: F (floats), [N, U].
        w: F (floats), [U, 4 * U].
        peepholes: F (floats), [3 * U], optional. pi, pf and po.
        lengths: ints, [N], optional.

    Arguments:
        activations: by name, ints, 3 items, at least 0, at most 10, default (2, 0, 0). G, C and O, by their codes in `lstmLayer`.
        alphas: by name, reals, 3 items, default 0.0.
        betas: by name, reals, 3 items, default 0.0.
        clip: by name, real, at least 0, default 0.0. The most that the magnitude of c may be, or 0 for no limit.

    Outputs:
        h: F, [T, N, U].
        c: F, [T, N, U].

    Gradients:
        gates, h0, c0, w, peepholes: through_lstm(ops, grad.h, grad.c, gates, h0, c0, w, peepholes, lengths, h, c, activations, alphas, betas, clip)

    Independent axes:
        gates: [1]
        h0: [0]
        c0: [0]
        lengths: [0]
        h: [1]
        c: [1]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def lstm_steps_bp(
    before: ArrayLike,
    sums: ArrayLike,
    w: ArrayLike,
    dh: ArrayLike,
    dc: ArrayLike,
    peepholes: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    activations: int | Sequence[int] = (2, 0, 0),
    alphas: float | Sequence[float] = 0.0,
    betas: float | Sequence[float] = 0.0,
    clip: float = 0.0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """The gradients of `lstm_steps` for the gates and for the first states.

    Inputs:
        before: F (floats), [T, N, U]. The c that each step starts from.
        sums: F (floats), [T, N, 4 * U]. The gates plus each step's `h @ w`.
        w: F (floats), [U, 4 * U].
        dh: F (floats), [T, N, U].
        dc: F (floats), [T, N, U].
        peepholes: F (floats), [3 * U], optional.
        lengths: ints, [N], optional.

    Arguments:
        activations: by name, ints, 3 items, at least 0, at most 10, default (2, 0, 0). G, C and O, by their codes in `lstmLayer`.
        alphas: by name, reals, 3 items, default 0.0.
        betas: by name, reals, 3 items, default 0.0.
        clip: by name, real, at least 0, default 0.0. The most that the magnitude of c may be, or 0 for no limit.

    Outputs:
        dgates: F, sums.shape.
        dh0: F, [N, U].
        dc0: F, [N, U].

    Independent axes:
        before: [1]
        sums: [1]
        dh: [1]
        dc: [1]
        lengths: [0]
        dgates: [1]
        dh0: [0]
        dc0: [0]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

def lstmLayer(
    x: ArrayLike,
    wx: ArrayLike,
    wr: ArrayLike,
    b: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    h0: ArrayLike | None = None,
    c0: ArrayLike | None = None,
    peepholes: ArrayLike | None = None,
    data_format: Literal['TNS', 'NTS', 'NST', 'T2NS'] | int = 'TNS',
    direction: Literal['forward', 'backward', 'sum', 'concat', 'stack'] | int = 'forward',
    gate_activation: Literal['tanh', 'relu', 'sigmoid', 'affine', 'lrelu', 'thresholdedrelu', 'scaled_tanh', 'hardsigmoid', 'elu', 'softsign', 'softplus'] | int = 'sigmoid',
    cell_activation: Literal['tanh', 'relu', 'sigmoid', 'affine', 'lrelu', 'thresholdedrelu', 'scaled_tanh', 'hardsigmoid', 'elu', 'softsign', 'softplus'] | int = 'tanh',
    output_activation: Literal['tanh', 'relu', 'sigmoid', 'affine', 'lrelu', 'thresholdedrelu', 'scaled_tanh', 'hardsigmoid', 'elu', 'softsign', 'softplus'] | int = 'tanh',
    clip: float = 0.0,
    coefficients: float | Sequence[float] = (),
    has_b: bool | None = None,
    has_lengths: bool | None = None,
    has_h0: bool | None = None,
    has_c0: bool | None = None,
    has_peepholes: bool | None = None,
    every_h: bool = True,
    last_h: bool = False,
    last_c: bool = False,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Run a long short-term memory over a sequence, one way or both, as `lstm_steps` does on `x @ wx + b`.

    Both ways, the weights and the first and last states have a first axis of 2. With a length L, it runs
    forward from step 0 to L - 1; backward from T - 1 to T - L; and as the second of two ways from L - 1
    to 0. h is 0 at the other steps, and so are the last states if L is 0. ND4J leaves no gap for an absent input.

    Inputs:
        x: F (floats), [T, N, I] for TNS or [N, T, I] for NTS or [N, I, T] for NST or [T, N, I] for T2NS.
        wx: F (floats), [*ways, I, 4 * U].
        wr: F (floats), [*ways, U, 4 * U].
        b: F (floats), [*ways, 4 * U], optional.
        lengths: ints, [N], optional.
        h0: F (floats), [*ways, N, U], optional.
        c0: F (floats), [*ways, N, U], optional.
        peepholes: F (floats), [*ways, 3 * U], optional.

    Arguments:
        data_format: I0, TNS (0) or NTS (1) or NST (2) or T2NS (3), default TNS. Of x and h, with S for the features. x has no axis of 2.
        direction: I1, forward (0) or backward (1) or sum (2) or concat (3) or stack (4), default forward. The last three run both ways, and say what becomes of the two h.
        gate_activation: I2, tanh (0) or relu (1) or sigmoid (2) or affine (3) or lrelu (4) or thresholdedrelu (5) or scaled_tanh (6) or hardsigmoid (7) or elu (8) or softsign (9) or softplus (10), default sigmoid.
        cell_activation: I3, tanh (0) or relu (1) or sigmoid (2) or affine (3) or lrelu (4) or thresholdedrelu (5) or scaled_tanh (6) or hardsigmoid (7) or elu (8) or softsign (9) or softplus (10), default tanh.
        output_activation: I4, tanh (0) or relu (1) or sigmoid (2) or affine (3) or lrelu (4) or thresholdedrelu (5) or scaled_tanh (6) or hardsigmoid (7) or elu (8) or softsign (9) or softplus (10), default tanh.
        clip: T0, real, at least 0, default 0.0. The most that the magnitude of c may be, or 0 for no limit.
        coefficients: T1 on, reals, default (). For each activation in turn: a and b for `a * x + b` and `a * tanh(b * x)`, and one for lrelu, thresholdedrelu and elu.
        has_b: B0, flag, default b is not None.
        has_lengths: B1, flag, default lengths is not None.
        has_h0: B2, flag, default h0 is not None.
        has_c0: B3, flag, default c0 is not None.
        has_peepholes: B4, flag, default peepholes is not None.
        every_h: B5, flag, default True.
        last_h: B6, flag, default False.
        last_c: B7, flag, default False.

    Outputs:
        ys: F, chosen(wanted, sequence_shape(T, N, U, data_format, direction), [*ways, N, U], [*ways, N, U]), sum([every_h, last_h, last_c]) of them. Those of every h, the last h and the last c that are chosen.

    Where:
        ways: [] if direction in ['forward', 'backward'] else [2]
        settings: step_settings(coefficients, gate_activation, cell_activation, output_activation)
        wanted: [every_h, last_h, last_c]
        batch_axes: where_batch_lies(data_format, ways, wanted)

    Requires:
        [has_b, has_lengths, has_h0, has_c0, has_peepholes] == [b is not None, lengths is not None, h0 is not None, c0 is not None, peepholes is not None]: the first five flags must say which inputs are given
        every_h or last_h or last_c: some output must be chosen
        direction != 'stack' or data_format in ['TNS', 'T2NS']: to stack the two ways, time must come first

    Body:
        ys: chosen(wanted, *layer(ops, x, data_format, direction, lengths, [*settings, clip], wx, wr, b, h0, c0, peepholes))

    Independent axes:
        x: batch_axes[:1]
        lengths: batch_axes[1:2]
        h0: batch_axes[2:3]
        c0: batch_axes[2:3]
        ys: batch_axes[3:]

    Tolerance:
        range: 0.0001 to 0.5 in float32, 0.0001 to 0.5 in float64
        reason: With larger weights a recurrence is chaotic, and magnifies rounding at every step.
    """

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
        length > 0: an empty slice has no extreme
        holds_indices(dtype, length): dtype must be an integer type that holds every index

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Also:
        ArgMax: imported from TensorFlow
    """

def argmin(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    dtype: DTypeLike | int = 'int64',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the index of the first minimum along the axes, as `argmax` does. NaN is the minimum.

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
        length > 0: an empty slice has no extreme
        holds_indices(dtype, length): dtype must be an integer type that holds every index

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Also:
        ArgMin: imported from TensorFlow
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
        formula: pooled(ops, x, pooling_type, axes, keep_dims) if mask is None else None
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
        Hardmax: imported from ONNX
    """

IsMax = ismax

def moments(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take the mean and the variance along the axes.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        mean: T, reduced.
        variance: T, reduced.

    Where:
        reduced: reduce(x.shape, axes, keep_dims)

    Body:
        centre: reduce_mean(x, axes, True)
        mean: centre if keep_dims else squeeze(centre, axes)
        variance: reduce_mean(square(x - centre), axes, keep_dims)

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Squares and their sum can overflow, though the mean would fit.
    """

def reduce_logsumexp(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give `log(sum(exp(x)))` along the axes, without overflow.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Body:
        kept: log_total(ops, x, axes)
        y: kept if keep_dims else squeeze(kept, axes)

    Gradients:
        x: spread(ops, grad.y, x, axes) * shares_of_total(ops, x, axes)
    """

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

def reduce_norm_max(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest magnitude along the axes. An empty slice gives 0.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Body:
        y: maximum(reduce_max(abs(x), axes, keep_dims), 0)
    """

def reduce_prod(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply the elements along the axes together. Integers wrap, and an empty slice gives 1.

    Inputs:
        x: T (numeric).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Gradients:
        x: spread(ops, grad.y, x, axes) * product_of_others(ops, x, axes)

    Independent axes:
        x: other_axes(x.rank, axes)
        y: kept_axes(x.rank, axes, keep_dims)

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.

    Also:
        Prod: imported from TensorFlow
    """

def reduce_sqnorm(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the squares along the axes.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Body:
        y: reduce_sum(x * x, axes, keep_dims)
    """

def reduce_stdev(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    bias_corrected: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the root of `reduce_variance`. Where it is 0, so is its gradient.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.
        bias_corrected: B1, flag, default False. The divisor is one less than the count.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Where:
        divisor: max(prod(reduce(x.shape, other_axes(x.rank, axes), False)) - (1 if bias_corrected else 0), 0)

    Body:
        y: reduce_norm2(x - reduce_mean(x, axes, True), axes, keep_dims) / divisor**0.5

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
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

def reduce_variance(
    x: ArrayLike,
    axes: int | Sequence[int] | Literal['none'] | None = None,
    keep_dims: bool = False,
    bias_corrected: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Average the squared distances from the mean along the axes.

    Inputs:
        x: T (floats).

    Arguments:
        axes: I0 on, axes, default all.
        keep_dims: B0, flag, default False.
        bias_corrected: B1, flag, default False. The divisor is one less than the count.

    Outputs:
        y: T, reduce(x.shape, axes, keep_dims).

    Where:
        divisor: max(prod(reduce(x.shape, other_axes(x.rank, axes), False)) - (1 if bias_corrected else 0), 0)

    Body:
        y: reduce_sqnorm(x - reduce_mean(x, axes, True), axes, keep_dims) / divisor

    Tolerance:
        range: 0 to 1e+15 in float32, 0 to 1e+150 in float64
        reason: Squares and their sum can overflow, though the mean would fit.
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

    Independent axes:
        x: kept_from_end(x.rank, axes)
        like: kept_from_end(x.rank, axes)
        y: kept_from_end(x.rank, axes)

    Traits:
        computes: sum

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def grid_sample(
    x: ArrayLike,
    grid: ArrayLike,
    mode: Literal['linear', 'nearest', 'cubic'] | int = 'linear',
    padding_mode: Literal['zeros', 'border', 'reflection'] | int = 'zeros',
    align_corners: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Read channels-first images, with 1 to 3 spatial axes, at the points of a grid.

    A point's coordinates run from -1 to 1, and come last axis first. With `align_corners` those ends are
    the centres of the outer cells, and otherwise their edges.

    Inputs:
        x: T (floats), [N, C, *size].
        grid: floats, [N, *points, len(size)], converted to T.

    Arguments:
        mode: by name, linear (0) or nearest (1) or cubic (2), default linear.
        padding_mode: by name, zeros (0) or border (1) or reflection (2), default zeros.
        align_corners: by name, flag, default False.

    Outputs:
        y: T, [N, C, *points].

    Requires:
        1 <= len(size) <= 3 and prod(size) > 0: an image must have 1 to 3 spatial axes, and cells

    Body:
        y: sampled(ops, x, grid, mode, padding_mode, align_corners)

    Independent axes:
        x: [0, 1]
        grid: [0]
        y: [0, 1]

    Tolerance:
        range: 0.0001 to 3 in float32, 0.0001 to 3 in float64
        reason: Far outside an image, a coordinate has no digits left for the place within a cell.
    """

def resize(
    x: ArrayLike,
    sizes: int | Sequence[int] = (),
    scales: float | Sequence[float] = (),
    axes: int | Sequence[int] = (),
    mode: Literal['nearest', 'linear', 'cubic'] | int = 'nearest',
    coordinates: Literal['half_pixel', 'half_pixel_symmetric', 'pytorch_half_pixel', 'align_corners', 'asymmetric', 'tf_half_pixel_for_nn', 'tf_crop_and_resize'] | int = 'half_pixel',
    rounding: Literal['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil'] | int = 'round_prefer_floor',
    fit: Literal['stretch', 'not_larger', 'not_smaller'] | int = 'stretch',
    antialias: bool = False,
    exclude_outside: bool = False,
    cubic_a: float = -0.75,
    region: float | Sequence[float] = (),
    fill_value: float = 0.0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Resize any axes, one after another, as ONNX's Resize does.

    Give new sizes or scales. A scale stands for the simplest fraction that is the same as a float32, so that 0.7
    takes 10 cells to 7. Beyond an edge lies a copy of the last cell, unless `exclude_outside` leaves it out.

    Inputs:
        x: T (any).

    Arguments:
        sizes: by name, ints, at least 0, default ().
        scales: by name, reals, default ().
        axes: by name, ints, default (). Those that the lists are for; by default all.
        mode: by name, nearest (0) or linear (1) or cubic (2), default nearest. The last two need floats.
        coordinates: by name, half_pixel (0) or half_pixel_symmetric (1) or pytorch_half_pixel (2) or align_corners (3) or asymmetric (4) or tf_half_pixel_for_nn (5) or tf_crop_and_resize (6), default half_pixel. Where a new cell lies among the old.
        rounding: by name, round_prefer_floor (0) or round_prefer_ceil (1) or floor (2) or ceil (3), default round_prefer_floor. For the nearest cell.
        fit: by name, stretch (0) or not_larger (1) or not_smaller (2), default stretch. The last two keep the ratios of the sizes.
        antialias: by name, flag, default False.
        exclude_outside: by name, flag, default False.
        cubic_a: by name, real, at least -1, at most 0, default -0.75.
        region: by name, reals, default (). For tf_crop_and_resize: each axis's start and then each one's end, from 0 to 1.
        fill_value: by name, real, default 0.0. For the cells of that region that lie outside.

    Outputs:
        y: T, new_shape(x.shape, sizes, scales, axes, fit, coordinates, region).

    Requires:
        mode == 'nearest' or floating(T) == T: only floats can be interpolated

    Body:
        y: resampled(ops, x, [sizes, scales, axes, fit, coordinates, region], [mode, rounding, antialias, exclude_outside, cubic_a], fill_value)

    Independent axes:
        x: untouched(x.rank, axes)
        y: untouched(x.rank, axes)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        Resize: imported from ONNX
    """

def resize_bilinear(
    x: ArrayLike,
    size: int | Sequence[int],
    align_corners: bool = False,
    half_pixel: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Resize channels-last images by interpolating between the four nearest pixels, with no antialiasing.

    From n cells to m, cell j reads position `j * n / m`. With `align_corners` the first and last cells
    coincide, and with `half_pixel` the outer edges do. Integers give float32.

    Inputs:
        x: T (numeric), [*batch, H, W, C].

    Arguments:
        size: I0 and I1 or as input 1, pair, at least 1.
        align_corners: B0, flag, default False.
        half_pixel: B1, flag, default False.

    Outputs:
        y: floating(T), [*batch, *size, C].

    Where:
        rows: positions(H, size[0], align_corners, half_pixel)
        columns: positions(W, size[1], align_corners, half_pixel)

    Requires:
        not (align_corners and half_pixel): align_corners and half_pixel exclude each other
        H > 0 and W > 0: an image must have pixels

    Body:
        y: interpolated(ops, interpolated(ops, x.astype(floating(T)), -2, size[1], columns), -3, size[0], rows)

    Independent axes:
        x: [-1, *other_axes(len(batch), [])]
        y: [-1, *other_axes(len(batch), [])]
    """

def resize_nearest_neighbor(
    x: ArrayLike,
    size: int | Sequence[int],
    align_corners: bool = False,
    half_pixel: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Resize channels-last images by copying pixels.

    A cell copies the one that its position, as in `resize_bilinear`, rounds down to. With either flag it
    copies the nearest, and of two the later.

    Inputs:
        x: T (any), [*batch, H, W, C].

    Arguments:
        size: I0 and I1 or as input 1, pair, at least 1.
        align_corners: B0, flag, default False.
        half_pixel: B1, flag, default False.

    Outputs:
        y: T, [*batch, *size, C].

    Where:
        rows: positions(H, size[0], align_corners, half_pixel)
        columns: positions(W, size[1], align_corners, half_pixel)

    Requires:
        not (align_corners and half_pixel): align_corners and half_pixel exclude each other
        H > 0 and W > 0: an image must have pixels

    Body:
        y: nearest(ops, x, size, rows, columns, align_corners or half_pixel)

    Independent axes:
        x: [-1, *other_axes(len(batch), [])]
        y: [-1, *other_axes(len(batch), [])]

    Also:
        ResizeNearestNeighbor: imported from TensorFlow
    """

def cumprod(
    x: ArrayLike,
    exclusive: bool = False,
    reverse: bool = False,
    axis: int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the running products, as `cumsum` does the sums.

    Inputs:
        x: T (numeric).

    Arguments:
        exclusive: I0, flag, default False. Each result leaves its own element out.
        reverse: I1, flag, default False. It runs from the far end.
        axis: I2 or as input 1, axis, default none.

    Outputs:
        y: T, x.shape.

    Where:
        length: x.size if axis is None else x.shape[axis]
        inner: 1 if axis is None else prod(x.shape[axis + 1:])

    Gradients:
        x: through_products(ops, grad.y, x, exclusive, reverse, axis)

    Independent axes:
        x: [] if axis is None else other_axes(x.rank, [axis])
        y: [] if axis is None else other_axes(x.rank, [axis])

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.

    Also:
        call_inplace: allowed
        Cumprod: imported from TensorFlow
    """

def cumsum(
    x: ArrayLike,
    exclusive: bool = False,
    reverse: bool = False,
    axis: int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the running sums along an axis, or with no axis through all of x in row-major order.

    Terms are added in order, and floats in float64. Integers wrap.

    Inputs:
        x: T (numeric).

    Arguments:
        exclusive: I0, flag, default False. Each result leaves its own element out.
        reverse: I1, flag, default False. It runs from the far end.
        axis: I2 or as input 1, axis, default none.

    Outputs:
        y: T, x.shape.

    Where:
        length: x.size if axis is None else x.shape[axis]
        inner: 1 if axis is None else prod(x.shape[axis + 1:])

    Gradients:
        x: cumsum(grad.y, exclusive, not reverse, axis)

    Independent axes:
        x: [] if axis is None else other_axes(x.rank, [axis])
        y: [] if axis is None else other_axes(x.rank, [axis])

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        call_inplace: allowed
        Cumsum: imported from TensorFlow
    """

def dynamic_partition(
    x: ArrayLike,
    ids: ArrayLike,
    parts: int,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give `x[ids == k]` for each k below the number of parts. Any other id is an error.

    Inputs:
        x: T (numeric).
        ids: ints.

    Arguments:
        parts: I0, int, at least 1.

    Outputs:
        ys: T, parts of them.

    Requires:
        ids.shape == x.shape[:ids.rank]: ids must have the shape of the first axes of x

    Body:
        ys: partitioned(ops, x, ids, parts)

    Gradients:
        x: unpartitioned(ops, grad.ys, x, ids)
    """

def dynamic_stitch(
    arrays: Sequence[ArrayLike],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put each row of data at its index, in an array that reaches the largest. The last one wins, and a row with none is 0.

    Inputs:
        arrays: numeric, one or more. The arrays of indices, and then one of data for each.

    Outputs:
        y: as the body gives.

    Where:
        row: stitched_row(arrays)

    Body:
        y: stitched(ops, arrays, row)

    Gradients:
        arrays: unstitched(ops, grad.y, arrays, row)
    """

def embedding_lookup(
    table: ArrayLike,
    indices: ArrayLike,
    unused: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pick rows of a table. An index out of range is an error.

    Inputs:
        table: T (any), [N, *row].
        indices: ints.

    Arguments:
        unused: I0, int, default 0. It only holds a place.

    Outputs:
        y: T, [*indices.shape, *row].

    Body:
        y: gather(table, indices)
    """

def gather_nd(
    x: ArrayLike,
    indices: ArrayLike,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pick the slices of x that each row of coordinates names along its first axes. One out of range is an error.

    Inputs:
        x: T (any).
        indices: ints, [*places, K].

    Arguments:
        check_bounds: B0, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, [*places, *x.shape[depth:]].

    Where:
        depth: known(K)

    Requires:
        depth <= x.rank: there are more coordinates than axes

    Gradients:
        x: scatter(zeros_as(x), indices, grad.y, 'add', True)

    Independent axes:
        indices: other_axes(len(places), [])
        y: other_axes(len(places), [])

    Also:
        GatherNd: imported from TensorFlow
    """

def put_along_axis(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    axis: int = 0,
    combine: Literal['replace', 'add', 'multiply', 'max', 'min'] | int = 'replace',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Combine each update, as `scatter` does, with the element of a copy of x that `take_along_axis` would give for its index.

    Inputs:
        x: T (numeric).
        indices: ints.
        updates: numeric, indices.shape, converted to T.

    Arguments:
        axis: by name, axis, default 0.
        combine: by name, replace (0) or add (1) or multiply (2) or max (3) or min (4), default replace.

    Outputs:
        y: T, x.shape.

    Requires:
        lies_within(indices.shape, x.shape, axis): indices must have the rank of x, and be no larger along its other axes

    Body:
        y: scatter(x.reshape(x.size), flat_places(ops, x.shape, indices, axis), updates, combine).reshape(x.shape)

    Independent axes:
        x: alike(indices.shape, x.shape, axis)
        indices: alike(indices.shape, x.shape, axis)
        y: alike(indices.shape, x.shape, axis)
        updates: alike(indices.shape, x.shape, axis)

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.
    """

def scatter(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    combine: Literal['replace', 'add', 'subtract', 'multiply', 'divide', 'max', 'min'] | int,
    coordinates: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Combine each update, in row-major order, with the slice of a copy of x that its index names.

    An index out of range, or an integer divisor of 0, is an error. On a tie for an extreme, the gradient goes to the first.

    Inputs:
        x: T (numeric).
        indices: ints.
        updates: numeric, [*places, *x.shape[depth:]], converted to T.

    Arguments:
        combine: by name, replace (0) or add (1) or subtract (2) or multiply (3) or divide (4) or max (5) or min (6).
        coordinates: by name, flag, default False. The last axis of the indices has one for each of the first axes of x.

    Outputs:
        y: T, x.shape.

    Where:
        depth: known(indices.shape[-1]) if coordinates else 1
        places: indices.shape[:-1] if coordinates else indices.shape

    Requires:
        depth <= x.rank: there are more coordinates than axes

    Gradients:
        x: for_x(ops, grad.y, x, indices, updates, combine, coordinates)
        updates: for_updates(ops, grad.y, x, indices, updates, combine, coordinates)

    Independent axes:
        x: from_end(x.rank - depth)
        updates: from_end(x.rank - depth)
        y: from_end(x.rank - depth)

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.

    Also:
        call_inplace: allowed
    """

def scatter_div(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Divide the row of x that each index names by its update, in order, in a copy.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'divide')

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.

    Also:
        ScatterDiv: an alias
        call_inplace: allowed
    """

ScatterDiv = scatter_div

def scatter_max(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Raise the row of x that each index names to its update, in a copy. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'max')

    Also:
        ScatterMax: an alias
        call_inplace: allowed
    """

ScatterMax = scatter_max

def scatter_min(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Lower the row of x that each index names to its update, in a copy. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'min')

    Also:
        ScatterMin: an alias
        call_inplace: allowed
    """

ScatterMin = scatter_min

def scatter_mul(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Multiply the row of x that each index names by its update, in order, in a copy.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'multiply')

    Tolerance:
        range: 0.95 to 1.05 in float32, 0.7 to 1.4 in float64
        reason: A partial product can leave the range, though the whole would fit.

    Also:
        ScatterMul: an alias
        call_inplace: allowed
    """

ScatterMul = scatter_mul

def scatter_nd(
    indices: ArrayLike,
    updates: ArrayLike,
    shape: int | Sequence[int],
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add each update to the slice that its coordinates name, in order, in an array of zeros.

    Inputs:
        indices: ints, [*places, K].
        updates: T (numeric), [*places, *shape[depth:]].

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.
        shape: by name or as input 2, ints, at least 0.

    Outputs:
        y: T, shape.

    Where:
        depth: known(K)

    Requires:
        depth <= len(shape): there are more coordinates than axes

    Body:
        y: scatter(fill(shape, 0, T), indices, updates, 'add', True)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        ScatterNd: imported from TensorFlow
    """

def scatter_nd_add(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add each update to the slice of x that its coordinates name, in order, in a copy.

    Inputs:
        x: T (numeric).
        indices: ints, [*places, K].
        updates: numeric, [*places, *x.shape[depth:]], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Where:
        depth: known(K)

    Requires:
        depth <= x.rank: there are more coordinates than axes

    Body:
        y: scatter(x, indices, updates, 'add', True)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        call_inplace: allowed
        TensorScatterAdd: imported from TensorFlow
    """

def scatter_nd_sub(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Subtract each update from the slice of x that its coordinates name, in order, in a copy.

    Inputs:
        x: T (numeric).
        indices: ints, [*places, K].
        updates: numeric, [*places, *x.shape[depth:]], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Where:
        depth: known(K)

    Requires:
        depth <= x.rank: there are more coordinates than axes

    Body:
        y: scatter(x, indices, updates, 'subtract', True)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        call_inplace: allowed
        TensorScatterSub: imported from TensorFlow
    """

def scatter_nd_update(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put each update in place of the slice of x that its coordinates name, in a copy. The last one wins.

    Inputs:
        x: T (numeric).
        indices: ints, [*places, K].
        updates: numeric, [*places, *x.shape[depth:]], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Where:
        depth: known(K)

    Requires:
        depth <= x.rank: there are more coordinates than axes

    Body:
        y: scatter(x, indices, updates, 'replace', True)

    Also:
        call_inplace: allowed
        TensorScatterUpdate: imported from TensorFlow
    """

def scatter_sub(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Subtract each update from the row of x that its index names, in order, in a copy.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'subtract')

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        ScatterSub: an alias
        call_inplace: allowed
    """

ScatterSub = scatter_sub

def scatter_upd(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Put each update in place of the row of x that its index names, in a copy. The last one wins.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'replace')

    Also:
        ScatterUpdate: an alias
        call_inplace: allowed
    """

ScatterUpdate = scatter_upd

def ScatterAdd(
    x: ArrayLike,
    indices: ArrayLike,
    updates: ArrayLike,
    lock: bool = False,
    check_bounds: bool = False,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add each update to the row of x that its index names, in order, in a copy. It is ND4J's `scatter_add`.

    Inputs:
        x: T (numeric), [N, *row].
        indices: ints.
        updates: numeric, [*indices.shape, *row], converted to T.

    Arguments:
        lock: B0, flag, default False. Has no effect: it is always ordered.
        check_bounds: B1, flag, default False. Has no effect: they are always checked.

    Outputs:
        y: T, x.shape.

    Body:
        y: scatter(x, indices, updates, 'add')

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        call_inplace: allowed
    """

def take_along_axis(
    x: ArrayLike,
    indices: ArrayLike,
    axis: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give for each index the element of x at the same place, but for that index along one axis.

    A negative index counts from the end, and one out of range is an error.

    Inputs:
        x: T (any).
        indices: ints.

    Arguments:
        axis: by name, axis, default 0.

    Outputs:
        y: T, indices.shape.

    Requires:
        lies_within(indices.shape, x.shape, axis): indices must have the rank of x, and be no larger along its other axes

    Body:
        y: gather(x.reshape(x.size), flat_places(ops, x.shape, indices, axis))

    Independent axes:
        x: alike(indices.shape, x.shape, axis)
        indices: alike(indices.shape, x.shape, axis)
        y: alike(indices.shape, x.shape, axis)

    Also:
        GatherElements: imported from ONNX
    """

def take_nd(
    x: ArrayLike,
    indices: ArrayLike,
    batch_rank: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Do as `gather_nd` does, for each example of a batch by itself. A negative coordinate counts from the end.

    Inputs:
        x: T (any).
        indices: ints, [*places, K].

    Arguments:
        batch_rank: by name, int, at least 0, default 0. How many first axes x and the indices share.

    Outputs:
        y: T, [*places, *x.shape[depth:]].

    Where:
        depth: batch_rank + known(K)

    Requires:
        batch_rank <= min(len(places), x.rank) and places[:batch_rank] == x.shape[:batch_rank]: x and the indices must share the batch's axes
        depth <= x.rank: there are more coordinates than axes

    Body:
        y: gather(x.reshape(prod(x.shape[:depth]), *x.shape[depth:]), slice_numbers(ops, x.shape[:depth], indices, batch_rank))

    Independent axes:
        x: other_axes(batch_rank, [])
        indices: other_axes(len(places), [])
        y: other_axes(len(places), [])

    Also:
        GatherND: imported from ONNX
    """

def bincount(
    values: ArrayLike,
    weights: ArrayLike | None = None,
    min_length: int = 0,
    max_length: int | None = None,
    dtype: DTypeLike | int = 'int32',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Count how often each value occurs, up to the largest, or add up its weights. A negative one is an error.

    ND4J may pass the two lengths as the last inputs. Counts then have the dtype of the first.

    Inputs:
        values: ints.
        weights: numeric, values.shape, optional.

    Arguments:
        min_length: I0, int, at least 0, default 0.
        max_length: I1, int, at least 0, default none. Indices from this on are dropped.
        dtype: by name, dtype, default int32. That of the counts. Sums have that of the weights.

    Outputs:
        y: as the body gives.

    Body:
        counts: count_indices(values, min_length, max_length)
        y: counts.astype(dtype) if weights is None else weighed(ops, values, weights, counts.size)

    Gradients:
        weights: gather(pad(grad.y, [[0, 1]]), capped(ops, values, grad.y.size))

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def confusion_matrix(
    labels: ArrayLike,
    predictions: ArrayLike,
    weights: ArrayLike | None = None,
    classes: int | None = None,
    dtype: DTypeLike | int = 'int64',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Count each pair of a label and a prediction, or add up its weights. There are by default as many classes as the largest needs.

    Inputs:
        labels: ints, [N].
        predictions: ints, [N].
        weights: numeric, [N], optional.

    Arguments:
        classes: I0, int, at least 0, default none.
        dtype: by name, dtype, default int64.

    Outputs:
        y: dtype.

    Body:
        y: confusions(ops, labels, predictions, weights, classes).astype(dtype)

    Gradients:
        weights: gather_nd(grad.y, stack([labels.astype(int64), predictions.astype(int64)], 1))

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def count_indices(
    indices: ArrayLike,
    min_length: int = 0,
    max_length: int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Count how often each index occurs, up to the largest. A negative one is an error.

    Inputs:
        indices: ints.

    Arguments:
        min_length: I0, int, at least 0, default 0.
        max_length: I1, int, at least 0, default none. Indices from this on are dropped.

    Outputs:
        counts: int64, [K].

    Where:
        K: found by the kernel
    """

def segment_max(
    x: ArrayLike,
    ids: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest of the rows that have each id, up to the last. The ids must never decrease, and one that is unused gives 0. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Outputs:
        y: T, [K, *row].

    Where:
        K: found by the kernel

    Gradients:
        x: to_first_equal(ops, grad.y, x, ids, y)
    """

def segment_mean(
    x: ArrayLike,
    ids: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Average the rows that have each id, up to the last. The ids must never decrease, and one that is unused gives 0.

    Inputs:
        x: T (floats), [N, *row].
        ids: ints, [N].

    Outputs:
        y: T, [K, *row].

    Where:
        K: found by the kernel

    Gradients:
        x: gather(grad.y, ids) / sharing(ops, grad.y, x, ids)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def segment_min(
    x: ArrayLike,
    ids: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the smallest of the rows that have each id, up to the last. The ids must never decrease, and one that is unused gives 0. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Outputs:
        y: T, [K, *row].

    Where:
        K: found by the kernel

    Gradients:
        x: to_first_equal(ops, grad.y, x, ids, y)
    """

def segment_sum(
    x: ArrayLike,
    ids: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the rows that have each id, up to the last. The ids must never decrease, and one that is unused gives 0.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Outputs:
        y: T, [K, *row].

    Where:
        K: found by the kernel

    Gradients:
        x: gather(grad.y, ids)

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def unsorted_segment_max(
    x: ArrayLike,
    ids: ArrayLike,
    count: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the largest of the rows that have each id below the count. One that is unused gives the lowest finite value. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Arguments:
        count: I0 or as input 2, int, at least 0.

    Outputs:
        y: T, [count, *row].

    Where:
        unused: -greatest(T)

    Gradients:
        x: to_first_equal(ops, grad.y, x, ids, y)

    Independent axes:
        x: other_axes(x.rank, [0])
        y: other_axes(x.rank, [0])
    """

def unsorted_segment_mean(
    x: ArrayLike,
    ids: ArrayLike,
    count: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Average the rows that have each id below the count. One that is unused gives 0.

    Inputs:
        x: T (floats), [N, *row].
        ids: ints, [N].

    Arguments:
        count: I0 or as input 2, int, at least 0.

    Outputs:
        y: T, [count, *row].

    Gradients:
        x: gather(grad.y, ids) / sharing(ops, grad.y, x, ids)

    Independent axes:
        x: other_axes(x.rank, [0])
        y: other_axes(x.rank, [0])

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def unsorted_segment_min(
    x: ArrayLike,
    ids: ArrayLike,
    count: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take the smallest of the rows that have each id below the count. One that is unused gives the highest finite value. NaN wins.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Arguments:
        count: I0 or as input 2, int, at least 0.

    Outputs:
        y: T, [count, *row].

    Where:
        unused: greatest(T)

    Gradients:
        x: to_first_equal(ops, grad.y, x, ids, y)

    Independent axes:
        x: other_axes(x.rank, [0])
        y: other_axes(x.rank, [0])
    """

def unsorted_segment_sum(
    x: ArrayLike,
    ids: ArrayLike,
    count: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Add up the rows that have each id below the count. One that is unused gives 0.

    Inputs:
        x: T (numeric), [N, *row].
        ids: ints, [N].

    Arguments:
        count: I0 or as input 2, int, at least 0.

    Outputs:
        y: T, [count, *row].

    Gradients:
        x: gather(grad.y, ids)

    Independent axes:
        x: other_axes(x.rank, [0])
        y: other_axes(x.rank, [0])

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.
    """

def dense_rank(
    x: ArrayLike,
    axis: int = 0,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give for each slice along an axis how many distinct ones are smaller.

    Slices are compared element by element, in row-major order. NaN is the largest value, and equals itself.

    Inputs:
        x: T (numeric).

    Arguments:
        axis: by name, axis, default 0.

    Outputs:
        ranks: int64, [x.shape[axis]].

    Body:
        ranks: slice_ranks(ops, x, axis)
    """

def in_top_k(
    x: ArrayLike,
    targets: ArrayLike,
    k: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Tell whether fewer than k entries of each row exceed that of its target.

    Inputs:
        x: numeric, [N, C].
        targets: ints, [N].

    Arguments:
        k: I0, int, at least 1.

    Outputs:
        y: bool, [N].

    Body:
        columns: gather(range(C, dtype=int64), targets)[:, None]
        y: (x > gather(x.reshape(N * C), in_rows(ops, columns, C))).sum(1) < k

    Independent axes:
        x: [0]
        targets: [0]
        y: [0]
    """

def listdiff(
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give the entries of x that equal none of y, and their indices, in order and with their repeats.

    Inputs:
        x: T (numeric), [N].
        y: T (numeric), [M].

    Outputs:
        values: T.
        indices: int64.

    Body:
        places: unique(concat([y, x], 0))[1]
        indices: squeeze(Where((places[M:] > reduce_max(places[:M])) | (x != x)), 1)
        values: gather(x, indices)

    Gradients:
        x: scatter_add(x, indices, grad.values)
        y: 0
    """

def non_max_suppression(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_boxes: int,
    max_overlap: float = 0.5,
    score_floor: float = -inf,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the indices of the best boxes that overlap no better one too much, from the best down.

    A box is two opposite corners, as (y, x, y, x). Overlap is intersection over union, and is 0 for a box
    with no area. On a tie the earlier box is the better.

    Inputs:
        boxes: T (floats), [N, 4].
        scores: floats, [N], converted to T.

    Arguments:
        max_boxes: I0 or as input 2, int, at least 0.
        max_overlap: T0 or as input 3, real, at least 0, at most 1, default 0.5.
        score_floor: T1 or as input 4, real, default -inf. A box must score above it.

    Outputs:
        indices: int32, [K].

    Where:
        K: found by the kernel, at most min(N, max_boxes)

    Tolerance:
        range: 1e-10 to 1e+15 in float32, 1e-100 to 1e+150 in float64
        inputs: boxes
        reason: An area can leave the range, though a ratio of two would fit.
    """

def non_max_suppression_v3(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_boxes: int,
    max_overlap: float = 0.5,
    score_floor: float = -inf,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Do as `non_max_suppression` does.

    Inputs:
        boxes: T (floats), [N, 4].
        scores: floats, [N], converted to T.

    Arguments:
        max_boxes: I0 or as input 2, int, at least 0.
        max_overlap: T0 or as input 3, real, at least 0, at most 1, default 0.5.
        score_floor: T1 or as input 4, real, default -inf. A box must score above it.

    Outputs:
        indices: int32.

    Body:
        indices: non_max_suppression(boxes, scores, max_boxes, max_overlap, score_floor)

    Tolerance:
        range: 1e-10 to 1e+15 in float32, 1e-100 to 1e+150 in float64
        inputs: boxes
        reason: An area can leave the range, though a ratio of two would fit.
    """

def suppress_by_class(
    boxes: ArrayLike,
    scores: ArrayLike,
    max_boxes: int,
    max_overlap: float = 0.5,
    score_floor: float = -inf,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Do `non_max_suppression` for each example and class, and give a row for each box that is kept: its example, its class and its index.

    Inputs:
        boxes: T (floats), [B, N, 4].
        scores: floats, [B, C, N], converted to T.

    Arguments:
        max_overlap: T0, real, at least 0, at most 1, default 0.5.
        score_floor: T1, real, default -inf. A box must score above it.
        max_boxes: by name, int, at least 0. For each example and class.

    Outputs:
        rows: int64, [K, 3].

    Where:
        K: found by the kernel, at most B * C * min(N, max_boxes)

    Tolerance:
        range: 1e-10 to 1e+15 in float32, 1e-100 to 1e+150 in float64
        inputs: boxes
        reason: An area can leave the range, though a ratio of two would fit.
    """

def top_k(
    x: ArrayLike,
    k: int,
    by_value: bool = True,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give the k largest elements along the last axis, and their indices. NaN is the largest, and on a tie the earlier one wins.

    Inputs:
        x: T (numeric), [*batch, N].

    Arguments:
        k: I0 or as input 1, int, at least 0.
        by_value: B0, flag, default True. They come from the largest down, and not in the order of their indices.

    Outputs:
        values: T, [*batch, k].
        indices: int64, [*batch, k].

    Requires:
        k <= N: k must not exceed the last size

    Gradients:
        x: scatter_add(x.reshape(x.size), in_rows(ops, indices, N), grad.values).reshape(x.shape)

    Independent axes:
        x: other_axes(x.rank - 1, [])
        values: other_axes(x.rank - 1, [])
        indices: other_axes(x.rank - 1, [])
    """

def unique(
    x: ArrayLike,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give the distinct values of x in the order that they first appear, and the place of each element among them. All NaNs are one value.

    Inputs:
        x: T (numeric).

    Outputs:
        values: T, [K].
        places: int64, [x.size].

    Where:
        K: found by the kernel, at most x.size

    Gradients:
        x: to_first(ops, grad.values, places).reshape(x.shape)
    """

def unique_with_counts(
    x: ArrayLike,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Give what `unique` does, and how often each value occurs.

    Inputs:
        x: T (numeric).

    Outputs:
        values: T, [K].
        places: int64, [x.size].
        counts: int64, [K].

    Where:
        K: found by the kernel, at most x.size

    Gradients:
        x: to_first(ops, grad.values, places).reshape(x.shape)
    """

def Where(
    condition: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Give the coordinates of the elements that are not 0, in row-major order. A builder's call with three inputs goes to `where`.

    Inputs:
        condition: any, converted to bool.

    Outputs:
        coordinates: int64, [K, condition.rank].

    Where:
        K: found by the kernel, at most condition.size

    Also:
        Where: imported from TensorFlow
    """

def bitcast(
    x: ArrayLike,
    dtype: DTypeLike | int | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Read each element's bits as another dtype of the same width, by default the signed integer.

    Inputs:
        x: T (numeric).

    Arguments:
        dtype: I0, dtype, default signed_like(T).

    Outputs:
        y: dtype, x.shape.

    Requires:
        has_width_of(dtype, T): dtype must be a number as wide as x's

    Independent axes:
        every tensor: all

    Also:
        Bitcast: imported from TensorFlow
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

def expand_dims(
    x: ArrayLike,
    axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x with one new axis of size 1.

    Inputs:
        x: T (any).

    Arguments:
        axis: I0 or as input 1, int. It counts in the result.

    Outputs:
        y: T, unsqueezed(x.shape, [axis]).

    Body:
        y: unsqueeze(x, [axis])
    """

def flatten(
    x: ArrayLike,
    axis: int = 1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x into a matrix, whose rows are the axes before `axis`. A call with an IArg is ND4J's, and goes to `flatten_all`.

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

def flatten_2d(
    x: ArrayLike,
    axis: int,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x into a matrix, as `flatten` does.

    Inputs:
        x: T (any).

    Arguments:
        axis: I0, int.

    Outputs:
        y: T, [prod(x.shape[:axis]), prod(x.shape[axis:])].

    Requires:
        -x.rank <= axis <= x.rank: axis must lie within the rank of x

    Body:
        y: flatten(x, axis)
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
        Gather: imported from ONNX
    """

def mirror_pad(
    x: ArrayLike,
    mode: Literal['reflect', 'symmetric'] | int,
    paddings: int | Sequence[int | Sequence[int]],
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Pad each axis with its own mirror image, as `pad` does.

    Inputs:
        x: T (any).

    Arguments:
        mode: I0, reflect (0) or symmetric (1).
        paddings: by name or as input 1, pairs, x.rank items, at least 0.

    Outputs:
        y: T, padded(x.shape, paddings, mode).

    Body:
        y: pad(x, paddings, mode=mode)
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

    Also:
        warning: this adds onto zeros; ND4J's scatter_add, which adds onto x, is named ScatterAdd here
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
    ND4J passes a begin for each axis and then a size, as IArgs or as two inputs. A size of -1 takes the rest, and those must not pass the end.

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
    """Copy x without some axes, which must have size 1; by default all that have.

    ND4J passes them as IArgs or as input 1, and then one of another size is left alone.

    Inputs:
        x: T (any).

    Arguments:
        axes: by name, axes, default unit_axes(x.shape).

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

def swap_axes(
    x: ArrayLike,
    first: int,
    second: int = -1,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x with two of its axes exchanged.

    Inputs:
        x: T (any).

    Arguments:
        first: by name, axis.
        second: by name, axis, default -1.

    Outputs:
        y: T, swapped(x.shape, first, second).

    Body:
        y: permute(x, swapped(other_axes(x.rank, []), first, second))
    """

def transpose(
    x: ArrayLike,
    order: int | Sequence[int] = (),
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy x with its axes reordered, as `permute` does.

    Inputs:
        x: T (any).

    Arguments:
        order: I0 on or as input 1, ints, default (). None reverses them.

    Outputs:
        y: T, picked(x.shape, source).

    Where:
        source: permutation(order, x.rank)

    Body:
        y: permute(x, order)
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

def ada_grad_updater(
    g: ArrayLike,
    h: ArrayLike,
    rate: float,
    epsilon: float,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take a step of AdaGrad, in which h sums the squared gradients.

    Inputs:
        g: T (floats).
        h: T (floats), g.shape.

    Arguments:
        rate: T0 or as input 2, real.
        epsilon: T1 or as input 3, real, at least 0.

    Outputs:
        update: T, g.shape. It is to be subtracted from the weights.
        new_h: T, g.shape.

    Body:
        new_h: h + g * g
        update: rate * g / (sqrt(new_h) + epsilon)

    Tolerance:
        range: 1e-15 to 1e+15 in float32, 1e-140 to 1e+140 in float64
        reason: The square of g is kept, and so must be in range.

    Also:
        call_inplace: allowed, update over g, new_h over h
    """

def adam_updater(
    g: ArrayLike,
    v: ArrayLike,
    m: ArrayLike,
    rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    step: int = 0,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take a step of Adam, in which m and v are running means of the gradients and of their squares.

    Inputs:
        g: T (floats).
        v: T (floats), g.shape.
        m: T (floats), g.shape.

    Arguments:
        step: I0, int, at least 0, default 0. How many came before.
        rate: T0 or as input 3, real.
        beta1: T1 or as input 4, real, at least 0, at most 1.
        beta2: T2 or as input 5, real, at least 0, at most 1.
        epsilon: T3 or as input 6, real, at least 0.

    Outputs:
        update: T, g.shape. It is to be subtracted from the weights.
        new_v: T, g.shape.
        new_m: T, g.shape.

    Requires:
        beta1 < 1: beta1 must be below 1

    Body:
        new_v: beta2 * v + (1 - beta2) * g * g
        new_m: beta1 * m + (1 - beta1) * g
        corrected: rate * (1 - beta2 ** (step + 1.0)) ** 0.5 / (1 - beta1 ** (step + 1.0))
        update: corrected * new_m / (sqrt(new_v) + epsilon)

    Tolerance:
        range: 1e-15 to 1e+15 in float32, 1e-140 to 1e+140 in float64
        reason: The square of g is kept, and so must be in range.

    Also:
        call_inplace: allowed, update over g, new_v over v, new_m over m
    """

def nesterovs_updater(
    g: ArrayLike,
    v: ArrayLike,
    rate: float,
    momentum: float,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take a step with Nesterov's momentum, whose velocity is v.

    Inputs:
        g: T (floats).
        v: T (floats), g.shape.

    Arguments:
        rate: T0 or as input 2, real.
        momentum: T1 or as input 3, real.

    Outputs:
        update: T, g.shape. It is to be subtracted from the weights.
        new_v: T, g.shape.

    Body:
        new_v: momentum * v - rate * g
        update: rate * g - momentum * new_v

    Tolerance:
        range: 0 to 1e+30 in float32, 0 to 1e+300 in float64
        reason: A sum can overflow on the way to a result that would fit.

    Also:
        call_inplace: allowed, update over g, new_v over v
    """

def rms_prop_updater(
    g: ArrayLike,
    h: ArrayLike,
    rate: float,
    decay: float,
    epsilon: float,
    *,
    out: tuple[NDArray[Any] | None, ...] | None = None,
) -> tuple[NDArray[Any], ...]:
    """Take a step of RMSProp, in which h is a running mean of the squared gradients.

    Inputs:
        g: T (floats).
        h: T (floats), g.shape.

    Arguments:
        rate: T0 or as input 2, real.
        decay: T1 or as input 3, real, at least 0, at most 1.
        epsilon: T2 or as input 4, real, at least 0.

    Outputs:
        update: T, g.shape. It is to be subtracted from the weights.
        new_h: T, g.shape.

    Body:
        new_h: decay * h + (1 - decay) * g * g
        update: rate * g / (sqrt(new_h) + epsilon)

    Tolerance:
        range: 1e-15 to 1e+15 in float32, 1e-140 to 1e+140 in float64
        reason: The square of g is kept, and so must be in range.

    Also:
        call_inplace: allowed, update over g, new_h over h
    """

def sgd_updater(
    g: ArrayLike,
    rate: float,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take a step of plain gradient descent.

    Inputs:
        g: T (floats).

    Arguments:
        rate: T0 or as input 1, real.

    Outputs:
        update: T, g.shape. It is to be subtracted from the weights.

    Body:
        update: rate * g

    Also:
        call_inplace: allowed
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

def extract_image_patches(
    x: ArrayLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] = (1, 1),
    dilation: int | Sequence[int] = (1, 1),
    padding_mode: Literal['VALID', 'SAME'] | int = 'VALID',
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Copy each sliding window of channels-last images into the channels of one pixel, tap after tap. SAME pads with zeros.

    Inputs:
        x: T (any), [N, H, W, C].

    Arguments:
        kernel_size: I0 and I1, pair, at least 1.
        stride: I2 and I3, pair, at least 1, default (1, 1).
        dilation: I4 and I5, pair, at least 1, default (1, 1).
        padding_mode: I6, VALID (0) or SAME (1), default VALID.

    Outputs:
        y: T, shape.

    Where:
        counts: windows([H, W], kernel_size, stride, [0, 0], dilation, padding_mode)
        shape: [N, *counts, prod(kernel_size) * C]

    Body:
        columns: im2col(permute(x, [0, 3, 1, 2]), kernel_size, stride, 0, dilation, padding_mode)
        y: permute(columns, [0, 4, 5, 2, 3, 1]).reshape(shape)

    Independent axes:
        x: [0]
        y: [0]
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
