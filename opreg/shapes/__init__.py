"""What a shape function is written with. It needs no compiled code and sees no data.

A dim is an int or a symbol. Arithmetic works on both. A comparison of symbols may be undecided,
so a rule states its conditions with `require` and branches with `choose`, never with `if`.
"""

from opreg.shapes import dims, functions, sliding
from opreg.shapes.dims import Dim, Pairs, Shape, known
from opreg.shapes.direct import direct as _direct
from opreg.shapes.functions import reduce
from opreg.shapes.tensor_type import Tensor

all_of = _direct(dims.all_of)
any_of = _direct(dims.any_of)
broadcast = _direct(functions.broadcast)
ceil = _direct(dims.ceil)
choose = _direct(dims.choose)
floor = _direct(dims.floor)
maximum = _direct(dims.maximum)
minimum = _direct(dims.minimum)
require = _direct(dims.require)
windows = _direct(sliding.windows)

__all__ = [
    "Dim",
    "Pairs",
    "Shape",
    "Tensor",
    "all_of",
    "any_of",
    "broadcast",
    "ceil",
    "choose",
    "floor",
    "known",
    "maximum",
    "minimum",
    "reduce",
    "require",
    "windows",
]
