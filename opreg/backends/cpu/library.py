"""Finds a kernel's function in a shared library, refusing a stale or foreign one."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from opreg.backends.cpu.cache import compiled
from opreg.backends.cpu.fields import layout, variants
from opreg.backends.cpu.ingredients import (
    BESIDE,
    Record,
    beside,
    changes,
    digest,
    located,
    record,
    source_files,
)
from opreg.backends.cpu.native import native
from opreg.backends.cpu.units import ISA_FLAGS, NO_FILE, WALK, isa_for, variant_units
from opreg.base.paths import kernel_library
from opreg.dtypes import BY_NAME, CODES, DType
from opreg.errors import KernelError
from opreg.spec.c_names import members
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_found: WeakKeyDictionary[OpSpec, dict[tuple[int, DType, str], Any]] = WeakKeyDictionary()
# What each source was made of and each library was when a spec first ran, so that its dtypes never
# run different versions.
_first_built: WeakKeyDictionary[OpSpec, dict[Path, Record]] = WeakKeyDictionary()
_first_opened: WeakKeyDictionary[OpSpec, dict[int, Any]] = WeakKeyDictionary()
# For a library that has no record of an op's source: what that held when they first ran together.
_presumed: dict[tuple[Any, str, Path], Record] = {}
_element_texts: WeakKeyDictionary[OpSpec, dict[int, str | None]] = WeakKeyDictionary()
# The files that each path has led to, by inode.
_versions: dict[Path, list[int]] = {}


def kernel_function(spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
    """Return the C function for an element type and the instruction set in use."""
    isa = native().isa
    found, key = _found.setdefault(spec, {}), (id(kernel), elem, isa)
    if key not in found and kernel.library:
        found[key] = _prebuilt(spec, kernel, kernel.library, elem)
    elif key not in found:
        found[key] = _compile(spec, kernel, kernel.file or NO_FILE, elem)
    return found[key]


def walk_function() -> Any:
    """Return the kernel that runs a chain."""
    return _walk_function(native().isa)


@cache
def _walk_function(isa: str) -> Any:
    library, best = open_library(kernel_library()), list(ISA_FLAGS).index(isa)
    return native().lib.opreg_find(library, WALK.encode(), CODES[BY_NAME["uint8"]], best).kernel


def element_text(spec: OpSpec, kernel: Kernel) -> str | None:
    """Return an element kernel's C, unless it is missing or is not what the op's own loops have."""
    if not kernel.element:
        return kernel.element_code
    texts = _element_texts.setdefault(spec, {})
    if id(kernel) not in texts:
        texts[id(kernel)] = None
        with suppress(KernelError):
            # This refuses a stale library, and from here on any edit.
            kernel_function(spec, kernel, variants(spec, kernel)[0])
            refuse_edited(spec, kernel.element)
            content = source_files(kernel.element)[kernel.element]
            texts[id(kernel)] = content.decode("utf-8-sig", "replace")
    return texts[id(kernel)]


def refuse_edited(spec: OpSpec, source: Path) -> None:
    """Raise if the op has run, and a file that went into it then held something else."""
    for name in changes(_first_built.get(spec, {}).get(source, {}), source):
        raise KernelError(
            f"{located(name, source)} has changed since this op first ran;"
            " load it with replace=True"
        )


def _compile(spec: OpSpec, kernel: Kernel, source: Path, elem: DType) -> Any:
    files = source_files(source)
    refuse_edited(spec, source)
    units = variant_units(
        source, files, [(spec, kernel)], elem, isa_for(files, kernel, native().isa)
    )
    try:
        with compiled(spec.name, units) as (path, ingredients):
            function = _find(open_library(path), path, spec, kernel, elem)
    except KernelError as error:
        hints = _hints(spec, kernel, b"".join(files.values()), str(error))
        raise KernelError("\n".join([str(error), *hints])) from None
    # These include the headers that only another dtype reads.
    plain = {beside(file, source): digest(content) for file, content in files.items()}
    if kernel.file:
        _first_built.setdefault(spec, {}).setdefault(source, {}).update(ingredients | plain)
    return function


def _prebuilt(spec: OpSpec, kernel: Kernel, path: Path, elem: DType) -> Any:
    opened = _first_opened.setdefault(spec, {})
    library = opened.get(id(kernel)) or open_library(path)
    function = _find(library, path, spec, kernel, elem)
    if id(kernel) not in opened and kernel.file:
        _refuse_stale(library, path, spec.name, kernel.file)
    opened[id(kernel)] = library
    return function


def _refuse_stale(library: Any, path: Path, op: str, source: Path) -> None:
    """Raise if a library was built from other code. It may well be shipped without that code."""
    main = BESIDE + source.name
    if row := native().lib.opreg_find(library, op.encode(), 0, 0):
        built_from, headers = json.loads(native().ffi.string(row.layout))
        origin = {main: built_from} | headers
    else:
        origin = _presumed.setdefault((library, op, source), record([main], source))
    for name, held in changes(origin, source).items():
        if held:
            raise KernelError(
                f"{path} was not built from what {located(name, source)} now holds; rebuild it"
            )


def _hints(spec: OpSpec, kernel: Kernel, code: bytes, report: str) -> Iterator[str]:
    """Yield the causes that a compiler's own message would not lead a user to."""
    code += (kernel.element_code or "").encode()
    for function in (
        "element" if kernel.is_element else "kernel",
        *["fault"] * bool(kernel.faults),
    ):
        if f"{spec.name}_{function}".encode() not in code:
            yield f"The source must define the function {spec.name}_{function}."
    if kernel.is_element and "arguments to function" in report:
        inputs = "".join(f"elem {declared.name}, " for declared in spec.inputs)
        yield f"It is called as {spec.name}_element({inputs}const {spec.name}_args *args)."
    # The compiler quotes the line, and points to where the macro's text would have been.
    quoted = " ".join(re.findall(r"error: expected identifier.*\n(?:.*\n)??.*->.*", report))
    for name in members(spec):
        if re.search(rf"->\s*{name}\b", quoted):
            yield f"If a header defines {name} as a macro, #undef it or choose another name."
    for name in spec.let:
        if spec.names.holds[name] == "other" and f"->{name}".encode() in code:
            yield f"{name} reaches C only if its function is annotated as Dim, int, float or Shape."


