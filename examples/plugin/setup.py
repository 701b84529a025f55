"""Compiles the kernels into the wheel, so that its users need no compiler."""

from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

import opreg


class BuildWithKernels(build_py):
    """Builds the kernel library beside the package's Python."""

    def run(self) -> None:
        """Compile every spec's kernel against `opreg.get_include()`."""
        super().run()
        opreg.build_library("softsign_ops/specs", Path(self.build_lib, "softsign_ops/kernels.so"))


class PlatformDistribution(Distribution):
    """Tags the wheel for this platform alone."""

    def has_ext_modules(self) -> bool:
        """Say that there is compiled code."""
        return True


setup(cmdclass={"build_py": BuildWithKernels}, distclass=PlatformDistribution)
