"""An op's inputs and outputs, with the rules for their dtypes and shapes."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import StrictBool, StrictStr, model_validator

from opreg.dtypes import BY_NAME, GROUPS, DType
from opreg.errors import SpecError, about, brief, did_you_mean
from opreg.spec.fields import Name, Rule, as_rule
from opreg.spec.validation import Model, read_by


def _as_type_rule(value: Any) -> str | tuple[str, ...]:
    if isinstance(value, str):
        return value
    if not isinstance(value, list | tuple) or not value or not all(type(v) is str for v in value):
        raise SpecError(f'expected a name such as "floats", or a list of names, not {brief(value)}')
    return tuple(value)


def _as_shape_rule(value: Any) -> Any:
    if not isinstance(value, dict):
        return as_rule(value)
    rules = {}
    for case, rule in value.items():
        with about(case):
            rules[case] = as_rule(rule)
    return rules


# A type variable, a group such as "floats", a dtype, or a list of groups and dtypes.
TypeRule: TypeAlias = Annotated[str | tuple[str, ...], read_by(_as_type_rule)]
# One rule, or one for each value of the spec's `switch` argument.
ShapeRule: TypeAlias = Annotated[Rule | dict[str, Rule], read_by(_as_shape_rule)]


def allowed_dtypes(rule: str | tuple[str, ...], variables: Any = ()) -> tuple[DType, ...]:
    """Return the dtypes that a rule names. The type variables are only offered as a hint."""
    allowed: list[DType] = []
    for name in [rule] if isinstance(rule, str) else rule:
        if name not in GROUPS and name not in BY_NAME:
            choices = [*variables, *GROUPS, *BY_NAME]
            hint = did_you_mean(name, choices) or f"; use one of {', '.join(choices)}"
            raise SpecError(f"unknown dtype or group {name!r}{hint}")
        allowed += GROUPS[name] if name in GROUPS else [BY_NAME[name]]
    return tuple(dict.fromkeys(allowed))


class Input(Model):
    """One input. Without a `shape`, any shape will do; without a `type`, any that a body takes.

    >>> Input(name="x", type="floats", shape="[N, *rest]").shape
    [N, *rest]
    """

    name: Name
    type: TypeRule | None = None
    shape: ShapeRule | None = None
    doc: StrictStr = ""
    optional: StrictBool = False
    variadic: StrictBool = False
    convert: Name | None = None
    shape_only: StrictBool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.variadic and (self.optional or self.shape):
            raise SpecError("a variadic input cannot be optional or have a shape; use require")
        return self


class Output(Model):
    """One output, or with `count` that many. With `when`, it needs that optional input or flag.

    A body or an element kernel gives it the type and the shape that are not stated.

    >>> Output(name="y", type="T", shape=lambda x: x.shape[1:]).shape
    <lambda>(x)
    """

    name: Name
    type: Rule | None = None
    shape: ShapeRule | None = None
    doc: StrictStr = ""
    when: Name | None = None
    count: Rule | None = None
    saved: StrictBool = False

    @property
    def dims(self) -> set[str]:
        """The names that its shape reads, in any case."""
        rules = self.shape.values() if isinstance(self.shape, dict) else [self.shape]
        return {name for rule in rules if rule for name in rule.reads}


class Dynamic(Model):
    """A dim of the outputs whose size the kernel finds, and the most that it may be."""

    max: Rule | None = None


class Draw(Model):
    """What a test should give an input or an argument. No call is held to it."""

    below: Rule | None = None
    ascending: StrictBool = False
    among: tuple[Any, ...] = ()
