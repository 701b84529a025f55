"""Finds a kernel's function in a shared library, refusing a stale or foreign one."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from opreg.backends.cpu.cache import compiled
from opreg.backends.cpu.extras import NO_FILE, anchor, has_extras
from opreg.backends.cpu.fields import layout, variants
from opreg.backends.cpu.hints import hints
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
from opreg.backends.cpu.origins import differences, origin
from opreg.backends.cpu.units import ISA_FLAGS, WALK, isa_for, own_files, variant_units
from opreg.base.paths import kernel_library
from opreg.dtypes import BY_NAME, CODES, DType
from opreg.errors import KernelError
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_found: WeakKeyDictionary[OpSpec, dict[tuple[int, DType, str], Any]] = WeakKeyDictionary()
# What each source was made of and each library was when a spec first ran, so that its dtypes never
# run different versions.
_first_built: WeakKeyDictionary[OpSpec, dict[Path, Record]] = WeakKeyDictionary()
_first_opened: WeakKeyDictionary[OpSpec, dict[int, Any]] = WeakKeyDictionary()
# For a library that has no record of an op's source: what that held when they first ran together.
_presumed: dict[tuple[Any, str, Path], str] = {}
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
        found[key] = _compile(spec, kernel, elem)
    return found[key]


def walk_function() -> Any:
    """Return the kernel that runs a chain."""
    return _walk_function(native().isa)


@cache
def _walk_function(isa: str) -> Any:
    library, best = open_library(kernel_library()), list(ISA_FLAGS).index(isa)
    return native().lib.opreg_find(library, WALK.encode(), CODES[BY_NAME["uint8"]], best).kernel


def element_text(spec: OpSpec, kernel: Kernel) -> str | None:
    """Return an element kernel's C, if that is at hand and is all that the op's own loops have."""
    if has_extras(kernel):
        return None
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


def _compile(spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
    source, files = anchor(kernel), own_files(kernel)
    refuse_edited(spec, source)
    kernel.check_files()
    units = variant_units(files, [(spec, kernel)], elem, isa_for(files, kernel, native().isa))
    try:
        with compiled(spec.name, units) as (path, ingredients):
            function = _find(open_library(path), path, spec, kernel, elem)
    except KernelError as error:
        causes = hints(spec, kernel, b"".join(files.values()), str(error))
        raise KernelError("\n".join([str(error), *causes])) from None
    # These include the headers that only another dtype reads.
    plain = {
        beside(file, source): digest(content) for file, content in files.items() if kernel.file
    }
    if source != NO_FILE:
        _first_built.setdefault(spec, {}).setdefault(source, {}).update(ingredients | plain)
    return function


def _prebuilt(spec: OpSpec, kernel: Kernel, path: Path, elem: DType) -> Any:
    opened = _first_opened.setdefault(spec, {})
    library = opened.get(id(kernel)) or open_library(path)
    function = _find(library, path, spec, kernel, elem)
    if id(kernel) not in opened and kernel.has_c:
        _refuse_stale(library, path, spec.name, kernel)
    opened[id(kernel)] = library
    return function


def _refuse_stale(library: Any, path: Path, op: str, kernel: Kernel) -> None:
    """Raise if a library was built from other code. It may well be shipped without that code."""
    if row := native().lib.opreg_find(library, op.encode(), 0, 0):
        note = native().ffi.string(row.layout)
    else:
        source = anchor(kernel)
        now = origin(kernel, record([BESIDE + source.name], source))
        note = _presumed.setdefault((library, op, source), now)
    for changed in differences(kernel, note):
        raise KernelError(f"{path} was not built from what {changed} now holds; rebuild it")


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
