"""Keeps compiled kernels in the user's cache folder, under a hash of all that went into them.

There are no locks. An entry appears by one rename, and is named for its own hash, so processes
that compile at once or are killed midway can at worst repeat each other's work.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from opreg.codegen.units import FLAGS, ISA_FLAGS, Unit, table_source
from opreg.errors import FormatError, KernelError
from opreg.files import write_atomically
from opreg.paths import get_include

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*"([^"\n\0]+)"', re.MULTILINE)


def cache_folder() -> Path:
    """Return `OPREG_CACHE_DIR`, or else `opreg` in the user's cache folder."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("OPREG_CACHE_DIR") or Path(home, "opreg")).absolute()


@contextmanager
def compiled(name: str, unit: Unit) -> Iterator[Path]:
    """Yield a library of this one unit, which is sure to be there until the block ends."""
    key = _key(unit)
    folder = cache_folder() / f"{name}-{key}"
    if cached := _intact_entry(folder):
        yield cached
        return
    # Imported late: a hit needs neither, and they take longer to import than a hit takes.
    from tempfile import TemporaryDirectory

    from opreg.runtime.compiler import compile_library

    content = compile_library([unit])
    entry = f"{_digest(content)}.so"
    # A source that was edited meanwhile would be filed under the wrong key.
    if _key(unit) == key:
        with suppress(OSError, FormatError):
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically({folder / entry: content})
    if cached := _intact_entry(folder):
        yield cached
        return
    # The cache cannot be written to. A library stays loaded after its file is gone.
    with TemporaryDirectory(prefix="opreg-") as private:
        Path(private, entry).write_bytes(content)
        yield Path(private, entry)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _intact_entry(folder: Path) -> Path | None:
    with suppress(OSError):
        for entry in folder.iterdir():
            if entry.suffix == ".so" and _digest(entry.read_bytes()) == entry.stem:
                return entry
    return None


def _key(unit: Unit) -> str:
    # CC is left out, so that a kernel that is cached needs no compiler, whatever CC says.
    settings = (
        sys.platform,
        os.uname().machine,
        os.environ.get("CFLAGS"),
        FLAGS,
        ISA_FLAGS[unit.isa],
    )
    header = Path(get_include(), "opreg.h").read_bytes()
    parts = (settings, header, unit.text, table_source([unit]), source_contents(unit.source))
    return _digest(repr(parts).encode())


def source_contents(source: Path) -> list[bytes]:
    """Return what `source_files` hold, which does not depend on where they are."""
    return list(source_files(source).values())


def source_files(source: Path) -> dict[Path, bytes]:
    """Return the source, and each file of the user's that it includes."""
    try:
        contents = {source: source.read_bytes()}
    except OSError as error:
        raise KernelError(f"cannot read the kernel {source}: {error.strerror}") from None
    unsearched = [source]
    while unsearched:
        file = unsearched.pop()
        for name in map(os.fsdecode, _INCLUDE.findall(contents[file])):
            for path in ((file.parent / name).resolve(), (source.parent / name).resolve()):
                if path not in contents and path.is_file():
                    contents[path] = path.read_bytes()
                    unsearched.append(path)
    return contents
