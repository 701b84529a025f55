"""Makes the files of a renamed copy of an op."""

import ast
import os
import re
from pathlib import Path
from typing import Any

import tomli_w

from opreg.backends.cpu.extras import carried_files, carried_path, has_extras
from opreg.backends.cpu.ingredients import is_system, source_files
from opreg.cli.new.pruning import pruned_c, pruned_python
from opreg.errors import ArgumentError
from opreg.shapes.expression import Expression
from opreg.spec.arguments import Argument
from opreg.spec.body import Body
from opreg.spec.c_names import enum_constants
from opreg.spec.kernel import EXTRAS, SHARED_LIBRARY, Kernel
from opreg.spec.model import OpSpec
from opreg.spec.python_file import PythonFile
from opreg.spec.validation import Model

# With these, the copy would be found in place of the original.
_NOT_COPIED = ("aliases", "tensorflow", "onnx")
_FORMS = ("source", "code", "element", "element_code", "library", "python")
_TRAITS = (
    "# A graph trusts the traits. If you change what the op computes, change or delete them.\n"
)


def copy_of(spec: OpSpec, name: str) -> dict[str, str]:
    """Return the text of each file of the copy, by its path in the copy's folder."""
    return _Copy(spec, name).files()


class _Copy:
    def __init__(self, spec: OpSpec, name: str) -> None:
        self._spec, self._name = spec, name
        self._files: dict[str, str] = {}
        self._kernels = 0
        # The functions that the spec's expressions call.
        self._called = {spec.positional}

    def files(self) -> dict[str, str]:
        spec = self._spec
        fields = self._fields(spec, (*_NOT_COPIED, "rules", "twin"))
        fields = {"format": spec.format} | fields | {"name": self._name}
        for rules in (fields.get("gradient", {}), fields.get("traits", {}).get("prepared", {})):
            rules |= {x: re.sub(rf"\b{spec.name}\(", f"{self._name}(", r) for x, r in rules.items()}
        if spec.rules and (wanted := self._called & spec.rules.functions.keys()):
            fields["rules"] = self._add("rules.py", pruned_python(_read(spec.rules.path), wanted))
        if spec.twin:
            fields["twin"] = self._python(spec.twin, "twin.py")
        text = tomli_w.dumps(fields, multiline_strings=True)
        return {f"{self._name}.toml": _TRAITS * ("traits" in fields) + text} | self._files

    def _fields(self, model: Model, left_out: tuple[str, ...] = ()) -> dict[str, Any]:
        declared = type(model).model_fields
        given = ((field, getattr(model, field)) for field in declared)
        fields = {
            declared[field].alias or field: self._plain(value)
            for field, value in given
            if field not in left_out and value is not None and value != declared[field].default
        }
        return fields | ({"default": "none"} if type(model) is Argument and model.optional else {})

    def _plain(self, value: Any) -> Any:
        if isinstance(value, Kernel):
            return self._kernel(value)
        if isinstance(value, Body):
            if value.function:
                raise ArgumentError(
                    f"{self._spec.name} is defined by a Python function; copy that function"
                )
            return self._plain(value.entries)
        if isinstance(value, Model):
            return self._fields(value)
        if isinstance(value, dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [*map(self._plain, value)]
        if isinstance(value, Expression):
            self._called.update(value.functions)
            return value.text
        if isinstance(value, str | int | float):
            return value
        raise ArgumentError(f"{self._spec.name} cannot be copied: {value!r} is not in a file")

    def _kernel(self, kernel: Kernel) -> dict[str, Any]:
        fields = self._fields(kernel, (*_FORMS, *EXTRAS))
        if kernel.python:
            return {"python": self._python(kernel.python, self._free("kernel", ".py"))} | fields
        if not (kernel.inline or (kernel.file and kernel.file.is_file())):
            raise ArgumentError(f"{self._spec.name} cannot be copied: it came without its C source")
        form = "element" if kernel.is_element else "source"
        self._kernels += 1
        stem = self._name + f"_{self._kernels}" * (self._kernels > 1)
        if has_extras(kernel) or not kernel.file:
            return self._as_laid_out(kernel, form, stem) | fields
        return {form: self._flattened(kernel, kernel.file, f"{stem}.c")} | fields

    def _as_laid_out(self, kernel: Kernel, form: str, stem: str) -> dict[str, Any]:
        """Copy a kernel's files to the same places among each other."""
        kernel.check_files()
        files, folders = carried_files(kernel), (*kernel.include_dirs, *kernel.library_dirs)
        used = [x for x in map(carried_path, folders) if any(x in f.parents for f in files)]
        root = os.path.commonpath([*(file.parent for file in files), *used] or [Path("/")])

        def place(path: Path | str) -> str:
            if isinstance(path, str) or is_system(path):
                return str(path)
            return str(Path(stem * (stem != self._name), carried_path(path).relative_to(root)))

        main = f"{stem}.c"
        if kernel.file:
            main = str(Path(place(kernel.file)).with_stem(stem))
        self._add(main, self._renamed_c(_read(kernel.file) if kernel.file else kernel.inline or ""))
        for file, content in files.items():
            if kernel.file and file == carried_path(kernel.file):
                continue
            if place(file) == main:
                raise ArgumentError(f"{self._spec.name} has a file {main}; choose another name")
            text = content.decode("utf-8", "surrogateescape")
            is_binary = file.suffix == ".a" or SHARED_LIBRARY.search(file.name)
            self._add(place(file), text if is_binary else self._renamed_c(text))
        idle = [x for x in folders if not is_system(x) and carried_path(x) not in used]
        extras = {key: [place(x) for x in getattr(kernel, key) if x not in idle] for key in EXTRAS}
        return {form: main} | {key: places for key, places in extras.items() if places}

    def _flattened(self, kernel: Kernel, source: Path, main: str) -> str:
        """Copy what the op needs of a source, and into one folder the files that it names."""
        paths = [*source_files(source)]
        places = {path.resolve(): f"{main[:-2]}_parts/{path.name}" for path in paths[1:]}
        if len({*places.values()}) < len(places):
            raise ArgumentError(
                f"{self._spec.name} cannot be copied: two of its files share a name"
            )
        for path in paths:
            is_main = path is paths[0]
            text = _read(path)
            text = (
                pruned_c(text, f"{self._spec.name}_kernel") if is_main and kernel.source else text
            )

            def relocated(match: re.Match[str], path: Path = path) -> str:
                found = (places.get((p.parent / match[2]).resolve()) for p in (path, paths[0]))
                place = next(filter(None, found), match[2])
                return f'{match[1]}"{place if path is paths[0] else Path(place).name}"'

            text = re.sub(r'(#\s*include\s*|OPREG_WITH_SOURCE\()"([^"\n]+)"', relocated, text)
            self._add(main if is_main else places[path.resolve()], self._renamed_c(text))
        return main

    def _renamed_c(self, text: str) -> str:
        old, new = self._spec.name, self._name
        parts = ("kernel", "element", "fault", "args", "allocate")
        names = {f"{old}_{part}": f"{new}_{part}" for part in parts}
        for argument in self._spec.arguments:
            names |= {c: new.upper() + c[len(old) :] for c in enum_constants(self._spec, argument)}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    def _python(self, source: Any, file: str) -> str:
        """Copy a file whose function is named after the op."""
        if not isinstance(source, PythonFile):
            raise ArgumentError(f"{self._spec.name} cannot be copied: {source!r} is not in a file")
        old, new = self._spec.name, self._name
        text = pruned_python(_read(source.path), [old])
        used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
        if new in used:
            raise ArgumentError(f"{source.path.name} uses the name {new}; choose another")
        if old not in used and f"def {old}(" in text:
            return self._add(file, text.replace(f"def {old}(", f"def {new}("))
        return self._add(file, f"{text}\n\n{new} = {old}\n")

    def _free(self, stem: str, suffix: str) -> str:
        count = sum(Path(file).suffix == suffix and "/" not in file for file in self._files)
        return f"{stem}_{count + 1}{suffix}" if count else f"{stem}{suffix}"

    def _add(self, file: str, text: str) -> str:
        self._files[file] = text
        return file


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "surrogateescape")
