import subprocess

import pytest

import opreg
from opreg.errors import KernelError
from tests.support import SCALE_KERNEL, SCALE_SPEC, write_scale

PREBUILT = SCALE_SPEC.replace('"scale.c"', '{ source = "scale.c", library = "scale.so" }')


@pytest.fixture
def scale(tmp_path, scratch_registry):
    def scale(spec=PREBUILT):
        opreg.load(write_scale(tmp_path, spec), replace=True)
        return opreg.ops.scale([1.0])

    return scale


def test_a_library_that_is_rebuilt_is_loaded_anew(tmp_path, scale):
    for sign, expected in (("*", 2), ("+", 3)):
        kernel = SCALE_KERNEL.replace("* args->factor", f"{sign} args->factor")
        opreg.build_library(write_scale(tmp_path, kernel=kernel), tmp_path / "scale.so")
        assert scale() == expected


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
