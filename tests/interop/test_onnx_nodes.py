"""ONNX's own node tests, from the installed package."""

import re
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.loader import load_model_tests

import opreg
from opreg.interop.onnx import Backend
from opreg.interop.onnx.mappings import FUNCTIONS
from tests.support import ROOT

RANDOM = "test_bernoulli.*|test_training_dropout(_default)?(_mask)?"


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def passes(case):
    try:
        prepared = Backend.prepare(case.model)
        results = [prepared.run([*map(as_array, inputs)]) for inputs, _ in case.data_sets]
    except opreg.OpError:
        return False
    for outputs, (_, expected) in zip(results, case.data_sets, strict=True):
        for found, wanted in zip(outputs, map(as_array, expected), strict=True):
            assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype), case.name
            # ONNX's own runner allows this much.
            rtol = max(case.rtol, 2**-6) if wanted.dtype.name == "bfloat16" else case.rtol
            if not np.allclose(found, wanted, rtol, case.atol, equal_nan=True):
                assert re.fullmatch(RANDOM, case.name) or is_rounded_less(case, found, wanted), (
                    case.name
                )
                return False
    return not re.fullmatch(RANDOM, case.name)


def is_rounded_less(case, found, wanted):
    """Return whether it is one of the cases whose own result is off, and ours is no further."""
    if case.name == "test_attention_4d_causal_fp16_expanded":  # a softmax rounded at every step
        return abs(found.view(np.int16) - wanted.view(np.int16)).max() <= 2
    # NumPy's transform in float32 leaves 1.9e-7 where the result is 0.
    is_off = (found == 0) & (abs(wanted) < 2e-7) & case.name.startswith("test_dft_inverse")
    return (is_off | np.isclose(found, wanted, case.rtol, case.atol)).all()


def test_each_case_gives_onnxs_result_or_is_refused_and_the_docs_list_the_ops():
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    passed = [case for case in cases if passes(case)]
    pinned = Path(__file__).with_name("onnx_nodes_passing.txt").read_text().split()
    assert {case.name for case in passed} == set(pinned)
    claims = (claim for spec in opreg.default_registry.values() for claim in spec.onnx)
    mapped = {*FUNCTIONS, *(op for claim in claims for op in claim.op)}
    used = {node.op_type for case in passed for node in case.model.graph.node}
    assert all(op == "GlobalLpPool" or "Random" in op for op in mapped - used)  # with no case there
    listed, _, rest = (
        (ROOT / "docs/onnx.md").read_text().partition("## Coverage\n\n")[2].partition("\n\n")
    )
    assert re.search(
        rf"Of the {len(cases):,} node tests in onnx [\d.]+, {len(passed):,} pass", rest
    )
    assert set(re.findall(r"\w+", listed)) == mapped | used
