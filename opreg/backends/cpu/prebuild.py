"""Builds kernels ahead of time, for ops that are shipped to machines with no compiler."""

import os

from opreg.backends.cpu.units import ISA_FLAGS, kernel_units
from opreg.base.files import checked_path, write_atomically
from opreg.errors import SpecError
from opreg.spec.loader import read_spec, spec_files


def build_library(specs: str | os.PathLike[str], library: str | os.PathLike[str]) -> None:
    """Compile the C kernels of a spec file or folder into one library, for all dtypes and CPUs.

    `opreg.load(specs, library=library)` then needs no compiler.
    """
    # Imported late, to keep subprocess and its kin out of `import opreg`.
    from opreg.backends.cpu.compiler import compile_library

    isas = list(ISA_FLAGS) if os.uname().machine == "x86_64" else ["baseline"]
    units = kernel_units(map(read_spec, spec_files(checked_path(specs))), isas)
    if not units:
        raise SpecError(f"{specs}: no spec here has a C kernel")
    write_atomically({checked_path(library): compile_library(units).content})
