"""The files that a kernel is made from, and whether they still hold what they did.

A file is named as the compiler found it, except that the source's folder is written as BESIDE. So
a record stays true when that folder is moved.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from opreg.errors import KernelError

BESIDE = "<source>/"
SYSTEM = ("/usr/include/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/")

# A digest for each name, or None where there was no file.
Record: TypeAlias = dict[str, str | None]

_INCLUDE = rb"^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*"
QUOTED_INCLUDE = re.compile(_INCLUDE + rb'"([^"\n\0]+)"', re.MULTILINE)
_ANY_INCLUDE = re.compile(_INCLUDE + rb'["<]([^">\n\0]+)', re.MULTILINE)
# These two are described in opreg/elem.h.
_WITH_SOURCE = re.compile(rb'^[ \t]*OPREG_WITH_SOURCE\("([^"\n\0]+)"\)', re.MULTILINE)
_NO_AVX512 = re.compile(rb"^[ \t]*OPREG_NO_AVX512;", re.MULTILINE)


def digest(content: bytes) -> str:
    """Return a hash that is fit for a file's name."""
    return sha256(content).hexdigest()[:32]


def located(name: str, source: Path) -> str:
    """Return the path that a name stands for."""
    return f"{source.parent}/{name.removeprefix(BESIDE)}" if name.startswith(BESIDE) else name


def beside(path: str | Path, source: Path) -> str:
    """Return a name that leads from the source's folder to the file."""
    return BESIDE + os.path.relpath(os.path.realpath(path), source.parent.resolve())


def is_system(path: Path) -> bool:
    """Return whether a file or folder is the system's, which stays where it is."""
    return f"{path}/".startswith(SYSTEM)


def folder_name(folder: Path, source: Path) -> str:
    """Return what the name of each file in a folder starts with."""
    if folder.resolve() == source.parent.resolve():
        return BESIDE
    return f"{folder if is_system(folder) else beside(folder, source)}/"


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


def source_files(source: Path, folders: Sequence[Path] = ()) -> dict[Path, bytes]:
    """Return the source and the files that it plainly names, beside it or in the folders."""
    try:
        content = source.read_bytes()
        return {source: content} | named_files(content, source, folders)
    except OSError as error:
        raise KernelError(f"cannot read the kernel {error.filename}: {error.strerror}") from None


def named_files(content: bytes, source: Path, folders: Sequence[Path]) -> dict[Path, bytes]:
    """Return the other files that a source with this content leads to."""
    found: dict[Path, bytes] = {}
    unsearched = [(source, content)]
    while unsearched:
        file, text = unsearched.pop()
        quoted = QUOTED_INCLUDE.findall(text) + _WITH_SOURCE.findall(text)
        places = [(by.parent, name) for name in quoted for by in (file, source)]
        places += [(folder, name) for folder in folders for name in _ANY_INCLUDE.findall(text)]
        for path in ((folder / os.fsdecode(name)).resolve() for folder, name in places):
            if path != source and path not in found and path.is_file():
                found[path] = path.read_bytes()
                unsearched.append((path, found[path]))
    return found


def companions(files: Mapping[Path, bytes]) -> list[Path]:
    """Return the other sources that a kernel's files ask to be linked to."""
    named = ((file, name) for file, text in files.items() for name in _WITH_SOURCE.findall(text))
    return list(dict.fromkeys((file.parent / os.fsdecode(name)).resolve() for file, name in named))


def widest_isa(files: Mapping[Path, bytes], isa: str) -> str:
    """Return the instruction set to build a kernel's files for, to run on this one."""
    return "avx2" if isa == "avx512" and any(map(_NO_AVX512.search, files.values())) else isa
