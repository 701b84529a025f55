"""Trains a small model on sequences of different lengths, through masked global pooling.

Each sequence is noise, and its class is whether any step holds a marker. The padding after a
sequence is full of markers, so a model that looked at it could only guess.
"""

from typing import Any

import numpy as np

import opreg
from opreg.training import Sgd, fit

FEATURES, HIDDEN = 4, 8
MARKER = np.array([3.0, -3.0, 0.0, 0.0])[:, None]


def batch(rng: np.random.Generator, size: int) -> dict[str, Any]:
    """Return sequences as [N, FEATURES, T], their mask, and labels of -1 and 1."""
    lengths = rng.integers(3, rng.integers(8, 20), size)
    mask = np.arange(lengths.max() + 1) < lengths[:, None]
    labels = rng.choice([-1.0, 1.0], size)
    marked = (np.arange(mask.shape[1]) == rng.integers(lengths)[:, None]) & (labels[:, None] > 0)
    x = rng.normal(0, 0.7, (size, FEATURES, mask.shape[1])) + MARKER * (marked | ~mask)[:, None]
    return {"x": x[..., None], "mask": mask[:, None, :, None], "labels": labels}


def model(rng: np.random.Generator) -> opreg.Graph:
    """Return a dense layer for each step, max pooling over the steps, and a linear classifier."""
    graph = opreg.Graph()
    ops = graph.ops
    x = graph.placeholder("x", ("N", FEATURES, "T", 1))
    mask = graph.placeholder("mask", ("N", 1, "T", 1), "bool")
    labels = graph.placeholder("labels", ("N",))
    weights = graph.variable("weights", rng.normal(0, 0.3, (FEATURES, 1, HIDDEN)).astype("float32"))
    readout = graph.variable("readout", rng.normal(0, 0.3, (1, HIDDEN)).astype("float32"))
    bias = graph.variable("bias", np.float32(0))

    hidden = ops.maximum(
        ops.reduce_sum(x * weights, axes=1, keep_dims=True), 0
    )  # [N, 1, T, HIDDEN]
    pooled = ops.global_pool(hidden, "max", mask, axes=2)  # [N, 1, HIDDEN]
    score = graph.output("score", ops.reduce_sum(pooled * readout, axes=[1, 2]) + bias)
    graph.output("loss", ops.reduce_mean(ops.maximum(1 - labels * score, 0)))
    return graph


def train(steps: int = 400) -> float:
    """Return the accuracy on fresh sequences, after some steps of gradient descent."""
    rng = np.random.default_rng(0)
    graph = model(rng)
    fit(graph, "loss", (batch(rng, 64) for _ in range(steps)), Sgd(0.1))
    held_out = batch(rng, 2000)
    return float(np.mean(np.sign(graph.run(held_out, "score")["score"]) == held_out["labels"]))


if __name__ == "__main__":
    print(f"accuracy {train():.3f}")
