"""The C files that wrap a kernel's source: one for each element type and instruction set.

Of a spec's text only its inline C and its names reach them, and a name is a checked identifier.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from opreg.backends.cpu.declarations import declarations, entry_point, guards
from opreg.backends.cpu.extras import NO_FILE, Extras, anchor, extras_of, is_cpp
from opreg.backends.cpu.fields import (
    c_type,
    layout,
    variants,
)
from opreg.backends.cpu.ingredients import companions, folder_name, source_files, widest_isa
from opreg.backends.cpu.loops import element_loops, loop_function
from opreg.dtypes import NAMES, DType
from opreg.errors import SpecError, about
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
    # A loop then lies across cache lines in the same way, in whichever library it is linked.
    "-falign-functions=64",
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
# An exception that leaves an `omp simd` loop ends the process.
_MAY_THROW = ("-fno-openmp-simd",)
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
_GUARDS = "#include <opreg/guard.h>\n"


class Unit(NamedTuple):
    """One C file, and the function and the table row of each kernel that it defines.

    It wraps `file`, which is the kernel's `source` or one that is linked to it. An extra source has
    no `variant`. `subject` is what an error calls it.
    """

    source: Path
    file: Path
    variant: str
    isa: str
    text: str
    ops: tuple[str, ...]
    entries: dict[str, str]
    flags: tuple[str, ...] = ()
    extras: Extras = Extras()
    is_cpp: bool = False
    subject: str = ""

    def folders(self) -> list[tuple[str, str]]:
        """Return where it looks for headers: each option, and its folder as a record names it."""
        own = [("-iquote", self.file.parent)] * (self.file != NO_FILE)
        given = [*own, *(("-I", folder) for folder in self.extras.include_dirs)]
        return [(option, folder_name(folder, self.source)) for option, folder in given]


def kernel_units(specs: Iterable[OpSpec], isas: Sequence[str]) -> list[Unit]:
    """Return every variant of the specs' C kernels. Specs may share a source."""
    by_source: dict[Path, list[tuple[OpSpec, Kernel]]] = defaultdict(list)
    inline = []
    for spec in specs:
        if spec.kernel and spec.kernel.file:
            by_source[spec.kernel.file].append((spec, spec.kernel))
        elif spec.kernel and spec.kernel.inline:
            inline.append([(spec, spec.kernel)])
    units = []
    for ops in (*by_source.values(), *inline):
        for spec, kernel in ops:
            with about(spec.name):
                kernel.check_files()
        files = own_files(ops[0][1])
        for dtype in dict.fromkeys(dtype for op in ops for dtype in variants(*op)):
            for isa in dict.fromkeys(isa_for(files, ops[0][1], isa) for isa in isas):
                units += variant_units(files, ops, dtype, isa)
    return units


def own_files(kernel: Kernel) -> dict[Path, bytes]:
    """Return a kernel's inline C, or else its file and those beside it that it names."""
    return source_files(kernel.file) if kernel.file else {NO_FILE: (kernel.inline or "").encode()}


def isa_for(files: Mapping[Path, bytes], kernel: Kernel, isa: str) -> str:
    """Return the instruction set to build a kernel for, to run on this one."""
    isa = widest_isa(files, isa)
    if not kernel.is_element:
        return isa
    return _isa_of_elements(b"".join(files.values()).decode(errors="replace"), isa)


def _isa_of_elements(code: str, isa: str) -> str:
    """Memory limits an element that calls none of the costly functions in opreg/math.h."""
    is_costly = re.search(r"\bopreg_(?!abs|max|min|quotient)", code)
    return "avx2" if isa == "avx512" and not is_costly else isa


