"""The axes along which a call can be cut into pieces, whose results are then joined."""

from typing import Any

from opreg.errors import OpError, SpecError, brief
from opreg.shapes.symbolic import Symbols, is_size, sympy
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES
from opreg.spec.binding import Arguments, input_at
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.trace import Place

# For each of a tensor's axes that can be cut, a number that it shares with those cut along with it.
Cuts = dict[int, int]


def independent_axes(resolved: Resolved) -> tuple[list[Cuts], list[Cuts]]:
    """Return the cuts of each input, and of each output that is there."""
    spec = resolved.spec
    if spec.body and not spec.independent:
        return _derived(resolved)
    inputs = [(input_at(spec, index).name, x) for index, x in enumerate(resolved.inputs)]
    outputs = [(d.name, y) for d, y in zip(resolved.present, resolved.named.values(), strict=True)]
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


def arguments_for_pieces(resolved: Resolved) -> Arguments:
    """Return the call's arguments, with any axes that it derives, as a piece might get others."""
    scope = resolved.scope
    derived = (a for a in resolved.spec.arguments.values() if a.otherwise and a.kind == "axes")
    return scope.given | {
        a.name: scope[a.name] or NO_AXES for a in derived if scope.given[a.name] is None
    }


def _declared(resolved: Resolved, name: str, tensor: Tensor) -> Cuts:
    rules = resolved.spec.independent
    if rules == "all":
        return {axis: tensor.rank - 1 - axis for axis in range(tensor.rank)}
    axes: Any = resolved.scope.evaluate(rules[name]) if name in rules else ()
    if not isinstance(axes, tuple | list) or not all(isinstance(axis, int | None) for axis in axes):
        raise SpecError(f"independent.{name} must be a list of axes, but it is {brief(axes)}")
    there = range(-tensor.rank, tensor.rank)
    return {axis % tensor.rank: label for label, axis in enumerate(axes) if axis in there}


def _derived(resolved: Resolved) -> tuple[list[Cuts], list[Cuts]]:
    """Follow each axis through a body. It can be cut if every op that it meets can cut it."""
    trace = resolved.trace
    if trace.finds_sizes:
        return [{}] * len(resolved.inputs), [{}] * len(trace.results)
    ranks = [x.rank if x else 0 for x in trace.types]
    # An axis is a place and a number. Those that must be cut together share one set.
    sets = {(at, k): {(at, k)} for at, rank in enumerate(ranks) for k in range(rank)}
    whole: set[tuple[int, int]] = set()
    for step in trace.steps:
        input_cuts, output_cuts = independent_axes(step.resolved)
        by_label: dict[int, set[tuple[int, int]]] = {}
        pairs = [*zip((*step.operands, *step.results), (*input_cuts, *output_cuts), strict=True)]
        constant = {label for x, cuts in pairs if type(x) is not Place for label in cuts.values()}
        for x, cuts in (pair for pair in pairs if type(pair[0]) is Place):
            for k in range(ranks[x]):
                if k not in cuts or cuts[k] in constant:
                    whole.add((x, k))
                if k in cuts:
                    by_label.setdefault(cuts[k], set()).update(sets[x, k])
        for axes in by_label.values():
            joined = set().union(*(sets[axis] for axis in axes))
            sets.update(dict.fromkeys(joined, joined))
    inputs, cuttable = range(len(resolved.inputs)), []
    for axes in (sets[axis] for axis in sets if axis[0] == trace.results[0]):
        places = [at for at, _ in axes]
        is_once_in_each = len({*places}) == len(places) and {*trace.results} <= {*places}
        if is_once_in_each and not axes & whole and min(places) in inputs:
            cuttable.append(dict(axes))
    # One trace on symbols settles most bodies.
    if cuttable and _reads_size(resolved, cuttable):
        cuttable = [axes for axes in cuttable if not _reads_size(resolved, [axes])]

    def cuts_of(at: int) -> Cuts:
        return {axes[at]: label for label, axes in enumerate(cuttable) if at in axes}

    return [*map(cuts_of, inputs)], [*map(cuts_of, trace.results)]


def _reads_size(resolved: Resolved, axes: list[dict[int, int]]) -> bool:
    """Return whether a body does anything with the size of these axes, as a mean by hand does."""
    symbols = Symbols()
    sizes = {
        place: symbols.enter(sympy().Symbol(f"size{label}"))
        for label, places in enumerate(axes)
        for place in places.items()
    }
    inputs = [
        x and Tensor(tuple(sizes.get((at, k), n) for k, n in enumerate(x.shape)), x.dtype)
        for at, x in enumerate(resolved.inputs)
    ]
    try:
        steps = resolve(resolved.spec, inputs, resolved.scope.given).trace.steps
    except OpError:
        return True
    return any(_has_size((*step.operands, *step.arguments.values())) for step in steps)


def _has_size(value: Any) -> bool:
    return any(map(_has_size, value)) if isinstance(value, tuple) else is_size(value)
