"""One function for each registered op. Generated from the specs by `make generate`."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike, DTypeLike, NDArray

def __getattr__(name: str) -> Callable[..., Any]: ...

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

    Also:
        call_inplace: allowed
        Abs: imported from TensorFlow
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

    Also:
        call_inplace: allowed
        Add: imported from TensorFlow
        AddV2: imported from TensorFlow
    """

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

    Also:
        Cast: an alias
        Cast: imported from TensorFlow
    """

Cast = cast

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
        y: sum_to(-grad.z / y * z, y)

    Also:
        Div: an alias
        call_inplace: allowed
        Div: imported from TensorFlow
        RealDiv: imported from TensorFlow
        TruncateDiv: imported from TensorFlow
    """

Div = divide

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

    Also:
        GreaterEqual: imported from TensorFlow
        LessEqual: imported from TensorFlow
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

    Also:
        call_inplace: allowed
        Log: imported from TensorFlow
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

    Also:
        Mul: an alias
        call_inplace: allowed
        Mul: imported from TensorFlow
    """

Mul = multiply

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

    Also:
        call_inplace: allowed
        Sign: imported from TensorFlow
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

    Also:
        Sub: an alias
        sub: an alias
        call_inplace: allowed
        Sub: imported from TensorFlow
    """

Sub = subtract

sub = subtract

def where(
    condition: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Take x where the condition is not 0, and y elsewhere.

    Inputs:
        condition: any.
        x: T (any).
        y: any, converted to T.

    Outputs:
        z: T, broadcast(condition.shape, broadcast(x.shape, y.shape)).

    Gradients:
        condition: 0
        x: sum_to(where(condition, grad.z, 0), x)
        y: sum_to(where(condition, 0, grad.z), y)

    Also:
        SelectV2: imported from TensorFlow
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

    Also:
        DepthToSpace: imported from TensorFlow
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

    Also:
        SpaceToDepth: imported from TensorFlow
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
    """
