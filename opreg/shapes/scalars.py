"""Stand-ins for arguments that change from call to call, so that one plan serves every value.

Arithmetic on one is recorded as Python, which each call repeats, and a comparison is recorded as a
check that its outcome is still the same. Whatever needs the number itself pins it.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from opreg.base.float_mode import in_standard_mode
from opreg.dtypes import BY_NAME, INT64_MAX, INT64_MIN, DType

_FLOAT32_MAX = float(np.finfo("float32").max)
_NAMES: dict[str, Any] = {
    **BY_NAME,
    **{"inf": math.inf, "nan": math.nan, "one": 1.0, "least": 5e-324},
    **{"array": np.array, "single": struct.Struct("=f"), "in_standard_mode": in_standard_mode},
}
# This tells another rounding or a flushing mode in a tenth of the time that it takes to set ours.
_IS_OTHER_MODE = "one + 1e-30 != one - 1e-30 or not least + least"


class Pinned(BaseException):
    """A plan depends on the values of these arguments. No handler on the way may swallow this."""

    def __init__(self, names: frozenset[str]) -> None:
        self.names = names


class Recipe:
    """The arithmetic and the checks. Only numbers and its own names are written into them."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._names: dict[str, Any] = dict(_NAMES)
        self._lines: dict[str, None] = {}
        self._known: dict[str, Scalar] = {}
        self.arguments = {n: self._new(n, v, frozenset([n])) for n, v in arguments.items()}

    def _new(self, key: str, value: Any, sources: frozenset[str]) -> Scalar:
        scalar = self._known[key] = Scalar(self, len(self._known), value, sources)
        self._names[scalar.name] = value
        return scalar

    def _work_out(self, form: str, operands: Sequence[Any]) -> tuple[str, Any]:
        text = form.format(*(x.name if type(x) is Scalar else f"({x!r})" for x in operands))
        try:
            return text, eval(text, self._names)
        except ArithmeticError:  # which a body might handle
            raise Pinned(_sources(operands)) from None

    def derive(self, form: str, *operands: Any) -> Scalar:
        """Return the stand-in for an expression, whose `{}` are these operands."""
        text, value = self._work_out(form, operands)
        if text not in self._known:
            scalar = self._new(text, value, _sources(operands))
            self._lines[f"{scalar.name} = {text}"] = None
            if type(value) is int and not self.check(
                "{} <= {} <= {}", INT64_MIN, scalar, INT64_MAX
            ):
                scalar.pin()
        return self._known[text]

    def check(self, form: str, *operands: Any) -> bool:
        """Return whether a condition holds, and have each call make sure of the same."""
        text, holds = self._work_out(form, operands)
        self._lines[f"if {'not ' * holds}({text}): raise ArithmeticError"] = None
        return bool(holds)

    def function(self, count: int, wanted: Sequence[Scalar]) -> Callable[[Any], Any] | None:
        """Return what puts the wanted values in place of the arguments that follow so many inputs.

        It raises an exception if a check fails. None means that there is nothing to do.
        """
        given, made = ([x.name for x in scalars] for scalars in (self.arguments.values(), wanted))
        if given == made and not self._lines:
            return None
        before, after = ("".join(f"{name}, " for name in names) for names in (given, made))
        inputs = "".join(f"x{at}, " for at in range(count))
        mode = f"if {_IS_OTHER_MODE}: return in_standard_mode(derive, values)"
        lines = [mode, f"{inputs}{before}= values", *self._lines, f"return ({inputs}{after})"]
        names = dict(_NAMES)
        exec("\n    ".join(["def derive(values):", *lines]), names)
        derive: Callable[[Any], Any] = names["derive"]
        return derive


def _sources(operands: Sequence[Any]) -> frozenset[str]:
    return frozenset().union(*(x.sources for x in operands if type(x) is Scalar))


def _arithmetic(sign: str) -> tuple[Callable[[Scalar, Any], Any], ...]:
    def apply(own: Scalar, other: Any, left: Any, right: Any) -> Any:
        if type(other) not in (Scalar, int, float, bool):
            return NotImplemented
        result = own.recipe.derive(f"{{}} {sign} {{}}", left, right)
        # The type of a power depends on the values: a root may be complex, and 2 ** n an int.
        if sign == "**" and not own.recipe.check("type({}) is float", result):
            result.pin()
        return result

    return lambda a, b: apply(a, b, a, b), lambda a, b: apply(a, b, b, a)


def _comparison(sign: str) -> Callable[[Scalar, Any], Any]:
    def compare(own: Scalar, other: Any) -> Any:
        if type(other) not in (Scalar, int, float, bool):
            return NotImplemented
        if sign in ("==", "!=") and (type(own.sample) is int or own.sample == other):
            own.pin()
        return own.recipe.check(f"{{}} {sign} {{}}", own, other)

    return compare


class Scalar:
    """A changing argument, or what follows from some. `sample` is its value in the first call."""

    def __init__(self, recipe: Recipe, number: int, value: Any, sources: frozenset[str]) -> None:
        self.recipe, self.number, self.sample, self.sources = recipe, number, value, sources
        self.name = f"v{number}"

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So `isinstance` says of it what it would of the number."""
        return type(self.sample)

    def pin(self, *_: Any, **__: Any) -> NoReturn:
        """Give up on the arguments that it comes from."""
        raise Pinned(self.sources)

    def as_real(self) -> Scalar:
        """Return it as a float."""
        return self if type(self.sample) is float else self.recipe.derive("float({})", self)

    def rounded(self, dtype: DType) -> Scalar:
        """Return the nearest float of a dtype, which it must not overflow."""
        if dtype == "float32":
            return self.recipe.derive("single.unpack(single.pack({}))[0]", self)
        return self.as_real() if dtype == "float64" else self.pin()

    def as_array(self, dtype: DType) -> Scalar:
        """Return the stand-in for an array of rank 0, which it must fit."""
        fits = dtype == "float64" or dtype.kind in "iu"
        if dtype == "float32":
            fits = self.recipe.check("{} <= {} <= {}", -_FLOAT32_MAX, self, _FLOAT32_MAX)
        return self.recipe.derive(f"array({{}}, {dtype.name})", self) if fits else self.pin()

    __add__, __radd__ = _arithmetic("+")
    __sub__, __rsub__ = _arithmetic("-")
    __mul__, __rmul__ = _arithmetic("*")
    __truediv__, __rtruediv__ = _arithmetic("/")
    __floordiv__, __rfloordiv__ = _arithmetic("//")
    __mod__, __rmod__ = _arithmetic("%")
    __pow__, __rpow__ = _arithmetic("**")
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, "< <= > >= == !=".split())
    __index__ = __int__ = __float__ = __hash__ = __array__ = __repr__ = __format__ = pin
    __floor__ = __ceil__ = __round__ = __trunc__ = pin

    def __neg__(self) -> Scalar:
        return self.recipe.derive("-{}", self)

    def __abs__(self) -> Scalar:
        return self.recipe.derive("abs({})", self)

    def __bool__(self) -> bool:
        return bool(self != 0)


def scalars_among(values: Sequence[Any]) -> tuple[Scalar, ...]:
    """Return each stand-in once, in the order that they were made. One in a list is pinned."""
    for value in values:
        for scalar in scalars_among(value) if type(value) is tuple else ():
            scalar.pin()
    found = {value.number: value for value in values if type(value) is Scalar}
    return tuple(found[number] for number in sorted(found))
