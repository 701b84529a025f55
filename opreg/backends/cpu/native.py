"""The compiled extension, loaded on first use, and the settings that it holds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from opreg.backends.cpu.cpus import usable_cpus
from opreg.backends.cpu.units import ISA_FLAGS
from opreg.errors import ArgumentError, KernelError, about
from opreg.spec.arguments import Argument


class Native:
    """cffi's `ffi` and `lib`, and the instruction set that kernels are chosen for."""

    def __init__(self) -> None:
        extension = _import_extension()
        self.ffi: Any = extension.ffi
        self.lib: Any = extension.lib
        usable = min(self.lib.opreg_best_isa() + 1, self.lib.OPREG_BUILT_ISAS)
        self.supported_isas = list(ISA_FLAGS)[:usable]
        self.isa = os.environ.get("OPREG_ISA") or self.supported_isas[-1]
        if self.isa not in self.supported_isas:
            choices = ", ".join(self.supported_isas)
            raise ArgumentError(f"OPREG_ISA is {self.isa!r}, but this CPU runs only {choices}")
        threads = os.environ.get("OPREG_NUM_THREADS", "").strip()
        with about("OPREG_NUM_THREADS"):
            count = int(threads) if threads.isdecimal() else threads
            self.set_threads(count if threads else min(usable_cpus(), self.lib.OPREG_MAX_THREADS))

    def set_threads(self, count: Any) -> None:
        """Check the count, and hand it to the pool."""
        argument = Argument(name="threads", min=1, max=self.lib.OPREG_MAX_THREADS)
        self.lib.opreg_pool_set_threads(argument.accept(count))


def _import_extension() -> Any:
    try:
        return import_module("opreg._native")
    except ImportError as error:
        package = Path(__file__).parents[2]
        hint = ""
        if (package.parent / "pyproject.toml").exists():
            hint = (
                f". Python found the sources in {package}, which hide any installed opreg:"
                " start it in another folder, or install with `pip install -e .`"
            )
        raise KernelError(f"opreg's compiled code cannot be loaded ({error}){hint}") from error


@cache
def native() -> Native:
    """Return the extension."""
    return Native()


def set_num_threads(count: int) -> None:
    """Set how many threads a kernel may use. The results are the same for any count.

    The default is `OPREG_NUM_THREADS`, or else the number of CPUs that the process may use.

    >>> before = get_num_threads()
    >>> set_num_threads(3)
    >>> get_num_threads()
    3
    >>> set_num_threads(before)
    """
    with about("set_num_threads"):
        native().set_threads(count)


def get_num_threads() -> int:
    """Return how many threads a kernel may use."""
    return int(native().lib.opreg_pool_threads())


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Have the kernels that this thread calls use no other."""
    native().lib.opreg_pool_stay_alone(True)
    try:
        yield
    finally:
        native().lib.opreg_pool_stay_alone(False)


def get_isa() -> str:
    """Return the instruction set in use: the CPU's best, unless `OPREG_ISA` names another.

    >>> get_isa() in ("baseline", "avx2", "avx512")
    True
    """
    return native().isa
