"""A transformer block with a defined op and a C op trains as one in the framework's ops does."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import opreg
from tests.support import ROOT

# `library` is torch or jax.numpy. The C op is examples/ops/rms_norm.
BLOCK = f"""
import numpy as np, opreg
opreg.load({str(ROOT / "examples/ops/rms_norm")!r}, replace=True)
opreg.define(lambda a, b: a * opreg.ops.sigmoid(a) * b * GAIN, name="swiglu", replace=True)
rng = np.random.default_rng(0)
x, target = rng.normal(size=(2, 3, 5, 8)).astype("float32")
weights = [*rng.normal(size=(6, 8, 8)).astype("float32") / 4, np.ones(8, "float32")]

def plain(library):
    norm = lambda x, gain: x / library.sqrt((x * x).mean(-1)[..., None] + 1e-6) * gain
    return norm, lambda a, b: a / (1 + library.exp(-a)) * b * GAIN

def block(library, norm, swiglu):
    def forward(x, q, k, v, a, b, out, gain):
        h = norm(x, gain)
        scores = library.exp((h @ q) @ (h @ k).mT / 8**0.5)
        x = x + scores / scores.sum(-1)[..., None] @ (h @ v)
        h = norm(x, gain)
        return x + swiglu(h @ a, h @ b) @ out
    return forward
"""
IN_TORCH = """
import json, torch
from torch._dynamo.utils import counters
from torch.utils.checkpoint import checkpoint

def train(forward, wrap):
    tensors = [torch.tensor(w, requires_grad=True) for w in weights]
    model = lambda x: checkpoint(forward, x, *tensors, use_reentrant=False)
    step = wrap(lambda x, y: ((model(x) - y) ** 2).mean())
    descent = torch.optim.SGD(tensors, 0.05)
    for _ in range(5):
        descent.zero_grad()
        (loss := step(torch.tensor(x), torch.tensor(target))).backward()
        descent.step()
        yield loss.item()

opreg.interop.torch.op("rms_norm"), opreg.interop.torch.op("swiglu")
named = torch.ops.opreg  # whose calls, unlike the functions', are cached whole
ours = block(torch, lambda x, gain: named.rms_norm(x, gain, 1e-6)[0], named.swiglu)
found = [*train(ours, lambda f: torch.compile(f, fullgraph=True))]
wanted = [*train(block(torch, *plain(torch)), lambda f: f)]
print(json.dumps([found, wanted, counters["aot_autograd"]]))
"""


def test_in_torch_compiled_with_checkpointing_from_a_warm_cache_and_after_an_edit(python, tmp_path):
    for gain, is_cached in ((1, False), (1, True), (2, False)):
        printed = python(
            f"GAIN = {gain}{BLOCK}{IN_TORCH}", 600, TORCHINDUCTOR_CACHE_DIR=str(tmp_path)
        )
        found, wanted, counts = json.loads(printed)
        np.testing.assert_allclose(found, wanted, 1e-4)
        assert (wanted[-1] < wanted[0], "autograd_cache_hit" in counts) == (True, is_cached)


@pytest.mark.usefixtures("scratch_registry")
def test_in_jax_under_jit():
    exec(BLOCK, names := {"GAIN": 1})
    norm, swiglu = map(opreg.interop.jax.op, ("rms_norm", "swiglu"))

    def train(*ops):
        forward, weights = jax.checkpoint(names["block"](jnp, *ops)), names["weights"]
        step = jax.jit(
            jax.value_and_grad(lambda w: ((forward(names["x"], *w) - names["target"]) ** 2).mean())
        )
        for _ in range(5):
            loss, gradients = step(weights)
            weights = [w - 0.05 * g for w, g in zip(weights, gradients, strict=True)]
            yield loss

    found, wanted = (
        [*train(lambda x, gain: norm(x, gain, 1e-6), swiglu)],
        [*train(*names["plain"](jnp))],
    )
    np.testing.assert_allclose(found, wanted, 1e-4)
    assert wanted[-1] < wanted[0]
