import math
import pickle
import sys

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.dtypes import bfloat16
from opreg.errors import ArgumentTypeError, DataError, DTypeError, ShapeError, SpecError
from opreg.testing import assert_infers, check_op

pytestmark = pytest.mark.usefixtures("scratch_registry")

X = np.random.default_rng(0).standard_normal((5, 7)).astype("float32")
GAIN = np.linspace(1, 2, 7, dtype="float32")


def rms_scale(x, gain, *, axis: int = -1, epsilon: float = 1e-6):
    """Divide by the root mean square."""
    return x / ops.sqrt(ops.reduce_mean(x * x, axis, True) + epsilon) * gain


def by_numpy(x, gain, axis=-1, epsilon=1e-6):
    x = x.astype(float)
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + epsilon) * gain


def built(name, *inputs):
    return opreg.DynamicCustomOp.builder(name).add_inputs(*inputs)


def test_it_is_registered_and_is_the_function_in_ops():
    defined = opreg.define(rms_scale)
    assert defined is ops.rms_scale
    assert defined.__doc__.startswith("Divide by the root mean square.")
    np.testing.assert_allclose(defined(X, GAIN, axis=0), by_numpy(X, GAIN, 0), 1e-6)


def test_arguments_take_nd4js_positions_by_their_types_in_written_order():
    @opreg.define
    def mixed(x, *, a: float, n: int, flip: bool = False, m: "int" = 2, b=0.5):
        return (-x if flip else x) * a + n * m + b

    builder = (
        built("mixed", [1.0]).add_integer_arguments(3, 4).add_floating_point_arguments(2, 0.25)
    )
    op = builder.add_boolean_arguments(True).build()
    assert op.properties == {"n": 3, "m": 4, "a": 2, "b": 0.25, "flip": True}
    assert opreg.execute(op)[0].tolist() == [10.25]


def test_it_can_be_named_kept_apart_and_replaced():
    registry = opreg.Registry()
    for factor in (2, 3):
        scaled = opreg.define(lambda x: x * factor, name="scaled", registry=registry, replace=True)  # noqa: B023
        assert scaled([1]).tolist() == [factor]
    assert "scaled" not in opreg.default_registry
    assert opreg.define(lambda x: ops.scaled(x) + 1, name="more", registry=registry)([1]) == 4
    with pytest.raises(SpecError, match="already registered"):
        opreg.define(lambda x: x, name="scaled", registry=registry)


def test_a_name_keeps_the_meaning_that_it_had_when_the_op_was_defined():
    opreg.define(lambda x: x + 1, name="inner")
    outer = opreg.define(lambda x: ops.inner(x) * 2, name="outer")
    opreg.define(lambda x: x + 100, name="inner", replace=True)
    assert outer([1]) == 4
    assert opreg.define(lambda x: ops.inner(x) * 2, name="outer", replace=True)([1]) == 202


def _pair(x):
    rows, _ = x.shape
    return x * rows, x > 0


@pytest.mark.parametrize(
    "function", [_pair, lambda x: _pair(x), lambda x: tuple(y for y in _pair(x))]
)
def test_a_tuple_is_several_outputs_however_it_is_made(function):
    scaled, positive = opreg.define(function, name="pair")(X)
    np.testing.assert_array_equal(scaled, X * 5, strict=True)
    np.testing.assert_array_equal(positive, X > 0, strict=True)


def test_inputs_may_be_optional_or_many_and_have_any_name():
    @opreg.define
    def step(y, grad=None, *long):
        return sum(long, y if grad is None else y - grad)

    assert step([5.0], [[1.0], [2.0]]) == 8
    assert step([5.0], [[1.0]], grad=[4.0]) == 2


def test_an_output_may_be_an_input_another_output_or_a_constant_and_is_always_fresh():
    outputs = opreg.define(lambda x: (x, (y := x + 1), y, 2.5), name="copies")(X)
    for found, expected in zip(outputs, (X, X + 1, X + 1, 2.5), strict=True):
        np.testing.assert_array_equal(found, expected)
    assert not np.shares_memory(outputs[0], X)
    assert not np.shares_memory(outputs[1], outputs[2])


