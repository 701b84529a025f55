"""Each kind of op in PyTorch, JAX and Dask, or the reason why not."""

import dask.array as da
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

from opreg.errors import ArgumentError, ShapeError
from opreg.interop.dask import op as dask_op
from opreg.interop.jax import op as jax_op
from opreg.interop.torch import op as torch_op
from tests.kinds.test_effects import ZERO, calls_during

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

X = np.float32([3, -1, 0.5, 2, -4])


def compiled(function):
    torch.compiler.reset()
    return torch.compile(function, backend="aot_eager", fullgraph=True, dynamic=True)


def eager(function):
    return function


def losses(op, library):
    """Return pairs of a loss through our ops and the same in the library's own."""
    pieces, ramp, grow, rotate = map(op, ("pieces", "ramp", "grow", "rotate"))
    return [
        (lambda x: (pieces(x, 2)[1] ** 2).sum(), lambda x: (x[len(x) // 2 :] ** 2).sum()),
        (lambda x: (x * ramp(5, 1)).sum(), lambda x: (x * library.arange(1, 6)).sum()),
        (lambda x: grow(x, x * x).sum(), lambda x: (x * x * library.exp(x)).sum()),
        (lambda x: rotate(x, x * x, 0.5, 0.25)[1].sum(), lambda x: (x / 4 + x * x / 2).sum()),
    ]


@pytest.mark.parametrize("mode", [eager, compiled])
def test_torch_gives_values_and_gradients(kinds, mode):
    positives = torch_op("positives")
    found = (lambda x: (positives(x)[0] ** 2).sum(), lambda x: (x[x > 0] ** 2).sum())
    for ours, theirs in (*losses(torch_op, torch), found):
        x = torch.tensor(X, requires_grad=True)
        a, b = mode(ours)(x), theirs(x)
        torch.testing.assert_close((a, torch.autograd.grad(a, x)), (b, torch.autograd.grad(b, x)))


@pytest.mark.parametrize("mode", [eager, compiled])
def test_torch_passes_every_kind_of_argument(kinds, mode):
    echo = torch_op("echo")
    call = mode(lambda x: (echo(x), echo(x, "2.5 d", 3, [0.5], "a")))
    assert [y.tolist() for y in call(torch.tensor(0.0).double())] == [[0, -1], [2, 3, 0.5, 97]]


@pytest.mark.parametrize("mode", [eager, compiled])
def test_torch_keeps_every_effect(kinds, mode):
    stamp = torch_op("stamp")

    @mode
    def gap(x):
        first = stamp(x)
        stamp(x)
        return stamp(x) - first

    for needs_gradient in (False, True):
        x = torch.zeros((), requires_grad=needs_gradient)
        assert [gap(x).item(), gap(x).item()] == [2, 2]


@pytest.mark.parametrize("mode", [eager, jax.jit])
def test_jax_gives_values_and_gradients(kinds, mode):
    for ours, theirs in losses(jax_op, jnp):
        found, expected = mode(jax.value_and_grad(ours))(X), jax.value_and_grad(theirs)(X)
        for a, b in zip(found, expected, strict=True):
            np.testing.assert_allclose(a, b, 1e-6)


def test_jax_finds_sizes_unless_it_is_tracing_shapes(kinds):
    positives = jax_op("positives")
    assert positives(jnp.asarray(X))[0].tolist() == [3, 0.5, 2]
    assert jax.grad(lambda x: positives(x)[0].sum())(X).tolist() == (X > 0).tolist()
    with pytest.raises(ShapeError, match="JAX must know every size"):
        jax.jit(positives)(X)


def test_jax_keeps_every_effect(kinds):
    stamp = jax_op("stamp")

    @jax.jit
    def unused(x):
        stamp(x), stamp(x), stamp(ZERO)
        return x

    def run(function):
        function(ZERO).block_until_ready()
        jax.effects_barrier()

    assert [calls_during(lambda: run(unused)) for _ in range(2)] == [3, 3]
    assert calls_during(lambda: run(jax.jit(jax.grad(stamp)))) == 1


def test_dask_takes_each_kind(kinds):
    x = da.from_array(X, chunks=-1)
    values = dask_op("positives")(x)[0]
    assert np.isnan(values.shape[0])
    assert (values * 2).compute().tolist() == [6, 1, 4]
    assert [y.compute().tolist() for y in dask_op("pieces")(x, 2)] == [[3, -1], [0.5, 2, -4], 5]
    assert dask_op("ramp")(3, 1).compute().tolist() == [1, 2, 3]
    np.testing.assert_allclose(dask_op("grow")(x, x).compute(), X * np.exp(X), 1e-6)
    with pytest.raises(ArgumentError, match="cannot be split"):
        dask_op("positives")(x.rechunk(2))


def test_dask_never_merges_effects(kinds):
    stamp, zero = dask_op("stamp"), da.from_array(ZERO)
    assert abs((stamp(zero) - stamp(zero)).compute(scheduler="sync")) == 1


def test_a_meta_tensor_cannot_have_its_sizes_found(kinds):
    with pytest.raises(ShapeError, match="a meta tensor has none"):
        torch_op("positives")(torch.empty(3, device="meta"))
