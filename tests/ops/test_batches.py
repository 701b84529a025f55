"""An image's result is the same, to the bit, whatever else its batch holds."""

import numpy as np
import pytest

import opreg
from opreg import Graph, ops
from opreg.backends.cpu.native import native
from opreg.testing.kernel_checks import machine

each_isa = pytest.mark.parametrize("isa", native().supported_isas)
each_fault = pytest.mark.parametrize("fault", [np.nan, -np.inf, 3e38])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("float32")


def spoil(x, images, fault):
    x = x.copy()
    x[images, 1, -1, -1] = x[images, 0, 0, 0] = fault
    return x


@pytest.fixture
def _fresh_plans():
    opreg.program.planner.plans.clear()
    yield
    opreg.program.planner.plans.clear()


@each_isa
@each_fault
@pytest.mark.parametrize("spoilt", [[0], [2], [1, 2, 4], [0, 1, 2, 3, 4]], ids=str)
@pytest.mark.parametrize("size", [(13, 11), (25, 23), (60, 57)], ids=str)
@pytest.mark.usefixtures("_fresh_plans")
def test_under_winograd_only_the_images_that_are_not_finite_are_redone(size, spoilt, fault, isa):
    graph, clean, addend = Graph(), normal(5, 17, *size), normal(5, 19, *size)
    y = graph.ops.conv(graph.placeholder("x", None), normal(19, 17, 3, 3), normal(19), padding=1)
    graph.output("y", y + graph.placeholder("addend", None))
    x = spoil(clean, spoilt, fault)
    with machine(3, isa):
        tiled = graph.run({"x": clean, "addend": addend})["y"]
        plain = graph.run({"x": x, "addend": addend}, optimize=False)["y"]
        found = graph.run({"x": x, "addend": addend})["y"]
    for image in range(5):
        assert not np.array_equal(tiled[image], plain[image]), "Winograd's algorithm did not run"
        np.testing.assert_array_equal(found[image], (plain if image in spoilt else tiled)[image])


W, DEPTHWISE = normal(3, 3, 6, 6), normal(3, 3, 6, 1)
CALLS = {
    "conv": lambda x: ops.conv(x, normal(10, 3, 3, 2), groups=2, padding=1),
    "conv2d": lambda x: ops.conv2d(x, W, stride=2),
    "conv_transpose": lambda x: ops.conv_transpose(x, normal(6, 2, 3, 2), stride=2, groups=3),
    "deconv2d": lambda x: ops.deconv2d(x, W, stride=2),
    "depthwise_conv2d": lambda x: ops.depthwise_conv2d(x, DEPTHWISE),
    "conv2d_bp": lambda x: ops.conv2d_bp(x, W, g=x, padding_mode="SAME")[0],
    "depthwise_conv2d_bp": lambda x: ops.depthwise_conv2d_bp(
        x, DEPTHWISE, g=x, padding_mode="SAME"
    )[0],
    "matmul": lambda x: ops.matmul(x, normal(7, 5), broadcast_batch=True),
    "pool": lambda x: ops.pool(x, "pnorm", 2, pnorm=3),
    "pool_bp": lambda x: ops.pool_bp(x, x, "pnorm", 2, padding_mode="SAME"),
    "global_pool": lambda x: ops.global_pool(x, "pnorm"),
    "layer_norm": lambda x: ops.layer_norm(x, normal(6), None, [1]),
    "softmax": lambda x: ops.softmax(x, 1),
}


@each_isa
@each_fault
@pytest.mark.parametrize("name", CALLS)
@pytest.mark.usefixtures("_fresh_plans")
def test_an_image_gives_what_it_would_alone(name, fault, isa):
    x = spoil(normal(4, 6, 5, 7), [1], fault)
    with machine(3, isa):
        alone = [CALLS[name](image[None])[0] for image in x]
        np.testing.assert_array_equal(CALLS[name](x), alone)
