"""Reads spec files."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from opreg.errors import SpecError, about
from opreg.spec.fields import as_path, spec_folder
from opreg.spec.kernel import Kernel, as_kernel, check_exists
from opreg.spec.model import OpSpec
from opreg.spec.python_file import PythonFile

FORMAT = 1
MAX_BYTES = 256 * 1024
MAX_BORROWING = 8

# The fields that may be taken from another spec. None of them names a file.
_LENT = (
    "types",
    "iargs",
    "targs",
    "bargs",
    "args",
    "inputs",
    "let",
    "require",
    "outputs",
    "independent",
    "traits",
    "tolerance",
    "draw",
)


def spec_files(path: Path) -> list[Path]:
    """Return the file itself, or the spec files in a folder and the folders below it."""
    if not os.path.isdir(path):  # noqa: PTH112
        return [path]
    if not (files := specs_under(path)):
        raise SpecError(f"{path}: this folder has no .toml spec")
    return files


def specs_under(folder: Path) -> list[Path]:
    """Return the spec files in a folder and the folders below it, which may be none."""
    return sorted(
        file
        for file in folder.rglob("*.[tT][oO][mM][lL]")
        if file.name.lower() != "pyproject.toml"
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


@cache
def strings_in(path: Path) -> frozenset[str]:
    """Return at least the strings in a spec file that never changes, far sooner than parsing."""
    return frozenset(path.read_text("utf-8").split('"'))


def read_spec(path: Path, library: Path | None = None) -> OpSpec:
    """Return the spec in a file. If given, `library` holds its C kernel ready built."""
    with about(str(path)):
        fields = _read_toml(path)
        if "format" not in fields:
            raise SpecError(
                f"format: this field is required; start the file with format = {FORMAT}"
            )
        if type(fields["format"]) is not int or fields["format"] != FORMAT:
            raise SpecError(f"format: this opreg reads format {FORMAT}, not {fields['format']!r}")
        fields = {name: _borrowing(path, name, value) for name, value in fields.items()}
        token = spec_folder.set(path.parent)
        try:
            if library and "kernel" in fields:
                with about("kernel"):
                    fields["kernel"] = _prebuilt(fields["kernel"], library)
            return _with_its_files(OpSpec(**fields))
        finally:
            spec_folder.reset(token)


def _borrowing(path: Path, field: str, value: Any, depth: int = 0) -> Any:
    """Return a field, with what another spec has for it in place of `from = "other.toml"`."""
    if field not in _LENT or not _lender(value):
        return value
    with about(f"{field}: {_lender(value)}"):
        if depth == MAX_BORROWING:
            raise SpecError(f"from may lead through {MAX_BORROWING} files, but this goes on")
        lender = as_path(_lender(value), path.parent)
        lent = _borrowing(lender, field, _read_toml(lender).get(field), depth + 1)
        if not isinstance(lent, list | dict):
            raise SpecError(f"it has no {field}")
        if isinstance(lent, dict) and isinstance(value, dict):
            return lent | {key: item for key, item in value.items() if key != "from"}
        own = value if isinstance(value, list) else [value]
        if not isinstance(lent, list) or len(own[0]) > 1:
            raise SpecError("in a list, from must be the first item, with no other key")
        return [*lent, *own[1:]]


def _lender(value: Any) -> Any:
    first = value[0] if isinstance(value, list) and value else value
    return first.get("from") if isinstance(first, dict) else None


def _with_its_files(spec: OpSpec) -> OpSpec:
    """Refuse now a file that would be missed only at a call. A library may be yet to be built."""
    if isinstance(spec.twin, PythonFile):
        with about("twin"):
            check_exists(spec.twin.path)
    for kernel in filter(None, (spec.kernel, *spec.platform_kernels)):
        with about("kernel"):
            if isinstance(kernel.python, PythonFile):
                check_exists(kernel.python.path)
            elif not kernel.library:
                kernel.check_files()
    return spec


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise SpecError(f"a spec may have {MAX_BYTES} bytes, but this file has more")
        return tomllib.loads(content.decode("utf-8-sig"))
    except SpecError:
        raise
    except OSError as error:
        raise SpecError(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise SpecError(f"save the file as UTF-8: {error}") from None
    except ValueError as error:
        raise SpecError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise SpecError("not valid TOML: it nests too deeply") from None


def _prebuilt(declared: Any, library: Path) -> Kernel:
    kernel: Kernel = Kernel(**declared) if isinstance(declared, dict) else as_kernel(declared)
    return kernel.model_copy(update={"library": library}) if kernel.has_c else kernel
