"""The manual promises equal bits on every instruction set, but for the ops that it names."""

import re

import numpy as np
import pytest

import opreg
from opreg.backends.cpu.native import native
from opreg.backends.key import with_absent
from opreg.errors import DataError
from opreg.testing.compare import differs
from opreg.testing.kernel_checks import machine, plan_of
from opreg.testing.search import search
from opreg.testing.strategies import Wanted, calls_of
from tests.support import FLOAT_OPS, OPS, ROOT

MANUAL = (ROOT / "docs/running.md").read_text()
NAMED = re.findall(r"`(\w+)`", re.search(r"Nor does the instruction set[^.]+", MANUAL)[0])


def is_named(spec):
    return spec.name in NAMED or "conv" in spec.name or spec.name.endswith("_steps_bp")


def calls_one_that_is(resolved):
    steps = [step.resolved for step in resolved.trace.steps] if resolved.runs_body else []
    return is_named(resolved.spec) or any(map(calls_one_that_is, steps))


def moderate(shape, dtype, rng):
    return np.asarray(rng.uniform(0.1, 3, shape)).astype(dtype)


@pytest.mark.parametrize("name", OPS)
def test_only_the_ops_that_fuse_a_multiply_with_an_add_differ_between_them(name):
    isas, differences = native().supported_isas, []

    def compare(call):
        try:
            expected = call.run()
        except DataError:
            return
        for isa in isas:
            with machine(1, isa):
                found = plan_of(call).run(with_absent(call.inputs))
            differences.append(any(differs(*p).any() for p in zip(found, expected, strict=True)))
            assert not differences[-1] or calls_one_that_is(call._resolved)

    for dtype in map(np.dtype, ("float32", "float64")) if name in FLOAT_OPS else [None]:
        wanted = Wanted(dtype, longest=-1, fillers=(moderate,))
        search(calls_of(opreg.default_registry[name], wanted), compare, 10, 0, shrink=False)
    assert differences
    # The calls of an op with no inputs are too small to be sure to show it.
    if is_named(opreg.default_registry[name]) and name in FLOAT_OPS:
        assert any(differences) == (len(isas) > 1)
