"""Nodes and symbolic sizes as arguments, and constants that may be fed."""

import pickle

import numpy as np
import pytest

import opreg
from opreg import ops


def result(graph, node, **feeds):
    return graph.run(feeds, node)[node.name]


def test_a_squeeze_with_no_axes_waits_for_the_sizes():
    graph = opreg.Graph()
    y = ops.squeeze(graph.placeholder("x", ("N", 1)))
    assert y.shape is None
    assert [result(graph, y, x=np.ones((n, 1))).shape for n in (4, 1)] == [(4,), ()]


@pytest.mark.parametrize("value", [np.float32(2.5), np.float64(0.1), np.int64(2**40)])
def test_an_array_that_is_made_from_a_node_has_its_dtype(value):
    graph = opreg.Graph()
    v = graph.placeholder("v", (), value.dtype)
    for y, expected in ((ops.fill([2], v), [value] * 2), (ops.range(0, 2 * v, v), [0, value])):
        assert y.dtype == value.dtype
        np.testing.assert_array_equal(
            result(graph, y, v=value), np.array(expected, y.dtype), strict=True
        )


def test_a_range_stops_short_of_its_limit_once_rounded():
    bounds = np.float32([0, 0.3, 0.1])
    assert len(ops.range(*bounds)) == len(np.arange(*bounds)) == 3


def test_a_symbolic_size_may_be_an_integer_argument():
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", 2, 1))
    n = x.shape[0]
    nodes = graph.ops.eye(n), graph.ops.range(n), ops.resize_bilinear(x, [2 * n, 5])
    assert [y.shape for y in nodes] == [(n, n), (n,), (2 * n, 5, 1)]
    found = [result(graph, y, x=np.ones((3, 2, 1))).tolist() for y in nodes]
    assert found == [np.eye(3).tolist(), [0, 1, 2], np.ones((6, 5, 1)).tolist()]


def test_sizes_stay_symbolic_through_a_body_that_moves_them():
    graph = opreg.Graph()
    x = graph.placeholder("x", ("N", 2, 3))
    batch = ops.strided_slice(graph.shape_of(x), [0], [1], shrink_mask=1)
    assert ops.reshape(x, ops.stack([batch, np.array(6)])).shape == (x.shape[0], 6)


def test_a_feedable_constant_serves_unless_it_is_fed_even_as_an_argument(tmp_path):
    graph = opreg.Graph()
    shape = graph.constant([2, 2], "shape", feedable=True)
    gain, w = graph.constant(1.0, "gain", feedable=True), graph.variable("w", np.arange(4.0))
    y = graph.output("y", (w * (gain + 1)).reshape(shape * 1))
    assert (y.shape, graph.inputs) == ((2, 2), {})
    graph.save(tmp_path / "graph")
    for each in (graph, opreg.Graph.load(tmp_path / "graph"), pickle.loads(pickle.dumps(graph))):
        assert each.run({"gain": 2, "shape": [1, 4]})["y"].tolist() == [[0, 3, 6, 9]]
        assert each.run()["y"].tolist() == [[0, 2], [4, 6]]
        each["w"].value = np.ones(4)
        assert each.run({"gain": 0, "shape": [4, 1]})["y"].tolist() == [[1]] * 4
    with pytest.raises(opreg.OpError, match=r"gain is float64\[\], but was fed shape \[2\]"):
        graph.run({"gain": [1, 2]})
    with pytest.raises(opreg.OpError, match="not a placeholder"):
        graph.run({graph.constant(1.0): 2.0})
