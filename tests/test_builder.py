import json
import pickle

import numpy as np
import pytest

import opreg
from opreg import Conv2DConfig
from tests.support import OPS, assert_identical, builder_of, example_call, write_scale

builder = opreg.DynamicCustomOp.builder
IMAGE = np.arange(2 * 5 * 6, dtype="float32").reshape(1, 2, 5, 6)
MATRIX = np.arange(6.0).reshape(2, 3)


def test_calls_accumulate_and_a_built_op_is_not_changed_by_later_ones():
    partial = builder("reduce_sum").add_inputs().add_inputs(MATRIX).add_integer_arguments(0)
    first = partial.add_boolean_arguments().build()
    second = partial.add_integer_arguments(1).build()
    assert (first.iargs, second.iargs) == ((0,), (0, 1))
    assert_identical(opreg.execute(first), [MATRIX.sum(0)])


@pytest.mark.parametrize(("spelled", "name"), [("Sub", "subtract"), ("ADD", "add"), ("Pow", "Pow")])
def test_the_builder_takes_a_name_an_alias_or_its_upper_case(spelled, name):
    assert builder(spelled).add_inputs(1, 2).build().name == name


def test_arguments_by_position_by_name_and_by_config_make_the_same_op():
    new = lambda: builder("im2col").add_inputs(IMAGE)  # noqa: E731
    iargs = (2, 3, 1, 2, 0, 1, 2, 1, 0)
    built = [
        new().add_integer_arguments(*iargs),
        new().set_arguments(
            kernel_size=(2, 3), stride=[1, 2], padding=(0, 1), dilation=np.array([2, 1])
        ),
        new().set_arguments(Conv2DConfig(kH=2, kW=3, sW=2, pW=1, dH=2)),
        new().set_arguments({"kH": 2, "kW": 3, "sW": 2, "pW": 1, "dH": 2, "isSameMode": False}),
        new().add_integer_arguments(*iargs[:8]).set_arguments(padding_mode="VALID"),
    ]
    assert {op.build().iargs for op in built} == {iargs}


@pytest.mark.parametrize(
    ("config", "image_size"),
    [
        (Conv2DConfig(kH=2, kW=2, sH=2, sW=2, pW=1), (4, 4)),
        (Conv2DConfig(sH=3, isSameMode=True), (6, 3)),
    ],
)
def test_col2im_from_a_config_derives_the_image_size(config, image_size):
    op = builder("col2im").add_inputs(np.ones((1, 1, 2, 2, 2, 3))).set_arguments(config).build()
    assert op.iargs[4:6] == opreg.execute(op)[0].shape[2:] == image_size


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kH": 0, "kW": 1}, "kH and kW must be -1 or"),
        ({"sH": 0}, "sH: .* greater than or equal to 1"),
        ({"pW": 1.0}, "pW: .* valid integer"),
        ({"dataFormat": "HWCN"}, "dataFormat"),
        ({"isSameMode": True, "paddingMode": "CAUSAL"}, "contradicts"),
        ({"kh": 3}, "did you mean 'kH'"),
    ],
)
def test_a_config_is_checked_when_it_is_made(fields, words):
    with pytest.raises(opreg.OpError, match=words):
        Conv2DConfig(**fields)


def test_a_config_round_trips_with_every_field():
    sizes = {"kH": 2, "kW": 3, "sH": 4, "sW": 5, "pH": 6, "pW": 7, "dH": 8, "dW": 9}
    config = Conv2DConfig(**sizes, dataFormat="nhwc", weightsFormat="OYXI", paddingMode="CAUSAL")
    assert Conv2DConfig(**json.loads(json.dumps(config.to_properties()))) == config
    assert config.dataFormat == "NHWC"


def test_a_setting_that_the_op_lacks_is_refused_rather_than_dropped():
    config = Conv2DConfig(kH=2, kW=2, dataFormat="NHWC")
    with pytest.raises(opreg.OpError, match="unknown argument 'dataFormat'"):
        builder("im2col").add_inputs(IMAGE).set_arguments(config).build()


@pytest.mark.parametrize("name", OPS)
def test_properties_positions_and_pickles_each_round_trip(name):
    call = example_call(name)
    op = builder_of(call).build()
    by_name = (
        builder(name).add_inputs(*op.inputs).set_arguments(json.loads(json.dumps(op.properties)))
    )
    by_position = builder(name).add_inputs(*op.inputs).add_integer_arguments(*op.iargs)
    by_position.add_floating_point_arguments(*op.targs).add_boolean_arguments(*op.bargs)
    by_position.set_arguments(
        {argument.name: op.properties[argument.name] for argument in op.spec.args}
    )
    assert by_name.build().properties == op.properties
    for twin in (by_name.build(), by_position.build(), pickle.loads(pickle.dumps(op))):
        assert (twin.iargs, twin.targs, twin.bargs) == (op.iargs, op.targs, op.bargs)
        assert_identical(opreg.execute(twin), call.run())


