"""However a public object is copied, changing the copy leaves the original as it was."""

import copy
import pickle

import numpy as np
import pytest

import opreg
from opreg import Graph, ops
from opreg.spec.registry import is_built_in
from tests.support import ROOT, write_scale


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


every_copy = pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, unpickled])


@every_copy
def test_results_under_a_workspace_and_its_copy_never_share_memory(duplicate):
    with opreg.Workspace() as workspace:
        ops.abs(np.ones(100))
    twin = duplicate(workspace)
    assert (twin.bytes_held, workspace.bytes_held) == (0, 896)
    with workspace:
        first = ops.add(np.zeros(100), 1)
    with twin:
        second = ops.add(np.zeros(100), 2)
    assert (set(first), set(second)) == ({1}, {2})


def test_what_the_first_release_pickled_opens_and_is_safe_to_use(python):
    code = f"""
        import pickle, numpy as np, opreg
        with open({str(ROOT / "tests/compatibility/format_1/objects.pickle")!r}, "rb") as file:
            workspace, registry = pickle.load(file)
        with workspace:
            print(opreg.ops.abs(-np.ones(8)).sum(), workspace.bytes_reused, registry["Mul"].name)
    """
    assert python(code) == "8.0 0 multiply"


@every_copy
def test_a_copy_of_a_registry_takes_ops_of_its_own(duplicate, tmp_path):
    original = opreg.default_registry.copy()
    names, twin = list(original), duplicate(original)
    opreg.load(write_scale(tmp_path), registry=twin)
    assert all(is_built_in(twin[name]) for name in names)
    assert list(original) == names
    assert list(duplicate(twin)) == sorted([*names, "scale"])


def test_a_load_into_a_copy_of_the_default_registry_leaves_it_whole(python, tmp_path):
    write_scale(tmp_path)
    code = """
        import copy, opreg
        twin = copy.copy(opreg.default_registry)
        opreg.load("scale.toml", registry=twin)
        print(twin["relu"].name, opreg.ops.relu(-1.0), "scale" in opreg.default_registry)
    """
    assert python(code) == "relu 0.0 False"


def trained_graph():
    graph = Graph()
    x = graph.placeholder("x", (None, 2))
    y = graph.ops.matmul(x * graph.variable("w", np.float32([1, 2])), np.eye(2, 32, dtype="f"))
    graph.output("loss", graph.ops.reduce_sum(y))
    graph.output("slope", graph.gradients("loss")["w"])
    graph.run({"x": [[1, 1]]})
    return graph


def results(graph):
    return [y.tolist() for y in graph.run({"x": [[3, 4]]}).values()]


@every_copy
def test_a_copy_of_a_graph_is_trained_and_extended_on_its_own(duplicate):
    graph = trained_graph()
    table, twin = str(graph), duplicate(graph)
    assert results(twin) == [11, [3, 4]]
    twin["w"].value[:] = 0
    twin.output("more", twin.ops.abs(twin["loss"] - 1))
    assert results(twin) == [0, [3, 4], 1]
    assert (results(graph), str(graph)) == ([11, [3, 4]], table)
    assert twin.workspace is not graph.workspace
    assert graph["x"] not in twin


@pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled])
def test_nodes_that_are_copied_with_their_graph_are_the_copys_own(duplicate):
    graph = trained_graph()
    size = repr(graph)
    x, twin, ones = duplicate([graph["x"], graph, graph["x"] == 1])
    assert x is twin["x"]
    assert twin.run({x: [[1, 2]]}, ones)[ones.name].tolist() == [[True, False]]
    assert repr(graph) == size


@every_copy
def test_a_deep_graph_copies(duplicate):
    graph = Graph()
    y = graph.placeholder("x", ())
    for _ in range(1500):
        y = y + 1
    assert duplicate(graph).run({"x": 0}) == {y.name: 1500}


def test_a_pickled_graph_takes_a_users_op_to_another_process(python, tmp_path, scratch_registry):
    opreg.load(write_scale(tmp_path))
    graph = Graph()
    graph.output("y", graph.ops.scale(graph.placeholder("x", (None,)), 3) + 1)
    (tmp_path / "graph").write_bytes(pickle.dumps(graph))
    code = "import pickle; print(pickle.load(open('graph', 'rb')).run({'x': [2]})['y'])"
    assert python(code) == "[7.]"


@every_copy
def test_a_copy_of_an_executor_counts_its_own_calls(duplicate):
    op = opreg.DynamicCustomOp.builder("abs").add_inputs(1.0).build()
    executor = opreg.Executor(profile=True)
    executor.execute(op)
    twin = duplicate(executor)
    twin.execute(op)
    assert (executor.profile["abs"].calls, twin.profile["abs"].calls) == (1, 2)


@every_copy
def test_a_copy_of_a_layer_leaves_the_originals_dropout_alone(duplicate):
    layer, x = opreg.layers.SpaceToDepth(2, keep_probability=0.5, seed=1), np.ones((1, 4, 4, 4))
    first = duplicate(layer).activate(x, training=True)
    np.testing.assert_array_equal(layer.activate(x, training=True), first)
