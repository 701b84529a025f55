"""A name either builds, or is refused when its spec is loaded."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

import opreg
from opreg.backends.cpu.units import variant_units
from opreg.errors import KernelError, SpecError
from tests.support import SCALE_KERNEL, SCALE_SPEC, write_scale

pytestmark = pytest.mark.usefixtures("scratch_registry")
CC = [os.environ.get("CC", "cc"), "-std=gnu11", "-I", opreg.get_include(), "-xc", "-"]
KEYWORDS = """alignas alignof asm auto bool break case char const constexpr continue default do
    double else enum extern false float for goto if inline int long nullptr register restrict
    return short signed sizeof static static_assert struct switch thread_local true typedef typeof
    union unsigned void volatile while""".split()


def spec_with(name="probe", **fields):
    return opreg.OpSpec(
        name=name,
        inputs=[{"name": "operand", "type": "float32"}],
        outputs=[{"name": "result", "type": "float32", "shape": "[]"}],
        **{"kernel": "probe.c"} | fields,
    )


def unit_text(spec):
    """Return the C that would be generated for a spec with any kind of kernel, less the source."""
    source = spec_with().kernel
    (unit,) = variant_units({}, [(spec, source)], np.dtype("float32"), "baseline")
    return unit.text.replace('#include "probe.c"', "")


def taken_names():
    """Return each word that the compiler sees in a kernel's unit, macros included."""
    text = subprocess.check_output([*CC, "-E", "-dD"], input=unit_text(spec_with()), text=True)
    # Two macros stand for these, which would then be there twice.
    repeats = {"FLOAT32", "baseline"}
    return sorted(
        {*re.findall(r"\b[A-Za-z]\w*", text), *KEYWORDS} - {"operand", "result"} - repeats
    )


def compiles(text):
    command = [*CC, "-fsyntax-only", "-Werror"]
    return not subprocess.run(command, input=text, text=True, capture_output=True).returncode


def loads(**fields):
    try:
        return bool(spec_with(**fields))
    except SpecError:
        return False


def compiles_with(**fields):
    spec = spec_with(**fields, kernel=None)
    kernel = f"int {spec.name}_kernel(const opreg_call *c, const {spec.name}_args *a) {{return 0;}}"
    return compiles(unit_text(spec) + kernel)


def test_a_member_is_refused_exactly_if_it_would_not_compile():
    names = [name for name in taken_names() if loads(args=[{"name": name}], kernel=None)]
    accepted = [name for name in names if loads(args=[{"name": name}])]
    assert {"SIZE_MAX", "OPREG_H"} <= {*names} - {*accepted}
    assert {"size_t", "offsetof", "opreg_call", "call", "args"} <= {*accepted}
    assert compiles_with(args=[{"name": name} for name in accepted])
    assert not [name for name in {*names} - {*accepted} if compiles_with(args=[{"name": name}])]


def test_a_constant_is_refused_exactly_if_it_would_not_compile():
    found = [name.split("_", 2) for name in taken_names() if name.isupper()]
    cases = [
        {"name": op, "args": [{"name": argument, "enum": [choice]}]}
        for op, argument, choice in (parts for parts in found if len(parts) == 3)
    ]
    cases = [case for case in cases if loads(**case, kernel=None)]
    assert len(cases) > 20
    assert [case for case in cases if loads(**case) != compiles_with(**case)] == []


def test_every_word_of_the_generated_code_can_name_an_op():
    stems = {name.rpartition("_")[0] or name for name in taken_names()}
    specs = [spec_with(name) for name in sorted(stems) if loads(name=name)]
    assert "opreg" in [spec.name for spec in specs]
    kernel = specs[0].kernel
    (unit,) = variant_units({}, [(s, kernel) for s in specs], np.dtype("float32"), "baseline")
    code = [f"int {s.name}_kernel(const opreg_call *c, const {s.name}_args *a)" for s in specs]
    assert compiles(unit.text.replace('#include "probe.c"', "{ return 0; }\n".join([*code, ""])))


@pytest.mark.parametrize("name", ["table", "opreg", "library", "main", "printf", "SIZE_MAX", "int"])
def test_a_new_op_with_a_name_that_c_knows_builds_at_its_first_call_and_ahead(tmp_path, name):
    subprocess.run([sys.executable, "-m", "opreg", "new", name], cwd=tmp_path, check=True)
    opreg.build_library(tmp_path / name, tmp_path / "built.so")
    for library in (None, tmp_path / "built.so"):
        opreg.load(tmp_path / name, library=library, replace=True)
        assert getattr(opreg.ops, name)([3.0]) == 9


@pytest.mark.parametrize(
    "fields",
    [
        {"targs": [{"name": "SIZE_MAX"}]},
        {"let": {"SIZE_MAX": "operand.size"}},
        {"kernel": None, "platform_kernels": ["probe.c"], "args": [{"name": "SIZE_MAX"}]},
    ],
)
def test_a_macros_name_is_refused_with_the_reason(fields):
    with pytest.raises(SpecError, match="'SIZE_MAX' is a macro in every C kernel"):
        spec_with(**fields)


@pytest.mark.parametrize("old", ['"x"', '"y"'])
def test_a_tensor_named_after_a_macro_is_refused_at_load(tmp_path, old):
    spec = SCALE_SPEC.replace(old, '"INT8_MIN"').replace("x.shape", "[1]")
    with pytest.raises(SpecError, match="'INT8_MIN' is a macro"):
        opreg.load(write_scale(tmp_path, spec))


def test_a_python_kernel_may_use_any_macros_name():
    kernel = lambda SIZE_MAX: np.float32(SIZE_MAX)  # noqa: E731
    opreg.register(spec_with(args=[{"name": "SIZE_MAX"}], kernel=kernel))
    assert opreg.ops.probe(np.float32(0), SIZE_MAX=5) == 5


def test_two_choices_that_c_would_call_the_same_are_refused():
    with pytest.raises(SpecError, match="PROBE_A_B_C, a name that is taken by the argument a_b"):
        spec_with(args=[{"name": "a_b", "enum": ["c"]}, {"name": "a", "enum": ["b_c"]}])


@pytest.mark.parametrize("name", ["errno", "NAN", "I", "EOF"])
def test_a_macro_of_another_header_is_free_until_it_is_included_and_then_is_named(tmp_path, name):
    headers = "".join(f"#include <{h}.h>\n" for h in ("errno", "math", "complex", "stdio"))
    spec, kernel = (text.replace("factor", name) for text in (SCALE_SPEC, SCALE_KERNEL))
    for lines in ("", f"{headers}#undef {name}\n"):
        opreg.load(write_scale(tmp_path, spec, lines + kernel), replace=True)
        assert opreg.ops.scale([1.0], 3) == 3
    opreg.load(write_scale(tmp_path, spec, headers + kernel), replace=True)
    with pytest.raises(KernelError, match=f"If a header defines {name} as a macro"):
        opreg.ops.scale([1.0])


def test_a_constant_that_a_headers_macro_would_replace_is_an_error(tmp_path):
    (tmp_path / "flt.c").write_text("""
        #include <float.h>
        static int flt_kernel(const opreg_call *call, const flt_args *args) {
            args->result.data[0] = args->max == FLT_MAX_EXP;
            return OPREG_OK;
        }
    """)
    opreg.register(
        spec_with("flt", args=[{"name": "max", "enum": ["exp"]}], kernel=tmp_path / "flt.c")
    )
    with pytest.raises(KernelError, match="a macro hides FLT_MAX_EXP"):
        opreg.ops.flt(np.float32(0), max="exp")
