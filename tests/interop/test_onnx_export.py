"""Graphs that are saved as ONNX, and run by ONNX Runtime."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest

import opreg
from opreg import ops
from opreg.interop.onnx import load, save
from opreg.interop.onnx.export import models
from opreg.spec.binding import bind, name_inputs
from opreg.testing import Call
from tests.support import ALL_OPS, ROOT, USER_OP, example_calls

PAGE = (ROOT / "docs/onnx.md").read_text()
WITHOUT = set(re.findall(r"`(\w+)`", re.search(r"no standard form:([^.]+)", PAGE)[1]))


def run(path, feeds):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(str(path), options).run(None, feeds)


def graph_of(call, symbolic):
    graph = opreg.Graph()
    feeds = {f"x{at}": x for at, x in enumerate(call.inputs) if x is not None}
    first = call.inputs[0].shape[:1] if call.inputs else ()
    inputs = [
        None
        if x is None
        else graph.placeholder(
            f"x{at}",
            ["N", *x.shape[1:]] if symbolic and first and x.shape[:1] == first else x.shape,
            x.dtype,
        )
        for at, x in enumerate(call.inputs)
    ]
    results = graph.ops[call.spec.name](**name_inputs(call.spec, inputs), **call.arguments)
    for at, y in enumerate(results if call.spec.gives_tuple else [results]):
        graph.output(f"y{at}", y)
    return graph, feeds


def assert_exports(call, path, symbolic=False):
    graph, feeds = graph_of(call, symbolic)
    save(graph, path)
    onnx.checker.check_model(path)
    try:
        results = run(path, feeds)
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
        results = load(path).run(feeds).values()
    for found, wanted in zip(results, call.run(), strict=True):
        if call.spec.pure:
            bound = 1e-2 if wanted.dtype == "float16" else 1e-4
            np.testing.assert_allclose(found, wanted, bound, bound / 10, strict=True)
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)


@pytest.mark.parametrize("name", [name for name in ALL_OPS if name not in WITHOUT])
def test_each_example_of_an_op_exports_and_gives_its_result(name, tmp_path):
    calls = [call for call in example_calls(name) if all(x is None or x.size for x in call.inputs)]
    for call in calls:
        assert_exports(call, tmp_path / "model.onnx")
    assert_exports(calls[0], tmp_path / "model.onnx", symbolic=name != "dense_rank")


@pytest.mark.parametrize("name", sorted(WITHOUT))
def test_the_ops_that_the_manual_says_have_no_form_are_refused(name, tmp_path):
    with pytest.raises(opreg.OpError, match="standard ONNX has no form"):
        [save(graph_of(call, False)[0], tmp_path / "m.onnx") for call in example_calls(name)]


def test_symbolic_sizes_names_bodies_and_gradients_are_kept(tmp_path, scratch_registry):
    @opreg.define
    def scaled(x, gain, *, epsilon: float = 1e-6):
        return x * ops.rsqrt((x * x).sum(-1, keepdims=True) / x.shape[-1] + epsilon) * gain

    graph = opreg.Graph()
    x, gain = graph.placeholder("image", ("N", 2, "H", "W")), graph.variable("gain", np.float32(3))
    blocks = graph.output("blocks", ops.space_to_depth(scaled(x, gain), 2, "NCHW"))
    loss = graph.output("v0", ops.global_pool(blocks, "max"))
    graph.output("slope", graph.gradients(loss)["gain"])
    save(graph, tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    dims = model.graph.input[0].type.tensor_type.shape.dim
    assert [dim.dim_param or dim.dim_value for dim in dims] == ["N", 2, "H", "W"]
    assert [y.name for y in model.graph.output] == ["blocks", "v0", "slope"]
    assert {node.domain for node in model.graph.node} == {""}
    for shape in ((1, 2, 4, 6), (3, 2, 8, 2)):
        image = np.random.default_rng(0).normal(size=shape).astype("float32")
        unit = image / np.sqrt((image * image).mean(-1, keepdims=True) + 1e-6)
        tiles = unit.reshape(shape[0], 2, -1, 2, shape[3] // 2, 2).transpose(0, 3, 5, 1, 2, 4)
        tiles = tiles.reshape(shape[0], 8, *tiles.shape[4:])
        wanted = tiles * 3, tiles.max((2, 3)) * 3, tiles.max((2, 3)).sum()
        for found, expected in zip(
            run(tmp_path / "model.onnx", {"image": image}), wanted, strict=True
        ):
            np.testing.assert_allclose(found, expected, 1e-5)


def test_every_op_with_no_form_is_listed_and_nothing_is_written(tmp_path, user_op):
    graph = opreg.Graph()
    x = graph.placeholder("x", (3,))
    graph.ops.random_normal(shape=[3], seed=1)
    graph.output("y", graph.ops[USER_OP](ops.tanh(ops.dropout(x, keep=0.5, seed=1))))
    (path := tmp_path / "model.onnx").write_bytes(b"old")
    with pytest.raises(opreg.OpError, match=rf"for: dropout \([^;]*; {USER_OP} \([^;]*$"):
        save(graph, path)
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (b"old", [path])


def test_a_users_claim_is_exported(tmp_path, user_op):
    spec = opreg.default_registry["softsign"]
    typed = {
        "inputs": [{"name": "x", "type": "float32"}],
        "outputs": [{"name": "y", "type": "float32", "shape": "x.shape"}],
    }
    opreg.register(
        opreg.OpSpec(name="mine", kernel=lambda x: x / (1 + abs(x)), onnx=spec.onnx, **typed)
    )
    graph = opreg.Graph()
    graph.output("y", graph.ops.mine(graph.placeholder("x", None)))
    save(graph, tmp_path / "model.onnx")
    assert run(tmp_path / "model.onnx", {"x": np.float32([1, -3])})[0].tolist() == [0.5, -0.75]


def test_weights_that_are_too_large_for_one_file_go_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "MOST_BYTES_INSIDE", 1000)
    graph, (a, b) = opreg.Graph(), np.random.default_rng(0).normal(size=(2, 20, 20))
    graph.output("y", graph.placeholder("x", ("N", 20), "float64") @ a @ graph.variable("b", b))
    save(graph, tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx.data").stat().st_size == a.nbytes + b.nbytes
    np.testing.assert_allclose(run(tmp_path / "model.onnx", {"x": a})[0], a @ a @ b, 1e-9)


EDGES = np.float32([0, -0.0, 1, -1, 5, np.inf, -np.inf])
SQUARE = np.float32([[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("name", "inputs", "arguments"),
    [
        ("matmul", [SQUARE, SQUARE[0]], {"transpose_x": True}),
        ("floordiv", [np.int8([-128, 127, 6]), np.int8([3, -3, -3])], {}),
        ("floordiv", [EDGES[:5, None], EDGES], {}),
        ("tf_atan2", [EDGES[:5, None], EDGES], {}),
        ("erfc", [np.float32([-3, 0.5, 1.9, 2.1, 4, 9])], {}),
        (
            "resize",
            [SQUARE],
            {"sizes": [2, 4], "mode": "linear", "coordinates": "tf_half_pixel_for_nn"},
        ),
        ("global_pool", [SQUARE[None], SQUARE[None] > 3], {"pooling_type": "avg"}),
        ("global_pool", [SQUARE[None], SQUARE[None] > 2], {"pooling_type": "max"}),
    ],
)
def test_awkward_values_and_arguments(name, inputs, arguments, tmp_path):
    spec = opreg.default_registry[name]
    graph, feeds = graph_of(call := Call(spec, *bind(spec, inputs, arguments)), False)
    save(graph, tmp_path / "model.onnx")
    np.testing.assert_allclose(run(tmp_path / "model.onnx", feeds), call.run(), 2e-5)


def test_one_step_stands_for_each_axis_where_the_rank_is_not_known(tmp_path):
    graph = opreg.Graph()
    graph.output("y", ops.slice(graph.placeholder("x", None), [1], 9, steps=2))
    save(graph, tmp_path / "model.onnx")
    assert run(tmp_path / "model.onnx", {"x": np.float32([0, 1, 2, 3])})[0].tolist() == [1, 3]
