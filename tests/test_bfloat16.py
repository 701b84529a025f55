"""bfloat16 goes wherever float16 does."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

import opreg
from tests.support import FLOAT_OPS, USER_OP, builder_of, example_call, first_float

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
MOST = ml_dtypes.finfo(BFLOAT16).max


@pytest.mark.usefixtures("user_op")
@pytest.mark.parametrize("name", [*(name for name in FLOAT_OPS if name != "bitcast"), USER_OP])
def test_an_op_gives_its_float32_result_rounded(name):
    call = example_call(name, BFLOAT16)
    wide = [
        x.astype("float32") if x is not None and x.dtype == BFLOAT16 else x for x in call.inputs
    ]
    results = call.run()
    for found, exact in zip(results, replace(call, inputs=tuple(wide)).run(), strict=True):
        wanted = exact.astype(BFLOAT16) if exact.dtype == "float32" else exact
        if wanted.dtype == BFLOAT16:  # the ends of float32's range stand for those of its own
            wanted = np.where(abs(exact) == np.finfo("float32").max, np.sign(wanted) * MOST, wanted)
        assert (found.dtype, found.tobytes()) == (wanted.dtype, wanted.tobytes())
    if call.spec.gradient and results[0].dtype == BFLOAT16:
        seeds = (y if y.dtype == BFLOAT16 else None for y in results)
        assert opreg.vjp(builder_of(call).build(), *seeds)[first_float(call)].dtype == BFLOAT16


def test_it_is_known_by_name_and_by_nd4js_code_and_is_saved_in_a_graph(python):
    code = """
        import opreg
        graph = opreg.Graph()
        w = graph.variable("w", opreg.ops.cast([1.01], 17))
        graph.output("y", graph.placeholder("x", (1,), "bfloat16") * w + 1)
        graph.save("graph")
        y = opreg.Graph.load("graph").run({"x": [2]})["y"]
        print(y.dtype.name, y.item())
    """
    assert python(code) == f"bfloat16 {2 * (1 + 2**-7) + 1}"


# Each is a shade off the tie between two bfloat16 values, and is that tie once it is a float32.
@pytest.mark.parametrize(
    ("value", "dtype", "rounded"),
    [
        (1 + 2**-8 + 2**-40, "float64", 1 + 2**-7),
        (-(1 + 3 * 2**-8 - 2**-40), "float64", -(1 + 2**-7)),
        (2**-134 + 2**-170, "float64", 2**-133),
        (2**128 - 2**119 - 2**80, "float64", 2**128 - 2**120),
        (-(2**30 + 2**22 + 1), "int32", -(2**30 + 2**23)),
        (2**31 + 2**23 + 1, "uint32", 2**31 + 2**24),
        (-(2**60 + 2**52 + 1), "int64", -(2**60 + 2**53)),
        (2**60 + 3 * 2**52 - 1, "int64", 2**60 + 2**53),
        (2**63 + 2**55 + 1, "uint64", 2**63 + 2**56),
    ],
)
def test_a_wider_value_is_rounded_once(value, dtype, rounded):
    x, zero = np.full(40, value, dtype)[::2], np.zeros(20, BFLOAT16)
    for y in (opreg.ops.cast(x, "bfloat16"), opreg.ops.add(zero, x)):
        assert y.tolist() == [rounded] * 20


@pytest.mark.parametrize(
    ("number", "dtype", "rounded"),
    [
        (1 + 2**-8 + 2**-40, BFLOAT16, 1 + 2**-7),
        (2**60 + 2**52 + 1, BFLOAT16, 2**60 + 2**53),
        (2**60 + 2**36 + 1, "float32", 2**60 + 2**37),
    ],
)
def test_a_python_number_is_rounded_once(number, dtype, rounded):
    assert opreg.ops.add(np.zeros(1, dtype), number).item() == rounded
