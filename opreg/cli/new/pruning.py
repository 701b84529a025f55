"""Cuts a source that serves several ops down to what one of them needs."""

import ast
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A C function that starts in the first column, with the comment above it.
_C_FUNCTION = re.compile(
    r"^(?:/\*(?:[^*]|\*(?!/))*\*/\n)?"
    r"(?!typedef)\w[^;{}=#\n]*?\b(?P<name>\w+)\((?!\()[^;{}]*\) \{(?:.*\}\n|\n(?:.*\n)*?\}\n)",
    re.MULTILINE,
)
_EMPTY_IF = re.compile(r"^#if.*\n\s*(#else\n\s*)?#endif\n", re.MULTILINE)


class _Definition(NamedTuple):
    name: str
    start: int
    end: int


def pruned_c(text: str, kernel: str) -> str:
    """Return the source without any other op's kernel, or the functions that only those call."""
    found = [_Definition(match["name"], *match.span()) for match in _C_FUNCTION.finditer(text)]
    if not any(
        re.search(rf"\b{d.name.removesuffix('_kernel')}_args\b", text)
        for d in found
        if d.name != kernel
    ):
        return text
    return (
        re.sub(r"\n{3,}", "\n\n", _EMPTY_IF.sub("", _reachable(text, found, [kernel]))).rstrip()
        + "\n"
    )


def pruned_python(text: str, wanted: Iterable[str]) -> str:
    """Return the source without the functions and classes that the wanted ones do not reach."""
    starts = [0, *(match.end() for match in re.finditer(r"\n|\Z", text))]
    found = [
        _Definition(node.name, starts[node.lineno - 1], starts[node.end_lineno or 0])
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.decorator_list
    ]
    return re.sub(r"\n{4,}", "\n\n\n", _reachable(text, found, wanted)).rstrip() + "\n"


def _reachable(text: str, definitions: Sequence[_Definition], wanted: Iterable[str]) -> str:
    dropped = list(definitions)
    while True:
        edges = [0, *(edge for d in dropped for edge in (d.start, d.end)), len(text)]
        kept = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        code = re.sub(r'/\*.*?\*/|""".*?"""', "", kept, flags=re.DOTALL)
        used = {*(wanted := [*wanted]), *re.findall(r"(?<![\w.])\w+", code)}
        if not any(d.name in used for d in dropped):
            return kept
        dropped = [d for d in dropped if d.name not in used]
