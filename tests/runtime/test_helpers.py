"""What a user's kernel can use of ours."""

import re
import subprocess

import numpy as np
import pytest

import opreg
from opreg.backends.cpu.toolchain import compiler
from opreg.errors import KernelError
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("scratch_registry")
SPEC = """
format = 1
name = "mine"
types.T = "floats"
inputs = [{inputs}]
outputs = [{outputs}]
kernel = "mine.c"
{more}
"""
KERNEL = "static int mine_kernel(const opreg_call *call, const mine_args *args) {{ {} return 0; }}"
EACH = "for (int64_t i = 0; i < args->y.size; i++)"


def load(folder, body, before="", inputs="x", outputs="y", more=""):
    declared = {
        "inputs": ", ".join(f'{{ name = "{x}", type = "T" }}' for x in inputs),
        "outputs": ", ".join(f'{{ name = "{y}", type = "T", shape = "x.shape" }}' for y in outputs),
    }
    (folder / "mine.toml").write_text(SPEC.format(more=more, **declared))
    (folder / "mine.c").write_text(f"{before}\n{KERNEL.format(body)}\n")
    opreg.load(folder, replace=True)
    return opreg.ops.mine


@pytest.mark.parametrize(
    "header", sorted((ROOT / "native/include/opreg").glob("*.h")), ids=lambda p: p.name
)
def test_a_header_stands_alone_and_takes_only_names_with_our_prefix(tmp_path, header):
    assert load(tmp_path, "args->y.data[0] = 1;", f"#include <opreg/{header.name}>")(0.0) == 1
    code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    names = re.findall(r"(?m)(?:#define|struct|enum|^\}) (\w+)|^\w[^=(\n]*?(\w+)\(", code)
    assert {"".join(name).lower()[:6] for name in names} == {"opreg_"}


ADAM = """{
    const elem g = args->g.data[i];
    const elem m = args->p.data[i] = args->m.data[i] * (elem)0.9 + g * (elem)0.1;
    const elem v = args->q.data[i] = args->v.data[i] * (elem)0.99 + g * g * (elem)0.01;
    args->y.data[i] = args->x.data[i] - m / (sqrtf(v) + (elem)1e-8);
}"""
IN_A_TASK = f"""
static void step(const void *context, int64_t begin, int64_t end) {{
    const mine_args *args = context;
    for (int64_t i = begin; i < end; i++) {ADAM}
}}"""


@pytest.mark.parametrize(
    ("body", "before", "more"),
    [
        (EACH + ADAM, "", ""),
        (EACH + ADAM, "", "in_place = true"),
        ("opreg_parallel_for(call, args->y.size, 28, step, args);", IN_A_TASK, ""),
        (EACH + "args->y.data[i] = opreg_tanh(opreg_exp(args->x.data[i]));", "", ""),
    ],
    ids=["plain", "in place", "in a task", "opreg/math.h"],
)
def test_a_plain_loop_is_vectorised(tmp_path, monkeypatch, body, before, more):
    report = tmp_path / "report"
    is_clang = b"clang" in subprocess.check_output([*compiler(), "--version"])
    option = "-foptimization-record-file" if is_clang else "-fopt-info-vec-optimized"
    monkeypatch.setenv("CFLAGS", f"{option}={report}")
    mine = load(tmp_path, body, f"#include <opreg/math.h>{before}", "xgmv", "ypq", more)
    mine(*np.ones((4, 100), "float32"))
    assert re.search(r"loop vectorized|Name: +Vectorized", report.read_text())


def test_another_source_is_built_for_each_dtype_and_followed_by_the_cache(tmp_path):
    before = """#include <opreg/elem.h>
        OPREG_WITH_SOURCE("parts/more.c");
        elem OPREG_VARIANT(more)(elem x);"""
    body = "args->y.data[0] = OPREG_VARIANT(more)(args->x.data[0]);"
    (tmp_path / "parts").mkdir()
    for step in (1, 2):
        code = f"#include <opreg/elem.h>\nelem OPREG_VARIANT(more)(elem x) {{ return x + {step}; }}"
        (tmp_path / "parts/more.c").write_text(code)
        mine = load(tmp_path, body, before)
        assert [mine(np.float32(1)), mine(np.float64(2))] == [1 + step, 2 + step]
    opreg.build_library(tmp_path, tmp_path / "mine.so")
    (tmp_path / "parts/more.c").write_text(code.replace("+", "-"))
    opreg.load(tmp_path, library=tmp_path / "mine.so", replace=True)
    with pytest.raises(KernelError, match=r"not built from what .*more\.c"):
        opreg.ops.mine(1.0)
    (tmp_path / "parts/more.c").unlink()
    assert opreg.ops.mine(1.0) == 3
    with pytest.raises(KernelError, match=r"more\.c"):
        load(tmp_path, body, before)(1.0)


def test_a_prebuilt_library_holds_the_helpers_that_it_calls(tmp_path, monkeypatch):
    body = """opreg_copy_view(call, opreg_permute(opreg_view_of(call->inputs), (int[]){1, 0}),
        args->y.data);"""
    load(tmp_path, body, "#include <opreg/copy.h>")
    opreg.build_library(tmp_path, tmp_path / "mine.so")
    monkeypatch.setenv("CC", "false")
    opreg.load(tmp_path, library=tmp_path / "mine.so", replace=True)
    assert opreg.ops.mine([[1.0, 2.0], [3.0, 4.0]]).tolist() == [[1, 3], [2, 4]]
