"""Has kernels built with AddressSanitizer and run under it, and words what it finds."""

import ctypes
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from opreg.backends.cpu.prebuild import build_together
from opreg.backends.cpu.toolchain import compiler, run
from opreg.errors import KernelError
from opreg.spec.built_ins import FOLDERS, built_in
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry

# Python leaks by design. A wide margin keeps an overrun from landing in another array.
_OPTIONS = "detect_leaks=0:allocator_may_return_null=1:abort_on_error=1:redzone=512"
_FRAME = re.compile(r"(?m)^ +#\d+ 0x\w+ in (.+?) ((?:/|(?:element_)?code:).*)")


@cache
def is_sanitized() -> bool:
    """Return whether this process has AddressSanitizer watch its memory."""
    return hasattr(ctypes.CDLL(None), "__asan_init")


def with_sources(specs: Sequence[OpSpec]) -> list[OpSpec]:
    """Return those ops that have C or C++ at hand. Raise if none has."""
    if found := [s for s in specs if any(map(_has_source, (s.kernel, *s.platform_kernels)))]:
        return found
    reason = "it has no kernel of its own"
    if kernel := specs[0].kernel:
        reason = "its kernel is " + ("Python" if kernel.python else "only prebuilt")
    raise KernelError(f"{specs[0].name}: --sanitize needs C or C++ to compile, but {reason}")


def rebuilt(spec: OpSpec, folder: Path) -> OpSpec:
    """Return the op with no prebuilt library that its sources can stand in for."""
    library = None
    if spec.kernel and spec.kernel.library and spec.kernel.file and _has_source(spec.kernel):
        known = dict.fromkeys((*default_registry.values(), *map(built_in, FOLDERS)))
        sharing = [s for s in known if s.kernel and s.kernel.file == spec.kernel.file]
        # A source that serves several ops compiles only with the declarations of them all.
        library = folder / f"{sharing[0].name}.so" if len(sharing) > 1 else None
        if library and not library.exists():
            build_together(sharing, library, folder)
    return spec.replace(
        kernel=spec.kernel and _in_library(spec.kernel, library),
        platform_kernels=[_in_library(kernel, None) for kernel in spec.platform_kernels],
    )


def _has_source(kernel: Kernel | None) -> bool:
    return bool(kernel and (kernel.inline or (kernel.file and kernel.file.is_file())))


def _in_library(kernel: Kernel, library: Path | None) -> Kernel:
    return kernel.model_copy(update={"library": library}) if _has_source(kernel) else kernel


def sanitizing(folder: Path) -> dict[str, str]:
    """Return the environment for a process that keeps its kernels and reports in this folder."""
    flags = "-fsanitize=address -g -fno-omit-frame-pointer"
    if runtime := _compilers_file(f"libclang_rt.asan-{os.uname().machine}.so"):
        flags += " -shared-libasan"
    elif not (runtime := _compilers_file("libasan.so")):
        raise KernelError(
            f"--sanitize needs AddressSanitizer's runtime, which {compiler()[0]} does not have;"
            " install libasan for gcc, or compiler-rt for clang"
        )
    # The runtime must come first, and can follow an exception only if it starts with C++'s own.
    preloaded = (runtime, _compilers_file("libstdc++.so.6"), os.environ.get("LD_PRELOAD"))
    return {
        **os.environ,
        **{name: f"{os.environ.get(name, '')} {flags}" for name in ("CFLAGS", "CXXFLAGS")},
        "LD_PRELOAD": " ".join(filter(None, preloaded)),
        "ASAN_OPTIONS": f'{_OPTIONS}:{os.environ.get("ASAN_OPTIONS", "")}:log_path="{folder}/log"',
        "OPREG_CACHE_DIR": str(folder / "cache"),
    }


def _compilers_file(name: str) -> str | None:
    path = run([*compiler(), f"-print-file-name={name}"], "a kernel with --sanitize").strip()
    return path if Path(path).is_absolute() else None


def last_report(folder: Path) -> str:
    """Return the gist of the latest report in the folder, or "" if there is none. None is kept."""
    logs = sorted(folder.glob("log.*"), key=os.path.getmtime)
    reports = [log.read_text(errors="replace") for log in logs]
    for log in logs:
        log.unlink()
    report = next((text for text in reversed(reports) if "ERROR: AddressSanitizer" in text), "")
    if not (error := re.search(r"ERROR: (AddressSanitizer: .+?)(?: on | in |:|$)", report, re.M)):
        return ""
    access = re.findall(r"(?m)^(?:READ|WRITE) of size \d+", report)[:1]
    lines = [", ".join([error[1], *access])]
    # The stack of the fault comes first, and goes on through generated code into opreg's own.
    for function, place in _FRAME.findall(report[error.end() :].partition("\n\n")[0]):
        if "opreg~" in place or "the code that calls it" in place:
            break
        place = re.sub(r".*/((element_)?code:\d+)", r"\1", os.path.normpath(place))
        lines.append(f"at {place}, in {function}")
    where = re.findall(r"is located (\d+ bytes .* region)", report)[:1]
    return "\n  ".join([*lines, *(f"the address is {each}" for each in where)])
