"""Names and checks a call's inputs and arguments. Nothing later sees how they were spelled."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from opreg.dtypes import BY_NAME, CODES
from opreg.errors import ArgumentError, ArgumentTypeError, brief, did_you_mean
from opreg.shapes.sizes import whole
from opreg.spec.arguments import LISTS, NO_AXES, Argument
from opreg.spec.model import OpSpec
from opreg.spec.raw_call import RawCall
from opreg.spec.tensors import Input

# Every argument of an op in the spec's order and in plain form; None where inference fills it in.
Arguments: TypeAlias = dict[str, Any]
# A call's inputs, with a variadic one spread out, and the arguments that it gives; yet unchecked.
Spelled: TypeAlias = tuple[Sequence[Any], dict[str, Any]]


def bind(
    spec: OpSpec, inputs: Sequence[Any], named: Mapping[str, Any], unchecked: Container[str] = ()
) -> tuple[tuple[Any, ...], Arguments]:
    """Return the inputs, with None for each optional one left out, and the checked arguments."""
    return check_input_count(spec, inputs), accept_arguments(spec, named, unchecked)


@lru_cache(maxsize=1024)
def parameters(spec: OpSpec) -> tuple[str, ...]:
    """Return the order of the op's function: required inputs and arguments, then optional ones."""
    required = {given.name: not given.optional for given in spec.inputs}
    required |= {name: argument.required for name, argument in spec.arguments.items()}
    return tuple(sorted(required, key=lambda name: not required[name]))


def by_parameters(spec: OpSpec, values: Sequence[Any], named: Mapping[str, Any]) -> Spelled:
    """Return what to bind for a call that is made as the op's function is."""
    names = parameters(spec)
    if len(values) > len(names):
        hint = f"; {spec.inputs[-1].name} is one list" if spec.is_variadic else ""
        raise ArgumentTypeError(
            f"too many arguments: {len(values) - len(names)} more than it takes{hint}"
        )
    given = dict(zip(names, values, strict=False))
    for name in given.keys() & named.keys():
        raise ArgumentTypeError(f"{name} is given both by position and by name")
    given |= named
    return spread_inputs(spec, [given.pop(declared.name, None) for declared in spec.inputs]), given


def by_lists(spec: OpSpec, call: RawCall) -> Spelled | str:
    """Return what to bind for a call that is made with ND4J's lists, or the op that it is for."""
    if spec.positional:
        rewrite = spec.rules.functions.get(spec.positional) if spec.rules else None
        if isinstance(call := (rewrite or spec.positional)(call), str):
            return call
    named = dict(call.named)
    lists = (("IArg", spec.iargs, call.iargs), ("TArg", spec.targs, call.targs))
    for label, declared, values in (*lists, ("BArg", spec.bargs, call.bargs)):
        if values:
            least = spec.min_iargs if label == "IArg" else 0
            _name_positions(label, declared, values, least, named)
    return _name_surplus_inputs(spec, call, named), named


def _name_surplus_inputs(spec: OpSpec, call: RawCall, named: Arguments) -> tuple[Any, ...]:
    """Add the arguments that came as inputs, and return the inputs that are left."""
    by_input = {a.input: a for a in spec.arguments.values() if a.input is not None}
    for index in sorted(by_input.keys() & range(len(call.inputs)), reverse=True):
        argument = by_input[index]
        call, value = call._take_argument(index, argument)
        given = named.setdefault(argument.name, value)
        if given is not value and argument.accept(given) != argument.accept(value):
            raise ArgumentError(
                f"{argument.name} is {brief(given)} by position,"
                f" but {brief(value)} as input {index}"
            )
    return call.inputs


def accept_arguments(
    spec: OpSpec, named: Mapping[str, Any], unchecked: Container[str] = ()
) -> Arguments:
    """Return every argument in plain form, defaults included; `unchecked` ones as they are."""
    declared = spec.arguments
    for name in named:
        if name not in declared:
            takes = f"; it takes {', '.join(declared) or 'none'}"
            raise ArgumentTypeError(
                f"unknown argument {name!r}{did_you_mean(name, declared) or takes}"
            )
    missing = [name for name, a in declared.items() if name not in named and a.required]
    if missing:
        raise ArgumentTypeError(f"missing {' and '.join(missing)}")
    return {
        name: named[name] if name in unchecked else argument.accept(named.get(name))
        for name, argument in declared.items()
    }


