"""A copy of a built-in op is a user's op, and is as good as the original."""

import numpy as np
import pytest

import opreg
from opreg.cli.main import main
from opreg.testing import check_op
from tests.graph.test_passes import IMAGE, V, W, conv, steps_of
from tests.support import OPS, ROOT

# One op or more of each family, in a graph whose passes have work to do on it.
GRAPHS = {
    "conv": lambda op, ops, x: ops.relu(op(x, W, V, padding=1)),
    "conv2d": lambda op, ops, x: ops.relu(op(x, W.T, V)),
    "relu6": lambda op, ops, x: op(conv(ops, x)),
    "batchnorm": lambda op, ops, x: op(conv(ops, x), V, abs(V), 0.01, axes=1),
    "maxpool2d": lambda op, ops, x: conv(ops, op(conv(ops, x), 2)),
    "matmul": lambda op, ops, x: op(ops.flatten(x), np.ones((360, 7), "float32")) + 1,
    "upsampling2d": lambda op, ops, x: conv(ops, op(conv(ops, x), 2, "NCHW")),
    "reduce_max": lambda op, ops, x: (
        (e := ops.exp(x - op(x, 1, True))) / ops.reduce_sum(e, 1, True)
    ),
    "reshape": lambda op, ops, x: ops.exp(op(ops.exp(x), [-1])),
    "im2col": lambda op, ops, x: op(conv(ops, x), 2) + op(IMAGE, 2),
    "split": lambda op, ops, x: ops.add(*op(ops.exp(x), 2)),
    "dot_product_attention": lambda op, ops, x: op(x, x, x)[0],
    "range": lambda op, ops, x: x * op(x.shape[-1]),
    "hinge_loss": lambda op, ops, x: op(x, 1.0, x > 0, "mean_by_count"),
    "triu": lambda op, ops, x: ops.exp(op(x)),
    "dropout": lambda op, ops, x: op(x, 0.5) + op(IMAGE, 0.5),
    "gru_steps": lambda op, ops, x: op(x[0, ..., :3], x[0, 0, :, :1], np.ones((1, 3), "float32")),
    "resize_bilinear": lambda op, ops, x: op(x, 3) + op(IMAGE, 3),
    "cumsum": lambda op, ops, x: op(x) + op(x),
    "gather_nd": lambda op, ops, x: op(x, [[0, 1]]) + op(IMAGE, [[1, 0]]),
    "unsorted_segment_sum": lambda op, ops, x: op(x, [0, 0], 1) + op(x, [0, 0], 1),
    "top_k": lambda op, ops, x: op(x, 2)[0] + op(IMAGE, 2)[0],
    "dft": lambda op, ops, x: op(x[..., :2]) + op(IMAGE[..., :2]),
    "dequantize": lambda op, ops, x: x * op(np.int8(3), np.float32(2), np.int8(1)),
    "sgd_updater": lambda op, ops, x: x - op(ops.exp(x), 0.1),
}


@pytest.fixture
def copy(tmp_path, scratch_registry):
    def copy(name):
        assert main(["new", str(tmp_path / "mine"), "--like", name]) == 0
        return opreg.load(tmp_path / "mine")

    return copy


@pytest.mark.parametrize("name", OPS)
def test_it_loads_from_its_own_files_and_claims_no_other_name(copy, name, tmp_path):
    (spec,), original = copy(name), opreg.default_registry[name]
    assert spec.twin.path.parent == tmp_path / "mine"
    assert (spec.aliases, spec.onnx, spec.tensorflow) == ((), (), ())
    if not original.kernel:
        assert spec.body.rows() == original.body.rows()
    else:
        assert (spec.kernel.file.parent, spec.kernel.library) == (tmp_path / "mine", None)
    assert spec.arguments.keys() == original.arguments.keys()
    assert spec.traits.rows() == original.traits.rows()


def test_every_family_is_tried():
    families = {opreg.default_registry[name].twin.path.parent for name in GRAPHS}
    assert families == {
        folder for folder in (ROOT / "specs").iterdir() if any(folder.glob("*.toml"))
    }


@pytest.mark.parametrize("name", GRAPHS)
def test_it_passes_the_checker_and_is_optimised_to_the_same_steps(copy, name):
    def steps(op):
        found = steps_of(lambda ops, x: GRAPHS[name](getattr(ops, op), ops, x), IMAGE)
        return [(step.spec.name.replace("mine", name), step.inputs, step.outputs) for step in found]

    copy(name)
    assert steps("mine") == steps(name)
    assert check_op("mine", calls=3)["twin"]


def test_a_rule_that_calls_the_op_itself_calls_the_copy(copy):
    assert str(copy("permute")[0].gradient["x"]).startswith("mine(")


@pytest.mark.usefixtures("user_op")
def test_a_users_op_can_be_copied(copy):
    copy("scaled_square")
    assert opreg.ops.mine([1.0, -3.0], factor=2).tolist() == [2, 18]


@pytest.mark.usefixtures("user_op")
def test_an_op_that_is_not_in_files_is_refused_and_nothing_is_written(tmp_path, capsys):
    opreg.register(
        opreg.default_registry["scaled_square"].replace(name="other", kernel=lambda x: x)
    )
    assert main(["new", str(tmp_path / "mine"), "--like", "other"]) == 1
    assert "is not in a file" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.usefixtures("scratch_registry")
def test_for_a_defined_op_the_refusal_points_to_its_function(tmp_path, capsys):
    source = tmp_path / "formulas.py"
    source.write_text("import opreg\n@opreg.define\ndef squared(x):\n    return x * x\n")
    assert main(["new", str(tmp_path / "mine"), "--like", str(source)]) == 1
    assert "squared is defined by a Python function; copy that" in capsys.readouterr().err
    assert not (tmp_path / "mine").exists()
