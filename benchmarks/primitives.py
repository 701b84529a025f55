"""Rows for the kernels under ND4J's ops, against NumPy and PyTorch."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from benchmarks.peers import Function, Row, normal
from opreg import ops


def rows() -> Iterator[Row]:
    """Yield a few rows for each family of kernels."""
    for family in (_scans, _scatters, _segments, _selections, _resizes, _recurrences, _randoms):
        yield from family()
    x = normal(2048, 2048)
    for axis in (0, 1):
        yield Row(
            f"reduce_prod [2048, 2048] axis {axis}",
            [1 + x / 1000],
            partial(ops.reduce_prod, axes=axis),
            [partial(np.prod, axis=axis)],
            [partial(torch.prod, dim=axis)],
        )
    yield Row(
        "split [2048, 2048] into 4 copies along axis 1",
        [x],
        lambda x: ops.split(x, 4, 1)[-1],
        [lambda x: [part.copy() for part in np.split(x, 4, 1)][-1]],
        [lambda x: torch.split_with_sizes_copy(x, [512] * 4, 1)[-1]],
    )
    yield Row(
        "range of 4194304",
        [],
        partial(ops.range, 2**22),
        [partial(np.arange, 2**22)],
        [partial(torch.arange, 2**22)],
    )


def _below(limit: int, *shape: int) -> Any:
    return np.random.default_rng(1).integers(limit, size=shape)


def _scans() -> Iterator[Row]:
    for shape, axis in (((2048, 2048), 1), ((2048, 2048), 0), ((2**22,), 0)):
        yield Row(
            f"cumsum {list(shape)} axis {axis}",
            [normal(*shape)],
            partial(ops.cumsum, axis=axis),
            [partial(np.cumsum, axis=axis)],
            [partial(torch.cumsum, dim=axis)],
        )


def _added_at(x: Any, indices: Any, updates: Any) -> Any:
    np.add.at(y := x.copy(), indices, updates)
    return y


def _scatters() -> Iterator[Row]:
    for shape, count in (((10_000, 128), 20_000), ((100_000,), 10**6)):
        yield Row(
            f"ScatterAdd of {count} into {list(shape)}",
            [normal(*shape), _below(shape[0], count), normal(count, *shape[1:])],
            ops.ScatterAdd,
            [_added_at],
            [lambda x, indices, updates: x.index_add(0, indices, updates)],
        )
    for shape, count in (((256, 256, 64), 50_000), ((256, 256), 10**6)):
        yield Row(
            f"gather_nd of {count} pairs from {list(shape)}",
            [normal(*shape), _below(256, count, 2)],
            ops.gather_nd,
            *[[lambda x, pairs: x[pairs[:, 0], pairs[:, 1]]]] * 2,
        )


def _segments() -> Iterator[Row]:
    count = 1000
    for shape in ((50_000, 64), (10**6,)):
        x, ids, result = normal(*shape), _below(count, shape[0]), (count, *shape[1:])

        def by_torch(x: Any, ids: Any, result: Any = result) -> Any:
            return torch.zeros(result).index_add_(0, ids, x)

        for name, fold in (("sum", np.add), ("max", np.maximum)):
            yield Row(
                f"segment_{name} {list(shape)} into {count}",
                [x, np.sort(ids)],
                getattr(ops, f"segment_{name}"),
                [lambda x, ids, fold=fold: fold.reduceat(x, ids.searchsorted(np.arange(count)))],
                [
                    lambda x, ids, name=name: torch.segment_reduce(x, name, lengths=ids.bincount()),
                    *[by_torch] * (name == "sum"),
                ],
            )
        yield Row(
            f"unsorted_segment_sum {list(shape)} into {count}",
            [x, ids],
            partial(ops.unsorted_segment_sum, count=count),
            [lambda x, ids, result=result: _added_at(np.zeros(result, x.dtype), ids, x)]
            + [lambda x, ids: np.bincount(ids, x)] * (x.ndim == 1),
            [by_torch],
        )
    yield Row("bincount [1000000] into 1000", [ids], ops.bincount, [np.bincount], [torch.bincount])


def _selections() -> Iterator[Row]:
    for shape, k in (((512, 4096), 10), ((8, 100_000), 1000), ((4096, 256), 256)):
        yield Row(
            f"top_k {k} of {list(shape)}",
            [normal(*shape)],
            lambda x, k=k: ops.top_k(x, k)[0],
            [partial(_best_by_numpy, k=k)],
            [lambda x, k=k: torch.topk(x, k)[0]],
        )
    yield Row(
        "unique [1000000] with 10000 values",
        [_below(10_000, 10**6)],
        lambda x: ops.unique(x)[0],
        [lambda x: np.unique(x, return_inverse=True)[0]],
        [lambda x: torch.unique(x, sorted=False, return_inverse=True)[0]],
        compared=np.sort,
    )
    yield Row(
        "Where [2048, 2048], a tenth set",
        [_below(10, 2048, 2048) == 0],
        ops.Where,
        [np.argwhere],
        [torch.nonzero],
    )
    corners = np.random.default_rng(0).uniform(0, 500, (3000, 2)).astype("float32")
    yield Row(
        "non_max_suppression 300 of 3000 boxes",
        [np.hstack([corners, corners + 80 + 10 * normal(3000, 2)]), normal(3000)],
        partial(ops.non_max_suppression, max_boxes=300),
        [partial(_suppress, np)],
        [partial(_suppress, torch)],
    )


def _best_by_numpy(x: Any, k: int) -> Any:
    """Finds the places too, as the others do."""
    places = np.argpartition(x, -k)[:, -k:]
    places = np.take_along_axis(places, np.argsort(-np.take_along_axis(x, places, 1)), 1)
    return np.take_along_axis(x, places, 1)


def _suppress(xp: Any, boxes: Any, scores: Any) -> Any:
    """Neither library has this op, so this is the loop that their users write."""
    areas, left, kept = (boxes[:, 2:] - boxes[:, :2]).prod(1), xp.argsort(-scores), []
    while len(left) and len(kept) < 300:
        best, left = left[0], left[1:]
        kept.append(int(best))
        box, rest = boxes[best], boxes[left]
        sides = (xp.minimum(box[2:], rest[:, 2:]) - xp.maximum(box[:2], rest[:, :2])).clip(0)
        shared = sides[:, 0] * sides[:, 1]
        left = left[shared / (areas[best] + areas[left] - shared) <= 0.5]
    return kept


def _resizes() -> Iterator[Row]:
    for shape, size in (((8, 224, 224, 3), 320), ((8, 28, 28, 128), 56), ((4, 720, 720, 3), 224)):
        yield Row(
            f"resize_bilinear {list(shape)} to {size}",
            [normal(*shape)],
            partial(ops.resize_bilinear, size=size, half_pixel=True),
            [],
            [
                lambda x, size=size: functional.interpolate(
                    x.permute(0, 3, 1, 2), size, mode="bilinear"
                ).permute(0, 2, 3, 1)
            ],
        )


def _lstm_by_torch(inputs: int, units: int) -> tuple[Function, list[Any]]:
    """Return a layer without autograd, and its weights as ND4J lays them out."""
    torch.manual_seed(0)
    layer = torch.nn.LSTM(inputs, units).requires_grad_(False)
    weights = layer.weight_ih_l0.T, layer.weight_hh_l0.T, layer.bias_ih_l0 + layer.bias_hh_l0
    return lambda x, *_: layer(x)[0], [w.numpy().copy() for w in weights]


def _gru_by_torch(batch: int, inputs: int, units: int) -> tuple[Function, list[Any]]:
    torch.manual_seed(0)
    layer = torch.nn.GRU(inputs, units).requires_grad_(False)
    layer.bias_hh_l0.zero_()
    weights = torch.zeros(batch, units), layer.weight_ih_l0.T, layer.weight_hh_l0.T
    return lambda x, *_: layer(x)[0], [w.numpy().copy() for w in (*weights, layer.bias_ih_l0)]


def _recurrences() -> Iterator[Row]:
    for batch, inputs, units in ((32, 128, 256), (1, 64, 128)):
        x = normal(100, batch, inputs)
        title = f"{list(x.shape)}, {units} units"
        layer, weights = _lstm_by_torch(inputs, units)
        yield Row(f"lstmLayer {title}", [x, *weights], lambda *x: ops.lstmLayer(*x)[0], [], [layer])
        layer, weights = _gru_by_torch(batch, inputs, units)
        yield Row(f"gru {title}", [x, *weights], ops.gru, [], [layer])


def _randoms() -> Iterator[Row]:
    """Each library has its own stream, so only the distributions can agree."""
    size, rng = 2**22, np.random.default_rng(0)
    row = partial(Row, compared=lambda x: 10 + np.array([np.mean(x), np.std(x)]))
    yield row(
        f"random_uniform [{size}]",
        [],
        partial(ops.random_uniform, [size]),
        [partial(rng.random, size, np.float32)],
        [partial(torch.rand, size)],
    )
    yield row(
        f"random_normal [{size}]",
        [],
        partial(ops.random_normal, [size]),
        [partial(rng.standard_normal, size, np.float32)],
        [partial(torch.randn, size)],
    )
    yield row(
        f"dropout [{size}]",
        [normal(size)],
        partial(ops.dropout, keep=0.75),
        [lambda x: x * (rng.random(size, np.float32) < 0.75) / np.float32(0.75)],
        [partial(functional.dropout, p=0.25)],
    )
