import numpy as np
import pytest

import opreg


def op_of(name, *inputs, **arguments):
    return (
        opreg.DynamicCustomOp.builder(name).add_inputs(*inputs).set_arguments(**arguments).build()
    )


def test_each_gradient_has_its_inputs_shape_and_dtype():
    x, y = np.ones((2, 3), "float32"), np.array([1.0, 2.0, 3.0])
    dx, dy = opreg.vjp(op_of("multiply", x, y), np.ones((2, 3)))
    np.testing.assert_array_equal(dx, np.array([y, y], "float32"), strict=True)
    np.testing.assert_array_equal(dy, np.full(3, 2.0), strict=True)


def test_integers_and_absent_inputs_get_none_and_constant_pieces_get_zeros():
    assert opreg.vjp(op_of("Pow", [3.0], [2]), [1.0]) == (6, None)
    assert opreg.vjp(op_of("global_pool", [[[1.0]]], pooling_type="sum"), [[1.0]]) == (1, None)
    assert opreg.vjp(op_of("sign", [3.0]), [1.0]) == (0,)


def test_a_gradient_is_never_the_callers_own_array():
    g = np.ones(2)
    (dx,) = opreg.vjp(op_of("cast", [1.0, 2.0], dtype="float64"), g)
    assert not np.shares_memory(dx, g)


def test_the_arrays_of_an_in_place_op_are_left_alone():
    x = np.array([-2.0])
    op = opreg.DynamicCustomOp.builder("abs").add_inputs(x).call_inplace().build()
    assert (opreg.vjp(op, [1.0]), x) == ((-1,), -2)


@pytest.mark.parametrize(
    ("op", "gradients", "words"),
    [
        (op_of("abs", [1.0]), [[1.0, 2.0]], r"the gradient of y: it must have shape \[1\]"),
        (op_of("abs", [1.0]), [], "give a gradient for each of y"),
    ],
)
def test_a_gradient_that_cannot_be_had_is_refused_by_name(op, gradients, words):
    with pytest.raises(opreg.OpError, match=words):
        opreg.vjp(op, *gradients)


def test_an_op_with_no_gradient_is_named(scratch_registry):
    opreg.register(scratch_registry["abs"].replace(gradient={}), replace=True)
    with pytest.raises(opreg.OpError, match="abs has no gradient for its input x"):
        opreg.vjp(op_of("abs", [1.0]), [1.0])


@pytest.mark.parametrize(
    "rule",
    [
        "where(x == 0, 9 * grad.y, grad.y)",
        "where(0 != x, grad.y, 9 * grad.y)",
        "grad.y * (x == y) * 8 * (x != 2) + grad.y",
        lambda ops, x, grad: ops.where(x == 0, 9 * grad.y, grad.y),
        lambda ops, x, grad: ops.where(np.zeros(3) != x, grad.y, 9 * grad.y),
    ],
)
def test_equality_in_a_gradient_compares_elements(scratch_registry, rule):
    opreg.register(scratch_registry["abs"].replace(gradient={"x": rule}), replace=True)
    assert opreg.vjp(op_of("abs", [0.0, 2.0, -1.0]), np.ones(3))[0].tolist() == [9, 1, 1]


def test_a_gradient_cannot_branch_on_an_equality(scratch_registry):
    rule = "grad.y if x == 0 else -grad.y"
    opreg.register(scratch_registry["abs"].replace(gradient={"x": rule}), replace=True)
    with pytest.raises(opreg.OpError, match="cannot branch on a tensor"):
        opreg.vjp(op_of("abs", [0.0]), [1.0])


def test_only_the_inputs_asked_for_get_a_gradient():
    op, g = op_of("multiply", [1.0, 2.0], [3.0, 4.0]), np.array([1.0, 10.0])
    for _ in range(2):
        assert opreg.vjp(op, g, inputs=[1])[0] is None
        assert opreg.vjp(op, g, inputs=[1])[1].tolist() == [1, 20]
        assert opreg.vjp(op, g, inputs=range(1))[0].tolist() == [3, 40]
        assert opreg.vjp(op, g, inputs=()) == (None, None)
    with pytest.raises(opreg.OpError, match="multiply: there is no input 2 among its 2"):
        opreg.vjp(op, g, inputs=[2])
    with pytest.raises(opreg.OpError, match="inputs must list positions"):
        opreg.vjp(op, g, inputs="x")


def test_a_repeated_call_follows_the_layout_and_dtype_of_its_gradients():
    op = op_of("exp", np.zeros((2, 2)))
    g = np.array([[1.0, 2.0], [3.0, 4.0]])
    for seed in (g, g.T, g.astype("float32"), g.astype(">f8"), np.broadcast_to(g[0], (2, 2))) * 2:
        np.testing.assert_array_equal(opreg.vjp(op, seed)[0], seed.astype(float), strict=True)
