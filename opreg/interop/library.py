"""Differentiates and batches forms, on the tensors of any library that can apply one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

from opreg.dtypes import NAMES, Array, DType, as_dtype, is_float
from opreg.errors import ArgumentError, ArgumentTypeError, ShapeError, about
from opreg.interop.bridge import as_theirs
from opreg.interop.forms import Form, form_of
from opreg.program.backward import backward_of, gradient_dtypes, outputs_read
from opreg.program.batching import UnbatchableError
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import bind, by_parameters
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tracer import as_result
from opreg.spec.vocabulary import Vocabulary


class Library(ABC):
    """What a bridge says of its framework, and what follows from that."""

    @abstractmethod
    def apply(self, form: Form, operands: Sequence[Any]) -> Sequence[Any]:
        """Return all the outputs."""

    @abstractmethod
    def stand_in(self, x: Any) -> DType | int | float | None:
        """Return a tensor's dtype, a plain number for a traced one, and None for anything else."""

    @abstractmethod
    def convert(self, x: Any, array: Array) -> Any:
        """Return a tensor for another input, given NumPy's array for it or for its stand-in."""

    def type_of(self, x: Any) -> Tensor:
        """Return a tensor's shape and dtype."""
        return Tensor(tuple(x.shape), as_dtype(x.dtype))

    def resolve(self, form: Form, operands: Sequence[Any]) -> Resolved:
        """Check a call."""
        with about(form.spec.name):
            types = [*map(self.type_of, operands)]
        return form.resolve(types)

    def call(self, spec: OpSpec, vocabulary: Vocabulary, /, *values: Any, **named: Any) -> Any:
        """Apply an op as its function in `opreg.ops` would."""
        with about(spec.name):
            given, named = by_parameters(spec, values, named)
            scalars = self.traced_among(spec, named)
            inputs, arguments = bind(spec, given, named | dict.fromkeys(scalars), scalars)
        inputs = as_theirs(spec, inputs, self.stand_in, self.convert)  # type: ignore[assignment]
        present = [x is not None for x in inputs]
        form = form_of(spec, vocabulary, arguments, present, [*scalars])
        return as_result(spec, self.apply(form, [*compress(inputs, present), *scalars.values()]))

    def traced_among(self, spec: OpSpec, named: Mapping[str, Any]) -> dict[str, Any]:
        """Return the real arguments that are given as tensors."""
        reals = (name for name, a in spec.arguments.items() if a.kind == "real" and name in named)
        found = {name: named[name] for name in reals if self.stand_in(named[name]) is not None}
        for name, x in found.items():
            if shape := list(getattr(x, "shape", ())):
                raise ArgumentTypeError(f"{name} must be one number, but it has shape {shape}")
        return found

    def gradients(
        self,
        form: Form,
        operands: Sequence[Any],
        outputs: Sequence[Any],
        seeds: Sequence[Any],
        wanted: Sequence[bool],
    ) -> list[Any]:
        """Return each operand's gradient, or None. An output may be None if no rule reads it."""
        _refuse_scalars(form, wanted)
        resolved = self.resolve(form, operands)
        dtypes = self.gradient_dtypes(form, operands, wanted)
        if not (backward := backward_of(resolved, form.vocabulary, dtypes, seeds)):
            return [None] * len(operands)
        words = tuple(None if dtype is None else NAMES[dtype] for dtype in dtypes)
        seeded = tuple(name is not None for name in backward.seeds)
        derived = form.derived("gradient", words, _names(resolved), seeded)
        given = compress(backward.inputs(form.inputs(operands), outputs, seeds), derived.present)
        with backward.speaking_of_the_op():
            found = iter(self.apply(derived, [*given, *operands[form.count :]]))
        each = [word and next(found) for word in compress(words, form.present)]
        return [*each, *[None] * len(form.traced)]

    def gradient_dtypes(
        self, form: Form, operands: Sequence[Any], wanted: Sequence[bool]
    ) -> tuple[DType | None, ...]:
        """Return the dtype of each input's gradient, or None."""
        dtypes = [self.type_of(x).dtype for x in operands]
        return gradient_dtypes(form.inputs(dtypes), form.inputs(wanted))

    def tangent_call(
        self, form: Form, operands: Sequence[Any], outputs: Sequence[Any], tangents: Sequence[Any]
    ) -> tuple[Form | None, list[Any], Sequence[bool]]:
        """Return the form that makes tangents, its operands, and which outputs they are for.

        A tangent that is None is 0. There is no form if no output that callers get is a float.
        """
        marks = tuple(tangent is not None for tangent in tangents)
        _refuse_scalars(form, marks)
        resolved = self.resolve(form, operands)
        pairs = zip(resolved.named.values(), resolved.present, strict=True)
        moved = tuple(is_float(y.dtype) and not declared.saved for y, declared in pairs)
        if not any(moved):
            return None, [], moved
        kept = outputs_kept(resolved)
        derived = form.derived("tangent", marks[: form.count], kept, moved)
        read = compress(outputs, kept)
        inputs, scalars = operands[: form.count], operands[form.count :]
        return derived, [*inputs, *read, *compress(tangents, marks), *scalars], moved

    def batched(self, form: Form, operands: Sequence[Any], marks: Sequence[bool]) -> Form | None:
        """Return the form that takes a batch as axis 0 of some operands; or None, for a loop."""
        items = self.items(form, operands, marks)
        if items.found:
            raise ShapeError(
                f"{form.spec.name}: the size of an output depends on the data, so it cannot be"
                " batched; call it outside vmap"
            )
        if any(marks[form.count :]):
            return None
        derived = form.derived("batch", tuple(marks[: form.count]), saved_among(items))
        try:
            self.resolve(derived, operands)
        except UnbatchableError:
            return None
        return derived

    def items(self, form: Form, operands: Sequence[Any], marks: Sequence[bool]) -> Resolved:
        """Check the call of one item in a batch."""
        types = zip(map(self.type_of, operands), marks, strict=True)
        return self.resolve(form, [Tensor(x.shape[mark:], x.dtype) for x, mark in types])


def outputs_kept(resolved: Resolved) -> tuple[bool, ...]:
    """Return whether a derivative needs each output, if only for a size that was found."""
    read = outputs_read(resolved.spec)
    return tuple([name in read or bool(resolved.found) for name in _names(resolved)])


def saved_among(resolved: Resolved) -> tuple[bool, ...]:
    """Return whether each output is only for the gradient rules."""
    return tuple(declared.saved for declared in resolved.present)


def _names(resolved: Resolved) -> tuple[str, ...]:
    return tuple(declared.name for declared in resolved.present)


def _refuse_scalars(form: Form, wanted: Sequence[bool]) -> None:
    for name in compress(form.traced, wanted[form.count :]):
        raise ArgumentError(
            f"{form.root.spec.name}: {name} is an argument, and so has no gradient; stop its"
            " gradient, or declare it as an input"
        )
