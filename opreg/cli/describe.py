"""`opreg list` and `opreg show`."""

import argparse
import textwrap
from typing import Any

from opreg.cli.common import Command, Outcome, find_op, find_ops
from opreg.errors import UnknownOpError, brief, did_you_mean
from opreg.spec.built_ins import family_of
from opreg.spec.model import OpSpec
from opreg.spec.registry import default_registry
from opreg.spec.signature import brief_signature, docstring, example_lines, summary


def _list(options: argparse.Namespace) -> Outcome:
    find_ops(options, [])
    words = " ".join(options.words).casefold().split()
    specs = [s for s in default_registry.values() if all(word in _about(s) for word in words)]
    if not specs:
        hint = did_you_mean(" ".join(words), default_registry)
        raise UnknownOpError(f"no op matches {brief(' '.join(options.words))}{hint}")
    specs.sort(key=lambda spec: -sum(_fit(word, spec) for word in words))
    width = max(len(spec.name) for spec in specs)
    return Outcome(
        "\n".join(f"{spec.name:{width}}  {summary(spec)}" for spec in specs),
        [
            {"name": s.name, "aliases": s.aliases, "family": family_of(s), "summary": summary(s)}
            for s in specs
        ],
    )


def _about(spec: OpSpec) -> str:
    foreign = (op for claim in (*spec.onnx, *spec.tensorflow) for op in claim.op)
    return " ".join(
        [spec.name, *spec.aliases, family_of(spec) or "", spec.doc, *foreign]
    ).casefold()


def _fit(word: str, spec: OpSpec) -> int:
    """Return 2 if the word is one of the op's names, and 1 if it is part of one."""
    names = [name.casefold() for name in (spec.name, *spec.aliases)]
    return (word in names) + any(word in name for name in names)


def _show(options: argparse.Namespace) -> Outcome:
    spec = find_op(options)
    examples = textwrap.indent("\n".join(example_lines(spec)), "    ")
    parts = [brief_signature(spec), docstring(spec), examples and f"Examples:\n{examples}"]
    return Outcome("\n\n".join(filter(None, parts)), _as_data(spec))


def _as_data(part: Any) -> Any:
    """Return a spec, or a part of one, as plain data; rules and files become their text."""
    if hasattr(type(part), "model_fields"):
        fields = type(part).model_fields.items()
        return {field.alias or name: _as_data(getattr(part, name)) for name, field in fields}
    if isinstance(part, dict):
        return {key: _as_data(value) for key, value in part.items()}
    if isinstance(part, tuple | list):
        return [_as_data(item) for item in part]
    if isinstance(part, float) and not abs(part) < float("inf"):
        return str(part)
    return part if isinstance(part, str | int | float | None) else str(getattr(part, "path", part))


COMMANDS: list[Command] = [
    (
        "list",
        "List the ops, or search them.",
        lambda parser: parser.add_argument(
            "words",
            nargs="*",
            metavar="WORD",
            help="what must be in an op's names, family or description",
        ),
        _list,
    ),
    (
        "show",
        "Describe an op.",
        lambda parser: parser.add_argument(
            "op", metavar="OP", help="a name, or the path of a spec"
        ),
        _show,
    ),
]
