"""What a shape function is written with. It needs no compiled code and sees no data.

A dim is an int or a symbol. Arithmetic works on both. A comparison of symbols may be undecided,
so a rule states its conditions with `require` and branches with `choose`, never with `if`.
"""

from opreg.shapes.dims import Dim, Pairs, Shape, all_of, any_of, choose, maximum, minimum, require
from opreg.shapes.functions import broadcast, reduce
from opreg.shapes.sliding import windows
from opreg.shapes.tensor_type import Tensor

__all__ = [
    "Dim",
    "Pairs",
    "Shape",
    "Tensor",
    "all_of",
    "any_of",
    "broadcast",
    "choose",
    "maximum",
    "minimum",
    "reduce",
    "require",
    "windows",
]
