"""A process's whole life: threads, forks, signals, exhaustion and exit. Each gets a new one."""

import os
import subprocess
import textwrap

import pytest

from tests.support import write_scale

# Threads are switched as often as Python can, and a hang ends the process with a traceback.
START = """
import faulthandler, os, signal, sys, threading, time, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np, opreg
from opreg import ops
faulthandler.dump_traceback_later(100, exit=True)
sys.setswitchinterval(1e-5)
warnings.simplefilter("ignore", DeprecationWarning)  # on forking with threads
x = np.arange(2**18, dtype="float64").reshape(512, 512)

def chain(length):
    graph = opreg.Graph()
    y = graph.placeholder("x", (None, 512), "float64")
    for _ in range(length):
        y = graph.ops.abs(y + 1)
    graph.output("y", y)
    return graph

def work(n, graph, executor):
    "Register, infer, plan and run, all anew for each n."
    name, rows = f"op_{os.getpid()}_{n}", x[: 256 + n % 256]
    opreg.register(opreg.OpSpec(
        name=name,
        inputs=[{"name": "x", "type": "float64"}],
        outputs=[{"name": "y", "type": "float64", "shape": "x.shape"}],
        kernel=lambda x: x + n,
    ))
    assert getattr(ops, name)(1.0) == 1 + n
    assert (ops.reduce_sum(rows, 1) == rows.sum(1)).all()
    assert (graph.run({"x": rows})["y"] == rows + 2).all()
    opreg.load("scale.toml", replace=True)
    op = opreg.DynamicCustomOp.builder("scale").add_inputs(rows).build()
    assert (executor.execute(op)[0] == 2 * rows).all()

def in_child(function):
    if not (child := os.fork()):
        signal.alarm(30)
        function()
        os._exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
"""


@pytest.fixture
def program(python, tmp_path):
    write_scale(tmp_path)
    return lambda code: python(START + textwrap.dedent(code), OPREG_NUM_THREADS="3")


def test_16_threads_register_and_call_from_the_very_first_use(program):
    code = """
        together, executor = threading.Barrier(16), opreg.Executor(profile=True)
        def start(n):
            together.wait()
            opreg.load("scale.toml", replace=True)
            opreg.infer("conv2d", ["float32[N, 3, 8, 8]", "float32[3, 3, 3, 4]"], kernel_size=3)
            return chain(2)
        with ThreadPoolExecutor(16) as pool:
            graph, *_ = pool.map(start, range(16))
            list(pool.map(lambda n: work(n, graph, executor), range(160)))
        names = [name for name in opreg.default_registry if name.startswith("op_")]
        print(len(names), executor.profile["scale"].calls)
    """
    assert program(code) == "160 160"


def test_a_child_works_when_forked_after_or_during_threaded_work(program):
    code = """
        graph, executor, stop = chain(2), opreg.Executor(profile=True), threading.Event()
        work(0, graph, executor)
        in_child(lambda: work(0, graph, executor))
        def keep_busy(n):
            while not stop.is_set():
                work(n := n + 4, graph, executor)
        with ThreadPoolExecutor(4) as pool:
            busy = pool.map(keep_busy, range(4))
            try:
                for _ in range(25):
                    in_child(lambda: work(0, graph, executor))
            finally:
                stop.set()
        print(len(list(busy)))
    """
    assert program(code) == "4"


def test_spawned_workers_run_pickled_ops(program):
    code = """
        import multiprocessing
        built = [opreg.DynamicCustomOp.builder("add").add_inputs(x, n).build() for n in (1, 2)]
        opreg.execute(built[0])
        with multiprocessing.get_context("spawn").Pool(2) as pool:
            print([float(y[0, 1]) for (y,) in pool.map(opreg.execute, built)])
    """
    assert program(code) == "[2.0, 3.0]"


def test_ctrl_c_stops_a_long_graph_partway_and_leaves_it_usable(program):
    code = """
        steps = []
        def step(x):
            steps.append(1)
            if len(steps) == 50:
                os.kill(os.getpid(), signal.SIGINT)
            return x + 1
        spec = opreg.default_registry["abs"].replace(name="step", aliases=(), kernel=step)
        opreg.register(spec)
        graph = chain(0)
        y = graph["x"]
        for _ in range(100):
            y = graph.ops.abs(graph.ops.step(y))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            graph.run({"x": x}, y)
        except KeyboardInterrupt:
            print(len(steps), (graph.run({"x": x}, y)[y.name] == x + 100).all())
    """
    assert program(code) == "50 True"


