"""The C files that wrap a kernel's source: one for each element type and instruction set.

Of a spec's text only its inline C and its names reach them, and a name is a checked identifier.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from opreg.backends.cpu.declarations import declarations, entry_point, guards
from opreg.backends.cpu.fields import (
    c_type,
    layout,
    variants,
)
from opreg.backends.cpu.ingredients import companions, source_files, widest_isa
from opreg.backends.cpu.loops import element_loops, loop_function
from opreg.dtypes import NAMES, DType
from opreg.errors import SpecError
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

# Nothing here changes a value: integers wrap, and no multiply is fused with an add, so that every
# instruction set gives the same bits.
FLAGS = (
    "-O3",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fopenmp-simd",
    # A loop over many tensors that might overlap is still vectorised, behind a test that none do.
    "--param=vect-max-version-for-alias-checks=200",
    "-Wno-unused-command-line-argument",
)
_AVX2 = ("-mavx2", "-mfma", "-mf16c")
# In the order of opreg_isa.
ISA_FLAGS: dict[str, tuple[str, ...]] = {
    "baseline": (),
    "avx2": _AVX2,
    "avx512": (*_AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"),
}

# An element that branches on an argument, or on an operand that is one value, gets a loop for each.
_UNSWITCH = ("--param=max-unswitch-insns=2000",)
# The source of a unit that has its code in its own text.
NO_FILE = Path(os.devnull)
# What the built-in library calls the kernel that runs a chain. No op can have this name.
WALK = "_walk"
END_OF_PRELUDE = "opreg_packed_elem;"
_ELEMENTS = """\
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#include <opreg/math.h>
#include <opreg/strip.h>
"""


class Unit(NamedTuple):
    """One C file, and the function and the table row of each kernel that it defines.

    It wraps `file`, which is the kernel's `source` or one that this asks to be linked to.
    """

    source: Path
    file: Path
    variant: str
    isa: str
    text: str
    ops: tuple[str, ...]
    entries: dict[str, str]
    flags: tuple[str, ...] = ()


def kernel_units(specs: Iterable[OpSpec], isas: Sequence[str]) -> list[Unit]:
    """Return every variant of the specs' C kernels. Specs may share a source."""
    by_source: dict[Path, list[tuple[OpSpec, Kernel]]] = defaultdict(list)
    inline = []
    for spec in specs:
        if spec.kernel and spec.kernel.file:
            by_source[spec.kernel.file].append((spec, spec.kernel))
        elif spec.kernel and spec.kernel.element_code:
            inline.append((NO_FILE, [(spec, spec.kernel)]))
    units = []
    for source, ops in (*by_source.items(), *inline):
        files = source_files(source)
        for dtype in dict.fromkeys(dtype for op in ops for dtype in variants(*op)):
            for isa in dict.fromkeys(isa_for(files, ops[0][1], isa) for isa in isas):
                units += variant_units(source, files, ops, dtype, isa)
    return units


def isa_for(files: Mapping[Path, bytes], kernel: Kernel, isa: str) -> str:
    """Return the instruction set to build a kernel for, to run on this one."""
    if not kernel.is_element:
        return widest_isa(files, isa)
    code = b"".join(files.values()) + (kernel.element_code or "").encode()
    return _isa_of_elements(code.decode(errors="replace"), isa)


def _isa_of_elements(code: str, isa: str) -> str:
    """Memory limits an element that calls none of the costly functions in opreg/math.h."""
    is_costly = re.search(r"\bopreg_(?!abs|max|min)", code) and "OPREG_NO_AVX512" not in code
    return "avx2" if isa == "avx512" and not is_costly else isa


def loops_unit(
    ops: Sequence[tuple[OpSpec, Kernel, str]], bodies: Sequence[str], dtype: DType, isa: str
) -> Unit:
    """Return a unit with these ops' elements, and with a row in its table for each of the loops."""
    codes = dict.fromkeys(code for *_, code in ops)
    isa = _isa_of_elements("".join(codes).replace("OPREG_NO_AVX512", ""), isa)
    names = [f"opreg_loop_{number}" for number in range(len(bodies))]
    parts = [_prelude(dtype, isa), _ELEMENTS, *(declarations(s, k) for s, k, _ in ops), *codes]
    text = "\n".join([*parts, *map(loop_function, names, bodies)])
    entries = {name: table_row(name, "", dtype, isa, name) for name in names}
    return Unit(NO_FILE, NO_FILE, f"{NAMES[dtype]}_{isa}", isa, text, (), entries)


