"""What ONNX's node tests leave out: versions, files, errors and users' ops."""

import numpy as np
import onnx
import onnxruntime
import pytest

import opreg
from opreg.cli.main import main
from opreg.interop.onnx import Backend, load
from tests.interop.onnx_models import model_of
from tests.support import SCALE_SPEC, write_scale

rng = np.random.default_rng(0)


def normal(*shape):
    return rng.normal(size=shape).astype("float32")


X = "(float[N, 4, 5, 6] x) => (float[] y)"
WEIGHTS = {"w": normal(4, 2, 3, 2), "v": abs(normal(4))}


@pytest.mark.parametrize(
    ("opset", "nodes"),
    [
        (11, "y = Softmax(x)"),
        (13, "y = Softmax(x)"),
        (12, "y = LogSoftmax<axis = -2>(x)"),
        (
            11,
            "a = Unsqueeze<axes = [-1, 0]>(x) b = Squeeze<axes = [0]>(a)"
            " y = ReduceSum<axes = [1]>(b)",
        ),
        (17, "y = ReduceL2<axes = [1, -1], keepdims = 0>(x)"),
        (11, "y = GlobalLpPool<p = 3>(x)"),
        (11, "y = BatchNormalization(x, v, v, v, v)"),
        (11, 'y = Conv<group = 2, strides = [2, 3], auto_pad = "SAME_LOWER">(x, w, v)'),
        (11, "y = Conv<group = 2, dilations = [1, 2], pads = [0, 3, 2, 1]>(x, w)"),
        (11, "y = ConvTranspose<group = 2, strides = [2, 3], output_shape = [10, 16]>(x, w, v)"),
        (11, 'y = ConvTranspose<strides = [2, 2], auto_pad = "SAME_LOWER">(x, w)'),
        (
            19,
            "y = AveragePool<kernel_shape = [2, 3], strides = [2, 2], pads = [0, 1, 0, 1],"
            " ceil_mode = 1, count_include_pad = 1>(x)",
        ),
        (
            18,
            "p = Constant<value_ints = [0, 0, -1, 2, 0, 0, 2, -3]>()"
            ' y = Pad<mode = "reflect">(x, p)',
        ),
    ],
)
def test_an_op_has_its_meaning_in_the_models_version(opset, nodes):
    model, feeds = model_of(f"{X} {{ {nodes} }}", opset, **WEIGHTS), {"x": normal(3, 4, 5, 6)}
    model.graph.output[0].type.tensor_type.ClearField("shape")
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
    np.testing.assert_allclose(load(model).run(feeds)["y"], expected, 1e-5, 1e-5, strict=True)


FLATTENS = f"""{X} {{
    zero = Constant<value_int = 0>() axes = Constant<value_ints = [0]>()
    rest = Constant<value_ints = [-1]>()
    shape = Shape(x) add = Gather(shape, zero) n = Unsqueeze(add, axes)
    target = Concat<axis = 0>(n, rest)
    c = Conv<group = 2>(x, w, v) y = Reshape(c, target)
}}"""


@pytest.fixture
def file(tmp_path):
    model = model_of(FLATTENS, **WEIGHTS)
    onnx.save(
        model, tmp_path / "m.onnx", save_as_external_data=True, location="data", size_threshold=0
    )
    return tmp_path / "m.onnx"


def test_a_file_with_external_weights_keeps_its_symbolic_batch_and_can_be_saved_and_differentiated(
    file,
):
    graph, x = load(file), normal(3, 4, 5, 6)
    assert repr(graph["y"]) == "<y: float32[N, 60]>"
    (expected,) = onnxruntime.InferenceSession(file).run(None, {"x": x})
    gradient = graph.gradients("y", "v")["v"].name
    graph.save(file.with_suffix(".opreg"))
    for runner in (graph, opreg.Graph.load(file.with_suffix(".opreg"))):
        np.testing.assert_allclose(runner.run({"x": x})["y"], expected, 1e-5, 1e-5)
        assert runner.run({"x": x}, gradient)[gradient].tolist() == [3 * 3 * 5] * 4


def test_the_command_line_takes_a_model(file, capsys, monkeypatch):
    monkeypatch.chdir(file.parent)
    np.save("x.npy", x := normal(2, 4, 5, 6))
    for line in ("infer m.onnx", "infer m.onnx x=7,4,5,6", "run m.onnx x.npy -o y.npy"):
        assert main(line.split()) == 0
    assert capsys.readouterr().out.splitlines() == [
        "y: float32[N, 60]",
        "y: float32[7, 60]",
        "y.npy: float32[2, 60]",
    ]
    np.testing.assert_array_equal(np.load("y.npy"), load(file).run({"x": x})["y"])
    for line, words in [
        ("infer m.onnx 7,4", "was fed shape"),
        ("run m.onnx x.npy x.npy -o z.npy", "inputs are x"),
    ]:
        assert main(line.split()) == 1
        assert words in capsys.readouterr().err


