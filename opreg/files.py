"""Writes files so that nobody ever sees half of one."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from opreg.errors import FormatError


def write_atomically(files: Mapping[Path, bytes | Callable[[BinaryIO], object]]) -> None:
    """Write each file's bytes, or have a function do so. None is replaced until all are written."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()
            if target.exists() and not target.is_file():
                raise FormatError(f"cannot write {path}: it is not a regular file")
            drafts[target] = target.with_name(f".{os.urandom(8).hex()}.partial")
            with drafts[target].open("xb") as file:
                file.write(content) if isinstance(content, bytes) else content(file)
                file.flush()
                os.fsync(file.fileno())
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        names = ", ".join(map(str, files))
        raise FormatError(f"cannot write {names}: {error.strerror or error}") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
