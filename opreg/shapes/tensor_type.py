"""A tensor without its data: as callers describe it, and as rules see it."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from opreg.dtypes import DType, as_dtype
from opreg.errors import ShapeError, brief
from opreg.shapes.dims import Dim, show_shape
from opreg.shapes.direct import comparable
from opreg.shapes.expression import Expression
from opreg.shapes.sizes import Size
from opreg.shapes.symbolic import sympy
from opreg.shapes.text import read_dims

_unknowns = count(1)


@dataclass(frozen=True)
class Tensor:
    """What a rule may know of an input: its `shape`, `dtype`, `rank` and `size`."""

    shape: tuple[Any, ...]
    dtype: DType

    @property
    def rank(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> Dim:
        """The number of elements."""
        size: Dim = math.prod(self.shape)
        return size

    def __repr__(self) -> str:
        return f"{self.dtype}{show_shape(self.shape)}"


@dataclass(frozen=True, init=False)
class TensorType(Tensor):
    """A shape and a dtype. A dim is an int, a name, a SymPy expression, or None if unknown.

    Names and unknowns become SymPy symbols; every unknown is a different one.

    >>> image = TensorType(("N", 3, 32, 32), "float32")
    >>> print(image)
    float32[N, 3, 32, 32]
    """

    def __init__(self, shape: Iterable[Any], dtype: DTypeLike) -> None:
        if isinstance(shape, str) or not isinstance(shape, Iterable):
            raise ShapeError(f"a shape must be a sequence of dims, but it is {brief(shape)}")
        object.__setattr__(self, "shape", tuple(map(_as_dim, shape)))
        object.__setattr__(self, "dtype", as_dtype(dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorType, (self.shape, self.dtype)

    def __str__(self) -> str:
        return super().__repr__()

    def __repr__(self) -> str:
        return f"TensorType({self.shape}, {self.dtype.name!r})"


def split_tensor_type(text: str) -> tuple[DType, str]:
    """Return the dtype and the dims' text in `int8[N, 3]`; a bare `N,3` is float32."""
    match = re.fullmatch(r"(\w*)\s*\[(.*)\]", text.strip(), re.DOTALL)
    dtype, dims = match.groups() if match else ("", text)
    return as_dtype(dtype or "float32"), dims


def expected_dims(dims: str) -> Expression:
    """Return the dims that an output should have, as a list in which `?` is None."""
    return Expression(f"[{dims.replace('?', 'None')}]")


def parse_tensor_type(text: str) -> TensorType:
    """Return the type written as `int8[N, 2 * H, ?]`, where `?` is an unknown size."""
    dtype, dims = split_tensor_type(text)
    words = [word.strip() for word in dims.split(",")] if dims.strip() else []
    if not all(w.isidentifier() or re.fullmatch(r"\?|-?[0-9]+", w) for w in words):
        return TensorType(read_dims(dims), dtype)
    shape = [
        None if w == "?" else int(w) if re.fullmatch(r"-?[0-9]{1,30}", w) else w for w in words
    ]
    return TensorType(shape, dtype)


def _as_dim(dim: Any) -> Any:
    if dim is None:
        dim = f"_{next(_unknowns)}"
    if isinstance(dim, str) and dim.isidentifier():
        dim = sympy().Symbol(dim)
    is_expression = "sympy" in sys.modules and isinstance(dim, sympy().Expr)
    if is_expression and dim.free_symbols:
        return comparable(dim)
    is_integer = dim.is_Integer if is_expression else isinstance(dim, int | np.integer)
    if is_integer and not isinstance(dim, bool) and dim >= 0:
        return dim if type(dim) is Size else int(dim)
    raise ShapeError(f"a dim must be a size of 0 or more, a name or None, but one is {brief(dim)}")
