"""Dtypes, awkward shapes and layouts, at random."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from opreg.dtypes import as_dtype

FLOATS = ("float32", "float32", "float32", "float64", "float16", "bfloat16")
INTEGERS = ("int32", "int64", "uint8")
NUMBERS = (*FLOATS, *INTEGERS)
# Half of all arrays are row-major.
LAYOUTS = (*["dense"] * 4, "transposed", "channels last", "sliced", "every other")


class Case(NamedTuple):
    """One call. A peer is left out where it has no such function, dtype or layout."""

    title: str
    inputs: Sequence[Any]
    opreg: Callable[..., Any]
    numpy: Callable[..., Any] | None
    torch: Callable[..., Any] | None

    @property
    def described(self) -> str:
        """The title, with the first inputs' types and any strides."""
        shown = (
            f"{x.dtype}{list(x.shape)}"
            + f" by {[n // x.itemsize for n in x.strides]}" * (not x.flags.c_contiguous)
            for x in self.inputs[:2]
        )
        return f"{self.title}: {', '.join(shown)}"


class Draw:
    """A source of the parts of one call."""

    def __init__(self, seed: Sequence[int]) -> None:
        self.rng = np.random.default_rng(seed)

    def one(self, *choices: Any) -> Any:
        """Return one of these."""
        return choices[self.rng.integers(len(choices))]

    def size(self, least: int, most: int) -> int:
        """Return a size that is evenly spread in its logarithm, and often a power of two."""
        size = round(math.exp(self.rng.uniform(math.log(least), math.log(most))))
        return self.one(size, size, max(least, 1 << size.bit_length() - 1))

    def shape(self, least_rank: int = 1, most: int = 2**21) -> tuple[int, ...]:
        """Return a vector, a matrix, a tall or a wide one, a stack of them, or images."""
        size, short, side = self.size(2**15, most), self.size(2, 12), self.size(4, 64)
        rows, channels = self.size(32, 1024), self.one(3, self.size(8, 128))
        shapes = [
            (size,),
            (rows, size // rows),
            (size // rows, rows),
            (size // short, short),
            (short, size // short),
            (max(2, size // rows // side), rows, side),
            (max(2, size // channels // side**2), channels, side, side),
            (max(2, size // channels // side**2), side, side, channels),
        ]
        return tuple(self.one(*(shape for shape in shapes if len(shape) >= least_rank)))

    def array(
        self, shape: Sequence[int], dtype: str, layout: str | None = None, positive: bool = False
    ) -> Any:
        """Return noise in a layout, by default in any."""
        layout, rank = layout or self.one(*LAYOUTS), len(shape)
        order = {"transposed": [*range(rank)][::-1], "channels last": [0, *range(2, rank), 1]}
        axes = order.get(layout, range(rank)) if rank > 1 else range(rank)
        held = [shape[axis] for axis in axes]
        if rank and layout in ("sliced", "every other"):
            held[-1] += 3 if layout == "sliced" else held[-1]
        noise = self.rng.standard_normal(held, np.float32)
        if "int" in dtype:
            noise = noise * 20
        if positive or "uint" in dtype:
            noise = abs(noise) + (1 if "int" in dtype else 0.5)
        x = np.asarray(noise).astype(as_dtype(dtype)).transpose(np.argsort(axes))
        if rank and layout in ("sliced", "every other"):
            return x[..., 3:] if layout == "sliced" else x[..., ::2]
        return x
