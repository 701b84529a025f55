"""Single nodes that ONNX's own tests leave out, against ONNX Runtime."""

import itertools

import numpy as np
import onnx
import onnxruntime
import pytest

import opreg
from opreg.interop.onnx import load
from tests.interop.onnx_models import model_of

rng = np.random.default_rng(0)


def normal(*shape):
    return rng.normal(size=shape).astype("float32")


def model_with(nodes, opset, inputs, given):
    """Return a model whose first input is fed, and the others "fed", "unknown" or "constants"."""
    fed = dict(itertools.islice(inputs.items(), 1 if given == "constants" else None))
    weights = {name: x for name, x in inputs.items() if name not in fed}
    model = model_of(
        f"() => ({nodes.rpartition(';')[2].partition('=')[0]}) {{ {nodes.replace(';', ' ')} }}",
        opset,
        **weights,
    )
    for name, x in fed.items():
        code, shape = onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
        declared = onnx.helper.make_tensor_value_info(
            name, code, None if given == "unknown" else shape
        )
        model.graph.input.append(declared)
    return model, fed


def assert_agrees(nodes, opset, **inputs):
    inputs = {name: np.asarray(x) for name, x in inputs.items()}
    model, feeds = model_with(nodes, opset, inputs, "constants")
    expected = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
    for given in ("constants", "fed", "unknown"):
        model, feeds = model_with(nodes, opset, inputs, given)
        for found, wanted in zip(load(model).run(feeds).values(), expected, strict=True):
            np.testing.assert_allclose(found, wanted, 1e-5, 1e-5, err_msg=given, strict=True)


X, VECTOR = normal(2, 4, 5, 6), abs(normal(4))
BYTES = rng.integers(128, size=(2, 2, 5, 4), dtype="uint8")
F = np.float32


