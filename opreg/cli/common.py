"""What the commands share: their result, their options, and how they find an op."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from opreg.base.files import checked_path
from opreg.errors import ArgumentError
from opreg.spec.built_ins import gives_way, is_built_in, released
from opreg.spec.loader import specs_under
from opreg.spec.model import OpSpec
from opreg.spec.python_file import PythonFile
from opreg.spec.registry import default_registry, load


class Outcome(NamedTuple):
    """A command's result, for people and for `--json`."""

    text: str
    data: Any
    succeeded: bool = True


# A name, a summary, a function that adds the command's own options, and one that runs it.
Command: TypeAlias = tuple[
    str, str, Callable[[argparse.ArgumentParser], object], Callable[[argparse.Namespace], Outcome]
]


def add_common_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that every command takes."""
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="PATH",
        help="first load the ops in a spec file, a folder or a Python file",
    )


def load_ops(path: str) -> Sequence[OpSpec]:
    """Return the ops in a spec file or folder, or those that running a Python file registers."""
    if not path.lower().endswith(".py"):
        return load(path, replace=True)
    before = set(default_registry._read_specs())
    _ = PythonFile(checked_path(path).absolute()).functions
    specs = [s for s in default_registry._read_specs() if s not in before and not is_built_in(s)]
    if not specs:
        raise ArgumentError(f"{path} defines no op")
    return specs


def find_ops(options: argparse.Namespace, words: Sequence[str]) -> list[OpSpec]:
    """Return the ops that the words name. A word that is no op's name is a path to load."""
    folders = [*filter(_hides_an_op, words)]
    for path in options.load:
        load_ops(path)
    specs: list[OpSpec] = []
    for word in words:
        is_path = word not in default_registry and (
            os.sep in word or word.lower().endswith((".toml", ".py")) or os.path.exists(word)  # noqa: PTH110
        )
        specs += load_ops(word) if is_path or word in folders else [default_registry[word]]
    return specs


def _hides_an_op(word: str) -> bool:
    """Return whether an op's name means the folder of that name here."""
    if not (op := default_registry.get(word)):
        return False
    if Path(word, f"{word}.toml").is_file():
        if gives_way(op):
            return True
        raise ArgumentError(
            f"{word} is both an op and a folder here; write ./{word} for the folder"
        )
    # Any folder of specs keeps the meaning that its name had before there was such an op.
    is_later = gives_way(op) and op.name not in released("unmarked")
    return is_later and bool(specs_under(Path(word)))


def find_op(options: argparse.Namespace) -> OpSpec:
    """Return the one op that the command is about."""
    specs = find_ops(options, [options.op])
    if len(specs) > 1:
        names = ", ".join(spec.name for spec in specs)
        raise ArgumentError(
            f"{options.op} has several ops ({names}); name one of them, and give this to --load"
        )
    return specs[0]


def by_name(
    words: Sequence[str],
    names: Sequence[str],
    what: str,
    is_path: Callable[[str], bool] = os.path.exists,
) -> dict[str, str]:
    """Return what is given for each of the names: as `NAME=VALUE`, or else in their order.

    A word with any other `=` is a mistake, unless `is_path` knows it.
    """
    given, plain = {}, []
    listed = f"{what} are {', '.join(names) or 'none'}"
    for word in words:
        name = max((n for n in names if word.startswith(f"{n}=")), key=len, default=None)
        if name in given:
            raise ArgumentError(f"{name} is given twice")
        if name is not None:
            given[name] = word.removeprefix(f"{name}=")
        elif "=" in word and not is_path(word):
            raise ArgumentError(
                f"{listed}, not {word.partition('=')[0]}; for a file of that name, write ./{word}"
            )
        else:
            plain.append(word)
    others = [name for name in names if name not in given]
    if plain and len(plain) != len(others):
        raise ArgumentError(f"{listed}; give each, or NAME=...")
    return given | dict(zip(others, plain, strict=False))
