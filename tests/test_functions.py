import inspect
import pickle

import numpy as np
import pytest

import opreg
from opreg import ops
from tests.support import ALL_OPS, ROOT


def test_a_function_has_the_signature_and_the_doc_of_its_spec():
    parameters = inspect.signature(ops.global_pool).parameters
    assert [*parameters] == ["x", "pooling_type", "mask", "pnorm", "axes", "keep_dims", "out"]
    assert (parameters["pooling_type"].default, parameters["pnorm"].default) == (
        inspect.Parameter.empty,
        2,
    )
    assert ops.global_pool.__doc__.startswith("Pool over whole axes")


def test_the_module_lists_every_op_and_its_functions_pickle():
    assert dir(ops) == ALL_OPS
    assert pickle.loads(pickle.dumps(ops.Mul)) is ops.multiply


@pytest.mark.parametrize(
    ("arguments", "named", "words"),
    [
        ((), {}, "missing input 0, x"),
        ((1.0,), {}, "missing dtype"),
        ((1.0, "int8", 3), {}, "too many arguments"),
        ((1.0, "int8"), {"dtyp": 1}, "did you mean 'dtype'"),
        ((1.0, True), {}, "must be a dtype"),
        ((1.0, complex), {}, "complex128 is not supported"),
        (("text", "int8"), {}, "x: dtype <U4 is not supported"),
    ],
)
def test_a_wrong_call_is_both_a_type_error_and_an_op_error(arguments, named, words):
    ops.cast(1.0, "int8"), ops.cast(1.0, 1)
    with pytest.raises(TypeError, match=f"^cast: .*{words}") as raised:
        ops.cast(*arguments, **named)
    assert isinstance(raised.value, opreg.OpError)


@pytest.mark.parametrize("dtype", ["int16", np.int16, np.dtype(">i2"), 8])
def test_a_dtype_may_be_spelled_in_any_way(dtype):
    assert ops.cast([1.5], dtype).dtype == "int16"


def test_the_stub_and_the_reference_are_up_to_date():
    from docs.generate import generated_files

    for path, text in generated_files().items():
        assert path.read_text() == text, f"{path.relative_to(ROOT)} is stale: run make generate"
