"""Kernels that are inline, or are built from more sources, folders of headers and libraries."""

import json
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.cpu import merging
from opreg.cli.main import main
from opreg.errors import KernelError, SpecError
from opreg.spec import Kernel
from opreg.spec.vocabulary import Vocabulary
from tests.support import SCALE_KERNEL, SCALE_SPEC

# The factor has a digit from each: a header, an extra source, an archive and a shared library.
FACTOR = """
#define NAME <digit.h>
#include NAME
#include <parts.h>
#define K (HEADER + 10 * from_source() + 100 * from_archive() + 1000 * from_shared())
"""
WHOLE = FACTOR + SCALE_KERNEL.replace("args->factor", "K")
ELEMENT = FACTOR + "static elem scale_element(elem x, const scale_args *args) { return x * K; }"
FORMS = {
    "source": "scale.c",
    "code": WHOLE,
    "element": "element.c",
    "element_code": ELEMENT,
}
EXTRAS = {
    "extra_sources": ["src/part.c"],
    "include_dirs": ["include"],
    "libraries": ["archive", "shared"],
    "library_dirs": ["../lib"],
}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch, scratch_registry):
    monkeypatch.setenv("OPREG_CACHE_DIR", str(tmp_path / "cache"))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")
    return path


def write_spec(folder, kernel, name="scale"):
    lines = "".join(f"kernel.{key} = {json.dumps(value)}\n" for key, value in kernel.items())
    text = SCALE_SPEC.replace('kernel = "scale.c"', lines).replace('"scale"', f'"{name}"')
    return write(folder / f"{name}.toml", text)


class Project:
    """An op in `specs`, beside its libraries. A process loads one shared library of each name."""

    count = 0

    def __init__(self, root, form="source", **kernel):
        Project.count += 1
        self.root, self.specs, self.shared = root, root / "specs", f"shared{Project.count}"
        write(self.specs / "scale.c", WHOLE)
        write(self.specs / "element.c", ELEMENT)
        prototypes = "int from_source(void), from_archive(void), from_shared(void);"
        write(self.specs / "include/parts.h", f"#include <digit.h>\n{prototypes}")
        self.header(1)
        self.source(2)
        self.archive(3)
        self.compile("int inner(void) { return 4; }", f"-shared -o libin{self.shared}.so")
        outer = "int inner(void); int from_shared(void) { return inner(); }"
        self.compile(outer, f"-shared -L. -lin{self.shared} -o lib{self.shared}.so")
        libraries = {"libraries": ["archive", self.shared]}
        self.kernel = {form: FORMS[form]} | EXTRAS | libraries | kernel
        self.spec = write_spec(self.specs, self.kernel)

    def compile(self, code, options):
        write(self.root / "lib/made.c", code)
        subprocess.run(f"cc -fPIC made.c {options}", shell=True, cwd=self.root / "lib", check=True)

    def header(self, digit):
        write(self.specs / "include/digit.h", f"#define HEADER {digit}")

    def source(self, digit):
        write(self.specs / "src/part.c", '#define NAME "own.h"\n#include NAME')
        write(self.specs / "src/own.h", f"int from_source(void) {{ return {digit}; }}")

    def archive(self, digit):
        code = f"int from_archive(void) {{ return {digit}; }}"
        self.compile(code, "-c && ar rcs libarchive.a made.o")


def factor(path, **options):
    (spec,) = opreg.load(path, replace=True, **options)
    return getattr(ops, spec.name)([1.0]).item()


def inline(**kernel):
    declared = {"inputs": [{"name": "x", "type": "T"}], "targs": [{"name": "factor", "default": 2}]}
    outputs = [{"name": "y", "type": "T", "shape": "x.shape"}]
    spec = opreg.OpSpec(name="scale", types={"T": "floats"}, outputs=outputs, **declared)
    opreg.register(spec.replace(kernel=kernel), replace=True)
    return ops.scale


def test_a_whole_kernel_may_be_inline_and_an_edit_to_it_shows():
    assert inline(code=SCALE_KERNEL)(np.float16([1, 3])).tolist() == [2, 6]
    assert inline(code=SCALE_KERNEL.replace("* args", "+ args"))([1.0, 3.0]).tolist() == [3, 5]


