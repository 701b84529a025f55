"""`opreg list` and `opreg show`."""

import argparse
import textwrap
from typing import Any

from opreg.cli.common import Command, Outcome, find_op, find_ops
from opreg.spec.registry import default_registry
from opreg.spec.signature import brief_signature, docstring, example_lines, summary


def _list(options: argparse.Namespace) -> Outcome:
    find_ops(options, [])
    specs = list(default_registry.values())
    width = max(len(spec.name) for spec in specs)
    return Outcome(
        "\n".join(f"{spec.name:{width}}  {summary(spec)}" for spec in specs),
        [{"name": spec.name, "aliases": spec.aliases, "summary": summary(spec)} for spec in specs],
    )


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
    ("list", "List the ops.", lambda parser: None, _list),
    (
        "show",
        "Describe an op.",
        lambda parser: parser.add_argument(
            "op", metavar="OP", help="a name, or the path of a spec"
        ),
        _show,
    ),
]
