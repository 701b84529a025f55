"""Numeric arguments that take a new value in every call."""

import math
from unittest import mock

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import ArgumentError, ArgumentTypeError
from opreg.program import planner
from tests.support import assert_identical

A, B = np.float32([1, -2, 3]), np.float32([0.5, 4, -1])
RATES = [n / 64 for n in range(1, 40)]
builder = opreg.DynamicCustomOp.builder


def new_plans(call, values):
    """Return how many plans are made once the call has seen a few values."""
    for value in values[:4]:
        call(value)
    with mock.patch.object(planner, "make_plan", wraps=planner.make_plan) as make:
        for value in values[4:]:
            call(value)
    return make.call_count


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_one_plan_serves_every_value(kinds, dtype):
    a, b = A.astype(dtype), B.astype(dtype)

    def by_function(t):
        assert_identical(ops.rotate(a, b, t, -t), [t * (a + b), t * (b - a)])

    def by_builder(t):
        op = builder("rotate").add_inputs(a, b).add_floating_point_arguments(t, -t).build()
        assert_identical(opreg.execute(op), [t * (a + b), t * (b - a)])

    def with_an_integer(start):
        assert ops.ramp(2, start).tolist() == [start, start + 1]

    assert new_plans(by_function, RATES) == new_plans(by_builder, RATES) == 0
    assert new_plans(with_an_integer, range(-20, 20)) == 0


def test_each_value_is_still_checked(kinds):
    new_plans(lambda t: ops.rotate(A, B, t, t), RATES)
    new_plans(lambda n: ops.ramp(1, n), range(9))
    for value in (1.5, math.nan, -math.inf):
        with pytest.raises(ArgumentError, match="cosine must be at"):
            ops.rotate(A, B, value, 0.0)
    for value in (True, 1.0, "1"):
        with pytest.raises(ArgumentTypeError, match="start must be"):
            ops.ramp(1, value)
    with pytest.raises(ArgumentError, match="start must be at most 1000"):
        ops.ramp(1, 1001)
    assert_identical(ops.rotate(A, B, 1, np.float32(0)), [A, B])


def test_an_argument_that_sets_a_shape_gets_a_plan_for_each_value(kinds):
    assert [ops.ramp(n, n).tolist() for n in range(9)] == [[*range(n, 2 * n)] for n in range(9)]


def test_a_body_does_its_arithmetic_on_them_anew(scratch_registry):
    @opreg.define
    def descend(w, g, *, rate: float, step: int):
        return w - rate / (1 - 0.5**step) * g, g * step

    def call(step):
        rate = 1 / step
        expected = A - np.float32(rate / (1 - 0.5**step)) * B, B * step
        assert_identical(descend(A, B, step, rate), expected)

    assert new_plans(call, range(1, 40)) == 0
    with pytest.raises(opreg.OpError, match="division by zero"):
        descend(A, B, 0, 1.0)


def inverse_or_zero(t):
    try:
        return 1 / t
    except ZeroDivisionError:
        return 0.0


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, t: x * t if t > 0.25 else x - t,
        lambda x, t: x if t == 0.5 else x / t,
        lambda x, t: x * math.sqrt(t),
        lambda x, t: x * math.floor(8 * t) + round(t),
        lambda x, t: x * max(t, 0.3) - min(t, 0.1),
        lambda x, t: x * t if type(t) is float else x,
        lambda x, t: x + 1 if isinstance(t, float) else x + 2,
        lambda x, t: x * (t if type(t) is float else 1.5),
        lambda x, t: x * getattr(t, "value", t),
        lambda x, t: x * inverse_or_zero(t - 0.25),
        lambda x, t: x * len(f"{t}"),
        lambda x, t: x * float(np.exp(t)),
        lambda x, t: x[: int(5 * t)],
    ],
)
def test_a_body_may_do_anything_with_the_number(scratch_registry, formula):
    @opreg.define
    def anything(x, *, t: float):
        return formula(x, t)

    for t in (*RATES, *RATES[::-1]):
        assert_identical([anything(A, t)], [formula(A, t)])


def test_the_bits_are_those_of_a_fixed_value(scratch_registry):
    def formula(x, *, t: float):
        return ops.lrelu(x * t, t / 3) + abs(x) ** (10 * t)

    changing = opreg.define(formula, name="changing")
    for dtype in ("float16", "float32", "float64"):
        x = np.linspace(-2, 2, 101).astype(dtype)
        for t in (0.11, 0.13, 0.17, 0.19, 0.2, 0.3, 0.05):
            fixed = opreg.define(formula, registry=opreg.Registry())
            assert_identical([changing(x, t)], [fixed(x, t)])


def test_gradients_follow_them(kinds):
    for t in RATES[:8]:
        op = builder("rotate").add_inputs(A, B).add_floating_point_arguments(t, -t).build()
        assert_identical(opreg.vjp(op, A, B), [t * (A - B), t * (A + B)])


def test_a_graph_is_not_planned_again_for_a_fed_number(kinds):
    graph = opreg.Graph()
    x, t = graph.placeholder("x", (3,)), graph.placeholder("t", (), "float64")
    y = graph.output("y", ops.rotate(x + 1, B, t, 0.5)[0])
    graph.output("dx", graph.gradients(y, [x])["x"])

    def run(rate):
        expected = rate * (A + 1) - B / 2, np.full(3, rate, "float32")
        assert_identical(graph.run({x: A, t: rate}).values(), expected)

    assert new_plans(run, RATES) == 0


def test_a_root_that_turns_complex_is_refused(scratch_registry):
    @opreg.define
    def leaky(x, *, t: float):
        return ops.lrelu(x, t**0.5)

    assert [leaky(A, t * t)[1] for t in (1.0, 2.0, 3.0, 4.0)] == [-2, -4, -6, -8]
    with pytest.raises(ArgumentTypeError, match="slope must be a real number"):
        leaky(A, -4.0)


def test_each_branch_has_its_own_types(scratch_registry):
    @opreg.define
    def head(x, *, t: float):
        return x[:1] * t if t > 0.25 else x * t

    for t in (0.5, 0.75, 1.0, 2.0, 0.125, 0.0625):
        op = builder("head").add_inputs(A).add_floating_point_arguments(t).build()
        seed = B[:1] if t > 0.25 else B
        assert opreg.vjp(op, seed)[0].tolist() == [*seed * t, 0, 0][:3]


def test_a_special_value_is_planned_once_and_leaves_the_rest_open(scratch_registry):
    @opreg.define
    def decay(x, *, t: float):
        return x if t == 0 else x - t * x

    def call(t):
        assert_identical([decay(A, t)], [A - t * A])

    new_plans(call, [*RATES[:4], 0.0])
    assert new_plans(call, [x for rate in RATES for x in (rate, 0.0)]) == 0


def test_values_that_never_repeat_do_not_fill_the_cache(kinds):
    planner.plans.clear()
    for n in range(1000):
        opreg.execute(builder("ramp").add_integer_arguments(1, n).build())
    assert len(planner.plans) < 300
