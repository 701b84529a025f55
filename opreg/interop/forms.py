"""A call less its tensors, and the calls that follow from it: gradient, tangent and batch.

A bridge hands its framework only forms and flat lists of operands. Those are the inputs that are
there, and then a tensor for each real argument that is traced.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, islice, product
from typing import Any

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import arguments_key, plan_key, with_absent
from opreg.base.locking import cached_property
from opreg.dtypes import NAMES, as_dtype, is_float
from opreg.errors import ArgumentTypeError, OpError, about
from opreg.program.backward import backward_for
from opreg.program.batching import batched_outputs
from opreg.program.derived import Formula, derived_op
from opreg.program.gradient import like_output
from opreg.program.planner import plan_for, plans
from opreg.program.tangents import output_tangents
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments, name_inputs
from opreg.spec.model import OpSpec
from opreg.spec.resolution import REFUSALS, Resolved, resolve
from opreg.spec.tracer import Tracer
from opreg.spec.vocabulary import Vocabulary

# What stands for a traced argument while the shapes are inferred.
_SAMPLES = (1.0, 0.25, 1000.0, 0.0, -1000.0)
_MOST_TRIES, _MOST_KEPT = 125, 64


class Form:
    """`steps` lead to it from `root`. Each is the name of a way to derive one, and plain data."""

    def __init__(
        self,
        spec: OpSpec,
        vocabulary: Vocabulary,
        arguments: Arguments,
        present: Sequence[bool],
        traced: Sequence[str] = (),
    ) -> None:
        self.spec, self.vocabulary, self.arguments = spec, vocabulary, arguments
        self.present, self.traced, self.count = tuple(present), tuple(traced), sum(present)
        self.root = self
        self.steps: tuple[tuple[Any, ...], ...] = ()
        self._derived: dict[tuple[Any, ...], Form] = {}
        self._resolved: dict[tuple[Tensor, ...], Resolved] = {}

    def __repr__(self) -> str:
        return " ".join([self.root.spec.name, *(step[0] for step in self.steps)])

    @cached_property
    def _key(self) -> bytes:
        return arguments_key(self.arguments)

    def inputs(self, operands: Sequence[Any]) -> list[Any]:
        """Return an item for each input, which is None for one that is left out."""
        left = iter(operands)
        return [next(left) if is_there else None for is_there in self.present]

    def planned(self, arrays: Sequence[Any]) -> tuple[Plan, Arrays]:
        """Return the plan for operands that are NumPy's, and what to run it on."""
        arguments = self.arguments
        inputs = (
            tuple(arrays[: self.count]) if all(self.present) else with_absent(self.inputs(arrays))
        )
        if not self.traced and (plan := plans.get(plan_key(self.spec, self._key, inputs))):
            return plan, inputs
        for name, value in zip(self.traced, arrays[self.count :], strict=True):
            with about(self.spec.name):
                arguments = arguments | {name: self.spec.arguments[name].accept(value)}
        return plan_for(self.spec, inputs, arguments), inputs

    def run(self, arrays: Sequence[Any]) -> Arrays:
        """Return all the outputs."""
        plan, inputs = self.planned([*map(np.asarray, arrays)])
        return plan.run(inputs)

    def resolve(self, types: Sequence[Tensor]) -> Resolved:
        """Check the call on its operands' types."""
        if not all(type(size) is int for x in types for size in x.shape):
            return self._resolve(types)
        if (resolved := self._resolved.get(key := tuple(types))) is None:
            if len(self._resolved) >= _MOST_KEPT:
                self._resolved.clear()
            resolved = self._resolved[key] = self._resolve(types)
        return resolved

    def _resolve(self, types: Sequence[Tensor]) -> Resolved:
        if not self.traced:
            return resolve(self.spec, self.inputs(types), self.arguments)
        first, *others = islice(self._sampled(self.inputs(types)), 3 ** len(self.traced))
        if not first.found and any(other.outputs != first.outputs for other in others):
            raise ArgumentTypeError(
                f"{self.spec.name}: {' or '.join(self.traced)} decides the shape of an output, and"
                " so must be a number, not a tensor"
            )
        return first

    def _sampled(self, inputs: Sequence[Tensor | None]) -> Iterator[Resolved]:
        """Yield the call for each set of samples that it accepts, or raise the first refusal."""
        declared, refusals, tries = [self.spec.arguments[name] for name in self.traced], [], 0
        choices = ([n for n in (*_SAMPLES, a.min, a.max) if _takes(a, n)] for a in declared)
        for values in islice(product(*choices), _MOST_TRIES):
            tries += 1
            try:
                sampled = dict(zip(self.traced, values, strict=True))
                yield resolve(self.spec, inputs, self.arguments | sampled)
            except REFUSALS as error:
                refusals.append(error)
        if len(refusals) == tries:
            raise refusals[0]

    def derived(self, *step: Any) -> "Form":
        """Return the form that follows from this one by a step."""
        if step not in self._derived:
            spec, present = _WAYS[step[0]](self, *step[1:])
            arguments = {name: self.arguments[name] for name in spec.arguments}
            form = Form(spec, self.vocabulary, arguments, present, self.traced)
            form.root, form.steps = self.root, (*self.steps, step)
            self._derived.setdefault(step, form)
        return self._derived[step]

    def _over(self, formula: Formula, count: int, saved: Sequence[bool]) -> tuple[OpSpec, Any]:
        spec = derived_op(self.spec, self.vocabulary, self.arguments, formula, count, saved)
        return spec, [True] * count

    def _call(self, types: Sequence[Any], arguments: Arguments) -> Resolved:
        return resolve(self.spec, self.inputs(types), arguments)

    def _gradient(
        self, wanted: Sequence[str | None], names: tuple[str, ...], seeded: tuple[bool, ...]
    ) -> tuple[OpSpec, Any]:
        """It takes what `Backward.inputs` gives, and makes each gradient that has a dtype here."""
        dtypes = tuple(name and as_dtype(name) for name in wanted)
        backward = backward_for(self.spec, self.vocabulary, dtypes, names, seeded)
        return backward.spec, backward.inputs(self.present, *[[True] * len(names)] * 2)

    def _tangent(
        self, marks: Sequence[bool], read: Sequence[bool], moved: Sequence[bool]
    ) -> tuple[OpSpec, Any]:
        """It takes the inputs, the outputs that are `read`, and the marked inputs' tangents."""

        def formula(tracer: Tracer, tensors: list[Any], arguments: Arguments) -> Sequence[Any]:
            left = iter(tensors)
            inputs = [*islice(left, self.count)]
            outputs, tangents = ([next(left) if f else None for f in fs] for fs in (read, marks))
            resolved = self._call([*map(tracer.type_of, inputs)], arguments)
            found = output_tangents(
                tracer, resolved, self.inputs(inputs), outputs, self.inputs(tangents)
            )
            each = compress(zip(resolved.named.values(), outputs, found, strict=True), moved)
            return [like_output(tracer, t, y, False) if d is None else d for t, y, d in each]

        return self._over(formula, self.count + sum(read) + sum(marks), [False] * sum(moved))

    def _batch(self, marks: Sequence[bool], saved: Sequence[bool]) -> tuple[OpSpec, Any]:
        """The marked inputs and all the outputs have the batch as their axis 0."""

        def formula(tracer: Tracer, tensors: list[Any], arguments: Arguments) -> Sequence[Any]:
            items = [
                Tensor(x.shape[mark:], x.dtype) for x, mark in zip(tensors, marks, strict=True)
            ]
            flags = [*map(bool, self.inputs(marks))]
            return batched_outputs(
                tracer, self._call(items, arguments), self.inputs(tensors), flags
            )

        return self._over(formula, self.count, saved)

    def _narrow(self, widened: Sequence[bool], saved: Sequence[bool]) -> tuple[OpSpec, Any]:
        """The marked inputs are cast to 64 bits, and outputs of 64 bits saturate in 32."""

        def narrowed(tracer: Tracer, y: Any) -> Any:
            if y.dtype.itemsize < 8:
                return y
            dtype = as_dtype(f"{y.dtype.kind}4")
            if not is_float(dtype):
                limits = np.iinfo(dtype)
                y = tracer.ops.minimum(tracer.ops.maximum(y, limits.min), limits.max)
            return y.astype(NAMES[dtype])

        def formula(tracer: Tracer, tensors: list[Any], arguments: Arguments) -> Sequence[Any]:
            pairs = zip(tensors, widened, strict=True)
            wide = [x.astype(f"{x.dtype.kind}8") if mark else x for x, mark in pairs]
            named = name_inputs(self.spec, self.inputs(wide)) | arguments
            return [narrowed(tracer, y) for y in tracer.outputs_of(self.spec, **named)]

        return self._over(formula, self.count, saved)


_WAYS: dict[str, Any] = {
    "gradient": Form._gradient,
    "tangent": Form._tangent,
    "batch": Form._batch,
    "narrow": Form._narrow,
}


def _takes(argument: Any, number: float | None) -> bool:
    with suppress(OpError):
        return number is not None and argument.accept(number) is not None
    return False


def form_of(
    spec: OpSpec,
    vocabulary: Vocabulary,
    arguments: Arguments,
    present: Sequence[bool],
    traced: Sequence[str],
) -> Form:
    """Return the one form for a bound call, so that a framework compiles it once."""
    items, key = (*arguments.items(),), arguments_key(arguments)
    return _form_of(spec, vocabulary, items, tuple(present), tuple(traced), key)


@lru_cache(maxsize=1024)
def _form_of(
    spec: OpSpec, vocabulary: Vocabulary, items: Any, present: Any, traced: Any, key: bytes
) -> Form:
    """`key` tells 0.0 from -0.0."""
    return Form(spec, vocabulary, dict(items), present, traced)
