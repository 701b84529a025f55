"""Where an op's kernel comes from, and what it can be handed."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import StrictBool, StrictStr, model_validator

from opreg.errors import SpecError, about, brief, did_you_mean
from opreg.spec.fields import File, Python, Rule, as_path
from opreg.spec.tensors import TypeRule, allowed_dtypes
from opreg.spec.validation import Model, read_by

CPP_SUFFIXES = (".cc", ".cpp", ".cxx")
SOURCE_SUFFIXES = (".c", *CPP_SUFFIXES)
SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib)$")
# The fields that name what else a kernel is built from.
EXTRAS = ("extra_sources", "include_dirs", "libraries", "library_dirs")


def _as_source(value: Any) -> Path:
    if (path := as_path(value)).suffix not in SOURCE_SUFFIXES:
        raise SpecError(f"expected a .c, .cc, .cpp or .cxx file, not {brief(value)}")
    return path


def _as_library(value: Any) -> Path | str:
    """A name reaches the linker as it is, and so must not be taken for an option."""
    if str(value).endswith(".a") or SHARED_LIBRARY.search(str(value)):
        return as_path(value)
    if not (isinstance(value, str) and re.fullmatch(r"\w[\w.+-]*", value)):
        raise SpecError(
            f'expected a name, such as "z" for libz, or a .a or .so file, not {brief(value)}'
        )
    return value


class Kernel(Model):
    """A C or C++ `source` to compile on first call, a prebuilt `library`, or a `python` function.

    In place of a source there may be its `code`, or C for one `element`, in a file or as
    `element_code`.

    >>> Kernel(source="scale.c", strided=True).source.name
    'scale.c'
    """

    source: File | None = None
    code: StrictStr | None = None
    element: File | None = None
    element_code: StrictStr | None = None
    extra_sources: tuple[Annotated[Path, read_by(_as_source)], ...] = ()
    include_dirs: tuple[File, ...] = ()
    libraries: tuple[Annotated[Path | str, read_by(_as_library)], ...] = ()
    library_dirs: tuple[File, ...] = ()
    library: File | None = None
    python: Python | None = None
    when: Rule | None = None
    elem: Rule | None = None
    by_width: StrictBool = False
    strided: StrictBool = False
    converts: StrictBool | Literal["all"] = False
    follows_strides: StrictBool = False
    always_runs: StrictBool = False
    faults: TypeRule | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.source, self.code, self.element, self.element_code))) > 1:
            raise SpecError("give only one of source, code, element and element_code")
        if bool(self.python) == bool(self.has_c or self.library):
            raise SpecError("give either python, or a C source, element or library")
        for field in EXTRAS:
            if getattr(self, field) and not self.has_c:
                raise SpecError(f"{field} is for a kernel with a source, code or an element")
        if self.is_element and (self.by_width or self.strided or self.converts):
            raise SpecError("by_width, strided and converts are not for an element, which has all")
        if self.follows_strides and not self.strided:
            raise SpecError("follows_strides is for a kernel that is strided")
        if self.faults and not self.is_element:
            raise SpecError("faults is for an element; a whole kernel calls opreg_fail")
        with about("faults"):
            allowed_dtypes(self.faults or ())
        if self.python and (self.elem or self.by_width or self.converts):
            raise SpecError("elem, by_width and converts are for C kernels")
        return self

    @property
    def is_element(self) -> bool:
        """Whether it computes one element."""
        return bool(self.element or self.element_code)

    @property
    def file(self) -> Path | None:
        """Its C file, of either kind."""
        return self.source or self.element

    @property
    def inline(self) -> str | None:
        """Its C that is in the spec itself, of either kind."""
        return self.code or self.element_code

    @property
    def has_c(self) -> bool:
        """Whether it comes with C to compile."""
        return bool(self.file or self.inline)

    def check_files(self) -> None:
        """Raise SpecError for the first file or folder that a build would miss."""
        if self.file:
            check_exists(self.file)
        for field in EXTRAS:
            with about(field):
                for path in getattr(self, field):
                    if isinstance(path, Path):
                        check_exists(path, is_folder=field.endswith("_dirs"))


def check_exists(path: Path, is_folder: bool = False) -> None:
    """Raise SpecError, with the nearest names beside it, for a path that leads to no such thing."""
    if not (path.is_dir() if is_folder else path.is_file()):
        hint = did_you_mean(path.name, (x.name for x in path.parent.glob("*") if x != path))
        raise SpecError(f"there is no {'folder' if is_folder else 'file'} {path}{hint}")


def as_kernel(value: Any) -> Any:
    """Return the kernel meant by a bare function or file name; anything else as it is."""
    if callable(value):
        return Kernel(python=value)
    if isinstance(value, dict | Kernel | None):
        return value
    field = {".py": "python", ".so": "library", ".dylib": "library"}
    field |= dict.fromkeys(SOURCE_SUFFIXES, "source")
    suffix = "." + str(value).rpartition(".")[2]
    if suffix not in field:
        raise SpecError(f"expected a .c, .cpp, .py, .so or .dylib file, not {brief(value)}")
    return Kernel(**{field[suffix]: value})
