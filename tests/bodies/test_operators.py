"""Traced values and graph nodes have NumPy's operators."""

import numpy as np
import pytest

import opreg
from opreg.errors import OpError

X = np.random.default_rng(0).uniform(-9, 9, (4, 3, 6)).astype("float32")
N = np.arange(-30, 42, dtype="int32").reshape(X.shape)

EXPRESSIONS = """
    x[1]; x[-1, :, 2]; x[..., ::2]; x[::-1, 1:]; x[:, None, ..., None]; x[3:1]
    x[-9::-1]; x[:, -2:0:-1]
    x[[2, 0, -1]]; x[:, np.array([[0], [2]]), None]; x[1, [2, 0]]; x[n[:, 0, 0] % 4]; x[()]
    x.T; x.reshape(-1); x.reshape(2, -1); x.reshape((6, 12)); x.astype("int8"); +x; -n
    x.sum(); x.sum(1); x.mean((0, 2), keepdims=True); x.max(-1); x.min(axis=0); x.sum(())
    n.sum(0); n.mean(); (x > 0).sum(); (x > 0).mean(1); (x > 0).max(0)
    x @ x[0].T; x[0, 0] @ x[1].T; np.ones(3, "float32") @ x; n @ x[0].T; x @ np.ones(6)
    x // 2; x % -2.5; 7 % x; n // -7; n % 5; 100 // (n | 1); n & 6; 5 | n; n ^ n[0]; ~n
    (x > 0) & (n < 3); (x > 0) | True; ~(x > 0); (x > 0) ^ (n > 0); (x > 0) & n
    (x > 0) * x; (x > 0) * 2; 1 - (x > 0); n * 0.5; 0.5 * n; n + x; n > 0.5; n == x; n ** 2.0
    n + n.astype("int64"); n / n.astype("int64").max(); n.astype("uint8") - n.astype("int8")
    x / x.shape[0]; x.shape[0] * x; x.shape[0] - n; x * x.shape[0] ** -0.5
    n > x.shape[0]; x / x.size
    n * (x.shape[0] / 8); n + x.shape[0] // 3 + x.shape[0] % 3; x.reshape(x.shape[0], -1)
    x[: x.shape[0] // 2]; x[x.shape[0] - 1]; x.reshape(2 * x.shape[0], 9); n != x.shape[0]
"""
EXPRESSIONS = [
    text.strip() for line in EXPRESSIONS.split("\n") for text in line.split(";") if text.strip()
]


def apply(text, x, n):
    return eval(text, {"np": np, "x": x, "n": n})


def in_a_body(text):
    return opreg.define(lambda x, n: apply(text, x, n), name="f", registry=opreg.Registry())(X, N)


def in_a_graph(text, first=4, through_a_body=False):
    graph = opreg.Graph()
    x, n = (graph.placeholder(name, (first, 3, 6), y.dtype) for name, y in (("x", X), ("n", N)))
    body = opreg.define(lambda x, n: apply(text, x, n), name="f", registry=opreg.Registry())
    y = body(x, n) if through_a_body else apply(text, x, n)
    found = graph.run({"x": X, "n": N}, y)[y.name]
    assert (y.dtype, y.rank) == (found.dtype, found.ndim)
    return found


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_an_expression_gives_what_numpy_does(text):
    expected = np.asarray(apply(text, X, N))
    symbolic = in_a_graph(text, "B"), in_a_graph(text, "B", through_a_body=True)
    for found in (in_a_body(text), in_a_graph(text), *symbolic):
        np.testing.assert_allclose(found, expected, 1e-5, 1e-5, strict=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x + x.astype('float64')", X + X),
        ("x * n", X * N.astype("float32")),
        ("n / 7", np.trunc(N / 7).astype("int32")),
        ("(x > 0) + (n > 0)", (X > 0) | (N > 0)),
    ],
)
def test_what_the_ops_always_took_keeps_its_dtype_and_value(text, expected):
    for found in (in_a_body(text), in_a_graph(text)):
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x[4]", "out of range"),
        ("x[0, 0, 0, 0]", "3 axes"),
        ("x[x > 0]", "use where"),
        ("x[1.5]", "made of integers"),
        ("x[:1.5]", "must be integers"),
        ("x[::0]", "cannot be 0"),
        ("x[[0], [1]]", "one array"),
        ("x[0, :, [1]]", "one array"),
        ("n.astype('int8') + 300", "does not fit"),
        ("x & x", "but it is float32"),
    ],
)
def test_what_has_no_meaning_here_is_refused(text, words):
    for way in (in_a_body, in_a_graph):
        with pytest.raises(OpError, match=words):
            way(text)


@pytest.mark.parametrize("exponent", [1, 2, 3, 8, -1, -2, 0.5, -0.5, 1.5, -2.5, 0, 9, 0.3])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_constant_power_keeps_every_special_value(exponent, dtype):
    x = np.array([0, -0.0, np.inf, -np.inf, np.nan, -2, 1, 0.3, 3.5], dtype)
    with np.errstate(all="ignore"):
        expected = np.power(x, np.full_like(x, exponent))
    found = opreg.define(lambda x: x**exponent, name="f", registry=opreg.Registry())(x)
    np.testing.assert_allclose(found, expected, 4 * np.finfo(dtype).eps, strict=True)
    np.testing.assert_array_equal(np.signbit(found[:4]), np.signbit(expected[:4]))
