"""Makes the gradients of a call into one op, whose body applies the rules and so is fused."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple, NoReturn

from opreg.dtypes import NAMES, DType, as_dtype, is_float
from opreg.errors import OpError, SpecError
from opreg.program.gradient import READS_SAVED, filled, gradient_groups, input_gradients
from opreg.spec.arguments import Argument
from opreg.spec.binding import input_at, name_inputs, spread_inputs
from opreg.spec.body import Body
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.tensors import Input
from opreg.spec.trace import Place
from opreg.spec.tracer import Tracer
from opreg.spec.tracing import running
from opreg.spec.vocabulary import Vocabulary

# What the op's arguments may refer to.
_KEPT = ("types", "iargs", "targs", "bargs", "args", "switch", "let", "require", "rules")


class Backward(NamedTuple):
    """The op, and the names under which it takes each output of the call and its gradient."""

    spec: OpSpec
    # None for an output that no rule reads, and for one that has no gradient.
    outputs: tuple[str | None, ...]
    seeds: tuple[str | None, ...]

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
        pairs = (*zip(outputs, self.outputs, strict=False), *zip(seeds, self.seeds, strict=False))
        more = [tensor for tensor, name in pairs if name]
        own = len(self.spec.inputs) - self.spec.is_variadic - len(more)
        return (*inputs[:own], *more, *inputs[own:])


@lru_cache(maxsize=1024)
def outputs_read(spec: OpSpec) -> set[str]:
    """Return the names of the outputs that a gradient rule reads, if only for a size."""
    read = {name for rule in spec.gradient.values() for name in rule.reads}
    read |= {y.name for y in spec.dynamic_outputs if spec.gradient}
    # A body may find a size too, which the zeros for an output with no gradient must have.
    if spec.body and spec.gradient and spec.gives_tuple:
        read |= {y.name for y in spec.outputs if not y.shape}
    return read & {y.name for y in spec.outputs}


def backward_of(
    resolved: Resolved,
    vocabulary: Vocabulary,
    wanted: tuple[DType | None, ...],
    seeds: Sequence[Any],
) -> Backward | None:
    """Return the op that gives the gradient of each input that has a dtype; None if all are 0.

    An output has no gradient where its seed is None.
    """
    pairs = zip(seeds, resolved.named.values(), strict=True)
    seeded = tuple([seed is not None and is_float(y.dtype) for seed, y in pairs])
    if not any(seeded) or all(dtype is None for dtype in wanted):
        return None
    present = tuple([declared.name for declared in resolved.present])
    return backward_for(resolved.spec, vocabulary, wanted, present, seeded)


@lru_cache(maxsize=1024)
def backward_for(
    spec: OpSpec,
    vocabulary: Vocabulary,
    wanted: tuple[DType | None, ...],
    present: tuple[str, ...],
    seeded: tuple[bool, ...],
) -> Backward:
    """Do the same, given the names of the call's outputs, and which of them have a seed."""
    places = [at for at, dtype in enumerate(wanted) if dtype is not None]
    gradient_groups(spec, [dtype is not None for dtype in wanted], seeded)
    taken = {*spec.names.holds, *(spec.body.entries if spec.body else ())}

    def fresh(name: str) -> str:
        while name in taken:
            name = f"d{name}"
        taken.add(name)
        return name

    read = outputs_read(spec)
    outputs = tuple(fresh(f"y{at}") if name in read else None for at, name in enumerate(present))
    seeds = tuple(fresh(f"dy{at}") if flag else None for at, flag in enumerate(seeded))
    inputs = [x.model_copy(update={"convert": None}) for x in spec.inputs]
    count = len(inputs) - spec.is_variadic
    inputs[count:count] = [Input(name=name, type="any") for name in (*outputs, *seeds) if name]
    body = Body(partial(_gradients, spec, wanted, outputs, seeds))
    body.home = vocabulary
    fields = {field: getattr(spec, field) for field in _KEPT}
    for field in ("iargs", "targs", "args"):
        fields[field] = [_among_more_inputs(spec, argument) for argument in fields[field]]
    results = [
        {"name": fresh(f"d{at}"), "type": NAMES[as_dtype(wanted[at])], "shape": _shape(spec, at)}
        for at in places
    ]
    name = f"{spec.name[:58]}_grad"
    fields |= {"name": name, "inputs": inputs, "outputs": results, "body": body}
    return Backward(OpSpec(**fields), outputs, seeds)


