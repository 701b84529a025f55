"""dft, by NumPy's own."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def dft(x: Array, length: int, axis: int, inverse: bool, one_sided: bool) -> Any:
    read = x.take(
        range(min(length // 2 + 1 if inverse and one_sided else length, x.shape[axis])), axis
    )
    z = read[..., 0] + 1j * read[..., 1] if x.shape[-1] == 2 else read[..., 0]
    if not x.shape[axis]:
        z = z.sum(axis, keepdims=True)
    name = "i" * inverse + "r" * one_sided + "fft"
    y = getattr(np.fft, name)(z, length, axis)
    parts = np.stack([y.real, y.imag] if np.iscomplexobj(y) else [y], -1)
    return np.where(np.isfinite(read).all((axis, -1), keepdims=True), parts, np.nan)
