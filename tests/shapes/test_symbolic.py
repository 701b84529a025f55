import itertools

import numpy as np
import pytest
import sympy

import opreg
from opreg import TensorType, infer

N, H, W = sympy.symbols("N H W")


def floats(*shape):
    return TensorType(shape, "float32")


def test_names_come_back_as_plain_symbols_and_known_dims_as_ints():
    (y,) = infer("im2col", [floats("N", 3, "H", 32)], iargs=[3, 3, 1, 1, 1, 1, 1, 1, 0])
    assert y.shape == (N, 3, 3, 3, H, 32)
    assert type(y.shape[1]) is int


def test_an_undecided_requirement_is_a_constraint_that_subs_enforces():
    types = infer("space_to_depth", [floats("N", 1, "H", 4)], [2, 0])
    assert types.constraints == (sympy.Eq(H % 2, 0),)
    assert types.subs(N=5).constraints == types.constraints
    assert types.subs(H=6).subs(N=5) == (floats(5, 4, 3, 2),)
    with pytest.raises(ValueError, match="height must be a multiple of block_size, but H = 7"):
        types.subs(H=7)


@pytest.mark.parametrize(
    ("sizes", "words"),
    [({"h": 2}, "did you mean 'H'"), ({"H": -2}, "0 or more"), ({"H": 2.0}, "0 or more")],
)
def test_subs_refuses_an_unknown_name_or_a_bad_size(sizes, words):
    with pytest.raises(opreg.OpError, match=words):
        infer("abs", [floats("H")]).subs(**sizes)


def test_inferred_types_can_be_fed_back_in_and_what_follows_is_decided():
    spread = infer("depth_to_space", [floats("N", 4, "H", "W")], [2, 0])
    back = infer("space_to_depth", spread, [2, 0])
    assert (back[0].shape, back.constraints) == ((N, 4, H, W), ())
    with pytest.raises(opreg.OpError, match="height must be a multiple"):
        infer("space_to_depth", [floats(1, 1, 2 * H + 1, 2)], [2, 0])


def test_two_unknown_dims_are_not_assumed_equal_but_two_of_one_name_are():
    assert infer("add", [floats("N"), floats("N")]).constraints == ()
    assert len(infer("add", [floats(None), floats(None)]).constraints) == 1


def test_symbolic_broadcasting_is_numpys_at_every_size():
    types = infer("add", [floats("H"), floats("W")])
    for h, w in itertools.product(range(4), repeat=2):
        allowed = all(constraint.subs({H: h, W: w}) for constraint in types.constraints)
        assert allowed == (h == w or 1 in (h, w))
        if allowed:
            assert (types[0].shape[0].subs({H: h, W: w}),) == np.broadcast_shapes(h, w)


def test_branching_on_an_undecided_comparison_is_an_error_and_not_false():
    registry = opreg.Registry()
    shape = lambda x: [1] if x.shape[0] % 2 == 0 else [2]  # noqa: E731
    fields = {
        "inputs": [{"name": "x", "type": "floats"}],
        "outputs": [{"name": "y", "type": "bool", "shape": shape}],
    }
    opreg.register(opreg.OpSpec(name="parity", **fields), registry=registry)
    with pytest.raises(opreg.OpError, match=r"cannot decide whether .* require\(\)"):
        infer("parity", [floats("H")], registry=registry)


@pytest.mark.parametrize("size", [3, "H"])
@pytest.mark.parametrize("item", ["'a'", "int8", "[1]", "None", "x"])
def test_no_dim_equals_what_is_not_a_number(item, size):
    registry = opreg.Registry()
    fields = {
        "inputs": [{"name": "x", "type": "floats", "shape": f"[{item}]"}],
        "outputs": [{"name": "y", "type": "bool", "shape": "[]"}],
    }
    opreg.register(opreg.OpSpec(name="odd", **fields), registry=registry)
    with pytest.raises(opreg.OpError, match="x must have shape"):
        infer("odd", [floats(size)], registry=registry)


@pytest.mark.parametrize("shape", [[-1], [2.0], [True], ["2 * N"], "NCHW", 3])
def test_a_malformed_shape_is_refused(shape):
    with pytest.raises(opreg.OpError, match="must be"):
        TensorType(shape, "float32")
