"""Makes one call of a batch of calls, by what the specs say of their axes.

A batched tensor has the batch as its axis 0, ahead of the axes that the call knows of.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from opreg.errors import ShapeError
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES
from opreg.spec.binding import Arguments, name_inputs
from opreg.spec.independence import Cuts, arguments_for_pieces, independent_axes
from opreg.spec.resolution import REFUSALS, Resolved, resolve
from opreg.spec.trace import Place, Step
from opreg.spec.tracer import Tracer


class UnbatchableError(ShapeError):
    """The calls have to be made one by one."""


def batched_outputs(
    tracer: Tracer, resolved: Resolved, inputs: Sequence[Any], marks: Sequence[bool]
) -> Sequence[Any]:
    """Return every output batched. `resolved` is one item's call; the marked inputs are batched."""
    if resolved.found or not resolved.is_pure:
        raise UnbatchableError(f"{resolved.spec.name} is impure, or finds a size")
    batch = _Batch(tracer, resolved, inputs, marks)
    # A body's own gradient rule would be lost among its steps.
    if resolved.runs_body and not resolved.spec.gradient:
        return batch.step_by_step()
    for way in (batch.moved, batch.with_new_axis, batch.folded):
        if outputs := way():
            return outputs
    raise UnbatchableError(f"{resolved.spec.name} has no independent axis for a batch")


