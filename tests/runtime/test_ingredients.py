"""Whatever the compiler and the linker are given counts, and the cache sees it change."""

import shlex
import shutil
import subprocess

import numpy as np
import pytest

import opreg
from opreg.backends.cpu.ingredients import changes
from opreg.errors import KernelError
from tests.support import SCALE_KERNEL, write_scale

TIMES_K = SCALE_KERNEL.replace("args->factor", "K")
ODD = "a b\t#$:é\\ \n'"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch, scratch_registry):
    monkeypatch.setenv("OPREG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.fixture
def k(tmp_path):
    """Load the op anew with these lines before its kernel, and return the K that it finds."""

    def k(lines, folder="op"):
        opreg.load(write_scale(tmp_path / folder, kernel=f"{lines}\n{TIMES_K}"), replace=True)
        return opreg.ops.scale([1.0]).item()

    return k


@pytest.mark.parametrize(
    ("header", "lines", "variable", "value"),
    [
        ("far/k.h", "#include <k.h>", "CFLAGS", "-Ifar"),
        ("far/k.h", '#include "k.h"', "CFLAGS", "-I HERE/far -MMD -MP"),
        ("far/k.h", '#include "k.h"', "CFLAGS", "-iquote far"),
        ("far/k.h", "#include <k.h>", "CFLAGS", "-isystem far"),
        ("far/k.h", "", "CFLAGS", "-include far/k.h"),
        ("far/k.h", "#include <k.h>", "CPATH", "far"),
        ("far/k.h", "#include <k.h>", "C_INCLUDE_PATH", "far"),
        ("far/k.h", "#include <k.h>", "CC", "cc -Ifar"),
        (f"{ODD}/k.h", "#include <k.h>", "CFLAGS", shlex.quote(f"-I{ODD}")),
        ("op/k 1.h", '#define NAME "k 1.h"\n#include NAME', "CFLAGS", ""),
        ("k.h", "#include NAME", "CFLAGS", "'-DNAME=\"../k.h\"'"),
        ("op/k.h", '#/* */include \\\n"k.h"', "CFLAGS", ""),
    ],
)
def test_an_edit_to_any_header_shows_and_each_version_stays_cached(
    tmp_path, monkeypatch, k, write, header, lines, variable, value
):
    monkeypatch.setenv(variable, value.replace("HERE", shlex.quote(str(tmp_path))))
    for compiles, number in ((True, 3), (True, 4), (False, 3), (False, 4)):
        if not compiles:
            monkeypatch.setenv("CC", "false")
        write(header, f"#define K {number}")
        assert k(lines) == number


@pytest.mark.parametrize("newcomer", ["op/sub/k.h", "first/sub/k.h"])
def test_a_new_header_that_is_found_ahead_of_the_old_one_shows(monkeypatch, k, write, newcomer):
    monkeypatch.setenv("CFLAGS", "-Ifirst -I second")
    lines = '#define NAME "sub/k.h"\n#include NAME'
    write("second/sub/k.h", "#define K 3")
    assert k(lines) == 3
    write(newcomer, "#define K 4")
    assert k(lines) == 4


def test_a_new_header_beside_the_one_that_includes_it_shows(monkeypatch, k, write):
    monkeypatch.setenv("CFLAGS", "-Ifar")
    write("far/lib/top.h", '#include "k.h"')
    write("far/k.h", "#define K 3")
    assert k("#include <lib/top.h>") == 3
    write("far/lib/k.h", "#define K 4")
    assert k("#include <lib/top.h>") == 4


def test_a_header_that_was_asked_after_shows_when_it_comes_and_goes(
    tmp_path, monkeypatch, k, write
):
    monkeypatch.setenv("CFLAGS", "-Ifar")
    lines = "#if __has_include(<k.h>)\n#define K 4\n#else\n#define K 3\n#endif"
    assert k(lines) == 3
    write("far/k.h", "")
    assert k(lines) == 4
    (tmp_path / "far/k.h").unlink()
    assert k(lines) == 3


def test_a_copy_of_a_folder_is_judged_by_its_own_headers(tmp_path, monkeypatch, k, write):
    lines = '#define NAME "k.h"\n#include NAME'
    write("op/k.h", "#define K 3")
    assert k(lines) == 3
    write("edited/k.h", "#define K 4")
    assert k(lines, "edited") == 4
    shutil.move(tmp_path / "op", tmp_path / ODD)
    monkeypatch.setenv("CC", "false")
    assert k(lines, ODD) == 3


def test_a_header_that_is_edited_during_the_build_is_not_taken_for_built(monkeypatch, k, write):
    monkeypatch.setenv("CFLAGS", "-Ifar")
    monkeypatch.setenv("CC", """sh -c 'cc "$@" && echo "#define K 4" > far/k.h' --""")
    write("far/k.h", "#define K 3")
    assert k("#include <k.h>") == 3
    monkeypatch.delenv("CC")
    assert k("#include <k.h>") == 4


def test_one_op_never_runs_two_versions_of_a_header(monkeypatch, k, write):
    monkeypatch.setenv("CFLAGS", "-Ifar")
    write("far/k.h", "#define K 3")
    assert k("#include <k.h>") == 3
    write("far/k.h", "#define K 4")
    with pytest.raises(KernelError, match=r"k\.h has changed since this op first ran"):
        opreg.ops.scale(np.ones(1, "float32"))


def test_only_the_systems_headers_may_go_missing(tmp_path):
    recorded = {"/usr/include/gone.h": "a", "/usr/include/stdint.h": "b", "gone.h": "c"}
    assert [*changes(recorded, tmp_path / "op.c")] == ["/usr/include/stdint.h", "gone.h"]


def test_an_edit_to_a_file_of_flags_shows(monkeypatch, k, write):
    monkeypatch.setenv("CFLAGS", "@flags")
    for number in (3, 4):
        write("flags", f"-DK={number}")
        assert k("") == number


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("LDFLAGS", "-L'my libs' -lk"),
        ("CFLAGS", "-L 'my libs' -l k"),
        ("LDFLAGS", "'my libs/libk.a'"),
    ],
)
def test_an_archive_in_the_flags_is_linked_and_an_edit_to_it_shows(
    tmp_path, monkeypatch, k, write, variable, value
):
    monkeypatch.setenv(variable, value)
    lines = "int number(void);\n#define K number()"
    for number in (3, 4):
        write("my libs/k.c", f"int number(void) {{ return {number}; }}")
        subprocess.run(
            "cc -c -fPIC k.c && ar rcs libk.a k.o", shell=True, cwd="my libs", check=True
        )
        assert k(lines) == number
    opreg.build_library("op", "scale.so")
    monkeypatch.setenv("CC", "false")
    assert k(lines) == 4
    opreg.load("op", library="scale.so", replace=True)
    assert opreg.ops.scale([1.0]) == 4


