"""A body in a spec, and what else such a spec may state."""

import numpy as np
import pytest

import opreg
from opreg.errors import CheckError, SpecError
from opreg.spec.independence import independent_axes
from opreg.spec.inference import resolve_call
from opreg.testing import assert_infers, check_op

pytestmark = pytest.mark.usefixtures("scratch_registry")

CENTRED = """
format = 1
name = "centred"
types.T = "floats"
iargs = [{ name = "axis", kind = "axis", default = -1 }]
inputs = [{ name = "x", type = "T" }]
body.mean = "x.sum(axis, keepdims=True) / x.shape[axis]"
body.y = "x - mean"
"""
OUTPUTS = 'outputs = [{ name = "y" }]\n'


@pytest.fixture
def load(tmp_path):
    def load(text, **files):
        for name, code in files.items():
            (tmp_path / f"{name}.py").write_text(code)
        (tmp_path / "op.toml").write_text(text)
        return opreg.load(tmp_path / "op.toml")[0]

    return load


def test_each_entry_may_use_those_before_it(load):
    load(CENTRED + OUTPUTS)
    assert opreg.ops.centred([[1.0, 3.0], [0, 8]]).tolist() == [[-1, 1], [-4, 4]]
    assert_infers("centred", ["float16[N, 3]"], ["float16[N, 3]"])


def test_an_entry_has_a_tensors_operators_and_inputs_need_no_type(load):
    entries = {
        "inside": "(x > 0) & ~(x > 2) | (x == 5)",
        "picked": "(x.T @ x)[..., [1, 0]][None, :len(x.shape) - 1] % 7 // 2",
    }
    lines = "".join(f'body.{name} = "{text}"\n' for name, text in entries.items())
    outputs = 'outputs = [{ name = "inside" }, { name = "picked" }]'
    load(f'format = 1\nname = "many"\ninputs = [{{ name = "x" }}]\n{lines}{outputs}')
    x = np.array([[1, 5], [3, -2]])
    for found, text in zip(opreg.ops.many(x), entries.values(), strict=True):
        np.testing.assert_array_equal(found, eval(text), strict=True)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('outputs = [{ name = "z" }]', "'z' is not an entry of the body"),
        (OUTPUTS + 'body.a = "b"\nbody.b = "x"', "body.a: unknown name 'b'"),
        (OUTPUTS + 'body.x = "y"', "'x' is defined twice"),
        (OUTPUTS + 'body.a = "x.tolist()"', "not allowed"),
        (OUTPUTS + 'body.a = "x.origin"', "x has no 'origin'"),
        (OUTPUTS + 'body.a = "x._tracer"', "not allowed"),
        (OUTPUTS + "body.a = 3", "expected an expression"),
    ],
)
def test_a_mistake_is_refused_at_load(load, more, words):
    with pytest.raises(SpecError, match=words):
        load(CENTRED + more)


def test_a_stated_kernel_and_gradient_are_used(load):
    load(
        CENTRED + OUTPUTS + 'kernel = "k.py"\ngradient.x = "7 * grad.y"',
        k="centred = lambda x: 2 * x",
    )
    op = opreg.DynamicCustomOp.builder("centred").add_inputs([1.0]).build()
    assert (opreg.execute(op)[0], opreg.vjp(op, [1.0])[0]) == (2, 7)
    graph = opreg.Graph()
    graph.output("y", graph.ops.centred(graph.placeholder("x", (1,)) + 1) + 1)
    assert graph.run({"x": [1]})["y"] == 5


RIGHT = "def centred(x, axis):\n    return x - x.mean(axis, keepdims=True) if x.size else x"
WRONG = "def centred(x):\n    return x - x.mean() if x.size else x"


@pytest.mark.parametrize(
    ("more", "check"),
    [
        ('outputs = [{ name = "y", shape = "[*x.shape, 1]" }]', "shapes"),
        ('outputs = [{ name = "y", type = "float64" }]', "shapes"),
        (OUTPUTS + 'gradient.x = "grad.y"', "gradient"),
        (OUTPUTS + 'twin = "wrong.py"', "values"),
        (OUTPUTS + 'kernel = "wrong.py"', "values"),
        (OUTPUTS + 'kernel = "wrong.py"\ntwin = "wrong.py"', "values.*against the body"),
        (OUTPUTS + 'independent = "all"', "independent axes"),
    ],
)
def test_whatever_is_stated_is_held_against_the_body(load, more, check):
    load(CENTRED + more, wrong=WRONG)
    with pytest.raises(CheckError, match=rf"\[{check}"):
        check_op("centred")


def test_what_is_rightly_stated_passes(load):
    stated = 'outputs = [{ name = "y", type = "T", shape = "x.shape" }]\ntwin = "right.py"\n'
    load(CENTRED + stated + 'gradient.x = "centred(grad.y, axis)"', right=RIGHT)
    assert all(count for part, count in check_op("centred", calls=6).items() if part != "examples")


@pytest.mark.parametrize(
    ("function", "x_axes", "w_axes"),
    [
        (lambda x, w: x * w, {0, 1}, {0}),
        (lambda x, w: (x * w).sum(1), {0}, set()),
        (lambda x, w: x * w - x.mean(0), {1}, {0}),
        (lambda x, w: x * w / x.shape[0], {1}, {0}),
        (lambda x, w: x * w + np.arange(4.0), {0}, set()),
        (lambda x, w: x + x.T + w, set(), set()),
        (lambda x, w: x.T @ w[:, None], {1}, set()),
        (lambda x, w: (x + 1, w + 1), set(), set()),
    ],
)
def test_independent_axes_are_those_that_every_op_can_cut(function, x_axes, w_axes):
    opreg.define(function, name="cut")
    resolved = resolve_call(opreg.default_registry["cut"], [np.ones((4, 4)), np.ones(4)], {})
    assert [set(cuts) for cuts in independent_axes(resolved)[0]] == [x_axes, w_axes]


def test_a_mean_of_integers_may_lose_what_a_float32_sum_does(load):
    text = 'format = 1\nname = "scaled"\ninputs = [{ name = "x", type = "int64" }]\n'
    load(text + 'body.y = "x * (1 / sqrt(reduce_mean(x * x, -1, True)))"\n' + OUTPUTS)
    assert check_op("scaled")["kernel"]
