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
            np.testing.assert_allclose(
                found, wanted, case.rtol, case.atol, err_msg=case.name, strict=True
            )
    return True


def test_each_case_gives_onnxs_result_or_is_refused_and_the_docs_list_the_ops():
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    passed = [case for case in cases if passes(case)]
    pinned = Path(__file__).with_name("onnx_nodes_passing.txt").read_text().split()
    assert {case.name for case in passed} == set(pinned)
    claims = (claim for spec in opreg.default_registry.values() for claim in spec.onnx)
    mapped = {*FUNCTIONS, *(op for claim in claims for op in claim.op)}
    used = {node.op_type for case in passed for node in case.model.graph.node}
    assert mapped - used <= {"GlobalLpPool"}  # which has no case there
    listed, _, rest = (
        (ROOT / "docs/onnx.md").read_text().partition("## Coverage\n\n")[2].partition("\n\n")
    )
    assert re.search(rf"Of the {len(cases):,} node tests in onnx [\d.]+, {len(passed)} pass", rest)
    assert set(re.findall(r"\w+", listed)) == mapped
