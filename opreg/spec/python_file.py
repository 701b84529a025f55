"""A Python file beside a spec, run the first time that something in it is needed."""

import sys
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

from opreg.base.locking import cached_property
from opreg.errors import SpecError, did_you_mean


class PythonFile:
    """The functions in a file. Each spec reads it afresh, so an edit shows on the next load."""

    def __init__(self, path: Path, code: bytes | None = None) -> None:
        self.path, self._code = path, code

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        module_spec = spec_from_loader(f"opreg_spec_file:{self.path}", loader=None)
        assert module_spec is not None
        module = sys.modules[module_spec.name] = module_from_spec(module_spec)
        module.__file__ = str(self.path)
        try:
            # An import would trust cached bytecode, which misses an edit within the same second.
            code = self._code or self.path.read_bytes()
            exec(compile(code, self.path, "exec"), vars(module))
        except Exception as error:
            raise SpecError(f"cannot run {self.path}: {type(error).__name__}: {error}") from error
        self._code = code
        return vars(module)

    @cached_property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """The public functions that the file defines, as opposed to imports, by name."""
        own = self._namespace["__name__"]
        return {
            name: value
            for name, value in self._namespace.items()
            if name[0] != "_" and callable(value) and getattr(value, "__module__", None) == own
        }

    def function(self, name: str) -> Callable[..., Any]:
        """Return the function that the file defines or imports under this name."""
        function: Callable[..., Any] | None = self._namespace.get(name)
        if not callable(function):
            hint = did_you_mean(name, self.functions)
            raise SpecError(f"{self.path} has no function {name!r}{hint}")
        return function

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy runs what this ran, whatever the file now holds.
        return PythonFile, (self.path, self._code)

    def __repr__(self) -> str:
        return f"PythonFile({str(self.path)!r})"


def function_in(source: PythonFile | Callable[..., Any], name: str) -> Callable[..., Any]:
    """Return the function that a spec gave directly, or else the one in its file."""
    return source.function(name) if isinstance(source, PythonFile) else source
