"""A rule in Python can be called on TensorTypes, whose dims are still SymPy's."""

import copy
import math
import pickle

import pytest
import sympy

import opreg
from opreg import TensorType
from opreg.errors import ShapeError
from opreg.shapes import all_of, any_of, broadcast, ceil, choose, maximum, require, windows

H, W = sympy.symbols("H W")


def floats(*shape):
    return TensorType(shape, "float32")


def halved(x):
    require(x.shape[0] % 2 == 0, "x must have an even number of rows")
    return (x.shape[0] // 2, *x.shape[1:])


@pytest.mark.parametrize(("rows", "half"), [(6, 3), ("H", sympy.floor(H / 2)), (2 * H, H)])
def test_a_rule_assumes_what_it_cannot_decide(rows, half):
    assert halved(floats(rows, "W")) == (half, W)


@pytest.mark.parametrize("rows", [7, 2 * H + 1])
def test_a_rule_refuses_what_is_false(rows):
    with pytest.raises(ShapeError, match="even number of rows"):
        halved(floats(rows, "W"))


def test_a_rule_takes_inferred_types_and_unknown_sizes():
    (y,) = opreg.infer("concat", [floats("H"), floats("W")], axis=0)
    assert halved(y) == (sympy.floor(H / 2 + W / 2),)
    assert halved(floats(None, 3))[1] == 3


def every_helper(x, y):
    (h, _), (w,) = x.shape, y.shape
    require(all_of(n >= 1 for n in x.shape), "empty")
    require(any_of([h == w, h != 2, w == 1]), "unlike")
    return (
        choose(h == w, x.size, x.rank) + maximum(h - 3, 0),
        choose(h % 2 != 0, ceil(h * 1.5), math.floor(w * 0.3)),
        *windows([h], [1], [2], [0], [1], mode="SAME"),
        *broadcast(y.shape, (1, 1)),
    )


@pytest.mark.parametrize(
    ("h", "w", "expected"),
    [(5, 5, (17, 8, 3, 1, 5)), (2, 1, (2, 0, 1, 1, 1)), (4, 7, (3, 2, 2, 1, 7))],
)
def test_every_helper_gives_on_symbols_what_it_does_on_sizes(h, w, expected):
    dims = every_helper(floats("H", 3), floats("W"))
    assert tuple(sympy.sympify(dim).subs({H: h, W: w}) for dim in dims) == expected
    assert every_helper(floats(h, 3), floats(w)) == expected


def test_a_dim_is_sympys_own_for_every_other_purpose():
    given = floats("H", W // 2)
    for h, half in (
        t.shape for t in (given, copy.deepcopy(given), pickle.loads(pickle.dumps(given)))
    ):
        assert (h, half) == (H, W // 2) == (h, half)
        assert (isinstance(h, sympy.Symbol), h.name, {H: 1}[h], {half: 2}[W // 2]) == (
            True,
            "H",
            1,
            2,
        )
        assert [h == W, h != W, h != H, h == "H"] == [False, True, False, False]
        assert sympy.simplify((h + 1) ** 2 - H**2 - 2 * h) == 1
        assert sympy.solve(2 * h - 6, h) == [3]
        assert sympy.lambdify([h, W], h * half)(2, 7) == 6
        assert (half + h).subs({h: 1, W: 9}) == 5
        assert (h >= 2) == (H >= 2)
