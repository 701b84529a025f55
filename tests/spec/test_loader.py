import re

import pytest

import opreg
from opreg.errors import SpecError
from tests.support import ROOT, SCALE_SPEC, write_scale

GOOD = re.sub(
    "(?m)^(kernel|twin) .*", "", (ROOT / "specs/rearrange/space_to_depth.toml").read_text()
)


def load(tmp_path, content):
    path = tmp_path / "op.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return opreg.load(path, registry=opreg.Registry())[0]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("outputs = [{ name", "output = [{ name", "output: unknown field; did you mean 'outputs'"),
        ("min = 1", "minimum = 1", r"iargs\[0\]: minimum: unknown field; did you mean 'min'"),
        ("min = 1", "min = 1, default = 0", r"iargs\[0\]: default: block_size must be at least 1"),
        ("min = 1", 'kind = "integer"', r"iargs\[0\]: kind: it should be 'int', "),
        ("min = 1", 'kind = "axes"', r"iargs\[0\]: a list .* must be last"),
        ('"any"', '"flaots"', "types.T: unknown dtype or group 'flaots'; did you mean 'floats'"),
        ('"x", type = "T"', '"x", type = "U"', "types.T: no required input"),
        (
            '"y", type = "T"',
            '"y", type = "TT"',
            r"outputs\[0\].type: unknown name 'TT'; did you mean 'T'",
        ),
        (
            "H // block_size",
            "H // blocksize",
            "let.OH: unknown name 'blocksize'; did you mean 'block_size'",
        ),
        ("H // block_size", "H / block_size", r"outputs\[0\].shape: .* divide with //"),
        ("H // block_size", "OW", "let.OH: unknown name 'OW'"),
        ("H // block_size", "9**9**9", "let.OH: .* overflows int64"),
        ("H // block_size", "maxx(H, 1)", "let.OH: unknown function 'maxx'; did you mean 'max'"),
        ("H // block_size", "max(H)", "let.OH: max.H.: missing a required argument"),
        ("H // block_size", "x.shap[2]", "let.OH: x has no 'shap'; did you mean 'shape'"),
        ("{ OC =", "{ C =", "unknown name 'C'"),
        ('"[N, OC, OH, OW]"', '"N"', r"did you mean \[N\]"),
        ('"[N, OC, OH, OW]"', '["N"]', "expected an expression in quotes"),
        (
            'shape.NCHW = "[N, C',
            'shape.NCWH = "[N, C',
            r"inputs\[0\]: shape: give one for each of NCHW, NHWC",
        ),
        (
            'switch = "data_format"',
            'switch = "format"',
            "switch: 'format' is not an enum; did you mean 'data_format'",
        ),
        ("gradient.x", "gradient.xx", "gradient: 'xx' is not an input; did you mean 'x'"),
        ("grad.y", "grad.z", "gradient.x: grad has no 'z'; it has y"),
        ('name = "y"', 'name = "x"', "'x' is defined twice"),
        ('name = "y"', 'name = "int"', "'int' is reserved"),
        ('name = "y"', 'name = "lambda"', "Python keyword"),
        ('name = "y"', 'name = "y; abort()"', r"outputs\[0\]: name: .* is not a name"),
        ('"space_to_depth"', '"a\\nimport os"', "name: .* is not a name"),
        ('"NHWC"] }', '"NHWC};"] }', r"enum\[1\]: .* is not a choice"),
        ("format = 1", "format = 1\nkernel = 'op.c'", "kernel: there is no file .*op.c"),
        ("12, 2, 3]", "12, 2 3]", r"examples\[0\].outputs: cannot parse"),
        ("format = 1", "format = 1\ntolerance = -1e-3", "tolerance: relative: .* greater than or"),
        ("format = 1", "format = 1\ntolerance = true", "tolerance: relative: .* number"),
        ("format = 1", "format = 1\ntolerance.absolute = inf", "tolerance: absolute: .* finite"),
        ("format = 1", "format = 1\ntolerance.relativ = 0.1", "did you mean 'relative'"),
        ("format = 1", "format = 1\ntolerance.range.float32 = [2, 1]", "from less to more"),
        ("format = 1", "format = 1\ntolerance.range.int8 = [1, 2]", "'float32' or 'float64'"),
        ("format = 1", "format = 1\ntolerance.inputs = ['xx']", "'xx' is not an input; did you"),
        ("format = 1", "", "format: this field is required"),
        ("format = 1", "format = 2", "this opreg reads format 1, not 2"),
        ("format = 1", "format = ", "not valid TOML: .*line 1"),
        ("format = 1", "format = 1\nrules = 'gone.py'", "cannot run .*gone.py"),
        ("format = 1", "format = 1\nx = " + "[" * 5000, "not valid TOML"),
        ("format = 1", "format = 1\n#" + "x" * 2**18, "may have 262144 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_reported_with_the_file_the_field_and_a_suggestion(
    tmp_path, right, wrong, words
):
    assert right in GOOD
    with pytest.raises(SpecError, match=words) as raised:
        load(tmp_path, GOOD.replace(right, wrong, 1))
    assert str(raised.value).startswith(f"{tmp_path / 'op.toml'}: ")


def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path):
    clean, windows = (
        load(tmp_path, GOOD),
        load(tmp_path, GOOD.replace("\n", "\r\n").encode("utf-8-sig")),
    )
    assert (windows.doc, str(windows.let)) == (clean.doc, str(clean.let))


def test_another_encoding_is_refused_by_name(tmp_path):
    with pytest.raises(SpecError, match="save the file as UTF-8"):
        load(tmp_path, GOOD.encode("utf-16"))


def test_a_path_with_no_spec_is_refused(tmp_path):
    for path, words in ((tmp_path, "has no .toml spec"), (tmp_path / "gone.toml", "No such file")):
        with pytest.raises(SpecError, match=words):
            opreg.load(path)


def test_a_doc_stays_text(tmp_path, scratch_registry):
    doc = '""" */ \\ {x} %s\n#error no\nraise SystemExit'
    opreg.load(write_scale(tmp_path, f"{SCALE_SPEC}doc = '''{doc}'''"))
    assert opreg.ops.scale([1.0]) == 2
    assert opreg.ops.scale.__doc__.startswith(doc)


def test_names_that_are_builtins_do_not_disturb_the_generated_function(tmp_path, scratch_registry):
    spec = (
        SCALE_SPEC.replace('"factor"', '"type"')
        .replace('"x"', '"tuple"')
        .replace("x.shape", "tuple.shape")
    )
    (tmp_path / "scale.py").write_text("def scale(tuple, type): return tuple * type")
    opreg.load(write_scale(tmp_path, spec.replace("scale.c", "scale.py")))
    assert [opreg.ops.scale([1.0], type=3) for _ in range(2)] == [3, 3]


BORROWER = """\
format = 1
name = "shifted"
types.from = "scale.toml"
targs = [{ from = "scale.toml" }, { name = "shift" }]
inputs.from = "scale.toml"
outputs.from = "scale.toml"
"""


def test_a_spec_can_take_fields_from_another_and_add_to_them(tmp_path):
    write_scale(tmp_path)
    (tmp_path / "shifted.toml").write_text(BORROWER)
    (spec,) = opreg.load(tmp_path / "shifted.toml", registry=opreg.Registry())
    assert (list(spec.arguments), list(spec.types)) == (["factor", "shift"], ["T"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('let.from = "scale.toml"', "let: scale.toml: it has no let"),
        ('let.from = "gone.toml"', "gone.toml: cannot read"),
        ('let.from = "shifted.toml"', "through 8 files"),
        ("let.from = 3", "expected a file name"),
    ],
)
def test_a_field_that_cannot_be_taken_is_named(tmp_path, line, words):
    write_scale(tmp_path)
    (tmp_path / "shifted.toml").write_text(BORROWER + line)
    with pytest.raises(opreg.OpError, match=words):
        opreg.load(tmp_path / "shifted.toml", registry=opreg.Registry())
