"""A gradient that fits its dtype comes out right, however large or small its steps would be."""

import ml_dtypes
import numpy as np
import pytest
import torch
from torch.nn import functional

import opreg


def eagerly(name, x, others, upstream, arguments):
    builder = opreg.DynamicCustomOp.builder(name).add_inputs(x, *others)
    return opreg.vjp(builder.set_arguments(arguments).build(), upstream)[0]


def in_a_graph(name, x, others, upstream, arguments):
    graph = opreg.Graph()
    node = graph.placeholder("x", x.shape, x.dtype)
    y = getattr(graph.ops, name)(node, *others, **arguments)
    (found,) = graph.run({"x": x}, graph.gradients(y * upstream, [node]).values()).values()
    return found


def layer_norm(x, gain):
    return functional.layer_norm(x, x.shape[-1:], gain, eps=1e-5)


def exact_gelu(x):
    """PyTorch's own cancels far below 0, even in float64."""
    return x * torch.special.erfc(-x / 2**0.5) / 2


def tanh_gelu(x):
    return functional.gelu(x, approximate="tanh")


def pooled_norm(x, p):
    return torch.linalg.vector_norm(x / x.detach().max(), p).reshape(1, 1, 1, 1) * x.detach().max()


ROW, UPSTREAM = np.array([[-600, -200, 100, 700]]), [[100, -200, 300, 50]]
NORMALISED = {"axes": [1], "epsilon": 1e-5}
WINDOW, WHOLE = np.array([[[[3, 2.5], [1, 2.99]]]]), {"kernel_size": 2}
CASES = [
    ("layer_norm", "float16", ROW, UPSTREAM, NORMALISED, layer_norm),
    ("layer_norm", "float32", ROW * 1e22, UPSTREAM, NORMALISED, layer_norm),
    ("layer_norm", "bfloat16", ROW * 1e22, UPSTREAM, NORMALISED, layer_norm),
    ("gelu", "float16", [-1000, 1000], [1, 1], {"approximate": "tanh"}, tanh_gelu),
    ("gelu", "float32", [-1e20, 1e20], [1, 1], {"approximate": "tanh"}, tanh_gelu),
    ("gelu", "float32", [-1e20, -9, 1e20], [1, 1, 1], {}, exact_gelu),
    ("log_softmax", "float16", [0, 0.5, 1, 0], [20000] * 4, {}, lambda x: x.log_softmax(0)),
    ("log_softmax", "float32", [0, 0.5, 1, 0], [1e38] * 4, {}, lambda x: x.log_softmax(0)),
    *(
        (
            "pnormpool2d",
            "float32",
            x,
            [[[[1]]]],
            WHOLE | {"pnorm": p},
            lambda x, p=p: pooled_norm(x, p),
        )
        for x, p in [(WINDOW * 1e38, 2), (WINDOW * 1e-44, 3), (WINDOW, 10**6)]
    ),
]


@pytest.mark.parametrize("differentiate", [eagerly, in_a_graph])
@pytest.mark.parametrize(("name", "dtype", "x", "upstream", "arguments", "peer"), CASES)
def test_it_is_pytorchs_in_float64(differentiate, name, dtype, x, upstream, arguments, peer):
    x, upstream = (np.array(values).astype(dtype) for values in (x, upstream))
    others = [np.ones(x.shape[-1], dtype)] * (name == "layer_norm")
    wide = [torch.tensor(array.astype(float), requires_grad=True) for array in (x, *others)]
    (expected,) = torch.autograd.grad(peer(*wide), wide[0], torch.tensor(upstream.astype(float)))
    found = differentiate(name, x, others, upstream, arguments)
    assert found.dtype == dtype
    eps = float(ml_dtypes.finfo(dtype).eps)
    np.testing.assert_allclose(found.astype(float), expected, max(eps, 1e-5))


def test_log_softmax_keeps_the_gradient_of_a_probability_that_is_nearly_1():
    found = eagerly("log_softmax", np.float32([0, 47]), [], np.float32([0, 1]), {})
    np.testing.assert_allclose(found, [-np.exp(-47.0), np.exp(-47.0)], 1e-5)


def test_a_rule_may_call_an_op_that_takes_only_float16(scratch_registry):
    def halves(name, kernel, **more):
        tensor = {"type": "float16"}
        inputs, outputs = [{"name": "x", **tensor}], [{"name": "y", "shape": "x.shape", **tensor}]
        opreg.register(
            opreg.OpSpec(name=name, inputs=inputs, outputs=outputs, kernel=kernel, **more)
        )

    halves("doubled", lambda x: x + x)
    halves("squared", lambda x: x * x, gradient={"x": "doubled(x * grad.y) + 0 * doubled(x)"})
    found = eagerly("squared", np.float16([1, -3]), [], np.float16([2, 5]), {})
    np.testing.assert_array_equal(found, np.float16([4, -30]), strict=True)
