"""Bad indices and absurd sizes, in the ops that take them."""

from functools import partial

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import DataError, OpError
from opreg.testing.kernel_checks import machine

X, SCATTERS = np.arange(1.0, 7).reshape(3, 2), ["ScatterAdd", "scatter_upd", "scatter_mul"]
INDEXED = {
    name: lambda i, name=name, **out: getattr(ops, name)(X, i, X, **out) for name in SCATTERS
}
INDEXED |= {
    "scatter_nd": lambda i, **out: ops.scatter_nd(i[:, None], X, [3, 2], **out),
    "scatter_nd_sub": lambda i, **out: ops.scatter_nd_sub(X, i[:, None], X, **out),
    "gather_nd": lambda i, **out: ops.gather_nd(X, np.stack([i, i * 0], 1), **out),
    "embedding_lookup": partial(ops.embedding_lookup, X),
    "unsorted_segment_sum": partial(ops.unsorted_segment_sum, X, count=3),
    "unsorted_segment_max": partial(ops.unsorted_segment_max, X[:, 0], count=3),
    "confusion_matrix": lambda i, **out: ops.confusion_matrix([0, 1, 2], i, classes=3, **out),
    "in_top_k": partial(ops.in_top_k, X @ X.T, k=1),
    "cross entropy": partial(ops.sparse_softmax_cross_entropy_loss_with_logits, logits=X @ X.T),
}


@pytest.mark.parametrize("stray", [3, -1, 2**32, -(2**63)])
@pytest.mark.parametrize("name", INDEXED)
def test_an_index_out_of_range_is_refused_with_nothing_written(name, stray):
    out = np.ones_like(INDEXED[name](np.array([0, 2, 1])))
    with pytest.raises(DataError):
        INDEXED[name](np.array([0, 2, stray]), out=out)
    assert (out == 1).all()


@pytest.mark.parametrize(("name", "indices"), [("scatter_upd", [0, 3]), ("scatter_div", [0, 1])])
def test_a_scatter_in_place_that_fails_leaves_its_input(name, indices):
    x = np.array([8, 8, 8])
    op = opreg.DynamicCustomOp.builder(name).add_inputs(x, indices, [2, 0]).call_inplace(True)
    with pytest.raises(DataError):
        opreg.execute(op.build())
    assert x.tolist() == [8, 8, 8]


@pytest.mark.parametrize("fold", ["sum", "mean", "max", "min"])
@pytest.mark.parametrize(
    ("ids", "words"),
    [([0, 2, 1], "1 follows 2"), ([-1, 0, 0], "-1"), ([0, 0, 2**62], "overflows|allocate|memory")],
)
def test_segment_ids_must_be_sorted_and_of_a_possible_size(fold, ids, words):
    with pytest.raises(OpError, match=words):
        getattr(ops, f"segment_{fold}")(X, ids)


@pytest.mark.parametrize("n", [2**47, 2**62])
@pytest.mark.parametrize(
    "make",
    [
        lambda n: ops.fill([n], 1.0),
        ops.eye,
        lambda n: ops.range(0.0, float(n)),
        lambda n: ops.lin_space(n, 0, 1),
        lambda n: ops.onehot([0], n),
        lambda n: ops.tile(X, [n, 1]),
        lambda n: ops.repeat(X, [n], 0),
        lambda n: ops.random_normal([n]),
        lambda n: ops.sequence_mask([n]),
        lambda n: ops.bincount([n]),
        lambda n: ops.confusion_matrix([n], [0]),
        lambda n: ops.unsorted_segment_sum(X, [0, 0, 0], n),
        lambda n: ops.scatter_nd([[0]], [1.0], [n]),
        lambda n: ops.dynamic_stitch([np.array([n]), np.ones(1)]),
        lambda n: ops.dynamic_partition(X, [0, 0, 0], n),
        lambda n: ops.resize_bilinear(X[None, ..., None], [n, 1]),
        lambda n: ops.resize_nearest_neighbor(X[None, ..., None], [1, n]),
        lambda n: ops.upsampling3d(X[None, None, ..., None], n),
        lambda n: ops.top_k(X, n),
    ],
)
def test_an_absurd_size_is_refused(make, n):
    with pytest.raises(OpError):
        make(n)


@pytest.mark.parametrize("width", [1, 40])
def test_repeated_indices_are_taken_in_order_on_any_threads(width):
    rng = np.random.default_rng(0)
    indices, x = rng.integers(9, size=5000), np.zeros((9, width), "float32")
    updates, sums, lasts = rng.lognormal(0, 5, (5000, width)).astype("float32"), x.copy(), x.copy()
    for index, update in zip(indices, updates, strict=True):
        sums[index] += update
        lasts[index] = update
    for threads in (1, 3):
        with machine(threads):
            np.testing.assert_array_equal(ops.ScatterAdd(x, indices, updates), sums)
            np.testing.assert_array_equal(ops.scatter_upd(x, indices, updates), lasts)
