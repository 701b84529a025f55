"""Names an op for its content, since frameworks keep compiled code by name between processes."""

import inspect
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from opreg.backends.cpu.extras import anchor
from opreg.backends.cpu.ingredients import source_files
from opreg.backends.cpu.library import refuse_edited
from opreg.base.locking import registry_lock
from opreg.errors import KernelError
from opreg.shapes.expression import Expression
from opreg.spec.body import Body
from opreg.spec.built_ins import is_as_shipped, is_built_in
from opreg.spec.fields import PythonRule
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.python_file import PythonFile
from opreg.spec.validation import Model
from opreg.spec.vocabulary import Vocabulary

_WITHOUT_EFFECT = {"aliases", "doc", "warning", "examples", "twin", "tolerance", "draw"}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, np.generic, np.dtype)

# For each digest, the unreadable parts of each op that has had it.
_rivals: dict[str, list[list[Any]]] = {}


@lru_cache(maxsize=1024)
def identity(spec: OpSpec, vocabulary: Vocabulary) -> str:
    """Return a word that is the same in any process for an op that is, and another for another."""
    extended = [op for edition in vocabulary for op in edition.kept._extended.values()]
    if is_as_shipped(spec) and not extended:
        return "built_in"
    content = Content((spec, *extended), vocabulary)
    digest = content.hash.hexdigest()[:12]
    with registry_lock:
        rivals = _rivals.setdefault(digest, [])
        known = [[*map(id, held)] for held in (*rivals, content.held)]
        rivals += [content.held] * ((index := known.index(known[-1])) == len(rivals))
    return f"v{digest}" + f"_{index}" * bool(index)


class Content:
    """Reads all that decides what some ops do: their specs, files and functions.

    `held` has what may have a state of its own, and `callees` the users' ops that it met, each
    after those that it names.
    """

    def __init__(self, value: Any, vocabulary: Vocabulary) -> None:
        self.hash = sha256()
        self.held: list[Any] = []
        self.callees: list[OpSpec] = []
        self._vocabulary = vocabulary
        self._seen: dict[int, Any] = {}
        self._read(value)

    def _read(self, value: Any) -> None:
        if isinstance(value, _PLAIN):
            self.hash.update(f"{value!r};".encode(errors="replace"))
        elif isinstance(value, tuple) or id(value) not in self._seen:
            self._seen[id(value)] = value
            for part in (type(value).__name__, *self._parts(value), "end"):
                self._read(part)
            self.callees += [value] * (isinstance(value, OpSpec) and not is_built_in(value))

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, list | dict | set | np.ndarray):
            self.held += [value] * (not isinstance(value, np.ndarray) or value.flags.writeable)
        match value:
            case tuple() | list():
                return value
            case dict():
                return value.items()
            case set() | frozenset():
                return sorted(map(repr, value))
            case np.ndarray():
                return value.dtype, value.shape, sha256(value.tobytes()).digest()
            case OpSpec() if is_built_in(value):
                return value.name, value.platform_kernels
            case Model():
                return self._of_model(value)
            case Body():
                self._vocabulary = Vocabulary.in_body(value) if value.home else self._vocabulary
                return value.function, *value.entries.items()
            case Expression():
                return value.text, *self._named(value.functions)
            case PythonRule():
                return [value.function]
            case PythonFile():
                code = value._code or _bytes_in(value.path)
                return code, *self._named(re.findall(r"\w+", code.decode(errors="replace")))
            case Path():
                return [sha256(_bytes_in(value)).digest()]
            case partial():
                return value.func, value.args, *value.keywords.items()
            case CodeType():
                texts = [text for text in value.co_consts if isinstance(text, str)]
                named = self._named((*value.co_names, *texts))
                return value.co_code, value.co_consts, value.co_names, *named
        if inspect.isfunction(value):
            return [value._spec] if hasattr(value, "_spec") else _of_function(value)
        self.held.append(value)
        return [getattr(value, "__name__", None)]

    def _of_model(self, model: Model) -> Iterable[Any]:
        """A field that has its default is left out, so that a later one changes nothing."""
        for name, field in type(model).model_fields.items():
            if name not in _WITHOUT_EFFECT and (value := getattr(model, name)) != field.default:
                yield name, (*value.items(),) if isinstance(value, dict) else value
        for kernel in (model.kernel, *model.platform_kernels) if isinstance(model, OpSpec) else ():
            try:
                if kernel and kernel.has_c:
                    refuse_edited(model, anchor(kernel))  # type: ignore[arg-type]
            except KernelError:  # it runs what its files no longer hold
                self.held.append(kernel)
        if isinstance(model, Kernel):
            self.held += [model.python] * bool(model.python)
            for file in filter(None, (model.file, *model.extra_sources)):
                with suppress(KernelError):
                    yield from source_files(file, model.include_dirs).values()

    def _named(self, words: Iterable[str]) -> list[OpSpec]:
        tables = [each._specs for e in self._vocabulary for each in (e.kept, e._live)]
        found = (next((t[word] for t in tables if word in t), None) for word in words)
        return [spec for spec in dict.fromkeys(found) if spec and not is_built_in(spec)]


def _of_function(function: Any) -> Iterable[Any]:
    """What it uses of other packages counts only by name."""
    yield function.__code__, function.__defaults__, *(function.__kwdefaults__ or {}).items()
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents
    codes, package = [function.__code__], str(function.__module__).partition(".")[0]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        for value in map(function.__globals__.get, code.co_names):
            is_foreign = inspect.isfunction(value) and not hasattr(value, "_spec")
            is_foreign = is_foreign and str(value.__module__).partition(".")[0] != package
            yield value.__qualname__ if is_foreign else value


def _bytes_in(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""
