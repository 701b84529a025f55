"""The mapping from op names to specs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import EntryPoint
from typing import Any

from opreg.base.files import checked_path
from opreg.base.locking import registry_lock
from opreg.base.plugins import installed_plugins, run_plugin
from opreg.errors import ArgumentTypeError, SpecError, UnknownOpError, brief, did_you_mean
from opreg.spec import built_ins
from opreg.spec.built_ins import built_in, is_built_in
from opreg.spec.kernel import Kernel
from opreg.spec.loader import read_spec, spec_files
from opreg.spec.model import OpSpec


class Registry(Mapping[str, OpSpec]):
    """Specs by name or alias. Iteration gives the names, sorted, without aliases.

    A new registry is empty; `default_registry.copy()` starts with the built-in ops.

    >>> import opreg
    >>> opreg.default_registry["Mul"].name
    'multiply'
    >>> "multiply" in Registry()
    False
    """

    # The built-in ops that `register_kernel` has added to, even if their names were since taken.
    _extended: Mapping[str, OpSpec] = {}
    _edition: "Edition | None" = None

    def __init__(self) -> None:
        self._specs: dict[str, OpSpec] = {}
        # The names of the built-in ops that nothing has asked for yet.
        self._unread: dict[str, None] = {}
        self._waiting_plugins: list[EntryPoint] = []
        self._plugin_failures: list[str] = []
        self._on_change: list[Callable[[], None]] = []

    def __getitem__(self, name: str) -> OpSpec:
        spec = self._find(name)
        if spec is None:
            raise UnknownOpError.worded_later(lambda: self._describe_miss(name))
        return spec

    def _describe_miss(self, name: str) -> str:
        hint = did_you_mean(name, self) if isinstance(name, str) else ""
        return "\n  ".join([f"unknown op {brief(name)}{hint}", *self._plugin_failures])

    def __contains__(self, name: object) -> bool:
        return self._find(name) is not None

    def __iter__(self) -> Iterator[str]:
        with self._ready():
            return iter(sorted({*self._unread, *(spec.name for spec in self._specs.values())}))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Registry of {len(self)} ops>"

    def copy(self) -> "Registry":
        """Return a registry with the same ops, which can be changed without touching this one."""
        twin = Registry()
        with self._ready():
            twin._specs, twin._unread = dict(self._specs), dict(self._unread)
            twin._extended = self._extended
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Registry, (), vars(self.copy())

    def register(self, *specs: OpSpec, replace: bool = False) -> None:
        """Add all the specs, or none. A name in use is an error unless `replace` is set."""
        with self._ready():
            self._check_names_are_free(specs, replace)
            if any(name in self._specs for spec in specs for name in (spec.name, *spec.aliases)):
                self._end_edition()
            self._extended = {**self._extended, **{s.name: s for s in specs if is_built_in(s)}}
            replaced = {spec.name for spec in specs}
            kept = {name: spec for name, spec in self._specs.items() if spec.name not in replaced}
            self._specs = kept | {n: spec for spec in specs for n in (spec.name, *spec.aliases)}
            for spec in specs:
                if spec.body and not spec.body.home and not is_built_in(spec):
                    spec.body.home = self._current(), default_registry._current()
            self._notify()

    def _current(self) -> "Edition":
        if edition := self._edition:
            return edition
        with self._ready():
            self._edition = self._edition or Edition(self)
            return self._edition

    def _end_edition(self) -> None:
        if self._edition:
            self._edition.kept, self._edition = self.copy(), None

    def _lists(self, name: str) -> bool:
        return name in self._specs or name in self._unread

    def _read_specs(self) -> list[OpSpec]:
        with self._ready():
            return list(dict.fromkeys(self._specs.values()))

    def _read(self, op: str) -> None:
        spec = built_in(op)
        self._specs.update(dict.fromkeys((spec.name, *spec.aliases), spec))
        del self._unread[op]

    @contextmanager
    def _ready(self) -> Iterator[None]:
        """Hold the lock, once the plugins have run.

        They wait for the registry's first use, as a plugin may be what is importing opreg.
        """
        with registry_lock:
            plugins, self._waiting_plugins = self._waiting_plugins, []
            for plugin in plugins:
                before = self.copy()
                if failure := run_plugin(plugin):
                    self._restore(before)
                    self._plugin_failures.append(failure)
            yield

    def _restore(self, earlier: "Registry") -> None:
        with registry_lock:
            self._end_edition()
            self._specs, self._unread = dict(earlier._specs), dict(earlier._unread)
            self._extended = earlier._extended
            self._notify()

    def _notify(self) -> None:
        for notify in self._on_change:
            notify()

    def _check_names_are_free(self, specs: Iterable[OpSpec], replace: bool) -> None:
        new: dict[str, OpSpec] = {}
        for spec in specs:
            if not isinstance(spec, OpSpec):
                raise SpecError(f"expected an OpSpec, not {brief(spec)}; opreg.load reads a file")
            for name in (spec.name, *spec.aliases):
                if name in new:
                    raise SpecError(f"{spec.name}: two of the specs are named {name!r}")
                new[name] = spec
                owner = self._find(name)
                if owner and built_ins.gives_way(owner):
                    continue
                if owner and owner.name != spec.name:
                    raise SpecError(f"{spec.name}: {name!r} already names the op {owner.name}")
                if owner and not replace:
                    raise SpecError(
                        f"{name} is already registered; pass replace=True to replace it"
                    )

    def _find(self, name: object) -> OpSpec | None:
        if not isinstance(name, str):
            return None
        if spec := self._specs.get(name):
            return spec
        with self._ready():
            # If it is no op's main name, it may be an alias.
            for op in (
                [name] if name in self._unread else built_ins.mentioning({name}, self._unread)
            ):
                self._read(op)
            return self._specs.get(name)


class Edition:
    """A registry's names: live until one is given a new meaning, and from then on as they were."""

    def __init__(self, registry: Registry) -> None:
        self._live = self.kept = registry

    def get(self, name: str) -> OpSpec | None:
        """Return the op. A name that was free takes the first meaning that it is found with."""
        if (spec := self.kept._find(name)) is None and (spec := self._live._find(name)):
            spec = self.kept._specs.setdefault(name, spec)
        return spec


