"""A model's functions, its operator sets and the order of its nodes."""

import itertools
from statistics import NormalDist

import numpy as np
import pytest

import opreg
from opreg.interop.onnx import load
from tests.interop.onnx_models import model_of
from tests.support import SCALE_SPEC, write_scale

X = "(float[2] x) => (float[2] y)"


def function(text, opsets='"": 18, "my": 1', domain="my"):
    return f'<domain: "{domain}", opset_import: [{opsets}]> {text}\n'


def result(nodes, functions="", more=', "my": 1', registry=None):
    model = model_of(f"{X} {{ {nodes} }} {functions}", 18, more)
    return load(model, registry=registry).run({"x": [-1, 2]})["y"].tolist()


LEAKS = "".join(
    map(
        function,
        [
            "Half<s: float = 0.5>(a) => (b) { b = LeakyRelu<alpha: float = @s>(a) }",
            "Bare<s>(a) => (b) { b = LeakyRelu<alpha: float = @s>(a) }",
            "Quarter<t: float = 0.25>(a) => (b) { b = my.Half<s: float = @t>(a) }",
            "Passes<t>(a) => (b) { b = my.Half<s: float = @t>(a) }",
            "Shadows<s: float = 8.0>(a) => (b) { b = my.Half(a) }",
            "Adds<v: tensor = float[2] {10, 20}>(a) => (b)"
            " { c = Constant<value: tensor = @v>() b = Add(a, c) }",
        ],
    )
)


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("y = my.Half(x)", [-0.5, 2]),
        ("y = my.Half<s = 0.0>(x)", [0, 2]),
        ("a = my.Half<s = 3.0>(x) y = my.Half(a)", [-1.5, 2]),
        ("y = my.Bare(x)", [np.float32(-0.01), 2]),
        ("y = my.Quarter(x)", [-0.25, 2]),
        ("y = my.Quarter<t = 4.0>(x)", [-4, 2]),
        ("y = my.Passes(x)", [-0.5, 2]),
        ("y = my.Shadows<s = 4.0>(x)", [-0.5, 2]),
        ("y = my.Adds(x)", [9, 22]),
    ],
)
def test_an_attribute_is_the_calls_or_else_the_functions_default_or_else_the_ops(nodes, expected):
    assert result(nodes, LEAKS) == expected


@pytest.mark.parametrize(
    ("nodes", "body", "expected"),
    [
        ("y = my.F(x)", "(a, low) => (b) { b = Clip(a, low) }", [-1, 2]),
        ("y = my.F(x)", "(a) => (b, c) { c = Neg(a) b = Add(c, c) }", [2, -4]),
        ('"", y = my.F(x)', "(a) => (b, c) { b = Neg(a) c = Add(b, b) }", [2, -4]),
        ("y = my.F(x)", "(a) => (a) { b = Neg(a) }", [-1, 2]),
        ("u, v = my.F(x) y = Mul(u, v)", "(a) => (b, b) { b = Neg(a) }", [1, 4]),
        ("y = my.F(x)", "(y) => (x) { x = Neg(y) }", [1, -2]),
        ("t__1 = my.F(x) y = my.F(t__1)", "(a) => (b) { t = Neg(a) b = Add(t, t) }", [-4, 8]),
        ("y = my.F(x)", "(a) => (b) { b = Add(t, t) t = Neg(a) }", [2, -4]),
    ],
)
def test_a_functions_tensors_are_bound_to_those_of_its_call(nodes, body, expected):
    assert result(nodes, function(f"F{body}")) == expected


def test_overloads_are_told_apart():
    model = model_of(
        f"{X} {{ a = my.F(x) y = my.F(a) }}"
        + function("F(a) => (b) { b = Neg(a) }")
        + function("F(a) => (b) { b = Relu(a) }")
    )
    with pytest.raises(opreg.OpError, match="F has two definitions"):
        load(model)
    model.functions[1].overload = model.graph.node[1].overload = "positive"
    assert load(model).run({"x": [-1, 2]})["y"].tolist() == [1, 0]


