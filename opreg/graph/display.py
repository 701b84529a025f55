"""A graph as a table, and as a diagram."""

from collections.abc import Sequence
from pathlib import Path

from opreg.errors import ArgumentError
from opreg.files import write_atomically
from opreg.graph.node import SOURCES, Node, Operation, type_text

_FORMATS = (".svg", ".png", ".pdf")


def _title(operation: Operation) -> str:
    if operation.forward and operation.forward.spec:
        spec = operation.forward.spec
        return f"gradient of {spec.name} for {spec.inputs[operation.declared].name}"
    return operation.spec.name if operation.spec else operation.kind


def _operands(operation: Operation) -> str:
    declared = operation.spec.arguments if operation.spec else {}
    arguments = (
        f"{name}={value.name if isinstance(value, Node) else repr(value)}"
        for name, value in operation.arguments.items()
        if value != declared[name].default
    )
    return ", ".join([*(node.name for node in operation.inputs if node is not None), *arguments])


def table(operations: Sequence[Operation]) -> str:
    """Return a line for each node."""
    rows = [("name", "type", "op", "operands")]
    rows += [
        (n.name, type_text(n), _title(op), _operands(op)) for op in operations for n in op.outputs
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


def dot(operations: Sequence[Operation]) -> str:
    """Return the graph as DOT. Dashed edges carry arguments, and gradients are grey."""
    lines = ["digraph {", '  node [fontname="sans-serif", fontsize=11]']
    for operation in operations:
        described = (f"{node.name}: {type_text(node)}" for node in operation.outputs)
        shape = "ellipse" if operation.kind in SOURCES else "box"
        fill = ", style=filled, fillcolor=gray92" if operation.backward else ""
        label = _quoted(_title(operation), *described)
        lines.append(f"  {operation.index} [shape={shape}{fill}, label={label}]")
        for node in dict.fromkeys(operation.needs()):
            style = " [style=dashed]" if node in operation.deciders() else ""
            lines.append(f"  {node._operation.index} -> {operation.index}{style}")
    return "\n".join([*lines, "}\n"])


def draw(operations: Sequence[Operation], path: Path) -> None:
    """Write a .dot file, or have Graphviz render a picture."""
    # Imported late, to keep it out of `import opreg`.
    import subprocess

    content = dot(operations).encode(errors="replace")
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
