"""Every op, and a user's, as a function of TensorFlow's tensors."""

import numpy as np
import pytest
import tensorflow as tf

import opreg
from opreg.interop.tensorflow import op
from opreg.spec.binding import name_inputs
from tests.support import (
    OPS,
    USER_OP,
    assert_identical,
    builder_of,
    example_call,
    has_true_gradient,
)

pytestmark = [pytest.mark.usefixtures("user_op"), pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_gives_its_values_shapes_and_gradients_eagerly_and_in_a_function(name):
    call = example_call(name, "float64")
    places = [at for at, x in enumerate(call.inputs) if x is not None]
    expected, tensors = call.run(), [tf.constant(call.inputs[at]) for at in places]
    is_smooth = has_true_gradient(call.spec) and expected[0].dtype == "float64"

    def function(*given):
        inputs = [*map(dict(zip(places, given, strict=True)).get, range(len(call.inputs)))]
        with tf.GradientTape() as tape:
            tape.watch([x for x in given if x.dtype.is_floating and is_smooth])
            outputs = tf.nest.flatten(op(name)(**name_inputs(call.spec, inputs), **call.arguments))
        if not call._resolved.found:
            assert [y.shape for y in outputs] == [y.shape for y in expected]
        return outputs, tape.gradient(outputs[0], given) if is_smooth else []

    for outputs, gradients in (
        function(*tensors),
        tf.function(function, autograph=False)(*tensors),
    ):
        assert_identical([np.asarray(y) for y in outputs], expected)
        if found := {at: dx for at, dx in zip(places, gradients, strict=False) if dx is not None}:
            seeds = np.ones_like(expected[0]), *[None] * (len(expected) - 1)
            wanted = opreg.vjp(builder_of(call).build(), *seeds, inputs=found)
            np.testing.assert_allclose(
                *(np.hstack([np.ravel(d[at]) for at in found]) for d in (found, wanted)),
                1e-9,
                1e-12,
            )
        assert bool(found) == is_smooth


def test_unknown_sizes_variables_batches_and_second_gradients():
    w = tf.Variable([1.0, -2.0])

    @tf.function(input_signature=[tf.TensorSpec([None, 2]), tf.TensorSpec([])])
    def curvature(x, scale):
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                y = op(USER_OP)(op("tanh")(op("multiply")(x, w)), scale)
            slope = inner.gradient(y, w)
        assert y.shape.as_list() == [None, 2]
        return outer.gradient(slope, w)

    x = np.float32([[0.5, 0.25], [1, -1], [0, 2]])
    t = np.tanh(x * w.numpy())
    np.testing.assert_allclose(
        curvature(x, 3.0), (6 * x * x * (1 - t * t) * (1 - 3 * t * t)).sum(0), 1e-4
    )
    np.testing.assert_allclose(tf.vectorized_map(op("reduce_max"), tf.constant(x)), x.max(1))


def test_bfloat16_passes_through_and_refusals_are_opregs():
    x = tf.constant([-1.5], tf.bfloat16)
    for function in (opreg.ops.abs, op("abs"), tf.function(op("abs"))):
        found = np.asarray(function(x))
        assert (found.dtype.name, found.tolist()) == ("bfloat16", [1.5])
    with pytest.raises(opreg.OpError, match="do not broadcast"):
        op("add")(tf.ones(2), tf.ones(3))
    with pytest.raises(opreg.OpError, match="rank of an input"):
        tf.function(lambda x: op("abs")(x), autograph=False).get_concrete_function(
            tf.TensorSpec(None)
        )


def test_a_gradient_that_an_op_lacks_is_refused_and_a_rank_is_never_a_guess():
    slope, x = tf.Variable(0.5), tf.Variable([-2.0])
    with tf.GradientTape(persistent=True) as tape:
        y, stopped = op("lrelu")(x, slope) + slope, op("lrelu")(x, tf.stop_gradient(slope))
    assert tape.gradient(stopped, x).numpy().tolist() == [0.5]
    with pytest.raises(LookupError, match="lrelu has no gradient for slope"):
        tape.gradient(y, slope)
    rank = tf.function(
        lambda x: tf.rank(op("squeeze")(x)), input_signature=[tf.TensorSpec([None, 4])]
    )
    assert [rank(tf.ones((n, 4))) for n in (1, 2)] == [1, 2]
