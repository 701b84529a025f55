import pytest

from opreg.errors import ShapeError, SpecError
from opreg.shapes.expression import Expression
from opreg.shapes.functions import FUNCTIONS

SCOPE = {"n": 7, "s": (2, 3, 4), "mode": "SAME", "absent": None}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-n // 2 + n % 4 * 2**3", 20),
        ("[n, *s[1:], s[-1]]", (7, 3, 4, 4)),
        ("s[::-1] == [4, 3, 2]", True),
        ("1 < n <= 6", False),
        ("[0 or n, n or 1, n and s[0], absent or 3]", (7, 7, 2, 3)),
        ("absent is not None and absent[0]", False),
        ("n if mode in ['SAME', 'CAUSAL'] else 0", 7),
        ("max(len(s), min(prod(s), sum(s)))", 9),
        ("[n,\n  n]", (7, 7)),
    ],
)
def test_an_expression_means_what_it_does_in_python(text, value):
    assert Expression(text).evaluate(SCOPE, FUNCTIONS) == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("9**9**9", "overflows int64"),
        ("2**63", "overflows int64"),
        ("9" * 30, "overflows int64"),
        ("1 // 0", "divides by zero"),
        ("[1] * 10**9", "needs numbers"),
        ("n + " * 300 + "n", "1000 characters"),
        ("-" * 40 + "n", "32 levels"),
        ("(" * 300 + "n" + ")" * 300, "cannot parse"),
        ("n +", "cannot parse"),
        ("n.__class__", "not allowed"),
        ("__import__('os').system('true')", "not allowed"),
        ("[i for i in s]", "not allowed"),
        ("lambda: 1", "not allowed"),
        ("(m := 1)", "not allowed"),
        ("f'{n}'", "not allowed"),
        ("n << 99", "LShift is not allowed"),
    ],
)
def test_what_is_outside_the_language_or_its_limits_is_refused_on_parsing(text, words):
    with pytest.raises(SpecError, match=words):
        Expression(text)


@pytest.mark.parametrize("text", ["n**n**n**n", "n**22 * n", "[*long, *long]"])
def test_a_value_that_grows_past_the_limits_is_refused_at_a_call(text):
    with pytest.raises(ShapeError, match=r"overflows int64|1024 items"):
        Expression(text).evaluate(SCOPE | {"long": (1,) * 600}, FUNCTIONS)
