"""The twins of the ops in this folder, which are also their kernels in Python."""

from itertools import count, pairwise

import numpy as np

_calls = count(1)


def positives(x):
    (places,) = np.nonzero(x > 0)
    ranks = np.tile(np.arange(len(places) + 1, dtype="int32"), (2, 1))
    return x[places], np.int64(len(x) - len(places)), places, ranks


def pieces(x, n):
    return [x[a:b] for a, b in pairwise(len(x) * i // n for i in range(n + 1))], np.int64(len(x))


def ramp(n, start):
    return np.arange(start, start + n)


def stamp(x):
    return x + next(_calls)


@np.errstate(all="ignore")
def rotate(a, b, cosine, sine):
    return (cosine * a - sine * b).astype(a.dtype), (sine * a + cosine * b).astype(a.dtype)


@np.errstate(all="ignore")
def grow(x, w):
    return w * np.exp(x), np.exp(x)


def echo(mode, cap, weights, label):
    modes = ["nearest", "nearest-exact", "2.5 d"]
    return np.array(
        [modes.index(mode), -1 if cap is None else cap, *weights, *label.encode()], float
    )
