import shutil
import subprocess

import numpy as np
import pytest

import opreg
from opreg.errors import KernelError
from tests.support import ROOT, SCALE_KERNEL, SCALE_SPEC, write_scale

PREBUILT = SCALE_SPEC.replace('"scale.c"', '{ source = "scale.c", library = "scale.so" }')


@pytest.fixture
def scale(tmp_path, scratch_registry):
    def scale(spec=PREBUILT, kernel=SCALE_KERNEL):
        opreg.load(write_scale(tmp_path, spec, kernel), replace=True)
        return opreg.ops.scale([1.0])

    return scale


def test_a_library_that_is_rebuilt_is_loaded_anew(tmp_path, scale):
    for sign, expected in (("*", 2), ("+", 3)):
        kernel = SCALE_KERNEL.replace("* args->factor", f"{sign} args->factor")
        opreg.build_library(write_scale(tmp_path, kernel=kernel), tmp_path / "scale.so")
        assert scale(kernel=kernel) == expected


ADDING = SCALE_KERNEL.replace("* args", "+ args")


def test_a_library_is_refused_once_its_source_is_edited_here_or_in_a_new_process(
    tmp_path, scale, python
):
    opreg.build_library(write_scale(tmp_path), tmp_path / "scale.so")
    assert scale() == 2
    with pytest.raises(KernelError, match=r"not built from what .*scale\.c now holds; rebuild it"):
        scale(kernel=ADDING)
    code = """
        import opreg
        opreg.load("scale.toml", library="scale.so")
        try:
            opreg.ops.scale([1.0])
        except opreg.OpError as error:
            print(error)
    """
    assert "rebuild it" in python(code)
    assert scale() == 2


@pytest.mark.parametrize("header", ["extra.h", "far away/extra.h"])
def test_a_library_is_refused_once_a_header_is_edited(tmp_path, scale, monkeypatch, header):
    monkeypatch.setenv("CFLAGS", f"-I '{tmp_path}/far away'")
    kernel = '#define NAME "extra.h"\n#include NAME\n' + SCALE_KERNEL.replace("args->factor", "K")
    (tmp_path / "far away").mkdir()
    (tmp_path / header).write_text("#define K 5\n")
    opreg.build_library(write_scale(tmp_path, kernel=kernel), tmp_path / "scale.so")
    assert scale(kernel=kernel) == 5
    (tmp_path / header).write_text("#define K 6\n")
    with pytest.raises(KernelError, match=r"extra\.h now holds"):
        scale(kernel=kernel)


@pytest.mark.usefixtures("scratch_registry")
@pytest.mark.parametrize("left_out", [(), ("*.h",), ("*.c", "*.h")])
def test_a_library_runs_when_it_is_shipped_with_or_without_its_code(tmp_path, left_out):
    spec = write_scale(tmp_path / "made", PREBUILT, '#include "é \'.h"\n' + SCALE_KERNEL)
    spec.with_name("é '.h").touch()
    opreg.build_library(spec, spec.with_name("scale.so"))
    ignore = shutil.ignore_patterns(*left_out)
    shutil.copytree(spec.parent, tmp_path / "shipped", ignore=ignore, copy_function=shutil.copy)
    write_scale(tmp_path / "made", kernel=ADDING)
    opreg.load(tmp_path / "shipped")
    assert opreg.ops.scale([1.0]) == 2


def test_a_kept_function_stays_with_its_library_for_every_dtype(tmp_path, scale):
    opreg.build_library(write_scale(tmp_path), tmp_path / "scale.so")
    assert scale() == 2
    opreg.build_library(write_scale(tmp_path, kernel=ADDING), tmp_path / "scale.so")
    assert opreg.ops.scale(np.ones(1, "float32")) == 2


