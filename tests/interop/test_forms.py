"""Batches and tangents of every op, on NumPy's arrays, held against loops and differences."""

from itertools import compress

import numpy as np
import pytest

import opreg
from opreg.interop.forms import form_of
from opreg.interop.identity import identity
from opreg.interop.library import Library
from opreg.spec.vocabulary import Vocabulary
from tests.support import OPS_WITH_INPUTS, example_calls, has_true_gradient

# Their gradient rules call kernels that have none.
NO_FORWARD_MODE = {"gru", "gru_steps", "lstmLayer", "lstmLayerCell", "lstm_steps"}


class OnNumPy(Library):
    def apply(self, form, operands):
        return form.run(operands)

    def stand_in(self, x):
        return None

    def convert(self, x, array):
        return array


def form_and_operands(call):
    present = [x is not None for x in call.inputs]
    form = form_of(call.spec, Vocabulary.of(None), call.arguments, present, ())
    return form, [*compress(call.inputs, present)]


def stacked(x, size):
    """Integers may be indices, and so are the same in each item."""
    return np.stack(
        [x if x.dtype.kind != "f" else np.roll(x, n) * (1 - n / 16) for n in range(size)]
    )


def is_one_call(call, marks, size=2):
    """Return whether the batch is one call, having checked what that gives."""
    form, operands = form_and_operands(call)
    batch = [stacked(x, size) if mark else x for x, mark in zip(operands, marks, strict=True)]
    if not (derived := OnNumPy().batched(form, batch, marks)):
        return False
    items = ([x[n] if m else x for x, m in zip(batch, marks, strict=True)] for n in range(size))
    for found, *each in zip(derived.run(batch), *map(form.run, items), strict=True):
        bound = 1e-2 if found.dtype == "float16" else 1e-5
        np.testing.assert_allclose(found, np.stack(each), bound, bound, strict=True)
    return True


@pytest.mark.parametrize("name", OPS_WITH_INPUTS)
def test_a_batch_gives_what_a_loop_does_and_is_one_call_if_an_axis_is_independent(name):
    for call in (call for call in example_calls(name) if not call._resolved.found):
        count = sum(x is not None for x in call.inputs)
        for only in range(count > 1 and min(count, 3)):
            is_one_call(call, [at == only for at in range(count)])
        assert is_one_call(call, [True] * count) or call.spec.independent != "all"


def call_of(name, *shapes, **arguments):
    rng, spec = np.random.default_rng(0), opreg.default_registry[name]
    inputs = [rng.normal(size=shape) for shape in shapes]
    return opreg.testing.Call(spec, *opreg.spec.binding.bind(spec, inputs, arguments))


@pytest.mark.parametrize("size", [1, 3, 4])
@pytest.mark.parametrize(
    ("marks", "call"),
    [
        ([True], call_of("softmax", (3,))),
        ([True], call_of("tanh", ())),
        ([True], call_of("reduce_norm2", (3, 3))),
        ([True], call_of("top_k", (4,), k=2)),
        ([True], call_of("permute", (3, 3, 3), order=[1, 2, 0])),
        ([True], call_of("reshape", (3, 4), shape=[-1])),
        ([True], call_of("global_pool", (1, 3, 3, 3), pooling_type="max")),
        ([True, False], call_of("add", (3,), (3, 3))),
        ([True, False], call_of("concat", (3,), (4,), axis=0)),
        ([True, False], call_of("matmul", (3,), (3, 3))),
        ([False, True], call_of("matmul", (3, 3), (3,))),
        ([True, True], call_of("matmul", (3, 3), (3, 3))),
        ([True, False], call_of("conv", (1, 3, 4, 4), (3, 3, 2, 2))),
        ([True, False], call_of("sum_to", (3, 3), (3,))),
    ],
    ids=lambda value: getattr(getattr(value, "spec", None), "name", ""),
)
def test_these_are_one_call(marks, call, size):
    assert is_one_call(call, marks, size)


def test_an_axis_that_is_only_an_integer_to_the_spec_keeps_its_meaning(scratch_registry):
    @opreg.define
    def centred(x, *, axis: int = 1):
        return x - x.mean(axis, True)

    opreg.register(centred._spec.replace(name="whole", body=None, **WHOLE))
    for name in ("centred", "whole"):
        assert is_one_call(call_of(name, (3, 3), axis=1), [True], 3)


WHOLE = {
    "inputs": [{"name": "x", "type": "float64"}],
    "outputs": [{"name": "y", "type": "float64", "shape": "x.shape"}],
    "independent": dict.fromkeys("xy", "other_axes(x.rank, [axis])"),
    "kernel": lambda x, axis: x - x.mean(axis, keepdims=True),
}


@pytest.mark.parametrize(
    "name", [n for n in OPS_WITH_INPUTS if has_true_gradient(opreg.default_registry[n])]
)
def test_a_tangent_is_the_central_difference(name):
    form, operands = form_and_operands(next(example_calls(name, "float64")))
    rng, outputs = np.random.default_rng(0), form.run(operands)
    rules = (d.name in form.spec.gradient_keys or form.spec.body for d in form.spec.inputs)
    ruled = [*compress([*rules, *[True] * len(operands)], form.present)]
    moves = [
        rng.normal(size=x.shape) if x.dtype == "float64" and r else None
        for x, r in zip(operands, ruled, strict=True)
    ]
    derived, given, moved = OnNumPy().tangent_call(form, operands, outputs, moves)
    if name in NO_FORWARD_MODE:
        with pytest.raises(opreg.OpError, match="steps_bp has no gradient"):
            derived.run(given)
        return
    ends = (
        form.run([x if t is None else x + h * t for x, t in zip(operands, moves, strict=True)])
        for h in (1e-6, -1e-6)
    )
    for found, a, b in zip(
        derived.run(given), *(compress(end, moved) for end in ends), strict=True
    ):
        if found.dtype == "float64":
            np.testing.assert_allclose(found, (a - b) / 2e-6, 1e-5, 1e-6, strict=True)


def test_an_identity_follows_the_content_of_an_op_and_of_those_that_it_names(scratch_registry):
    def identity_of(factor, inner=2.0, state=()):
        opreg.define(lambda x: x * inner, name="inner", replace=True)
        outer = opreg.define(
            lambda x: opreg.ops.inner(x) * factor + len(state), name="outer", replace=True
        )
        return identity(outer._spec, Vocabulary.of(None))

    assert identity_of(1.0) == identity_of(1.0)
    others = (
        identity_of(2.0),
        identity_of(1.0, 3.0),
        identity_of(1.0, state=[]),
        identity_of(1.0, state=[]),
    )
    assert len({identity_of(1.0), *others}) == 5
