"""Trains a small PyTorch model whose activation is a user's C op."""

from pathlib import Path

import torch

import opreg

SPECS = Path(__file__).parent / "plugin/softsign_ops/specs"


def train(steps: int = 300) -> tuple[float, float]:
    """Fit a sine, and return the first and the last loss."""
    registry = opreg.Registry()
    opreg.load(SPECS, registry=registry)
    softsign = opreg.interop.torch.op("softsign", registry=registry)

    torch.manual_seed(0)
    hidden, last = torch.nn.Linear(1, 32), torch.nn.Linear(32, 1)
    optimizer = torch.optim.Adam([*hidden.parameters(), *last.parameters()], 0.02)
    x, losses = torch.linspace(-3, 3, 256)[:, None], []
    for _ in range(steps):
        loss = torch.nn.functional.mse_loss(last(softsign(hidden(x))), x.sin())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses[0], losses[-1]


if __name__ == "__main__":
    print("The loss went from {:.4f} to {:.4f}.".format(*train()))
