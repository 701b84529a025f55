"""NumPy reports its arrays to tracemalloc, and all of a graph's memory is NumPy's."""

import gc
import tracemalloc
import weakref
from contextlib import nullcontext

import numpy as np
import pytest

import opreg
from opreg import Graph


def peak_of(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture
def without_gc():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("rows", [1, "N"])
@pytest.mark.parametrize("optimize", [True, False])
def test_the_gradient_of_a_weight_used_many_times_takes_a_few_times_its_size(rows, optimize):
    graph, identity, uses = Graph(), np.eye(1024, dtype="float32"), 50
    h, w = graph.placeholder("x", (rows, 1024)), graph.variable("w", identity)
    for _ in range(uses):
        h = graph.ops.matmul(h, w)
    gradient, feeds = graph.gradients(h)["w"], {"x": np.ones((1, 1024), "float32")}
    results, peak = peak_of(lambda: graph.run(feeds, gradient, optimize=optimize))
    assert (results["w-grad"] == uses).all()
    assert identity.nbytes < peak < 7 * identity.nbytes


@pytest.mark.parametrize(
    "step",
    [
        lambda ops, h, w: ops.matmul(h, ops.permute(w, [1, 0])),
        lambda ops, h, w: ops.matmul(h, w * 2) / 2,
        lambda ops, h, w: ops.reduce_sum(h * w, [0], True),
    ],
    ids=["transposed each time", "scaled each time", "read only for its shape"],
)
def test_a_gradient_keeps_no_tensor_of_the_weights_size_for_each_use(step):
    graph, identity, uses = Graph(), np.eye(1024, dtype="float32"), 50
    h, w = graph.placeholder("x", (1, 1024)), graph.variable("w", identity)
    for _ in range(uses):
        h = step(graph.ops, h, w)
    gradient = graph.gradients(h)["w"]
    results, peak = peak_of(lambda: graph.run({"x": np.ones((1, 1024))}, gradient))
    assert (results["w-grad"] == uses).all()
    assert identity.nbytes < peak < 8 * identity.nbytes


def test_a_chain_of_constants_is_folded_in_a_few_times_the_size_of_one():
    graph, zeros = Graph(), np.zeros(2**20, "float32")
    y = first = graph.constant(zeros) + 1
    for _ in range(50):
        y = y + first
    results, peak = peak_of(graph.run)
    assert (results[y.name] == 51).all()
    assert zeros.nbytes < peak < 6 * zeros.nbytes


GROWING = [int(2**13 * 1.09**n) for n in range(57)]


@pytest.mark.parametrize(
    ("sizes", "allowed"),
    [
        (GROWING, 1.25),
        (GROWING[::-1], 1.5),
        ([2**n for n in range(10, 21)], 1.5),
        (np.random.default_rng(0).permutation(GROWING * 3), 2),
    ],
    ids=["growing", "shrinking", "doubling", "shuffled"],
)
def test_changing_feeds_leave_little_more_than_the_largest_run_needs(sizes, allowed):
    def held_after(sizes):
        graph = Graph()
        graph.output("y", abs(graph.placeholder("x", ("N",)) + 1) * 2)
        feed = np.ones(max(sizes), "float32")
        _, peak = peak_of(lambda: [graph.run({"x": feed[:size]})["y"][0] for size in sizes])
        return graph.workspace.bytes_held, peak

    (needed, _), (held, peak) = held_after([max(sizes)]), held_after(sizes)
    assert held <= allowed * needed
    assert peak <= allowed * needed + 2**21  # the plans


@pytest.mark.usefixtures("without_gc")
@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("axes", [[1], [9]], ids=["run", "refused"])
def test_nothing_keeps_a_feed_or_a_variables_old_value(optimize, axes):
    graph = Graph()
    x, gain = graph.placeholder("x", None), graph.variable("gain", np.float32([2]))
    y = graph.ops.relu(graph.ops.conv(x * gain, np.ones((2, 2, 1, 1), "float32")) + 1)
    total = graph.ops.reduce_sum(y, graph.placeholder("axes", (1,), "int64"))
    wanted = [total, *graph.gradients(total).values()]
    feeds = {"x": np.ones((1, 2, 3, 3), "float32"), "axes": np.array(axes)}
    watched = [*map(weakref.ref, (*feeds.values(), gain.value))]
    with pytest.raises(opreg.OpError) if axes == [9] else nullcontext():
        graph.run(feeds, wanted, optimize=optimize)
    del feeds
    gain.value = [3]
    assert [array() for array in watched] == [None] * 3
