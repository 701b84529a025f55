"""Rules of the ops on diagonals."""

from typing import Any

from opreg.shapes import Dim


def diagonals(ops: Any, rows: Dim, columns: Dim) -> Any:
    """Return for each cell of a matrix its column less its row."""
    return ops.range(columns, dtype="int64") - ops.range(rows, dtype="int64")[:, None]
