"""A graph's calls, as far as they can be planned at once, and the programs made of them so far.

Most graphs are one stage. One ends at the calls that have to be run alone: those whose kernels find
sizes, and those with an argument that may be new in every run.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

from opreg.backends.key import Layout, kind_and_numbers, layout
from opreg.base.float_mode import in_standard_mode
from opreg.dtypes import Array
from opreg.graph.alone import Vocabularies, must_run_alone
from opreg.graph.lowering import Lowering
from opreg.graph.node import name_of
from opreg.program.call import SMALL, Call, ancestors, is_fixed, is_shape
from opreg.program.constants import settled
from opreg.program.executable import Executable
from opreg.program.passes import apply_passes
from opreg.program.passes.folding import Folded
from opreg.program.rewriting import Draft
from opreg.shapes.templates import Family, later
from opreg.spec.tracer import Value

MAX_REMEMBERED = 64


def remember(cache: dict[Any, Any], key: Any, value: Any) -> None:
    """Add to a bounded cache. Evicting by hash, as if at random, keeps most of a long cycle."""
    keys = list(cache)
    if len(keys) >= MAX_REMEMBERED:
        cache.pop(keys[hash(key) % len(keys)], None)
    cache[key] = value


class Planned(NamedTuple):
    """A program that gives the results; or else the nodes of these names, and then what follows."""

    program: Executable
    names: Sequence[str] = ()
    alone: Sequence[Call] = ()
    next: Stage | None = None


class Stage:
    """A program is kept for each set of input layouts, and of the values that decide arguments.

    From the second set on, it is made on sizes, and later ones are filled in from its template.
    """

    def __init__(
        self,
        calls: Sequence[Call],
        results: Sequence[Value],
        names: Vocabularies,
        folded: Folded | None,
    ) -> None:
        self._calls, self._results, self._names, self._folded = calls, results, names, folded
        own = set(calls)
        read = dict.fromkeys([*(x for call in calls for x in call.needs()), *results])
        self._sources = [x for x in read if x.origin not in own]
        self._alone = alone = set(filter(must_run_alone, calls))
        deciders = (x for call in calls if call not in alone for x in call.deciders())
        self._deciding = set(
            ancestors(
                deciders, lambda c: is_shape(c) or c in alone or c not in own or not c.is_pure
            )
        )
        given = [x for x in self._sources if not is_fixed(x)]
        # The names of the arrays that a run must have.
        self.needs = [*map(name_of, given)]
        self._laid_out = [name_of(x) for x in given if x.origin.kind != "variable"]
        self._hashed = [name_of(x) for x in given if x.origin in self._deciding]
        self._programs: dict[tuple[Any, ...], Planned] = {}
        self._families: dict[tuple[Any, ...], Family[Planned]] = {}
        self._later: dict[tuple[Call, ...], Stage] = {}

    def planned(
        self,
        values: Mapping[str, Array],
        check: Callable[[Mapping[str, Array]], None] = lambda _: None,
    ) -> Planned:
        """Return the program for these arrays, which are checked if it is new."""
        key = (
            *(layout(values[name]) for name in self._laid_out),
            *(sha256(values[name].tobytes()).digest() for name in self._hashed),
        )
        planned = self._programs.get(key)
        if planned is None:
            check(values)
            planned = in_standard_mode(self._resized, values) or in_standard_mode(
                self._plan, values
            )
            remember(self._programs, key, planned)
        return planned

    def _resized(self, values: Mapping[str, Array]) -> Planned | None:
        """Short lists of integers that decide arguments may vary, as the shapes of the rest may."""
        laid_out = [name for name in self._laid_out if name not in self._hashed]
        kinds, numbers = kind_and_numbers([values[name] for name in laid_out])
        lists = []
        for name in self._hashed:
            if (x := values[name]).dtype in ("int32", "int64") and x.size <= SMALL:
                lists.append(name)
                numbers += x.ravel().tolist()
            kinds.append((x.shape, name in lists or sha256(x.tobytes()).digest()))
        if (family := self._families.get(key := tuple(kinds))) is None:
            remember(self._families, key, family := Family(patience=1))

        def on_sizes(sizes: Sequence[Any]) -> Planned:
            left = iter(sizes)
            given = {name: Layout.like(values[name], left) for name in laid_out}
            for name in lists:
                x = values[name]
                given[name] = settled([*islice(left, x.size)], x.dtype).reshape(x.shape)
            return self._plan({**values, **given})  # type: ignore[no-any-return]

        return family.member(numbers, on_sizes)

    def _plan(self, values: Mapping[str, Any]) -> Any:
        with closing(Draft(*self._names)) as draft:
            lowering = Lowering(draft, self._deciding, self._alone)
            lowering.lower(self._sources, self._calls, values)
            if not (alone := lowering.left_alone):
                return later(Planned, self._program(draft, lowering, self._results))
            # Whatever can wait does, so that it is optimised along with what reads it.
            roots = [*(x for call in alone for x in call.needs()), *lowering.effects]
            done = {*ancestors(roots, lambda call: call not in lowering.lowered)} & lowering.lowered
            rest = tuple(call for call in self._calls if call not in done and call not in alone)
            read = (*(x for call in (*alone, *rest) for x in call.needs()), *self._results)
            handed = [x for x in dict.fromkeys(read) if x.origin in done]
            if rest not in self._later:
                self._later[rest] = Stage(rest, self._results, self._names, self._folded)
            program = self._program(draft, lowering, handed)
            return later(Planned, program, [*map(name_of, handed)], alone, self._later[rest])

    def _program(self, draft: Draft, lowering: Lowering, results: Sequence[Value]) -> Executable:
        draft.results = lowering.values_of(results)
        draft.prune()
        if self._folded is not None:
            apply_passes(draft, self._folded)
        return Executable(draft)
