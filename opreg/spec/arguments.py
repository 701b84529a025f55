"""An op's named, typed arguments, and the values that each accepts."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import AfterValidator, Field, StrictBool, StrictStr, model_validator

from opreg.dtypes import (
    BFLOAT16_CODE,
    BY_CODE,
    INT64_MAX,
    INT64_MIN,
    NAMES,
    as_dtype,
    bfloat16,
    kind_of,
)
from opreg.errors import ArgumentError, ArgumentTypeError, SpecError, about, brief, did_you_mean
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import Size, whole
from opreg.spec.fields import Name, Rule
from opreg.spec.validation import Model

Kind: TypeAlias = Literal[
    "int", "real", "flag", "enum", "dtype", "pair", "axis", "axes", "ints", "pairs", "reals", "text"
]

MAX_LIST = 2**20
LISTS = ("axes", "ints", "reals")


# An empty list of axes means all of them, as in ND4J, so none at all needs a spelling of its own.
NO_AXES = "none"


class NoAxes(tuple[int, ...]):
    """What rules see for NO_AXES: an empty tuple that a gradient can hand on to another op."""


def _check_choice(choice: str) -> str:
    """It reaches C only in a string, and as part of a constant's name."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+ -]{0,62}", choice) or choice.isdecimal():
        raise SpecError(
            f"{brief(choice)} is not a choice: use a letter or a digit, then up to 62 of those,"
            " spaces or _.+-, and not digits alone"
        )
    return choice


def constant_name(choice: str) -> str:
    """Return an enum's choice as it is spelled in the name of a C constant."""
    return re.sub(r"\W", "_", choice).upper()


