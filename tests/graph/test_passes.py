"""Each pass must change the program in its own way, and leave the results as they were."""

import weakref
from collections import Counter

import numpy as np
import pytest

import opreg
from opreg import Graph
from opreg.backends.cpu.native import native
from opreg.program import passes
from opreg.testing.kernel_checks import machine

rng = np.random.default_rng(0)


def normal(*shape, dtype="float32"):
    return rng.normal(size=shape).astype(dtype)


@pytest.fixture
def unfused(monkeypatch):
    """Leave out the last pass, so that each call that the others leave is a step."""
    monkeypatch.setattr(passes, "fuse", lambda draft: None)


def programs(graph):
    schedules = (schedule for (optimized, *_), schedule in graph._schedules.items() if optimized)
    return [each.program for schedule in schedules for each in schedule._first._programs.values()]


def steps_of(build, x, tolerance=1e-5):
    """Return the optimised program's steps, once its results are found to be the plain one's."""
    graph = Graph()
    built = build(graph.ops, graph.placeholder("x", x.shape, x.dtype))
    outputs = built if isinstance(built, list) else [built]
    expected = graph.run({"x": x}, outputs, optimize=False)
    for name, found in graph.run({"x": x}, outputs).items():
        peak = abs(expected[name][np.isfinite(expected[name])]).max(initial=0)
        np.testing.assert_allclose(found, expected[name], 0, tolerance * peak, strict=True)
    program = programs(graph)[0]
    return [program.plans[step.plan].resolved for step in program.steps]


def ops_of(build, x):
    return Counter(step.spec.name for step in steps_of(build, x))


IMAGE, W, V = normal(2, 5, 9, 8), normal(5, 5, 3, 3), normal(5)
ONE_CONVOLUTION = {"permute": 2, "packed_conv": 1}


def conv(ops, x):
    return ops.conv(x, W, V, padding=1)


@pytest.mark.usefixtures("unfused")
def test_constants_are_folded_unless_they_would_grow():
    assert ops_of(lambda ops, x: x * ops.exp(ops.permute(W)), normal(5)) == {"multiply": 1}
    assert "broadcast_to" in ops_of(lambda ops, x: x * ops.broadcast_to(V, (10**5, 5)), V)


def test_weights_are_packed_once_for_all_batch_sizes_and_variables_never():
    graph = Graph()
    x, w = graph.placeholder("x", ("N", 5, 9, 8)), graph.variable("w", W)
    graph.output("y", graph.ops.conv(conv(graph.ops, x), w))
    for size in (1, 2):
        assert graph.run({"x": IMAGE[:size]})["y"].any()
    steps = [(p, s) for p in programs(graph) for s in p.steps if len(s.inputs) == 6]
    first, second = (program._fixed[step.inputs[1]] for program, step in steps)
    assert first is second
    w.value = W * 0
    assert not graph.run({"x": IMAGE})["y"].any()


@pytest.mark.parametrize("weights_format", ["YXIO", "OIYX", "OYXI"])
def test_packed_weights_take_the_place_of_a_constant_that_keeps_its_value(weights_format):
    w = normal(*({"Y": 2, "X": 3, "I": 5, "O": 64}[axis] for axis in weights_format))
    graph = Graph()
    node = graph.constant(w)
    graph.output(
        "y", graph.ops.conv(graph.placeholder("x", None), node, weights_format=weights_format)
    )
    original = weakref.ref(node.value)
    y = graph.run({"x": IMAGE})["y"]
    assert original() is None
    np.testing.assert_array_equal(node.value, w, strict=True)
    np.testing.assert_array_equal(graph.run({"x": IMAGE[:1]}, optimize=False)["y"], y[:1])


@pytest.mark.parametrize(
    "build",
    [
        lambda ops, x: ops.conv(x, W[:, :1], V, 2, [(0, 1), (2, 0)], groups=5),
        lambda ops, x: ops.conv2d(x, W.T, V[None], stride=2, padding_mode="SAME"),
        lambda ops, x: ops.depthwise_conv2d(x, W[:2], weights_format="OIYX"),
        lambda ops, x: ops.conv(ops.reshape(x, [2, 5, -1]), W[:, :, 0], dilation=3),
        lambda ops, x: ops.matmul(x, normal(8, 19), broadcast_batch=True),
        lambda ops, x: ops.matmul(ops.flatten(x), normal(19, 360), transpose_y=True),
    ],
)
def test_each_kind_of_layer_is_packed(build):
    counts = ops_of(build, IMAGE)
    assert counts["packed_conv"] + counts["packed_matmul"] == 1


