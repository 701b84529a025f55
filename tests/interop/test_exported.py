"""Whole models as people have them, against ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import opreg
from tests.interop import exported


@pytest.mark.parametrize("dynamo", [False, True], ids=["traced", "dynamo"])
@pytest.mark.parametrize("make", exported.NETWORKS, ids=lambda make: make.__name__)
def test_a_network_from_either_of_pytorchs_exporters_matches_at_two_sizes(make, dynamo, tmp_path):
    torch.manual_seed(0)
    network, inputs = make()
    path = exported.export(network, inputs, tmp_path / "model.onnx", dynamo)
    cases = [exported.feeds_of(inputs(*sizes)) for sizes in ((1, 7), (3, 4))]
    exported.assert_agree(path, cases)
    exported.assert_exports_again(path, cases, tmp_path)
    if make is exported.decoder:
        feeds = exported.prompted(inputs, [7, 8, 9])
        ours, theirs = (exported.generated(run, feeds, 5) for run in exported.runners(path))
        assert ours == theirs


LIGHT = sorted(Path(onnx.__file__).with_name("backend").glob("test/data/light/*.onnx"))


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_a_classic_network_of_opset_9_matches(path, tmp_path):
    """Its weights are all alike, and so are its outputs; so the features are compared too."""
    model = onnx.load(path)
    pools = [node for node in model.graph.node if node.op_type.endswith("Pool")]
    model.graph.output.append(onnx.helper.make_tensor_value_info(pools[-1].output[0], 1, None))
    onnx.save(model, tmp_path / "model.onnx")
    (x,) = opreg.interop.onnx.load(path).inputs.values()
    image = np.random.default_rng(0).random(x.shape, np.float32)
    exported.assert_agree(tmp_path / "model.onnx", [{x.name: image}])


def test_there_are_nine_of_those():
    assert len(LIGHT) == 9
