"""Values worked by hand or taken from NumPy directly, as a check on the twins too."""

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.cpu.native import native
from opreg.backends.key import with_absent
from opreg.dtypes import CODES
from opreg.program.planner import make_plan
from opreg.testing.kernel_checks import machine


def test_space_to_depth_puts_the_block_offset_before_the_channel():
    y = ops.space_to_depth(np.arange(8).reshape(1, 2, 2, 2), 2, "NCHW")
    assert y.ravel().tolist() == [0, 4, 1, 5, 2, 6, 3, 7]


@pytest.mark.parametrize(
    ("mode", "kernel", "stride", "taps"),
    [
        ("SAME", 2, 1, [[1, 2, 3, 4, 5, 6], [2, 3, 4, 5, 6, -1]]),
        ("SAME", 1, 3, [[1, 4]]),
        ("CAUSAL", 3, 2, [[-1, 1, 3], [-1, 2, 4], [1, 3, 5]]),
    ],
)
def test_im2col_pads_same_at_the_far_end_never_below_0_and_causal_at_the_near_end(
    mode, kernel, stride, taps
):
    x = np.arange(1, 7).reshape(1, 1, 6, 1)
    columns = ops.im2col(x, (kernel, 1), stride, padding=5, padding_mode=mode, pad_value=-1)
    assert columns[0, 0, :, 0, :, 0].tolist() == taps


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("int64", 2**62 + 1),
        ("float16", 0.1),
        ("bool", True),
        ("float32", -0.0),
        ("float64", np.nan),
    ],
)
def test_the_pad_value_arrives_exactly(dtype, value):
    x = np.zeros((1, 1, 1, 1), dtype)
    ops.im2col(x, 1, padding=1, pad_value=0.0)
    corner = ops.im2col(x, 1, padding=1, pad_value=value).flat[0]
    assert corner.tobytes() == np.array(value, dtype).tobytes()


def test_extreme_window_arguments_are_handled_or_refused():
    x, top = np.arange(4.0).reshape(1, 1, 2, 2), 2**63 - 1
    assert ops.im2col(x, 1, stride=top, dilation=top).tolist() == [[[[[[0.0]]]]]]
    assert ops.col2im(np.ones((1, 1, 1, 1, 1, 1)), top, image_size=2).tolist() == [
        [[[1, 0], [0, 0]]]
    ]
    assert ops.im2col(x, 2, dilation=2**61, padding_mode="CAUSAL").sum() == x.sum()
    for arguments in (
        {"padding": top},
        {"dilation": top, "padding_mode": "SAME"},
        {"padding": 2**40},
    ):
        with pytest.raises(opreg.OpError, match="overflows int64"):
            ops.im2col(x, 2, **arguments)
    with pytest.raises(opreg.OpError, match="overflows int64"):
        ops.depth_to_space(np.ones((1, 0, 1, 1)), 2**32, "NCHW")


def test_integer_division_truncates_toward_zero_and_never_traps():
    lowest = np.iinfo("int64").min
    assert ops.divide([-7, 7, lowest], [2, -2, -1]).tolist() == [-3, -3, lowest]


def test_integer_powers_are_exact():
    assert ops.Pow([3, 2, -1, 1, 0], [39, -1, -3, -5, 0]).tolist() == [3**39, 0, -1, 1, 1]


