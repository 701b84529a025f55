"""Makes an op that stands for something done with a call of another, and so is fused as a body."""

from collections.abc import Callable, Sequence
from typing import Any

from opreg.spec.binding import Arguments
from opreg.spec.body import Body
from opreg.spec.model import OpSpec
from opreg.spec.tracer import Tracer
from opreg.spec.tracing import running
from opreg.spec.vocabulary import Vocabulary

# It gets the body's tracer, the tensors, and all the arguments of the other op.
Formula = Callable[[Tracer, list[Any], Arguments], Sequence[Any]]


def derived_op(
    spec: OpSpec,
    vocabulary: Vocabulary,
    arguments: Arguments,
    formula: Formula,
    inputs: int,
    saved: Sequence[bool],
) -> OpSpec:
    """Return an op with so many inputs, and an output for each of `saved`.

    It takes the real arguments anew in each call. The others are fixed, as their rules would not
    hold for its inputs.
    """
    unruled = dict.fromkeys(("otherwise", "type", "input", "default"))
    reals = [
        a.model_copy(update=unruled | {"exact": a.exact or bool(a.type)})
        for a in spec.arguments.values()
        if a.kind == "real"
    ]
    stem = "t" * (1 + max((len(a.name) - len(a.name.lstrip("t")) for a in reals), default=0))
    names = [f"{stem}{at}" for at in range(inputs + len(saved))]

    def apply(**values: Any) -> tuple[Any, ...]:
        tracer = running.get()[-1]
        tensors = [values[name] for name in names[:inputs]]
        return tuple(formula(tracer, tensors, arguments | tracer.arguments))

    body = Body(apply)
    body.home = vocabulary
    fields: dict[str, Any] = {
        "inputs": [{"name": name, "type": "any"} for name in names[:inputs]],
        "outputs": [{"name": n, "saved": s} for n, s in zip(names[inputs:], saved, strict=True)],
    }
    return OpSpec(name=spec.name, args=tuple(reals), body=body, **fields)
