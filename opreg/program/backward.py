"""Makes the gradients of a call into one op, whose body applies the rules and so is fused."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

from opreg.dtypes import CODES, NAMES, DType, as_dtype, is_float
from opreg.errors import OpError
from opreg.program.gradient import filled, input_gradients, require_gradient
from opreg.spec.binding import input_at, name_inputs, spread_inputs
from opreg.spec.body import Body
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.tensors import Input
from opreg.spec.tracer import Tracer
from opreg.spec.tracing import running
from opreg.spec.vocabulary import Vocabulary

# What the op's arguments may refer to.
_KEPT = ("types", "iargs", "targs", "bargs", "args", "switch", "let", "require", "rules")


class Backward(NamedTuple):
    """The op, and the names under which it takes each output of the call and its gradient."""

    spec: OpSpec
    # None for an output that no rule reads.
    outputs: tuple[str | None, ...]
    seeds: tuple[str, ...]

    @property
    def reads_outputs(self) -> bool:
        """Whether the call must have been run."""
        return any(self.outputs)

    @contextmanager
    def speaking_of_the_op(self) -> Iterator[None]:
        """Leave this op, which nobody wrote, out of the block's errors."""
        try:
            yield
        except OpError as error:
            error.args = (re.sub(rf"^{self.spec.name}: in its body, for .*?: ", "", str(error)),)
            raise

    def inputs(
        self, inputs: Sequence[Any], outputs: Sequence[Any], seeds: Sequence[Any]
    ) -> tuple[Any, ...]:
        """Return its inputs, given the call's, and its outputs and their gradients in order."""
        fixed = len(self.spec.inputs) - self.spec.inputs[-1].variadic
        read = [y for y, name in zip(outputs, self.outputs, strict=False) if name]
        own = fixed - len(read) - len(seeds)
        return (*inputs[:own], *read, *seeds, *inputs[own:])


def outputs_read(spec: OpSpec) -> set[str]:
    """Return the names of the outputs that a gradient rule reads."""
    read = {name for rule in spec.gradient.values() for name in rule.reads}
    return read & {y.name for y in spec.outputs}


@lru_cache(maxsize=1024)
def backward_of(
    spec: OpSpec, vocabulary: Vocabulary, wanted: tuple[DType | None, ...], present: tuple[str, ...]
) -> Backward:
    """Return the op for a call that has these outputs. It gives each input's that has a dtype."""
    places = [at for at, dtype in enumerate(wanted) if dtype is not None]
    for at in places:
        require_gradient(spec, input_at(spec, at))
    taken = {*spec.names.holds, *(spec.body.entries if spec.body else ())}

    def fresh(name: str) -> str:
        while (name := name[:50]) in taken:
            name = f"d{name}"
        taken.add(name)
        return name

    outputs = tuple(name if name in outputs_read(spec) else None for name in present)
    seeds = tuple(fresh(f"grad_{name}") for name in present)
    inputs = [x.model_copy(update={"convert": None}) for x in spec.inputs]
    count = len(inputs) - inputs[-1].variadic
    inputs[count:count] = [
        Input(name=name, type="any") for name in (*filter(None, outputs), *seeds)
    ]
    body = Body(partial(_gradients, spec, wanted, outputs, seeds))
    body.home = vocabulary
    fields = {field: getattr(spec, field) for field in _KEPT}
    for field in ("iargs", "args"):
        # An axis is by default one of the first input, which may no longer be first.
        fields[field] = [
            a.model_copy(update={"of": a.of or spec.inputs[0].name}) if "ax" in a.kind else a
            for a in fields[field]
        ]
    results = [
        {"name": fresh(f"d{at}"), "type": NAMES[as_dtype(wanted[at])], "shape": _shape(spec, at)}
        for at in places
    ]
    # PyTorch keeps compiled code by name, so the name says which gradients these are.
    codes = "".join(f"{0 if dtype is None else CODES[dtype]:x}" for dtype in wanted)
    name = f"{spec.name[:40]}_grad_{codes[:16]}"
    fields |= {"name": name, "inputs": inputs, "outputs": results, "body": body}
    return Backward(OpSpec(**fields), outputs, seeds)


def gradients_by(
    tracer: Tracer,
    resolved: Resolved,
    wanted: tuple[DType | None, ...],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    seeds: Sequence[Any],
) -> tuple[Any, ...]:
    """Return each input's gradient, or None, from one op that a library's tracer applies."""
    spec, there = resolved.spec, [y for y in resolved.outputs if y]
    if all(dtype is None for dtype in wanted) or not any(is_float(y.dtype) for y in there):
        return (None,) * len(wanted)
    present = tuple(d.name for d, y in zip(spec.outputs, resolved.outputs, strict=True) if y)
    backward = backward_of(spec, tracer.vocabulary, wanted, present)
    named = name_inputs(backward.spec, backward.inputs(inputs, outputs, seeds))
    with backward.speaking_of_the_op():
        result = tracer.apply(backward.spec, **named, **resolved.scope.given)
    found = iter(result if isinstance(result, tuple) else (result,))
    return tuple(None if dtype is None else next(found) for dtype in wanted)


def _shape(spec: OpSpec, at: int) -> str:
    declared = input_at(spec, at)
    return declared.name + f"[{at - len(spec.inputs) + 1}]" * declared.variadic + ".shape"


def _gradients(
    spec: OpSpec,
    wanted: Sequence[DType | None],
    outputs: Sequence[str | None],
    seeds: Sequence[str],
    /,
    **values: Any,
) -> tuple[Any, ...]:
    inputs = spread_inputs(spec, [values[x.name] for x in spec.inputs])
    tracer = running.get()[-1]
    arguments = tracer.arguments
    resolved = resolve(spec, [None if x is None else tracer.type_of(x) for x in inputs], arguments)
    given = [values[name] for name in seeds]
    results = [values[name] if name else seed for name, seed in zip(outputs, given, strict=True)]
    flags = [dtype is not None for dtype in wanted]
    found = input_gradients(tracer, resolved, inputs, results, given, flags)
    triples = zip(inputs, found, flags, strict=True)
    return tuple(filled(tracer, x, False) if dx is None else dx for x, dx, flag in triples if flag)


def gradient_dtypes(dtypes: Sequence[Any], wanted: Sequence[Any]) -> tuple[DType | None, ...]:
    """Return the dtype of each input that is wanted and is a float, and None for the others."""
    pairs = zip(dtypes, wanted, strict=True)
    return tuple([as_dtype(dtype) if flag and is_float(dtype) else None for dtype, flag in pairs])
