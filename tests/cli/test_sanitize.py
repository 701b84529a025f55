"""`opreg check --sanitize`."""

import json
import re

import pytest

import opreg
from opreg.cli.main import main
from tests.runtime.test_extras import write, write_spec
from tests.support import SCALE_KERNEL, write_scale


@pytest.fixture
def check(tmp_path, monkeypatch, capfd, scratch_registry):
    monkeypatch.setenv("OPREG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("OPREG_ISA", "baseline")

    def check(path, status):
        assert main(["check", str(path), "--sanitize", "--calls", "3", "--json"]) == status
        assert not (tmp_path / "cache").exists()
        return json.loads(capfd.readouterr().out)

    return check


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_read_that_changes_no_result_is_found_in_prebuilt_code(tmp_path, check, is_shared):
    stray = "volatile elem beyond = args->x.data[args->x.size];\n    return"
    sound = SCALE_KERNEL.replace("scale", "other") * is_shared
    write(tmp_path / "scale.c", SCALE_KERNEL.replace("return", stray) + sound)
    for name in ("scale", *["other"] * is_shared):
        write_spec(tmp_path, {"source": "scale.c", "library": "scale.so"}, name)
    opreg.build_library(tmp_path, tmp_path / "scale.so")
    *others, error = (result.get("error") for result in check(tmp_path, 1))
    assert others == [None] * is_shared
    assert "The smallest failing call" in error
    assert "heap-buffer-overflow, READ of size 4\n" in error
    assert re.search(rf"\n  at {tmp_path}/scale\.c:4\S*, in scale_kernel\n  the address is", error)


def test_a_write_ahead_of_an_output_names_its_lines_in_cpp_and_inline_code(tmp_path, check):
    write(tmp_path / "more.cpp", 'extern "C" void mark(void *p) {\n  ((char *)p)[-1] = 1;\n}')
    code = "void mark(void *);" + SCALE_KERNEL.replace("return", "mark(args->y.data); return")
    spec = write_spec(tmp_path, {"code": code, "extra_sources": ["more.cpp"]})
    error = check(spec, 1)[0]["error"]
    assert re.search(r"WRITE of size 1\n  at \S*/more\.cpp:2\S*, in mark\n  at code:4", error)


def test_a_sound_kernel_passes_even_if_it_throws(tmp_path, check):
    write(
        tmp_path / "scale.cpp", SCALE_KERNEL.replace("for", "if (args->x.size == 2) throw 1; for")
    )
    assert check(write_spec(tmp_path, {"source": "scale.cpp"}), 0)[0]["calls"]["kernel"] > 0


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ({"python": "scale.py"}, "its kernel is Python"),
        ({"source": "gone.c", "library": "scale.so"}, "its kernel is only prebuilt"),
        ({}, "it has no kernel of its own"),
    ],
)
def test_an_op_with_nothing_to_compile_is_refused(tmp_path, check, kernel, words):
    write(tmp_path / "scale.py", "def scale(x): return x")
    assert words in check(write_spec(tmp_path, kernel), 1)["error"]


def test_a_compiler_without_the_runtime_is_refused(tmp_path, monkeypatch, check):
    monkeypatch.setenv("CC", "echo")
    assert "needs AddressSanitizer's runtime" in check(write_scale(tmp_path), 1)["error"]
