"""Builds kernel libraries with the system's compilers."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from opreg.backends.cpu.dependencies import as_read, compiled_files, rivals, spelled
from opreg.backends.cpu.ingredients import Record, beside, changes, is_system, located, record
from opreg.backends.cpu.linking import can_load_anywhere, link
from opreg.backends.cpu.toolchain import c_flags, compiler, include_folders, run_all
from opreg.backends.cpu.units import FLAGS, ISA_FLAGS, Unit, table_source
from opreg.base.paths import get_include
from opreg.errors import KernelError

# These mistakes compile by default, and then give garbage. C++ refuses the others by itself.
_C_ERRORS = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")
_C = ("-std=gnu11", *(f"-Werror={name}" for name in _C_ERRORS))
_COMMON = ("-fPIC", "-fvisibility=hidden", "-Werror=return-type")
# Each unit's symbols must be its own, and in plain sight of what keeps them apart.
_APART = ("-fno-common", "-fno-lto")
# A generated file would hide a source of the same name, but no source's name has a ~.
_GENERATED = "opreg~"
# The generated wrapper is gone by the time that anyone reads a report, and the option is ours.
_NOISE = re.compile(
    rf"(?m)^In file included from .*{_GENERATED}.*\n"
    r"|(\nAt (top level|global scope):)?\n.*-Wno-unused-command-line-argument.*"
)


class Built(NamedTuple):
    """A shared library, and for each of its sources all the files that decided its content."""

    content: bytes
    ingredients: dict[Path, Record]


class _Object(NamedTuple):
    """What a unit compiles to; what that read; and where a new header would be read."""

    content: bytes
    read: Record
    rivals: Record
    # Every helper that is not inline works on views.
    needs_helpers: bool


# Each dtype and instruction set would otherwise compile the same extra sources again.
_extra_objects: dict[str, _Object] = {}


def compile_library(
    units: Sequence[Unit],
    run_path: Sequence[str],
    origins: Callable[[Mapping[Path, Record]], Mapping[str, str]] = lambda read: {},
) -> Built:
    """Return a shared library with these units and their table.

    It looks in `run_path` for the libraries that it needs. `origins` is given the files that each
    source was made from, and returns the notes for the table.
    """
    started = time.time_ns()
    subject = ", ".join(dict.fromkeys(unit.subject for unit in units if unit.entries))
    read: dict[Path, Record] = defaultdict(dict)
    unread: dict[Path, Record] = defaultdict(dict)
    with TemporaryDirectory(prefix="opreg-") as folder:
        files, objects = _compile(units, folder, started)
        for unit, made in zip(units, objects, strict=True):
            read[unit.source] |= made.read
            unread[unit.source] |= made.rivals
        for source, extras in dict.fromkeys((unit.source, unit.extras) for unit in units):
            archives = (str(x) if is_system(x) else beside(x, source) for x in extras.archives)
            read[source] |= as_read(archives, source, started)
        kept = [*zip(units, files, strict=True)]
        # The baseline, if it is there, stands in for a variant that is left out.
        if units[0].isa == "baseline":
            kept = [each for each in kept if can_load_anywhere(*each)]
        table = Path(folder, "table.c")
        table.write_text(table_source([unit for unit, _ in kept], origins(read)))
        needs_helpers = any(made.needs_helpers for made in objects)
        content, linked = link(kept, table, run_path, needs_helpers, subject)
    return Built(content, {s: unread[s] | read[s] | as_read(linked, s, started) for s in read})


def _compile(units: Sequence[Unit], folder: str, started: int) -> tuple[list[str], list[_Object]]:
    """Return each unit's object file, and what is known of it. Units may share one."""
    keys = [
        (u.file.resolve(), u.text, u.extras if u.variant else u.extras.include_dirs) for u in units
    ]
    numbers = {key: number for number, key in enumerate(keys)}
    stems = [f"{folder}/{_GENERATED}{numbers[key]}" for key in keys]
    jobs, made = [], {}
    for number in numbers.values():
        unit, stem = units[number], stems[number]
        old = None if unit.variant else _extra_objects.get(_recipe(unit))
        if old and not changes(old.rivals | old.read, unit.source):
            Path(f"{stem}.o").write_bytes(old.content)
            made[stem] = old
        else:
            wrapper = Path(f"{stem}.cpp" if unit.is_cpp else f"{stem}.c")
            wrapper.write_text(unit.text, encoding="utf-8")
            files = ["-MD", "-MF", f"{stem}.d", "-c", str(wrapper), "-o", f"{stem}.o"]
            jobs.append(([*_command(unit), *files], unit.subject))
    try:
        run_all(jobs)
    except KernelError as error:
        raise KernelError(_NOISE.sub("", str(error)).replace("/./", "/")) from None
    objects = []
    for unit, key, stem in zip(units, keys, stems, strict=True):
        first = units[numbers[key]]
        if stem not in made:
            made[stem] = _object(first, stem, started)
            if not unit.variant:
                _extra_objects[_recipe(first)] = made[stem]
        objects.append(_seen_from(unit.source, made[stem], first.source))
    return [f"{stem}.o" for stem in stems], objects


def _command(unit: Unit) -> list[str]:
    # CXXFLAGS may choose a later standard.
    language = ["-std=gnu++17", *c_flags(cpp=True)] if unit.is_cpp else [*c_flags(), *_C]
    command = [*compiler(unit.is_cpp), *language, *_COMMON, *_APART, *FLAGS, *ISA_FLAGS[unit.isa]]
    command += [*unit.flags, "-I", get_include()]
    for option, folder in unit.folders():
        command += [option, spelled(folder, unit.source)]
    return command


def _recipe(unit: Unit) -> str:
    return repr((_command(unit), unit.text, unit.source.parent, include_folders(unit.is_cpp)))


def _object(unit: Unit, stem: str, started: int) -> _Object:
    source, ours = unit.source, f"{get_include()}/"
    found = compiled_files(Path(f"{stem}.d"), source)
    names = [name for name in found if not name.startswith((f"{stem}.", ours, os.devnull))]
    searched = [*(folder for _, folder in unit.folders()), *include_folders(unit.is_cpp)]
    return _Object(
        Path(f"{stem}.o").read_bytes(),
        as_read(names, source, started),
        record(rivals(names, source, searched), source),
        f"{ours}opreg/view.h" in found,
    )


def _seen_from(source: Path, made: _Object, first: Path) -> _Object:
    """Return an object that was made for one source, with its files named from another."""
    if source.parent == first.parent:
        return made
    read = {located(name, first): held for name, held in made.read.items()}
    return made._replace(read=read, rivals={})
