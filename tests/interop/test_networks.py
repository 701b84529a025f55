"""Whole networks, exported by PyTorch, against ONNX Runtime."""

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from skimage import data

import opreg
from examples import networks
from examples.classify import classify
from tests.interop.exported import assert_exports_again


def test_pretrained_resnet_18_knows_a_cat(tmp_path):
    model = networks.export(networks.resnet(18), tmp_path / "model.onnx")
    best, difference = classify(model, Image.fromarray(data.chelsea()))
    assert all("cat" in label for label in list(best)[:2])
    assert difference < 1e-3
    (name,) = opreg.interop.onnx.load(model).inputs
    images = np.random.default_rng(0).normal(size=(3, 3, 224, 224)).astype("float32")
    assert_exports_again(model, [{name: images[:1]}, {name: images}], tmp_path)


@pytest.mark.parametrize("network", [networks.mobilenet, networks.upscaler])
def test_a_network_matches_at_any_batch_size_optimised_or_not(network, tmp_path):
    model = networks.export(network(), tmp_path / "model.onnx")
    graph, x = (
        opreg.interop.onnx.load(model),
        np.random.default_rng(0).random((3, 3, 224, 224), "f"),
    )
    (expected,) = onnxruntime.InferenceSession(model).run(None, {"image": x})
    assert np.ptp(expected, 0).max() > 1e-2  # the result depends on the image
    batch = graph.run({"image": x})["result"]
    for found in (batch, graph.run({"image": x}, optimize=False)["result"]):
        np.testing.assert_allclose(found, expected, 0, 1e-4)
    np.testing.assert_array_equal(graph.run({"image": x[:1]})["result"], batch[:1])