@pytest.mark.parametrize("isa", native().supported_isas)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-5), ("float64", 1e-13)])
@pytest.mark.parametrize(
    ("shape", "tile"),
    [((1, 19, 23, 26), 4), ((9, 70, 30, 29), 4), ((2, 17, 13, 11), 2), ((1, 16, 7, 7), 0)],
)
def test_winograd_serves_large_images_within_its_stated_error(shape, tile, dtype, tolerance, isa):
    def build(ops, x):
        y = ops.conv(x, normal(37, shape[1], 3, 3, dtype=dtype), padding=[(1, 1), (2, 0)])
        return ops.relu(y + ops.reduce_max(x, 1, True) * np.ones((37, 1, 1), dtype))

    opreg.program.planner.plans.clear()
    with machine(3, isa):
        steps = steps_of(build, normal(*shape, dtype=dtype), tolerance)
    opreg.program.planner.plans.clear()
    assert [step.scope["tile"] for step in steps if step.spec.name == "packed_conv"] == [tile]


@pytest.mark.parametrize("value", [np.nan, np.inf, 3e37])
def test_winograd_does_not_spread_what_is_not_finite(value):
    x, w = normal(1, 16, 24, 24), normal(16, 16, 3, 3)
    x[0, 3, 10, 10] = value
    assert steps_of(lambda ops, x: ops.conv(x, w), x)[1].scope["tile"] == 4


def test_batch_norm_is_folded():
    def build(ops, x):
        return ops.batchnorm(conv(ops, x), V, abs(V), 0.01, V + 1, V * 2, axes=1)

    assert ops_of(build, IMAGE) == ONE_CONVOLUTION


@pytest.mark.parametrize(
    "after",
    [
        lambda ops, y, x: ops.relu(y + x),
        lambda ops, y, x: ops.relu6(x + ops.biasadd(y, V, True), 1),
        lambda ops, y, x: ops.lrelu(V[:, None, None] * y * 2 + 1, 0.3),
        lambda ops, y, x: ops.minimum(ops.maximum(ops.lrelu(y, -2), 3), 1),
    ],
)
def test_bias_residual_and_activation_are_fused(after):
    x = IMAGE.copy()
    x[0, 0, 0, 0] = np.nan
    assert ops_of(lambda ops, x: after(ops, conv(ops, x), x), x) == ONE_CONVOLUTION


@pytest.mark.parametrize(
    ("after", "left"),
    [
        (lambda ops, y, x: [y, ops.relu(y)], "relu"),
        (lambda ops, y, x: y + y, "add"),
        (lambda ops, y, x: ops.relu(y) + x, "add"),
        (lambda ops, y, x: (y + x) * 2, "multiply"),
        (lambda ops, y, x: y + normal(8), "add"),
        (lambda ops, y, x: ops.lrelu(ops.relu(y, -1)), "lrelu"),
        (lambda ops, y, x: y * np.inf, "multiply"),
        (lambda ops, y, x: ops.batchnorm(y, V, V * 0, 0, axes=1), "batchnorm"),
        (
            lambda ops, y, x: ops.matmul(
                ops.slice(y, [0], [0], [2]), W.reshape(-1, 1)[:8], broadcast_batch=True
            ),
            "matmul",
        ),
        (lambda ops, y, x: ops.maximum(y, np.nan), "maximum"),
        (
            lambda ops, y, x: ops.batchnorm(
                y, V, abs(V), 0.1, ops.reduce_max(x, [0, 2, 3]), axes=1
            ),
            "batchnorm",
        ),
    ],
)
def test_what_would_change_the_result_is_not_fused(after, left):
    assert left in ops_of(lambda ops, x: after(ops, conv(ops, x), x), IMAGE)


@pytest.mark.parametrize(
    "between",
    [
        lambda ops, y: ops.tanh(y) * ops.sigmoid(ops.global_pool(y, "avg", keep_dims=True)),
        lambda ops, y: ops.upsampling2d(ops.maxpool2d(y, 2), 2, "NCHW"),
        lambda ops, y: ops.slice(ops.concat([y, ops.exp(y / 9)], 1), [2], [7], [-3]),
        lambda ops, y: ops.pad(ops.pool(y, "avg", 2), [(1, 2)], axes=[2], mode="reflect"),
    ],
)
def test_channels_stay_last_between_convolutions(between):
    assert ops_of(lambda ops, x: conv(ops, between(ops, conv(ops, x))), IMAGE)["permute"] == 2


