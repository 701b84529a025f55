"""Takes the paths that callers give, and writes files so that nobody ever sees half of one."""

import errno
import os
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from opreg.errors import ArgumentTypeError, FormatError, brief


def checked_path(given: str | os.PathLike[str]) -> Path:
    """Return a caller's path, refusing what the system would not take for one."""
    if not isinstance(given, str | os.PathLike):
        raise ArgumentTypeError(f"expected a path, not {brief(given)}")
    text = os.fsdecode(given)
    try:
        os.lstat(text)
    except ValueError as error:
        raise FormatError(f"{brief(text)} is not a path: {error}") from None
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise FormatError(f"{brief(text)} is not a path: {error.strerror}") from None
    return Path(text)


def write_atomically(files: Mapping[Path, bytes | Callable[[BinaryIO], object]]) -> None:
    """Write each file's bytes, or have a function do so. None is replaced until all are written.

    A symbolic link is written through, and a file that is replaced keeps its mode.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = Path(os.path.realpath(path))
            old = _status(target)
            if old and not stat.S_ISREG(old.st_mode):
                raise FormatError(f"cannot write {path}: it is not a regular file")
            drafts[target] = target.with_name(f".{os.urandom(8).hex()}.partial")
            # A draft is never open to more readers than the file that it replaces.
            opener = partial(os.open, mode=0o600 if old else 0o666)
            with open(drafts[target], "xb", opener=opener) as file:
                file.write(content) if isinstance(content, bytes) else content(file)
                file.flush()
                if old:
                    _take_permissions(file.fileno(), old)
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


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _take_permissions(descriptor: int, old: os.stat_result) -> None:
    # Only root may give a file away, but anyone may choose among their own groups.
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
