"""The names that a spec gives to C, and whether the headers of every kernel have taken them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opreg.errors import SpecError
from opreg.spec.arguments import constant_name

if TYPE_CHECKING:
    from opreg.spec.model import OpSpec

# The macros of opreg.h, of the headers that it includes, and of the generated code.
_MACRO = re.compile(
    r"""(INT(8|16|32|64|PTR|MAX|_(LEAST|FAST)(8|16|32|64))|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MIN|MAX)
    | (UINT(8|16|32|64|PTR|MAX|_(LEAST|FAST)(8|16|32|64))|SIZE)_MAX
    | OPREG_(H|ABI_VERSION|MAX_RANK|BOOL|BFLOAT16|FLOAT(16|32|64)|U?INT(8|16|32|64))
    | OPREG_ELEM(_BYTES|_IS_FLOAT|_IS_SIGNED)?""",
    re.VERBOSE,
)
# Their other names that a member may have, but a constant may not.
_CONSTANT = re.compile(r"OPREG_(NO_MEMORY|ISA_(BASELINE|AVX2|AVX512))")


def enum_constants(spec: OpSpec, argument: str) -> list[str]:
    """Return what C calls the choices of an argument."""
    return [constant_name(f"{spec.name}_{argument}_{c}") for c in spec.arguments[argument].enum]


def members(spec: OpSpec) -> list[str]:
    """Return the names that a C kernel finds in its arguments."""
    derived = (name for name in spec.names.derived if spec.names.holds[name] != "other")
    tensors = [*(x.name for x in spec.inputs), *(y.name for y in spec.outputs)]
    return [*tensors, *spec.arguments, *derived]


def check_c_names(spec: OpSpec) -> None:
    """Raise SpecError for the first name that a kernel's source could not be compiled with."""
    for name in filter(_MACRO.fullmatch, members(spec)):
        raise SpecError(f"{name!r} is a macro in every C kernel; choose another name")
    for name, argument in spec.arguments.items():
        if argument.optional and f"has_{name}" in members(spec):
            raise SpecError(
                f"has_{name} is how C is told that {name} is given; choose another name"
            )
    owners: dict[str, str] = {}
    for name in spec.arguments:
        for constant in enum_constants(spec, name):
            if _MACRO.fullmatch(constant) or _CONSTANT.fullmatch(constant):
                owners[constant] = "the headers of every kernel"
            if constant in owners:
                raise SpecError(
                    f"{name}: C would call one of its choices {constant}, a name that is taken by"
                    f" {owners[constant]}; choose another name"
                )
            owners[constant] = f"the argument {name}"
