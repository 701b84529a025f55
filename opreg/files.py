"""Writes files so that nobody ever sees half of one."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO


def write_atomically(files: Mapping[Path, bytes | Callable[[BinaryIO], object]]) -> None:
    """Write each file's bytes, or have a function do so. None is replaced until all are written."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()
            drafts[target] = target.with_name(f".{os.urandom(8).hex()}.partial")
            with drafts[target].open("xb") as file:
                file.write(content) if isinstance(content, bytes) else content(file)
                file.flush()
                os.fsync(file.fileno())
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