def test_an_error_in_inline_code_gives_its_line_and_no_word_of_our_options():
    with pytest.raises(
        KernelError, match=r"compile the code of scale:[\s\S]*\ncode:3:\d+"
    ) as error:
        inline(code=SCALE_KERNEL.replace("->factor", "->factr"))([1.0])
    assert "Line 3 is: args->y.data[i] = args->x.data[i] * args->factr;" in str(error.value)
    assert "-Wno" not in str(error.value)


def test_an_error_in_an_element_names_its_op_inside_a_body(tmp_path):
    bad = "static elem scale_element(elem x, const scale_args *args) { return z; }"
    for kernel in ({"element_code": bad}, {"element": write(tmp_path / "bad.c", bad)}):
        inline(**kernel)
        outer = opreg.define(lambda x: ops.scale(x) + 1, name="outer", replace=True)
        with pytest.raises(KernelError, match=r"^outer: cannot compile .*element.* of scale:"):
            outer([1.0])


@pytest.mark.parametrize("form", FORMS)
def test_an_edit_to_any_part_shows_and_what_is_cached_needs_no_compiler(
    tmp_path, monkeypatch, form
):
    project = Project(tmp_path / "a, b", form)
    assert factor(project.spec) == 4321
    for edit, expected in ((project.header, 4325), (project.source, 4355), (project.archive, 4555)):
        edit(5)
        assert factor(project.spec) == expected
    monkeypatch.setenv("CC", "false")
    assert factor(project.spec) == 4555


@pytest.mark.parametrize("form", ["source", "code"])
def test_a_copy_of_a_folder_is_judged_by_its_own_files(tmp_path, monkeypatch, form):
    project = Project(tmp_path / "one", form, libraries=["../lib/libarchive.a"], library_dirs=[])
    project.compile("int from_archive() { return 3; } int from_shared() { return 4; }", "-c")
    subprocess.run(["ar", "rcs", "libarchive.a", "made.o"], cwd=project.root / "lib", check=True)
    assert factor(project.spec) == 4321
    for name in ("same", "edited"):
        shutil.copytree(project.root, tmp_path / name)
    write(tmp_path / "edited/specs/src/own.h", "int from_source(void) { return 9; }")
    assert factor(tmp_path / "edited/specs") == 4391
    monkeypatch.setenv("CC", "false")
    assert factor(tmp_path / "same/specs") == 4321


def test_a_new_header_that_is_found_ahead_of_the_old_one_shows(tmp_path):
    (tmp_path / "specs/first").mkdir(parents=True)
    project = Project(tmp_path, include_dirs=["first", "include"])
    assert factor(project.spec) == 4321
    write(project.specs / "first/digit.h", "#define HEADER 7")
    assert factor(project.spec) == 4327


def test_one_op_never_runs_two_versions_of_an_extra_source(tmp_path):
    project = Project(tmp_path, "code")
    assert factor(project.spec) == 4321
    project.source(5)
    with pytest.raises(KernelError, match=r"own\.h has changed since this op first ran"):
        ops.scale(np.float32(1))


