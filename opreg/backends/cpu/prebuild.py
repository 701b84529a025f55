"""Builds kernels ahead of time, for ops that are shipped to machines with no compiler."""

import os
from collections.abc import Mapping
from pathlib import Path

from opreg.backends.cpu.extras import anchor
from opreg.backends.cpu.ingredients import Record
from opreg.backends.cpu.origins import origin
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
    from opreg.backends.cpu.linking import relative_run_path

    isas = list(ISA_FLAGS) if os.uname().machine == "x86_64" else ["baseline"]
    given, target = checked_path(specs), checked_path(library)
    found = [*map(read_spec, spec_files(given))]
    units = kernel_units(found, isas)
    if not units:
        raise SpecError(f"{specs}: no spec here has a C kernel")

    def origins(read: Mapping[Path, Record]) -> dict[str, str]:
        kernels = {spec.name: spec.kernel for spec in found if spec.kernel and spec.kernel.has_c}
        return {name: origin(kernel, read[anchor(kernel)]) for name, kernel in kernels.items()}

    folders = dict.fromkeys(folder for unit in units for folder in unit.extras.run_folders)
    home = (given if given.is_dir() else given.parent).absolute()
    run_path = [*relative_run_path(folders, home, target)]
    write_atomically({target: compile_library(units, run_path, origins).content})
