"""Builds kernel libraries with the system's C compiler."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from opreg.codegen.units import FLAGS, ISA_FLAGS, Unit, table_source
from opreg.errors import KernelError
from opreg.paths import get_include

# These mistakes compile by default, and then give garbage.
_ERRORS = (
    "implicit-function-declaration",
    "incompatible-pointer-types",
    "int-conversion",
    "return-type",
)
_COMMON = ("-std=gnu11", "-fPIC", "-fvisibility=hidden", *(f"-Werror={name}" for name in _ERRORS))
_LINK = ("-shared", "-lm", *(["-Wl,-z,defs"] if sys.platform == "linux" else []))


def compile_library(units: Sequence[Unit]) -> bytes:
    """Return a shared library with these units and their table."""
    with TemporaryDirectory(prefix="opreg-") as name:
        folder = Path(name)
        table = folder / "table.c"
        table.write_text(table_source(units))

        def compile_unit(index: int) -> str:
            unit, generated = units[index], folder / f"opreg-generated-{index}.c"
            generated.write_text(unit.text, encoding="utf-8")
            flags = [*FLAGS, *ISA_FLAGS[unit.isa], "-iquote", str(unit.source.parent)]
            _run([*flags, "-c", str(generated), "-o", f"{generated}.o"], str(unit.source))
            return f"{generated}.o"

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_unit, range(len(units))))
        sources = ", ".join(dict.fromkeys(str(unit.source) for unit in units))
        _run([str(table), *objects, "-o", str(folder / "library"), *_LINK], sources)
        return (folder / "library").read_bytes()


def _run(arguments: Sequence[str], sources: str) -> None:
    compiler = os.environ.get("CC", "").strip() or "cc"
    try:
        command = shlex.split(f"{compiler} {os.environ.get('CFLAGS', '')}")
        command += [*_COMMON, "-I", get_include(), *arguments]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except (OSError, ValueError) as error:
        raise KernelError(
            f"a C compiler is needed to build {sources}, but {compiler!r} cannot be run"
            f" ({getattr(error, 'strerror', error)}); install gcc or clang, or set CC to one"
        ) from None
    if done.returncode:
        # The generated wrapper is gone by the time that anyone reads this.
        report = re.sub(r"(?m)^In file included from .*opreg-generated.*\n", "", done.stderr)
        raise KernelError(f"cannot compile {sources}:\n{report.rstrip()}")
