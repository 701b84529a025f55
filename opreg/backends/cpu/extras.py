"""What a kernel is built from besides its own C: more sources, headers and libraries."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opreg.backends.cpu.ingredients import is_system, named_files, source_files
from opreg.spec.kernel import CPP_SUFFIXES, EXTRAS, SHARED_LIBRARY, Kernel

# The file of a kernel that has its code in its spec.
NO_FILE = Path(os.devnull)


class Extras(NamedTuple):
    """A library is a file, or else a name that only the linker can find."""

    sources: tuple[Path, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    libraries: tuple[Path | str, ...] = ()
    library_dirs: tuple[Path, ...] = ()
    # Whether any source is C++, the kernel's own included.
    has_cpp: bool = False

    @property
    def archives(self) -> list[Path]:
        """The static libraries."""
        return [x for x in self.libraries if isinstance(x, Path) and x.suffix == ".a"]

    @property
    def shared(self) -> list[Path]:
        """The shared libraries."""
        return [x for x in self.libraries if isinstance(x, Path) and x.suffix != ".a"]

    @property
    def run_folders(self) -> list[Path]:
        """Where the shared libraries, and those that they need, are looked for at load."""
        folders = [*(x.parent for x in self.shared), *self.library_dirs] if self.shared else []
        return [folder for folder in dict.fromkeys(folders) if not is_system(folder)]


def extras_of(*kernels: Kernel) -> Extras:
    """Return all that these kernels, which share a source, ask for."""
    sources, include_dirs, libraries, library_dirs = (
        tuple(dict.fromkeys(item for kernel in kernels for item in getattr(kernel, field)))
        for field in EXTRAS
    )

    def found(library: Path | str) -> Path | str:
        names = [f"lib{library}.{suffix}" for suffix in ("so", "dylib", "a")]
        files = (folder / name for folder in library_dirs for name in names)
        return next(filter(Path.is_file, files), library) if isinstance(library, str) else library

    has_cpp = any(map(is_cpp, (*sources, *(kernel.file or NO_FILE for kernel in kernels))))
    # One file may be spelled in two ways, but must be compiled once.
    sources = tuple({source.resolve(): source for source in sources}.values())
    return Extras(sources, include_dirs, tuple(map(found, libraries)), library_dirs, has_cpp)


def is_cpp(file: Path) -> bool:
    """Return whether a source is C++."""
    return file.suffix in CPP_SUFFIXES


def has_extras(kernel: Kernel) -> bool:
    """Return whether a kernel needs more than a C compiler and its own files."""
    return any(getattr(kernel, field) for field in EXTRAS) or is_cpp(kernel.file or NO_FILE)


def anchor(kernel: Kernel) -> Path:
    """Return the source that a kernel's files are named from. Inline code lies with the first."""
    files = (x for x in (*kernel.extra_sources, *kernel.libraries) if isinstance(x, Path))
    folders = (*(file.parent for file in files), *kernel.include_dirs, *kernel.library_dirs)
    places = (folder / "<code>" for folder in folders if not is_system(folder))
    return kernel.file or next(places, NO_FILE)


def built_files(kernel: Kernel) -> dict[Path, bytes]:
    """Return the user's files that plainly go into a kernel, less any that are absent."""
    folders = [folder for folder in kernel.include_dirs if not is_system(folder)]
    files = named_files((kernel.inline or "").encode(), NO_FILE, folders)
    for source in filter(None, (kernel.file, *kernel.extra_sources)):
        files |= source_files(source, folders) if source.is_file() else {}
    return files | {x: x.read_bytes() for x in extras_of(kernel).archives if _is_users(x)}


def carried_files(kernel: Kernel) -> dict[Path, bytes]:
    """Return what a copy of a kernel needs, shared libraries included."""
    files = built_files(kernel) | dict(_shared_files(extras_of(kernel)))
    return {carried_path(path): content for path, content in files.items()}


def carried_path(path: Path) -> Path:
    """Return a path with no link or `..` in it, but that a file keeps its name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _shared_files(extras: Extras) -> Iterator[tuple[Path, bytes]]:
    """Yield the shared libraries, and those in their folders that they mention by name."""
    nearby = (file for folder in extras.run_folders for file in sorted(folder.glob("*")))
    others = [x for x in nearby if SHARED_LIBRARY.search(x.name) and x not in extras.shared]
    wanted = extras.shared
    for file in filter(_is_users, wanted):
        yield file, (content := file.read_bytes())
        wanted += [x for x in others if x not in wanted and os.fsencode(f"{x.name}\0") in content]


def _is_users(file: Path) -> bool:
    return file.is_file() and not is_system(file)