def test_an_extra_source_is_compiled_once_for_all_dtypes(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.setenv("CC", f"""sh -c 'echo "$@" >> {tmp_path}/log; cc "$@"' --""")
    assert factor(project.spec) == ops.scale(np.float32(1)) == 4321
    opreg.build_library(project.spec, tmp_path / "scale.so")
    assert (tmp_path / "log").read_text().count("/./src/") == 1


@pytest.mark.parametrize("form", ["element", "element_code"])
def test_an_element_keeps_its_extras_among_fused_neighbours(tmp_path, monkeypatch, form):
    monkeypatch.setattr(merging, "LEAST_WORK", 1)
    opreg.load(Project(tmp_path, form).spec)
    x = np.arange(5000.0)
    both = opreg.define(lambda x: ops.scale(2 * x + 1) - x, name="both")
    np.testing.assert_array_equal(both(x), 4321 * (2 * x + 1) - x)


def test_a_platform_kernel_has_its_own_extras_and_keeps_them_in_a_pickle(
    tmp_path, monkeypatch, python
):
    project = Project(tmp_path)
    monkeypatch.chdir(project.specs)
    inline(code=SCALE_KERNEL)
    spec = opreg.register_kernel("scale", Kernel(**project.kernel, when="x.size == 1"))
    assert (ops.scale([1.0]).tolist(), ops.scale([1.0, 1.0]).tolist()) == ([4321], [2, 2])
    (tmp_path / "spec").write_bytes(pickle.dumps(spec))
    code = "opreg.register(pickle.load(open('spec', 'rb'))); print(opreg.ops.scale([1.0]))"
    assert python(f"import opreg, pickle; {code}") == "[4321.]"


@pytest.mark.parametrize("form", ["source", "element_code"])
@pytest.mark.parametrize("place", ["made", "made/specs", "build/lib/made"])
def test_a_prebuilt_library_moves_with_its_libraries_and_needs_no_code(
    tmp_path, monkeypatch, form, place
):
    project = Project(tmp_path / "made", form)
    (tmp_path / place).mkdir(parents=True, exist_ok=True)
    opreg.build_library(project.specs, tmp_path / place / "kernels.so")
    assert str(project.root).encode() not in (tmp_path / place / "kernels.so").read_bytes()
    if place.startswith("build"):
        shutil.move(tmp_path / place / "kernels.so", project.root)
    moved = tmp_path / "far/away"
    shutil.copytree(project.root, moved, ignore=shutil.ignore_patterns("*.[ach]", "include"))
    shutil.rmtree(project.root)
    monkeypatch.setenv("CC", "false")
    assert factor(moved / "specs", library=next(moved.rglob("kernels.so"))) == 4321


@pytest.mark.parametrize("form", ["source", "code"])
def test_a_prebuilt_library_is_refused_once_any_part_changes(tmp_path, form):
    project, library = Project(tmp_path, form), tmp_path / "kernels.so"
    opreg.build_library(project.spec, library)

    def assert_stale(words):
        with pytest.raises(KernelError, match=f"not built from what .*{words} now holds"):
            factor(project.spec, library=library)

    parts = (project.header, "digit.h"), (project.source, "own.h"), (project.archive, "archive.a")
    for digit, (edit, name) in enumerate(parts, 1):
        edit(9)
        assert_stale(name)
        edit(digit)
    write(project.specs / "other.c", "int from_source(void) { return 9; }")
    changes = [({"extra_sources": ["other.c"]}, "other.c"), ({"libraries": ["m"]}, "libraries")]
    for change, name in changes + [({"code": SCALE_KERNEL}, "code")] * (form == "code"):
        write_spec(project.specs, project.kernel | change)
        assert_stale(name)
    assert factor(write_spec(project.specs, project.kernel), library=library) == 4321


def test_ops_that_are_built_together_each_reach_their_own_extras(tmp_path):
    for name, digit in (("one", 5), ("two", 6)):
        project = Project(tmp_path / name, libraries=["archive"])
        project.source(digit)
        project.archive(digit)
        write(project.specs / "scale.c", WHOLE.replace("scale", name))
        sources = {"extra_sources": ["src/part.c", "../../common.c"]}
        write_spec(project.specs, project.kernel | sources, name)
        project.spec.unlink()
    write(tmp_path / "common.c", "int from_shared(void) { static int calls; return ++calls; }")
    opreg.build_library(tmp_path, tmp_path / "both.so")
    opreg.load(tmp_path, library=tmp_path / "both.so")
    assert [ops.one([1.0]), ops.one(np.float32(1)), ops.two([1.0])] == [1551, 2551, 1661]


@pytest.mark.parametrize("form", FORMS)
def test_a_copy_of_the_op_needs_none_of_its_files(tmp_path, form):
    project = Project(tmp_path / "first", form)
    write(project.specs / "src/part.c", '#include "own.h"')
    assert main(["new", str(tmp_path / "mine"), "--like", str(project.spec)]) == 0
    shutil.rmtree(project.root)
    assert factor(tmp_path / "mine") == 4321


@pytest.mark.parametrize("library", [None, "kernels.so"])
def test_a_worker_needs_none_of_its_files(tmp_path, python, library):
    shipping = pytest.importorskip("opreg.interop.dask.shipping")
    project = Project(tmp_path / "first")
    write(project.specs / "src/part.c", '#include "own.h"')
    if library:
        opreg.build_library(project.spec, library := project.root / library)
    (spec,) = opreg.load(project.spec, library=library)
    (tmp_path / "task").write_bytes(pickle.dumps(shipping.Shipped(spec, Vocabulary.of(None))))
    shutil.rmtree(project.root)
    code = "opreg.register(pickle.load(open('task', 'rb')).spec); print(opreg.ops.scale([1.0]))"
    assert python(f"import opreg, pickle; {code}") == "[4321.]"


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ({"extra_sources": ["scal.c"]}, r"extra_sources: there is no file .*mean 'scale.c'"),
        ({"extra_sources": ["scale.h"]}, r"extra_sources\[0\]: expected a .c, .cc"),
        ({"include_dirs": ["scale.c"]}, r"include_dirs: there is no folder .*scale.c"),
        ({"library_dirs": ["-Lnone"]}, r"library_dirs: there is no folder /.*-Lnone"),
        ({"libraries": ["libnone.a"]}, r"libraries: there is no file .*libnone.a"),
        *(({"libraries": [x]}, r"\[0\]: expected a name") for x in ("-foo", "@f", ":f", "a b", 1)),
        ({"libraries": "m"}, "libraries: it should be a valid tuple"),
        ({"code": "a"}, "only one of source, code"),
    ],
)
def test_a_mistake_in_the_spec_is_named_as_it_loads(tmp_path, kernel, words):
    write(tmp_path / "scale.c", SCALE_KERNEL)
    with pytest.raises(SpecError, match=words):
        opreg.load(write_spec(tmp_path, {"source": "scale.c"} | kernel))


