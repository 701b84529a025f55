"""Indexing gives what NumPy does, whether or not the sizes are known, and to any order."""

import itertools

import numpy as np
import pytest
import torch

import opreg
from opreg.errors import OpError, ShapeError

BOUNDS = (None, -9, -3, -1, 0, 2, 9)
SIZES = (0, 1, 2, 5)


def defined(function):
    return opreg.define(function, name="f", registry=opreg.Registry())


def inferred(function, *types):
    registry = opreg.Registry()
    opreg.define(function, name="f", registry=registry)
    return opreg.infer("f", types, registry=registry)


@pytest.mark.parametrize("step", [None, 2, -1, -2])
def test_every_slice_of_a_symbolic_axis_has_numpys_size_values_and_gradient(step):
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N",), "float64")
    slices = [slice(*ends, step) for ends in itertools.product(BOUNDS, BOUNDS)]
    nodes = [x[each] for each in slices]
    gradients = [graph.gradients(y * y, x)["x"] for y in nodes]
    for n in SIZES:
        array = np.arange(1.0, n + 1)
        found = graph.run({"x": array}, [*nodes, *gradients])
        for each, y, dx in zip(slices, nodes, gradients, strict=True):
            expected, (size,) = array[each], y.shape
            np.testing.assert_array_equal(found[y.name], expected, str(each), strict=True)
            np.testing.assert_array_equal(found[dx.name], 2 * array * np.isin(array, expected))
            assert (size if isinstance(size, int) else size.subs(x.shape[0], n)) == len(expected)


@pytest.mark.parametrize("through_a_body", [False, True])
@pytest.mark.parametrize(
    "text",
    """x[n-2] x[-n] x[n-4::-1] x[:n-3:-1] x[n-3:] x[-n-1::-2] x[::n] x[::-n] x[n//2:] x[1:][1:]
    x[[]]""".split(),
)
def test_bounds_may_be_sizes_of_either_sign(text, through_a_body):
    def pick(x):
        return eval(text, {"x": x, "n": x.shape[0]})

    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", 2), "float32")
    y = defined(pick)(x) if through_a_body else pick(x)
    for n in SIZES[1:]:
        array = np.arange(2 * n, dtype="float32").reshape(n, 2)
        np.testing.assert_array_equal(graph.run({"x": array}, y)[y.name], pick(array), strict=True)


def test_the_op_itself_still_clamps_as_onnx_does():
    assert opreg.ops.slice([1, 2, 3], [-9], [-99], steps=-1).tolist() == [1]


@pytest.mark.parametrize("through_a_body", [False, True])
@pytest.mark.parametrize(
    ("function", "in_pytorch"),
    [
        (lambda x: x[1:] * x[:-1], None),
        (lambda x: x * x[:, :1], None),
        (lambda x: x[::-2, 1] ** 3, lambda x: x.flip(0)[::2, 1] ** 3),
        (lambda x: x[:, : x.shape[1] // 2] * x[:, x.shape[1] // 2 :], None),
    ],
)
def test_a_slice_of_a_symbolic_axis_has_a_second_derivative(function, in_pytorch, through_a_body):
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", "M"), "float64")
    y = defined(function)(x) if through_a_body else function(x)
    first = graph.gradients(y * y, x)["x"]
    second = graph.gradients(first * first, x)["x"]
    array = np.random.default_rng(0).normal(size=(5, 6))
    tensor = torch.tensor(array, requires_grad=True)
    result = (in_pytorch or function)(tensor)
    (once,) = torch.autograd.grad((result**2).sum(), tensor, create_graph=True)
    (twice,) = torch.autograd.grad((once**2).sum(), tensor)
    np.testing.assert_allclose(graph.run({"x": array}, second)[second.name], twice.numpy(), 1e-10)


@pytest.mark.parametrize(
    ("function", "shape", "constraints"),
    [
        (lambda x: x[1:] * x[:-1], "[Max(0, N - 1), M]", "()"),
        (lambda x: x[1:][1:], "[Max(0, N - 2), M]", "()"),
        (lambda x: x[-2:, ::-1], "[Min(2, N), M]", "()"),
        (lambda x: x[:, : x.shape[1] // 2], "[N, floor(M/2)]", "()"),
        (lambda x: x[:, x.shape[1] // 2 :], "[N, M - floor(M/2)]", "()"),
        (lambda x: x[5], "[M]", "(N >= 6,)"),
        (lambda x: x[:, -3], "[N]", "(M >= 3,)"),
    ],
)
def test_symbolic_shapes_are_as_one_would_write_them(function, shape, constraints):
    types = inferred(function, "float32[N, M]")
    assert (str(types[0]), str(types.constraints)) == (f"float32{shape}", constraints)


def test_a_size_from_a_slice_can_be_an_argument_in_a_graph():
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", 2), "float32")
    y = x[: x[1:].shape[0] // 2].reshape(-1)
    assert y.rank == 1
    assert graph.run({"x": np.ones((6, 2), "float32")}, y)[y.name].shape == (4,)


def test_an_index_that_proves_out_of_range_is_named():
    graph = opreg.Graph()
    y = graph.placeholder("x", ("N",), "float32")[7]
    with pytest.raises(ShapeError, match="the index 7 is out of range for an axis of size 4"):
        graph.run({"x": np.ones(4, "float32")}, y)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: x[:: x.shape[0] - 5], "sign of a slice's step, N - 5"),
        (lambda x: x[: x.shape[0] / 2], "must be integers"),
        (lambda x: x if x.shape[0] > 2 else -x, r"choose\(\), both from opreg.shapes"),
    ],
)
def test_what_a_symbol_cannot_do_is_explained(function, words):
    with pytest.raises(OpError, match=words):
        inferred(function, "float32[N]")
