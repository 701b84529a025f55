import numpy as np
import pytest

import opreg
from opreg.backends.cpu.native import native
from opreg.spec.binding import bind
from opreg.testing import Call, check_op
from opreg.testing.kernel_checks import check_call, machine, plan_of
from tests.support import OPS, assert_identical, has_true_gradient


@pytest.mark.parametrize("name", OPS)
def test_a_built_in_op_passes_the_checker_that_users_get(name):
    spec, counts = opreg.default_registry[name], check_op(name, calls=10, full_range=True)
    assert spec.twin
    assert spec.body or spec.kernel.has_c
    assert spec.tolerance.reason or not spec.tolerance.rows()
    assert counts.pop("gradient") or not (spec.gradient or has_true_gradient(spec))
    assert bool(counts.pop("empty inputs")) == bool(spec.inputs)
    assert all(counts.values())


# Drawn calls are small. These cross the kernels' tiles, bands, strips and parts.
SLICES = [
    ((70_001,), [0]),
    ((3, 40_003), [1]),
    ((700, 49), [1]),
    ((9, 2050), [1]),
    ((9, 3136), [1]),
    ((9000, 3), [1]),
    ((30_011, 3), [0]),
    ((300, 5000), [0]),
    ((50, 7, 9), [1]),
    ((5, 333, 65), [1]),
    ((37, 3, 784), [0, 2]),
    ((5, 3, 2062), [0, 2]),
    ((6, 5, 31, 7), [0, 2]),
]
WINDOWS = [
    ((1, 2, 150, 131), {"kernel_size": 3, "padding": 1}),
    ((1, 1, 120, 200), {"kernel_size": 7, "stride": 2, "padding": 3}),
    ((3, 70, 7, 7), {"kernel_size": 3, "padding_mode": "SAME"}),
    (
        (1, 2, 90, 101),
        {"kernel_size": (2, 5), "stride": 3, "dilation": 2, "padding_mode": "CAUSAL"},
    ),
    ((1, 2, 40, 45), {"kernel_size": (9, 16), "stride": (1, 5), "padding": (11, 2)}),
    ((1, 1, 3, 9000), {"kernel_size": 2, "stride": (1, 2)}),
]


def large_calls():
    for shape, axes in SLICES:
        for name in ("reduce_sum", "reduce_max", "reduce_min", "reduce_norm2", "ismax"):
            yield name, [shape], {"axes": axes}
        kept = tuple(n for axis, n in enumerate(shape) if axis not in axes)
        mask = (*[1] * (len(shape) - 1), shape[-1])
        for kind in ("max", "avg", "pnorm"):
            arguments = {"pooling_type": kind, "pnorm": 3, "axes": axes}
            yield "global_pool", [shape, mask], arguments
            yield "global_pool_bp", [shape, kept, shape], arguments
    for shape, arguments in WINDOWS:
        (columns,) = opreg.infer("im2col", [opreg.TensorType(shape, "bool")], **arguments)
        yield "im2col", [shape], arguments | {"pad_value": 7}
        yield "im2col_bp", [shape, columns.shape], arguments
    for b in (1, 2, 3, 4, 5, 8):
        for height, width, channels in ((3, 270, 2), (45, 5, 3)):
            for name, spread, deep in (("space_to_depth", b, 1), ("depth_to_space", 1, b * b)):
                image = (height * spread, width * spread)
                yield name, [(2, channels * deep, *image)], {"block_size": b, "data_format": "NCHW"}
                yield name, [(2, *image, channels * deep)], {"block_size": b, "data_format": "NHWC"}
    for left, right in [
        ((9001,), ()),
        ((3000, 3), (3,)),
        ((40, 7, 33), (7, 1)),
        ((90, 1), (110,)),
        ((500, 4, 6), (4, 6)),
    ]:
        yield "subtract", [left, right], {}
        yield "where", [left, right, right[-1:]], {}


@pytest.mark.parametrize(("name", "shapes", "arguments"), list(large_calls()), ids=str)
def test_large_calls_match_the_twin_and_have_the_same_bits_on_every_instruction_set(
    name, shapes, arguments
):
    spec, rng = opreg.default_registry[name], np.random.default_rng(0)
    floats_only = spec.types["T"] == "floats"
    for dtype in ("float32", "float64", "float16" if floats_only else "int8"):
        inputs = tuple(
            np.asarray(rng.uniform(-9, 9, shape).round(1)).astype(dtype) for shape in shapes
        )
        call = Call(spec, *bind(spec, inputs, arguments))
        assert check_call(call)
        for isa in native().supported_isas:
            with machine(2, isa):
                results = plan_of(call).run(opreg.backends.key.with_absent(call.inputs))
            assert_identical(results, call.run())
