import numpy as np
import pytest

import opreg
from opreg.backends.cpu.native import native
from opreg.spec.binding import bind
from opreg.testing import Call, check_op
from opreg.testing.kernel_checks import check_call, machine, plan_of
from tests.support import ALL_OPS, assert_identical, has_true_gradient


@pytest.mark.parametrize("name", ALL_OPS)
def test_a_built_in_op_passes_the_checker_that_users_get(name):
    spec, counts = opreg.default_registry[name], check_op(name, calls=10, full_range=True)
    assert spec.twin
    assert spec.body or spec.kernel.has_c
    assert spec.tolerance.reason or not spec.tolerance.rows()
    assert counts.pop("gradient") or not (spec.gradient or has_true_gradient(spec))
    assert bool(counts.pop("empty inputs")) == bool(spec.inputs)
    assert counts.pop("twin") or not spec.pure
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


def large_primitives():
    rng = np.random.default_rng(0)

    def floats(*shape):
        return rng.uniform(-1, 1, shape).round(2)

    for shape, axis in (((9001,), 0), ((11, 700), 1), ((2, 30, 1100), 1)):
        yield "cumsum", [floats(*shape)], {"axis": axis, "exclusive": True, "reverse": True}
        yield "cumprod", [1 + floats(*shape) / 9], {"axis": axis}
        yield "reduce_prod", [1 + floats(*shape) / 9], {"axes": [axis]}
    for rest in ((), (3,), (1100,)):
        x = floats(20 if rest == (1100,) else 3000, *rest)
        ids = rng.integers(7, size=len(x)) * 2
        for fold in ("mean", "max"):
            yield f"segment_{fold}", [x, np.sort(ids)], {}
            yield f"unsorted_segment_{fold}", [x, ids], {"count": 15}
        yield "scatter", [floats(15, *rest), ids, x], {"combine": "min"}
    for k in (1, 64, 65, 700, 3000):
        for x in (floats(2, 3000), np.sort(floats(2, 3000))):
            yield "top_k", [x], {"k": k, "by_value": k != 700}
    yield "unique_with_counts", [floats(9000) + rng.integers(40, size=9000)], {}
    yield "count_indices", [rng.integers(5000, size=9000)], {"max_length": 4000}
    yield "Where", [floats(2, 3, 11_003) > 0.5], {}
    corners = floats(400, 2) * 8
    yield (
        "non_max_suppression",
        [np.hstack([corners, corners + 2]), floats(400)],
        {"max_boxes": 300},
    )
    for channels, size in ((3, (70, 400)), (17, (9, 23))):
        yield "resize_bilinear", [floats(2, 31, 40, channels)], {"size": size, "half_pixel": True}
    for n, units in ((1, 70), (41, 19)):
        h, lengths = floats(n, units), rng.integers(4, size=n)
        gates, w = floats(3, n, 4 * units), floats(units, 4 * units) / 4
        yield "lstm_steps", [gates, h, h, w, floats(3 * units), lengths], {}
        yield "lstm_steps_bp", [gates[..., :units], gates, w, *floats(2, 3, n, units)], {}
        gates, w = gates[..., units:], w[:, units:]
        for order in ({"reset_first": False}, {"reset_first": True}):
            yield "gru_steps", [gates, h, w, w[0]], order
            yield (
                "gru_steps_bp",
                [floats(3, n, units), gates, -gates, w, floats(3, n, units)],
                order,
            )


@pytest.mark.parametrize(("name", "inputs", "arguments"), list(large_primitives()))
def test_large_calls_of_the_other_kernels_match_the_twin(name, inputs, arguments):
    spec = opreg.default_registry[name]
    for dtype in ("float32", "float64"):
        typed = tuple(x.astype(dtype if x.dtype.kind == "f" else x.dtype) for x in inputs)
        assert check_call(Call(spec, *bind(spec, typed, arguments)))
