"""What is fused, and that it then makes no temporary of a tensor's size."""

import tracemalloc

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.cpu import merging
from opreg.program.planner import plans
from tests.graph.test_passes import programs

pytestmark = pytest.mark.usefixtures("scratch_registry")

RNG = np.random.default_rng(0)
X, Y = RNG.standard_normal((2, 64, 48, 256), "float32")
V = RNG.uniform(1, 2, 256).astype("float32")


def by_hand_softmax(x, y, v):
    weights = ops.exp(x * v - (x * v).max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def group_norm(x, y, v):
    groups = x.reshape(64, 6, -1)
    centred = groups - groups.mean(-1)[..., None]
    return (centred * ops.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5)).reshape(
        x.shape
    ) * v + v[:48, None]


FORMULAS = {
    "gate": lambda x, y, v: x * ops.sigmoid(x) * y,
    "outputs": lambda x, y, v: (x + y, x * v, ops.tanh(x) > y),
    "norm": lambda x, y, v: ((h := x + y) * ops.rsqrt((h * h).mean(-1, True) + 1e-6) * (1 + v), h),
    "softmax": lambda x, y, v: ops.softmax(ops.where(y > 0, x * v, -np.inf)),
    "by hand": by_hand_softmax,
    "group norm": group_norm,
    "loss": lambda x, y, v: ((x * v - y) ** 2).mean(),
    "cross-entropy": lambda x, y, v: -(ops.log_softmax(x) * y).sum(-1),
    "channels": lambda x, y, v: x + ops.sin(v[:48, None] * x) ** 2 / v[:48, None],
    "of everything": lambda x, y, v: (e := ops.exp(x - x.mean())) / e.sum() * y,
    "built in": lambda x, y, v: ops.gelu(ops.biasadd(x, v)),
}


def extra_bytes(run):
    """Return the most that a repeated call holds beyond its results."""
    run()
    tracemalloc.start()
    results = run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - sum(y.nbytes for y in results if y is not None)


@pytest.fixture(autouse=True)
def _without_a_compiler(monkeypatch):
    monkeypatch.setattr(merging, "LEAST_WORK", np.inf)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("name", FORMULAS)
def test_neither_a_body_nor_its_gradient_makes_a_large_temporary(name, dtype):
    opreg.define(FORMULAS[name], name="f")
    op = (
        opreg.DynamicCustomOp.builder("f").add_inputs(*(x.astype(dtype) for x in (X, Y, V))).build()
    )
    seeds = opreg.execute(op)
    assert extra_bytes(lambda: opreg.execute(op)) < X.nbytes / 16
    assert extra_bytes(lambda: opreg.vjp(op, *seeds)) < X.nbytes / 16


@pytest.mark.parametrize("name", FORMULAS)
def test_nor_does_a_graph_with_its_gradients(name):
    graph, feeds = opreg.Graph(), {"x": X, "y": Y, "v": V}
    nodes = [graph.placeholder(name, x.shape) for name, x in feeds.items()]
    outputs = FORMULAS[name](*nodes)
    floats = [y for y in (outputs if isinstance(outputs, tuple) else [outputs]) if y.dtype != bool]
    graph.run(feeds, [*floats, *graph.gradients(floats, nodes).values()])
    assert programs(graph)[0]._arena_bytes < X.nbytes / 16


@pytest.mark.parametrize("name", ["gelu", "divide", "softmax", "log_softmax", "layer_norm"])
def test_nor_does_the_gradient_of_a_built_in_op(name):
    inputs = {"divide": (X, V), "layer_norm": (X, V, V)}.get(name, (X,))
    builder = opreg.DynamicCustomOp.builder(name).add_inputs(*inputs)
    op = builder.set_arguments(
        **{"axes": -1, "channels_first": False} if name == "layer_norm" else {}
    ).build()
    # The rule of softmax reads its output, which is made first.
    assert extra_bytes(lambda: opreg.vjp(op, Y)) < X.nbytes / 16 + X.nbytes * (name == "softmax")


def steps_in(function, *inputs):
    plans.clear()
    opreg.define(function, name="f", replace=True)(*inputs)
    return next(plan for key, plan in plans.items() if key[0].name == "f").executable.steps


@pytest.mark.parametrize("name", ["gate", "outputs", "softmax", "by hand", "group norm", "loss"])
def test_the_inputs_are_read_in_one_pass(name):
    assert len(steps_in(FORMULAS[name], X, Y, V)) == 1


def test_slices_are_read_where_they_lie():
    def halves(x):
        return ops.relu(x[..., :128]) * x[..., :127:-1]

    assert len(steps_in(halves, X)) == 1
    np.testing.assert_array_equal(ops.f(X), np.maximum(X[..., :128], 0) * X[..., :127:-1])


def test_a_chain_of_any_length_is_cut_into_few_steps():
    def long(x):
        for _ in range(400):
            x = x * 0.5 + 1
        return x

    assert len(steps_in(long, V)) < 12
    np.testing.assert_array_equal(ops.f(V), np.full(256, 2, "float32"))


def test_it_works_with_no_compiler_and_gives_the_same_bits(python):
    code = """
        import hashlib, os, numpy as np, opreg
        f = opreg.define(lambda x: (y := opreg.ops.tanh(x) * x + 1) / y.sum(-1, True), name="f")
        x = np.linspace(-3, 3, 300_000, dtype="f").reshape(-1, 100)
        print(hashlib.sha256(f(x)).hexdigest())
        print(os.path.isdir("cache") and len(os.listdir("cache")))
    """
    chained, nothing = python(code, CC="no-such-compiler", OPREG_CACHE_DIR="cache").split()
    assert nothing == "False"
    assert python(code, OPREG_CACHE_DIR="cache").split() == [chained, "1"]