def loops_unit(
    ops: Sequence[tuple[OpSpec, Kernel, str]], bodies: Sequence[str], dtype: DType, isa: str
) -> Unit:
    """Return a unit with these ops' elements, and with a row in its table for each of the loops."""
    codes = dict.fromkeys(code for *_, code in ops)
    isa = _isa_of_elements("".join(codes), isa)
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
    files: Mapping[Path, bytes], ops: Sequence[tuple[OpSpec, Kernel]], dtype: DType, isa: str
) -> list[Unit]:
    """Return one variant of a source and of each that it asks to be linked to, and its extras."""
    kernel, extras = ops[0][1], extras_of(*(kernel for _, kernel in ops))
    # A source that also reaches an output through the call has a second pointer to it.
    restricts = not any(b"->outputs" in text for text in files.values())
    units = [_kernel_unit(kernel.file or NO_FILE, ops, dtype, isa, restricts, extras.has_cpp)]
    units += [helper_unit(file, dtype, isa) for file in companions(files)]
    units += [_extra_unit(file, _include(file), is_cpp(file), str(file)) for file in extras.sources]
    if extras.has_cpp:
        guards = f"#define OPREG_DEFINE_GUARDS_\n{_GUARDS}"
        units.append(_extra_unit(NO_FILE, guards, True, units[0].subject))
    return [unit._replace(source=anchor(kernel), extras=extras) for unit in units]


def _extra_unit(file: Path, text: str, is_cpp: bool, subject: str) -> Unit:
    """It serves every dtype and every CPU."""
    return Unit(file, file, "", "baseline", text, (), {}, is_cpp=is_cpp, subject=subject)


def _kernel_unit(
    source: Path,
    ops: Sequence[tuple[OpSpec, Kernel]],
    dtype: DType,
    isa: str,
    restricts: bool = False,
    may_throw: bool = False,
) -> Unit:
    """Return one variant of a source that holds the kernels of these ops."""
    suffix = f"{NAMES[dtype]}_{isa}"
    has_elements = any(kernel.is_element for _, kernel in ops)
    parts = [_prelude(dtype, isa), *[_ELEMENTS] * has_elements, *(declarations(*op) for op in ops)]
    parts += [_GUARDS] * may_throw + ["#define _Static_assert static_assert"] * is_cpp(source)
    inline, field = ops[0][1].inline if ops else None, "element_code" if has_elements else "code"
    parts.append(f'#line 1 "{field}"\n{inline}\n' if inline else _include(source))
    parts += ['#line 1 "the code that calls it"'] * bool(inline)
    if not all(dtype in variants(*op) for op in ops):
        # A shared source may define kernels, or leave some undefined, that this type does not use.
        parts.insert(0, '#pragma GCC diagnostic ignored "-Wunused-function"')
    entries = {}
    for spec, kernel in ops:
        if dtype in variants(spec, kernel):
            function = f"opreg_{spec.name}_{suffix}"
            inner = f"{function}_unguarded" if may_throw else function
            parts += guards(spec)
            if kernel.is_element:
                parts += element_loops(inner, spec, kernel, dtype)
            else:
                parts.append(entry_point(inner, spec, kernel, restricts))
            if may_throw:
                parts.append('extern "C" ' * is_cpp(source) + _guarded(function, inner, kernel))
            entries[function] = table_row(spec.name, layout(spec, kernel), dtype, isa, function)
    names = tuple(spec.name for spec, _ in ops)
    flags = (_UNSWITCH + _MAY_THROW * may_throw) * has_elements
    # An element may be compiled for a call of some other op, which the error then opens with.
    subject = f"{source}, the element of {names[0]}" if has_elements else str(source)
    return Unit(
        *(source, source, suffix, isa, "\n".join(parts), names, entries, flags),
        is_cpp=is_cpp(source),
        subject=f"the {field} of {names[0]}" if inline else subject,
    )


def _guarded(function: str, inner: str, kernel: Kernel) -> str:
    """Return a function that calls another, and lets no C++ exception out."""
    head, guard = f"int {function}(const opreg_call *opreg_x)", "opreg_guard_kernel"
    if kernel.is_element:
        head, guard = f"const char *{function}(const opreg_strip *opreg_x)", "opreg_guard_loop"
    return f"{head} {{ return {guard}({inner}, opreg_x); }}\n"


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
