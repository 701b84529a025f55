"""Ops that write over their inputs, and impure ones."""

import tracemalloc

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import ArgumentError, CheckError, SpecError
from opreg.testing import check_op
from tests.support import assert_identical

ZERO = np.zeros((), "float32")


def points(size=5):
    a, b = np.arange(size, dtype="float32"), np.ones(size, "float32")
    return a, b, [a / 2 - b / 4, a / 4 + b / 2]


def rotation(a, b):
    builder = opreg.DynamicCustomOp.builder("rotate").add_inputs(a, b)
    return builder.add_floating_point_arguments(0.5, 0.25)


@pytest.fixture
def as_a_body(kinds):
    body = {"u": "a * cosine - b * sine", "v": "a * sine + b * cosine"}
    opreg.register(opreg.default_registry["rotate"].replace(kernel=None, body=body), replace=True)


def test_each_output_goes_over_the_input_that_it_names(kinds):
    a, b, expected = points()
    u, v = opreg.execute(rotation(a, b).call_inplace().build())
    assert u is b
    assert v is a
    assert_identical([u, v], expected)


@pytest.mark.parametrize("form", ["kinds", "as_a_body"])
def test_any_other_overlap_gives_what_fresh_arrays_would(kinds, request, form):
    request.getfixturevalue(form)
    for pick in (lambda a, b: (a, b), lambda a, b: (b[::-1], a), lambda a, b: (None, a)):
        a, b, expected = points(5000)
        assert_identical(ops.rotate(a, b, 0.5, 0.25, out=pick(a, b)), expected)
    a = points(5000)[0]
    expected = [a / 4, 3 * a / 4]
    assert_identical(ops.rotate(a, a, 0.5, 0.25, out=(a, None)), expected)


def test_one_array_cannot_be_two_outputs(kinds):
    a = points()[0]
    with pytest.raises(ArgumentError, match="overlaps another output"):
        opreg.execute(rotation(a, a).call_inplace().build())
    assert_identical([a], points()[:1])


@pytest.mark.parametrize("kinds", ["C"], indirect=True)
@pytest.mark.parametrize("form", ["kinds", "as_a_body"])
def test_it_needs_no_temporary(kinds, request, form):
    request.getfixturevalue(form)
    a, b, _ = points(2**18)
    op = rotation(a, b).call_inplace().build()
    opreg.execute(op)
    a[:], b[:], expected = points(2**18)
    tracemalloc.start()
    results = opreg.execute(op)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 10
    assert_identical(results, expected)


@pytest.mark.parametrize("kinds", ["C"], indirect=True)
def test_the_checker_finds_a_kernel_that_reads_what_it_has_overwritten(kinds):
    spec = opreg.default_registry["rotate"]
    late = spec.kernel.code.replace("args->cosine * b;", "args->cosine * args->b.data[i];")
    opreg.register(spec.replace(kernel={"code": late}), replace=True)
    with pytest.raises(CheckError, match="with b as u and a as v"):
        check_op("rotate", calls=5)


@pytest.mark.parametrize(
    ("pairs", "words"),
    [({"u": "a", "v": "a"}, "a cannot be two"), ({"a": "u"}, "'a'"), ("a", "expected true")],
)
def test_pairs_that_cannot_be_are_refused(kinds, pairs, words):
    with pytest.raises(SpecError, match=words):
        opreg.default_registry["rotate"].replace(in_place=pairs)


def calls_during(action):
    before = ops.stamp(ZERO)
    action()
    return ops.stamp(ZERO) - before - 1


def test_an_impure_op_runs_even_with_nothing_to_write(kinds):
    assert calls_during(lambda: ops.stamp(np.zeros(0, "float32"))) == 1


@pytest.mark.parametrize("optimize", [True, False])
def test_a_graph_never_folds_merges_or_drops_it(kinds, optimize):
    graph = opreg.Graph()
    x, other = graph.placeholder("x", ()), graph.placeholder("other", ())
    zero = graph.constant(ZERO)
    first = ops.stamp(zero)
    ops.stamp(x)
    ops.stamp(other)
    graph.output("gap", ops.stamp(zero) - first)
    for _ in range(2):
        assert graph.run({x: 0}, optimize=optimize)["gap"] == 2
        assert calls_during(lambda: graph.run({x: 0, other: 0}, optimize=optimize)) == 4


def test_effects_keep_their_order_around_a_size_that_is_found(kinds):
    graph = opreg.Graph()
    x = graph.placeholder("x", (2,))
    early = ops.stamp(ops.positives(x)[0].sum() * 0)
    graph.output("gap", ops.stamp(graph.constant(ZERO)) - early)
    assert [graph.run({x: [1, k]})["gap"] for k in (-1, 1, -1)] == [1, 1, 1]


def test_a_body_that_calls_it_is_impure_too(kinds):
    @opreg.define
    def gap(x):
        first = ops.stamp(ZERO)
        ops.stamp(x)
        return ops.stamp(ZERO) - first + x

    assert [gap(ZERO), gap(ZERO)] == [2, 2]
    assert calls_during(lambda: gap(ZERO)) == 3
    graph = opreg.Graph()
    zero = graph.constant(ZERO)
    gap(zero)
    graph.output("y", gap(zero) + gap(zero))
    assert [calls_during(lambda: graph.run({})) for _ in range(2)] == [9, 9]
    with pytest.raises(SpecError, match="calls an impure op"):
        opreg.vjp(opreg.DynamicCustomOp.builder("gap").add_inputs(ZERO).build(), 1)


def test_its_gradient_does_not_run_it_again(kinds):
    op = opreg.DynamicCustomOp.builder("stamp").add_inputs(ZERO).build()
    assert calls_during(lambda: opreg.vjp(op, 1)) == 0
    graph = opreg.Graph()
    x = graph.variable("x", ZERO)
    y = graph.output("y", ops.stamp(x))
    graph.output("dx", graph.gradients(y * y)["x"])
    results = graph.run({})
    assert results["dx"] == 2 * results["y"]
    assert calls_during(lambda: graph.run({})) == 1


def test_a_kernel_that_fails_in_a_body_is_not_run_again(scratch_registry):
    runs = []

    def failing(x):
        runs.append(1)
        raise OSError("the disk is full")

    tensor = {"type": "float32", "shape": "[]"}
    fields = {"inputs": [tensor | {"name": "x"}], "outputs": [tensor | {"name": "y"}]}
    opreg.register(opreg.OpSpec(name="write", pure=False, kernel=failing, **fields))
    log = opreg.define(lambda x: ops.write(x), name="log_it")
    with pytest.raises(opreg.OpError, match="log_it: write: the kernel raised OSError"):
        log(ZERO, out=ZERO.copy())
    assert len(runs) == 1