def test_bools_add_as_or_subtract_as_xor_and_multiply_as_and_whatever_their_bytes():
    x, y = np.array([0, 0, 2, 2], "uint8").view(bool), np.array([0, 1, 0, 1], bool)
    results = [op(x, y).view("uint8").tolist() for op in (ops.add, ops.subtract, ops.multiply)]
    assert results == [[0, 1, 1, 1], [0, 1, 1, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize("dtype", [dtype for dtype in CODES if dtype.kind in "iu"])
def test_a_cast_to_an_integer_truncates_and_saturates(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert ops.cast([2.9, -0.9, np.nan, 1e30, -np.inf], dtype).tolist() == [2, 0, 0, high, low]


@pytest.mark.parametrize("isa", native().supported_isas)
@pytest.mark.parametrize("wide", ["float32", "float64"])
def test_float16_conversions_round_as_numpy_does_for_every_value(isa, wide):
    def cast(x, dtype):
        with machine(1, isa):
            plan = make_plan(opreg.default_registry["cast"], with_absent((x,)), {"dtype": dtype})
            return plan.run((x,))[0]

    halves = np.arange(2**16, dtype="uint16").view("float16")
    with np.errstate(all="ignore"):
        exact = halves.astype(wide)
        midpoints = np.append(exact[:-1] / 2 + exact[1:] / 2, np.array([65520, 1e30], wide))
        hard = np.concatenate(
            [exact, midpoints, *(np.nextafter(midpoints, to) for to in (0, np.inf))]
        )
        np.testing.assert_array_equal(cast(halves, wide), exact, strict=True)
        np.testing.assert_array_equal(cast(hard, "float16"), hard.astype("float16"), strict=True)


def test_empty_slices_give_the_neutral_element():
    empty = np.ones((2, 0), "float32")
    names = ("sum", "mean", "max", "min", "norm1", "norm2")
    found = [getattr(ops, f"reduce_{name}")(empty, 1)[0] for name in names]
    np.testing.assert_array_equal(found, [0, np.nan, -np.inf, np.inf, 0, 0])
    assert ops.reduce_max(empty.astype("int8")) == -128
    assert [ops.global_pool(empty, kind, axes=1)[0] for kind in range(4)] == [0] * 4


def test_only_the_first_extreme_is_marked_and_nan_is_the_extreme():
    x = np.array([[1, 5, 5], [np.inf, np.nan, np.nan], [-np.inf] * 3])
    assert ops.ismax(x, 1).tolist() == [[0, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert ops.reduce_min_bp(x, [2, 3, 4], 1).tolist() == [[2, 0, 0], [0, 3, 0], [4, 0, 0]]


@pytest.mark.parametrize(
    ("name", "x", "y", "dx", "dy"),
    [
        ("maximum", [1.0, 2.0], [1.0, 3.0], [1, 0], [0, 1]),
        ("minimum", [1.0, 2.0], [1.0, 0.0], [1, 0], [0, 1]),
        ("Pow", [0.0, 0.0, -2.0], [0.0, 2.0, 3.0], [0, 0, 12], [0, 0, 0]),
    ],
)
def test_gradients_at_ties_and_at_0_follow_the_contract(name, x, y, dx, dy):
    op = opreg.DynamicCustomOp.builder(name).add_inputs(x, y).build()
    np.testing.assert_array_equal(opreg.vjp(op, np.ones(len(x))), [dx, dy])


@pytest.mark.parametrize(("value", "p"), [(3e38, 2), (1e-45, 2), (3e38, 3), (3, 10**8)])
def test_a_p_norms_gradient_is_right_even_where_the_norm_is_not_representable(value, p):
    dx = ops.global_pool_bp(
        np.float32([[value, -value, 0], [0, 0, 5]]), [1, 2], "pnorm", None, p, 1
    )
    slope = 2 ** (1 / p - 1)
    np.testing.assert_allclose(dx, [[slope, -slope, 0], [0, 0, 2]], 1e-6)


@pytest.mark.parametrize("side", [5, 300])
def test_col2im_reassembles_tiles(side):
    tiles = np.random.default_rng(0).random((1, 1, side, side, 2, 3))
    image = tiles.transpose(0, 1, 4, 2, 5, 3).reshape(1, 1, 2 * side, 3 * side)
    np.testing.assert_array_equal(ops.col2im(tiles, side), image)


def test_weights_with_no_channels_add_nothing_however_many_taps_they_have():
    x, bias = np.ones((1, 0, 2), "float32"), np.float32([1, 2, 3])
    for name, shape in (("conv", (3, 0, 2**40)), ("conv_transpose", (0, 3, 2**40))):
        y = getattr(ops, name)(x, np.ones(shape, "float32"), bias, padding_mode="SAME")
        assert y.tolist() == [[[1, 1], [2, 2], [3, 3]]]


def test_an_outlier_at_the_start_of_a_row_costs_the_others_no_digits():
    x = np.random.default_rng(0).normal(size=4096).astype("float32")
    x[:2] = 1e6, -1e6
    wide = x.astype(float)
    expected = (wide - wide.mean()) / wide.std()
    np.testing.assert_allclose(ops.standardize(x, [0]), expected, 1e-5, 2e-3 / wide.std())
