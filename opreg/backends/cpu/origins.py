"""The note in which a prebuilt library says what an op's kernel was made from."""

import json
from collections.abc import Iterator
from pathlib import Path

from opreg.backends.cpu.extras import anchor, built_files, has_extras
from opreg.backends.cpu.ingredients import (
    BESIDE,
    SYSTEM,
    Record,
    beside,
    changes,
    digest,
    located,
)
from opreg.spec.kernel import Kernel


def origin(kernel: Kernel, read: Record) -> str:
    """Return the source's digest, a record of the user's other files, and what the spec led to."""
    source = anchor(kernel)
    files = {
        name if name.startswith(BESIDE) else beside(name, source): held
        for name, held in read.items()
        if not name.startswith(SYSTEM)
    }
    return json.dumps([files.pop(BESIDE + source.name, None), files, *_named(kernel).values()])


def differences(kernel: Kernel, note: str) -> Iterator[str]:
    """Yield what now holds something else than the note says. A file that is absent does not."""
    source, (built_from, files, *named) = anchor(kernel), json.loads(note)
    for name, held in changes({BESIDE + source.name: built_from} | files, source).items():
        if held:
            yield located(name, source)
    yield from (str(name) for name, held in _named(kernel).items() if held not in named)


def _named(kernel: Kernel) -> dict[Path | str, str]:
    """Return a digest of each thing that the spec brings in, as it may come to name others."""
    named: dict[Path | str, bytes] = {"kernel.code": kernel.code.encode()} if kernel.code else {}
    if names := [library for library in kernel.libraries if isinstance(library, str)]:
        named["kernel.libraries"] = repr(names).encode()
    files = built_files(kernel) if has_extras(kernel) else {}
    return {name: digest(content) for name, content in (*named.items(), *files.items())}
