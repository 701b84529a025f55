"""Defined ops in PyTorch, JAX and Dask, against the same formulas written in those libraries."""

import dask.array as da
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from distributed import Client, LocalCluster

import opreg
from opreg import ops
from opreg.errors import ShapeError
from opreg.interop.dask import op as dask_op
from opreg.interop.jax import op as jax_op
from opreg.interop.torch import op as torch_op

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

X = np.random.default_rng(0).standard_normal((6, 4))
GAIN = np.linspace(1, 2, 4)


def formula(library, x, gain, axis=-1, epsilon=1e-6):
    mean = x.sum(axis, keepdims=True) / x.shape[axis]
    variance = ((x - mean) ** 2).mean(axis, keepdims=True)
    return library.tanh((x - mean) / library.sqrt(variance + epsilon)) * gain, mean


@pytest.fixture(autouse=True)
def _defined(scratch_registry):
    @opreg.define
    def squash(x, gain, *, axis: int = -1, epsilon: float = 1e-6):
        return formula(ops, x, gain, axis, epsilon)


def loss_of(function, **arguments):
    def loss(x, gain):
        y, mean = function(x, gain, **arguments)
        return (y * y * x).sum() + (mean**3).sum()

    return loss


def in_library(library):
    return lambda *inputs, **arguments: formula(library, *inputs, **arguments)


def tensors(*arrays):
    return [torch.tensor(x, requires_grad=True) for x in arrays]


@pytest.mark.parametrize("arguments", [{}, {"axis": 0, "epsilon": 0.5}])
def test_torch_gives_values_and_gradients_of_two_orders(arguments):
    def results(function):
        inputs = tensors(X, GAIN)
        loss = loss_of(function, **arguments)(*inputs)
        first = torch.autograd.grad(loss, inputs, create_graph=True)
        second = torch.autograd.grad(sum((g * g).sum() for g in first), inputs)
        return function(*inputs, **arguments), first, second

    torch.testing.assert_close(results(torch_op("squash")), results(in_library(torch)))


def test_torch_compiles_it_for_any_size():
    compiled = torch.compile(
        loss_of(torch_op("squash")), backend="aot_eager", fullgraph=True, dynamic=True
    )
    for rows, columns in ((6, 4), (5, 3)):
        inputs = tensors(X[:rows, :columns], GAIN[:columns])
        found, wanted = compiled(*inputs), loss_of(in_library(torch))(*inputs)
        torch.testing.assert_close(found, wanted)
        torch.testing.assert_close(*(torch.autograd.grad(y, inputs) for y in (found, wanted)))


@pytest.mark.parametrize(
    "transform",
    [
        lambda loss: loss,
        lambda loss: jax.jit(jax.value_and_grad(loss, (0, 1))),
        lambda loss: jax.jit(jax.vmap(jax.grad(loss, (0, 1)), (0, None))),
        lambda loss: jax.grad(lambda *inputs: (jax.grad(loss)(*inputs) ** 2).sum(), (0, 1)),
    ],
    ids=["eager", "jit of grad", "vmap of grad", "grad of grad"],
)
def test_jax_transforms_it(transform):
    with jax.enable_x64(True):
        found, wanted = (
            jax.tree.leaves(transform(loss_of(function, epsilon=0.5))(X, GAIN))
            for function in (jax_op("squash"), in_library(jnp))
        )
    for a, b in zip(found, wanted, strict=True):
        np.testing.assert_allclose(a, b, 1e-10, strict=True)


@pytest.mark.parametrize("axis", [-1, 0])
def test_dask_keeps_the_chunks_even_of_an_axis_that_the_body_reduces(axis):
    results = dask_op("squash")(da.from_array(X, 2), da.from_array(GAIN, 2), axis=axis)
    assert results[0].chunks == ((2, 2, 2), (2, 2))
    for lazy, wanted in zip(results, formula(np, X, GAIN, axis), strict=True):
        np.testing.assert_allclose(lazy.compute(scheduler="sync"), wanted, 1e-12, strict=True)


@pytest.mark.filterwarnings("ignore")
def test_a_closure_and_the_op_that_it_calls_travel_to_a_worker(tmp_path):
    @opreg.define
    def shifted(x):
        return x + 1

    @opreg.define
    def weighted(x):
        return shifted(x) * ops.shifted(x * weights)

    weights = GAIN * 3
    lazy = dask_op("weighted")(da.from_array(X, 2))
    options = {"threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", local_directory=tmp_path, **options) as cluster,
        Client(cluster),
    ):
        np.testing.assert_allclose(lazy.compute(), (X + 1) * (X * weights + 1), 1e-12)


@pytest.mark.parametrize(
    ("op", "library"),
    [(torch_op, torch), (jax_op, jnp), (dask_op, da)],
    ids=["torch", "jax", "dask"],
)
def test_a_refusal_names_the_defined_op_and_its_inputs_first(op, library):
    with pytest.raises(ShapeError, match=r"^squash: .*x = .*gain = .*multiply"):
        op("squash")(library.ones((2, 3)), library.ones(4))
