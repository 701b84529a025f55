"""The axes along which a call can be cut into pieces, whose results are then joined."""

from typing import Any

from opreg.errors import SpecError, brief
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_at
from opreg.spec.resolution import Resolved

# For each of a tensor's axes that can be cut, a number that it shares with those cut along with it.
Cuts = dict[int, int]


def independent_axes(resolved: Resolved) -> tuple[list[Cuts], list[Cuts]]:
    """Return the cuts of each input, and of each output that is there."""
    spec = resolved.spec
    inputs = [(input_at(spec, index).name, x) for index, x in enumerate(resolved.inputs)]
    outputs = [(d.name, y) for d, y in zip(spec.outputs, resolved.outputs, strict=True) if y]
    output_cuts = [_declared(resolved, name, y) for name, y in outputs]
    sizes = {label: outputs[0][1].shape[axis] for axis, label in output_cuts[0].items()}
    if any({*cuts.values()} != sizes.keys() for cuts in output_cuts):
        raise SpecError("independent: every output must have all of the axes")
    input_cuts = []
    for name, x in inputs:
        declared = _declared(resolved, name, x).items() if x else ()
        # An input that is broadcast along an axis goes whole to every piece.
        input_cuts.append(
            {a: label for a, label in declared if x and x.shape[a] == sizes.get(label)}
        )
        if x and any(x.shape[axis] not in (1, sizes.get(label)) for axis, label in declared):
            raise SpecError(f"independent: an axis of {name} has another size than the output's")
    if sizes.keys() - {label for cuts in input_cuts for label in cuts.values()}:
        raise SpecError("independent: an axis of the output must be that of some input")
    return input_cuts, output_cuts


def _declared(resolved: Resolved, name: str, tensor: Tensor) -> Cuts:
    rules = resolved.spec.independent
    if rules == "all":
        return {axis: tensor.rank - 1 - axis for axis in range(tensor.rank)}
    axes: Any = resolved.scope.evaluate(rules[name]) if name in rules else ()
    if not isinstance(axes, tuple | list) or not all(isinstance(axis, int | None) for axis in axes):
        raise SpecError(f"independent.{name} must be a list of axes, but it is {brief(axes)}")
    there = range(-tensor.rank, tensor.rank)
    return {axis % tensor.rank: label for label, axis in enumerate(axes) if axis in there}
