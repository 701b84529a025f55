"""Works out which outputs a call has, and their dtypes. That seldom needs the shapes."""

from collections.abc import Sequence

import numpy as np

from opreg.dtypes import NAMES, DType, as_dtype, converts, is_among
from opreg.errors import DTypeError, ShapeError, SpecError, about, brief
from opreg.shapes.dims import known
from opreg.shapes.symbolic import Symbolic
from opreg.spec.binding import input_at, input_name
from opreg.spec.model import OpSpec
from opreg.spec.scope import Scope
from opreg.spec.tensors import Input, Output, TypeRule, allowed_dtypes

# What an output has for a dtype until its body has been traced.
UNSTATED: DType = np.dtype(object)
MAX_COUNT = 4096


def type_rule(spec: OpSpec, declared: Input) -> TypeRule:
    """Return an input's dtype rule, looking through its type variable if it has one."""
    rule = declared.type or "any"
    return spec.types.get(rule, rule) if isinstance(rule, str) else rule


def input_dtypes(spec: OpSpec, declared: Input) -> tuple[DType, ...]:
    """Return the dtypes that an input accepts."""
    return allowed_dtypes(type_rule(spec, declared))


def resolve_dtypes(scope: Scope, dtypes: Sequence[DType | None]) -> tuple[DType | None, ...]:
    """Check the inputs' dtypes, and return the outputs'. None is a tensor that is not there."""
    spec = scope.spec
    present = [(index, dtype) for index, dtype in enumerate(dtypes) if dtype is not None]
    set_by: dict[str, str] = {}
    for index, dtype in present:
        declared, name = input_at(spec, index), input_name(spec, index)
        allowed = input_dtypes(spec, declared)
        if not is_among(dtype, allowed):
            choices = ", ".join(NAMES[choice] for choice in allowed)
            wanted = f"one of {choices}" if len(allowed) > 1 else choices
            raise DTypeError(f"{name} must be {wanted}, but it is {dtype}")
        if isinstance(variable := declared.type, str) and variable in spec.types:
            first = set_by.setdefault(variable, name)
            if scope.values_so_far.setdefault(variable, dtype) != dtype:
                raise DTypeError(
                    f"{name} must have the dtype of {first}, {scope[variable]}, but it is {dtype}"
                )
    for index, dtype in present:
        target = input_at(spec, index).convert
        if target in spec.types and not converts(dtype, scope[target]):
            raise DTypeError(
                f"{input_name(spec, index)} is {dtype}, which does not convert safely to"
                f" {scope[target]}, the dtype of {set_by[target]}; cast one of them"
            )
    given = {input_at(spec, index).name for index, _ in present}
    given |= {o.when for o in spec.outputs if o.when and o.when in spec.arguments and scope[o.when]}
    return tuple(
        None
        if output.when and output.when not in given
        else (as_dtype(scope.evaluate(output.type)) if output.type else UNSTATED)
        for output in spec.outputs
    )


def output_count(scope: Scope, declared: Output) -> int:
    """Return how many arrays an output stands for."""
    if not declared.count:
        return 1
    count = scope.evaluate(declared.count)
    if not (hasattr(count, "__index__") or isinstance(count, Symbolic)):
        raise SpecError(f"the count of {declared.name} must be an integer, not {brief(count)}")
    with about(f"the count of {declared.name}"):
        count = known(count)
    if not 1 <= count <= MAX_COUNT:
        raise ShapeError(f"{declared.name} may be 1 to {MAX_COUNT} arrays, but it would be {count}")
    return count
