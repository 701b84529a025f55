"""`opreg infer` and `opreg run`, whose flags are the arguments of the op that they are given."""

import argparse
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from opreg.base.files import checked_path, write_atomically
from opreg.calls.builder import Builder
from opreg.calls.executor import execute
from opreg.cli.common import Command, Outcome, add_common_options, by_name, find_op
from opreg.cli.model import inferred_outputs, is_model, load_model
from opreg.dtypes import Array
from opreg.errors import ArgumentError
from opreg.graph import Graph, Node
from opreg.graph.node import type_text
from opreg.shapes.tensor_type import TensorType, parse_tensor_type
from opreg.spec.arguments import Argument
from opreg.spec.inference import infer, resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.signature import describe_argument, summary

_NEGATIVE = re.compile(r"-([0-9.]|inf|nan)")
# Adds a command's own options, given the `nargs` of its inputs.
_AddOwn: TypeAlias = Callable[[argparse.ArgumentParser, str], object]


def configure(parser: argparse.ArgumentParser, usage: str) -> None:
    """Take the op, and leave the rest of the line for `parse_call`."""
    parser.usage = f"%(prog)s OP {usage} [--ARGUMENT VALUE]... [--json] [--load PATH]"
    parser.add_argument(
        "op", metavar="OP", help="a name, a spec or a model file; OP --help lists its flags"
    )
    parser.add_argument("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def number(text: str) -> float:
    """Return an int if the text is one, so that a large one stays exact."""
    try:
        return int(text)
    except ValueError:
        return float(text)


def integers(text: str) -> list[int]:
    """Return the integers between the commas."""
    return [int(word) for word in text.split(",") if word.strip()]


def numbers(text: str) -> list[float]:
    """Return the numbers between the commas."""
    return [number(word) for word in text.split(",") if word.strip()]


def _text(word: str) -> str:
    return word[1:] if word[:1] == " " and _NEGATIVE.match(word[1:]) else word


def boolean(text: str) -> bool:
    """Return the bool spelled true, false, 1 or 0."""
    return ("false", "true", "0", "1").index(text.lower()) % 2 == 1


def _name_or_code(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


_INTEGER = {"type": int, "metavar": "N"}
_INTEGERS = {"type": integers, "nargs": "*", "metavar": "N"}
_NAME = {"type": _name_or_code, "metavar": "NAME"}
_FLAGS: dict[str, dict[str, Any]] = {
    "int": _INTEGER,
    "axis": _INTEGER,
    "pair": _INTEGERS,
    "axes": _INTEGERS,
    "ints": _INTEGERS,
    "pairs": _INTEGERS,
    "enum": _NAME,
    "dtype": _NAME,
    "real": {"type": number, "metavar": "X"},
    "reals": {"type": numbers, "nargs": "*", "metavar": "X"},
    "text": {"type": _text, "metavar": "TEXT"},
    "flag": {"type": boolean, "nargs": "?", "const": True, "metavar": "BOOL"},
}


def _parse_common(options: argparse.Namespace, command: str) -> list[str]:
    common = argparse.ArgumentParser(prog=f"opreg {command}", add_help=False, allow_abbrev=False)
    add_common_options(common)
    return common.parse_known_args(options.rest, options)[1]


def _parse_model(options: argparse.Namespace, command: str, add_own: _AddOwn) -> Graph:
    parser = argparse.ArgumentParser(prog=f"opreg {command} MODEL", allow_abbrev=False)
    add_own(parser, "*")
    parser.parse_intermixed_args(_parse_common(options, command), options)
    return load_model(options)


def parse_call(
    options: argparse.Namespace, command: str, add_own: _AddOwn
) -> tuple[OpSpec, dict[str, Any]]:
    """Parse what follows the op's name into `options`; return the op and its named arguments."""
    rest = _parse_common(options, command)
    spec = find_op(options)
    parser = argparse.ArgumentParser(
        prog=f"opreg {command} {spec.name}",
        description=summary(spec),
        conflict_handler="resolve",
        allow_abbrev=False,
    )
    add_own(parser, "+" if spec.inputs else "*")
    for kind, convert in (("iargs", int), ("targs", number), ("bargs", boolean)):
        help_text = f"ND4J's {kind[:2].upper()}rgs, by position"
        parser.add_argument(
            f"--{kind}", nargs="+", type=convert, default=[], metavar="V", help=help_text
        )
    for name, argument in spec.arguments.items():
        flags = dict.fromkeys((f"--{name.replace('_', '-')}", f"--{name}"))
        help_text = describe_argument(spec, argument).replace("%", "%%")
        parser.add_argument(*flags, dest=f"={name}", help=help_text, **_FLAGS[argument.kind])
    # argparse would take -1e-3 or -inf for a flag. Behind a space, it is a value.
    words = [f" {word}" if _NEGATIVE.match(word) else word for word in rest]
    parser.parse_intermixed_args(words, options)
    named = {}
    for name, argument in spec.arguments.items():
        value = getattr(options, f"={name}")
        if isinstance(value, list):
            value = _as_list(argument, value)
        if value is not None:
            named[name] = value
    return spec, named


def _as_list(argument: Argument, words: list[list[Any]]) -> Any:
    items = [item for word in words for item in word]
    if len(items) == 1 and (argument.kind == "pair" or argument.length):
        return items[0]
    if argument.kind == "pairs":
        return [word[0] if len(word) == 1 else word for word in words]
    return items


def _as_data(given: TensorType | Node) -> dict[str, Any]:
    dims = given.shape
    shape = None if dims is None else [dim if isinstance(dim, int) else str(dim) for dim in dims]
    return {"shape": shape, "dtype": given.dtype.name}


def _infer(options: argparse.Namespace) -> Outcome:
    def add_own(parser: argparse.ArgumentParser, count: str) -> None:
        help_text = "such as N,3,32,32 (float32) or 'int8[N, ?]', where ? is unknown"
        parser.add_argument("shapes", nargs=count, metavar="SHAPE", help=help_text)

    if is_model(options.op):
        outputs = inferred_outputs(_parse_model(options, "infer", add_own), options.shapes)
        return Outcome(
            "\n".join(f"{name}: {type_text(node)}" for name, node in outputs.items()),
            {"outputs": [{"name": name, **_as_data(node)} for name, node in outputs.items()]},
        )
    spec, named = parse_call(options, "infer", add_own)
    inputs = [parse_tensor_type(text) for text in options.shapes]
    types = infer(spec.name, inputs, options.iargs, options.targs, options.bargs, **named)
    constraints = [str(constraint) for constraint in types.constraints]
    lines = [*map(str, types), *(f"requires {constraint}" for constraint in constraints)]
    return Outcome(
        "\n".join(lines), {"outputs": [*map(_as_data, types)], "constraints": constraints}
    )


def _run(options: argparse.Namespace) -> Outcome:
    def add_own(parser: argparse.ArgumentParser, count: str) -> None:
        parser.add_argument("inputs", nargs=count, metavar="IN.npy")
        help_text = "where to save an output; give it once for each"
        parser.add_argument(
            "-o",
            "--output",
            action="append",
            required=True,
            metavar="OUT.npy",
            help=help_text,
        )

    if is_model(options.op):
        graph = _parse_model(options, "run", add_own)
        files = by_name(options.inputs, list(graph.inputs), "the model's inputs")
        wanted = by_name(options.output, list(graph.outputs), "the model's outputs", _has_folder)
        paths = _output_paths(options.op, [*wanted.values()], len(wanted))
        results = graph.run({name: _read_array(file) for name, file in files.items()}, wanted)
        return _save(paths, results.values())
    spec, named = parse_call(options, "run", add_own)
    builder = Builder(spec).add_inputs(*map(_read_array, options.inputs)).set_arguments(**named)
    builder.add_integer_arguments(*options.iargs).add_floating_point_arguments(*options.targs)
    op = builder.add_boolean_arguments(*options.bargs).build()
    names = [*resolve_call(op.spec, op.inputs, op.properties).named][op.spec.shown]
    _output_paths(spec.name, options.output, len(names))
    wanted = by_name(options.output, names, "its outputs", _has_folder)
    paths = _output_paths(spec.name, [wanted[name] for name in names], len(names))
    return _save(paths, execute(op))


def _has_folder(word: str) -> bool:
    """Return whether it starts with a folder that exists, as no `NAME=FILE` does."""
    return os.path.isdir(os.path.dirname(word))  # noqa: PTH112, PTH120


def _output_paths(subject: str, words: Sequence[str], count: int) -> list[Path]:
    paths = [*map(checked_path, words)]
    if not count == len(paths) == len({*map(os.path.realpath, paths)}):
        raise ArgumentError(f"{subject} has {count} output(s); give -o a different file for each")
    return paths


def _save(paths: Sequence[Path], arrays: Iterable[Array]) -> Outcome:
    results = dict(zip(paths, arrays, strict=True))
    for path, array in results.items():
        if array.dtype.name == "bfloat16":
            raise ArgumentError(f"cannot write {path}: the .npy format has no bfloat16")
    write_atomically({path: partial(np.save, arr=array) for path, array in results.items()})
    saved = [(path, TensorType(array.shape, array.dtype)) for path, array in results.items()]
    return Outcome(
        "\n".join(f"{path}: {given}" for path, given in saved),
        {"outputs": [{"file": str(path), **_as_data(given)} for path, given in saved]},
    )


def _read_array(path: str) -> Array:
    try:
        with Path(path).open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise ArgumentError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:
        # NumPy has no one error for a malformed header.
        raise ArgumentError(f"cannot read {path} as a .npy file of numbers: {error}") from None


COMMANDS: list[Command] = [
    (
        "infer",
        "Print the types of an op's or a model's outputs.",
        partial(configure, usage="SHAPE..."),
        _infer,
    ),
    (
        "run",
        "Run an op or a model on .npy files.",
        partial(configure, usage="IN.npy... -o OUT.npy"),
        _run,
    ),
]
