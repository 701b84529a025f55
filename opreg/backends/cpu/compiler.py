"""Builds kernel libraries with the system's C compiler."""

import json
import os
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import NamedTuple

from opreg.backends.cpu.dependencies import (
    as_read,
    compiled_files,
    linked_files,
    quoted_folder,
    rivals,
)
from opreg.backends.cpu.ingredients import BESIDE, SYSTEM, Record, beside, record
from opreg.backends.cpu.toolchain import c_flags, compiler, run, run_all, words
from opreg.backends.cpu.units import FLAGS, ISA_FLAGS, NO_FILE, Unit, table_source
from opreg.base.paths import get_include, helper_archive
from opreg.errors import KernelError

# These mistakes compile by default, and then give garbage.
_ERRORS = (
    "implicit-function-declaration",
    "incompatible-pointer-types",
    "int-conversion",
    "return-type",
)
_COMMON = ("-std=gnu11", "-fPIC", "-fvisibility=hidden", *(f"-Werror={name}" for name in _ERRORS))
# Each unit's symbols must be its own, and in plain sight of `_keep_apart`.
_APART = ("-fno-common", "-fno-lto")
_LINK = ("-shared", "-lm", "-Wl,-t", *(["-Wl,-z,defs"] if sys.platform == "linux" else []))
# A generated file would hide a source of the same name, but no source's name has a ~.
_GENERATED = "opreg~"


class Built(NamedTuple):
    """A shared library, and for each of its sources all the files that decided its content."""

    content: bytes
    ingredients: dict[Path, Record]


def compile_library(units: Sequence[Unit]) -> Built:
    """Return a shared library with these units and their table."""
    started, sources = time.time_ns(), ", ".join(dict.fromkeys(str(u.source) for u in units))
    with TemporaryDirectory(prefix="opreg-") as folder:
        # Sources may ask to be linked to the same file.
        stems = {(u.file, u.text): f"{folder}/{_GENERATED}{index}" for index, u in enumerate(units)}
        names = _compile([(stems[unit.file, unit.text], unit) for unit in units])
        ours = f"{get_include()}/"
        read = {
            source: as_read((name for name in found if not name.startswith(ours)), source, started)
            for source, found in names.items()
        }
        objects = [f"{stem}.o" for stem in stems.values()]
        # Every helper that is not inline works on views.
        needs_helpers = any(f"{ours}opreg/view.h" in found for found in names.values())
        # Without binutils the linker still refuses a clash, and most sources have none.
        if len(objects) > 1 and which("nm"):
            _keep_apart(objects, sources)
        table, library = Path(folder, "table.c"), Path(folder, "library")
        origins = {op: _origin(u.source, read[u.source]) for u in units for op in u.ops}
        table.write_text(table_source(units, origins))
        # A linker looks in a library only for what the files before it lack.
        command = [*compiler(), str(table), *objects, *[str(helper_archive())] * needs_helpers]
        command += [*c_flags(), *words("LDFLAGS")]
        trace = run([*command, *_COMMON, "-I", get_include(), *_LINK, "-o", str(library)], sources)
        linked = [path for path in linked_files(trace) if not path.startswith(folder)]
        ingredients = {
            source: record(rivals(files, source), source) | files | as_read(linked, source, started)
            for source, files in read.items()
        }
        return Built(library.read_bytes(), ingredients)


def _compile(units: Sequence[tuple[str, Unit]]) -> dict[Path, list[str]]:
    """Make an object file at each stem, and return the names of what was read for each source."""
    jobs = []
    for stem, unit in dict(units).items():
        Path(f"{stem}.c").write_text(unit.text, encoding="utf-8")
        command = [*compiler(), *c_flags(), *_COMMON, *_APART, *FLAGS, *ISA_FLAGS[unit.isa]]
        command += unit.flags
        command += ["-I", get_include(), "-iquote", quoted_folder(unit.file)]
        command += ["-MD", "-MF", f"{stem}.d", "-c", f"{stem}.c", "-o", f"{stem}.o"]
        jobs.append((command, str(unit.source)))
    try:
        run_all(jobs)
    except KernelError as error:
        # The generated wrapper is gone by the time that anyone reads this.
        report = re.sub(rf"(?m)^In file included from .*{_GENERATED}.*\n", "", str(error))
        report = report.replace(f"compile {NO_FILE}", "compile its element_code")
        raise KernelError(report.replace("/./", "/")) from None
    read: dict[Path, list[str]] = defaultdict(list)
    for stem, unit in units:
        names = compiled_files(Path(f"{stem}.d"), unit.source)
        read[unit.source] += [name for name in names if name not in (f"{stem}.c", os.devnull)]
    return read


def _keep_apart(objects: Sequence[str], sources: str) -> None:
    """Make static what several objects define, such as a helper that each variant has compiled."""
    listing = run(["nm", "-APg", *objects], sources)
    # A name that starts with __ is the compiler's, and meant to be merged.
    symbols = re.findall(r"(?m)^(.+): (?!__)([\w$]+) [^Uvw] ", listing)
    counts = Counter(name for _, name in symbols)
    options = defaultdict(list)
    for file, name in symbols:
        if counts[name] > 1:
            options[file].append(f"--localize-symbol={name}")
    run_all((["objcopy", *options[file], file], sources) for file in options)


def _origin(source: Path, read: Record) -> str:
    """Return what a library keeps: its source's digest, and a record of the user's headers."""
    headers = {
        name if name.startswith(BESIDE) else beside(name, source): held
        for name, held in read.items()
        if not name.startswith(SYSTEM)
    }
    return json.dumps([headers.pop(BESIDE + source.name, None), headers])
