"""Keeps the module paths of release 0.1.0 working, since programs and pickles name them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "opreg.builder": "opreg.calls.builder",
    "opreg.config": "opreg.calls.config",
    "opreg.eager": "opreg.calls.eager",
    "opreg.executor": "opreg.calls.executor",
    "opreg.inference": "opreg.spec.inference",
    "opreg.paths": "opreg.base.paths",
    "opreg.registry": "opreg.spec.registry",
    "opreg.runtime": "opreg.backends.cpu",
    "opreg.runtime.native": "opreg.backends.cpu.native",
    "opreg.runtime.prebuild": "opreg.backends.cpu.prebuild",
    "opreg.workspace": "opreg.base.workspace",
}


class _Finder:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave that to Python."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


# First, or `opreg.runtime.native` would be found as a file, and run a second time.
sys.meta_path.insert(0, _Finder())
