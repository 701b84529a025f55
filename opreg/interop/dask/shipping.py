"""Carries an op to any worker inside its tasks, so that none needs its files or any set-up."""

import io
import os
import pickle
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle

from opreg.backends.cpu.extras import anchor, carried_files, carried_path
from opreg.backends.cpu.ingredients import is_system
from opreg.backends.cpu.library import refuse_edited
from opreg.base.locking import cached_property
from opreg.errors import KernelError
from opreg.spec.built_ins import built_in, is_as_shipped
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec


class Shipped:
    """An op that pickles with its files. A scheduler passes it on without unpacking it."""

    def __init__(self, spec: OpSpec) -> None:
        self.__dict__["spec"] = spec

    @cached_property
    def spec(self) -> OpSpec:
        """The op, in this process."""
        return built_in(self._parcel) if isinstance(self._parcel, str) else _unpack(self._parcel)[0]

    @cached_property
    def _parcel(self) -> str | bytes:
        return self.spec.name if is_as_shipped(self.spec) else _pack(self.spec)

    def __getstate__(self) -> dict[str, Any]:
        return {"_parcel": self._parcel}

    def __dask_tokenize__(self) -> str:
        return self._parcel if isinstance(self._parcel, str) else sha256(self._parcel).hexdigest()


def _pack(spec: OpSpec) -> bytes:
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

    stream = io.BytesIO()
    try:
        Packer(stream).dump(spec.replace(twin=None))
    except (pickle.PicklingError, TypeError, OSError) as error:
        raise KernelError(f"{spec.name}: it cannot be sent to workers: {error}") from error
    return pickle.dumps((stream.getvalue(), files))


@cache
def _unpack(parcel: bytes) -> tuple[OpSpec, TemporaryDirectory[str]]:
    """Return the op, and the folder that its files are in for as long as the process lives."""
    (pickled, files), folder = pickle.loads(parcel), TemporaryDirectory(prefix="opreg-")

    def moved(name: str) -> Path:
        return Path(folder.name, *Path(name).parts[1:])

    for name, content in files.items():
        moved(name).parent.mkdir(parents=True, exist_ok=True)
        moved(name).mkdir(exist_ok=True) if content is None else moved(name).write_bytes(content)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Path:
            return moved(name)

    return Unpacker(io.BytesIO(pickled)).load(), folder
