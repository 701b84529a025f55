"""Builds kernels ahead of time, for ops that are shipped to machines with no compiler."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from opreg.backends.cpu.extras import anchor
from opreg.backends.cpu.ingredients import Record
from opreg.backends.cpu.origins import origin
from opreg.backends.cpu.units import ISA_FLAGS, kernel_units
from opreg.base.files import checked_path, write_atomically
from opreg.errors import SpecError
from opreg.spec.loader import read_spec, spec_files
from opreg.spec.model import OpSpec


def build_library(specs: str | os.PathLike[str], library: str | os.PathLike[str]) -> None:
    """Compile the C kernels of a spec file or folder into one library, for all dtypes and CPUs.

    `opreg.load(specs, library=library)` then needs no compiler.
    """
    given, target = checked_path(specs), checked_path(library)
    found = [*map(read_spec, spec_files(given))]
    if not any(spec.kernel and spec.kernel.has_c for spec in found):
        raise SpecError(f"{specs}: no spec here has a C kernel")
    build_together(found, target, (given if given.is_dir() else given.parent).absolute())


def build_together(specs: Sequence[OpSpec], library: Path, home: Path) -> None:
    """Write one library with the C kernels of these specs, which are from the folder `home`."""
    # Imported late, to keep subprocess and its kin out of `import opreg`.
    from opreg.backends.cpu.compiler import compile_library
    from opreg.backends.cpu.linking import relative_run_path

    def origins(read: Mapping[Path, Record]) -> dict[str, str]:
        kernels = {spec.name: spec.kernel for spec in specs if spec.kernel and spec.kernel.has_c}
        return {name: origin(kernel, read[anchor(kernel)]) for name, kernel in kernels.items()}

    isas = list(ISA_FLAGS) if os.uname().machine == "x86_64" else ["baseline"]
    units = kernel_units(specs, isas)
    folders = dict.fromkeys(folder for unit in units for folder in unit.extras.run_folders)
    run_path = [*relative_run_path(folders, home, library)]
    write_atomically({library: compile_library(units, run_path, origins).content})
