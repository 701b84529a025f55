import os
import platform
import subprocess

import pytest

from opreg.backends.cpu.cpus import usable_cpus
from tests.support import ROOT

V1 = "5:cpuset:/\n4:cpu,cpuacct:/pod/box\n0::/\n"


def version_1(group, quota):
    return {f"cpu/{group}/cpu.cfs_quota_us": quota, f"cpu/{group}/cpu.cfs_period_us": 50000}


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "200000 100000"}, 2),
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "1000 100000"}, 1),
        ("0::/\n", {"cpu.max": "max 100000"}, 8),
        ("0::/\n", {"cpu.max": "1600000 100000"}, 8),
        ("0::/a:1/b c\n", {"a:1/b c/cpu.max": "300000 100000", "a:1/cpu.max": "max 100000"}, 3),
        ("0::/a/b\n", {"a/b/cpu.max": "600000 100000", "a/cpu.max": "400000 100000"}, 4),
        ("0::/a\n", {"other/cpu.max": "100000 100000"}, 8),
        (V1, version_1("pod/box", 150000), 3),
        (V1, version_1("pod/box", -1), 8),
        (V1, version_1("pod/box", -1) | version_1("pod", 200000), 4),
        (V1, version_1(".", 100000), 2),  # a container, which sees only its own group
        ("5:cpuset:/pod\n4:cpu:/\n", version_1("pod", 100000), 8),
        (None, {}, 8),
    ],
)
def test_a_cgroups_quota_bounds_the_cpus(tmp_path, monkeypatch, groups, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    tree = {f"sys/fs/cgroup/{name}": f"{text}\n" for name, text in files.items()}
    for name, text in (tree | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == expected


def test_the_default_thread_count_is_the_usable_cpus_unless_one_is_given(python):
    code = """
        import opreg.backends.cpu.native
        opreg.backends.cpu.native.usable_cpus = lambda: 7
        print(opreg.get_num_threads())
    """
    assert [python(code, OPREG_NUM_THREADS=given) for given in ("", "9")] == ["7", "9"]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no CPU affinity")
@pytest.mark.parametrize("threads", ["", "3"])
def test_a_first_call_from_a_pinned_thread_leaves_the_process_all_its_cpus(python, threads):
    code = """
        import os, threading, numpy as np, opreg
        cpus = os.sched_getaffinity(0)
        def pinned():
            os.sched_setaffinity(0, [min(cpus)])
            opreg.ops.abs(np.ones(2**22))
            others = {*map(int, os.listdir("/proc/self/task"))} - {threading.get_native_id()}
            print(opreg.get_num_threads(), all(os.sched_getaffinity(t) == cpus for t in others))
        threading.Thread(target=pinned).start()
    """
    assert python(code, OPREG_NUM_THREADS=threads) == f"{threads or usable_cpus()} True"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has a choice")
@pytest.mark.parametrize(("f16c", "isa"), [(0, 0), (1, 2)])
def test_a_cpu_with_everything_but_f16c_gets_the_baseline(tmp_path, f16c, isa):
    (tmp_path / "cpu.c").write_text(f"""
        #include <cpuid.h>
        #define __builtin_cpu_supports(feature) 1
        #define __get_cpuid(leaf, a, b, c, d) (*(c) = ~({1 - f16c}u << 29), leaf == 1)
        #include "host.c"
        int main(void) {{ return opreg_best_isa(); }}
    """)
    runtime = ROOT / "native/runtime"
    command = [os.environ.get("CC", "cc"), "-I", runtime, "-I", ROOT / "native/include", "-pthread"]
    subprocess.run([*command, "cpu.c", runtime / "pool.c"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == isa
