"""The network ops against PyTorch in float64, at sizes that cross the kernels' blocks."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

import opreg
from opreg import ops
from opreg.backends.cpu.native import native
from opreg.testing.kernel_checks import machine

rng = np.random.default_rng(0)
ISAS = native().supported_isas


@pytest.fixture(params=ISAS)
def _every_isa(request):
    opreg.program.planner.plans.clear()
    with machine(3, request.param):
        yield
    opreg.program.planner.plans.clear()


def assert_same_with_gradients(name, arrays, arguments, theirs):
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    y = theirs(*tensors)
    seed = rng.normal(size=y.shape)
    expected = [y.detach(), *torch.autograd.grad(y, tensors, torch.tensor(seed))]
    for dtype, tolerance in (("float64", 1e-12), ("float32", 1e-5)):
        builder = opreg.DynamicCustomOp.builder(name).set_arguments(arguments)
        op = builder.add_inputs(*(array.astype(dtype) for array in arrays)).build()
        for found, wanted in zip(
            [*opreg.execute(op), *opreg.vjp(op, seed)], expected, strict=False
        ):
            assert found.shape == wanted.shape
            np.testing.assert_allclose(found, wanted, 0, tolerance * wanted.abs().max().item())


def normal(*shapes):
    return [np.array(rng.normal(size=shape).astype("float32"), float) for shape in shapes]


# x, w, and then stride, padding, dilation and groups.
CONVOLUTIONS = [
    ((2, 3, 45, 37), (70, 3, 7, 7), 2, 3, 1, 1),
    ((1, 130, 14, 15), (37, 130, 3, 3), 1, 1, 1, 1),
    ((3, 40, 9, 9), (24, 40, 1, 1), 2, 0, 1, 1),
    ((2, 75, 17, 21), (75, 1, 3, 3), 1, 1, 1, 75),
    ((2, 24, 17, 21), (24, 1, 5, 5), 2, 4, 2, 24),
    ((2, 12, 20, 13), (36, 4, 2, 3), (3, 1), (4, 0), (1, 2), 3),
    ((2, 5, 300), (9, 5, 11), 4, 7, 6, 1),
    ((1, 4, 7, 8, 19), (6, 2, 3, 2, 3), (2, 1, 1), 1, (1, 2, 1), 2),
]


@pytest.mark.usefixtures("_every_isa")
@pytest.mark.parametrize(("x", "w", "s", "p", "d", "groups"), CONVOLUTIONS, ids=str)
def test_conv_and_its_transpose(x, w, s, p, d, groups):
    arguments = {"stride": s, "padding": p, "dilation": d, "groups": groups}
    forward, back = (getattr(functional, f"{f}{len(x) - 2}d") for f in ("conv", "conv_transpose"))
    arrays = normal(x, w, w[:1])
    assert_same_with_gradients("conv", arrays, arguments, lambda *t: forward(*t, **arguments))
    arrays = normal(ops.conv(*arrays, **arguments).shape, w, x[1:2])
    arguments["output_padding"] = (np.array(s) - 1).tolist()
    assert_same_with_gradients(
        "conv_transpose", arrays, arguments, lambda *t: back(*t, **arguments)
    )


def test_uneven_and_negative_padding_in_another_layout():
    def theirs(x, w):
        padded = functional.pad(x.permute(0, 3, 1, 2), (-2, 5, 3, 0))
        return functional.conv2d(padded, w.permute(3, 2, 0, 1)).permute(0, 2, 3, 1)

    arguments = {"padding": [(3, 0), (-2, 5)], "data_format": "NHWC", "weights_format": "YXIO"}
    assert_same_with_gradients("conv", normal((2, 9, 20, 3), (3, 4, 3, 5)), arguments, theirs)


def test_convolution_never_makes_the_im2col_matrix(python):
    code = """
        import numpy as np, opreg
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
        x, w = np.ones((1, 8, 400, 400), "float32"), np.ones((8, 8, 15, 15), "float32")
        builder = opreg.DynamicCustomOp.builder("conv").set_arguments(padding=7)
        op, before = builder.add_inputs(x, w).build(), peak()
        (y,) = opreg.execute(op)
        opreg.vjp(op, y)
        print(y[0, 0, 200, 200], (peak() - before) / x.nbytes)
    """
    centre, growth = map(float, python(code).split())
    assert centre == 8 * 15 * 15
    assert 1 < growth < 15  # the matrix would be 225 times x


@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    ("shape", "k", "s", "p"),
    [
        ((2, 3, 40, 39), 3, 2, 1),
        ((2, 20, 9, 9), 2, 3, 1),
        ((1, 2, 200), 70, 7, 5),
        ((1, 2, 6, 7, 8), 3, 1, 1),
    ],
    ids=str,
)
def test_pool(shape, k, s, p, last, ceil_mode):
    largest, mean = (getattr(functional, f"{f}_pool{len(shape) - 2}d") for f in ("max", "avg"))
    ways = [
        ({"pooling_type": "max"}, lambda x: largest(x, k, s, p, ceil_mode=ceil_mode)),
        ({"pooling_type": "avg"}, lambda x: mean(x, k, s, p, ceil_mode, False)),
        ({"pooling_type": "avg", "count_padding": True}, lambda x: mean(x, k, s, p, ceil_mode)),
    ]
    (x,), order = normal(shape), (1, -1) if last else (1, 1)
    for arguments, theirs in ways:
        arguments |= {"kernel_size": k, "stride": s, "padding": p, "ceil_mode": ceil_mode}
        assert_same_with_gradients(
            "pool",
            [np.moveaxis(x, *order)],
            arguments | {"data_format": int(last)},
            lambda x, theirs=theirs: theirs(x.movedim(*order[::-1])).movedim(*order),
        )


def test_window_norms_do_not_overflow_and_an_empty_window_has_the_lowest_finite_maximum():
    x = np.array([[[3e30, -4e30, 3e-30, 4e-30]]], "float32")
    np.testing.assert_allclose(ops.pool(x, "pnorm", 2, 2), [[[5e30, 5e-30]]], 1e-6)
    peaks = ops.pool(np.full((1, 1, 1), -np.inf, "float16"), "max", 1, padding=1)
    assert peaks.ravel().tolist() == [-65504, -np.inf, -65504]


@pytest.mark.usefixtures("_every_isa")
@pytest.mark.parametrize(("M", "K", "N"), [(250, 1100, 41), (1, 300, 70), (70, 300, 1), (5, 9, 64)])
@pytest.mark.parametrize("flags", [*np.ndindex(2, 2, 2)])
def test_matmul(M, K, N, flags):
    tx, ty, tz = map(bool, flags)

    def theirs(x, y):
        z = 2 * (x.mT if tx else x) @ (y.mT if ty else y)
        return z.mT if tz else z

    arrays = normal((2, K, M) if tx else (2, M, K), (N, K) if ty else (K, N))
    names = {"transpose_x": tx, "transpose_y": ty, "transpose_z": tz, "broadcast_batch": True}
    assert_same_with_gradients("matmul", arrays, names | {"alpha": 2}, theirs)
    whole = [(array * 3).astype("int32") for array in arrays]
    np.testing.assert_array_equal(ops.matmul(*whole, **names, alpha=2), theirs(*whole))


@pytest.mark.parametrize(("shape", "axis"), [((3, 5000), 1), ((1500, 70), 0), ((4, 10, 130), 1)])
def test_softmax_and_layer_norm(shape, axis):
    for name in ("softmax", "log_softmax"):
        assert_same_with_gradients(
            name, normal(shape), {"axis": axis}, lambda x, name=name: getattr(x, name)(axis)
        )
    assert_same_with_gradients(
        "layer_norm",
        normal(shape, shape[-1:], shape[-1:]),
        {"axes": axis, "channels_first": False, "epsilon": 0.1},
        lambda x, gain, bias: (
            functional.layer_norm(x.movedim(axis, -1), [shape[axis]], eps=0.1).movedim(-1, axis)
            * gain
            + bias
        ),
    )


def test_layer_norm_gives_0_for_a_constant_slice_and_is_right_at_any_scale():
    x = np.array([[0.1] * 3, [-1e30, 0, 1e30], [-1e-30, 0, 1e-30]], "float32")
    edge = math.sqrt(1.5)
    expected = [[0, 0, 0], [-edge, 0, edge], [-edge, 0, edge]]
    np.testing.assert_allclose(ops.layer_norm(x, np.ones(3), axes=1), expected, 1e-6)


@pytest.mark.usefixtures("_every_isa")
@pytest.mark.parametrize("name", ["exp", "log", "tanh", "erf", "sigmoid"])
def test_float32_functions_are_within_3_last_places_over_their_whole_range(name):
    x = np.arange(0, 2**32, 4099, dtype="uint64").astype("uint32").view("float32")
    x = np.append(x[~np.isnan(x)], np.float32([np.nan, np.inf, -np.inf]))
    exact = getattr(torch, name)(torch.tensor(x).double())
    rounded, found = exact.float().numpy(), getattr(ops, name)(x)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(found[~finite], rounded[~finite])
    assert (
        abs(found[finite] - exact.numpy()[finite]) <= 3 * np.spacing(abs(rounded[finite]))
    ).all()


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
@given(st.lists(st.sampled_from([1, 2, 3, 5, 17, 70]), max_size=3), st.data())
def test_permute_is_numpys_transpose(dtype, shape, data):
    x = rng.integers(0, 100, [*shape, data.draw(st.sampled_from([4, 16, 300]))]).astype(dtype)
    order = data.draw(st.permutations(range(x.ndim)))
    np.testing.assert_array_equal(ops.permute(x, order), x.transpose(order), strict=True)


@given(st.integers(-9, 12), st.integers(-12, 12), st.integers(-4, 4).filter(bool))
def test_slice_is_pythons_and_its_gradient_marks_what_was_taken(start, end, step):
    x = np.arange(9.0)
    op = opreg.DynamicCustomOp.builder("slice").add_inputs(x)
    op = op.set_arguments(starts=[start], ends=[end], steps=[step]).build()
    taken = x[start:end:step]
    np.testing.assert_array_equal(opreg.execute(op)[0], taken)
    np.testing.assert_array_equal(opreg.vjp(op, taken + 1)[0], np.isin(x, taken) * (x + 1))


X, INDEX = np.arange(6.0).reshape(2, 3), np.array(1)


@pytest.mark.parametrize(
    ("name", "inputs", "iargs", "bargs", "expected"),
    [
        ("reshape", [X, np.array([3, -1])], [-99], [], X.reshape(3, 2)),
        ("reshape", [X[:1, :1]], [], [], X[0, 0]),
        ("reshape", [np.zeros(157)], [157], [], np.zeros(157)),
        ("permute", [X, np.array([0, 1])], [1, 0], [], X),
        ("concat", [X, X, INDEX], [], [True], np.hstack([X, X])),
        ("concat", [X[0, 0], X[1], X[0, :0]], [0], [], [0, 3, 4, 5]),
        ("gather", [X, np.array([2]), INDEX], [0], [], X[:, [2]]),
        ("argmax", [X], [2**31 - 1], [], 5),
        ("argmax", [X, INDEX], [0], [True], [[2], [2]]),
    ],
)
def test_nd4js_irregular_calls(name, inputs, iargs, bargs, expected):
    builder = opreg.DynamicCustomOp.builder(name).add_inputs(*inputs)
    op = builder.add_integer_arguments(*iargs).add_boolean_arguments(*bargs).build()
    assert opreg.execute(op)[0].tolist() == np.asarray(expected).tolist()


def test_attention_with_a_mask():
    arrays, mask = normal((2, 3, 8, 5), (2, 3, 8, 7), (2, 3, 4, 7)), np.tri(2, 7, 3, bool)
    tensors = [torch.tensor(x).mT for x in arrays]
    expected = functional.scaled_dot_product_attention(*tensors, torch.tensor(mask)[:, None, None])
    arrays[1][..., -1] = arrays[2][..., -1] = np.nan
    (found,) = ops.dot_product_attention(*arrays, mask)
    np.testing.assert_allclose(found, expected.mT, 1e-12)


def test_an_lstm_both_ways():
    layer = torch.nn.LSTM(5, 19, bias=False, bidirectional=True, dtype=torch.float64)

    def theirs(x, wx, wr):
        ways = {"l0": 0, "l0_reverse": 1}.items()
        pairs = (("ih", wx), ("hh", wr))
        weights = {f"weight_{k}_{way}": w[at].T for way, at in ways for k, w in pairs}
        return torch.func.functional_call(layer, weights, x)[0]

    arrays = [x / 4 for x in normal((6, 13, 5), (2, 5, 76), (2, 19, 76))]
    assert_same_with_gradients("lstmLayer", arrays, {"direction": "concat"}, theirs)


@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("aligned", [False, True])
def test_grid_sample(mode, padding, aligned):
    theirs = "nearest" if mode == "nearest" else f"bi{mode}"
    arguments = {"mode": mode, "padding_mode": padding, "align_corners": aligned}
    assert_same_with_gradients(
        "grid_sample",
        normal((2, 3, 5, 4), (2, 6, 7, 2)),
        arguments,
        lambda x, grid: functional.grid_sample(x, grid, theirs, padding, aligned),
    )


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ab,bc,cd", [(2, 3), (3, 4), (4, 5)]),
        ("Ba,c", [(2, 3), (4,)]),
        ("iijk,kl->ij", [(3, 3, 2, 4), (4, 5)]),
        ("...ij,j...->i", [(2, 1, 3, 4), (4, 5)]),
        ("ij,jk->ki", [(3, 1), (4, 2)]),
        (",iii->", [(), (3, 3, 3)]),
    ],
)
def test_einsum(equation, shapes):
    tensors = [torch.tensor(x) for x in normal(*shapes)]
    found = ops.einsum([x.numpy() for x in tensors], equation)
    np.testing.assert_allclose(found, torch.einsum(equation, *tensors), 1e-12, strict=True)