def test_an_interrupt_at_any_moment_of_a_first_run_spoils_nothing(program):
    code = """
        image, w = np.ones((1, 8, 6, 6), "float32"), np.ones((8, 8, 3, 3), "float32")
        def network():
            graph = opreg.Graph()
            y = graph.ops.conv(graph.placeholder("x", image.shape), graph.constant(w) * 2)
            graph.output("y", graph.ops.relu(y + 1))
            return graph
        def interrupt(*_):
            if (calls.pop() if calls else False):
                raise KeyboardInterrupt
        network().run({"x": image})
        for moment in range(1, 10**6, 97):
            graph, calls = network(), [True] + [False] * moment
            try:
                sys.settrace(interrupt)
                graph.run({"x": image})
            except KeyboardInterrupt:
                pass
            finally:
                sys.settrace(None)
            assert (graph.run({"x": image})["y"] == 8 * 9 * 2 + 1).all()
            if calls:
                break
        print(moment > 1000)
    """
    assert program(code) == "True"


def test_the_interpreter_exits_cleanly_while_threads_are_in_kernels(program):
    code = """
        started = threading.Barrier(4)
        def forever():
            ops.matmul(x, x)
            started.wait()
            while True:
                ops.matmul(x + 1, x)
        for _ in range(3):
            threading.Thread(target=forever, daemon=True).start()
        started.wait()
        print("leaving")
    """
    assert program(code) == "leaving"


@pytest.mark.parametrize(
    "when",
    [
        "threading.Thread(target=lambda: threading.main_thread().join() or late()).start()",
        "import atexit; atexit.register(late)",
    ],
)
def test_kernels_compile_after_the_main_thread_has_ended(python, tmp_path, when):
    write_scale(tmp_path)
    code = f"""
        import threading, opreg
        def late():
            opreg.load("scale.toml")
            opreg.build_library("scale.toml", "scale.so")
            print(opreg.ops.scale([1.0]))
        {when}
    """
    assert python(code, OPREG_CACHE_DIR=str(tmp_path / "cache")) == "[2.]"


def test_a_failed_allocation_is_a_memory_error_and_the_next_call_works(program):
    code = """
        import resource
        large, w = np.ones((1, 2, 4000, 4000), "float32"), np.ones((1, 2, 1, 1), "float32")
        out = np.zeros((1, 1, 4000, 4000), "float32")
        ops.conv(large[..., :200], w)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**24, -1))
        for attempt in (lambda: ops.abs(large), lambda: ops.conv(large, w, out=out)):
            try:
                attempt()
            except MemoryError as error:
                print("scratch" in str(error))
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
        print(out.max(), ops.conv(large, w, out=out).min())
    """
    assert program(code).split() == ["False", "True", "0.0", "2.0"]


def test_work_gets_done_when_no_thread_can_be_started(python, tmp_path):
    (tmp_path / "refuse.c").write_text("int pthread_create(void) { return 11; }")
    compiler = [os.environ.get("CC", "cc"), "-w", "-shared", "-fPIC", "refuse.c", "-o", "refuse.so"]
    subprocess.run(compiler, cwd=tmp_path, check=True)
    code = """
        import os, numpy as np, opreg
        opreg.set_num_threads(4)
        print(opreg.ops.reduce_sum(np.ones(2**20)), len(os.listdir("/proc/self/task")))
    """
    preloaded = {"LD_PRELOAD": str(tmp_path / "refuse.so"), "OPENBLAS_NUM_THREADS": "1"}
    assert python(code, **preloaded) == "1048576.0 1"


def test_memory_stays_flat_while_the_shapes_keep_changing(python, request):
    code = """
        import sys, numpy as np, opreg
        x, workspace, graph = np.ones(2**12, "float32"), opreg.Workspace(), opreg.Graph()
        graph.output("y", graph.placeholder("x", None) + 1)
        def call(n):
            given = x[: n % 997 * (n // 997 % 5)].reshape(n % 997, n // 997 % 5, 1)
            if n % 16 == 0:
                graph.run({"x": x[:0].reshape(0, n + 1)})
            elif n % 2:
                with workspace:
                    opreg.ops.lrelu(given, n)
            else:
                builder = opreg.DynamicCustomOp.builder("reshape").add_inputs(x[:0])
                opreg.execute(builder.set_arguments(shape=[n, 0]).build())
        def peaks(calls):
            blocks = 0
            for n in calls:
                call(n)
                blocks = max(blocks, sys.getallocatedblocks()) if n % 64 == 0 else blocks
            # Not ru_maxrss, which starts at the peak of the parent process.
            resident = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
            return np.array([resident, blocks])
        first = peaks(range(6000))
        print(*peaks(range(6000, CALLS)) / first)
    """
    calls = request.config.getoption("--calls")
    growths = python(code.replace("CALLS", str(calls)), timeout=120 + calls / 200).split()
    assert max(map(float, growths)) < 1.05