@pytest.mark.parametrize(
    ("opset", "nodes", "inputs"),
    [
        (7, "y = Clip<min=-0.5>(x)", {}),
        (9, "y = Clip<min=0.0, max=0.5>(x)", {"x": X.astype("float16")}),
        (9, "y = Pad<pads=[1,2], value=1.5>(x)", {"x": VECTOR.astype(float)}),
        (13, "y, i = TopK<largest=0>(x, k)", {"x": F([1, np.nan, np.inf, 0]), "k": [3]}),
        (17, "y = STFT(x, s, w)", {"x": normal(2, 50), "s": 7, "w": normal(16)}),
        (7, "y = Pad<pads=[0,1,0,2,0,0,3,1], value=2.0>(x)", {}),
        (8, 'y = Pad<pads=[0,0,1,2,0,0,3,1], mode="reflect">(x)', {}),
        (9, "y = Slice<starts=[1,-4], ends=[3,100], axes=[1,3]>(x)", {}),
        (7, "y, i = TopK<k=2, axis=1>(x)", {}),
        (7, "y = BatchNormalization<spatial=1>(x, v, v, v, v)", {"v": VECTOR}),
        (7, "y = Dropout<ratio=0.3>(x)", {}),
        (9, "y = Softmax(x)", {}),
        (9, "y = Hardmax<axis=2>(x)", {}),
        (7, "y = PRelu(x, s)", {"s": VECTOR[:, None, None]}),
        (7, "y = Selu(x)", {}),
        (7, "y = Softplus(x)", {}),
        (8, "y = Sum(x, x, v)", {"v": normal(6)}),
        (9, "y = ReduceLogSumExp<axes=[1]>(x)", {}),
        (9, "y = ReduceSumSquare<axes=[1], keepdims=0>(x)", {}),
        (9, "y = MeanVarianceNormalization(x)", {}),
        (9, "a, b = Split<axis=2, split=[2,3]>(x)", {}),
        (7, "y = Upsample<scales=[1.0,1.0,2.0,1.5]>(x)", {}),
        (9, 'y = Upsample<mode="linear">(x, s)', {"s": F([1, 1, 2.5, 2])}),
        (10, 'y = Resize<mode="linear">(x, s)', {"s": F([1, 1, 0.6, 1.5])}),
        (10, "y = Resize(x, s)", {"s": F([1, 1, 0.6, 1.5])}),
        (10, "y = Scatter<axis=1>(x, i, u)", {"i": [[[[3, 0]]]], "u": normal(1, 1, 1, 2)}),
        (10, "y = AveragePool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)", {}),
        (13, "y = LRN<size=3, alpha=0.5>(x)", {}),
        (13, "y = InstanceNormalization(x, v, v)", {"v": VECTOR}),
        (13, "y = Mod<fmod=1>(x, v)", {"v": F([1e-3, 7, -0.3, 1e9, -1e9, np.inf])}),
        (13, "y, i = TopK<axis=-2, largest=0>(x, k)", {"k": [3]}),
        (13, "y = Tile(x, r)", {"r": [1, 0, 2, 1]}),
        (13, "y = GatherND<batch_dims=1>(x, i)", {"i": [[[-1, 2]], [[0, -5]]]}),
        (16, 'y = ScatterND<reduction="add">(x, i, u)', {"i": [[-1, 2], [1, -2]], "u": X[0, :2]}),
        (13, "y = GatherElements<axis=-2>(x, i)", {"i": rng.integers(-5, 5, (1, 3, 7, 6))}),
        (13, "r = Round(x); y, a, b, c = Unique<axis=1>(r)", {"x": X[:1, :, :1, 0].repeat(3, 1)}),
        (13, "r = Round(x); y, a, b, c = Unique<sorted=0>(r)", {}),
        (13, "r = Relu(x); y = NonZero(r)", {}),
        (18, "a, b, c = Split<axis=-2, num_outputs=3>(x)", {}),
        (13, "y = OneHot<axis=0>(x, d, v)", {"x": [[-1, 5, 2]], "d": [3], "v": F([2, 7])}),
        (13, "y = Range(x, b, c)", {"x": np.int32(9), "b": np.int32(-2), "c": np.int32(-4)}),
        (13, "y, s, z = DynamicQuantizeLinear(x)", {}),
        (13, "y = QuantizeLinear(x, s, z)", {"s": VECTOR / 99, "z": np.int8([0, -9, 100, 3])}),
        (13, "y = DequantizeLinear<axis=-1>(x, s)", {"x": BYTES, "s": VECTOR}),
        (
            13,
            "y = MatMulInteger(x, w, a, b)",
            {
                "x": BYTES,
                "w": np.int8(X[0, ..., 0] * 9),
                "a": np.uint8(7),
                "b": np.int8([1, 2, 3, -4, 5]),
            },
        ),
        (17, "y = STFT(x, s, w)", {"x": normal(2, 50, 1), "s": 7, "w": normal(16)}),
        (17, "y = DFT(x, n)", {"x": normal(2, 5, 3, 2), "n": 8}),
        (21, "y = GroupNormalization<num_groups=2>(x, v, v)", {"v": VECTOR}),
        (17, "y = LayerNormalization<axis=3>(x, v)", {"v": normal(6)}),
        (23, "y = RMSNormalization(x, v)", {"v": normal(6)}),
        (23, "y = Attention<is_causal=1>(x, x, x)", {}),
    ],
    ids=lambda value: "" if isinstance(value, dict) else None,
)
def test_a_node_agrees_however_much_is_known_of_its_inputs(opset, nodes, inputs):
    assert_agrees(nodes, opset, **{"x": X} | inputs)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize(
    "coordinates", ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
)
def test_resize(mode, coordinates):
    node = f'y = Resize<mode="{mode}", coordinate_transformation_mode="{coordinates}">'
    assert_agrees(f'{node}(x, "", s)', 18, x=normal(1, 2, 10, 7), s=F([1, 1, 0.7, 2.25]))
    assert_agrees(f'{node}(x, "", "", s)', 18, x=X, s=[2, 4, 13, 1])


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op", "gates", "attributes"),
    [
        ("LSTM", 4, ""),
        (
            "LSTM",
            4,
            ', activations=["HardSigmoid", "LeakyRelu", "Softsign"],'
            " activation_alpha=[0.2, 0.3], activation_beta=[0.5]",
        ),
        ("GRU", 3, ""),
        ("GRU", 3, ", linear_before_reset=1"),
        ("RNN", 1, ""),
    ],
)
def test_a_recurrence(op, gates, attributes, direction):
    ways = 2 if direction == "bidirectional" else 1
    attributes = "" if ways == 2 and "activations" in attributes else attributes
    node = f'{op}<hidden_size=5, direction="{direction}"{attributes}>'
    weights = {"w": normal(ways, 5 * gates, 3) / 2, "r": normal(ways, 5 * gates, 5) / 2}
    rest = {"b": normal(ways, 10 * gates), "n": np.int32([6, 2, 1, 5]), "h": normal(ways, 4, 5)}
    rest |= {"c": normal(ways, 4, 5), "p": normal(ways, 15)} if op == "LSTM" else {}
    outputs = "y, last_h, last_c" if op == "LSTM" else "y, last_h"
    for inputs in (weights, weights | rest):
        assert_agrees(
            f"{outputs} = {node}(x, {', '.join(inputs)})", 14, x=normal(6, 4, 3), **inputs
        )


