"""A plan that is filled in from a template gives the bits of one made for its own shapes."""

import functools
import operator
import random
from contextvars import copy_context

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.key import with_absent
from opreg.errors import ShapeError
from opreg.graph import stage
from opreg.program import planner, resizing
from opreg.shapes import sizes
from opreg.shapes.templates import Family
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec.binding import bind
from tests.support import OPS

LENGTHS = [5, 6, 7, 9, 11, 12, 13, 2, 3, 1, 0, 4, 8, 16, 33, 64, 17]
RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape, np.float32)


def outcome(function):
    try:
        return [(y.shape, y.dtype, y.tobytes()) for y in function()]
    except opreg.OpError as error:
        return type(error), str(error)


def planned(spec, inputs, arguments):
    """Return the plan that a call gets, having held it against a fresh one."""
    inputs, plans = with_absent(inputs), []

    def run():
        plans.append(planner.plan_for(spec, inputs, arguments))
        return plans[0].run(inputs)

    assert outcome(run) == outcome(lambda: planner.make_plan(spec, inputs, arguments).run(inputs))
    return plans and plans[0]


@pytest.fixture(autouse=True)
def fresh_plans():
    planner.plans.clear()
    resizing.families.clear()


def test_arithmetic_on_sizes_is_that_on_ints_wherever_its_checks_pass():
    operators = [
        operator.add,
        operator.sub,
        operator.mul,
        operator.floordiv,
        operator.mod,
        min,
        max,
    ]
    operators += [
        operator.eq,
        operator.le,
        lambda a, b: a * b // b,
        lambda a, b: abs(a) + int(b / 2),
    ]
    served = 0
    for seed in range(300):

        def formula(numbers, seed=seed):
            draw, values = random.Random(seed), [*numbers, 2, -3]
            for _ in range(6):
                values.append(draw.choice(operators)(*draw.choices(values, k=2)))
            return values

        family = Family(patience=1)
        for numbers in np.random.default_rng(seed).integers(0, 9, (12, 2)).tolist():
            if (found := family.member(numbers, formula)) is not None:
                served += 1
                assert found == formula(numbers)
    assert served > 1000


def test_polynomials_divide_with_no_check_but_for_zero():
    def divide():
        sizes.trial.set(trial := sizes.Trial([3, 4]))
        a, b = sizes.number(0), sizes.number(1)
        assert (6 * (a + 1) * b) // (2 * a + 2) == 3 * b
        return trial.checks

    assert len(copy_context().run(divide)) == 1


@pytest.mark.parametrize("name", OPS)
def test_each_example_at_many_sizes(name):
    spec = opreg.default_registry[name]
    for example in [example for example in spec.examples if not example.error][:2]:
        types = [x and parse_tensor_type(x) for x in example.inputs]
        dims = [n for x in types if x for n in x.shape if not isinstance(n, int)]
        symbols = sorted({s for n in dims for s in n.free_symbols}, key=str)
        if any(
            isinstance(v, str) and v.isupper() and len(v) == 1 for v in example.arguments.values()
        ):
            continue
        for length in LENGTHS[:14] if symbols else ():
            values = {symbol: length + at * (length % 3) for at, symbol in enumerate(symbols)}
            inputs = [
                x
                and RNG.uniform(
                    0, 1.9, [n if isinstance(n, int) else int(n.subs(values)) for n in x.shape]
                ).astype(x.dtype)
                for x in types
            ]
            planned(spec, *bind(spec, inputs, example.arguments))