@pytest.mark.parametrize("axes", [[2, 3], [0], [1], [3], None])
def test_a_reduction_keeps_its_axes_in_order(axes):
    assert "reduce_max" in ops_of(lambda ops, x: ops.reduce_max(conv(ops, x), axes), IMAGE)


def test_a_spelled_out_softmax_is_recognised_only_if_it_is_one():
    def build(ops, x, axis=1):
        d = x - ops.reduce_max(x, 1, True)
        total = ops.reduce_sum(e := ops.exp(d), axis, True)
        return [e / total, d - ops.log(total)]

    assert ops_of(build, IMAGE) == {"softmax": 1, "log_softmax": 1}
    assert ops_of(lambda ops, x: build(ops, x, 2), IMAGE)["exp"] == 1


def test_buffers_are_shared_by_lifetime_and_a_reshape_takes_no_step():
    graph, x = Graph(), rng.normal(size=1024)
    nodes, arrays = [graph.placeholder("x", x.shape, x.dtype)], [x]
    for step in range(60):
        a, b = rng.integers(max(0, step - 3), step + 1, 2)
        nodes.append(graph.ops.flatten(graph.ops.concat([nodes[a], nodes[b] + 1], 0), 0))
        nodes[-1] = graph.ops.slice(graph.ops.squeeze(nodes[-1], 0), [step], [step + 1024])
        arrays.append(np.concatenate([arrays[a], arrays[b] + 1])[step : step + 1024])
    np.testing.assert_array_equal(*graph.run({"x": x}, nodes[-1]).values(), arrays[-1])
    (program,) = programs(graph)
    assert {plan.resolved.spec.name for plan in program.plans} == {"add", "concat", "slice"}
    assert graph.workspace.bytes_held <= 12 * x.nbytes


@pytest.mark.usefixtures("unfused")
def test_only_the_same_op_on_the_same_variables_is_shared():
    graph, w = Graph(), normal(2, 2)
    a, b = graph.variable("a", w), graph.variable("b", -w)
    slopes = [(a, 0.5), (a, 0.5), (b, 0.5), (a, 0.25)]
    found = [*graph.run({}, [abs(graph.ops.lrelu(*given)) for given in slopes]).values()]
    for y, (node, slope) in zip(found, slopes, strict=True):
        np.testing.assert_array_equal(y, np.maximum(node.value, -slope * node.value))
    assert len(programs(graph)[0].steps) == 6
    assert not np.shares_memory(found[0], found[1])


@pytest.mark.usefixtures("unfused")
def test_only_the_same_constants_are_shared():
    graph, large = Graph(), normal(2, 100)
    w = graph.variable("w", np.float32([[1], [2]]))
    factors = [0.0, 0.0, -0.0, np.float32([0]), np.int32(0), np.float32([[[0]]]), large, -large]
    found = graph.run({}, [abs(w) * factor for factor in factors]).values()
    for y, factor in zip(found, factors, strict=True):
        expected = w.value * np.float32(factor)
        assert (y.shape, y.tobytes()) == (expected.shape, expected.tobytes())
    assert len(programs(graph)[0].steps) == len(factors)  # one product fewer, and one abs


@pytest.mark.parametrize(
    ("bound", "slope", "recognised"),
    [(0, 0.2, True), (0, 3, True), (1, 0.2, False), (0, -1, False), (0, np.inf, False)],
)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.usefixtures("unfused")
def test_a_leaky_relu_is_recognised_only_where_no_bit_changes(bound, slope, recognised, dtype):
    graph, x = Graph(), np.array([-np.inf, -3.3, -0.0, 0, 0.7, 2, np.inf], dtype)
    node = graph.placeholder("x", x.shape, dtype)
    graph.output("y", graph.ops.where(node > bound, node, node * slope))
    found = graph.run({"x": x})["y"]
    with np.errstate(invalid="ignore"):
        expected = np.where(x > bound, x, x * slope)
    np.testing.assert_array_equal(found, expected, strict=True)
    assert (np.signbit(found) == np.signbit(expected))[expected == 0].all()
    assert (len(programs(graph)[0].steps) == 1) == recognised


def test_a_convolution_applies_a_leaky_relu_that_is_spelled_out():
    def build(ops, x):
        y = conv(ops, x)
        return ops.where(y > 0, y, y * 0.2)

    assert ops_of(build, IMAGE) == ONE_CONVOLUTION