def test_suppression_over_a_batch_and_classes():
    corners = rng.random((2, 60, 2), F)
    inputs = {"x": np.concatenate([corners, corners + 0.3], 2), "s": rng.random((2, 3, 60), F)}
    assert_agrees(
        "y = NonMaxSuppression(x, s, n, t, f)", 11, **inputs, n=[9], t=F([0.3]), f=F([0.5])
    )


@pytest.mark.parametrize(
    ("node", "mean", "deviation"),
    [
        ("RandomNormalLike<mean=3.0, scale=2.0 @>(x)", 3, 2),
        ("RandomNormal<shape=[100, 400] @>()", 0, 1),
        ("RandomUniformLike<low=2.0, high=5.0, dtype=11 @>(x)", 3.5, 0.75**0.5),
        ("RandomUniform<shape=[40000], dtype=10 @>()", 0.5, 12**-0.5),
    ],
)
def test_a_random_op_gives_new_values_in_each_run_unless_it_has_a_seed(node, mean, deviation):
    for seed in ("", ", seed=1.5"):
        graph = load(model_of(f"(float[N] x) => (y) {{ y = {node.replace('@', seed)} }}"))
        first, second = (graph.run({"x": np.zeros(40_000)})["y"].astype(float) for _ in range(2))
        assert (first == second).all() == bool(seed)
        # Eight standard errors.
        np.testing.assert_allclose(
            [first.mean(), first.std()], [mean, deviation], 0, deviation / 25
        )


def test_dropout_in_training_keeps_its_share_and_scales_that():
    text = "(float[N] x, float r, bool t) => (y, kept) { y, kept = Dropout(x, r, t) }"
    graph, x = load(model_of(text)), np.ones(40_000)
    y, kept = graph.run({"x": x, "r": 0.75, "t": True}).values()
    assert (y == 4 * kept).all()
    assert 0.23 < kept.mean() < 0.27
    assert all((each == 1).all() for each in graph.run({"x": x, "r": 0.75, "t": False}).values())


def test_an_input_with_an_initializer_is_a_constant_unless_it_is_fed():
    text = "(float[4] x, float[4] w, int64[2] s) => (y)"
    text += "{ t = Mul(x, w) u = Add(t, b) y = Reshape(u, s) }"
    model = model_of(text, 9, w=F([1, 2, 3, 4]), s=np.array([2, 2]), b=F(0))
    graph, x = load(model), np.ones(4, F)
    assert [*graph.inputs] == ["x"]
    assert graph.run({"x": x, "w": 5 * x, "s": [1, 4]})["y"].tolist() == [[5] * 4]
    assert graph.run({"x": x})["y"].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(opreg.OpError, match="b is fed, but"):
        graph.run({"x": x, "b": 1})


def test_such_an_input_may_be_fed_in_any_shape_that_it_declares():
    graph = load(model_of("(float[N] x, float[N] p) => (y) { y = Add(x, p) }", p=F([1])))
    assert graph.run({"x": [1, 2], "p": [3, 5]})["y"].tolist() == [4, 7]


def test_an_output_that_is_left_out_still_counts_in_a_split():
    graph = load(model_of('(float[6] x) => (b) { a, b, "" = Split(x) }', 13))
    assert graph.run({"x": range(6)})["b"].tolist() == [2, 3]


def test_an_old_dropouts_mask_has_the_dtype_of_its_data():
    graph = load(model_of("(float[2] x) => (float[2] m) { y, m = Dropout(x) }", 7))
    assert graph.run({"x": [3, 4]})["m"].tolist() == [1, 1]


def test_sizes_of_a_split_that_do_not_add_up_are_refused_in_a_run():
    graph = load(model_of("(float[N] x, int64[2] s) => (a, b) { a, b = Split(x, s) }", 13))
    with pytest.raises(opreg.OpError):
        graph.run({"x": np.ones(5), "s": [2, 2]})


def test_a_refusal_lists_all_that_is_missing_and_says_how_to_supply_it():
    text = "(float[2, 2] x) => (y) { a = Det(x) b = Celu(a) c = RoiAlign(b, b, b) y = Det(c) }"
    with pytest.raises(
        opreg.OpError, match=r'(?s)Det: .*\(in a, y\).*RoiAlign.*onnx = \{ op = "'
    ) as raised:
        load(model_of(text))
    assert "Celu" not in str(raised.value)
