"""opreg's own specs, each read when it is first wanted."""

import copyreg
import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

from opreg.base.locking import registry_lock
from opreg.base.paths import kernel_library, specs_folder
from opreg.spec.loader import read_spec, strings_in
from opreg.spec.model import OpSpec

# Each op's folder. A Path for every file would add a tenth to the time of an import.
FOLDERS = {
    file.removesuffix(".toml"): folder
    for folder, _, files in os.walk(specs_folder())
    for file in files
    if file.endswith(".toml")
}
# The others are only for rules to call.
LISTED = [name for name, folder in FOLDERS.items() if not folder.endswith("prepared")]

# Every registry gets the same spec, and so shares its plans.
_read: dict[str, OpSpec] = {}
# Those that `register_kernel` made from them.
_extended: WeakSet[OpSpec] = WeakSet()


def file_of(name: str) -> Path:
    """Return the spec file of opreg's own op of this name."""
    return Path(FOLDERS[name], f"{name}.toml")


def built_in(name: str) -> OpSpec:
    """Return opreg's own op of this name, as it is shipped."""
    with registry_lock:
        if name not in _read:
            _read[name] = read_spec(file_of(name), kernel_library())
        return _read[name]


def is_as_shipped(spec: OpSpec) -> bool:
    """Return whether every process has this spec, under its name."""
    return _read.get(spec.name) is spec


def is_built_in(spec: OpSpec) -> bool:
    """Return whether the spec is opreg's own, perhaps with platform kernels added."""
    return is_as_shipped(spec) or spec in _extended


def family_of(spec: OpSpec) -> str | None:
    """Return the folder of a built-in op's spec."""
    return file_of(spec.name).parent.name if is_built_in(spec) else None


def gives_way(spec: OpSpec) -> bool:
    """Return whether a user's op may take this one's names without saying `replace`."""
    return is_as_shipped(spec) and spec.name not in released("reserved")


def with_kernels(spec: OpSpec, kernels: Sequence[Any], aliases: Sequence[str]) -> OpSpec:
    """Return the op with these platform kernels and aliases, and built in if it was."""
    changed = spec.replace(platform_kernels=kernels, aliases=aliases)
    if is_built_in(spec):
        _extended.add(changed)
    return changed


def mentioning(words: Collection[str], names: Collection[str] = LISTED) -> Iterator[str]:
    """Yield at least those of the ops that have one of the words as an alias or in a claim."""
    return (name for name in [*names] if not strings_in(file_of(name)).isdisjoint(words))


@cache
def released(kind: str) -> frozenset[str]:
    """Return names that a release has fixed the meaning of. The file says what each kind is."""
    import json  # late, as few programs get here

    return frozenset(
        json.loads((specs_folder() / "released.json").read_bytes())[kind]["ops"].split()
    )


def _reduce(spec: OpSpec) -> tuple[Any, ...]:
    """A built-in op is pickled by name, and so is still the built-in op wherever it arrives."""
    if spec in _extended:
        return with_kernels, (built_in(spec.name), spec.platform_kernels, spec.aliases)
    return (built_in, (spec.name,)) if is_as_shipped(spec) else spec.__reduce__()


copyreg.pickle(OpSpec, _reduce)
