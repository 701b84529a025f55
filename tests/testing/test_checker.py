"""Plants one bug at a time in a correct op. The checker must name each."""

import re
import textwrap

import pytest

import opreg
from opreg.errors import CheckError, KernelError
from opreg.testing import check_op

FILES = {
    "op.toml": """
format = 1
name = "rows"
types.T = ["float32", "float64"]
inputs = [{ name = "x", type = "T", shape = "[M, N]" }]
outputs = [{ name = "y", type = "T", shape = "[height(M), N]" }]
gradient.x = "2 * x * grad.y"
rules = "rules.py"
kernel = { source = "op.c", strided = true }
twin = "rules.py"
examples = [{ inputs = ["float32[2, 3]"], outputs = ["float32[2, 3]"] }]
""",
    "rules.py": """
from opreg.shapes import minimum
def height(M): return M
def rows(x): return x * x
""",
    "op.c": """
static void square(const void *context, int64_t begin, int64_t end) {
    const rows_args *args = context;
    elem *x = args->x.data, *y = args->y.data;
    for (int64_t m = begin; m < end; m++)
        for (int64_t n = 0; n < args->N; n++) {
            elem *cell = &x[m * args->x.strides[0] + n * args->x.strides[1]];
            y[m * args->N + n] = *cell * *cell;
        }
}
static int rows_kernel(const opreg_call *call, const rows_args *args) {
    opreg_parallel_for(call, args->M, 8 * args->N, square, args);
    return OPREG_OK;
}
""",
}
WRITE, RETURN = "y[m * args->N + n] = *cell * *cell;", "    return OPREG_OK;"
BUGS = {
    "examples": [("return M", "return M + 1")],
    "symbolic shapes": [("return M", "return M if isinstance(M, int) else 2 * M")],
    "shapes": [("return M", "return M + M // 3")],
    "values": [("*cell * *cell;", "*cell * *cell * 1.001;")],
    "dtype float64: values": [("*cell * *cell;", "(float)*cell * *cell;")],
    "layouts": [("m * args->x.strides[0] + n * args->x.strides[1]", "m * args->N + n")],
    "unwritten outputs": [("n < args->N;", "n < args->N && n < 16;")],
    "writes outside the output": [(RETURN, f"((elem *)args->y.data)[args->y.size] = 0;{RETURN}")],
    "modified inputs": [(WRITE, f"{WRITE} *cell = 0;")],
    "stray reads": [(WRITE, WRITE.replace("= *cell", "+= *cell"))],
    "threads": [("*cell * *cell;", "*cell * *cell * (begin ? 1.000001 : 1);")],
    "gradient": [("2 * x * grad.y", "x * grad.y")],
    "in place": [
        ("gradient.x", "in_place = true\ngradient.x"),
        (WRITE, f"y[m * args->N + n] = 0; {WRITE}"),
    ],
    # The kernel now runs on an empty x, since it has a second output that is never empty.
    "empty inputs: unwritten outputs": [
        (
            'N]" }]\ngradient.x = "2 * x * grad.y"',
            'N]" }, { name = "z", type = "T", shape = "[]" }]',
        ),
        ('outputs = ["float32[2, 3]"]', 'outputs = ["float32[2, 3]", "float32[]"]'),
        ("return x * x", "return x * x, 1.0"),
        (RETURN, f"if (args->x.size) *(elem *)args->z.data = 1;{RETURN}"),
    ],
    "coverage": [(RETURN, 'return opreg_fail(call, "never");'), ('twin = "rules.py"', "")],
}


@pytest.fixture
def plant(tmp_path, scratch_registry):
    def plant(*edits):
        for right, _ in edits:
            assert sum(text.count(right) for text in FILES.values()) == 1, right
        for name, text in FILES.items():
            for right, wrong in edits:
                text = text.replace(right, wrong)
            (tmp_path / name).write_text(text)
        opreg.load(tmp_path)

    return plant


def test_the_op_is_right_before_a_bug_is_planted(plant):
    plant()
    assert all(check_op("rows").values())


@pytest.mark.parametrize("check", BUGS)
def test_a_planted_bug_is_named(plant, check):
    plant(*BUGS[check])
    with pytest.raises(CheckError, match=re.escape(f"rows fails the check [{check}]: ")):
        check_op("rows")


@pytest.mark.parametrize(
    ("check", "edits"),
    [
        ("values", [("*cell * *cell;", "m >= 8 && n >= 32 ? 0 : *cell * *cell;")]),
        ("values", [("*cell * *cell;", "*cell > 50 && *cell < 1e9 ? 0 : *cell * *cell;")]),
        ("gradient", [("2 * x * grad.y", "2 * minimum(x, 6) * grad.y")]),
        (
            "stray reads",
            [(RETURN, f"*(char *)args->y.data = *(char *)opreg_scratch(call, 1, 1);{RETURN}")],
        ),
    ],
    ids=["two long axes", "large values", "a far kink", "scratch"],
)
def test_a_bug_that_small_plain_calls_miss_is_caught(plant, check, edits):
    plant(*edits)
    with pytest.raises(CheckError, match=re.escape(f"[{check}]")):
        check_op("rows")


def test_an_op_of_a_large_fixed_size_is_tested_through_its_example(plant):
    example = 'inputs = ["float32[2, 3]"], outputs = ["float32[2, 3]"]'
    plant(
        ("rules =", 'require = [{ that = "N == 50001", else = "no" }]\nrules ='),
        (example, example.replace("3]", "50001]")),
    )
    assert check_op("rows", calls=3)["gradient"]


def test_a_max_that_drops_nan_is_caught(plant):
    plant(("*cell * *cell;", "*cell > 0 ? *cell : 0;"), ("return x * x", "return x.clip(0)"))
    with pytest.raises(CheckError, match=r"\[values\].* instead of nan"):
        check_op("rows")


def test_the_failing_call_is_the_smallest_and_can_be_pasted(plant):
    plant(("*cell * *cell;", "n > 2 ? 0 : *cell * *cell;"))
    with pytest.raises(CheckError) as raised:
        check_op("rows")
    *setup, call = textwrap.dedent(str(raised.value).partition("call:\n")[2]).splitlines()
    namespace = {}
    exec("\n".join(setup), namespace)
    assert eval(call, namespace).tolist() == [[1, 4, 9, 0]]


def test_a_platform_kernel_is_tested_and_does_not_hide_the_generic_one(plant):
    plant(*BUGS["values"])
    opreg.register_kernel("rows", lambda x: x * x)
    with pytest.raises(CheckError, match=r"\[values\]"):
        check_op("rows")
    opreg.register_kernel("abs", {"python": lambda x: x, "when": "x.rank == 2"})
    with pytest.raises(CheckError, match=r"\[values\]"):
        check_op("abs")


def test_an_op_with_no_kernel_has_its_shapes_tested_and_the_rest_reported_as_0(plant):
    plant(('kernel = { source = "op.c", strided = true }', ""))
    counts = check_op("rows")
    assert [part for part, calls in counts.items() if calls] == ["examples", "symbolic shapes"]


def test_a_compiler_error_is_passed_on_as_it_is(plant):
    plant((RETURN, "return"))
    with pytest.raises(KernelError, match=r"op\.c:\d+"):
        check_op("rows")