@pytest.mark.parametrize(
    "properties", [{"blockSize": 3, "dataFormat": "NHWC"}, {"block_size": 3, "isNHWC": True}]
)
def test_both_of_nd4js_spellings_are_understood_and_the_iargs_follow(properties):
    op = builder("depth_to_space").add_inputs(IMAGE).add_integer_arguments(2, 0).build()
    assert (op.with_properties(properties).iargs, op.iargs) == ((3, 1), (2, 0))


def test_a_pickled_in_place_op_still_writes_to_its_own_input():
    op = builder("abs").add_inputs(-MATRIX).call_inplace(True).build()
    restored = pickle.loads(pickle.dumps(op))
    assert opreg.execute(restored)[0] is restored.inputs[0]
    assert_identical(restored.inputs, [MATRIX])


def test_an_op_from_another_registry_is_pickled_with_its_spec(tmp_path, python):
    registry = opreg.Registry()
    opreg.load(write_scale(tmp_path), registry=registry)
    op = builder("scale", registry=registry).add_inputs([1.0, 2.0]).build()
    (tmp_path / "op.pickle").write_bytes(pickle.dumps(op))
    code = "import opreg, pickle; print(opreg.execute(pickle.load(open('op.pickle', 'rb')))[0])"
    assert python(code) == "[2. 4.]"


def test_dtypes_are_calculated_without_a_look_at_shapes():
    op = builder("reduce_mean").add_inputs(MATRIX).add_integer_arguments(5).build()
    assert op.calculate_output_data_types() == ("float64",)
    assert op.calculate_output_data_types(["int8"]) == ("float32",)
    with pytest.raises(opreg.OpError, match="too many inputs"):
        op.calculate_output_data_types(["int8", "int8"])


def test_axes_from_an_input_beat_the_iargs_and_b0_beats_t0():
    new = lambda: builder("reduce_sum").add_inputs(MATRIX, np.int32(1)).add_integer_arguments(0)  # noqa: E731
    shapes = [
        opreg.execute(op.build())[0].shape
        for op in (
            new(),
            new().add_floating_point_arguments(1.0),
            new().add_floating_point_arguments(1.0).add_boolean_arguments(False),
        )
    ]
    assert shapes == [(2,), (2, 1), (2,)]


def test_broadcast_to_takes_its_shape_from_input_1():
    for shape in ([2, 1], np.zeros(0, "int64")):
        (y,) = opreg.execute(builder("broadcast_to").add_inputs(5.0, shape).build())
        assert_identical([y], [np.full(shape, 5.0)])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: builder("reduce_sum").add_inputs(MATRIX, [0.0]), "must be a list of integers"),
        (lambda: builder("broadcast_to").add_inputs(MATRIX), "missing shape"),
        (
            lambda: (
                builder("ismax").add_inputs(MATRIX).add_integer_arguments(0).set_arguments(axes=1)
            ),
            "both by position and by name",
        ),
        (
            lambda: builder("im2col").add_inputs(IMAGE).add_integer_arguments(2, 2, 1),
            "stride .I2. incomplete",
        ),
        (lambda: builder("abs").add_inputs([1.0]).call_inplace(True), "cannot overwrite a list"),
        (
            lambda: builder("abs").add_inputs(MATRIX).add_outputs(-MATRIX).call_inplace(True),
            "another output",
        ),
        (lambda: builder("abs").add_inputs([[1], [2, 3]]), "x: cannot use this list"),
        (lambda: builder("abs").add_inputs(opreg.TensorType([1], "int8")), "has no data"),
        (lambda: builder("abs").add_inputs(None), "missing input 0, x"),
    ],
)
def test_a_malformed_call_is_refused_by_build(spoil, words):
    with pytest.raises(opreg.OpError, match=words):
        spoil().build()


def test_one_of_nd4js_properties_changes_nothing_else():
    op = (
        builder("im2col")
        .add_inputs(IMAGE)
        .set_arguments(kernel_size=2, stride=3, dilation=2)
        .build()
    )
    changed = op.with_properties({"kH": np.int64(4), "pW": 1, "isSameMode": True})
    assert changed.iargs == (4, 2, 3, 3, 0, 1, 2, 2, 1)
