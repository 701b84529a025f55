"""Outputs whose sizes the kernel finds."""

import pickle
import tracemalloc

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import CheckError, KernelError, ShapeError, SpecError
from opreg.testing import assert_infers, check_op
from tests.support import assert_identical

X = np.array([3, -1, 0, 2, np.nan, 5], "float32")


def finder(kernel, most="N", shape="[K]", **more):
    """Register an op that is to give the first x[0] elements."""
    fields = {
        "inputs": [{"name": "x", "type": "int64", "shape": "[N]"}],
        "dynamic": {"K": {"max": most} if most else {}},
        "outputs": [{"name": "y", "type": "int64", "shape": shape}],
    }
    if isinstance(kernel, str):
        head = "static int first_kernel(const opreg_call *call, const first_args *args)"
        kernel = {"code": f"{head} {{ {kernel} return OPREG_OK; }}"}
    opreg.register(opreg.OpSpec(name="first", kernel=kernel, **fields | more))
    return ops.first


ASK = "if (!first_allocate(call, args, args->x.data[0])) return OPREG_NO_MEMORY;"
FILL = "for (int64_t i = 0; i < args->y.size; i++) args->y.data[i] = 7;"


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_each_call_gives_the_size_that_its_data_has(kinds, dtype):
    for x in (X, -X, X[::-1], X[1:3], X[:0]):
        x = x.astype(dtype)
        count = (x > 0).sum()
        ranks = np.array([range(count + 1)] * 2, "int32")
        expected = x[x > 0], np.array(len(x) - count), np.flatnonzero(x > 0), ranks
        assert_identical(ops.positives(x), expected)


def test_inference_gives_a_fresh_symbol_that_the_outputs_share(kinds):
    values, _, places, ranks = opreg.infer("positives", ["float32[N]"])
    assert values.shape == places.shape == (ranks.shape[1] - 1,)
    assert opreg.infer("positives", [X])[0].shape != values.shape
    assert_infers("positives", [X], ["float32[?]", "int64[]", "int64[?]", "int32[2, ?]"])


def test_a_supplied_output_must_have_the_size_that_is_found(kinds):
    out = np.zeros(3, "float32")
    assert ops.positives(X, out=(out, None, None, None))[0] is out
    assert out.tolist() == [3, 2, 5]
    others = np.full((), -1)
    with pytest.raises(ShapeError, match=r"output values must have shape \[1\]"):
        ops.positives(-X, out=(out, others, None, None))
    assert (out.tolist(), others) == ([3, 2, 5], -1)


def test_a_built_op_follows_its_data(kinds):
    x = X.copy()
    op = opreg.DynamicCustomOp.builder("positives").add_inputs(x).build()
    assert opreg.execute(op)[0].tolist() == [3, 2, 5]
    x[0] = -1
    assert opreg.Executor(check_inf=True).execute(op)[0].tolist() == [2, 5]
    assert opreg.execute(pickle.loads(pickle.dumps(op)))[0].tolist() == [2, 5]


@pytest.mark.parametrize("kernel", [ASK + FILL, lambda x: np.full(x[0], 7)], ids=["C", "Python"])
def test_a_size_past_the_max_is_an_error(scratch_registry, kernel):
    first = finder(kernel)
    assert first([2, 0]).tolist() == [7, 7]
    with pytest.raises(KernelError, match="first: the kernel found K = 3, but its max is 2"):
        first([3, 0])


def test_a_size_that_cannot_be_is_an_error(scratch_registry):
    first = finder(ASK + FILL, most=None)
    with pytest.raises(KernelError, match="K = -1, but no size is negative"):
        first([-1])
    for size in (2**55, 2**62):
        with pytest.raises(MemoryError):
            first([size])


def test_a_kernel_that_never_asks_is_told_so(scratch_registry):
    with pytest.raises(KernelError, match="must call first_allocate"):
        finder("")([1])


def test_memory_follows_the_result_and_not_the_max(scratch_registry):
    first = finder(ASK + FILL, most="N * 2**40")
    first([1])
    tracemalloc.start()
    y = first([1000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert y.nbytes <= peak < 3 * y.nbytes


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("args->y.data[0] = args->y.data[1] = 1;", "wrote beyond the size that it found"),
        ("", "never wrote y"),
    ],
)
def test_the_checker_watches_what_is_allocated(scratch_registry, kernel, words):
    finder("if (!first_allocate(call, args, 1)) return OPREG_NO_MEMORY;" + kernel, most=None)
    with pytest.raises(CheckError, match=words):
        check_op("first", calls=3)


