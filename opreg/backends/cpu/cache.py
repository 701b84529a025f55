"""Keeps compiled kernels in the user's cache folder, each with a record of all that went into it.

There are no locks. An entry appears by one rename, and is named for its own hash, so processes
that compile at once or are killed midway can at worst repeat each other's work.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from opreg.backends.cpu.ingredients import Record, beside, changes, digest, source_files
from opreg.backends.cpu.units import FLAGS, ISA_FLAGS, Unit, table_source
from opreg.base.files import write_atomically
from opreg.base.paths import get_include
from opreg.errors import FormatError

# CC and CXX are left out, so that a kernel that is cached needs no compiler, whatever they say.
_VARIABLES = ("CFLAGS", "LDFLAGS", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH")
_CPP_VARIABLES = ("CXXFLAGS", "CPLUS_INCLUDE_PATH")


class Entry(NamedTuple):
    """A library, whose file ends in a line of JSON with its ingredients."""

    library: Path
    ingredients: Record


def cache_folder() -> Path:
    """Return `OPREG_CACHE_DIR`, or else `opreg` in the user's cache folder."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("OPREG_CACHE_DIR") or Path(home, "opreg")).absolute()


@contextmanager
def compiled(name: str, units: Sequence[Unit]) -> Iterator[Entry]:
    """Yield a library of one variant of a source, which is there until the block ends."""
    unit = units[0]
    folder = cache_folder() / f"{name}-{_key(units)}"
    if cached := _current_entry(folder, unit.source):
        yield cached
        return
    # Imported late: a hit needs neither, and they take longer to import than a hit takes.
    from tempfile import TemporaryDirectory

    from opreg.backends.cpu.compiler import compile_library

    built = compile_library(units, [*map(str, unit.extras.run_folders)])
    ingredients = built.ingredients[unit.source]
    content = b"%b\n%b" % (built.content, json.dumps(ingredients).encode())
    file = f"{digest(content)}.so"
    with suppress(OSError, FormatError):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically({folder / file: content})
    if cached := _current_entry(folder, unit.source):
        yield cached
        return
    # The cache cannot be written to, or a file was edited meanwhile. A library stays loaded after
    # its file is gone.
    with TemporaryDirectory(prefix="opreg-") as private:
        Path(private, file).write_bytes(content)
        yield Entry(Path(private, file), ingredients)


def _current_entry(folder: Path, source: Path) -> Entry | None:
    with suppress(OSError):
        # The newest is the likeliest.
        for file in sorted(folder.glob("*.so"), key=os.path.getmtime, reverse=True):
            if digest(content := file.read_bytes()) == file.stem:
                ingredients = json.loads(content.rpartition(b"\n")[2])
                if not changes(ingredients, source):
                    return Entry(file, ingredients)
    return None


def _key(units: Sequence[Unit]) -> str:
    """Return a hash of what is known before the compiler has said what it reads."""
    unit, extras = units[0], units[0].extras
    settings = (sys.platform, os.uname().machine, FLAGS, ISA_FLAGS[unit.isa], unit.flags)
    headers = [file.read_bytes() for file in sorted(Path(get_include()).rglob("*.h"))]
    code = (headers, table_source([unit]), *source_files(unit.file).values())
    parts = [(each.text, each.folders()) for each in units]
    libraries = [x if isinstance(x, str) else beside(x, unit.source) for x in extras.libraries]
    variables = [*map(os.environ.get, _VARIABLES + _CPP_VARIABLES * extras.has_cpp)]
    return digest(repr((settings, variables, code, parts, libraries, extras.run_folders)).encode())
