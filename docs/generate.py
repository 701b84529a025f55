"""Writes the files that come from the specs: the op reference, and the stub of `opreg.ops`."""

import textwrap
from inspect import Parameter, cleandoc
from pathlib import Path

from opreg.base.paths import specs_folder
from opreg.spec import OpSpec
from opreg.spec.loader import read_spec
from opreg.spec.signature import brief_signature, docstring, example_lines, sections, signature

ROOT = Path(__file__).parents[1]
NOTICE = "Generated from the specs by `make generate`."

STUB_HEAD = f'''\
"""One function for each registered op. {NOTICE}"""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, Literal

from numpy.typing import ArrayLike, DTypeLike, NDArray

def __getattr__(name: str) -> Callable[..., Any]: ...
'''


def stub(spec: OpSpec) -> str:
    """Return the op's typed declaration, and one line for each alias."""
    declared = signature(spec)
    parameters = [
        "    *,\n" * (p.kind is Parameter.KEYWORD_ONLY)
        + f"    {p.name}: {p.annotation}{'' if p.default is p.empty else f' = {p.default!r}'},\n"
        for p in declared.parameters.values()
    ]
    doc = textwrap.indent(f'"""{docstring(spec)}\n"""', "    ")
    aliases = "".join(f"\n{alias} = {spec.name}\n" for alias in spec.aliases)
    head = f"def {spec.name}(\n{''.join(parameters)}) -> {declared.return_annotation}:"
    return f"\n{head}\n{doc}\n{aliases}"


def reference(spec: OpSpec) -> str:
    """Return the op's section of the reference."""
    parts = [f"## {spec.name}", f"`{brief_signature(spec)}`", cleandoc(spec.doc)]
    rows = [
        f"| {title} | `{name}` | {text.replace('*', '&ast;')} |"
        for title, entries in sections(spec).items()
        for name, text in entries
    ]
    parts.append("\n".join(["| Part | Name | Description |", "|---|---|---|", *rows]))
    parts.append("\n".join(["```text", *example_lines(spec), "```"]))
    return "\n\n".join(parts) + "\n"


def links(specs: list[OpSpec], page: str = "") -> str:
    """Return a link to each op's section."""
    return ", ".join(f"[{spec.name}]({page}#{spec.name.lower()})" for spec in specs)


def _by_name(file: Path) -> str:
    return file.stem.lower()


def generated_files() -> dict[Path, str]:
    """Return what each file should hold."""
    families = {
        folder.name: [read_spec(file) for file in sorted(folder.glob("*.toml"), key=_by_name)]
        for folder in sorted(specs_folder().iterdir())
        if any(folder.glob("*.toml"))
    }
    index = [
        f"# Op reference\n\n{NOTICE} `opreg list WORD` searches it, and `opreg show OP` prints an"
        " op's part.\n\n| Family | Ops |\n|---|---|"
    ]
    pages = {}
    for family, specs in families.items():
        page = f"ops/{family}.md"
        index.append(f"| [{family}]({page}) | {links(specs, page)} |")
        head = f"# Ops: {family}\n\n{NOTICE} [All families](../ops.md).\n\n{links(specs)}\n"
        pages[ROOT / "docs" / page] = "\n".join([head, *map(reference, specs)])
    stubs = (stub(spec) for specs in families.values() for spec in specs)
    return pages | {
        ROOT / "docs/ops.md": "\n".join([*index, ""]),
        ROOT / "opreg/ops.pyi": STUB_HEAD + "".join(stubs),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
