"""Gives an op the form that its spec has for when an input is a constant."""

from dataclasses import replace
from typing import Any

from opreg.errors import about
from opreg.program.call import Call, is_fixed
from opreg.program.rewriting import Draft
from opreg.program.rules import other_form
from opreg.spec.binding import input_at
from opreg.spec.tracer import Value

# The ops of a prepared form may have prepared forms in turn.
_MOST_ROUNDS = 4
# Fewer weights stay in the cache in any case.
_LEAST_NARROWED = 2**16


def use_prepared_forms(draft: Draft) -> bool:
    """Return whether there was any."""

    def prepare(call: Call) -> Value | None:
        for name, rule in call.traits.prepared.items():
            count = len(draft.calls)
            if not _is_derived(call.given[name]):
                continue
            with about(f"{call.op.name}: traits.prepared.{name}"):
                if (prepared := other_form(draft, _narrowed(draft, call), rule)) is None:
                    continue
            for added in draft.calls[count:]:
                added.prepares = True
            if all(map(_can_run, draft.calls[count:])):
                return prepared
        return None

    rounds = 0
    while rounds < _MOST_ROUNDS and draft.rewrite(prepare):
        rounds += 1
    return rounds > 0


def _narrowed(draft: Draft, call: Call) -> Call:
    """Return the call with those of its weights in 16 bits that may be, and lose nothing by it."""
    inputs = list(call.inputs)
    for at, x in enumerate(inputs):
        if x is None or input_at(call.op, at).name not in call.traits.narrow or not is_fixed(x):
            continue
        stored = x.origin.stored
        if (
            x.dtype == "float32"
            and x.size >= _LEAST_NARROWED
            and (dtype := stored.narrowed()) != x.dtype
        ):
            narrow = Call("constant", stored=stored, key=(x.origin.key, dtype.name))
            (inputs[at],) = draft.append(narrow, [(x.shape, dtype)])
    return replace(call, inputs=tuple(inputs))


def _can_run(call: Call) -> bool:
    has_kernel = call.resolved is None or call.resolved.kernel is not None
    return has_kernel or any(_is_derived(call.given[name]) for name in call.traits.prepared)


def _is_derived(value: Any) -> bool:
    """Return whether it is a constant, or what a prepared form makes of constants."""
    return isinstance(value, Value) and (
        is_fixed(value) or (value.origin.prepares and all(map(_is_derived, value.origin.reads())))
    )
