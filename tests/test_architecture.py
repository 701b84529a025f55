import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support import ROOT

TABLE = (
    (ROOT / "docs/architecture.md").read_text().partition("| In `opreg/`")[2].partition("\n\n")[0]
)
LAYERS = [re.findall(r"`(\w+)/?`", row.split("|")[1]) for row in TABLE.splitlines()[2:]]
LEVEL = {module: level for level, modules in enumerate(LAYERS) for module in modules}


def imported_by(file, at_once=False):
    """Yield each name that the file imports, in full; with `at_once`, only as it loads."""
    package = ".".join(file.relative_to(ROOT).parent.parts)
    tree = ast.parse(file.read_text())
    for node in tree.body if at_once else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def test_each_module_imports_only_from_its_own_layer_and_those_above():
    for file in (ROOT / "opreg").rglob("*.py"):
        module = file.relative_to(ROOT / "opreg").parts[0].removesuffix(".py")
        for name in imported_by(file) if not module.startswith("__") else ():
            package, *inside = name.split(".")
            if package == "opreg":
                # The package itself gathers every layer.
                level = LEVEL[inside[0]] if inside else len(LAYERS) - 1
                assert level <= LEVEL[module], (file, name)


def test_no_module_is_part_of_a_cycle():
    files = {
        ".".join(f.relative_to(ROOT).with_suffix("").parts): f for f in ROOT.glob("opreg/**/*.py")
    }
    needs = {
        module: {
            source
            for name in imported_by(file, at_once=True)
            for source in (name, name.rpartition(".")[0])
            if source in files
        }
        for module, file in files.items()
    }
    assert len([*TopologicalSorter(needs).static_order()]) == len(files)


def test_each_mechanism_is_in_the_file_that_the_page_names():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert len(named) > 9
    assert [f for f in named if not (ROOT / "opreg" / f).exists() and not (ROOT / f).exists()] == []


def test_running_an_op_imports_no_heavy_package(python):
    code = """
        import sys, opreg
        opreg.ops.im2col([[[[1.0]]]], 1)
        heavy = {"sympy", "hypothesis", "pytest", "subprocess", "tensorboard"}
        heavy |= {"onnx", "torch", "jax", "dask", "distributed", "ml_dtypes"}
        print(sorted(heavy & sys.modules.keys()))
    """
    assert python(code) == "[]"


def test_shapes_are_inferred_and_asserted_without_cffi_a_compiler_or_test_libraries(python):
    code = """
        import sys
        for name in ("cffi", "_cffi_backend", "opreg._native", "hypothesis", "pytest"):
            sys.modules[name] = None
        import opreg
        from opreg.testing import assert_infers
        print(assert_infers("add", ["int8[N, 1]", "int8[3]"], ["int8[N, 3]"]))
        for attempt in (lambda: opreg.ops.add(1, 2), lambda: opreg.testing.check_op):
            try:
                attempt()
            except opreg.OpError as error:
                print(error)
    """
    inferred, no_extension, no_extra = python(code, PATH="").splitlines()
    assert inferred == "(TensorType((N, 3), 'int8'),)"
    assert "compiled code cannot be loaded" in no_extension
    assert "`testing` extra" in no_extra
