from functools import partial

import numpy as np
import pytest
import torch

import opreg
from opreg.errors import ArgumentError, FormatError, OpError
from opreg.training import AdaGrad, Adam, Nesterovs, RmsProp, Sgd, fit

X, Y, W = np.random.default_rng(0).normal(size=(3, 4, 4))
# Each library adds epsilon in its own place, so it is too small here to count.
TINY = 1e-30
PAIRS = {
    "sgd": (partial(Sgd, 0.05), partial(torch.optim.SGD, lr=0.05)),
    "nesterovs": (
        partial(Nesterovs, 0.05, 0.8),
        partial(torch.optim.SGD, lr=0.05, momentum=0.8, nesterov=True),
    ),
    "adagrad": (partial(AdaGrad, 0.05, TINY), partial(torch.optim.Adagrad, lr=0.05, eps=TINY)),
    "rmsprop": (
        partial(RmsProp, 0.05, 0.9, TINY),
        partial(torch.optim.RMSprop, lr=0.05, alpha=0.9, eps=TINY),
    ),
    "adam": (partial(Adam, 0.05, epsilon=TINY), partial(torch.optim.Adam, lr=0.05, eps=TINY)),
}


def regression(dtype="float64"):
    graph = opreg.Graph()
    w, b = graph.variable("w", W.astype(dtype)), graph.variable("b", np.zeros(4, dtype))
    graph.output("loss", ((graph.constant(X.astype(dtype)) @ w + b - Y.astype(dtype)) ** 2).mean())
    return graph


@pytest.mark.parametrize("name", PAIRS)
def test_it_takes_the_steps_of_pytorchs(name):
    ours, theirs = PAIRS[name]
    w, b = torch.tensor(W).requires_grad_(), torch.zeros(4, dtype=float, requires_grad=True)
    optimiser, expected = theirs([w, b]), []
    for _ in range(20):
        optimiser.zero_grad()
        loss = ((torch.tensor(X) @ w + b - torch.tensor(Y)) ** 2).mean()
        loss.backward()
        optimiser.step()
        expected.append(loss.item())
    graph = regression()
    np.testing.assert_allclose(fit(graph, "loss", [{}] * 10, ours(), 2), expected, 1e-9)
    np.testing.assert_allclose(graph["w"].value, w.detach().numpy(), 1e-9)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("name", PAIRS)
def test_a_run_that_is_saved_and_resumed_is_the_unbroken_one(tmp_path, name, dtype):
    make, dtype = PAIRS[name][0], opreg.dtypes.as_dtype(dtype)
    unbroken = fit(regression(dtype), "loss", [{}] * 8, make())
    graph, updater = regression(dtype), make()
    losses = fit(graph, "loss", [{}] * 3, updater)
    graph.save(tmp_path / "graph")
    updater.save(tmp_path / "state")
    resumed = make().load(tmp_path / "state")
    losses += fit(opreg.Graph.load(tmp_path / "graph"), "loss", [{}] * 5, resumed)
    assert (losses, resumed.steps) == (unbroken, 8)
    assert losses[-1] < losses[0]


def test_a_schedule_is_asked_for_each_step_of_the_updaters_life():
    graph = opreg.Graph()
    w, sgd = graph.variable("w", 0.0), Sgd(lambda step: 2.0**step)
    fit(graph, -w, [{}] * 2, sgd, epochs=2)
    fit(graph, -w, [{}], sgd)
    assert w.value == 31


def test_state_that_does_not_fit_is_refused(tmp_path):
    graph, adam, path = regression(), Adam(0.1), tmp_path / "state"
    fit(graph, "loss", [{}], adam)
    adam.save(path)
    with pytest.raises(FormatError, match="state of 'adam_updater'"):
        RmsProp(0.1).load(path)
    with pytest.raises(ArgumentError, match="another graph's"):
        fit(regression("float32"), "loss", [{}], adam)
    path.write_bytes(path.read_bytes()[:-40])
    graph.save(tmp_path / "graph")
    for name in ("state", "graph", "missing"):
        with pytest.raises(FormatError, match=name):
            adam.load(tmp_path / name)
    assert adam.steps == 1


@pytest.mark.parametrize(
    ("make", "word"),
    [
        (partial(Sgd, -1), "rate"),
        (partial(Sgd, np.inf), "rate"),
        (partial(Sgd, "0.1"), "rate"),
        (partial(Adam, 0.1, beta1=1.5), "beta1"),
        (partial(RmsProp, 0.1, epsilon=-1), "epsilon"),
    ],
)
def test_a_bad_setting_is_refused_at_once(make, word):
    with pytest.raises(OpError, match=word):
        make()
