"""Plans that take some numeric arguments anew in each call.

A plan is at first made for the values of its arguments. Once one of them has had several values it
is traced as a stand-in, unless that shows that some rule or pass needs the number itself.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from opreg.backends.interface import Arrays, Plan
from opreg.errors import OpError
from opreg.shapes.scalars import Pinned, Recipe, Scalar
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Place, Step

# The one type that a changing value has, by kind. A value of any other gets a plan of its own.
NUMBERS = {"int": int, "real": float}
_MOST_VALUES = 2
# A comparison that comes out otherwise than it did takes another plan.
_MOST_BRANCHES = 8

Planner = Callable[[OpSpec, Arrays, Arguments], Plan]


class Changes:
    """What has been seen of one op's numeric arguments."""

    def __init__(self, spec: OpSpec) -> None:
        self._values: dict[str, set[Any]] = {
            name: set() for name, argument in spec.arguments.items() if argument.kind in NUMBERS
        }
        self._types = {name: NUMBERS[spec.arguments[name].kind] for name in self._values}
        self._pinned: set[str] = set()

    def can_change(self, name: str) -> bool:
        """Return whether no plan is known to depend on this argument's value."""
        return name in self._values and name not in self._pinned

    @property
    def names(self) -> tuple[str, ...]:
        """The arguments that are changing."""
        return tuple(
            n for n, seen in self._values.items() if len(seen) > _MOST_VALUES and self.can_change(n)
        )

    def note(self, arguments: Arguments) -> None:
        """Remember a call's values."""
        for name, seen in self._values.items():
            if len(seen) <= _MOST_VALUES and type(arguments[name]) is self._types[name]:
                seen.add(arguments[name])

    def among(self, arguments: Arguments) -> tuple[str, ...]:
        """Return the changing arguments, or none if some of them do not have their usual type."""
        names = self.names
        return names if all(type(arguments[n]) is self._types[n] for n in names) else ()

    def opened(self, exact: Resolved, inputs: Arrays, make: Planner) -> Plan | None:
        """Return a plan that takes the changing arguments after the inputs, or else pin some."""
        try:
            return _opened(exact, inputs, self.names, make, _MOST_BRANCHES)
        except Pinned as pinned:
            self._pinned |= pinned.names
            return None


_changes: WeakKeyDictionary[OpSpec, Changes] = WeakKeyDictionary()


def changes_of(spec: OpSpec) -> Changes:
    """Return the record of an op."""
    return _changes.get(spec) or _changes.setdefault(spec, Changes(spec))


def _opened(
    exact: Resolved, inputs: Arrays, names: Sequence[str], make: Planner, branches: int
) -> Plan:
    recipe = Recipe({name: exact.scope.given[name] for name in names})
    try:
        plan = make(exact.spec, inputs, exact.scope.given | recipe.arguments)
        # A body could tell a stand-in by its type.
        is_faithful = all(starmap(_agree, zip(_steps(plan.resolved), _steps(exact), strict=True)))
    except (OpError, TypeError, ValueError, AttributeError):
        is_faithful = False  # a real fault is met again by the plan for these values
    if not is_faithful:
        raise Pinned(frozenset(names))
    derive = recipe.function(len(inputs), plan.scalars)
    return _Deriving(exact, plan, derive, names, make, branches) if derive else plan


def _steps(resolved: Resolved) -> Iterator[Step]:
    """Yield a body's steps at any depth, but for casts, by which a stand-in becomes a tensor."""
    for step in resolved.trace.steps if resolved.runs_body else ():
        if step.resolved.spec.traits.computes != "astype":
            yield step
            yield from _steps(step.resolved)


def _agree(opened: Step, exact: Step) -> bool:
    """Return whether two steps differ only where the first has a stand-in or a traced value."""
    given = ((*step.operands, *step.arguments.values()) for step in (opened, exact))
    return opened.resolved.spec is exact.resolved.spec and all(
        type(a) in (Scalar, Place) or _bits(a) == _bits(b) for a, b in zip(*given, strict=True)
    )


def _bits(value: Any) -> Any:
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)


class WithValues(Plan):
    """An open plan and the values of one call, which is then as if planned for them."""

    def __init__(self, plan: Plan, inputs: Arrays, values: tuple[Any, ...]) -> None:
        self._plan, given = _chosen(plan, inputs + values)
        super().__init__(self._plan.resolved)
        self._values = given[len(inputs) :]

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        return self._plan.run(inputs + self._values)

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, and return those."""
        return self._plan.run_into(inputs + self._values, outputs)

    def output_types(self) -> dict[str, Tensor]:
        """Return the type of each output that this call has, by name."""
        return self._plan.output_types()


def _chosen(plan: Plan, inputs: Arrays) -> tuple[Plan, Arrays]:
    return plan.choose(inputs) if type(plan) is _Deriving else (plan, inputs)


class _Deriving(Plan):
    """Works out what a plan takes from the arguments, and checks that it still applies."""

    def __init__(
        self,
        exact: Resolved,
        plan: Plan,
        derive: Callable[[Any], Any],
        names: Sequence[str],
        make: Planner,
        branches: int,
    ) -> None:
        super().__init__(exact)
        self._plan, self._derive, self._names = plan, derive, names
        self._make, self._branches = make, branches
        self._next: Plan | None = None
        # Values for which no other branch could be opened.
        self._refused: set[Any] = set()

    def run(self, inputs: Arrays) -> Arrays:
        # `choose` is begun here, as a call of it would be a twentieth of a small op's time.
        try:
            plan, given = self._plan, self._derive(inputs)
        except ArithmeticError:
            plan = None
        if plan is None:
            plan, given = self.choose(inputs)
        return plan.run(given)

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        plan, given = self.choose(inputs)
        return plan.run_into(given, outputs)

    def choose(self, inputs: Arrays) -> tuple[Plan, Arrays]:
        """Return the plan for a call's values and what to give it, or raise their refusal."""
        try:
            return self._plan, self._derive(inputs)
        except ArithmeticError:
            pass
        if not self._next:
            arrays, values = inputs[: -len(self._names)], inputs[-len(self._names) :]
            arguments = self.resolved.scope.given | dict(zip(self._names, values, strict=True))
            exact = self._make(self.resolved.spec, arrays, arguments)
            if len(self._refused) >= self._branches or values in self._refused:
                return exact, arrays
            try:
                self._next = _opened(
                    exact.resolved, arrays, self._names, self._make, self._branches - 1
                )
            except Pinned:
                self._refused.add(values)
                return exact, arrays
        return _chosen(self._next, inputs)
