"""Every op, and a user's, under JAX's transformations."""

import subprocess

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

import opreg
from opreg.backends.cpu.toolchain import compiler
from opreg.interop.jax import op, running
from opreg.spec.binding import name_inputs
from tests.support import OPS, ROOT, USER_OP, assert_identical, example_call, has_true_gradient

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


def lowered(function, *arrays):
    return jax.jit(function).lower(*arrays).as_text()


def test_c_kernels_and_their_gradients_need_no_python_and_a_python_kernel_is_called_back():
    @opreg.define
    def gated(x, w):
        return opreg.ops.softmax(x @ w) * x

    x = jnp.linspace(0, 1, 9).reshape(3, 3)
    for dtype in ("float32", "float16", "bfloat16"):
        ours = jax.value_and_grad(lambda x: op(USER_OP)(op("gated")(x, x.T), 2).sum())
        theirs = jax.value_and_grad(lambda x: (2 * (jax.nn.softmax(x @ x.T) * x) ** 2).sum())
        assert "callback" not in lowered(ours, x.astype(dtype))
        for a, b in zip(jax.jit(ours)(x.astype(dtype)), theirs(x), strict=True):
            np.testing.assert_allclose(
                a.astype("float32"), b, 4 * jnp.finfo(dtype).eps.item(), jnp.finfo(dtype).eps.item()
            )
    opreg.register_kernel("abs", lambda x: abs(x) + 1)
    assert "callback" in lowered(op("abs"), x)
    assert jax.jit(op("abs"))(jnp.array([-2.0])).tolist() == [3]


def test_a_fault_in_the_data_is_raised_with_its_message():
    with pytest.raises(Exception, match=r"gather: .*7"):
        jax.jit(op("gather"))(jnp.ones(3), jnp.array([7])).block_until_ready()


def test_the_shim_compiles_without_a_warning():
    flags = "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-isystem", jax.ffi.include_dir()
    assert subprocess.run([*compiler(), *flags, running.SHIM]).returncode == 0


def test_without_a_compiler_built_in_ops_are_called_back(python, tmp_path):
    code = "import jax, opreg; print(jax.jit(opreg.interop.jax.op('abs'))(-2.0))"
    assert python(code, CC="no-such-cc", OPREG_CACHE_DIR=str(tmp_path)).strip() == "2.0"


@pytest.mark.parametrize("mode", [lambda f: f, jax.jit])
def test_derivatives_of_any_order_in_either_mode(mode):
    def loss(square, pool, softmax):
        return lambda x: pool(square(softmax(x) + x).reshape(1, 1, 4)).prod()

    ours = loss(op(USER_OP), lambda x: op("pool")(x, "max", 2), op("softmax"))
    theirs = loss(jnp.square, lambda x: jnp.maximum(x[..., :-1], x[..., 1:]), jax.nn.softmax)
    x, forward, back = jnp.array([0.5, -1.5, 1.0, 0.25]), jax.jacfwd, jax.jacrev
    for first, second in ((forward, forward), (forward, back), (back, forward), (back, back)):
        np.testing.assert_allclose(mode(first(second(ours)))(x), jax.hessian(theirs)(x), 1e-4, 1e-5)


def test_a_batch_of_tangents_is_transposed():
    x = jnp.arange(3.0)
    linear = jax.vmap(lambda t: jax.jvp(op("sin"), (x,), (t,))[1])
    (found,) = jax.linear_transpose(linear, jnp.ones((2, 3)))(jnp.ones((2, 3)))
    np.testing.assert_allclose(found, [np.cos(x)] * 2, 1e-6)


def test_a_gradient_that_reads_a_saved_output_refuses_a_second_one():
    opreg.load(ROOT / "examples/ops/rms_norm", replace=True)
    x, gain = jnp.array([[1.0, 2.0, 4.0]]), jnp.ones(3)
    loss = lambda x: op("rms_norm")(x, gain).prod()  # noqa: E731
    np.testing.assert_allclose(jax.vmap(jax.grad(loss))(x[None])[0], jax.grad(loss)(x), 1e-6)
    with pytest.raises(opreg.OpError, match=r"saved output|no gradient"):
        jax.hessian(loss)(x)