def test_it_can_branch_on_ranks_dtypes_and_arguments():
    @opreg.define
    def varied(x, *, twice: bool = False):
        y = x.sum(0) if x.ndim > 1 else x
        return (y if x.dtype == "float16" else y + 1) * (2 if twice else 1)

    assert varied(np.ones((3, 1), "float16"), twice=True).tolist() == [6]
    assert varied([3]).tolist() == [4]


def test_a_python_number_takes_the_dtype_of_a_float_input():
    assert opreg.define(lambda rate, w: rate * w, name="scaled")(0.1, X).dtype == "float32"


def test_shapes_are_symbolic_and_keep_the_constraints_of_the_ops_inside():
    opreg.define(lambda x: ops.space_to_depth(x, 2, "NHWC") / x.shape[0], name="packed")
    inferred = assert_infers("packed", ["float16[N, H, 4, C]"], ["float16[N, H // 2, 2, 4 * C]"])
    assert str(inferred.constraints) == "(Eq(Mod(H, 2), 0),)"
    with pytest.raises(ShapeError, match=r"^packed: .*space_to_depth"):
        inferred.subs(H=3)


def test_a_size_given_as_an_argument_is_held_to_its_range():
    tensor = {"type": "float32", "shape": "[N]"}
    opreg.register(
        opreg.OpSpec(
            name="limited",
            iargs=[{"name": "k", "min": 3, "max": 100}],
            inputs=[{"name": "x", **tensor}],
            outputs=[{"name": "y", **tensor}],
        )
    )
    opreg.define(lambda x: ops.limited(x, x.shape[0]), name="outer")
    assert_infers("outer", ["float32[N]"], ["float32[N]"], constraints=["N >= 3", "N <= 100"])
    with pytest.raises(ShapeError, match=r"k must be at most 100, but it is N \+ 101"):
        opreg.infer("outer", ["float32[N + 101]"])


def test_inference_needs_no_compiled_code(python):
    code = """
        import sys
        sys.modules["opreg._native"] = None
        import opreg
        opreg.define(lambda x: opreg.ops.exp(x)[:, ::2].sum(0) * opreg.ops.sqrt(2.0), name="f")
        print(opreg.infer("f", ["float32[N, 6]"])[0])
    """
    assert python(code, PATH="") == "float32[3]"


def test_dtypes_are_known_without_shapes():
    opreg.define(rms_scale)
    op = built("rms_scale", X, GAIN).build()
    assert op.calculate_output_data_types(["float64", "int8"]) == (np.dtype("float64"),)
    graph = opreg.Graph()
    y = ops.rms_scale(graph.placeholder("x", None, "float32"), GAIN)
    assert (y.shape, y.dtype) == (None, "float32")
    np.testing.assert_allclose(graph.run({"x": X})[y.name], by_numpy(X, GAIN), 1e-6)


def test_a_refusal_names_the_op_and_its_inputs_before_the_op_inside():
    defined = opreg.define(rms_scale)
    words = r"^rms_scale: .*x = float32\[5, 7\], gain = float32\[3\]: multiply: .*broadcast"
    with pytest.raises(ShapeError, match=words):
        defined(X, GAIN[:3])
    with pytest.raises(DTypeError, match=r"^grown: .*x = int64\[1\]: exp: x must be"):
        opreg.define(lambda x: ops.exp(x), name="grown")([1])


def test_a_fault_in_the_data_names_both_ops_and_writes_nothing():
    ratio, out = opreg.define(lambda x, y: (x + 1) // y + 1, name="ratio"), np.full(9000, 7)
    with pytest.raises(DataError, match=r"^ratio: floordiv: integer division by zero"):
        ratio(np.arange(9000), np.arange(9000)[::-1], out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: x if x.sum() > 0 else -x, "cannot branch on data"),
        (lambda x: x if x == 0 else -x, "cannot branch on data"),
        (lambda x: max(x, 0), "cannot branch on data"),
        (lambda x: np.exp(x), "in place of NumPy"),
        (lambda x: np.where(x > 0, x, 0), "no data for NumPy"),
        (lambda x: np.asarray(x), "no data for NumPy"),
        (lambda x: math.exp(x), "no data for NumPy or Python"),
        (lambda x: ops.faulty(x) + 1, "faulty calls itself"),
        (lambda x: ops.other(x), "faulty calls itself"),
        (lambda x: None, "must be a tensor"),
        (lambda x: sum([x] * 20_000), "may apply 10000 ops"),
        (lambda x: tuple([x] * x.shape[0]), "returned 5 values"),
    ],
)
def test_what_cannot_be_traced_is_a_clear_error(function, words):
    opreg.define(lambda x: ops.faulty(x), name="other")
    faulty = opreg.define(function, name="faulty")
    with pytest.raises(SpecError, match=rf"^faulty: .*{words}"):
        faulty(X)


