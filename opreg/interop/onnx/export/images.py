"""What the rules for images share."""

from typing import Any


def channels_first(ops: Any, x: Any, data_format: str) -> Any:
    """Return images as ONNX has them."""
    return x if data_format == "NCHW" else ops.permute(x, [0, x.rank - 1, *range(1, x.rank - 1)])


def in_format(ops: Any, y: Any, data_format: str) -> Any:
    """Undo `channels_first`."""
    return y if data_format == "NCHW" else ops.permute(y, [0, *range(2, y.rank), 1])


def ends_of(pads: Any) -> list[Any]:
    """Return every near margin, and then every far one."""
    return [pair[end] for end in (0, 1) for pair in pads]


def is_plain(pads: Any) -> bool:
    """Return whether an attribute can hold these margins."""
    return all(isinstance(n, int) and n >= 0 for n in ends_of(pads))
