"""Imports graphs that real TensorFlow froze, and compares with its own results."""

import operator

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import opreg
from opreg.cli.main import main
from opreg.dtypes import CODES
from opreg.interop.tensorflow import load
from opreg.interop.tensorflow.mappings import FUNCTIONS
from opreg.program.call import ancestors
from tests.support import SCALE_SPEC, write_scale

rng = np.random.default_rng(0)
raw = tf.raw_ops


def freeze(function, path, *specs, text=False):
    frozen = convert_variables_to_constants_v2(
        tf.function(function, autograph=False).get_concrete_function(*specs)
    )
    tf.io.write_graph(
        frozen.graph.as_graph_def(add_shapes=True), str(path.parent), path.name, as_text=text
    )
    return path


def batch_spec(array):
    return tf.TensorSpec((None, *array.shape[1:]), array.dtype)


def assert_matches(graph, function, *arrays):
    found = graph.run(dict(zip(graph.inputs, arrays, strict=True)))
    expected = tf.nest.flatten(function(*map(tf.constant, arrays)))
    assert len(found) == len(expected)
    for index, tensor in enumerate(expected):
        name = f"Identity_{index}" if index else "Identity"
        np.testing.assert_allclose(found[name], tensor.numpy(), 1e-5, 1e-5, strict=True)


