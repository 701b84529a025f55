"""Makes again, for other numbers, what was made once of sizes: by Python that is written for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from opreg.shapes.sizes import Size, Trial, number, trial
from opreg.shapes.tensor_type import Tensor

_Made = TypeVar("_Made")
# It returns None for numbers that fail its checks.
_Template: TypeAlias = Callable[[Sequence[int]], Any]

_MOST_TEMPLATES = 24


class Later:
    """A call that waits for the numbers."""

    def __init__(self, function: Callable[..., Any], *operands: Any) -> None:
        self.function, self.operands = function, operands


class Resizable:
    """An object that is copied for each set of numbers, with those of its attributes that vary.

    Sizes are found in lists, tuples, dicts, `Tensor`s and other such objects, and nowhere else.
    """

    def varying(self) -> dict[str, Any]:
        """Return those attributes."""
        return {name: value for name, value in vars(self).items() if _varies(value)}

    def copied_with(self, attributes: dict[str, Any]) -> Any:
        """Return the copy."""
        copy = object.__new__(type(self))
        copy.__dict__ = self.__dict__ | attributes
        return copy


_NUMBERS = Later(tuple)


def later(function: Callable[..., Any], *operands: Any) -> Any:
    """Call a function: now, unless an operand has to wait for the numbers."""
    waits = trial.get() and _varies(operands)
    return Later(function, *operands) if waits else function(*operands)


def separately(make: Callable[[], Any]) -> Any:
    """Return `make`, or in a trial its like for each set of numbers.

    That has templates of its own, so numbers that fail one of its checks remake nothing else.
    """
    return Later(partial, _Templates(make).made_for, _NUMBERS) if trial.get() else make


def _varies(value: Any) -> bool:
    kind = type(value)
    if kind in (tuple, list, dict):
        return any(map(_varies, value.values() if kind is dict else value))
    if kind is Tensor:
        return _varies(value.shape)
    return kind in (Size, Later) or (issubclass(kind, Resizable) and bool(value.varying()))


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[str, Any] = {}
        self._written: dict[Any, str] = {id(_NUMBERS): "s"}
        self._kept: list[Any] = []

    def text(self, value: Any) -> str:
        """Return Python for a value, once the lines so far have run."""
        kind = type(value)
        if kind is Size:
            for atom in {atom for atoms in value.terms for atom in atoms if atom.function}:
                self._assign(atom, atom.function, atom.operands, atom)
            return repr(value)
        if kind is int:
            return repr(value)
        if id(value) in self._written:
            return self._written[id(value)]
        if not _varies(value):
            self.names[name := f"c{id(value)}"] = value
            return name
        if kind is dict:
            return f"{{{self._items(value.items())}}}"
        if kind in (tuple, list):
            items = "".join(f"{self.text(item)}, " for item in value)
            return f"({items})" if kind is tuple else f"[{items}]"
        self._kept.append(value)
        if kind is Tensor:
            return self._assign(id(value), Tensor, (value.shape, value.dtype))
        if kind is Later:
            return self._assign(id(value), value.function, value.operands)
        return self._assign(id(value), value.copied_with, [value.varying()])

    def _items(self, pairs: Any) -> str:
        return ", ".join(f"{self.text(key)}: {self.text(value)}" for key, value in pairs)

    def _assign(self, key: Any, function: Any, operands: Sequence[Any], name: str = "") -> str:
        if key not in self._written:
            call = f"{self.text(function)}({', '.join(map(self.text, operands))})"
            self._written[key] = name or f"v{len(self._written)}"
            self.lines.append(f"{self._written[key]} = {call}")
        return self._written[key]


def _template(numbers: Sequence[int], make: Callable[[], Any]) -> _Template:
    """Only ints and the writer's own names are written into it."""

    def written() -> _Writer:
        trial.set(own := Trial(numbers))
        made, writer = make(), _Writer()
        for check, sizes in own.checks.items():
            writer.text(sizes)
            writer.lines.append(f"if not ({check}): return None")
        writer.lines.append(f"return {writer.text(made)}")
        return writer

    writer = copy_context().run(written)
    exec("\n    ".join(["def template(s):", *writer.lines]), writer.names)
    template: _Template = writer.names.pop("template")
    return template


class _Templates:
    def __init__(self, make: Callable[[], Any] | None = None) -> None:
        self._make = make
        self._templates: tuple[_Template, ...] = ()

    def found_for(self, numbers: Sequence[int]) -> Any:
        for template in self._templates:
            # Such as a division by zero, or a number too large for C.
            try:
                if (made := template(numbers)) is not None:
                    return made
            except ArithmeticError:
                pass
        return None

    def add(self, numbers: Sequence[int], make: Any) -> Any:
        template = _template(numbers, make)
        made = template(numbers)
        self._templates = (template, *self._templates[: _MOST_TEMPLATES - 1])
        return made

    def made_for(self, numbers: Sequence[int]) -> Any:
        return self.found_for(numbers) or self.add(numbers, self._make)


class Family(Generic[_Made]):
    """Things that differ only in some numbers. Those that have been seen to vary become sizes.

    It lets so many go by before it writes a template, and twice as many each time that was in vain.
    """

    def __init__(self, patience: int) -> None:
        self._templates = _Templates()
        self._least = self._patience = self._wait = patience
        self._first: Sequence[int] = ()
        self._varied: set[int] = set()

    def member(self, numbers: Sequence[int], make: Callable[[list[Any]], _Made]) -> _Made | None:
        """Return what `make` gives for the numbers; or None, if the caller has to make it."""
        made: _Made | None = self._templates.found_for(numbers)
        if made is not None:
            self._patience, self._wait = self._least, 0
            return made
        self._first = self._first or numbers
        self._varied |= {at for at, n in enumerate(numbers) if n != self._first[at] and n > 1}
        if self._wait > 0 or not self._varied:
            self._wait -= 1
            return None
        self._wait, self._patience = self._patience - 1, 2 * self._patience
        # A real fault is met again by the caller, whose message then has the numbers in it.
        with suppress(Exception):
            made = self._templates.add(numbers, lambda: make(self._sizes(numbers)))
        return made

    def _sizes(self, numbers: Sequence[int]) -> list[Any]:
        """Equal numbers are taken to stay equal. 0 and 1 are special to most rules, and stay."""
        by_value: dict[int, Size] = {}
        sizes: list[Any] = []
        for at, n in enumerate(numbers):
            size = number(at)
            varies = at in self._varied and n > 1 and size > 1
            sizes.append(
                by_value[n] if varies and by_value.setdefault(n, size) == size else int(size)
            )
        return sizes
