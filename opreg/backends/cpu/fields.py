"""The named values that a C kernel is handed, and how a call's values are packed for it."""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from opreg.backends.cpu.ingredients import digest
from opreg.dtypes import BY_NAME, NAMES, DType, arithmetic, as_dtype, unsigned
from opreg.errors import SpecError
from opreg.shapes.expression import Expression
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import Size, whole
from opreg.spec.binding import as_integers
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.fields import Rule
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.scope import Scope
from opreg.spec.tensors import allowed_dtypes

# How many of a call's `integers` a field takes. A list takes its offset and its length, and a
# text its offset.
SLOTS = {"int": 1, "elem": 1, "given": 1, "text": 1, "ints": 2, "reals": 2, "real": 0}

_C_TYPES = {"bool": "bool", "float32": "float", "float64": "double"}

_named = lru_cache(Expression)


class Field(NamedTuple):
    """One member of an op's argument struct. An "elem" is a value of the kernel's element type.

    A "given" says whether the argument of that name has a value.
    """

    name: str
    holds: Literal["int", "real", "ints", "reals", "text", "elem", "given"]


class Patch(NamedTuple):
    """In place of a value that each call supplies: its stand-in, and the dtype to store it in."""

    scalar: Scalar
    dtype: DType


def fields(spec: OpSpec, kernel: Kernel) -> list[Field]:
    """Return the op's arguments, then the dims and lets whose type is known."""
    found = []
    for name in (*spec.arguments, *spec.names.derived):
        holds, argument = spec.names.holds[name], spec.arguments.get(name)
        if argument and argument.type and argument.type == str(elem_rule(spec, kernel)):
            found.append(Field(name, "elem"))
        elif holds == "pairs":
            found.append(Field(name, "ints"))
        elif holds != "other" or argument:
            found.append(Field(name, "int" if holds == "other" else holds))
    return found + [Field(name, "given") for name, a in spec.arguments.items() if a.optional]


def pack(scope: Scope, kernel: Kernel) -> tuple[list[Any], list[Any]]:
    """Return a call's `integers` and `reals`. What is absent is 0, or empty."""
    spec = scope.spec
    declared = fields(spec, kernel)
    integers: list[Any] = []
    reals: list[Any] = []
    items: list[int] = []
    real_items: list[float] = []
    real_slots = sum(field.holds == "real" for field in declared)
    slots = sum(SLOTS[field.holds] for field in declared)
    for name, holds in declared:
        value = scope[name]
        try:
            if spec.names.holds[name] == "pairs":
                value = [*itertools.chain.from_iterable(value or ())]
            if holds == "given":
                integers.append(int(value is not None))
            elif type(value) is Scalar:
                (reals if holds == "real" else integers).append(_patch(value, holds, scope, kernel))
            elif holds == "real":
                reals.append(
                    0.0 if value is None else value if type(value) is Size else float(value)
                )
            elif holds == "reals":
                integers += [real_slots + len(real_items), len(value or ())]
                real_items += map(float, value or ())
            elif holds == "text":
                integers.append(slots + len(items))
                items += _words((value or "").encode() + b"\0")
            elif holds == "ints":
                integers += [slots + len(items), len(value or ())]
                items += map(whole, value or ())
            elif holds == "elem":
                integers.append(_bits(value, scope.evaluate(elem_rule(spec, kernel)), kernel))
            elif name in spec.arguments and value is not None:
                integers += as_integers(spec.arguments[name], value)
            else:
                integers.append(value if type(value) is Size else whole(value or 0))
        except TypeError:
            raise SpecError(f"{name} = {value!r} cannot reach C as {holds}") from None
    return integers + items, reals + real_items


def _patch(scalar: Scalar, holds: str, scope: Scope, kernel: Kernel) -> Patch:
    if holds == "elem":
        return Patch(scalar, scope.evaluate(elem_rule(scope.spec, kernel)))
    if holds != "real" and (holds, type(scalar.sample)) != ("int", int):
        scalar.pin()
    return Patch(scalar, BY_NAME["float64" if holds == "real" else "int64"])


def field_values(
    spec: OpSpec,
    kernel: Kernel,
    holder: str,
    start: tuple[int, int] = (0, 0),
    known: Sequence[int] = (),
) -> Iterator[str]:
    """Yield C for each field, from what `pack` laid out at these places in a struct's lists.

    Given those integers, it writes flags and enums as constants.
    """
    (first, real), slot = start, 0
    for name, holds in fields(spec, kernel):
        integer = f"{holder}->integers[{first + slot}]"
        is_choice = name in spec.arguments and spec.arguments[name].kind in ("flag", "enum")
        count = f"{holder}->integers[{first + slot + 1}]"
        yield {
            "int": str(known[slot]) if known and is_choice else integer,
            "given": f"{integer} != 0",
            "real": f"{holder}->reals[{real}]",
            "reals": f"{{{holder}->reals + {start[1]} + {integer}, {count}}}",
            "text": f"(const char *)({holder}->integers + {first} + {integer})",
            "ints": f"{{{holder}->integers + {first} + {integer}, {count}}}",
            "elem": f"((opreg_packed_elem){{{integer}}}).value",
        }[holds]
        slot += SLOTS[holds]
        real += holds == "real"


