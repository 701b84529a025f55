"""Results at the edges of ONNX's description, worked out by hand or in exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy import float16, float32, float64, int32, int64, uint64

import opreg
from opreg.interop.onnx import load
from tests.interop.onnx_models import model_of, run_nodes

each_way = pytest.mark.parametrize("given", ["fed", "unknown", "constants"])


def check(nodes, inputs, expected, given, opset=22):
    np.testing.assert_array_equal(run_nodes(nodes, inputs, opset, given), expected, strict=True)


@each_way
@pytest.mark.parametrize(
    ("dtype", "attributes", "a", "b", "c", "expected"),
    [
        (float16, "alpha = 0.125", [200] * 4, [200] * 4, 0, 20000),
        (float16, "alpha = 1048576.0", [2**-14], [2**-14], 0, 2**-8),
        (float16, "beta = 2.0", [200, 200], [200, 200], -39936, 128),
        (float16, "beta = 1.0", [2048, 1], [1, 1], -2048, 1),
        (bfloat16, "beta = 1.0", [256, 1], [1, 1], -256, 1),
        (bfloat16, "alpha = 1.00390625", [256], [1], -256, 1),
        (int64, "alpha = 3.0, beta = -1.0", [2**53 + 1], [1], 1, 3 * 2**53 + 2),
    ],
)
def test_gemm_rounds_once(dtype, attributes, a, b, c, expected, given):
    inputs = {"a": np.array([a], dtype), "b": np.array([b], dtype), "c": np.array([c], dtype)}
    nodes = f"y = Gemm<transB = 1, {attributes}>(a, b{', c' if c else ''})"
    check(nodes, inputs, np.array([[expected]], dtype), given)


@each_way
@pytest.mark.parametrize(
    ("x", "n", "expected"),
    [
        (float16([-1, -1]), int64([2049, 2050]), [-1, 1]),
        (float16([-1, -1]), int32([70001, -70000]), [-1, 1]),
        (np.array([-1, -1], bfloat16), np.uint16([257, 258]), [-1, 1]),
        (float32([-1, -1]), int32([2**24 + 1, 2**24 + 2]), [-1, 1]),
        (
            float64([-1, -1, -2, -0.5]),
            int64([2**53 + 1, -(2**63), 2**63 - 1, -3]),
            [-1, 1, -np.inf, -8],
        ),
        (float64([-1, 0, np.inf, 3]), uint64([2**64 - 1, 2**63, 0, 2]), [-1, 0, 1, 9]),
        (float16([-1, 2]), float32([2049, 10.003]), [-1, 2**10.003]),
        (float32([2]), float64([100.000003]), [2**100.000003]),
        (float16([3, 4]), float32([2, 0.5]), [9, 2]),
        (
            int64([3, 2**53 + 1, -3, 9, 2]),
            float32([39, 1, 3, 0.5, -1]),
            [3**39, 2**53 + 1, -27, 3, 0],
        ),
        (int32([2, -1, 7]), float16([30, -3, 0]), [2**30, -1, 1]),
        (int32([-1, 3]), int64([2**40 + 1, 19]), [-1, 3**19]),
    ],
)
def test_pow_keeps_every_digit_of_its_operands(x, n, expected, given):
    check("y = Pow(x, n)", {"x": x, "n": n}, np.array(expected, x.dtype), given)


def test_pow_of_an_int64_exponent_has_its_gradient():
    graph = load(model_of("(double[3] x, int64[3] n) => (y) { y = Pow(x, n) }"))
    feeds = {"x": [2, 0, -1], "n": [3, 1, 2050]}
    assert graph.run(feeds, graph.gradients("y", "x")["x"])["x-grad"].tolist() == [12, 1, -2050]


@pytest.mark.parametrize("keep", [0, 1])
@pytest.mark.parametrize("dtype", [int32, int64, uint64])
def test_the_mean_of_integers_is_exact(dtype, keep):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    edges = np.array([low, low + 1, high, high - 1, high // 3, 0, 1, 2, 4, max(low, -2)], dtype)
    x = np.random.default_rng(0).choice(edges, (500, 3))
    means = np.array([math.trunc(Fraction(sum(row), 3)) for row in x.tolist()], dtype)
    nodes = f"y = ReduceMean<axes = [1], keepdims = {keep}>(x)"
    check(nodes, {"x": x}, means[:, None] if keep else means, "unknown", 13)


@each_way
@pytest.mark.parametrize(
    ("nodes", "inputs", "expected"),
    [
        (
            "y = LayerNormalization<epsilon = 0.0>(x, s, b)",
            {"x": float16([[0, 0, 0, 0, 5]]), "s": float16([[40000]]), "b": float16([[-30016]])},
            float16([[-50016] * 4 + [49984]]),
        ),
        (
            "y = LayerNormalization<epsilon = 0.0, stash_type = 11>(x, s)",
            {"x": float32([[-1e30, 1e30]]), "s": float32([[3]])},
            float32([[-3, 3]]),
        ),
        (
            "y = BatchNormalization<epsilon = 0.0>(x, one, zero, m, v)",
            {"x": float32([[1]]), "one": float32([1]), "zero": float32([0])}
            | {"m": float64([1 - 2**-30]), "v": float64([2.0**-160])},
            float32([[2**50]]),
        ),
    ],
)
def test_a_normalisation_rounds_once(nodes, inputs, expected, given):
    check(nodes, inputs, expected, given)


def test_col2im_over_three_axes_rounds_once():
    # Each of the four taps reaches the one cell from one window.
    x = float16([np.fliplr(np.diag([2048, 1, -2048, 0]))])
    inputs = {"x": x, "image": int64([1, 1, 1]), "block": int64([2, 2, 1])}
    nodes = "y = Col2Im<pads = [1, 1, 0, 1, 1, 0]>(x, image, block)"
    check(nodes, inputs, float16([[[[[1]]]]]), "fed")


@each_way
@pytest.mark.parametrize(
    "nodes",
    [
        "y = Squeeze(x, none)",
        "y = Unsqueeze(x, none)",
        "y = Slice(x, none, none, none, none)",
        'y = Pad(x, none, "", none)',
        "y = Expand(x, none)",
        "y = ReduceSum<noop_with_empty_axes = 1>(x, none)",
    ],
)
def test_an_empty_list_names_no_axes(nodes, given):
    x = float32([[[3], [4]]])
    check(nodes, {"x": x, "none": int64([])}, x, given)


def test_squeeze_takes_every_axis_of_size_one_only_if_it_is_given_no_list():
    x = float32([[[3], [4]]])
    check("y = Squeeze(x)", {"x": x}, x.ravel(), "fed")
    check('y = Squeeze(x, "")', {"x": x}, x.ravel(), "fed")
    check("y = Squeeze<axes: ints = []>(x)", {"x": x}, x, "fed", 11)


@each_way
@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("y = BatchNormalization<epsilon = 0.0>(x, s, b, m, v)", [10, 16]),
        ("y, p, q = BatchNormalization<epsilon = 0.0, training_mode = 1>(x, s, b, m, v)", [7, 13]),
        ("p, y, q = BatchNormalization<momentum = 0.5, training_mode = 1>(x, s, b, m, v)", [2]),
    ],
)
def test_batch_normalization_takes_a_vector_for_one_channel(nodes, expected, given):
    inputs = {"x": [1, 5], "s": [3], "b": [10], "m": [1], "v": [4]}
    check(nodes, {name: float32(v) for name, v in inputs.items()}, float32(expected), given)


def test_the_default_of_a_real_attribute_is_a_float32():
    check("y = LeakyRelu(x)", {"x": [-1.0]}, [-float(float32(0.01))], "fed")
    check("y = HardSigmoid(x)", {"x": [1.0]}, [float(float32(0.2)) + 0.5], "fed")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([np.nan, 0.0, np.inf], [np.nan, -0.0, np.inf], [False, True, True]),
        ([2**53 + 1, 2**53], [2**53], [False, True]),
        ([True, False], [False], [False, True]),
    ],
)
def test_equal_is_exact(a, b, expected):
    check("y = Equal(a, b)", {"a": a, "b": b}, expected, "fed")


def test_equal_is_imported_beside_a_users_op_named_equals():
    registry, tensor = opreg.default_registry.copy(), {"name": "x", "type": "float32"}
    outputs = [tensor | {"name": "y", "shape": "x.shape"}]
    registry.register(opreg.OpSpec(name="equals", inputs=[tensor], outputs=outputs))
    model = model_of("(float[2] a, float[2] b) => (y) { y = Equal(a, b) }")
    found = load(model, registry=registry).run({"a": [1, 2], "b": [1, 3]})
    assert found["y"].tolist() == [True, False]
