"""The command itself."""

import argparse
import re
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from opreg.cli.common import Command, Outcome, find_op
from opreg.cli.new.copying import copy_of
from opreg.errors import ArgumentError
from opreg.spec import built_ins
from opreg.spec.fields import check_name
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry

_TEMPLATES = Path(__file__).with_name("templates")


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--like", dest="op", metavar="OP", help="start from a copy of this op")


def _filled(template: str, name: str) -> str:
    return Template((_TEMPLATES / f"{template}.in").read_text()).substitute(name=name)


def _mentions(spec: OpSpec, name: str) -> bool:
    """Return whether a copy's files would use the name for another op, as by calling it."""
    files = copy_of(spec, "X").values()
    return any(re.search(rf"\b{name}(\b|_)", text) for text in files)


def _new(options: argparse.Namespace) -> Outcome:
    folder = Path(options.name)
    name = check_name(folder.name)
    original = None if options.op is None else find_op(options)
    owner = default_registry.get(name)
    is_taken = original and (owner or name in built_ins.FOLDERS) and _mentions(original, name)
    if is_taken or (owner and not built_ins.gives_way(owner)):
        raise ArgumentError(f"there already is an op named {name}; choose another name")
    if name.lower() in ("pyproject", "pytest"):
        raise ArgumentError(
            f"{name}.toml would be taken for a tool's settings; choose another name"
        )
    if original:
        files = copy_of(original, name) | {f"test_{name}.py": _filled("test_copy.py", name)}
    else:
        templates = ("NAME.c", "NAME.toml", "test_NAME.py", "twin.py")
        files = {file.replace("NAME", name): _filled(file, name) for file in templates}
    try:
        if folder.exists():
            raise ArgumentError(f"{folder} already exists")
        with TemporaryDirectory(dir=folder.parent, prefix=".") as temporary:
            draft = Path(temporary, name)
            draft.mkdir()
            for file, text in files.items():
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                (draft / file).write_text(text, "utf-8", "surrogateescape")
            draft.rename(folder)
    except OSError as error:
        raise ArgumentError(f"cannot create {folder}: {error.strerror}") from None
    paths = [str(folder / file) for file in files]
    return Outcome("\n".join([*paths, f"Test it with: opreg check {folder}"]), {"files": paths})


COMMANDS: list[Command] = [
    (
        "new",
        "Write a working op to start from: its spec, C kernel, NumPy twin and tests.",
        _add_options,
        _new,
    )
]
