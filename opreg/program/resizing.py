"""Plans for shapes that are new, filled in from a template for those that are like them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, Layout, exact, kind_and_numbers, with_none
from opreg.base.locking import cached_property
from opreg.shapes.templates import Family
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved

# A template costs about as much as this many plans.
PATIENCE = 4
MAX_FAMILIES = 1024

families: dict[tuple[Any, ...], Family[Plan]] = {}


def resized_plan(
    spec: OpSpec, inputs: Arrays, arguments: Arguments, make: Callable[..., Plan]
) -> Plan | None:
    """Return the plan, unless it has to be made afresh."""
    if not (spec.body or (spec.kernel and not spec.kernel.python)) or spec.dynamic:
        return None
    kinds, numbers = kind_and_numbers(inputs)
    plain, lists = [], []
    for name, value in arguments.items():
        if type(value) is tuple and spec.arguments[name].kind == "ints":
            lists.append(name)
            numbers += value
            plain.append([len(value)])
        else:
            plain.append(value)
    if (family := families.get(key := (spec, native().isa, exact(plain), *kinds))) is None:
        if len(families) >= MAX_FAMILIES:
            families.clear()
        family = families.setdefault(key, Family(PATIENCE))

    def on_sizes(sizes: Sequence[Any]) -> Plan:
        left = iter(sizes)
        layouts = tuple(x if x is ABSENT else Layout.like(x, left) for x in inputs)
        given = {name: _taken(left, len(arguments[name])) for name in lists}
        if not (plan := make(spec, layouts, arguments | given)).can_resize:
            raise NotImplementedError
        return plan

    plan = family.member(numbers, on_sizes)
    return plan and Resized(plan, spec, inputs, arguments)


def _taken(sizes: Iterator[Any], count: int) -> tuple[Any, ...]:
    return tuple([next(sizes) for _ in range(count)])


class Resized(Plan):
    """Runs a plan from a template, which knows its own sizes and no others of the call."""

    def __init__(self, plan: Plan, spec: OpSpec, inputs: Arrays, arguments: Arguments) -> None:
        self._plan, self._spec, self._arguments = plan, spec, arguments
        self._inputs = [None if x is None else (x.shape, x.dtype) for x in with_none(inputs)]
        # Past its own methods, which would add a tenth to a tiny call.
        vars(self).update(run=plan.run, run_into=plan.run_into)

    @cached_property
    def resolved(self) -> Resolved:
        """The call, which is checked again if it is asked for."""
        return resolve_call(self._spec, [x and Tensor(*x) for x in self._inputs], self._arguments)

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        return self._plan.run(inputs)

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add its calls to a tape."""
        self._plan.record(tape, inputs, outputs)

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        return self._plan.output_types()
