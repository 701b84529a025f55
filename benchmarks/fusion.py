"""Defined ops, beside the same formulas in eager PyTorch, `torch.compile` and jitted JAX."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

import opreg
from benchmarks.formulas import FORMULAS, MATRICES, Formula
from benchmarks.peers import normal
from benchmarks.timing import Runner, check_agreement, interleaved
from opreg import ops

_SHARED = ("exp", "log1p", "sin", "sqrt", "tanh", "where")
OPREG = SimpleNamespace(
    **{name: getattr(ops, name) for name in (*_SHARED, "relu", "rsqrt", "sigmoid", "softmax")},
    silu=lambda x: x * ops.sigmoid(x),
    row_mean=lambda x: x.mean(-1, keepdims=True),
)
TORCH = SimpleNamespace(
    **{name: getattr(torch, name) for name in (*_SHARED, "relu", "rsqrt", "sigmoid")},
    softmax=lambda x: torch.softmax(x, -1),
    silu=torch.nn.functional.silu,
    row_mean=lambda x: x.mean(-1, keepdim=True),
)
JAX = SimpleNamespace(
    **{name: getattr(jnp, name) for name in _SHARED},
    **{name: getattr(jax.nn, name) for name in ("relu", "sigmoid", "silu", "softmax")},
    rsqrt=jax.lax.rsqrt,
    row_mean=lambda x: x.mean(-1, keepdims=True),
)
LIBRARIES = ("opreg", "PyTorch", "torch.compile", "JAX")

_FIRST_CALLS = """
import time, numpy as np, opreg
from opreg import ops
x, gain = np.ones((1000, 1000), "float32"), np.ones(1000, "float32")
start = time.perf_counter()
@opreg.define
def gated_norm(x, gain):
    h = x * ops.sigmoid(x)
    return h * ops.rsqrt((h * h).mean(-1, keepdims=True) + 1e-6) * gain
gated_norm(x, gain)
print((middle := time.perf_counter()) - start)
opreg.vjp(opreg.DynamicCustomOp.builder("gated_norm").add_inputs(x, gain).build(), x)
print(time.perf_counter() - middle)
"""


def _tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def defined(formula: Formula) -> Callable[..., Any]:
    """Return the formula as an op."""
    function = partial(formula.function, OPREG)
    name = formula.function.__name__
    return opreg.define(function, name=name, replace=True)


def by_opreg(formula: Formula, inputs: list[Any], seeds: list[Any] | None) -> Runner:
    """Return a call of the op; given gradients for its outputs, one that also gives its inputs'."""
    op = defined(formula)
    if seeds is None:
        return lambda: _tuple(op(*inputs))
    built = opreg.DynamicCustomOp.builder(op.__name__).add_inputs(*inputs).build()
    trained = range(formula.trained)
    return lambda: opreg.execute(built) + opreg.vjp(built, *seeds, inputs=trained)[: len(trained)]


def _by_torch(
    function: Any, formula: Formula, inputs: list[Any], seeds: list[Any] | None
) -> Runner:
    tensors = [torch.from_numpy(x) for x in inputs]
    if seeds is None:
        return lambda: _tuple(function(*tensors))
    leaves = [x.requires_grad_() for x in tensors[: formula.trained]]
    upstream = [torch.from_numpy(seed) for seed in seeds]

    def run() -> tuple[Any, ...]:
        outputs = _tuple(function(*tensors))
        return (*outputs, *torch.autograd.grad(outputs, leaves, upstream))

    return run


def _by_jax(formula: Formula, inputs: list[Any], seeds: list[Any] | None) -> Runner:
    @jax.jit
    def run(inputs: list[Any], seeds: list[Any] | None) -> tuple[Any, ...]:
        def forward(*leaves: Any) -> tuple[Any, ...]:
            return _tuple(formula.function(JAX, *leaves, *inputs[len(leaves) :]))

        if seeds is None:
            return forward()
        outputs, pull_back = jax.vjp(forward, *inputs[: formula.trained])
        return (*outputs, *pull_back(tuple(seeds)))

    on_device = jax.device_put((inputs, seeds))
    return lambda: jax.block_until_ready(run(*on_device))


def rows() -> Iterator[tuple[str, dict[str, Runner]]]:
    """Yield each formula at each size: forward, and then forward and backward."""
    for formula in FORMULAS:
        for size in MATRICES:
            inputs = formula.inputs(size)
            outputs = by_opreg(formula, inputs, None)()
            for seeds in (None, [np.asarray(normal(*y.shape)[...] + 1) for y in outputs]):
                torch.compiler.reset()
                eager = partial(formula.function, TORCH)
                compiled = torch.compile(eager, dynamic=False, fullgraph=True)
                runners = (
                    by_opreg(formula, inputs, seeds),
                    _by_torch(eager, formula, inputs, seeds),
                    _by_torch(compiled, formula, inputs, seeds),
                    _by_jax(formula, inputs, seeds),
                )
                title = f"{formula.function.__name__} {list(inputs[0].shape)}"
                yield title + ", and back" * bool(seeds), dict(zip(LIBRARIES, runners, strict=True))


def _first_calls() -> list[float]:
    with TemporaryDirectory() as cache:
        environment = os.environ | {"OPREG_CACHE_DIR": cache}
        printed = subprocess.check_output([sys.executable, "-c", _FIRST_CALLS], env=environment)
    return [*map(float, printed.split())]


def report(rounds: int) -> dict[str, float]:
    """Print each row's microseconds and speed-up, and then the time that a first call takes."""
    print(f"| Microseconds | {' | '.join(LIBRARIES)} | Speed-up |\n|---|{'--:|' * 5}")
    speed_ups = []
    for title, runners in rows():
        results = {name: runner() for name, runner in runners.items()}
        for at in range(len(results["opreg"])):
            arrays = {n: y[at].detach() if "orch" in n else y[at] for n, y in results.items()}
            check_agreement(title, {name: partial(np.asarray, y) for name, y in arrays.items()})
        del results, arrays
        ours, *theirs = times = interleaved(runners, rounds).values()
        speed_ups.append(min(theirs) / ours)
        cells = " | ".join(f"{seconds * 1e6:.0f}" for seconds in times)
        print(f"| {title} | {cells} | {speed_ups[-1]:.2f} |", flush=True)
    mean, (forward, backward) = geometric_mean(speed_ups), _first_calls()
    print(f"\nGeometric mean {mean:.2f}, lowest {min(speed_ups):.2f}.")
    print(f"With an empty cache, defining an op and calling it takes {forward:.2f} seconds,")
    print(f"and its first gradient {backward:.2f}.")
    return {"formulas": mean, "lowest formula": min(speed_ups), "first call": forward}
