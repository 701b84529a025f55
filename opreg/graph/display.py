"""A graph as a table, and as a diagram."""

from collections.abc import Sequence
from pathlib import Path

from opreg.base.files import write_atomically
from opreg.errors import ArgumentError
from opreg.graph.node import Node, name_of, type_text
from opreg.program.call import SOURCES, Call

_FORMATS = (".svg", ".png", ".pdf")


def _title(call: Call) -> str:
    if call.forward and call.forward.spec:
        spec = call.forward.spec
        return f"gradient of {spec.name} for {spec.inputs[call.declared].name}"
    return call.spec.name if call.spec else call.kind


def _operands(call: Call) -> str:
    declared = call.spec.arguments if call.spec else {}
    arguments = (
        f"{name}={value.name if isinstance(value, Node) else repr(value)}"
        for name, value in call.arguments.items()
        if isinstance(value, Node) or value != declared[name].default
    )
    return ", ".join([*map(name_of, call.reads()), *arguments])


def table(calls: Sequence[Call]) -> str:
    """Return a line for each node."""
    rows = [("name", "type", "op", "operands")]
    rows += [
        (name_of(n), type_text(n), _title(op), _operands(op)) for op in calls for n in op.outputs
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _quoted(*lines: str) -> str:
    """Return a DOT string in which every character is only text."""
    escapes = {
        ord("\\"): "\\\\",
        ord('"'): '\\"',
        ord("&"): "&amp;",
        **dict.fromkeys(range(32), " "),
    }
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def dot(calls: Sequence[Call]) -> str:
    """Return the graph as DOT. Dashed edges carry arguments, and gradients are grey."""
    lines = ["digraph {", '  node [fontname="sans-serif", fontsize=11]']
    for call in calls:
        described = (f"{name_of(node)}: {type_text(node)}" for node in call.outputs)
        shape = "ellipse" if call.kind in SOURCES else "box"
        fill = ", style=filled, fillcolor=gray92" if call.backward else ""
        label = _quoted(_title(call), *described)
        lines.append(f"  {call.index} [shape={shape}{fill}, label={label}]")
        for node in dict.fromkeys(call.needs()):
            style = " [style=dashed]" if node in set(call.deciders()) else ""
            lines.append(f"  {node.origin.index} -> {call.index}{style}")
    return "\n".join([*lines, "}\n"])


def draw(calls: Sequence[Call], path: Path) -> None:
    """Write a .dot file, or have Graphviz render a picture."""
    # Imported late, to keep it out of `import opreg`.
    import subprocess

    content = dot(calls).encode(errors="replace")
    suffix = path.suffix.lower()
    if suffix not in (".dot", *_FORMATS):
        raise ArgumentError(f"cannot draw {path}: its name must end in .dot, {', '.join(_FORMATS)}")
    try:
        if suffix != ".dot":
            command = ["dot", f"-T{suffix[1:]}"]
            content = subprocess.run(command, input=content, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise ArgumentError(
            f"cannot draw {path} with Graphviz's dot ({error}); a .dot file needs none"
        ) from None
    write_atomically({path: content})
