"""Kernels compute in one floating-point mode, and leave the caller's as it was."""

import os
import platform
import subprocess
import textwrap

import pytest

import opreg
from tests.support import ROOT, SCALE_KERNEL, write_scale

CONTROL = """
#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
unsigned long control(void) { return _mm_getcsr() & ~0x3f; }
static void set_bits(unsigned bits) { _mm_setcsr(_mm_getcsr() | bits); }
enum { FLUSH_RESULTS = 0x8000, FLUSH_INPUTS = 0x40 };
#else
unsigned long control(void) {
    unsigned long bits;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
}
static void set_bits(unsigned bits) { __asm__ volatile("msr fpcr, %0" : : "r"(control() | bits)); }
enum { FLUSH_RESULTS = 1 << 24, FLUSH_INPUTS = 1 << 24 };
#endif
void standard(void) { fesetenv(FE_DFL_ENV); }
void flush_results(void) { set_bits(FLUSH_RESULTS); }
void flush_inputs(void) { set_bits(FLUSH_INPUTS); }
void round_up(void) { fesetround(FE_UPWARD); }
void round_to_zero(void) { fesetround(FE_TOWARDZERO); }
"""
MODES = ["flush_results", "flush_inputs", "round_up", "round_to_zero"]
# Each item waits a little, so that every worker joins in.
SHARED = """
#include <unistd.h>
static void multiply(const void *context, int64_t begin, int64_t end) {
    const scale_args *args = context;
    usleep(2000);
    for (int64_t i = begin; i < end; i++)
        args->y.data[i] = (PRECISION)args->x.data[i] * args->factor;
}
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    BEFORE;
    opreg_parallel_for(call, args->y.size, 1 << 20, multiply, args);
    return OPREG_OK;
}
"""
START = """
import ctypes, numpy as np, opreg
from opreg import ops
modes = ctypes.CDLL("./modes.so")
def mode():
    return modes.control(), modes.fegetround()
def same(found, expected):
    return found.tobytes() == expected.tobytes()
x = np.tile(np.concatenate([np.arange(1, 9) * 1e-310, np.arange(1, 9) / 7]), 48)
"""


def shared(precision="double", before=""):
    return CONTROL + SHARED.replace("PRECISION", precision).replace("BEFORE", before)


@pytest.fixture
def program(python, tmp_path):
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-lm", "-o", "modes.so"]
    subprocess.run(command, input=CONTROL, text=True, cwd=tmp_path, check=True)
    return lambda code, **variables: python(
        START + textwrap.dedent(code), OPREG_NUM_THREADS="3", **variables
    )


@pytest.mark.parametrize("name", MODES)
@pytest.mark.parametrize("precision", ["double", "long double"])
def test_the_bits_are_the_same_for_any_threads_and_any_mode_then_or_later(
    program, tmp_path, name, precision
):
    write_scale(tmp_path, kernel=shared(precision))
    code = f"""
        opreg.load("scale.toml")
        expected = (x.astype({precision.replace(" ", "")!r}) * 0.3).astype(float)
        for enter in (modes.{name}, modes.standard, modes.{name}):
            enter()
            before = mode()
            for threads in (3, 1):
                opreg.set_num_threads(threads)
                print(same(ops.scale(x, 0.3), expected) and mode() == before)
    """
    assert program(code).split() == ["True"] * 6


def test_workers_that_jax_started_keep_subnormals(program):
    code = """
        import jax, opreg.interop.jax
        jax.jit(opreg.interop.jax.op("relu"))(np.ones(2**20, "float32")).block_until_ready()
        y = ops.log(np.full(2**22, 1e-39, "float32"))
        print(f"{y.min():.3f} {y.max():.3f}")
    """
    assert program(code) == "-89.801 -89.801"


def test_a_mode_that_a_kernel_sets_reaches_its_tasks_and_nothing_else(program, tmp_path):
    write_scale(tmp_path, kernel=shared(before="if (args->factor < 1) round_up()"))
    code = """
        opreg.load("scale.toml")
        before, nearest = mode(), x * 1.3
        modes.round_up()
        upward = x * 0.3
        modes.standard()
        print(same(ops.scale(x, 0.3), upward), mode() == before, same(ops.scale(x, 1.3), nearest))
    """
    assert program(code) == "True True True"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="few other CPUs can trap")
def test_a_caller_that_traps_on_invalid_operations_gets_nan(program):
    code = """
        ops.divide(zeros := np.zeros(2**20), zeros)
        modes.feenableexcept(1)
        y = ops.divide(zeros, zeros)
        print(modes.fedisableexcept(1), np.isnan(y).all())
    """
    assert program(code) == "1 True"


