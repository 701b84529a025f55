import pytest
from hypothesis import find, given, settings

import opreg
from opreg.testing import assert_infers, assert_refuses, calls

SAME = {"kernel_size": 1, "stride": 2, "padding_mode": "SAME"}


@pytest.mark.parametrize("height", ["(H + 1) // 2", "H - H // 2"])
def test_any_spelling_of_the_right_dim_passes(height):
    types = assert_infers(
        "im2col", ["int8[1, 1, H, 1]"], [f"int8[1, 1, 1, 1, {height}, 1]"], **SAME
    )
    assert types.subs(H=5)[0].shape[4] == 3


@pytest.mark.parametrize(
    "outputs",
    [
        ["int8[1, 1, 1, 1, H // 2, 1]"],
        ["int8[1, 1, 1, 1, (W + 1) // 2, 1]"],
        ["int16[1, 1, 1, 1, (H + 1) // 2, 1]"],
        ["int8[1]"],
        [],
    ],
)
def test_a_wrong_dim_symbol_dtype_rank_or_count_fails(outputs):
    with pytest.raises(AssertionError, match="but inferred int8"):
        assert_infers("im2col", ["int8[1, 1, H, 1]"], outputs, **SAME)


def test_a_refusal_fails_assert_infers_and_the_lack_of_one_assert_refuses():
    with pytest.raises(AssertionError, match="was refused"):
        assert_infers("add", ["2", "3"], ["3"])
    with pytest.raises(AssertionError, match="expected a refusal, but inferred"):
        assert_refuses("add", ["3", "3"])
    with pytest.raises(AssertionError, match="a refusal that says 'rank'"):
        assert_refuses("add", ["2", "3"], "rank")


def test_a_misspelt_op_does_not_pass_for_a_refusal():
    with pytest.raises(KeyError):
        assert_refuses("ad", ["2", "3"])


@settings(max_examples=50)
@given(calls("depth_to_space", dtype="int16", max_size=500))
def test_a_drawn_call_is_valid_and_as_it_was_asked_for(call):
    (x,), (y,) = call.inputs, call.run()
    assert (y.dtype, y.size) == ("int16", x.size)
    assert 0 < x.size <= 500


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("depth_to_space", lambda call: call.arguments["block_size"] == 4),
        ("add", lambda call: call.inputs[0].shape != call.inputs[1].shape != call.run()[0].shape),
        (
            "col2im",
            lambda call: call.arguments["image_size"] and call.arguments["stride"] != (1, 1),
        ),
        ("global_pool", lambda call: call.inputs[1] is not None and call.inputs[0].size > 1000),
    ],
)
def test_the_strategy_reaches_the_hard_cases(name, wanted):
    quick = settings(max_examples=2000, phases=["generate"])
    assert wanted(find(calls(name, dtype="float32"), wanted, settings=quick))


def test_a_dtype_that_the_op_refuses_cannot_be_asked_for():
    with pytest.raises(opreg.OpError, match="x cannot be int8"):
        calls("log", dtype="int8")


def test_a_dim_that_is_wrong_only_when_large_fails_and_a_question_mark_is_any_symbol():
    assert_infers("abs", ["float32[?, 3]"], ["float32[?, 3]"])
    for wrong in ("min(N, 1024)", "N % 65536"):
        with pytest.raises(AssertionError, match="but inferred"):
            assert_infers("abs", ["float32[N]"], [f"float32[{wrong}]"])


def test_a_misspelt_argument_does_not_pass_for_a_refusal():
    with pytest.raises(AssertionError, match="no argument 'axis'"):
        assert_refuses("reduce_sum", ["2"], "axes", axis=0)
