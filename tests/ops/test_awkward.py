"""Shapes and layouts that take a path of their own, at sizes that the checker seldom draws."""

import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional

from opreg import ops
from opreg.dtypes import as_dtype
from opreg.testing.kernel_checks import machine

RNG = np.random.default_rng(0)
WIDTHS = ["uint8", "int16", "float32", "int64"]


def counted(shape, dtype):
    return RNG.integers(0, 100, shape).astype(as_dtype(dtype))


def in_every_order(x):
    for order in itertools.permutations(range(x.ndim)):
        yield x.transpose(order).copy().transpose(np.argsort(order))


@pytest.fixture(params=[1, 3], autouse=True)
def threads(request):
    with machine(request.param):
        yield


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("shape", [(257, 512), (1030, 3), (2, 900), (70, 19, 33), (17, 5, 40, 3)])
def test_any_order_of_axes(dtype, shape):
    for x in in_every_order(dense := counted(shape, dtype)):
        np.testing.assert_array_equal(ops.reshape(x, [-1]), dense.ravel())
        np.testing.assert_array_equal(ops.add(x, 1), dense + 1)
        np.testing.assert_array_equal(ops.cast(x, "float64"), dense)
        for axis in range(x.ndim):
            np.testing.assert_array_equal(ops.argmax(x, axis), dense.argmax(axis))
            np.testing.assert_array_equal(ops.reduce_min(x, axis), dense.min(axis))
            np.testing.assert_array_equal(ops.reduce_sum(x, axis), dense.sum(axis, dtype))
            for at in ([1, 0], RNG.permutation(shape[axis])):
                np.testing.assert_array_equal(ops.gather(x, at, axis), dense.take(at, axis))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int8"])
def test_products_of_every_proportion(dtype):
    sizes = itertools.product([1, 2, 3, 4, 250], [0, 1, 7, 33, 4200], [1, 3, 5, 40, 530])
    for m, k, n in (size for size in sizes if np.prod(size) < 10**7):
        a, b = counted((m, k), dtype) % 4, counted((k, n), dtype) % 4
        wanted = (a.astype(float) @ b.astype(float)).astype(int).astype(dtype)
        for x, y in itertools.product(in_every_order(a), in_every_order(b)):
            np.testing.assert_array_equal(ops.matmul(x, y), wanted)
            np.testing.assert_array_equal(ops.matmul(x, y, transpose_z=True), wanted.T)


def test_stacks_that_share_an_operand():
    for m, n in itertools.product([1, 2, 9], [1, 2, 40]):
        a, b = counted((5, m, 34), "float32"), counted((5, 34, n), "float32")
        lefts, rights = ([x, x[0], np.broadcast_to(x[:1, :1], x.shape)] for x in (a, b))
        for x, y in itertools.product(lefts, rights):
            np.testing.assert_array_equal(ops.matmul(x, y, broadcast_batch=True), x @ y)


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "wrap"])
@pytest.mark.parametrize("shape", [(900, 4, 5), (3, 700, 7), (2, 60, 200)])
def test_pads(mode, shape):
    x = counted(shape, "float32")
    for pads in itertools.product([(0, 0), (1, 0), (1, 1)], repeat=3):
        np.testing.assert_array_equal(ops.pad(x, pads, mode=mode), np.pad(x, pads, mode))


@pytest.mark.parametrize("kind", ["max", "avg"])
@pytest.mark.parametrize("shape", [(2, 20, 9, 8), (5, 3, 30, 31), (1, 8, 100, 200)])
def test_pooling_of_many_channels(kind, shape):
    dense = counted(shape, "float64")
    tensor = torch.tensor(dense, requires_grad=True)
    y = getattr(functional, f"{kind}_pool2d")(tensor, 3, 2, 1)
    y.backward(g := torch.rand_like(y))
    for x in (dense, np.moveaxis(np.moveaxis(dense, 1, -1).copy(), -1, 1)):
        np.testing.assert_allclose(ops.pool(x, kind, 3, 2, 1, count_padding=True), y.detach())
        np.testing.assert_allclose(
            ops.pool_bp(x, g, kind, 3, 2, 1, count_padding=True), tensor.grad
        )


@pytest.mark.parametrize("dtype", [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)])
def test_integer_division_is_exact(dtype):
    info = np.iinfo(dtype)
    near = [sign * 2**bits + step for sign in (1, -1) for bits in range(65) for step in (-1, 0, 1)]
    drawn = RNG.integers(info.min, info.max, 200, dtype) >> RNG.integers(0, info.bits, 200, dtype)
    values = [n for n in {*near, *drawn.tolist(), 3, 7, 49} if info.min <= n <= info.max]
    x = np.array(values, dtype)
    for y in x[x != 0]:
        with np.errstate(over="ignore"):
            for divisor in (y, np.full_like(x, y)):
                np.testing.assert_array_equal(ops.floordiv(x, divisor), x // y)
                np.testing.assert_array_equal(ops.floormod(x, divisor), x % y)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("exponent", np.arange(-3, 5.5, 0.5).tolist())
def test_small_powers(dtype, exponent):
    x = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 10, *RNG.normal(size=99) * 9], dtype)
    with np.errstate(all="ignore"):
        wanted = np.power(x.astype(np.longdouble), np.full(x.shape, exponent)).astype(dtype)
    y = ops.Pow(x, exponent)
    np.testing.assert_allclose(y, wanted, 2.5 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(
        np.signbit(y[:6]) & (y[:6] == y[:6]), np.signbit(wanted[:6]) & (y[:6] == y[:6])
    )
    np.testing.assert_array_equal(y, ops.Pow(x, np.full_like(x, exponent)))


def test_a_small_negative_power_may_be_subnormal():
    np.testing.assert_allclose(ops.Pow(np.float32([2e19, 1e20]), -2), [2.5e-39, 1e-40], 1e-4)
    np.testing.assert_allclose(ops.Pow([1e206], -1.5), [1e-309])


def test_many_arrays_are_told_apart_by_every_part_of_their_layout():
    arrays = [counted((3, 3), "float32") for _ in range(12)]
    for last in (
        arrays[0],
        arrays[0].T,
        arrays[0][:2],
        arrays[0].astype(">f4"),
        arrays[0].tolist(),
    ):
        given = [*arrays, np.float32(last) if isinstance(last, list) else last]
        np.testing.assert_array_equal(ops.concat(given, 0), np.concatenate(given))
