import os
import subprocess
import sys
import time

import numpy as np
import pytest

import opreg
from opreg.errors import DataError, KernelError
from tests.support import SCALE_KERNEL, SCALE_SPEC, write_scale

CALL = "import opreg; opreg.load('scale.toml'); print(opreg.ops.scale([1.0]))"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch, scratch_registry):
    monkeypatch.setenv("OPREG_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def loaded(folder, **files):
    opreg.load(write_scale(folder, **files), replace=True)
    return opreg.ops.scale


def test_loading_needs_no_compiler_and_the_first_call_says_plainly_that_one_is_missing(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("CC", "no-such-compiler")
    scale = loaded(tmp_path)
    with pytest.raises(KernelError, match=r"scale: a C compiler is needed .* set CC"):
        scale([1.0])
    monkeypatch.delenv("CC")
    assert scale([1.0]) == 2


def test_a_cached_kernel_needs_no_compiler_wherever_its_files_are(tmp_path, monkeypatch):
    assert loaded(tmp_path / "one")([1.0]) == 2
    monkeypatch.setenv("CC", "false")
    assert loaded(tmp_path / 'an "odd" folder')([1.0]) == 2


def test_an_edit_to_the_source_a_header_or_the_spec_shows_after_a_reload(tmp_path):
    kernel = '#include "extra.h"\n' + SCALE_KERNEL.replace("args->factor", "args->factor + EXTRA")
    results = [loaded(tmp_path)([1.0])]
    for extra in (1, 2):
        (tmp_path / "extra.h").write_text(f"#define EXTRA {extra}\n")
        results.append(loaded(tmp_path, kernel=kernel)([1.0]))
    spec = SCALE_SPEC.replace("targs = [", 'targs = [{ name = "first", default = 9 }, ')
    assert [*results, loaded(tmp_path, spec=spec, kernel=kernel)([1.0])] == [2, 3, 4, 4]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("args->factor", "args->factr", r"scale\.c:3:\d+: error"),
        ("args->factor", "exp(1)", r"scale\.c:3:\d+: error: .*exp"),
        ("    return OPREG_OK;\n", "", r"scale\.c:4:\d+: error"),
        ("return OPREG_OK", "const int *p = args->x.data; return *p", r"scale\.c:4:\d+: error"),
        ("scale_kernel", "misnamed", "must define the function scale_kernel"),
    ],
)
def test_a_compiler_error_points_at_the_users_own_line(tmp_path, cache, right, wrong, words):
    with pytest.raises(KernelError, match=words):
        loaded(tmp_path, kernel=SCALE_KERNEL.replace(right, wrong))([1.0])
    assert not list(cache.rglob("*.so"))


def test_a_source_with_crlf_and_a_byte_order_mark_in_an_oddly_named_folder_compiles(tmp_path):
    kernel = "\ufeff" + SCALE_KERNEL.replace("\n", "\r\n")
    assert loaded(tmp_path / '"é $(x)\n', kernel=kernel)([1.0]) == 2


def test_a_file_name_cannot_carry_code_into_the_generated_c(tmp_path):
    name = 'a.c"\n#error injected\n#include "scale.c'
    (tmp_path / name).write_text(SCALE_KERNEL)
    with pytest.raises(opreg.OpError, match="file name may have"):
        loaded(tmp_path, spec=SCALE_SPEC.replace('"scale.c"', f"'''{name}'''"))([1.0])


def test_processes_that_compile_at_once_all_succeed(tmp_path, cache):
    write_scale(tmp_path)
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", CALL], **options) for _ in range(6)]
    assert [process.communicate()[0] for process in processes] == ["[2.]\n"] * 6
    assert {file.suffix for file in cache.rglob("*") if file.is_file()} == {".so"}


def test_a_process_that_is_killed_while_compiling_blocks_nobody(tmp_path, python):
    write_scale(tmp_path)
    environment = os.environ | {"CC": "sh -c 'touch started; sleep 60' --", "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", CALL], cwd=tmp_path, env=environment, start_new_session=True
    ) as process:
        while not (tmp_path / "started").exists():
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, 9)
    assert python(CALL) == "[2.]"


def test_a_damaged_cache_entry_is_rebuilt(tmp_path, cache, python):
    write_scale(tmp_path)
    python(CALL)
    (entry,) = cache.rglob("*.so")
    entry.write_bytes(entry.read_bytes()[:2000])
    assert python(CALL) == "[2.]"


def test_a_cache_that_cannot_be_written_to_is_done_without(tmp_path, cache):
    cache.write_text("a file, where the folder should be")
    assert loaded(tmp_path)([1.0]) == 2


SERVICES = """
static void check(const void *context, int64_t begin, int64_t end) {
    opreg_fail(context, "no good from %d on", 100);
}
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    if (args->factor == 1)
        opreg_parallel_for(call, 1000, 1 << 20, check, call);
    if (args->factor == 2)
        opreg_scratch(call, INT64_MAX, 2);
    return args->factor == 3 ? 42 : OPREG_OK;
}
"""


@pytest.mark.parametrize(
    ("factor", "error", "words"),
    [
        (1, DataError, "^scale: no good from 100 on$"),
        (2, MemoryError, "scratch"),
        (3, DataError, "status 42"),
    ],
)
def test_a_failure_in_a_task_in_scratch_memory_or_in_the_status_is_raised(
    tmp_path, factor, error, words
):
    with pytest.raises(error, match=words):
        loaded(tmp_path, kernel=SERVICES)(np.ones(1), factor)


def test_one_op_never_runs_two_versions_of_its_source(tmp_path):
    scale = loaded(tmp_path)
    assert scale([1.0]) == 2
    write_scale(tmp_path, kernel=SCALE_KERNEL.replace("* args", "+ args"))
    with pytest.raises(KernelError, match="has changed since this op first ran"):
        scale(np.ones(1, "float32"))
