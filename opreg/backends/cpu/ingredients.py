"""The files that a kernel is made from, and whether they still hold what they did.

A file is named as the compiler found it, except that the source's folder is written as BESIDE. So
a record stays true when that folder is moved.
"""

import os
import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from opreg.errors import KernelError

BESIDE = "<source>/"
SYSTEM = ("/usr/include/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/")

# A digest for each name, or None where there was no file.
Record: TypeAlias = dict[str, str | None]

QUOTED_INCLUDE = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*"([^"\n\0]+)"', re.MULTILINE
)


def digest(content: bytes) -> str:
    """Return a hash that is fit for a file's name."""
    return sha256(content).hexdigest()[:32]


def located(name: str, source: Path) -> str:
    """Return the path that a name stands for."""
    return f"{source.parent}/{name.removeprefix(BESIDE)}" if name.startswith(BESIDE) else name


def beside(path: str | Path, source: Path) -> str:
    """Return a name that leads from the source's folder to the file."""
    return BESIDE + os.path.relpath(os.path.realpath(path), source.parent.resolve())


def record(names: Iterable[str], source: Path) -> Record:
    """Return what the files hold now."""
    return {name: _digest_of(located(name, source)) for name in names}


def changes(recorded: Mapping[str, str | None], source: Path) -> Record:
    """Return what those files hold now that held something else.

    The system's headers may have been removed along with the compiler, which is no change.
    """
    return {
        name: now
        for name, now in record(recorded, source).items()
        if now != recorded[name] and (now or not name.startswith(SYSTEM))
    }


def _digest_of(path: str) -> str | None:
    try:
        return digest(Path(path).read_bytes()) if os.path.isfile(path) else None  # noqa: PTH113
    except OSError:
        return None


def source_files(source: Path) -> dict[Path, bytes]:
    """Return the source and the files beside it that it plainly includes, with no compiler."""
    try:
        contents = {source: source.read_bytes()}
    except OSError as error:
        raise KernelError(f"cannot read the kernel {source}: {error.strerror}") from None
    unsearched = [source]
    while unsearched:
        file = unsearched.pop()
        for name in map(os.fsdecode, QUOTED_INCLUDE.findall(contents[file])):
            for path in ((file.parent / name).resolve(), (source.parent / name).resolve()):
                if path not in contents and path.is_file():
                    contents[path] = path.read_bytes()
                    unsearched.append(path)
    return contents
