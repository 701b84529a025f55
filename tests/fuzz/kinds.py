"""Hostile calls of users' ops whose outputs are found, counted, saved or written in place."""

from pathlib import Path

import calls
import numpy as np

import opreg
from opreg.errors import KernelError

ROOT = Path(__file__).parents[2]
SPECS = [spec for spec in opreg.load(ROOT / "tests/kinds/ops") if spec.pure]

# It asks for each size in turn, whatever that is, and writes all that it is given.
ASKING = """
static int asking_kernel(const opreg_call *call, const asking_args *args) {
    for (int64_t i = 0; i < args->N; i++) {
        if (!asking_allocate(call, args, args->sizes.data[2 * i], args->sizes.data[2 * i + 1]))
            continue;
        for (int64_t j = 0; j < args->y.size; j++)
            args->y.data[j] = j;
        for (int64_t j = 0; j < args->z.size; j++)
            args->z.data[j] = true;
    }
    return OPREG_OK;
}
"""
opreg.register(
    opreg.OpSpec(
        name="asking",
        iargs=[{"name": "most", "min": 0}],
        inputs=[{"name": "sizes", "type": "int64", "shape": "[N, 2]"}],
        dynamic={"K": {"max": "most"}, "L": {}},
        outputs=[
            {"name": "y", "type": "int64", "shape": "[K, 3, L]"},
            {"name": "z", "type": "bool", "shape": "[4 * K - 2]"},
        ],
        kernel={"code": ASKING},
    )
)


def ask(dice):
    def size():
        return min(calls.integer(dice), 2**63 - 1)

    sizes = [(size(), size()) for _ in range(dice.randrange(4))]
    most = dice.choice([3, 7, 2**63 - 1])
    fits = sizes and all(1 <= k <= min(most, 7) and 0 <= n <= 7 for k, n in sizes)
    try:
        y, z = opreg.ops.asking(np.array(sizes, np.int64).reshape(-1, 2), most)
    except (KernelError, MemoryError):
        assert not fits, sizes
        return "refused its size"
    k, n = sizes[-1]
    assert fits, sizes
    np.testing.assert_array_equal(y, np.arange(k * 3 * n).reshape(k, 3, n), strict=True)
    np.testing.assert_array_equal(z, np.ones(4 * k - 2, bool), strict=True)
    return "found its size"


def outcome(dice, folder):
    return ask(dice) if dice.random() < 0.2 else calls.outcome(dice, folder, SPECS)
