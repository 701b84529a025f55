"""The element types that opreg knows, and the rules for moving values between them."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from opreg.errors import DTypeError, brief

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

# ND4J's codes, which are also those of the C header.
CODES: dict[DType, int] = {
    np.dtype(name): code
    for name, code in {
        "bool": 1,
        "float16": 3,
        "float32": 5,
        "float64": 6,
        "int8": 7,
        "int16": 8,
        "int32": 9,
        "int64": 10,
        "uint8": 11,
        "uint16": 12,
        "uint32": 13,
        "uint64": 14,
    }.items()
}
BY_CODE = {code: dtype for dtype, code in CODES.items()}
BY_NAME = {dtype.name: dtype for dtype in CODES}
# A look-up here is many times faster than NumPy's `dtype.name`.
NAMES = {dtype: name for name, dtype in BY_NAME.items()}

_BY_CLASS = {type(dtype): dtype for dtype in CODES}

GROUPS: dict[str, tuple[DType, ...]] = {
    group: tuple(dtype for dtype in CODES if dtype.kind in kinds)
    for group, kinds in {"any": "bfiu", "numeric": "fiu", "floats": "f", "ints": "iu"}.items()
}


def as_dtype(value: Any) -> DType:
    """Return the native-endian dtype that NumPy reads the value as."""
    if type(value) in _BY_CLASS:
        return _BY_CLASS[type(value)]
    try:
        dtype = None if value is None else np.dtype(value)
    except (TypeError, ValueError, SyntaxError):
        dtype = None
    if dtype is None:
        raise DTypeError(f"{value!r} is not a dtype; use one of {', '.join(BY_NAME)}")
    if not dtype.isnative:
        dtype = dtype.newbyteorder("=")
    if dtype not in CODES:
        raise DTypeError(f"dtype {dtype} is not supported; use one of {', '.join(BY_NAME)}")
    return BY_CODE[CODES[dtype]]


def arithmetic(dtype: DType) -> DType:
    """Return the dtype that kernels compute in, since C has no portable float16."""
    return BY_NAME["float32"] if dtype == BY_NAME["float16"] else dtype


def unsigned(dtype: DType) -> DType:
    """Return the unsigned dtype of the same width, in which data is moved."""
    return BY_NAME[f"uint{8 * dtype.itemsize}"]


def converts(source: DType, target: DType) -> bool:
    """Return whether an operand may be converted: to any float, or else without loss."""
    return target.kind == "f" or bool(np.can_cast(source, target, "safe"))


def fit(value: float, dtype: DType) -> Array:
    """Return the number as a rank-0 array. It may round, but not truncate, wrap or overflow."""
    if dtype.kind == "f":
        # The largest value, plus half a step: where rounding first gives infinity.
        limit = _FLOAT_LIMITS[dtype]
        fits = abs(value) < limit or (isinstance(value, float) and not math.isfinite(value))
    else:
        low, high = _INTEGER_RANGES[dtype]
        fits = low <= value <= high and value == int(value)
    if not fits:
        raise DTypeError(f"{brief(value)} does not fit in {dtype}")
    return np.array(float(value) if dtype.kind == "f" else int(value), dtype)


_INTEGER_RANGES = {BY_NAME["bool"]: (0, 1)} | {
    dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in GROUPS["ints"]
}
_FLOAT_LIMITS = {
    dtype: 2**info.maxexp - 2 ** (info.maxexp - info.nmant - 2)
    for dtype, info in ((dtype, np.finfo(dtype)) for dtype in GROUPS["floats"])
}
