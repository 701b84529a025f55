"""Carries an op to any worker inside its tasks, so that none needs its files or any set-up."""

import io
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle

from opreg.backends.cpu.extras import anchor, carried_files, carried_path
from opreg.backends.cpu.ingredients import is_system
from opreg.backends.cpu.library import refuse_edited
from opreg.backends.cpu.native import on_one_thread
from opreg.base.locking import cached_property
from opreg.errors import KernelError
from opreg.interop.identity import Content, identity
from opreg.program.planner import run_call
from opreg.spec.binding import Arguments
from opreg.spec.built_ins import built_in, is_as_shipped
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array
from opreg.spec.registry import default_registry, register
from opreg.spec.vocabulary import Vocabulary

# The ops that tasks have registered in this process.
_delivered: set[OpSpec] = set()


class Shipped:
    """An op that pickles with its files and the users' ops that it names.

    A scheduler passes it on without unpacking it, and a local one needs no pickle at all.
    """

    def __init__(self, spec: OpSpec, vocabulary: Vocabulary) -> None:
        self.__dict__["spec"], self._vocabulary = spec, vocabulary
        self._token = spec.name, identity(spec, vocabulary)
        # Its files are read now, as they may be gone by the time that its tasks are sent.
        if not (
            is_as_shipped(spec)
            or any(callable(k and k.python) for k in (spec.kernel, *spec.platform_kernels))
        ):
            with suppress(UnsendableError):
                _ = self._parcel

    @cached_property
    def spec(self) -> OpSpec:
        """The op, in this process."""
        return built_in(self._parcel) if isinstance(self._parcel, str) else _unpack(self._parcel)[0]

    @cached_property
    def _parcel(self) -> str | bytes:
        if is_as_shipped(spec := self.spec):
            return spec.name
        callees = [op for op in Content(spec, self._vocabulary).callees if op is not spec]
        return _pack([*callees, spec])

    def __getstate__(self) -> dict[str, Any]:
        return {"_parcel": self._parcel, "_token": self._token}

    def __dask_tokenize__(self) -> Any:
        return self._token


class UnsendableError(KernelError):
    """An op holds something that cannot be pickled."""


@dataclass(frozen=True)
class Task:
    """Runs an op on blocks."""

    shipped: Shipped
    arguments: Arguments

    def __call__(self, *blocks: Any) -> Sequence[Any]:
        """Return all its outputs."""
        operands = [x if x is None else as_array(x) for x in blocks]
        # Dask already runs a task for each core.
        with on_one_thread():
            return run_call(self.shipped.spec, operands, self.arguments)

    def first(self, *blocks: Any) -> Any:
        """Return its first output."""
        return self(*blocks)[0]


def _pack(specs: Sequence[OpSpec]) -> bytes:
    """Each is a pickle of its own, as the next may name it."""
    # None stands for a folder.
    files: dict[str, bytes | None] = {}
    installed: set[Path] = set()

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: Any) -> str | None:
            if isinstance(value, Kernel):
                refuse_edited(spec, anchor(value))
                files.update({os.fspath(x): held for x, held in carried_files(value).items()})
                named = (*value.include_dirs, *value.libraries, *value.library_dirs)
                installed.update(x for x in named if isinstance(x, Path) and is_system(x))
            if not isinstance(value, Path) or not value.exists() or value in installed:
                return None
            path = carried_path(value)
            files.setdefault(os.fspath(path), path.read_bytes() if path.is_file() else None)
            return os.fspath(path)

    pickles = []
    for spec in specs:
        try:
            Packer(stream := io.BytesIO()).dump(spec.replace(twin=None))
        except (pickle.PicklingError, TypeError, OSError) as error:
            raise UnsendableError(f"{spec.name}: it cannot be sent to workers: {error}") from error
        pickles.append(stream.getvalue())
    return pickle.dumps((pickles, files))


@cache
def _unpack(parcel: bytes) -> tuple[OpSpec, TemporaryDirectory[str]]:
    """Return the op, and the folder that its files are in for as long as the process lives."""
    (pickles, files), folder = pickle.loads(parcel), TemporaryDirectory(prefix="opreg-")

    def moved(name: str) -> Path:
        return Path(folder.name, *Path(name).parts[1:])

    for name, content in files.items():
        moved(name).parent.mkdir(parents=True, exist_ok=True)
        moved(name).mkdir(exist_ok=True) if content is None else moved(name).write_bytes(content)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Path:
            return moved(name)

    for pickled in pickles:
        spec = Unpacker(io.BytesIO(pickled)).load()
        # A Python kernel finds the ops that it calls by name. A worker's own stay as they are.
        own = default_registry.get(spec.name)
        if pickled is not pickles[-1] and (not own or own in _delivered or is_as_shipped(own)):
            _delivered.add(register(spec, replace=True))
    return spec, folder
