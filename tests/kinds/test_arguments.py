"""Text, lists of reals, arguments that may have no value, and choices that are not names."""

import json
import pickle

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import ArgumentError, ArgumentTypeError, SpecError

HOSTILE = 'é"); abort(); /* %s\n\\'
builder = opreg.DynamicCustomOp.builder


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, [0, -1]),
        ({"mode": "nearest-exact", "cap": 0}, [1, 0]),
        ({"mode": "2.5 d", "cap": None, "weights": np.array([0.5, 2])}, [2, -1, 0.5, 2]),
        ({"weights": 3, "label": "12345678"}, [0, -1, 3, *b"12345678"]),
        ({"label": HOSTILE}, [0, -1, *HOSTILE.encode()]),
    ],
)
def test_they_reach_the_kernel_by_every_way(kinds, tmp_path, arguments, expected):
    op = builder("echo").add_inputs(0.0).set_arguments(**arguments).build()
    by_position = builder("echo").add_inputs(0.0).add_integer_arguments(*op.iargs)
    by_position.add_floating_point_arguments(*op.targs).set_arguments(label=op.properties["label"])
    stored = op.with_properties(json.loads(json.dumps(op.properties)))
    graph = opreg.Graph()
    ops.echo(graph.constant(0.0), **arguments)
    graph.save(tmp_path / "g.opreg")
    assert ops.echo(0.0, **arguments).tolist() == expected
    for each in (op, by_position.build(), stored, pickle.loads(pickle.dumps(op))):
        assert opreg.execute(each)[0].tolist() == expected
    assert [y.tolist() for y in opreg.Graph.load(tmp_path / "g.opreg").run({}).values()] == [
        expected
    ]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"label": "a\0b"}, ArgumentError, "a C string cannot hold"),
        ({"label": "\ud800"}, ArgumentError, "a C string cannot hold"),
        ({"label": "a" * (2**20 + 1)}, ArgumentError, "may have 1048576 characters"),
        ({"label": b"a"}, ArgumentTypeError, "label must be a str"),
        ({"weights": [1, "2"]}, ArgumentTypeError, "made of real numbers"),
        ({"mode": "nearest_exact"}, ArgumentError, "nearest-exact"),
    ],
)
def test_a_wrong_value_is_refused(kinds, arguments, error, words):
    with pytest.raises(error, match=words):
        ops.echo(0.0, **arguments)


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        (["a-b", "a_b"], "more than their case or signs"),
        (['a"'], "not a choice"),
        (["1"], "digits"),
    ],
)
def test_choices_must_be_fit_for_c(kinds, choices, words):
    with pytest.raises(SpecError, match=words):
        opreg.default_registry["echo"].replace(iargs=[{"name": "mode", "enum": choices}])


def test_define_reads_them_from_annotations(scratch_registry):
    @opreg.define
    def polynomial(x, *, terms: list[float], cap: float | None = None, then: str = "abs"):
        y = x * 0
        for term in terms:
            y = y * x + term
        return getattr(ops, then)(y if cap is None else ops.minimum(y, cap))

    x = np.array([-3.0, 2.0])
    assert polynomial(x, [1, 0.5]).tolist() == [2.5, 2.5]
    assert polynomial(x, [1, 0.5], cap=1, then="relu").tolist() == [0, 1]
