"""The element types that opreg knows, and the rules for moving values between them."""

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from opreg.errors import DTypeError, brief, needing_extra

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


# NumPy has no bfloat16 of its own. It joins the tables above when it is first met, and belongs
# wherever float16 does, so that no group or spec names it.
BFLOAT16_CODE = 17


@cache
def bfloat16() -> DType:
    """Return the dtype from ml_dtypes."""
    with needing_extra("bfloat16"):
        import ml_dtypes
    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    CODES[dtype], BY_CODE[BFLOAT16_CODE] = BFLOAT16_CODE, dtype
    NAMES[dtype], BY_NAME["bfloat16"], _BY_CLASS[type(dtype)] = "bfloat16", dtype, dtype
    _FLOAT_LIMITS[dtype] = 2**128 - 2**119
    return dtype


def is_bfloat16(dtype: DType) -> bool:
    """Return whether it is, without importing anything."""
    return dtype.type.__name__ == "bfloat16"


def kind_of(dtype: DType) -> str:
    """Return NumPy's letter for the kind of dtype, which is "f" for bfloat16 too."""
    kind = dtype.kind
    return kind if kind in "biuf" or not is_bfloat16(dtype) else "f"


def is_float(dtype: DType) -> bool:
    """Return whether the dtype is any of the floats."""
    return kind_of(dtype) == "f"


def is_among(dtype: DType, allowed: tuple[DType, ...]) -> bool:
    """Return whether the dtype is allowed, or is bfloat16 where float16 is."""
    return dtype in allowed or (is_bfloat16(dtype) and BY_NAME["float16"] in allowed)


def as_dtype(value: Any) -> DType:
    """Return the native-endian dtype that NumPy reads the value as."""
    if type(value) in _BY_CLASS:
        return _BY_CLASS[type(value)]
    if isinstance(value, str) and value == "bfloat16":
        return bfloat16()
    try:
        dtype = None if value is None else np.dtype(value)
    except (TypeError, ValueError, SyntaxError, RecursionError):
        dtype = None
    if dtype is None:
        raise DTypeError(f"{brief(value)} is not a dtype; use one of {', '.join(BY_NAME)}")
    if is_bfloat16(dtype):
        return bfloat16()
    if not dtype.isnative:
        dtype = dtype.newbyteorder("=")
    if dtype not in CODES:
        raise DTypeError(f"dtype {dtype} is not supported; use one of {', '.join(BY_NAME)}")
    return BY_CODE[CODES[dtype]]


def arithmetic(dtype: DType) -> DType:
    """Return the dtype that kernels compute in, since C has no portable 16-bit floats."""
    return BY_NAME["float32"] if dtype.itemsize == 2 and is_float(dtype) else dtype


def unsigned(dtype: DType) -> DType:
    """Return the unsigned dtype of the same width, in which data is moved."""
    return BY_NAME[f"uint{8 * dtype.itemsize}"]


def converts(source: DType, target: DType) -> bool:
    """Return whether an operand may be converted: to any float, or else without loss."""
    return is_float(target) or bool(np.can_cast(source, target, "safe"))


def fit(value: float, dtype: DType) -> Array:
    """Return the number as a rank-0 array. It may round, but not truncate, wrap or overflow."""
    if is_float(dtype):
        # The largest value, plus half a step: where rounding first gives infinity.
        limit = _FLOAT_LIMITS[dtype]
        fits = abs(value) < limit or (isinstance(value, float) and not math.isfinite(value))
    else:
        low, high = _INTEGER_RANGES[dtype]
        fits = low <= value <= high and value == int(value)
    if not fits:
        raise DTypeError(f"{brief(value)} does not fit in {dtype}")
    if not is_float(dtype):
        return np.array(int(value), dtype)
    # A long integer would be rounded twice by way of a Python float.
    return np.array(value if abs(value) <= INT64_MAX else float(value)).astype(dtype)


_INTEGER_RANGES = {BY_NAME["bool"]: (0, 1)} | {
    dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in GROUPS["ints"]
}
_FLOAT_LIMITS = {
    dtype: 2**info.maxexp - 2 ** (info.maxexp - info.nmant - 2)
    for dtype, info in ((dtype, np.finfo(dtype)) for dtype in GROUPS["floats"])
}
