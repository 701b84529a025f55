"""Where opreg's own files are, in a wheel, an editable install or a bare checkout."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def _shipped(folder: str) -> Path:
    return (_PACKAGE if (_PACKAGE / folder).is_dir() else _PACKAGE.parent) / folder


def specs_folder() -> Path:
    """Return the folder of the built-in specs."""
    return _shipped("specs")


def get_include() -> str:
    """Return the folder that holds `opreg.h`, for a compiler's include path.

    >>> import os, opreg
    >>> sorted(os.listdir(opreg.get_include()))
    ['opreg', 'opreg.h']
    """
    return str(_shipped("native/include"))


@cache
def kernel_library() -> Path:
    """Return the library of built-in kernels, which is installed beside the extension."""
    extension = find_spec("opreg._native")
    folder = Path(extension.origin).parent if extension and extension.origin else _PACKAGE
    return folder / "lib" / "opreg_kernels.so"


def helper_archive() -> Path:
    """Return the static library that stands behind the headers in `opreg/`."""
    return kernel_library().with_name("libopreg_helpers.a")
