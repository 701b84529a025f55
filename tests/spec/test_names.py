"""An op's name means what it meant where it was written."""

import json
import math
import pickle
import zipfile

import jax
import numpy as np
import onnx
import pytest
import torch

import opreg
import opreg.interop.jax
import opreg.interop.onnx
import opreg.interop.torch
from opreg import Graph
from opreg.errors import FormatError
from opreg.spec import Kernel

pytestmark = pytest.mark.usefixtures("scratch_registry")
X = np.float32([0.5, -1])
ERF_SLOPE = 2 / math.sqrt(math.pi) * np.exp(-X * X)


def define(name, kernel, gradient=None):
    spec = opreg.OpSpec(
        name=name,
        types={"T": "floats"},
        inputs=[{"name": "x", "type": "T"}],
        outputs=[{"name": "y", "type": "T", "shape": "x.shape"}],
        kernel=kernel,
        gradient={"x": gradient} if gradient else {},
    )
    return opreg.register(spec, replace=name in opreg.default_registry)


def built(name):
    return opreg.DynamicCustomOp.builder(name).add_inputs(X).build()


def eagerly(name):
    return lambda x: opreg.vjp(opreg.DynamicCustomOp.builder(name).add_inputs(x).build(), x**0)[0]


def in_a_graph(name):
    """With no rank, the rule is applied again for each shape."""
    graph = Graph()
    node = graph.placeholder("x", None)
    (slope,) = graph.gradients(getattr(graph.ops, name)(node), [node]).values()
    return lambda x: graph.run({"x": x}, slope)[slope.name]


def in_pytorch(name):
    function = opreg.interop.torch.op(name)

    def slope(x):
        tensor = torch.tensor(x, requires_grad=True)
        return torch.autograd.grad(function(tensor).sum(), tensor)[0].numpy()

    return slope


def in_jax(name):
    function = opreg.interop.jax.op(name)
    return jax.grad(lambda x: function(x).sum())


each_way = pytest.mark.parametrize("slope_of", [eagerly, in_a_graph, in_pytorch, in_jax])


@each_way
@pytest.mark.parametrize("taken", ["exp", "multiply"])
def test_a_users_op_does_not_capture_a_built_ins_rule(slope_of, taken):
    define(taken, lambda x: x * 0 + 7)
    np.testing.assert_allclose(slope_of("erf")(X), ERF_SLOPE, 1e-6)


@each_way
def test_a_users_rule_means_the_users_op(slope_of):
    define("exp", lambda x: x * 0 + 7)
    define("mine", lambda x: x, "grad.y * exp(x)")
    np.testing.assert_array_equal(slope_of("mine")(X), [7, 7])


@pytest.mark.parametrize("slope_of", [in_a_graph, in_pytorch, in_jax])
@pytest.mark.parametrize("rule", ["helper(grad.y)", lambda ops, grad: ops.helper(grad.y)])
@pytest.mark.parametrize("used", [True, False])
def test_what_is_kept_stays_with_the_old_ops_for_every_shape(slope_of, rule, used):
    define("helper", lambda x: x * 2)
    define("mine", lambda x: x, rule)
    kept = slope_of("mine")
    assert not used or kept(X).tolist() == [2, 2]
    define("helper", lambda x: x * 3)
    assert slope_of("mine")(X).tolist() == [3, 3]
    assert kept(np.float32([1, 2, 3])).tolist() == [2, 2, 2]
    assert kept(np.float32([1])).tolist() == [2]


@each_way
def test_a_rule_may_name_an_op_that_is_registered_later(slope_of):
    define("early", lambda x: x, "late(grad.y)")
    kept = slope_of("early")
    define("abs", lambda x: x)
    define("late", lambda x: x * 5)
    assert kept(X).tolist() == [5, 5]


@each_way
def test_a_registered_kernel_reaches_a_built_ins_rule(slope_of):
    opreg.register_kernel("exp", Kernel(python=lambda x: x * 0))
    np.testing.assert_array_equal(slope_of("erf")(X), [0, 0])


def test_an_operator_is_the_built_in_op_and_graph_ops_the_registered_one():
    define("abs", lambda x: x * 0 + 7)
    graph = Graph()
    x = graph.constant(X)
    found = graph.run({}, [abs(x), graph.ops.abs(x)]).values()
    assert [y.tolist() for y in found] == [[0.5, 1], [7, 7]]


def test_an_importer_maps_to_the_built_in_op():
    define("exp", lambda x: x * 0 + 7)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 18]> g (float[2] x) => (float[2] y) { y = Exp(x) }'
    )
    np.testing.assert_allclose(opreg.interop.onnx.load(model).run({"x": X})["y"], np.exp(X), 1e-6)


def saved(path, name, unmarked=False):
    graph = Graph()
    graph.output("y", getattr(graph.ops, name)(*[X] * len(opreg.default_registry[name].inputs)))
    graph.save(path)
    if unmarked:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        index = json.loads(members["graph.json"])
        for entry in index["operations"]:
            entry.pop("built_in", None)
        with zipfile.ZipFile(path, "w") as archive:
            for member, content in (members | {"graph.json": json.dumps(index)}).items():
                archive.writestr(member, content)
    return path


def test_a_file_and_a_pickle_keep_a_built_in_op(tmp_path):
    path, pickled = saved(tmp_path / "g", "exp"), pickle.dumps(built("exp"))
    define("exp", lambda x: x * 0 + 7)
    np.testing.assert_allclose(Graph.load(path).run()["y"], np.exp(X), 1e-6)
    np.testing.assert_allclose(opreg.execute(pickle.loads(pickled))[0], np.exp(X), 1e-6)


def test_a_users_op_in_a_file_is_never_taken_for_a_built_in_one(tmp_path):
    pristine = opreg.default_registry.copy()
    define("exp", lambda x: x * 0 + 7)
    path = saved(tmp_path / "g", "exp")
    assert Graph.load(path).run()["y"].tolist() == [7, 7]
    with pytest.raises(FormatError, match="not registered: exp"):
        Graph.load(path, registry=pristine)


def test_an_unmarked_name_binds_a_users_op_or_a_built_in_one_of_that_release(tmp_path):
    old, new = (saved(tmp_path / name, name, unmarked=True) for name in ("exp", "equals"))
    np.testing.assert_allclose(Graph.load(old).run()["y"], np.exp(X), 1e-6)
    with pytest.raises(FormatError, match="not registered: equals"):
        Graph.load(new)
    define("exp", lambda x: x * 0 + 7)
    assert Graph.load(old).run()["y"].tolist() == [7, 7]


def test_a_built_in_op_with_a_platform_kernel_is_still_built_in_after_pickling():
    opreg.register_kernel("erf", Kernel(source="unused.c", when="x.size == 0"))
    registry = pickle.loads(pickle.dumps(opreg.default_registry))
    opreg.register(define("exp", lambda x: x * 0 + 7), registry=registry)
    op = opreg.DynamicCustomOp.builder("erf", registry=registry).add_inputs(X).build()
    np.testing.assert_allclose(opreg.vjp(op, X**0, registry=registry)[0], ERF_SLOPE, 1e-6)


def test_a_kernel_can_be_added_to_a_built_in_op_whose_alias_was_taken():
    define("bias_add", lambda x: x * 0 + 7)
    opreg.register_kernel("biasadd", lambda x: x * 0)
    assert [opreg.ops.biasadd(X, X).tolist(), opreg.ops.bias_add(X).tolist()] == [[0, 0], [7, 7]]
