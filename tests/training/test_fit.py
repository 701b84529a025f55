import os
import pty
import subprocess
import sys
import termios

import numpy as np
import pytest
import torch

import opreg
from examples import train_digits
from opreg import ops
from opreg.errors import ArgumentError, ArgumentTypeError, NonFiniteError, OpError
from opreg.training import Adam, Sgd, fit
from tests.interop.onnx_models import model_of


def parabola(dtype="float64"):
    graph = opreg.Graph()
    w = graph.variable("w", np.zeros(2, dtype))
    graph.output("loss", ((w - graph.placeholder("target", (2,), dtype)) ** 2).sum())
    return graph


AT_4 = {"target": [4, 4]}


def test_the_example_reads_over_97_in_100_held_out_digits():
    assert train_digits.train() > 0.97


@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (np.inf, "inf")])
def test_a_loss_that_is_not_finite_stops_the_run_before_its_step(bad, word):
    graph, sgd = parabola(), Sgd(0.25)
    with pytest.raises(NonFiniteError, match=f"step 2: the loss is {word}"):
        fit(graph, "loss", [AT_4, AT_4, {"target": [4, bad]}, AT_4], sgd)
    assert (graph["w"].value.tolist(), sgd.steps) == ([3, 3], 2)


def test_a_gradient_that_is_not_finite_is_never_written():
    graph, adam = opreg.Graph(), Adam(0.1)
    w = graph.variable("w", [0.0, 1.0])
    with pytest.raises(NonFiniteError, match="step 0: w would become NaN"):
        fit(graph, ops.sqrt(w), [{}], adam)
    assert (w.value.tolist(), adam.steps) == ([0, 1], 0)


def test_a_bad_batch_is_named_by_its_step():
    graph = parabola()
    with pytest.raises(OpError, match=r"step 1: .*target"):
        fit(graph, "loss", [AT_4, {"target": [1, 2, 3]}], Sgd(0.25))
    assert graph["w"].value.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"batches": AT_4}, ArgumentTypeError, "iterable of feeds"),
        ({"batches": iter([AT_4]), "epochs": 2}, ArgumentError, "one epoch alone"),
        ({"updater": Sgd}, ArgumentTypeError, "such as Adam"),
        ({"epochs": -1}, ArgumentError, "epochs"),
        ({"loss": "target"}, ArgumentError, "depends on no variable"),
        ({"loss": "lose"}, OpError, "lose"),
        ({"assign": {"target": "w"}}, ArgumentError, "not a variable"),
        ({"updater": Sgd(lambda step: np.nan)}, ArgumentError, "rate"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(changes, error, words):
    graph = parabola()
    with pytest.raises(error, match=words):
        fit(graph, **{"loss": "loss", "batches": [AT_4], "updater": Sgd(0.25)} | changes)
    assert not graph["w"].value.any()


def test_another_run_adds_no_nodes_and_a_variable_that_the_loss_ignores_stays():
    graph = parabola()
    idle = graph.variable("idle", np.ones(3))
    fit(graph, "loss", [AT_4], Adam(0.1))
    before = repr(graph)
    fit(graph, "loss", [AT_4], Adam(0.1))
    assert (repr(graph), idle.value.tolist()) == (before, [1, 1, 1])


def test_ctrl_c_leaves_whole_steps(python):
    code = """
        import itertools, signal, numpy as np, opreg
        from opreg.training import Sgd, fit
        graph, sgd = opreg.Graph(), Sgd(1)
        weights = [graph.variable(f"w{n}", np.zeros(20_000)) for n in range(8)]
        loss = -opreg.ops.mergeadd(weights).sum()
        fit(graph, loss, [{}] * 20, sgd)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        whole = 0
        for moment in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-3 + moment * 7e-6)
                fit(graph, loss, itertools.repeat({}), sgd)
            except KeyboardInterrupt:
                whole += all((w.value == sgd.steps).all() for w in weights)
        print(whole, sgd.steps > 20)
    """
    assert python(code) == "300 True"


RUN = """
import opreg
graph = opreg.Graph()
opreg.training.fit(graph, graph.variable("w", 1.0) ** 2, [{}] * 7, opreg.training.Sgd(0.1), 3)
"""


def test_progress_shows_on_a_terminal_alone():
    command = [sys.executable, "-c", RUN]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    subprocess.run(command, stderr=terminal, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert "21/21" in shown
    assert "loss" in shown


def test_a_constant_of_an_imported_model_is_fine_tuned_and_saved(tmp_path):
    w, b, x = np.eye(2, dtype="float32"), np.ones(2, "float32"), np.eye(2, dtype="float32")
    text = "(float[N, 2] x) => (y) { t = Neg(w) u = MatMul(x, t) y = Add(u, b) }"
    graph = opreg.interop.onnx.load(model_of(text, w=w, b=b))
    assert graph.run({"x": x})["y"].tolist() == [[0, 1], [1, 0]]
    graph.make_variable("w")
    assert ([*graph.variables], "w" in graph.constants) == (["w"], False)
    fit(graph, (graph["y"] - 5) ** 2, [{"x": x}], Sgd(0.5))
    graph.save(tmp_path / "tuned")
    loaded = opreg.Graph.load(tmp_path / "tuned")
    assert loaded.run({"x": x}, "y")["y"].tolist() == [[5, 5], [5, 5]]
    assert loaded.variables["w"].value.tolist() == [[-4, -4], [-4, -4]]
    with pytest.raises(OpError, match="constant"):
        graph.make_variable("x")


def test_batch_normalisation_trains_as_pytorchs_does():
    x, target = np.random.default_rng(0).normal(2, 3, (2, 16, 3))
    graph, layer = opreg.Graph(), torch.nn.BatchNorm1d(3, dtype=torch.float64)
    gamma, beta = graph.variable("gamma", np.ones(3)), graph.variable("beta", np.zeros(3))
    running = graph.variable("running", np.zeros(3))
    y, mean, _ = ops.batchnorm_train(graph.constant(x), gamma, beta)
    assign = {running: 0.9 * running + 0.1 * mean}
    fit(graph, ((y - target) ** 2).mean(), [{}] * 4, Sgd(0.1), assign=assign)
    optimiser = torch.optim.SGD(layer.parameters(), 0.1)
    for _ in range(4):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(layer(torch.tensor(x)), torch.tensor(target)).backward()
        optimiser.step()
    theirs = [each.detach().numpy() for each in (layer.weight, layer.bias, layer.running_mean)]
    np.testing.assert_allclose([gamma.value, beta.value, running.value], theirs, 1e-10)


def test_dropout_makes_a_new_choice_at_each_step_and_its_gradient_follows():
    graph = opreg.Graph()
    w, step = graph.variable("w", np.zeros(64)), graph.placeholder("step", (), "int64")
    fit(graph, -ops.dropout(w, 0.5, seed=3, step=step), [{}] * 3, Sgd(0.5), step=step)
    kept = [ops.random_bernoulli(0.5, [64], seed=3, step=n) for n in range(3)]
    assert w.value.tolist() == sum(kept).tolist()
    assert set(w.value) == {0, 1, 2, 3}