def test_bodies_that_double_at_each_level_are_refused_quickly():
    level = opreg.define(lambda x: x + 1, name="level0")
    for depth in range(1, 30):
        level = opreg.define((lambda f: lambda x: f(f(x)))(level), name=f"level{depth}")
    with pytest.raises(SpecError, match="may apply 10000 ops"):
        level(X)


def test_a_traced_value_cannot_outlive_its_body():
    kept = []
    leaky = opreg.define(
        lambda x: (kept.append(x) or x) + kept[-2 if kept[1:] else 0], name="leaky"
    )
    with pytest.raises(ArgumentTypeError, match="belongs to another body"):
        leaky(X)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x, axis=1: x, "arguments come after a \\*"),
        (lambda x, *, mode=b"a": x, "an int, a float or a bool"),
        (lambda x, *, n: x, "an int, a float or a bool"),
        (lambda x, **more: x, "each have a name"),
        (lambda out: out, "reserved"),
        ("text", "expected a function"),
    ],
)
def test_a_signature_that_no_op_could_have_is_refused(function, words):
    with pytest.raises(SpecError, match=words):
        opreg.define(function, name="odd")
    assert "odd" not in opreg.default_registry


@pytest.mark.parametrize("dtype", ["float16", bfloat16()])
def test_floats_of_16_bits_are_rounded_once(dtype):
    x = np.linspace(-250, 250, 5001).astype(dtype)
    found = opreg.define(lambda x: (x * x * 1e5 + 1e-8) / 1e5 / 64, name="wide")(x)
    wide = x.astype("float32")
    expected = ((wide * wide * np.float32(1e5) + np.float32(1e-8)) / np.float32(1e5) / 64).astype(
        dtype
    )
    np.testing.assert_array_equal(found, expected, strict=True)


def test_a_cast_that_is_written_rounds():
    found = opreg.define(lambda x: x.astype("float16").astype("float32") * 1, name="coarse")(X)
    np.testing.assert_array_equal(found, X.astype("float16").astype("float32"), strict=True)


def test_outputs_can_be_supplied_and_may_overlap_the_inputs():
    both = opreg.define(lambda a, b: (a + b, a - b), name="both")
    a, b = np.arange(5000.0), np.ones(5000)
    both(a, b, out=(b, a))
    np.testing.assert_array_equal([b, a], [np.arange(5000) + 1, np.arange(5000) - 1])
    with pytest.raises(ShapeError, match=r"^both: output y1 must have shape"):
        both(a, b, out=(a, np.empty(3)))


@pytest.mark.parametrize("shape", [(4,), ("N",)])
def test_it_has_gradients_of_any_order_in_a_graph(shape):
    wave = opreg.define(lambda x: ops.sin(2 * x).reshape(x.shape[0], 1) / x.shape[0], name="wave")
    graph, x = opreg.Graph(), np.linspace(0, 1, 4)
    y = wave(graph.placeholder("x", shape, "float64"))
    for order in range(1, 5):
        y = graph.gradients(y, "x")["x"]
        expected = 2**order * np.sin(2 * x + order * np.pi / 2) / 4
        np.testing.assert_allclose(graph.run({"x": x}, y)[y.name], expected, atol=1e-12)


