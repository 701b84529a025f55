"""The dtype to which an operator brings two operands that its op would refuse as they are."""

from typing import Any

import numpy as np

from opreg.dtypes import BY_NAME, DType, as_dtype, converts, is_bfloat16, is_float, kind_of
from opreg.shapes.symbolic import number_like
from opreg.spec.operands import NUMBER_KINDS


def promoted(op: str, left: Any, right: Any, always: bool = False) -> DType | None:
    """Return what NumPy would compute in, given dtypes or numbers; None if the op takes them.

    With `always`, it also does for a division that the op would truncate.
    """
    left, right = (x if isinstance(x, np.dtype) else number_like(x) for x in (left, right))
    floats = (is_float(x) if isinstance(x, np.dtype) else type(x) is float for x in (left, right))
    if always and op == "divide" and not any(floats):
        return BY_NAME["float64"]
    if isinstance(left, np.dtype) and isinstance(right, np.dtype):
        if left == right or (op != "matmul" and converts(right, left)):
            return None
    else:
        dtype, number = (left, right) if isinstance(left, np.dtype) else (right, left)
        if kind_of(dtype) in NUMBER_KINDS[type(number)]:
            return None
    # NumPy has no rule for bfloat16, which goes wherever float16 does.
    brain = [x for x in (left, right) if isinstance(x, np.dtype) and is_bfloat16(x)]
    half = BY_NAME["float16"]
    common = as_dtype(
        np.result_type(*(half if any(x is b for b in brain) else x for x in (left, right)))
    )
    if brain and common == half:
        return BY_NAME["float32"] if any(x is half for x in (left, right)) else brain[0]
    return BY_NAME["float64"] if op == "divide" and not is_float(common) else common
