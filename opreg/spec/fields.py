"""The types of a spec's fields: names, rules and files."""

import inspect
import keyword
import re
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, StrictStr

from opreg.base.files import checked_path
from opreg.errors import FormatError, SpecError, brief
from opreg.shapes.expression import Expression
from opreg.shapes.interpreter import Functions, Scope
from opreg.spec.python_file import PythonFile
from opreg.spec.validation import read_by

# Where a relative path starts: at the spec file being read, or else the working directory.
spec_folder: ContextVar[Path] = ContextVar("spec_folder", default=Path())


class PythonRule:
    """A rule given as a function. Its parameters name the values that it wants."""

    functions: tuple[str, ...] = ()

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        try:
            parameters = [*inspect.signature(function).parameters.values()]
        except ValueError:
            parameters = None
        if parameters is None or any(p.kind is p.POSITIONAL_ONLY for p in parameters):
            raise SpecError(
                f"{function!r} cannot be called by names from the spec; wrap it in a def"
            )
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        self.names = tuple(p.name for p in named if p.default is p.empty)
        self._optional = tuple(p.name for p in named if p.default is not p.empty)
        self.reads = (*self.names, *self._optional)
        self._takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)

    def call(self, scope: Scope, everything: bool = False) -> Any:
        """Return what the function gives. A rule cannot ask for everything, as it is part of it."""
        if everything and self._takes_all:
            return self.function(**scope)
        wanted = (*self.names, *(name for name in self._optional if name in scope))
        return self.function(**{name: scope[name] for name in wanted})

    def evaluate(self, scope: Scope, functions: Functions) -> Any:
        """Return the value, with a list as a tuple."""
        result = self.call(scope)
        return tuple(result) if isinstance(result, list) else result

    def __repr__(self) -> str:
        return f"{getattr(self.function, '__name__', 'rule')}({', '.join(self.names)})"


def check_name(name: str) -> str:
    """Return the name if it is a plain identifier; nothing else is safe to write into code."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", name):
        raise SpecError(
            f"{brief(name)} is not a name: use a letter, then up to 62 letters, digits or _"
        )
    if keyword.iskeyword(name):
        raise SpecError(f"{name!r} is a Python keyword; choose another name")
    return name


def names_in(key: str) -> list[str]:
    """Return the names between the commas."""
    return [name.strip() for name in key.split(",")]


def as_rule(value: Any, on_tensors: bool = False) -> Expression | PythonRule:
    """Return the rule for an expression's text or for a function."""
    if isinstance(value, Expression | PythonRule):
        return value
    if callable(value):
        return PythonRule(value)
    if not isinstance(value, str):
        raise SpecError(f'expected an expression in quotes, such as "[N, C]", not {brief(value)}')
    return Expression(value, on_tensors)


def as_tensor_rule(value: Any) -> Expression | PythonRule:
    """Return a rule that is made of ops, and so may use a tensor's operators and methods."""
    return as_rule(value, on_tensors=True)


def as_path(value: Any, folder: Path | None = None) -> Path:
    """Return the file that a spec names."""
    if not isinstance(value, str | Path):
        raise SpecError(f"expected a file name, not {brief(value)}")
    try:
        return checked_path((folder or spec_folder.get()) / value).absolute()
    except FormatError as error:
        raise SpecError(*error.args) from None


def _as_python_file(value: Any) -> PythonFile:
    return value if isinstance(value, PythonFile) else PythonFile(as_path(value))


def _as_python(value: Any) -> PythonFile | Callable[..., Any]:
    return value if callable(value) else _as_python_file(value)


Name: TypeAlias = Annotated[StrictStr, AfterValidator(check_name)]
Rule: TypeAlias = Annotated[Expression | PythonRule, read_by(lambda value: as_rule(value))]
TensorRule: TypeAlias = Annotated[Expression | PythonRule, read_by(as_tensor_rule)]
File: TypeAlias = Annotated[Path, read_by(lambda value: as_path(value))]
Module: TypeAlias = Annotated[PythonFile, read_by(_as_python_file)]
Python: TypeAlias = Annotated[PythonFile | Callable[..., Any], read_by(_as_python)]
