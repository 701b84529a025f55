import json
from pathlib import Path

import numpy as np
import pytest

import opreg
from tests.support import with_found_sizes

RECORDED = Path(__file__).parent / "libnd4j"
CASES = [case for file in sorted(RECORDED.glob("*.json")) for case in json.loads(file.read_text())]
TOLERANCES = {"float32": 1e-4, "float64": 1e-6}


def arrays(case, kind, count):
    with np.load(RECORDED / f"{case['op']}.npz") as stored:
        return [stored[f"{case['id']}.{kind}{index}"] for index in range(count)]


def run(case, inputs):
    builder = opreg.DynamicCustomOp.builder(case["op"]).add_inputs(*inputs)
    builder.add_integer_arguments(*case["iargs"]).add_floating_point_arguments(*case["targs"])
    return opreg.execute(builder.add_boolean_arguments(*case["bargs"]).build())


def infer(case, inputs):
    types = [opreg.TensorType(x.shape, x.dtype) for x in inputs]
    lists = case["iargs"], case["targs"], case["bargs"]
    try:
        return opreg.infer(case["op"], types, *lists)
    except opreg.OpError as error:
        if "are needed" not in str(error):
            raise
    return opreg.infer(case["op"], inputs, *lists)  # some of which are arguments


@pytest.mark.parametrize("case", [c for c in CASES if not c["error"]], ids=lambda case: case["id"])
def test_the_result_is_the_recorded_one(case):
    inputs, expected = arrays(case, "in", case["inputs"]), arrays(case, "out", case["outputs"])
    for found, inferred, wanted in zip(
        run(case, inputs), infer(case, inputs), expected, strict=True
    ):
        tolerance = TOLERANCES.get(wanted.dtype.name, 0)
        assert (with_found_sizes(inferred, wanted), inferred.dtype) == (wanted.shape, wanted.dtype)
        if tolerance:
            np.testing.assert_allclose(found, wanted, tolerance, tolerance, strict=True)
        else:
            np.testing.assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("case", [c for c in CASES if c["error"]], ids=lambda case: case["id"])
def test_a_recorded_error_is_refused_by_a_run_and_by_inference_alike(case):
    inputs = arrays(case, "in", case["inputs"])
    with pytest.raises(opreg.OpError) as running:
        run(case, inputs)
    if isinstance(running.value, opreg.errors.DataError):
        return
    with pytest.raises(opreg.OpError) as inferring:
        infer(case, inputs)
    assert str(running.value) == str(inferring.value)
