"""Passes treat an op by what its spec says, and the checker holds the spec to that."""

import numpy as np
import pytest

import opreg
from opreg.errors import CheckError, SpecError
from opreg.spec import Kernel
from opreg.testing import check_op
from tests.graph.test_passes import IMAGE, ONE_CONVOLUTION, V, W, conv, ops_of
from tests.support import write_scale

pytestmark = pytest.mark.usefixtures("scratch_registry")
COUNTING = """
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    static int calls;
    return args->y.data[0] = ++calls, OPREG_OK;
}
"""


def define(name, kernel, inputs="x", **more):
    spec = opreg.OpSpec(
        name=name,
        types={"T": "float32"},
        inputs=[{"name": x, "type": "T"} for x in inputs],
        outputs=[{"name": "y", "type": "T", "shape": "x.shape"}],
        kernel=kernel,
        **more,
    )
    return opreg.register(spec)


def between(name):
    return ops_of(lambda ops, x: conv(ops, getattr(ops, name)(conv(ops, x))), IMAGE)


def test_channels_stay_last_through_a_users_elementwise_op_and_no_other():
    define("softsign", lambda x: x / (1 + abs(x)), independent="all")
    define("flipped", lambda x: x[:, ::-1])
    assert (between("softsign")["permute"], between("flipped")["permute"]) == (2, 4)


def test_a_convolution_applies_a_users_epilogue():
    traits = {"epilogue": {"scale": "0.5", "low": "-1", "high": "1"}}
    define("squashed", lambda x: np.clip(x / 2, -1, 1), independent="all", traits=traits)
    assert ops_of(lambda ops, x: ops.squashed(conv(ops, x)), IMAGE) == ONE_CONVOLUTION
    assert check_op("squashed", calls=10)["traits"]


def test_a_users_prepared_form_is_used_for_a_constant_alone():
    define("shrunk", lambda x, w: x / np.sqrt(w), "xw", traits={"prepared": {"w": "x * w**-0.5"}})
    assert ops_of(lambda ops, x: ops.shrunk(x, abs(V)), V) == {"multiply": 1}
    assert "shrunk" in ops_of(lambda ops, x: ops.shrunk(x, abs(x)), V)


@pytest.mark.parametrize("name", ["conv", "relu"])
def test_a_platform_kernel_that_does_not_apply_changes_nothing(name):
    opreg.register_kernel(name, Kernel(python=lambda x: x, when="x.size == 1"))
    assert ops_of(lambda ops, x: ops.relu(conv(ops, x)), IMAGE) == ONE_CONVOLUTION


def test_one_that_applies_is_run_and_channels_stay_last():
    opreg.register_kernel("relu", lambda x: x * 0 + 7)
    assert between("relu") == {"permute": 2, "packed_conv": 2, "relu": 1}


@pytest.mark.parametrize(
    "traits",
    [
        {"computes": "exp"},
        {"view": True},
        {"epilogue": {"low": "0"}},
        {"prepared": {"x": "x * 3"}},
        {"prepared": {"x": "x * missing(x)"}},
    ],
    ids=str,
)
def test_the_checker_finds_a_false_trait(traits):
    define("doubled", lambda x: x * 2, independent="all", traits=traits)
    with pytest.raises(CheckError, match=r"\[traits\]"):
        check_op("doubled", calls=10)


@pytest.mark.parametrize(
    ("traits", "words"),
    [
        ({"prepared": {"w": "x"}}, "traits.prepared: the op has no input 'w'"),
        ({"channels_last": {"axis": "1"}}, "traits.channels_last: the op has no argument 'axis'"),
        ({"takes_epilogue": True}, "has no input 'scale'"),
        ({"computes": "sum"}, "has no argument 'axes'"),
        ({"epilogue": {"low": "flor"}}, "traits.epilogue.low: unknown name 'flor'"),
        ({"veiw": True}, "did you mean 'view'"),
    ],
)
def test_a_mistake_in_a_trait_is_named(traits, words):
    with pytest.raises(SpecError, match=words):
        define("doubled", lambda x: x * 2, traits=traits)


def test_an_input_that_is_not_known_to_broadcast_keeps_its_shape():
    along_rows = [{"that": "w.size == x.shape[-1]", "else": "w must be a row"}]
    define("gain", lambda x, w: x * w.ravel(), "xw", independent="all", require=along_rows)
    define("times", lambda x, w: x * float(w), "xw", independent="all")
    square = IMAGE[..., :5].copy()
    assert "gain" in ops_of(lambda ops, x: ops.gain(conv(ops, x), V), square)
    assert ops_of(lambda ops, x: conv(ops, ops.times(conv(ops, x), 2.0)), square)["permute"] == 2


def test_a_prepared_form_that_could_not_run_is_not_used():
    form = {"prepared": {"w": "prepared_conv(x, w * reduce_max(x * 0 + 1), padding=1)"}}
    define("mine", lambda x, w: opreg.ops.conv(x, w, padding=1), "xw", traits=form)
    assert ops_of(lambda ops, x: ops.mine(x, W), IMAGE) == {"mine": 1}


def test_a_graph_keeps_the_ops_that_a_prepared_form_named():
    helper = define("helper", lambda x: x * 2)
    define("mine", lambda x, w: x * w * 2, "xw", traits={"prepared": {"w": "x * helper(w)"}})
    graph = opreg.Graph()
    y = graph.ops.mine(graph.placeholder("x", (5,)), V)
    opreg.register(helper.replace(kernel=lambda x: x * 100), replace=True)
    np.testing.assert_allclose(graph.run({"x": V}, y)[y.name], V * V * 2, 1e-6)


def test_calls_of_a_c_kernel_that_promises_nothing_are_not_merged(tmp_path):
    opreg.load(write_scale(tmp_path, kernel=COUNTING))
    graph = opreg.Graph()
    w = graph.variable("w", [0.0])
    found = graph.run({}, [graph.ops.scale(w), graph.ops.scale(w)]).values()
    assert [y.tolist() for y in found] == [[1], [2]]