def test_stop_gradient_hides_a_dependence():
    opreg.define(lambda x: x + ops.stop_gradient(ops.rint(x) - x), name="straight_through")
    op = built("straight_through", [0.4, 1.7]).build()
    assert opreg.execute(op)[0].tolist() == [0, 2]
    assert opreg.vjp(op, [3.0, 5.0])[0].tolist() == [3, 5]


def test_a_graph_that_uses_it_is_saved_with_its_gradient(tmp_path):
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", 7))
    y = opreg.define(lambda x: (x * x).sum(0) / x.shape[0], name="power")(x)
    graph.output("dx", graph.gradients(y, x)["x"])
    graph.save(tmp_path / "graph")
    np.testing.assert_allclose(
        opreg.Graph.load(tmp_path / "graph").run({"x": X})["dx"], X * 0.4, 1e-6
    )


def test_a_pickle_carries_a_closure_and_the_ops_that_it_calls(python, tmp_path):
    factor, registry = 3, opreg.Registry()
    held = opreg.define(lambda x: x + 1, name="held", registry=registry)
    opreg.define(lambda x: x * x, name="named")
    outer = opreg.define(lambda x: ops.named(held(x)) * factor, name="outer")
    graph = opreg.Graph()
    graph.output("y", outer(graph.placeholder("x", ("N",))))
    (tmp_path / "both").write_bytes(pickle.dumps((built("outer", [1.0]).build(), graph)))
    code = """
        import pickle, opreg
        op, graph = pickle.load(open("both", "rb"))
        print(*opreg.execute(op), *opreg.vjp(op, [1.0]), graph.run({"x": [2]})["y"])
    """
    assert python(code) == "[12.] [12.] [27.]"


def test_the_command_line_finds_it_in_a_python_file(python, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import opreg\n@opreg.define\ndef halved(x):\n    return x[::2]\n"
    )
    code = f"""
        import subprocess
        subprocess.run([{sys.executable!r}, "-m", "opreg", "infer", "mine.py", "int8[10, N]"])
    """
    assert python(code) == "int8[5, N]"


@pytest.mark.parametrize(
    "function",
    [
        rms_scale,
        lambda x, keep: ops.softmax(ops.where(~keep, -1e9, x)),
        lambda x, y: (ops.log(1 + ops.exp(x)) - y, (x > y).sum()),
        lambda x: x - ops.stop_gradient(x.max()),
    ],
)
def test_the_checker_needs_nothing_more(function):
    opreg.define(function, name="checked")
    counts = check_op("checked", calls=6)
    assert counts["twin"] == counts["kernel"] > 0
    assert counts["gradient"] > 0


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: (x > 0).sum() / x.size,
        lambda x: ((x > 0).sum(0) + 1) / x.shape[0],
        lambda x: (x > 0).sum(1) / (x > -9).sum(1),
        lambda x: (x > 0).sum(0) // 2,
    ],
)
def test_a_count_is_divided_as_in_numpy(formula):
    graph = opreg.Graph()
    graph.output("y", formula(graph.placeholder("x", ("N", 7))))
    for found in (opreg.define(formula, name="share")(X), graph.run({"x": X})["y"]):
        np.testing.assert_array_equal(found, np.asarray(formula(X)), strict=True)


def test_astype_rounds_what_a_body_holds_as_float32():
    lost = opreg.define(lambda x: (x * 1.0001).astype("float16") - x, name="lost")
    assert lost(np.ones(1, "float16")) == 0


def test_a_traced_value_unpacks_along_its_first_axis():
    @opreg.define
    def spread(pair):
        low, high = pair
        return high - low

    assert spread([[1.0, 2.0], [5.0, 9.0]]).tolist() == [4, 7]


def test_a_missing_gradient_is_reported_of_the_op_that_was_called():
    tensor = {"type": "float64", "shape": "[N]"}
    inputs, outputs = [{"name": "x", **tensor}], [{"name": "y", **tensor}]
    opreg.register(opreg.OpSpec(name="opaque", inputs=inputs, outputs=outputs, kernel=lambda x: x))
    opreg.define(lambda x: ops.opaque(x) * x, name="outer")
    with pytest.raises(SpecError, match=r"^outer: opaque has no gradient"):
        opreg.vjp(built("outer", np.ones(2)).build(), np.ones(2))
