"""`opreg new`."""

import argparse
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from opreg.cli.common import Command, Outcome
from opreg.errors import ArgumentError
from opreg.spec.fields import check_name
from opreg.spec.registry import default_registry

_TEMPLATES = Path(__file__).with_name("scaffold_files")


def _new(options: argparse.Namespace) -> Outcome:
    folder = Path(options.name)
    name = check_name(folder.name)
    if name in default_registry:
        raise ArgumentError(f"there already is an op named {name}; choose another name")
    if name.lower() in ("pyproject", "pytest"):
        raise ArgumentError(
            f"{name}.toml would be taken for a tool's settings; choose another name"
        )
    files = {
        template.stem.replace("NAME", name): Template(template.read_text()).substitute(name=name)
        for template in sorted(_TEMPLATES.glob("*.in"))
    }
    try:
        if folder.exists():
            raise ArgumentError(f"{folder} already exists")
        with TemporaryDirectory(dir=folder.parent, prefix=".") as temporary:
            draft = Path(temporary, name)
            draft.mkdir()
            for file, text in files.items():
                (draft / file).write_text(text)
            draft.rename(folder)
    except OSError as error:
        raise ArgumentError(f"cannot create {folder}: {error.strerror}") from None
    paths = [str(folder / file) for file in files]
    return Outcome("\n".join([*paths, f"Test it with: opreg check {folder}"]), {"files": paths})


COMMANDS: list[Command] = [
    (
        "new",
        "Write a working op to start from: its spec, C kernel, NumPy twin and tests.",
        lambda parser: parser.add_argument("name", metavar="NAME"),
        _new,
    )
]
