import os
import signal
import subprocess
import sys

import pytest

import opreg
from opreg.backends.cpu.native import native
from tests.support import SCALE_KERNEL, SCALE_SPEC, write_scale

# Marks each element with the thread that wrote it, slowly enough for every worker to join in.
WHO = """
#include <pthread.h>
#include <unistd.h>
static const opreg_call *shared;
static void nothing(const void *context, int64_t begin, int64_t end) {}
static void mark(const void *context, int64_t begin, int64_t end) {
    opreg_parallel_for(shared, 100, 1 << 20, nothing, 0);
    usleep(20000);
    for (int64_t i = begin; i < end; i++)
        ((const scale_args *)context)->y.data[i] = (double)(uintptr_t)pthread_self();
}
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    shared = call;
    opreg_parallel_for(call, args->y.size, args->factor, mark, args);
    return OPREG_OK;
}
"""
COUNT = """
import os, numpy as np, opreg
opreg.load("scale.toml")
def threads(cost=2**20):
    return len(set(opreg.ops.scale(np.zeros(48), cost)))
"""


@pytest.fixture(autouse=True)
def _who(tmp_path):
    write_scale(tmp_path, SCALE_SPEC, WHO)


def test_large_work_uses_the_threads_that_were_asked_for_and_small_work_one(python):
    code = COUNT + "print(threads(), threads(cost=8), opreg.set_num_threads(2) or threads())"
    assert python(code, OPREG_NUM_THREADS="3") == "3 1 2"


def test_a_forked_child_gets_workers_of_its_own(python):
    code = COUNT + "threads()\nif not os.fork():\n    os._exit(threads())\nprint(os.wait()[1] >> 8)"
    assert python(code, OPREG_NUM_THREADS="3") == "3"


CRASH = """
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static pthread_t caller;
static int descend(volatile char *above) {
    volatile char frame[256] = {*above};
    return descend(frame) + *above;
}
static void crash(const void *context, int64_t begin, int64_t end) {
    if (pthread_equal(pthread_self(), caller))
        sleep(20);
    else
        FAULT;
}
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    caller = pthread_self();
    opreg_parallel_for(call, 2, 1 << 20, crash, 0);
    return OPREG_OK;
}
"""


@pytest.mark.parametrize(
    ("fault", "number"),
    [
        ("*(volatile int *)context = 1", signal.SIGSEGV),
        ("descend(&(char){0})", signal.SIGSEGV),
        ("abort()", signal.SIGABRT),
        *((f"raise({n.name})", n) for n in (signal.SIGBUS, signal.SIGFPE, signal.SIGILL)),
    ],
)
def test_a_crash_in_a_worker_is_reported_by_faulthandler(tmp_path, fault, number):
    write_scale(tmp_path, kernel="#include <signal.h>" + CRASH.replace("FAULT", fault))
    code = COUNT + "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); threads()"
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", code],
        cwd=tmp_path,
        env=os.environ | {"OPREG_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == -number
    assert "Fatal Python error" in done.stderr
    assert "in threads" in done.stderr


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no CPU affinity")
def test_the_default_is_the_cpus_that_the_process_may_use(python):
    code = """
        import os, opreg
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(opreg.get_num_threads())
    """
    assert python(code, OPREG_NUM_THREADS="") == "1"


@pytest.mark.parametrize("count", [0, -1, 2.0, True, 10**6, None])
def test_a_bad_thread_count_is_refused(count):
    with pytest.raises(opreg.OpError, match="set_num_threads: threads must be"):
        opreg.set_num_threads(count)


@pytest.mark.parametrize("library", [None, "scale.so"])
def test_the_instruction_set_can_be_forced(python, tmp_path, library):
    has_avx2 = "#ifdef __AVX2__\n#define WIDE 1\n#else\n#define WIDE 0\n#endif\n"
    spec = write_scale(tmp_path, kernel=has_avx2 + SCALE_KERNEL.replace("args->factor", "WIDE"))
    if library:
        opreg.build_library(spec, tmp_path / library)
    code = f"""
        import opreg
        opreg.load("scale.toml", library={library!r})
        print(opreg.get_isa(), opreg.ops.scale(1.0) == 1)
    """
    for isa in native().supported_isas:
        assert python(code, OPREG_ISA=isa) == f"{isa} {isa != 'baseline'}"


@pytest.mark.parametrize("variable", ["OPREG_ISA", "OPREG_NUM_THREADS"])
def test_a_bad_setting_in_the_environment_is_named(python, variable):
    code = "import opreg\ntry: opreg.ops.abs(1)\nexcept opreg.OpError as error: print(error)"
    message = python(code, **{variable: "lots"})
    assert variable in message
    assert "'lots'" in message
