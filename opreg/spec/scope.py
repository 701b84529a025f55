"""The values that a spec's names have in one call."""

from collections.abc import Iterator, Mapping
from typing import Any

from opreg.dtypes import BY_NAME, INT64_MAX, INT64_MIN, fit
from opreg.errors import ArgumentError, OpError, ShapeError, SpecError, about
from opreg.shapes.dims import is_symbolic
from opreg.shapes.interpreter import check_length
from opreg.shapes.scalars import Scalar
from opreg.spec.arguments import NO_AXES, Argument, NoAxes
from opreg.spec.binding import Arguments
from opreg.spec.fields import Rule
from opreg.spec.model import OpSpec


class Scope(Mapping[str, Any]):
    """Lets and arguments are worked out on first use, so a `require` can guard a `let`."""

    def __init__(self, spec: OpSpec, arguments: Arguments) -> None:
        self.spec = spec
        self.values_so_far: dict[str, Any] = dict(BY_NAME)
        self.given = arguments
        self._under_way: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        if name not in self.values_so_far:
            if name in self._under_way:
                raise SpecError(f"{name} is defined in terms of itself")
            self._under_way.add(name)
            if name in self.spec.let:
                self.values_so_far[name] = _within_int64(name, self.evaluate(self.spec.let[name]))
            elif name in self.given:
                self.values_so_far[name] = self._argument(self.spec.arguments[name])
            else:
                # A dim of an input that was left out.
                self.values_so_far[name] = None
        return self.values_so_far[name]

    def __contains__(self, name: object) -> bool:
        return name in self.spec.names.holds

    def __iter__(self) -> Iterator[str]:
        return iter(self.spec.names.holds)

    def __len__(self) -> int:
        return len(self.spec.names.holds)

    def evaluate(self, rule: Rule) -> Any:
        """Return the rule's value in this call."""
        try:
            return rule.evaluate(self, self.spec.names.functions)
        except OpError:
            raise
        except (ValueError, IndexError, ArithmeticError) as error:
            raise ShapeError(f"{error} (in {rule})") from error
        except Exception as error:
            raise SpecError(f"the rule {rule} failed: {type(error).__name__}: {error}") from error

    def case(self, rules: Rule | dict[str, Rule]) -> tuple[str | None, Rule]:
        """Return the value of the switch that the rules depend on, if any, and the rule."""
        if not isinstance(rules, dict):
            return None, rules
        case = self[str(self.spec.switch_of(rules))]
        return case, rules[case]

    def _argument(self, argument: Argument) -> Any:
        value = self.given[argument.name]
        if value is None and argument.otherwise:
            value = _within_int64(argument.name, self.evaluate(argument.otherwise))
            items = value if isinstance(value, tuple) else (value,)
            if not any(map(is_symbolic, items)):
                value = argument.accept(value)
        if value is None and argument.optional:
            return None
        if argument.kind == "dtype":
            return BY_NAME[value]
        if argument.kind in ("axis", "axes"):
            return self._axes(argument, value)
        if argument.length:
            return self._at_length(argument, value, self.evaluate(argument.length))
        if argument.type and type(value) is Scalar:
            return value.rounded(self[argument.type])
        if argument.type:
            with about(argument.name):
                return fit(value, self[argument.type]).item()
        return value

    @staticmethod
    def _at_length(argument: Argument, value: Any, length: int) -> Any:
        if not isinstance(value, tuple):
            check_length(length)
            return ((value, value) if argument.kind == "pairs" else value,) * length
        if len(value) != length:
            raise ArgumentError(
                f"{argument.name} must have {length} items, but it has {len(value)}"
            )
        return value

    def _axes(self, argument: Argument, value: Any) -> Any:
        """Return an axis counted from 0, or a sorted tuple of them with no repeats."""
        name = argument.of or self.spec.inputs[0].name
        tensor = self[name]
        rank = (tensor[0] if isinstance(tensor, tuple) else tensor).rank
        if value in (None, NO_AXES):
            return tuple(range(rank)) if value is None and rank else NoAxes()
        axes = value if argument.kind == "axes" else (value,)
        for axis in axes:
            if not -rank <= axis < rank:
                raise ArgumentError(
                    f"{argument.name} must lie in [{-rank}, {rank}) because {name} has rank"
                    f" {rank}, but got {axis}"
                )
        if len(axes) > rank:
            raise ArgumentError(f"{argument.name} = {list(axes)} is longer than the rank, {rank}")
        return tuple(sorted({axis % rank for axis in axes})) if axes is value else value % rank


def _within_int64(name: str, value: Any) -> Any:
    for item in value if isinstance(value, tuple) else (value,):
        if isinstance(item, int) and not INT64_MIN <= item <= INT64_MAX:
            raise ShapeError(f"{name} overflows int64")
    return value
