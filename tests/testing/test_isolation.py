"""Shape functions alone: of ops that are not registered, on symbols, with their constraints."""

import pytest
import sympy

import opreg
from opreg.errors import ArgumentTypeError, CheckError, OpError
from opreg.testing import assert_infers, assert_refuses

SHIFT = """
format = 1
name = "shift"
iargs = [{ name = "count", min = 1, max = 9 }]
inputs = [{ name = "x", type = "int8", shape = "[L]" }]
require = [{ that = "count <= L", else = "too short" }]
outputs = [{ name = "y", type = "int8", shape = "[L - count]" }]
"""
B, H = sympy.symbols("B H")


def requiring(*conditions):
    return opreg.OpSpec(
        name="f",
        inputs=[{"name": "x", "type": "float32", "shape": "[H, W]"}],
        require=[{"that": that, "else": "no"} for that in conditions],
        outputs=[{"name": "y", "type": "float32", "shape": "[]"}],
    )


def test_a_spec_or_its_path_is_tested_without_being_registered(tmp_path):
    path, before = tmp_path / "shift.toml", list(opreg.default_registry)
    path.write_text(SHIFT)
    for op in (path, str(path), tmp_path, *opreg.load(path, registry=opreg.Registry())):
        assert_infers(op, ["int8[2*H]"], ["int8[2 * (H - 1)]"], constraints=["H > 0"], count=2)
        assert_refuses(op, ["int8[1]"], "too short", count=2)
    assert list(opreg.default_registry) == before


def test_a_path_that_is_not_one_spec_does_not_pass_for_a_refusal(tmp_path):
    with pytest.raises(OpError, match="cannot read the file"):
        assert_refuses(tmp_path / "a.toml", ["1"])
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(SHIFT)
    with pytest.raises(OpError, match="has several specs"):
        assert_refuses(tmp_path, ["1"])


def test_testing_a_body_does_not_settle_what_its_names_mean():
    fields = {"inputs": [{"name": "x"}], "outputs": [{"name": "y"}]}
    spec = opreg.OpSpec(name="outer", body={"y": "inner(x)"}, **fields)
    first, second = opreg.Registry(), opreg.Registry()
    opreg.define(lambda x: x.T, name="inner", registry=first)
    opreg.define(lambda x: x.sum(), name="inner", registry=second)
    assert_infers(spec, ["N, 3"], ["3, N"], registry=first)
    opreg.register(spec, registry=second)
    assert_infers("outer", ["N, 3"], [""], registry=second)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("H / 2", "divide with //"),
        ("2 *", "cannot parse"),
        ("f(H)", "unknown function"),
        ("1 - 2", "0 or more"),
        ("H > 2", "must be an integer"),
    ],
)
def test_a_dim_that_is_no_size_is_refused(text, words):
    with pytest.raises(OpError, match=words):
        opreg.infer("abs", [f"float32[{text}]"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"block_size": "B", "data_format": "NCHW"},
        {"block_size": B, "data_format": 0},
        {"iargs": ["B", 0]},
    ],
)
def test_an_integer_argument_may_be_a_symbol_and_an_enums_name_is_not_one(arguments):
    types = assert_infers(
        "space_to_depth",
        ["N, 3, H, W * B"],
        ["N, 3 * B**2, H // B, W"],
        constraints=["H % B == 0"],
        **arguments,
    )
    assert types.constraints == (B >= 1, sympy.Eq(H % B, 0))
    assert types.subs(N=1, H=6, W=2, B=3)[0].shape == (1, 27, 2, 2)
    with pytest.raises(OpError, match="block_size must be at least 1"):
        types.subs(B=0)


def test_pairs_and_lists_may_hold_symbols():
    (y,) = opreg.infer("im2col", ["1, 1, H, 9"], kernel_size=["K", 3], stride="S")
    assert [sympy.sympify(d).subs({"H": 12, "K": 4, "S": 2}) for d in y.shape] == [1, 1, 4, 3, 5, 4]
    assert_infers("pad", ["H, 2"], ["H + 2 * P, 2 + 2 * P"], paddings="P", constraints=[])
    assert_infers("reshape", ["2 * H, 3"], ["H, 6"], shape=["H", -1])