def table_row(op: str, layout: str, dtype: DType, isa: str, function: str) -> str:
    """Return C for an `opreg_entry`."""
    kinds = f"OPREG_{NAMES[dtype].upper()}, OPREG_ISA_{isa.upper()}"
    return f'{{"{op}", "{layout}", {kinds}, (opreg_kernel *)(void (*)(void)){function}}}'


def variant_units(
    source: Path,
    files: Mapping[Path, bytes],
    ops: Sequence[tuple[OpSpec, Kernel]],
    dtype: DType,
    isa: str,
) -> list[Unit]:
    """Return one variant of a source, and of each that it asks to be linked to."""
    others = (helper_unit(file, dtype, isa)._replace(source=source) for file in companions(files))
    # A source that also reaches an output through the call has a second pointer to it.
    restricts = not any(b"->outputs" in text for text in files.values())
    return [_kernel_unit(source, ops, dtype, isa, restricts), *others]


def _kernel_unit(
    source: Path,
    ops: Sequence[tuple[OpSpec, Kernel]],
    dtype: DType,
    isa: str,
    restricts: bool = False,
) -> Unit:
    """Return one variant of a source that holds the kernels of these ops."""
    suffix = f"{NAMES[dtype]}_{isa}"
    has_elements = any(kernel.is_element for _, kernel in ops)
    parts = [_prelude(dtype, isa), *[_ELEMENTS] * has_elements, *(declarations(*op) for op in ops)]
    inline = ops[0][1].element_code if ops else None
    parts.append(f'#line 1 "element_code"\n{inline}\n' if inline else _include(source))
    if not all(dtype in variants(*op) for op in ops):
        # A shared source may define kernels, or leave some undefined, that this type does not use.
        parts.insert(0, '#pragma GCC diagnostic ignored "-Wunused-function"')
    entries = {}
    for spec, kernel in ops:
        if dtype in variants(spec, kernel):
            function = f"opreg_{spec.name}_{suffix}"
            parts += guards(spec)
            if kernel.is_element:
                parts += ['#line 1 "the loop that calls it"'] * bool(inline)
                parts += element_loops(function, spec, kernel, dtype)
            else:
                parts.append(entry_point(function, spec, kernel, restricts))
            entries[function] = table_row(spec.name, layout(spec, kernel), dtype, isa, function)
    names, flags = tuple(spec.name for spec, _ in ops), _UNSWITCH * has_elements
    return Unit(source, source, suffix, isa, "\n".join(parts), names, entries, flags)


def helper_unit(source: Path, dtype: DType, isa: str) -> Unit:
    """Return one variant of a source that has no kernel of its own."""
    return _kernel_unit(source, (), dtype, isa)


def table_source(units: Sequence[Unit], origins: Mapping[str, str] = {}) -> str:
    """Return the C for the one symbol that a library exports.

    `origins` says, by op, what it was built from. That goes in a row with no dtype and no kernel.
    """
    entries = {function: row for unit in units for function, row in unit.entries.items()}
    kinds = {
        function: "opreg_loop" if f"char *{function}(" in unit.text else "opreg_kernel"
        for unit in units
        for function in unit.entries
    }
    rows = [*entries.values()]
    rows += [f'{{"{op}", {_c_string(text)}, 0, 0, NULL}}' for op, text in origins.items()]
    return "\n".join(
        [
            "#include <opreg/strip.h>",
            *(f"{kind} {function};" for function, kind in kinds.items()),
            "static const opreg_entry opreg_entries[] = {",
            *(f"    {row}," for row in rows),
            "};",
            '__attribute__((visibility("default"))) const opreg_library opreg_kernels = {',
            f"    OPREG_ABI_VERSION, {len(rows)}, opreg_entries}};\n",
        ]
    )


def _c_string(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def _prelude(dtype: DType, isa: str) -> str:
    return f"""\
#include <opreg.h>
#define OPREG_ELEM OPREG_{NAMES[dtype].upper()}
#define OPREG_ELEM_NAME {NAMES[dtype].upper()}
#define OPREG_ELEM_BYTES {dtype.itemsize}
#define OPREG_ELEM_IS_FLOAT {int(dtype.kind == "f")}
#define OPREG_ELEM_IS_SIGNED {int(dtype.kind in "fi")}
#define OPREG_ISA_NAME {isa}
typedef {c_type(dtype)} elem;
typedef union {{ int64_t bits; elem value; }} {END_OF_PRELUDE}
"""


def _include(source: Path) -> str:
    # The folder reaches the compiler as an argument; only the file's name is written into C.
    if not re.fullmatch(r"[\w .+-]+", source.name):
        raise SpecError(f"{source}: a kernel's file name may have letters, digits, spaces and _.+-")
    return f'#include "{source.name}"\n'
