"""Finds a kernel's function in a shared library, refusing a stale or foreign one."""

import os
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from opreg.codegen.fields import layout
from opreg.codegen.units import ISA_FLAGS, kernel_unit
from opreg.dtypes import CODES, DType
from opreg.errors import KernelError
from opreg.runtime.cache import compiled
from opreg.runtime.native import native
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_found: WeakKeyDictionary[OpSpec, dict[tuple[int, DType, str], Any]] = WeakKeyDictionary()
# The files that each path has led to, by inode.
_versions: dict[Path, list[int]] = {}


def kernel_function(spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
    """Return the C function for an element type and the instruction set in use."""
    isa = native().isa
    found, key = _found.setdefault(spec, {}), (id(kernel), elem, isa)
    if key not in found and kernel.library:
        found[key] = _find(kernel.library, spec, kernel, elem)
    elif key not in found and kernel.source:
        unit = kernel_unit(kernel.source, [(spec, kernel)], elem, isa)
        with compiled(spec.name, unit) as library:
            found[key] = _find(library, spec, kernel, elem)
    return found[key]


def _spelling(path: Path) -> bytes:
    """Return the path, spelled anew if it was rebuilt: dlopen never reads a known name again."""
    try:
        inode = path.stat().st_ino
    except OSError as error:
        raise KernelError(f"cannot load {path}: {error.strerror}") from None
    seen = _versions.setdefault(path, [])
    seen += [] if inode in seen else [inode]
    return os.fsencode(f"{path.parent}{'/.' * seen.index(inode)}/{path.name}")


def _find(path: Path, spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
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