def test_a_kernel_with_nothing_to_compile_takes_no_extras():
    with pytest.raises(SpecError, match="libraries is for a kernel with a source"):
        Kernel(python=abs, libraries=["m"])


def test_what_is_missing_is_named_at_the_first_call(tmp_path):
    with pytest.raises(SpecError, match=r"^scale: include_dirs: there is no folder .*none"):
        inline(code=SCALE_KERNEL, include_dirs=[tmp_path / "none"])([1.0])
    with pytest.raises(KernelError, match=r"There is no libnone\.so or libnone\.a") as error:
        inline(code=SCALE_KERNEL, libraries=["m", "none"])([1.0])
    assert "libm.so" not in str(error.value).rpartition("ld returned")[2]


def test_a_folder_that_the_loader_would_misread_is_refused(tmp_path):
    with pytest.raises(KernelError, match=r"cannot be found in .*a:b.*, which has a :"):
        factor(Project(Path(tmp_path, "a:b")).spec)


@pytest.mark.parametrize("given", ["name", "../lib/libNAME.so", "../lib/libNAME.so.1.2"])
def test_a_library_behind_links_is_found_by_name_or_path_and_copied_as_it_is_asked_for(
    tmp_path, given
):
    project = Project(tmp_path / "first")
    write(project.specs / "src/part.c", '#include "own.h"')
    file = f"lib{project.shared}.so"
    links = f"ln -s {file}.1.2 {file}.1 && ln -sf {file}.1 {file}"
    options = f"-shared -Wl,-soname,{file}.1 -o {file}.1.2 && {links}"
    project.compile("int from_shared(void) { return 8; }", options)
    library = project.shared if given == "name" else given.replace("NAME", project.shared)
    folders = {"library_dirs": ["../lib"] * (given == "name")}
    libraries = {"libraries": ["../lib/libarchive.a", library]}
    write_spec(project.specs, project.kernel | libraries | folders)
    assert main(["new", str(tmp_path / "mine"), "--like", str(project.spec)]) == 0
    shutil.rmtree(project.root)
    assert factor(tmp_path / "mine") == 8321
