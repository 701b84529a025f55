"""The functions of <opreg/math.h> keep to the bounds that it states."""

import math
import platform
import re
import subprocess
from functools import cache

import mpmath
import numpy as np
import pytest

import opreg
from opreg.backends.cpu.native import native
from opreg.backends.cpu.toolchain import compiler
from opreg.backends.cpu.units import FLAGS, ISA_FLAGS, helper_unit
from opreg.spec.registry import Registry
from opreg.testing import Call
from opreg.testing.kernel_checks import machine, plan_of
from tests.support import ROOT

INCLUDE = ROOT / "native/include"
LISTED = re.findall(
    r"\* +opreg_(\w+)\((.*?)\) +(?:([\d.]+) +([\d.]+))?", (INCLUDE / "opreg/math.h").read_text()
)
CALLS = {name: f"opreg_{name}({'a, b' if ',' in given else 'a'})" for name, given, *_ in LISTED}
del CALLS["quotient"]  # it is for integers, and the tests of `divide` cover it
BOUNDS = {
    name: {"float32": float(single), "float64": float(double)}
    for name, _, single, double in LISTED
    if single
}
FLOATS = ["float32", "float64"]
SPEC = """
format = 1
name = "evaluate"
types.T = "any"
inputs = [{ name = "a", type = "T", shape = "[N]" }, { name = "b", type = "T", shape = "[N]" }]
outputs = [{ name = "y", type = "T", shape = "[N]" }]
iargs = [{ name = "function", kind = "int" }, { name = "step", kind = "int" }]
kernel = "evaluate.c"
"""
KERNEL = """
static int evaluate_kernel(const opreg_call *call, const evaluate_args *args) {
    for (int64_t i = 0; i < args->N; i += args->step)
        loops[args->function](args->a.data + i, args->b.data + i, args->y.data + i, args->step);
    return OPREG_OK;
}
"""


def loops(calls):
    """Return C with a function for each call, each on a line of its own from the second on."""
    return "#include <opreg/math.h>\n" + "".join(
        f"static void loop_{name}(const elem *as, const elem *bs, elem *restrict y, int64_t n) {{"
        " for (int64_t i = 0; i < n; i++) {"
        f" const elem a = as[i], b = bs[i]; (void)b; y[i] = {call}; }} }}\n"
        for name, call in calls.items()
    )


def table(calls):
    entries = ", ".join(f"loop_{name}" for name in calls)
    return f"static __typeof__(loop_abs) *const loops[] = {{{entries}}};\n"


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    """Return a function that yields a result for each instruction set."""
    folder = tmp_path_factory.mktemp("math")
    general = {name: call for name, call in CALLS.items() if name not in BOUNDS}
    (folder / "evaluate.toml").write_text(SPEC)
    (folder / "evaluate.c").write_text(
        f"#if OPREG_ELEM_IS_FLOAT\n{loops(CALLS)}{table(CALLS)}"
        f"#else\n{loops(general)}{table(general)}#endif\n{KERNEL}"
    )
    registry = Registry()
    opreg.load(folder, registry=registry)

    def results(name, a, b, step=None):
        arguments = {"function": [*CALLS].index(name), "step": step or a.size}
        call = Call(registry["evaluate"], (a, b), arguments)
        for isa in native().supported_isas:
            with machine(1, isa):
                (y,) = plan_of(call).run_into((a, b), (np.empty_like(a),))
            yield y

    return results


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


def by_mpmath(function, flat, for_float):
    """Return the function for arrays. It is constant beyond `flat`."""

    def one(x):
        value = function(mpmath.mpf(float(x)))
        return np.longdouble(mpmath.nstr(value, 25)) if value and x == x else x

    def each(x):
        with mpmath.workprec(80):
            precise = for_float if x.dtype == np.float64 else one
            return np.array([*map(precise, np.clip(x, -flat, flat))], x.dtype)

    return each


REFERENCES = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp_nonpositive": np.exp,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": by_mpmath(mpmath.erf, 8, math.erf),
    "normal_cdf": by_mpmath(mpmath.ncdf, 40, lambda x: math.erfc(-x / 2**0.5) / 2),
}


def expected(name, a, b):
    wide = np.float64 if a.dtype == np.float32 else np.longdouble
    if np.finfo(wide).nmant < np.finfo(a.dtype).nmant + 11:
        pytest.skip("long double is no more precise than double here")
    operands = (a, b) if ", b" in CALLS[name] else (a,)
    function = REFERENCES.get(name) or getattr(np, name)
    return function(*(x.astype(wide) for x in operands))