class Argument(Model):
    """One argument. A value is kept in plain form: a number, a bool, a str or a tuple.

    >>> Argument(name="stride", kind="pair", min=1).accept(2)
    (2, 2)
    """

    name: Name
    kind: Kind = "int"
    doc: StrictStr = ""
    min: Any = None
    max: Any = None
    enum: tuple[Annotated[StrictStr, AfterValidator(_check_choice)], ...] = ()
    default: Any = None
    otherwise: Rule | None = None
    of: Name | None = None
    length: Rule | None = None
    type: Name | None = None
    exact: StrictBool = False
    input: Annotated[int, Field(ge=0, strict=True)] | None = None

    def __init__(self, /, **data: Any) -> None:
        super().__init__(**({"kind": "enum"} if data.get("enum") else {}) | data)

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds_with: dict[str, tuple[Kind, ...]] = {
            "min": ("int", "real", "pair", "ints", "pairs", "reals"),
            "max": ("int", "real", "pair", "ints", "pairs", "reals"),
            "enum": ("enum",),
            "of": ("axis", "axes"),
            "length": ("ints", "pairs", "reals"),
            "type": ("real",),
            "exact": ("real",),
            "input": ("int", "real", "pair", "axis", "axes", "ints", "pairs"),
        }
        for field, kinds in kinds_with.items():
            value = getattr(self, field)
            if value not in (None, ()) and value is not False and self.kind not in kinds:
                raise SpecError(f"{field} is for kind {' or '.join(kinds)}, not {self.kind}")
        if any(type(bound) not in (int, float, type(None)) for bound in (self.min, self.max)):
            raise SpecError(f"min and max must be numbers, not {self.min!r} and {self.max!r}")
        if None not in (self.min, self.max) and self.min > self.max:
            raise SpecError(f"min = {self.min} is above max = {self.max}")
        if self.kind == "enum" and not 0 < len(self.enum) == len({*map(constant_name, self.enum)}):
            raise SpecError("enum must list names that differ by more than their case or signs")
        # TOML has no None.
        is_word = self.kind in ("axes", "text") or "none" in self.enum
        if isinstance(self.default, str) and self.default == "none" and not is_word:
            object.__setattr__(self, "default", None)
        if self.default is not None:
            if self.otherwise:
                raise SpecError("give default or otherwise, not both")
            with about("default"):
                object.__setattr__(self, "default", self.accept(self.default))
        return self

    @property
    def required(self) -> bool:
        """Whether a call must give a value. No axes means all axes, so those never are."""
        return self._has_no_fallback() and "default" not in self.model_fields_set

    @property
    def optional(self) -> bool:
        """Whether it has a default of none, and so may have no value at all."""
        return self._has_no_fallback() and "default" in self.model_fields_set

    def _has_no_fallback(self) -> bool:
        return self.default is None and self.otherwise is None and self.kind != "axes"

    @property
    def width(self) -> int:
        """How many of ND4J's positions it takes, or 0 for all that are left."""
        if self.kind in LISTS:
            return int(str(self.length)) if str(self.length).isdecimal() else 0
        return 2 if self.kind == "pair" else 1

    def accept(self, value: Any) -> Any:
        """Return the value in plain form, or refuse it. None stands for leaving it out."""
        if value is None and not self.required:
            return self.default
        if type(value) is Scalar and self.kind in ("int", "real"):
            self._check_range(value)
            return value.as_real() if self.kind == "real" and not self.exact else value
        match self.kind:
            case "text":
                return self._text(value)
            case "reals" if self.length and not _is_list(value):
                return self._real(value)
            case "reals":
                return tuple(map(self._real, self._items(value) if _is_list(value) else [value]))
            case "int" | "axis":
                return self._integer(value)
            case "real":
                return self._real(value)
            case "flag":
                if not isinstance(value, bool | np.bool_):
                    raise self._wrong_type("True or False", value)
                return bool(value)
            case "enum":
                return self._choice(value)
            case "dtype":
                return self._dtype(value)
            case "pair":
                return self._pair(value)
            case "axes":
                is_none = isinstance(value, str) and value == NO_AXES
                return NO_AXES if is_none else self._integers(value) or self.default
            case "ints" | "pairs" if self.length and not _is_list(value):
                return self._integer(value)
            case "ints":
                return self._integers(value)
            case "pairs":
                if not _is_list(value):
                    raise self._wrong_type("a list of pairs", value)
                return tuple(map(self._pair, self._items(value)))

    def _text(self, value: Any) -> str:
        if not isinstance(text := plain(value), str):
            raise self._wrong_type("a str", value)
        if len(text) > MAX_LIST:
            raise ArgumentError(f"{self.name} may have {MAX_LIST} characters, but it has more")
        if stray := re.search("[\0\ud800-\udfff]", text):
            raise ArgumentError(f"{self.name} has {stray[0]!r}, which a C string cannot hold")
        return str.__str__(text)

    def _pair(self, value: Any) -> tuple[int, ...]:
        pair = self._integers(value) if _is_list(value) else (self._integer(value),) * 2
        if len(pair) != 2:
            raise self._wrong_type("one integer or two", value)
        return pair

    def _integer(self, value: Any) -> int:
        number = plain(value)
        if not isinstance(number, int) or isinstance(number, bool):
            single = self.kind in ("int", "axis")
            raise self._wrong_type("an integer" if single else "made of integers", value)
        if not INT64_MIN <= number <= INT64_MAX:
            raise ArgumentError(f"{self.name} must fit in int64, but it is {brief(number)}")
        self._check_range(number)
        return whole(number)  # type: ignore[no-any-return]

    def _integers(self, value: Any) -> tuple[int, ...]:
        return tuple(map(self._integer, self._items(value) if _is_list(value) else [value]))

    def _items(self, value: Any) -> list[Any]:
        items = list(islice(value, MAX_LIST + 1))
        if len(items) > MAX_LIST:
            raise ArgumentError(f"{self.name} may have {MAX_LIST} items, but it has more")
        return items

    def _real(self, value: Any) -> float:
        number, keeps_ints = plain(value), self.type or self.exact
        if not isinstance(number, int | float) or (isinstance(number, bool) and not keeps_ints):
            wanted = "a real number" if self.kind == "real" else "made of real numbers"
            raise self._wrong_type(wanted, value)
        if isinstance(number, int) and abs(number) >= 2**1023:
            raise ArgumentError(f"{self.name} must fit in float64, but it is {brief(number)}")
        self._check_range(number)
        # A value for an int64 tensor must not lose its low bits to a float.
        return whole(number) if keeps_ints and isinstance(number, int) else float(number)

    def _choice(self, value: Any) -> str:
        choice = plain(value)
        if isinstance(choice, str) and choice in self.enum:
            return self.enum[self.enum.index(choice)]
        if type(choice) is int and 0 <= choice < len(self.enum):
            return self.enum[choice]
        choices = " or ".join(f"{name!r} ({code})" for code, name in enumerate(self.enum))
        hint = did_you_mean(choice, self.enum) if isinstance(choice, str) else ""
        raise ArgumentError(f"{self.name} must be {choices}, but it is {brief(value)}{hint}")

    def _dtype(self, value: Any) -> str:
        code = plain(value)
        if isinstance(code, bool | float):
            raise self._wrong_type("a dtype or its code", value)
        if isinstance(code, int) and code == BFLOAT16_CODE:
            return NAMES[bfloat16()]
        if isinstance(code, int) and code not in BY_CODE:
            codes = ", ".join(f"{known} ({dtype})" for known, dtype in BY_CODE.items())
            raise ArgumentError(f"{self.name} must be one of {codes}, but it is {brief(code)}")
        with about(self.name):
            return NAMES[BY_CODE[code] if isinstance(code, int) else as_dtype(value)]

    def _check_range(self, number: Any) -> None:
        # Written so that NaN is outside every range.
        if self.min is not None and not number >= self.min:
            raise ArgumentError(f"{self.name} must be at least {self.min}, but it is {number}")
        if self.max is not None and not number <= self.max:
            raise ArgumentError(f"{self.name} must be at most {self.max}, but it is {number}")

    def _wrong_type(self, wanted: str, value: Any) -> ArgumentTypeError:
        return ArgumentTypeError(f"{self.name} must be {wanted}, but got {brief(value)}")


def plain(value: Any) -> Any:
    """Return a NumPy scalar as the Python one; anything else as it is."""
    if type(value) is Scalar:
        value.pin()
    is_scalar = (isinstance(value, np.generic) or type(value) is np.ndarray) and not value.ndim
    is_number = is_scalar and (kind_of(value.dtype) in "biufU" or type(value.item()) is Size)
    return value.item() if is_number else value


def _is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
