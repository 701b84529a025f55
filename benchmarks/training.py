"""A step of the digits example, beside the same step in eager PyTorch."""

from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import nn

import opreg
from benchmarks.timing import interleaved
from examples import train_digits
from opreg.training import Adam, fit

STEPS = 20


def _twin(graph: opreg.Graph, layout: torch.memory_format) -> nn.Module:
    """Return the network in PyTorch, with the graph's weights."""
    first, second = nn.Conv2d(1, 16, 3, padding=1), nn.Conv2d(16, 32, 3, padding=1)
    last = nn.Linear(128, 10)
    for name, layer in (("first", first), ("second", second), ("last", last)):
        # The last layer's inputs are pixels of channels here, and channels of pixels there.
        w = torch.tensor(graph[name].value)
        w = w.reshape(2, 2, 32, 10) if layer is last else w
        layer.weight.data = w.permute(3, 2, 0, 1).reshape(layer.weight.shape).contiguous()
        nn.init.zeros_(layer.bias)
    pool = nn.Sequential(nn.ReLU(), nn.MaxPool2d(2))
    return nn.Sequential(first, pool, second, pool, nn.Flatten(), last).to(memory_format=layout)


def _by_torch(model: nn.Module, batches: list[dict[str, Any]], fused: bool) -> Any:
    optimiser = torch.optim.Adam(model.parameters(), train_digits.RATE, fused=fused)
    tensors = [
        (torch.from_numpy(feeds["images"]).permute(0, 3, 1, 2), torch.from_numpy(feeds["labels"]))
        for feeds in batches
    ]

    def run() -> list[float]:
        losses = []
        for images, labels in tensors:
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        return losses

    return run


def report(rounds: int) -> dict[str, float]:
    """Print each way's time for a step, and return opreg's over that of PyTorch's fastest."""
    images, _, labels, _ = train_digits.digits()
    batches = list(islice(train_digits.shuffled(images, labels), STEPS))
    graph, adam = train_digits.network(), Adam(train_digits.RATE)
    ways = {
        "PyTorch": (torch.contiguous_format, False),
        "PyTorch, fused Adam": (torch.contiguous_format, True),
        "PyTorch, fused Adam, channels last": (torch.channels_last, True),
    }
    runners = {"opreg": lambda: fit(graph, "loss", batches, adam)} | {
        title: _by_torch(_twin(graph, layout), batches, fused)
        for title, (layout, fused) in ways.items()
    }
    ours, *theirs = (run() for run in runners.values())
    for losses in theirs:
        # ND4J's Adam adds epsilon elsewhere, so the runs drift apart after the first steps.
        np.testing.assert_allclose(ours[:5], losses[:5], 1e-2)
    seconds = interleaved(runners, 3 * rounds)
    print(f"| A step on {train_digits.BATCH} images | Milliseconds |\n|---|--:|")
    for title, each in seconds.items():
        print(f"| {title} | {each / STEPS * 1e3:.2f} |")
    return {"training": seconds.pop("opreg") / min(seconds.values())}