class _Batch:
    def __init__(
        self, tracer: Tracer, resolved: Resolved, inputs: Sequence[Any], marks: Sequence[bool]
    ) -> None:
        self._tracer, self._ops, self._resolved = tracer, tracer.ops, resolved
        self._inputs, self._marks = inputs, marks
        self._size = inputs[marks.index(True)].shape[0]
        self._outputs = [*resolved.named.values()]

    def step_by_step(self) -> Sequence[Any]:
        trace, marks = self._resolved.trace, list(self._marks)

        def take(step: Step, operands: list[Any]) -> Sequence[Any]:
            own = [type(x) is Place and marks[x] for x in step.operands]
            marks.extend([any(own)] * len(step.results))
            if any(own):
                return batched_outputs(self._tracer, step.resolved, operands, own)
            return step.on(self._tracer, operands)

        values = trace.replay(self._inputs, take)
        return [values[at] if marks[at] else self._repeated(values[at]) for at in trace.results]

    def moved(self) -> Sequence[Any] | None:
        """Batch an op whose traits say how it moves input 0."""
        traits, scope, x = self._resolved.spec.traits, self._resolved.scope, self._inputs[0]
        shape = (self._size, *self._outputs[0].shape)
        if any(self._marks[1:]):
            return None
        if traits.computes == "broadcast_to":
            return [self._ops.broadcast_to(self._at_rank(x, len(shape)), shape)]
        order = scope.evaluate(traits.reorders) if traits.reorders else None
        if order is not None and len(order) == x.rank - 1:
            return [self._reshaped(self._ops.permute(x, [0, *(k + 1 for k in order)]), shape)]
        return [self._reshaped(x, shape)] if traits.view else None

    def with_new_axis(self) -> Sequence[Any] | None:
        """Give some inputs one more axis, first or last, if the op is then independent along it."""
        types = self._resolved.inputs
        there = [x is not None for x in types]
        highest = max(x.rank for x in types if x)
        for at, marks, levels in product((0, -1), (self._marks, there), (False, True)):
            # Axes of size 1 keep a first axis first among inputs that are aligned on the right.
            ones = [
                (1,) * (highest - x.rank) if x and mark and levels and not at else ()
                for x, mark in zip(types, marks, strict=True)
            ]
            with suppress(*REFUSALS):
                arguments = self._with_axes_moved([*marks], ones, at)
                if axes := self._new_axes([*marks], ones, at, arguments):
                    given = [
                        self._moved(self._at_rank(self._batched(k), x.rank + 1 + len(more)), 0, at)
                        if x and mark
                        else self._inputs[k]
                        for k, (x, mark, more) in enumerate(zip(types, marks, ones, strict=True))
                    ]
                    results = zip(self._apply(given, arguments), axes, self._outputs, strict=True)
                    return [self._in_front(*each) for each in results]
        return None

    def _with_axes_moved(self, marks: list[bool], ones: list[Any], at: int) -> Arguments:
        spec, scope = self._resolved.spec, self._resolved.scope
        names, arguments = [x.name for x in spec.inputs], dict(scope.given)
        for name, argument in spec.arguments.items():
            if argument.kind in ("axis", "axes") and (axes := scope[name]) is not None:
                index = names.index(argument.of) if argument.of else 0
                by = 1 + len(ones[index]) if marks[index] and not at else 0
                is_one = argument.kind == "axis"
                arguments[name] = axes + by if is_one else tuple(k + by for k in axes) or NO_AXES
        return arguments

    def _new_axes(
        self, marks: list[bool], ones: list[Any], at: int, arguments: Arguments
    ) -> list[int] | None:
        """Return where each output has the new axis, if all the other axes keep their roles."""
        old = self._resolved
        # No other axis may seem to go with it for having its size.
        size = 2 + max([0, *(n for t in (*old.inputs, *old.outputs) if t for n in t.shape)])
        types = [
            Tensor((*x.shape, size) if at else (size, *more, *x.shape), x.dtype)
            if x and mark
            else x
            for x, mark, more in zip(old.inputs, marks, ones, strict=True)
        ]
        new = resolve(old.spec, types, arguments)
        input_cuts, output_cuts = independent_axes(new)
        first = marks.index(True)
        label = input_cuts[first].get(at % len(types[first].shape))  # type: ignore[union-attr]
        places = [_axis_of(label, cuts) for cuts in (*input_cuts, *output_cuts)]
        wanted = [at % x.rank if x and mark else None for x, mark in zip(types, marks, strict=True)]
        axes: Any = places[len(types) :]
        if places[: len(types)] != wanted or None in axes or len(axes) != len(self._outputs):
            return None
        same = _roles(new, places) == _roles(old, [None] * len(places))
        return axes if same else None

    def folded(self) -> Sequence[Any] | None:
        """Join the batch with an independent axis that every batched input has."""
        old = self._resolved
        input_cuts, output_cuts = independent_axes(old)
        for label in (output_cuts[0][axis] for axis in sorted(output_cuts[0])):
            axes = [_axis_of(label, cuts) for cuts in input_cuts]
            if any(mark and axis is None for mark, axis in zip(self._marks, axes, strict=True)):
                continue
            with suppress(*REFUSALS):
                given = [
                    x if axis is None else self._joined(self._batched(k), axis)
                    for k, (x, axis) in enumerate(zip(self._inputs, axes, strict=True))
                ]
                results = self._apply(given, arguments_for_pieces(old))
                return [*self._parted(results, [_axis_of(label, cuts) for cuts in output_cuts])]
        return None

    def _joined(self, x: Any, axis: int) -> Any:
        shape = list(x.shape[1:])
        shape[axis] *= self._size
        return self._reshaped(self._moved(x, 0, axis), shape)

    def _parted(self, results: Sequence[Any], axes: Sequence[Any]) -> Iterator[Any]:
        for y, axis, item in zip(results, axes, self._outputs, strict=True):
            shape = (*item.shape[:axis], self._size, *item.shape[axis:])
            yield self._moved(self._reshaped(y, shape), axis, 0)

    def _apply(self, inputs: Sequence[Any], arguments: Arguments) -> Sequence[Any]:
        spec = self._resolved.spec
        return self._tracer.outputs_of(spec, **name_inputs(spec, inputs), **arguments)

    def _batched(self, index: int) -> Any:
        return self._inputs[index] if self._marks[index] else self._repeated(self._inputs[index])

    def _repeated(self, x: Any) -> Any:
        return self._ops.broadcast_to(x, (self._size, *x.shape))

    def _at_rank(self, x: Any, rank: int) -> Any:
        return self._reshaped(x, (self._size, *[1] * (rank - x.rank), *x.shape[1:]))

    def _in_front(self, y: Any, axis: int, item: Tensor) -> Any:
        return self._reshaped(self._moved(y, axis, 0), (self._size, *item.shape))

    def _reshaped(self, x: Any, shape: Sequence[Any]) -> Any:
        return x if x.shape == tuple(shape) else self._ops.reshape(x, shape)

    def _moved(self, x: Any, source: int, target: int) -> Any:
        order = [axis for axis in range(x.rank) if axis != source]
        order.insert(target % x.rank, source)
        return x if order == sorted(order) else self._ops.permute(x, order)


def _axis_of(label: int | None, cuts: Cuts) -> int | None:
    return next((axis for axis, own in cuts.items() if own == label), None)


def _roles(resolved: Resolved, skipped: Sequence[int | None]) -> list[Any]:
    """Describe each tensor's axes of other sizes than 1: the size, and which are cut together."""
    input_cuts, output_cuts = independent_axes(resolved)
    tensors, numbers = (*resolved.inputs, *resolved.named.values()), {None: -1}
    return [
        [
            (size, numbers.setdefault(cuts.get(axis), len(numbers)))  # type: ignore[arg-type]
            for axis, size in enumerate(tensor.shape if tensor else ())
            if size != 1 and axis != skip
        ]
        for tensor, cuts, skip in zip(tensors, (*input_cuts, *output_cuts), skipped, strict=True)
    ]