def test_vmap_is_one_call_where_it_can_be_and_a_loop_elsewhere():
    x = jnp.arange(24.0).reshape(4, 6)
    text = lowered(jax.vmap(jax.vmap(lambda row: op("top_k")(row, 2))), x.reshape(2, 2, 6))
    assert (text.count("custom_call"), "while" in text) == (1, False)
    looped = jax.vmap(lambda row: op("cumsum")(row.reshape(2, 3)), 0, 2)
    assert "while" in lowered(looped, x)
    np.testing.assert_array_equal(looped(x), x.cumsum(1).T.reshape(2, 3, 4))


def test_a_traced_scalar_compiles_once_and_has_no_gradient():
    traces, x = [], jnp.array([-2.0, 3.0])

    @jax.jit
    def step(slope):
        traces.append(slope)
        return jax.value_and_grad(lambda x: op("lrelu")(x, slope).sum())(x)

    for slope in np.arange(10) / 4:
        value, gradient = step(slope)
        assert (value, gradient.tolist()) == (3 - 2 * slope, [slope, 1])
    assert len(traces) == 1
    assert jax.vmap(lambda s: op("lrelu")(x, s))(jnp.arange(2.0)).tolist() == [[0, 3], [-2, 3]]
    with pytest.raises(opreg.OpError, match="slope is an argument"):
        jax.grad(lambda slope: op("lrelu")(x, slope).sum())(0.5)
    with pytest.raises(opreg.OpError, match="decides the shape"):
        jax.jit(op("range"))(3.0)


@pytest.mark.parametrize("mode", [lambda f: f, jax.jit])
def test_without_x64_an_output_saturates_and_an_input_is_widened(mode):
    wide = {"name": "x", "type": "int64"}
    outputs = [wide | {"name": "y", "shape": "x.shape"}]
    opreg.register(
        opreg.OpSpec(name="doubled", inputs=[wide], outputs=outputs, body=lambda x: x * 2)
    )
    assert mode(lambda x: op("cast")(x, "int64"))(jnp.array([3e9, -3e9])).tolist() == [
        2**31 - 1,
        -(2**31),
    ]
    assert mode(op("doubled"))(jnp.array([3, 2**30])).tolist() == [6, 2**31 - 1]


def test_sharded_arrays_and_shard_map_behave_as_with_jnp(python):
    code = """
        import jax, jax.numpy as jnp, numpy as np, opreg
        from jax.sharding import AxisType, NamedSharding, PartitionSpec as P

        multiply, total, exp = map(opreg.interop.jax.op, ("multiply", "reduce_sum", "exp"))
        for kind in (AxisType.Auto, AxisType.Explicit):
            mesh = jax.make_mesh((2,), ("i",), axis_types=(kind,))
            x = jax.device_put(jnp.arange(8.0).reshape(4, 2) - 1, NamedSharding(mesh, P("i")))
            assert opreg.ops.abs(x).sum() == 22
            with jax.set_mesh(mesh):
                assert multiply(x, 2).sharding.is_equivalent_to(x.sharding, 2)
                assert total(x, 1).sharding.spec == P("i")
                slopes = jax.grad(lambda x: exp(x).sum())(x)
                assert np.allclose(slopes, np.exp(x)) and not slopes.sharding.is_fully_replicated
                each = lambda x, w: jax.lax.psum(multiply(x, w).sum(), "i")
                shared = jax.shard_map(each, in_specs=(P("i"), P()), out_specs=P())
                for mode in (lambda f: f, jax.jit):
                    assert mode(jax.grad(shared, 1))(x, jnp.float32(3)) == 20
                    assert np.array_equal(mode(lambda x: total(x, 0))(x), [8, 12])
                    assert np.array_equal(mode(jax.vmap(total))(x), [-1, 3, 7, 11])
                    loss = lambda x, w: total(multiply(multiply(x, x), w))
                    dx, dw = mode(jax.grad(loss, (0, 1)))(x, jnp.ones(2))
                    assert np.array_equal(dx, 2 * x) and np.array_equal(dw, [36, 56])
            assert np.array_equal(jax.jit(jax.grad(lambda x: total(multiply(x, x))))(x), 2 * x)
        second = jax.device_put(jnp.ones(2), jax.devices()[1])
        print(multiply(second, 2).devices() == second.devices())
    """
    assert python(code, XLA_FLAGS="--xla_force_host_platform_device_count=2").strip() == "True"
