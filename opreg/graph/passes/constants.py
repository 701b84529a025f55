"""Runs, once, the calls whose inputs are all fixed."""

import weakref
from hashlib import sha256
from typing import Any, TypeAlias

import numpy as np

from opreg.call_key import arguments_key, with_absent
from opreg.dtypes import Array
from opreg.errors import about
from opreg.graph.passes.buffers import only_reshapes
from opreg.graph.passes.packing import hand_over
from opreg.graph.trace import Call, Trace, Value
from opreg.runtime.python_plan import PythonPlan
from opreg.workspace import aligned

# Results by key, so that a graph's programs share them for as long as any program lives.
# A WeakValueDictionary would run Python code as each one goes, and there a Ctrl-C is lost.
Folded: TypeAlias = dict[bytes, weakref.ref[Array]]

# A result far larger than its inputs is quicker to make again than to fetch, and is not kept.
_MOST_GROWTH, _SMALL = 16, 2**16


def fold_constants(trace: Trace, folded: Folded) -> None:
    """Replace such calls by their results. A Python kernel may have effects, so it is left."""

    def fold(call: Call) -> list[Value] | None:
        if not all(x.key for x in call.reads()) or isinstance(call.plan(), PythonPlan):
            return None
        read, made = (sum(np.prod(x.shape) for x in xs) for xs in (call.reads(), call.outputs))
        if made > _MOST_GROWTH * read + _SMALL and call.op != "pack_weights":
            return None
        parts = (id(call.spec), arguments_key(call.arguments), [x and x.key for x in call.inputs])
        keys = [sha256(repr((parts, n)).encode()).digest() for n in range(len(call.outputs))]
        (x, *_), y = call.reads(), call.outputs[0]
        if x.constant and only_reshapes(call):
            return [Value(y.shape, y.dtype, constant=x.constant, key=keys[0])]
        arrays: list[Any] = [(kept := folded.get(key)) and kept() for key in keys]
        if any(array is None for array in arrays):
            arrays = _run(call)
            folded.update(zip(keys, map(weakref.ref, arrays), strict=True))
        return list(map(Value.fixed, arrays, keys))

    # Packing holds a weight twice for a moment, so the largest go first, while least else is held.
    packings = [call for call in trace.calls if call.op == "pack_weights"]
    packings.sort(key=lambda call: -np.prod(next(call.reads()).shape))
    packed = {call: fold(call) for call in packings}

    def replace(call: Call) -> list[Value] | None:
        results = packed.get(call) or fold(call)
        # A chain of constants is held a step at a time.
        for x in call.reads() if results else ():
            trace.readers[x] -= 1
            if not trace.readers[x]:
                x.array = None
        return results

    trace.rewrite(replace)
    for key, kept in folded.copy().items():
        if kept() is None:
            folded.pop(key, None)


def _run(call: Call) -> list[Array]:
    operands = with_absent(tuple(x and x.data() for x in call.inputs))
    if only_reshapes(call):
        return [operands[0].reshape(call.outputs[0].shape)]
    with about(f"node {call.name}"):
        outputs = tuple(aligned(y.shape, y.dtype) for y in call.outputs)
        call.plan().run_into(operands, outputs)
    if call.op == "pack_weights":
        hand_over(call, outputs[0])
    return list(outputs)
