"""What a body does in one call: the ops that it applies, in order, as data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from opreg.spec.binding import Arguments, name_inputs
from opreg.spec.found import Sizes, with_sizes

if TYPE_CHECKING:
    from opreg.shapes.tensor_type import Tensor
    from opreg.spec.resolution import Resolved
    from opreg.spec.tracer import Tracer


class Place(int):
    """A tensor of a trace. The inputs come first, and then each step's outputs."""


class Step(NamedTuple):
    """One op. An operand is a place, a constant array, or None; that of a cast may be a symbol."""

    resolved: Resolved
    operands: tuple[Any, ...]
    arguments: Arguments
    results: tuple[Place, ...]
    # Whether it is one of the casts by which floats of 16 bits are computed as float32.
    is_implicit: bool = False

    def on(self, tracer: Tracer, operands: Sequence[Any]) -> Sequence[Any]:
        """Return its outputs, as a tracer makes them of its own tensors."""
        spec = self.resolved.spec
        return tracer.outputs_of(spec, **name_inputs(spec, operands), **self.arguments)

    def sized(self, sizes: Sizes) -> Step:
        """Return it with the sizes put in that earlier steps have found."""
        resolved, operands = self.resolved.sized(sizes), with_sizes(self.operands, sizes)
        return self._replace(resolved=resolved, operands=operands, arguments=resolved.scope.given)


class Trace(NamedTuple):
    """`results` has the place of each output that the call has, and `types` that of each place."""

    steps: tuple[Step, ...]
    results: tuple[Place, ...]
    types: tuple[Tensor | None, ...]
    # The number of steps, with those of the bodies that they call.
    weight: int

    @property
    def is_pure(self) -> bool:
        """Whether every step is."""
        return all(step.resolved.is_pure for step in self.steps)

    @property
    def finds_sizes(self) -> bool:
        """Whether some step makes a tensor whose size only a run finds."""
        return any(step.resolved.found for step in self.steps)

    def replay(
        self, inputs: Sequence[Any], apply: Callable[[Step, list[Any]], Sequence[Any]]
    ) -> list[Any]:
        """Return the tensor at every place, given the inputs and a way to take a step."""
        values = list(inputs)
        sizes: dict[Any, Any] = {}
        for step in self.steps:
            step = step.sized(sizes) if sizes else step
            values += (results := apply(step, operands_of(step, values)))
            sizes |= step.resolved.sizes_in(results)
        return values


def operands_of(step: Step, values: Sequence[Any]) -> list[Any]:
    """Return a step's operands, given the tensor at every place."""
    return [values[x] if type(x) is Place else x for x in step.operands]
