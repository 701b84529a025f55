"""The mapping from op names to specs."""

import copyreg
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint
from typing import Any

from opreg.errors import ArgumentTypeError, SpecError, UnknownOpError, brief, did_you_mean
from opreg.files import checked_path
from opreg.locking import registry_lock
from opreg.paths import kernel_library, specs_folder
from opreg.plugins import installed_plugins, run_plugin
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
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Registry, (), vars(self.copy())

    def register(self, *specs: OpSpec, replace: bool = False) -> None:
        """Add all the specs, or none. A name in use is an error unless `replace` is set."""
        with self._ready():
            self._check_names_are_free(specs, replace)
            replaced = {spec.name for spec in specs}
            kept = {name: spec for name, spec in self._specs.items() if spec.name not in replaced}
            self._specs = kept | {n: spec for spec in specs for n in (spec.name, *spec.aliases)}
            self._notify()

    def _mentioning(self, words: Iterable[str]) -> list[OpSpec]:
        """Return the specs, less any that are unread and quote none of the words in their files."""
        with self._ready():
            self._read_mentioning(set(words))
            return list(dict.fromkeys(self._specs.values()))

    def _read_mentioning(self, words: set[str]) -> None:
        for op in [op for op in self._unread if not words.isdisjoint(_quoted_in(op))]:
            self._read(op)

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
            self._specs, self._unread = dict(earlier._specs), dict(earlier._unread)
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
                if owner and is_built_in(owner) and owner.name not in _FIRST_OPS:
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
            if name in self._unread:
                self._read(name)
            else:
                # An alias can only be in a file whose text has it, and searching beats parsing.
                self._read_mentioning({name})
            return self._specs.get(name)


def built_in(name: str) -> OpSpec:
    """Return opreg's own op of this name, whatever has been registered."""
    with registry_lock:
        if name not in _built_in:
            _built_in[name] = read_spec(_BUILT_IN_FILES[name], kernel_library())
        return _built_in[name]


@cache
def _quoted_in(op: str) -> frozenset[str]:
    return frozenset(_BUILT_IN_FILES[op].read_text("utf-8").split('"'))


def is_built_in(spec: OpSpec) -> bool:
    """Return whether the spec is opreg's own, unchanged."""
    return _built_in.get(spec.name) is spec


def has_built_in_kernel(spec: OpSpec) -> bool:
    """Return whether the spec is opreg's own, or was made from it as `register_kernel` does."""
    return spec.name in _built_in and _built_in[spec.name].kernel is spec.kernel


# A built-in op is pickled by name, and so is still the built-in op wherever it arrives.
copyreg.pickle(
    OpSpec, lambda spec: (built_in, (spec.name,)) if is_built_in(spec) else spec.__reduce__()
)

# Every registry gets the same spec, and so shares its plans.
_built_in: dict[str, OpSpec] = {}
_BUILT_IN_FILES = {file.stem: file for file in specs_folder().rglob("*.toml")}
# Any other built-in op came later, when a user's op may already have had its name. So it gives way.
_FIRST_OPS = frozenset(
    """Pow abs add broadcast_to cast col2im depth_to_space divide global_pool global_pool_bp greater
    greater_equal im2col im2col_bp ismax log maximum minimum multiply reduce_max reduce_max_bp
    reduce_mean reduce_mean_bp reduce_min reduce_min_bp reduce_norm1 reduce_norm1_bp reduce_norm2
    reduce_norm2_bp reduce_sum reduce_sum_bp sign space_to_depth subtract sum_to where""".split()
)


default_registry = Registry()
default_registry._unread = {
    name: None for name, file in _BUILT_IN_FILES.items() if file.parent.name != "prepared"
}
default_registry._waiting_plugins = installed_plugins()


def chosen(registry: Registry | None) -> Registry:
    """Return the registry that a `registry=` argument means."""
    return default_registry if registry is None else registry


def find_for_rule(name: str, registry: Registry | None, caller: OpSpec | None = None) -> OpSpec:
    """Return an op for a gradient or a graph, which can count on the default registry's too."""
    if caller and caller.name == name:
        return caller
    return registry[name] if registry is not None and name in registry else default_registry[name]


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
        extended = spec.replace(platform_kernels=(kernel, *spec.platform_kernels))
        return register(extended, registry=registry, replace=True)
