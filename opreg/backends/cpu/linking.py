"""Joins objects that were compiled apart, and libraries, into one shared library."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from shutil import which

from opreg.backends.cpu.dependencies import linked_files
from opreg.backends.cpu.extras import Extras
from opreg.backends.cpu.toolchain import compiler, link_flags, run, run_all
from opreg.backends.cpu.units import Unit
from opreg.base.paths import get_include, helper_archive
from opreg.errors import KernelError

_IS_ELF = sys.platform == "linux"
_FLAGS = ("-fPIC", "-fvisibility=hidden", "-shared", "-lm", "-Wl,-t", *["-Wl,-z,defs"] * _IS_ELF)
# A name that starts with __ is the compiler's, and meant to be merged. The kind n is the name of a
# group of sections, of which a linker keeps one.
_DEFINED = re.compile(r"(?m)^(.+): (?!__)([\w$]+) ([A-TV-Zun]) ")


def link(
    objects: Sequence[tuple[Unit, str]],
    table: Path,
    run_path: Sequence[str],
    needs_helpers: bool,
    subject: str,
) -> tuple[bytes, list[str]]:
    """Return the library, and those files in it that the environment brought."""
    extras = [*dict.fromkeys(unit.extras for unit, _ in objects)]
    has_cpp = any(each.has_cpp for each in extras)
    library, flags = table.with_name("library"), link_flags(has_cpp)
    # A linker looks in a library only for what the files before it lack.
    command = [*compiler(has_cpp), "-xc", str(table), "-xnone", *_kept_apart(objects, subject)]
    command += [str(helper_archive())] * needs_helpers
    command += [word for each in extras for word in _library_options(each)]
    if any(map(any, extras)) and _IS_ELF:
        # What a library or a template marks as public could be bound to another's of that name.
        (exports := table.with_name("exports")).write_text("{ global: opreg_kernels; local: *; };")
        command += ["-Xlinker", f"--version-script={exports}"]
    command += _run_path_options(run_path)
    trace = run([*command, *flags, "-I", get_include(), *_FLAGS, "-o", str(library)], subject)
    known = (str(table.parent), *(str(archive) for each in extras for archive in each.archives))
    return library.read_bytes(), [x for x in linked_files(trace, flags) if not x.startswith(known)]


def can_load_anywhere(unit: Unit, file: str) -> bool:
    """Return whether a variant runs no code as it is loaded that some CPUs lack."""
    if unit.isa == "baseline" or not unit.is_cpp:
        return True
    return "_GLOBAL__sub_I" not in run(["nm", file], unit.subject)


def _library_options(extras: Extras) -> Iterator[str]:
    for folder in (*(library.parent for library in extras.shared), *extras.library_dirs):
        yield f"-L{folder}"
    for library in extras.libraries:
        if isinstance(library, str):
            yield f"-l{library}"
        else:
            # Given by its path, a shared library would be looked for at that path alone.
            yield f"-l:{library.name}" if library in extras.shared and _IS_ELF else str(library)


def _run_path_options(run_path: Sequence[str]) -> Iterator[str]:
    for folder in dict.fromkeys(run_path):
        if re.search(r"[:$]", folder.removeprefix("$ORIGIN")):
            raise KernelError(f"a shared library cannot be found in {folder}, which has a : or a $")
        yield from ("-Xlinker", "-rpath", "-Xlinker", folder)
    # With the older tag, the path also serves the libraries that those need.
    yield from ["-Wl,--disable-new-dtags"] * (bool(run_path) and _IS_ELF)


def _kept_apart(objects: Sequence[tuple[Unit, str]], subject: str) -> list[str]:
    """Return objects in which each kernel reaches its own functions, whatever their names."""
    groups: dict[Extras, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for unit, file in objects:
        files = groups[unit.extras][bool(unit.variant)]
        files += [file] * (file not in files)
    joined = []
    for extras, (common, variants) in groups.items():
        archives = [*map(str, extras.archives)]
        _rename_clashes(variants, [*common, *archives], subject)
        if len(groups) > 1 and (common or archives):
            joined.append(whole := f"{variants[0]}.all.o")
            run(
                [*compiler(), "-r", "-nostdlib", *common, *variants, *archives, "-o", whole],
                subject,
            )
        else:
            joined += [*common, *variants]
    if len(groups) > 1:
        _rename_clashes(joined, [], subject)
    return joined


def _rename_clashes(objects: Sequence[str], common: Sequence[str], subject: str) -> None:
    """Give each object its own name for what others define too, as each variant does a helper.

    A C++ variable that a header defines, and that the `common` files also have, stays one.
    """
    # Without binutils the linker still refuses a clash, and most sources have none.
    if len(objects) + len(common) < 2 or not which("nm"):
        return
    symbols = _DEFINED.findall(run(["nm", "-AP", *objects, *common], subject))
    counts = Counter(name for _, name, _ in symbols)
    shared = {name for file, name, kind in symbols if kind in "Vu" and file not in objects}
    clashes = defaultdict(list)
    for file, name, _ in symbols:
        if counts[name] > 1 and file in objects and name not in shared:
            clashes[file].append(name)
    run_all((_renaming(file, names), subject) for file, names in clashes.items())


def _renaming(file: str, names: Iterable[str]) -> list[str]:
    suffix = re.sub(r"\W", "_", Path(file).name)
    Path(f"{file}.names").write_text("".join(f"{name} {name}.{suffix}\n" for name in names))
    return ["objcopy", f"--redefine-syms={file}.names", file]


def relative_run_path(folders: Iterable[Path], specs: Path, library: Path) -> Iterator[str]:
    """Yield where a prebuilt library looks for these folders, so that it can move with them.

    It may also end up in or beside the folder of its specs, as a plugin's does in its wheel.
    """
    for folder in folders:
        moves = folder.is_relative_to(specs)
        for start in (library.parent, *[specs, specs.resolve().parent] * moves):
            yield f"$ORIGIN/{os.path.relpath(folder.resolve(), start.resolve())}"
        yield from [str(folder)] * (not moves)
