"""Kernels that compute one element."""

import re

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.backends.cpu import merging, steps
from opreg.dtypes import bfloat16
from opreg.errors import DataError, KernelError, SpecError
from opreg.testing import check_op
from tests.bodies.test_fusion import steps_in
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("scratch_registry")

BLEND = """
static elem blend_element(elem a, elem b, const blend_args *args) {
    return a + (elem)args->weight * (b - a);
}
"""
SPEC = """
format = 1
name = "blend"
types.T = "floats"
targs = [{ name = "weight", default = 0.25 }]
inputs = [{ name = "a", type = "T" }, { name = "b", type = "any", convert = "T" }]
outputs = [{ name = "y" }]
in_place = true
"""
A, B = np.random.default_rng(0).integers(-99, 99, (2, 90, 300)).astype("float32")


def element(name, code, inputs="x", types="floats", output=None, **kernel):
    spec = opreg.OpSpec(
        name=name,
        types={"T": types},
        inputs=[{"name": x, "type": "T"} for x in inputs],
        outputs=[{"name": "result"} | (output or {})],
        kernel={"element_code": code} | kernel,
    )
    return getattr(ops, opreg.register(spec).name)


@pytest.fixture(params=["file", "inline"])
def path(request, tmp_path):
    (tmp_path / "blend.c").write_text(BLEND)
    kernel = 'element = "blend.c"' if request.param == "file" else f'element_code = """{BLEND}"""'
    (tmp_path / "blend.toml").write_text(f"{SPEC}kernel.{kernel}\n")
    return tmp_path / "blend.toml"


@pytest.mark.parametrize("dtype", ["float16", bfloat16(), "float32", "float64"])
def test_it_gets_broadcasting_strides_and_narrow_floats(path, dtype):
    opreg.load(path)
    for a, b in ((A, B), (A.T, B[:, 0]), (A[::-2, :1], B[0, ::3]), (A, B[0, 0]), (A[:0], B[0])):
        found = ops.blend(a.astype(dtype), b.astype("int16"))
        np.testing.assert_array_equal(found, (0.75 * a + 0.25 * b).astype(dtype), strict=True)


def test_it_passes_the_checker_and_is_independent_on_every_axis(path):
    spec = opreg.load(path)[0]
    opreg.register(spec.replace(twin=lambda a, b, weight: a + weight * (b - a)), replace=True)
    assert check_op("blend", calls=3)["twin"]
    assert spec.independent == "all"


@pytest.mark.parametrize("least_work", [1, np.inf])
def test_it_is_fused_with_its_neighbours(path, least_work, monkeypatch):
    monkeypatch.setattr(merging, "LEAST_WORK", least_work)
    opreg.load(path)
    assert len(steps_in(lambda a, b: ops.blend(ops.blend(2 * a, b), b, 0.5).sum(-1), A, B)) == 1
    np.testing.assert_array_equal(ops.f(A, B), (0.75 * A + 0.625 * B).sum(-1))


def test_elements_whose_names_or_macros_clash_are_still_right_together(monkeypatch):
    monkeypatch.setattr(merging, "LEAST_WORK", 1)
    sources = ["static const int k = {k};", "#ifndef k\n#define k {k}\n#endif"]
    for style, source in enumerate(sources):
        code = source + "\nstatic elem {name}_element(elem x, const void *args) {{ return k * x; }}"
        two, three = (
            element(f"by{k}_{style}", code.format(k=k, name=f"by{k}_{style}")) for k in (2, 3)
        )
        both = opreg.define(lambda x: two(three(x)) + 1, name=f"both{style}")  # noqa: B023
        np.testing.assert_array_equal(both(A), 6 * A + 1)


def test_it_can_be_prebuilt_and_a_stale_library_is_refused(path, tmp_path, monkeypatch):
    opreg.build_library(path, tmp_path / "kernels.so")
    monkeypatch.setenv("CC", "no-such-compiler")
    opreg.load(path, library=tmp_path / "kernels.so")
    assert ops.blend([0.0], [8.0]) == 2
    for file in (path, tmp_path / "blend.c"):
        file.write_text(file.read_text().replace("b - a", "b + a"))
    opreg.load(path, library=tmp_path / "kernels.so", replace=True)
    with pytest.raises(KernelError, match="rebuild it"):
        ops.blend([0.0], [8.0])


def test_it_may_have_many_inputs_and_give_a_bool():
    names = "abcdef"
    parameters = "".join(f"elem {x}, " for x in names)
    code = f"static bool rising_element({parameters}const rising_args *args)"
    code += "{ return a + b + c < d + e + f; }"
    rising = element("rising", code, names, "numeric", {"type": "bool"})
    inputs = [A.astype("int32")[k::6] for k in range(6)]
    np.testing.assert_array_equal(rising(*inputs), sum(inputs[:3]) < sum(inputs[3:]), strict=True)


def test_a_fault_is_reported_and_leaves_the_output_as_it_was():
    code = """
        static elem halve_element(elem x, const halve_args *args) { return x / 2; }
        static const char *halve_fault(elem x, const halve_args *args) {
            return x & 1 ? "%s is odd" : NULL;
        }
    """
    halve, x = element("halve", code, types="ints", faults="ints"), np.full(100_000, 6)
    assert (halve(x) == 3).all()
    x[-1], out = 1, np.zeros_like(x)
    with pytest.raises(DataError, match=r"^halve: %s is odd$"):
        halve(x, out=out)
    assert not out.any()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("static elem f(elem x) { return x; }", "must define the function odd_element"),
        ("static elem odd_element(elem x) { return x; }", r"odd_element\(elem x, const odd_args"),
        (
            "\nstatic elem odd_element(elem x, const odd_args *args) { return y; }",
            "element_code:2:",
        ),
    ],
)
def test_a_mistake_in_the_c_is_pointed_at(code, words):
    with pytest.raises(KernelError, match=words):
        element("odd", code)([1.0])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"outputs": [{"name": "y"}, {"name": "z"}]}, "one output"),
        ({"inputs": [{"name": "a", "type": "T", "variadic": True}]}, "one value of each input"),
        ({"kernel": {"element_code": "a", "source": "a.c"}}, "only one of"),
        ({"kernel": {"element_code": "a", "strided": True}}, "not for an element"),
        ({"kernel": {"source": "a.c", "faults": "ints"}}, "faults is for an element"),
    ],
)
def test_a_spec_that_no_element_could_serve_is_refused(path, change, words):
    with pytest.raises(SpecError, match=words):
        opreg.load(path)[0].replace(**change)


def test_a_stated_shape_that_the_inputs_do_not_fill_is_refused():
    code = "static elem cut_element(elem x, const cut_args *args) { return x; }"
    with pytest.raises(SpecError, match=r"needs x, float64\[3\], to broadcast"):
        element("cut", code, output={"shape": "[2]"})([1.0, 2.0, 3.0])


@pytest.mark.parametrize("enum", [steps.Unit, steps.Base, steps.When, steps.Action])
def test_python_numbers_a_chains_parts_as_c_does(enum):
    header = re.sub(
        r"/\*.*?\*/", "", (ROOT / "native/runtime/chain.h").read_text(), flags=re.DOTALL
    )
    members = re.search(rf"enum opreg_{enum.__name__.lower()} {{(.*?)}}", header, re.DOTALL)[1]
    assert [name for name in re.findall(r"OPREG_(\w+)", members) if name != "UNITS"] == [
        *enum.__members__
    ]