def check_input_count(spec: OpSpec, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """Return the inputs, with None for each optional one left out."""
    if len(inputs) > len(spec.inputs) and not spec.is_variadic:
        names = ", ".join(declared.name for declared in spec.inputs) or "none"
        raise ArgumentTypeError(f"too many inputs: it takes {names}, but got {len(inputs)}")
    padded = (*inputs, *[None] * (len(spec.inputs) - len(inputs)))
    for index, value in enumerate(padded):
        if value is None and not input_at(spec, index).optional:
            raise ArgumentTypeError(f"missing input {index}, {input_name(spec, index)}")
    return padded


def spread_inputs(spec: OpSpec, inputs: Sequence[Any]) -> Sequence[Any]:
    """Return one value for each declared input, with the items of a variadic one spread out."""
    if not spec.is_variadic or inputs[-1] is None:
        return inputs
    if not isinstance(inputs[-1], list | tuple):
        raise ArgumentTypeError(f"{spec.inputs[-1].name} must be a list of arrays")
    return (*inputs[:-1], *inputs[-1])


def input_at(spec: OpSpec, index: int) -> Input:
    """Return the declaration of the input at this position of a call."""
    return spec.inputs[min(index, len(spec.inputs) - 1)]


def input_name(spec: OpSpec, index: int) -> str:
    """Return what messages call the input at this position."""
    declared = input_at(spec, index)
    if declared.variadic:
        return f"{declared.name}[{index - len(spec.inputs) + 1}]"
    return declared.name


def name_inputs(spec: OpSpec, inputs: Sequence[Any]) -> dict[str, Any]:
    """Return a call's inputs by name; a variadic input is a tuple."""
    return {
        declared.name: tuple(inputs[index:]) if declared.variadic else inputs[index]
        for index, declared in enumerate(spec.inputs)
    }


def spread_outputs(spec: OpSpec, results: Any) -> tuple[Any, ...]:
    """Return what a kernel, twin or body gave as a tuple, with a counted output's spread out."""
    items = results if isinstance(results, tuple) else (results,)
    if not spec.counted:
        return items
    return tuple(y for item in items for y in (item if isinstance(item, list | tuple) else [item]))


def _name_positions(
    label: str, declared: Sequence[Argument], values: Sequence[Any], least: int, named: Arguments
) -> None:
    position = 0
    for argument in declared:
        width = argument.width
        taken = values[position : position + width] if width else values[position:]
        if len(taken) < max(width, 1):
            if taken or (position < least and argument.name not in named):
                raise ArgumentTypeError(
                    f"too few {label}s: got {len(values)}, which leaves {argument.name}"
                    f" ({label[0]}{position}) {'incomplete' if taken else 'out'}"
                )
        elif argument.name in named:
            raise ArgumentTypeError(f"{argument.name} is given both by position and by name")
        elif argument.optional and taken[0] is None:
            pass
        elif any(value is None for value in taken):
            raise ArgumentTypeError(f"{argument.name} ({label[0]}{position}) is None")
        elif argument.kind in (*LISTS, "pair"):
            named[argument.name] = taken
        else:
            named[argument.name] = _from_iarg(argument, taken[0]) if label == "IArg" else taken[0]
        position += max(width, len(taken))
    if len(values) > position:
        names = ", ".join(argument.name for argument in declared) or "none"
        raise ArgumentTypeError(
            f"too many {label}s: it takes {names}, but got {brief(list(values))}"
        )


def _from_iarg(argument: Argument, value: Any) -> Any:
    if argument.kind != "flag":
        return value
    return bool(Argument(name=argument.name, min=0, max=1).accept(value))


def as_integers(argument: Argument, value: Any) -> tuple[Any, ...]:
    """Return the IArgs that stand for a plain value, which are None if there is none."""
    if value is None:
        return (value,) * argument.width
    if argument.kind == "axes" and value == NO_AXES:
        if value == argument.default:
            return ()
        raise ArgumentError(f"{argument.name} = {NO_AXES!r} cannot be written as IArgs")
    if argument.kind == "enum":
        return (argument.enum.index(value),)
    if argument.kind == "dtype":
        return (CODES[BY_NAME.get(value, value)],)
    return value if isinstance(value, tuple) else (whole(value),) * argument.width
