"""Rules of a convolution whose weights are packed once."""

import math
from typing import Any

from opreg.shapes import Shape

# Winograd's transforms must be shared among this many channels to pay. And its weights, which are
# larger, must be shared among this many tiles of one image.
_LEAST_CHANNELS, _LEAST_TILES = 16, 32


def winograd_tile(
    taps: Shape, stride: Shape, dilation: Shape, counts: Shape, channels: int, groups: int
) -> int:
    """Return the larger tile that pays, or 0. The batch has no say, so it changes no result."""
    if (taps, stride, dilation, groups) != ((3, 3), (1, 1), (1, 1), 1):
        return 0
    tiles = {tile: math.prod(-(-n // tile) for n in counts) for tile in (4, 2)}
    paying = (tile for tile, count in tiles.items() if count >= _LEAST_TILES)
    return next(paying, 0) if channels >= _LEAST_CHANNELS else 0


def panel_order(spatial: int, weights_format: str) -> Shape:
    """Return where the packed axes lie in the weights, once O is split into panels of columns."""
    taps = range(spatial)
    if weights_format == "YXIO":
        return (spatial + 1, *taps, spatial, spatial + 2)
    if weights_format == "OIYX":
        return (0, *(tap + 3 for tap in taps), 2, 1)
    return (0, *(tap + 2 for tap in taps), spatial + 2, 1)


def channels_last(ops: Any, x: Any, data_format: str) -> Any:
    """Return x with its channels last."""
    return ops.permute(x, [0, *range(2, x.rank), 1]) if data_format == "NCHW" else x


def channels_back(ops: Any, y: Any, data_format: str) -> Any:
    """Undo `channels_last`."""
    return ops.permute(y, [0, y.rank - 1, *range(1, y.rank - 1)]) if data_format == "NCHW" else y
