import operator
from unittest.mock import ANY

import numpy as np
import pytest

import opreg
from opreg import Graph

X = np.float32([0, 1, np.nan])


@pytest.fixture
def graph():
    graph = Graph()
    graph.placeholder("x", ("N",))
    graph.constant(np.float32([0, 5, 0]), "y")
    return graph


def test_an_equality_selects_elements(graph):
    graph.output("z", graph.ops.where(graph["x"] == 0, 9.0, graph["x"]))
    assert graph.run({"x": [0, 1, 0]})["z"].tolist() == [9, 1, 9]


@pytest.mark.parametrize("compare", [operator.eq, operator.ne])
@pytest.mark.parametrize("other", [0, 1.0, np.float32(1), [0, 2, 0], np.eye(3), "x", "y"], ids=str)
def test_either_side_may_be_a_number_an_array_or_a_node(graph, compare, other):
    is_node = isinstance(other, str)
    expected = compare(X, {"x": X, "y": [0, 5, 0]}[other] if is_node else other)
    other = graph[other] if is_node else other
    for node in (compare(graph["x"], other), compare(other, graph["x"])):
        (found,) = graph.run({"x": X}, node).values()
        np.testing.assert_array_equal(found, expected, strict=True)


def test_a_comparison_is_one_node_wherever_it_is_used(graph, tmp_path):
    x, ops = graph["x"], graph.ops
    zero = x == 0
    graph.output("joined", ops.concat([zero, zero != (x > 0)], 0))
    graph.output("size", graph.shape_of(x != 1))
    graph.output("slope", graph.gradients(x * zero * 3, x)["x"])
    graph.output("leaky", ops.lrelu(x - 1, ops.cast(ops.reduce_max(x) == 2, "float32")))
    assert graph[zero.name] is zero
    assert (zero.shape, zero.dtype) == (x.shape, bool)
    graph.save(tmp_path / "graph")
    results = Graph.load(tmp_path / "graph").run({"x": [0, 2]})
    assert {name: y.tolist() for name, y in results.items()} == {
        "joined": [True, False, True, True],
        "size": [2],
        "slope": [3, 0],
        "leaky": [-1, 1],
    }


def test_as_a_truth_value_it_tests_identity_and_adds_nothing(graph):
    x, y, before = graph["x"], graph["y"], str(graph)
    assert [bool(c) for c in (x == x, x == y, x != x, x != y)] == [True, False, False, True]
    others = [None, "x", 0, [y], np.zeros(2), x.shape[0], Graph().placeholder("x", ()), y]
    assert x not in others
    assert [*others, x].index(x) == len(others)
    assert {x: 1, y: 2}[y] == 2
    assert [x, y] != [y, x]
    assert x == ANY
    assert repr(x == 0) == "<equals(<x: float32[N]>, 0)>"
    assert len({x == 0, x == 0}) == 2
    assert str(graph) == before


def test_an_array_is_read_when_it_is_compared(graph):
    wanted = np.float32([0, 1, 2])
    same = graph["x"] == wanted
    wanted[:] = 7
    assert graph.run({"x": X}, same)[same.name].tolist() == [True, True, False]


def test_a_refused_use_leaves_the_graph_as_it_was_and_the_comparison_usable(graph):
    y, before = graph["y"], str(graph)
    zero = y == 0
    for mistake in (lambda: graph.ops.where(zero, y, [1.0, 2.0]), lambda: graph.output("x", zero)):
        with pytest.raises(opreg.OpError):
            mistake()
        assert str(graph) == before
    assert graph.run({}, zero)[zero.name].tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (lambda graph: [1.0, 2.0], "do not broadcast"),
        (lambda graph: np.ma.array([1.0]), "masked array"),
        (lambda graph: Graph().placeholder("z", ()), "another graph"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused_when_used(graph, other, words):
    with pytest.raises(opreg.OpError, match=words):
        graph.ops.where(graph["y"] == other(graph), 1.0, 2.0)


def test_a_long_chain_of_comparisons_runs(graph):
    odd = graph["x"] == 1
    for n in range(1000):
        odd = odd != (graph["x"] == n % 3)
    # x equals 0 in 334 of the steps, and 1 in 333 of them and once before.
    graph.output("odd", odd)
    assert graph.run({"x": [0, 1, 2, 3]})["odd"].tolist() == [False, False, True, False]
