"""Trains a small convolutional network on scikit-learn's handwritten digits, of 8x8 pixels.

Run it as `python -m examples.train_digits`. The digits are E. Alpaydin and C. Kaynak's.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import opreg
from opreg import ops
from opreg.training import Adam, fit

BATCH, EPOCHS, RATE = 32, 12, 0.01


def network() -> opreg.Graph:
    """Return a graph from `images` to `logits`, and with `labels` to a `loss`."""
    graph, rng = opreg.Graph(), np.random.default_rng(0)

    def parameters(name: str, *shape: int) -> tuple[Any, Any]:
        w = rng.normal(0, math.sqrt(2 / math.prod(shape[:-1])), shape).astype("float32")
        return graph.variable(name, w), graph.variable(f"{name}_bias", np.zeros(shape[-1], w.dtype))

    x = graph.placeholder("images", ("N", 8, 8, 1))
    for name, channels in (("first", 16), ("second", 32)):
        w, bias = parameters(name, 3, 3, x.shape[-1], channels)
        x = ops.relu(ops.conv2d(x, w, bias, padding=1, data_format="NHWC"))
        x = ops.maxpool2d(x, 2, 2, data_format="NHWC")
    logits = graph.output("logits", ops.xw_plus_b(ops.flatten(x), *parameters("last", 128, 10)))
    labels = graph.placeholder("labels", ("N",), "int64")
    graph.output("loss", ops.sparse_softmax_cross_entropy_loss_with_logits(labels, logits).mean())
    return graph


def digits() -> Any:
    """Return the images to train on and those held out, and then the labels of each."""
    data = load_digits()
    images = data.images[..., None].astype("float32") / 16
    return train_test_split(images, data.target, random_state=0, stratify=data.target)


def shuffled(images: Any, labels: Any) -> Iterator[dict[str, Any]]:
    """Yield batches, in a new order for each epoch."""
    rng = np.random.default_rng(0)
    for _ in range(EPOCHS):
        for rows in rng.permutation(len(labels))[: len(labels) // BATCH * BATCH].reshape(-1, BATCH):
            yield {"images": images[rows], "labels": labels[rows]}


def train() -> float:
    """Return the share of the held-out images that the trained network gets right."""
    images, held_out, labels, answers = digits()
    graph, steps = network(), EPOCHS * (len(labels) // BATCH)
    fit(graph, "loss", shuffled(images, labels), Adam(lambda step: RATE * (1 - step / steps)))
    logits = graph.run({"images": held_out}, "logits")["logits"]
    return float(np.mean(logits.argmax(1) == answers))


if __name__ == "__main__":
    print(f"{train():.1%} of the held-out digits are right.")
