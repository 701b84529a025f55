"""The table of what holds for every op, in docs/running.md, row by row over the registry."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import opreg
from opreg.dtypes import CODES
from opreg.errors import DataError, DTypeError
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.python_file import function_in
from opreg.testing import calls
from opreg.testing.formula import Twin
from opreg.testing.kernel_checks import plan_of
from opreg.testing.layouts import LAYOUTS
from opreg.testing.reference import Reference
from tests.support import (
    FLOAT_OPS,
    OPS,
    OPS_WITH_INPUTS,
    as_out,
    assert_identical,
    builder_of,
    example_call,
    example_inputs,
    first_float,
    takes,
    with_found_sizes,
)

REGISTRY = opreg.default_registry
every_op = pytest.mark.parametrize("name", OPS)
every_op_with_inputs = pytest.mark.parametrize("name", OPS_WITH_INPUTS)
every_float_op = pytest.mark.parametrize("name", FLOAT_OPS)


def ops_where(condition):
    names = [name for name in OPS if condition(REGISTRY[name])]
    assert names
    return pytest.mark.parametrize("name", names)


def takes_integers(spec, declared):
    return not declared.convert and np.dtype("int32") in input_dtypes(spec, declared)


def with_inputs(call, change):
    return replace(call, inputs=tuple(None if x is None else change(x) for x in call.inputs))


def twin_of(call):
    twin = function_in(call.spec.twin, call.spec.name)
    resolved = opreg.spec.inference.resolve_call(call.spec, call.inputs, call.arguments)
    with np.errstate(all="ignore"):
        return opreg.backends.python.call_by_name(twin, resolved, call.inputs)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@every_op_with_inputs
@pytest.mark.parametrize("layout", [*LAYOUTS, "read-only", "broadcast"])
def test_any_layout_of_the_inputs_gives_the_values_of_a_contiguous_copy(name, layout):
    more = {"read-only": read_only, "broadcast": lambda x: np.broadcast_to(x.min(), x.shape)}
    awkward = with_inputs(example_call(name), (LAYOUTS | more)[layout])
    plain = with_inputs(awkward, lambda x: np.array(x, x.dtype.newbyteorder("="), order="C"))
    if plain._resolved.follows_strides:
        for found, wanted in zip(awkward.run(), plain.run(), strict=True):
            np.testing.assert_allclose(found, wanted, 1e-5, 1e-6, strict=True)
    else:
        assert_identical(awkward.run(), plain.run())


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@every_op_with_inputs
@pytest.mark.parametrize("wrap", [OnlyDLPack, memoryview])
def test_dlpack_and_buffer_objects_are_taken_without_a_copy(name, wrap):
    call = example_call(name)
    op = builder_of(with_inputs(call, wrap)).build()
    assert np.shares_memory(op.inputs[0], call.inputs[0])
    assert_identical(opreg.execute(op), call.run())
    assert_identical(with_inputs(call, wrap).run(), call.run())


@every_float_op
def test_lists_are_read_as_numpy_would(name):
    call = example_call(name, "float64")
    try:
        expected = with_inputs(call, lambda x: np.array(x.tolist())).run()
    except DTypeError:
        with pytest.raises(DTypeError, match="int64"):
            with_inputs(call, np.ndarray.tolist).run()
    else:
        assert_identical(with_inputs(call, np.ndarray.tolist).run(), expected)


@every_op_with_inputs
@pytest.mark.parametrize("wrap", [np.ma.array, lambda x: list(np.ma.array(np.atleast_2d(x)))])
def test_a_masked_array_is_refused(name, wrap):
    with pytest.raises(opreg.OpError, match=f"{name}: .*masked array"):
        with_inputs(example_call(name), wrap).run()


@every_op
@pytest.mark.parametrize("layout", ["row-major", *LAYOUTS])
def test_a_supplied_output_is_fully_overwritten_and_returned(name, layout):
    call = example_call(name)
    expected = call.run()
    outs = [LAYOUTS.get(layout, np.copy)(np.full_like(result, 99)) for result in expected]
    returned = opreg.execute(builder_of(call).add_outputs(*outs).build())
    for out, found, result in zip(outs, returned, expected, strict=True):
        assert found is out
        np.testing.assert_array_equal(out, result)


@every_op_with_inputs
@pytest.mark.parametrize("offset", [0, 8])
def test_an_output_that_overlaps_an_input_gives_the_result_as_if_it_did_not(name, offset):
    call = example_call(name, "float64")
    expected, *others = call.run()
    for index, array in enumerate(call.inputs):
        if array is not None:
            memory = np.zeros(array.nbytes + expected.nbytes + offset, "uint8")
            shared = np.ndarray(array.shape, array.dtype, memory)
            shared[...] = array
            out = np.ndarray(expected.shape, expected.dtype, memory, offset)
            inputs = (*call.inputs[:index], shared, *call.inputs[index + 1 :])
            outs = as_out(call, (out, *map(np.empty_like, others)))
            assert_identical(replace(call, inputs=inputs).run(outs), [expected, *others])


@every_op
def test_an_unusable_output_is_refused_and_left_alone(name):
    call = example_call(name)
    result, *others = call.run()
    marked = np.full_like(result, 1)
    zero_strides = np.lib.stride_tricks.as_strided(marked, strides=[0] * marked.ndim)
    for out, words in [
        (marked[None], "must have shape"),
        (marked.astype("int16"), "but it is int16"),
        (read_only(marked), "read-only"),
        *[(zero_strides, "broadcast")] * (marked.size > 1),
        (marked.tolist(), "must be a NumPy array"),
        (np.ma.array(marked), "must be a NumPy array"),
    ]:
        with pytest.raises(opreg.OpError, match=f"{name}: output .*{words}"):
            call.run(as_out(call, (out, *others)))
        assert np.all(np.asarray(out) == 1)


@every_op
def test_an_in_place_call_overwrites_input_0_or_is_refused(name):
    call = example_call(name, "float32")
    if not call.spec.in_place:
        with pytest.raises(opreg.OpError, match="cannot run in place"):
            builder_of(call).call_inplace(True)
        return
    expected, *_ = call.run()
    x = np.broadcast_to(call.inputs[0], expected.shape).copy()
    op = builder_of(replace(call, inputs=(x, *call.inputs[1:]))).call_inplace(True).build()
    assert opreg.execute(op)[0] is x
    np.testing.assert_array_equal(x, expected)


@every_op
def test_an_allocated_output_is_fresh_and_a_second_run_leaves_it_alone(name):
    call = with_inputs(example_call(name), np.asfortranarray)
    op = builder_of(call).build()
    first, *_ = opreg.execute(op)
    kept = first.copy()
    for x in op.inputs[:1]:
        x[...] = 1
    second, *_ = opreg.execute(op)
    assert first.flags.owndata
    assert first.flags.c_contiguous
    assert not np.shares_memory(first, second)
    assert op.outputs == ()
    np.testing.assert_array_equal(first, kept)


@every_op
def test_a_refused_call_writes_nothing_and_inference_gives_the_same_error(name):
    refusals = [example for example in REGISTRY[name].examples if example.error]
    assert refusals
    for example in refusals:
        inputs, out = example_inputs(REGISTRY[name], example), np.full(3, 7.0)
        builder = opreg.DynamicCustomOp.builder(name).add_inputs(*inputs).add_outputs(out)
        with pytest.raises(opreg.OpError, match=f"^{name}: ") as running:
            opreg.execute(builder.set_arguments(example.arguments).build())
        with pytest.raises(opreg.OpError) as inferring:
            opreg.infer(
                name, [opreg.TensorType(x.shape, x.dtype) for x in inputs], **example.arguments
            )
        assert str(running.value) == str(inferring.value)
        assert example.error in str(running.value)
        assert (out == 7).all()


@ops_where(lambda spec: spec.require)
def test_every_requirement_has_an_example_that_breaks_it(name):
    for requirement in REGISTRY[name].require:
        # One that several specs share needs it in one of them.
        sharing = (
            s for s in REGISTRY.values() if requirement.message in (r.message for r in s.require)
        )
        errors = (example.error for spec in sharing for example in spec.examples)
        assert any(error and error in requirement.message for error in errors)


@every_op
def test_too_many_or_too_few_inputs_and_arguments_are_refused(name):
    call = example_call(name)
    op = builder_of(call).build()
    new = opreg.DynamicCustomOp.builder
    spec = call.spec
    for wrong in [
        *[new(name).set_arguments(call.arguments)] * bool(spec.inputs),
        *[builder_of(call).add_inputs(*[np.ones(2)] * 9)] * (not spec.is_variadic),
        builder_of(call).add_outputs(*call.run(), *call.run()),
        builder_of(call).set_arguments(no_such_argument=1),
        new(name).add_inputs(*call.inputs).add_integer_arguments(*op.iargs, *[1] * 13),
        builder_of(call).add_floating_point_arguments(*[0.0] * 5),
        builder_of(call).add_boolean_arguments(*[True] * 9),
    ]:
        with pytest.raises(opreg.OpError, match=f"^{name}(_all)?: "):
            opreg.execute(wrong.build())


@ops_where(lambda spec: spec.iargs)
@pytest.mark.parametrize("spoil", [float, bool, lambda n: n + 2**64, lambda n: -99, str])
def test_a_bad_integer_is_refused_even_once_the_good_call_is_cached(name, spoil):
    call = example_call(name)
    op = builder_of(call).build()
    iargs = op.iargs

    def run(values):
        builder = opreg.DynamicCustomOp.builder(name).add_inputs(*call.inputs)
        builder.add_boolean_arguments(*op.bargs).add_floating_point_arguments(*op.targs)
        builder.set_arguments({a.name: op.properties[a.name] for a in call.spec.args})
        return opreg.execute(builder.add_integer_arguments(*values).build())

    assert_identical(run(iargs), call.run())
    # ND4J gives a meaning to any integer in these places.
    names = [a.name for a in call.spec.iargs for _ in range(a.width or len(iargs))]
    unbounded = {
        "unused",
        "seed",
        "diagonal",
        "lower",
        "upper",
        *["kernel_size"] * ("conv" in name),
    }
    markers = [0] * (name in ("reshape", "eye"))
    for position, value in enumerate(iargs):
        value = value or 0
        if spoil(value) == -99 and (position in markers or names[position] in unbounded):
            continue
        with pytest.raises(opreg.OpError, match=f"^{name}: "):
            run((*iargs[:position], spoil(value), *iargs[position + 1 :]))


@ops_where(lambda spec: {a.kind for a in spec.arguments.values()} - {"real", "enum", "dtype"})
def test_a_cached_function_call_does_not_let_through_a_value_that_only_hashes_alike(name):
    call = example_call(name)
    arguments = {n: builder_of(call).build()._value(n) for n in call.arguments}
    arguments |= {n: 9 for n, a in call.spec.arguments.items() if a.optional and a.kind == "int"}
    replace(call, arguments=arguments).run()
    alike = {
        int: [float, np.float64],
        bool: [int, float],
        tuple: [lambda v: np.array(v, float).tolist()],
    }
    spoilt = [
        (key, spoil(value))
        for key, value in arguments.items()
        if call.spec.arguments[key].kind not in ("real", "reals") and value != ()
        for spoil in alike.get(type(value), [])
    ]
    assert spoilt or all(isinstance(value, str) for value in arguments.values())
    for key, value in spoilt:
        with pytest.raises(opreg.OpError, match=key):
            replace(call, arguments=arguments | {key: value}).run()


@every_op_with_inputs
def test_a_size_beyond_int64_or_a_rank_beyond_8_is_refused(name):
    call = example_call(name)
    others = call.inputs[1:]
    huge = opreg.TensorType([2**62, 4] + [1] * (call.inputs[0].ndim - 2), call.inputs[0].dtype)
    with pytest.raises(opreg.OpError, match="overflows int64"):
        opreg.infer(name, [huge, *others], **call.arguments)
    with pytest.raises(opreg.OpError, match="highest rank is 8"):
        replace(call, inputs=(np.ones([1] * 9, call.inputs[0].dtype), *others)).run()


def stretched(call, size):
    """Yield the call with a size this large, where its inputs still take no memory."""

    def stretch(x):
        is_batched = x.shape[:1] == call.inputs[0].shape[:1] != ()
        return np.broadcast_to(x[:1], (size, *x.shape[1:])) if is_batched else x

    for count in range(len(call.inputs), 0, -1):
        longer = with_inputs(call, stretch).inputs[:count]
        yield replace(call, inputs=(*longer, *call.inputs[count:]))
    for key, value in call.arguments.items():
        if type(value) in (int, tuple):
            larger = size if type(value) is int else (size, *value[1:])
            yield replace(call, arguments=call.arguments | {key: larger})


def too_large(call):
    """Return a call like this whose first output could never be allocated, if there is one."""
    for size in (2**48, 2**24):
        for large in stretched(call, size):
            with suppress(opreg.OpError):
                y = opreg.infer(call.spec.name, large.inputs, **large.arguments)[0]
                if all(isinstance(dim, int) for dim in y.shape) and math.prod(y.shape) >= 2**47:
                    return large
    return None


def test_what_cannot_be_allocated_is_an_op_error_and_a_memory_error():
    calls = [*filter(None, (too_large(example_call(name)) for name in OPS))]
    assert len(calls) > 0.8 * len(OPS)
    for call in calls:
        with pytest.raises(opreg.OpError) as caught:
            call.run()
        assert isinstance(caught.value, MemoryError), call.spec.name


def test_more_than_2_to_the_31_elements_work():
    size = 2**31 + 5
    x = opreg.ops.broadcast_to(np.uint8(1), [size])
    x[-1] = 3
    opreg.ops.add(x, 1, out=x)
    assert (x[0], x[2**31], x[-1]) == (2, 2, 4)
    assert opreg.ops.reduce_sum(x) == (2 * size + 2) % 256
    opreg.ops.ismax(x, out=x)
    assert (x[-1], np.count_nonzero(x)) == (1, 1)


@every_op_with_inputs
@settings(max_examples=5)
@given(st.data())
def test_with_an_empty_axis_the_inferred_shape_comes_back(name, data):
    call = data.draw(calls(name, dtype="float64" if name in FLOAT_OPS else None, empty=True))
    inferred, results = opreg.infer(name, call.inputs, **call.arguments), None
    with suppress(DataError):  # an index into the empty axis
        results = call.run()
    assume(results)
    for types, result in zip(inferred, results, strict=True):
        assert (result.shape, result.dtype) == (with_found_sizes(types, result), types.dtype)


binary_ops = ops_where(
    lambda spec: [(given.name, given.convert) for given in spec.inputs] == [("x", None), ("y", "T")]
)


@binary_ops
def test_y_is_converted_to_the_dtype_of_x_or_else_refused(name):
    function, spec = getattr(opreg.ops, name), REGISTRY[name]
    for x_type in input_dtypes(spec, spec.inputs[0]):
        for y_type in input_dtypes(spec, spec.inputs[1]):
            x, y = np.array([3, 1], x_type), np.array([1.0001, 2.5]).astype(y_type)
            if x_type.kind == "f" or np.can_cast(y_type, x_type):
                assert_identical([function(x, y)], [function(x, y.astype(x_type))])
            else:
                with pytest.raises(TypeError, match="does not convert safely"):
                    function(x, y)


@binary_ops
def test_a_python_number_takes_the_other_dtype_if_it_fits(name):
    function = getattr(opreg.ops, name)
    for dtype, number in [("int8", 3), ("uint64", 2**64 - 1), ("float16", 0.1), ("float32", 3)]:
        if not takes(REGISTRY[name], dtype):
            continue
        x, same = np.array([2, 1], dtype), np.array(number, dtype)
        assert_identical(
            [function(x, number), function(number, x)], [function(x, same), function(same, x)]
        )
    for dtype, number in [
        ("int8", 128),
        ("uint8", -1),
        ("int32", 2.5),
        ("int32", 2.0),
        ("float16", 65520),
    ]:
        for operands in [(np.ones(2, dtype), number), (number, np.ones(2, dtype))]:
            with pytest.raises(opreg.OpError, match="does not fit"):
                function(*operands)


@ops_where(
    lambda spec: spec.name in FLOAT_OPS and any("float" in x for x in spec.examples[0].inputs)
)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_nan_and_infinities_act_as_in_numpy_wherever_they_sit(name, value):
    call = example_call(name, "float64")
    at = first_float(call)
    for place in [*np.ndindex(call.inputs[at].shape), ...][-50:]:
        x = call.inputs[at].copy()
        x[place] = value
        changed = replace(call, inputs=(*call.inputs[:at], x, *call.inputs[at + 1 :]))
        np.testing.assert_allclose(changed.run()[0], twin_of(changed)[0], 1e-12)


def in_one_segment(x, axis):
    return np.moveaxis(x, axis, 0), np.zeros(x.shape[axis], "int8")


SUMS = {
    "reduce_sum": lambda x, axis: opreg.ops.reduce_sum(x, axis),
    "reduce_mean": lambda x, axis: opreg.ops.reduce_mean(x, axis).astype(float) * x.shape[axis],
    "reduce_norm1": lambda x, axis: opreg.ops.reduce_norm1(x, axis),
    "global_pool": lambda x, axis: opreg.ops.global_pool(x, "sum", x > 0, axes=axis),
    "segment_sum": lambda x, axis: opreg.ops.segment_sum(*in_one_segment(x, axis)),
    "unsorted_segment_sum": lambda x, axis: opreg.ops.unsorted_segment_sum(
        *in_one_segment(x, axis), 1
    ),
    "sum_to": lambda x, axis: opreg.ops.sum_to(x, x.take([0], axis)),
}


@pytest.mark.parametrize("name", SUMS)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((3, 500_000), 1), ((500_000, 3), 0), ((2, 3000, 1100), 1)]
)
def test_sums_have_pairwise_accuracy_along_every_axis(name, dtype, order, shape, axis):
    x = np.full(shape, 0.1, dtype, order)
    exact = math.fsum([float(x.flat[0])] * shape[axis])
    allowed = (1 if dtype == "float16" else 8) * float(np.finfo(dtype).eps)
    np.testing.assert_allclose(SUMS[name](x, axis).astype(float), exact, allowed)


def test_col2im_sums_a_great_many_taps_pairwise():
    taps = 2000
    image = opreg.ops.col2im(np.full((1, 1, 1, taps, 1, taps), 0.1, "float32"))
    assert image[0, 0, 0, taps - 1] == pytest.approx(taps * float(np.float32(0.1)), rel=1e-6)


masked_ops = pytest.mark.parametrize("name", ["global_pool", "global_pool_bp"])


@masked_ops
@pytest.mark.parametrize("pooling_type", ["max", "avg", "sum", "pnorm"])
@pytest.mark.parametrize("mask_type", list(CODES))
def test_masked_cells_are_left_out_and_a_fully_masked_slice_gives_0(name, pooling_type, mask_type):
    x = np.array([[[-3.0, np.nan, -4.0]], [[np.inf, np.nan, 1.0]]])
    mask = np.array([[[1, 0, 1]], [[0, 0, 0]]], mask_type)
    pooled = {"max": -3, "avg": -3.5, "sum": -7, "pnorm": 5}[pooling_type]
    slopes = {"max": [1, 0, 0], "avg": [0.5, 0, 0.5], "sum": [1, 0, 1], "pnorm": [-0.6, 0, -0.8]}
    inputs, expected = {
        "global_pool": ([x], [[pooled], [0]]),
        "global_pool_bp": ([x, [[1.0], [np.nan]]], [[slopes[pooling_type]], [[0, 0, 0]]]),
    }[name]
    np.testing.assert_allclose(getattr(opreg.ops, name)(*inputs, pooling_type, mask), expected)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_global_pool_allocates_nothing_the_size_of_its_input(python, dtype):
    # A cap on the address space holds a kernel's scratch too, which tracemalloc does not see.
    code = f"""
        import resource, numpy as np, opreg
        x = np.ones((4, 1024, 512, 4), "{dtype}").transpose(0, 3, 1, 2)
        mask = np.ones(x.shape, "float64")
        opreg.ops.global_pool(x[..., :2, :2], "max")
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + x.size // 2, -1))
        for pooling_type in ("max", "avg", "sum", "pnorm"):
            for given in (None, mask):
                opreg.ops.global_pool(x, pooling_type, given)
        try:
            np.empty(x.size, bool)
        except MemoryError:
            print("no room for a byte for each element")
    """
    # A worker would allocate from an arena whose addresses are reserved already.
    assert python(code, OPREG_NUM_THREADS="1").startswith("no room")


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [
        ("float16", 1e4),
        ("float32", 1e37),
        ("float32", 1e-36),
        ("float64", 1e300),
        ("float64", 1e-300),
    ],
)
@pytest.mark.parametrize("p", [1, 2, 3, 40])
@pytest.mark.parametrize("axis", [0, 1])
def test_p_norms_take_absolute_values_and_do_not_overflow_needlessly(dtype, scale, p, axis):
    rows = np.array([[-1, 2, 0], [0, 0, 0], [1 / scale, 0, 0]]) * scale
    x = np.moveaxis(rows.astype(dtype), 1, axis).copy()
    norm = (1 + 2.0**p) ** (1 / p)
    slopes = np.array([[-(norm ** (1 - p)), (2 / norm) ** (p - 1), 0], [0, 0, 0], [1, 0, 0]])
    tolerance = {"rtol": 100 * np.finfo(dtype).eps, "atol": np.finfo(dtype).smallest_subnormal}
    results = [
        (
            opreg.ops.global_pool(x, "pnorm", None, p, axis),
            opreg.ops.global_pool_bp(x, [1, 1, 1], "pnorm", None, p, axis),
        )
    ]
    if p <= 2:
        forward, backward = (getattr(opreg.ops, f"reduce_norm{p}{end}") for end in ("", "_bp"))
        results.append((forward(x, axis), backward(x, [1, 1, 1], axis)))
    for y, dx in results:
        np.testing.assert_allclose(y, [norm * scale, 0, 1], **tolerance)
        np.testing.assert_allclose(dx, np.moveaxis(slopes, 1, axis), **tolerance)


@ops_where(lambda spec: any(takes_integers(spec, x) for x in spec.inputs))
def test_a_fault_in_the_data_is_an_op_error_that_leaves_the_output_alone(name):
    call = example_call(name, "int32" if takes(REGISTRY[name], "int32") else "float64")
    x, *others = call.inputs
    counting = (np.arange(y.size).reshape(y.shape) - 1 if y is not None else y for y in others)
    pairs = zip((x * 0, *counting), call.inputs, strict=True)
    faulty = replace(call, inputs=tuple(y if y is None else np.array(y, x.dtype) for y, x in pairs))
    try:
        expected = twin_of(faulty)
    except (IndexError, ValueError, ZeroDivisionError):
        outs = [np.full_like(y, 1) for y in call.run()]
        with pytest.raises(DataError, match=f"^{name}: .*(division by zero|-1|must lie in)"):
            faulty.run(as_out(call, outs))
        assert all((out == 1).all() for out in outs)
    else:
        reference = Reference(Twin(faulty), expected, plan_of(faulty), False)
        assert not reference.difference(faulty.run())