def test_functions_may_nest_deeper_than_python_recurses():
    chain = (f"F{n}(a) => (b) {{ b = my.F{n + 1}(a) }}" for n in range(2000))
    functions = map(function, [*chain, "F2000(a) => (b) { b = Neg(a) }"])
    assert result("y = my.F0(x)", "".join(functions)) == [1, -2]


@pytest.mark.parametrize(
    ("opsets", "body", "expected"),
    [
        ('"": 15', "b = Relu(a)", [0, 2]),
        ('"": 15', "m = ReduceMean<axes = [0]>(a) b = Sub(a, m)", [-1.5, 1.5]),
        ('"ai.onnx": 11', "u = Unsqueeze<axes = [0]>(a) b = Squeeze<axes = [0]>(u)", [-1, 2]),
        ('"": 20', "b = Gelu(a)", [x * NormalDist().cdf(x) for x in (-1, 2)]),
        ('"": 20, "": 11', "b = Gelu(a)", [x * NormalDist().cdf(x) for x in (-1, 2)]),
    ],
)
def test_a_functions_ops_are_those_of_its_own_opset(opsets, body, expected):
    found = result("y = my.F(x)", function(f"F(a) => (b) {{ {body} }}", opsets))
    assert found == pytest.approx(expected, 1e-6)


def test_a_domain_need_only_be_imported_by_the_function_that_uses_it(tmp_path):
    registry = opreg.default_registry.copy()
    claim = 'onnx = { op = "Scale", domain = "own", since = 3, attributes.by = "factor" }'
    opreg.load(write_scale(tmp_path, SCALE_SPEC + claim), registry=registry)
    functions = function("F(a) => (b) { b = inner.G(a) }", '"inner": 1') + function(
        "G(a) => (b) { b = own.Scale<by = 4.0>(a) }", '"own": 3', "inner"
    )
    assert result("y = my.F(x)", functions, registry=registry) == [-4, 8]


def test_a_function_stands_for_a_standard_op_that_its_opset_does_not_have_yet():
    assert result("y = Gelu(x)", function("Gelu(a) => (b) { b = Neg(a) }", domain="")) == [1, -2]


@pytest.mark.parametrize(
    ("opset", "more"), [(13, ', "": 11'), (11, ', "": 13'), (13, ', "ai.onnx": 11')]
)
def test_of_two_versions_of_a_domain_the_highest_binds(opset, more):
    model = model_of("(float[1, 2, 2] x) => (y) { y = Softmax(x) }", opset, more)
    assert load(model).run({"x": np.ones((1, 2, 2))})["y"].tolist() == [[[0.5, 0.5], [0.5, 0.5]]]


def test_nodes_may_come_in_any_order():
    nodes = ["a = Neg(x)", "b = my.Half(a)", "c = Add(a, b)", "y = Mul(c, x)"]
    for order in itertools.permutations(nodes):
        assert result(" ".join(order), LEAKS) == [-2, -6]


def test_nodes_that_are_in_order_stay_in_theirs():
    graph = load(model_of(f"{X} {{ a = Neg(x) b = Exp(a) c = Abs(x) y = Add(b, c) }}"))
    assert sorted("ycba", key=lambda name: graph[name].origin.index) == ["a", "b", "c", "y"]


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ("y = Neg(a) a = Neg(y)", "a cycle: y -> a -> y"),
        ("y = my.Half(x, x)", "a call of Half has more inputs"),
        ("y, z = my.Half(x)", "a call of Half has more inputs or outputs"),
        ("y = my.Half<s = 1>(x)", "Mismatched attribute type"),
        ("y = my.Peeks(x)", "nothing before it makes the tensor 'x__1'"),
    ],
)
def test_an_inconsistent_structure_is_refused_with_the_cause(nodes, words):
    with pytest.raises(opreg.OpError, match=words):
        result(nodes, LEAKS + function("Peeks(a) => (b) { b = Add(a, x) }"))
