import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opreg
from opreg import Graph
from opreg.graph.lowering import Lowering


@pytest.fixture
def counted(scratch_registry):
    """Register an op that doubles, and return the list of its calls."""
    calls = []
    scratch_registry.register(
        scratch_registry["abs"].replace(name="doubled", kernel=lambda x: calls.append(x) or 2 * x)
    )
    return calls


def test_operators_mean_what_they_do_in_numpy():
    def formula(x, w):
        return (
            abs(2 - x) * w / (1 + x**2) + (-x) - 3 ** (x / 2) * (x >= 1) + np.float32([1, 2, 3]) * x
        )

    graph, x, w = Graph(), np.float32([[0, 1, 4]]), np.float32([[2], [3]])
    y = graph.output("y", formula(graph.placeholder("x", ("N", 3)), graph.variable("w", w)))
    assert y.dtype == "float32"
    for _ in range(2):
        np.testing.assert_allclose(graph.run({"x": x})["y"], formula(x, w), 1e-6, strict=True)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda g, x: x + np.ones(4), "do not broadcast"),
        (lambda g, x: g.ops.reduce_sum(x, axes=2), "axes must lie in"),
        (lambda g, x: g.ops.reduce_sum(x, axis=0), "did you mean 'axes'"),
        (lambda g, x: g.ops.reduce_summ(x), "did you mean 'reduce_sum'"),
        (lambda g, x: g.ops.reduce_sum(x, axes=x), "made of integers"),
        (lambda g, x: x + Graph().placeholder("x", ()), "belongs to another graph"),
        (lambda g, x: g.placeholder("x", ()), "already named 'x'"),
        (lambda g, x: g.variable("v", [1]), "must hold floats"),
        (lambda g, x: bool(x), "no truth value"),
        (lambda g, x: opreg.ops.abs(x, out=x), "is for arrays"),
    ],
)
def test_a_mistake_is_raised_as_it_is_made_and_leaves_the_graph_as_it_was(mistake, words):
    graph = Graph()
    x = graph.placeholder("x", ("N", 3))
    before = str(graph)
    with pytest.raises(opreg.OpError, match=words):
        mistake(graph, x)
    assert str(graph) == before


@pytest.mark.parametrize(
    ("feeds", "words"),
    [
        ({"a": [[1, 2]]}, "needed but not fed: b"),
        ({"a": [[1, 2]], "b": [1], "c": 1}, "no node is named 'c'"),
        ({"a": [[1, 2]], "b": [1], "y": 1}, "not a placeholder"),
        ({"a": [[1, 2, 3]], "b": [1]}, r"a is int8\[N, 2\], but was fed shape \[1, 3\]"),
        ({"a": [1, 2], "b": [1]}, "was fed shape"),
        ({"a": [[1, 2]], "b": [1, 2]}, "while a has N = 1"),
        ({"a": [[1.5, 2]], "b": [1]}, "a: it is int8, which cannot hold these float64"),
        ({"a": [[300, 2]], "b": [1]}, "cannot hold these int64"),
        ({"a": [[1, 2]], "b": [0]}, "^node divide: divide: integer division by zero"),
    ],
)
def test_a_bad_feed_is_refused_with_or_without_a_plan(feeds, words):
    graph = Graph()
    a, b = graph.placeholder("a", ("N", 2), "int8"), graph.placeholder("b", ("N",), "int8")
    graph.output("y", graph.ops.reduce_sum(a, 1) / b)
    for _ in range(2):
        with pytest.raises(opreg.OpError, match=words):
            graph.run(feeds)
        assert graph.run({"a": [[4, 2]], "b": [3]}) == {"y": [2]}


def test_a_run_computes_only_what_is_needed(counted):
    graph = Graph()
    wanted = abs(graph.placeholder("x", ()))
    graph.ops.doubled(graph.placeholder("unfed", ()))
    assert graph.run({"x": -1}, wanted) == {"abs": 1}
    assert list(graph.outputs) == ["abs", "doubled"]
    assert not counted


def test_a_repeated_run_reuses_its_plan_and_its_buffers(monkeypatch):
    graph, feed = Graph(), {"x": np.ones(4096, "float32")}
    y = graph.placeholder("x", (None,))
    for _ in range(20):
        y = y + 1
    graph.output("y", graph.ops.reduce_max(y))
    graph.run(feed)
    monkeypatch.setattr(Lowering, "lower", None)
    assert graph.run(feed) == {"y": 21}
    assert graph.workspace.bytes_held < 2.1 * feed["x"].nbytes


def test_results_are_the_callers_own():
    graph, x = Graph(), np.ones(2, "float32")
    doubled = graph.placeholder("x", (2,)) * 2
    nodes = {
        "a": "x",
        "b": graph.variable("w", x),
        "c": graph.constant(x),
        "d": doubled,
        "e": doubled,
    }
    for name, node in nodes.items():
        graph.output(name, node)
    arrays = [x, *graph.run({"x": x}).values(), *graph.run({"x": x}).values()]
    for number, array in enumerate(arrays):
        array[:] = number
    assert [array[0] for array in arrays] == list(range(11))
    assert graph["w"].value.tolist() == graph.run({"x": x})["c"].tolist() == [1, 1]