WEIGHTS = tf.Variable(rng.normal(size=(1, 1, 1, 8)).astype("float32"))
KERNEL, VECTOR = rng.normal(size=(3, 2, 2, 4)).astype("float32"), tf.constant([0.5, 2.0])
UNEVEN = [[0, 0], [2, 0], [1, 3], [0, 0]]
UNARY = """Acos Asin Asinh Atan Atanh Ceil Cos Cosh Erfc Expm1 Floor IsFinite IsInf IsNan Log1p
OnesLike Reciprocal Rint Round Sin Sinh Tan ZerosLike"""
CASES = {
    "convolutions": lambda x, y: [
        *(tf.nn.conv2d(x, KERNEL, (1, 2, 1, 1), padding) for padding in ("SAME", "VALID", UNEVEN)),
        tf.nn.conv2d(x, KERNEL, 1, "SAME", dilations=2),
        *(tf.nn.depthwise_conv2d(x, KERNEL, (1, 2, 2, 1), padding) for padding in ("SAME", UNEVEN)),
        tf.nn.conv2d_transpose(tf.gather(x, [0]), KERNEL[:, :, :1, :2], (1, 7, 12, 1), 2, "SAME"),
    ],
    "pooling": lambda x, y: [
        *(
            pool(x, (3, 2), 2, mode)
            for pool in (tf.nn.max_pool2d, tf.nn.avg_pool2d)
            for mode in ("SAME", "VALID")
        ),
        raw.ResizeNearestNeighbor(images=x, size=(8, 18), half_pixel_centers=True),
    ],
    "activations": lambda x, y: (
        [
            f(x * 4)
            for f in (
                tf.nn.relu,
                tf.nn.relu6,
                tf.nn.leaky_relu,
                tf.sigmoid,
                tf.tanh,
                tf.nn.softmax,
                tf.nn.log_softmax,
                tf.exp,
                tf.math.erf,
                tf.negative,
                tf.square,
            )
        ]
        + [tf.sqrt(abs(x)), tf.math.rsqrt(abs(x)), tf.math.squared_difference(x, y)]
    ),
    "products": lambda x, y: [
        tf.matmul(tf.reshape(x, (-1, 2)), KERNEL[0, 0]),
        tf.matmul(tf.reshape(x, (2, -1)), KERNEL[0, 0], transpose_a=True),
        tf.matmul(x, KERNEL[0, 0].T, adjoint_b=True),
        raw.BatchMatMul(x=x, y=y, adj_x=True),
        tf.nn.bias_add(x, VECTOR),
        *(
            norm(
                x=x,
                scale=VECTOR,
                offset=-VECTOR,
                mean=[0.3, -1],
                variance=[3.0, 0.7],
                is_training=False,
            )[0]
            for norm in (raw.FusedBatchNorm, raw.FusedBatchNormV2, raw.FusedBatchNormV3)
        ),
    ],
    "moves": lambda x, y: [
        tf.concat([x, y, x], -2),
        *(tf.pad(x, UNEVEN, mode) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")),
        tf.pad(x, UNEVEN, constant_values=3),
        tf.transpose(x, (0, 3, 1, 2)),
        tf.squeeze(tf.expand_dims(x, -2), [3]),
        tf.gather(x, [[3, 0]], axis=1),
        tf.argmax(x, 2, "int32"),
        raw.BatchToSpace(
            input=raw.SpaceToBatch(input=x, paddings=UNEVEN[1:3], block_size=2) + 1,
            crops=[[1, 0], [0, 2]],
            block_size=2,
        ),
        tf.batch_to_space(tf.space_to_batch(x, (2, 2), UNEVEN[1:3]) + 1, (2, 2), [[1, 0], [0, 2]]),
    ],
    "blocks": lambda x, y: tf.nn.depth_to_space(tf.nn.space_to_depth(x, 2) * WEIGHTS, 2) + y,
    "arithmetic": lambda x, y: [raw.Add(x=x, y=y), x - y, x / y, raw.Div(x=x, y=y), abs(x) ** y],
    "unary": lambda x, y: [tf.sign(x), tf.math.log(abs(y)), tf.maximum(x, y), tf.minimum(x, 0.5)],
    "select": lambda x, y: [
        tf.where(compare(tf.sign(x), tf.sign(y)), x, 2.0)  # signs, so that there are ties
        for compare in (operator.gt, operator.ge, operator.lt, operator.le)
    ],
    "equality": lambda x, y: [
        compare(tf.sign(x), tf.sign(y))
        for compare in (tf.equal, tf.not_equal, operator.eq, operator.ne)
    ],
    "hints": lambda x, y: [
        raw.MatMul(a=tf.reshape(x, (-1, 2)), b=KERNEL[0, 0], grad_a=True, grad_b=True),
        *(
            product(x=x, y=y, adj_y=True, grad_x=True, grad_y=True)
            for product in (raw.BatchMatMul, raw.BatchMatMulV2)
        ),
    ],
    "integers": lambda x, y: [
        f(x=tf.cast(x * 9, "int32"), y=-2) for f in (raw.Div, raw.TruncateDiv)
    ],
    "reductions": lambda x, y: [
        reduce(x, axes, keep)
        for reduce in (
            tf.reduce_sum,
            tf.reduce_mean,
            tf.reduce_max,
            tf.reduce_min,
            tf.math.reduce_euclidean_norm,
        )
        for axes, keep in ((None, False), ([1, -2], True), (0, False))
    ],
    "no axes": lambda x, y: [tf.reduce_sum(x, []), tf.reduce_mean(x, []), tf.reduce_max(x, [])],
    "shapes": lambda x, y: [
        tf.broadcast_to(tf.reduce_sum(y), tf.shape(x)),
        tf.shape(x, "int64") * 2,
        raw.Size(input=x),
        raw.Rank(input=x),
        raw.BroadcastArgs(s0=tf.shape(x), s1=[2, 1, 1, 1, 1]),
        tf.fill(tf.shape(x)[:2], y[0, 0, 0, 0]),
        tf.range(tf.shape(x)[0], 9, 2),
        tf.range(0.0, 0.3, 0.1) + x[0, 0, 0, 0],
    ],
    "functions": lambda x, y: [
        *(getattr(raw, op)(x=tf.tanh(x) * 0.9) for op in UNARY.split()),
        *(getattr(raw, op)(features=x) for op in ("Elu", "Selu", "Softplus", "Softsign")),
        *(getattr(raw, op)(x=x * x + 1) for op in ("Acosh", "Lgamma", "Digamma")),
        *(getattr(raw, op)(x=x, y=y) for op in ("FloorDiv", "FloorMod")),
        raw.DivNoNan(x=x, y=tf.round(y)),
        raw.Atan2(x=x, y=y),
        raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=1),
        tf.add_n([x, y, x]),
        tf.stop_gradient(x) + raw.PreventGradient(input=y, message="no"),
        *tf.identity_n([x + 1, y > 0]),
    ],
    "logic": lambda x, y: [
        *(f(x > 0, ~(y > 0)) for f in (tf.logical_and, tf.logical_or)),
        *(f(x > 1, [1, -1]) for f in (tf.reduce_all, tf.reduce_any)),
        *(
            getattr(raw, op)(x=raw.Invert(x=tf.cast(x * 9, "int32")), y=6)
            for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor")
        ),
        raw.Select(condition=x[:, 0, 0, 0] > 0, x=x, y=y),
        tf.where(x > 1),
    ],
    "indexing": lambda x, y: [
        x[-1, ::-2, None, ..., 1:],
        x[..., : tf.shape(x)[0], 0],
        tf.slice(x, [0, 1, 2, 0], [-1, 2, 3, 1]),
        tf.stack(tf.unstack(x, axis=-3)[::-1], 2),
        *tf.split(x, 3, 2),
        *tf.split(x, [1, -1, 0], -2),
        *tf.split(x, [tf.shape(x)[0], -1], 1),
        tf.tile(x, [2, 1, tf.shape(x)[0], 1]),
        tf.reverse(x, [0, -2]),
        tf.reverse_sequence(x, tf.argmax(y[:, :, 0, 0], 1), 1),
        tf.gather(x, tf.argmin(y, 2), axis=2, batch_dims=2),
        tf.gather_nd(x, [[0, 3], [0, 1]]),
        tf.one_hot(tf.argmax(x, 1) - 1, 3, 5.0, -1.0, 1),
        tf.linalg.band_part(x, 1, 0),
        *tf.math.top_k(x[..., 0], 3),
    ],
    "sums and products": lambda x, y: [
        tf.cumsum(x, 1, True, True),
        tf.math.cumprod(x, -2),
        tf.reduce_prod(x, [1, 3]),
        tf.einsum("bijc,bkjc->ikb", x, y),
        tf.nn.lrn(x, 1, 2, 0.5, 0.75),
        tf.nn.lrn(x),
    ],
    "resizes": lambda x, y: [
        resize(images=x, size=size, align_corners=corners, half_pixel_centers=centres)
        for resize, size in (
            (raw.ResizeBilinear, tf.shape(x)[:2] + 4),
            (raw.ResizeNearestNeighbor, (7, 5)),
            (raw.ResizeBicubic, (1, 1)),
        )
        for corners, centres in ((False, False), (True, False), (False, True))
    ],
    "calls": lambda x, y: [
        *tf.function(lambda a: (a, tf.function(tf.sin)(a), *tf.math.top_k(a, 2)), jit_compile=True)(
            x
        ),
        tf.function(lambda a, b: tf.split(a - b, 2, 1)[1], jit_compile=True)(x, y),
    ],
    "bits and places": lambda x, y: [
        tf.bitcast(x, "int32"),
        *(shift(x=tf.cast(x * 9, "int8"), y=[2, 9]) for shift in (raw.LeftShift, raw.RightShift)),
        raw.TruncateMod(x=x, y=y),
        raw.BatchMatMulV3(x=tf.cast(x * 30, "int8"), y=np.int8([[99], [-7]]), Tout="int32"),
        raw.Bucketize(input=tf.round(x), boundaries=[-1, 0.5, 1]),
        tf.roll(x, [1, -2], [2, 1]),
        tf.scatter_nd([[1], [1]], x[0, :2], [3, 6, 2]),
        *(
            getattr(raw, f"TensorScatter{op}")(tensor=x, indices=[[0, 3]], updates=y[0, :1])
            for op in ("Update", "Add", "Sub")
        ),
    ],
    "volumes": lambda x, y: [
        tf.nn.conv3d(x[:, None], KERNEL[None], (1, 1, 2, 1, 1), "SAME"),
        tf.nn.conv3d_transpose(x[:1, None], KERNEL[None, ..., :2], (1, 2, 8, 12, 2), 2, "SAME"),
        *(pool(x[..., None], 2, 2, "SAME") for pool in (tf.nn.max_pool3d, tf.nn.avg_pool3d)),
        tf.batch_to_space(tf.space_to_batch(x, (3, 2), UNEVEN[1:3]) + 1, (2, 3), [[1, 0], [0, 2]]),
        tf.space_to_batch(x, [2], [[1, 1]]),
    ],
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("text", [False, True])
def test_a_frozen_graph_gives_tensorflows_results_for_any_batch(case, text, tmp_path):
    spec = tf.TensorSpec((None, 4, 6, 2))
    graph = load(freeze(CASES[case], tmp_path / "model", spec, spec, text=text))
    for size in (1, 3):
        assert_matches(graph, CASES[case], *rng.normal(size=(2, size, 4, 6, 2)).astype("float32"))


def test_every_claimed_op_is_among_those_cases(tmp_path):
    spec = tf.TensorSpec((None, 4, 6, 2))
    graphs = (
        tf.function(f, autograph=False).get_concrete_function(spec, spec).graph
        for f in CASES.values()
    )
    used = {operation.type for graph in graphs for operation in graph.get_operations()}
    claims = (claim for spec in opreg.default_registry.values() for claim in spec.tensorflow)
    assert {*FUNCTIONS, *(op for claim in claims for op in claim.op)} <= used


@pytest.mark.parametrize("dtype", list(CODES), ids=str)
def test_constants_of_every_dtype_and_encoding_are_read(dtype, tmp_path):
    def constants():
        values = np.array([[3, 0], [1, 100]]).astype(dtype)
        return [
            tf.constant(values),
            tf.constant(values[0, 0]),
            tf.constant(values[1, 1].item(), dtype, (2, 3)),
            tf.constant(values[:0]),
        ]

    assert_matches(load(freeze(constants, tmp_path / "model")), constants)


def test_fed_axes_decide_the_shape(tmp_path):
    def total(x, axes):
        return tf.reduce_sum(x, axes)

    graph = load(
        freeze(total, tmp_path / "model", tf.TensorSpec(None), tf.TensorSpec([None], "int32"))
    )
    for axes in ([0], [1, -1], []):
        assert_matches(graph, total, rng.random((2, 3, 4), "float32"), np.array(axes, "int32"))


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
def test_gradients_through_depth_to_space_are_tensorflows(layout, tmp_path):
    x, weights = rng.normal(size=(2, 3, 5, 18)), rng.normal(size=(9, 15, 2))
    watched = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(watched)
        loss = tf.reduce_sum(tf.nn.depth_to_space(watched, 3) ** 2 * weights)
    expected = tape.gradient(loss, watched).numpy()
    if layout == "NCHW":  # which TensorFlow can freeze, but not run on a CPU
        x, expected, weights = (np.moveaxis(array, -1, -3) for array in (x, expected, weights))

    def function(x):
        return tf.nn.depth_to_space(x, 3, data_format=layout) ** 2 * weights

    graph = load(freeze(function, tmp_path / "model", batch_spec(x)))
    found = graph.run({"x:0": x}, graph.gradients("Identity", "x")["x"])
    np.testing.assert_allclose(found["x-grad"], expected, 1e-12)


def gradient_in(graph, feeds, name):
    return graph.run(feeds, graph.gradients("Identity", name)[name])[f"{name}-grad"]


@pytest.mark.parametrize(
    "function",
    [
        tf.nn.leaky_relu,
        lambda x: tf.nn.leaky_relu(x, 3.0),
        lambda x: tf.nn.leaky_relu(x, -0.5),
        lambda x: tf.nn.relu(x),
        tf.nn.relu6,
        lambda x: abs(x),
        lambda x: tf.maximum(x, 0) + tf.maximum(tf.constant(6, x.dtype), x),
        lambda x: tf.minimum(x, 0) + tf.minimum(tf.constant(6, x.dtype), x),
    ],
)
def test_at_a_kink_the_gradient_is_tensorflows(function, tmp_path):
    def named(x):
        return function(x)

    x = tf.constant([-1, -0.0, 0, 1, 6, 7], "float64")
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    graph, feeds = load(freeze(named, tmp_path / "model", batch_spec(x))), {"x": x.numpy()}
    assert graph.run(feeds)["Identity"].tolist() == y.numpy().tolist()
    assert gradient_in(graph, feeds, "x").tolist() == tape.gradient(y, x).numpy().tolist()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (lambda x, y: tf.math.rsqrt(x), lambda x, y: x**-0.5),
        (lambda x, y: tf.math.squared_difference(x, y), lambda x, y: (x - y) ** 2),
        (lambda x, y: tf.nn.leaky_relu(y, 0.3), lambda x, y: y * float(np.float32(0.3))),
    ],
)
def test_an_op_of_several_steps_rounds_once(function, exact, dtype, tmp_path):
    x, y = (np.linspace(0.1, end, 200).astype(dtype) for end in (100, 3))
    graph = load(freeze(function, tmp_path / "model", batch_spec(x), batch_spec(y)))
    expected = exact(x.astype(float), -y.astype(float)).astype(dtype)
    np.testing.assert_array_equal(graph.run({"x": x, "y": -y})["Identity"], expected, strict=True)


