"""The ops in examples/ops, by the checker and against other libraries."""

import subprocess
import sys

import numpy as np
import pytest
import torch

import opreg
from opreg import ops
from tests.support import ROOT

FOLDERS = sorted((ROOT / "examples/ops").iterdir())


@pytest.fixture
def loaded(scratch_registry):
    for folder in FOLDERS:
        opreg.load(folder)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_it_passes_opreg_check(folder):
    done = subprocess.run([sys.executable, "-m", "opreg", "check", folder], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_rms_norm_is_pytorchs(loaded):
    torch.manual_seed(0)
    x, w = torch.randn(3, 4, 16, requires_grad=True), torch.randn(16, requires_grad=True)
    ours, theirs = opreg.interop.torch.op("rms_norm")(x, w), torch.rms_norm(x, [16], w, 1e-6)
    gradients = [torch.autograd.grad(y.sin().sum(), (x, w)) for y in (ours, theirs)]
    torch.testing.assert_close((ours, gradients[0]), (theirs, gradients[1]))


def test_adam_step_is_pytorchs(loaded):
    theirs = torch.linspace(-1, 1, 9, requires_grad=True)
    optimiser, w = torch.optim.Adam([theirs], 0.01), theirs.detach().numpy().copy()
    state = w, np.zeros_like(w), np.zeros_like(w)
    for step in range(1, 20):
        theirs.grad = theirs.detach().cos()
        optimiser.step()
        ops.adam_step(*state, np.cos(w), step, 0.01, out=state)
    np.testing.assert_allclose(w, theirs.detach(), 1e-5)


def test_suppress_boxes_keeps_the_best_of_each_cluster(loaded):
    boxes = [[0.0, 0, 10, 10], [1, 1, 10, 10], [50, 50, 5, 5], [5, 0, 10, 10]]
    scores = [0.8, 0.9, 0.1, 0.5]
    # Box 1 has an IoU of 81/119 with box 0, and of 54/146 with box 3.
    assert ops.suppress_boxes(boxes, scores).tolist() == [1, 3, 2]
    assert ops.suppress_boxes(boxes, scores, overlap=0.3).tolist() == [1, 2]
    assert ops.suppress_boxes(boxes, scores, limit=1).tolist() == [1]