def test_a_variable_can_be_assigned_a_value_of_its_shape():
    graph = Graph()
    w = graph.variable("w", [1.0, 2.0])
    graph.output("y", w * 2)
    graph.run()
    w.value = [4, 5]
    w.value -= 1
    assert graph.run()["y"].tolist() == [6, 8]
    with pytest.raises(opreg.OpError, match=r"w: it has shape \[2\], not \[\]"):
        w.value = 1


def test_plans_follow_the_values_that_decide_shapes():
    graph, x = Graph(), np.arange(6, dtype="float32").reshape(2, 3)
    axes = graph.placeholder("axes", None, "int32")
    y = graph.output("y", graph.ops.reduce_sum(graph.placeholder("x", (2, 3)), axes - 1) + 1)
    assert (y.shape, y.dtype) == (None, "float32")
    for fed in ([1], [2], [1], [1, 2], []):
        expected = x.sum(tuple(axis - 1 for axis in fed)) + 1
        np.testing.assert_array_equal(graph.run({"x": x, "axes": fed})["y"], expected, strict=True)
    with pytest.raises(opreg.OpError, match="axes must lie in"):
        graph.run({"x": x, "axes": [9]})


def test_shape_arithmetic_is_done_once_for_each_plan(counted):
    graph = Graph()
    shape = graph.ops.doubled(graph.shape_of(graph.placeholder("x", (None, 2))))
    graph.output("y", graph.ops.broadcast_to(7, shape))
    shapes = [graph.run({"x": np.ones((rows, 2))})["y"].shape for rows in (1, 3, 1, 3)]
    assert (shapes, len(counted)) == ([(2, 4), (6, 4)] * 2, 2)


def test_a_constant_argument_gives_a_known_shape():
    graph = Graph()
    assert graph.ops.reduce_sum(graph.placeholder("x", (2, 3)), graph.constant([0])).shape == (3,)


def test_threads_may_run_one_graph_at_once():
    graph = Graph()
    x = graph.placeholder("x", (None,), "float64")
    graph.output("y", (x + 1) * (x - 1))

    def work(seed):
        fed = np.random.default_rng(seed).random(20_000 + seed % 3)
        return all((graph.run({"x": fed})["y"] == (fed + 1) * (fed - 1)).all() for _ in range(40))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(16)))


def calls_made_by_a_chain(length, shape):
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        chain(length, shape)
    finally:
        sys.setprofile(None)
    return count


def chain(length, shape):
    graph = Graph()
    y = x = graph.placeholder("x", shape, "float64")
    for step in range(length):
        y = y + x if step % 2 else abs(y)
    outputs = [y, graph.gradients(y, x)["x"]]
    return [
        [array.tolist() for array in graph.run({"x": [1, 2]}, outputs).values()] for _ in range(2)
    ]


@pytest.mark.parametrize("shape", [("N",), None])
def test_a_chain_of_10000_ops_builds_differentiates_and_runs_in_linear_work(shape):
    assert chain(10_000, shape) == [[[5001, 10002], [5001, 5001]]] * 2
    assert calls_made_by_a_chain(800, shape) < 4.2 * calls_made_by_a_chain(200, shape)


def test_formulas_for_dims_do_not_grow_without_end():
    graph = Graph()
    y, other = graph.placeholder("x", (None,)), graph.placeholder("other", (None,))
    for _ in range(50):
        y = y + other
    assert y.shape[0].is_Symbol
    assert graph.run({"x": [1], "other": [1, 2]}, y)[y.name].tolist() == [51, 101]


def test_an_argument_that_follows_from_shapes_and_constants_is_known_as_the_graph_is_built():
    graph = Graph()
    x, fixed = graph.placeholder("x", ("N", 3)), graph.placeholder("fixed", np.array([2, 3]))
    spread = graph.ops.broadcast_to(1.0, graph.ops.cast(graph.shape_of(x), "int32"))
    assert spread.shape == x.shape
    assert graph.ops.broadcast_to(1.0, graph.shape_of(fixed) * 2).shape == (4, 6)
    assert graph.run({"x": np.ones((5, 3))}, spread)[spread.name].shape == (5, 3)
    with pytest.raises(opreg.OpError, match=r"use graph\.shape_of"):
        graph.ops.pad(x, [x.shape[0], 0])


def test_a_constant_beside_a_symbolic_size_stays_that_constant():
    graph = Graph()
    x = graph.placeholder("x", ("N", 2))
    rows = graph.ops.slice(graph.shape_of(x), [0], [1])
    y = graph.ops.slice(x, [0, 1], graph.ops.pad(rows, [[0, 1]], constant=2**63 - 1))
    assert graph.run({"x": [[1, 2], [3, 4]]}, y)[y.name].tolist() == [[2], [4]]
