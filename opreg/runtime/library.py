"""Finds a kernel's function in a shared library, refusing a stale or foreign one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from opreg.codegen.fields import layout
from opreg.codegen.units import ISA_FLAGS, kernel_unit
from opreg.dtypes import CODES, DType
from opreg.errors import KernelError
from opreg.runtime.cache import compiled, source_contents
from opreg.runtime.native import native
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_found: WeakKeyDictionary[OpSpec, dict[tuple[int, DType, str], Any]] = WeakKeyDictionary()
# What each source held when a spec first ran, so that its dtypes never run different versions.
_first_built: WeakKeyDictionary[OpSpec, dict[Path, list[bytes]]] = WeakKeyDictionary()
# The files that each path has led to, by inode.
_versions: dict[Path, list[int]] = {}


def kernel_function(spec: OpSpec, kernel: Kernel, elem: DType) -> Any:
    """Return the C function for an element type and the instruction set in use."""
    isa = native().isa
    found, key = _found.setdefault(spec, {}), (id(kernel), elem, isa)
    if key not in found and kernel.library:
        found[key] = _find(kernel.library, spec, kernel, elem)
    elif key not in found and kernel.source:
        found[key] = _compile(spec, kernel, kernel.source, elem)
    return found[key]


def refuse_edited(spec: OpSpec, source: Path, contents: list[bytes]) -> None:
    """Raise if the op has run, and its source then held something else."""
    if _first_built.get(spec, {}).get(source, contents) != contents:
        raise KernelError(
            f"{source} has changed since this op first ran; load it with replace=True"
        )


def _compile(spec: OpSpec, kernel: Kernel, source: Path, elem: DType) -> Any:
    contents = source_contents(source)
    refuse_edited(spec, source, contents)
    unit = kernel_unit(source, [(spec, kernel)], elem, native().isa)
    try:
        with compiled(spec.name, unit) as library:
            function = _find(library, spec, kernel, elem)
    except KernelError as error:
        raise KernelError("\n".join([str(error), *_hints(spec, b"".join(contents))])) from None
    _first_built.setdefault(spec, {})[source] = contents
    return function


def _hints(spec: OpSpec, code: bytes) -> Iterator[str]:
    """Yield the causes that a compiler's own message would not lead a user to."""
    if f"{spec.name}_kernel".encode() not in code:
        yield f"The source must define the function {spec.name}_kernel."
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