def _spelling(path: Path) -> bytes:
    """Return the path, spelled anew if it was rebuilt: dlopen never reads a known name again."""
    try:
        inode = path.stat().st_ino
    except OSError as error:
        raise KernelError(f"cannot load {path}: {error.strerror}") from None
    seen = _versions.setdefault(path, [])
    seen += [] if inode in seen else [inode]
    return os.fsencode(f"{path.parent}{'/.' * seen.index(inode)}/{path.name}")


def open_library(path: Path) -> Any:
    """Return a library's table."""
    ffi, lib = native().ffi, native().lib
    reason = ffi.new("const char **")
    library = lib.opreg_open(_spelling(path), reason)
    if not library:
        raise KernelError(f"cannot load {path}: {os.fsdecode(ffi.string(reason[0]))}")
    if library.abi_version != lib.OPREG_ABI_VERSION:
        raise KernelError(
            f"{path} was built for kernel ABI {library.abi_version}, but this opreg has"
            f" ABI {lib.OPREG_ABI_VERSION}; rebuild it"
        )
    return library


def _find(library: Any, path: Path, spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
    ffi, lib = native().ffi, native().lib
    isa = list(ISA_FLAGS).index(native().isa)
    entry = lib.opreg_find(library, spec.name.encode(), CODES[elem], isa)
    if not entry:
        raise KernelError(f"{path} has no kernel of this op for {elem}; rebuild it")
    built_for, wanted = ffi.string(entry.layout).decode(errors="replace"), layout(spec, kernel)
    if built_for != wanted:
        raise KernelError(
            f"{path} was built from another version of the spec; rebuild it\n"
            f"  it takes     {built_for}\n  the spec has {wanted}"
        )
    return entry.kernel
