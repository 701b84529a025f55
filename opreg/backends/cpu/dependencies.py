"""Turns what the compiler and the linker say that they read into a record of ingredients."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opreg.backends.cpu.ingredients import BESIDE, QUOTED_INCLUDE, SYSTEM, Record, located, record
from opreg.errors import KernelError
from opreg.spec.kernel import SHARED_LIBRARY

_PROBE = re.compile(rb'__has_include\s*\(\s*["<]([^">\n\0]+)')


def spelled(folder: str, source: Path) -> str:
    """Return a folder's path, such that what is found through the source's can be told apart."""
    if folder.startswith(BESIDE):
        return f"{source.parent}/./{folder.removeprefix(BESIDE)}"
    return folder


def compiled_files(rule: Path, source: Path) -> list[str]:
    """Return the names in the rule for make that `-MD` wrote."""
    if not rule.exists():
        raise KernelError(f"cannot compile {source}: the compiler must support -MD, as gcc does")
    # A newline in a name is written as it is, so only a space ends one.
    text = os.fsdecode(rule.read_bytes()).replace(" \\\n", " ").removesuffix("\n")
    _target, *paths = map(_unescaped, re.findall(r"(?:\\ |[^ ])+", text))
    folder = spelled(BESIDE, source)
    return [
        BESIDE + path.removeprefix(folder) if path.startswith(folder) else path for path in paths
    ]


def _unescaped(word: str) -> str:
    word = re.sub(r"(\\*)\1\\([ \t])", r"\1\2", word)
    return word.replace("\\#", "#").replace("$$", "$")


def linked_files(trace: str, flags: Sequence[str]) -> list[str]:
    """Return the user's files that the flags name, or whose code `-t` says went into a library."""
    # Linkers list a member of an archive as `archive(member)` or as `(archive)member`.
    lines = (re.sub(r"^\((.*)\).*|\([^/]*\)$", r"\1", line) for line in trace.splitlines())
    named = (word.removeprefix("@") for word in flags)
    return [
        path
        for path in dict.fromkeys((*lines, *named))
        if os.path.isfile(path)  # noqa: PTH113
        and not path.startswith(SYSTEM)
        and not SHARED_LIBRARY.search(path)
    ]


def rivals(names: Iterable[str], source: Path, searched: Iterable[str]) -> Iterator[str]:
    """Yield the places where a new header would be read, ahead of these or as well."""
    folders = [BESIDE, *(folder.rstrip("/") + "/" for folder in searched)]
    for name in names:
        spellings = [name.removeprefix(folder) for folder in folders if name.startswith(folder)]
        # A header of the system's is included by its last part or two.
        spellings = spellings or [Path(name).name, "/".join(Path(name).parts[-2:])]
        if not name.startswith(SYSTEM) and (file := Path(located(name, source))).is_file():
            text = file.read_bytes()
            spellings += (probed := [*map(os.fsdecode, _PROBE.findall(text))])
            # A name in quotes is first looked for beside the file that has it.
            quoted = map(os.fsdecode, QUOTED_INCLUDE.findall(text))
            yield from (name.removesuffix(file.name) + spelling for spelling in (*quoted, *probed))
        yield from (folder + spelling for folder in folders for spelling in spellings)


def as_read(names: Iterable[str], source: Path, started: int) -> Record:
    """Return what the files held for a build that started at this `time_ns`.

    That is not known of one that has been touched since, so it gets a digest that nothing has.
    """
    return {
        name: held if held and not _touched(located(name, source), started) else "unknown"
        for name, held in record(names, source).items()
    }


def _touched(path: str, since: int) -> bool:
    try:
        return since < Path(path).stat().st_ctime_ns <= time.time_ns()
    except OSError:
        return True
