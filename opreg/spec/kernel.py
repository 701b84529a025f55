"""Where an op's kernel comes from, and what it can be handed."""

from pathlib import Path
from typing import Any, Self

from pydantic import StrictBool, StrictStr, model_validator

from opreg.errors import SpecError, about, brief
from opreg.spec.fields import File, Python, Rule
from opreg.spec.tensors import TypeRule, allowed_dtypes
from opreg.spec.validation import Model


class Kernel(Model):
    """A C `source` to compile on first call, a prebuilt `library`, or a `python` function.

    In place of a source there may be C for one `element`, in a file or as `element_code`.

    >>> Kernel(source="scale.c", strided=True).source.name
    'scale.c'
    """

    source: File | None = None
    element: File | None = None
    element_code: StrictStr | None = None
    library: File | None = None
    python: Python | None = None
    when: Rule | None = None
    elem: Rule | None = None
    by_width: StrictBool = False
    strided: StrictBool = False
    converts: StrictBool = False
    faults: TypeRule | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.source, self.element, self.element_code))) > 1:
            raise SpecError("give only one of source, element and element_code")
        if bool(self.python) == bool(self.has_c or self.library):
            raise SpecError("give either python, or a C source, element or library")
        if self.is_element and (self.by_width or self.strided or self.converts):
            raise SpecError("by_width, strided and converts are not for an element, which has all")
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
    def has_c(self) -> bool:
        """Whether it comes with C to compile."""
        return bool(self.file or self.element_code)


def as_kernel(value: Any) -> Any:
    """Return the kernel meant by a bare function or file name; anything else as it is."""
    if callable(value):
        return Kernel(python=value)
    if isinstance(value, dict | Kernel | None):
        return value
    field = {"c": "source", "py": "python", "so": "library", "dylib": "library"}
    suffix = str(value).rpartition(".")[2]
    if suffix not in field:
        raise SpecError(f"expected a .c, .py, .so or .dylib file, not {brief(value)}")
    return Kernel(**{field[suffix]: value})
