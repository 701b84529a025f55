"""Saved outputs, and one rule for several inputs."""

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import CheckError, SpecError
from opreg.testing import assert_infers, check_op
from tests.support import assert_identical

X, W = np.array([0.5, -1.0, 2.0]), np.array([2.0, 3.0, -1.0])
builder = opreg.DynamicCustomOp.builder


def test_callers_never_see_a_saved_output(kinds):
    out, op = np.zeros(3), builder("grow").add_inputs(X, W).build()
    assert ops.grow(X, W, out=out) is out
    graph = opreg.Graph()
    ops.grow(graph.constant(X), W)
    for (y,) in ([ops.grow(X, W)], [out], opreg.execute(op), graph.run({}).values()):
        np.testing.assert_allclose(y, W * np.exp(X))
    assert_infers("grow", [X, W], ["float64[3]"])
    assert op.calculate_output_data_types() == ("float64",)


def test_a_rule_reads_it(kinds):
    @opreg.define
    def twice(x, w):
        return 2 * ops.grow(x, w)

    for name, seed in (("grow", np.full(3, 2.0)), ("twice", np.ones(3))):
        found = opreg.vjp(builder(name).add_inputs(X, W).build(), seed)
        np.testing.assert_allclose(found, [2 * W * np.exp(X), 2 * np.exp(X)])


@pytest.fixture
def runs(scratch_registry):
    """Register a product whose backward kernel counts its runs."""
    runs = []

    def product_bp(g, x, w):
        runs.append(1)
        return g * w, g * x

    def spec(name, inputs, outputs, **more):
        tensors = [[{"name": n, "type": "float64"} for n in side] for side in (inputs, outputs)]
        outputs = [y | {"shape": "x.shape"} for y in tensors[1]]
        opreg.register(opreg.OpSpec(name=name, inputs=tensors[0], outputs=outputs, **more))

    spec("product_bp", "gxw", ["dx", "dw"], kernel=product_bp)
    rule = {"x, w": "product_bp(grad.y, x, w)"}
    spec("product", "xw", "y", kernel=lambda x, w: x * w, gradient=rule)
    return runs


def test_vjp_runs_a_backward_kernel_once(runs):
    op = builder("product").add_inputs(X, W).build()
    assert_identical(opreg.vjp(op, np.ones(3)), [W, X])
    assert len(runs) == 1
    assert opreg.vjp(op, np.ones(3), inputs=[1])[0] is None


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("shape", [(3,), None])
def test_a_graph_runs_it_once(runs, shape, optimize):
    graph = opreg.Graph()
    x, w = (graph.placeholder(name, shape, "float64") for name in "xw")
    gradients = graph.gradients(ops.product(x, w), [x, w]).values()
    assert_identical(graph.run({x: X, w: W}, gradients, optimize=optimize).values(), [W, X])
    assert len(runs) == 1


def test_pytorch_and_jax_run_it_once(runs):
    import jax
    import torch

    x, w = (torch.tensor(a, requires_grad=True) for a in (X, W))
    opreg.interop.torch.op("product")(x, w).sum().backward()
    assert (x.grad.tolist(), w.grad.tolist(), len(runs)) == (W.tolist(), X.tolist(), 1)
    with jax.enable_x64():
        found = jax.grad(lambda *a: opreg.interop.jax.op("product")(*a).sum(), (0, 1))(X, W)
    assert_identical(map(np.asarray, found), [W, X])
    assert len(runs) == 2


def test_vjp_takes_none_for_an_output(kinds):
    op = builder("rotate").add_inputs(X, W).add_floating_point_arguments(0.5, 0.25).build()
    assert_identical(opreg.vjp(op, X, None), [0.5 * X, -0.25 * X])
    assert_identical(opreg.vjp(op, None, X), [0.25 * X, 0.5 * X])


def test_a_gradient_through_a_saved_output_is_refused_rather_than_wrong(kinds):
    graph = opreg.Graph()
    x, w = graph.variable("x", X), graph.variable("w", W)
    first = graph.gradients(ops.grow(x, w))
    with pytest.raises(SpecError, match="reads a saved output"):
        graph.gradients(first["w"])


@pytest.mark.parametrize(
    ("gradient", "words"),
    [
        ({"x, w": "grow_pb(grad.y, x, w)"}, "gradient.x, w: unknown op 'grow_pb'"),
        ({"x, w": "(grad.y * y, grad.y * y)"}, r"gradient.x, w gives .* for w"),
        ({"x, w": "grad.y * y"}, "it must give 2 gradients"),
    ],
)
def test_the_checker_names_a_wrong_rule(kinds, gradient, words):
    opreg.register(opreg.default_registry["grow"].replace(gradient=gradient), replace=True)
    with pytest.raises(CheckError, match=words):
        check_op("grow", calls=5)


def test_an_unknown_op_is_reported_even_with_nothing_to_run(kinds):
    spec = opreg.default_registry["grow"].replace(gradient={"x": "nope(x)"}, kernel=None)
    opreg.register(spec, replace=True)
    with pytest.raises(CheckError, match="unknown op 'nope'"):
        check_op("grow")


@pytest.mark.parametrize(
    ("gradient", "words"),
    [
        ({"x, w": "0", "w": "0"}, "w has two rules"),
        ({"x, z": "0"}, "'z'"),
        ({"x": "grad.power"}, "grad has no 'power'"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_at_load(kinds, gradient, words):
    with pytest.raises(SpecError, match=words):
        opreg.default_registry["grow"].replace(gradient=gradient)


def test_a_rule_may_index(scratch_registry):
    spec = opreg.OpSpec(
        name="backwards",
        inputs=[{"name": "x", "type": "float64", "shape": "[N]"}],
        outputs=[{"name": "y", "type": "float64", "shape": "[1, N]"}],
        kernel=lambda x: x[None, ::-1],
        gradient={"x": "grad.y[0, ::-1]"},
    )
    opreg.register(spec)
    assert_identical(opreg.vjp(builder("backwards").add_inputs(X).build(), [W]), [W[::-1]])
