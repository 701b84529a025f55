"""Kernels in C++, and kernels that call it."""

import subprocess

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.cpu.library import open_library
from opreg.backends.cpu.native import native
from opreg.backends.cpu.toolchain import compiler
from opreg.errors import DataError, KernelError
from opreg.testing.kernel_checks import machine
from tests.runtime.test_extras import write, write_spec
from tests.support import ROOT, SCALE_KERNEL, SCALE_SPEC

pytestmark = pytest.mark.usefixtures("scratch_registry")


def kernel(body, before=""):
    head = "static int scale_kernel(const opreg_call *call, const scale_args *args)"
    return f"{before}\n{head} {{\n{body}\nreturn OPREG_OK;\n}}"


def test_the_boundary_is_plain_cpp():
    command = [*compiler(cpp=True), "-xc++", "-std=c++11", "-Wall", "-Wextra", "-Wpedantic"]
    command += ["-fsyntax-only", "-I", opreg.get_include(), "-"]
    done = subprocess.run(command, input="#include <opreg.h>", text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_bare_cpp_file_is_a_kernel_and_can_use_every_helper(tmp_path):
    headers = (ROOT / "native/include/opreg").glob("*.h")
    before = "".join(f"#include <opreg/{header.name}>\n" for header in headers)
    body = """
        const opreg_view x = opreg_view_of(call->inputs);
        opreg_copy_view(call, x, args->y.data);
        const opreg_slices slices = opreg_slices_of(x, {}, 1);
        elem total;
        opreg_fold(call, &slices, OPREG_FOLD_SUM, {}, &total);
        std::sort(args->y.data, args->y.data + args->y.size);
        for (int64_t i = 0; i < args->y.size; i++)
            args->y.data[i] = opreg_exp(args->y.data[i]) * total * (args->mode == SCALE_MODE_ON);
    """
    write(tmp_path / "scale.cpp", kernel(body, f"#include <algorithm>\n{before}OPREG_NO_AVX512;"))
    mode = 'iargs = [{ name = "mode", enum = ["off", "on"], default = "on" }]'
    opreg.load(write(tmp_path / "scale.toml", SCALE_SPEC.replace(".c", ".cpp") + mode))
    for x in (np.float32([3, -1, 2]), np.float64([3, -1, 2])):
        np.testing.assert_allclose(ops.scale(x), np.exp([-1, 2, 3]) * 4, rtol=1e-6)


THROWER = """
#include <new>
#include <stdexcept>
extern "C" double checked(double x) {
    if (x == 1) throw std::domain_error("100%s wrong");
    if (x == 2) throw 2;
    if (x == 3) throw std::bad_alloc();
    return -x;
}
"""
TASK = """
static void task(const void *context, int64_t begin, int64_t end) {
    const scale_args *args = (const scale_args *)context;
    for (int64_t i = begin; i < end; i++) args->y.data[i] = checked(args->x.data[i]);
}
"""
TILE = """
#include <opreg/tile.h>
static void compute(opreg_tile t) {
    for (int64_t i = 0; i < t.n; i++) ((elem *)t.out)[i] = checked(t.in[0][i]);
}
"""
MAP = "opreg_map m = {compute, {opreg_view_of(call->inputs)}};"
CALLERS = {
    "kernel": kernel("task(args, 0, args->y.size);", TASK),
    "task": kernel("opreg_parallel_for(call, args->y.size, 8, task, args);", TASK),
    "tile": kernel(f"{MAP} opreg_map_tiles(call, call->outputs, &m);", TILE),
    "element": "static elem scale_element(elem x, const scale_args *args) { return checked(x); }",
}


@pytest.mark.parametrize("caller", CALLERS)
@pytest.mark.parametrize("language", ["c", "cpp"])
def test_an_exception_is_raised_in_python_from_any_thread(tmp_path, caller, language):
    declared = {"element" if caller == "element" else "source": f"scale.{language}"}
    if language == "c":
        declared["extra_sources"] = [write(tmp_path / "thrower.cc", THROWER).name]
    before = "double checked(double);" if language == "c" else THROWER
    write(tmp_path / f"scale.{language}", f"{before}\n{CALLERS[caller]}")
    opreg.load(write_spec(tmp_path, declared))
    errors = [(DataError, "^scale: 100%s wrong$"), (DataError, "not a std::exception")]
    errors.append((MemoryError, "^scale: "))
    with machine(threads=3):
        for value, (error, words) in enumerate(errors, 1):
            with pytest.raises(error, match=words):
                ops.scale(np.full(100_000, float(value)))
        assert (ops.scale(np.full(100_000, 4.0)) == -4).all()


COUNTER = "inline int &calls() { static int count; return count; }"
SAME_NAMES = """
#include <vector>
#include "counter.h"
void count_one();
struct Base { virtual ~Base() {} virtual int width() const = 0; };
struct Cell : Base {
    elem value;
    __attribute__((noinline)) Cell() : value(1) {}
    __attribute__((noinline)) int width() const override { return sizeof value; }
};
__attribute__((noinline)) inline int isa() {
#ifdef __AVX2__
    static const volatile int level = 1;
#else
    static const volatile int level = 0;
#endif
    return level;
}
"""


def test_prebuilt_variants_keep_their_own_classes_and_share_a_variable_with_the_extras(tmp_path):
    body = """
        std::vector<Cell> cells(args->y.size);
        const Base *volatile cell = &cells[2];
        count_one();
        args->y.data[0] = cell->width() * cells[2].value;
        args->y.data[1] = isa();
        args->y.data[2] = calls();
    """
    write(tmp_path / "counter.h", COUNTER)
    write(tmp_path / "counter.cxx", '#include "counter.h"\nvoid count_one() { calls()++; }')
    write(tmp_path / "scale.cpp", kernel(body, SAME_NAMES))
    write_spec(tmp_path, {"source": "scale.cpp", "extra_sources": ["counter.cxx"]})
    write_spec(tmp_path, {"code": SCALE_KERNEL.replace("scale", "plain")}, "plain")
    opreg.build_library(tmp_path, tmp_path / "kernels.so")
    calls = 0
    for isa in native().supported_isas:
        opreg.load(tmp_path, library=tmp_path / "kernels.so", replace=True)
        with machine(1, isa):
            for dtype in map(np.dtype, ("float32", "float64")):
                expected = [dtype.itemsize, isa != "baseline", calls := calls + 1]
                assert ops.scale(np.ones(3, dtype)).tolist() == expected
    assert ops.plain([1.0]) == 2
    exported = subprocess.check_output(["nm", "-DP", "--defined-only", tmp_path / "kernels.so"])
    assert exported.split()[::4] == [b"opreg_kernels"]


def test_a_prebuilt_library_runs_no_constructor_that_an_older_cpu_could_not(tmp_path):
    before = "#include <vector>\nstatic const std::vector<elem> table(9, 7);"
    write(tmp_path / "scale.cpp", kernel("args->y.data[0] = table[8];", before))
    opreg.build_library(write_spec(tmp_path, {"source": "scale.cpp"}), tmp_path / "kernels.so")
    opreg.load(tmp_path, library=tmp_path / "kernels.so")
    assert ops.scale([1.0]) == 7
    library, lib = open_library(tmp_path / "kernels.so"), native().lib
    baseline, widest = (lib.opreg_find(library, b"scale", 6, isa) for isa in (0, 2))
    assert baseline == widest


def test_cxxflags_reach_cpp_and_a_change_of_them_shows(tmp_path, monkeypatch):
    write(tmp_path / "scale.cpp", kernel("args->y.data[0] = __cplusplus / 100;"))
    for flags, year in (("", 2017), ("-std=c++20", 2020)):
        monkeypatch.setenv("CXXFLAGS", flags)
        opreg.load(write_spec(tmp_path, {"source": "scale.cpp"}), replace=True)
        assert ops.scale([1.0]) == year


@pytest.mark.parametrize(
    ("compiler", "code", "words"),
    [
        ("no-such-c++", THROWER, r"a C\+\+ compiler is needed .*'no-such-c\+\+'.* set CXX"),
        ("", THROWER.replace('extern "C"', ""), 'must be declared extern "C"'),
        ("", "\nint broken = nothing;", r"more\.cpp:2:\d+: error"),
    ],
)
def test_a_failed_build_says_why(tmp_path, monkeypatch, compiler, code, words):
    monkeypatch.setenv("CXX", compiler)
    write(tmp_path / "more.cpp", code)
    whole = "double checked(double);" + CALLERS["kernel"]
    opreg.load(write_spec(tmp_path, {"code": whole, "extra_sources": ["more.cpp"]}))
    with pytest.raises(KernelError, match=words):
        ops.scale([1.0])


def test_a_name_that_cpp_has_taken_is_pointed_out(tmp_path):
    write(tmp_path / "scale.cpp", kernel(""))
    text = SCALE_SPEC.replace(".c", ".cpp").replace("factor", "new")
    opreg.load(write(tmp_path / "scale.toml", text))
    with pytest.raises(KernelError, match=r"new is a keyword of C\+\+"):
        ops.scale([1.0])
