"""Fused attention and packed weights, against NumPy, on every instruction set."""

import numpy as np
import pytest

from opreg import Graph, ops
from opreg.backends.cpu.native import native
from opreg.dtypes import as_dtype
from opreg.testing.kernel_checks import machine
from tests.graph.test_passes import normal, programs, rng


@pytest.fixture(params=native().supported_isas)
def isa(request):
    with machine(2, request.param):
        yield


def run(build, *arrays):
    """Return the result of a graph, the names of its steps, and the graph."""
    graph = Graph()
    feeds = {graph.placeholder(f"x{at}", x.shape, x.dtype): x for at, x in enumerate(arrays)}
    y = graph.run(feeds, graph.output("y", build(*feeds)))["y"]
    return y, {plan.resolved.spec.name for plan in programs(graph)[0].plans}, graph


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def repeated(x, group):
    batch, heads, *rest = x.shape
    wide = ops.broadcast_to(ops.unsqueeze(x, 2), [batch, heads, group, *rest])
    return wide.reshape(batch, heads * group, *rest)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("group", [1, 3])
@pytest.mark.parametrize(
    ("queries", "keys", "depth"), [(1, 37, 64), (2, 1, 3), (7, 7, 16), (130, 1100, 9)]
)
def test_attention_is_one_op(isa, dtype, group, queries, keys, depth):
    q, k = normal(2, queries, 2 * group, depth, dtype=dtype), normal(2, 2, keys, depth, dtype=dtype)
    v, bias = normal(2, 2, keys, depth + 24, dtype=dtype), normal(2, 1, 1, keys, dtype=dtype)

    def build(q, k, v, bias):
        scores = ops.matmul(
            ops.permute(q, [0, 2, 1, 3]) * 0.5, repeated(k, group), transpose_y=True
        )
        return ops.softmax(bias + scores / 3) @ repeated(v, group)

    y, steps, _ = run(build, q, k, v, bias)
    k, v = (np.repeat(x.astype(float), group, 1) for x in (k, v))
    np.testing.assert_allclose(y, softmax(q.swapaxes(1, 2) @ k.mT / 6 + bias) @ v, 1e-4, 1e-5)
    assert steps <= {"fused_attention", "unsqueeze", "reshape"}


@pytest.mark.parametrize("clears", [False, True])
def test_a_row_that_is_wholly_masked(clears):
    q, bias = normal(2, 3, 4), np.float32([[0, -np.inf, 0], [-np.inf] * 3, [0, 0, 0]])

    def build(q, bias):
        weights = ops.softmax(q @ ops.permute(q, [0, 2, 1]) + bias)
        return (ops.where(ops.isnan(weights), np.float32(0), weights) if clears else weights) @ q

    y, steps, _ = run(build, q, bias)
    with np.errstate(invalid="ignore"):
        weights = softmax(q @ q.mT + bias)
    np.testing.assert_allclose(y, (np.nan_to_num(weights) if clears else weights) @ q, 1e-5, 1e-6)
    assert steps == {"fused_attention"}


def test_what_only_looks_like_attention_is_left():
    q = normal(2, 3, 3)
    cases = [
        (lambda q: ops.softmax(q @ q, 1) @ q, softmax((q @ q).mT).mT @ q),
        (lambda q: (w := ops.softmax(q @ q)) @ q + w, softmax(q @ q) @ q + softmax(q @ q)),
        (lambda q: ops.matmul(ops.softmax(q @ q), q, True), softmax(q @ q).mT @ q),
        (lambda q: ops.softmax(q @ q) @ (q * 2), softmax(q @ q) @ q * 2),
    ]
    for build, wanted in cases:
        y, steps, _ = run(build, q)
        np.testing.assert_allclose(y, wanted, 1e-4, 1e-5)
        assert "fused_attention" not in steps


@pytest.mark.parametrize("stored", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("rows", [1, 2, 3, 4, 205])
@pytest.mark.parametrize(("columns", "transposed"), [(224, False), (288, True), (231, True)])
def test_weights_that_fit_16_bits_are_packed_in_them(isa, stored, rows, columns, transposed):
    x, bias = normal(rows, 300), normal(columns)
    w = normal(300, columns).astype(as_dtype(stored)).astype("float32")
    given = w.T.copy() if transposed else w
    y, steps, graph = run(lambda x: ops.relu(ops.matmul(x, given, False, transposed) + bias), x)
    np.testing.assert_allclose(y, np.maximum(x.astype(float) @ w + bias, 0), 0, 1e-4)
    assert steps == {"packed_matmul"}
    (constant,) = (c for c in graph.constants.values() if c.shape == given.shape)
    assert constant.origin.stored.elements.dtype == stored
    np.testing.assert_array_equal(constant.value, given, strict=True)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_product_in_16_bits_rounds_once(dtype):
    x, w = (normal(*shape).astype(as_dtype(dtype)) for shape in ((5, 300), (300, 256)))
    for build in (lambda x: x @ w, lambda x: ops.xw_plus_b(x, w, w[0] * 0)):
        y, _, graph = run(build, x)
        assert y.dtype == dtype
        np.testing.assert_allclose(y.astype(float), x.astype(float) @ w.astype(float), 2**-8, 1e-4)
        held = [a for a in programs(graph)[0]._fixed if getattr(a, "size", 0) == w.size]
        assert [a.dtype for a in held] == [dtype]


@pytest.mark.parametrize("left", ["uint8", "int8"])
@pytest.mark.parametrize(
    ("right", "low", "high"), [("int8", -128, 127), ("int8", -64, 64), ("uint8", 0, 255)]
)
@pytest.mark.parametrize("shape", [(1, 64, 32), (103, 39, 45), (7, 2, 1)])
def test_products_of_bytes_are_exact(isa, left, right, low, high, shape):
    rows, terms, columns = shape
    info = np.iinfo(left)
    a = rng.choice([info.min, info.max, 3], (2, rows, terms)).astype(left)
    b, b_zero = (rng.choice([low, high, 5], s).astype(right) for s in ((terms, columns), columns))
    zero = np.array(7, left)
    y, steps, _ = run(lambda a, zero: ops.matmul_integer(a, b, zero, b_zero), a, zero)
    np.testing.assert_array_equal(y, (a.astype(int) - 7) @ (b.astype(int) - b_zero))
    assert "packed_matmul_integer" in steps
