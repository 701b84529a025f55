"""Every op, and a user's, under JAX's transformations."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

import opreg
from opreg.interop.jax import op
from opreg.spec.binding import name_inputs
from tests.support import OPS, USER_OP, assert_identical, example_call, has_true_gradient

pytestmark = pytest.mark.usefixtures("user_op")


@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_works_under_jit_vmap_and_eval_shape_and_passes_check_grads(name):
    call = example_call(name, "float64")
    floats = [i for i, x in enumerate(call.inputs) if x is not None and x.dtype.kind == "f"]
    floats = floats or [0] * bool(call.inputs)

    def function(*given):
        inputs = [
            dict(zip(floats, given, strict=True)).get(i, x) for i, x in enumerate(call.inputs)
        ]
        return jax.tree.leaves(op(name)(**name_inputs(call.spec, inputs), **call.arguments))

    arrays, expected = [call.inputs[i] for i in floats], call.run()
    with jax.enable_x64(True):
        assert_identical(map(np.asarray, function(*arrays)), expected)
        if call._resolved.found:
            with pytest.raises(opreg.OpError, match="jit"):
                jax.jit(function)(*arrays)
        elif arrays:
            mapped = jax.jit(jax.vmap(function))(*(np.stack([np.roll(x, 1), x]) for x in arrays))
            assert_identical([np.asarray(y)[1] for y in mapped], expected)
            shapes = [y.shape for y in jax.eval_shape(function, *arrays)]
            assert shapes == [y.shape for y in expected]
        if has_true_gradient(call.spec) and expected[0].dtype == "float64":
            check_grads(
                lambda *x: [y for y in function(*x) if y.dtype.kind == "f"],
                arrays,
                1,
                ["rev"],
                eps=1e-6,
            )


def test_dtypes_follow_the_x64_setting():
    for run in (lambda f: f, jax.jit):
        for wide, index in ((False, "int32"), (True, "int64")):
            with jax.enable_x64(wide):
                assert run(op("argmax"))(jnp.arange(3.0)).dtype == index


def test_second_gradients_bfloat16_and_refusals():
    assert jax.grad(jax.grad(lambda x: op(USER_OP)(x, 1.5)))(2.0) == 3
    assert jax.jit(lambda x: op("multiply")(x, 3))(jnp.bfloat16(1.5)) == jnp.bfloat16(4.5)
    with pytest.raises(opreg.OpError, match="do not broadcast"):
        jax.jit(op("add"))(jnp.ones(2), jnp.ones(3))
    with jax.default_device("gpu"), pytest.raises(opreg.OpError, match="device gpu"):
        jax.eval_shape(op("abs"), jax.ShapeDtypeStruct((2,), "float32"))


def test_a_traced_python_number_takes_its_dtype_as_a_plain_one_does():
    for number, dtype in ((2, "float32"), (2.0, "float16"), (2, "int8")):
        found = jax.jit(op("multiply"))(number, jnp.arange(3, dtype=dtype))
        assert (found.dtype, found.tolist()) == (dtype, [0, 2, 4])


def test_indices_that_an_op_computed_need_no_gradient():
    largest = jax.grad(lambda x: op("gather")(x, op("argmax")(x)))
    assert largest(jnp.arange(3.0)).tolist() == [0, 0, 1]


def test_plain_ops_take_a_bfloat16_array_as_it_is():
    found = opreg.ops.abs(jnp.array([-1.5], "bfloat16"))
    assert (found.dtype.name, found.tolist()) == ("bfloat16", [1.5])
