"""The body of `dft`. A tensor of complex numbers has their two parts along its last axis."""

import math
from typing import Any

import numpy as np

from opreg.shapes import known

# A transform of up to this many values is one product with a matrix.
_DIRECT = 64


def _roots(turns: Any, n: int) -> Any:
    """Return `exp(2 pi i * turns / n)`, with exact zeros."""
    return np.exp(2j * np.pi * (turns % n / n)).round(15)


def _times(z: Any, factors: Any) -> Any:
    signs = np.array([-1, 1])
    return z * factors.real[..., None] + z[..., ::-1] * (factors.imag[..., None] * signs)


def _sized(ops: Any, z: Any, n: int) -> Any:
    return ops.pad(z[:, :n], [0, (0, max(n - known(z.shape[1]), 0)), 0])


def _rows(ops: Any, z: Any, sign: int) -> Any:
    """Return the transform of each row, unscaled: by Cooley and Tukey's method, or Bluestein's."""
    rows, n, _ = z.shape
    k = np.arange(n)
    if n <= _DIRECT:
        w = _roots(sign * np.outer(k, k), n)
        matrix = np.kron(w.real, np.eye(2)) + np.kron(w.imag, [[0, 1], [-1, 0]])
        return ops.matmul(z.reshape(rows, 2 * n), matrix).reshape(z.shape)
    a = max(a for a in range(1, _DIRECT // 2 + 1) if n % a == 0)
    if a == 1:
        chirp, m = _roots(sign * k * k, 2 * n), 2 ** (2 * n).bit_length()
        taps = np.concatenate([chirp, np.zeros(m - 2 * n + 1), chirp[:0:-1]]).conj()
        spectrum = _rows(ops, _sized(ops, _times(z, chirp), m), -1)
        return _times(_rows(ops, _times(spectrum, np.fft.fft(taps) / m), 1)[:, :n], chirp)

    def across(z: Any, p: int, q: int) -> Any:
        """Transform the columns of rows that are seen as [p, q], and leave them as [q, p]."""
        columns = ops.permute(z.reshape(rows, p, q, 2), [0, 2, 1, 3])
        return _rows(ops, columns.reshape(rows * q, p, 2), sign).reshape(rows, q, p, 2)

    b = n // a
    z = across(_times(across(z, a, b), _roots(sign * np.outer(k[:b], k[:a]), n)), b, a)
    return ops.permute(z, [0, 2, 1, 3]).reshape(rows, n, 2)


def transformed(ops: Any, x: Any, n: int, axis: int, inverse: bool, one_sided: bool) -> Any:
    """Return the transform along an axis."""
    lines = ops.swap_axes(x, axis, -2).astype("float64")
    *others, given, parts = lines.shape
    z = lines.reshape(math.prod(others), given, parts)
    z = ops.pad(z, [0, 0, (0, 2 - known(parts))])
    if inverse and one_sided:
        # Each bin but the first, and the last of an even length, also stands for its mirror image.
        z = _sized(ops, z, n // 2 + 1) * np.where(2 * np.arange(n // 2 + 1) % n, 2, 1)[:, None]
    z = _sized(ops, z, n)
    y = _rows(ops, z, 1 if inverse else -1) + (z * 0).sum((1, 2), True)
    y = y / n if inverse else y
    y = (y[..., :1] if inverse else y[:, : n // 2 + 1]) if one_sided else y
    return ops.swap_axes(y.reshape(*others, *y.shape[1:]), axis, -2).astype(x.dtype)