def test_a_damaged_byte_anywhere_gives_a_graph_or_an_op_error(tmp_path):
    whole, refused = model_of(FLATTENS.replace("N,", "2,"), **WEIGHTS).SerializeToString(), 0
    for at in range(len(whole)):
        (tmp_path / "m").write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        try:
            load(tmp_path / "m")
        except opreg.OpError:
            refused += 1
    assert 0 < refused < len(whole)


def test_a_file_cut_short_anywhere_is_refused(tmp_path):
    whole = model_of(FLATTENS, **WEIGHTS).SerializeToString()
    for length in range(len(whole)):
        (tmp_path / "m").write_bytes(whole[:length])
        with pytest.raises(opreg.OpError, match="not a whole ONNX model"):
            load(tmp_path / "m")


@pytest.mark.parametrize("location", ["missing", "short", "../outside", "link", "ABSOLUTE"])
def test_external_data_must_be_whole_and_inside_the_models_folder(file, location):
    folder, data = file.parent / "inner", (file.parent / "data").read_bytes()
    folder.mkdir()
    (file.parent / "outside").write_bytes(data)
    (folder / "short").write_bytes(data[:-1])
    (folder / "link").symlink_to(file.parent / "outside")
    model = onnx.load(file, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = location.replace("ABSOLUTE", str(file.parent / "outside"))
    (folder / "m.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(opreg.OpError, match="initializer: "):
        load(folder / "m.onnx")
    with pytest.raises(opreg.OpError, match="give the model's path"):
        load(model)


def test_one_error_lists_all_that_is_unsupported():
    model = model_of(
        """(float[1, 1, 4] x, string[2] s) => (float[] y) {
            a = Det(x) b, i = MaxPool<kernel_shape = [2]>(a) c = Cast<to = 17>(b)
            d = Gelu<approximate = "fast">(c) e = my.Own(d) f = Det(e) y = Relu(f)
        }""",
        20,
        ', "my": 1',
    )
    with pytest.raises(opreg.OpError) as raised:
        load(model)
    causes = [
        "STRING",
        "Det: no op is mapped to it (in a, f)",
        "output 1",
        "FLOAT8",
        "'fast'",
        "my.Own",
    ]
    for cause, line in zip(causes, str(raised.value).splitlines()[1:-1], strict=True):
        assert cause in line
    assert not Backend.is_compatible(model)


@pytest.mark.parametrize(
    ("opset", "nodes", "words"),
    [
        (18, "y = Relu(z)", "nothing before it makes the tensor 'z'"),
        (18, "y = Relu(x) y = Relu(x)", "a name of its own"),
        (18, "a = Relu(x)", "output: nothing before it"),
        (18, "y = Shape(x)", "declared as float32, but it is int64"),
        (18, "s = Shape(x) y = Add(x, s)", "must have one dtype"),
        (18, "y = Conv(x)", "input size 1"),
        (18, "y = Conv(x, w)", r"w must have shape \[4, 4, 3, 2\]"),
        (18, "y = Conv<group = 2, kernel_shape = [3, 3]>(x, w)", "kernel_shape is"),
        (18, "y = Conv<group = 2.0>(x, w)", "Mismatched attribute type"),
        (18, "y = ReduceSum<axes = [1]>(x)", "Unrecognized attribute"),
        (18, "a = Flatten<axis = 0>(v) b = Flatten(v) y = Gemm(a, b, b)", "must broadcast to"),
        (6, "y = Add(x, x)", "its meaning in opset 6"),
        (99, "y = Relu(x)", "not 99"),
    ],
)
def test_an_inconsistent_model_is_refused_with_the_cause(opset, nodes, words):
    with pytest.raises(opreg.OpError, match=words):
        load(model_of(f"{X} {{ {nodes} }}", opset, **WEIGHTS))


def test_a_users_op_can_claim_a_custom_node_and_other_functions_are_inlined(tmp_path):
    registry = opreg.default_registry.copy()
    claim = 'onnx = { op = "Scale", domain = "my", attributes.by = "factor" }'
    opreg.load(write_scale(tmp_path, SCALE_SPEC + claim), registry=registry)
    text = """(float[1] x) => (float[1] y) { a = my.Scale<by = 4.0>(x) y = my.Twice(a) }
        <domain: "my", opset_import: ["": 18]> Twice(a) => (b) { b = Add(a, a) }"""
    model = model_of(text, more=', "my": 1')
    assert Backend.run_model(model, [np.float32([3])], registry=registry)["y"] == 24


def test_a_claims_fixed_real_attribute_is_matched_as_the_float32_that_a_file_holds(tmp_path):
    registry = opreg.Registry()
    claim = 'onnx = { op = "Scale", domain = "my", defaults.slack = 0.1 }'
    opreg.load(write_scale(tmp_path, SCALE_SPEC + claim), registry=registry)

    def with_slack(slack):
        text = f"(float[1] x) => (float[1] y) {{ y = my.Scale<slack = {slack}>(x) }}"
        return load(model_of(text, more=', "my": 1'), registry=registry)

    assert with_slack(0.1).run({"x": [3]})["y"] == 6
    with pytest.raises(opreg.OpError, match=r"attribute slack: 0\.10000009\d* is not supported"):
        with_slack(0.1000001)