def test_an_arguments_range_is_a_constraint_that_need_not_be_restated(tmp_path):
    (tmp_path / "shift.toml").write_text(SHIFT)
    for constraints in (["L >= B"], ["1 <= B <= 9", "B <= L"]):
        types = assert_infers(
            tmp_path, ["int8[L]"], ["int8[L - B]"], count="B", constraints=constraints
        )
    assert str(types.constraints) == "(B >= 1, B <= 9, B <= L)"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("space_to_depth", {"block_size": value, "data_format": 0})
        for value in ("2", "B / 2", "B > 1", "")
    ]
    + [("softmax", {"axis": "A"})],
)
def test_only_whole_sizes_may_be_symbols(name, arguments):
    with pytest.raises(OpError, match="must be an integer"):
        opreg.infer(name, ["1, 1, 2, 2"], **arguments)


@pytest.mark.parametrize(
    ("required", "expected"),
    [
        ([], []),
        (["H >= 3"], "H > 2"),
        (["H >= 3"], [sympy.Symbol("H", integer=True) - 3 >= 0, "W >= 0"]),
        (["H % 2 == 0"], ["H // 2 * 2 == H"]),
        (["H % 2 == 0"], ["Eq(Mod(H, 2), 0)"]),
        (["H % 2 == 0", "H % 3 == 0"], ["H % 6 == 0"]),
        (["H == W", "H >= 100"], ["W > 99 and W - H == 0"]),
        (["H == W or H == 1"], ["Eq(H, 1) | Eq(W, H)"]),
    ],
)
def test_constraints_are_compared_by_meaning(required, expected):
    types = assert_infers(requiring(*required), ["H, W"], [""], constraints=expected)
    assert len(types.constraints) == len(required)


@pytest.mark.parametrize(
    ("required", "expected", "words"),
    [
        (["H >= 3"], [], "H >= 3 is required but not expected: the op refuses H = [012]"),
        ([], ["H >= 3"], "H >= 3 is expected but not required: the op accepts H = [012]"),
        (["H >= 3"], ["W >= 3"], "W >= 3 is expected"),
        (["H >= 50000"], ["H > 50000"], "accepts H = 50000"),
        (["H != 4097"], [], "refuses H = 4097"),
        (["H % 512 == 0"], ["H % 1024 == 0"], "expected but not required"),
        (["H == 224", "W == 3 * H + 5"], ["H == 224", "W == 678"], "H = 224, W = 677"),
        (
            ["H % 64 == 0", "W % 64 == 0", "H != W"],
            ["H % 64 == 0", "W % 64 == 0"],
            r"Ne\(H, W\) is req",
        ),
        (["H * W <= 10**6"], ["H * W < 10**6"], "expected but not required"),
    ],
)
def test_a_wrong_missing_or_extra_constraint_fails_with_sizes_that_show_it(
    required, expected, words
):
    with pytest.raises(CheckError, match=words):
        assert_infers(requiring(*required), ["H, W"], [""], constraints=expected)


def test_the_lack_of_any_one_among_many_constraints_is_found():
    inputs, outputs = (
        ["N, C, H, W", "A, B, D, F", "G", "n, f, h, w"],
        ["N, C, H, W", "A, B, D, F", "G"],
    )
    constraints = ["A > 0", "B > 0", "H >= A", "W >= B", "D == C", "G == F", "n == N", "f == F"]
    constraints += ["h == H - A + 1", "w == W - B + 1"]
    assert_infers("conv2d_bp", inputs, outputs, constraints=constraints)
    for left_out in constraints:
        others = [constraint for constraint in constraints if constraint != left_out]
        with pytest.raises(CheckError, match="required but not expected"):
            assert_infers("conv2d_bp", inputs, outputs, constraints=others)


@pytest.mark.parametrize("constraint", ["H", 3, H % 2 == 0])
def test_what_is_not_a_condition_is_refused(constraint):
    with pytest.raises(OpError, match="a constraint is text such as"):
        assert_infers(requiring(), ["H, W"], [""], constraints=[constraint])


def test_an_ops_own_argument_named_constraints_comes_first():
    shape = {"name": "y", "type": "float32", "shape": "[constraints]"}
    spec = requiring().replace(iargs=[{"name": "constraints"}], outputs=[shape])
    assert_infers(spec, ["H, W"], ["4"], constraints=4)


@pytest.mark.parametrize(("op", "argument"), [("unsqueeze", "axes"), ("maxpool2d", "kernel_size")])
def test_none_is_no_value_for_a_required_argument(op, argument):
    with pytest.raises(ArgumentTypeError, match=f"{argument} must be made of integers"):
        opreg.infer(op, ["float32[1, 2, 4, 4]"], **{argument: None})
