"""Runs the system's compilers and binary tools, as the environment sets them up."""

import os
import re
import shlex
import subprocess
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from opreg.backends.cpu.cpus import usable_cpus
from opreg.errors import KernelError


def words(variable: str) -> list[str]:
    """Return an environment variable, split as a shell would."""
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise KernelError(f"{variable} cannot be split into words: {error}") from None


def compiler(cpp: bool = False) -> list[str]:
    """Return the command for the C compiler, or for the C++ one."""
    return (words("CXX") or ["c++"]) if cpp else (words("CC") or ["cc"])


def c_flags(cpp: bool = False) -> list[str]:
    """Return CFLAGS or CXXFLAGS, less any that ask for a rule for make, which would upset ours."""
    flags = "".join(f"\0{word}" for word in words("CXXFLAGS" if cpp else "CFLAGS"))
    for_make = r"\0(-MM?D|-MP|-M[FTQ]\0?[^\0]+|-Wp,-M[^\0]+)(?=\0|\Z)"
    return re.sub(for_make, "", flags).split("\0")[1:]


def link_flags(cpp: bool) -> list[str]:
    """Return the user's flags for linking objects, some of which may be of C++."""
    # The link also compiles a table, which is C.
    of_cpp = [word for word in c_flags(cpp=True) if not word.startswith("-std=")] if cpp else []
    return [*c_flags(), *of_cpp, *words("LDFLAGS")]


def include_folders(cpp: bool) -> list[str]:
    """Return the folders that the user has the compiler search for headers."""
    flags = "".join(f"\0{word}" for word in c_flags(cpp))
    folders = re.findall(r"\0-(?:I|iquote|isystem|idirafter)\0?([^\0]+)", flags)
    for variable in ("CPATH", "CPLUS_INCLUDE_PATH" if cpp else "C_INCLUDE_PATH"):
        folders += filter(None, os.environ.get(variable, "").split(os.pathsep))
    return folders


def run(command: Sequence[str], sources: str) -> str:
    """Return what a command prints. `sources` is what it works on, for an error to name."""
    with _start(command, sources) as process:
        return _finish(process, sources)


def run_all(jobs: Iterable[tuple[Sequence[str], str]]) -> None:
    """Run commands side by side, with no threads: Python refuses those once its main one ends."""
    running: deque[tuple[subprocess.Popen[bytes], str]] = deque()
    most = usable_cpus()
    with ExitStack() as processes:
        for command, sources in jobs:
            if len(running) == most:
                _finish(*running.popleft())
            running.append((processes.enter_context(_start(command, sources)), sources))
        for job in running:
            _finish(*job)


def _start(command: Sequence[str], sources: str) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        needed, advice = "binutils", "install it"
        if command[0] == compiler()[0]:
            needed, advice = "a C compiler", "install gcc or clang, or set CC to one"
        elif command[0] == compiler(cpp=True)[0]:
            needed, advice = "a C++ compiler", "install g++ or clang, or set CXX to one"
        raise KernelError(
            f"{needed} is needed to build {sources}, but {command[0]!r} cannot be run"
            f" ({error.strerror}); {advice}"
        ) from None


def _finish(process: subprocess.Popen[bytes], sources: str) -> str:
    output, errors = process.communicate()
    if process.returncode:
        raise KernelError(f"cannot compile {sources}:\n{errors.decode(errors='replace').rstrip()}")
    return os.fsdecode(output)
