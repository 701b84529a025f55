"""What a spec can say so as to take ND4J's irregular calls, and the names that were taken first."""

import builtins
import logging
import re

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import ArgumentError, ArgumentTypeError, DataError, SpecError
from tests.support import ROOT, SCALE_KERNEL, SCALE_SPEC, write_scale

builder = opreg.DynamicCustomOp.builder


def run(name, *inputs, iargs=(), targs=()):
    op = builder(name).add_inputs(*inputs).add_integer_arguments(*iargs)
    return [y.tolist() for y in opreg.execute(op.add_floating_point_arguments(*targs).build())]


@pytest.fixture
def scale(tmp_path, scratch_registry):
    """Load the small op, with lines added to its spec and a key to its argument."""

    def load(lines="", key="", rules="", kernel=SCALE_KERNEL):
        spec = SCALE_SPEC.replace("default = 2", f"default = 2{key}")
        spec = spec.replace('kernel = "scale.c"', "") if "kernel" in lines else spec
        (tmp_path / "rules.py").write_text(rules)
        return opreg.load(write_scale(tmp_path, spec + lines, kernel))[0]

    return load


def test_an_argument_may_come_as_an_input(scale):
    scale(key=", input = 1")
    assert run("scale", [1.0], 3.0) == run("scale", [1.0], [3], targs=[3]) == [[3]]
    assert run("scale", [1.0]) == [[2]]
    with pytest.raises(ArgumentError, match=r"factor is 4.* by position, but 3.* as input 1"):
        run("scale", [1.0], 3.0, targs=[4])
    with pytest.raises(ArgumentTypeError, match="must be one number"):
        run("scale", [1.0], [3.0, 4.0])


@pytest.mark.parametrize(
    ("lines", "key", "words"),
    [
        ("", ", input = 0", "after all of the op's own inputs"),
        ('draw.z.below = "3"', "", "an input or an argument"),
        ("draw.x.among = [1]", "", "an input takes below"),
        ('draw.x.below = "size"', "", "size"),
        ('draw.factor.among = ["a"]', "", "real number"),
    ],
)
def test_a_misuse_is_refused_on_loading(scale, lines, key, words):
    with pytest.raises(opreg.OpError, match=words):
        scale(lines, key)


def test_an_exact_real_keeps_every_digit_of_an_integer():
    assert ops.fill([1], 2**62 + 1, "int64").tolist() == [2**62 + 1]
    assert ops.range(2**60, 2**60 + 2, dtype="int64").tolist() == [2**60, 2**60 + 1]


HANDS_ON = 'rules = "rules.py"\npositional = "spell"'


def test_a_call_may_be_handed_to_another_op(scale):
    scale(HANDS_ON, rules="def spell(call):\n return 'add' if len(call.inputs) == 2 else call")
    for _ in range(2):
        assert (run("scale", [1.0]), run("scale", [1.0], [5.0])) == ([[2]], [[6]])
    assert opreg.infer("scale", ["int8[N, 1]", "int8[3]"])[0].shape[1] == 3


def test_a_call_cannot_be_handed_round_for_ever(scale):
    scale(HANDS_ON, rules="def spell(call):\n return 'scale'")
    with pytest.raises(SpecError, match="hands the call back"):
        run("scale", [1.0])


def test_a_warning_is_logged_once_and_for_builders_alone(scale, caplog):
    scale('warning = "you may mean multiply"')
    ops.scale([1.0])
    assert not caplog.records
    builder("scale"), builder("scale")
    assert caplog.record_tuples == [("opreg", logging.WARNING, "scale: you may mean multiply")]


def test_a_kernel_may_ask_to_run_on_empty_arrays(scale):
    kernel = SCALE_KERNEL.replace("return OPREG_OK", 'return opreg_fail(call, "it ran")')
    scale('kernel = { source = "scale.c", always_runs = true }', kernel=kernel)
    with pytest.raises(DataError, match="it ran"):
        ops.scale(np.ones(0))


def test_names_that_clash_keep_both_meanings():
    x = np.arange(4).reshape(2, 1, 2)
    assert run("flatten", x) == [[[0, 1], [2, 3]]]
    assert run("flatten", x, x[0], iargs=[102]) == [[0, 2, 1, 3, 0, 1]]
    assert run("Where", [False, True]) == [[[1]]]
    assert run("Where", [False, True], 1, [[5], [6]]) == [[[5, 1], [6, 1]]]
    assert run("scatter_add", [5, 5], [1], [2]) == [[0, 2]]
    assert run("ScatterAdd", [5, 5], [1], [2]) == [[5, 7]]
    assert "ScatterAdd" in opreg.default_registry["scatter_add"].warning


def test_importing_every_op_hides_no_more_of_pythons_builtins_than_the_first_release_did():
    names = {}
    exec("from opreg.ops import *", names)
    assert names.keys() & vars(builtins).keys() == {"abs", "slice"}
    assert {"cumsum", "Where"} <= names.keys()


def test_a_users_op_in_lower_case_keeps_the_builders_other_spellings(scratch_registry):
    opreg.define(name="scatteradd")(lambda x: x + 1)
    assert run("ScatterAdd", [1]) == [[2]]


def test_the_ops_that_the_manual_lists_as_missing_are_missing():
    text = (ROOT / "docs/nd4j.md").read_text().partition("## Missing ops")[2]
    rows = re.findall(r"^\| .+ \| (.+) \|$", text, re.MULTILINE)[1:]
    missing = [name for row in rows for name in row.split(", ")]
    declared, present = map(int, re.search(r"Of the (\d+) .* opreg has (\d+)", text).groups())
    assert len(set(missing)) == declared - present
    assert [name for name in missing if name in opreg.default_registry] == []