def c_type(dtype: DType | str) -> str:
    """Return C's name for a dtype."""
    return dtype if isinstance(dtype, str) else _C_TYPES.get(NAMES[dtype], f"{NAMES[dtype]}_t")


def _bits(value: Any, dtype: DType, kernel: Kernel) -> int:
    """Return an integer whose first bytes are the value as the kernel stores it."""
    stored = np.array(
        0 if value is None else value, dtype if kernel.by_width else arithmetic(dtype)
    )
    return _words(stored.tobytes())[0]


def _words(content: bytes) -> list[int]:
    words: list[int] = np.frombuffer(content + bytes(-len(content) % 8), np.int64).tolist()
    return words


def elem_rule(spec: OpSpec, kernel: Kernel) -> Rule:
    """Return the rule for the dtype that selects a kernel's variant."""
    rule = kernel.elem or (_named(next(iter(spec.types))) if spec.types else spec.outputs[0].type)
    assert rule is not None
    return rule


def variant(kernel: Kernel, dtype: DType) -> DType:
    """Return the element type that serves a dtype."""
    return unsigned(dtype) if kernel.by_width else arithmetic(dtype)


def elem_of(resolved: Resolved, kernel: Kernel) -> DType:
    """Return the element type that serves a call."""
    return variant(kernel, as_dtype(resolved.scope.evaluate(elem_rule(resolved.spec, kernel))))


def element_dtypes(resolved: Resolved, kernel: Kernel) -> list[DType]:
    """Return what an element kernel takes for each input in a call, and then what it gives."""
    elem = elem_of(resolved, kernel)
    held = tensor_elements(resolved.spec, kernel)
    return [elem if isinstance(of, str | None) else of for _, of in held]


def variants(spec: OpSpec, kernel: Kernel) -> list[DType]:
    """Return every element type that the kernel can be asked for."""
    rule = elem_rule(spec, kernel)
    choices = [allowed_dtypes(spec.types.get(n, n if n in BY_NAME else "any")) for n in rule.names]
    scopes = (dict(zip(rule.names, c, strict=True)) for c in itertools.product(*choices))
    dtypes = (as_dtype(rule.evaluate(scope, spec.names.functions)) for scope in scopes)
    return list(dict.fromkeys(variant(kernel, dtype) for dtype in dtypes))


def tensor_elements(spec: OpSpec, kernel: Kernel) -> Iterator[tuple[str, DType | str | None]]:
    """Yield each tensor's name and what its data is: "elem", one dtype, or None if that varies.

    A kernel that takes strides or unconverted data gets no typed pointers, so that it cannot
    index them as if they were plain arrays.
    """
    elem = str(elem_rule(spec, kernel))
    plain = not (kernel.strided or kernel.converts)
    for given in spec.inputs:
        accepted = input_dtypes(spec, given)
        fixed = arithmetic(accepted[0]) if len(accepted) == 1 and not given.convert else None
        fixed = BY_NAME["bool"] if given.convert == "bool" else fixed
        pointee = "elem" if (given.convert or given.type) == elem else fixed
        yield given.name, pointee if plain and not given.shape_only else None
    for output in spec.outputs:
        fixed = arithmetic(BY_NAME[str(output.type)]) if str(output.type) in BY_NAME else None
        yield output.name, ("elem" if str(output.type) == elem else fixed) if plain else None


def layout(spec: OpSpec, kernel: Kernel) -> str:
    """Return a summary of all that compiled code assumes of the spec, to spot a stale library."""
    marks = {given.name: "*" * given.variadic + "?" * given.optional for given in spec.inputs}
    marks |= {
        output.name: "*" * bool(output.count) + "?" * bool(output.when) for output in spec.outputs
    }
    tensors = [
        f"{name}{marks[name]}:{of or 'tensor'}" for name, of in tensor_elements(spec, kernel)
    ]
    enums = {name: "|".join(argument.enum) for name, argument in spec.arguments.items()}
    values = [
        f"{name}:{(holds == 'int' and enums.get(name)) or holds}"
        for name, holds in fields(spec, kernel)
    ]
    flags = [flag for flag in ("by_width", "strided", "converts") if getattr(kernel, flag)]
    flags += ["bfloat16"] * (kernel.converts == "all")
    flags += ["in_place" + f":{y}={x}" * bool(x or y) for y, x in spec.overwrites.items()]
    flags += ["element"] * kernel.is_element
    if spec.dynamic:
        flags.append(
            f"finds:{','.join(spec.dynamic)}:{','.join(y.name for y in spec.dynamic_outputs)}"
        )
    if kernel.element_code or kernel.faults:
        flags.append(digest(repr((kernel.element_code, kernel.faults)).encode()))
    count = len(spec.inputs)
    return "; ".join(" ".join(part) for part in (tensors[:count], tensors[count:], values, flags))
