"""How the built-in ops that rearrange and resize images are written."""

from typing import Any

from opreg.interop.onnx.export.images import channels_first, in_format


def _rearranged(ops: Any, x: Any, parts: Any, order: Any, made: Any) -> Any:
    """Runtimes have ONNX's own ops for these for few dtypes, and only with the channels first."""
    return ops.permute(x.reshape(parts), order).reshape(made.shape)


def space_to_depth(
    ops: Any, x: Any, N: Any, C: Any, OH: Any, OW: Any, block_size: int, data_format: str, made: Any
) -> Any:
    blocks = OH, block_size, OW, block_size
    if data_format == "NCHW":
        return _rearranged(ops, x, [N, C, *blocks], [0, 3, 5, 1, 2, 4], made)
    return _rearranged(ops, x, [N, *blocks, C], [0, 1, 3, 2, 4, 5], made)


def depth_to_space(
    ops: Any, x: Any, N: Any, OC: Any, H: Any, W: Any, block_size: int, data_format: str, made: Any
) -> Any:
    depth = block_size, block_size, OC
    if data_format == "NCHW":
        return _rearranged(ops, x, [N, *depth, H, W], [0, 3, 4, 1, 5, 2], made)
    return _rearranged(ops, x, [N, H, W, *depth], [0, 1, 3, 2, 4, 5], made)


def pixel_unshuffle(
    ops: Any, x: Any, N: Any, C: Any, OH: Any, OW: Any, block_size: int, made: Any
) -> Any:
    return _rearranged(ops, x, [N, C, OH, block_size, OW, block_size], [0, 1, 3, 5, 2, 4], made)


def pixel_shuffle(
    ops: Any, x: Any, N: Any, OC: Any, H: Any, W: Any, block_size: int, made: Any
) -> Any:
    return _rearranged(ops, x, [N, OC, block_size, block_size, H, W], [0, 1, 4, 2, 5, 3], made)


def space_to_batch(
    ops: Any, x: Any, N: Any, C: Any, block_size: int, paddings: Any, made: Any
) -> Any:
    parts = [N, made.shape[1], block_size, made.shape[2], block_size, C]
    return _rearranged(ops, ops.pad(x, paddings, axes=[1, 2]), parts, [2, 4, 0, 1, 3, 5], made)


def batch_to_space(
    ops: Any, x: Any, H: Any, W: Any, C: Any, block_size: int, crops: Any, made: Any
) -> Any:
    count = made.shape[0]
    blocks = ops.permute(x.reshape(block_size, block_size, count, H, W, C), [2, 3, 0, 4, 1, 5])
    starts = [ends[0] for ends in crops]
    stops = [start + size for start, size in zip(starts, made.shape[1:], strict=False)]
    return ops.slice(
        blocks.reshape(count, H * block_size, W * block_size, C), starts, stops, [1, 2]
    )


def upsampling2d(
    ops: Any, x: Any, N: Any, C: Any, H: Any, W: Any, factors: Any, size: Any, data_format: str
) -> Any:
    cells = channels_first(ops, x, data_format).reshape(N, C, H, 1, W, 1)
    blocks = ops.broadcast_to(cells, [N, C, H, factors[0], W, factors[1]])
    return in_format(ops, blocks.reshape(N, C, *size), data_format)


def upsampling2d_bp(
    ops: Any, g: Any, N: Any, C: Any, H: Any, W: Any, factors: Any, data_format: str
) -> Any:
    blocks = channels_first(ops, g, data_format).reshape(N, C, H, factors[0], W, factors[1])
    return in_format(ops, blocks.sum([3, 5]), data_format)


def resize(x: Any, mode: str, coordinates: str, made: Any, by_body: Any) -> Any:
    """Runtimes blend along only the last two axes, and ONNX has dropped one kind of coordinates."""
    if coordinates == "tf_half_pixel_for_nn":
        return by_body()
    is_usual = made.shape is None or repr(x.shape[:-2]) == repr(made.shape[:-2])
    return None if mode == "nearest" or (is_usual and x.rank in (2, 4, None)) else by_body()
