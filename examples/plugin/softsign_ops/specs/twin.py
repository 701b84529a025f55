"""The op in NumPy."""

from typing import Any

from numpy.typing import NDArray


def softsign(x: NDArray[Any]) -> NDArray[Any]:
    """Return x squashed into (-1, 1)."""
    return x / (1 + abs(x))
