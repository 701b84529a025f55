"""Resolves an op's name where it was written.

In a built-in op's rule, an importer's mapping, a pass or an operator it means the built-in op. In a
user's rule it means what the registry held, and goes on meaning that to whatever has kept it.
"""

from collections.abc import Collection
from typing import NamedTuple, Self

from opreg.errors import UnknownOpError
from opreg.spec import built_ins
from opreg.spec.body import Body
from opreg.spec.model import OpSpec
from opreg.spec.registry import Edition, Registry, chosen, default_registry


class Vocabulary(NamedTuple):
    """A registry's names, and behind them the default one's, before any is given a new meaning."""

    own: Edition
    default: Edition

    @classmethod
    def of(cls, registry: Registry | None) -> Self:
        """Return the vocabulary of now."""
        return cls(chosen(registry)._current(), default_registry._current())

    @classmethod
    def in_body(cls, body: Body) -> Self:
        """Return the one in which a body was first registered, or else that of now."""
        return cls(*body.home) if body.home else cls.of(None)

    def built_in(self, name: str) -> OpSpec:
        """Return opreg's own op, with any kernels that were registered for it."""
        kept = self.own.kept if self.own.kept._lists(name) else self.default.kept
        return kept._extended.get(name) or built_ins.built_in(name)

    def registered(self, name: str) -> OpSpec:
        """Return the op that a user means."""
        return self.own.get(name) or self.default.get(name) or default_registry[name]

    def in_rule(self, author: OpSpec, name: str) -> OpSpec:
        """Return the op that a rule of this one means."""
        if name == author.name:
            return author
        unlisted = name in built_ins.FOLDERS and name not in built_ins.LISTED
        if built_ins.is_built_in(author) or (unlisted and not any(e.get(name) for e in self)):
            return self.built_in(name)
        return self.registered(name)

    def stored(self, name: str, is_built_in: bool | None) -> OpSpec:
        """Return the op that a file or pickle means. Those of release 0.1.0 do not say whose."""
        if is_built_in and name in built_ins.LISTED:
            return self.built_in(name)
        spec = self.registered(name)
        may_be_ours = is_built_in is None and name in built_ins.released("unmarked")
        if is_built_in or (built_ins.is_built_in(spec) and not may_be_ours):
            whose = "a built-in op of a later opreg" if is_built_in else "a user's op"
            raise UnknownOpError(f"{name!r} was stored as {whose}, which is not registered")
        return spec

    def claiming(self, words: Collection[str]) -> list[OpSpec]:
        """Return the users' ops, and at least those built-in ones that claim one of these."""
        users = (s for s in self.own.kept._read_specs() if not built_ins.is_built_in(s))
        return [*users, *map(self.built_in, built_ins.mentioning(words))]