@pytest.mark.parametrize("variable", ["CFLAGS", "LDFLAGS"])
def test_a_shared_library_in_the_flags_is_linked_even_if_only_as_needed(
    tmp_path, monkeypatch, k, write, variable
):
    write("k.c", f"int in_{variable}(void) {{ return 7; }}")
    subprocess.run(["cc", "-shared", "-fPIC", "k.c", "-o", f"lib{variable}.so"], check=True)
    monkeypatch.setenv(variable, f"-Wl,--as-needed -L. -l{variable} -Wl,-rpath,{tmp_path}")
    assert k(f"int in_{variable}(void);\n#define K in_{variable}()") == 7


def test_a_change_of_ldflags_shows(monkeypatch, k):
    lines = "int three(void) { return 3; } int four(void) { return 4; } int f(void);\n#define K f()"
    for name, number in (("three", 3), ("four", 4)):
        monkeypatch.setenv("LDFLAGS", f"-Wl,--defsym=f={name}")
        assert k(lines) == number


@pytest.mark.parametrize("variable", ["CC", "CFLAGS", "LDFLAGS"])
def test_flags_with_an_open_quote_are_refused_by_name(monkeypatch, k, variable):
    monkeypatch.setenv(variable, "'-lm")
    with pytest.raises(KernelError, match=f"{variable} cannot be split into words"):
        k("#define K 1")


@pytest.mark.parametrize(
    "flags",
    [
        "-MMD -MP -MF rule.d",
        "-MD -MT one -MQtwo",
        "-Wp,-MMD,rule.d",
        "-save-temps",
        "-include /dev/null",
    ],
)
def test_what_a_build_writes_or_finds_empty_is_no_edit(monkeypatch, k, write, flags):
    monkeypatch.setenv("CFLAGS", f"{flags} -isystem far")
    for compiles, number in ((True, 3), (True, 4), (False, 3)):
        if not compiles:
            monkeypatch.setenv("CC", "false")
        write("far/k.h", f"#define K {number}")
        assert k("#include <k.h>") == opreg.ops.scale(np.float32(1)) == number


def test_a_compiler_that_does_not_say_what_it_read_is_refused(monkeypatch, k):
    monkeypatch.setenv("CC", "true")
    with pytest.raises(KernelError, match="must support -MD"):
        k("#define K 1")
