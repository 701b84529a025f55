"""Runs, once, the calls whose inputs are all constants."""

import weakref
from hashlib import sha256
from typing import Any, TypeAlias

import numpy as np

from opreg.backends.key import arguments_key
from opreg.dtypes import Array, arithmetic
from opreg.program.call import Call, is_fixed, is_small
from opreg.program.constants import evaluate
from opreg.program.rewriting import Draft
from opreg.shapes.sizes import has_sizes, likely
from opreg.spec.tracer import Value

# Results by key, so that a graph's programs share them for as long as any program lives.
# A WeakValueDictionary would run Python code as each one goes, and there a Ctrl-C is lost.
Folded: TypeAlias = dict[bytes, weakref.ref[Array]]

# A result far larger than its inputs is quicker to make again than to fetch, and is not kept.
_MOST_GROWTH, _SMALL = 16, 2**16


def fold_constants(draft: Draft, folded: Folded) -> None:
    """Replace such calls by their results, unless a kernel may have effects."""

    def fold(call: Call) -> list[Value] | None:
        if not all(map(is_fixed, call.inputs)):
            return _on_sizes(draft, call)
        if has_sizes([*call.arguments.values()]):
            return None
        read, made = (sum(x.size for x in values) for values in (call.reads(), call.outputs))
        if (made > _MOST_GROWTH * read + _SMALL and not call.prepares) or not call.is_contained:
            return None
        parts = (id(call.op), arguments_key(call.arguments), [x.origin.key for x in call.reads()])
        absent = [x is None for x in call.inputs]
        keys = [
            sha256(repr((parts, absent, n)).encode()).digest() for n in range(len(call.outputs))
        ]
        if call.is_view() or _widens(call):
            view = Call("constant", stored=call.reads()[0].origin.stored, key=keys[0])
            return [*draft.append(view, [(y.shape, y.dtype) for y in call.outputs])]
        arrays: Any = [(kept := folded.get(key)) and kept() for key in keys]
        if any(array is None for array in arrays):
            arrays = evaluate(call)
            folded.update(zip(keys, map(weakref.ref, arrays), strict=True))
            if call.prepares and (order := call.order()):
                call.reads()[0].origin.stored.elements = arrays[0].transpose(np.argsort(order))
        return [draft.fixed(array, key=key) for array, key in zip(arrays, keys, strict=True)]

    # A weight is held twice for a moment, so the largest go first, while least else is held.
    preparations = [call for call in draft.calls if call.prepares and call.order()]
    preparations.sort(key=lambda call: -likely(call.reads()[0].size))
    prepared = {call: fold(call) for call in preparations}

    def replace(call: Call) -> list[Value] | None:
        results = prepared.get(call) or fold(call)
        # A chain of constants is held a step at a time.
        for x in call.reads() if results else ():
            draft.readers[x] -= 1
            if not draft.readers[x] and x._tracer is draft:
                x.origin.stored = None
        return results

    draft.rewrite(replace)
    for key, kept in folded.copy().items():
        if kept() is None:
            folded.pop(key, None)


def _widens(call: Call) -> bool:
    """Such a weight stays in 16 bits, for any prepared form that can take it so."""
    if call.traits.computes != "astype" or (x := call.reads()[0]).size <= _SMALL:
        return False
    return bool(x.dtype != arithmetic(x.dtype) == call.outputs[0].dtype)


def _on_sizes(draft: Draft, call: Call) -> list[Value] | None:
    """Return the results of arithmetic on sizes, if this is that."""
    if not all(is_fixed(x) or x.origin.sizes is not None for x in call.reads()):
        return None
    is_short = all(not has_sizes(x.shape) and is_small(x) for x in (*call.reads(), *call.outputs))
    arrays = evaluate(call) if is_short and call.is_contained else None
    return arrays and [draft.known(x, y.dtype) for x, y in zip(arrays, call.outputs, strict=True)]
