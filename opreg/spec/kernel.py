"""Where an op's kernel comes from, and what it can be handed."""

from typing import Any, Self

from pydantic import StrictBool, model_validator

from opreg.errors import SpecError, brief
from opreg.spec.fields import File, Python, Rule
from opreg.spec.validation import Model


class Kernel(Model):
    """A C `source` to compile on first call, a prebuilt `library`, or a `python` function.

    >>> Kernel(source="scale.c", strided=True).source.name
    'scale.c'
    """

    source: File | None = None
    library: File | None = None
    python: Python | None = None
    when: Rule | None = None
    elem: Rule | None = None
    by_width: StrictBool = False
    strided: StrictBool = False
    converts: StrictBool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.python) == bool(self.source or self.library):
            raise SpecError("give either python, or a C source or library")
        if self.python and (self.elem or self.by_width or self.converts):
            raise SpecError("elem, by_width and converts are for C kernels")
        return self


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