CALLS = {
    "add": lambda n: ([normal(n, 5), normal(5)], {}),
    "tanh": lambda n: ([normal(7, 2 * n).T[::2]], {}),
    "reduce_sum": lambda n: ([normal(3, n).astype("float16")], {"axes": [1]}),
    "matmul": lambda n: ([normal(n, 4), normal(4, n + 1)], {}),
    "reshape": lambda n: ([normal(n, 6)], {"shape": [2 * n, 3]}),
    "concat": lambda n: ([normal(n, 2), normal(3, 2)], {"axis": 0}),
    "moments": lambda n: ([normal(4, n)], {"axes": [1]}),
    "conv": lambda n: ([normal(1, 2, n + 3), normal(3, 2, 3)], {"stride": 2}),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_new_shape_is_not_planned_afresh(name, monkeypatch):
    spec = opreg.default_registry[name]
    for length in [*LENGTHS, *range(100, 108)]:
        planned(spec, *bind(spec, *CALLS[name](length)))
    inputs, arguments = bind(spec, *CALLS[name](109))
    wanted = planner.make_plan(spec, with_absent(inputs), arguments)
    with monkeypatch.context() as patched:
        patched.setattr(planner, "make_plan", None)
        plan = planner.plan_for(spec, with_absent(inputs), arguments)
    assert plan.resolved.outputs == wanted.resolved.outputs
    assert plan.output_types() == wanted.output_types()


def test_a_refusal_has_the_numbers_in_it():
    for length in LENGTHS:
        ops.add(normal(length, 2), normal(length, 1))
    with pytest.raises(ShapeError, match=r"\[40, 2\] and \[41, 1\]"):
        ops.add(normal(40, 2), normal(41, 1))


def test_a_body_may_use_a_size_in_any_way(scratch_registry):
    @opreg.define
    def odd(x):
        n = x.shape[0]
        y = x / n + x * n**-0.5 if n % 3 else sum(x[at] for at in range(n)) * x
        return y * len({n, x.shape[1]})

    for n in LENGTHS[:9] * 2:
        x = normal(n, 11)
        y = x / n + x * n**-0.5 if n % 3 else x.sum(0) * x
        np.testing.assert_allclose(odd(x), y * len({n, 11}), 1e-4, 1e-5)


def test_outputs_may_be_inputs_and_inputs_unaligned(scratch_registry):
    swap = opreg.define(lambda a, b: (a + b, a - b), name="swap")
    for n in range(2, 14):
        a, b = normal(n), normal(n)
        shifted = np.frombuffer(b"\0" + a.tobytes(), "float32", offset=1)[::-1]
        np.testing.assert_array_equal(swap(shifted, b)[0], a[::-1] + b)
        wanted = a + b, a - b
        swap(a, b, out=(a, b))
        np.testing.assert_array_equal((a, b), wanted)


def network():
    graph = opreg.Graph()
    x, shape = graph.placeholder("x", ("N", "T", 8)), graph.placeholder("shape", (2,), "int64")
    y = ops.gelu(x @ np.linspace(-1, 1, 128, dtype="float32").reshape(8, 16))
    places = ops.cast(graph.ops.range(x.shape[1]), "float32")
    y = ops.softmax(y @ ops.permute(y, [0, 2, 1]) / 4 + places) @ y
    graph.output("y", ops.reshape(y / x.shape[1], shape))
    graph.output("total", ops.reduce_sum(y * y))
    return graph


@pytest.mark.parametrize("optimize", [True, False])
def test_a_graph_is_rewritten_for_few_of_its_shapes(optimize, monkeypatch):
    graph, rewrites, lower = network(), [], stage.Lowering.lower
    for length in [*LENGTHS, *range(18, 60)]:
        feeds = {"x": normal(2, length, 8), "shape": [2 * length, 16]}
        with monkeypatch.context() as patched:
            patched.setattr(stage.Lowering, "lower", lambda *a: rewrites.append(lower(*a)))
            found = outcome(lambda f=feeds: graph.run(f, optimize=optimize).values())
        assert found == outcome(lambda f=feeds: network().run(f, optimize=optimize).values())
    assert len(rewrites) < 12


def test_a_feed_that_does_not_fit_is_refused_by_name():
    graph = network()
    for length in LENGTHS[:4]:
        graph.run({"x": normal(2, length, 8), "shape": [2 * length, 16]})
    with pytest.raises(ShapeError, match=r"node reshape.*\[41, 16\]"):
        graph.run({"x": normal(2, 20, 8), "shape": [41, 16]})


@pytest.mark.parametrize(
    "factor",
    [
        functools.cache(lambda n: n // 2),
        lambda n: {"8": 5}.get(str(n), 1),
        lambda n: len(f"{(n,)}"),
        lambda n: np.array([n]).itemsize + (np.array([n]).dtype == object),
    ],
)
def test_a_body_that_could_tell_a_size_from_an_int_gets_only_ints(factor, scratch_registry):
    scaled = opreg.define(lambda x: x * factor(x.shape[0]), name="scaled")
    for n in range(2, 20):
        assert scaled(np.ones(n)).tolist() == [factor(n)] * n