def in_layout(layout, array):
    return np.moveaxis(array, -1, 1) if layout == "NCHW" else array


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@pytest.mark.parametrize("known", ["all", "rank", "nothing"])
def test_a_convolution_and_its_adjoint_find_their_groups(known, layout, tmp_path):
    def spec(array):
        shapes = {"all": array.shape, "rank": [None] * array.ndim, "nothing": None}
        return tf.TensorSpec(shapes[known], array.dtype)

    def conv(x, w):
        return tf.nn.conv2d(x, w, 2, "SAME", layout)

    def adjoint(x, w, g):
        return tf.compat.v1.nn.conv2d_backprop_input(
            tf.shape(x), w, g, strides, "SAME", data_format=layout
        )

    strides = [2 if axis in "HW" else 1 for axis in layout]
    for groups in (1, 2, 6):
        x, g = rng.normal(size=(2, 5, 4, 6)), rng.normal(size=(2, 3, 2, 12))
        w, watched = rng.normal(size=(3, 2, 6 // groups, 12)), tf.constant(x)
        with tf.GradientTape() as tape:
            tape.watch(watched)
            pairs = zip(tf.split(watched, groups, 3), np.split(w, groups, 3), strict=True)
            y = tf.concat([tf.nn.conv2d(*pair, 2, "SAME") for pair in pairs], 3)
        dx = tape.gradient(y, watched, tf.constant(g))
        x, y, g, dx = (in_layout(layout, np.array(array)) for array in (x, y, g, dx))

        graph = load(freeze(conv, tmp_path / "model", spec(x), spec(w)))
        assert (graph["Identity"].shape is None) == (known == "nothing")
        np.testing.assert_allclose(graph.run({"x": x, "w": w})["Identity"], y, 1e-10)
        graph.output("loss", graph["Identity"] * g)
        gradient = graph.gradients("loss", "x")["x"]
        np.testing.assert_allclose(graph.run({"x": x, "w": w}, gradient)["x-grad"], dx, 1e-10)

        load(freeze(adjoint, tmp_path / "model", spec(x), spec(w), spec(g))).save(tmp_path / "g")
        found = opreg.Graph.load(tmp_path / "g").run({"x": x, "w": w, "g": g})["Identity"]
        np.testing.assert_allclose(found, dx, 1e-10)


@pytest.mark.parametrize("channels", [2, None])
def test_a_convolution_leaves_no_node_that_nothing_reads(channels, tmp_path, capsys):
    def conv(x):
        return tf.nn.conv2d(x, np.float32([[[[1, 10]]]]), 1, "VALID")

    path = freeze(conv, tmp_path / "model.pb", tf.TensorSpec([None, 1, 1, channels]))
    graph = load(path)
    assert ancestors(graph.outputs.values()) == graph._assembly.calls
    assert graph.run({"x": [[[[2, 3]]]]})["Identity"].ravel().tolist() == [2, 30]
    assert main(["infer", str(path), "[5, 1, 1, 2]"]) == 0
    assert capsys.readouterr().out == "Identity: float32[5, 1, 1, 2]\n"


def test_the_adjoint_of_a_convolution_has_the_channels_that_it_is_asked_for(tmp_path):
    def adjoint(sizes):
        w, g = (np.float32(pair).reshape(1, 1, 1, 2) for pair in ([1, 10], [2, 3]))
        return raw.Conv2DBackpropInput(
            input_sizes=sizes, filter=w, out_backprop=g, strides=[1] * 4, padding="VALID"
        )

    def run(*sizes):
        graph = load(freeze(adjoint, tmp_path / "model", tf.TensorSpec([len(sizes)], "int32")))
        return graph.run({"sizes": sizes})["Identity"].ravel().tolist()

    assert run(1, 1, 1, 2) == [2, 30]
    assert run(1, 1, 1, 1) == run(1, 1) == [32]
    with pytest.raises(opreg.OpError, match="groups must divide"):
        run(1, 1, 1, 3)
    with pytest.raises(opreg.OpError, match="cannot hold"):
        run(2, 1, 1, 2)


def test_one_error_lists_all_that_is_unsupported_and_outputs_can_avoid_it(tmp_path):
    def function(x, packed):
        return [
            raw.Cast(x=tf.math.bessel_i0(tf.math.special.dawsn(x)), DstT="float16", Truncate=True),
            tf.nn.depth_to_space(packed, 2, data_format="NCHW_VECT_C"),
            tf.reduce_mean(tf.cast(x, "int32")),
            tf.cast(x, "complex64"),
            abs(x),
        ]

    path = freeze(
        function, tmp_path / "model", tf.TensorSpec([2]), tf.TensorSpec([1, 4, 1, 1, 4], "int8")
    )
    with pytest.raises(opreg.OpError) as raised:
        load(path)
    for words in (
        "Dawsn: no op",
        "BesselI0: no op",
        'tensorflow = { op = "ITS_NAME" }',
        "Truncate: True",
        "NCHW_VECT_C",
        "Mean: attribute T: int32",
        "DT_COMPLEX64",
    ):
        assert words in str(raised.value)
    assert load(path, outputs=["Abs:0"]).run({"x": [-1, 2]})["Abs"].tolist() == [1, 2]


def test_a_placeholder_with_a_default_may_be_fed(tmp_path):
    def function(x):
        return x * raw.PlaceholderWithDefault(input=2.0, shape=(), name="gain")

    graph = load(freeze(function, tmp_path / "model", tf.TensorSpec([])))
    assert [graph.run({"x": 3, **more})["Identity"] for more in ({}, {"gain": 5})] == [6, 15]


CUSTOM = """
node { name: "y" op: "MyScale" input: "x:0" input: "^wait" attr { key: "by" value { f: 4 } } }
node { name: "wait" op: "NoOp" }
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
"""


def test_a_users_op_can_claim_a_tensorflow_op_in_a_file_saved_on_windows(tmp_path):
    registry = opreg.Registry()
    claim = 'tensorflow = { op = "MyScale", attributes.by = "factor" }'
    opreg.load(write_scale(tmp_path, SCALE_SPEC + claim), registry=registry)
    (tmp_path / "model").write_bytes(CUSTOM.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(tmp_path / "model", registry=registry).run({"x": [2]}) == {"y": [8]}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no nodes"),
        ("node {", "not a whole GraphDef"),
        ('node { name: "a" op: "Identity" input: "a" }', "cycle"),
        ('node { name: "a" op: "Identity" input: "b" }', "no node 'b'"),
        ('node { name: "a" op: "NoOp" } node { name: "a" op: "NoOp" }', "different names"),
        ('node { name: "a" op: "Abs" }', "missing input 0"),
        (
            'node { name: "a" op: "Const" attr { key: "value" value {'
            ' tensor { dtype: DT_FLOAT tensor_content: "abc" } } } }',
            "does not fit",
        ),
    ],
)
def test_a_malformed_file_is_refused_with_the_cause(tmp_path, content, words):
    (tmp_path / "model").write_text(content)
    with pytest.raises(opreg.OpError, match=words):
        load(tmp_path / "model")


def test_without_its_extra_the_importer_names_it(python):
    code = """
        import sys, opreg
        sys.modules["tensorboard"] = None
        try:
            opreg.interop.tensorflow
        except opreg.OpError as error:
            print(error)
    """
    assert "`tensorflow` extra" in python(code)


def test_a_control_edge_consumes_nothing_and_an_old_empty_shape_is_unknown(tmp_path):
    (tmp_path / "model").write_text("""
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
               attr { key: "shape" value { shape {} } } }
        node { name: "a" op: "Abs" input: "x" }
        node { name: "b" op: "Identity" input: "x" input: "^a" }
        versions { producer: 21 }
    """)
    results = load(tmp_path / "model").run({"x": [-1, 2]})
    assert {name: array.tolist() for name, array in results.items()} == {"a": [1, 2], "b": [-1, 2]}