def _among_more_inputs(spec: OpSpec, argument: Argument) -> Argument:
    """An axis is by default one of the first input, which may no longer be first."""
    of = argument.of or (spec.inputs[0].name if argument.kind in ("axis", "axes") else None)
    return argument.model_copy(update={"of": of, "input": None})


def gradients_by(
    tracer: Tracer,
    resolved: Resolved,
    wanted: tuple[DType | None, ...],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    seeds: Sequence[Any],
) -> tuple[Any, ...]:
    """Return each input's gradient, or None, from one op that a library's tracer applies."""
    if not (backward := backward_of(resolved, tracer.vocabulary, wanted, seeds)):
        return (None,) * len(wanted)
    named = name_inputs(backward.spec, backward.inputs(inputs, outputs, seeds))
    with backward.speaking_of_the_op():
        found = iter(tracer.outputs_of(backward.spec, **named, **resolved.scope.given))
    return tuple(None if dtype is None else next(found) for dtype in wanted)


def _shape(spec: OpSpec, at: int) -> str:
    declared = input_at(spec, at)
    return declared.name + f"[{at - len(spec.inputs) + 1}]" * declared.variadic + ".shape"


def _gradients(
    spec: OpSpec,
    wanted: Sequence[DType | None],
    outputs: Sequence[str | None],
    seeds: Sequence[str | None],
    /,
    **values: Any,
) -> tuple[Any, ...]:
    inputs = spread_inputs(spec, [values[x.name] for x in spec.inputs])
    tracer = running.get()[-1]
    arguments = tracer.arguments
    resolved = resolve(spec, [None if x is None else tracer.type_of(x) for x in inputs], arguments)
    results, given = ([name and values[name] for name in names] for names in (outputs, seeds))
    for at, y in enumerate(resolved.present):
        if y.saved and results[at] is not None:
            results[at] = tracer.apply(_saved_by(spec.name), results[at])
    flags = [dtype is not None for dtype in wanted]
    found = input_gradients(tracer, resolved, inputs, results, given, flags)
    triples = zip(inputs, found, flags, strict=True)
    return tuple(filled(tracer, x, False) if dx is None else dx for x, dx, flag in triples if flag)


@lru_cache(maxsize=1024)
def _saved_by(name: str) -> OpSpec:
    """Return an op that changes nothing, and refuses the gradient that would be taken as 0."""

    def refuse() -> NoReturn:
        raise SpecError(READS_SAVED)

    fields: dict[str, Any] = {"inputs": [{"name": "x"}], "outputs": [{"name": "y"}]}
    fields |= {"body": lambda x: x, "gradient": {"x": refuse}, "independent": "all"}
    return OpSpec(name=name, **fields)


def inputs_read(
    resolved: Resolved, vocabulary: Vocabulary, wanted: tuple[DType | None, ...]
) -> list[bool]:
    """Return whether these gradients need each input's elements, and not just its type."""
    outputs, count = [*resolved.named.values()], len(resolved.inputs)
    seeds = [None if d.saved else y for d, y in zip(resolved.present, outputs, strict=True)]
    if not (backward := backward_of(resolved, vocabulary, wanted, seeds)):
        return [False] * count
    types = backward.inputs(resolved.inputs, outputs, seeds)
    read = _data_read(resolve(backward.spec, types, resolved.scope.given))
    places = backward.inputs(range(count), *[[None] * len(outputs)] * 2)
    return [places.index(at) in read for at in range(count)]


def _data_read(resolved: Resolved, results: Container[int] | None = None) -> set[int]:
    """Return the places of the inputs whose elements decide some outputs, or any."""
    if not resolved.runs_body:
        is_trusted = resolved.kernel and not resolved.kernel.python
        places = range(len(resolved.inputs))
        return {at for at in places if not (is_trusted and input_at(resolved.spec, at).shape_only)}
    trace = resolved.trace
    live = {at for k, at in enumerate(trace.results) if results is None or k in results}
    for step in reversed(trace.steps):
        needed = {k for k, at in enumerate(step.results) if at in live}
        if needed or not step.resolved.is_pure or step.resolved.found:
            operands = (step.operands[at] for at in _data_read(step.resolved, needed or None))
            live.update(x for x in operands if type(x) is Place)
    return {at for at in live if at < len(resolved.inputs)}


def gradient_dtypes(dtypes: Sequence[Any], wanted: Sequence[Any]) -> tuple[DType | None, ...]:
    """Return the dtype of each input that is wanted and is a float, and None for the others."""
    pairs = zip(dtypes, wanted, strict=True)
    return tuple([as_dtype(dtype) if flag and is_float(dtype) else None for dtype, flag in pairs])