@pytest.mark.parametrize("name", MODES)
def test_a_plan_does_not_keep_the_mode_that_it_was_made_in(program, name):
    code = f"""
        ones, given = -np.ones(3, "float32"), [1e-40, 0.1, 0.7, 3e-41, 0.3]
        modes.{name}()
        first = [ops.pad(ones[:1], [(1, 0)], constant=c)[0] for c in given]
        modes.standard()
        later = [ops.pad(ones[:1], [(1, 0)], constant=c)[0] for c in given]
        print(same(np.array([first, later]), np.array([given, given], "float32")))
    """
    assert program(code) == "True"


@pytest.mark.parametrize("prebuilt", [False, True])
@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("-Ofast", ""),
        ("-ffast-math", ""),
        ("-funsafe-math-optimizations", ""),
        (
            "",
            "__attribute__((constructor)) static void start(void) { flush_inputs(); round_up(); }",
        ),
    ],
)
def test_loading_a_kernel_leaves_the_arithmetic_of_the_process_alone(
    program, tmp_path, monkeypatch, flags, code, prebuilt
):
    monkeypatch.setenv("CFLAGS", flags)
    control = CONTROL.replace("\nvoid", "\nstatic void").replace("\nunsigned", "\nstatic unsigned")
    spec = write_scale(tmp_path, kernel=control + code + SCALE_KERNEL)
    library = "scale.so" if prebuilt else None
    if library:
        opreg.build_library(spec, tmp_path / library)
    code = f"""
        before, tiny = mode(), 1e-310
        opreg.load("scale.toml", library={library!r})
        print(ops.scale([tiny], 1).item(), tiny * 1.0, mode() == before)
    """
    assert program(code) == "1e-310 1e-310 True"


@pytest.mark.parametrize("name", MODES)
def test_what_python_rounds_for_a_call_is_rounded_as_in_a_kernel(program, name):
    code = f"""
        given = [1e-40, 0.1, 0.7]
        wide, narrow, zeros = np.array(given), np.float32(given), np.zeros(3, "float32")
        opreg.register(opreg.OpSpec(
            name="narrowed",
            inputs=[{{"name": "x", "type": "float64"}}],
            outputs=[{{"name": "y", "type": "float32", "shape": "x.shape"}}],
            kernel=lambda x: x.astype("float32"),
        ))
        graph = opreg.Graph()
        modes.{name}()
        before = mode()
        found = {{
            "an operand": ops.add(zeros, wide),
            "a number": np.array([ops.add(zeros[0], number) for number in given]),
            "a Python kernel": ops.narrowed(wide),
            "a feed": graph.run({{graph.placeholder("x", None): wide}}, "x")["x"],
            "a seed": opreg.vjp(
                opreg.DynamicCustomOp.builder("add").add_inputs(zeros, zeros).build(), wide
            )[0],
        }}
        print([what for what, y in found.items() if not same(y, narrow)], mode() == before)
    """
    assert program(code) == "[] True"


def test_no_mode_changes_a_bit_of_any_op_its_gradient_or_its_graph(program):
    code = """
        from tests.support import OPS, builder_of, example_call
        def results(call):
            graph, op = opreg.Graph(), builder_of(call).build()
            outputs = opreg.execute(op)
            sources = [graph.variable(f"x{i}", x) if x is not None and x.dtype.kind == "f" else x
                       for i, x in enumerate(call.inputs)]
            graph._assembly.add(call.spec, sources, call.arguments, None)
            found = [*outputs, *graph.run().values()]
            if graph.variables and call.spec.gradient and all(y.dtype.kind == "f" for y in outputs):
                found += opreg.vjp(op, *outputs)
                slopes = graph.gradients(graph.outputs).values()
                found += graph.run({}, slopes).values() if slopes else ()
            return [y.tobytes() for y in found if y is not None]
        for name in OPS:
            call = example_call(name)
            modes.round_up()
            upward = results(call)
            modes.standard()
            opreg.program.planner.plans.clear()
            if upward != results(call):
                print(name)
        print("done")
    """
    assert program(code, PYTHONPATH=str(ROOT)) == "done"


def test_a_graph_does_not_keep_the_mode_that_it_folded_a_batch_norm_in(program):
    code = """
        def network():
            graph, rng = opreg.Graph(), np.random.default_rng(0)
            w, mean, variance = (rng.uniform(1, 2, size) for size in [(16, 1, 1, 1), 16, 16])
            y = graph.ops.conv(graph.placeholder("x", None, "float64"), w)
            graph.output("y", graph.ops.batchnorm(y, mean, variance, epsilon=1e-3, axes=[1]))
            return graph
        one, other, feeds = network(), network(), {"x": np.ones((1, 1, 2, 2))}
        modes.round_up()
        one.run(feeds)
        modes.standard()
        print(same(one.run(feeds)["y"], other.run(feeds)["y"]))
    """
    assert program(code) == "True"
