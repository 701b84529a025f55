"""What is decided of dims on symbols is so at every size."""

import itertools
import operator
from random import Random

import pytest
import sympy

from opreg.shapes import maximum, minimum
from opreg.shapes.symbolic import Symbols, Undecided

N, M = sympy.symbols("N M")
RELATIONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def formula(random, depth):
    if not depth:
        return random.choice(["n", "n", "m", "1", "3"])
    a, b, k = (
        formula(random, depth - 1),
        formula(random, random.randrange(depth)),
        random.randint(2, 4),
    )
    joins = [f"max({a}, {b})", f"min({a}, {b})", f"{a} - {b}", f"{a} + {b}"]
    return f"({random.choice([*joins, f'{a} // {k}', f'{a} % {k}'])})"


@pytest.mark.parametrize("seed", range(4))
def test_random_dims_and_their_comparisons_agree_with_pythons_integers(seed):
    random, symbols = Random(seed), Symbols()
    names = {"n": symbols.enter(N), "m": symbols.enter(M), "max": maximum, "min": minimum}
    for _ in range(10):
        text = f"{formula(random, 3)}, {formula(random, 1)}"
        a, b = eval(text, names)
        known = {r: found for r in RELATIONS if not isinstance(found := r(a, b), Undecided)}
        dim = sympy.sympify(symbols.leave(a))
        for n, m in itertools.product([0, 1, 2, 3, 5, 12], repeat=2):
            left, right = eval(text, {"n": n, "m": m})
            assert dim.xreplace({N: sympy.Integer(n), M: sympy.Integer(m)}) == left, text
            assert {r: r(left, right) for r in known} == known, text


def test_a_part_of_a_size_is_known_to_be_no_more_than_the_whole():
    n = Symbols().enter(N)
    assert [n // 2 <= n, n % 3 > n, maximum(n - 1, 0) <= n] == [True, False, True]