def ulps(found, exact):
    """Return the errors, which are infinite for a wrong sign or a wrong NaN."""
    info = np.finfo(found.dtype)
    beyond = np.ldexp(exact.dtype.type(1), info.maxexp)
    y, bounded = (np.clip(x.astype(exact.dtype), -beyond, beyond) for x in (found, exact))
    exponent = np.frexp(np.clip(abs(bounded), info.tiny, info.max))[1]
    errors = np.ldexp(abs(y - bounded), info.nmant + 1 - exponent)
    wrong = np.isnan(found) | (np.signbit(found) != np.signbit(exact))
    wrong |= np.isinf(exact) & np.isfinite(found)
    return np.where(
        np.isnan(exact), np.where(np.isnan(found), 0, np.inf), np.where(wrong, np.inf, errors)
    )


def around(points, dtype, reach):
    """Return the points, their neighbours up to `reach` places away, and all their negatives."""
    bits = np.array(points, dtype).view(f"i{np.dtype(dtype).itemsize}")
    near = (bits[:, None] + np.arange(-reach, reach + 1, dtype=bits.dtype)).view(dtype).ravel()
    near = near[~np.isnan(near)]
    return np.concatenate([near, -near])


@cache
def near_right_angles(dtype):
    """Return, for each exponent, the floats that come closest to a multiple of pi / 2."""
    info, points = np.finfo(dtype), []
    with mpmath.workprec(1400):
        turns = int(mpmath.ldexp(2 / mpmath.pi, 1300))
    for exponent in range(-info.nmant, info.maxexp - info.nmant):
        # The denominators of a continued fraction are the best multipliers there are.
        a = 1 << 1300 - exponent
        b, before, last = turns % a, 0, 1
        while (following := a // b * last + before) < 2 << info.nmant:
            a, b, before, last = b, a % b, last, following
        points += [np.ldexp(float(before), exponent), np.ldexp(float(last), exponent)]
    return np.array(points, dtype)


def specials(dtype):
    info = np.finfo(dtype)
    whole = 1 / info.eps
    points = [0, info.tiny, 0.5, 1, 1.5, 2, 2.5, 3, whole / 2, whole, 2 * whole, info.max, np.inf]
    return np.append(around(points, dtype, 1), np.array([np.nan, -np.nan], dtype))


def samples(dtype, count, rng):
    """Return numbers of every size, ordinary ones, and those where a method changes or ends."""
    info = np.finfo(dtype)
    ends = np.log(np.array([info.max, info.tiny, info.smallest_subnormal, info.eps], float))
    edges = [
        *ends,
        *(ends + np.log(2)),
        *(ends - np.log(2)),
        *np.sqrt(2 * abs(ends)),
        4,
        6,
        10,
        20,
        40,
    ]
    edges += [*np.log(2) * np.arange(1, 8) / 4, *np.sqrt([0.5, 2]), *(np.sqrt([0.5, 2]) - 1)]
    edges += [0.5, 1, np.pi / 4, info.eps / 4, info.eps, 1 / info.eps, np.sqrt(info.max)]
    any_bits = np.frombuffer(rng.bytes(count * info.bits // 8), dtype)
    small = rng.choice([-1, 1], count) * 2 ** rng.uniform(-info.nmant - 3, 0, count)
    parts = [rng.uniform(-size, size, count) for size in (1, 3, 10, 40, 1.1 * ends[0])]
    parts += [any_bits[~np.isnan(any_bits)], small, 1 / small, 1 + small, small - 1]
    parts += [around(edges, dtype, 8), specials(dtype)]
    return np.concatenate([part.astype(dtype) for part in parts])


def operands(name, dtype, count=20_000, seed=0):
    rng = np.random.default_rng(seed)
    is_slow = dtype == "float64" and name in ("erf", "normal_cdf")
    a = samples(dtype, count // 20 if is_slow else count, rng)
    if name in ("sin", "cos", "tan"):
        powers = 2.0 ** np.arange(np.finfo(dtype).maxexp)
        hard = [*near_right_angles(dtype), *powers, *np.arange(1, 1000) * np.pi / 2]
        a = np.append(a, around(hard, dtype, 1))
    if name == "exp_nonpositive":
        a = -abs(a)
    pairs = [(a, rng.permutation(a))]
    if name == "pow":
        # Exponents that spread the results over the whole range, and a little beyond.
        reach = 1.1 * np.finfo(dtype).maxexp
        b = (rng.uniform(-reach, reach, a.size) / np.log2(abs(a))).astype(dtype)
        pairs += [(abs(a), b), (a, np.rint(b))]
    if name == "atan2":
        pairs.append((a, a * rng.uniform(-3, 3, a.size).astype(dtype)))
    if name in ("pow", "atan2"):
        pairs.append([x.ravel() for x in np.meshgrid(specials(dtype), specials(dtype))])
    return tuple(map(np.concatenate, zip(*pairs, strict=True)))


def assert_same_bits(found, wanted):
    """Any NaN is as good as another."""
    np.testing.assert_array_equal(found, wanted, strict=True)
    assert ((np.signbit(found) == np.signbit(wanted)) | np.isnan(wanted)).all()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", BOUNDS)
def test_a_function_keeps_to_its_bound_in_a_vector_and_alone(evaluate, name, dtype):
    a, b = operands(name, dtype)
    exact = expected(name, a, b)
    for y, alone in zip(evaluate(name, a, b), evaluate(name, a, b, step=1), strict=True):
        errors = ulps(y, exact)
        worst = errors.argmax()
        assert errors[worst] <= BOUNDS[name][dtype], (a[worst], b[worst], y[worst], exact[worst])
        assert_same_bits(alone, y)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", BOUNDS)
def test_a_function_is_exact_at_zeros_and_infinities(evaluate, name, dtype):
    ends = np.array([0.0, -0.0, -np.inf, np.inf, np.nan], dtype)
    a, b = (x.ravel() for x in np.meshgrid(ends, ends))
    a = -abs(a) if name == "exp_nonpositive" else a
    wanted = expected(name, a, b).astype(dtype)
    for y in evaluate(name, a, b):
        assert_same_bits(y, wanted)


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_power_that_the_type_can_hold_is_exact(evaluate, dtype):
    info = np.finfo(dtype)
    cases = [
        (base * scale, n, base**n * scale**n)
        for base in range(-300, 300)
        for n in range(1, 40)
        for scale in (1, 0.125)
        if abs(base**n) <= 2 << info.nmant
    ]
    cases += [(2, n, 2.0**n) for n in range(info.minexp - info.nmant, info.maxexp)]
    cases += [(n * n, 0.5, n) for n in range(4000)]
    cases += [(x, 1, x) for x in samples(dtype, 5000, np.random.default_rng(0))]
    a, b, wanted = (np.array(column, dtype) for column in zip(*cases, strict=True))
    for y in evaluate("pow", a, b):
        assert_same_bits(y, wanted)


@pytest.mark.parametrize("dtype", [*FLOATS, "bool", "int8", "int64", "uint32"])
def test_every_type_has_magnitudes_and_extremes(evaluate, dtype):
    if dtype in FLOATS:
        values = specials(dtype)
    else:
        ends = [] if dtype == "bool" else [np.iinfo(dtype).min, np.iinfo(dtype).max]
        values = np.array([0, 1, -1, 5, *ends]).astype(dtype)
    a, b = (x.ravel() for x in np.meshgrid(values, values))
    for name, wanted in {"abs": abs(a), "max": np.maximum(a, b), "min": np.minimum(a, b)}.items():
        for y in evaluate(name, a, b):
            np.testing.assert_array_equal(y, wanted, strict=True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the instruction set is x86-64's")
@pytest.mark.parametrize("dtype", FLOATS)
def test_gcc_vectorises_every_function_without_a_warning(tmp_path, dtype):
    if b"clang" in subprocess.check_output([*compiler(), "--version"]):
        pytest.skip("the report is gcc's")
    calls = CALLS | {
        "together": "opreg_sin(opreg_log(a)) * opreg_cos(opreg_exp(b)) + opreg_pow(a, opreg_erf(b))"
    }
    source = tmp_path / "loops.c"
    source.write_text(f"{loops(calls)}{table(calls)}const void *kept = loops;\n")
    unit = helper_unit(source, np.dtype(dtype), "avx2")
    options = [
        *FLAGS,
        *ISA_FLAGS["avx2"],
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fopt-info-vec-optimized",
    ]
    command = [*compiler(), *options, f"-I{INCLUDE}", "-S", "-xc", "-", "-o", "loops.s"]
    done = subprocess.run(
        command, input=unit.text, cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    lines = {*map(int, re.findall(r"loops\.c:(\d+):\d+: optimized: loop vectorized", done.stderr))}
    assert [name for line, name in enumerate(calls, 2) if line not in lines] == []