def test_a_library_with_no_record_of_its_source_is_refused_after_an_edit_that_is_seen(tmp_path):
    folder = shutil.copytree(ROOT / "tests/compatibility/format_1", tmp_path / "old")
    command = ["cc", "-shared", "-fPIC", "-I", opreg.get_include(), "library.c", "-o", "old.so"]
    subprocess.run(command, cwd=folder, check=True)

    def blend():
        opreg.load(folder, registry=(registry := opreg.Registry()), library=folder / "old.so")
        builder = opreg.DynamicCustomOp.builder("blend", registry=registry)
        return opreg.execute(builder.add_inputs(np.ones((2, 5))).set_arguments(count=2).build())

    assert blend()[0][0, 0] == blend()[0][0, 0] == 2
    (folder / "blend.c").write_text("/* edited */")
    with pytest.raises(KernelError, match="rebuild it"):
        blend()


@pytest.mark.parametrize("flags", ["", "-flto -fcommon"])
@pytest.mark.parametrize("linkage", ["", "__attribute__((weak))"])
def test_each_variant_keeps_its_own_helpers_that_are_not_static(
    tmp_path, scale, monkeypatch, flags, linkage
):
    monkeypatch.setenv("CFLAGS", flags)
    kernel = f"""
        int calls;
        {linkage} const elem width = sizeof(elem);
        {linkage} __attribute__((noinline)) elem helper(elem x) {{ return x * width + calls++; }}
    """ + SCALE_KERNEL.replace("args->factor", "helper(args->factor)")
    opreg.build_library(write_scale(tmp_path, kernel=kernel), tmp_path / "scale.so")
    assert (scale(kernel=kernel), opreg.ops.scale(np.ones(1, "float32"))) == (16, 8)


@pytest.mark.usefixtures("scratch_registry")
def test_sources_that_are_built_together_may_use_the_same_names_and_share_others(tmp_path):
    only_once = """
        #if OPREG_ELEM_BYTES == 4 && !defined __AVX2__
        int shared(void) { return 100; }
        #endif
    """
    for name, number, extra in (("one", 1, only_once), ("two", 2, "")):
        kernel = f"{extra}\nint shared(void);\nint own(void) {{ return {number}; }}\n"
        kernel += SCALE_KERNEL.replace("args->factor", "own() + shared()")
        (tmp_path / f"{name}.c").write_text(kernel.replace("scale", name))
        (tmp_path / f"{name}.toml").write_text(SCALE_SPEC.replace("scale", name))
    opreg.build_library(tmp_path, tmp_path / "both.so")
    opreg.load(tmp_path, library=tmp_path / "both.so")
    assert (opreg.ops.one([1.0]), opreg.ops.two([1.0])) == (101, 102)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("targs = [", 'targs = [{ name = "first", default = 9 }, ', "another version of the spec"),
        ("targs", "iargs", "another version of the spec"),
        ("library =", "strided = true, library =", "another version of the spec"),
        ("kernel =", "in_place = true\nkernel =", "another version of the spec"),
    ],
)
def test_a_library_built_for_another_spec_is_refused(tmp_path, scale, old, new, words):
    opreg.build_library(write_scale(tmp_path), tmp_path / "scale.so")
    with pytest.raises(KernelError, match=words):
        scale(PREBUILT.replace(old, new))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int unrelated;", "not an opreg kernel library"),
        ("const opreg_library opreg_kernels = {99, 0, 0};", "built for kernel ABI 99"),
        (
            "const opreg_library opreg_kernels = {OPREG_ABI_VERSION, 0, 0};",
            "no kernel of this op for float64",
        ),
    ],
)
def test_a_foreign_library_is_refused(tmp_path, scale, source, words):
    command = [
        "cc",
        "-shared",
        "-fPIC",
        "-I",
        opreg.get_include(),
        "-xc",
        "-",
        "-o",
        tmp_path / "scale.so",
    ]
    subprocess.run(command, input=f"#include <opreg.h>\n{source}", text=True, check=True)
    with pytest.raises(KernelError, match=words):
        scale()


def test_a_missing_library_is_named(scale):
    with pytest.raises(KernelError, match=r"cannot load .*scale\.so: No such file"):
        scale()


def test_a_library_with_only_static_helpers_builds_without_nm(tmp_path, scale, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    for tool in ("as", "ld"):
        (tools / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("CC", shutil.which("cc"))
    monkeypatch.setenv("PATH", str(tools))
    opreg.build_library(write_scale(tmp_path), tmp_path / "scale.so")
    assert scale() == 2