def test_the_checker_holds_the_size_against_the_twin(scratch_registry):
    finder(lambda x: x[x >= 0], twin=lambda x: x[x > 0])
    with pytest.raises(CheckError, match=r"y has shape \[\d+\] instead of"):
        check_op("first")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"shape": "[N]"}, "no output has this dim"),
        ({"most": "K"}, "unknown name 'K'"),
        ({"in_place": True}, "sizes are known"),
        ({"independent": "all"}, "finds a size"),
        ({"shape": "[2 * K]"}, "the whole of some output's dim"),
    ],
)
def test_a_spec_that_cannot_work_is_refused(scratch_registry, fields, words):
    with pytest.raises(SpecError, match=words):
        finder(ASK, **fields)([1])


def test_vjp_takes_a_gradient_of_the_size_that_is_found(kinds):
    op = opreg.DynamicCustomOp.builder("positives").add_inputs(X).build()
    assert opreg.vjp(op, [1, 2, 3], None, None, None)[0].tolist() == [1, 0, 0, 2, 0, 3]
    with pytest.raises(ShapeError, match=r"gradient of values: it must have shape \[3\]"):
        opreg.vjp(op, [1, 2], None, None, None)


def test_a_body_carries_on_after_it(kinds):
    @opreg.define
    def shares(x):
        values = ops.positives(x)[0]
        return ops.concat([values, values], 0) / values.sum(), values.sum() / values.shape[0]

    assert_infers("shares", ["float32[N]"], ["float32[?]", "float32[]"])
    for x in (X, np.float32([1, 1, -1, 1, 1, 4])):
        kept = x[x > 0]
        found, mean = shares(x)
        np.testing.assert_allclose(found, np.tile(kept / kept.sum(), 2), 1e-6)
        np.testing.assert_allclose(mean, kept.mean(), 1e-6)
    op = opreg.DynamicCustomOp.builder("shares").add_inputs(X).build()
    np.testing.assert_allclose(opreg.vjp(op, None, 3.0)[0], X > 0, 1e-6)


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("shape", [(6,), ("N",), None])
def test_a_graph_carries_on_after_it(kinds, tmp_path, shape, optimize):
    graph = opreg.Graph()
    x = graph.placeholder("x", shape)
    values, _, places, _ = ops.positives(x * 2)
    large = ops.positives(values - 5)[0]
    graph.output("y", ops.gather(x, places) + values)
    loss = graph.output("loss", (large * large).sum())
    graph.output("dx", graph.gradients(loss, [x])["x"])
    graph.save(tmp_path / "g.opreg")
    for each in (graph, opreg.Graph.load(tmp_path / "g.opreg")):
        for fed in (np.nan_to_num(X), -np.ones(6, "float32"), np.arange(6, dtype="float32")):
            results = each.run({"x": fed}, optimize=optimize)
            over = np.maximum(2 * fed - 5, 0)
            assert_identical(results.values(), [3 * fed[fed > 0], (over**2).sum(), 4 * over])


def test_two_found_sizes_need_not_be_equal(kinds):
    graph = opreg.Graph()
    a, b = graph.placeholder("a", (3,)), graph.placeholder("b", (3,))
    first, second = ops.positives(a)[0], ops.positives(b)[0]
    graph.output("joined", ops.concat([first, second], 0))
    graph.output("sum", first + second)
    feeds = {"a": [1, 2, 3], "b": [4, 0, 5]}
    assert graph.run(feeds, "joined")["joined"].tolist() == [1, 2, 3, 4, 5]
    with pytest.raises(ShapeError, match="node add"):
        graph.run(feeds, "sum")


def test_a_graph_finds_a_size_in_a_constant_or_a_variable(kinds):
    graph = opreg.Graph()
    weights = graph.variable("w", X)
    graph.output("y", ops.positives(weights)[0].sum() + ops.positives(graph.constant(X))[0].sum())
    assert graph.run({})["y"] == 20
    weights.value = -X
    assert graph.run({})["y"] == 11


def test_a_body_may_compute_with_the_size(kinds):
    @opreg.define
    def positive_mean(x):
        values = ops.positives(x)[0] * 2
        return values.sum() / values.size

    graph = opreg.Graph()
    x = graph.placeholder("x", None)
    gradients = graph.gradients(positive_mean(x), [x]).values()
    np.testing.assert_allclose(*graph.run({x: X}, gradients).values(), (X > 0) * 2 / 3, 1e-6)
    assert check_op("positive_mean", calls=3)["kernel"]