default_registry = Registry()
default_registry._unread = dict.fromkeys(built_ins.LISTED)
default_registry._waiting_plugins = installed_plugins()


def chosen(registry: Registry | None) -> Registry:
    """Return the registry that a `registry=` argument means."""
    return default_registry if registry is None else registry


def register(spec: OpSpec, *, registry: Registry | None = None, replace: bool = False) -> OpSpec:
    """Add an op that was declared in Python, and return its spec.

    >>> spec = OpSpec(
    ...     name="transposed",
    ...     inputs=[{"name": "x", "type": "float32", "shape": "[M, N]"}],
    ...     outputs=[{"name": "y", "type": "float32", "shape": lambda M, N: (N, M)}],
    ... )
    >>> register(spec, registry=Registry())
    <OpSpec transposed>
    """
    chosen(registry).register(spec, replace=replace)
    return spec


def load(
    path: str | os.PathLike[str],
    *,
    registry: Registry | None = None,
    replace: bool = False,
    library: str | os.PathLike[str] | None = None,
) -> tuple[OpSpec, ...]:
    """Add the op in a spec file, or all those in a folder, and return their specs.

    A C kernel is compiled on its first call, unless `library` holds it ready built. A spec's Python
    files and its kernel are code that runs in your process: load only what you trust.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"expected the path of a spec file or folder, not {brief(path)}")
    prebuilt = None if library is None else checked_path(library).absolute()
    specs = tuple(read_spec(file, prebuilt) for file in spec_files(checked_path(path)))
    chosen(registry).register(*specs, replace=replace)
    return specs


def register_kernel(name: str, kernel: Kernel | Any, *, registry: Registry | None = None) -> OpSpec:
    """Give an op another kernel, which runs in place of the others whenever its `when` holds.

    >>> registry = default_registry.copy()
    >>> kernel = Kernel(python=lambda x: abs(x), when="x.size < 10")
    >>> len(register_kernel("abs", kernel, registry=registry).platform_kernels)
    1
    """
    with registry_lock:
        spec = chosen(registry)[name]
        # A user's op may have taken an alias of a built-in one.
        aliases = [alias for alias in spec.aliases if chosen(registry).get(alias) is spec]
        extended = built_ins.with_kernels(spec, (kernel, *spec.platform_kernels), aliases)
        return register(extended, registry=registry, replace=True)
