"""Compiles neighbouring steps of a chain into one loop, which keeps their values in registers.

The loop does the same arithmetic as the steps would, so no result shows whether it was used.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from opreg.backends.cpu import units
from opreg.backends.cpu.cache import compiled
from opreg.backends.cpu.fields import elem_of, pack
from opreg.backends.cpu.library import element_text, open_library
from opreg.backends.cpu.loops import Statement, can_fault, loop_source
from opreg.backends.cpu.native import native
from opreg.backends.cpu.steps import Action, Slot, Step, Unit, When
from opreg.dtypes import BY_NAME, DType, arithmetic, kind_of
from opreg.errors import KernelError

# Elements times the steps that merging saves. Below this, a call is too short to gain by it.
LEAST_WORK = 2**16
_MOST_SLOTS = 256
# Such code could mean something else beside another op's, or away from its own folder.
_NOT_SELF_CONTAINED = re.compile(r'#\s*(define|undef|pragma|include\s*")|OPREG_WITH_SOURCE')

_libraries: dict[tuple[str, str], Any] = {}


class Loop(NamedTuple):
    """A step's function, and the arguments of the ops in it."""

    function: Any
    integers: list[Any]
    reals: list[Any]


def merge(steps: list[Step], size: int, height: int) -> tuple[list[Step], dict[Step, Loop]]:
    """Return the steps with runs of them made one, where that pays, and the loops of those."""
    if size * (len(steps) - 1) >= LEAST_WORK:
        runs = [*_runs(steps)]
        saved = sum(len(run) - 1 for run in runs if run[0].unit is Unit.ELEMENT)
        if size * saved >= LEAST_WORK:
            return _merged(runs, height)
    return steps, {}


def is_single(slot: Slot, step: Step, height: int) -> bool:
    """Return whether an operand has one value where its step needs more."""
    return slot.unit < step.unit and (slot.unit is Unit.ONE or height == 1)


def _elem(step: Step) -> DType | None:
    return elem_of(step.applies.resolved, step.applies.kernel) if step.applies else None


def _can_merge(step: Step) -> bool:
    if step.when is not When.EACH_TILE:
        return False
    if step.applies:
        resolved, kernel = step.applies.resolved, step.applies.kernel
        text = element_text(resolved.spec, kernel)
        faults = can_fault(kernel, elem_of(resolved, kernel))
        return not (faults or text is None or _NOT_SELF_CONTAINED.search(text))
    if step.action is not Action.CONVERT:
        return step.action is Action.ADD_UP
    # C's own casts know no floats of 16 bits, and leave one out of an integer's range undefined.
    source, target = step.operands[0].dtype, step.dtype
    is_plain = arithmetic(source) == source and arithmetic(target) == target
    return is_plain and not (kind_of(source) == "f" and kind_of(target) in "iu")


def _runs(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Yield the steps in an order that puts together as many as can be one loop."""
    waiting = {step: (step.unit, _elem(step)) if _can_merge(step) else None for step in steps}
    unmade = Counter(slot for step in steps for slot in step.results)

    def take(step: Step) -> Step:
        del waiting[step]
        unmade.subtract(step.results)
        return step

    def ready() -> Iterator[Step]:
        return (step for step in [*waiting] if not any(unmade[x] for x in step.operands))

    while waiting:
        yield from ([take(step)] for step in ready() if waiting[step] is None)
        unit, elem, run = min((step.unit for step in ready()), default=None), None, []
        for step in ready():
            own_unit, own = waiting[step] or (None, None)
            if own_unit is unit and (own is None or elem is None or own == elem):
                run.append(take(step))
                elem = elem if own is None else own
        yield from [run] if run else ()


def _merged(runs: Sequence[list[Step]], height: int) -> tuple[list[Step], dict[Step, Loop]]:
    readers = Counter(x for run in runs for step in run for x in step.operands)
    drafts: dict[DType, dict[int, tuple[Step, str]]] = {}
    for index, run in enumerate(runs):
        elems = [elem for step in run if (elem := _elem(step)) is not None]
        if len(run) > 1 and (draft := _draft(run, readers, height)):
            drafts.setdefault(elems[0] if elems else BY_NAME["float32"], {})[index] = draft
    steps, loops = [*runs], {}
    for elem, wanted in drafts.items():
        calls = [step.applies for index in wanted for step in runs[index] if step.applies]
        ops = dict.fromkeys((call.resolved.spec, id(call.kernel)) for call in calls)
        kernels = {id(call.kernel): call.kernel for call in calls}
        codes = [(spec, kernels[at], element_text(spec, kernels[at]) or "") for spec, at in ops]
        unit = units.loops_unit(codes, [text for _, text in wanted.values()], elem, native().isa)
        if library := _library(unit):
            for number, (index, (step, _)) in enumerate(wanted.items()):
                steps[index] = [step]
                loops[step] = Loop(library.entries[number].kernel, *_arguments(runs[index]))
    return [step for run in steps for step in run], loops


def _library(unit: units.Unit) -> Any:
    """Return None if there is no compiler, or if the ops' own names clash."""
    if (key := (unit.text, unit.isa)) not in _libraries:
        library = None
        with suppress(KernelError, OSError), compiled("fused", [unit]) as entry:
            library = open_library(entry.library)
        _libraries[key] = library
    return _libraries[key]


def _draft(run: Sequence[Step], readers: Counter[Slot], height: int) -> tuple[Step, str] | None:
    """Return the step that stands for a run, and the body of its C function."""
    made = [step.results[0] for step in run]
    inside = Counter(x for step in run for x in step.operands)
    operands = [x for x in inside if x not in made]
    results = [y for y in made if y.base or readers[y] > inside[y]]
    merged = Step(Action.LOOP, run[0].unit, run[0].dtype, operands, results)
    singles = [at for at, x in enumerate(operands) if is_single(x, merged, height)]
    number = {slot: at for at, slot in enumerate((*operands, *made))}
    statements, integers, reals = [], 0, 0
    for step in run:
        arguments = tuple(number[x] for x in step.operands)
        statement = Statement(step.dtype, arguments, adds=step.action is Action.ADD_UP)
        if call := step.applies:
            scope, (own_integers, own_reals) = call.resolved.scope, _arguments([step])
            op = scope.spec, call.kernel
            statement = statement._replace(op=op, start=(integers, reals), known=own_integers)
            integers, reals = integers + len(own_integers), reals + len(own_reals)
        statements.append(statement)
    dtypes, stored = [x.dtype for x in operands], map(number.__getitem__, results)
    # Without four vectors at a time, exp and its like wait for each other's results.
    pace = "uint16_t" if any(y.dtype.itemsize == 8 for y in made) else "uint8_t"
    source = loop_source(dtypes, singles, statements, stored, pace=pace)
    return (merged, source) if len(operands) + len(results) <= _MOST_SLOTS else None


def _arguments(run: Sequence[Step]) -> tuple[list[Any], list[Any]]:
    packed = [
        pack(step.applies.resolved.scope, step.applies.kernel) for step in run if step.applies
    ]
    return [n for own, _ in packed for n in own], [x for _, own in packed for x in own]
