"""bfloat16 goes wherever float16 does."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

import opreg
from tests.support import OPS, USER_OP, builder_of, example_call

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


@pytest.mark.usefixtures("user_op")
@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_gives_its_float32_result_rounded(name):
    call = example_call(name, BFLOAT16)
    wide = [
        x.astype("float32") if x is not None and x.dtype == BFLOAT16 else x for x in call.inputs
    ]
    for found, exact in zip(call.run(), replace(call, inputs=tuple(wide)).run(), strict=True):
        wanted = exact.astype(BFLOAT16) if exact.dtype == "float32" else exact
        assert (found.dtype, found.tobytes()) == (wanted.dtype, wanted.tobytes())
    if call.spec.gradient and found.dtype == BFLOAT16:
        assert opreg.vjp(builder_of(call).build(), found)[0].dtype == BFLOAT16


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
