"""Random formulas, fused and op by op, against NumPy in float64 and PyTorch's gradients."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import opreg
from opreg import ops
from opreg.backends.cpu import merging
from opreg.program.planner import plans
from opreg.testing.kernel_checks import machine
from tests.bodies.formulas import RandomFormula
from tests.support import assert_identical

NAMES = "tanh sin cos exp log1p arctan expm1 arcsinh maximum arctan2 where sqrt".split()
TOLERANCES = {"float64": 1e-10, "float32": 1e-4}


def library(module, **own):
    return SimpleNamespace(**{name: getattr(module, name) for name in NAMES}, **own)


def log_softmax(x, axis):
    return x - np.log(np.exp(x).sum(axis, keepdims=True))


OPREG = library(
    ops, softmax=ops.softmax, log_softmax=ops.log_softmax, row_max=lambda x: x.max(-1, True)
)
NUMPY = library(
    np,
    softmax=lambda x, axis: np.exp(log_softmax(x, axis)),
    log_softmax=log_softmax,
    row_max=lambda x: x.max(-1, keepdims=True),
)
TORCH = library(
    torch, softmax=torch.softmax, log_softmax=torch.log_softmax, row_max=lambda x: x.amax(-1, True)
)


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--formulas")))


@pytest.fixture(autouse=True)
def _no_compiler_unless_asked(monkeypatch):
    monkeypatch.setattr(merging, "LEAST_WORK", np.inf)


def as_op(formula):
    """Return a function that gives the outputs, and then the gradients for some seeds."""
    count = len(formula(NUMPY, *formula.inputs("float64")))
    registry = opreg.Registry()
    spec = opreg.OpSpec(
        name="drawn",
        inputs=[{"name": "xs", "variadic": True}],
        outputs=[{"name": f"y{index}"} for index in range(count)],
        body=lambda *xs: formula(OPREG, *xs),
    )
    opreg.register(spec, registry=registry)

    def run(inputs, seeds):
        op = opreg.DynamicCustomOp.builder("drawn", registry=registry).add_inputs(*inputs).build()
        return [*opreg.execute(op), *opreg.vjp(op, *seeds)]

    return run


def in_a_graph(formula, optimize, inputs, seeds):
    graph, feeds = opreg.Graph(), {f"x{index}": x for index, x in enumerate(inputs)}
    nodes = [graph.placeholder(name, x.shape, x.dtype) for name, x in feeds.items()]
    outputs = formula(OPREG, *nodes)
    gradients = graph.gradients([y * seed for y, seed in zip(outputs, seeds, strict=True)], nodes)
    wanted = [*outputs, *(gradients.get(x.name, x * 0) for x in nodes)]
    results = graph.run(feeds, wanted, optimize=optimize)
    return [results[node.name] for node in wanted]


def expected_of(formula):
    inputs = formula.inputs("float64")
    outputs = [np.asarray(y) for y in formula(NUMPY, *inputs)]
    rng = np.random.default_rng(0)
    seeds = [np.asarray(rng.standard_normal(y.shape, "float32"), float) for y in outputs]
    leaves = [torch.tensor(x.copy(), requires_grad=True) for x in inputs]
    upstream = [*map(torch.tensor, seeds)]
    gradients = torch.autograd.grad(
        formula(TORCH, *leaves), leaves, upstream, materialize_grads=True
    )
    return seeds, [*outputs, *(dx.numpy() for dx in gradients)]


def test_fused_and_unfused_agree_with_numpy_and_with_pytorchs_gradients(seed):
    formula = RandomFormula(seed)
    seeds, expected = expected_of(formula)
    ways = [as_op(formula), *(partial(in_a_graph, formula, optimize) for optimize in (True, False))]
    for dtype, tolerance in TOLERANCES.items():
        for way in ways:
            found = way(formula.inputs(dtype), [seed.astype(dtype) for seed in seeds])
            for ours, theirs in zip(found, expected, strict=True):
                assert (ours.shape, ours.dtype) == (theirs.shape, dtype)
                # A gradient that is a sum of many terms has the rounding of those.
                terms = np.sqrt(expected[0].size / theirs.size)
                np.testing.assert_allclose(ours, theirs, tolerance, tolerance * terms)


def test_no_bit_depends_on_the_threads_the_strides_or_the_compiler(seed, monkeypatch):
    formula = RandomFormula(seed)
    run, inputs = as_op(formula), formula.inputs("float32")
    seeds = [np.ones(np.shape(y), "float32") for y in formula(NUMPY, *inputs)]
    with machine(1):
        expected = run(inputs, seeds)
    for threads in (2, 5):
        with machine(threads):
            assert_identical(run(inputs, seeds), expected)
    assert_identical(run([x.copy() for x in inputs], seeds), expected)
    if seed % 5 == 0:
        plans.clear()
        monkeypatch.setattr(merging, "LEAST_WORK", 1)
        assert_identical(run(inputs, seeds), expected)
